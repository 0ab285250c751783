//! What must be built before each tower, as a forest.
//!
//! A loop's root is the way that it takes without any spur. Spurs branch from that, towers stand on those, and chains
//! hang from towers. Trench and new hubs may be needed in several places, and the first to be built pays.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::check::{CableCost, same_drops};
use crate::problem::{Cable, Design, Mills, Prices, Problem, Site, to_mills};

/// A stretch of a loop, a tower on it, or a whole chain, since one that is built cannot grow.
pub(super) struct Need<'a> {
    pub parent: Option<usize>,
    /// Those that depend on it follow it, up to here.
    pub end: usize,
    pub towers: &'a [Site],
    /// Without what it shares.
    pub cost: f64,
    pub shares: Vec<usize>,
}

/// All that just the same needs have in common. None of them depends on another.
pub(super) struct Share {
    pub cost: f64,
    pub users: Vec<usize>,
}

pub(super) struct Needs<'a> {
    pub all: Vec<Need<'a>>,
    pub shares: Vec<Share>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purchase {
    Trench(u32),
    /// With the cable of its trunk.
    Hub(Site),
}

/// A step of a loop's walk that does not take back the one before.
struct Pass {
    before: usize,
    duct: u32,
    /// The passes and towers that come straight after it.
    branches: usize,
}

struct Builder<'a> {
    problem: &'a Problem,
    prices: &'a Prices,
    design: &'a Design,
    same: Vec<u32>,
    trunks: FxHashMap<Site, Cable<'a>>,
    chains: FxHashMap<Site, Vec<Cable<'a>>>,
    all: Vec<Need<'a>>,
    uses: Vec<(Purchase, u32)>,
}

impl<'a> Builder<'a> {
    fn add(&mut self, parent: Option<usize>, towers: &'a [Site], cost: f64) -> usize {
        self.all.push(Need { parent, end: self.all.len() + 1, towers, cost, shares: Vec::new() });
        self.all.len() - 1
    }

    fn dig(&mut self, need: usize, duct: u32) {
        self.uses.push((Purchase::Trench(self.same[duct as usize]), need as u32));
    }

    fn open_hubs(&mut self, need: usize, cable: &Cable<'_>) {
        for hub in cable.stops().into_iter().filter(|site| self.problem.choices.candidates.contains_key(site)) {
            self.uses.push((Purchase::Hub(hub), need as u32));
            for duct in self.trunks.get(&hub).map(Cable::ducts).into_iter().flatten() {
                self.dig(need, duct);
            }
        }
    }

    /// Of the cable and its ports.
    fn cost_of(&self, cable: &Cable<'_>) -> (CableCost, Mills) {
        let cost = CableCost::new(self.problem, self.prices, self.design, cable);
        (cost, to_mills(self.prices.equipment.port) * cost.ports as Mills)
    }

    fn at_tower(&self, tower: Site) -> f64 {
        to_mills(self.prices.at_tower(self.problem.demand(tower))) as f64
    }

    fn add_chain(&mut self, anchor: Option<usize>, chain: &Cable<'a>) {
        let ((cost, ports), at_towers) = (self.cost_of(chain), chain.towers.iter().map(|&tower| self.at_tower(tower)));
        let need = self.add(anchor, chain.towers, (cost.cable + ports) as f64 + at_towers.sum::<f64>());
        for duct in chain.ducts() {
            self.dig(need, duct);
        }
        self.open_hubs(need, chain);
    }

    fn add_loop(&mut self, cable: &Cable<'a>) {
        // For each leg: the pass at which it ends, and how many there are by then.
        let (mut passes, mut at, mut stops) = (vec![Pass { before: 0, duct: u32::MAX, branches: 0 }], 0, Vec::new());
        for leg in cable.legs {
            for &duct in &leg.ducts {
                if passes[at].duct == duct {
                    at = passes[at].before;
                } else {
                    passes[at].branches += 1;
                    passes.push(Pass { before: at, duct, branches: 0 });
                    at = passes.len() - 1;
                }
            }
            passes[at].branches += 1;
            stops.push((at, passes.len()));
        }
        let (cost, ports) = self.cost_of(cable);
        let per_metre = cost.cable as f64 / cost.metres.max(f64::MIN_POSITIVE);
        let slack = per_metre * self.prices.equipment.slack;
        let root = self.add(None, &[], ports as f64 + slack);
        self.open_hubs(root, cable);
        let mut need_of = vec![usize::MAX; passes.len()];
        while need_of[at] != root {
            need_of[at] = root;
            at = passes[at].before;
        }
        let mut done = 1;
        for (stop, (at, count)) in stops.into_iter().enumerate() {
            for (pass, &Pass { before, duct, .. }) in (done..).zip(&passes[done..count]) {
                if need_of[pass] != root {
                    let branches = need_of[before] == root || passes[before].branches > 1;
                    need_of[pass] = if branches { self.add(Some(need_of[before]), &[], 0.0) } else { need_of[before] };
                }
                let times = if need_of[pass] == root { 1.0 } else { 2.0 };
                self.all[need_of[pass]].cost += times * per_metre * self.design.ducts()[duct as usize].metres;
                self.dig(need_of[pass], duct);
            }
            done = count;
            if let Some(tower) = cable.towers.get(stop).filter(|&&site| !self.problem.is_hub(site)) {
                let need = self.add(Some(need_of[at]), std::slice::from_ref(tower), self.at_tower(*tower) + slack);
                for chain in self.chains.remove(tower).unwrap_or_default() {
                    self.add_chain(Some(need), &chain);
                }
            }
        }
    }

    fn price(&self, purchase: Purchase) -> Mills {
        match purchase {
            Purchase::Trench(duct) => self.prices.trench_cost(&self.design.ducts()[duct as usize]),
            Purchase::Hub(hub) => {
                let trunk = self.trunks.get(&hub).map(|trunk| self.cost_of(trunk));
                self.problem.choices.candidates[&hub].price + trunk.map_or(0, |(cost, ports)| cost.cable + ports)
            }
        }
    }

    fn finish(mut self) -> Needs<'a> {
        for need in (0..self.all.len()).rev() {
            if let Need { parent: Some(parent), end, .. } = self.all[need] {
                self.all[parent].end = self.all[parent].end.max(end);
            }
        }
        self.uses.sort_unstable();
        let mut by_users = IndexMap::<Vec<usize>, Mills, FxBuildHasher>::default();
        for own in self.uses.chunk_by(|a, b| a.0 == b.0) {
            let mut users: Vec<usize> = own.iter().map(|&(_, need)| need as usize).collect();
            users.dedup_by(|next, last| *next < self.all[*last].end);
            *by_users.entry(users).or_default() += self.price(own[0].0);
        }
        let mut needs = Needs { all: self.all, shares: Vec::new() };
        for (users, cost) in by_users.into_iter().filter(|(_, cost)| *cost > 0) {
            if let [only] = users[..] {
                needs.all[only].cost += cost as f64;
                continue;
            }
            for &user in &users {
                needs.all[user].shares.push(needs.shares.len());
            }
            needs.shares.push(Share { cost: cost as f64, users });
        }
        needs
    }
}

impl<'a> Needs<'a> {
    pub fn new(problem: &'a Problem, prices: &'a Prices, design: &'a Design) -> Needs<'a> {
        let (mut trunks, mut chains) = (FxHashMap::default(), FxHashMap::<Site, Vec<Cable<'a>>>::default());
        let mut from_hubs = Vec::new();
        for cable in design.cables() {
            if !problem.is_hub(cable.first) {
                chains.entry(cable.first).or_default().push(cable);
            } else if cable.chain.is_none() && design.loops[cable.ring].is_trunk(problem) {
                trunks.insert(cable.towers[0], cable);
            } else {
                from_hubs.push(cable);
            }
        }
        let same = same_drops(design.ducts());
        let mut builder = Builder { problem, prices, design, same, trunks, chains, all: Vec::new(), uses: Vec::new() };
        for cable in &from_hubs {
            match cable.chain {
                Some(_) => builder.add_chain(None, cable),
                None => builder.add_loop(cable),
            }
        }
        builder.finish()
    }

    /// A need, and then all that it depends on.
    pub fn up_from(&self, need: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(need), |&need| self.all[need].parent)
    }
}

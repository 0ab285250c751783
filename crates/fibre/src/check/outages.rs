//! Which towers one cut disconnects, for every duct that holds a cable.
//!
//! A cut breaks every cable in its duct. A loop's towers stay connected from either side up to the first break, so
//! those between its first and last break are lost, with their chains. A chain loses all beyond its first break.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::problem::{Cable, Design, Leg, Problem, Site};
use crate::streets::{Class, Duct};

#[derive(Default)]
pub(crate) struct Cut {
    pub duct: u32,
    pub is_drop: bool,
    /// How many cables pass, a loop that passes twice counting twice.
    pub cables: usize,
    /// The first `loop_towers` of these are on loops.
    pub towers: Vec<Site>,
    pub loop_towers: usize,
}

/// For each duct, the legs that take it, ascending.
fn uses(legs: &[Leg]) -> FxHashMap<u32, Vec<usize>> {
    let mut uses = FxHashMap::<u32, Vec<usize>>::default();
    for (index, leg) in legs.iter().enumerate() {
        leg.ducts.iter().for_each(|&duct| uses.entry(duct).or_default().push(index));
    }
    uses
}

impl Cable<'_> {
    /// The towers that have their fibres in this cable: its own, and for a loop those of the chains off its towers.
    pub fn served<'s>(&'s self, problem: &'s Problem, design: &'s Design) -> impl Iterator<Item = &'s Site> {
        let chains =
            design.loops[self.ring].chains.iter().filter(|chain| self.chain.is_none() && !problem.is_hub(chain.anchor));
        self.towers.iter().filter(|&&site| !problem.is_hub(site)).chain(chains.flat_map(|chain| &chain.towers))
    }

    /// Their demand, which sets the cable's size.
    pub fn served_demand(&self, problem: &Problem, design: &Design) -> usize {
        problem.load(self.served(problem, design))
    }
}

/// For each duct, the one that stands for it: sites at the very same position share one drop.
pub(crate) fn same_drops(ducts: &[Duct]) -> Vec<u32> {
    let mut first = FxHashMap::default();
    let same = |(number, duct): (u32, &Duct)| match duct.class {
        Class::Drop => *first.entry((duct.shape[0].map(f64::to_bits), duct.ends[1])).or_insert(number),
        _ => number,
    };
    (0..).zip(ducts).map(same).collect()
}

/// For each duct, how many towers a cut there disconnects. It lists none, so it takes time in step with the routes.
pub(crate) fn losses(design: &Design, ducts: usize, is_hub: impl Fn(Site) -> bool) -> Vec<usize> {
    let mut lost = vec![0; ducts];
    let breaks = |legs: &[Leg]| {
        let each = legs.iter().enumerate().flat_map(|(index, leg)| leg.ducts.iter().map(move |&duct| (duct, index)));
        let mut breaks: Vec<(u32, usize)> = each.collect();
        breaks.sort_unstable();
        breaks
    };
    for ring in &design.loops {
        let stop_of: FxHashMap<Site, usize> = ring.towers.iter().copied().zip(0..).collect();
        // Before each stop: the towers, with their chains, and the further hubs.
        let mut before = vec![[0, 0]; ring.towers.len() + 1];
        for chain in &ring.chains {
            if let Some(&stop) = stop_of.get(&chain.anchor) {
                before[stop + 1][0] += chain.towers.len();
            }
        }
        for (stop, &site) in ring.towers.iter().enumerate() {
            before[stop + 1] = [before[stop][0] + before[stop + 1][0] + 1, before[stop][1] + usize::from(is_hub(site))];
        }
        let in_ring = breaks(&ring.legs);
        let is_cut_off = |a: (u32, usize), b: (u32, usize)| a.0 == b.0 && before[a.1][1] == before[b.1][1];
        for pair in in_ring.windows(2).filter(|pair| is_cut_off(pair[0], pair[1])) {
            lost[pair[0].0 as usize] += before[pair[1].1][0] - before[pair[0].1][0];
        }
        for chain in &ring.chains {
            let stop = stop_of.get(&chain.anchor);
            for (duct, first) in breaks(&chain.legs).chunk_by(|a, b| a.0 == b.0).map(|own| own[0]) {
                let is_counted = stop.is_some_and(|&stop| {
                    let after = in_ring.partition_point(|&known| known <= (duct, stop));
                    (1..in_ring.len()).contains(&after) && is_cut_off(in_ring[after - 1], in_ring[after])
                });
                lost[duct as usize] += if is_counted { 0 } else { chain.towers.len() - first };
            }
        }
    }
    lost
}

/// The cuts with their towers, the worst first and the drops last. `count_as` leaves a duct out, or joins it to another.
pub(crate) fn cuts_where(problem: &Problem, design: &Design, count_as: impl Fn(u32) -> Option<u32>) -> Vec<Cut> {
    let uses = |legs: &[Leg]| {
        let counted = |leg: &Leg| Leg { ducts: leg.ducts.iter().filter_map(|&duct| count_as(duct)).collect(), ..*leg };
        uses(&legs.iter().map(counted).collect::<Vec<_>>())
    };
    let (mut cuts, mut looped) = (BTreeMap::<u32, Cut>::new(), FxHashMap::<u32, Vec<Site>>::default());
    for ring in &design.loops {
        let mut hanging = FxHashMap::<Site, Vec<Site>>::default();
        for chain in &ring.chains {
            hanging.entry(chain.anchor).or_default().extend(&chain.towers);
            for (duct, breaks) in uses(&chain.legs) {
                let cut = cuts.entry(duct).or_default();
                cut.cables += breaks.len();
                cut.towers.extend(&chain.towers[breaks[0]..]);
            }
        }
        for (duct, breaks) in uses(&ring.legs) {
            let cut = cuts.entry(duct).or_default();
            cut.cables += breaks.len();
            // Under the 2018 rules, a further hub between two breaks feeds the stretch that it is on.
            let stretches = breaks.windows(2).map(|ends| &ring.towers[ends[0]..ends[1]]);
            for &tower in stretches.filter(|stretch| !stretch.iter().any(|&site| problem.is_hub(site))).flatten() {
                looped.entry(duct).or_default().push(tower);
                cut.towers.extend(hanging.get(&tower).into_iter().flatten());
            }
        }
    }
    let finish = |(duct, mut cut): (u32, Cut)| {
        cut.towers.sort_unstable();
        cut.towers.dedup();
        let mut towers = looped.remove(&duct).unwrap_or_default();
        let loop_towers = towers.len();
        towers.extend(cut.towers);
        Cut {
            duct,
            is_drop: design.ducts()[duct as usize].class == Class::Drop,
            cables: cut.cables,
            towers,
            loop_towers,
        }
    };
    let mut cuts: Vec<Cut> = cuts.into_iter().map(finish).collect();
    cuts.sort_by_key(|cut| (cut.is_drop, std::cmp::Reverse(cut.towers.len())));
    cuts
}

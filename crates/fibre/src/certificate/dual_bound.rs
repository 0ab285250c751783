//! The bound that one case's multipliers prove.
//!
//! Each row says `terms >= constant`, or `=`. So a design costs at least the multiplied constants, plus its own cost
//! less the multiplied terms. That remainder is a sum over the design's parts, and each tower is charged the least that
//! its part could be. Multipliers have 64 bits and coefficients 43, so a case's sums fit in 128 bits
//! as long as its multipliers' sizes sum to less than 2^68.

use std::collections::BTreeMap;
use std::slice::from_ref;

use super::chains::{ChainCosts, cheapest_by_head};
use super::format::{Case, Count, HalfSum, Row, SCALE};
use crate::anytime::Interrupted;
use crate::problem::{Cost, Problem, Site};

/// The arcs within a set this large take long enough to be worth a look at the clock.
const LONG_SET: usize = 100;

/// A set of loop arcs.
#[derive(Clone, Copy)]
enum Arcs<'r> {
    /// Those into the set, or else into any tower, each times the demand at its end.
    Loading(Option<&'r [Site]>),
    Into(&'r [Site]),
    OutOf(&'r [Site]),
    Between(&'r [Site], &'r [Site]),
}

/// What a case proves, if its rows are facts and its multipliers have the right signs. None if `interrupted`.
pub(super) fn case_bound(problem: &Problem, rows: &[Row], case: &Case, interrupted: Interrupted<'_>) -> Option<Cost> {
    let mut dual_bound = (!interrupted()).then(|| RowSums::new(problem, interrupted))?;
    case.multipliers.iter().for_each(|&(row, multiplier)| dual_bound.enter(&rows[row], multiplier.into()));
    Some(dual_bound.bound()).filter(|_| !interrupted())
}

/// The multiplied rows, summed by what they count.
struct RowSums<'r> {
    problem: &'r Problem,
    /// Once true it stays so, and the sums are cut short and void.
    interrupted: Interrupted<'r>,
    towers: Vec<Site>,
    constant: i128,
    /// The most load on a loop. A limit above all demands together never binds.
    max_loop: i128,
    /// Per tower, for being on a loop.
    on_loop: Vec<i128>,
    chains: ChainCosts<'r>,
    /// Per hub and tower, what a place of load is worth on arrival.
    worth: BTreeMap<Site, Vec<i128>>,
    /// What a loop arc costs under the zero-half cuts.
    loop_costs: Vec<Vec<i128>>,
    /// Arcs of every hub's loops, or only of the listed hubs'.
    loop_arcs: Vec<(Option<&'r [Site]>, Arcs<'r>, i128)>,
}

impl<'r> RowSums<'r> {
    fn new(problem: &'r Problem, interrupted: Interrupted<'r>) -> RowSums<'r> {
        let towers: Vec<Site> = problem.towers().collect();
        let max_loop = problem.rules.max_loop.min(problem.load(&towers)) as i128;
        let (on_loop, chains) = (vec![0; problem.site_count()], ChainCosts::new(problem));
        let loop_costs = chains.arc.clone();
        RowSums {
            loop_costs,
            worth: BTreeMap::new(),
            problem,
            interrupted,
            towers,
            constant: 0,
            max_loop,
            on_loop,
            chains,
            loop_arcs: Vec::new(),
        }
    }

    /// Adds `m` times a row that has passed `is_fact`.
    fn enter(&mut self, row: &'r Row, m: i128) {
        let (problem, max_loop) = (self.problem, self.max_loop);
        let demand = |site: &Site| problem.demand(*site) as i128;
        match row {
            Row::Cover(tower) => {
                self.on_loop[tower.index()] += m;
                self.chains.prize[tower.index()] += m;
                self.constant += m;
            }
            Row::In(tower) | Row::Out(tower) => {
                let arcs = if matches!(row, Row::In(_)) { Arcs::Into } else { Arcs::OutOf };
                self.loop_arcs.push((None, arcs(from_ref(tower)), m));
                self.on_loop[tower.index()] -= m;
            }
            Row::Flow { site, hub } => {
                self.loop_arcs.push((Some(from_ref(hub)), Arcs::Into(from_ref(site)), m));
                self.loop_arcs.push((Some(from_ref(hub)), Arcs::OutOf(from_ref(site)), -m));
            }
            Row::Capacity(hub) => {
                // An arc takes the demand at its end, and the one back to the hub takes one place more.
                self.loop_arcs.push((Some(from_ref(hub)), Arcs::OutOf(from_ref(hub)), (max_loop + 1) * m));
                self.loop_arcs.push((Some(from_ref(hub)), Arcs::Into(from_ref(hub)), -m));
                self.loop_arcs.push((Some(from_ref(hub)), Arcs::Loading(None), -m));
            }
            Row::Carry { site, hub } => {
                // The hub's own row is the sum of those of all towers.
                let worth = self.worth.entry(*hub).or_insert_with(|| vec![0; problem.site_count()]);
                let towers = if site == hub { &self.towers } else { from_ref(site) };
                towers.iter().for_each(|tower| worth[tower.index()] += m);
            }
            Row::Ports(hub) => {
                self.loop_arcs.push((None, Arcs::OutOf(from_ref(hub)), -m));
                self.constant -= problem.rules.loops_per_hub.unwrap_or(usize::MAX).min(self.towers.len()) as i128 * m;
            }
            Row::Reach { tower, set } | Row::Subtour { tower, set } => {
                if matches!(row, Row::Reach { .. }) {
                    self.loop_arcs.push((None, Arcs::Into(set), m));
                } else {
                    set.iter().for_each(|member| self.on_loop[member.index()] += m);
                }
                self.loop_arcs.push((None, Arcs::Between(set, set), -m));
                self.on_loop[tower.index()] -= m;
                set.iter().for_each(|anchor| self.chains.surcharge[anchor.index()][tower.index()] += m);
            }
            Row::ReachFrom { tower, set, hubs } => {
                let terms = [(Arcs::Into(set), m), (Arcs::Between(set, set), -m), (Arcs::Into(from_ref(tower)), -m)];
                self.loop_arcs.extend(terms.map(|(arcs, m)| (Some(&hubs[..]), arcs, m)));
            }
            Row::Load { set, rounded } => {
                // The set would fill `full` loops, and leave `rest` places for one more.
                let load = problem.load(set) as i128;
                let (full, rest) = ((load - 1) / max_loop, (load - 1) % max_loop + 1);
                let per_entry = if *rounded { rest } else { max_loop };
                self.loop_arcs
                    .extend([(None, Arcs::Into(set), per_entry * m), (None, Arcs::Between(set, set), -per_entry * m)]);
                self.constant += if *rounded { rest * (full + 1) * m } else { load * m };
                // A tower that is on a chain instead relieves the loops.
                for member in set.iter().filter(|&&member| problem.demand(member) <= problem.rules.max_chain.max(1)) {
                    let relief =
                        (demand(member) / max_loop * per_entry + (demand(member) % max_loop).min(per_entry)) * m;
                    self.on_loop[member.index()] -= relief;
                    self.constant -= relief;
                }
            }
            Row::LoadFrom { set, hub } => {
                let (hub, least) = (from_ref(hub), self.towers.iter().map(demand).min().unwrap_or(0));
                let per_entry = (max_loop - 2 * least) * m;
                let entries = [(Arcs::Into(set), per_entry), (Arcs::Between(set, set), -per_entry)];
                let ends = [(Arcs::Between(hub, set), least * m), (Arcs::Between(set, hub), least * m)];
                let terms = entries.into_iter().chain(ends).chain([(Arcs::Loading(Some(set)), -m)]);
                self.loop_arcs.extend(terms.map(|(arcs, m)| (Some(hub), arcs, m)));
            }
            Row::Half(sum) => self.enter_half(sum, m),
            Row::AtMost(count, at) => self.enter_count(count, i128::from(*at), -m),
            Row::MoreThan(count, at) => self.enter_count(count, i128::from(*at) + 1, m),
        }
    }

    /// The rows sum to `terms <= covers`. All variables are whole and not negative, so that stays true if both sides are
    /// halved and every number is rounded down.
    fn enter_half(&mut self, sum: &'r HalfSum, m: i128) {
        // Per site: its weight for being on a loop, for an arc in and for an arc out, and the subtours that hold it.
        let mut sites: BTreeMap<usize, ([i128; 3], Vec<usize>)> = BTreeMap::new();
        let mut add = |site: &Site, weights: [i128; 3], subtour: Option<usize>| {
            let (sums, subtours) = sites.entry(site.index()).or_default();
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
            subtours.extend(subtour);
        };
        // A hub's arcs in, less its arcs out, are those in and out less twice those out. So half can be taken off at once.
        let lists = [(&sum.covers, [1, 0, 0]), (&sum.ins, [-1, 1, 0]), (&sum.outs, [-1, 0, 1]), (&sum.hubs, [0, 1, 1])];
        lists.iter().for_each(|(list, weights)| list.iter().for_each(|site| add(site, *weights, None)));
        self.loop_arcs.push((None, Arcs::OutOf(&sum.hubs), m));
        for (index, (tower, set)) in sum.subtours.iter().enumerate() {
            set.iter().for_each(|member| add(member, [-i128::from(member != tower), 0, 0], Some(index)));
        }
        for (&from, ([on_loop, _, out_of], subtours)) in &sites {
            self.on_loop[from] -= on_loop.div_euclid(2) * m;
            // An arc with one end elsewhere has a sum of at most 1, since each list names a site once.
            for (&to, ([_, into, _], others)) in &sites {
                let within = subtours.iter().filter(|subtour| others.binary_search(subtour).is_ok()).count() as i128;
                self.loop_costs[from][to] += (out_of + into + within) / 2 * m;
            }
        }
        self.constant -= sum.covers.len() as i128 / 2 * m;
        let cut = self.chains.tolls.len();
        self.chains.tolls.push(m);
        sum.covers.iter().for_each(|tower| self.chains.halves[tower.index()].push((cut, None)));
        sum.subtours.iter().for_each(|(tower, set)| self.chains.halves[tower.index()].push((cut, Some(set))));
    }

    fn enter_count(&mut self, count: &'r Count, constant: i128, m: i128) {
        self.constant += constant * m;
        match count {
            Count::OnLoop(tower) => self.on_loop[tower.index()] += m,
            Count::OnLoopOf(tower, hub) => self.loop_arcs.push((Some(from_ref(hub)), Arcs::Into(from_ref(tower)), m)),
            Count::Loops(hub) => self.loop_arcs.push((None, Arcs::OutOf(from_ref(hub)), m)),
            Count::LoopArc(from, to) => self.loop_arcs.push((None, Arcs::Between(from_ref(from), from_ref(to)), m)),
            Count::ChainArc(from, to) => self.chains.arc[from.index()][to.index()] -= m,
        }
    }

    /// The bound, rounded up because costs are whole. A tower is on a loop, or heads a chain, or costs nothing more.
    fn bound(mut self) -> Cost {
        let charges =
            self.cheapest_on_loop().into_iter().zip(cheapest_by_head(self.problem, &self.chains, self.interrupted));
        let total = self.constant + charges.map(|(on_loop, as_head)| on_loop.min(as_head)).sum::<i128>();
        (total + i128::from(SCALE) - 1).div_euclid(SCALE.into()).clamp(0, Cost::MAX.into()) as Cost
    }

    /// Takes from `costs` the terms for every hub's arcs, or those for `hub`'s alone.
    fn deduct(&self, costs: &mut [Vec<i128>], hub: Option<Site>) {
        let (mut into, mut out_of) = (vec![0; costs.len()], vec![0; costs.len()]);
        let applies =
            |hubs: Option<&[Site]>| hub.map_or(hubs.is_none(), |hub| hubs.is_some_and(|hubs| hubs.contains(&hub)));
        for &(_, arcs, m) in self.loop_arcs.iter().filter(|term| applies(term.0)) {
            match arcs {
                Arcs::Loading(set) => {
                    let heads = set.unwrap_or(&self.towers).iter();
                    heads.for_each(|&to| into[to.index()] += self.problem.demand(to) as i128 * m);
                }
                Arcs::Into(set) => set.iter().for_each(|to| into[to.index()] += m),
                Arcs::OutOf(set) => set.iter().for_each(|from| out_of[from.index()] += m),
                Arcs::Between(tails, _) if tails.len() > LONG_SET && (self.interrupted)() => return,
                // The arcs within a large set are found sooner as those out of it, less those into the rest, plus those
                // within the rest.
                Arcs::Between(tails, heads) if 2 * tails.len() > costs.len() && tails == heads => {
                    let rest = Vec::from_iter(self.problem.sites().filter(|site| tails.binary_search(site).is_err()));
                    tails.iter().for_each(|from| out_of[from.index()] += m);
                    rest.iter().for_each(|to| into[to.index()] -= m);
                    rest.iter().for_each(|from| rest.iter().for_each(|to| costs[from.index()][to.index()] -= m));
                }
                Arcs::Between(tails, heads) => {
                    tails.iter().for_each(|from| heads.iter().for_each(|to| costs[from.index()][to.index()] -= m))
                }
            }
        }
        for (line, out_of) in costs.iter_mut().zip(out_of) {
            line.iter_mut().zip(&into).for_each(|(cost, into)| *cost -= out_of + into);
        }
    }

    /// Takes from `costs` the most that each arc can earn by its load: the demand that is still to be served. On an arc to
    /// a tower that is at least the tower's own, and at most what the site before leaves of a loop. Back to the hub it is 0.
    fn deduct_loads(&self, costs: &mut [Vec<i128>], worth: &[i128]) {
        let demands = Vec::from_iter(self.problem.sites().map(|site| self.problem.demand(site) as i128));
        for (from, line) in costs.iter_mut().enumerate() {
            for to in self.towers.iter().map(|tower| tower.index()) {
                let gain = worth[to] - worth[from];
                let load = if gain > 0 { demands[to].max(self.max_loop - demands[from]) } else { demands[to] };
                line[to] -= gain * load - worth[to] * demands[to];
            }
        }
    }

    /// Per site, the least that a tower costs on a loop: an arc in, and perhaps an arc back to the hub. At most 0.
    fn cheapest_on_loop(&mut self) -> Vec<i128> {
        let mut shared = std::mem::take(&mut self.loop_costs);
        self.deduct(&mut shared, None);
        let (mut least, mut costs) = (vec![0; shared.len()], Vec::new());
        let fits = |tower: &Site| self.problem.demand(*tower).max(1) <= self.problem.rules.max_loop;
        let towers: Vec<usize> = self.problem.towers().filter(fits).map(Site::index).collect();
        for hub in self.problem.hubs().take_while(|_| !(self.interrupted)()) {
            costs.clone_from(&shared);
            self.deduct(&mut costs, Some(hub));
            self.worth.get(&hub).inspect(|worth| self.deduct_loads(&mut costs, worth));
            let mut arc_in = costs[hub.index()].clone();
            for &from in &towers {
                (0..arc_in.len()).filter(|&to| to != from).for_each(|to| arc_in[to] = arc_in[to].min(costs[from][to]));
            }
            for &tower in &towers {
                least[tower] = least[tower].min(arc_in[tower] + costs[tower][hub.index()].min(0) - self.on_loop[tower]);
            }
        }
        least
    }
}

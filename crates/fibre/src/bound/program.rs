//! The linear program's rows, and their coefficients.

use std::sync::Arc;

use super::column::Column;
use super::half_cut::HalfCut;
use crate::certificate::{Count, Row};
use crate::problem::{Problem, Site};

/// What a row counts, in one shape for every kind of row. Pricing and the matrix both read only this.
#[derive(Clone)]
pub(crate) struct Constraint {
    pub row: Arc<Row>,
    /// The sum is at least this, or for an equation exactly this.
    pub least: f64,
    pub is_equation: bool,
    /// The row's own tower, and a set of sites; either may be empty.
    pub tower: Option<Site>,
    pub set: Vec<Site>,
    /// If there are any, only these hubs' arcs count.
    pub hubs: Vec<Site>,
    /// The arc of a split.
    pub arc: Option<(Site, Site)>,
    pub weights: Weights,
    /// In a load row, each member of the set has a weight of its own for being on a loop.
    pub members: Vec<f64>,
    /// A zero-half cut has no weights, and its set is the sites that it names.
    pub half: Option<HalfCut>,
    in_set: Vec<bool>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Weights {
    /// For being on a loop: the tower, and each member of the set.
    pub tower: f64,
    pub member: f64,
    /// For each place that the end of a loop arc takes: anywhere, and in the set.
    pub load: f64,
    pub load_within: f64,
    /// For loop arcs: those into the tower, and those that end in, start in and lie in the set.
    pub into_tower: f64,
    pub into: f64,
    pub out_of: f64,
    pub within: f64,
    /// For a loop arc between the set and the hub, either way.
    pub at_hub: f64,
    /// For a chain through the tower: any, and one anchored in the set.
    pub chain: f64,
    pub anchored: f64,
    /// In a row of carried loads, which has no weights: the most load on a loop.
    pub carries: Option<f64>,
    /// For the arc of a split.
    pub loop_arc: f64,
    pub chain_arc: f64,
}

/// The sizes that rows depend on, which take a pass over the problem to find.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub towers: usize,
    /// The most load on a loop, and whether all towers together exceed it.
    pub max_loop: usize,
    pub binds: bool,
    /// Whether loads are carried along the arcs. With unequal demands that is stronger than cuts on sets, but with several
    /// hubs or with chains the first-order method does not settle on it.
    pub carries: bool,
    pub least_demand: usize,
    pub mean_demand: f64,
}

impl Limits {
    pub fn of(problem: &Problem) -> Limits {
        let demands = || problem.towers().map(|tower| problem.demand(tower));
        let (load, max_loop) = (demands().sum(), problem.rules.max_loop);
        let binds = (1..load).contains(&max_loop);
        Limits {
            towers: demands().count(),
            max_loop: max_loop.min(load),
            binds,
            carries: binds && problem.has_demands() && problem.rules.max_chain == 0 && problem.hubs().count() == 1,
            least_demand: demands().min().unwrap_or(0),
            mean_demand: load as f64 / demands().count() as f64,
        }
    }

    /// The rows that keep the hub's loops whole at a site.
    pub fn balances(&self, site: Site, hub: Site) -> impl Iterator<Item = Row> + use<> {
        [Row::Flow { site, hub }].into_iter().chain(self.carries.then_some(Row::Carry { site, hub }))
    }

    /// In the [`Row::Load`] of a set with this load: the weight of each entry, and what the entries must come to if
    /// every tower is on a loop.
    pub fn load_terms(&self, load: usize, rounded: bool) -> (usize, usize) {
        let loops = load.div_ceil(self.max_loop);
        let on_last = load - (loops - 1) * self.max_loop;
        if rounded { (on_last, on_last * loops) } else { (self.max_loop, load) }
    }

    /// How much less they must come to if `tower` is on a chain.
    pub fn relief(&self, problem: &Problem, tower: Site, per_entry: usize) -> f64 {
        let demand = problem.demand(tower);
        let relief = demand / self.max_loop * per_entry + (demand % self.max_loop).min(per_entry);
        if demand <= problem.rules.max_chain.max(1) { relief as f64 } else { 0.0 }
    }
}

/// Whether a tower fits on a loop. With a limit of 0 not even one without demand does.
pub(crate) fn fits_loop(problem: &Problem, tower: Site) -> bool {
    problem.demand(tower).max(1) <= problem.rules.max_loop
}

impl Constraint {
    pub fn new(problem: &Problem, limits: &Limits, row: Arc<Row>) -> Constraint {
        let (none, Limits { towers, max_loop, .. }, mut members) = (Weights::default(), *limits, Vec::new());
        let (mut least, mut hubs, mut arc, mut half) = (0.0, Vec::new(), None, None);
        let (tower, set, weights) = match *row {
            Row::Cover(tower) => {
                least = 1.0;
                (Some(tower), vec![], Weights { tower: 1.0, chain: 1.0, ..none })
            }
            Row::In(tower) => (None, vec![tower], Weights { member: -1.0, into: 1.0, ..none }),
            Row::Out(tower) => (None, vec![tower], Weights { member: -1.0, out_of: 1.0, ..none }),
            Row::Flow { site, hub } => {
                hubs = vec![hub];
                (None, vec![site], Weights { into: 1.0, out_of: -1.0, ..none })
            }
            Row::Capacity(hub) => {
                hubs = vec![hub];
                (None, vec![hub], Weights { load: -1.0, into: -1.0, out_of: max_loop as f64 + 1.0, ..none })
            }
            Row::Carry { site, hub } => {
                hubs = vec![hub];
                (None, vec![site], Weights { carries: Some(max_loop as f64), ..none })
            }
            Row::Ports(hub) => {
                least = -(problem.rules.loops_per_hub.map_or(towers, |limit| limit.min(towers)) as f64);
                (None, vec![hub], Weights { out_of: -1.0, ..none })
            }
            Row::Reach { tower, ref set } => {
                (Some(tower), set.clone(), Weights { tower: -1.0, into: 1.0, within: -1.0, anchored: -1.0, ..none })
            }
            Row::Subtour { tower, ref set } => {
                (Some(tower), set.clone(), Weights { tower: -1.0, member: 1.0, within: -1.0, anchored: -1.0, ..none })
            }
            Row::ReachFrom { tower, ref set, hubs: ref from } => {
                hubs.clone_from(from);
                (Some(tower), set.clone(), Weights { into_tower: -1.0, into: 1.0, within: -1.0, ..none })
            }
            Row::Load { ref set, rounded } => {
                let (entry, need) = limits.load_terms(problem.load(set), rounded);
                members.extend(set.iter().map(|&member| -limits.relief(problem, member, entry)));
                least = need as f64 + members.iter().sum::<f64>();
                (None, set.clone(), Weights { into: entry as f64, within: -(entry as f64), ..none })
            }
            Row::LoadFrom { ref set, hub } => {
                hubs = vec![hub];
                let at_hub = limits.least_demand as f64;
                let entry = max_loop as f64 - 2.0 * at_hub;
                (None, set.clone(), Weights { into: entry, within: -entry, load_within: -1.0, at_hub, ..none })
            }
            Row::Half(ref sum) => {
                least = 1.0;
                (None, half.insert(HalfCut::new(problem, sum)).sites.clone(), none)
            }
            Row::AtMost(count, at) | Row::MoreThan(count, at) => {
                let sign = if matches!(*row, Row::AtMost(..)) { -1.0 } else { 1.0 };
                least = if sign < 0.0 { -f64::from(at) } else { f64::from(at) + 1.0 };
                match count {
                    Count::OnLoop(tower) => (Some(tower), vec![], Weights { tower: sign, ..none }),
                    Count::OnLoopOf(tower, hub) => {
                        hubs = vec![hub];
                        (Some(tower), vec![], Weights { into_tower: sign, ..none })
                    }
                    Count::Loops(hub) => (None, vec![hub], Weights { out_of: sign, ..none }),
                    Count::LoopArc(from, to) => {
                        arc = Some((from, to));
                        (None, vec![], Weights { loop_arc: sign, ..none })
                    }
                    Count::ChainArc(from, to) => {
                        arc = Some((from, to));
                        (Some(to), vec![], Weights { chain_arc: sign, ..none })
                    }
                }
            }
        };
        let mut in_set = vec![false; problem.site_count()];
        set.iter().for_each(|site| in_set[site.index()] = true);
        let is_equation =
            matches!(*row, Row::Cover(_) | Row::In(_) | Row::Out(_) | Row::Flow { .. } | Row::Carry { .. });
        Constraint { row, least, is_equation, tower, set, hubs, arc, weights, members, half, in_set }
    }

    pub fn holds(&self, site: Site) -> bool {
        self.in_set[site.index()]
    }

    /// Artificial columns aside.
    #[inline(always)]
    pub fn coefficient(&self, problem: &Problem, column: &Column) -> f64 {
        if let Some(half) = &self.half {
            return half.coefficient(column);
        }
        let (weights, when) = (&self.weights, |holds: bool, weight: f64| if holds { weight } else { 0.0 });
        match *column {
            Column::OnLoop(tower) => {
                let own = self.set[..self.members.len()].binary_search(&tower).map_or(0.0, |at| self.members[at]);
                own + when(self.tower == Some(tower), weights.tower) + when(self.in_set[tower.index()], weights.member)
            }
            Column::Arc { hub, from, to, is_full } if weights.carries.is_some() => {
                let (own, max_loop) = (problem.demand(to) as f64, weights.carries.unwrap_or_default());
                let load = if is_full { own.max(max_loop - problem.demand(from) as f64) } else { own };
                let counts = |site: Site| site != hub && (self.set[0] == site || self.set[0] == hub);
                when(self.hubs[0] == hub, when(counts(to), load - own) - when(counts(from), load))
            }
            Column::Arc { hub, from, to, .. } => {
                let (starts, ends) = (self.in_set[from.index()], self.in_set[to.index()]);
                let sum = (weights.load + when(ends, weights.load_within)) * problem.demand(to) as f64
                    + when(ends, weights.into)
                    + when(starts, weights.out_of)
                    + when(starts && ends, weights.within)
                    + when((starts && to == hub) || (ends && from == hub), weights.at_hub)
                    + when(self.tower == Some(to), weights.into_tower)
                    + when(self.arc == Some((from, to)), weights.loop_arc);
                when(sum != 0.0 && (self.hubs.is_empty() || self.hubs.contains(&hub)), sum)
            }
            Column::Chain(ref chain) if self.tower.is_some_and(|tower| chain.towers.contains(&tower)) => {
                let on_arc = self.arc.is_some_and(|arc| chain.arcs().any(|own| own == arc));
                weights.chain
                    + when(self.in_set[chain.anchor.index()], weights.anchored)
                    + when(on_arc, weights.chain_arc)
            }
            Column::Chain(_) | Column::Artificial(_) => 0.0,
        }
    }
}

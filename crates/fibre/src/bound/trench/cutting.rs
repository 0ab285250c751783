//! Cutting planes, with the first-order method for the program.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::ascent::{Spare, ascend};
use super::border::Borders;
use super::layers::{Layers, Row};
use super::separation::{Demand, Flows, cluster, places};
use crate::anytime::{Interrupted, Rng};
use crate::certificate::{Cut, Evidence, Ladder, Network, PARTS};
use crate::lp::{FirstOrder, Line, Lp, UNBOUNDED};

/// How large the duals are taken to be beside the values. Less moves the values faster, and the bound less evenly.
const DUAL_WEIGHT: f64 = 0.25;
/// First-order steps in a round. More give better solutions to separate, and fewer rounds.
const STEPS: usize = 150;
/// Entries that the first-order method reads in the time of one step through the network.
const ENTRIES_PER_STEP: usize = 4;
/// A row goes after this many rounds without a multiplier. More save finding it again, and slow each step.
const MAX_IDLE_ROUNDS: usize = 2;
/// A round looks for rows until it has this many, or has taken this many steps. More make rounds longer.
const MAX_NEW_ROWS: usize = 10_000;
const MAX_SEPARATION_STEPS: usize = 100_000_000;
/// New rows may charge a column its reduced cost and this share of its cost. More lets them displace more old rows.
const EXTRA_ROOM: f64 = 0.3;
/// A cluster holds up to this many times the limit, and small ones are likelier. Large ones seldom give a row.
const MAX_CLUSTER: f64 = 4.0;
/// The most nodes that the sets of a certificate may hold in all, which takes about two seconds to check.
const MAX_SIZE: usize = 100_000_000;

/// Without a limit, an ascent completes the multipliers once in so many rounds. Fewer prove an optimum sooner.
const ROUNDS_PER_ASCENT: usize = 3;

/// Whether the ascent's sets are few and small enough to start from.
pub(crate) fn can_start(network: &Network, ladders: &[Ladder]) -> bool {
    let size: usize = ladders.iter().flat_map(|ladder| &ladder.sets).map(|set| set.0 as usize).sum();
    size > 0 && size * (1 + network.limit.iter().count()) <= MAX_SIZE / 2
}

pub(crate) struct Cutting {
    layers: Layers,
    lp: FirstOrder,
    /// The program's cuts. Their rows come after one for each edge that gives it one role at most, and one for each turn.
    rows: IndexMap<Row, Origin, FxBuildHasher>,
    /// The mills that cost 1 in the program.
    unit: f64,
    /// The demands that this pass has still to try.
    owed: Vec<Arc<Demand>>,
    rng: Rng,
    rounds: usize,
    pub steps: usize,
}

struct Origin {
    demand: Option<Arc<Demand>>,
    idle_rounds: usize,
}

fn earnings(cuts: &[Cut]) -> i128 {
    cuts.iter().map(|cut| i128::from(cut.multiplier)).sum()
}

impl Cutting {
    fn without_cuts(network: Arc<Network>, groups: usize) -> Cutting {
        let edges = &network.edges;
        let unit = (edges.iter().map(|edge| edge.cost as f64).sum::<f64>() / edges.len().max(1) as f64).max(1.0);
        let layers = Layers::new(network.clone(), groups);
        let (roles, mut lp) = (layers.roles(), FirstOrder::weighted(DUAL_WEIGHT));
        let costs: Vec<f64> = layers.costs().map(|mills| mills as f64 / unit).collect();
        let column = |_| Line { lower: 0.0, upper: UNBOUNDED, entries: Vec::new() };
        lp.add_columns(&costs.iter().map(column).collect::<Vec<_>>(), &costs);
        let one_role = |edge: usize| Line {
            lower: -1.0,
            upper: UNBOUNDED,
            entries: (0..roles).map(|role| (edge * roles + role, -1.0)).collect(),
        };
        lp.add_rows(&(0..edges.len()).map(one_role).collect::<Vec<_>>());
        let turn = |(group, arc)| Line {
            lower: 0.0,
            upper: UNBOUNDED,
            entries: layers.turn_terms(group, arc).map(|(column, sign)| (column, sign.into())).collect(),
        };
        lp.add_rows(&layers.turns().map(turn).collect::<Vec<_>>());
        Cutting {
            layers,
            lp,
            rows: Default::default(),
            unit,
            owed: Default::default(),
            rng: Rng::new(0),
            rounds: 0,
            steps: 0,
        }
    }

    /// Starts from the ascent's sets and multipliers.
    pub fn new(network: Arc<Network>, ladders: &[Ladder], interrupted: Interrupted<'_>) -> Cutting {
        let (count, groups) = (network.node_count() as u32, usize::from(network.limit.is_some()));
        let mut cutting = Cutting::without_cuts(network.clone(), groups);
        let first = cutting.first_cut();
        let (mut duals, mut borders) = (vec![0.0; first], Borders::new(&cutting.layers));
        let sets =
            ladders.iter().flat_map(|ladder| ladder.sets.iter().map(|set| (&ladder.nodes[..set.0 as usize], set.1)));
        for (nodes, mills) in sets.take_while(|_| !interrupted()) {
            let inside: Vec<u32> =
                (0..=groups as u32).flat_map(|layer| nodes.iter().map(move |node| layer * count + node)).collect();
            let index = first + cutting.add(borders.row_round(&cutting.layers, &inside), None);
            duals.resize(first + cutting.rows.len(), 0.0);
            duals[index] += mills as f64 / cutting.unit;
        }
        cutting.steps += borders.steps;
        let (values, _, weight) = cutting.lp.start();
        cutting.lp.resume(&(values, duals, weight));
        cutting
    }

    /// Returns the row's place, whether it is new or not.
    fn add(&mut self, row: Row, demand: Option<Arc<Demand>>) -> usize {
        self.rows.get_index_of(&row).unwrap_or_else(|| {
            let terms = self.layers.terms(&row).filter(|&(_, needed)| needed < Network::COUNTLESS);
            let entries = terms.map(|(column, needed)| (column, 1.0 / needed as f64)).collect();
            self.lp.add_rows(&[Line { lower: 1.0, upper: UNBOUNDED, entries }]);
            self.rows.insert_full(row, Origin { demand, idle_rounds: 0 }).0
        })
    }

    /// Improves the solution, and renews the rows. Returns the bound in mills, and its evidence, unless that has grown
    /// too large.
    pub fn round(&mut self, interrupted: Interrupted<'_>) -> Option<(i64, Evidence)> {
        let read = self.lp.improve(STEPS, interrupted);
        self.steps += read / ENTRIES_PER_STEP;
        let (mut proof, is_due) = (self.proof(), self.rounds.is_multiple_of(ROUNDS_PER_ASCENT));
        self.rounds += 1;
        if is_due && self.layers.groups == 0 {
            proof = std::cmp::max_by_key(proof, self.completed(interrupted), |proof| proof.0);
        }
        let used = self.rows.keys().zip(self.cut_duals()).filter(|&(_, &dual)| dual > 0.0);
        let size: usize = used.map(|(row, _)| row.size).sum();
        self.drop_idle_rows();
        self.separate(interrupted);
        (size <= MAX_SIZE).then_some(proof)
    }

    fn first_cut(&self) -> usize {
        self.layers.network.edges.len() * (1 + 2 * self.layers.groups)
    }

    fn cut_duals(&self) -> &[f64] {
        &self.lp.duals()[self.first_cut()..]
    }

    fn multiplier(&self, dual: f64) -> u64 {
        (dual * self.unit * f64::from(PARTS)) as u64
    }

    /// The cuts that have one of these multipliers, and what they charge each column.
    fn charged(&self, multipliers: impl Iterator<Item = u64>) -> (Vec<Cut>, Vec<i128>) {
        let (mut cuts, mut charges) = (Vec::new(), vec![0i128; self.lp.values().len()]);
        for (row, multiplier) in self.rows.keys().zip(multipliers).filter(|&(_, multiplier)| multiplier > 0) {
            for (column, needed) in self.layers.terms(row) {
                charges[column] += i128::from(multiplier.div_ceil(needed));
            }
            cuts.push(Cut { multiplier, ..row.cut.clone() });
        }
        (cuts, charges)
    }

    /// From the parts of a mill that the rows prove.
    fn mills(&self, parts: i128) -> i64 {
        let mills = (parts.max(0) as u128).div_ceil(PARTS.into()) as i128 + i128::from(self.layers.network.fixed);
        mills.clamp(0, i128::from(i64::MAX / 2)) as i64
    }

    /// The multipliers shrunk until no column is overcharged, and an ascent on what they leave. The first-order method
    /// only nears an optimum, which this can meet to the last digit.
    fn completed(&mut self, interrupted: Interrupted<'_>) -> (i64, Evidence) {
        let multipliers = || self.cut_duals().iter().map(|&dual| self.multiplier(dual));
        let costs: Vec<i128> = self.layers.costs().map(|mills| i128::from(mills) * i128::from(PARTS)).collect();
        let (_, charges) = self.charged(multipliers());
        let shrunk = |(row, multiplier): (&Row, u64)| {
            let over = self.layers.terms(row).filter(|&(column, _)| charges[column] > costs[column]);
            let fitting =
                over.map(|(column, _)| i128::from(multiplier).saturating_mul(costs[column]) / charges[column]);
            fitting.min().map_or(multiplier, |fitting| fitting as u64)
        };
        let (cuts, charges) = self.charged(self.rows.keys().zip(multipliers()).map(shrunk));
        let left = |column: usize| ((costs[column] - charges[column]) / i128::from(PARTS)) as i64;
        let network = &*self.layers.network;
        let spare = Spare {
            arcs: (0..2 * network.edges.len() as u32).map(|arc| left(self.layers.column(0, arc))).collect(),
            rings: Vec::new(),
            prizes: (0..network.node_count() as u32).map(|node| self.layers.left_out(node).map_or(0, left)).collect(),
            held: 0.0,
        };
        let ascent = ascend(network, spare, interrupted);
        self.steps += ascent.steps;
        let parts = earnings(&cuts) + i128::from(ascent.mills) * i128::from(PARTS);
        (self.mills(parts), Evidence { ladders: ascent.ladders, cuts, ..Evidence::default() })
    }

    /// The bound as the checker will find it.
    fn proof(&self) -> (i64, Evidence) {
        let (edges, roles) = (&self.layers.network.edges, self.layers.roles());
        let (cuts, mut charges) = self.charged(self.cut_duals().iter().map(|&dual| self.multiplier(dual)));
        let mut turns = Vec::new();
        for ((group, arc), dual) in self.layers.turns().zip(&self.lp.duals()[edges.len()..]) {
            let multiplier = self.multiplier(*dual);
            if multiplier > 0 {
                let terms = self.layers.turn_terms(group, arc);
                terms.for_each(|(column, sign)| charges[column] += i128::from(sign) * i128::from(multiplier));
                turns.push((group, arc, multiplier));
            }
        }
        for (charge, mills) in charges.iter_mut().zip(self.layers.costs()) {
            *charge = (*charge - i128::from(mills) * i128::from(PARTS)).max(0);
        }
        let (on_edges, on_prizes) = charges.split_at(edges.len() * roles);
        let paid_back: i128 = on_edges.chunks(roles).filter_map(|roles| roles.iter().max()).chain(on_prizes).sum();
        let mills = self.mills(earnings(&cuts) - paid_back);
        (mills, Evidence { groups: self.layers.groups, cuts, turns, ..Evidence::default() })
    }

    fn drop_idle_rows(&mut self) {
        let (mut index, mut gone, duals) = (self.first_cut(), Vec::new(), self.lp.duals());
        self.rows.retain(|_, Origin { idle_rounds, .. }| {
            *idle_rounds = if duals[index] > 0.0 { 0 } else { *idle_rounds + 1 };
            if *idle_rounds >= MAX_IDLE_ROUNDS {
                gone.push(index);
            }
            index += 1;
            *idle_rounds < MAX_IDLE_ROUNDS
        });
        self.lp.delete_rows(&gone);
    }

    /// Every tower, the clusters that have given useful rows, and some new clusters.
    fn demands(&mut self, interrupted: Interrupted<'_>) -> Vec<Arc<Demand>> {
        let (layers, network) = (&self.layers, &*self.layers.network);
        let useful = self.rows.values().filter(|origin| origin.idle_rounds == 0);
        let mut demands: IndexSet<_, FxBuildHasher> = useful.filter_map(|origin| origin.demand.clone()).collect();
        let seeds = (0..network.node_count() as u32).filter(|&node| !network.is_hub[node as usize]);
        for seed in seeds.take_while(|_| !interrupted()) {
            let towers = u64::from(network.nodes[seed as usize].towers);
            if towers == 0 && layers.left_out(seed).is_none() {
                continue;
            }
            let mut add = |(nodes, towers): (Vec<u32>, u64)| {
                demands.insert(Arc::new(Demand { nodes, needed: network.needed(towers) }));
            };
            add((vec![seed], towers));
            let Some(limit) = network.limit.filter(|&limit| limit > 0 && towers > 0).map(|limit| limit as u64) else {
                continue;
            };
            let arcs = 2 + (self.rng.unit().powi(2) * (MAX_CLUSTER - 1.0)) as u64;
            for towers in [limit, limit.saturating_mul(arcs)] {
                cluster(layers, self.lp.values(), seed, towers, &mut self.rng).map(&mut add);
            }
        }
        let mut demands: Vec<_> = demands.into_iter().collect();
        let places = places(layers, self.lp.values(), &mut self.rng);
        demands.sort_by_key(|demand| (demand.needed, places[demand.nodes[0] as usize]));
        demands
    }

    fn separate(&mut self, interrupted: Interrupted<'_>) {
        if self.owed.is_empty() {
            self.owed = self.demands(interrupted);
        }
        let costs = self.layers.costs().map(|mills| mills as f64 / self.unit);
        let room =
            costs.zip(self.lp.reduced_costs()).map(|(cost, left)| left.max(0.0) + EXTRA_ROOM * cost + 1e-6).collect();
        let (mut flows, mut found) = (Flows::new(&self.layers, self.lp.values(), room), Vec::new());
        let mut borders = Borders::new(&self.layers);
        while found.len() < MAX_NEW_ROWS
            && flows.steps + borders.steps < MAX_SEPARATION_STEPS
            && !interrupted()
            && let Some(demand) = self.owed.pop()
        {
            flows.starved_sets(&demand, interrupted, |inside| {
                found.push((borders.row_round(&self.layers, inside), demand.clone()))
            });
        }
        self.steps += flows.steps + borders.steps;
        for (row, demand) in found {
            self.add(row, Some(demand));
        }
    }
}

//! Annealing of the trench of one window.

use super::dug::Trench;
use super::forest::Forest;
use super::moves::Mover;
use super::survey::NO_LIMIT;
use crate::anytime::{Interrupted, Rng};

/// A move's temperature follows the cost of the key path at which it starts, to this power. More loosens long stretches
/// of country road, and freezes the short ones in town.
const LOCAL_HEAT: f64 = 0.25;
/// A key path gets moves in step with its cost, between these multiples of a typical one's. A wider range spends more
/// on where the money is, and neglects the rest.
const LEAST_SHARE: f64 = 0.1;
const MOST_SHARE: f64 = 30.0;
/// The share of an anneal after which an edge that changes is in dispute. More leaves the next stage fewer choices.
const SETTLING: f64 = 0.4;
/// With no limit, the last share of an anneal keeps only gains, and mostly digs the very shortest ways.
const QUENCH: f64 = 0.1;
/// Moves between two looks at the clock and two steps of the temperature.
const BATCH: u64 = 32;
/// Kept moves for each node, after which the forest and the spots are made anew. More lets both go stale, and saves time.
const REGROW: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Cooling {
    /// Moves for each key node.
    pub depth: f64,
    /// The first and the last temperature, and the cost of a typical key path.
    pub hot: f64,
    pub cold: f64,
    pub scale: f64,
}

pub(crate) struct Outcome {
    /// The cheapest trench of the anneal's second half. Even if it is dearer than the start, parts of it may be better.
    pub best: Vec<bool>,
    /// The edges that still changed after the anneal had begun to settle.
    pub is_disputed: Vec<bool>,
    /// The groups at which moves failed last.
    pub watched: Vec<u32>,
    /// How many nodes it visited.
    pub work: u64,
}

/// Anneals by moves at `centres`.
pub(crate) fn anneal(
    start: &Trench,
    limit: u64,
    centres: &[u32],
    cooling: Cooling,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> Outcome {
    let network = &*start.network;
    let mut mover = Mover::new(Forest::new(start.clone(), limit));
    let (_, keys) = typical_key_path(&mover.forest.trench, centres);
    let batches = ((cooling.depth * keys as f64) as u64).div_ceil(BATCH);
    let (mut temperature, rate) = (cooling.hot, (cooling.cold / cooling.hot).powf(1.0 / batches as f64));
    let (mut best, mut least, mut kept) = (mover.forest.trench.is_dug.clone(), i64::MAX, 0);
    let mut spots = list_spots(&mover.forest.trench, centres, cooling.scale, rng);
    for batch in (0..batches).take_while(|_| !interrupted()) {
        if kept as f64 > REGROW * network.nodes.len() as f64 {
            mover.forest.regrow();
            spots = list_spots(&mover.forest.trench, centres, cooling.scale, rng);
            kept = 0;
        }
        if spots.is_empty() {
            break;
        }
        if batch == (SETTLING * batches as f64) as u64 {
            mover.has_changed.fill(false);
        }
        if limit == NO_LIMIT && batch as f64 > (1.0 - QUENCH) * batches as f64 {
            (temperature, mover.is_exact) = (0.0, true);
        }
        for _ in 0..BATCH {
            let (centre, heat) = rng.pick(&spots);
            let slack = -(temperature * heat * rng.unit().ln()) as i64;
            kept += usize::from(mover.attempt(network, centre, slack, cooling.scale * heat, rng));
        }
        if mover.forest.trench.cost < least && 2 * batch >= batches - 1 {
            best.clone_from(&mover.forest.trench.is_dug);
            least = mover.forest.trench.cost;
        }
        temperature *= rate;
    }
    Outcome { best, work: mover.work(), is_disputed: mover.has_changed, watched: mover.severance.watched }
}

/// Nodes on the key paths at `centres`, more of them on dearer ones, each with a factor for its temperature.
fn list_spots(trench: &Trench, centres: &[u32], scale: f64, rng: &mut Rng) -> Vec<(u32, f64)> {
    let (mut spots, mut path) = (Vec::new(), Vec::new());
    for &centre in centres.iter().filter(|&&centre| trench.degree(centre) > 0 && !trench.only_passes(centre)) {
        for &first in trench.dug_exits(centre) {
            path.clear();
            path.extend(trench.key_path(first));
            let cost: i64 = path.iter().map(|exit| trench.network.edges[exit.edge()].cost).sum();
            let share = (cost as f64 / scale).clamp(LEAST_SHARE, MOST_SHARE);
            let heat = share.powf(LOCAL_HEAT);
            for _ in 0..(2.0 * share + rng.unit()) as usize {
                spots.push((rng.pick(&path).to, heat));
            }
        }
    }
    spots
}

/// The mean cost of the key paths that start at these nodes, less the dearest, and how many of the nodes start one.
pub(crate) fn typical_key_path(trench: &Trench, centres: &[u32]) -> (f64, usize) {
    let (mut costs, mut keys) = (Vec::new(), 0);
    for &centre in centres.iter().filter(|&&centre| trench.degree(centre) > 0 && !trench.only_passes(centre)) {
        keys += 1;
        for &first in trench.dug_exits(centre) {
            costs.push(trench.key_path(first).map(|exit| trench.network.edges[exit.edge()].cost).sum::<i64>());
        }
    }
    costs.sort_unstable();
    costs.truncate(costs.len() - costs.len() / 20);
    ((costs.iter().map(|&cost| cost as f64).sum::<f64>() / costs.len().max(1) as f64).max(1.0), keys)
}

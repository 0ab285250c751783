//! The arcs of a contraction hierarchy, and the sweeps up and down them that give a matrix, as in RPHAST (Delling,
//! Goldberg and Werneck, 2011).

use super::graph::Weight;

/// How many sites' routes are followed at once. More uses vectors better, and the cache worse.
const LANES: usize = 16;

pub(super) type Arc = (u32, Weight);
type Lanes = [Weight; LANES];

/// Nodes by rank, each with its arcs to higher ranks.
pub(super) struct Upward {
    starts: Vec<u32>,
    pub arcs: Vec<Arc>,
}

impl Upward {
    pub fn new() -> Upward {
        Upward { starts: vec![0], arcs: Vec::new() }
    }

    /// Adds a node above all others, and gives its rank.
    pub fn push(&mut self, arcs: impl Iterator<Item = Arc>) -> u32 {
        self.arcs.extend(arcs);
        self.starts.push(self.arcs.len() as u32);
        self.node_count() as u32 - 1
    }

    fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    fn above(&self, node: usize) -> &[Arc] {
        &self.arcs[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// The cost and length between every two of `sites`, which are ranks, row by row.
    pub fn spans(&self, mut sites: Vec<u32>) -> Vec<[u32; 2]> {
        let mut part = self.part(&mut sites, |_, _| true);
        if sites.len() > LANES {
            part = part.between(&mut sites);
        }
        let mut spans = vec![[0; 2]; sites.len() * sites.len()];
        let mut weights = vec![[Weight::NONE; LANES]; part.node_count()];
        for (block, sources) in sites.chunks(LANES).enumerate() {
            sweep(&part, &mut sources.iter().copied().enumerate(), &mut weights);
            for (row, &site) in spans.chunks_mut(sites.len()).zip(&sites) {
                for (span, weight) in row[block * LANES..].iter_mut().zip(weights[site as usize]) {
                    *span = weight.rounded();
                }
            }
        }
        spans
    }

    /// All that `sites` can climb to by the arcs to `keep`. It is ranked anew, and `sites` with it.
    fn part(&self, sites: &mut [u32], keep: impl Fn(usize, Arc) -> bool) -> Upward {
        let (mut part, mut is_reached) = (Upward::new(), vec![0u64; self.node_count().div_ceil(64)]);
        sites.iter().for_each(|&site| is_reached[site as usize / 64] |= 1 << (site % 64));
        let mut reached_before = Vec::with_capacity(is_reached.len());
        for word in 0..is_reached.len() {
            reached_before.push(part.node_count() as u32);
            let mut waiting = is_reached[word];
            while waiting != 0 {
                let bit = waiting.trailing_zeros();
                let node = 64 * word + bit as usize;
                let kept = self.above(node).iter().copied().filter(|&arc| keep(node, arc));
                part.push(kept.inspect(|&(to, _)| is_reached[to as usize / 64] |= 1 << (to % 64)));
                waiting = is_reached[word] & (!1 << bit);
            }
        }
        for node in part.arcs.iter_mut().map(|arc| &mut arc.0).chain(sites) {
            let word = *node as usize / 64;
            *node = reached_before[word] + (is_reached[word] & !(!0 << (*node % 64))).count_ones();
        }
        part
    }

    /// The part that a cheapest route between two of `sites` may use. Sites that lie close together climb to the top
    /// of the whole map, but no two are farther apart than by way of a third, so a detour beyond that is of no use.
    fn between(&self, sites: &mut [u32]) -> Upward {
        // Lane 0 starts from every site. Each other lane tries one site as their centre.
        let centres = (1..LANES).map(|lane| (lane, sites[lane * sites.len() / LANES]));
        let mut weights = vec![[Weight::NONE; LANES]; self.node_count()];
        sweep(self, &mut sites.iter().map(|&site| (0, site)).chain(centres), &mut weights);
        // Only costs are compared, because the lengths of a detour may overflow where those of no route do.
        let cost = |lane: usize, node: u32| weights[node as usize][lane].as_whole();
        let radii = (1..LANES).filter_map(|lane| sites.iter().map(|&site| cost(lane, site)).max());
        let radius = radii.fold(Weight::NONE.as_whole(), i64::min);
        self.part(sites, |from, (to, arc)| cost(0, from as u32) + arc.as_whole() + cost(0, to) <= 2 * radius)
    }
}

/// Sets every node's weight, per lane, from the nearest of that lane's `sources`.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn sweep(upward: &Upward, sources: &mut dyn Iterator<Item = (usize, u32)>, weights: &mut [Lanes]) {
    let mut is_reached = vec![false; weights.len()];
    weights.fill([Weight::NONE; LANES]);
    for (lane, source) in sources {
        (weights[source as usize][lane], is_reached[source as usize]) = (Weight(0), true);
    }
    for node in 0..weights.len() {
        if is_reached[node] {
            let own = weights[node];
            for &(to, weight) in upward.above(node) {
                relax(&mut weights[to as usize], &own, weight);
                is_reached[to as usize] = true;
            }
        }
    }
    for node in (0..weights.len()).rev() {
        let mut own = weights[node];
        for &(to, weight) in upward.above(node) {
            relax(&mut own, &weights[to as usize], weight);
        }
        weights[node] = own;
    }
}

#[inline(always)]
fn relax(to: &mut Lanes, from: &Lanes, arc: Weight) {
    for lane in 0..LANES {
        to[lane] = Weight(to[lane].0.min(from[lane].plus(arc).0));
    }
}

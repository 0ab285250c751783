//! Drops the key paths on rings that the limit does not need.
//!
//! Without one, the rest of its *run*, the part of a ring between two junctions of rings, hangs from the two ends. So
//! only a key path with few enough towers on either side is worth trying.

use super::dug::Trench;
use super::forest::Forest;
use super::survey::weight_of;
use crate::solve::build::network::Exit;

pub(crate) struct Thinner {
    /// The best key path of each run, as its worth, its cost and one of its edges.
    candidates: Vec<(f64, i64, usize)>,
    /// The key paths of one run, as the weight before each, its cost and one of its edges.
    run: Vec<(u64, i64, usize)>,
    needed: Vec<usize>,
    /// Per edge, the number of the round that last walked it.
    walked: Vec<u64>,
    round: u64,
    /// How many nodes it has visited.
    pub work: u64,
}

impl Thinner {
    pub fn new(forest: &Forest) -> Thinner {
        Thinner {
            candidates: Default::default(),
            run: Default::default(),
            needed: Default::default(),
            walked: vec![0; forest.trench.is_dug.len()],
            round: 0,
            work: 0,
        }
    }

    /// Drops what it can round the eased nodes of a forest without faults, by the `worth` of a cost and an edge. Gives
    /// up when the cost cannot come down to `ceiling`. Each step must pass `holds` too.
    pub fn thin(
        &mut self,
        forest: &mut Forest,
        ceiling: i64,
        mut worth: impl FnMut(i64, usize) -> f64,
        mut holds: impl FnMut(&Trench) -> bool,
    ) {
        self.needed.clear();
        'rounds: loop {
            self.round += 1;
            self.candidates.clear();
            for &node in &forest.eased {
                for &exit in forest.trench.dug_exits(node) {
                    if self.walked[exit.edge()] != self.round && is_on_ring(forest, node, exit) {
                        self.consider_run(forest, node, exit, &mut worth);
                    }
                }
            }
            self.candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            let mut saving: i64 = self.candidates.iter().map(|&(_, cost, _)| cost).sum();
            for &(_, cost, edge) in &self.candidates {
                if forest.trench.cost - saving > ceiling {
                    return;
                }
                let (savepoint, eased) = (forest.savepoint(), forest.eased.len());
                forest.remove_key_path(edge);
                if forest.faults().is_empty() && holds(&forest.trench) {
                    continue 'rounds;
                }
                // The run is one of only two ways to some other part.
                forest.go_back(savepoint);
                forest.eased.truncate(eased);
                self.needed.push(edge);
                saving -= cost;
            }
            return;
        }
    }

    fn consider_run(
        &mut self,
        forest: &Forest,
        mut node: u32,
        mut exit: Exit,
        worth: &mut impl FnMut(i64, usize) -> f64,
    ) {
        let mut total = 0;
        // Back to one end first.
        while let Some((back, weight)) = onward(forest, node, exit.edge()) {
            self.work += 1;
            self.walked[back.edge()] = self.round;
            total += weight;
            if total > 2 * forest.limit {
                self.walked[exit.edge()] = self.round;
                return;
            }
            (exit, node) = (Exit { to: node, arc: back.arc ^ 1 }, back.to);
        }
        let (mut cost, mut is_needed) = (0, false);
        self.run.clear();
        total = 0;
        loop {
            self.work += 1;
            self.walked[exit.edge()] = self.round;
            is_needed |= self.needed.contains(&exit.edge());
            cost += forest.trench.network.edges[exit.edge()].cost;
            if !forest.trench.only_passes(exit.to) {
                self.run.push((total, std::mem::take(&mut cost), exit.edge()));
            }
            let Some((next, weight)) = onward(forest, exit.to, exit.edge()) else { break };
            (exit, total) = (next, total + weight);
            if total > 2 * forest.limit {
                return;
            }
        }
        let fitting = self.run.iter().filter(|&&(before, ..)| !is_needed && before.max(total - before) <= forest.limit);
        let rated = fitting.map(|&(_, cost, edge)| (worth(cost, edge), cost, edge));
        self.candidates.extend(rated.max_by(|a, b| a.0.total_cmp(&b.0)));
    }
}

#[inline(always)]
fn is_on_ring(forest: &Forest, node: u32, exit: Exit) -> bool {
    [node, exit.to]
        .map(|end| &forest.links[end as usize])
        .iter()
        .all(|link| link.edge != exit.edge() as u32 || link.is_on_ring())
}

/// Unless a run that comes by `edge` ends at `node`: how it goes on, and the weight that hangs from it there.
#[inline(always)]
fn onward(forest: &Forest, node: u32, edge: usize) -> Option<(Exit, u64)> {
    if !forest.links[node as usize].is_on_ring() {
        return None;
    }
    let (mut next, mut weight) = (None, weight_of(&forest.trench.network.nodes[node as usize]));
    for &exit in forest.trench.dug_exits(node).iter().filter(|exit| exit.edge() != edge) {
        let link = &forest.links[exit.to as usize];
        if link.edge == exit.edge() as u32 && !link.is_on_ring() {
            weight += link.weight;
        } else if next.replace(exit).is_some() {
            return None;
        }
    }
    Some((next?, weight))
}

//! Good solutions that are kept apart from each other.
//!
//! Members closer than a radius compete with each other, and the radius shrinks as the budget runs out (Segura and
//! others, 2016). So the population converges when the time ends, however long that is.

use std::sync::Arc;

use crate::anytime::Rng;
use crate::solve::cable::state::{NONE, Node, Solution, Subproblem};

/// A solution with each tower's neighbours, for quick comparison.
pub(crate) struct Member {
    pub solution: Solution,
    before: Vec<Node>,
    after: Vec<Node>,
}

impl Member {
    pub fn new(subproblem: &Subproblem, solution: Solution) -> Member {
        let (mut before, mut after) = (vec![NONE; subproblem.sites()], vec![NONE; subproblem.sites()]);
        for ring in &solution.loops {
            ring.all_arcs().for_each(|(from, to)| before[to.index()] = from.0 as Node);
            ring.arcs().for_each(|(from, to)| after[from.index()] = to.0 as Node);
        }
        before.truncate(subproblem.towers);
        Member { solution, before, after }
    }

    /// Per tower, whether `other` lacks the arc into it, in either direction.
    pub fn differences(&self, other: &Member) -> impl Iterator<Item = bool> {
        let theirs = other.before.iter().zip(&other.after);
        self.before.iter().zip(theirs).map(|(own, (before, after))| (own != before) & (own != after))
    }

    fn distance(&self, other: &Member) -> u16 {
        // Sites at one place give many solutions of one cost that differ in their arcs and in nothing else.
        if self.solution.cost == other.solution.cost {
            return 0;
        }
        self.differences(other).map(u16::from).sum()
    }
}

#[derive(Default)]
pub(crate) struct Population {
    members: Vec<Arc<Member>>,
    distances: Vec<Vec<u16>>,
}

impl Population {
    pub fn size(&self) -> usize {
        self.members.len()
    }

    /// The mean distance between members.
    pub fn spread(&self) -> f64 {
        let total: f64 = self.distances.iter().flatten().map(|&distance| f64::from(distance)).sum();
        total / (self.size() * self.size().saturating_sub(1)).max(1) as f64
    }

    pub fn best(&self) -> Option<&Arc<Member>> {
        self.members.iter().min_by_key(|member| member.solution.cost)
    }

    /// Two members, different if there are two.
    pub fn parents(&self, rng: &mut Rng) -> [Arc<Member>; 2] {
        let host = rng.below(self.size());
        let mate = (host + 1 + rng.below(self.size() - 1)) % self.size();
        [host, mate].map(|index| self.members[index].clone())
    }

    /// Adds a member. Beyond `capacity`, the worst of those within `radius` of a better one leaves, or else the worst.
    pub fn admit(&mut self, member: Arc<Member>, capacity: usize, radius: u16) {
        let mut row: Vec<u16> = self.members.iter().map(|other| member.distance(other)).collect();
        self.distances.iter_mut().zip(&row).for_each(|(other, &distance)| other.push(distance));
        row.push(0);
        self.distances.push(row);
        self.members.push(member);
        while self.size() > capacity {
            // Among equals the newer stays, so that the search drifts across plateaus.
            let rank = |index: usize| (self.members[index].solution.cost, usize::MAX - index);
            let crowded = |&index: &usize| {
                self.distances[index]
                    .iter()
                    .enumerate()
                    .any(|(other, &distance)| distance <= radius && rank(other) < rank(index))
            };
            let mut worst_first: Vec<usize> = (0..self.size()).collect();
            worst_first.sort_unstable_by_key(|&index| std::cmp::Reverse(rank(index)));
            let leaver = worst_first.iter().copied().find(crowded).unwrap_or(worst_first[0]);
            self.members.remove(leaver);
            self.distances.remove(leaver);
            for row in self.distances.iter_mut() {
                row.remove(leaver);
            }
        }
    }
}

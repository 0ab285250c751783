//! Upper bounds on the gap.
//!
//! Pinning differs from optimal routing only by its small demands. Take an optimal routing, move each small demand to
//! its first path, and thin the other flows until they fit again: a small demand costs at most its size for each link
//! of that path. The bounds on flow all start from that. ECMP has an exact method of its own.

mod charges;
mod direct;
mod ecmp;
mod greedy;
#[cfg(test)]
mod tests;
mod tiers;
mod tree;

use super::model::{Ecmp, Problem};
use super::replay::Found;
use super::search::Evaluator;
use crate::anytime::Interrupted;
use direct::direct;
use tiers::Tiers;
use tree::Tree;

pub(crate) struct Prover<'p> {
    problem: &'p Problem,
    /// The bound that needs no enumeration.
    direct: Option<f64>,
    direct_is_due: bool,
    /// The enumeration of a challenge's large demands.
    tiers: Option<Tiers>,
    /// The largest gap that the enumeration has pruned against or met. What it has closed holds no more.
    settled: f64,
    idle: Vec<Tree<'p>>,
    links: ecmp::Links,
}

pub(crate) enum Job<'p> {
    Direct(&'p Problem),
    Enumerate { tree: Box<Tree<'p>>, block: tiers::Block, gap: f64 },
    Link { problem: &'p Problem, ecmp: &'p Ecmp, link: usize, gap: f64 },
}

pub(crate) enum Done<'p> {
    Direct(Option<f64>),
    Enumerated { tree: Box<Tree<'p>>, block: tiers::Block, is_closed: bool, found: Option<Box<Found>> },
    Link(Option<(f64, Option<Box<Found>>)>),
}

impl<'p> Prover<'p> {
    pub fn new(problem: &'p Problem) -> Prover<'p> {
        let evaluator =
            (problem.is_challenge() && problem.custom.is_none()).then(|| Evaluator::whole(problem)).flatten();
        let idle: Vec<_> = evaluator.map(Tree::new).into_iter().collect();
        let tiers = (!idle.is_empty()).then(|| Tiers::new(problem));
        Prover { problem, direct: None, direct_is_due: true, tiers, settled: 0.0, idle, links: ecmp::Links::default() }
    }

    /// No allowed traffic has a gap above this, but for the tolerance.
    pub fn bound(&self) -> Option<f64> {
        let enumerated = self.tiers.as_ref().map(|tiers| tiers.bound().max(self.settled));
        let by_links = self.problem.ecmp.as_ref().and_then(|_| self.links.bound(self.problem));
        [self.direct, enumerated, by_links].into_iter().flatten().reduce(f64::min)
    }

    pub fn next(&mut self, gap: f64) -> Option<Job<'p>> {
        if let Some(ecmp) = &self.problem.ecmp {
            return Some(Job::Link { problem: self.problem, ecmp, link: self.links.next(self.problem)?, gap });
        } else if std::mem::take(&mut self.direct_is_due) {
            return Some(Job::Direct(self.problem));
        }
        self.settled = self.settled.max(gap);
        let block = self.tiers.as_mut()?.next(gap + self.problem.tolerance())?;
        let tree = self.idle.pop().or_else(|| Evaluator::whole(self.problem).map(Tree::new))?;
        Some(Job::Enumerate { tree: Box::new(tree), block, gap })
    }

    /// Returns better traffic, if the job met any.
    pub fn absorb(&mut self, done: Done<'p>) -> Option<Found> {
        match done {
            Done::Direct(bound) => self.direct = bound,
            Done::Link(solved) => {
                let (ratio, found) = solved?;
                self.links.close(ratio);
                return found.map(|found| *found);
            }
            Done::Enumerated { tree, block, is_closed, found } => {
                self.idle.push(*tree);
                self.settled = self.settled.max(found.as_ref().map_or(0.0, |found| found.replay.gap));
                self.tiers.iter_mut().filter(|_| is_closed).for_each(|tiers| tiers.close(&block));
                return found.map(|found| *found);
            }
        }
        None
    }
}

impl<'p> Job<'p> {
    pub fn run(self, interrupted: Interrupted<'_>) -> (Done<'p>, u64) {
        match self {
            Job::Direct(problem) => (Done::Direct(direct(problem, interrupted)), 1),
            Job::Link { problem, ecmp, link, gap } => {
                let solved = ecmp::worst_case(problem, ecmp, link, gap, interrupted);
                (Done::Link(solved.map(|(ratio, found)| (ratio, found.map(Box::new)))), 1)
            }
            Job::Enumerate { mut tree, block, gap } => {
                let (mut is_closed, better, visits) = tree.search(&block, gap, interrupted);
                let problem = tree.problem();
                let found = better.and_then(|(gap, demands)| {
                    let found = Found::judge(problem, demands, &|| false);
                    // The block was pruned against this gap, so it stays open unless the judge agrees.
                    is_closed &=
                        found.as_ref().is_some_and(|found| found.replay.gap >= gap - problem.tolerance() / 2.0);
                    found.map(Box::new)
                });
                (Done::Enumerated { tree, block, is_closed, found }, visits)
            }
        }
    }
}

//! The planner's constraints, applied to a design's lines.

use std::collections::{BTreeMap, BTreeSet};

use super::cables::CableJudge;
use super::violation::ViolationKind;
use crate::problem::{Cost, Listed, Site};
use crate::streets::NO_ROUTE;

impl CableJudge<'_> {
    pub fn judge_constraints(&mut self) {
        self.judge_chained_towers();
        self.judge_ports();
        // Under the build objective, lengths are those of the routes.
        if !self.problem.is_build_cost() {
            self.judge_lengths();
        }
        self.judge_locks();
    }

    fn judge_chained_towers(&mut self) {
        let (problem, constraints) = (self.problem, &self.problem.constraints);
        let anchors: BTreeSet<Site> = problem.locks.anchors().collect();
        for line in self.lines.iter().filter(|line| !line.is_loop) {
            for &tower in
                line.visited().iter().filter(|tower| constraints.on_loop.contains(tower) || anchors.contains(tower))
            {
                let message = format!("tower {} is on a chain, but must be on a loop", problem.id(tower));
                self.report(line.number, ViolationKind::NotOnLoop, message);
            }
        }
    }

    fn judge_ports(&mut self) {
        let ports = &self.problem.constraints.ports;
        let mut used = BTreeMap::<Site, usize>::new();
        for (from, to) in self.lines.iter().flat_map(|line| line.arcs()).filter(|(from, to)| from != to) {
            for hub in [from, to].into_iter().filter(|site| ports.contains_key(site)) {
                *used.entry(hub).or_default() += 1;
            }
        }
        for (hub, used) in used.into_iter().filter(|(hub, used)| *used > ports[hub] && self.problem.is_hub(*hub)) {
            let message = format!("hub {} needs {used} ports, but has {}", self.problem.id(hub), ports[&hub]);
            self.report(None, ViolationKind::TooFewPorts, message);
        }
    }

    fn judge_lengths(&mut self) {
        let problem = self.problem;
        for line in self.lines {
            if let Some((from, to)) =
                line.arcs().find(|&(from, to)| problem.map().is_some() && problem.distance(from, to) == NO_ROUTE)
            {
                let message = format!("no streets lead from {} to {}", problem.id(from), problem.id(to));
                self.report(line.number, ViolationKind::NoRoute, message);
            } else if let Some(limit) = problem.constraints.max_loop_length.filter(|_| line.is_loop) {
                let cheapest = || line.arcs().map(|(from, to)| problem.length(from, to)).sum();
                let length: Cost = problem.shorter_way(line.arcs()).map_or_else(cheapest, |(_, [_, length])| length);
                if length > limit {
                    let message = format!("the loop's length is {length}; the limit is {limit}");
                    self.report(line.number, ViolationKind::LoopLength, message);
                }
            }
        }
    }

    fn judge_locks(&mut self) {
        let (problem, locks) = (self.problem, &self.problem.locks);
        if locks.is_empty() {
            return;
        }
        // On a map, a loop is the same cable either way round.
        let cable = |line: &Listed| {
            let turns = line.is_loop && problem.map().is_some();
            let mut arcs: Vec<_> =
                line.arcs().map(|(a, b)| if turns { (a.min(b), a.max(b)) } else { (a, b) }).collect();
            arcs.sort_unstable();
            (line.is_loop, arcs)
        };
        // Under the build objective, new towers may be spliced into a locked loop.
        let locked = problem.locks.towers();
        let as_built = |line: &&Listed| {
            let stays = |site: &Site| {
                !line.is_loop || !problem.is_build_cost() || problem.is_hub(*site) || locked.contains(site)
            };
            let sites = line.sites.iter().copied().filter(stays).collect();
            cable(&Listed { end_hub: line.end_hub, ..Listed::new(line.number, line.is_loop, sites) })
        };
        let present: BTreeSet<_> = self.lines.iter().map(as_built).collect();
        for lock in locks.cables().filter(|lock| !present.contains(&cable(lock))) {
            let kind = if lock.is_loop { "loop" } else { "chain" };
            let message = format!("the locked {kind} {} is changed or missing", problem.list(lock.sites.clone()));
            self.report(None, ViolationKind::LockBroken, message);
        }
    }
}

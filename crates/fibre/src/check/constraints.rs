//! The planner's constraints, applied to a design's lines.

use std::collections::{BTreeMap, BTreeSet};

use super::judge::Judge;
use super::lines::Line;
use super::violation::ViolationKind;
use crate::model::{Cost, Instance, Site};
use crate::streets::NO_ROUTE;

/// The locked loops and chains as lines.
pub(crate) fn locked_lines(instance: &Instance) -> Vec<Line> {
    let loops = instance.constraints.locked_loops.iter().map(|sites| (true, sites.clone()));
    let chains =
        instance.constraints.locked_chains.iter().map(|chain| (false, [&[chain.anchor], &chain.towers[..]].concat()));
    let all = loops.chain(chains).filter(|(_, sites)| !sites.is_empty());
    (1..).zip(all).map(|(number, (is_loop, sites))| Line { number, is_loop, sites }).collect()
}

impl Judge<'_> {
    pub fn judge_constraints(&mut self) {
        self.judge_chained_towers();
        self.judge_ports();
        // Under the build objective, lengths are those of the routes.
        if self.instance.prices().is_none() {
            self.judge_lengths();
        }
        self.judge_locks();
    }

    fn judge_chained_towers(&mut self) {
        let (instance, constraints) = (self.instance, &self.instance.constraints);
        let anchors: BTreeSet<Site> = constraints.locked_chains.iter().map(|chain| chain.anchor).collect();
        for line in self.lines.iter().filter(|line| !line.is_loop) {
            for &tower in
                line.visited().iter().filter(|tower| constraints.on_loop.contains(tower) || anchors.contains(tower))
            {
                let message = format!("tower {} is on a chain, but must be on a loop", instance.id(tower));
                self.report(line.number, ViolationKind::NotOnLoop, message);
            }
        }
    }

    fn judge_ports(&mut self) {
        let ports = &self.instance.constraints.ports;
        let mut used = BTreeMap::<Site, usize>::new();
        for (from, to) in self.lines.iter().flat_map(Line::arcs).filter(|(from, to)| from != to) {
            [from, to]
                .into_iter()
                .filter(|site| ports.contains_key(site))
                .for_each(|hub| *used.entry(hub).or_default() += 1);
        }
        for (hub, used) in used.into_iter().filter(|(hub, used)| *used > ports[hub] && self.instance.is_hub(*hub)) {
            let message = format!("hub {} needs {used} ports, but has {}", self.instance.id(hub), ports[&hub]);
            self.report(None, ViolationKind::TooFewPorts, message);
        }
    }

    fn judge_lengths(&mut self) {
        let instance = self.instance;
        for line in self.lines {
            if let Some((from, to)) =
                line.arcs().find(|&(from, to)| instance.map.is_some() && instance.distance(from, to) == NO_ROUTE)
            {
                let message = format!("no streets lead from {} to {}", instance.id(from), instance.id(to));
                self.report(line.number, ViolationKind::NoRoute, message);
            } else if let Some(limit) = instance.constraints.max_loop_length.filter(|_| line.is_loop) {
                let cheapest = || line.arcs().map(|(from, to)| instance.length(from, to)).sum();
                let length: Cost = instance.shorter_way(line.arcs()).map_or_else(cheapest, |(_, [_, length])| length);
                if length > limit {
                    let message = format!("the loop's length is {length}; the limit is {limit}");
                    self.report(line.number, ViolationKind::LoopLength, message);
                }
            }
        }
    }

    fn judge_locks(&mut self) {
        let (instance, locks) = (self.instance, locked_lines(self.instance));
        // On a map, a loop is the same cable either way round.
        let cable = |line: &Line| {
            let turns = line.is_loop && instance.map.is_some();
            let mut arcs: Vec<_> =
                line.arcs().map(|(a, b)| if turns { (a.min(b), a.max(b)) } else { (a, b) }).collect();
            arcs.sort_unstable();
            (line.is_loop, arcs)
        };
        // Under the build objective, new towers may be spliced into a locked loop.
        let locked = instance.constraints.locked_towers();
        let as_built = |line: &Line| {
            let stays = |site: &Site| {
                !line.is_loop || instance.prices().is_none() || instance.is_hub(*site) || locked.contains(site)
            };
            cable(&Line { sites: line.sites.iter().copied().filter(stays).collect(), ..*line })
        };
        let present: BTreeSet<_> = self.lines.iter().filter(|_| !locks.is_empty()).map(as_built).collect();
        for lock in locks.iter().filter(|lock| !present.contains(&cable(lock))) {
            let kind = if lock.is_loop { "loop" } else { "chain" };
            let message = format!("the locked {kind} {} is changed or missing", instance.list(lock.sites.clone()));
            self.report(None, ViolationKind::LockBroken, message);
        }
    }
}

//! The rules of the problem, applied to a design's lines.

use super::cables::CableJudge;
use super::violation::ViolationKind;
use crate::page::plural;
use crate::problem::{Form, Listed, Site};
use crate::setting::Setting;

impl CableJudge<'_> {
    pub fn judge_rules(&mut self) {
        let mut loop_above = None;
        for line in self.lines {
            if line.is_loop {
                self.judge_loop(line);
                loop_above = Some(line.number);
            } else {
                self.judge_anchor(line, loop_above);
                self.judge_chain(line);
            }
        }
        self.judge_hubs();
        self.judge_coverage();
    }

    fn hubs_and_towers(&self, line: &Listed) -> (Vec<Site>, Vec<Site>) {
        line.visited().iter().partition(|&&site| self.problem.is_hub(site))
    }

    fn judge_loop(&mut self, line: &Listed) {
        let (mut hubs, towers) = self.hubs_and_towers(line);
        let id = |site| self.id(site);
        hubs.sort_unstable();
        let fault = if self.problem.is_trunk(line) {
            None
        } else if hubs.is_empty() {
            Some("the loop passes through no hub".to_string())
        } else if let Some(fault) = line.end_hub.and_then(|end| self.open_end(line, end, hubs.len())) {
            Some(fault)
        } else if let Some(pair) = hubs.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(format!("hub {} is on the loop twice; the return to the hub is implied", id(pair[0])))
        } else if self.strict && hubs.len() > 1 {
            Some(format!("the loop passes through {} hubs; the strict rules allow one", hubs.len()))
        } else if self.strict && hubs[0] != line.sites[0] {
            Some(format!(
                "the loop starts at tower {}; under the strict rules its hub {} comes first",
                id(line.sites[0]),
                id(hubs[0])
            ))
        } else if self.strict && towers.is_empty() {
            Some(format!("the loop at hub {} has no tower; the strict rules need at least one", id(hubs[0])))
        } else {
            None
        };
        if let Some(message) = fault {
            self.report(line.number, ViolationKind::LoopShape, message);
        }
        if let Some(excess) = self.excess(&towers, self.problem.rules.max_loop) {
            self.report(line.number, ViolationKind::LoopTooLong, format!("the loop {excess}"));
        }
    }

    /// What is wrong with a loop that has so many hubs, and then ends at another site than its first.
    fn open_end(&self, line: &Listed, end: Site, hubs: usize) -> Option<String> {
        let (problem, first, last) = (self.problem, self.id(line.sites[0]), self.id(end));
        let why = if !problem.is_hub(end) || !problem.is_hub(line.sites[0]) || hubs > 1 || line.sites.len() == 1 {
            "it must have a hub at each end, and only towers between".into()
        } else if !problem.is_build_cost() {
            "only the build objective allows that".into()
        } else if problem.digs.same_hub {
            format!("{} forbids that", Setting::Key("same_hub"))
        } else {
            return None;
        };
        Some(format!("the loop starts at {first} and ends at {last}; {why}"))
    }

    /// How the towers of one cable pass its limit, if they do. A limit of 0 admits not even a tower without demand.
    fn excess(&self, towers: &[Site], limit: usize) -> Option<String> {
        let (count, load) = (towers.len(), self.problem.load(towers));
        let held = match towers {
            _ if load <= limit && (limit > 0 || count == 0) => return None,
            _ if !self.problem.has_demands() || load == 0 => format!("{count} tower{}", plural(count)),
            [tower] => format!("tower {}, with a demand of {load}", self.id(*tower)),
            _ => format!("a demand of {load} in its {count} towers"),
        };
        Some(format!("has {held}; the limit is {limit}"))
    }

    fn judge_anchor(&mut self, line: &Listed, loop_above: Option<usize>) {
        let (site, anchor) = (line.sites[0], self.id(line.sites[0]));
        let loops = &self.loops_through[site.index()];
        let (kind, message) = match loops.first() {
            None if self.form == Form::Locks && !self.problem.is_hub(site) => return,
            None => (ViolationKind::AnchorOffLoop, format!("the chain hangs from site {anchor}, which is on no loop")),
            Some(_) if !self.strict => return,
            Some(_) if self.problem.is_hub(site) => (
                ViolationKind::AnchorIsHub,
                format!("the chain hangs from hub {anchor}; under the strict rules only towers anchor chains"),
            ),
            Some(_)
                if self.form != Form::Text || loop_above.is_some_and(|above| loops.binary_search(&above).is_ok()) =>
            {
                return;
            }
            Some(&own) => {
                let place = if own > line.number { "comes before" } else { "is parted by another loop from" };
                let message = format!(
                    "the chain off tower {anchor} {place} its loop on line {own}; under the strict rules it follows that loop"
                );
                (ViolationKind::ChainOutOfOrder, message)
            }
        };
        self.report(line.number, kind, message);
    }

    fn judge_chain(&mut self, line: &Listed) {
        let (hubs, towers) = self.hubs_and_towers(line);
        if let Some(hub) = hubs.first().map(|&hub| self.id(hub)) {
            self.report(
                line.number,
                ViolationKind::ChainShape,
                format!("the chain passes through hub {hub}; it may hold only towers"),
            );
        } else if self.strict && towers.is_empty() {
            self.report(
                line.number,
                ViolationKind::ChainShape,
                "the chain has no tower; the strict rules need at least one".into(),
            );
        }
        if let Some(excess) = self.excess(&towers, self.problem.rules.max_chain) {
            self.report(line.number, ViolationKind::ChainTooLong, format!("the chain {excess}"));
        }
    }

    fn judge_hubs(&mut self) {
        let Some(limit) = self.problem.rules.loops_per_hub else { return };
        for hub in self.problem.hubs() {
            let loops = &self.loops_through[hub.index()];
            if let Some(&line) = loops.get(limit) {
                self.report(
                    line,
                    ViolationKind::TooManyLoops,
                    format!(
                        "hub {} has {} loop{}; the limit is {limit}",
                        self.id(hub),
                        loops.len(),
                        plural(loops.len())
                    ),
                );
            }
        }
    }

    fn judge_coverage(&mut self) {
        let mut covered_on = vec![None; self.problem.site_count()];
        for line in self.lines {
            for tower in self.hubs_and_towers(line).1 {
                if let Some(earlier) = covered_on[tower.index()].replace(line.number) {
                    self.report(
                        line.number,
                        ViolationKind::TowerRepeated,
                        format!(
                            "tower {} is covered twice: it is already on {}",
                            self.id(tower),
                            self.form.place(earlier)
                        ),
                    );
                }
            }
        }
        let is_whole = self.form != Form::Locks;
        for tower in self.problem.required_towers().filter(|tower| covered_on[tower.index()].is_none() && is_whole) {
            self.report(
                None,
                ViolationKind::TowerMissed,
                format!("tower {} is missed: it is on no loop or chain", self.id(tower)),
            );
        }
    }
}

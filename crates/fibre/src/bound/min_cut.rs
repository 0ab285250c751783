//! Minimum cuts between the hubs and one tower, searched backwards from the tower so that small sets are found fast.

use super::point::{Share, TOLERANCE};
use crate::problem::{Problem, Site};

/// Wide paths go first, since an approximate solution has countless thin ones. The least width shrinks by this factor
/// at a time, down to this share of the need, and then to nothing.
const NARROWING: f64 = 10.0;
const LAST_WIDTH: f64 = 0.002;

/// Arc `a ^ 1` is the reverse of arc `a`. One site past the last is free to serve as a drain.
pub(crate) struct FlowNetwork {
    tails: Vec<Site>,
    capacities: Vec<f64>,
    spare: Vec<f64>,
    arcs_into: Vec<Vec<usize>>,
    /// Per site, the arc by which the last search left it, if it was reached.
    way_on: Vec<Option<usize>>,
    /// Per site, how much is known to enter every set that holds it. It can stand in for a hub up to that need.
    pub assured: Vec<f64>,
    /// A shortfall below this is not worth a cut.
    slight: f64,
    pub steps: usize,
}

impl FlowNetwork {
    pub fn new(problem: &Problem, arcs: &[Share], slight: f64) -> FlowNetwork {
        let (sites, (tails, capacities, spare)) = (problem.site_count() + 1, Default::default());
        let mut network = FlowNetwork {
            tails,
            capacities,
            spare,
            arcs_into: vec![Vec::new(); sites],
            way_on: vec![None; sites],
            assured: problem
                .sites()
                .map(|site| if problem.is_hub(site) { f64::INFINITY } else { 0.0 })
                .chain([0.0])
                .collect(),
            slight,
            steps: 0,
        };
        arcs.iter().for_each(|&arc| network.push(arc));
        network
    }

    fn push(&mut self, (from, to, capacity): Share) {
        for (tail, head, capacity) in [(from, to, capacity), (to, from, 0.0)] {
            self.arcs_into[head.index()].push(self.tails.len());
            self.tails.push(tail);
            self.capacities.push(capacity);
        }
    }

    fn pop(&mut self) {
        for tail in self.tails.split_off(self.tails.len() - 2) {
            self.arcs_into[tail.index()].pop();
        }
        self.capacities.truncate(self.tails.len());
    }

    /// Up to `most` nested sets of towers round `tower` that less than `need` can enter, given the `extra` arcs; each
    /// with its shortfall.
    pub fn starved_sets(&mut self, tower: Site, need: f64, extra: &[Share], most: usize) -> Vec<(f64, Vec<Site>)> {
        extra.iter().for_each(|&arc| self.push(arc));
        self.spare.clone_from(&self.capacities);
        let (mut sets, mut shortfall) = (Vec::new(), need);
        // Wide paths first, or thousands of trickles would each take a search.
        let mut narrowest = need / NARROWING;
        while shortfall > self.slight && sets.len() < most {
            let mut reached = vec![tower];
            let hub = self.search(&mut reached, narrowest, need - self.slight);
            let is_cut = hub.is_none() && narrowest <= TOLERANCE;
            if let Some(hub) = hub {
                let path: Vec<usize> = std::iter::successors(self.way_on[hub.index()], |&arc| {
                    Some(self.tails[arc ^ 1]).filter(|&head| head != tower).and_then(|head| self.way_on[head.index()])
                })
                .collect();
                let amount = path.iter().map(|&arc| self.spare[arc]).fold(shortfall, f64::min);
                for arc in path {
                    self.spare[arc] -= amount;
                    self.spare[arc ^ 1] += amount;
                }
                shortfall -= amount;
            } else if !is_cut {
                narrowest = if narrowest > need * LAST_WIDTH { narrowest / NARROWING } else { TOLERANCE / 100.0 };
            } else {
                // Widening the arcs into this set makes the next one lie outside it.
                let entering = reached.iter().flat_map(|site| &self.arcs_into[site.index()]);
                entering.filter(|&&arc| arc % 2 == 0).for_each(|&arc| self.spare[arc] = need);
            }
            reached.iter().for_each(|site| self.way_on[site.index()] = None);
            if is_cut {
                reached.sort_unstable();
                sets.push((shortfall, reached));
            }
        }
        extra.iter().for_each(|_| self.pop());
        sets.dedup_by(|a, b| a.1 == b.1);
        sets
    }

    /// Grows `reached` backwards along spare capacity, until it meets a site that is assured of `enough`.
    fn search(&mut self, reached: &mut Vec<Site>, narrowest: f64, enough: f64) -> Option<Site> {
        self.way_on[reached[0].index()] = Some(0);
        let mut done = 0;
        while let Some(&site) = reached.get(done) {
            (done, self.steps) = (done + 1, self.steps + 1);
            for &arc in &self.arcs_into[site.index()] {
                let tail = self.tails[arc];
                if self.spare[arc] > narrowest && self.way_on[tail.index()].is_none() {
                    self.way_on[tail.index()] = Some(arc);
                    reached.push(tail);
                    if self.assured[tail.index()] >= enough {
                        return Some(tail);
                    }
                }
            }
        }
        None
    }
}

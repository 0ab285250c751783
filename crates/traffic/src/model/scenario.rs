//! A problem with its failed links and its measured matrix chosen.

use std::sync::Arc;

use super::demands::Pair;
use super::ecmp::Ecmp;
use super::paths::Paths;
use super::problem::Problem;
use super::topology::Topology;
use crate::error::Error;

impl Problem {
    /// The problem once the links between these pairs of nodes have failed, in both directions. They keep their place
    /// in [`Topology::links`], with no capacity, and shares of the mean capacity stay what they were.
    ///
    /// # Errors
    /// If no link joins one of the pairs.
    pub fn with_failures(&self, links: &[Pair]) -> Result<Problem, Error> {
        let joins = |from, to| self.topology.link_between(from, to).is_some();
        match links.iter().find(|pair| !joins(pair.source, pair.target) && !joins(pair.target, pair.source)) {
            Some(pair) => Err(Error::Usage(format!("no link joins the nodes of {pair:?}"))),
            None => Ok(self.scenario(links, self.matrix)),
        }
    }

    /// The problem with these links down, near this matrix of the series.
    pub(crate) fn scenario(&self, failed: &[Pair], matrix: usize) -> Problem {
        let mut problem = if failed.is_empty() { self.clone() } else { self.cut(failed) };
        problem.is_scenario = true;
        problem.choose_matrix(matrix);
        problem
    }

    /// Whether the adversary has only the demands to choose.
    pub(crate) fn has_one_scenario(&self) -> bool {
        self.is_scenario || self.settings.failures == 0 && self.series.len() < 2
    }

    /// The problem with a two-way link so many times as large. Shares of the mean capacity stay what they were.
    pub(crate) fn with_upgrade(&self, ends: Pair, factor: f64) -> Problem {
        let mut topology = Topology::clone(&self.topology);
        for link in topology.links.iter_mut().filter(|link| link.ends().undirected() == ends) {
            link.capacity *= factor;
            link.lane_capacity *= factor;
        }
        Problem { topology: Arc::new(topology), digest: Arc::default(), ..self.clone() }
    }

    pub(super) fn choose_matrix(&mut self, matrix: usize) {
        let Some(chosen) = self.series.get(matrix) else { return };
        let mut measured = chosen.demands.clone();
        measured.retain(|&pair, amount| *amount > 0.0 && self.has(pair));
        (self.matrix, self.measured, self.candidates) = (matrix, Some(Arc::new(measured)), Arc::default());
    }

    /// The user's own paths cannot be found again.
    pub(crate) fn keeps_paths(&self) -> bool {
        self.settings.keep_paths || self.has_own_paths || self.is_challenge()
    }

    fn cut(&self, failed: &[Pair]) -> Problem {
        let mut topology = Topology::clone(&self.topology);
        topology.failed.extend(failed.iter().map(|pair| pair.undirected()));
        topology.failed.sort_unstable();
        topology.failed.dedup();
        for link in (0..topology.links.len()).filter(|&link| topology.is_down(link)).collect::<Vec<_>>() {
            topology.links[link].capacity = 0.0;
        }
        let mut problem = self.with_paths(match self.keeps_paths() && !self.allows_any_path() {
            true => Paths::surviving(&topology, self.routes.clone()),
            false => Paths::shortest(&topology, self.settings.paths),
        });
        let believed = if self.settings.keep_paths { &self.topology } else { &topology };
        for ecmp in [&mut problem.ecmp, &mut problem.rival_ecmp].into_iter().flatten() {
            *ecmp = Arc::new(Ecmp::new(believed, &topology));
        }
        problem.settings.failures = self.settings.failures.max(topology.failed.len());
        problem.digest = Arc::default();
        problem.topology = Arc::new(topology);
        problem
    }
}

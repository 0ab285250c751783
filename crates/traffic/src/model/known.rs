//! A problem from data in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::demands::{Matrix, Pair, Splits};
use super::paths::Paths;
use super::problem::Problem;
use super::settings::Settings;
use super::topology::{Topology, ensure_amount};
use crate::error::Error;

/// What an operator may know besides the topology.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Known {
    /// Each pair's own paths, in place of the shortest, as positions in [`Topology::links`]. Pinning uses the first.
    pub paths: Option<BTreeMap<Pair, Vec<Vec<usize>>>>,
    /// Measured matrices. The demands may differ from any one of them by [`Settings::within`].
    pub series: Vec<Matrix>,
    /// POP's groups, in place of random ones. They decide [`Settings::groups`] and [`Settings::splits`].
    pub splits: Option<Splits>,
}

impl Problem {
    /// [`Problem::new`] from memory: `known` stands in for the files that the settings could name.
    ///
    /// # Errors
    /// If a setting is out of range, a path does not join its pair, a demand is no amount, a pair has no group, or no
    /// pair has a path.
    pub fn from_data(topology: Topology, settings: &Settings, known: Known) -> Result<Problem, Error> {
        let series: Arc<[Matrix]> = known.series.into();
        let mut settings = settings.clone();
        if let Some(own) = &known.splits {
            (settings.groups, settings.splits) = (own.groups, own.splits.len());
        }
        settings.validate(!series.is_empty()).map_err(Error::Usage)?;
        let mut amounts = series.iter().flat_map(|matrix| matrix.demands.values());
        amounts.try_for_each(|&amount| ensure_amount("demand", amount)).map_err(Error::Usage)?;
        let has_own_paths = known.paths.is_some();
        settings.any_path &= !has_own_paths;
        let routes = match known.paths {
            Some(list) => Paths::listed(&topology, list).map_err(Error::Usage)?,
            None => Paths::shortest(&topology, settings.paths),
        };
        let own_splits = known.splits.map(Arc::new);
        let mut problem =
            Problem { has_own_paths, series, own_splits, ..Problem::assemble(topology, routes, settings) };
        if problem.pair_count() == 0 {
            return Err(Error::Usage(format!("{} has no pair of nodes with a path", problem.topology.name)));
        }
        problem.ensure_groups().map_err(Error::Usage)?;
        problem.choose_matrix(0);
        Ok(problem)
    }

    fn ensure_groups(&self) -> Result<(), String> {
        for (number, split) in (1..).zip(self.own_splits.iter().flat_map(|own| &own.splits)) {
            let groups = self.settings.groups;
            if let Some(&pair) = self.pairs().iter().find(|pair| split.get(pair).is_none_or(|&group| group >= groups)) {
                let pair = self.pair_name(pair);
                return Err(format!("split {number} gives the pair {pair} no group from 0 to {}", groups - 1));
            }
        }
        Ok(())
    }
}

//! What a result file says, and the traffic, failures, paths and groups in it as the model has them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use crate::formats::path_list::links_along;
use crate::model::{Demands, Heuristic, Pair, PathList, Paths, Problem, Routing, Settings, Splits, spelling};

/// A demand this close to a challenge's level is that level.
const LEVEL_TOLERANCE: f64 = 1e-9;

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Content {
    pub gap: f64,
    pub demands: Vec<Entry>,
    pub settings: Option<Settings>,
    #[serde(default)]
    pub own_paths: bool,
    #[serde(default)]
    pub own_splits: bool,
    #[serde(default)]
    pub own_heuristic: bool,
    #[serde(default)]
    pub own_against: bool,
    pub failed_links: Option<Vec<[Value; 2]>>,
    /// The other claims.
    #[serde(flatten)]
    pub rest: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Entry {
    source: Value,
    target: Value,
    pub demand: f64,
    paths: Option<Vec<Vec<Value>>>,
    pub pinned: Option<bool>,
    pub groups: Option<Vec<usize>>,
    pub optimal_flows: Option<Vec<f64>>,
    pub heuristic_flows: Option<Vec<f64>>,
}

fn pair_of(problem: &Problem, [source, target]: [&Value; 2]) -> Result<Pair, String> {
    let node = |id| problem.topology.find(&spelling(id));
    Ok(Pair { source: node(source)?, target: node(target)? })
}

impl Entry {
    pub fn pair(&self, problem: &Problem) -> Result<Pair, String> {
        pair_of(problem, [&self.source, &self.target])
    }

    /// The listed paths as links, if the entry has any.
    pub fn listed(&self, problem: &Problem) -> Result<Option<Vec<Vec<usize>>>, String> {
        let (pair, Some(listed)) = (self.pair(problem)?, &self.paths) else { return Ok(None) };
        let links =
            listed.iter().map(|nodes| links_along(&problem.topology, pair, nodes)).collect::<Result<Vec<_>, _>>();
        let links =
            links.and_then(|paths| match paths.iter().flatten().find(|&&link| problem.topology.is_down(link)) {
                Some(&link) => Err(format!("a path takes the failed link {}", problem.link_name(link))),
                None => Ok(paths),
            });
        links.map(Some).map_err(|cause| format!("pair {}: {cause}", problem.pair_name(pair)))
    }
}

impl Content {
    pub fn demands(&self, problem: &Problem) -> Result<Demands, Vec<String>> {
        let (mut demands, mut violations) = (Demands::new(), Vec::new());
        let levels = problem.challenge.as_ref().map_or(&[][..], |challenge| &challenge.levels);
        for (index, entry) in self.demands.iter().enumerate() {
            let level = levels.iter().find(|&level| (level - entry.demand).abs() <= LEVEL_TOLERANCE);
            match entry.pair(problem) {
                Ok(pair) if demands.insert(pair, *level.unwrap_or(&entry.demand)).is_some() => {
                    violations.push(format!("demands[{index}]: pair {} is listed twice", problem.pair_name(pair)));
                }
                Ok(_) => {}
                Err(cause) => violations.push(format!("demands[{index}]: {cause}")),
            }
        }
        if violations.is_empty() { Ok(demands) } else { Err(violations) }
    }

    /// The problem with the file's failed links down.
    pub fn cut(&self, problem: &Problem) -> Result<Problem, String> {
        let mut failed = Vec::new();
        for (index, [source, target]) in self.failed_links.iter().flatten().enumerate() {
            let pair = pair_of(problem, [source, target]).map_err(|cause| format!("failed_links[{index}]: {cause}"))?;
            if [(pair.source, pair.target), (pair.target, pair.source)]
                .iter()
                .all(|&(a, b)| problem.topology.link_between(a, b).is_none())
            {
                return Err(format!("failed_links[{index}]: there is no link {}", problem.pair_name(pair)));
            }
            failed.push(pair.undirected());
        }
        failed.extend(&problem.topology.failed);
        failed.sort_unstable();
        failed.dedup();
        if failed.len() > problem.settings.failures {
            return Err(format!("{} links have failed, and the limit is {}", failed.len(), problem.settings.failures));
        } else if failed == problem.topology.failed {
            return Ok(problem.clone());
        }
        let mut cut = problem.scenario(&failed, 0);
        // The traffic may still be near any matrix of a series.
        cut.is_scenario = problem.series.len() < 2;
        Ok(cut)
    }

    /// On a topology, listed paths stand in for the problem's where they only break ties in another way. Also says
    /// whether some are taken as the user's own, which cannot be checked.
    pub fn with_listed_paths(&self, problem: &Problem) -> Result<(Problem, bool), String> {
        let (mut list, mut is_trusted, mut differs) = (PathList::new(), false, false);
        // A program knows pairs and paths by their numbers.
        let is_fixed = problem.is_challenge()
            || problem.allows_any_path()
            || problem.has_own_paths
            || problem.custom.iter().chain(&problem.rival_custom).any(|custom| custom.is_program());
        for entry in self.demands.iter().filter(|_| !is_fixed) {
            let pair = entry.pair(problem)?;
            let (own, listed) = (problem.paths(pair), entry.listed(problem)?);
            let listed = listed.unwrap_or_else(|| own.to_vec());
            let distinct = (0..listed.len()).all(|index| !listed[..index].contains(&listed[index]));
            if !(distinct && listed.iter().map(Vec::len).eq(own.iter().map(Vec::len))) {
                if !self.own_paths {
                    return Err(format!(
                        "pair {}: the listed paths are not its {} shortest",
                        problem.pair_name(pair),
                        problem.settings.paths
                    ));
                }
                is_trusted = true;
            }
            differs |= listed != own;
            list.extend(Some((pair, listed)).filter(|(_, paths)| !paths.is_empty()));
        }
        if !differs {
            return Ok((problem.clone(), false));
        }
        // Measured traffic binds pairs that the result leaves out, too.
        for &pair in problem.series.iter().flat_map(|matrix| matrix.demands.keys()).filter(|&&pair| problem.has(pair)) {
            list.entry(pair).or_insert_with(|| problem.paths(pair).to_vec());
        }
        Ok((problem.with_paths(Paths::Listed(list)), is_trusted))
    }

    /// The problem on just the listed paths, for the routings of a result in which any path is allowed.
    pub fn on_listed_paths(&self, problem: &Problem) -> Problem {
        let listed = self.demands.iter().filter_map(|entry| {
            let pair = entry.pair(problem).ok()?;
            Some((pair, entry.listed(problem).ok().flatten().unwrap_or_else(|| problem.paths(pair).to_vec())))
        });
        problem.with_paths(Paths::Listed(listed.collect()))
    }

    /// The listed groups, as the user's own splits.
    pub fn splits(&self, problem: &Problem) -> Result<Arc<Splits>, String> {
        let Settings { groups, splits: count, .. } = problem.settings;
        let mut splits = vec![BTreeMap::new(); count];
        for entry in &self.demands {
            let pair = entry.pair(problem)?;
            let own = entry.groups.as_ref().filter(|own| own.len() == count && own.iter().all(|&group| group < groups));
            let own = own.ok_or_else(|| {
                format!("pair {}: it needs {count} groups from 0 to {}", problem.pair_name(pair), groups - 1)
            })?;
            for (split, &group) in splits.iter_mut().zip(own) {
                split.insert(pair, group);
            }
        }
        Ok(Arc::new(Splits::new(groups, splits)))
    }

    /// One of the two routings, if the file has it.
    pub fn routing(&self, problem: &Problem, flows: impl Fn(&Entry) -> &Option<Vec<f64>>) -> Option<Routing> {
        let listed = self.demands.iter().filter_map(|entry| Some((entry.pair(problem).ok()?, flows(entry).clone()?)));
        Some(Routing { flows: listed.collect() }).filter(|routing| !routing.flows.is_empty() || self.demands.is_empty())
    }
}

/// The file's own word for what a user's heuristic did.
pub(super) struct Recorded {
    pub name: String,
    pub routing: Routing,
}

impl Heuristic for Recorded {
    fn name(&self) -> &str {
        &self.name
    }

    fn route(&self, _: &Problem, _: &Demands) -> Option<Routing> {
        Some(self.routing.clone())
    }
}

//! Challenge instances: listed pairs, a few demand levels, and best-of with fixed groups.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::anytime::{MovedAside, protect, save_beside_others};
use crate::error::Error;
use crate::model::{
    Amount, BuiltIn, Challenge, Link, MAX_GROUPS, MAX_PATHS, Node, Pair, PathList, Paths, Problem, Settings, Topology,
    ensure_amount, ensure_joins,
};

const MAX_LEVELS: usize = 1000;

#[derive(Serialize, Deserialize)]
pub(crate) struct ChallengeFile {
    #[serde(default)]
    pub id: serde_json::Value,
    /// Instances from elsewhere have none, and count as version 1.
    #[serde(default)]
    pub version: Option<u32>,
    pub node_count: usize,
    pub edges: Vec<Edge>,
    pub pairs: Vec<PairEntry>,
    pub levels: Vec<f64>,
    pub density_limit: usize,
    pub pinning_threshold: f64,
    pub pop_partitions: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Edge {
    source: usize,
    target: usize,
    capacity: f64,
}

impl From<Link> for Edge {
    fn from(link: Link) -> Edge {
        Edge { source: link.source, target: link.target, capacity: link.capacity }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PairEntry {
    pub source: usize,
    pub target: usize,
    pub partition: usize,
    pub paths: Vec<Vec<usize>>,
}

impl ChallengeFile {
    /// Fills an empty topology. A fault is named with its place in the file.
    pub fn build(self, mut topology: Topology) -> Result<Problem, String> {
        if let Some(version) = self.version.filter(|&version| version > 1) {
            return Err(format!("this instance has version {version}; upgrade Ringwright to read it"));
        }
        for id in 0..self.node_count {
            topology.push_node(Node { id: id.into(), label: None, position: None })?;
        }
        let known = |node: usize| match node < self.node_count {
            true => Ok(node),
            false => Err(format!("there is no node {node}; node_count is {}", self.node_count)),
        };
        for (index, edge) in self.edges.iter().enumerate() {
            let mut add = || topology.push_link([known(edge.source)?, known(edge.target)?], edge.capacity);
            add().map_err(|cause| format!("edges[{index}]: {cause}"))?;
        }
        if !(1..=MAX_GROUPS).contains(&self.pop_partitions) {
            return Err(format!("pop_partitions must be from 1 to {MAX_GROUPS}"));
        }
        let (mut list, mut groups) = (PathList::new(), BTreeMap::new());
        for (index, entry) in self.pairs.into_iter().enumerate() {
            let add = || {
                let pair = Pair { source: known(entry.source)?, target: known(entry.target)? };
                if entry.partition >= self.pop_partitions {
                    let (group, last) = (entry.partition, self.pop_partitions - 1);
                    return Err(format!("partition {group} is out of range; the groups are 0 to {last}"));
                }
                if groups.insert(pair, entry.partition).is_some() {
                    return Err("this pair is listed twice".into());
                }
                if entry.paths.len() > MAX_PATHS {
                    return Err(format!("there are more paths than the limit of {MAX_PATHS}"));
                }
                for (number, path) in entry.paths.iter().enumerate() {
                    ensure_joins(&topology, pair, path).map_err(|cause| format!("paths[{number}]: {cause}"))?;
                }
                list.extend(Some((pair, entry.paths)).filter(|(_, paths)| !paths.is_empty()));
                Ok(())
            };
            add().map_err(|cause| format!("pairs[{index}]: {cause}"))?;
        }
        let mut levels = self.levels;
        levels.iter().try_for_each(|&level| ensure_amount("level", level))?;
        ensure_amount("pinning_threshold", self.pinning_threshold)?;
        // An absent pair has no demand, so 0 is a level whether or not it is listed.
        levels.push(0.0);
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        if levels.len() > MAX_LEVELS {
            return Err(format!("there are more levels than the limit of {MAX_LEVELS}"));
        }
        let settings = Settings {
            heuristic: BuiltIn::BestOf,
            threshold: Amount::Absolute(self.pinning_threshold),
            groups: self.pop_partitions,
            splits: 1,
            max_nonzero: Some(self.density_limit),
            ..Settings::default()
        };
        let mut problem = Problem::assemble(topology, Paths::Listed(list), settings);
        problem.challenge = Some(Arc::new(Challenge { levels, groups }));
        Ok(problem)
    }
}

/// Saves a challenge instance. A different file there moves to `FILE.N.old`, and is returned.
///
/// # Errors
/// If the problem is a whole topology, or the file is one of its inputs or cannot be written.
pub fn save_challenge(problem: &Problem, path: &Path) -> Result<Vec<MovedAside>, Error> {
    protect(&problem.sources, path)?;
    save_beside_others(&[(path.into(), challenge_text(problem)?)])
}

/// The file of a challenge instance.
pub fn challenge_text(problem: &Problem) -> Result<String, Error> {
    let challenge = problem.challenge.as_ref().ok_or_else(|| Error::Usage("this is no challenge instance".into()))?;
    let entry = |&pair: &Pair| PairEntry {
        source: pair.source,
        target: pair.target,
        partition: challenge.groups[&pair],
        paths: problem.paths(pair).to_vec(),
    };
    let file = ChallengeFile {
        id: problem.topology.name().into(),
        version: Some(1),
        node_count: problem.topology.node_count(),
        edges: problem.topology.links.iter().map(|&link| link.into()).collect(),
        pairs: problem.pairs().iter().map(entry).collect(),
        levels: challenge.levels.clone(),
        density_limit: problem.max_nonzero(),
        pinning_threshold: problem.threshold(),
        pop_partitions: problem.settings.groups,
    };
    Ok(format!("{}\n", serde_json::json!(file)))
}

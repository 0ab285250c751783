//! Seeded challenge instances, and a small network to try things on.

use super::formats::{ChallengeFile, PairEntry};
use super::model::{Link, Node, Pair, Problem, Topology};
use crate::anytime::Rng;
use crate::error::Error;

/// Capacities are drawn from this range, in which two large demands overfill a link and one does not.
const CAPACITIES: (f64, f64) = (24.0, 36.0);

/// What [`generate`] makes. The defaults are those of the Frontier-CS task.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// How many pairs; 27 by default, or all if the topology has fewer.
    pub pairs: usize,
    /// The allowed demands; 0, 6 and 18 by default.
    pub levels: Vec<f64>,
    /// The most demands that are not zero; 9 by default.
    pub max_nonzero: usize,
    /// Demands up to this are pinned; 6 by default.
    pub threshold: f64,
    /// POP's number of groups; 3 by default.
    pub groups: usize,
    /// The seed of all random choices.
    pub seed: u64,
}

impl Default for Recipe {
    fn default() -> Recipe {
        Recipe { pairs: 27, levels: vec![0.0, 6.0, 18.0], max_nonzero: 9, threshold: 6.0, groups: 3, seed: 0 }
    }
}

/// A challenge instance on the links and paths of `base`, with random pairs and capacities from 24 to 36.
///
/// # Errors
/// If a figure of the recipe is out of range.
pub fn generate(base: &Problem, recipe: &Recipe) -> Result<Problem, Error> {
    let mut rng = Rng::new(recipe.seed);
    let mut pairs = base.pairs().to_vec();
    rng.shuffle(&mut pairs);
    let entry = |(index, pair): (usize, Pair)| PairEntry {
        source: pair.source,
        target: pair.target,
        partition: index % recipe.groups.max(1),
        paths: base.paths(pair).to_vec(),
    };
    let mut capacity = || ((CAPACITIES.0 + rng.unit() * (CAPACITIES.1 - CAPACITIES.0)) * 1e3).round() / 1e3;
    let file = ChallengeFile {
        id: serde_json::Value::Null,
        version: None,
        node_count: base.topology.node_count(),
        edges: base.topology.links.iter().map(|&link| Link { capacity: capacity(), ..link }.into()).collect(),
        pairs: pairs.into_iter().take(recipe.pairs).enumerate().map(entry).collect(),
        levels: recipe.levels.clone(),
        density_limit: recipe.max_nonzero,
        pinning_threshold: recipe.threshold,
        pop_partitions: recipe.groups,
    };
    let name = format!("{}-{}", base.topology.name(), recipe.seed);
    let mut problem = file.build(Topology::new(&name)).map_err(Error::Usage)?;
    problem.sources.clone_from(&base.sources);
    Ok(problem)
}

/// An invented backbone between ten European cities, with 100 units each way on every link.
pub fn example() -> Topology {
    const CITIES: [(&str, [f64; 2]); 10] = [
        ("London", [-0.1, 51.5]),
        ("Amsterdam", [4.9, 52.4]),
        ("Paris", [2.4, 48.9]),
        ("Frankfurt", [8.7, 50.1]),
        ("Berlin", [13.4, 52.5]),
        ("Vienna", [16.4, 48.2]),
        ("Milan", [9.2, 45.5]),
        ("Marseille", [5.4, 43.3]),
        ("Madrid", [-3.7, 40.4]),
        ("Bordeaux", [-0.6, 44.8]),
    ];
    const LINKS: [[usize; 2]; 14] = [
        [0, 1],
        [0, 2],
        [1, 3],
        [1, 4],
        [2, 3],
        [2, 7],
        [2, 9],
        [3, 5],
        [3, 6],
        [4, 5],
        [5, 6],
        [6, 7],
        [7, 8],
        [8, 9],
    ];
    let mut topology = Topology::new("example");
    for (name, position) in CITIES {
        let node = Node { id: name.into(), label: None, position: Some(position) };
        topology.push_node(node).expect("the names differ");
    }
    LINKS.into_iter().try_for_each(|ends| topology.connect(ends, 100.0, true)).expect("the capacity is valid");
    topology
}

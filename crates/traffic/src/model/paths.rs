//! Each pair's paths: the user's own, the shortest, or those of either kind that outlive some failures.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::demands::Pair;
use super::shortest::{Path, Shortest};
use super::topology::Topology;

pub(crate) type PathList = BTreeMap<Pair, Vec<Path>>;

pub(crate) enum Paths {
    Listed(PathList),
    Shortest(Shortest),
    Surviving(Surviving),
}

pub(crate) struct Surviving {
    before: Arc<Paths>,
    is_down: Vec<bool>,
    /// By source, the pairs that lose a path, with the paths that they keep.
    hit: Vec<OnceLock<Vec<OnceLock<Vec<Path>>>>>,
}

impl Paths {
    /// The user's own paths, if each joins its pair.
    pub fn listed(topology: &Topology, mut list: PathList) -> Result<Paths, String> {
        list.retain(|_, paths| !paths.is_empty());
        for (&pair, paths) in &list {
            if pair.source.max(pair.target) >= topology.node_count() {
                return Err(format!("{pair:?} names a node that the topology does not have"));
            }
            paths.iter().try_for_each(|path| ensure_joins(topology, pair, path))?;
        }
        Ok(Paths::Listed(list))
    }

    pub fn shortest(topology: &Topology, count: usize) -> Paths {
        Paths::Shortest(Shortest::new(topology, count))
    }

    /// The paths of `before` that cross no failed link of `topology`.
    pub fn surviving(topology: &Topology, before: Arc<Paths>) -> Paths {
        let is_down = (0..topology.links.len()).map(|link| topology.is_down(link)).collect();
        let hit = (0..topology.node_count()).map(|_| OnceLock::new()).collect();
        Paths::Surviving(Surviving { before, is_down, hit })
    }

    pub fn has(&self, pair: Pair) -> bool {
        match self {
            Paths::Listed(list) => list.contains_key(&pair),
            Paths::Shortest(shortest) => shortest.has(pair),
            Paths::Surviving(left) => left.before.has(pair) && (left.keeps_first(pair) || !left.of(pair).is_empty()),
        }
    }

    pub fn of(&self, pair: Pair) -> &[Path] {
        match self {
            Paths::Listed(list) => list.get(&pair).map_or(&[], Vec::as_slice),
            Paths::Shortest(shortest) => shortest.of(pair),
            Paths::Surviving(left) => left.of(pair),
        }
    }

    /// Visits the links of a pair's first path, in no set order, where it can without working out the other paths.
    pub fn along_first(&self, pair: Pair, visit: impl FnMut(usize)) {
        let mut paths = self;
        while let Paths::Surviving(left) = paths
            && left.keeps_first(pair)
        {
            paths = &left.before;
        }
        match paths {
            Paths::Shortest(shortest) => shortest.first_backwards(pair).for_each(visit),
            _ => paths.of(pair).iter().take(1).flatten().copied().for_each(visit),
        }
    }

    /// Whether any link of a pair's first path passes a test.
    pub fn any_on_first(&self, pair: Pair, test: impl Fn(usize) -> bool) -> bool {
        let mut any = false;
        self.along_first(pair, |link| any |= test(link));
        any
    }
}

impl Surviving {
    fn keeps_first(&self, pair: Pair) -> bool {
        match &*self.before {
            Paths::Shortest(shortest) => !shortest.first_backwards(pair).any(|link| self.is_down[link]),
            before => before.of(pair).first().is_some_and(|path| self.is_up(path)),
        }
    }

    fn is_up(&self, path: &[usize]) -> bool {
        !path.iter().any(|&link| self.is_down[link])
    }

    fn of(&self, pair: Pair) -> &[Path] {
        let all = self.before.of(pair);
        if all.iter().all(|path| self.is_up(path)) {
            return all;
        }
        let row = self.hit[pair.source].get_or_init(|| vec![OnceLock::new(); self.hit.len()]);
        row[pair.target].get_or_init(|| all.iter().filter(|path| self.is_up(path)).cloned().collect())
    }
}

/// Fails unless `path` leads from the pair's source to its target and passes no node twice.
pub(crate) fn ensure_joins(topology: &Topology, pair: Pair, path: &[usize]) -> Result<(), String> {
    let (mut at, mut seen) = (pair.source, BTreeSet::from([pair.source]));
    for &index in path {
        let link = topology.links.get(index).ok_or_else(|| format!("there is no edge {index}"))?;
        if link.source != at {
            let (at, start) = (topology.id(at), topology.id(link.source));
            return Err(format!("the path does not join its pair: it is at node {at} and goes on from node {start}"));
        }
        at = link.target;
        if !seen.insert(at) {
            return Err(format!("the path passes node {} twice", topology.id(at)));
        }
    }
    if at != pair.target || path.is_empty() {
        let (at, target) = (topology.id(at), topology.id(pair.target));
        return Err(format!("the path does not join its pair: it ends at node {at}, not {target}"));
    }
    Ok(())
}

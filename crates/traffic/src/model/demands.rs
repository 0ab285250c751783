//! Pairs of nodes, and the traffic between them.

use std::collections::BTreeMap;

/// Where a demand starts and ends, as positions in the topology's list of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pair {
    /// Where it starts.
    pub source: usize,
    /// Where it ends.
    pub target: usize,
}

impl Pair {
    /// From the earlier node to the later.
    pub(crate) fn undirected(self) -> Pair {
        Pair { source: self.source.min(self.target), target: self.source.max(self.target) }
    }
}

/// A traffic matrix. An absent pair has no demand.
pub type Demands = BTreeMap<Pair, f64>;

/// One matrix of a measured series.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Matrix {
    /// Its time, or the name of its file.
    pub name: String,
    /// What was measured.
    pub demands: Demands,
}

impl Matrix {
    /// A matrix under the name that results give it.
    pub fn new(name: &str, demands: Demands) -> Matrix {
        Matrix { name: name.into(), demands }
    }
}

/// POP's groups, as the user chose them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Splits {
    /// How many groups each split has.
    pub groups: usize,
    /// For each split, each pair's group, from 0.
    pub splits: Vec<BTreeMap<Pair, usize>>,
}

impl Splits {
    /// Splits into so many groups each.
    pub fn new(groups: usize, splits: Vec<BTreeMap<Pair, usize>>) -> Splits {
        Splits { groups, splits }
    }
}

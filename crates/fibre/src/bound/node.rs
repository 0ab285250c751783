//! The state of the work on one case, between rounds.

use super::branching::Pseudocosts;
use super::first_order_node::{FirstOrderNode, Successor};
use super::relaxation::{Relaxation, Snapshot};
use super::root::first_relaxation;
use super::round::{Goal, Parent, Round};
use super::simplex_node::SimplexNode;
use crate::anytime::Interrupted;
use crate::certificate::Row;
use crate::lp::{FirstOrder, Lp, Simplex};
use crate::problem::{Design, Problem};

/// Beyond this many towers, approximate solutions raise the bound faster than exact ones.
const MOST_FOR_SIMPLEX: usize = 45;
/// About how large the duals are, as a share of the cost per tower.
const DUAL_WEIGHT: f64 = 0.5;

/// Where the work on a case resumes.
pub(crate) enum Resume<'i> {
    Root(Design),
    /// From its parent's LP, with its side of the split; or from its own, with its values so far.
    Stored(Parent, Option<Row>, Vec<f64>),
    UnderWay(Successor<'i>),
}

fn side_of<'i, L: Lp>(problem: &'i Problem, snapshot: &Snapshot<L>, side: Option<Row>) -> Relaxation<'i, L> {
    let mut relaxation = Relaxation::restore(problem, snapshot);
    relaxation.add_rows(side);
    relaxation
}

impl<'i> Resume<'i> {
    /// One round.
    pub fn round(self, problem: &'i Problem, depth: usize, goal: Goal, interrupted: Interrupted<'_>) -> Round<Self> {
        let first_order = |relaxation, pseudocosts, values| {
            Box::new(FirstOrderNode::new(relaxation, depth, pseudocosts, values)).round(goal, interrupted)
        };
        let ceiling = goal.ceiling;
        let simplex = |relaxation| {
            Box::new(SimplexNode::new(relaxation, depth)).round(ceiling, interrupted).map(Successor::Simplex)
        };
        let towers = problem.towers().count();
        let round = match self {
            Resume::Root(design) if towers > MOST_FOR_SIMPLEX => {
                let per_tower = (design.cost(problem) as f64).max(1.0) / towers as f64;
                first_order(
                    first_relaxation(problem, &design, FirstOrder::weighted(DUAL_WEIGHT * per_tower)),
                    Pseudocosts::default(),
                    Vec::new(),
                )
            }
            Resume::Root(design) => simplex(first_relaxation(problem, &design, Simplex::new())),
            Resume::Stored(Parent::FirstOrder(parent), side, values) => {
                first_order(side_of(problem, &parent.0, side), parent.1.clone(), values)
            }
            Resume::Stored(Parent::Simplex(snapshot), side, _) => simplex(side_of(problem, &snapshot, side)),
            Resume::UnderWay(Successor::FirstOrder(node)) => node.round(goal, interrupted),
            Resume::UnderWay(Successor::Simplex(node)) => node.round(ceiling, interrupted).map(Successor::Simplex),
        };
        round.map(Resume::UnderWay)
    }
}

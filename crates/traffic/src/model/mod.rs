//! The problem: a topology, its paths, the heuristic under attack and the traffic that is allowed.

mod allowed;
mod built_in;
mod cheapest;
mod demands;
mod distances;
mod ecmp;
mod fingerprint;
mod known;
mod names;
mod paths;
mod problem;
mod routing;
mod scenario;
mod settings;
mod shortest;
mod topology;
mod unit;

pub(crate) use cheapest::Cheapest;
pub use demands::{Demands, Matrix, Pair, Splits};
pub(crate) use distances::distances;
pub(crate) use ecmp::Ecmp;
pub use known::Known;
pub(crate) use paths::{PathList, Paths, ensure_joins};
pub(crate) use problem::{Challenge, Custom, Fault, Watch};
pub use problem::{Heuristic, Problem};
pub use routing::Routing;
pub use settings::{Amount, BuiltIn, Objective, Settings};
pub(crate) use settings::{MAX_GROUPS, MAX_PATHS};
pub use topology::{Link, Topology};
pub(crate) use topology::{Node, ensure_amount, ensure_weight, spelling};
pub(crate) use unit::Unit;

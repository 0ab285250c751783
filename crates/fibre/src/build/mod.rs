//! A design as it would be built: the search for the least build cost, the route of each cable, and what cuts do.

mod cables;
mod close_sides;
mod disjoint;
mod exposed;
mod first;
mod ground;
mod network;
mod paths;
mod rounds;
mod routed;
mod search;
mod tariff;
mod trench;
mod verdict;

pub(crate) use cables::lay_in_trench;
pub use exposed::{ExposedPlace, Hazard, Protection};
pub(crate) use routed::RoutedDesign;
pub use routed::{Exposure, Quantities};
pub(crate) use search::{Done, Job, Search};
pub(crate) use verdict::check_layer;
pub use verdict::{check, check_design, check_routes};

//! The problem: sites, rules, constraints and designs, with distances from a matrix, a plane or a map.

mod constraints;
mod design;
mod instance;
mod kd_tree;
mod map;
mod metric;
mod plane;
mod prices;
mod reach;
mod routes;
mod rules;
mod shortest;
mod site;

pub(crate) use constraints::{BuiltFibres, DrawnLock};
pub use constraints::{Constraints, MaxOutage};
pub(crate) use design::LAYER_VERSION;
pub use design::{Chain, Design, Loop};
pub use instance::Instance;
pub(crate) use instance::Library;
pub use map::MAX_MAP_SITES;
pub(crate) use map::{Map, NAME_COLUMNS, SiteTable};
pub use metric::Metric;
pub use plane::MAX_PLANE_SITES;
pub(crate) use plane::Plane;
pub use prices::Prices;
pub(crate) use prices::{CableSize, MAX_MONEY, MILLS, Mills, Optics, TrenchRule, to_cost, to_mills};
pub(crate) use reach::Reach;
pub use routes::Routes;
pub(crate) use routes::{Laid, Leg, Routed, measure, shape_of};
pub use rules::{RuleSet, Rules};
pub use site::{Cost, MAX_DISTANCE, MAX_SITES, Positions, Site, SiteKind, gap};

//! The problem and its designs: sites, distances, the objective, rules, constraints and locks.

mod cable;
mod choices;
mod constraints;
mod definition;
mod design;
mod dig_rules;
mod geometry;
mod kd_tree;
mod lineage;
mod listing;
mod locks;
mod map;
mod metric;
mod objective;
mod plane;
mod prices;
mod reach;
mod review;
mod revision;
mod rules;
mod service;
mod shortest;
mod site;

pub(crate) use cable::{Cable, Leg, measure, metres_of, shape_of};
pub(crate) use choices::{Candidate, Choices, Score};
pub use constraints::Constraints;
pub use definition::Problem;
pub(crate) use design::LAYER_VERSION;
pub use design::{Chain, Design, Loop};
pub(crate) use dig_rules::{DigRules, ENTRY_SLACK, MAX_ENTRIES};
pub(crate) use geometry::Geometry;
pub(crate) use lineage::{Lineage, Names, cable_name, numbers_in};
pub(crate) use listing::{FibreRuns, Form, Listed, Listing, Numbering};
pub(crate) use locks::Locks;
pub(crate) use map::{MAX_MAP_SITES, Map, NAME_COLUMNS, SiteTable};
pub use metric::Metric;
pub(crate) use objective::Objective;
pub use objective::{Goal, MaxOutage};
pub(crate) use plane::{MAX_PLANE_SITES, Plane};
pub(crate) use prices::{
    Basis, CableSize, MAX_MONEY, MILLS, Mills, Optics, OwnLine, Prices, TrenchRule, to_cost, to_mills,
};
pub(crate) use reach::Reach;
pub(crate) use review::{NEW_CROSSING, Pin};
pub(crate) use revision::Revision;
pub use rules::{RuleSet, Rules};
pub use site::{Cost, Positions, Site, SiteKind, gap};
pub(crate) use site::{MAX_DISTANCE, MAX_SITES};

//! Fibre networks: join every tower to a hub by loops and short chains, with the least cable or at the least build cost.

#![warn(missing_docs)]

mod assess;
mod audit;
mod bound;
mod certificate;
mod check;
mod comparison;
mod export;
mod formats;
mod generate;
mod instance;
mod problem;
mod provenance;
mod report;
mod run;
mod scenario;
mod solve;
mod streets;
#[cfg(test)]
mod tests;
mod verdict;

use ringwright_base::{anytime, error, page, setting, source, table};
use ringwright_gis as gis;
use ringwright_lp as lp;

pub use assess::{Assessment, Downtime, ExposedPlace, Exposure, Phase, Protection, Quantities, Revised};
pub use audit::{
    Audit, AuditOptions, DigPlace, Findings, Fix, HubLoss, SiteFinding, SiteStatus, UnjoinedLine, UnreachedSite, audit,
};
pub use certificate::{Certificate, Refusal, check_certificate};
pub use check::{Bill, BillItem, Hazard, Optical, Violation, ViolationKind};
pub use comparison::{
    Alteration, Change, Comparison, Difference, Figures, Move, SavedDesign, Service, Subject, compare,
};
pub use instance::{Instance, MatrixBuilder, generate, generate_map};
pub use problem::{
    Chain, Constraints, Cost, Design, Goal, Loop, MaxOutage, Metric, Positions, Problem, RuleSet, Rules, Site,
    SiteKind, gap,
};
pub use run::{Event, Outcome, Progress, Run, SweepPoint, design, prove};
pub use scenario::{CostRule, Crossing, Scenario};
pub use verdict::{Checked, Submission, Verdict, check, check_saved};

/// What the command, the Python package and the arena need besides. It may change in any release.
#[doc(hidden)]
pub mod front_end {
    pub use crate::audit::is_for_audit;
    pub use crate::export::contest_files;
    pub use crate::formats::{EXAMPLE_PRICES, write_example_prices};
    pub use crate::generate::{usual_hubs, write_city};
    pub use crate::scenario::{Given, KEYS, Key, PLURALS, Shape, Stage, parse_metres, parse_share};
}

//! Fibre networks: join every tower to a hub by loops and short chains, with the least cable.
//!
//! ```
//! use ringwright::{Budget, fibre};
//!
//! let city = fibre::generate(40, 2, 7)?;
//! let options = fibre::Options::new(Budget::iterations(20_000));
//! let best = fibre::design(&[city.clone()], &options, |_event| {})?.remove(0);
//! let verdict = fibre::check(&city, &best.design.to_string());
//! assert!(verdict.is_valid() && verdict.cost == Some(best.cost));
//! # Ok::<(), ringwright::Error>(())
//! ```

#![warn(missing_docs)]

mod bound;
mod build;
mod certificate;
mod check;
mod comparison;
mod export;
mod formats;
mod generate;
mod model;
mod report;
mod run;
mod search;
mod streets;
#[cfg(test)]
mod tests;

use ringwright_base::{anytime, error, page, setting, source, table};
use ringwright_gis as gis;
use ringwright_lp as lp;

pub use crate::gis::Crs;
pub use build::{ExposedPlace, Exposure, Hazard, Protection, Quantities, check, check_design, check_routes};
pub use certificate::{Certificate, Refusal, bound_covers, check_certificate};
pub use check::{Bill, BillItem, Optical, Verdict, Violation, ViolationKind};
pub use comparison::{Change, Comparison, Difference, Figures, Move, SavedDesign, Service, compare};
#[doc(hidden)]
pub use export::contest_files;
pub use export::{write_contest_folder, write_sites};
pub use formats::{
    CostRule, GraphBuilder, MapBuilder, MapOptions, MatrixBuilder, check_file, lock, lock_all, lock_design,
    read_instance, read_instance_with,
};
pub use generate::{example, generate, generate_map, write_city, write_streets};
pub use model::{
    Chain, Constraints, Cost, Design, Instance, Loop, MAX_DISTANCE, MAX_MAP_SITES, MAX_PLANE_SITES, MAX_SITES,
    MaxOutage, Metric, Positions, Prices, Routes, RuleSet, Rules, Site, SiteKind, gap,
};
pub use run::{
    Event, Options, Outcome, Progress, Start, SweepPoint, design, made_otherwise, prove, read_routed_starts,
    read_starts, sweep,
};

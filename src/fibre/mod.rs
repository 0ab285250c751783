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

mod bound;
mod certificate;
mod check;
mod constraints;
mod formats;
mod generate;
mod geo;
mod instance;
mod keeper;
mod layout;
mod model;
mod notary;
mod portfolio;
mod report;
mod search;
mod solve;
mod starts;
mod store;

pub use certificate::{Certificate, Refusal, check_certificate};
pub use check::{Verdict, Violation, ViolationKind, check, check_file};
pub use constraints::Constraints;
pub(crate) use formats::contest_files;
pub use formats::{read_instance, read_instance_with, write_contest_folder, write_sites};
pub use generate::{example, generate, generate_map};
pub use geo::{CostRule, Exposure, MAX_MAP_SITES, MapOptions, Quantities, lock, write_streets};
pub use instance::Instance;
pub use model::{Chain, Cost, Design, Loop, MAX_DISTANCE, MAX_SITES, Positions, RuleSet, Rules, Site, SiteKind, gap};
pub use solve::{Event, Options, Outcome, Progress, design, prove};
pub use starts::read_starts;

//! Hard network optimisation, as anytime jobs: save a valid answer at once, improve it while the [`Budget`] lasts,
//! and let an independent checker judge it.
//!
//! The library prints nothing; each job reports its progress through a callback, and an [`Error`] names the
//! [`Setting`]s that would cure it.
//!
//! The default features build everything. `arena` is that module, `map-formats` reads and writes GeoPackage, Shapefile
//! and OpenStreetMap PBF, and `cli` is the command.

#![warn(missing_docs)]

// The binary and the Python package both run it.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

/// ```no_run
/// use ringwright::arena::{self, Plan, ReportOptions, RunOptions};
///
/// let plan = Plan::read("plan.toml".as_ref())?;
/// arena::run(&plan, &RunOptions::new("study"), |_event| {})?;
/// println!("{}", arena::report(&["study".into()], &ReportOptions::default())?);
/// # Ok::<(), ringwright::Error>(())
/// ```
#[cfg(feature = "arena")]
#[doc(inline)]
pub use ringwright_arena as arena;
/// ```
/// use ringwright::attack::{self, Options, Packing};
///
/// let problem = Packing::new(2, 2, 6).problem(None)?;
/// let worst = attack::attack(&problem, &Options::new(ringwright::Budget::iterations(100_000)), |_event| {})?;
/// assert_eq!((worst.score.heuristic, worst.score.reference), (4.0, 2.0));
/// # Ok::<(), ringwright::Error>(())
/// ```
#[doc(inline)]
pub use ringwright_attack as attack;
pub use ringwright_base::anytime::{Budget, MovedAside, Stop};
pub use ringwright_base::error::Error;
pub use ringwright_base::setting::Setting;
pub use ringwright_base::source::Source;
pub use ringwright_base::table::Encoding;
/// ```
/// use ringwright::{Budget, fibre};
///
/// let city = fibre::generate(40, 2, 7)?.with(|scenario| scenario.max_loop = Some(12))?;
/// let best = fibre::design(&[city.clone()], &Budget::iterations(20_000), |_event| {})?.outcomes.remove(0);
/// let verdict = fibre::check(&city, &best.design)?;
/// assert!(verdict.valid && verdict.assessment.cost == Some(best.cost));
/// # Ok::<(), ringwright::Error>(())
/// ```
#[doc(inline)]
pub use ringwright_fibre as fibre;
pub use ringwright_fibre::{Audit, AuditOptions, audit};
/// ```
/// use ringwright::traffic::{self, Amount, Options, Problem, Settings, Topology};
///
/// let links = [("a", "b", 10.0), ("a", "c", 10.0), ("b", "d", 10.0), ("c", "d", 10.0)];
/// let mut settings = Settings::default();
/// settings.threshold = Amount::Absolute(5.0);
/// let problem = Problem::new(Topology::from_links("diamond", links)?, &settings)?;
/// let worst = traffic::attack(&problem, &Options::new(ringwright::Budget::iterations(5_000)), |_event| {})?;
/// assert_eq!(traffic::replay(&problem, &worst.demands)?.gap, 10.0);
/// # Ok::<(), ringwright::Error>(())
/// ```
#[doc(inline)]
pub use ringwright_traffic as traffic;

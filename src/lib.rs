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

#[cfg(feature = "arena")]
#[doc(inline)]
pub use ringwright_arena as arena;
pub use ringwright_base::anytime::{Budget, MovedAside, Stop};
pub use ringwright_base::error::Error;
pub use ringwright_base::setting::{Mention, Setting};
pub use ringwright_base::source::Source;
pub use ringwright_base::table::Encoding;
#[doc(inline)]
pub use ringwright_fibre as fibre;
#[doc(inline)]
pub use ringwright_traffic as traffic;

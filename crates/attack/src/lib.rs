//! The input on which any heuristic falls furthest behind a reference.

#![warn(missing_docs)]

mod anneal;
mod black_box;
mod outcome;
mod packing;
mod page;
mod problem;
mod run;
mod scheduling;
mod shrink;
mod space;
mod space_file;
mod store;

use ringwright_base::{anytime, error, setting, source, table};

pub use black_box::{Algorithm, Better, BlackBox, Side};
pub use outcome::Outcome;
pub use packing::{Order, Packing, PackingProblem};
pub use problem::{Details, Failure, Problem, Score, Table};
pub use ringwright_base::anytime::Rng;
pub use ringwright_base::gate::Case;
pub use ringwright_base::program::{Program, Speaker};
pub use run::{Event, Options, attack, gate};
pub use scheduling::{Scheduler, Scheduling, SchedulingProblem};
pub use space::{Field, Input, List, Space};
pub use space_file::SpaceFile;

//! Adversarial traffic: the demands on which a routing heuristic falls furthest behind optimal routing.

#![warn(missing_docs)]

mod bound;
mod causes;
mod formats;
mod generate;
mod model;
mod outcome;
mod overflow;
mod program;
mod replay;
mod report;
mod run;
mod search;

use ringwright_base::{anytime, error, page, setting, source, table};
use ringwright_lp as lp;

pub use causes::Cause;
#[doc(hidden)]
pub use formats::challenge_text;
pub use formats::{ResultFile, read_problem, save_challenge};
pub use generate::{Recipe, example, generate};
pub use model::{
    Amount, BuiltIn, Demands, Heuristic, Known, Link, Matrix, Objective, Pair, Problem, Routing, Settings, Splits,
    Topology,
};
pub use outcome::{FailureGap, Measurement, Outcome, SweepPoint, Upgrade, WorstLoad};
pub use overflow::Overflow;
pub use replay::{Replay, replay};
pub use ringwright_base::gate::Case;
pub use ringwright_base::program::Program;
pub use run::{Event, Options, Progress, Variant, attack, gate};

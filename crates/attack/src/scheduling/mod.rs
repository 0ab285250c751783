//! Packet scheduling: SP-PIFO, AIFO or a program, against PIFO or each other. All packets arrive before any leaves.

mod schedulers;
mod search;
mod setup;

pub use search::SchedulingProblem;
pub use setup::{Scheduler, Scheduling};

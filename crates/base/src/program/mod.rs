//! A user's program, which answers each line with a line.

mod command;
mod process;
mod speaker;

pub use command::Program;
pub use speaker::{CHANGED_ANSWER, NoAnswer, Speaker};

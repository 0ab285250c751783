//! Harbor 0.26: writing a task for it, scoring as its verifier, and reading its job folders.

mod export;
mod folder;
mod job;
mod names;
mod reward;

pub use export::export;
pub(super) use job::{Job, is_job, read_job};
pub(super) use reward::DIGEST_DIGITS;
pub use reward::score;

//! What a process is held to, and how it ended.

use std::time::{Duration, Instant};

use crate::anytime::Stop;

#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    pub deadline: Instant,
    pub grace: Duration,
    /// Whether the command is bubblewrap, with the contestant inside.
    pub is_confined: bool,
    pub stop: &'a Stop,
}

pub(super) struct Ended {
    /// None if a signal ended it.
    pub exit_code: Option<i32>,
    /// By the deadline or the stop switch.
    pub was_stopped: bool,
    pub cpu_seconds: f64,
}

//! What a process is held to, and how it ended.

use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::record::{Failure, Peaks};
use crate::anytime::Stop;
use crate::page::amount;

const UNITS: [(&str, u64); 9] = [
    ("b", 1),
    ("kb", 1_000),
    ("mb", 1_000_000),
    ("gb", 1_000_000_000),
    ("tb", 1_000_000_000_000),
    ("kib", 1 << 10),
    ("mib", 1 << 20),
    ("gib", 1 << 30),
    ("tib", 1 << 40),
];
/// Less than this is a slip of the unit, since no program starts in it.
const LEAST_SIZE: f64 = 1e5;
const LARGEST_SIZE: f64 = 1e15;

/// The most that a command and all its descendants may use at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Quota {
    pub memory: u64,
    pub disk: u64,
    /// Threads count too.
    pub processes: u64,
}

impl Quota {
    /// Room for a coding agent beside a release build of a Rust or C++ project.
    pub const DEFAULT: Quota = Quota { memory: 8_000_000_000, disk: 10_000_000_000, processes: 1024 };

    /// The limit that these peaks went over, if any.
    pub fn breach(&self, peaks: &Peaks) -> Option<Failure> {
        let megabytes = |bytes: u64| amount(bytes as f64 / 1e6);
        if peaks.processes > self.processes {
            Some(Failure::new("over-processes", format!("it had more than {} processes and threads", self.processes)))
        } else if peaks.memory_bytes > self.memory {
            Some(Failure::new("over-memory", format!("it used more than {} MB of memory", megabytes(self.memory))))
        } else if peaks.disk_bytes > self.disk {
            Some(Failure::new("over-disk", format!("it used more than {} MB of disk", megabytes(self.disk))))
        } else {
            None
        }
    }
}

/// The bytes of a size such as `500MB` or `1.5 GiB`.
pub(super) fn parse_size(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let (_, factor) = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit.trim()))?;
    let bytes = number.trim().parse::<f64>().ok()? * *factor as f64;
    (LEAST_SIZE..=LARGEST_SIZE).contains(&bytes).then_some(bytes as u64)
}

#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    pub deadline: Instant,
    pub grace: Duration,
    /// Whether the command is bubblewrap, with the contestant inside.
    pub is_confined: bool,
    pub stop: &'a Stop,
    pub quota: Quota,
    /// Where the command writes, and the bytes that the harness itself put there.
    pub folders: &'a [&'a Path],
    pub given_bytes: u64,
    /// Called at the deadline, while every process is held still.
    pub at_deadline: &'a (dyn Fn() + Sync),
}

pub(super) struct Ended {
    /// None if a signal ended it.
    pub exit_code: Option<i32>,
    /// By the deadline or the stop switch.
    pub was_stopped: bool,
    pub cpu_seconds: f64,
    pub peaks: Peaks,
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn a_size_needs_a_unit_and_a_sane_number() {
        assert_eq!(["500MB", "1.5 GiB", "2gb"].map(parse_size), [500_000_000, 3 << 29, 2_000_000_000].map(Some));
        assert_eq!(["500", "-1GB", "5B", "MB", "1e99GB", "2 GBs"].map(parse_size), [None; 6]);
    }
}

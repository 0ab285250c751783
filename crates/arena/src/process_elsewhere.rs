//! Stands in for `process/` on systems other than Linux, where a trial could not be held to its limits.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, SystemTime};

use super::limits::{Ended, Limits};

pub(super) struct Cores {
    pub numbers: Vec<usize>,
    pub are_shared: bool,
}

impl Cores {
    pub fn claim(_count: usize) -> Result<Cores, String> {
        Err("trials run only on Linux; reports work everywhere".into())
    }
}

pub(super) fn open_without_waiting(path: &Path) -> io::Result<File> {
    if path.is_file() { File::open(path) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

/// An exported task carries this program into a Linux container, so it must be exported on Linux.
pub(super) fn make_executable(_path: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn supervise(_command: Command, _cores: &Cores, _limits: &Limits<'_>) -> io::Result<Ended> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn run_aside(_command: Command, _timeout: Duration) -> io::Result<Option<ExitStatus>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn probe(_command: Command) -> Result<(), String> {
    Err("this is not Linux".into())
}

pub(super) fn is_executable(_found: &Metadata) -> bool {
    false
}

pub(super) fn copy_link(_from: &Path, _to: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn walk(_root: &Path, _visit: impl FnMut(&Path, &Metadata) -> bool) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn disk(_folders: &[&Path], _processes: &[i32]) -> u64 {
    0
}

pub(super) fn most_file_bytes(wanted: u64) -> u64 {
    wanted
}

pub(super) fn most_processes(_wanted: u64) -> Option<u64> {
    None
}

pub(super) fn is_root() -> bool {
    false
}

pub(super) fn path_of(_file: &File) -> Option<PathBuf> {
    None
}

pub(super) fn last_change(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

//! Measures the memory and the disk that a command's processes use.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::unistd::Pid;

use super::files::walk;

/// What an empty file counts for, so that a flood of them meets the limit too.
const LEAST_FILE_BYTES: u64 = 4096;

fn folder_of(process: Pid) -> PathBuf {
    format!("/proc/{process}").into()
}

/// The sum of these lines of a file in `/proc`, in bytes.
fn bytes_in(file: &Path, keys: &[&str]) -> Option<u64> {
    // The first line of `status` is the process's name, which need not be text.
    let bytes = fs::read(file).ok()?;
    let kilobytes = |line: &str| {
        let (_, value) = line.split_once(':').filter(|(key, _)| keys.contains(key))?;
        value.split_whitespace().next()?.parse::<u64>().ok()
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(kilobytes).reduce(|a, b| a + b).map(|sum| sum * 1024)
}

/// Without the pages of mapped files, which the kernel can drop.
fn resident(process: Pid) -> u64 {
    let of = |task: PathBuf| bytes_in(&task.join("status"), &["RssAnon", "RssShmem", "VmSwap"]);
    // Once the first thread has ended, only the others tell.
    let of_threads = || folder_of(process).join("task").read_dir().ok()?.flatten().find_map(|task| of(task.path()));
    of(folder_of(process)).or_else(of_threads).unwrap_or(0)
}

/// Pages that forks share count once only above `limit`, since finding them is slow.
pub(super) fn memory(processes: &[Pid], limit: u64) -> u64 {
    let sum = processes.iter().map(|&process| resident(process)).sum();
    if sum <= limit || processes.len() == 1 {
        return sum;
    }
    let share = |&process: &Pid| {
        let rollup = folder_of(process).join("smaps_rollup");
        bytes_in(&rollup, &["Pss_Anon", "Pss_Shmem", "SwapPss"]).unwrap_or_else(|| resident(process))
    };
    processes.iter().map(share).sum()
}

/// The bytes in these folders, and in the deleted files that the processes hold open. Folders that are nested too deep
/// to measure count as over any limit.
pub(crate) fn disk(folders: &[&Path], processes: &[Pid]) -> u64 {
    let mut files = HashMap::new();
    let mut count = |found: &Metadata| {
        files.insert((found.dev(), found.ino()), found.len().max(512 * found.blocks()).max(LEAST_FILE_BYTES));
    };
    for folder in folders {
        let visit = |_: &Path, found: &Metadata| {
            count(found);
            true
        };
        if walk(folder, visit).is_err() {
            return u64::MAX;
        }
    }
    for open in processes.iter().flat_map(|&process| folder_of(process).join("fd").read_dir()).flatten().flatten() {
        if let Some(found) = open.path().metadata().ok().filter(|found| found.is_file() && found.nlink() == 0) {
            count(&found);
        }
    }
    files.into_values().fold(0, u64::saturating_add)
}

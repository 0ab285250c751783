//! The cores that a trial is held to.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;

use nix::libc;
use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::unistd::Pid;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::files::open_without_waiting;

/// On x86-64, each system call also has a number with this bit set.
const X32: i64 = 0x4000_0000;

/// The cores of one trial.
pub(crate) struct Cores {
    pub numbers: Vec<usize>,
    /// Whether another trial on this machine holds any of them.
    pub are_shared: bool,
    _locks: Vec<File>,
}

impl Cores {
    /// Takes cores that no other trial on this machine holds, as far as there are any.
    pub fn claim(count: usize) -> Result<Cores, String> {
        let allowed = sched_getaffinity(Pid::from_raw(0)).map_err(|error| error.to_string())?;
        let all: Vec<usize> = (0..CpuSet::count()).filter(|&core| allowed.is_set(core) == Ok(true)).collect();
        if count > all.len() {
            return Err(format!(
                "the plan allows a trial {count} CPUs, but this machine has {}; lower cpus",
                all.len()
            ));
        }
        let lock = |&core: &usize| {
            let path = std::env::temp_dir().join(format!("ringwright-cpu-{core}.lock"));
            let file = open_without_waiting(&path).or_else(|_| File::create_new(&path)).ok()?;
            file.try_lock().ok().map(|()| (core, file))
        };
        let (mut numbers, locks): (Vec<usize>, Vec<File>) = all.iter().filter_map(lock).take(count).unzip();
        let taken: Vec<usize> = all.into_iter().filter(|core| !numbers.contains(core)).collect();
        numbers.extend(taken.into_iter().take(count - locks.len()));
        Ok(Cores { numbers, are_shared: locks.len() < count, _locks: locks })
    }
}

pub(super) fn hold(thread: Pid, cores: &[usize]) -> nix::Result<()> {
    let mut set = CpuSet::new();
    cores.iter().try_for_each(|&core| set.set(core))?;
    sched_setaffinity(thread, &set)
}

/// Keeps this thread, and all that it starts, from changing cores. An io_uring could put a kernel thread on any.
pub(super) fn forbid_moving() -> io::Result<()> {
    let calls = [libc::SYS_sched_setaffinity, libc::SYS_io_uring_setup].into_iter().flat_map(|call| [call, call | X32]);
    let rules: BTreeMap<_, _> = calls.map(|call| (call, Vec::new())).collect();
    let architecture = std::env::consts::ARCH.try_into().map_err(io::Error::other)?;
    let filter =
        SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(libc::EPERM as u32), architecture);
    seccompiler::apply_filter(&filter.and_then(BpfProgram::try_from).map_err(io::Error::other)?)
        .map_err(io::Error::other)
}

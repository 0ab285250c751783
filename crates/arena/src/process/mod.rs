//! Linux only: runs a command on its allowance of cores, memory, disk and processes until a deadline, and ends everything that it started.
//!
//! The harness makes itself the reaper of orphans, so even a process that detaches itself stays its descendant.

mod cores;
mod family;
mod files;
mod meter;

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use nix::sys::resource::{Resource, UsageWho, getrlimit, getrusage};
use nix::sys::signal::{Signal, kill};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;

use super::limits::{Ended, Limits};
use super::record::Peaks;
pub(super) use cores::Cores;
use family::{Family, Member, all_processes, descendants, signal};
pub(super) use files::{copy_link, is_executable, last_change, make_executable, open_without_waiting, path_of, walk};
pub(super) use meter::disk;

/// How often the end of a process is looked for, at first and at most.
const FIRST_POLL: Duration = Duration::from_micros(250);
const LONGEST_POLL: Duration = Duration::from_millis(10);
/// A command's use is measured at this share of its time so far, within these limits. Finer catches a flood sooner, and
/// costs the harness more CPU.
const METERING_SHARE: f64 = 0.02;
const METERING_INTERVALS: (Duration, Duration) = (Duration::from_millis(10), Duration::from_millis(50));
/// After measuring the disk, the harness rests for so many times as long as that took.
const DISK_REST: u32 = 10;
/// So long the contestant's processes are killed before bubblewrap's own, which count their CPU time.
const GUESTS_FIRST: Duration = Duration::from_millis(100);
/// A process that is stuck in the kernel, or has other rights, cannot be killed; the study goes on after this long.
const KILLING_PATIENCE: Duration = Duration::from_secs(10);

/// Orphans and CPU time are counted for the whole process, so it runs one command at a time.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
/// The CPU time of the commands that ran aside, in microseconds, which is no contestant's.
static ASIDE: AtomicI64 = AtomicI64::new(0);

pub(super) fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

/// No limit can be set above the one that we have.
fn within_ours(resource: Resource, wanted: u64) -> u64 {
    getrlimit(resource).map_or(wanted, |(_, hard)| wanted.min(hard))
}

pub(super) fn most_file_bytes(wanted: u64) -> u64 {
    within_ours(Resource::RLIMIT_FSIZE, wanted)
}

/// None on an older kernel, which counts all of a user's processes against the limit, in the sandbox or not.
pub(super) fn most_processes(wanted: u64) -> Option<u64> {
    let version = procfs::KernelVersion::current().ok()?;
    (version >= procfs::KernelVersion::new(5, 14, 0)).then(|| within_ours(Resource::RLIMIT_NPROC, wanted))
}

/// The microseconds of all children that have been waited for.
fn reaped_cpu_time() -> i64 {
    getrusage(UsageWho::RUSAGE_CHILDREN).map_or(0, |usage| (usage.user_time() + usage.system_time()).num_microseconds())
}

/// Runs a command as a confined trial's would be, and fails with what it said.
pub(super) fn probe(mut command: Command) -> Result<(), String> {
    let run = move || cores::forbid_moving().and_then(|()| command.stdin(Stdio::null()).output());
    let output = thread::spawn(run)
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        .map_err(|error| error.to_string())?;
    if output.status.success() {
        Ok(())
    } else {
        Err(format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim()))
    }
}

/// Runs a command of the harness's own, which may overlap a trial: it stays in our process group, so it is not taken
/// for the trial's. Gives nothing if it had to be killed.
pub(super) fn run_aside(mut command: Command, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let (mut child, started, mut poll) = (command.spawn()?, Instant::now(), FIRST_POLL);
    let mut is_killed = false;
    loop {
        let before = reaped_cpu_time();
        if let Some(status) = child.try_wait()? {
            ASIDE.fetch_add(reaped_cpu_time() - before, Ordering::Relaxed);
            return Ok(Some(status).filter(|_| !is_killed));
        } else if started.elapsed() > timeout {
            signal(&descendants(all_processes(), |process| process.pid.as_raw() as u32 == child.id()), Signal::SIGKILL);
            is_killed = true;
        }
        thread::sleep(poll);
        poll = (poll * 2).min(LONGEST_POLL);
    }
}

/// At the deadline every descendant is asked to end, and after the grace it is made to. When the command itself ends,
/// or goes over its quota, all that it started ends with it.
pub(super) fn supervise(command: Command, cores: &Cores, limits: &Limits<'_>) -> io::Result<Ended> {
    let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    nix::sys::prctl::set_child_subreaper(true)?;
    let mut family = Family::new(limits.is_confined)?;
    let cpu_time = || reaped_cpu_time() - ASIDE.load(Ordering::Relaxed);
    let (cpu_before, started) = (cpu_time(), Instant::now());
    let (own, exit) = start(command, cores.numbers.clone(), limits.is_confined)?;
    family.watch([(own, own)]);
    let (processes, disk_peak) = (Mutex::default(), AtomicU64::new(0));
    let measure_disk = || {
        let processes: Vec<Pid> = Vec::clone(&processes.lock().unwrap_or_else(PoisonError::into_inner));
        disk_peak.fetch_max(disk(limits.folders, &processes).saturating_sub(limits.given_bytes), Ordering::Relaxed);
    };
    let mut running = Running { own, exit, status: None, family, limits, peaks: Peaks::default(), started };
    let was_stopped = thread::scope(|scope| {
        // A walk through a flood of files is slow, and must not put off the deadline.
        let (_following, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut rest = metering_interval(started);
            while ended.recv_timeout(rest) == Err(RecvTimeoutError::Timeout) {
                let walk = Instant::now();
                measure_disk();
                rest = metering_interval(started).max(walk.elapsed() * DISK_REST);
            }
        });
        let was_stopped = running.follow(cores, &processes, &disk_peak);
        running.kill_all();
        processes.lock().unwrap_or_else(PoisonError::into_inner).clear();
        was_stopped
    });
    measure_disk();
    Ok(Ended {
        exit_code: running.status.and_then(|status| status.ok()?.code()),
        was_stopped,
        cpu_seconds: (cpu_time() - cpu_before) as f64 / 1e6,
        peaks: Peaks { disk_bytes: disk_peak.into_inner(), processes: running.peaks.processes.max(1), ..running.peaks },
    })
}

fn metering_interval(started: Instant) -> Duration {
    started.elapsed().mul_f64(METERING_SHARE).clamp(METERING_INTERVALS.0, METERING_INTERVALS.1)
}

type Exit = Receiver<io::Result<ExitStatus>>;

/// A child inherits the cores and the filter of the thread that starts it, and bubblewrap dies with that thread. So a
/// thread of its own starts it and waits for it.
fn start(mut command: Command, cores: Vec<usize>, is_confined: bool) -> io::Result<(Pid, Exit)> {
    let ((send_pid, pid), (send_exit, exit)) = (mpsc::channel(), mpsc::channel());
    thread::spawn(move || {
        let held = cores::hold(Pid::from_raw(0), &cores).map_err(io::Error::from);
        let held = held.and_then(|()| if is_confined { cores::forbid_moving() } else { Ok(()) });
        let child = held.and_then(|()| command.process_group(0).spawn());
        // This closes our ends of its pipes.
        drop(command);
        match child {
            Ok(mut child) => {
                _ = send_pid.send(Ok(Pid::from_raw(child.id() as i32)));
                _ = send_exit.send(child.wait());
            }
            Err(error) => _ = send_pid.send(Err(error)),
        }
    });
    Ok((pid.recv().map_err(io::Error::other)??, exit))
}

/// A command that has started.
struct Running<'a> {
    own: Pid,
    exit: Exit,
    status: Option<io::Result<ExitStatus>>,
    family: Family,
    limits: &'a Limits<'a>,
    peaks: Peaks,
    started: Instant,
}

impl Running<'_> {
    /// Bubblewrap is two processes, which are not the contestant's.
    fn is_guest(&self, member: &Member) -> bool {
        !self.limits.is_confined || member.pid != self.own && member.parent != self.own
    }

    /// The contestant's processes, with the dead ones that nobody has collected.
    fn guests(&mut self) -> Vec<Member> {
        self.family.reap(self.own).into_iter().filter(|member| self.is_guest(member)).collect()
    }

    /// Returns sooner if the command ends meanwhile.
    fn wait(&mut self, time: Duration) {
        match self.status {
            None => self.status = self.exit.recv_timeout(time).ok(),
            Some(_) => thread::sleep(time),
        }
    }

    /// Returns once the command has ended, gone over its quota or used up its grace, with whether it had to be stopped.
    fn follow(&mut self, cores: &Cores, processes: &Mutex<Vec<Pid>>, disk_peak: &AtomicU64) -> bool {
        let (limits, mut grace_end) = (self.limits, None::<Instant>);
        loop {
            let left = grace_end.unwrap_or(limits.deadline).saturating_duration_since(Instant::now());
            self.wait(metering_interval(self.started).min(left));
            match grace_end {
                None if self.status.is_some() => return false,
                None if Instant::now() >= limits.deadline || limits.stop.is_requested() => {
                    self.call_time();
                    grace_end = Some(Instant::now() + limits.grace);
                }
                _ => {}
            }
            let guests = self.guests();
            // A shell dies at once, but the agent that it started may still be giving its account.
            if grace_end.is_some_and(|end| Instant::now() >= end || guests.iter().all(|guest| guest.is_dead)) {
                return true;
            }
            let pids: Vec<Pid> = guests.iter().map(|guest| guest.pid).collect();
            self.peaks = self.peaks.max(Peaks {
                memory_bytes: meter::memory(&pids, limits.quota.memory),
                disk_bytes: disk_peak.load(Ordering::Relaxed),
                processes: guests.iter().map(|guest| guest.threads).sum(),
            });
            if limits.quota.breach(&self.peaks).is_some() {
                return grace_end.is_some();
            }
            // Only an unconfined process can have left its cores.
            for pid in pids.iter().filter(|_| !limits.is_confined) {
                let threads = procfs::process::Process::new(pid.as_raw()).and_then(|process| process.tasks());
                for thread in threads.into_iter().flatten().flatten() {
                    _ = cores::hold(Pid::from_raw(thread.tid), &cores.numbers);
                }
            }
            *processes.lock().unwrap_or_else(PoisonError::into_inner) = pids;
        }
    }

    /// Holds every process still while the answers are taken, and then asks it to end.
    fn call_time(&mut self) {
        if self.limits.is_confined {
            // Held still, bubblewrap does not end the sandbox when the first process in it does.
            _ = kill(self.own, Signal::SIGSTOP);
        }
        let (mut held, since) = (Vec::<Member>::new(), Instant::now());
        // One may have started another before the signal reached it.
        while since.elapsed() < GUESTS_FIRST {
            let guests = self.guests();
            signal(&guests, Signal::SIGSTOP);
            let are_known = guests.iter().all(|guest| held.iter().any(|other| other.pid == guest.pid));
            held = guests;
            if are_known {
                break;
            }
        }
        (self.limits.at_deadline)();
        signal(&held, Signal::SIGTERM);
        signal(&held, Signal::SIGCONT);
    }

    fn kill_all(&mut self) {
        let killing = Instant::now();
        while killing.elapsed() < KILLING_PATIENCE {
            let left = self.family.reap(self.own);
            if left.is_empty() && self.status.is_some() {
                return;
            }
            let guests: Vec<&Member> = left.iter().filter(|member| !member.is_dead && self.is_guest(member)).collect();
            if guests.is_empty() || killing.elapsed() > GUESTS_FIRST {
                signal(&left, Signal::SIGKILL);
            } else {
                signal(guests, Signal::SIGKILL);
            }
            self.wait(FIRST_POLL);
        }
    }
}

//! Linux only: runs a command on its allowance of cores until a deadline, and ends everything that it started.
//!
//! The harness makes itself the reaper of orphans, so even a process that detaches itself stays its descendant.

mod cores;
mod family;
mod files;

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::{Signal, kill};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;

use super::limits::{Ended, Limits};
pub(super) use cores::Cores;
use family::{Family, Member, descendants, signal};
pub(super) use files::{last_change, make_executable, open_without_waiting, path_of};

/// How often the command is looked at, at first and at most.
const FIRST_POLL: Duration = Duration::from_micros(500);
const LONGEST_POLL: Duration = Duration::from_millis(10);
/// How often a process that has left its cores is put back, and the watchdog learns of new ones.
const POLICING_INTERVAL: Duration = Duration::from_millis(100);
/// A process that is stuck in the kernel, or has other rights, cannot be killed; the study goes on after this long.
const KILLING_PATIENCE: Duration = Duration::from_secs(10);

/// Orphans and CPU time are counted for the whole process, so it runs one command at a time.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
/// The CPU time of the commands that ran aside, in microseconds, which is no contestant's.
static ASIDE: AtomicI64 = AtomicI64::new(0);

pub(super) fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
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
            signal(&descendants(|process| process.pid.as_raw() as u32 == child.id()), Signal::SIGKILL);
            is_killed = true;
        }
        thread::sleep(poll);
        poll = (poll * 2).min(LONGEST_POLL);
    }
}

/// At the deadline every descendant is asked to end, and after the grace it is made to. When the command itself ends,
/// what it left behind ends with it.
pub(super) fn supervise(mut command: Command, cores: &Cores, limits: &Limits<'_>) -> io::Result<Ended> {
    let _alone = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    nix::sys::prctl::set_child_subreaper(true)?;
    let mut family = Family::new()?;
    let cpu_time = || reaped_cpu_time() - ASIDE.load(Ordering::Relaxed);
    let (cpu_before, (send_child, child), (running, ended)) = (cpu_time(), mpsc::channel(), mpsc::channel::<()>());
    thread::scope(|scope| {
        // A child inherits the cores and the filter of the thread that starts it, and bubblewrap dies with that thread.
        scope.spawn(move || {
            let held = cores.hold(Pid::from_raw(0)).map_err(io::Error::from);
            let held = held.and_then(|()| if limits.is_confined { cores::forbid_moving() } else { Ok(()) });
            let _ = send_child.send(held.and_then(|()| command.process_group(0).spawn()));
            // This closes our ends of its pipes.
            drop(command);
            let _ = ended.recv();
        });
        let _running = running;
        let (status, was_stopped) = follow(child.recv().map_err(io::Error::other)??, &mut family, cores, limits);
        Ok(Ended {
            exit_code: status.and_then(|status| status.code()),
            was_stopped,
            cpu_seconds: (cpu_time() - cpu_before) as f64 / 1e6,
        })
    })
}

/// Returns the command's status, and whether it had to be stopped.
fn follow(mut child: Child, family: &mut Family, cores: &Cores, limits: &Limits<'_>) -> (Option<ExitStatus>, bool) {
    let own = Pid::from_raw(child.id() as i32);
    family.watch([(own, own)]);
    // Bubblewrap is two processes, with which all the rest would die at once, and uncounted.
    let guests = |members: Vec<Member>| -> Vec<Member> {
        let is_wall = |member: &Member| limits.is_confined && (member.pid == own || member.parent == own);
        members.into_iter().filter(|member| !member.is_dead && !is_wall(member)).collect()
    };
    let (mut poll, mut policed, mut warned, mut status) = (FIRST_POLL, Instant::now(), None::<Instant>, None);
    loop {
        status = status.or_else(|| child.try_wait().ok().flatten());
        let now = Instant::now();
        let is_over = match warned {
            None => status.is_some(),
            // A shell dies at once, but the solver that it started may still be saving.
            Some(warned) => {
                now >= warned + limits.grace
                    || (status.is_some() || limits.is_confined) && guests(family.reap(Some(own))).is_empty()
            }
        };
        if is_over {
            break;
        }
        if warned.is_none() && (now >= limits.deadline || limits.stop.is_requested()) {
            if limits.is_confined {
                // Held still, bubblewrap does not end the sandbox when the first process in it does.
                let _ = kill(own, Signal::SIGSTOP);
            }
            signal(&guests(family.members()), Signal::SIGTERM);
            (warned, poll) = (Some(now), FIRST_POLL);
        }
        if now >= policed + POLICING_INTERVAL {
            policed = now;
            let members = family
                .reap(Some(own))
                .into_iter()
                .filter_map(|member| procfs::process::Process::new(member.pid.as_raw()).ok()?.tasks().ok());
            for task in members.flatten().flatten() {
                _ = cores.hold(Pid::from_raw(task.tid));
            }
        }
        thread::sleep(poll);
        poll = (poll * 2).min(LONGEST_POLL);
    }
    let killing = Instant::now();
    while let left @ [_, ..] = &family.reap(None)[..]
        && killing.elapsed() < KILLING_PATIENCE
    {
        let guests = guests(left.to_vec());
        signal(
            if guests.is_empty() || killing.elapsed() > POLICING_INTERVAL { left } else { &guests },
            Signal::SIGKILL,
        );
        thread::sleep(FIRST_POLL);
    }
    (status, warned.is_some())
}

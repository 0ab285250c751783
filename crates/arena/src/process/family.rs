//! A command's descendants, and the watchdog that ends them if the harness dies.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::{Pid, getpgrp, getpid};

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub pid: Pid,
    pub parent: Pid,
    group: Pid,
    pub is_dead: bool,
    pub threads: u64,
}

pub(super) fn all_processes() -> BTreeSet<i32> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

/// Those of the processes that pass a test, and all their descendants.
pub(super) fn descendants(among: impl IntoIterator<Item = i32>, is_root: impl Fn(&Member) -> bool) -> Vec<Member> {
    let all = among.into_iter().filter_map(|pid| procfs::process::Process::new(pid).ok()?.stat().ok());
    let member = |stat: procfs::process::Stat| {
        let [pid, parent, group] = [stat.pid, stat.ppid, stat.pgrp].map(Pid::from_raw);
        let threads = stat.num_threads.max(1) as u64;
        Member { pid, parent, group, is_dead: stat.state == 'Z' && threads == 1, threads }
    };
    let (mut found, mut others): (Vec<Member>, Vec<Member>) = all.map(member).partition(is_root);
    let mut known = 0;
    while known < found.len() {
        let parents: BTreeSet<Pid> = found[known..].iter().map(|member| member.pid).collect();
        known = found.len();
        found.extend(others.extract_if(.., |other| parents.contains(&other.parent)));
    }
    found
}

pub(super) fn signal<'a>(members: impl IntoIterator<Item = &'a Member>, signal: Signal) {
    for member in members {
        _ = kill(member.pid, signal);
    }
}

/// Our descendants through children outside our own process group, but for those that were there before. Those are the
/// command, and the orphans that it left.
pub(super) struct Family {
    /// Every process of the machine that was there before, and so need not be read.
    earlier: BTreeSet<i32>,
    /// A shell that keeps the last line that it is sent, and kills what that names when its input ends. A killed
    /// harness can do nothing itself, but its end of the pipe closes. Bubblewrap needs none.
    watchdog: Option<Child>,
}

impl Family {
    pub fn new(is_confined: bool) -> io::Result<Family> {
        let script = r#"while read -r line; do last=$line; done; [ -z "$last" ] || kill -s KILL -- $last"#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script]).process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let watchdog = (!is_confined).then(|| shell.spawn()).transpose()?;
        Ok(Family { earlier: all_processes(), watchdog })
    }

    pub fn members(&mut self) -> Vec<Member> {
        let (us, our_group, all) = (getpid(), getpgrp(), all_processes());
        // The number of a process that has ended is given out again.
        self.earlier.retain(|pid| all.contains(pid));
        descendants(&all - &self.earlier, |process| process.parent == us && process.group != our_group)
    }

    /// Tells the watchdog of these processes, and of their groups, which take in the children that they have later.
    pub fn watch(&mut self, members: impl IntoIterator<Item = (Pid, Pid)>) {
        let targets = members
            .into_iter()
            .flat_map(|(pid, group)| [pid.as_raw(), if group == getpgrp() { pid.as_raw() } else { -group.as_raw() }]);
        let line: String = targets.collect::<BTreeSet<i32>>().iter().map(|target| format!("{target} ")).collect();
        if let Some(input) = self.watchdog.as_mut().and_then(|shell| shell.stdin.as_mut()) {
            _ = input.write_all((line + "\n").as_bytes());
        }
    }

    /// Collects the dead, but for `spared`, and returns the others.
    pub fn reap(&mut self, spared: Pid) -> Vec<Member> {
        let is_gone = |member: &Member| {
            member.pid != spared
                && waitpid(member.pid, Some(WaitPidFlag::WNOHANG)).is_ok_and(|status| status.pid().is_some())
        };
        let (gone, mut left): (Vec<Member>, Vec<Member>) = self.members().into_iter().partition(is_gone);
        // One that has just died may have left a child that the list missed.
        if left.is_empty() && !gone.is_empty() {
            left = self.members();
        }
        self.watch(left.iter().map(|member| (member.pid, member.group)));
        left
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // This closes its input first.
        _ = self.watchdog.as_mut().map(Child::wait);
    }
}

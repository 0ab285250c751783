//! Copies what a contestant hands in to where it can no longer change it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::outputs::answer_path;
use super::process::{copy_link, walk};
use super::tasks::Task;
use super::untrusted::{MAX_BYTES, open_inside};

/// In a trial's folder: its `output/` as it was at the deadline, and its program's answers to the hidden inputs.
pub(super) const HANDED_IN: &str = "handed-in";
pub(super) const RUNS: &str = "runs";

/// The folder of a trial whose `output/` holds the answers that count.
pub(super) fn counted(trial: &Path) -> PathBuf {
    [RUNS, HANDED_IN].iter().map(|name| trial.join(name)).find(|path| path.is_dir()).unwrap_or(trial.join("work"))
}

/// A full disk is the harness's fault. Any other file that cannot be copied is just not handed in.
fn unless_its_own(copied: io::Result<()>) -> io::Result<()> {
    match copied {
        Err(error) if matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => Err(error),
        _ => Ok(()),
    }
}

/// Copies a plain file that lies within `work`, as far as there is `room`.
fn copy_file(work: &Path, from: &Path, to: &Path, room: &mut u64) -> io::Result<()> {
    let Ok(file) = open_inside(work, from) else { return Ok(()) };
    let mut copy = File::create_new(to)?;
    *room -= io::copy(&mut (&file).take(*room), &mut copy)?;
    copy.set_permissions(file.metadata()?.permissions())
}

/// One byte too many is copied, so that an answer that is too large stays so.
pub(super) fn copy_answer(work: &Path, from: &Path, to: &Path) -> io::Result<()> {
    unless_its_own(copy_file(work, from, to, &mut (MAX_BYTES + 1)))
}

/// Fills `to/output` with the answers in `work` or, for a program, with all of its `output/` up to `room` bytes.
pub(super) fn hand_in(task: &Task, work: &Path, to: &Path, mut room: u64) -> io::Result<()> {
    let copy = to.join("output");
    fs::create_dir_all(&copy)?;
    if task.program.is_none() {
        let mut cases = task.cases.iter();
        return cases.try_for_each(|case| copy_answer(work, &answer_path(work, &**case), &answer_path(to, &**case)));
    }
    let Some(output) = work.join("output").canonicalize().ok().filter(|output| output.starts_with(work)) else {
        return Ok(());
    };
    let mut outcome = Ok(());
    _ = walk(&output, |path, found| {
        let to = copy.join(path.strip_prefix(&output).unwrap_or(path));
        // The program will see nothing else of the trial, so a link to a file there becomes that file.
        let leaves_output = |real: PathBuf| real.starts_with(work) && !real.starts_with(&output);
        let copied = if found.is_dir() {
            fs::create_dir(to)
        } else if found.is_symlink() && !path.canonicalize().is_ok_and(leaves_output) {
            copy_link(path, &to)
        } else {
            copy_file(work, path, &to, &mut room)
        };
        if outcome.is_ok() {
            outcome = unless_its_own(copied);
        }
        outcome.is_ok()
    });
    outcome
}

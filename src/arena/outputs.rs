//! Reads and judges what a contestant has written, trusting none of it.

use std::path::Path;
use std::time::SystemTime;

use super::process::last_change;
use super::record::{Failure, InstanceRecord, digest};
use super::tasks::{Case, Task};
use super::untrusted::read_inside;

/// `work` must be canonical.
pub(super) fn judge(work: &Path, case: &dyn Case) -> Result<f64, Failure> {
    case.judge(&read_inside(work, &work.join("output").join(case.answer_file()))?)
}

/// The best valid answers that have been in a trial's folder.
pub(super) struct Sampler<'a> {
    task: &'a Task,
    work: &'a Path,
    /// For each instance: the size and date of the file last judged, and the best score.
    seen: Vec<Option<(u64, SystemTime)>>,
    best: Vec<Option<f64>>,
    pub progress: Vec<(f64, f64)>,
}

impl<'a> Sampler<'a> {
    pub fn new(task: &'a Task, work: &'a Path) -> Sampler<'a> {
        Sampler {
            task,
            work,
            seen: vec![None; task.cases.len()],
            best: vec![None; task.cases.len()],
            progress: Vec::new(),
        }
    }

    /// An invalid sample counts for nothing, since the file may be half written.
    pub fn sample(&mut self, seconds: f64) {
        for (index, case) in self.task.cases.iter().enumerate() {
            let metadata = self.work.join("output").join(case.answer_file()).metadata().ok();
            let stamp = metadata.and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?)));
            if std::mem::replace(&mut self.seen[index], stamp) != stamp {
                self.note(index, judge(self.work, &**case).ok());
            }
        }
        self.note_total(seconds);
    }

    fn note(&mut self, index: usize, score: Option<f64>) {
        if score.is_some_and(|score| self.best[index].is_none_or(|best| self.task.reaches(score, best))) {
            self.best[index] = score;
        }
    }

    fn note_total(&mut self, seconds: f64) {
        let total = self.task.total(self.best.iter().copied());
        self.progress.extend(
            total
                .filter(|&total| self.progress.last().is_none_or(|last| last.1 != total))
                .map(|total| (seconds, total)),
        );
    }

    /// Judges the files that count.
    pub fn finish(&mut self, seconds: f64, deadline: Option<SystemTime>) -> Vec<InstanceRecord> {
        let mut records = Vec::new();
        for (index, case) in self.task.cases.iter().enumerate() {
            let path = self.work.join("output").join(case.answer_file());
            let answer = read_inside(self.work, &path);
            let digest = answer.as_ref().ok().map(|answer| digest([answer]));
            let late = deadline
                .filter(|_| answer.is_ok())
                .and_then(|deadline| last_change(&path)?.duration_since(deadline).ok());
            let verdict = answer.and_then(|answer| case.judge(&answer));
            let score = verdict.as_ref().ok().copied();
            self.note(index, score);
            let overwritten = self.best[index].filter(|&best| Some(best) != score);
            records.push(InstanceRecord {
                name: case.name().into(),
                score,
                failure: verdict.err(),
                overwritten,
                digest,
                late: late.map(|late| late.as_secs_f64()),
            });
        }
        self.note_total(seconds);
        records
    }
}

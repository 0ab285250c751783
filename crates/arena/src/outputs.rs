//! Reads and judges what a contestant has written, trusting none of it.

use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use super::record::{InstanceRecord, digest};
use super::tasks::{Case, Task};
use super::untrusted::read_inside;

pub(super) fn answer_path(work: &Path, case: &dyn Case) -> PathBuf {
    work.join("output").join(case.answer_file())
}

/// The verdict on an answer as it is now, with its digest. `work` must be canonical.
pub(super) fn judge(work: &Path, case: &dyn Case) -> InstanceRecord {
    let answer = read_inside(work, &answer_path(work, case));
    let digest = answer.as_ref().ok().map(|answer| digest([answer]));
    let verdict = answer.and_then(|answer| case.judge(&answer));
    let score = verdict.as_ref().ok().copied();
    InstanceRecord { name: case.name().into(), score, failure: verdict.err(), digest, ..InstanceRecord::default() }
}

/// Whether the answer in `work` is another than the one that was judged.
pub(super) fn differs(work: &Path, case: &dyn Case, judged: &InstanceRecord) -> bool {
    read_inside(work, &answer_path(work, case)).is_ok_and(|answer| Some(digest([answer])) != judged.digest)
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
    pub fn sample(&mut self, seconds: f64, deadline: Instant) {
        for (index, case) in self.task.cases.iter().enumerate().take_while(|_| Instant::now() < deadline) {
            let metadata = answer_path(self.work, &**case).metadata().ok();
            let stamp = metadata.and_then(|metadata| Some((metadata.len(), metadata.modified().ok()?)));
            if std::mem::replace(&mut self.seen[index], stamp) != stamp {
                self.note(index, judge(self.work, &**case).score);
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

    /// Takes the verdicts that count, and notes in each if a better answer was overwritten.
    pub fn finish(&mut self, seconds: f64, records: &mut [InstanceRecord]) {
        for (index, record) in records.iter_mut().enumerate() {
            self.note(index, record.score);
            record.overwritten = self.best[index].filter(|&best| Some(best) != record.score);
        }
        self.note_total(seconds);
    }
}

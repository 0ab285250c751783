//! The result file and its page. Only judged inputs enter, and only to beat what is there.

use std::path::Path;

use ringwright_base::result_files::ResultFiles;
use serde_json::json;

use crate::anytime::{Interrupted, Ledger, MovedAside, Provenance, sha256};
use crate::error::Error;
use crate::outcome::{Outcome, read_case};
use crate::problem::Problem;
use crate::source::Source;

pub(crate) struct Store<'p> {
    problem: &'p dyn Problem,
    files: ResultFiles,
    provenance: Provenance,
    /// What this run last wrote, which need not be judged again.
    written: Option<String>,
}

impl<'p> Store<'p> {
    pub fn new(problem: &'p dyn Problem, path: &Path, inputs: &[Source]) -> Result<Store<'p>, Error> {
        let provenance = Provenance {
            settings: problem.settings().into_iter().collect(),
            inputs: [("space".into(), sha256([json!(problem.space()).to_string()]))].into(),
            reading_keys: Vec::new(),
        };
        let files = ResultFiles::at(path, inputs)?;
        Ledger::open(&files.record, &provenance)?.sweep();
        Ok(Store { problem, files, provenance, written: None })
    }

    /// What another run has saved, or why that is no true result for this problem.
    pub fn read(&self, is_over: Interrupted<'_>) -> Result<Option<Result<Outcome, String>>, Error> {
        let path = &self.files.result;
        if !path.exists() || self.written.is_some() && std::fs::read_to_string(path).ok() == self.written {
            return Ok(None);
        }
        let (input, claimed) = match read_case(self.problem, &path.into()) {
            Err(Error::Input { cause, .. }) => return Ok(Some(Err(cause))),
            case => case?,
        };
        let judged =
            Outcome::judge(self.problem, input, is_over).unwrap_or_else(|_| Err("its input got no answer".into()));
        Ok(Some(judged.and_then(|outcome| match outcome.score.gap {
            gap if (gap - claimed).abs() <= outcome.score.tolerance() => Ok(outcome),
            gap => Err(format!("the claimed gap is {claimed}, but the replayed gap is {gap}")),
        })))
    }

    /// Saves an outcome with its page, unless another run has saved a worse input. Returns the one that is there.
    pub fn offer(
        &mut self,
        mut outcome: Outcome,
        is_over: Interrupted<'_>,
        on_moved: &mut dyn FnMut(MovedAside),
    ) -> Result<Outcome, Error> {
        let ResultFiles { result, page, record } = &self.files;
        let mut ledger = Ledger::open(record, &self.provenance)?;
        match self.read(is_over)? {
            Some(Ok(stored)) if stored.score.gap > outcome.score.gap + outcome.score.tolerance() => outcome = stored,
            Some(Err(fault)) => {
                ledger.reject(result, &fault);
                ledger.spare(page);
            }
            None if !result.exists() => ledger.spare(page),
            _ => {}
        }
        let text = format!("{}\n", outcome.to_json(self.problem));
        ledger.save(&[(result, text.as_bytes()), (page, outcome.page(self.problem).as_bytes())], &[], on_moved)?;
        ledger.close()?;
        (outcome.result_path, outcome.page_path) = (Some(result.clone()), Some(page.clone()));
        self.written = Some(text);
        Ok(outcome)
    }
}

//! The result file and its page. Only replayed traffic enters, and only to beat what is there.

use std::path::{Path, PathBuf};

use ringwright_base::result_files::{self, ResultFiles};
use serde_json::json;

use super::options::Event;
use super::variants::{Other, merge};
use crate::anytime::{Ledger, Provenance, sha256};
use crate::error::Error;
use crate::formats::{Earlier, ResultFile, fault_text};
use crate::model::{Fault, Problem};
use crate::outcome::{Outcome, SweepPoint};
use crate::replay::Found;
use crate::setting::Setting;

pub(crate) struct Store<'p> {
    problem: &'p Problem,
    provenance: Provenance,
    record_path: PathBuf,
    pub result_path: PathBuf,
    pub page_path: PathBuf,
    /// What this run last wrote or loaded, which need not be replayed again.
    written: Option<String>,
    /// What the file that was there had found besides its traffic, which every save carries on.
    earlier: Earlier,
}

impl<'p> Store<'p> {
    pub fn new(problem: &'p Problem, path: &Path) -> Result<Store<'p>, Error> {
        let ResultFiles { result: result_path, page: page_path, record: record_path } =
            ResultFiles::at(path, &problem.sources)?;
        Ok(Store {
            problem,
            provenance: provenance(problem),
            record_path,
            result_path,
            page_path,
            written: None,
            earlier: Earlier::default(),
        })
    }

    /// The traffic on disk or its fault, if another run put it there.
    fn read(&mut self) -> Result<Option<Result<Found, String>>, Error> {
        let path = &self.result_path;
        if !path.exists()
            || self.written.as_ref().is_some_and(|ours| std::fs::read(path).is_ok_and(|bytes| bytes == ours.as_bytes()))
        {
            return Ok(None);
        }
        let file = match ResultFile::read(path) {
            Err(Error::Input { cause, .. }) => return Ok(Some(Err(cause))),
            file => file?,
        };
        let found = file.found(self.problem)?;
        if found.is_ok() {
            self.earlier = file.earlier(self.problem);
        }
        Ok(Some(found))
    }

    /// The traffic of an earlier run, if it is a true result for this problem.
    pub fn load(&mut self) -> Result<Option<Found>, Error> {
        let (path, provenance) = (self.record_path.clone(), self.provenance.clone());
        let ledger = Ledger::open(&path, &provenance)?;
        ledger.sweep();
        let found = self.read()?.and_then(Result::ok);
        if found.is_some() && !self.earlier.has_unchecked_bound {
            self.written = std::fs::read_to_string(&self.result_path).ok();
        }
        Ok(found)
    }

    /// Whether the file claims a bound that cannot be carried on without proving it again.
    pub fn has_unchecked_bound(&self) -> bool {
        self.earlier.has_unchecked_bound
    }

    /// The sweep and the variants in the file.
    pub fn points(&self) -> impl Iterator<Item = &SweepPoint> {
        self.earlier.sweep.iter().chain(&self.earlier.variants)
    }

    /// Saves an outcome and clears away the page of the one before, unless another run has saved better traffic,
    /// which is then returned.
    pub fn offer(&mut self, mut outcome: Outcome, on_event: &mut dyn FnMut(Event)) -> Result<Option<Found>, Error> {
        let (path, provenance) = (self.record_path.clone(), self.provenance.clone());
        self.save(&mut Ledger::open(&path, &provenance)?, &mut outcome, on_event)
    }

    fn save(
        &mut self,
        ledger: &mut Ledger<'_>,
        outcome: &mut Outcome,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Option<Found>, Error> {
        match self.read()? {
            Some(Ok(stored)) if stored.replay.gap > outcome.replay.gap + self.problem.tolerance() => {
                return Ok(Some(stored));
            }
            Some(Ok(_)) if self.earlier.has_unchecked_bound && !outcome.proven => {
                ledger.reject(
                    &self.result_path,
                    &format!("its bound is not sealed for these settings and inputs; {} renews it", Setting::Prove),
                );
            }
            Some(Err(fault)) => {
                ledger.reject(&self.result_path, &fault);
                ledger.spare(&self.page_path);
            }
            None if !self.result_path.exists() => ledger.spare(&self.page_path),
            _ => {}
        }
        self.carry_on(outcome);
        let text = outcome.to_json(self.problem) + "\n";
        ledger.save(&[(&self.result_path, text.as_bytes())], &[&self.page_path], &mut |moved| {
            on_event(Event::MovedAside(moved))
        })?;
        self.written = Some(text);
        Ok(None)
    }

    fn carry_on(&self, outcome: &mut Outcome) {
        outcome.tighten(self.problem, self.earlier.bound);
        let own = Other::new(self.problem.clone(), None, &[]).point(outcome);
        merge(&mut outcome.variants, self.earlier.variants.iter().cloned());
        merge(&mut outcome.sweep, self.earlier.sweep.iter().cloned());
        if !outcome.sweep.is_empty() {
            merge(&mut outcome.sweep, [own]);
        }
    }

    /// Saves the last outcome or takes up another run's better one, and saves the page of whichever it returns.
    pub fn finish(mut self, mut outcome: Outcome, on_event: &mut dyn FnMut(Event)) -> Result<Outcome, Error> {
        let (path, provenance) = (self.record_path.clone(), self.provenance.clone());
        let mut ledger = Ledger::open(&path, &provenance)?;
        if let Some(better) = self.save(&mut ledger, &mut outcome, on_event)? {
            outcome = Outcome { history: outcome.history, ..Outcome::new(self.problem, &better, None) };
            self.carry_on(&mut outcome);
        }
        ledger.save(&[(&self.page_path, outcome.page(self.problem).as_bytes())], &[], &mut |moved| {
            on_event(Event::MovedAside(moved))
        })?;
        ledger.close()?;
        (outcome.result_path, outcome.page_path) = (Some(self.result_path), Some(self.page_path));
        Ok(outcome)
    }
}

impl Outcome {
    /// Writes what an attack on `problem` with this result file would have written. As there, worse traffic that is in
    /// the file stays, so the outcome that is returned may have other demands.
    ///
    /// # Errors
    /// If a file would replace an input, or cannot be written.
    pub fn save(&self, problem: &Problem, path: &Path, mut on_event: impl FnMut(Event)) -> Result<Outcome, Error> {
        Store::new(problem, path)?.finish(self.clone(), &mut on_event)
    }
}

/// Saves the traffic on which a program failed beside the result `out`, and says what each file is.
pub(super) fn save_fault(
    problem: &Problem,
    fault: &Fault,
    out: &Path,
    on_event: &mut dyn FnMut(Event),
) -> Result<Vec<(&'static str, PathBuf)>, Error> {
    let texts = [fault_text(problem, fault), fault.question.clone()];
    result_files::save_fault(out, &problem.sources, "the traffic", texts, |moved| on_event(Event::MovedAside(moved)))
}

fn provenance(problem: &Problem) -> Provenance {
    let settings = json!(problem.settings);
    let settings = settings.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let topology = &problem.topology;
    let links =
        topology.links.iter().map(|link| json!([topology.id(link.source), topology.id(link.target), link.capacity]));
    Provenance {
        reading_keys: Vec::new(),
        settings: settings.map(|(key, value)| (key.clone(), value.clone())).collect(),
        inputs: [("links".into(), sha256(links.map(|link| link.to_string())))].into(),
    }
}

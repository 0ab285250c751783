//! The files of one instance in an output folder. Only checked designs enter, and only to beat what is there.
//!
//! One file is the master: `NAME.txt` or, where routes are part of the design, the first file that holds those. It is
//! saved at each improvement, with the small files that hold only the cables. The rest are views, which go when it
//! changes and come back when a run ends.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::content::Content;
use super::handover::Handover;
use super::judged::Judged;
use super::outputs::{CERTIFICATE, Holds, OUTPUTS, Output, RECORD, SCENARIO, outputs_of, taken_endings};
use crate::anytime::{Ledger, MovedAside, Provenance, content_of, move_aside, protect};
use crate::certificate::{Certificate, check_certificate, check_subject};
use crate::error::Error;
use crate::export::{SITE_ORDER, both_paths};
use crate::formats::{judge_file, upgrade_record};
use crate::instance::Instance;
use crate::provenance::{matrix, provenance};

pub(super) type OnMoved<'a> = &'a mut dyn FnMut(MovedAside);
/// For each of the store's outputs: its bytes, or what its format cannot hold.
pub(super) type Files = Vec<Result<Vec<u8>, &'static str>>;

pub(super) struct Store<'i> {
    instance: &'i Instance,
    folder: PathBuf,
    pub provenance: Provenance,
    pub outputs: Vec<&'static Output>,
    master: &'static Output,
    /// The endings whose files are renamed, so as not to be taken for an input.
    taken: Vec<&'static str>,
    handover: Handover,
    record_path: PathBuf,
    /// The certificate's file as this run last wrote it. While it is still that, it is slow to read and has no news.
    own_certificate: Cell<Option<Stamp>>,
    /// The digest by which an old record knows a plane.
    matrix: OnceCell<String>,
}

/// A file's length, and when it was written.
type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

/// A design that is in the folder.
pub(super) struct Stored {
    pub judged: Judged,
    /// While the master holds these, it needs no second judging.
    bytes: Vec<u8>,
}

impl<'i> Store<'i> {
    /// An instance that is not `alone` in its run shares the target with the others.
    pub fn new(instance: &'i Instance, folder: &Path, alone: bool) -> Result<Store<'i>, Error> {
        let name = &instance.name;
        if name.is_empty() || name.contains(std::path::is_separator) {
            return Err(Error::Usage(format!("the instance name '{name}' cannot name a file")));
        }
        let outputs: Vec<&Output> = outputs_of(instance).collect();
        let needed = if instance.is_build_cost() { Holds::Routes } else { Holds::Cables };
        let store = Store {
            instance,
            folder: folder.into(),
            provenance: provenance(instance),
            master: outputs.iter().find(|output| output.holds == needed).expect("some file holds the design"),
            outputs,
            taken: taken_endings(instance),
            handover: Handover::new(instance, folder, alone)?,
            record_path: folder.join(format!("{name}.{RECORD}")),
            own_certificate: Cell::default(),
            matrix: OnceCell::new(),
        };
        let inputs = instance.files();
        for ending in store.outputs.iter().map(|output| output.ending).chain([CERTIFICATE, RECORD, SCENARIO]) {
            protect(&inputs, &store.path(ending))?;
        }
        Ok(store)
    }

    pub fn path(&self, ending: &str) -> PathBuf {
        let [path, _] = self.paths(ending);
        path
    }

    /// The one in use, and then the one that an earlier release or a run on other inputs may have used.
    fn paths(&self, ending: &str) -> [PathBuf; 2] {
        let [plain, renamed] = both_paths(&self.folder, &self.instance.name, ending);
        if self.taken.contains(&ending) { [renamed, plain] } else { [plain, renamed] }
    }

    /// Gives our own files the names that this run uses, so that it takes up their design.
    fn rename_own(&self, ledger: &mut Ledger<'_>, on_moved: OnMoved<'_>) -> Result<(), Error> {
        let inputs = self.instance.files();
        for output in &self.outputs {
            let [path, former] = self.paths(output.ending);
            if !path.exists()
                && ledger.is_own(&former)
                && protect(&inputs, &former).is_ok()
                && let Some(bytes) = content_of(&former)?
            {
                ledger.save(&[(&path, &bytes)], &[&former], on_moved)?;
            }
        }
        Ok(())
    }

    fn ledger(&self) -> Result<Ledger<'_>, Error> {
        let mut ledger = Ledger::open(&self.record_path, &self.provenance)?;
        let matrix = || self.matrix.get_or_init(|| matrix(self.instance));
        ledger.amend(|then| upgrade_record(then, &self.provenance, self.instance, matrix));
        // Sorted rows lose nothing while a file has the design by ids.
        for by_ids in self.outputs.iter().filter(|output| output.holds == Holds::Routes) {
            ledger.overlook(SITE_ORDER, &self.path(by_ids.ending));
        }
        Ok(ledger)
    }

    /// Adds to the page of a run that has ended.
    pub fn amend_page(&self, amend: impl Fn(&str) -> String, on_moved: OnMoved<'_>) -> Result<(), Error> {
        let (path, mut ledger) = (self.path("html"), self.ledger()?);
        let Some(page) = content_of(&path)? else { return Ok(()) };
        ledger.save(&[(&path, amend(&String::from_utf8_lossy(&page)).as_bytes())], &[], on_moved)?;
        ledger.close()
    }

    /// Writes `files`, and if that changes any, clears away every other output but the one to `keep`.
    fn save(
        &self,
        ledger: &mut Ledger<'_>,
        files: &[(&str, &[u8])],
        keep: Option<&str>,
        on_moved: OnMoved<'_>,
    ) -> Result<(), Error> {
        let (inputs, mut stale) = (self.instance.files(), Vec::new());
        for output in OUTPUTS {
            let [path, former] = self.paths(output.ending);
            let is_current = keep == Some(output.ending) || files.iter().any(|file| file.0 == output.ending);
            // A run with other settings may have left files that this one does not write.
            let is_left = |path: &Path| ledger.lists(path) && protect(&inputs, path).is_ok();
            if ((output.suits)(self.instance) || is_left(&path)) && !is_current {
                stale.push(path);
            }
            if is_left(&former) {
                stale.push(former);
            }
        }
        let paths: Vec<PathBuf> = files.iter().map(|(ending, _)| self.path(ending)).collect();
        let files: Vec<(&Path, &[u8])> = paths.iter().zip(files).map(|(path, file)| (&**path, file.1)).collect();
        ledger.save(&files, &stale.iter().map(PathBuf::as_path).collect::<Vec<_>>(), on_moved)
    }

    /// The design in a file or its fault, unless there is no file or it is the `known` one.
    fn read(&self, output: &Output, known: Option<&Stored>) -> Result<Option<Result<Stored, String>>, Error> {
        let path = self.path(output.ending);
        let Some(bytes) = content_of(&path)?.filter(|bytes| known.is_none_or(|known| known.bytes != *bytes)) else {
            return Ok(None);
        };
        match judge_file(self.instance, &path.into()) {
            Ok(judgement) => Ok(Some(Judged::of(self.instance, judgement).map(|judged| Stored { judged, bytes }))),
            Err(Error::Input { cause, .. }) => Ok(Some(Err(cause))),
            Err(error) => Err(error),
        }
    }

    /// The best valid design in the folder. A file that cannot be read is reported when it is next saved.
    pub fn present(&self) -> Option<Judged> {
        let holders = self.outputs.iter().filter(|output| output.holds > Holds::Nothing);
        holders.filter_map(|output| Some(self.read(output, None).ok()??.ok()?.judged)).min_by_key(|judged| judged.cost)
    }

    /// The stored design, if it is not the `known` one and is as good as `ours`. The file is read again each time,
    /// because another run may share the folder.
    fn rival(&self, ledger: &mut Ledger<'_>, ours: &Judged, known: Option<&Stored>) -> Result<Option<Stored>, Error> {
        match self.read(self.master, known)? {
            Some(Ok(stored)) if !ours.beats(&stored.judged) => return Ok(Some(stored)),
            Some(Err(fault)) => ledger.reject(&self.path(self.master.ending), &fault),
            _ => {}
        }
        Ok(None)
    }

    /// Makes `judged` the design, and clears away the views of the one before. The file that it is `read_from` stays.
    fn write(
        &self,
        ledger: &mut Ledger<'_>,
        judged: Judged,
        read_from: Option<&str>,
        on_moved: OnMoved<'_>,
    ) -> Result<Stored, Error> {
        let content = Content::of_improvement(self.instance, &judged, &self.provenance);
        let mut made = Vec::new();
        for output in self.outputs.iter().filter(|output| Some(output.ending) != read_from) {
            if output.ending == self.master.ending || output.holds == Holds::Cables {
                made.extend((output.make)(&content)?.map(|bytes| (output.ending, bytes)));
            }
        }
        let mut files: Vec<(&str, &[u8])> = made.iter().map(|(ending, bytes)| (*ending, &bytes[..])).collect();
        if read_from.is_none() {
            files.push((SCENARIO, self.handover.text.as_bytes()));
        }
        self.save(ledger, &files, read_from, on_moved)?;
        drop(content);
        let master = made.into_iter().find(|(ending, _)| *ending == self.master.ending);
        Ok(Stored { judged, bytes: master.map(|(_, bytes)| bytes).unwrap_or_default() })
    }

    /// Copies the inputs, and takes up the best design that an earlier run has left.
    ///
    /// The file that goes by ids outlasts a change in the order of the sites. If the master is gone or edited, our other
    /// files may be all that is left of a better design: it is read from them or, if they cannot give it, they move aside.
    pub fn recover(&self, on_moved: OnMoved<'_>) -> Result<Option<Stored>, Error> {
        self.handover.save_copies(on_moved)?;
        let mut ledger = self.ledger()?;
        ledger.sweep();
        self.rename_own(&mut ledger, on_moved)?;
        let is_master = |output: &Output| output.ending == self.master.ending;
        let is_own = |output: &Output| ledger.is_own(&self.path(output.ending));
        let is_intact = is_own(self.master);
        let (mut valid, mut master_fault) = (Vec::new(), None);
        for (index, &output) in self.outputs.iter().enumerate().filter(|(_, output)| output.holds > Holds::Nothing) {
            if index == 0 || is_master(output) || (!is_intact && is_own(output)) {
                match self.read(output, None)? {
                    Some(Ok(stored)) => valid.push((output, stored)),
                    Some(Err(fault)) if is_master(output) && !is_intact => master_fault = Some(fault),
                    _ => {}
                }
            }
        }
        let is_known = is_intact || valid.iter().any(|(output, _)| output.holds >= self.master.holds && is_own(output));
        let best = valid.into_iter().min_by_key(|(output, stored)| (stored.judged.cost, !is_master(output)));
        if !is_known && self.instance.map().is_some() {
            let views = self.outputs.iter().filter(|output| output.holds != Holds::Cables && is_own(output));
            let paths: Vec<PathBuf> = views.map(|output| self.path(output.ending)).collect();
            let reason = || "shows an earlier design, whose own file is gone or changed".into();
            move_aside(&paths.iter().map(|path| (&**path, reason())).collect::<Vec<_>>(), on_moved)?;
        }
        let Some((output, stored)) = best else { return Ok(None) };
        if is_master(output) && output.holds == Holds::Cables {
            return Ok(Some(stored));
        }
        if let Some(fault) = master_fault {
            ledger.reject(&self.path(self.master.ending), &fault);
        }
        let written = self.write(&mut ledger, stored.judged, Some(output.ending), on_moved)?;
        Ok(Some(if is_master(output) { Stored { bytes: stored.bytes, ..written } } else { written }))
    }

    /// Saves `ours`, which beats the `known` design, unless one that is as good has come since. Returns the one that is
    /// there afterwards.
    pub fn offer(&self, ours: Judged, known: Option<&Stored>, on_moved: OnMoved<'_>) -> Result<Stored, Error> {
        let mut ledger = self.ledger()?;
        match self.rival(&mut ledger, &ours, known)? {
            Some(rival) => Ok(rival),
            None => self.write(&mut ledger, ours, None, on_moved),
        }
    }

    /// The same for a checked certificate. One that claims more is checked before it is believed.
    pub fn offer_certificate(&self, ours: Certificate, on_moved: OnMoved<'_>) -> Result<Certificate, Error> {
        let (path, mut ledger) = (&self.path(CERTIFICATE), self.ledger()?);
        if path.exists() && stamp(path) != self.own_certificate.get() {
            match Certificate::read(path)? {
                Ok(stored) if stored.has_subject_of(&ours) && stored.lower_bound <= ours.lower_bound => {}
                // One whose digest is on record was checked before it was written, which can take longer than this run may.
                Ok(stored) if stored.has_subject_of(&ours) && ledger.is_own(path) => return Ok(stored),
                Ok(stored) if stored.is_of_first_rules() => {
                    ledger.reject(path, "it bounds only designs with closed loops and one entry at each hub")
                }
                stored => match stored.and_then(|stored| Ok((check_certificate(self.instance, &stored)?, stored))) {
                    Ok((bound, mut stored)) => {
                        stored.lower_bound = bound;
                        return Ok(stored);
                    }
                    Err(refusal) => ledger.reject(path, &refusal.to_string()),
                },
            }
        }
        ledger.save(&[(path, ours.to_string().as_bytes())], &[], on_moved)?;
        self.own_certificate.set(stamp(path));
        Ok(ours)
    }

    /// The certificate that an earlier run has left, if it holds for this instance. One whose digest is on record was
    /// checked before it was written, which can take longer than this whole run may.
    pub fn earlier_certificate(&self) -> Result<Option<Certificate>, Error> {
        let path = &self.path(CERTIFICATE);
        let Ok(Ok(stored)) = Certificate::read(path) else { return Ok(None) };
        let holds = if self.ledger()?.is_own(path) {
            check_subject(self.instance, &stored).is_ok()
        } else {
            check_certificate(self.instance, &stored).is_ok()
        };
        Ok((holds && !stored.is_of_first_rules()).then_some(stored))
    }

    /// Saves all the files of the best design, which is the `known` one unless another run has done as well since.
    /// Returns what `draw` made of that design besides.
    pub fn finish<T>(
        &self,
        known: Stored,
        draw: impl Fn(&Judged) -> Result<(Files, T), Error>,
        on_moved: OnMoved<'_>,
    ) -> Result<T, Error> {
        // Drawing can be slow, so other runs wait for it only if the design changes meanwhile.
        let rival = self.rival(&mut self.ledger()?, &known.judged, Some(&known))?;
        let best = rival.unwrap_or(known);
        let mut drawn = draw(&best.judged)?;
        let mut ledger = self.ledger()?;
        if let Some(rival) = self.rival(&mut ledger, &best.judged, Some(&best))? {
            drawn = draw(&rival.judged)?;
        } else if content_of(&self.path(self.master.ending))?.as_ref() != Some(&best.bytes) {
            self.write(&mut ledger, best.judged, None, on_moved)?;
        }
        // A master that someone else wrote stays as it is, unless it is a layer, which gains the figures of the others.
        let keep = Some(self.master.ending).filter(|_| self.master.holds == Holds::Cables || self.instance.is_graph());
        let made = self.outputs.iter().zip(&drawn.0).filter(|(output, _)| Some(output.ending) != keep);
        let mut files: Vec<(&str, &[u8])> =
            made.filter_map(|(output, bytes)| Some((output.ending, bytes.as_deref().ok()?))).collect();
        files.push((SCENARIO, self.handover.text.as_bytes()));
        self.save(&mut ledger, &files, keep, on_moved)?;
        ledger.close().map(|()| drawn.1)
    }
}

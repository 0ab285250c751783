//! The files of one instance in an output folder. Only checked designs enter, and only to beat what is there.
//!
//! One file is the design: `NAME.txt` or, where routes are part of it, the file that holds those. The rest are views of
//! it, which go when it changes and come back when a run ends. Only `NAME.sol` or `NAME.tour` is saved with it each time.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::judged::Judged;
use super::provenance::provenance;
use super::views::Views;
use crate::anytime::{Ledger, MovedAside, Provenance, content_of, made_with, protect};
use crate::certificate::{Certificate, check_certificate, check_subject};
use crate::error::Error;
use crate::export::{PACK_ENDINGS, SITE_ORDER, design_file, routed_endings, solution_ending, solution_text};
use crate::formats::check_file;
use crate::model::Instance;

pub(crate) struct Store<'i> {
    instance: &'i Instance,
    provenance: Provenance,
    record_path: PathBuf,
    pub design_path: PathBuf,
    pub page_path: PathBuf,
    pub certificate_path: PathBuf,
    /// For a VRPLIB or TSPLIB file: the design in that format.
    pub solution_path: Option<PathBuf>,
    /// For a map: the routed files, of which the first is a design too.
    pub routed_paths: Vec<PathBuf>,
    /// Those that only a run with prices writes, if this one has none.
    unused_paths: Vec<PathBuf>,
    /// The certificate's file as this run last wrote it. While it is still that, it is slow to read and has no news.
    own_certificate: Cell<Option<Stamp>>,
}

/// A file's length, and when it was written.
type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

/// A design that is in the folder.
pub(crate) struct Stored {
    pub judged: Judged,
    /// While its file holds these, it needs no second judging.
    bytes: Vec<u8>,
}

impl<'i> Store<'i> {
    pub fn new(instance: &'i Instance, folder: &Path, diverse: bool) -> Result<Store<'i>, Error> {
        let name = &instance.name;
        if name.contains(std::path::is_separator) {
            return Err(Error::Usage(format!("the instance name '{name}' cannot name a file")));
        }
        let path = |ending: &str| folder.join(format!("{name}.{ending}"));
        let unused = PACK_ENDINGS.into_iter().filter(|ending| !routed_endings(instance).contains(ending));
        let store = Store {
            instance,
            provenance: provenance(instance, diverse, made_with(&path("record.json"), &path("txt")).as_ref()),
            record_path: path("record.json"),
            design_path: path("txt"),
            page_path: path("html"),
            certificate_path: path("certificate.json"),
            solution_path: solution_ending(instance).map(path),
            routed_paths: routed_endings(instance).into_iter().map(path).collect(),
            own_certificate: Cell::default(),
            unused_paths: unused.map(path).filter(|path| protect(&instance.sources, path).is_ok()).collect(),
        };
        [&store.design_path, &store.page_path, &store.certificate_path, &store.record_path]
            .into_iter()
            .chain(&store.routed_paths)
            .chain(&store.solution_path)
            .try_for_each(|path| protect(&instance.sources, path))?;
        Ok(store)
    }

    fn ledger(&self) -> Result<Ledger<'_>, Error> {
        let mut ledger = Ledger::open(&self.record_path, &self.provenance)?;
        // Sorted rows lose nothing while a file has the design by ids.
        self.routed_paths.iter().take(1).for_each(|by_ids| ledger.overlook(SITE_ORDER, by_ids));
        Ok(ledger)
    }

    /// Adds to the page of a run that has ended.
    pub fn amend_page(
        &self,
        amend: impl Fn(&str) -> String,
        on_moved: &mut dyn FnMut(MovedAside),
    ) -> Result<(), Error> {
        let mut ledger = self.ledger()?;
        let Some(page) = content_of(&self.page_path)? else { return Ok(()) };
        ledger.save(&[(&self.page_path, amend(&String::from_utf8_lossy(&page)).as_bytes())], &[], on_moved)?;
        ledger.close()
    }

    /// The file that is the design.
    fn master(&self) -> &Path {
        self.routed_paths.first().filter(|_| self.instance.prices().is_some()).unwrap_or(&self.design_path)
    }

    /// The page and the routed files, but for the one at `except`; and what an earlier run with prices has left.
    fn view_paths(&self, ledger: &Ledger<'_>, except: &Path) -> Vec<&Path> {
        let left = self.unused_paths.iter().filter(|path| ledger.lists(path));
        self.routed_paths
            .iter()
            .chain([&self.page_path])
            .chain(left)
            .map(PathBuf::as_path)
            .filter(|&path| path != except)
            .collect()
    }

    /// Adds the solution file to those to be written or, if its format cannot hold the design, to those to be cleared.
    fn add_solution<'a>(
        &'a self,
        text: Option<&'a str>,
        files: &mut Vec<(&'a Path, &'a [u8])>,
        stale: &mut Vec<&'a Path>,
    ) {
        match (&self.solution_path, text) {
            (Some(path), Some(text)) => files.push((path, text.as_bytes())),
            (path, _) => stale.extend(path.as_deref()),
        }
    }

    fn solution(&self, judged: &Judged) -> Option<String> {
        solution_text(self.instance, &judged.design, judged.cost)?.ok()
    }

    /// The design at `path` or its fault, unless there is no file or it is the `known` one.
    fn read(&self, path: &Path, known: Option<&Stored>) -> Result<Option<Result<Stored, String>>, Error> {
        let Some(bytes) = content_of(path)?.filter(|bytes| known.is_none_or(|known| known.bytes != *bytes)) else {
            return Ok(None);
        };
        match check_file(self.instance, path) {
            Ok(verdict) => Ok(Some(Judged::of(verdict).map(|judged| Stored { judged, bytes }))),
            Err(Error::Input { cause, .. }) => Ok(Some(Err(cause))),
            Err(error) => Err(error),
        }
    }

    /// The best valid design in the folder. A file that cannot be read is reported when it is next saved.
    pub fn present(&self) -> Option<Judged> {
        let paths = self.routed_paths.first().into_iter().chain([&self.design_path]);
        paths.filter_map(|path| Some(self.read(path, None).ok()??.ok()?.judged)).min_by_key(|judged| judged.cost)
    }

    /// The stored design, if it is not the `known` one and is as good as `ours`. The file is read again each time,
    /// because another run may share the folder.
    fn rival(&self, ledger: &mut Ledger<'_>, ours: &Judged, known: Option<&Stored>) -> Result<Option<Stored>, Error> {
        let stored = self.read(self.master(), known)?;
        let valid = stored.and_then(|stored| stored.map_err(|fault| ledger.reject(self.master(), &fault)).ok());
        Ok(valid.filter(|stored| stored.judged.cost <= ours.cost))
    }

    /// Makes `judged` the design, and clears away the views of the one before.
    fn write(
        &self,
        ledger: &mut Ledger<'_>,
        judged: Judged,
        on_moved: &mut dyn FnMut(MovedAside),
    ) -> Result<Stored, Error> {
        let text = judged.design.to_string().into_bytes();
        let routes =
            judged.routes.as_ref().map(|routes| design_file(self.instance, &judged.design, routes, &self.provenance));
        let mut files: Vec<(&Path, &[u8])> = routes.iter().map(|routes| (self.master(), &routes[..])).collect();
        files.push((&self.design_path, &text));
        let (solution, mut stale) = (self.solution(&judged), self.view_paths(ledger, self.master()));
        self.add_solution(solution.as_deref(), &mut files, &mut stale);
        ledger.save(&files, &stale, on_moved)?;
        Ok(Stored { judged, bytes: routes.unwrap_or(text) })
    }

    /// The best design that an earlier run has left in its routed file or, if that is only a view, in `NAME.txt`. The
    /// routed file goes by ids, so it outlasts a change in the order of the sites.
    pub fn recover(&self, on_moved: &mut dyn FnMut(MovedAside)) -> Result<Option<Stored>, Error> {
        let mut ledger = self.ledger()?;
        ledger.sweep();
        let Some(path) = self.routed_paths.first() else { return Ok(None) };
        let Some(Ok(mut routed)) = self.read(path, None)? else { return Ok(None) };
        let text = routed.judged.design.to_string().into_bytes();
        if path != self.master() {
            match self.read(&self.design_path, None)? {
                Some(Ok(stored)) if stored.judged.cost <= routed.judged.cost => return Ok(Some(stored)),
                Some(Err(fault)) if !ledger.is_own(&self.design_path) => ledger.reject(&self.design_path, &fault),
                _ => {}
            }
            routed.bytes.clone_from(&text);
        }
        ledger.save(&[(&self.design_path, &text)], &self.view_paths(&ledger, path), on_moved)?;
        Ok(Some(routed))
    }

    /// Saves `ours`, which beats the `known` design, unless one that is as good has come since. Returns the one that is
    /// there afterwards.
    pub fn offer(
        &self,
        ours: Judged,
        known: Option<&Stored>,
        on_moved: &mut dyn FnMut(MovedAside),
    ) -> Result<Stored, Error> {
        let mut ledger = self.ledger()?;
        self.rival(&mut ledger, &ours, known)?.map_or_else(|| self.write(&mut ledger, ours, on_moved), Ok)
    }

    /// The same for a checked certificate. One that claims more is checked before it is believed.
    pub fn offer_certificate(
        &self,
        ours: Certificate,
        on_moved: &mut dyn FnMut(MovedAside),
    ) -> Result<Certificate, Error> {
        let (path, mut ledger) = (&self.certificate_path, self.ledger()?);
        match (path.exists() && stamp(path) != self.own_certificate.get())
            .then(|| Certificate::read(path))
            .transpose()?
        {
            Some(Ok(stored)) if stored.has_subject_of(&ours) && stored.lower_bound <= ours.lower_bound => {}
            // One whose digest is on record was checked before it was written, which can take longer than this run may.
            Some(Ok(stored)) if stored.has_subject_of(&ours) && ledger.is_own(path) => return Ok(stored),
            Some(stored) => match stored.and_then(|stored| Ok((check_certificate(self.instance, &stored)?, stored))) {
                Ok((bound, mut stored)) => {
                    stored.lower_bound = bound;
                    return Ok(stored);
                }
                Err(refusal) => ledger.reject(path, &refusal.to_string()),
            },
            None => {}
        }
        ledger.save(&[(path, ours.to_string().as_bytes())], &[], on_moved)?;
        self.own_certificate.set(stamp(path));
        Ok(ours)
    }

    /// The certificate that an earlier run has left, if it holds for this instance. One whose digest is on record was
    /// checked before it was written, which can take longer than this whole run may.
    pub fn earlier_certificate(&self) -> Result<Option<Certificate>, Error> {
        let path = &self.certificate_path;
        let Ok(Ok(stored)) = Certificate::read(path) else { return Ok(None) };
        let is_own = self.ledger()?.is_own(path);
        let holds = match is_own {
            true => check_subject(self.instance, &stored).is_ok(),
            false => check_certificate(self.instance, &stored).is_ok(),
        };
        Ok(holds.then_some(stored))
    }

    /// Saves the views of the best design, which is the `known` one unless another run has done as well since. Returns
    /// that design, and what `draw` made of it besides.
    pub fn finish<T>(
        &self,
        known: Stored,
        draw: impl Fn(&Judged, &Provenance) -> Result<(Views, T), Error>,
        on_moved: &mut dyn FnMut(MovedAside),
    ) -> Result<(Judged, T), Error> {
        // Drawing can be slow, so other runs wait for it only if the design changes meanwhile.
        let rival = self.rival(&mut self.ledger()?, &known.judged, Some(&known))?;
        let mut best = rival.unwrap_or(known);
        let mut drawn = draw(&best.judged, &self.provenance)?;
        let mut ledger = self.ledger()?;
        if let Some(rival) = self.rival(&mut ledger, &best.judged, Some(&best))? {
            (drawn, best) = (draw(&rival.judged, &self.provenance)?, rival);
        } else if content_of(self.master())?.as_ref() != Some(&best.bytes) {
            best = self.write(&mut ledger, best.judged, on_moved)?;
        }
        let ((views, extra), text) = (drawn, best.judged.design.to_string());
        let routed = self.routed_paths.iter().zip(&views.routed);
        let mut files: Vec<(&Path, &[u8])> =
            routed.filter_map(|(path, bytes)| Some((path.as_path(), bytes.as_deref()?))).collect();
        files.extend((self.master() != self.design_path).then_some((&*self.design_path, text.as_bytes())));
        files.push((&self.page_path, views.page.as_bytes()));
        let left = self.unused_paths.iter().map(PathBuf::as_path).filter(|path| ledger.lists(path));
        let (solution, mut stale) = (self.solution(&best.judged), left.collect());
        self.add_solution(solution.as_deref(), &mut files, &mut stale);
        ledger.save(&files, &stale, on_moved)?;
        ledger.close().map(|()| (best.judged, extra))
    }
}

//! The files of one instance in an output folder. Only checked designs enter, and only to beat what is there.

use std::path::{Path, PathBuf};

use super::report::{History, page};
use super::{Certificate, Design, Instance, Verdict, check, check_certificate, check_file};
use crate::Error;
use crate::anytime::{FolderLock, MovedAside, move_aside, protect, save_atomically};

pub(super) struct Store<'i> {
    instance: &'i Instance,
    pub design_path: PathBuf,
    pub page_path: PathBuf,
    pub certificate_path: PathBuf,
}

/// Runs one of our own designs past the independent checker.
pub(super) fn confirm(instance: &Instance, design: &Design) -> Result<String, Error> {
    let text = design.to_string();
    match check(instance, &text).violations.first() {
        Some(violation) => {
            Err(Error::Internal(format!("the search made an invalid design for {}: {violation}", instance.name)))
        }
        None => Ok(text),
    }
}

impl<'i> Store<'i> {
    pub fn new(instance: &'i Instance, folder: &Path) -> Result<Store<'i>, Error> {
        let name = &instance.name;
        if name.contains(std::path::is_separator) {
            return Err(Error::Usage(format!("the instance name '{name}' cannot name a file")));
        }
        let store = Store {
            instance,
            design_path: folder.join(format!("{name}.txt")),
            page_path: folder.join(format!("{name}.html")),
            certificate_path: folder.join(format!("{name}.certificate.json")),
        };
        [&store.design_path, &store.page_path, &store.certificate_path]
            .iter()
            .try_for_each(|path| protect(&instance.sources, path))?;
        Ok(store)
    }

    /// The valid design on disk, if there is one. Anything else at its path is moved aside.
    fn load(&self, on_moved: &mut dyn FnMut(MovedAside)) -> Result<Option<Design>, Error> {
        if !self.design_path.exists() {
            return Ok(None);
        }
        let reason = match check_file(self.instance, &self.design_path) {
            Ok(Verdict { design: Some(design), .. }) => return Ok(Some(design)),
            Ok(verdict) => verdict.violations[0].to_string(),
            Err(Error::Input { cause, .. }) => cause,
            Err(error) => return Err(error),
        };
        on_moved(move_aside(&self.design_path, reason)?);
        Ok(None)
    }

    /// Saves `design` unless the one on disk is as good, and returns the one that is there afterwards. The file is
    /// read again each time, because another run may share the folder.
    pub fn offer(&self, design: Design, on_moved: &mut dyn FnMut(MovedAside)) -> Result<Design, Error> {
        let text = confirm(self.instance, &design)?;
        let _lock = FolderLock::around(&self.design_path)?;
        match self.load(on_moved)? {
            Some(stored) if stored.cost(self.instance) <= design.cost(self.instance) => Ok(stored),
            _ => save_atomically(&self.design_path, &text).map(|()| design),
        }
    }

    /// The same for a checked certificate. One that claims more is checked before it is believed.
    pub fn offer_certificate(
        &self,
        ours: Certificate,
        on_moved: &mut dyn FnMut(MovedAside),
    ) -> Result<Certificate, Error> {
        let path = &self.certificate_path;
        let _lock = FolderLock::around(path)?;
        match path.exists().then(|| Certificate::read(path)).transpose()? {
            Some(Ok(stored)) if stored.has_subject_of(&ours) && stored.lower_bound <= ours.lower_bound => {}
            Some(stored) => match stored.and_then(|stored| Ok((check_certificate(self.instance, &stored)?, stored))) {
                Ok((bound, mut stored)) => {
                    stored.lower_bound = bound;
                    return Ok(stored);
                }
                Err(refusal) => on_moved(move_aside(path, refusal.to_string())?),
            },
            None => {}
        }
        save_atomically(path, &ours.to_string()).map(|()| ours)
    }

    pub fn save_page(&self, design: &Design, history: &History) -> Result<(), Error> {
        save_atomically(&self.page_path, &page(self.instance, design, history))
    }
}

//! The files of one instance in an output folder. Only checked designs enter, and only to beat what is there.

use std::path::{Path, PathBuf};

use super::report::{History, page};
use super::{Design, Instance, Verdict, check, check_file};
use crate::Error;
use crate::anytime::{FolderLock, move_aside, save_atomically};

pub(super) struct Store<'i> {
    instance: &'i Instance,
    pub design_path: PathBuf,
    pub page_path: PathBuf,
}

/// A file that stood at the design's path but is no valid design for the present input and rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MovedAside {
    /// Where it was.
    pub from: PathBuf,
    /// Where it is now.
    pub to: PathBuf,
    /// Its first violation.
    pub reason: String,
}

/// Fails if writing `output` would replace one of `inputs`.
pub(super) fn protect(inputs: &[PathBuf], output: &Path) -> Result<(), Error> {
    match inputs.iter().find(|input| same_file::is_same_file(input, output).unwrap_or(false)) {
        Some(input) => {
            Err(Error::Usage(format!("the output would replace the input {}; choose another --out", input.display())))
        }
        None => Ok(()),
    }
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
        };
        protect(&instance.sources, &store.design_path)?;
        protect(&instance.sources, &store.page_path)?;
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
        on_moved(MovedAside { from: self.design_path.clone(), to: move_aside(&self.design_path)?, reason });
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

    pub fn save_page(&self, design: &Design, history: &History) -> Result<(), Error> {
        save_atomically(&self.page_path, &page(self.instance, design, history))
    }
}

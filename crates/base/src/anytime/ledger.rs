//! The record of which files are ours, and the one way to replace them.
//!
//! Only a file that we wrote, under the present settings, and that nobody has edited is replaced or removed. Any other
//! moves aside.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::provenance::{Provenance, sha256};
use super::save::{
    FolderLock, MovedAside, Staged, content_of, folder_of, has_pending_edits, move_aside, save_atomically,
};
use crate::error::Error;

const FORMAT: &str = "ringwright-record";
const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Record {
    format: String,
    version: u32,
    #[serde(flatten)]
    made_with: Provenance,
    files: BTreeMap<String, Entry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    /// A new digest is listed beside the old one before the file changes, so a kill leaves the file known either way.
    sha256: Vec<String>,
    /// For a file that has stayed from a run with other settings or inputs than the record's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    made_with: Option<Provenance>,
}

impl Record {
    fn parse(bytes: &[u8]) -> Option<Record> {
        serde_json::from_slice(bytes)
            .ok()
            .filter(|record: &Record| record.format == FORMAT && record.version == VERSION)
    }

    fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("its keys are text") + "\n"
    }
}

/// What is at a path.
enum Standing {
    Absent,
    /// With its digest.
    Own(String),
    /// With the reason to keep it.
    Precious(String),
}

/// A record, read and held under its folder's lock. The files that it covers lie beside it.
pub struct Ledger<'p> {
    _lock: FolderLock,
    path: &'p Path,
    now: &'p Provenance,
    record: Record,
    /// What is at `path`.
    stored: Option<Vec<u8>>,
    rejected: BTreeMap<PathBuf, String>,
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// What a record says of one file.
pub struct Recorded {
    pub made_with: Provenance,
    pub is_edited: bool,
}

/// None unless the `record` lists the file at `path`, and that is there. This writes and locks nothing.
pub fn recorded(record: &Path, path: &Path) -> Option<Recorded> {
    let mut record = Record::parse(&content_of(record).ok()??)?;
    let entry = record.files.remove(&name_of(path))?;
    let is_edited = !entry.sha256.contains(&sha256([content_of(path).ok()??])) || has_pending_edits(path);
    Some(Recorded { made_with: entry.made_with.unwrap_or(record.made_with), is_edited })
}

impl<'p> Ledger<'p> {
    /// Waits for the folder, and reads the record at `path` for a run that is made with `now`.
    pub fn open(path: &'p Path, now: &'p Provenance) -> Result<Ledger<'p>, Error> {
        let _lock = FolderLock::around(path)?;
        let stored = content_of(path)?;
        let empty = Record { format: FORMAT.into(), version: VERSION, made_with: now.clone(), files: BTreeMap::new() };
        let mut ledger = Ledger { _lock, path, now, record: empty, stored, rejected: BTreeMap::new() };
        match ledger.stored.as_deref().map(Record::parse) {
            Some(Some(Record { made_with, mut files, .. })) => {
                for entry in files.values_mut() {
                    entry.made_with = entry.made_with.take().or_else(|| Some(made_with.clone()));
                    entry.made_with.take_if(|then| then.difference(now).is_none());
                }
                ledger.record.files = files;
            }
            Some(None) => {
                ledger.rejected.insert(path.into(), "is no record that this release can read".into());
            }
            None => {}
        }
        Ok(ledger)
    }

    /// Removes the hidden copies that a kill can leave in the instant between naming a new file and renaming it.
    pub fn sweep(&self) {
        let own_name = name_of(self.path);
        for file in fs::read_dir(folder_of(self.path)).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let hidden = name_of(&file);
            let name = hidden.strip_prefix('.').and_then(|rest| rest.rsplit_once('.'));
            let Some((name, _)) = name.filter(|(_, random)| random.len() == Staged::RANDOM_LETTERS) else { continue };
            let bytes = || content_of(&file).ok().flatten();
            let is_own = match self.record.files.get(name) {
                Some(entry) => bytes().is_some_and(|bytes| entry.sha256.contains(&sha256([bytes]))),
                None => name == own_name && bytes().is_some_and(|bytes| Record::parse(&bytes).is_some()),
            };
            if is_own {
                let _ = fs::remove_file(file);
            }
        }
    }

    fn standing(&self, path: &Path, content: Option<&[u8]>) -> Standing {
        let Some(content) = content else {
            // A journal without its database would be played into the next one.
            let is_taken = path.is_symlink() || has_pending_edits(path);
            return if is_taken { Standing::Precious("is not Ringwright's".into()) } else { Standing::Absent };
        };
        let digest = sha256([content]);
        Standing::Precious(match (self.rejected.get(path), self.record.files.get(&name_of(path))) {
            (Some(reason), _) => reason.clone(),
            (_, None) => "is not on record as written by Ringwright".into(),
            (_, Some(entry)) if !entry.sha256.contains(&digest) || has_pending_edits(path) => {
                "has been edited since it was written".into()
            }
            (_, Some(entry)) => match entry.made_with.as_ref().and_then(|then| then.difference(self.now)) {
                Some(difference) => format!("was made with {difference}"),
                None => return Standing::Own(digest),
            },
        })
    }

    /// Whether we wrote the file at `path` as it is, under the present settings.
    pub fn is_own(&self, path: &Path) -> bool {
        content_of(path).is_ok_and(|content| matches!(self.standing(path, content.as_deref()), Standing::Own(_)))
    }

    /// Whether the record has a file of this name, whatever has become of it.
    pub fn lists(&self, path: &Path) -> bool {
        self.record.files.contains_key(&name_of(path))
    }

    /// Changes what the files of earlier runs are taken to have been made with.
    pub fn amend(&mut self, change: impl Fn(&mut Provenance)) {
        for entry in self.record.files.values_mut() {
            entry.made_with.iter_mut().for_each(&change);
            entry.made_with.take_if(|then| then.difference(self.now).is_none());
        }
    }

    /// Takes no account of a change in `input`, provided that the file at `witness` is then our own.
    pub fn overlook(&mut self, input: &str, witness: &Path) {
        let Some(digest) = self.now.inputs.get(input) else { return };
        if self.record.files.values().all(|entry| entry.made_with.is_none()) {
            return;
        }
        let before = self.record.files.clone();
        self.amend(|then| {
            then.inputs.insert(input.into(), digest.clone());
        });
        if !self.is_own(witness) {
            self.record.files = before;
        }
    }

    /// Notes that the file at `path` is no valid result, so that a save moves it aside whoever wrote it.
    pub fn reject(&mut self, path: &Path, fault: &str) {
        self.rejected.insert(path.into(), format!("does not fit this input and these rules ({fault})"));
    }

    /// Notes that the file at `path` may be all that is left of a better result, so that a save moves it aside.
    pub fn spare(&mut self, path: &Path) {
        if self.is_own(path) {
            self.rejected.insert(path.into(), "shows an earlier result, whose own file is gone or changed".into());
        }
    }

    /// Writes `files` in order and, if that changes any, first clears away the `stale` ones that show what they held.
    /// All is on disk before anything is touched, so a write that fails leaves the folder as it was.
    pub fn save(
        &mut self,
        files: &[(&Path, &[u8])],
        stale: &[&Path],
        on_moved: &mut dyn FnMut(MovedAside),
    ) -> Result<(), Error> {
        let (mut staged, mut aside, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        let mut record = self.record.clone();
        for &(path, bytes) in files {
            let (content, mut digests) = (content_of(path)?, vec![sha256([bytes])]);
            if content.as_deref() != Some(bytes) {
                match self.standing(path, content.as_deref()) {
                    Standing::Absent => {}
                    Standing::Own(digest) => digests.push(digest),
                    Standing::Precious(reason) => aside.push((path, reason)),
                }
                staged.push(Staged::new(path, bytes)?);
            } else if has_pending_edits(path) {
                aside.push((path, "has been edited since it was written".into()));
                staged.push(Staged::new(path, bytes)?);
            }
            record.files.insert(name_of(path), Entry { sha256: digests, made_with: None });
        }
        for &path in stale.iter().filter(|_| !staged.is_empty()) {
            match self.standing(path, content_of(path)?.as_deref()) {
                Standing::Absent => {}
                Standing::Own(_) => removed.push(path),
                Standing::Precious(reason) => aside.push((path, reason)),
            }
        }
        let text = record.text();
        let is_news = self.stored.as_deref() != Some(text.as_bytes());
        let new_record = is_news.then(|| Staged::new(self.path, text.as_bytes())).transpose()?;
        // The old record goes along, since it says what the old files were made with.
        let earlier = self.stored.as_deref().filter(|_| !aside.is_empty()).and_then(Record::parse);
        let difference = earlier.and_then(|earlier| earlier.made_with.difference(self.now));
        let reason = self.rejected.get(self.path).cloned().or(difference.map(|what| format!("was made with {what}")));
        aside.extend(reason.map(|reason| (self.path, reason)));

        move_aside(&aside, on_moved)?;
        new_record.map(Staged::commit).transpose()?;
        (self.record, self.stored) = (record, Some(text.into_bytes()));
        for (path, _) in &aside {
            self.rejected.remove(*path);
        }
        removed.into_iter().try_for_each(|path| fs::remove_file(path).map_err(Error::io("remove", path)))?;
        staged.into_iter().try_for_each(Staged::commit)
    }

    /// After the last save, leaves one digest for each file that is there, whatever the run went through.
    pub fn close(mut self) -> Result<(), Error> {
        self.record.files.retain(|name, entry| {
            let path = self.path.with_file_name(name);
            if entry.sha256.len() > 1 {
                let digest = content_of(&path).ok().flatten().map(|content| sha256([content]));
                entry.sha256 =
                    vec![digest.filter(|digest| entry.sha256.contains(digest)).unwrap_or(entry.sha256.remove(0))];
            }
            path.exists()
        });
        let text = self.record.text();
        if self.stored.as_deref() == Some(text.as_bytes()) { Ok(()) } else { save_atomically(self.path, text) }
    }
}

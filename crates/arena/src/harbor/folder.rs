//! Writes an exported task over an earlier one, losing nothing that the user has edited or added.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::anytime::{FolderLock, MovedAside, move_aside};
use crate::error::Error;
use crate::process::make_executable;
use crate::record::{self, digest};
use crate::setting::Setting;
use crate::tasks::{Files, read_tree, write_files};

const RECORD_FILE: &str = "export.record.json";
/// All that is in one of these reaches the agent or the scorer, so it is replaced or moved aside as a whole.
const WHOLE_FOLDERS: [&str; 3] = ["environment/input", "tests/input", "tests/scorer"];

/// The digest of each file and whole folder, as it was written.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    parts: BTreeMap<PathBuf, String>,
}

pub(super) struct TaskFolder {
    path: PathBuf,
    /// Each file or whole folder, with its files by their paths in the task.
    parts: BTreeMap<PathBuf, BTreeMap<PathBuf, Vec<u8>>>,
    executables: Vec<PathBuf>,
}

fn digest_of(files: &Files) -> String {
    digest(files.iter().flat_map(|(name, bytes)| [name.as_os_str().as_encoded_bytes(), bytes]))
}

impl TaskFolder {
    /// Fails if the folder holds anything but an export.
    pub fn new(path: PathBuf) -> Result<TaskFolder, Error> {
        let is_export = [RECORD_FILE, "tests/ringwright"].iter().any(|name| path.join(name).exists());
        if !is_export && path.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            let cause = format!("{} holds other files; choose a new folder with {}", path.display(), Setting::Out);
            return Err(Error::Usage(cause));
        }
        Ok(TaskFolder { path, parts: BTreeMap::new(), executables: Vec::new() })
    }

    pub fn add(&mut self, name: impl Into<PathBuf>, bytes: Vec<u8>, is_executable: bool) {
        let name: PathBuf = name.into();
        if is_executable {
            self.executables.push(name.clone());
        }
        let whole = WHOLE_FOLDERS.iter().find(|folder| name.starts_with(folder));
        self.parts.entry(whole.map_or(name.clone(), PathBuf::from)).or_default().insert(name, bytes);
    }

    /// The digest of what is there now, unless that cannot be read or is a link.
    fn found(&self, part: &Path) -> Option<String> {
        let path = Some(self.path.join(part)).filter(|path| !path.is_symlink())?;
        let files = read_tree(&path).ok()?.into_iter().map(|(name, bytes)| (part.with_file_name(name), bytes));
        Some(digest_of(&files.collect()))
    }

    pub fn save(mut self, on_moved: &mut dyn FnMut(MovedAside)) -> Result<(), Error> {
        let record_path = self.path.join(RECORD_FILE);
        let _lock = FolderLock::around(&record_path)?;
        let (earlier, mut aside) = (record::load::<Record>(&record_path), Vec::new());
        if earlier.is_err() {
            aside.push((record_path.clone(), "is no record that this release can read"));
        }
        let earlier = earlier.unwrap_or_default().parts;
        // An earlier export may have had a scorer.
        for part in ["tests/scorer", "tests/statement.md"] {
            self.parts.entry(part.into()).or_default();
        }
        let (mut record, mut replaced, mut fresh) = (Record::default(), Vec::new(), Files::new());
        for (part, files) in std::mem::take(&mut self.parts) {
            let files: Files = files.into_iter().collect();
            let (path, found, ours) = (self.path.join(&part), self.found(&part), digest_of(&files));
            if found.as_ref() != Some(&ours) {
                if found.is_some() && found.as_ref() == earlier.get(&part) {
                    replaced.push(path);
                } else {
                    aside.push((path, "is not as an export wrote it"));
                }
                fresh.extend(files);
            }
            record.parts.insert(part, ours);
        }
        let aside: Vec<(&Path, String)> = aside.iter().map(|(path, reason)| (&**path, reason.to_string())).collect();
        move_aside(&aside, on_moved)?;
        for path in replaced {
            let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            removed.map_err(Error::io("replace", &path))?;
        }
        record::save(&record_path, &record)?;
        write_files(&self.path, &fresh)?;
        for path in self.executables.iter().map(|name| self.path.join(name)) {
            make_executable(&path).map_err(Error::io("write", &path))?;
        }
        Ok(())
    }
}

//! Writing results so that neither a kill nor a second run can lose one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::Error;
use crate::setting::Setting;
use crate::source::Source;

/// What follows a database's name in the names of SQLite's journals, which hold edits that are not in it yet.
const JOURNALS: [&str; 2] = ["-wal", "-journal"];
/// A file, and those that are of no use without it.
const WITH_SIDE_FILES: [&str; 4] = ["", JOURNALS[0], JOURNALS[1], "-shm"];

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn ensure_folder_of(path: &Path) -> Result<&Path, Error> {
    let folder = folder_of(path);
    fs::create_dir_all(folder).map_err(Error::io("create the folder", folder))?;
    Ok(folder)
}

/// New content that is on disk, but not yet at its path. On Linux it has no name, so a kill leaves nothing of it.
pub(super) struct Staged<'p> {
    path: &'p Path,
    file: AtomicWriteFile,
}

impl<'p> Staged<'p> {
    /// On its way it is called `.NAME.` and so many letters.
    pub const RANDOM_LETTERS: usize = 6;

    pub fn new(path: &'p Path, content: &[u8]) -> Result<Staged<'p>, Error> {
        ensure_folder_of(path)?;
        let write = || {
            let mut file = AtomicWriteFile::open(path)?;
            file.write_all(content).map(|()| Staged { path, file })
        };
        write().map_err(Error::io("write", path))
    }

    pub fn commit(self) -> Result<(), Error> {
        self.file.commit().map_err(Error::io("write", self.path))
    }
}

/// Replaces the file at `path` in one step, creating its folder if need be. A result goes through a ledger instead.
pub fn save_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
    Staged::new(path, content.as_ref())?.commit()
}

/// Writes files that have no record. Whatever else is at their paths moves aside.
pub fn save_beside_others(files: &[(PathBuf, impl AsRef<[u8]>)]) -> Result<Vec<MovedAside>, Error> {
    let _lock = files.first().map(|(path, _)| FolderLock::around(path)).transpose()?;
    let (mut staged, mut aside, mut moved) = (Vec::new(), Vec::new(), Vec::new());
    for (path, ours) in files {
        let content = content_of(path)?;
        if content.as_deref() != Some(ours.as_ref()) {
            staged.push(Staged::new(path, ours.as_ref())?);
            if content.is_some() || path.is_symlink() {
                aside.push((&**path, "holds something else".into()));
            }
        }
    }
    move_aside(&aside, &mut |file| moved.push(file))?;
    staged.into_iter().try_for_each(Staged::commit).map(|()| moved)
}

/// What is at the path of an output, if anything. A folder or a device there is an error.
pub fn content_of(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match path.metadata() {
        Ok(found) if found.is_file() => fs::read(path).map(Some).map_err(Error::io("read", path)),
        Ok(_) => Err(Error::io("write", path)(io::Error::other("it is not a file; move it, or write elsewhere"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io("write", path)(error)),
    }
}

fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(super) fn has_pending_edits(path: &Path) -> bool {
    JOURNALS.iter().any(|journal| suffixed(path, journal).metadata().is_ok_and(|found| found.len() > 0))
}

/// From the root, and through any links as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    whole.components().fold(PathBuf::new(), |so_far, part| match part {
        Component::ParentDir => so_far.parent().unwrap_or(&so_far).into(),
        _ => so_far.join(part).canonicalize().unwrap_or_else(|_| so_far.join(part)),
    })
}

/// Whether `path` is `place` or lies in it, however they are spelt and whether or not they exist.
pub fn is_within(path: &Path, place: &Path) -> bool {
    resolved(path).starts_with(resolved(place)) || same_file::is_same_file(path, place).unwrap_or(false)
}

/// A file that stood at a result's path, and that is not ours to replace.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MovedAside {
    /// Where it was.
    pub from: PathBuf,
    /// Where it is now.
    pub to: PathBuf,
    /// Why it was kept, as in "has been edited since it was written".
    pub reason: String,
}

/// Fails if writing `output` would replace one of `inputs`.
pub fn protect(inputs: &[Source], output: &Path) -> Result<(), Error> {
    match inputs
        .iter()
        .filter_map(Source::on_disk)
        .find(|input| same_file::is_same_file(input, output).unwrap_or(false))
    {
        Some(input) => Err(Error::Usage(format!(
            "the output would replace the input {}; choose another {}",
            input.display(),
            Setting::Out
        ))),
        None => Ok(()),
    }
}

impl std::fmt::Display for MovedAside {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (from, to) = (self.from.display(), self.to.display());
        write!(f, "{from} {}; moved to {to}", self.reason)
    }
}

/// Renames files to `FILE.N.old`, with the first number that is free for them all.
pub fn move_aside(files: &[(&Path, String)], on_moved: &mut dyn FnMut(MovedAside)) -> Result<(), Error> {
    let is_there = |path: &Path| path.symlink_metadata().is_ok();
    let old = |path: &Path, number: u64, side: &str| suffixed(path, &format!(".{number}.old{side}"));
    let is_free = |&number: &u64| {
        files.iter().all(|(path, _)| WITH_SIDE_FILES.iter().all(|side| !is_there(&old(path, number, side))))
    };
    let number = (1..).find(is_free).expect("the numbers never run out");
    for (path, reason) in files {
        let sides = WITH_SIDE_FILES.iter().map(|side| (suffixed(path, side), old(path, number, side)));
        for (from, to) in sides.filter(|(from, _)| is_there(from)) {
            fs::rename(&from, &to).map_err(Error::io("move aside", &from))?;
            let reason = if from == *path { reason.clone() } else { format!("belongs with {}", path.display()) };
            on_moved(MovedAside { from, to, reason });
        }
    }
    Ok(())
}

/// Keeps other runs out of a folder while a result is compared with what is there and then replaced.
pub struct FolderLock {
    _held: Option<File>,
}

impl FolderLock {
    /// Locks the folder that holds `path`. Where folders cannot be locked (Windows, some network file systems), the
    /// comparison still happens, and only two saves in the same instant can cross.
    pub fn around(path: &Path) -> Result<FolderLock, Error> {
        let folder = File::open(ensure_folder_of(path)?).ok();
        Ok(FolderLock { _held: folder.filter(|folder| folder.lock().is_ok()) })
    }
}

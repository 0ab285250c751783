//! Files and folders, held in memory.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::Error;

/// Inputs are held in memory, and copied for each trial and each call of the scorer.
const MAX_BYTES: u64 = 1 << 30;
const MAX_FILES: usize = 100_000;

/// Contents by their paths.
pub(crate) type Files = Vec<(PathBuf, Vec<u8>)>;

/// A file, or all files in a folder, in order. Each path starts with the name of `path`.
pub(crate) fn read_tree(path: &Path) -> Result<Files, Error> {
    let entry =
        path.file_name().ok_or_else(|| Error::in_file(path, "a file or folder here needs a name of its own"))?;
    let (mut files, mut waiting, mut room) = (Files::new(), vec![PathBuf::from(entry)], MAX_BYTES);
    for seen in 0.. {
        let Some(own) = waiting.pop() else { break };
        let real = path.with_file_name(&own);
        let found = real.metadata().map_err(Error::io("read", &real))?;
        if seen > MAX_FILES || found.len() > room {
            return Err(Error::in_file(path, format!("it may have {MAX_FILES} files and {} GB", MAX_BYTES >> 30)));
        } else if found.is_dir() {
            let names = real.read_dir().and_then(|entries| {
                entries.map(|inner| Ok(own.join(inner?.file_name()))).collect::<io::Result<Vec<_>>>()
            });
            waiting.extend(names.map_err(Error::io("read", &real))?);
        } else if found.is_file() {
            room -= found.len();
            files.push((own, fs::read(&real).map_err(Error::io("read", &real))?));
        }
    }
    files.sort();
    Ok(files)
}

pub(crate) fn write_files(folder: &Path, files: &[(PathBuf, Vec<u8>)]) -> Result<(), Error> {
    files.iter().try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, bytes));
        written.map_err(Error::io("write", &path))
    })
}

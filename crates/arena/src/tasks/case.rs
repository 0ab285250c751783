//! The one trait through which the arena knows a problem.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::record::Failure;

/// Contents by their paths.
pub(crate) type Files = Vec<(PathBuf, Vec<u8>)>;

/// One instance of a problem, held in memory where no contestant can change it.
pub(crate) trait Case: Sync {
    fn name(&self) -> &str;
    /// What a contestant gets, by path under `input/`.
    fn files(&self) -> &[(PathBuf, Vec<u8>)];
    /// The answer's file under `output/`.
    fn answer_file(&self) -> String;
    fn judge(&self, answer: &str) -> Result<f64, Failure>;
}

pub(crate) fn write_files(folder: &Path, files: &[(PathBuf, Vec<u8>)]) -> Result<(), Error> {
    files.iter().try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, bytes));
        written.map_err(Error::io("write", &path))
    })
}

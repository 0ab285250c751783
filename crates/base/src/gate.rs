//! A gate for CI: saved cases against today's heuristic.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::Error;
use crate::setting::Setting;

/// A saved case, replayed against today's heuristic.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// Its file.
    pub file: String,
    /// The gap that the file records.
    pub saved_gap: f64,
    /// Today's gap, unless there is a `fault`.
    pub gap: Option<f64>,
    /// Why it has no gap, which fails it.
    pub fault: Option<String>,
    /// The most gap that passes.
    pub max_gap: f64,
    /// Whether the gap is within that.
    pub passed: bool,
}

/// What the replay of one file gave.
pub struct Replayed {
    pub saved_gap: f64,
    pub gap: Result<f64, String>,
    pub tolerance: f64,
}

/// Replays each file, and each result in a folder. Without `max_gap`, a case may be no worse than it was when saved.
pub fn gate(
    paths: &[PathBuf],
    max_gap: Option<f64>,
    mut replay: impl FnMut(&Path) -> Result<Replayed, Error>,
) -> Result<Vec<Case>, Error> {
    if max_gap.is_some_and(|gap| !gap.is_finite()) {
        return Err(Error::Usage(format!("{} must be a finite number", Setting::Key("max_gap"))));
    }
    let mut cases = Vec::new();
    for path in paths {
        for file in files(path)? {
            let Replayed { saved_gap, gap, tolerance } = replay(&file)?;
            let max_gap = max_gap.unwrap_or(saved_gap);
            let passed = gap.as_ref().is_ok_and(|&gap| gap <= max_gap + tolerance);
            let file = file.display().to_string();
            cases.push(Case { file, saved_gap, gap: gap.clone().ok(), fault: gap.err(), max_gap, passed });
        }
    }
    Ok(cases)
}

fn files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let listed = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = listed.map_err(Error::io("read", path))?;
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.ends_with(".json") && !name.ends_with(".record.json") && !name.starts_with('.')
    });
    files.sort();
    // A gate with nothing to replay would pass anything.
    if files.is_empty() {
        Err(Error::in_file(path, "this folder has no saved case, as a .json file"))
    } else {
        Ok(files)
    }
}

//! Saved traffic against today's heuristic.

use std::path::PathBuf;

use ringwright_base::gate::{Case, Replayed};

use crate::error::Error;
use crate::formats::ResultFile;
use crate::model::{Problem, Settings};

/// Routes the traffic of each result in `cases`, which are files and folders, whatever the result claims. `problem`
/// makes today's problem from the settings that a case records. A case passes if its gap is at most `max_gap`, or
/// without one at most the gap that it was saved with.
///
/// # Errors
/// If a folder has no case, a file is no result, or a case needs a program, paths or groups that the problem lacks.
pub fn gate(
    cases: &[PathBuf],
    max_gap: Option<f64>,
    mut problem: impl FnMut(Settings) -> Result<Problem, Error>,
) -> Result<Vec<Case>, Error> {
    ringwright_base::gate::gate(cases, max_gap, |path| {
        let file = ResultFile::read(path)?;
        let problem = problem(file.settings().cloned().unwrap_or_default())?;
        let gap = file.gap_today(&problem).map_err(Error::from_file(path))?;
        Ok(Replayed { saved_gap: file.claimed_gap().unwrap_or_default(), gap, tolerance: problem.tolerance() })
    })
}

//! The one trait through which the arena knows a problem.

use std::path::PathBuf;

use crate::record::Failure;

/// One instance of a problem, held in memory where no contestant can change it.
pub(crate) trait Case: Sync {
    fn name(&self) -> &str;
    /// What a contestant gets, by path under `input/`.
    fn files(&self) -> &[(PathBuf, Vec<u8>)];
    /// The answer's file under `output/`.
    fn answer_file(&self) -> String;
    fn judge(&self, answer: &str) -> Result<f64, Failure>;

    /// The best possible score, if that can be proven in a moment.
    fn optimum(&self) -> Option<f64> {
        None
    }

    /// Its file or folder under `input/`.
    fn entry(&self) -> PathBuf {
        self.files().first().and_then(|(path, _)| path.iter().next()).map_or(self.name().into(), PathBuf::from)
    }
}

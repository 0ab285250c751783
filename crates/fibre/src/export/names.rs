//! What the files of a design are called.

use std::path::{Path, PathBuf};

/// What follows `NAME` in a file that would otherwise be named like one of the planner's inputs.
pub(crate) const RENAMED: &str = ".design";

/// `NAME.ENDING`, and then `NAME.design.ENDING`.
pub(crate) fn both_paths(folder: &Path, name: &str, ending: &str) -> [PathBuf; 2] {
    ["", RENAMED].map(|mark| folder.join(format!("{name}{mark}.{ending}")))
}

/// The file of a run with this ending, if it has one. Beside a renamed file, the plain name may be the input itself.
pub(crate) fn saved_file(folder: &Path, name: &str, ending: &str) -> Option<PathBuf> {
    both_paths(folder, name, ending).into_iter().rfind(|file| file.exists())
}

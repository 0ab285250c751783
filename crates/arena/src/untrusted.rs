//! Reads a file that a contestant may have put anything in place of.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::process::{open_without_waiting, path_of};
use super::record::Failure;

/// Hundreds of times what a true answer takes.
pub(super) const MAX_BYTES: u64 = 16 << 20;

fn unreadable(error: std::io::Error) -> Failure {
    Failure::new("unreadable", error)
}

/// A plain file that lies within `work`, links followed.
pub(super) fn open_inside(work: &Path, path: &Path) -> Result<File, Failure> {
    let real = path.canonicalize().map_err(|error| match path.is_symlink() {
        true => Failure::new("link-out", "it is a link that leads nowhere"),
        false => Failure::new("missing", error),
    })?;
    let link_out = || Failure::new("link-out", "it is a link out of the trial's folder");
    if !real.starts_with(work) {
        return Err(link_out());
    }
    let not_a_file = || Failure::new("not-a-file", "it is a pipe, a device or a folder");
    let file: File =
        open_without_waiting(&real).map_err(|error| if real.is_file() { unreadable(error) } else { not_a_file() })?;
    if !file.metadata().map_err(unreadable)?.is_file() {
        return Err(not_a_file());
    } else if path_of(&file).is_some_and(|opened| !opened.starts_with(work)) {
        // A running contestant has swapped a folder for a link since the first look.
        return Err(link_out());
    }
    Ok(file)
}

/// The text of such a file.
pub(super) fn read_inside(work: &Path, path: &Path) -> Result<String, Failure> {
    let (file, mut bytes) = (open_inside(work, path)?, Vec::new());
    if file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > MAX_BYTES {
        return Err(Failure::new("too-large", format!("it is larger than {} MB", MAX_BYTES >> 20)));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Failure::new("binary", "it is not text")),
    }
}

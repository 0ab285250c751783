//! What only Linux says of a file.

use std::fs::{self, File, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Opening a pipe would otherwise wait for a writer.
pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(nix::libc::O_NONBLOCK | nix::libc::O_NOFOLLOW).open(path)
}

pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

pub(crate) fn is_executable(found: &Metadata) -> bool {
    found.mode() & 0o100 != 0
}

pub(crate) fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(from.read_link()?, to)
}

/// Visits all that a contestant has below `root`, following no link, and enters the folders for which `visit` says so.
/// A folder that it has locked is opened again. Fails at the end if anything that is still there could not be seen.
pub(crate) fn walk(root: &Path, mut visit: impl FnMut(&Path, &Metadata) -> bool) -> io::Result<()> {
    let (mut waiting, mut outcome) = (vec![root.to_path_buf()], Ok(()));
    while let Some(folder) = waiting.pop() {
        let mut look = || -> io::Result<()> {
            let found = folder.symlink_metadata()?;
            if !found.is_dir() {
                return Ok(());
            } else if found.mode() & 0o700 != 0o700 {
                fs::set_permissions(&folder, Permissions::from_mode(found.mode() | 0o700))?;
            }
            for entry in folder.read_dir()?.collect::<io::Result<Vec<_>>>()? {
                let Ok(found) = entry.metadata() else { continue };
                if visit(&entry.path(), &found) && found.is_dir() {
                    waiting.push(entry.path());
                }
            }
            Ok(())
        };
        match look() {
            Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                outcome = Err(error)
            }
            _ => {}
        }
    }
    outcome
}

/// Where an open file really is.
pub(crate) fn path_of(file: &File) -> Option<PathBuf> {
    fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).ok()
}

/// Unlike the date of the last write, this cannot be set back.
pub(crate) fn last_change(path: &Path) -> Option<SystemTime> {
    let found = path.metadata().ok()?;
    SystemTime::UNIX_EPOCH
        .checked_add(Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?))
}

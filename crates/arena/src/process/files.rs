//! What only Linux says of a file.

use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Opening a pipe would otherwise wait for a writer.
pub(crate) fn open_without_waiting(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(nix::libc::O_NONBLOCK | nix::libc::O_NOFOLLOW).open(path)
}

pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

/// Where an open file really is.
pub(crate) fn path_of(file: &File) -> Option<PathBuf> {
    std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).ok()
}

/// Unlike the date of the last write, this cannot be set back.
pub(crate) fn last_change(path: &Path) -> Option<SystemTime> {
    let found = path.metadata().ok()?;
    SystemTime::UNIX_EPOCH
        .checked_add(Duration::new(found.ctime().try_into().ok()?, found.ctime_nsec().try_into().ok()?))
}

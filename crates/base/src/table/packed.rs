//! The guard on ZIP archives, which may unpack to a thousand times their size.

use std::io::{self, Read, Seek};

use zip::ZipArchive;

/// Opens an archive whose members unpack to at most `max_bytes` in all.
pub fn open_bounded<R: Read + Seek>(reader: R, max_bytes: u64) -> Result<ZipArchive<R>, String> {
    let damaged = |error: &dyn std::fmt::Display| format!("the archive is damaged ({error}); save it again");
    let mut archive = ZipArchive::new(reader).map_err(|error| damaged(&error))?;
    let mut stated = 0u64;
    for index in 0..archive.len() {
        stated = stated.saturating_add(archive.by_index_raw(index).map_err(|error| damaged(&error))?.size());
    }
    if stated > max_bytes {
        return Err(format!("the file unpacks to more than the limit of {} MB", max_bytes >> 20));
    }
    // The sizes are only what the archive says of itself.
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(|error| damaged(&error))?;
        let size = member.size();
        if io::copy(&mut member.take(size + 1), &mut io::sink()).map_err(|error| damaged(&error))? > size {
            return Err(damaged(&"a member is larger than it states"));
        }
    }
    Ok(archive)
}

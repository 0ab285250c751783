//! Files as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// Reads a file as UTF-8, or as the encoding that its byte-order mark names. Every line then ends in `\n`.
pub(crate) fn read_text(path: &Path, max_bytes: u64) -> Result<String, Error> {
    let too_large = || Error::in_file(path, format!("the file is larger than the limit of {} MB", max_bytes >> 20));
    let file = File::open(path).map_err(Error::io("read", path))?;
    let size = file.metadata().map_err(Error::io("read", path))?.len();
    if size > max_bytes {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe states no size.
    if file.take(max_bytes + 1).read_to_end(&mut bytes).map_err(Error::io("read", path))? as u64 > max_bytes {
        return Err(too_large());
    }
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Ok(if text.contains('\n') { text.replace("\r\n", "\n") } else { text.into_owned() }.replace('\r', "\n"))
}

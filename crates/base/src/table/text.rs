//! Files as text.

use std::io::Read;
use std::path::Path;

use super::encoding::Encoding;
use crate::error::Error;
use crate::setting::Setting;
use crate::source::Source;

/// A fault that is nested deeper than this is placed by its line and column alone.
const LONGEST_PLACE: usize = 12;

/// The encoding that the caller chose, if any, and the setting that chooses it.
#[derive(Clone, Copy)]
pub struct Decoding(pub Option<Encoding>, pub Setting);

impl Decoding {
    /// Reads a file in this encoding, or in the one that its byte-order mark names. Every line then ends in `\n`.
    pub fn read(self, path: &Source, max_bytes: u64) -> Result<String, Error> {
        let fix = format!("name the file's encoding with {:#}, such as windows-1252", self.1);
        decode(path, max_bytes, self.0, &fix)
    }
}

/// Reads a file whose format prescribes UTF-8.
pub fn read_text(path: &Source, max_bytes: u64) -> Result<String, Error> {
    decode(path, max_bytes, None, "save the file as UTF-8")
}

fn decode(path: &Source, max_bytes: u64, encoding: Option<Encoding>, fix: &str) -> Result<String, Error> {
    let bytes = read_bytes(path, max_bytes)?;
    let (text, used, is_lossy) = encoding.map_or(encoding_rs::UTF_8, |encoding| encoding.0).decode(&bytes);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    if is_lossy {
        let line = 1 + text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0);
        return Err(Error::at_line(path, line, format!("the text is not {}; {fix}", used.name())));
    }
    Ok(text)
}

fn read_bytes(path: &Source, max_bytes: u64) -> Result<Vec<u8>, Error> {
    let too_large = || Error::in_file(path, format!("the file is larger than the limit of {} MB", max_bytes >> 20));
    let file = path.open().map_err(Error::io("read", path))?;
    let size = path.size().unwrap_or(0);
    if size > max_bytes {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // A pipe states no size.
    if file.take(max_bytes + 1).read_to_end(&mut bytes).map_err(Error::io("read", path))? as u64 > max_bytes {
        return Err(too_large());
    }
    Ok(bytes)
}

/// Parses a file's text as JSON. A fault is named with its line and its place, as in `edges[3].capacity`.
pub fn parse_json<'t, T: serde::Deserialize<'t>>(path: &Path, text: &'t str) -> Result<T, Error> {
    let fault = |place: String, error: &serde_json::Error| {
        let cause = error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "");
        Error::at_line(path, error.line().max(1), format!("{place}{cause} (column {})", error.column()))
    };
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| {
        let is_helpful = (1..=LONGEST_PLACE).contains(&error.path().iter().len());
        fault(if is_helpful { format!("{}: ", error.path()) } else { String::new() }, error.inner())
    })?;
    parser.end().map(|()| value).map_err(|error| fault(String::new(), &error))
}

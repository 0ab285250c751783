//! Printing that survives a closed pipe, where `println!` would panic.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use crate::MovedAside;

use super::settings::with_flags;

/// Writes to stdout. A reader that has gone away is no error.
pub fn result(text: impl Display) -> io::Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write!(stdout, "{text}").and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Writes a line to stderr. If that fails, there is nowhere left to say so.
pub fn remark(line: &str) {
    let _ = writeln!(io::stderr(), "{}", with_flags(line));
}

/// As in `1 tower` and `2 towers`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn warn_of_move(moved: MovedAside) {
    remark(&format!("warning: {moved}"));
}

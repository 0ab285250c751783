//! Cells that are not numbers, and cells in messages.

use rustc_hash::FxHashMap;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// A map layer's attribute, as a spreadsheet would hold it.
pub fn cell_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.trim().into(),
        other => other.to_string(),
    }
}

/// Whether a cell is empty, or holds what spreadsheets, R and databases write for no value.
pub fn is_missing(cell: &str) -> bool {
    ["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// A name without what a reader overlooks: letter case, and whether an accent is a character of its own.
pub fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// The warning for distinct names that look the same.
pub fn lookalikes<'n>(names: impl IntoIterator<Item = &'n str>) -> Option<String> {
    let mut seen = FxHashMap::default();
    let twins = some_of(
        names.into_iter().filter_map(|name| seen.insert(folded(name), name).map(|twin| format!("{twin} and {name}"))),
    );
    (!twins.is_empty())
        .then(|| format!("names that differ only in letter case or Unicode form are kept apart: {twins}"))
}

/// The words of a column's name, in lower case.
pub fn words(name: &str) -> Vec<String> {
    name.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// A tick in a column. An empty cell is no.
pub fn yes_or_no(cell: &str) -> Result<bool, String> {
    match identifier(&cell.trim().to_lowercase()) {
        "yes" | "y" | "true" | "t" | "1" | "x" | "oui" | "vrai" | "ja" | "wahr" => Ok(true),
        "" | "no" | "n" | "false" | "f" | "0" | "-" | "non" | "faux" | "nein" | "falsch" => Ok(false),
        _ => Err(format!("{} is neither yes nor no", quoted(cell))),
    }
}

/// A user's text, quoted and cut short, for a message.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let shown: String = text.chars().take(SHOWN).flat_map(char::escape_debug).collect();
    format!("'{shown}{}'", if text.chars().nth(SHOWN).is_some() { "..." } else { "" })
}

/// The first few of a list, for a message.
pub fn some_of(items: impl IntoIterator<Item: std::fmt::Display>) -> String {
    const SHOWN: usize = 20;
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    let shown = shown.join(", ").replace(char::is_control, " ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A name or id. A spreadsheet may have turned `12` into `12.0`.
pub fn identifier(cell: &str) -> &str {
    let whole = cell.strip_suffix(".0").or(cell.strip_suffix(",0"));
    whole.filter(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or(cell)
}

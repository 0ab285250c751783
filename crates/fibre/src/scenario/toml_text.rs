//! TOML as people type it: each key with its line, and the fix for a line that is no TOML.

use rustc_hash::FxHashMap;
use toml::de::{DeTable, DeValue};

use crate::table::{decimal, quoted};

/// A line, from 1, and what is wrong there.
pub(crate) type Mistake = (usize, String);

/// One key with its value.
pub(crate) struct Entry<'t> {
    pub line: usize,
    pub key: &'t str,
    pub value: &'t DeValue<'t>,
}

impl Entry<'_> {
    /// In lower case, and without spaces round any `=`.
    pub fn name(&self) -> String {
        self.key.split('=').map(str::trim).collect::<Vec<_>>().join("=").to_lowercase()
    }

    pub fn refuse<T>(&self, cause: impl std::fmt::Display) -> Result<T, Mistake> {
        Err((self.line, format!("{} {cause}", quoted(self.key))))
    }
}

/// Where each line of a text starts.
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Lines {
        Lines([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset)
    }

    /// `usual_fix` is for a fault that has no fix of its own.
    pub fn parse<'t>(&self, text: &'t str, usual_fix: &str) -> Result<DeTable<'t>, Mistake> {
        DeTable::parse(text).map(toml::Spanned::into_inner).map_err(|error| {
            let (line, fault) = (self.at(error.span().map_or(0, |span| span.start)), error.message().trim());
            let fix = advise(text.lines().nth(line - 1).unwrap_or(""), fault);
            (line, fix.unwrap_or_else(|| format!("{fault}; {usual_fix}")))
        })
    }

    /// In the file's order. Keys that differ only in letter case or spaces are duplicates.
    pub fn entries<'t>(&self, table: &'t DeTable<'t>) -> Result<Vec<Entry<'t>>, Mistake> {
        let mut pairs: Vec<_> = table.iter().collect();
        pairs.sort_by_key(|(key, _)| key.span().start);
        let (mut seen, mut entries) = (FxHashMap::default(), Vec::new());
        for (key, value) in pairs {
            let entry = Entry { line: self.at(key.span().start), key: key.get_ref().trim(), value: value.get_ref() };
            if let Some(first) = seen.insert(entry.name(), entry.line) {
                return entry.refuse(format!("is a duplicate of the key on line {first}; keep one"));
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    pub fn table<'t>(&self, entry: &Entry<'t>) -> Result<Vec<Entry<'t>>, Mistake> {
        match entry.value {
            DeValue::Table(table) => self.entries(table),
            _ => {
                entry.refuse(format!("must be a table; write [{}] on a line of its own, above its keys", entry.name()))
            }
        }
    }
}

/// The fix for a line that is not TOML, if its fault is a usual one.
fn advise(line: &str, fault: &str) -> Option<String> {
    let line = line.split('#').next().unwrap_or(line).trim_ascii();
    // A price book's rule has an `=` in its key, and a scenario's may have one in its value.
    let is_rule = line.starts_with(['"', '\''])
        || line.split_once('=').is_some_and(|(key, rest)| !key.ends_with(' ') && rest.contains('='));
    let parts = if is_rule { line.rsplit_once('=') } else { line.split_once('=') };
    let (key, value) = parts.map_or((line, ""), |(key, value)| (key.trim(), value.trim()));
    let is_bare = |word: &str| !word.starts_with(['"', '\'']) && decimal(word).is_none();
    Some(if fault.contains("duplicate") {
        format!("{} is a duplicate of one above; keep one", quoted(key.trim_matches('"')))
    } else if line.contains(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']) {
        format!(
            "the quotes are curly; type plain ones, as in {}",
            line.replace(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}'], "\"")
        )
    } else if line.contains(|sign: char| sign.is_whitespace() && !sign.is_ascii()) {
        "a space here is a non-breaking one, as in text from a web page; type plain spaces".into()
    } else if !line.is_empty() && !line.contains('=') && !line.starts_with('[') {
        format!("{} is neither KEY = VALUE nor a [table]; add the =, or start a comment with #", quoted(line))
    } else if key.contains('=') && !key.starts_with(['"', '\'']) {
        format!("a rule needs quotes; write \"{key}\" = {value}")
    } else if value.contains(',') && decimal(value).is_some() {
        format!("{} has a comma; write decimals with a point and thousands without a mark: 1.2 or 1200", quoted(value))
    } else if value.contains('\\') {
        format!("a backslash between double quotes starts an escape; write {key} = '{}'", value.trim_matches('"'))
    } else if let Some(list) = value
        .strip_prefix('[')
        .and_then(|list| list.strip_suffix(']'))
        .filter(|list| list.split(',').any(|item| is_bare(item.trim())))
    {
        let items: Vec<String> = list.split(',').map(|item| format!("\"{}\"", item.trim().trim_matches('"'))).collect();
        format!("text needs quotes; write {key} = [{}]", items.join(", "))
    } else if value.starts_with(|sign: char| sign.is_alphabetic() || "./".contains(sign)) && is_bare(value) {
        format!("text needs quotes; write {key} = \"{value}\"")
    } else {
        return None;
    })
}

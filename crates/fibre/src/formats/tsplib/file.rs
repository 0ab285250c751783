//! A file cut into its `KEY : value` lines and its sections.

use std::collections::HashMap;
use std::path::Path;

use super::keys;
use crate::error::Error;
use crate::table::{WholeNumbers, decimal, quoted};

/// More doubtful lines than this are not listed.
const MAX_WARNINGS: usize = 10;

type NodeRows<const N: usize> = Vec<(usize, [f64; N])>;

pub(super) struct File<'t> {
    pub path: &'t Path,
    /// Each value or section under its name, with the line where it starts.
    pub parts: HashMap<String, (usize, &'t str)>,
    pub warnings: Vec<String>,
    /// The first key that cannot be honoured.
    pub unsupported: Option<Error>,
}

impl<'t> File<'t> {
    pub fn split(path: &'t Path, text: &'t str) -> Result<File<'t>, Error> {
        let mut file = File { path, parts: HashMap::new(), warnings: Vec::new(), unsupported: None };
        // Its name, its line and the offset of its text.
        let mut open_section: Option<(String, usize, usize)> = None;
        let mut end = 0;
        for (line, content) in (1..).zip(text.split_inclusive('\n')) {
            let trimmed = content.trim();
            end += content.len();
            if !trimmed.starts_with(char::is_alphabetic) {
                continue;
            }
            let assigned = trimmed.split_once([':', '=']);
            let (key, value) = assigned.or_else(|| trimmed.split_once(char::is_whitespace)).unwrap_or((trimmed, ""));
            let (key, start) = (key.trim().to_uppercase(), end - content.len());
            let is_section = key.ends_with("_SECTION");
            if open_section.is_some() && assigned.is_none() && !is_section && !keys::is_read(&key) {
                continue;
            }
            if let Some((name, line, body)) = open_section.take() {
                file.parts.insert(name, (line, &text[body..start]));
            }
            if key == "EOF" {
                break;
            }
            match keys::examine(&key, value, assigned.is_some()) {
                Ok(warning) => warning.into_iter().for_each(|warning| file.warn(line, &warning)),
                Err(cause) => _ = file.unsupported.get_or_insert_with(|| Error::at_line(path, line, cause)),
            }
            if is_section && file.parts.contains_key(&key) {
                return Err(Error::at_line(path, line, format!("a second {key}; keep one")));
            } else if is_section {
                open_section = Some((key, line, start + content.trim_end().len() - value.len()));
            } else if keys::is_read(&key)
                && let Some((earlier, other)) = file.parts.insert(key.clone(), (line, value.trim()))
                && other != value.trim()
            {
                file.warn(line, &format!("this {key} replaces the one on line {earlier}"));
            }
        }
        file.parts.extend(open_section.map(|(name, line, body)| (name, (line, &text[body..]))));
        Ok(file)
    }

    pub fn warn(&mut self, line: usize, warning: &str) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(format!("line {line}: {warning}"));
        }
    }

    /// Where a key or a section starts, if the file has it.
    pub fn line_of(&self, key: &str) -> Option<usize> {
        self.parts.get(key).map(|&(line, _)| line)
    }

    /// A key's first word, in capitals. Some published files follow it with a remark.
    pub fn word(&self, key: &str) -> Option<(usize, String)> {
        self.parts.get(key).map(|&(line, value)| (line, value.split_whitespace().next().unwrap_or("").to_uppercase()))
    }

    pub fn count(&self, key: &str) -> Result<Option<(usize, usize)>, Error> {
        let Some(&(line, value)) = self.parts.get(key) else { return Ok(None) };
        let count = WholeNumbers::default()
            .read(value)
            .map_err(|cause| Error::at_line(self.path, line, format!("{key}: {cause}")))?;
        Ok(Some((line, count as usize)))
    }

    /// A section's filled lines, with their numbers.
    pub fn lines(&self, section: &str) -> impl Iterator<Item = (usize, &'t str)> {
        let (line, body) = self.parts.get(section).copied().unwrap_or((0, ""));
        (line..).zip(body.lines()).filter(|(_, content)| !content.trim().is_empty() && !content.trim().starts_with('#'))
    }

    pub fn node(&self, line: usize, cell: &str, sites: usize) -> Result<usize, Error> {
        let node = decimal(cell).filter(|node| node.fract() == 0.0 && (1.0..=sites as f64).contains(node));
        node.map(|node| node as usize - 1).ok_or_else(|| {
            Error::at_line(self.path, line, format!("{} is not a node; nodes are numbered 1 to {sites}", quoted(cell)))
        })
    }

    /// A section with one line per node: each node's line and its `N` numbers.
    pub fn per_node<const N: usize>(&self, section: &str, sites: usize) -> Result<Option<NodeRows<N>>, Error> {
        let Some(&(start, _)) = self.parts.get(section) else { return Ok(None) };
        let mut rows = vec![None; sites];
        for (line, content) in self.lines(section) {
            let fault = |cause: String| Error::at_line(self.path, line, cause);
            let mut cells = content.split_whitespace();
            let node = self.node(line, cells.next().unwrap_or(""), sites)?;
            let numbers =
                cells.map(|cell| decimal(cell).ok_or_else(|| fault(format!("{} is not a number", quoted(cell)))));
            let numbers = numbers.collect::<Result<Vec<f64>, Error>>()?.try_into();
            let numbers =
                numbers.map_err(|_| fault(format!("a line of {section} is a node and {N} more number(s)")))?;
            if rows[node].replace((line, numbers)).is_some() {
                return Err(fault(format!("node {} is listed twice in {section}", node + 1)));
            }
        }
        match rows.iter().position(Option::is_none) {
            Some(node) => {
                Err(Error::at_line(self.path, start, format!("{section} lacks node {} of {sites}", node + 1)))
            }
            None => Ok(Some(rows.into_iter().flatten().collect())),
        }
    }
}

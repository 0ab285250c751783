//! The values of keys and credentials, and masking them in all that is kept.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use memchr::memmem;
use serde_json::Value;

use super::process::{open_without_waiting, walk};

/// A shorter value turns up in answers by chance, so it is masked only in a variable that is named like a secret.
const LEAST_LENGTH: usize = 8;
const LEAST_NAMED_LENGTH: usize = 4;
/// A text in a credential that is this long is masked even if it looks like a word.
const TOKEN_LENGTH: usize = 20;
/// A contestant can rewrite its credentials, and each secret costs a pass over all that it leaves.
const MAX_SECRETS: usize = 1000;
const CHUNK_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Secrets(RwLock<Vec<String>>);

pub(super) fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    ["key", "token", "secret", "password", "passwd", "credential"].iter().any(|word| {
        // MAX_TOKENS is a setting.
        name.contains(word) && !name.ends_with("tokens")
    })
}

impl Secrets {
    fn add(&self, value: &str, least: usize) {
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        for line in value.lines().map(str::trim).filter(|line| line.len() >= least) {
            // Agents print their events as JSON.
            let quoted = Value::from(line).to_string();
            for form in [line, &quoted[1..quoted.len() - 1]] {
                if known.len() < MAX_SECRETS && !known.iter().any(|other| other == form) {
                    known.push(form.into());
                }
            }
        }
    }

    pub fn add_variable(&self, name: &str, value: &str) {
        self.add(value, if is_secret_name(name) { LEAST_NAMED_LENGTH } else { LEAST_LENGTH });
    }

    /// The user and password in a proxy's address.
    pub fn add_address(&self, address: &str) {
        if let Some((account, _)) = address.rsplit("://").next().unwrap_or_default().rsplit_once('@') {
            self.add(account, LEAST_NAMED_LENGTH);
        }
    }

    /// The texts of a JSON file, or else the words of any other but for the names of variables.
    pub fn add_file(&self, text: &str) {
        if let Ok(json @ (Value::Object(_) | Value::Array(_))) = text.parse() {
            return self.add_json("", &json);
        }
        for word in text.split(|letter: char| letter.is_whitespace() || "\"'=,".contains(letter)) {
            if !text.contains(&format!("{word}=")) || !is_secret_name(word) {
                self.add(word, LEAST_LENGTH);
            }
        }
    }

    fn add_json(&self, key: &str, value: &Value) {
        match value {
            Value::Object(entries) => entries.iter().for_each(|(key, value)| self.add_json(key, value)),
            Value::Array(values) => values.iter().for_each(|value| self.add_json(key, value)),
            Value::String(text) => {
                let is_token = is_secret_name(key) || text.contains(char::is_numeric);
                self.add(text, if is_token { LEAST_LENGTH } else { TOKEN_LENGTH });
            }
            _ => {}
        }
    }

    /// Overwrites each secret with as many stars, so that a binary file keeps its layout. Says whether there was any.
    pub fn mask(&self, bytes: &mut [u8]) -> bool {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        // All are found first, since one may be a part of another.
        let places = |secret: &String| -> Vec<_> {
            memmem::find_iter(bytes, secret).map(|start| start..start + secret.len()).collect()
        };
        let found: Vec<_> = known.iter().flat_map(places).collect();
        for place in &found {
            bytes[place.clone()].fill(b'*');
        }
        !found.is_empty()
    }

    fn longest(&self) -> usize {
        self.0.read().unwrap_or_else(PoisonError::into_inner).iter().map(String::len).max().unwrap_or(0)
    }

    fn copy_masked(&self, from: &mut File, to: &mut impl Write) -> io::Result<bool> {
        let (mut chunk, mut has_any, longest) = (Vec::new(), false, self.longest());
        while Read::take(&mut *from, CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
            has_any |= self.mask(&mut chunk);
            // The end may be the start of a secret.
            let settled = chunk.len().saturating_sub(longest);
            to.write_all(&chunk[..settled])?;
            chunk.drain(..settled);
        }
        to.write_all(&chunk).map(|()| has_any)
    }

    /// A new file takes the place of the old, which may be a hard link to the user's own.
    fn mask_file(&self, path: &Path) -> io::Result<()> {
        if self.copy_masked(&mut open_without_waiting(path)?, &mut io::sink())? {
            let mut masked = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
            self.copy_masked(&mut open_without_waiting(path)?, &mut masked)?;
            masked.as_file().set_permissions(path.metadata()?.permissions())?;
            masked.persist(path)?;
        }
        Ok(())
    }

    /// Masks every file of a trial that has ended. One that cannot be masked is not kept.
    pub fn mask_folder(&self, folder: &Path) {
        if self.longest() == 0 {
            return;
        }

        _ = walk(folder, |path, found| {
            if found.is_file() && self.mask_file(path).is_err() {
                _ = fs::remove_file(path);
            }
            true
        });
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_across_chunks_and_a_linked_original_stays() {
        let (secrets, folder) = (Secrets::default(), tempfile::tempdir().unwrap());
        secrets.add_file("SOME_API_KEY='abcd-1234-efgh'\n");
        let padding = ".".repeat(CHUNK_BYTES as usize - 20);
        let text = format!("{padding}SOME_API_KEY=abcd-1234-efgh!");
        let [original, trial] = ["original", "trial"].map(|name| folder.path().join(name));
        fs::write(&original, &text).unwrap();
        fs::create_dir(&trial).unwrap();
        fs::hard_link(&original, trial.join("link")).unwrap();
        secrets.mask_folder(&trial);
        assert!(fs::read_to_string(trial.join("link")).unwrap() == format!("{padding}SOME_API_KEY=**************!"));
        assert!(fs::read_to_string(original).unwrap() == text);
    }
}

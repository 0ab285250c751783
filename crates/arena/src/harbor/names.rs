//! A condition's name inside a task's name, which Harbor limits to letters, digits and `._-`.

use crate::record::slug;
use crate::task_kind::TaskKind;

const ORGANISATION: &str = "ringwright/";
/// A name of release 1 with more dashes than this is not guessed at.
const MAX_GUESSED_DASHES: usize = 6;

/// Any other byte becomes a dot and two hexadecimal digits.
pub(super) fn task_name(kind: TaskKind, condition: &str) -> String {
    let escaped = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"_-".contains(&byte) {
            char::from(byte).into()
        } else {
            format!(".{byte:02X}")
        }
    };
    format!("{ORGANISATION}{}.{}", kind.name(), condition.bytes().map(escaped).collect::<String>())
}

/// Nothing if the task is not one of ours.
pub(super) fn condition_of(task_name: &str) -> Option<String> {
    let (_, name) = task_name.strip_prefix(ORGANISATION)?.split_once('.')?;
    let mut parts = name.split('.');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let Some(byte) = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) else {
            return Some(name.into());
        };
        bytes.extend([byte].into_iter().chain(part[2..].bytes()));
    }
    Some(unslugged(name).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into()))
}

/// Release 1 wrote a [`slug`], whose digest tells whether a guess at the name is right.
fn unslugged(name: &str) -> Option<String> {
    let words: Vec<&str> = name.rsplit_once('_')?.0.split('-').collect();
    let mut guesses = vec![words[0].to_string()];
    for word in words.get(1..).filter(|rest| rest.len() <= MAX_GUESSED_DASHES)? {
        guesses = guesses
            .iter()
            .flat_map(|start| ["-", "_", " ", "."].map(|joint| format!("{start}{joint}{word}")))
            .collect();
    }
    let cased = |guess: String| {
        let capitalised = guess.chars().take(1).flat_map(char::to_uppercase).chain(guess.chars().skip(1)).collect();
        [guess.to_uppercase(), capitalised, guess]
    };
    guesses.into_iter().flat_map(cased).find(|guess| guess != name && slug(guess) == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_comes_back_under_its_own_name() {
        for name in ["base", "with_hint", "Hint 2.5 %", "été", "a_123456", "."] {
            assert_eq!(condition_of(&task_name(TaskKind::Fibre, name)).unwrap(), name);
        }
        for name in ["base", "with_hint", "Long run-time"] {
            assert_eq!(condition_of(&format!("ringwright/fibre.{}", slug(name))).unwrap(), name);
        }
        assert_eq!(condition_of("other/route.1"), None);
    }
}

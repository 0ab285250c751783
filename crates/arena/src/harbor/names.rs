//! A condition's name, and a task's in its suite, inside a task's name, which Harbor limits to letters, digits and `._-`.

use crate::record::slug;
use crate::task_kind::TaskKind;

const ORGANISATION: &str = "ringwright/";
/// A name of release 1 with more dashes than this is not guessed at.
const MAX_GUESSED_DASHES: usize = 6;

/// Any other byte becomes a dot and two hexadecimal digits.
pub(super) fn task_name(kind: TaskKind, name: &str, condition: &str) -> String {
    let escaped = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"_-".contains(&byte) {
            char::from(byte).into()
        } else {
            format!(".{byte:02X}")
        }
    };
    let joint = if name.is_empty() { "" } else { "-" };
    format!("{ORGANISATION}{}{joint}{name}.{}", kind.name(), condition.bytes().map(escaped).collect::<String>())
}

/// Its name in our suite, which is empty for a plan of one task. Anyone else's task keeps its own.
pub(super) fn task_of(task_name: &str) -> &str {
    match task_name.strip_prefix(ORGANISATION).and_then(|name| name.split_once('.')) {
        Some((kind, _)) => kind.split_once('-').map_or("", |(_, name)| name),
        None => task_name,
    }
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
            assert_eq!(condition_of(&task_name(TaskKind::Fibre, "", name)).unwrap(), name);
        }
        for name in ["base", "with_hint", "Long run-time"] {
            assert_eq!(condition_of(&format!("ringwright/fibre.{}", slug(name))).unwrap(), name);
        }
        assert_eq!(
            ["", "big-city"].map(|name| task_of(&task_name(TaskKind::Build, name, "a-b")).to_string()),
            ["", "big-city"]
        );
        assert_eq!(condition_of("other/route.1"), None);
    }
}

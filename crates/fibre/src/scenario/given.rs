//! The value of a key, as it arrives.

use serde::Deserialize;

use crate::source::Source;

/// A value as a front end has it, before its key gives it a meaning.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "toml::Value")]
pub enum Given {
    /// Text, or a number as text.
    Text(String),
    /// True or false.
    Switch(bool),
    /// A path that need not be text, or bytes.
    Source(Source),
    /// Several values. With none, the key is back at its default.
    List(Vec<Given>),
}

impl From<toml::Value> for Given {
    fn from(value: toml::Value) -> Given {
        match value {
            toml::Value::String(text) => Given::Text(text),
            toml::Value::Boolean(is_on) => Given::Switch(is_on),
            toml::Value::Array(items) => Given::List(items.into_iter().map(Given::from).collect()),
            // As in `ports = { north = 8 }`.
            toml::Value::Table(pairs) => Given::List(
                pairs
                    .iter()
                    .map(|(key, value)| {
                        Given::Text(format!("{key}={}", value.as_str().map_or_else(|| value.to_string(), String::from)))
                    })
                    .collect(),
            ),
            other => Given::Text(other.to_string()),
        }
    }
}

impl Given {
    /// A list of texts as one, with commas between them.
    pub(super) fn joined(self) -> Given {
        let Given::List(items) = &self else { return self };
        let text = |item: &Given| if let Given::Text(text) = item.clone().joined() { Some(text) } else { None };
        items.iter().map(text).collect::<Option<Vec<_>>>().map_or(self.clone(), |parts| Given::Text(parts.join(",")))
    }
}

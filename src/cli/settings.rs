//! The settings that the library's messages name, as flags.

use std::sync::OnceLock;

use clap::Command;
use serde_json::Value;

use crate::Setting;

/// Makes the whole command, whose flags know the names of their values.
pub static PROGRAM: OnceLock<fn() -> Command> = OnceLock::new();

/// What stands for the value of a flag, in the first command that has it.
fn value_name(command: &Command, long: &str) -> Option<String> {
    let own = command.get_arguments().find(|arg| arg.get_long() == Some(long));
    let own = own.and_then(|arg| Some(arg.get_value_names()?.first()?.to_string()));
    own.or_else(|| command.get_subcommands().find_map(|inner| value_name(inner, long)))
}

/// A message of the library, in the terms of the command line.
pub fn with_flags(message: impl ToString) -> String {
    Setting::reword(&message.to_string(), |key, is_wanted| {
        let long = key.replace('_', "-");
        match is_wanted.then(|| value_name(&PROGRAM.get()?(), &long)).flatten() {
            Some(value) => format!("--{long} {}", value.split([',', '|']).next().unwrap_or_default()),
            None => format!("--{long}"),
        }
    })
}

/// The same for every text in a result.
pub fn json_with_flags(json: Value) -> Value {
    match json {
        Value::String(text) => with_flags(text).into(),
        Value::Array(items) => items.into_iter().map(json_with_flags).collect(),
        Value::Object(pairs) => pairs.into_iter().map(|(key, value)| (key, json_with_flags(value))).collect(),
        other => other,
    }
}

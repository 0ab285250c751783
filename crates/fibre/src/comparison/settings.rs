//! The settings and inputs in which two designs differ.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::alteration::{Alteration, Subject};
use super::words::a_few;
use crate::anytime::Provenance;
use crate::table::cell_text;

/// The digest of the streets is of their ducts as priced, and split where sites join. Of the settings, these leave it
/// as it is.
const APART_FROM_STREETS: [&str; 10] = [
    "rules",
    "max_outage",
    "separation",
    "same_hub",
    "survive_hub_loss",
    "accept",
    "on_loop",
    "ports",
    "max_loop_length",
    "max_reach",
];
/// The inputs that no other line tells of.
const INPUTS: [(&str, &str); 3] = [
    ("existing_ducts", "The existing ducts differ"),
    ("avoided_areas", "The areas to avoid differ"),
    ("locks", "The locked cables differ"),
];

#[derive(Default)]
pub(super) struct Settings {
    /// Each design's value, or null. The parts of a table go by keys such as `prices.trench.default`.
    pub values: BTreeMap<String, [Value; 2]>,
    /// The keys of the scenario that those belong to.
    pub keys: Vec<String>,
    inputs: Vec<&'static str>,
}

impl Settings {
    pub fn between(a: &Provenance, b: &Provenance) -> Settings {
        let mut settings = Settings::default();
        for key in a.settings.keys().chain(b.settings.keys()).collect::<BTreeSet<_>>() {
            let values = [a, b].map(|made_with| made_with.settings.get(key).unwrap_or(&Value::Null));
            if values[0] != values[1] {
                settings.keys.push(key.clone());
                settings.add(key.clone(), values);
            }
        }
        let differs = |input: &str| a.inputs.get(input) != b.inputs.get(input);
        settings.inputs.extend(INPUTS.into_iter().filter(|(input, _)| differs(input)).map(|(_, what)| what));
        let is_explained = differs("sites")
            || differs("existing_ducts")
            || differs("avoided_areas")
            || settings.keys.iter().any(|key| !APART_FROM_STREETS.contains(&&**key));
        if differs("street_ducts") && !is_explained {
            settings.inputs.push("The streets differ");
        }
        settings
    }

    fn add(&mut self, key: String, values: [&Value; 2]) {
        if let [Some(a), Some(b)] = values.map(table_of)
            && a != b
        {
            for part in a.keys().chain(b.keys()).collect::<BTreeSet<_>>() {
                // A trench rule without a price forbids its streets.
                let forbidden = Value::from("forbidden");
                let values = [&a, &b].map(|table| match table.get(part) {
                    Some(Value::Null) if key == "prices.trench.rules" => &forbidden,
                    value => value.copied().unwrap_or(&Value::Null),
                });
                self.add(format!("{key}.{part}"), values);
            }
        } else if values[0] != values[1] {
            self.values.insert(key, values.map(Value::clone));
        }
    }

    /// Whether the same thing may cost something else.
    pub fn have_other_prices(&self) -> bool {
        let is_price = |key: &String| key.starts_with("prices") && !key.starts_with("prices.optics");
        self.values.keys().any(|key| is_price(key) || key == "cost_rules")
    }

    pub fn alterations(&self) -> Vec<Alteration> {
        let setting = |(key, [a, b]): (&String, &[Value; 2])| match (in_words(a), in_words(b)) {
            (was, is) if was == is => format!("{key} differs"),
            (was, is) => format!("{key} was {was}, and is {is}"),
        };
        let all = self.values.iter().map(setting).chain(self.inputs.iter().map(|&what| what.into()));
        all.map(|what| Alteration::new(Subject::Setting, what)).collect()
    }
}

/// An object, or a list of pairs such as a price book's cables.
fn table_of(value: &Value) -> Option<BTreeMap<String, &Value>> {
    match value {
        Value::Object(object) => Some(object.iter().map(|(key, value)| (key.clone(), value)).collect()),
        Value::Array(items) => items
            .iter()
            .map(|item| match &item.as_array()?[..] {
                [key, value] => Some((cell_text(key), value)),
                _ => None,
            })
            .collect(),
        _ => None,
    }
}

fn in_words(value: &Value) -> String {
    match value {
        Value::Null => "not set".into(),
        Value::Bool(is_on) => if *is_on { "on" } else { "off" }.into(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::String(text) => text.clone(),
        Value::Array(items) => a_few(items.iter().map(in_words)),
        Value::Object(table) if table.values().any(Value::is_object) => "set".into(),
        Value::Object(table) => a_few(table.iter().map(|(key, value)| format!("{key}={}", in_words(value)))),
    }
}

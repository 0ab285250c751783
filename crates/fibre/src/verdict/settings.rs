//! The settings that a design carries: in its own label, or in the record beside it.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::Value;

use crate::anytime::{Provenance, recorded};
use crate::export::{Label, RENAMED, SITE_ORDER};
use crate::formats::upgrade_record;
use crate::gis::{is_layer, read_metadata};
use crate::instance::Instance;
use crate::problem::{Goal, Rules};
use crate::provenance::{COST_COLUMN, matrix, provenance, reading_keys};
use crate::run::RECORD;
use crate::scenario::{Given, Scenario};
use crate::setting::Setting;
use crate::source::Source;
use crate::table::cell_text;

/// The names that the run of a design may have had, the likeliest first.
pub(super) fn run_names(design: &Source) -> impl Iterator<Item = &str> {
    let stem = design.on_disk().and_then(|path| path.file_stem()?.to_str());
    [stem, stem.and_then(|stem| stem.strip_suffix(".trench").or(stem.strip_suffix(RENAMED)))].into_iter().flatten()
}

/// With the file that says so.
pub(super) fn made_with(design: &Source) -> Option<(Provenance, PathBuf)> {
    let label = if is_layer(design) { read_metadata(design).and_then(|text| Label::parse(&text)) } else { None };
    let (made_with, file) = match label {
        Some(label) => (label.made_with, design.to_path_buf()),
        None => run_names(design).find_map(|name| {
            let record = design.with_file_name(format!("{name}.{RECORD}"));
            Some((recorded(&record, design)?.made_with, record))
        })?,
    };
    Some((Provenance { reading_keys: reading_keys(), ..made_with }, file))
}

/// How the settings and inputs that a design was made with differ from the instance's, in words, if they are known to.
pub(super) fn made_otherwise(instance: &Instance, design: &Source) -> Option<String> {
    let (mut then, mut now) = (made_with(design)?.0, provenance(instance));
    let digest = std::cell::OnceCell::new();
    upgrade_record(&mut then, &now, instance, || digest.get_or_init(|| matrix(instance)));
    for side in [&mut then, &mut now] {
        // Release 2 had this way to search, which was no setting of a check.
        side.settings.remove("diverse");
        if is_layer(design) {
            side.inputs.remove(SITE_ORDER);
        }
    }
    let short = |side: &Provenance, key: &str| match side.settings.get(key) {
        None => Some("not set".into()),
        Some(Value::Array(items)) if items.len() <= 10 => {
            Some(items.iter().map(cell_text).collect::<Vec<_>>().join(","))
        }
        Some(Value::Array(_) | Value::Object(_)) => None,
        Some(value) => Some(cell_text(value)),
    };
    let mut words = then.difference(&now)?;
    for key in then.other_settings(&now) {
        if let (Ok(known), Some(then), Some(now)) = (Scenario::key(key), short(&then, key), short(&now, key)) {
            let _ = write!(words, "; {} was {then}, and is now {now}", Setting::Key(known.name));
        }
    }
    Some(words)
}

/// A label's prices as the book that they came from.
pub(super) fn price_book(prices: &Value) -> Source {
    let mut book = format!("currency = {}\nfibres_per_tower = {}\n", prices["currency"], prices["fibres_per_tower"]);
    if let Some(percent) = prices.get("spare_percent") {
        let _ = writeln!(book, "spare_percent = {percent}");
    }
    let pairs = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let trench = &prices["trench"];
    let _ = writeln!(book, "[trench]\ndefault = {}\ndrop = {}", trench["default"], trench["drop"]);
    if let Some(price) = trench.get("crossing") {
        let _ = writeln!(book, "crossing = {price}");
    }
    for rule in pairs(&trench["rules"]) {
        let price = if rule[1].is_null() { "forbidden".into() } else { rule[1].clone() };
        let _ = writeln!(book, "{} = {price}", rule[0]);
    }
    for (index, size) in pairs(&prices["cable"]).iter().enumerate() {
        let _ = writeln!(book, "{}{} = {}", if index == 0 { "[cable]\n" } else { "" }, size[0], size[1]);
    }
    book += "[bill]\n";
    for line in pairs(&prices["bill"]) {
        for (basis, price) in line[1].as_object().into_iter().flatten() {
            let _ = writeln!(book, "{} = {{ {} = {price} }}", line[0], Value::from(&**basis));
        }
    }
    for table in ["equipment", "optics", "downtime"] {
        let _ = writeln!(book, "[{table}]");
        for (key, amount) in prices[table].as_object().into_iter().flatten().filter(|(_, amount)| !amount.is_null()) {
            let _ = writeln!(book, "{} = {amount}", Value::from(&**key));
        }
    }
    Source::bytes("the design's prices.toml", book)
}

fn given(value: &Value) -> Given {
    match value {
        Value::Array(items) => Given::List(items.iter().map(given).collect()),
        Value::Object(pairs) => {
            Given::List(pairs.iter().map(|(key, value)| Given::Text(format!("{key}={value}"))).collect())
        }
        Value::String(text) => Given::Text(text.clone()),
        other => Given::Text(other.to_string()),
    }
}

/// The scenario of these settings, which names no file. Any that cannot be read are left out, and a check then warns
/// that they differ.
pub(super) fn scenario_of(made_with: &Provenance) -> Scenario {
    // Release 2 did not name its defaults.
    let mut scenario = Scenario { defaults: Some(2), ..Scenario::default() };
    if !made_with.settings.contains_key("prices") {
        scenario.objective = Some(Goal::Cable);
    }
    let scale = made_with.settings.get("scale").and_then(Value::as_f64).unwrap_or(1.0);
    for (name, value) in &made_with.settings {
        match &**name {
            "rules" => {
                let Ok(Rules { set, max_loop, max_chain, loops_per_hub }) = serde_json::from_value(value.clone())
                else {
                    continue;
                };
                scenario = Scenario {
                    rules: Some(set),
                    max_loop: Some(max_loop),
                    max_chain: Some(max_chain),
                    loops_per_hub,
                    ..scenario
                };
            }
            // The weights of a Steiner graph are its prices.
            "prices" if made_with.inputs.contains_key("graph") => {}
            "prices" => scenario.prices = Some(price_book(value)),
            "max_loop_length" => scenario.max_loop_length = value.as_f64().map(|length| length / scale),
            "max_reach" => scenario.max_reach = value.as_f64().map(|length| length / scale),
            "cost_rules" => {
                for rule in value.as_array().into_iter().flatten().filter_map(Value::as_str) {
                    match rule.strip_prefix(COST_COLUMN) {
                        Some(column) => scenario.cost_column = Some(column.into()),
                        None => scenario.cost.extend(rule.parse()),
                    }
                }
            }
            _ => {
                // A design from elsewhere must not choose the files that are read.
                if let Some(key) = Scenario::key(name).ok().filter(|key| !key.is_source) {
                    scenario.set(key, given(value)).ok();
                }
            }
        }
    }
    scenario
}

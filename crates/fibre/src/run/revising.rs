//! What a run needs to know of the design that it revises.

use std::io::Read;

use serde_json::Value;

use crate::anytime::{Provenance, resolved};
use crate::error::Error;
use crate::instance::Instance;
use crate::provenance::provenance;
use crate::solve::News;
use crate::source::Source;

/// The settings that can only take choices away. Where they break nothing, a change in them is no reason to look further.
const ONLY_BINDING: [&str; 7] = ["forbid", "cost_rules", "put", "apart", "freeze", "dig", "on_loop"];

/// A design that is revised in its own folder would be replaced, so the run keeps a copy among its inputs.
pub(super) fn keep_copy(instance: &mut Instance) -> Result<(), Error> {
    let scenario = &mut instance.scenario;
    let Some((file, out)) = scenario.revise.as_ref().zip(scenario.out.as_ref()) else { return Ok(()) };
    if file.on_disk().is_some_and(|path| resolved(path).parent() == Some(&resolved(out))) {
        let mut bytes = Vec::new();
        file.open().and_then(|mut stream| stream.read_to_end(&mut bytes)).map_err(Error::io("read", file))?;
        scenario.revise = Some(Source::bytes(format!("revised.{}", file.ending()), bytes));
    }
    Ok(())
}

/// The settings that decide which design is best.
fn terms(made_with: &Provenance) -> impl PartialEq {
    let mut settings = made_with.settings.clone();
    let only_reads = |key: &str| made_with.reading_keys.contains(&key) && key != "crossing";
    settings.retain(|key, _| !ONLY_BINDING.contains(&&**key) && !only_reads(key));
    if let Some(Value::Array(rules)) = settings.get_mut("prices").and_then(|book| book.pointer_mut("/trench/rules")) {
        rules.retain(|rule| !rule[1].is_null());
    }
    (settings, made_with.inputs.contains_key("existing_ducts"))
}

/// What has changed since the revised design was made, as far as its label says.
pub(super) fn news(instance: &Instance) -> News {
    let Some(then) = instance.revision.as_ref().and_then(|revision| revision.made_with.as_ref()) else {
        return News { in_terms: false, in_sites: true };
    };
    let now = provenance(instance);
    let then = Provenance { reading_keys: now.reading_keys.clone(), ..then.clone() };
    let differs = |input: &str| then.inputs.get(input) != now.inputs.get(input);
    // The digest of the values changes with the sites, too.
    let in_terms = terms(&then) != terms(&now) || (differs("values") && !differs("sites"));
    News { in_terms, in_sites: differs("sites") }
}

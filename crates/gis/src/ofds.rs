//! Reads the Open Fibre Data Standard 0.4: its nodes as points, or its spans as lines.

use geo_types::Geometry;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::Value;

use super::feature::{Fault, Feature};
use super::geojson::to_geometry;
use super::placer::Placer;
use crate::table::cell_text;

type Item = IndexMap<String, Value>;

/// A package of networks, or one network. The standard allows no system but longitude and latitude.
#[derive(Deserialize)]
pub(super) struct Ofds {
    networks: Option<Vec<Ofds>>,
    nodes: Option<Vec<Item>>,
    spans: Option<Vec<Item>>,
}

/// A node with no function and no access is only where spans meet.
fn is_junction(node: &Item) -> bool {
    node.get("accessPoint") == Some(&Value::Bool(false)) && node.get("type").is_none_or(Value::is_null)
}

/// A radio link has no duct.
fn is_wireless(span: &Item) -> bool {
    let media = span.get("transmissionMedium").and_then(Value::as_array);
    media.is_some_and(|media| !media.is_empty() && media.iter().all(|medium| medium == "microwave"))
}

/// An object's members get names such as `phase/name`, as in the standard's CSV form. A list of one is that one.
fn flatten(name: String, value: Value, properties: &mut Item, placer: &mut Placer<'_>) -> Result<(), String> {
    match value {
        Value::Object(members) => {
            placer.charge(name.len().saturating_mul(members.len()))?;
            for (member, value) in members {
                flatten(format!("{name}/{member}"), value, properties, placer)?;
            }
        }
        Value::Array(mut list) if list.len() == 1 => flatten(name, list.remove(0), properties, placer)?,
        value => _ = properties.insert(name, value),
    }
    Ok(())
}

fn shape(value: Option<Value>) -> Result<Option<Geometry>, Fault> {
    let geometry = value.map(serde_json::from_value::<Option<geojson::Geometry>>).transpose()?.flatten();
    geometry.map(|geometry| to_geometry(&geometry.value)).transpose()
}

pub(super) fn read_ofds(mut document: Ofds, has_lines: bool, placer: &mut Placer<'_>) -> Result<(), Fault> {
    if document.networks.is_none() && document.nodes.is_none() && document.spans.is_none() {
        return Err("this is no GeoJSON FeatureCollection, nor a network in the Open Fibre Data Standard".into());
    }
    let (kind, member) = if has_lines { ("span", "route") } else { ("node", "location") };
    let networks = document.networks.take().unwrap_or(vec![document]).into_iter();
    let networks: Vec<Vec<Item>> =
        networks.map(|network| if has_lines { network.spans } else { network.nodes }.unwrap_or_default()).collect();
    if networks.iter().all(Vec::is_empty) {
        return Err(
            format!("no network here holds {kind}s; if they are in files that it links to, give one of those").into()
        );
    }
    // An id is unique only within its network.
    let mut seen = FxHashSet::default();
    let mut ids = networks.iter().flatten().filter_map(|item| item.get("id"));
    let ids_clash = networks.len() > 1 && !ids.all(|id| seen.insert(cell_text(id)));
    let items = (1..).zip(networks).flat_map(|(network, items)| items.into_iter().map(move |item| (network, item)));
    for (number, (network, mut item)) in (1..).zip(items) {
        if if has_lines { is_wireless(&item) } else { is_junction(&item) } {
            continue;
        }
        let geometry =
            shape(item.shift_remove(member)).map_err(|cause| format!("{kind} {number}: {member}: {cause}"))?;
        if let Some(id) = item.get_mut("id").filter(|_| ids_clash) {
            *id = format!("{network}/{}", cell_text(id)).into();
        }
        let mut properties = Item::new();
        item.into_iter().try_for_each(|(name, value)| flatten(name, value, &mut properties, placer))?;
        placer.push(Feature { number, geometry, properties })?;
    }
    Ok(())
}

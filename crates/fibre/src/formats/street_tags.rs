//! The attributes of streets as OpenStreetMap's tags, however an export has packed or renamed them.

use indexmap::IndexMap;
use serde_json::Value;

use crate::table::{cell_text, is_missing};

pub(super) type Tags = IndexMap<String, Value>;

/// The attributes in which GDAL, osm2pgsql and Overpass keep the tags that have no column.
const PACKED: [&str; 3] = ["other_tags", "all_tags", "tags"];
/// Geofabrik's classes that are no roads.
const RAILWAYS: [&str; 9] =
    ["rail", "light_rail", "subway", "tram", "monorail", "narrow_gauge", "miniature_railway", "funicular", "rack"];
const WATERWAYS: [&str; 5] = ["river", "stream", "canal", "drain", "ditch"];
const WATERS: [&str; 4] = ["water", "reservoir", "riverbank", "dock"];
const AERIALWAYS: [&str; 6] = ["drag_lift", "chair_lift", "cable_car", "gondola", "goods", "other_lift"];
/// Values of `bridge` and `tunnel` that say what kind it is.
const KINDS_OF_STRUCTURE: [&str; 11] = [
    "viaduct",
    "aqueduct",
    "boardwalk",
    "cantilever",
    "covered",
    "movable",
    "trestle",
    "low_water_crossing",
    "suspension",
    "avalanche_protector",
    "flooded",
];

/// An attribute by its name in any letter case, unless it is blank.
pub(super) fn filled<'t>(tags: &'t Tags, name: &str) -> Option<&'t Value> {
    let found = tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value).filter(|value| !value.is_null() && !value.as_str().is_some_and(is_missing))
}

/// Its text, in lower case.
pub(super) fn word(tags: &Tags, name: &str) -> Option<String> {
    filled(tags, name).map(|value| cell_text(value).to_lowercase())
}

/// Replaces the attribute of this name in any letter case.
pub(super) fn set(tags: &mut Tags, name: &str, value: impl Into<Value>) {
    let index = tags.keys().position(|known| known.eq_ignore_ascii_case(name));
    match index {
        Some(index) => tags[index] = value.into(),
        None => _ = tags.insert(name.into(), value.into()),
    }
}

/// A nested attribute, which a GeoPackage or a table holds as the text of its JSON.
pub(super) fn nested(value: &Value) -> Option<Value> {
    value.as_str().map_or_else(|| Some(value.clone()), |text| serde_json::from_str(text).ok())
}

/// PostgreSQL's hstore, as in `"bridge"=>"yes","layer"=>"1"`. A last pair that a Shapefile has cut short is lost.
fn hstore(text: &str) -> Vec<(String, Value)> {
    let (mut texts, mut open, mut letters) = (Vec::new(), None::<String>, text.chars());
    while let Some(letter) = letters.next() {
        match (letter, &mut open) {
            ('"', None) => open = Some(String::new()),
            ('"', Some(_)) => texts.extend(open.take()),
            ('\\', Some(open)) => open.extend(letters.next()),
            (letter, Some(open)) => open.push(letter),
            // NULL is the only value without quotes.
            ('N', None) => texts.push(String::new()),
            _ => {}
        }
    }
    texts.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone().into())).collect()
}

fn unpack(tags: &mut Tags) {
    for name in PACKED {
        let pairs = match filled(tags, name).map(|value| (nested(value), value.as_str())) {
            Some((Some(Value::Object(members)), _)) => members.into_iter().collect(),
            Some((_, Some(text))) if text.contains("=>") => hstore(text),
            _ => continue,
        };
        for (key, value) in pairs {
            let own = tags.entry(key).or_default();
            if cell_text(own).is_empty() {
                *own = value;
            }
        }
    }
}

/// Geofabrik's Shapefiles have the value of the main tag under `fclass`.
fn from_geofabrik(tags: &mut Tags) {
    let is_geofabrik = filled(tags, "osm_id").is_some() && filled(tags, "highway").is_none();
    let Some(class) = word(tags, "fclass").filter(|_| is_geofabrik) else { return };
    match &*class {
        class if RAILWAYS.contains(&class) => set(tags, "railway", class),
        class if WATERWAYS.contains(&class) => set(tags, "waterway", class),
        class if WATERS.contains(&class) => set(tags, "natural", "water"),
        class if AERIALWAYS.contains(&class) => set(tags, "aerialway", class),
        class if class.starts_with("track_grade") => set(tags, "highway", "track"),
        class => set(tags, "highway", class),
    }
}

/// Adds the tags that the attributes stand for. Those stay, so that rules may name either.
pub(super) fn normalise(tags: &mut Tags) {
    unpack(tags);
    from_geofabrik(tags);
    // As a list, a viaduct fits the rules both for viaducts and for any bridge.
    for name in ["bridge", "tunnel"] {
        if let Some(kind) = word(tags, name).filter(|kind| KINDS_OF_STRUCTURE.contains(&&**kind)) {
            set(tags, name, format!("{kind};yes"));
        }
    }
}

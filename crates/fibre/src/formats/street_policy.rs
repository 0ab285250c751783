//! What each line of a map is to a cable: a street, a barrier or nothing. It goes by OpenStreetMap's tags, into which
//! those of other sources have been turned.

use super::attributes::items;
use crate::streets::{Attributes, CrossingKind, Level};
use crate::table::{cell_text, is_missing};

/// Values of `highway` where no road is there.
const UNBUILT: [&str; 9] =
    ["proposed", "planned", "construction", "abandoned", "razed", "dismantled", "demolished", "removed", "no"];
/// Values of `highway` where no trench can be dug.
const UNDIGGABLE: [&str; 10] = [
    "corridor",
    "platform",
    "raceway",
    "via_ferrata",
    "elevator",
    "ladder",
    "bus_stop",
    "bus_guideway",
    "rest_area",
    "services",
];
/// Tags that make a line no street, whatever its `highway` is.
const NO_GROUND: [(&str, &str); 4] = [("indoor", "yes"), ("area", "yes"), ("route", "ferry"), ("ice_road", "yes")];
/// Tags that say what a line with no `highway` is. The first two mean the same in any layer.
const OTHER_THINGS: [&str; 12] = [
    "railway",
    "waterway",
    "natural",
    "aerialway",
    "aeroway",
    "barrier",
    "boundary",
    "building",
    "landuse",
    "man_made",
    "power",
    "route",
];
const OPENSTREETMAP_IDS: [&str; 5] = ["osm_id", "osm_way_id", "osmid", "@id", "full_id"];
/// Trams are missing, since they run in the street.
const BARRIERS: [(&str, &[&str]); 3] = [
    ("railway", &["rail", "light_rail", "narrow_gauge", "subway", "funicular", "rack", "preserved", "disused"]),
    ("waterway", &["river", "riverbank", "stream", "canal", "drain", "ditch", "tidal_channel", "dock"]),
    ("natural", &["water", "coastline"]),
];
/// The roads whose crossings are scheduled. Their slip roads are left out, as part of the same junction.
const MAIN_ROADS: [&str; 4] = ["motorway", "trunk", "primary", "secondary"];
/// Footpaths and driveways, which a drop may cross even where no trench may follow them.
const MINOR_WAYS: [&str; 4] = ["steps", "path", "footway", "service"];
/// Statuses of what is still to come, and of what is gone, without spaces and underscores.
const TO_COME: [&str; 6] = ["proposed", "planned", "underconstruction", "construction", "designed", "future"];
const GONE: [&str; 6] = ["decommissioned", "abandoned", "retired", "dismantled", "demolished", "removed"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Street,
    /// No trench follows it, and a drop crosses it only if it must.
    Barrier,
    Nothing,
}

/// Whether some rule names this attribute and value, and so asks for lines that would be left out.
pub(super) type IsNamed<'r> = &'r dyn Fn(&str, &str) -> bool;

/// The items of an attribute, but for those that say no or nothing.
fn values(attributes: Attributes<'_>, name: &str) -> Vec<String> {
    let mut values = attributes.get(name).map(items).unwrap_or_default();
    values.retain(|value| !is_missing(value) && !["no", "false", "0", "0.0", "f", "n"].contains(&&**value));
    values
}

fn has(attributes: Attributes<'_>, name: &str, wanted: &[&str]) -> bool {
    values(attributes, name).iter().any(|value| wanted.contains(&&**value))
}

fn highways(attributes: Attributes<'_>) -> Vec<String> {
    attributes.get("highway").filter(|value| !value.is_boolean()).map(items).unwrap_or_default()
}

pub(super) fn has_highway(attributes: Attributes<'_>) -> bool {
    highways(attributes).iter().any(|kind| !is_missing(kind))
}

pub(super) fn is_unbuilt_road(attributes: Attributes<'_>, is_named: IsNamed<'_>) -> bool {
    highways(attributes).iter().any(|kind| UNBUILT.contains(&&**kind) && !is_named("highway", kind))
}

fn plain(status: &str) -> String {
    status.to_lowercase().replace([' ', '_', '-'], "")
}

/// Whether a status says that a site or a duct is there no longer.
pub(super) fn is_gone(status: &str) -> bool {
    GONE.contains(&&*plain(status))
}

/// Whether a status says that a duct is not there.
pub(super) fn is_absent(status: &str) -> bool {
    is_gone(status) || TO_COME.contains(&&*plain(status))
}

/// `has_highways` says whether any line of the layer has a `highway`. In such a layer one without is no street,
/// unless it has nothing else of OpenStreetMap's either, as a line that the planner has added.
pub(super) fn role(attributes: Attributes<'_>, has_highways: bool, is_named: IsNamed<'_>) -> Role {
    let has_no_ground = |&(name, value): &(&str, &str)| has(attributes, name, &[value]) && !is_named(name, value);
    if is_unbuilt_road(attributes, is_named) || NO_GROUND.iter().any(has_no_ground) {
        return Role::Nothing;
    }
    if has_highway(attributes) {
        let is_undiggable = |kind: &String| UNDIGGABLE.contains(&&**kind) && !is_named("highway", kind);
        return if highways(attributes).iter().any(is_undiggable) { Role::Nothing } else { Role::Street };
    }
    let is_asked_for = |name: &&str| values(attributes, name).iter().any(|value| is_named(name, value));
    if OTHER_THINGS.iter().any(is_asked_for) || has(attributes, "duct", &["yes", "true"]) {
        return Role::Street;
    }
    if BARRIERS.iter().any(|(name, kinds)| has(attributes, name, kinds)) {
        return Role::Barrier;
    }
    // In another layer, `railway=yes` may well mark a street with tracks in it.
    let is_kind = |value: &String| value.len() > 1 && !["yes", "true"].contains(&&**value);
    let is_thing = |name: &&str| values(attributes, name).iter().any(|value| has_highways || is_kind(value));
    let has_id = OPENSTREETMAP_IDS.iter().any(|name| !values(attributes, name).is_empty())
        || attributes.get("id").is_some_and(|id| cell_text(id).starts_with("way/"));
    let telling = if has_highways { &OTHER_THINGS[..] } else { &OTHER_THINGS[..2] };
    if (has_highways && has_id) || telling.iter().any(is_thing) { Role::Nothing } else { Role::Street }
}

/// Whether a forbidden street is a barrier too.
pub(super) fn bars_drops(attributes: Attributes<'_>) -> bool {
    !has(attributes, "highway", &MINOR_WAYS)
}

/// What it is to cross a line, if that is scheduled.
pub(super) fn landmark(attributes: Attributes<'_>) -> Option<CrossingKind> {
    if has_highway(attributes) {
        return has(attributes, "highway", &MAIN_ROADS).then_some(CrossingKind::MainRoad);
    }
    let (name, _) = BARRIERS.iter().find(|(name, kinds)| has(attributes, name, kinds))?;
    Some(if *name == "railway" { CrossingKind::Railway } else { CrossingKind::Water })
}

/// Whether a line is a bridge or a tunnel. A passage through a building is on the ground.
pub(super) fn structure(attributes: Attributes<'_>) -> Option<CrossingKind> {
    if !values(attributes, "bridge").is_empty() {
        return Some(CrossingKind::Bridge);
    }
    values(attributes, "tunnel").iter().any(|kind| kind != "building_passage").then_some(CrossingKind::Tunnel)
}

pub(super) fn level(attributes: Attributes<'_>) -> Level {
    let structure = structure(attributes);
    // In a drawing, `layer` is the name of one.
    let stated = values(attributes, "layer").first().and_then(|layer| layer.parse::<f64>().ok());
    let layer = match stated.filter(|_| has_highway(attributes)).map_or(0, |layer| layer as i8) {
        0 => structure.map_or(0, |kind| if kind == CrossingKind::Bridge { 1 } else { -1 }),
        layer => layer,
    };
    Level { layer, is_enclosed: structure.is_some() }
}

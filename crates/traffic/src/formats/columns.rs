//! What the names of columns and attributes mean.

use crate::model::Unit;
use crate::table::words;

#[rustfmt::skip]
pub(super) const SOURCE: &[&str] = &[
    "source", "src", "from", "origin", "from_node", "fromnode", "source_node", "src_node", "node_from", "start_node",
    "from_id", "source_id", "src_id", "from_router", "source_router", "src_router", "router_a", "site_a", "a_end",
    "a_node", "node1", "node_1", "node_a", "nodea", "a", "u",
];
#[rustfmt::skip]
pub(super) const TARGET: &[&str] = &[
    "target", "dst", "dest", "to", "destination", "to_node", "tonode", "target_node", "dst_node", "dest_node",
    "destination_node", "node_to", "end_node", "to_id", "target_id", "dst_id", "to_router", "target_router",
    "dst_router", "router_b", "router_z", "site_b", "site_z", "b_end", "z_end", "b_node", "z_node", "node2", "node_2",
    "node_b", "nodeb", "node_z", "b", "z", "v",
];
/// The first found wins. The empty name is a column that is called by its unit alone.
pub(super) const CAPACITY: &[&str] = &["capacity", "linkspeedraw", "cap", "bandwidth", "bw", "speed", ""];
pub(super) const DEMAND: &[&str] =
    &["demand", "traffic", "amount", "volume", "value", "", "bw", "bandwidth", "rate", "load"];
/// A name with one of these words is a link's weight.
const WEIGHT: &[&str] = &["weight", "igp", "ospf", "isis", "metric"];

/// The unit that a name gives, as `capacity_gbps` and `Demand (Mbit/s)` do.
pub(super) fn unit_in(name: &str) -> Option<Unit> {
    // The Topology Zoo's is in bits per second.
    let name = if name.eq_ignore_ascii_case("linkspeedraw") { "bps" } else { name };
    name.split(|letter: char| !letter.is_alphanumeric() && letter != '/').find_map(Unit::parse)
}

/// The position of the name that fits the first of `spellings`, once its unit is taken off.
pub(super) fn find_amount(names: &[impl AsRef<str>], spellings: &[&str]) -> Option<usize> {
    let bare = |name: &str| {
        let unit = unit_in(name);
        let name = unit.as_ref().map_or(name.into(), |unit| name.replace(&unit.name, ""));
        let mut own = words(name.split(['(', '[']).next().unwrap_or_default());
        own.retain(|word| !["link", "in"].contains(&word.as_str()));
        Some(own.join("_")).filter(|bare| !bare.is_empty() || unit.is_some())
    };
    let bare: Vec<_> = names.iter().map(|name| bare(name.as_ref())).collect();
    spellings.iter().find_map(|&spelling| bare.iter().position(|name| name.as_deref() == Some(spelling)))
}

pub(super) fn find_weight(names: &[impl AsRef<str>]) -> Option<usize> {
    let own: Vec<_> = names.iter().map(|name| words(name.as_ref())).collect();
    // Words such as "area" and "id" make it something else that belongs to the protocol.
    let is_weight = |word: &String| WEIGHT.contains(&word.as_str()) || ["cost", "link", "is"].contains(&word.as_str());
    let has =
        |wanted: &str| own.iter().position(|own| own.iter().any(|word| word == wanted) && own.iter().all(is_weight));
    WEIGHT.iter().chain(&["cost"]).find_map(|wanted| has(wanted))
}

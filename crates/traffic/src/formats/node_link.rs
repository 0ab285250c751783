//! NetworkX's node-link JSON.

use std::path::Path;

use indexmap::IndexMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::attributes::Attributes;
use super::links::TopologyBuilder;
use super::tables::{Entry, Listing};
use crate::error::Error;
use crate::model::spelling;
use crate::table::parse_json;

#[derive(Deserialize)]
struct Graph {
    /// NetworkX reads a graph that does not say as undirected.
    #[serde(default)]
    directed: bool,
    /// And as a multigraph.
    multigraph: Option<bool>,
    nodes: Vec<Map<String, Value>>,
    /// NetworkX 3.4 began to write `edges` for `links`.
    #[serde(alias = "edges")]
    links: Vec<Map<String, Value>>,
}

fn attributes(object: &Map<String, Value>) -> Attributes {
    let given = object.iter().filter(|(_, value)| !value.is_null());
    Attributes(given.map(|(name, value)| (name.to_lowercase(), spelling(value))).collect())
}

pub(super) fn read(path: &Path, text: &str, builder: &mut TopologyBuilder<'_>) -> Result<(), Error> {
    let graph: Graph = parse_json(path, text)?;
    for (index, node) in graph.nodes.iter().enumerate() {
        // NetworkX numbers a node that has no id.
        let id = node.get("id").cloned().unwrap_or(index.into());
        let added = builder.topology.push_node(attributes(node).node(id));
        added.map_err(|cause| Error::in_file(path, format!("nodes[{index}]: {cause}")))?;
    }
    // As in NetworkX, a link that is listed again is the same link, unless a multigraph gives it no key or another.
    let (mut links, is_directed) =
        (IndexMap::<_, (usize, Attributes)>::new(), builder.settings.directed.unwrap_or(graph.directed));
    for (index, link) in graph.links.iter().enumerate() {
        let link = attributes(link);
        let (Some(source), Some(target)) = (link.0.get("source").cloned(), link.0.get("target").cloned()) else {
            return Err(Error::in_file(path, format!("links[{index}] needs a source and a target")));
        };
        let key = (graph.multigraph != Some(false)).then(|| link.0.get("key").cloned().ok_or(index));
        let ends = if is_directed || graph.directed || source < target { [source, target] } else { [target, source] };
        links.entry((ends, key)).or_insert((index, Attributes::default())).1.0.extend(link.0);
    }
    for (index, link) in links.values() {
        let (source, target) = (&link.0["source"], &link.0["target"]);
        let place = |cause| Error::in_file(path, format!("links[{index}], {source} to {target}: {cause}"));
        link.add_link(builder, [source, target], graph.directed, place)?;
    }
    Ok(())
}

/// The demands that TopoHub keeps in a topology: `"graph": {"demands": {SOURCE: {TARGET: amount}}}`.
pub(super) fn read_demands(path: &Path, text: &str) -> Result<Listing, Error> {
    #[derive(Deserialize)]
    struct File {
        graph: Option<Embedded>,
    }
    #[derive(Deserialize)]
    struct Embedded {
        #[serde(default)]
        demands: IndexMap<String, IndexMap<String, f64>>,
    }
    let mut entries = Vec::new();
    for (source, row) in parse_json::<File>(path, text)?.graph.iter().flat_map(|graph| &graph.demands) {
        entries.extend(row.iter().map(|(target, &amount)| Entry::new(1, [source, target], amount)));
    }
    if entries.is_empty() {
        return Err(Error::in_file(path, "there are no demands under \"graph\", where TopoHub keeps them"));
    }
    Ok(Listing { entries, ..Listing::default() })
}

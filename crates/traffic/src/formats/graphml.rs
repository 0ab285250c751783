//! GraphML, as the Internet Topology Zoo ships it.

use std::collections::HashMap;
use std::path::Path;

use super::attributes::Attributes;
use super::links::TopologyBuilder;
use super::xml::{Element, fault_at};
use crate::error::Error;

/// The defaults are copied into each node and edge.
const MAX_DEFAULT_BYTES: usize = 64 << 10;

pub(super) fn read(
    path: &Path,
    text: &str,
    document: &Element,
    builder: &mut TopologyBuilder<'_>,
) -> Result<(), Error> {
    let fault = |offset: usize, cause: String| fault_at(path, text, offset, cause);
    let graph = document.all("graphml").find_map(|root| Some((root, root.all("graph").next()?)));
    let (root, graph) = graph.ok_or_else(|| Error::in_file(path, "there is no <graph> in a <graphml>"))?;
    if let Some(odd) = graph.all("hyperedge").chain(graph.all("node").flat_map(|node| node.all("graph"))).next() {
        return Err(fault(odd.offset, "hyperedges and nested graphs are no links; save a flat graph of edges".into()));
    }
    let name = |key: &Element| key.attribute("attr.name").or(key.attribute("id")).unwrap_or_default().to_lowercase();
    let names: HashMap<_, _> = root.all("key").map(|key| (key.attribute("id"), name(key))).collect();
    let defaults = |kind: &str| {
        let keys = root.all("key").filter(|key| [kind, "all"].contains(&key.attribute("for").unwrap_or("all")));
        Attributes(keys.filter_map(|key| Some((name(key), key.all("default").next()?.text.trim().into()))).collect())
    };
    let (node_defaults, edge_defaults) = (defaults("node"), defaults("edge"));
    let bytes = node_defaults.0.iter().chain(&edge_defaults.0).map(|(name, text)| name.len() + text.len());
    if bytes.sum::<usize>() > MAX_DEFAULT_BYTES {
        let limit = MAX_DEFAULT_BYTES >> 10;
        return Err(Error::in_file(path, format!("the keys' defaults are longer than the limit of {limit} KB")));
    }
    let attributes = |element: &Element, defaults: &Attributes| {
        let mut attributes = defaults.clone();
        for data in element.all("data") {
            let key = data.attribute("key");
            let name = names.get(&key).cloned().unwrap_or_else(|| key.unwrap_or_default().to_lowercase());
            attributes.0.insert(name, data.text.trim().into());
        }
        attributes
    };
    for node in graph.all("node") {
        let id = node.attribute("id").ok_or_else(|| fault(node.offset, "the node has no id".into()))?;
        builder
            .topology
            .push_node(attributes(node, &node_defaults).node(id.into()))
            .map_err(|cause| fault(node.offset, cause))?;
    }
    let by_default = graph.attribute("edgedefault") == Some("directed");
    for edge in graph.all("edge") {
        let (Some(source), Some(target)) = (edge.attribute("source"), edge.attribute("target")) else {
            return Err(fault(edge.offset, "the edge needs a source and a target".into()));
        };
        let directed = edge.attribute("directed").map_or(by_default, |flag| matches!(flag, "true" | "1"));
        let place = |cause| fault(edge.offset, format!("edge {source} to {target}: {cause}"));
        attributes(edge, &edge_defaults).add_link(builder, [source, target], directed, place)?;
    }
    Ok(())
}

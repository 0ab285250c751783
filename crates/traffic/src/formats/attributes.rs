//! The attributes of nodes and links, whatever the format of the graph.

use super::columns::{CAPACITY, find_amount, find_weight, unit_in};
use super::links::TopologyBuilder;
use crate::error::Error;
use crate::model::Node;
use crate::table::{decimal, quoted};

/// A node or link of a graph file: its attributes as text, by their names in lower case.
#[derive(Clone, Default)]
pub(crate) struct Attributes(pub std::collections::BTreeMap<String, String>);

impl Attributes {
    fn number(&self, names: &[&str]) -> Result<Option<f64>, String> {
        let found = names.iter().find_map(|name| self.0.get_key_value(*name).filter(|(_, text)| !text.is_empty()));
        let read = |(name, text): (&String, &String)| {
            decimal(text).ok_or_else(|| format!("the {name} {} is not a number", quoted(text)))
        };
        found.map(read).transpose()
    }

    pub fn node(&self, id: serde_json::Value) -> Node {
        // Positions only decorate the page, so a bad one is no reason to refuse the file.
        let axis = |names: &[&str], most: f64| self.number(names).ok().flatten().filter(|value| value.abs() <= most);
        let position = axis(&["longitude", "lon"], 360.0).zip(axis(&["latitude", "lat"], 90.0)).map(Into::into);
        Node { id, label: self.0.get("label").or(self.0.get("name")).cloned(), position }
    }

    /// `place` says where in the file a fault is.
    pub fn add_link(
        &self,
        builder: &mut TopologyBuilder<'_>,
        ends: [&str; 2],
        directed: bool,
        place: impl Fn(String) -> Error,
    ) -> Result<(), Error> {
        let nodes = [builder.topology.find(ends[0]).map_err(&place)?, builder.topology.find(ends[1]).map_err(&place)?];
        let names: Vec<&str> = self.0.iter().filter(|(_, text)| !text.is_empty()).map(|(name, _)| &**name).collect();
        let name = find_amount(&names, CAPACITY).map(|at| names[at]);
        let capacity = self.number(name.as_slice()).map_err(&place)?;
        let capacity = builder.in_own_unit(capacity, name.and_then(unit_in)).map_err(&place)?;
        builder.add(nodes, capacity, self.number(find_weight(&names).map(|at| names[at]).as_slice()), directed, place)
    }
}

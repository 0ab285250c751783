//! Nodes and directed links.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::demands::Pair;
use super::unit::Unit;
use crate::error::Error;
use crate::table::quoted;

/// Tables over all pairs of nodes must fit in memory. The Topology Zoo's largest network has 754 nodes.
pub(crate) const MAX_NODES: usize = 3_000;
pub(crate) const MAX_LINKS: usize = 50_000;
/// Far above any link in bits per second, and far below where sums would overflow.
pub(crate) const MAX_AMOUNT: f64 = 1e18;

/// A one-way link. Its ends are positions in the topology's list of nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// Where it starts.
    pub source: usize,
    /// Where it ends.
    pub target: usize,
    /// The most flow that it carries.
    pub capacity: f64,
    /// Its length for ECMP; 1 unless one is given.
    pub weight: f64,
    /// Of the parallel links that it stands for, how many have the least weight, and the least capacity among those.
    pub(crate) lanes: f64,
    pub(crate) lane_capacity: f64,
}

impl Link {
    /// ECMP uses only the lanes, each for an equal share, so the smallest fills first.
    pub(crate) fn ecmp_capacity(&self) -> f64 {
        self.capacity.min(self.lanes * self.lane_capacity)
    }

    pub(crate) fn is_bundle(&self) -> bool {
        self.capacity > self.lane_capacity
    }

    fn add_parallel(&mut self, capacity: f64, weight: f64) {
        self.capacity += capacity;
        if weight < self.weight {
            (self.weight, self.lanes, self.lane_capacity) = (weight, 1.0, capacity);
        } else if weight == self.weight {
            (self.lanes, self.lane_capacity) = (self.lanes + 1.0, self.lane_capacity.min(capacity));
        }
    }

    pub(crate) fn ends(&self) -> Pair {
        Pair { source: self.source, target: self.target }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// As the input spells it.
    pub id: Value,
    pub label: Option<String>,
    /// Longitude and latitude.
    pub position: Option<[f64; 2]>,
}

/// A wide-area network.
#[derive(Clone, Debug, Default)]
pub struct Topology {
    pub(crate) name: String,
    pub(crate) nodes: Vec<Node>,
    pub(crate) links: Vec<Link>,
    /// The two-way links that are down, each from its earlier node to its later. They keep their place in `links`,
    /// with no capacity.
    pub(crate) failed: Vec<Pair>,
    /// The unit of the capacities, if the input names it.
    pub(crate) unit: Option<Unit>,
    /// Worked out once all nodes are known.
    pub(super) names: OnceLock<Vec<String>>,
    by_id: FxHashMap<String, usize>,
    by_ends: FxHashMap<(usize, usize), usize>,
}

/// An id as text, so that `3`, `3.0` and `"3"` name one node.
pub(crate) fn spelling(id: &Value) -> String {
    match id {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

impl Topology {
    /// A topology with no nodes yet.
    pub fn new(name: &str) -> Topology {
        Topology { name: name.into(), ..Topology::default() }
    }

    /// Adds a node and returns its position. Results spell its id as it is given, as text or a number. The label and
    /// the longitude and latitude serve the page.
    ///
    /// # Errors
    /// If the id is taken, or there are too many nodes.
    pub fn add_node(
        &mut self,
        id: impl Into<Value>,
        label: Option<&str>,
        place: Option<[f64; 2]>,
    ) -> Result<usize, Error> {
        let position = place.filter(|[lon, lat]| lon.abs() <= 360.0 && lat.abs() <= 90.0);
        self.push_node(Node { id: id.into(), label: label.map(String::from), position }).map_err(Error::Usage)
    }

    /// Adds capacity between the nodes with these ids, which are added if they are new. Parallel links add up, and a
    /// two-way link has its full capacity each way.
    ///
    /// # Errors
    /// If the capacity is negative or not finite, or there are too many nodes or links.
    pub fn add_link(&mut self, source: &str, target: &str, capacity: f64, two_way: bool) -> Result<(), Error> {
        let mut add = || {
            let ends = [self.find_or_add(source)?, self.find_or_add(target)?];
            self.connect(ends, capacity, two_way)
        };
        add().map_err(|cause| Error::Usage(format!("link {source} to {target}: {cause}")))
    }

    /// Sets the length, for ECMP, of the one-way link between the nodes with these ids.
    ///
    /// # Errors
    /// If there is no such link, or the weight is not a positive number.
    pub fn set_weight(&mut self, source: &str, target: &str, weight: f64) -> Result<(), Error> {
        let link = || {
            ensure_weight(weight)?;
            self.link_between(self.find(source)?, self.find(target)?).ok_or_else(|| "there is no such link".to_string())
        };
        let link = link().map_err(|cause| Error::Usage(format!("link {source} to {target}: {cause}")))?;
        self.links[link].weight = weight;
        Ok(())
    }

    /// A topology from one-way links `(source, target, capacity)`. Parallel links add up.
    ///
    /// # Errors
    /// If a capacity is negative or not finite, or there are too many nodes or links.
    pub fn from_links<'a>(
        name: &str,
        links: impl IntoIterator<Item = (&'a str, &'a str, f64)>,
    ) -> Result<Topology, Error> {
        let mut topology = Topology::new(name);
        links
            .into_iter()
            .try_for_each(|(source, target, capacity)| topology.add_link(source, target, capacity, false))?;
        Ok(topology)
    }

    /// The stem of the file that it came from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// All links. Paths are lists of positions in this list.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// How many nodes there are.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The position of the node with this id.
    pub fn node(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// The id of the node at a position.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn id(&self, node: usize) -> String {
        spelling(&self.nodes[node].id)
    }

    /// A node's longitude and latitude, if they are known.
    pub fn position(&self, node: usize) -> Option<[f64; 2]> {
        self.nodes.get(node)?.position
    }

    /// The sum of all capacities.
    pub fn total_capacity(&self) -> f64 {
        self.links.iter().map(|link| link.capacity).sum()
    }

    pub(crate) fn mean_capacity(&self) -> f64 {
        self.total_capacity() / self.links.len().max(1) as f64
    }

    pub(crate) fn capacities(&self) -> Vec<f64> {
        self.links.iter().map(|link| link.capacity).collect()
    }

    pub(crate) fn push_node(&mut self, node: Node) -> Result<usize, String> {
        let (id, index) = (spelling(&node.id), self.nodes.len());
        if index == MAX_NODES {
            return Err(format!("there are more nodes than the limit of {MAX_NODES}"));
        }
        if self.by_id.contains_key(&id) {
            return Err(format!("the node id {} is used twice", quoted(&id)));
        }
        self.by_id.insert(id, index);
        self.nodes.push(node);
        self.names.take();
        Ok(index)
    }

    pub(crate) fn find(&self, id: &str) -> Result<usize, String> {
        self.node(id).ok_or_else(|| format!("there is no node {}", quoted(id)))
    }

    pub(crate) fn find_or_add(&mut self, id: &str) -> Result<usize, String> {
        self.find(id).or_else(|_| self.push_node(Node { id: id.into(), label: None, position: None }))
    }

    /// Adds a link of its own, even beside a parallel one.
    pub(crate) fn push_link(&mut self, [source, target]: [usize; 2], capacity: f64) -> Result<(), String> {
        ensure_amount("capacity", capacity)?;
        if self.links.len() == MAX_LINKS {
            return Err(format!("there are more links than the limit of {MAX_LINKS}"));
        }
        self.by_ends.insert((source, target), self.links.len());
        self.links.push(Link { source, target, capacity, weight: 1.0, lanes: 1.0, lane_capacity: capacity });
        Ok(())
    }

    pub(crate) fn connect(&mut self, ends: [usize; 2], capacity: f64, two_way: bool) -> Result<(), String> {
        self.connect_weighted(ends, capacity, 1.0, two_way)
    }

    /// Adds capacity as an operator means it: parallel links form one bundle, a two-way
    /// link has its full capacity each way, and a link that is down or leads back to its own node carries nothing.
    pub(crate) fn connect_weighted(
        &mut self,
        [from, to]: [usize; 2],
        capacity: f64,
        weight: f64,
        two_way: bool,
    ) -> Result<(), String> {
        ensure_amount("capacity", capacity)?;
        if from == to || capacity == 0.0 {
            return Ok(());
        }
        for ends in [[from, to], [to, from]].into_iter().take(1 + usize::from(two_way)) {
            match self.link_between(ends[0], ends[1]) {
                Some(link) => self.links[link].add_parallel(capacity, weight),
                None => {
                    self.push_link(ends, capacity)?;
                    self.links.last_mut().expect("it was just added").weight = weight;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn link_between(&self, source: usize, target: usize) -> Option<usize> {
        self.by_ends.get(&(source, target)).copied()
    }

    pub(crate) fn is_down(&self, link: usize) -> bool {
        self.failed.contains(&self.links[link].ends().undirected())
    }

    /// What can fail: the pairs of nodes with a link in either direction, in order.
    pub(crate) fn two_way_links(&self) -> Vec<Pair> {
        let mut all: Vec<Pair> = self.links.iter().map(|link| link.ends().undirected()).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The links that leave each node and are up.
    pub(crate) fn exits(&self) -> Vec<Vec<usize>> {
        self.links_by(|link| link.source)
    }

    /// The links that reach each node and are up.
    pub(crate) fn entries(&self) -> Vec<Vec<usize>> {
        self.links_by(|link| link.target)
    }

    fn links_by(&self, end: impl Fn(&Link) -> usize) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); self.nodes.len()];
        (0..self.links.len()).filter(|&at| !self.is_down(at)).for_each(|at| lists[end(&self.links[at])].push(at));
        lists
    }

    /// The number of each node's strongly connected component.
    pub(crate) fn components(&self) -> Vec<usize> {
        let mut graph = petgraph::graph::DiGraph::<(), (), usize>::default();
        for _ in self.nodes.iter() {
            graph.add_node(());
        }
        graph.extend_with_edges(self.exits().concat().iter().map(|&at| (self.links[at].source, self.links[at].target)));
        let mut components = vec![0; self.nodes.len()];
        for (number, nodes) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            nodes.into_iter().for_each(|node| components[node.index()] = number);
        }
        components
    }

    /// The links without their direction.
    pub(crate) fn graph(&self) -> petgraph::graph::UnGraph<(), (), usize> {
        let mut graph = petgraph::graph::UnGraph::default();
        for _ in self.nodes.iter() {
            graph.add_node(());
        }
        graph.extend_with_edges(self.links.iter().map(|link| (link.source, link.target)));
        graph
    }

    /// The nodes joined to `centre` by links in either direction, nearest first.
    pub(crate) fn nodes_around(&self, centre: usize) -> Vec<usize> {
        let graph = self.graph();
        let walk = petgraph::visit::Bfs::new(&graph, centre.into());
        petgraph::visit::Walker::iter(walk, &graph).map(|node| node.index()).collect()
    }
}

pub(crate) fn ensure_amount(what: &str, amount: f64) -> Result<(), String> {
    if (0.0..=MAX_AMOUNT).contains(&amount) {
        Ok(())
    } else if amount < 0.0 {
        Err(format!("the {what} {amount} is negative"))
    } else {
        Err(format!("the {what} {amount:e} is not a number up to {MAX_AMOUNT:e}"))
    }
}

pub(crate) fn ensure_weight(weight: f64) -> Result<(), String> {
    ensure_amount("weight", weight)?;
    if weight > 0.0 { Ok(()) } else { Err("the weight is 0, but ECMP needs weights above 0".into()) }
}

//! What `traffic.js` draws.

use std::cell::OnceCell;

use serde::Serialize;

use super::tables::MAX_CAUSES;
use crate::causes::Explanation;
use crate::model::{Problem, Topology};
use crate::outcome::Outcome;
use crate::page::{Lines, Projection};

/// The script's whole steps for each unit of the projection, which sets how far the map zooms.
const STEPS: f64 = 10.0;
/// With more nodes than this the projection is not refined, and many share a place. They are scattered by so many units.
const MAX_REFINED: usize = 1_000;
const SCATTER: f64 = 40.0;

#[derive(Serialize)]
pub(super) struct Data<'a> {
    size: [f64; 2],
    names: Vec<&'a str>,
    places: Lines,
    /// The rest is by link.
    links: Lines,
    ends: Vec<[usize; 2]>,
    /// Under optimal routing, and under the heuristic.
    capacities: [Vec<f32>; 2],
    loads: [Vec<f32>; 2],
    lost: Vec<f32>,
    failed: Vec<usize>,
    /// Each cause's links.
    causes: Vec<&'a [usize]>,
}

pub(super) fn data<'a>(problem: &'a Problem, outcome: &Outcome, explanation: &'a Explanation) -> Data<'a> {
    let (topology, projection) = (problem.topology(), projection(problem.topology()));
    let place = |node: usize| projection.place(node).map(|axis| axis * STEPS);
    let short = |amounts: &[f64]| amounts.iter().map(|&amount| amount as f32).collect();
    let usable = |side: Option<&Problem>| -> Vec<f32> {
        let capacity = |link: usize| side.map_or(topology.links[link].capacity, |side| side.usable_capacity(link));
        (0..topology.links.len()).map(|link| capacity(link) as f32).collect()
    };
    let actual = outcome.replay.scenario_of(problem).topology();
    Data {
        size: projection.size().map(|side| side * STEPS),
        names: (0..topology.node_count()).map(|node| topology.node_name(node)).collect(),
        places: Lines::new((0..topology.node_count()).map(|node| [place(node)])),
        links: Lines::new(topology.links.iter().map(|link| [place(link.source), place(link.target)])),
        ends: topology.links.iter().map(|link| [link.source, link.target]).collect(),
        capacities: [usable(problem.rival().as_ref()), usable(Some(problem))],
        loads: [short(&explanation.optimal_loads), short(&outcome.replay.heuristic_loads)],
        lost: short(&explanation.lost),
        failed: (0..topology.links.len()).filter(|&link| actual.is_down(link)).collect(),
        causes: explanation.causes.iter().take(MAX_CAUSES).map(|cause| &cause.links[..]).collect(),
    }
}

/// By coordinates if most nodes have them, with the others among their neighbours; otherwise by hops.
fn projection(topology: &Topology) -> Projection {
    let count = topology.node_count();
    let known: Vec<[f64; 2]> = topology.nodes.iter().filter_map(|node| node.position).collect();
    if 2 * known.len() <= count {
        return by_hops(topology);
    }
    let centre = [0, 1].map(|axis| known.iter().map(|point| point[axis]).sum::<f64>() / known.len() as f64);
    let mut points: Vec<[f64; 2]> = topology.nodes.iter().map(|node| node.position.unwrap_or(centre)).collect();
    let unplaced = topology.links.iter().flat_map(|link| [(link.source, link.target), (link.target, link.source)]);
    let pulls: Vec<_> = unplaced.filter(|&(node, _)| topology.nodes[node].position.is_none()).collect();
    for &(node, neighbour) in std::iter::repeat_n(&pulls, 50).flatten() {
        points[node] = [0, 1].map(|axis| 0.9 * points[node][axis] + 0.1 * points[neighbour][axis]);
    }
    Projection::globe(&points)
}

fn by_hops(topology: &Topology) -> Projection {
    let (count, graph) = (topology.node_count(), topology.graph());
    let hops_from = |node: usize| {
        let reached = petgraph::algo::dijkstra(&graph, node.into(), None, |_| 1u16);
        let mut hops = vec![reached.values().max().map_or(1, |most| most + 1); count];
        reached.into_iter().for_each(|(to, far)| hops[to.index()] = far);
        hops
    };
    // A large network is asked about only a few of its nodes.
    let rows = vec![OnceCell::new(); count];
    let projection = Projection::estimate(count, |a, b| rows[a].get_or_init(|| hops_from(a))[b].into());
    if count <= MAX_REFINED {
        return projection;
    }
    let scattered = |node: usize| {
        [0, 1].map(|axis| projection.place(node)[axis] + SCATTER * ((node * node * (axis + 1)) as f64).sin())
    };
    Projection::plane(&(0..count).map(scattered).collect::<Vec<_>>())
}

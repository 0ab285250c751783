//! Proposes which towers to serve: the best part of a Steiner tree, on costs and values that are shaken.

use std::sync::Arc;

use super::tree::{Item, Tree};
use crate::anytime::Rng;
use crate::problem::{Mills, Site};
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::{NONE, Network};
use crate::solve::build::trench::steiner_forest;

/// What a design costs for each unit of its tree until one shows better: with an outage limit, and without.
const OVERHEADS: [f64; 2] = [1.5, 1.05];
/// The most by which an edge seems dearer, as a share. More finds other trees, and worse ones.
const NOISE: f64 = 0.5;
/// The range of how far a proposal passes what seems affordable, and that of the price of value where there is no budget.
const DARING: [f64; 2] = [0.97, 1.12];
const RATES: [f64; 2] = [0.8, 1.4];
/// How often one branch seems worth nothing or much more, and the most that it then seems worth.
const TILTING: f64 = 0.6;
const MAX_TILT: f64 = 4.0;

/// The towers of a design, and what those of its costs come to that the search can change.
#[derive(Clone)]
pub(super) struct Example {
    pub towers: Vec<Site>,
    pub cost: Mills,
}

struct Proposer<'m> {
    model: &'m BuildModel,
    network: Network,
    /// Per site, the factor on its value.
    tilts: Vec<f64>,
}

impl Proposer<'_> {
    fn tree(&self, towers: &[Site]) -> Tree {
        let (model, mut network) = (self.model, self.network.clone());
        let (root, mut standing) = (network.hubs[0], vec![Vec::new(); network.nodes.len()]);
        for &tower in towers {
            let foot = model.terminal(tower).foot;
            standing[if model.network.nodes[foot as usize].is_hub { root } else { foot } as usize].push(tower);
        }
        for (node, towers) in network.nodes.iter_mut().zip(&standing) {
            node.towers = towers.len() as u32;
        }
        let trench = steiner_forest(Arc::new(network));
        // A tower's share of a full loop, both ways.
        let fibre = 2.0 * model.price(model.rules.max_loop) / model.rules.max_loop.max(1) as f64;
        let (mut items, mut is_seen) = (Vec::new(), vec![false; standing.len()]);
        let mut due = vec![(root, NONE as usize, 0.0, 0.0)];
        is_seen[root as usize] = true;
        while let Some((node, mut parent, mut cost, metres)) = due.pop() {
            if node == root || trench.degree(node) != 2 || !standing[node as usize].is_empty() {
                items.push(Item { parent: parent.min(items.len()), cost, tower: None });
                (parent, cost) = (items.len() - 1, 0.0);
            }
            for &tower in &standing[node as usize] {
                let terminal = model.terminal(tower);
                let value = terminal.value.map(|value| value as f64 * self.tilts[tower.index()]);
                let cost =
                    (terminal.equipment + terminal.drop_cost) as f64 + fibre * f64::from(terminal.demand) * metres;
                items.push(Item { parent, cost, tower: Some((tower, value)) });
            }
            for exit in
                trench.dug_exits(node).iter().filter(|exit| !std::mem::replace(&mut is_seen[exit.to as usize], true))
            {
                let edge = &self.network.edges[exit.edge()];
                due.push((exit.to, parent, cost + edge.cost as f64, metres + edge.metres));
            }
        }
        Tree::new(items)
    }
}

/// `allowance` is what a budget leaves for the costs that the search can change. With no `rng`, nothing is shaken.
/// Returns the towers, ascending, and the work that it took.
pub(super) fn propose(
    model: &BuildModel,
    allowance: Option<Mills>,
    example: Option<&Example>,
    mut rng: Option<&mut Rng>,
) -> (Vec<Site>, u64) {
    if !model.has_optional || model.network.hubs.is_empty() {
        return (model.towers.clone(), 0);
    }
    let mut network =
        Network { entries: model.network.entries.clone(), ..model.network.rooted_at(&model.network.hubs) };
    let mut draw =
        |[least, most]: [f64; 2], usual: f64| rng.as_mut().map_or(usual, |rng| least + (most - least) * rng.unit());
    let noise = draw([0.0, NOISE], 0.0);
    for edge in &mut network.edges {
        edge.cost = ((edge.cost as f64 + model.price(1) * edge.metres)
            * draw([1.0 - noise / 2.0, 1.0 + noise / 2.0], 1.0)) as Mills;
    }
    let mut proposer = Proposer { model, network, tilts: vec![1.0; model.terminals.len()] };
    let measured = example.filter(|example| example.cost > 0).and_then(|example| {
        let towers: Vec<Site> =
            example.towers.iter().copied().filter(|tower| model.towers.binary_search(tower).is_ok()).collect();
        let tree = proposer.tree(&towers);
        Some(example.cost as f64 / tree.cost_of(&Vec::from_iter(0..tree.ends.len())))
            .filter(|overhead| overhead.is_finite())
    });
    let overhead = measured.unwrap_or(OVERHEADS[usize::from(model.limit.is_none())]);
    let (daring, rate) = (draw(DARING, 1.0), draw(RATES, 1.0) / overhead);
    let (mut pool, mut chosen) = (model.towers.clone(), Vec::new());
    if draw([0.0, 1.0], 1.0) < TILTING {
        let tree = proposer.tree(&pool);
        // Large branches are few, and are drawn as the ancestors of a tower.
        let place = draw([0.0, tree.ends.len() as f64 - 0.5], 0.0) as usize;
        let above: Vec<usize> = (1..=place).filter(|&other| tree.ends[other] > place).collect();
        if let Some(&top) = above.get(draw([0.0, above.len() as f64], 0.0) as usize) {
            let tilt = draw([-MAX_TILT, MAX_TILT], 1.0);
            for tower in tree.towers_of(top..tree.ends[top]) {
                proposer.tilts[tower.index()] = if tilt < 0.0 { 0.0 } else { tilt.max(1.5) };
            }
        }
    }
    // A tree for all towers makes detours for those that are left out, so the second is for few more than were chosen.
    for share in [draw([0.0, 0.6], 0.0), 0.0] {
        let tree = proposer.tree(&pool);
        chosen = tree.towers_of(match allowance {
            Some(allowance) => tree.most_valuable(daring * allowance as f64 / overhead),
            None => tree.most_profitable(rate),
        });
        chosen.sort_unstable();
        if share == 0.0 {
            break;
        }
        let is_known = |tower: &Site| {
            chosen.binary_search(tower).is_ok()
                || example.is_some_and(|example| example.towers.binary_search(tower).is_ok())
        };
        pool.retain(|tower| is_known(tower) || draw([0.0, 1.0], 0.0) < share);
    }
    chosen.extend(model.towers.iter().filter(|&&tower| !model.is_optional(tower)));
    chosen.sort_unstable();
    chosen.dedup();
    (chosen, proposer.network.edges.len() as u64 / 2)
}

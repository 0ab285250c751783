//! The judge of bounds on build cost. It uses whole numbers only; `docs/bounds.md` says why each row is true.
//!
//! A dug edge has one role: a tree arc one way or the other, or a ring edge of one group of hubs. Each row earns its
//! multiplier and charges it to the roles that could satisfy the row. What an edge is charged above its cost, in its
//! dearest role, is paid back, and so is what a node is charged above its prize. Multipliers have 64 bits and the steps are
//! limited, so no sum overflows.

use super::evidence::{Cut, Evidence, Ladder, PARTS};
use super::network::Network;
use super::reduction::Reduction;
use super::value::bound_from;
use crate::problem::Cost;

/// Several times the steps that any certificate of the prover takes to check.
const MAX_STEPS: usize = 2_000_000_000;
/// With more, three groups could feed one cycle that reaches no hub, and an arc of it carry more than the limit.
const MAX_GROUPS: usize = 2;

pub(crate) fn proven_bound(reduction: &Reduction<'_>, evidence: &Evidence) -> Result<Cost, String> {
    let network = reduction.network(evidence.rates).ok_or("its rate for fibres is more than cable costs")?;
    Ok(bound_from(reduction.problem, evidence.rates, proven_mills(&network, evidence)?))
}

/// The mills that every design costs at least, with the prizes that it gives up.
fn proven_mills(network: &Network, evidence: &Evidence) -> Result<i64, String> {
    let Evidence { ladders, groups, cuts, turns, .. } = evidence;
    if *groups > MAX_GROUPS || (*groups > 0 && network.limit.is_none()) {
        return Err(format!("it cannot have {groups} groups of hubs"));
    }
    let mut account = Account::new(network, (*groups).min(1));
    let mut depths = vec![None; network.node_count()];
    for (number, ladder) in ladders.iter().enumerate() {
        account.climb(ladder, &mut depths).ok_or_else(|| format!("ladder {number} is not valid for this instance"))?;
        account.is_within_steps()?;
    }
    // Ladders and cuts give an edge that the limit leaves out different roles.
    let by_ladders = account.balance();
    let mut by_cuts = if *groups == 0 { account } else { Account::new(network, *groups) };
    for (number, cut) in cuts.iter().enumerate() {
        by_cuts.cross(cut).ok_or_else(|| format!("cut {number} is not valid for this instance"))?;
        by_cuts.is_within_steps()?;
    }
    for (number, &(group, arc, multiplier)) in turns.iter().enumerate() {
        by_cuts.turn(group, arc, multiplier).ok_or_else(|| format!("turn {number} is not valid for this instance"))?;
        by_cuts.is_within_steps()?;
    }
    let trench = by_ladders.max(by_cuts.balance());
    Ok(network.fixed.saturating_add(trench.try_into().unwrap_or(i64::MAX)).clamp(0, i64::MAX / 2))
}

/// In parts of a mill.
struct Account<'n> {
    network: &'n Network,
    earned: u128,
    on_arcs: Vec<u128>,
    on_prizes: Vec<u128>,
    /// By group, and then by edge.
    on_rings: Vec<Vec<u128>>,
    /// Likewise, what turns take off those charges.
    credits: Vec<Vec<u128>>,
    /// Each hub's group.
    groups: Vec<Option<usize>>,
    /// All false between cuts.
    is_closed: Vec<bool>,
    is_behind: Vec<bool>,
    steps: usize,
}

impl<'n> Account<'n> {
    fn new(network: &'n Network, count: usize) -> Account<'n> {
        let (edges, mut groups) = (network.edges.len(), vec![None; network.node_count()]);
        network.hubs.iter().enumerate().for_each(|(index, &hub)| groups[hub as usize] = index.checked_rem(count));
        Account {
            network,
            earned: 0,
            on_arcs: vec![0; 2 * edges],
            on_prizes: vec![0; network.node_count()],
            on_rings: vec![vec![0; edges]; count],
            credits: vec![vec![0; edges]; count],
            groups,
            is_closed: vec![false; 2 * edges],
            is_behind: vec![false; network.node_count()],
            steps: 0,
        }
    }

    fn is_within_steps(&self) -> Result<(), String> {
        (self.steps <= MAX_STEPS).then_some(()).ok_or_else(|| format!("checking it takes more than {MAX_STEPS} steps"))
    }

    fn needed(&self, towers: u64) -> u128 {
        if self.on_rings.is_empty() { 1 } else { self.network.needed(towers).into() }
    }

    /// A node's depth is the sum over the sets that hold it, so an arc enters sets worth the depth that it gains. The
    /// second depth counts only a tree arc's share of each set.
    fn climb(&mut self, Ladder { nodes, sets }: &Ladder, depths: &mut [Option<[u128; 2]>]) -> Option<()> {
        let (network, mut towers, mut held) = (self.network, 0, Vec::new());
        for &node in nodes {
            towers += u64::from(network.nodes.get(node as usize)?.towers);
            held.push(towers);
        }
        let mut ending = vec![[0; 2]; nodes.len()];
        for &(count, mills) in sets {
            let (last, multiplier) = ((count as usize).checked_sub(1)?, u128::from(mills) * u128::from(PARTS));
            let towers = *held.get(last)?;
            if towers == 0 {
                self.on_prizes[nodes[0] as usize] += multiplier;
            }
            ending[last] = [ending[last][0] + multiplier, ending[last][1] + multiplier.div_ceil(self.needed(towers))];
        }
        let mut depth = [0; 2];
        for (&node, ending) in nodes.iter().zip(ending).rev() {
            depth = [depth[0] + ending[0], depth[1] + ending[1]];
            if depths[node as usize].replace(depth).is_some() || network.is_hub[node as usize] {
                return None;
            }
        }
        self.earned += depth[0];
        let depth = |node: u32| depths[node as usize].unwrap_or_default();
        for &node in nodes {
            self.steps += network.exits(node).len();
            for &(arc, other) in network.exits(node) {
                let [whole, share] = [0, 1].map(|kind| depth(node)[kind].saturating_sub(depth(other)[kind]));
                self.on_arcs[arc as usize ^ 1] += if network.edges[arc as usize / 2].is_exempt { whole } else { share };
                if let Some(on_rings) = self.on_rings.first_mut() {
                    on_rings[arc as usize / 2] += whole / 2;
                }
            }
        }
        nodes.iter().for_each(|&node| depths[node as usize] = None);
        Some(())
    }

    fn cross(&mut self, cut: &Cut) -> Option<()> {
        let (network, groups, multiplier) = (self.network, self.on_rings.len(), u128::from(cut.multiplier));
        (cut.rings.len() == groups).then_some(())?;
        // It takes `needed` edges to satisfy the row, or one that the limit leaves out.
        let share = |edge: u32, needed: u128| {
            Some(if network.edges.get(edge as usize)?.is_exempt { multiplier } else { multiplier.div_ceil(needed) })
        };
        let head = |&arc: &u32| Some(network.edges.get(arc as usize / 2)?.ends[1 - arc as usize % 2]);
        if let Some(node) = cut.optional {
            *self.on_prizes.get_mut(node as usize)? += multiplier;
        }
        let set =
            self.behind(cut.arcs.iter().map(head).chain(cut.optional.map(Some)).collect::<Option<_>>()?, &cut.arcs);
        set.iter().all(|&node| !network.is_hub[node as usize]).then_some(())?;
        for (group, edges) in cut.rings.iter().enumerate() {
            for &edge in edges {
                *self.on_rings[group].get_mut(edge as usize)? += share(edge, 2)?;
            }
            let closed: Vec<u32> = edges.iter().flat_map(|&edge| [2 * edge, 2 * edge + 1]).collect();
            let wider = self.behind(set.clone(), &closed);
            wider.iter().all(|&node| self.groups[node as usize] != Some(group)).then_some(())?;
        }
        let parted: u64 = set.iter().map(|&node| u64::from(network.nodes[node as usize].towers)).sum();
        (parted > 0 || cut.optional.is_some()).then_some(())?;
        let needed = self.needed(parted);
        for &arc in &cut.arcs {
            self.on_arcs[arc as usize] += share(arc / 2, needed)?;
        }
        self.earned += multiplier;
        Some(())
    }

    /// A ring ends only at a hub of its own group, or beyond an edge that the limit leaves out.
    fn turn(&mut self, group: usize, arc: u32, multiplier: u64) -> Option<()> {
        let edge = self.network.edges.get(arc as usize / 2).filter(|edge| !edge.is_exempt)?;
        let head = Some(edge.ends[1 - arc as usize % 2]).filter(|&head| self.groups[head as usize] != Some(group))?;
        self.credits.get_mut(group)?[arc as usize / 2] += u128::from(multiplier);
        for &(onward, _) in self.network.exits(head).iter().filter(|exit| exit.0 != arc ^ 1) {
            self.on_rings[group][onward as usize / 2] += u128::from(multiplier);
            self.steps += 1;
        }
        Some(())
    }

    /// The `nodes`, and all that lead to them without the `closed` arcs.
    fn behind(&mut self, mut nodes: Vec<u32>, closed: &[u32]) -> Vec<u32> {
        closed.iter().for_each(|&arc| self.is_closed[arc as usize] = true);
        nodes.retain(|&node| !std::mem::replace(&mut self.is_behind[node as usize], true));
        let mut done = 0;
        while let Some(&node) = nodes.get(done) {
            let exits = self.network.exits(node);
            (done, self.steps) = (done + 1, self.steps + exits.len());
            for &(arc, tail) in exits {
                if !self.is_behind[tail as usize] && !self.is_closed[arc as usize ^ 1] {
                    self.is_behind[tail as usize] = true;
                    nodes.push(tail);
                }
            }
        }
        closed.iter().for_each(|&arc| self.is_closed[arc as usize] = false);
        nodes.iter().for_each(|&node| self.is_behind[node as usize] = false);
        nodes
    }

    /// In mills. Costs are whole mills, so this rounds up.
    fn balance(&self) -> u128 {
        let above = |charge: u128, mills: i64| charge.saturating_sub(mills as u128 * u128::from(PARTS));
        let excess = |edge: usize| {
            let rings = self.on_rings.iter().zip(&self.credits).map(|(on, off)| on[edge].saturating_sub(off[edge]));
            let dearest = rings.fold(self.on_arcs[2 * edge].max(self.on_arcs[2 * edge + 1]), u128::max);
            above(dearest, self.network.edges[edge].cost)
        };
        let on_prizes = self.on_prizes.iter().zip(&self.network.nodes).map(|(&charge, node)| above(charge, node.prize));
        let paid_back = (0..self.network.edges.len()).map(excess).chain(on_prizes).sum();
        self.earned.saturating_sub(paid_back).div_ceil(PARTS.into())
    }
}

//! The judge of bounds on build cost. It uses whole numbers only; `docs/bounds.md` says why each row is true.
//!
//! A dug edge has one role: a tree arc one way or the other, or a ring edge of one group of hubs. Each row earns its
//! multiplier and charges it to the roles that could satisfy the row. What an edge is charged above its cost, in its
//! dearest role, is paid back. Multipliers have 64 bits and the steps are limited, so no sum overflows.

use super::evidence::{Cut, Evidence, Ladder, PARTS};
use super::network::Network;

/// Several times the steps that any certificate of the prover takes to check.
const MAX_STEPS: usize = 2_000_000_000;
/// With more, three groups could feed one cycle that reaches no hub, and an arc of it carry more than the limit.
const MAX_GROUPS: usize = 2;

/// The mills that every design costs at least.
pub(crate) fn proven_mills(network: &Network, evidence: &Evidence) -> Result<i64, String> {
    let Evidence { ladders, groups, cuts, turns } = evidence;
    if *groups > MAX_GROUPS || (*groups > 0 && network.limit.is_none()) {
        return Err(format!("it cannot have {groups} groups of hubs"));
    }
    let (mut by_ladders, mut by_cuts) = (Account::new(network, 0), Account::new(network, *groups));
    let mut depths = vec![None; network.node_count()];
    for (number, ladder) in ladders.iter().enumerate() {
        by_ladders
            .climb(ladder, &mut depths)
            .ok_or_else(|| format!("ladder {number} is not valid for this instance"))?;
        by_ladders.is_within_steps()?;
    }
    for (number, cut) in cuts.iter().enumerate() {
        by_cuts.cross(cut).ok_or_else(|| format!("cut {number} is not valid for this instance"))?;
        by_cuts.is_within_steps()?;
    }
    for (number, &(group, arc, multiplier)) in turns.iter().enumerate() {
        by_cuts.turn(group, arc, multiplier).ok_or_else(|| format!("turn {number} is not valid for this instance"))?;
        by_cuts.is_within_steps()?;
    }
    let trench = by_ladders.balance(1).max(by_cuts.balance(PARTS));
    Ok(network.fixed.saturating_add(trench.try_into().unwrap_or(i64::MAX)).clamp(0, i64::MAX / 2))
}

struct Account<'n> {
    network: &'n Network,
    earned: u128,
    on_arcs: Vec<u128>,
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

    /// A node's depth is the sum over the sets that hold it, so an arc enters sets worth the depth that it gains.
    fn climb(&mut self, Ladder { nodes, sets }: &Ladder, depths: &mut [Option<u128>]) -> Option<()> {
        let network = self.network;
        network.towers.get(*nodes.first()? as usize).filter(|&&towers| towers > 0)?;
        let mut ending = vec![0; nodes.len()];
        for &(count, multiplier) in sets {
            *ending.get_mut((count as usize).checked_sub(1)?)? += u128::from(multiplier);
        }
        let mut depth = 0;
        for (&node, ending) in nodes.iter().zip(ending).rev() {
            depth += ending;
            if depths.get_mut(node as usize)?.replace(depth).is_some() || network.is_hub[node as usize] {
                return None;
            }
        }
        self.earned += depth;
        let depth = |node: u32| depths[node as usize].unwrap_or(0);
        for &node in nodes {
            self.steps += network.exits(node).len();
            for &(arc, other) in network.exits(node) {
                self.on_arcs[arc as usize ^ 1] += depth(node).saturating_sub(depth(other));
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
        let set = self.behind(cut.arcs.iter().map(head).collect::<Option<_>>()?, &cut.arcs);
        set.iter().all(|&node| !network.is_hub[node as usize]).then_some(())?;
        for (group, edges) in cut.rings.iter().enumerate() {
            for &edge in edges {
                *self.on_rings[group].get_mut(edge as usize)? += share(edge, 2)?;
            }
            let closed: Vec<u32> = edges.iter().flat_map(|&edge| [2 * edge, 2 * edge + 1]).collect();
            let wider = self.behind(set.clone(), &closed);
            wider.iter().all(|&node| self.groups[node as usize] != Some(group)).then_some(())?;
        }
        let parted: u128 = set.iter().map(|&node| u128::from(network.towers[node as usize])).sum();
        let needed = match network.limit.filter(|_| groups > 0).map(|limit| limit as u128) {
            _ if parted == 0 => return None,
            None => 1,
            Some(0) => u128::MAX,
            Some(limit) => parted.div_ceil(limit),
        };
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

    /// In mills, of which each has so many `parts`. Costs are whole mills, so this rounds up.
    fn balance(&self, parts: u32) -> u128 {
        let excess = |edge: usize| {
            let rings = self.on_rings.iter().zip(&self.credits).map(|(on, off)| on[edge].saturating_sub(off[edge]));
            let dearest = rings.fold(self.on_arcs[2 * edge].max(self.on_arcs[2 * edge + 1]), u128::max);
            dearest.saturating_sub(self.network.edges[edge].cost as u128 * u128::from(parts))
        };
        self.earned.saturating_sub((0..self.network.edges.len()).map(excess).sum()).div_ceil(parts.into())
    }
}

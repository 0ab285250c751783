//! Lays one loop in a trench: the shortest through a first tower, and then the towers near it.
//!
//! A loop's two sides share only bridges (Suurballe, 1974), and keep apart where one dig could break both.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::editor::{Editor, FREE, NODES_PER_MOVE, Weighting};
use super::insert::Policy;
use super::laid_loop::{LaidCable, LaidLoop};
use crate::problem::Site;
use crate::solve::build::groups::Lists;
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::{Exit, NONE};
use crate::solve::build::paths::Paths;

/// A loop's second side pays this many times an edge's length to share it. Towers behind a shared edge soon fill it.
const SHARING: f64 = 8.0;
/// However short such an edge is, it limits the whole loop, so it counts as this many metres longer.
const PINCH: f64 = 100.0;
/// When a loop gathers towers, its own edges count for this share of their length.
const ALONG_RING: f64 = 0.4;
/// A loop stops gathering after so many towers in a row did not fit, or so many nodes for each that it plans for.
const MISSES: usize = 8;
const NODES_PER_TOWER: u64 = 150;
/// How far an insertion looks, in nodes: beyond the nearest cable, and in all.
const REACH: u64 = 8;
const PATIENCE: u64 = 600;
/// How far a tower is worth its demand to a loop. With 0 loops would pick the small towers, and with 1 only the large.
const BY_DEMAND: f64 = 0.5;

pub(super) struct Laying {
    pub editor: Editor,
    pub model: Arc<BuildModel>,
    /// The shortest ways in the trench from the hubs that have ports, and per node its metres from the nearest of all.
    pub tree: Paths,
    pub remoteness: Vec<f64>,
    /// Per site, the groups that cut it off the trench and keep room for it.
    pub reserves: Lists,
    pub gathering: Paths,
}

impl Laying {
    pub fn work(&self) -> u64 {
        self.editor.work() + (self.tree.work + self.gathering.work) / NODES_PER_MOVE
    }

    pub fn grow_tree(&mut self) {
        let (model, occupancy) = (&self.model, &self.editor.occupancy);
        let is_open = |&node: &u32| model.hubs_at(node).any(|hub| occupancy.has_port(hub, true));
        self.tree.start(model.network.hubs.iter().copied().filter(is_open));
        while let Some((node, metres)) = self.tree.settle() {
            for exit in model.onward(&self.tree, node).iter().filter(|exit| occupancy.uses[exit.edge()].passes > 0) {
                self.tree.offer(exit.to, metres + f64::from(occupancy.uses[exit.edge()].metres), exit.arc);
            }
        }
    }

    /// Keeps room for a tower in the groups that cut it off, or with `sign` -1 gives that room up.
    pub fn reserve(&mut self, tower: Site, sign: i32) {
        for &group in self.reserves.of(tower.index()) {
            self.editor.occupancy.losses.reserve(group, sign);
        }
    }

    /// Swaps the loop that is being laid for another, and the reserves with it.
    pub fn replace(&mut self, laid_loop: LaidLoop) {
        let old = self.editor.laid_loops[0].clone();
        for (own, sign) in [(&old, 1), (&laid_loop, -1)] {
            let free = own.cables().filter(|(_, cable)| !cable.is_locked).flat_map(|(_, cable)| cable.towers());
            free.for_each(|tower| self.reserve(tower, sign));
        }
        self.editor.set(0, laid_loop);
    }

    /// Starts a loop with one tower, if one keeps to the limits; or else the one that is least over the outage limit.
    pub fn start(&mut self, seed: Site) -> bool {
        let (model, exact) = (self.model.clone(), Weighting::exact(&self.model));
        self.reserve(seed, -1);
        let before = self.editor.totals();
        // In the trench first; then wherever it is cheapest; then by ever shorter ways.
        let mut attempts = vec![None, Some((true, exact))];
        if !model.may_end_elsewhere && model.hubs.len() > 1 {
            // A trench counts on all its hubs at once, so it may not protect a closed loop from the nearest.
            attempts.push(Some((true, Weighting { banned_hub: self.nearest_hub(seed), ..exact })));
            attempts.push(Some((true, Weighting { keeps_room: true, ..exact })));
        }
        if model.limits_length() {
            attempts
                .extend([1.0, 100.0].map(|share| Some((true, Weighting { pull: share * model.dig_price, ..exact }))));
        }
        if !model.may_loop(seed) || self.editor.occupancy.spare_loops() == 0 {
            attempts.clear();
        }
        if model.rules.hubs_anchor() && model.may_chain(seed) {
            attempts.push(Some((false, exact)));
        }
        let mut nearest = None::<(f64, LaidLoop)>;
        for attempt in attempts {
            let number = match attempt {
                Some((as_loop, weighting)) => self.editor.open(seed, as_loop, &weighting),
                None => self.ring_to(seed, SHARING).and_then(|ring| {
                    let mut laid_loop = LaidLoop::of(ring);
                    self.editor.hang_locked_chains(&mut laid_loop, seed);
                    let number = self.editor.vacancy(laid_loop.ring.from)?;
                    self.editor.set(number, laid_loop);
                    if self.editor.change(&before, seed).1 > 0 {
                        self.editor.part_sides(number, &Weighting { may_dig: false, ..exact });
                    }
                    Some(number)
                }),
            };
            if let Some(number) = number {
                let (cost, excess) = self.editor.change(&before, seed);
                let keeps_the_rest =
                    !model.is_optional(seed) && excess <= self.editor.totals().outages - before.outages;
                if excess <= 0 {
                    return true;
                } else if keeps_the_rest && nearest.as_ref().is_none_or(|nearest| cost < nearest.0) {
                    nearest = Some((cost, self.editor.laid_loops[number].clone()));
                }
            }
            self.editor.roll_back();
            self.editor.release();
        }
        let Some((_, laid_loop)) = nearest else {
            self.reserve(seed, 1);
            return false;
        };
        self.editor.vacancy(laid_loop.ring.from).map(|number| self.editor.set(number, laid_loop)).is_some()
    }

    /// Along the trench.
    fn nearest_hub(&self, tower: Site) -> Option<Site> {
        let network = &self.model.network;
        let foot = Some(self.model.terminal(tower).foot).filter(|&foot| self.tree.is_settled(foot))?;
        self.model.hubs_at(self.tree.way_back(network, foot).last().map_or(foot, |arc| network.head(arc))).next()
    }

    /// The shortest loop in the trench through one tower, by a second search on what the tree's way leaves over.
    pub fn ring_to(&mut self, seed: Site, sharing: f64) -> Option<LaidCable> {
        let (model, tree, Editor { occupancy, paths, .. }) = (&*self.model, &self.tree, &mut self.editor);
        let (network, foot) = (&*model.network, Some(model.terminal(seed).foot).filter(|&foot| tree.is_settled(foot))?);
        let first: Vec<u32> = tree.way_back(network, foot).collect();
        let root = first.last().map_or(foot, |&arc| network.head(arc));
        occupancy.mark(&first);
        let hub_at = |node: u32| model.hubs_at(node).find(|&hub| occupancy.has_port(hub, true));
        let must_part =
            model.may_end_elsewhere && (model.survives_hub_loss || !occupancy.has_ports(hub_at(root)?, 2, true));
        let is_end =
            |node: u32| if node == root { !must_part } else { model.may_end_elsewhere && tree.arrival(node) == NONE };
        let mut flow: FxHashMap<u32, i32> = first.iter().map(|&arc| (arc, 1)).collect();
        paths.start([foot]);
        let end = loop {
            let (node, cost) = paths.settle()?;
            if is_end(node) {
                break node;
            }
            let is_open = |exit: &&Exit| occupancy.uses[exit.edge()].passes > 0 && tree.is_settled(exit.to);
            for exit in model.onward(paths, node).iter().filter(is_open) {
                let metres = f64::from(occupancy.uses[exit.edge()].metres);
                let mut weight = 0.0;
                if tree.arrival(exit.to) != exit.arc || !flow.contains_key(&(exit.arc ^ 1)) {
                    let room = occupancy.losses.marked_room(exit.edge(), seed);
                    let is_tight = (room as usize) < model.towers_in(model.rules.max_loop);
                    weight = (metres + tree.cost(exit.to) - tree.cost(node)).max(0.0)
                        + if room <= 0 {
                            1e9
                        } else if is_tight {
                            (metres + PINCH) * sharing
                        } else {
                            0.0
                        };
                }
                paths.offer(exit.to, cost + weight, exit.arc);
            }
        };
        for arc in paths.way_back(network, end) {
            if flow.remove(&arc).is_none() {
                *flow.entry(arc ^ 1).or_default() += 1;
            }
        }
        let mut ends = vec![root, end];
        let mut side = || {
            let (mut node, mut arcs) = (foot, Vec::new());
            while !ends.contains(&node) {
                let exit =
                    network.exits(node).iter().find(|exit| flow.get(&exit.arc).is_some_and(|&units| units > 0))?;
                *flow.get_mut(&exit.arc)? -= 1;
                arcs.push(exit.arc);
                node = exit.to;
            }
            ends.swap_remove(usize::from(ends[0] != node));
            Some((hub_at(node)?, arcs))
        };
        let ((from, there), (to, back)) = (side()?, side()?);
        let mut ring = LaidCable { to, ..LaidCable::new(from) };
        ring.add(0, 0, seed, &there.iter().rev().map(|arc| arc ^ 1).collect::<Vec<_>>(), false);
        ring.arcs.extend(back);
        Some(ring)
    }

    /// Adds the free towers near the seed, up to a demand of `planned`. Returns the loop's cost for each metre that it
    /// carries an average tower.
    pub fn gather(&mut self, seed: Site, planned: usize, needs_anchors: bool) -> f64 {
        let model = self.model.clone();
        let (foot, max_loop) = (model.terminal(seed).foot, model.rules.max_loop);
        let weighting = Weighting { may_dig: false, patience: PATIENCE, ..Weighting::exact(&model) };
        let stop_share = if needs_anchors { 10.0 } else { 1.0 };
        let mut policy = Policy {
            weighting,
            reach: REACH,
            insists: false,
            compares: false,
            straightens: false,
            free_load: max_loop,
            stop_share,
            planned,
            ceiling: f64::MAX,
            opening_ceiling: f64::MAX,
        };
        let (end, mut misses) = (self.gathering.work + NODES_PER_TOWER * model.towers_in(planned) as u64, 0);
        self.gathering.start([foot]);
        'search: while let Some((node, metres)) = self.gathering.settle().filter(|_| self.gathering.work < end) {
            for &tower in model.sites_at(node) {
                let served = self.editor.sizes[0].served;
                if (served >= planned && !model.has_demands) || misses >= MISSES {
                    break 'search;
                }
                if self.editor.owners[tower.index()] == FREE {
                    if served + model.demand(tower) > planned.max(served) {
                        misses += 1;
                        continue;
                    }
                    if planned > max_loop {
                        policy.free_load = (max_loop as u128 * served as u128 / planned as u128) as usize;
                    }
                    self.reserve(tower, -1);
                    misses = if self.editor.insert(tower, &policy) { 0 } else { misses + 1 };
                    if misses > 0 {
                        self.reserve(tower, 1);
                    }
                }
            }
            for exit in model.network.exits(node) {
                let own = &self.editor.occupancy.uses[exit.edge()];
                if own.passes > 0 {
                    let share = if own.rings == 0 { 1.0 } else { ALONG_RING };
                    self.gathering.offer(exit.to, metres + share * f64::from(own.metres), exit.arc);
                }
            }
        }
        let (laid_loop, with) = (self.editor.laid_loops[0].clone(), self.editor.totals());
        self.editor.occupancy.book(&laid_loop, -1, 1);
        let cost = with.above(&self.editor.totals().with_placed(model.required_among(laid_loop.towers())), &model);
        self.editor.occupancy.book(&laid_loop, 1, 1);
        // Even a tower at its hub is worth something.
        let floor = 1.0 + self.remoteness[foot as usize] / 4.0;
        let weight = |tower| 1.0 + BY_DEMAND * (model.demand(tower) as f64 / model.mean_demand - 1.0);
        let worth = |tower| weight(tower) * (floor + self.remoteness[model.terminal(tower).foot as usize]);
        cost / laid_loop.towers().map(worth).sum::<f64>()
    }
}

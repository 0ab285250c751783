//! Lays cables in a given trench, one loop at a time, starting each at the farthest tower that has none.
//!
//! A loop's two sides share only bridges (Suurballe, 1974), and keep apart where one dig could break both. Each group
//! keeps room for the towers that it cuts off the trench. So a valid trench nearly always serves every tower as it is.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::editor::{Editor, FREE, NODES_PER_MOVE, Weighting};
use super::insert::Policy;
use super::laid_loop::{LaidCable, LaidLoop};
use super::layout::Layout;
use super::occupancy::Occupancy;
use super::plan::Plan;
use super::short_cuts::dig_short_cuts;
use crate::anytime::{Interrupted, Rng};
use crate::problem::Site;
use crate::solve::build::groups::Lists;
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::{Exit, NONE, Network};
use crate::solve::build::paths::Paths;
use crate::solve::build::trench::{Severance, Trench};

/// A loop's second side pays this many times an edge's length to share it. Towers behind a shared edge soon fill it.
const SHARING: f64 = 8.0;
/// However short such an edge is, it limits the whole loop, so it counts as this many metres longer.
const PINCH: f64 = 100.0;
/// When a loop gathers towers, its own edges count for this share of their length.
const ALONG_RING: f64 = 0.4;
/// A loop stops gathering after so many towers in a row did not fit, or so many nodes for each that it plans for.
const MISSES: usize = 20;
const NODES_PER_TOWER: u64 = 150;
/// How far an insertion looks, in nodes: beyond the nearest cable, and in all.
const REACH: u64 = 8;
const PATIENCE: u64 = 600;
/// With few ports, loops plan for this much more than their even share of the towers.
const MARGIN: f64 = 1.25;
/// The usual loop that is planned where cable has one price, and the largest, in multiples of what a ring holds.
const USUAL: usize = 3;
const LARGEST: usize = 8;
/// How far a tower is worth its demand to a loop. With 0 loops would pick the small towers, and with 1 only the large.
const BY_DEMAND: f64 = 0.5;

/// When a layout may leave its trench.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Digging {
    AtNeed,
    /// Also where that saves more in cable.
    ForShortCuts,
}

pub(super) struct Laying {
    pub editor: Editor,
    pub model: Arc<BuildModel>,
    /// The shortest ways in the trench from the hubs that have ports, and per node its metres from the nearest of all.
    pub tree: Paths,
    remoteness: Vec<f64>,
    /// Per site, the groups that cut it off the trench and keep room for it.
    reserves: Lists,
    gathering: Paths,
}

/// Adds loops for the towers of a plan. Those that it cannot serve within the limits stay missing, unless
/// it is only the outage limit. Returns the layout, unless interrupted, and the work.
pub(crate) fn lay(
    plan: &Plan,
    is_dug: &[bool],
    digging: Digging,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> (Option<Layout>, u64) {
    let Plan { base, towers, sketch } = plan;
    let (mut layout, model, mut editor) = (base.clone(), base.occupancy.model.clone(), base.editor());
    for edge in (0..is_dug.len()).filter(|&edge| is_dug[edge]) {
        editor.occupancy.pass(edge, 1);
    }
    let [tree, gathering] = [(); 2].map(|()| Paths::new(&model.network));
    let mut laying =
        Laying { editor, model: model.clone(), tree, remoteness: Vec::new(), reserves: Lists::default(), gathering };
    laying.grow_tree();
    let mut towers = base.missing(towers);
    rng.shuffle(&mut towers);
    if digging == Digging::ForShortCuts {
        dig_short_cuts(&mut laying, plan, &towers, rng);
    }
    let dug = laying.editor.totals().trench;
    laying.reserves = reserves(&model, sketch, &mut laying.editor.occupancy);
    let metres = |node| if laying.tree.is_settled(node) { laying.tree.cost(node) } else { 0.0 };
    laying.remoteness = (0..model.network.nodes.len() as u32).map(metres).collect();
    for &tower in &towers {
        laying.editor.owners[tower.index()] = FREE;
        laying.reserve(tower, 1);
    }
    // Towers that must be on a ring go first, so that the ports do not run out before them. Demands make them many,
    // and then the farthest tower is the better seed if ports are ample.
    let rings_first = !model.has_demands || laying.editor.occupancy.spare_loops() < towers.len();
    let rank = |tower: Site| {
        (
            rings_first && model.terminal(tower).must_loop,
            laying.remoteness[model.terminal(tower).foot as usize].to_bits(),
        )
    };
    towers.sort_by_key(|&tower| std::cmp::Reverse(rank(tower)));
    let (sizes, mut left) = (sizes(&model), towers.iter().map(|&tower| model.demand(tower)).sum::<usize>());
    let mut size = sizes.partition_point(|&size| size < model.rules.max_loop).min(sizes.len() - 1);

    for &seed in &towers {
        if interrupted() {
            return (None, laying.work());
        }
        if laying.editor.owners[seed.index()] != FREE || !laying.start(seed) {
            continue;
        }
        let needed = (MARGIN * left as f64 / (laying.editor.occupancy.spare_loops() + 1) as f64) as usize;
        let other = if rng.chance(0.5) { Some(size + 1) } else { size.checked_sub(1) };
        let other = other.filter(|&other| sizes.get(other) >= Some(&needed));
        let (first, mut best) = (laying.editor.laid_loops[0].clone(), None::<(f64, usize, LaidLoop)>);
        for choice in [size].into_iter().chain(other) {
            laying.replace(first.clone());
            // A large seed needs a large cable, which it might as well fill.
            let planned = sizes[choice..].iter().find(|&&size| size >= model.demand(seed)).unwrap_or(&sizes[choice]);
            let ratio = laying.gather(seed, needed.max(*planned), needed > model.rules.max_loop);
            if best.as_ref().is_none_or(|best| ratio < best.0) {
                best = Some((ratio, choice, laying.editor.laid_loops[0].clone()));
            }
        }
        let (_, choice, laid_loop) = best.expect("the last size is tried again");
        laying.replace(laid_loop);
        let laid_loop = laying.editor.release().remove(0);
        (size, left) = (choice, left.saturating_sub(laid_loop.cables().map(|(_, cable)| cable.load(&model)).sum()));
        let hubs = [laid_loop.ring.from, laid_loop.ring.to];
        layout.add(Arc::new(laid_loop));
        if hubs.into_iter().any(|hub| !laying.editor.occupancy.has_port(hub, true)) {
            laying.grow_tree();
        }
    }
    layout.has_dug = laying.editor.totals().trench > dug;
    layout.heed_wishes();
    (Some(layout), laying.work())
}

/// Per site, the groups that cut it off a trench, among those that may lose all that they do. Those that cut off
/// more are filled at once, so that no tower that could be helped comes there first.
fn reserves(model: &BuildModel, sketch: &Arc<Network>, occupancy: &mut Occupancy) -> Lists {
    let dug = (0..occupancy.uses.len()).filter(|&edge| occupancy.uses[edge].passes > 0);
    let (risks, trench, mut lost) = (&model.risks, Trench::new(sketch.clone(), dug), Lists::default());
    let mut severance = Severance::new(sketch);
    severance.survey(&trench);
    for group in 0..risks.groups.count() {
        let (loss, limit) = (severance.loss(&trench, group), risks.groups.allowances[group] as usize);
        let fits = (1..=limit).contains(&loss);
        if loss > limit && risks.groups.beyond[group] != NONE {
            occupancy.losses.waive(group as u32, -(loss as i32));
        }
        let places = if fits { severance.places_cut_off() } else { Vec::new() };
        let sites =
            places.into_iter().flatten().flat_map(|place| model.sites_at(severance.survey.visits[place as usize].node));
        let dropped = risks
            .towers
            .of(group)
            .iter()
            .filter(|&&tower| fits && !severance.is_cut_off(model.terminal(Site(tower)).foot));
        lost.push(sites.map(|site| site.0).chain(dropped.copied()));
    }
    lost.inverted(model.terminals.len())
}

/// The demand that a loop may plan for, ascending: as much as fills a cable.
fn sizes(model: &BuildModel) -> Vec<usize> {
    let (ring, tariff) = (model.rules.max_loop.max(1), &model.tariff);
    let most =
        tariff.capacity().max(1).min(if model.rules.max_chain == 0 { ring } else { ring.saturating_mul(LARGEST) });
    let mut sizes: Vec<usize> = tariff.full_loads().filter(|load| (1..most).contains(load)).collect();
    // Where one price serves all, a few large loops take less cable than many that only fill their rings.
    let does_size_matter = model.price(most) > 0.0 || model.port > 0;
    if sizes.is_empty() {
        if does_size_matter {
            sizes.push(ring.min(most));
        }
        sizes.push(ring.saturating_mul(USUAL).min(most));
    }
    if does_size_matter {
        sizes.push(most);
    }
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}

impl Laying {
    fn work(&self) -> u64 {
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
    fn reserve(&mut self, tower: Site, sign: i32) {
        for &group in self.reserves.of(tower.index()) {
            self.editor.occupancy.losses.reserve(group, sign);
        }
    }

    /// Swaps the loop that is being laid for another, and the reserves with it.
    fn replace(&mut self, laid_loop: LaidLoop) {
        let old = self.editor.laid_loops[0].clone();
        for (own, sign) in [(&old, 1), (&laid_loop, -1)] {
            let free = own.cables().filter(|(_, cable)| !cable.is_locked).flat_map(|(_, cable)| cable.towers());
            free.for_each(|tower| self.reserve(tower, sign));
        }
        self.editor.set(0, laid_loop);
    }

    /// Starts a loop with one tower, if one keeps to the limits; or else the one that is least over the outage limit.
    fn start(&mut self, seed: Site) -> bool {
        let (model, exact) = (self.model.clone(), Weighting::exact(&self.model));
        self.reserve(seed, -1);
        let before = self.editor.totals();
        // In the trench first; then wherever it is cheapest; then by ever shorter ways.
        let mut attempts = vec![None, Some((true, 0.0))];
        attempts.extend(
            [1.0, 100.0].map(|share| Some((true, share * model.dig_price))).iter().filter(|_| model.limits_length()),
        );
        if !model.may_loop(seed) || self.editor.occupancy.spare_loops() == 0 {
            attempts.clear();
        }
        if model.rules.hubs_anchor() && model.may_chain(seed) {
            attempts.push(Some((false, 0.0)));
        }
        let mut nearest = None::<(f64, LaidLoop)>;
        for attempt in attempts {
            let number = match attempt {
                Some((as_loop, pull)) => self.editor.open(seed, as_loop, &Weighting { pull, ..exact }),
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
    fn gather(&mut self, seed: Site, planned: usize, needs_anchors: bool) -> f64 {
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

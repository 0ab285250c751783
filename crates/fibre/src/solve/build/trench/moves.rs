//! The moves of an anneal.
//!
//! A move either digs a short cut, or fills in a few neighbouring key paths and joins the pieces by shortest paths.
//! Then it closes a ring round each overloaded bridge, and drops what is spare. That covers key-path exchange,
//! key-vertex elimination and Steiner-vertex insertion (Uchoa and Werneck, 2012), and their counterparts on rings.
//!
//! Groups of edges that one dig breaks are slow to judge, so only a move that would be kept is held to them.

use super::dug::Trench;
use super::forest::{Forest, Savepoint};
use super::severance::Severance;
use super::spare::Thinner;
use super::survey::{HUB, NO_LIMIT};
use super::ways::Digger;
use crate::anytime::{Attempt, Rng};
use crate::solve::build::network::{NONE, Network};

/// The share of moves that dig a short cut. Those find the gains that lie far round a ring, and ruins the near ones.
const SHORT_CUT: f64 = 0.42;
/// The most nodes along the trench that a short cut must leap. More skips petty ones, and takes only the cheapest.
const MAX_LEAP: usize = 12;
/// The share of short cuts that may leap and cost up to so many times more. One long link can close several rings at
/// once, but it is slow to find.
const FAR_CUT: f64 = 0.5;
const MAX_STRETCH: f64 = 40.0;
/// The most key paths that a ruin removes. More reaches farther in one move, which is slower and fails more often.
const MAX_RUIN: f64 = 4.5;
/// The chance that a ruin passes over a key path that it meets. More spreads it out, and leaves less room for change.
const PASS_OVER: f64 = 0.2;
/// The share of ruins that may not dig one of their edges again. More finds ways that are far dearer at first sight,
/// which seldom pay.
const FORBID: f64 = 0.05;
/// The share of ruins that take the pieces to a junction first. More finds more new branching points, and fails more.
const VIA_JUNCTION: f64 = 0.35;
/// A move is given up once it costs more than is acceptable by so many times its ruin, or after a short cut by so many
/// typical key paths. More lets dropping spare stretches rescue dearer moves, and wastes time on the rest.
const HOPE: f64 = 1.6;
const SHORT_CUT_HOPE: f64 = 3.3;
/// The range of how many nodes of a piece a new way may start from. More finds ways far from the ruin, and is slower.
const MIN_SOURCES: f64 = 7.0;
const MAX_SOURCES: f64 = 1500.0;
/// The most by which a spare key path seems dearer at random, as a share. More drops others than the dearest.
const DROP_JITTER: f64 = 0.3;
/// A repair that meets more faults than this is going round in circles.
const MAX_FAULTS: usize = 20;
/// The share of moves that do, when the anneal asks for that.
const EXACT: f64 = 0.7;
/// The most groups that a move digs round.
const MAX_GROUPS: usize = 3;

pub(crate) struct Mover {
    pub forest: Forest,
    /// Per edge, whether a move that was kept has changed it.
    pub has_changed: Vec<bool>,
    /// Whether most of its moves dig at the true prices.
    pub is_exact: bool,
    digger: Digger,
    thinner: Thinner,
    pub severance: Severance,
    /// Where the ruin has left the trench's ends.
    loose: Vec<u32>,
}

impl Mover {
    /// Drops what is spare in the trench, the dearest first.
    pub fn new(mut forest: Forest) -> Mover {
        let network = forest.trench.network.clone();
        let mut thinner = Thinner::new(&forest);
        forest.eased.extend((0..network.nodes.len() as u32).filter(|&node| forest.trench.degree(node) > 2));
        let mut severance = Severance::new(&network);
        thinner.thin(&mut forest, i64::MAX, |cost, _| cost as f64, |trench| fault(&mut severance, trench).is_none());
        forest.commit();
        let has_changed = vec![false; network.edges.len()];
        Mover {
            forest,
            has_changed,
            is_exact: false,
            digger: Digger::new(&network),
            thinner,
            severance,
            loose: Vec::new(),
        }
    }

    /// The nodes that all moves have visited, weighted by how long a visit takes.
    pub fn work(&self) -> u64 {
        self.severance.work
            + self.severance.survey.work
            + 3 * self.digger.paths.work
            + self.thinner.work
            + self.forest.work / 3
            + 20 * self.digger.move_number
    }

    /// Tries one move at a node, and keeps it if it adds at most `slack` to the cost. `scale` is a typical key path's.
    pub fn attempt(&mut self, network: &Network, centre: u32, slack: i64, scale: f64, rng: &mut Rng) -> bool {
        self.digger.begin_move(self.is_exact && rng.chance(EXACT), rng);
        let before = self.forest.trench.cost;
        let ceiling = before + slack;
        let attempt = Attempt::start();
        let (name, is_joined) = if rng.chance(SHORT_CUT) {
            let stretch =
                if self.forest.limit < NO_LIMIT && rng.chance(FAR_CUT) { MAX_STRETCH.powf(rng.unit()) } else { 1.0 };
            self.digger.hope = ceiling + (SHORT_CUT_HOPE * scale * stretch) as i64;
            let name = if stretch > 1.0 { "trench: far cut" } else { "trench: short cut" };
            (name, self.dig_short_cut(network, centre, (MAX_LEAP as f64 * stretch) as usize, stretch > 1.0, rng))
        } else {
            let junction = self.ruin(network, centre, rng);
            self.digger.hope = ceiling + (HOPE * (before - self.forest.trench.cost) as f64) as i64;
            ("trench: ruin and reconnect", self.reconnect(network, junction, rng))
        };
        let is_repaired = is_joined && self.protect(network, rng) && !self.forest.trench.is_unchanged();
        let is_kept = is_repaired && self.settle(network, ceiling, rng);
        if !is_kept {
            self.forest.go_back(Savepoint::default());
        }
        // An edge that was filled in and dug again has not changed.
        let changes = &mut self.forest.trench.changes;
        changes.sort_unstable();
        changes.chunk_by(|a, b| a == b).for_each(|same| self.has_changed[same[0] as usize] |= same.len() % 2 == 1);
        self.forest.commit();
        attempt.end(name, || (before - self.forest.trench.cost) as f64);
        is_kept
    }

    /// Drops what is spare, and says whether that leaves a new trench within the ceiling that survives every dig.
    fn settle(&mut self, network: &Network, ceiling: i64, rng: &mut Rng) -> bool {
        let Mover { forest, digger, thinner, severance, .. } = self;
        let (savepoint, eased) = (forest.savepoint(), forest.eased.len());
        let mut worth = |digger: &Digger, cost: i64, edge: usize| {
            if digger.is_tabu(edge) { 0.0 } else { cost as f64 * (1.0 + DROP_JITTER * rng.unit()) }
        };
        let is_gain = |trench: &Trench| trench.cost <= ceiling && !trench.is_unchanged();
        thinner.thin(forest, ceiling, |cost, edge| worth(digger, cost, edge), |_| true);
        if !is_gain(&forest.trench) || fault(severance, &forest.trench).is_none() {
            return is_gain(&forest.trench);
        }
        let saving = -forest.trench.cost;
        forest.go_back(savepoint);
        forest.eased.truncate(eased);
        digger.hope = digger.hope.min(ceiling + 2 * (saving + forest.trench.cost));
        for round in 0.. {
            let Some(group) = fault(severance, &forest.trench) else { break };
            if round == MAX_GROUPS
                || !digger.dig_round(forest, network, severance, group)
                || !forest.faults().is_empty()
            {
                return false;
            }
        }
        thinner.thin(
            forest,
            ceiling,
            |cost, edge| worth(digger, cost, edge),
            |trench| fault(severance, trench).is_none(),
        );
        is_gain(&forest.trench)
    }

    /// Digs from near a node to the nearest trench that is not among its closest neighbours along the trench. A far
    /// cut starts from only a few of those, or it would be a petty one at their edge.
    fn dig_short_cut(&mut self, network: &Network, centre: u32, leap: usize, is_far: bool, rng: &mut Rng) -> bool {
        self.digger.list_sources(&self.forest, centre, 1 + rng.below(leap));
        if is_far {
            self.digger.sources.truncate(MAX_LEAP);
        }
        let is_dug =
            self.forest.trench.is_built(centre) && self.digger.dig_onward(&mut self.forest, network, NONE, NONE);
        self.digger.make_tabu(&self.forest.trench.changes);
        is_dug
    }

    /// Returns a junction nearby that the pieces should make for, or `NONE`.
    fn ruin(&mut self, network: &Network, centre: u32, rng: &mut Rng) -> u32 {
        let mut left = (MAX_RUIN + 1.0).powf(rng.unit()) as usize;
        let wants_junction = left > 1 && rng.chance(VIA_JUNCTION);
        let (mut junction, mut junctions, paths) = (NONE, 0, &mut self.digger.paths);
        self.loose.clear();
        paths.start([centre]);
        while left > 0
            && let Some((node, cost)) = paths.settle()
        {
            let mut place = 0;
            while let Some(exit) = self.forest.trench.dug_exits(node).get(place).copied().filter(|_| left > 0) {
                if rng.chance(PASS_OVER) {
                    place += 1;
                    continue;
                }
                // The ruin spreads from the ends of each key path, however long that is.
                for end in self.forest.remove_key_path(exit.edge()) {
                    self.loose.push(end);
                    paths.offer(end, cost, NONE);
                }
                left -= 1;
            }
            if wants_junction && network.exits(node).len() > 2 {
                junctions += 1;
                junction = if rng.below(junctions) == 0 { node } else { junction };
            }
            paths.relax(network, node, cost, |edge| network.edges[edge].cost as f64);
        }
        let removed = &self.forest.trench.changes;
        self.digger.make_tabu(removed);
        if !removed.is_empty() && rng.chance(FORBID) {
            self.digger.barred = rng.pick(removed);
        }
        junction
    }

    /// Joins each piece that has lost its hub to the nearest other trench (Takahashi and Matsuyama, 1980).
    fn reconnect(&mut self, network: &Network, junction: u32, rng: &mut Rng) -> bool {
        rng.shuffle(&mut self.loose);
        let sources = (MIN_SOURCES * (MAX_SOURCES / MIN_SOURCES).powf(rng.unit().powi(2))) as usize;
        let mut turn = 0;
        while !self.loose.is_empty() {
            turn = (turn + 1) % self.loose.len();
            let start = self.loose[turn];
            let root = self.forest.way_up(start).last().unwrap_or(start);
            match self.forest.links[root as usize].weight {
                HUB.. => _ = self.loose.swap_remove(turn),
                0 => {
                    self.digger.list_sources(&self.forest, start, usize::MAX);
                    for &node in &self.digger.sources {
                        while let Some(exit) = self.forest.trench.dug_exits(node).first() {
                            self.forest.fill(exit.edge());
                        }
                    }
                    self.loose.swap_remove(turn);
                }
                _ => {
                    self.digger.list_sources(&self.forest, start, sources);
                    if !self.digger.dig_onward(&mut self.forest, network, root, junction) {
                        return false;
                    }
                }
            }
        }
        if junction != NONE {
            self.forest.prune(junction);
        }
        true
    }

    /// Parts hubs that only a bridge joins, and closes rings until no bridge is overloaded.
    fn protect(&mut self, network: &Network, rng: &mut Rng) -> bool {
        for _ in 0..MAX_FAULTS {
            let faults = self.forest.faults();
            if faults.is_empty() {
                return true;
            }
            let (mut below, forest) = (rng.pick(faults), &self.forest);
            let parts_hubs = |&node: &u32| forest.links[node as usize].weight >= HUB && forest.is_faulty(node);
            let between_hubs = forest.way_up(below).find(parts_hubs);
            if let Some(node) = between_hubs {
                self.forest.remove_key_path(forest.links[node as usize].edge as usize);
                continue;
            }
            while let Some(child) = forest.children(below).find(|&child| forest.is_faulty(child)) {
                below = child;
            }
            if !self.digger.close_ring(&mut self.forest, network, below) {
                return false;
            }
        }
        false
    }
}

/// A group that loses too much, if there is one.
fn fault(severance: &mut Severance, trench: &Trench) -> Option<usize> {
    if trench.network.groups.count() == 0 {
        return None;
    }
    severance.survey(trench);
    severance.fault(trench)
}

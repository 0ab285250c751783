//! Anneals a draft on its true cost, by two moves: ruin and recreate round a tower, and rerouting round an edge.

use super::circuit::{Circuit, Which};
use super::draft::{Draft, FOREIGN, FREE, Tactics};
use super::insert::Policy;
use super::ledger::Totals;
use super::reroute::{Section, patience};
use crate::anytime::{Interrupted, Rng};
use crate::build::network::edge_of;
use crate::model::Site;

/// How often a reroute must keep off its edge, and how often it takes along all cables that share the edge.
const BANNING: f64 = 0.4;
const TOGETHER: f64 = 0.5;
/// The most towers that a ruin picks. Their chains come too.
const MAX_RUIN: usize = 7;
/// How often a ruin takes a run of stops on one ring, or a whole circuit, in place of the nearest towers.
const RUNS: f64 = 0.25;
const WHOLE: f64 = 0.01;
/// How often a recreate starts with a new circuit, and how often it tries one for each tower.
const OPENING: f64 = 0.02;
/// How often it places the largest demands first, which packs tight loops, and leaves less to chance.
const LARGEST_FIRST: f64 = 0.7;
/// How often rings take new ways where towers have gone, and where they have come.
const STRAIGHTENING: f64 = 0.3;
/// The longest section that is rerouted, in arcs to either side.
const MAX_SPAN: f64 = 300.0;
/// The last temperature as a share of the first.
const COOLING: f64 = 0.05;
/// How often a move goes to a broken limit while there is one. More mends sooner, and saves less meanwhile.
const TO_TROUBLE: f64 = 0.7;
/// The range of the pull towards short ways: its most, in prices of trench, and its least as a share of that. More
/// shortens cables, and digs more.
const MAX_PULL: f64 = 3.0;
const LEAST_PULL: f64 = 0.01;
/// How often a reroute starts anywhere in a cable, and not beside the tower. More reaches long ways outside the focus.
const ANYWHERE: f64 = 0.3;
/// How often a recreate overlooks the price of a larger ring cable, which may pay only for several towers.
const OVERLOOKING: f64 = 0.2;
/// The fixed work of a move, in booked arcs.
const MOVE_WORK: u64 = 100;

pub(crate) struct Annealer<'a> {
    pub draft: &'a mut Draft,
    /// The towers round which it works.
    pub focus: &'a [Site],
    /// The share of moves that only reroute.
    pub rerouting: f64,
    pub rng: &'a mut Rng,
}

impl Annealer<'_> {
    /// Works for so many moves of the unit of work, and returns the best circuits that it met. It `mends` by stopping at
    /// the first that break no limit.
    pub fn anneal(
        &mut self,
        work: u64,
        heat: f64,
        mends: bool,
        interrupted: Interrupted<'_>,
    ) -> (Vec<Circuit>, Totals) {
        let mut best = (self.draft.circuits.clone(), self.draft.totals());
        let mut free: Vec<Site> =
            self.focus.iter().copied().filter(|tower| self.draft.owners[tower.index()] == FREE).collect();
        self.recreate(&mut free);
        let start = self.draft.work();
        loop {
            self.draft.commit();
            let (before, progress) = (self.draft.totals(), (self.draft.work() - start) as f64 / work as f64);
            if self.draft.since(&best.1) < 0.0 && (before.excess == 0 || best.1.excess > 0) {
                best = (self.draft.circuits.clone(), before);
            }
            if progress >= 1.0 || (mends && before.excess == 0) || interrupted() {
                return best;
            }
            self.draft.ledger.work += MOVE_WORK;
            let trouble = (before.excess > 0 && self.rng.chance(TO_TROUBLE)).then(|| self.trouble()).flatten();
            let share = if trouble.is_some() { 0.5 } else { self.rerouting };
            if self.rng.chance(share) {
                self.reroute(trouble)
            } else {
                self.ruin_and_recreate(trouble)
            }
            // While limits are broken, a little more excess may be the way to less.
            let heat = heat * COOLING.powf(progress)
                + if before.excess > 0 { self.draft.ground.penalty * (1.0 - progress) } else { 0.0 };
            let is_flawed = before.excess == 0 && self.draft.totals().excess > 0;
            if is_flawed || self.draft.since(&before) > -heat * self.rng.unit().ln() {
                self.draft.roll_back();
            }
        }
    }

    fn tactics(&mut self) -> Tactics {
        let (ground, rng) = (&self.draft.ground, &mut *self.rng);
        Tactics {
            pull: if rng.chance(0.5) { 0.0 } else { ground.dig_price * MAX_PULL * LEAST_PULL.powf(rng.unit()) },
            noise: if rng.chance(0.5) { 0.0 } else { rng.unit() },
            salt: rng.below(1 << 32) as u32 | 1,
            ..Tactics::exact(ground)
        }
    }

    /// A circuit that breaks a limit, with a cable and a place in it.
    fn trouble(&mut self) -> Option<(usize, Which, usize)> {
        let (count, draft) = (self.draft.circuits.len(), &*self.draft);
        let first = self.rng.below(count);
        (first..count).chain(0..first).find_map(|number| {
            let (overloads, arcs) = (draft.overloads(number), draft.circuits[number].ring.arcs.len());
            if overloads.is_empty() {
                ((draft.sizes[number].is_too_long || draft.sizes[number].is_overfull) && arcs > 0)
                    .then(|| (number, None, self.rng.below(arcs)))
            } else {
                Some(self.rng.pick(&overloads)).map(|(which, place)| (number, which, place))
            }
        })
    }

    /// Reroutes one cable round a place; or all that share its edge, so that a duct can be given up or a new one shared.
    fn reroute(&mut self, trouble: Option<(usize, Which, usize)>) {
        let Some((number, which, place)) = trouble.or_else(|| self.place_in_focus()) else { return };
        let edge = edge_of(self.draft.circuits[number].cable(which).arcs[place]);
        let (span, mut tactics) = ((3.0 * (MAX_SPAN / 3.0).powf(self.rng.unit())) as usize, self.tactics());
        if self.rng.chance(BANNING) {
            tactics.banned = edge;
        }
        let mut due = vec![(number, which, place)];
        if self.rng.chance(TOGETHER) {
            for (other, circuit) in self.draft.circuits.iter().enumerate() {
                for (own, cable) in circuit.cables().filter(|&(own, _)| (other, own) != (number, which)) {
                    due.extend(
                        cable.arcs.iter().position(|&arc| edge_of(arc) == edge).map(|place| (other, own, place)),
                    );
                    self.draft.ledger.work += cable.arcs.len() as u64 / 8;
                }
            }
        }
        for (number, which, place) in due {
            let circuit = &self.draft.circuits[number];
            let section = Section::round(circuit, which, circuit.cable(which).leg_of(place), place, [span; 2]);
            let patience = patience(section.arcs.len());
            if !self.draft.reroute(number, section, &Tactics { patience, ..tactics }) {
                return;
            }
            // Once the first cable has dug a way, the others need no nudge to take it.
            (tactics.pull, tactics.noise) = (0.0, 0.0);
        }
    }

    /// A place in the cable of a tower in focus: beside the tower, or anywhere.
    fn place_in_focus(&mut self) -> Option<(usize, Which, usize)> {
        let tower = self.rng.pick(self.focus);
        let number = usize::from(self.draft.owners[tower.index()]);
        let (which, stop) = self.draft.circuits.get(number)?.find(tower)?;
        let cable = self.draft.circuits[number].cable(which);
        let arcs = if self.rng.chance(ANYWHERE) { 0..cable.arcs.len() } else { cable.leg(stop + self.rng.below(2)) };
        (!arcs.is_empty()).then(|| (number, which, arcs.start + self.rng.below(arcs.len())))
    }

    fn ruin_and_recreate(&mut self, trouble: Option<(usize, Which, usize)>) {
        let seed = trouble.and_then(|(number, which, place)| {
            let cable = self.draft.circuits[number].cable(which);
            let stop = (cable.leg_of(place) + self.rng.below(3)).saturating_sub(1);
            cable.stops.get(stop).or(cable.stops.last()).map(|stop| stop.site)
        });
        let seed = seed.unwrap_or_else(|| self.rng.pick(self.focus));
        let (mut picked, mut free) = (self.pick_towers(seed), Vec::new());
        picked.sort_by_key(|tower| self.draft.owners[tower.index()]);
        let owners: Vec<u8> = picked.iter().map(|tower| self.draft.owners[tower.index()]).collect();
        let (mut start, straightens, tactics) = (0, self.rng.chance(STRAIGHTENING), self.tactics());
        for same in owners.chunk_by(|a, b| a == b) {
            let (number, towers) = (usize::from(same[0]), &picked[start..start + same.len()]);
            start += same.len();
            if same[0] == FREE {
                free.extend(towers.iter().filter(|&&tower| !self.is_carried(tower)));
                continue;
            }
            let gap = self
                .draft
                .edit(number, |circuit| towers.iter().filter_map(|&tower| circuit.remove(tower, &mut free)).last());
            if let Some((leg, place)) =
                gap.filter(|_| straightens && !self.draft.circuits[number].ring.stops.is_empty())
            {
                let section =
                    Section::round(&self.draft.circuits[number], None, leg, place, [10 + self.rng.below(60); 2]);
                let patience = patience(section.arcs.len());
                self.draft.reroute(number, section, &Tactics { patience, ..tactics });
            }
        }
        self.recreate(&mut free);
    }

    /// Whether a tower is on a locked chain, and so comes with its anchor.
    fn is_carried(&self, tower: Site) -> bool {
        self.draft.locked_chains.values().flatten().any(|chain| chain.towers().any(|own| own == tower))
    }

    fn pick_towers(&mut self, seed: Site) -> Vec<Site> {
        let Draft { ground, ledger, paths, owners, circuits, .. } = &mut *self.draft;
        let count = 1 + self.rng.below(MAX_RUIN);
        if let Some(circuit) = circuits.get(usize::from(owners[seed.index()])) {
            if self.rng.chance(WHOLE) {
                return circuit.towers().collect();
            }
            if let Some((None, stop)) = circuit.find(seed).filter(|_| self.rng.chance(RUNS)) {
                return circuit.ring.towers().skip(stop.saturating_sub(self.rng.below(count))).take(count).collect();
            }
        }
        let (mut picked, end) = (Vec::new(), paths.work + patience(count));
        paths.start([ground.spot(seed).foot]);
        while let Some((node, metres)) = paths.settle().filter(|_| picked.len() < count && paths.work < end) {
            picked.extend(ground.sites_at(node).iter().filter(|site| owners[site.index()] != FOREIGN));
            paths.relax(&ground.network, node, metres, |edge| ledger.uses[edge].metres.into());
        }
        // Very many towers may share one foot.
        self.rng.shuffle(&mut picked);
        picked.truncate(2 * MAX_RUIN);
        picked
    }

    fn recreate(&mut self, free: &mut [Site]) {
        let (ground, tactics) = (self.draft.ground.clone(), self.tactics());
        self.rng.shuffle(free);
        if ground.has_demands && self.rng.chance(LARGEST_FIRST) {
            free.sort_by_key(|&tower| std::cmp::Reverse(ground.demand(tower)));
        }
        free.sort_by_key(|&tower| !ground.spot(tower).must_loop);
        let policy = Policy {
            tactics,
            reach: 5 + self.rng.below(40) as u64,
            insists: true,
            compares: self.rng.chance(OPENING),
            straightens: self.rng.chance(STRAIGHTENING),
            free_load: ground
                .rules
                .max_loop
                .saturating_sub(((1 + self.rng.below(MAX_RUIN)) as f64 * ground.mean_demand) as usize),
            stop_share: if self.rng.chance(0.5) { 0.0 } else { self.rng.unit() },
            planned: usize::from(self.rng.chance(OVERLOOKING)),
        };
        let mut opens = self.rng.chance(OPENING);
        for &tower in free.iter() {
            let as_loop = !(ground.rules.hubs_anchor() && ground.may_chain(tower) && self.rng.chance(0.5));
            let may_open = std::mem::take(&mut opens)
                && (!as_loop || (ground.may_loop(tower) && self.draft.ledger.spare_loops() > 0));
            if !may_open || self.draft.open(tower, as_loop, &tactics).is_none() {
                self.draft.insert(tower, &policy);
            }
        }
    }
}

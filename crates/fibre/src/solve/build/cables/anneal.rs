//! Anneals an editor on its true cost, by two moves: ruin and recreate round a tower, and rerouting round an edge.

use super::choose::Appetite;
use super::editor::{Editor, FOREIGN, FREE, Weighting};
use super::insert::Policy;
use super::laid_loop::{LaidLoop, Which};
use super::reroute::{Section, patience};
use super::totals::Totals;
use crate::anytime::{Attempt, Interrupted, Rng};
use crate::problem::Site;
use crate::solve::build::network::edge_of;

/// How often a reroute must keep off its edge, and how often it takes along all cables that share the edge.
const BANNING: f64 = 0.4;
const TOGETHER: f64 = 0.5;
/// The most towers that a ruin picks. Their chains come too.
const MAX_RUIN: usize = 7;
/// How often a ruin takes a run of stops on one ring, or a whole small loop, in place of the nearest towers.
const RUNS: f64 = 0.25;
const WHOLE: f64 = 0.01;
/// How often a recreate starts with a new loop, and how often it tries one for each tower.
const OPENING: f64 = 0.02;
/// How often it places the largest demands first, which packs tight loops, and leaves less to chance.
const LARGEST_FIRST: f64 = 0.7;
/// How often rings take new ways where towers have gone, and where they have come.
const STRAIGHTENING: f64 = 0.3;
/// The shortest and the longest section that is rerouted, in arcs to either side.
const MIN_SPAN: f64 = 3.0;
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
/// How often it goes to the ring of a tower that is on a chain. Rings have far more to gain.
const TO_RING: f64 = 0.5;
/// How often a recreate overlooks the price of a larger ring cable, which may pay only for several towers.
const OVERLOOKING: f64 = 0.2;
/// How often a recreate leaves out one optional tower. The rest may then do better on loops of their own, which is
/// slow to try.
const SPARING: f64 = 0.05;
/// A recreate is given up once it cannot pay. It hopes to save this share of the trench that it has yet to dig again, and
/// expects each waiting tower to add this share of the cable that the ruin freed for it.
const TRENCH_HOPE: f64 = 0.3;
const PESSIMISM: f64 = 0.2;
/// The fixed work of a move, in booked arcs.
const MOVE_WORK: u64 = 100;

pub(crate) struct Annealer<'a> {
    pub editor: &'a mut Editor,
    /// The towers round which it works.
    pub focus: &'a [Site],
    /// The share of moves that only reroute.
    pub rerouting: f64,
    /// The mills of cost that a mill of value is worth.
    pub rate: f64,
    pub rng: &'a mut Rng,
}

/// What a move starts from, and by how much it may end above that.
#[derive(Clone, Copy)]
struct Ceiling {
    before: Totals,
    slack: f64,
}

impl Annealer<'_> {
    /// Works for so many moves of the unit of work, and returns the best loops that it met. It `mends` by stopping at
    /// the first that break no limit.
    pub fn anneal(
        &mut self,
        work: u64,
        heat: f64,
        mends: bool,
        interrupted: Interrupted<'_>,
    ) -> (Vec<LaidLoop>, Totals) {
        let mut best = (self.editor.laid_loops.clone(), self.editor.totals());
        let is_missing =
            |tower: &Site| self.editor.owners[tower.index()] == FREE && !self.editor.model.is_optional(*tower);
        let mut free: Vec<Site> = self.focus.iter().copied().filter(is_missing).collect();
        self.recreate(&mut free, &mut [], &Appetite::ALL, None);
        self.editor.trim(self.rng);
        let start = self.editor.work();
        loop {
            self.editor.commit();
            let (before, progress) = (self.editor.totals(), (self.editor.work() - start) as f64 / work as f64);
            if self.editor.occupancy.is_better(&before, &best.1) && (before.excess == 0 || best.1.excess > 0) {
                best = (self.editor.laid_loops.clone(), before);
            }
            if progress >= 1.0 || (mends && before.excess == 0) || interrupted() {
                return best;
            }
            self.editor.occupancy.work += MOVE_WORK;
            let trouble = (before.excess > 0 && self.rng.chance(TO_TROUBLE)).then(|| self.trouble()).flatten();
            let share = if trouble.is_some() { 0.5 } else { self.rerouting };
            // While limits are broken, a little more excess may be the way to less.
            let heat = heat * COOLING.powf(progress)
                + if before.excess > 0 { self.editor.model.penalty * (1.0 - progress) } else { 0.0 };
            let slack = -heat * self.rng.unit().ln();
            let attempt = Attempt::start();
            let name = if self.rng.chance(share) {
                self.reroute(trouble);
                "layout: reroute"
            } else {
                // Only where no later tower can make up for an earlier one.
                let is_plain =
                    before.excess == 0 && !self.editor.model.has_optional && self.editor.model.wishes.is_none();
                self.ruin_and_recreate(trouble, is_plain.then_some(Ceiling { before, slack }));
                "layout: ruin and recreate"
            };
            self.editor.trim(self.rng);
            let (after, occupancy) = (self.editor.totals(), &self.editor.occupancy);
            let allowance = occupancy.allowance;
            let is_too_dear = after.over(allowance) > 0
                && (after.lost < before.lost || (before.over(allowance), before.excess) == (0, 0));
            let is_worse = after.net_above(&before, &occupancy.model, self.rate) > slack;
            let is_record = || allowance.is_some() && occupancy.is_better(&after, &best.1);
            if (before.excess == 0 && after.excess > 0) || is_too_dear || (is_worse && !is_record()) {
                self.editor.roll_back();
            }
            attempt.end(name, || before.net_above(&self.editor.totals(), &self.editor.model, self.rate));
        }
    }

    fn weighting(&mut self) -> Weighting {
        let (model, rng) = (&self.editor.model, &mut *self.rng);
        let pull = if rng.chance(0.5) { 0.0 } else { model.dig_price * MAX_PULL * LEAST_PULL.powf(rng.unit()) };
        let noise = if rng.chance(0.5) { 0.0 } else { rng.unit() };
        Weighting {
            pull,
            noise,
            keeps_room: noise > 0.0,
            salt: rng.below(1 << 32) as u32 | 1,
            ..Weighting::exact(model)
        }
    }

    /// A loop that breaks a limit, with a cable and a place in it.
    fn trouble(&mut self) -> Option<(usize, Which, usize)> {
        let (count, editor) = (self.editor.laid_loops.len(), &*self.editor);
        let first = self.rng.below(count.max(1));
        (first..count).chain(0..first).find_map(|number| {
            let (overloads, arcs) = (editor.overloads(number), editor.laid_loops[number].ring.arcs.len());
            let laid_loop = &editor.laid_loops[number];
            let misplaced =
                editor.model.wishes.iter().flat_map(|wishes| laid_loop.misplaced(wishes)).find_map(|tower| {
                    let (which, stop) = laid_loop.find(tower)?;
                    let cable = laid_loop.cable(which);
                    Some((number, which, cable.stops[stop].at.min(cable.arcs.len().checked_sub(1)?)))
                });
            if misplaced.is_some() && (overloads.is_empty() || self.rng.chance(0.5)) {
                misplaced
            } else if overloads.is_empty() {
                ((editor.sizes[number].is_too_long || editor.sizes[number].is_overfull) && arcs > 0)
                    .then(|| (number, None, self.rng.below(arcs)))
            } else {
                Some(self.rng.pick(&overloads)).map(|(which, place)| (number, which, place))
            }
        })
    }

    /// Reroutes one cable round a place; or all that share its edge, so that a duct can be given up or a new one shared.
    fn reroute(&mut self, trouble: Option<(usize, Which, usize)>) {
        let Some((number, which, place)) = trouble.or_else(|| self.place_in_focus()) else { return };
        let edge = edge_of(self.editor.laid_loops[number].cable(which).arcs[place]);
        let (span, mut weighting) =
            ((MIN_SPAN * (MAX_SPAN / MIN_SPAN).powf(self.rng.unit())) as usize, self.weighting());
        if self.rng.chance(BANNING) {
            weighting.banned = edge;
        }
        let mut due = vec![(number, which, place)];
        if self.rng.chance(TOGETHER) {
            for (other, laid_loop) in self.editor.laid_loops.iter().enumerate() {
                for (own, cable) in laid_loop.cables().filter(|&(own, _)| (other, own) != (number, which)) {
                    due.extend(
                        cable.arcs.iter().position(|&arc| edge_of(arc) == edge).map(|place| (other, own, place)),
                    );
                    self.editor.occupancy.work += cable.arcs.len() as u64 / 8;
                }
            }
        }
        for (number, which, place) in due {
            let laid_loop = &self.editor.laid_loops[number];
            let section = Section::round(laid_loop, which, laid_loop.cable(which).leg_of(place), place, [span; 2]);
            let patience = patience(section.arcs.len());
            if !self.editor.reroute(number, section, &Weighting { patience, ..weighting }) {
                return;
            }
            // Once the first cable has dug a way, the others need no nudge to take it.
            (weighting.pull, weighting.noise) = (0.0, 0.0);
        }
    }

    /// A place in the cable of a tower in focus: beside the tower, or anywhere.
    fn place_in_focus(&mut self) -> Option<(usize, Which, usize)> {
        let tower = self.rng.pick(self.focus);
        let number = usize::from(self.editor.owners[tower.index()]);
        let laid_loop = self.editor.laid_loops.get(number)?;
        let (mut which, mut stop) = laid_loop.find(tower)?;
        if which.is_some() && self.rng.chance(TO_RING) {
            (which, stop) = laid_loop.find(laid_loop.cable(which).from)?;
        }
        let cable = self.editor.laid_loops[number].cable(which);
        let arcs = if self.rng.chance(ANYWHERE) { 0..cable.arcs.len() } else { cable.leg(stop + self.rng.below(2)) };
        (!arcs.is_empty()).then(|| (number, which, arcs.start + self.rng.below(arcs.len())))
    }

    fn ruin_and_recreate(&mut self, trouble: Option<(usize, Which, usize)>, ceiling: Option<Ceiling>) {
        let seed = trouble.and_then(|(number, which, place)| {
            let cable = self.editor.laid_loops[number].cable(which);
            let stop = (cable.leg_of(place) + self.rng.below(3)).saturating_sub(1);
            cable.stops.get(stop).or(cable.stops.last()).map(|stop| stop.site)
        });
        let seed = seed.unwrap_or_else(|| self.rng.pick(self.focus));
        let (mut picked, mut free, mut unserved) = (self.pick_towers(seed), Vec::new(), Vec::new());
        picked.sort_by_key(|tower| self.editor.owners[tower.index()]);
        let owners: Vec<u8> = picked.iter().map(|tower| self.editor.owners[tower.index()]).collect();
        let (mut start, straightens, weighting) = (0, self.rng.chance(STRAIGHTENING), self.weighting());
        for same in owners.chunk_by(|a, b| a == b) {
            let (number, towers) = (usize::from(same[0]), &picked[start..start + same.len()]);
            start += same.len();
            if same[0] == FREE {
                for &tower in towers.iter().filter(|&&tower| !self.is_carried(tower)) {
                    if self.editor.model.is_optional(tower) { unserved.push(tower) } else { free.push(tower) }
                }
                continue;
            }
            let gap = self
                .editor
                .edit(number, |laid_loop| towers.iter().filter_map(|&tower| laid_loop.remove(tower, &mut free)).last());
            if let Some((leg, place)) =
                gap.filter(|_| straightens && !self.editor.laid_loops[number].ring.stops.is_empty())
            {
                let section =
                    Section::round(&self.editor.laid_loops[number], None, leg, place, [10 + self.rng.below(60); 2]);
                let patience = patience(section.arcs.len());
                self.editor.reroute(number, section, &Weighting { patience, ..weighting });
            }
        }
        let appetite = if self.editor.model.has_optional { Appetite::draw(self.rate, self.rng) } else { Appetite::ALL };
        self.recreate(&mut free, &mut unserved, &appetite, ceiling);
    }

    /// Whether a tower is on a locked chain, and so comes with its anchor.
    fn is_carried(&self, tower: Site) -> bool {
        self.editor.locked_chains.values().flatten().any(|chain| chain.towers().any(|own| own == tower))
    }

    fn pick_towers(&mut self, seed: Site) -> Vec<Site> {
        let Editor { model, occupancy, paths, owners, laid_loops, .. } = &mut *self.editor;
        let count = 1 + self.rng.below(MAX_RUIN);
        if let Some(laid_loop) = laid_loops.get(usize::from(owners[seed.index()])) {
            if self.rng.chance(WHOLE) && laid_loop.towers().count() <= 2 * MAX_RUIN {
                return laid_loop.towers().collect();
            }
            if let Some((None, stop)) = laid_loop.find(seed).filter(|_| self.rng.chance(RUNS)) {
                return laid_loop.ring.towers().skip(stop.saturating_sub(self.rng.below(count))).take(count).collect();
            }
        }
        let (mut picked, end) = (Vec::new(), paths.work + patience(count));
        paths.start([model.terminal(seed).foot]);
        while let Some((node, metres)) = paths.settle().filter(|_| picked.len() < count && paths.work < end) {
            picked.extend(model.sites_at(node).iter().filter(|site| owners[site.index()] != FOREIGN));
            paths.relax(&model.network, node, metres, |edge| occupancy.uses[edge].metres.into());
        }
        // Very many towers may share one foot.
        self.rng.shuffle(&mut picked);
        picked.truncate(2 * MAX_RUIN);
        picked
    }

    /// How much more the cable of a recreate may cost.
    fn room(&self, Ceiling { before, slack }: &Ceiling) -> f64 {
        let now = self.editor.totals().with_placed(self.editor.occupancy.missing as usize);
        slack - now.above(before, &self.editor.model) - (1.0 - TRENCH_HOPE) * (before.trench - now.trench).max(0) as f64
    }

    /// The `free` towers were served, or must be. Some stay free if it will not end under the `ceiling`.
    fn recreate(&mut self, free: &mut [Site], unserved: &mut [Site], appetite: &Appetite, ceiling: Option<Ceiling>) {
        let (model, weighting) = (self.editor.model.clone(), self.weighting());
        self.rng.shuffle(free);
        if model.has_demands && self.rng.chance(LARGEST_FIRST) {
            free.sort_by_key(|&tower| std::cmp::Reverse(model.demand(tower)));
        }
        free.sort_by_key(|&tower| !model.terminal(tower).must_loop);
        let spared = free.iter().copied().find(|&tower| model.is_optional(tower)).filter(|_| self.rng.chance(SPARING));
        let mut policy = Policy {
            weighting,
            reach: 5 + self.rng.below(40) as u64,
            insists: true,
            compares: self.rng.chance(OPENING) || spared.is_some(),
            straightens: self.rng.chance(STRAIGHTENING),
            free_load: model
                .rules
                .max_loop
                .saturating_sub(((1 + self.rng.below(MAX_RUIN)) as f64 * model.mean_demand) as usize),
            stop_share: if self.rng.chance(0.5) { 0.0 } else { self.rng.unit() },
            planned: usize::from(self.rng.chance(OVERLOOKING)),
            ceiling: f64::MAX,
            opening_ceiling: f64::MAX,
        };
        let mut opens = self.rng.chance(OPENING);
        self.rng.shuffle(unserved);
        let all = free.iter().map(|&tower| (tower, appetite.keeps)).chain(unserved.iter().map(|&tower| (tower, false)));
        let freed = ceiling.map_or(0, |ceiling| ceiling.before.cable - self.editor.totals().cable).max(0);
        let expected = PESSIMISM * freed as f64 / free.len().max(1) as f64;
        for (tower, is_kept) in all {
            if let Some(ceiling) = &ceiling {
                policy.opening_ceiling = self.room(ceiling) - expected * self.editor.occupancy.missing as f64;
                if policy.opening_ceiling < 0.0 {
                    return;
                }
            }
            let is_needed = is_kept || !model.is_optional(tower);
            if spared == Some(tower) || (!is_needed && appetite.is_none()) {
                continue;
            }
            // An optional tower opens no loop by itself, so one that finds none must be made to.
            opens |= !is_needed && self.editor.laid_loops.iter().all(LaidLoop::is_empty);
            let as_loop = !(model.rules.hubs_anchor() && model.may_chain(tower) && self.rng.chance(0.5));
            let may_open = std::mem::take(&mut opens)
                && (!as_loop || (model.may_loop(tower) && self.editor.occupancy.spare_loops() > 0));
            if may_open && self.editor.open(tower, as_loop, &weighting).is_some() {
                continue;
            }
            if is_needed {
                self.editor.insert(tower, &policy);
            } else {
                self.editor.offer(tower, appetite, &policy);
            }
        }
    }
}

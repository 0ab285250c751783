//! The search for the least build cost.
//!
//! Two simpler searches make sketches: that for the cheapest `trench`, and where cable is dear that for the least cable.
//! Their answers become layouts of `cables`, which are improved on the true cost. `rounds` shares out the work.

use std::sync::Arc;

use super::cables::{self, Districts, LaidLoop, Layout, Plan, Purpose, Totals, lay, layout_of, refit};
use super::footing::{Footing, Terms, lateness, too_late};
use super::network::Network;
use super::repair::Repair;
use super::rounds::{Rounds, Stage};
use super::trench::{self, NO_LIMIT, TrenchSearch};
use crate::anytime::{Budget, Interrupted, Rng};
use crate::error::Error;
use crate::problem::{Cost, Design, Problem, Score, Site};
use crate::solve::cable;
use crate::solve::search::{self, Absorb, Running, Search, Snapshot};

/// Between these shares of a layout's cost in cable, the sketching passes from the trench to the least cable.
const DEAR_CABLE: [f64; 2] = [0.3, 0.75];
/// The most of the sketching that it takes.
const MOST_FOR_CABLE: f64 = 0.9;
/// A layout that breaks limits counts as this much dearer when one is chosen for trial, since mending has its price.
const FLAWED: f64 = 1.01;
/// The work of starting the search for least cable, for each tower.
const START_WORK: u64 = 50;
/// The most work of a revision's round for each tower. Its trenches start well, so many short tries gain most.
const LONGEST_REVISION_ROUND: u64 = 2500;
/// Only moves on cables change whom a layout serves, so cable counts as this share of the cost at least: with an outage
/// limit, and without.
const CHOOSING_SHARES: [f64; 2] = [0.1, 0.02];
/// A fresh layout is first judged after so much work for each tower. It stays while it is behind by no more than this
/// many times what its last doubling of work has gained.
const FIRST_JUDGED: u64 = 100;
const HOPE: f64 = 1.2;
/// Rounds refine once cable is this share of the cost.
const REFINING_CABLE: f64 = 0.02;
/// The trunks are routed anew after so many districts.
const DISTRICTS_PER_TRUNK: u64 = 8;

/// A layout under improvement. Its number tells its jobs from those of the one that it replaced.
struct Candidate {
    number: u64,
    districts: Districts,
    /// The work that it has had; and the work and the totals at which its progress was last judged.
    work: u64,
    judged: (u64, Totals),
}

impl Candidate {
    fn new(number: u64, districts: Districts) -> Candidate {
        Candidate { number, work: 0, judged: (0, districts.layout.totals()), districts }
    }

    /// Each time that its work has doubled: whether it gains too slowly to catch up with the best.
    fn is_hopeless(&mut self, best: &Layout) -> bool {
        let (model, now) = (&best.occupancy.model, self.districts.layout.totals());
        if self.work < (2 * self.judged.0).max(FIRST_JUDGED * model.towers.len() as u64) {
            return false;
        }
        let (_, then) = std::mem::replace(&mut self.judged, (self.work, now));
        now.above(&best.totals(), model) > HOPE * then.above(&now, model)
    }
}

pub(crate) struct BuildSearch<'i> {
    /// If the search for least cable can sketch it. That knows nothing of choices or of a reviewer's words.
    problem: Option<&'i Problem>,
    plan: Arc<Plan>,
    trench: TrenchSearch,
    /// The search for the cheapest trench, while a round that refines has another in its place.
    resting: Option<TrenchSearch>,
    /// The valid starts, which the first round that refines crosses with the best layout.
    mates: Vec<Layout>,
    least_cable: Option<Running<'i>>,
    has_asked_for_cable: bool,
    /// The work on those two, and the cost of each one's last sketch that was laid out in this round.
    sketched: [u64; 2],
    laid: [Option<i64>; 2],
    best: Candidate,
    /// The best layout of this round's sketches, while it is not the best of all.
    fresh: Option<Candidate>,
    candidates: u64,
    districts_done: u64,
    /// In a revision, a new trench gets the best layout's own loops, and not fresh ones.
    refits: bool,
    pub terms: Terms,
    pub rounds: Rounds,
    rng: Rng,
}

pub(crate) enum Task<'i> {
    Trench(trench::Job),
    Lay { plan: Arc<Plan>, is_dug: Vec<bool>, rng: Rng },
    Refit(Box<Layout>, Vec<bool>),
    StartCable(&'i Problem, u64),
    Cable(search::Job<'i>),
    Route { plan: Arc<Plan>, problem: &'i Problem, design: Design },
    District(u64, Box<cables::Job>),
}

pub(crate) enum Done<'i> {
    Trench(trench::Done),
    Laid(Option<Box<Layout>>),
    Started(Option<Running<'i>>),
    Cable(Absorb<'i>),
    Routed(Option<Box<Layout>>),
    District(u64, Box<cables::Done>),
}

impl<'i> BuildSearch<'i> {
    /// A search that has a design already: a valid one, or else the nearest that is only over the outage limit.
    /// The `starts` may miss towers.
    ///
    /// # Errors
    /// If no design within the limits is found in the budget.
    pub fn new(problem: &'i Problem, seed: u64, starts: &[Design], budget: &Budget) -> Result<BuildSearch<'i>, Error> {
        let is_late = &lateness(budget);
        let footing = Footing::new(problem.clone(), is_late)?;
        let search =
            BuildSearch::on(&footing, footing.model().towers.clone(), starts, Rng::new(seed), budget, is_late)?;
        Ok(BuildSearch { problem: Some(problem).filter(|_| footing.model().wishes.is_none()), ..search })
    }

    /// The same on a footing, with a first design for these towers.
    pub fn on(
        footing: &Footing,
        towers: Vec<Site>,
        starts: &[Design],
        mut rng: Rng,
        budget: &Budget,
        is_late: Interrupted<'_>,
    ) -> Result<BuildSearch<'i>, Error> {
        let (problem, model, mut base) = (&footing.problem, footing.model(), footing.held.clone());
        let limit = model.limit.map_or(NO_LIMIT, |limit| limit as u64);
        let mut plan = Plan::new(&base, base.trunks.clone(), towers);
        let mut trench = TrenchSearch::new(plan.sketch.clone(), limit, rng.fork(), is_late);
        if !model.new_hubs.is_empty() {
            if !base.route_trunks(&trench.trench.is_dug) {
                return Err(
                    problem.none_found(format!("no trunk was found for {}", problem.list(model.new_hubs.clone())))
                );
            }
            plan = Plan::new(&footing.held, base.trunks, plan.towers);
            trench = TrenchSearch::new(plan.sketch.clone(), limit, rng.fork(), is_late);
        }
        let (first, lay_work) = lay(&plan, &trench.trench.is_dug, Purpose::Whole, &mut rng, is_late);
        let mut best = first.ok_or_else(|| too_late(problem))?;
        let (mut rounds, mut mates) = (Rounds::new(model.towers.len(), cable_share(&best), lay_work), Vec::new());
        let laid = [Some(trench.trench.cost), None];
        let mut repair = Repair { budget, is_late, rng: &mut rng, spent: 0, has_fallback: best.is_valid() };
        for design in starts {
            let Some(start) = layout_of(problem, &plan.base, design, is_late).0 else { continue };
            let start = repair.mend(start);
            trench.cross(&start.is_dug());
            if start.is_valid() {
                mates.push(start.clone());
            }
            if start.beats(&best) {
                (best, rounds.is_continued) = (start, true);
            }
        }
        let mut best = Districts::new(repair.insist(best, &plan, &mut trench), rng.fork());
        let terms = footing.settle(&mut best, &mut [&mut plan.base])?;
        Ok(BuildSearch { laid, mates, ..BuildSearch::of(plan, trench, best, terms, rounds, rng) })
    }

    /// Goes on from a mended revision, within its scope.
    pub fn revising(footing: &Footing, best: Districts, terms: Terms, mut rng: Rng) -> BuildSearch<'i> {
        let plan = Plan::new(&footing.held, best.layout.trunks.clone(), best.layout.chosen());
        let (trench, mut rounds) =
            (resumed(plan.sketch.clone(), &best, rng.fork()), Rounds::new(footing.model().towers.len(), 1.0, 0));
        rounds.longest = LONGEST_REVISION_ROUND;
        BuildSearch { refits: true, ..BuildSearch::of(plan, trench, best, terms, rounds, rng) }
    }

    fn of(
        plan: Plan,
        trench: TrenchSearch,
        best: Districts,
        terms: Terms,
        rounds: Rounds,
        rng: Rng,
    ) -> BuildSearch<'i> {
        BuildSearch {
            best: Candidate::new(0, best),
            plan: Arc::new(plan),
            problem: None,
            resting: None,
            mates: Vec::new(),
            least_cable: None,
            has_asked_for_cable: false,
            sketched: [0; 2],
            laid: [None; 2],
            fresh: None,
            candidates: 0,
            districts_done: 0,
            refits: false,
            trench,
            terms,
            rounds,
            rng,
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.best.districts.layout
    }

    fn is_free_to_wait(&self) -> bool {
        self.problem.is_some()
    }

    fn may_refine(&self) -> bool {
        self.is_free_to_wait() && self.layout().totals().cable_share() > REFINING_CABLE
    }

    /// The next trench is for the towers and the trunks that the best layout has come to have.
    fn plan_anew(&mut self) {
        if let Some(resting) = self.resting.take() {
            self.trench = resting;
        }
        if self.rounds.refines {
            let mates = std::mem::take(&mut self.mates);
            let sketch = self.plan.favouring(mates.iter().chain([self.layout()]));
            let mut refining = resumed(sketch, &self.best.districts, self.rng.fork());
            for mate in &mates {
                refining.cross(&mate.is_dug());
            }
            self.resting = Some(std::mem::replace(&mut self.trench, refining));
            return;
        }
        let (best, towers) = (self.layout(), self.layout().chosen());
        let has_trunks = best.trunks.iter().map(Arc::as_ptr).eq(self.plan.base.trunks.iter().map(Arc::as_ptr));
        if self.refits || towers != self.plan.towers || !has_trunks {
            self.plan = Arc::new(Plan::new(&self.plan.base, best.trunks.clone(), towers));
            self.trench = resumed(self.plan.sketch.clone(), &self.best.districts, self.rng.fork());
        }
    }

    fn sketch(&mut self, left: u64) -> Task<'i> {
        let in_cable = self.best.districts.layout.totals().cable_share();
        let in_cable = if self.problem.is_some() && self.plan.base.occupancy.model.price(usize::MAX) > 0.0 {
            in_cable
        } else {
            0.0
        };
        let share = ((in_cable - DEAR_CABLE[0]) / (DEAR_CABLE[1] - DEAR_CABLE[0])).clamp(0.0, MOST_FOR_CABLE);
        let is_due = (self.sketched[1] as f64) < share * (self.sketched[0] + self.sketched[1] + 1) as f64;
        let part = |share: f64| (left as f64 * share) as u64;
        match self.least_cable.as_mut() {
            Some(search) if is_due && search.has_choices() => Task::Cable(search.next(part(share))),
            None if is_due
                && let Some(problem) = self.problem
                && !std::mem::replace(&mut self.has_asked_for_cable, true) =>
            {
                Task::StartCable(problem, self.rng.below(1 << 32) as u64)
            }
            _ => Task::Trench(self.trench.next(part(1.0 - share))),
        }
    }

    /// A job for a sketch that has not been laid out yet.
    fn lay_out(&mut self) -> Option<Task<'i>> {
        let costs = [Some(self.trench.trench.cost), self.least_cable.as_ref().map(Running::cost)];
        let (kind, plan) = ((0..2).find(|&kind| costs[kind] != self.laid[kind])?, self.plan.clone());
        self.laid[kind] = costs[kind];
        if self.laid == costs {
            self.rounds.note_layout();
        }
        Some(match self.least_cable.as_ref().zip(self.problem).filter(|_| kind == 1) {
            Some((search, problem)) => Task::Route { plan, problem, design: search.design() },
            None if self.refits || self.rounds.refines => {
                Task::Refit(Box::new(self.layout().clone()), self.trench.trench.is_dug.clone())
            }
            None => Task::Lay { plan, is_dug: self.trench.trench.is_dug.clone(), rng: self.rng.fork() },
        })
    }

    fn offer(&mut self, layout: Layout) {
        let towers = self.plan.towers.len();
        let worth = |layout: &Layout| {
            let served = layout.laid_loops().flat_map(|laid_loop| laid_loop.towers()).count().max(1);
            layout.totals().cost() as f64 * if layout.is_valid() { 1.0 } else { FLAWED * towers as f64 / served as f64 }
        };
        let is_better = |other: &Layout| {
            if layout.occupancy.model.has_optional { layout.beats(other) } else { worth(&layout) < worth(other) }
        };
        if self.fresh.as_ref().is_none_or(|fresh| is_better(&fresh.districts.layout)) {
            self.candidates += 1;
            let mut districts = Districts::new(layout, self.rng.fork());
            districts.scope.clone_from(&self.best.districts.scope);
            self.fresh = Some(Candidate::new(self.candidates, districts));
        }
    }
}

/// The search for a trench, from that of a layout and within its scope.
fn resumed(sketch: Arc<Network>, Districts { layout, scope, .. }: &Districts, rng: Rng) -> TrenchSearch {
    let model = &layout.occupancy.model;
    let limit = model.limit.map_or(NO_LIMIT, |limit| limit as u64);
    let mut trench = TrenchSearch::resume(sketch, &layout.is_dug(), limit, rng);
    trench.focus_on(scope.iter().flat_map(|scope| &scope.centres).map(|&tower| model.terminal(tower).foot).collect());
    trench
}

/// How much of a fresh layout's cost the trench's search cannot see.
fn cable_share(layout: &Layout) -> f64 {
    let model = &layout.occupancy.model;
    let least = if model.has_optional { CHOOSING_SHARES[usize::from(model.limit.is_none())] } else { 0.0 };

    if layout.is_valid() && !layout.has_dug { layout.totals().cable_share().max(least) } else { 1.0 }
}

impl<'i> Search for BuildSearch<'i> {
    type Job = Task<'i>;
    type Done = Done<'i>;

    fn cost(&self) -> Cost {
        self.terms.total(self.layout())
    }

    fn score(&self) -> Score {
        self.terms.score(self.layout())
    }

    fn snapshot(&self) -> Snapshot {
        let design = self.best.districts.layout.design();
        Box::new(|| design)
    }

    fn has_choices(&self) -> bool {
        let is_fixed = |laid_loop: &Arc<LaidLoop>| {
            laid_loop.cables().all(|(_, cable)| cable.keeps_route || cable.stops.is_empty())
        };
        let (base, model) = (&self.plan.base, &self.plan.base.occupancy.model);
        let has_optional = model.has_optional && model.towers.iter().any(|&tower| model.is_optional(tower));
        has_optional || (self.trench.has_choices() && (!base.is_valid() || !base.laid_loops().all(is_fixed)))
    }

    /// The prover of build cost finds no designs, and starts come in at the beginning.
    fn adopt(&mut self, _: &Design) {}

    fn next(&mut self, left: u64) -> Task<'i> {
        // Where towers or hubs are chosen, rounds are compared, and so keep to their length.
        let is_catching_up =
            self.is_free_to_wait() && self.fresh.as_ref().is_some_and(|fresh| (1..left).contains(&fresh.work));
        if !is_catching_up
            && self.rounds.turn(left, self.trench.trench.cost, self.may_refine())
            && (self.rounds.spent > 0 || self.rounds.refines)
        {
            // Even the same sketch may take cheaper cables.
            (self.laid, self.fresh) = ([None; 2], None);
            self.plan_anew();
        }
        let due = self.rounds.is_layout_due(left).then(|| self.lay_out()).flatten();
        due.unwrap_or_else(|| match self.rounds.stage(left) {
            (Stage::Sketch, left) if self.trench.has_choices() => self.sketch(left),
            (stage, left) => {
                let candidate =
                    self.fresh.as_mut().filter(|_| stage == Stage::Trial || is_catching_up).unwrap_or(&mut self.best);
                Task::District(candidate.number, Box::new(candidate.districts.next(left / 2)))
            }
        })
    }

    fn run(task: Task<'i>, interrupted: Interrupted<'_>) -> (Done<'i>, u64) {
        match task {
            Task::Trench(job) => {
                let (done, work) = job.run(interrupted);
                (Done::Trench(done), work)
            }
            Task::Lay { plan, is_dug, mut rng } => {
                let (mut layout, work) = lay(&plan, &is_dug, Purpose::Whole, &mut rng, interrupted);
                if let Some(layout) = &mut layout {
                    layout.route_trunks(&[]);
                    layout.shed();
                }
                (Done::Laid(layout.map(Box::new)), work)
            }
            Task::Refit(layout, is_dug) => {
                let (layout, work) = refit(*layout, &is_dug, interrupted);
                (Done::Routed(layout.map(Box::new)), work)
            }
            Task::StartCable(problem, seed) => {
                (Done::Started(cable::start(problem, seed, &[]).ok()), START_WORK * problem.site_count() as u64)
            }
            Task::Cable(job) => {
                let (absorb, work) = job(interrupted);
                (Done::Cable(absorb), work)
            }
            Task::Route { plan, problem, design } => {
                let (layout, work) = layout_of(problem, &plan.base, &design, interrupted);
                (Done::Routed(layout.map(Box::new)), work)
            }
            Task::District(number, job) => {
                let (done, work) = job.run(false, interrupted);
                (Done::District(number, Box::new(done)), work)
            }
        }
    }

    fn absorb(&mut self, result: Done<'i>, moves: u64) {
        self.rounds.spent += moves;
        match result {
            Done::Trench(done) => {
                self.sketched[0] += moves;
                self.trench.absorb(done, moves);
                if self.least_cable.is_none() {
                    self.rounds.note_trench(self.trench.trench.cost, self.layout().totals().cable);
                }
            }
            Done::Started(search) => self.least_cable = search,
            Done::Cable(absorb) => {
                self.sketched[1] += moves;
                absorb();
            }
            Done::Laid(None) | Done::Routed(None) => {}
            Done::Laid(Some(layout)) => {
                (self.rounds.lay_work, self.rounds.cable_share) = (moves, cable_share(&layout));
                self.offer(*layout);
            }
            Done::Routed(Some(layout)) => {
                if self.refits {
                    self.rounds.lay_work = moves;
                }
                self.offer(*layout);
            }
            Done::District(number, done) => {
                let candidate = self.fresh.as_mut().filter(|fresh| fresh.number == number).unwrap_or(&mut self.best);
                if candidate.number == number {
                    candidate.districts.absorb(*done);
                    candidate.work += moves;
                    self.districts_done += 1;
                    if self.districts_done.is_multiple_of(DISTRICTS_PER_TRUNK) {
                        candidate.districts.layout.route_trunks(&[]);
                    }
                }
            }
        }
        if let Some(fresh) = self.fresh.take_if(|fresh| fresh.districts.layout.beats(&self.best.districts.layout)) {
            self.best = fresh;
            self.rounds.note_new_best();
        }
        if self.is_free_to_wait() {
            self.fresh.take_if(|fresh| fresh.is_hopeless(&self.best.districts.layout));
        }
    }
}

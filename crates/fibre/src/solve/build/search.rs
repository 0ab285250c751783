//! The search for the least build cost.
//!
//! Two simpler searches make sketches: that for the cheapest `trench`, and where cable is dear that for the least cable.
//! Their answers become layouts of `cables`, which are improved on the true cost. `rounds` shares out the work.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::cables::{self, Districts, LaidLoop, Layout, lay, layout_of, locked_layout};
use super::model::BuildModel;
use super::repair::Repair;
use super::rounds::{Rounds, Stage};
use super::trench::{self, NO_LIMIT, TrenchSearch};
use crate::anytime::{Budget, Interrupted, Rng};
use crate::check::Bill;
use crate::error::Error;
use crate::problem::{Cost, Design, Mills, Problem, to_cost};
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
/// Once the time is up or a stop is requested, the work on a first design goes on for this long.
const GRACE: Duration = Duration::from_millis(700);

/// A layout under improvement. Its number tells its jobs from those of the one that it replaced.
struct Candidate {
    number: u64,
    districts: Districts,
}

pub(crate) struct BuildSearch<'i> {
    problem: &'i Problem,
    /// The locked cables.
    base: Arc<Layout>,
    trench: TrenchSearch,
    least_cable: Option<Running<'i>>,
    has_asked_for_cable: bool,
    /// The work on those two, and the cost of each one's last sketch that was laid out in this round.
    sketched: [u64; 2],
    laid: [Option<i64>; 2],
    best: Candidate,
    /// The best layout of this round's sketches, while it is not the best of all.
    fresh: Option<Candidate>,
    candidates: u64,
    /// What no design can avoid: towers' drops and equipment, and the trench that is built.
    fixed: Mills,
    rounds: Rounds,
    rng: Rng,
}

pub(crate) enum Task<'i> {
    Trench(trench::Job),
    Lay { base: Arc<Layout>, is_dug: Vec<bool>, rng: Rng },
    StartCable(&'i Problem, u64),
    Cable(search::Job<'i>),
    Route { base: Arc<Layout>, problem: &'i Problem, design: Design },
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
        let ended = OnceLock::new();
        let is_late = &|| budget.is_over() && ended.get_or_init(Instant::now).elapsed() > GRACE;
        let too_late = || problem.none_found("the search was ended before its first design; allow more time".into());
        let (model, mut rng) = (Arc::new(BuildModel::new(problem, is_late).ok_or_else(too_late)?), Rng::new(seed));
        let stranded = model.stranded();

        if !stranded.is_empty() {
            return Err(problem
                .no_design(format!("no allowed street leads from a hub with ports to {}", problem.list(stranded))));
        }
        let mut base = locked_layout(problem, model.clone())
            .ok_or_else(|| problem.no_design("no allowed streets join the sites of a locked cable".into()))?;
        let limit = model.limit.map_or(NO_LIMIT, |limit| limit as u64);
        let mut trench = TrenchSearch::new(model.sketch.clone(), limit, rng.fork(), is_late);
        let (first, lay_work) = lay(&base, &trench.trench.is_dug, &mut rng, is_late);
        let mut best = first.ok_or_else(too_late)?;
        let rounds = Rounds::new(model.towers.len(), cable_share(&best), lay_work);
        let (laid, mut repair) = (
            [Some(trench.trench.cost), None],
            Repair { budget, is_late, rng: &mut rng, spent: 0, has_fallback: best.is_valid() },
        );
        for design in starts {
            let Some(start) = layout_of(problem, &base, design, is_late).0 else {
                continue;
            };
            let start = repair.mend(start);
            trench.adopt(&start.occupancy.uses.iter().map(|own| own.passes > 0).collect::<Vec<_>>());
            best = if start.beats(&best) { start } else { best };
        }
        let mut best = Districts::new(repair.insist(best, &base, &mut trench), rng.fork());
        // The nearest design is still worth having, and worth making cheaper.
        if best.layout.totals().other_excess() == 0 {
            let faults = best.layout.occupancy.losses.faults();
            best.layout.waive(&faults);
            base.waive(&faults);
        }
        if !best.layout.is_valid() {
            let towers = problem.list(best.troubled());
            return Err(problem
                .none_found(format!("the nearest breaks a limit at {towers}; allow more time, or loosen the limits")));
        }
        let (design, prices) = (best.layout.design(), problem.prices().expect("the objective is build cost"));
        Ok(BuildSearch {
            fixed: Bill::exact_cost(problem, prices, &design) - best.layout.totals().cost(),
            best: Candidate { number: 0, districts: best },
            base: Arc::new(base),
            least_cable: None,
            has_asked_for_cable: false,
            sketched: [0; 2],
            fresh: None,
            candidates: 0,
            problem,
            trench,
            laid,
            rounds,
            rng,
        })
    }

    fn sketch(&mut self, left: u64) -> Task<'i> {
        let in_cable = self.best.districts.layout.totals().cable_share();
        let in_cable = if self.base.occupancy.model.price(usize::MAX) > 0.0 { in_cable } else { 0.0 };
        let share = ((in_cable - DEAR_CABLE[0]) / (DEAR_CABLE[1] - DEAR_CABLE[0])).clamp(0.0, MOST_FOR_CABLE);
        let is_due = (self.sketched[1] as f64) < share * (self.sketched[0] + self.sketched[1] + 1) as f64;
        let part = |share: f64| (left as f64 * share) as u64;
        match self.least_cable.as_mut() {
            Some(search) if is_due && search.has_choices() => Task::Cable(search.next(part(share))),
            None if is_due && !std::mem::replace(&mut self.has_asked_for_cable, true) => {
                Task::StartCable(self.problem, self.rng.below(1 << 32) as u64)
            }
            _ => Task::Trench(self.trench.next(part(1.0 - share))),
        }
    }

    /// A job for a sketch that has not been laid out yet.
    fn lay_out(&mut self) -> Option<Task<'i>> {
        let costs = [Some(self.trench.trench.cost), self.least_cable.as_ref().map(Running::cost)];
        let (kind, base) = ((0..2).find(|&kind| costs[kind] != self.laid[kind])?, self.base.clone());
        self.laid[kind] = costs[kind];
        if self.laid == costs {
            self.rounds.note_layout();
        }
        Some(match self.least_cable.as_ref().filter(|_| kind == 1) {
            Some(search) => Task::Route { base, problem: self.problem, design: search.design() },
            None => Task::Lay { base, is_dug: self.trench.trench.is_dug.clone(), rng: self.rng.fork() },
        })
    }

    fn offer(&mut self, layout: Layout) {
        let towers = self.base.occupancy.model.towers.len();
        let worth = |layout: &Layout| {
            let served = layout.laid_loops().flat_map(|laid_loop| laid_loop.towers()).count().max(1);
            layout.totals().cost() as f64 * if layout.is_valid() { 1.0 } else { FLAWED * towers as f64 / served as f64 }
        };
        if self.fresh.as_ref().is_none_or(|fresh| worth(&layout) < worth(&fresh.districts.layout)) {
            self.candidates += 1;
            self.fresh =
                Some(Candidate { number: self.candidates, districts: Districts::new(layout, self.rng.fork()) });
        }
    }
}

/// How much of a fresh layout's cost the trench's search cannot see.
fn cable_share(layout: &Layout) -> f64 {
    if layout.is_valid() && !layout.has_dug { layout.totals().cable_share() } else { 1.0 }
}

impl<'i> Search for BuildSearch<'i> {
    type Job = Task<'i>;
    type Done = Done<'i>;

    fn cost(&self) -> Cost {
        to_cost(self.fixed + self.best.districts.layout.totals().cost())
    }

    fn snapshot(&self) -> Snapshot {
        let design = self.best.districts.layout.design();
        Box::new(|| design)
    }

    fn has_choices(&self) -> bool {
        let is_fixed = |laid_loop: &Arc<LaidLoop>| {
            laid_loop.cables().all(|(_, cable)| cable.keeps_route || cable.stops.is_empty())
        };
        self.trench.has_choices() && (!self.base.is_valid() || !self.base.laid_loops().all(is_fixed))
    }

    /// The prover of build cost finds no designs, and starts come in at the beginning.
    fn adopt(&mut self, _: &Design) {}

    fn next(&mut self, left: u64) -> Task<'i> {
        if self.rounds.turn(left, self.trench.trench.cost) && self.rounds.spent > 0 {
            // Even the same sketch may take cheaper cables.
            (self.laid, self.fresh) = ([None; 2], None);
        }
        let due = self.rounds.is_layout_due(left).then(|| self.lay_out()).flatten();
        due.unwrap_or_else(|| match self.rounds.stage(left) {
            (Stage::Sketch, left) => self.sketch(left),
            (stage, left) => {
                let candidate = self.fresh.as_mut().filter(|_| stage == Stage::Trial).unwrap_or(&mut self.best);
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
            Task::Lay { base, is_dug, mut rng } => {
                let (layout, work) = lay(&base, &is_dug, &mut rng, interrupted);
                (Done::Laid(layout.map(Box::new)), work)
            }
            Task::StartCable(problem, seed) => {
                (Done::Started(cable::start(problem, seed, &[]).ok()), START_WORK * problem.site_count() as u64)
            }
            Task::Cable(job) => {
                let (absorb, work) = job(interrupted);
                (Done::Cable(absorb), work)
            }
            Task::Route { base, problem, design } => {
                let (layout, work) = layout_of(problem, &base, &design, interrupted);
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
            Done::Routed(Some(layout)) => self.offer(*layout),
            Done::District(number, done) => {
                let candidate = self.fresh.as_mut().filter(|fresh| fresh.number == number).unwrap_or(&mut self.best);
                if candidate.number == number {
                    candidate.districts.absorb(*done);
                }
            }
        }
        if let Some(fresh) = self.fresh.take_if(|fresh| fresh.districts.layout.beats(&self.best.districts.layout)) {
            self.best = fresh;
        }
    }
}

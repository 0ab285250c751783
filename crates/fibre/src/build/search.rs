//! The search for the least build cost.
//!
//! Two simpler searches make sketches: that for the cheapest `trench`, and where cable is dear that for the least cable.
//! Their answers become layouts of `cables`, which are improved on the true cost. `rounds` shares out the work.

use std::sync::Arc;

use super::cables::{self, Circuit, Districts, Layout, lay, layout_of, locked_layout};
use super::first::Mender;
use super::ground::Ground;
use super::rounds::{Rounds, Stage};
use super::trench::{self, NO_LIMIT, TrenchSearch};
use crate::anytime::{Budget, Interrupted, Rng};
use crate::check::Bill;
use crate::error::Error;
use crate::model::{Cost, Design, Instance, Mills, Routes, to_cost};
use crate::search as least_cable;

/// Between these shares of a layout's cost in cable, the sketching passes from the trench to the least cable.
const DEAR_CABLE: [f64; 2] = [0.3, 0.75];
/// The most of the sketching that it takes.
const MOST_FOR_CABLE: f64 = 0.9;
/// A layout that breaks limits counts as this much dearer when one is chosen for trial, since mending has its price.
const FLAWED: f64 = 1.01;
/// The work of starting the search for least cable, for each tower.
const START_WORK: u64 = 50;

/// A layout under improvement. Its number tells its jobs from those of the one that it replaced.
struct Candidate {
    number: u64,
    districts: Districts,
}

pub(crate) struct Search<'i> {
    instance: &'i Instance,
    /// The locked cables.
    base: Arc<Layout>,
    trench: TrenchSearch,
    least_cable: Option<least_cable::Search<'i>>,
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

pub(crate) struct Job<'i>(Task<'i>);

enum Task<'i> {
    Trench(trench::Job),
    Lay { base: Arc<Layout>, is_dug: Vec<bool>, rng: Rng },
    StartCable(&'i Instance, u64),
    Cable(least_cable::Job<'i>),
    Route { base: Arc<Layout>, instance: &'i Instance, design: Design },
    District(u64, Box<cables::Job>),
}

pub(crate) struct Done<'i>(Yield<'i>);

enum Yield<'i> {
    Trench(trench::Done),
    Laid(Option<Box<Layout>>),
    Started(Option<least_cable::Search<'i>>),
    Cable(least_cable::Done),
    Routed(Option<Box<Layout>>),
    District(u64, Box<cables::Done>),
}

impl<'i> Job<'i> {
    /// The result, and the work that it took in moves.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Done<'i>, u64) {
        fn wrap<'i, T>((result, work): (T, u64), kind: impl FnOnce(T) -> Yield<'i>) -> (Done<'i>, u64) {
            (Done(kind(result)), work)
        }
        match self.0 {
            Task::Trench(job) => wrap(job.run(interrupted), Yield::Trench),
            Task::Lay { base, is_dug, mut rng } => {
                wrap(lay(&base, &is_dug, &mut rng, interrupted), |layout| Yield::Laid(layout.map(Box::new)))
            }
            Task::StartCable(instance, seed) => wrap(
                (least_cable::Search::new(instance, seed, &[]).ok(), START_WORK * instance.site_count() as u64),
                Yield::Started,
            ),
            Task::Cable(job) => wrap(job.run(interrupted), Yield::Cable),
            Task::Route { base, instance, design } => {
                wrap(layout_of(instance, &base, &design, None, interrupted), |layout| {
                    Yield::Routed(layout.map(Box::new))
                })
            }
            Task::District(number, job) => {
                wrap(job.run(false, interrupted), |done| Yield::District(number, Box::new(done)))
            }
        }
    }
}

impl<'i> Search<'i> {
    /// A search that has a valid design already. The `starts` may miss towers.
    ///
    /// # Errors
    /// If no design within the limits is found in the budget.
    pub fn new(
        instance: &'i Instance,
        seed: u64,
        starts: &[(&Design, Option<&Routes>)],
        budget: &Budget,
    ) -> Result<Search<'i>, Error> {
        let (ground, mut rng) = (Arc::new(Ground::new(instance)), Rng::new(seed));
        let stranded = ground.stranded();
        if !stranded.is_empty() {
            return Err(instance
                .no_design(format!("no allowed street leads from a hub with ports to {}", instance.list(stranded))));
        }
        let base = locked_layout(instance, ground.clone())
            .ok_or_else(|| instance.no_design("no allowed streets join the sites of a locked cable".into()))?;
        let limit = ground.limit.map_or(NO_LIMIT, |limit| limit as u64);
        let mut trench = TrenchSearch::new(ground.network.clone(), limit, rng.fork());
        let (first, lay_work) = lay(&base, &trench.trench.is_dug, &mut rng, &|| false);
        let mut best = first.expect("nothing interrupted it");
        let rounds = Rounds::new(ground.towers.len(), cable_share(&best), lay_work);
        let (laid, mut mender) = (
            [Some(trench.trench.cost), None],
            Mender { budget, rng: &mut rng, spent: 0, has_fallback: best.is_valid() },
        );
        for &(design, routes) in starts {
            let Some(start) = layout_of(instance, &base, design, routes, &|| budget.stop().is_requested()).0 else {
                continue;
            };
            let start = mender.mend(start);
            trench.adopt(&start.ledger.uses.iter().map(|own| own.passes > 0).collect::<Vec<_>>());
            best = if start.beats(&best) { start } else { best };
        }
        let best = Districts::new(mender.insist(best, &base, &mut trench), rng.fork());
        if !best.layout.is_valid() {
            let towers = instance.list(best.troubled());
            return Err(instance
                .none_found(format!("the nearest breaks a limit at {towers}; allow more time, or loosen the limits")));
        }
        let ((design, routes), prices) =
            (best.layout.design(), instance.prices().expect("the objective is build cost"));
        Ok(Search {
            fixed: Bill::exact_cost(instance, prices, &design, &routes) - best.layout.totals().cost(),
            best: Candidate { number: 0, districts: best },
            base: Arc::new(base),
            least_cable: None,
            has_asked_for_cable: false,
            sketched: [0; 2],
            fresh: None,
            candidates: 0,
            instance,
            trench,
            laid,
            rounds,
            rng,
        })
    }

    /// Whether any tower is free to be moved, or any route.
    pub fn has_choices(&self) -> bool {
        let is_fixed =
            |circuit: &Arc<Circuit>| circuit.cables().all(|(_, cable)| cable.keeps_route || cable.stops.is_empty());
        self.trench.has_choices() && (!self.base.is_valid() || !self.base.circuits().all(is_fixed))
    }

    pub fn cost(&self) -> Cost {
        to_cost(self.fixed + self.best.districts.layout.totals().cost())
    }

    pub fn design(&self) -> (Design, Routes) {
        self.best.districts.layout.design()
    }

    /// The next job, given the moves that are left. The search must have choices.
    pub fn next(&mut self, left: u64) -> Job<'i> {
        if self.rounds.turn(left, self.trench.trench.cost) && self.rounds.spent > 0 {
            // Even the same sketch may take cheaper cables.
            (self.laid, self.fresh) = ([None; 2], None);
        }
        let due = self.rounds.is_layout_due(left).then(|| self.lay_out()).flatten();
        Job(due.unwrap_or_else(|| match self.rounds.stage(left) {
            (Stage::Sketch, left) => self.sketch(left),
            (stage, left) => {
                let candidate = self.fresh.as_mut().filter(|_| stage == Stage::Trial).unwrap_or(&mut self.best);
                Task::District(candidate.number, Box::new(candidate.districts.next(left / 2)))
            }
        }))
    }

    fn sketch(&mut self, left: u64) -> Task<'i> {
        let in_cable = self.best.districts.layout.totals().cable_share();
        let in_cable = if self.base.ledger.ground.price(usize::MAX) > 0.0 { in_cable } else { 0.0 };
        let share = ((in_cable - DEAR_CABLE[0]) / (DEAR_CABLE[1] - DEAR_CABLE[0])).clamp(0.0, MOST_FOR_CABLE);
        let is_due = (self.sketched[1] as f64) < share * (self.sketched[0] + self.sketched[1] + 1) as f64;
        let part = |share: f64| (left as f64 * share) as u64;
        match self.least_cable.as_mut() {
            Some(search) if is_due && search.has_choices() => Task::Cable(search.next(part(share))),
            None if is_due && !std::mem::replace(&mut self.has_asked_for_cable, true) => {
                Task::StartCable(self.instance, self.rng.below(1 << 32) as u64)
            }
            _ => Task::Trench(self.trench.next(part(1.0 - share))),
        }
    }

    /// A job for a sketch that has not been laid out yet.
    fn lay_out(&mut self) -> Option<Task<'i>> {
        let costs = [Some(self.trench.trench.cost), self.least_cable.as_ref().map(least_cable::Search::cost)];
        let (kind, base) = ((0..2).find(|&kind| costs[kind] != self.laid[kind])?, self.base.clone());
        self.laid[kind] = costs[kind];
        if self.laid == costs {
            self.rounds.note_layout();
        }
        Some(match self.least_cable.as_ref().filter(|_| kind == 1) {
            Some(search) => Task::Route { base, instance: self.instance, design: search.design() },
            None => Task::Lay { base, is_dug: self.trench.trench.is_dug.clone(), rng: self.rng.fork() },
        })
    }

    /// Takes in a job's result and the moves that it took.
    pub fn absorb(&mut self, Done(result): Done<'i>, moves: u64) {
        self.rounds.spent += moves;
        match result {
            Yield::Trench(done) => {
                self.sketched[0] += moves;
                self.trench.absorb(done, moves);
            }
            Yield::Started(search) => self.least_cable = search,
            Yield::Cable(done) => {
                self.sketched[1] += moves;
                self.least_cable.as_mut().expect("it gave the job").absorb(done, moves);
            }
            Yield::Laid(None) | Yield::Routed(None) => {}
            Yield::Laid(Some(layout)) => {
                (self.rounds.lay_work, self.rounds.cable_share) = (moves, cable_share(&layout));
                self.offer(*layout);
            }
            Yield::Routed(Some(layout)) => self.offer(*layout),
            Yield::District(number, done) => {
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

    fn offer(&mut self, layout: Layout) {
        let towers = self.base.ledger.ground.towers.len();
        let worth = |layout: &Layout| {
            let served = layout.circuits().flat_map(|circuit| circuit.towers()).count().max(1);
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

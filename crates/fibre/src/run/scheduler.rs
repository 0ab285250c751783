//! Several problems that share one budget, each between the search and the proof.

use crate::anytime::{Interrupted, Stop, Work};
use crate::bound::{self, Finding, Prover};
use crate::certificate::value_budget;
use crate::formats::judge_design;
use crate::problem::{Cost, Problem};
use crate::report::History;
use crate::solve::{self, Absorb, Running};

/// A problem's share of the budget is its count of towers to this power: small ones settle far sooner.
const NEED_EXPONENT: f64 = 1.5;
/// Up to this many towers, the search soon has nothing left to find and a proof is within reach.
const SMALL: usize = 100;
/// The moves per tower that the search has to itself, and the proof's share of the work after that. More for the proof
/// raises the bound sooner, and leaves the design less.
const SMALL_DESIGN_TERMS: (u64, f64) = (3000, 0.5);
const BUILD_DESIGN_TERMS: (u64, f64) = (100, 0.1);
const GAP_TERMS: (u64, f64) = (100, 0.6);
const PROOF_TERMS: (u64, f64) = (100, 0.85);

/// How much a run cares about the bound.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    Design,
    /// A design that is proven within a gap.
    Gap,
    Proof,
}

impl Aim {
    fn terms(self, problem: &Problem, towers: usize) -> (u64, f64) {
        match self {
            Aim::Design if towers <= SMALL => SMALL_DESIGN_TERMS,
            Aim::Design if problem.is_build_cost() => BUILD_DESIGN_TERMS,
            Aim::Design => (u64::MAX, 0.0),
            Aim::Gap => GAP_TERMS,
            Aim::Proof => PROOF_TERMS,
        }
    }
}

/// The work on one problem.
pub(super) struct Entry<'i> {
    problem: &'i Problem,
    pub search: Running<'i>,
    pub prover: Option<Prover<'i>>,
    pub history: History,
    /// The cost of the design in the output folder, and the checked bound; an earlier run may have left either.
    pub stored: Cost,
    pub certified: Cost,
    /// Ends the proof while there is still time to check it.
    pub retirement: Stop,
    need: f64,
    head_start: u64,
    proof_share: f64,
    searched: u64,
    proved: u64,
}

impl<'i> Entry<'i> {
    pub fn new(problem: &'i Problem, search: Running<'i>, aim: Aim, moment: f64) -> Entry<'i> {
        let towers = problem.towers().count();
        let (head_start, proof_share) = aim.terms(problem, towers);
        if aim != Aim::Design && !problem.is_build_cost() && Prover::can_handle(problem) {
            problem.fill_matrix();
        }
        Entry {
            history: History { costs: vec![(moment, search.cost())], ..History::default() },
            problem,
            search,
            prover: Prover::can_handle(problem).then(|| Prover::new(problem)),
            stored: Cost::MAX,
            certified: 0,
            retirement: Stop::default(),
            need: (towers as f64).powf(NEED_EXPONENT),
            head_start: head_start.saturating_mul(towers as u64),
            proof_share,
            searched: 0,
            proved: 0,
        }
    }

    pub fn cost(&self) -> Cost {
        self.search.cost().min(self.stored)
    }

    pub fn bound(&self) -> Cost {
        self.prover.as_ref().map_or(0, Prover::bound).max(self.certified)
    }

    /// The bound that would put the best design within `gap`. Under a budget it is on the value left out, and the search
    /// goes on whatever it is, since the same value may be had for less.
    fn ceiling(&self, gap: f64) -> Cost {
        if value_budget(self.problem).is_some() {
            return self.search.score().0;
        }
        self.cost() - (self.cost() as f64 * gap) as Cost
    }

    pub fn is_open(&self, gap: f64) -> bool {
        (self.bound() < self.ceiling(gap) || value_budget(self.problem).is_some()) && self.search.has_choices()
    }

    fn next(&mut self, left: u64, gap: f64) -> Job<'i> {
        let (ceiling, beyond) = (self.ceiling(gap), self.searched.checked_sub(self.head_start));
        let is_due = beyond.is_some_and(|moves| self.proved as f64 <= self.proof_share * (moves + self.proved) as f64);
        let prover =
            self.prover.as_mut().filter(|prover| (is_due || prover.is_quick()) && !self.retirement.is_requested());
        match prover.and_then(|prover| prover.next(ceiling, || self.search.design())) {
            Some(job) => Job::Proof(job, self.retirement.clone()),
            None => {
                let share = 1.0 - self.proved as f64 / (self.searched + self.proved + 1) as f64;
                Job::Search(self.search.next((left as f64 * share) as u64))
            }
        }
    }
}

pub(super) enum Job<'i> {
    Search(solve::Job<'i>),
    Proof(bound::Job<'i>, Stop),
}

pub(super) enum Done<'i> {
    Search(Absorb<'i>),
    Proof(Finding<'i>),
}

pub(super) struct Scheduler<'i> {
    pub entries: Vec<Entry<'i>>,
    pub target: Option<Cost>,
    pub gap: f64,
}

impl<'i> Work for Scheduler<'i> {
    type Job = (usize, Job<'i>);
    type Done = (usize, Done<'i>);
    const SPEED: f64 = 700_000.0;

    fn next(&mut self, left: u64) -> Option<Self::Job> {
        if self.target.is_some_and(|target| self.entries.iter().map(Entry::cost).sum::<Cost>() <= target) {
            return None;
        }
        let open = || self.entries.iter().enumerate().filter(|(_, entry)| entry.is_open(self.gap));
        let served = |entry: &Entry<'_>| (entry.searched + entry.proved + 1) as f64 / entry.need;
        let (index, neediest) = open().min_by(|(_, a), (_, b)| served(a).total_cmp(&served(b)))?;
        let share = neediest.need / open().map(|(_, entry)| entry.need).sum::<f64>();
        Some((index, self.entries[index].next((left as f64 * share) as u64, self.gap)))
    }

    fn run((index, job): Self::Job, interrupted: Interrupted<'_>) -> (Self::Done, u64) {
        match job {
            Job::Search(job) => {
                let (done, moves) = job(interrupted);
                ((index, Done::Search(done)), moves)
            }
            Job::Proof(job, retirement) => {
                let (finding, moves) = job.run(&|| interrupted() || retirement.is_requested());
                ((index, Done::Proof(finding)), moves)
            }
        }
    }

    fn absorb(&mut self, (index, done): Self::Done, moves: u64, moment: f64) {
        let entry = &mut self.entries[index];
        let (score, bound) = (entry.search.score(), entry.bound());
        match done {
            Done::Search(absorb) => {
                entry.searched += moves;
                absorb();
            }
            Done::Proof(finding) => {
                entry.proved += moves;
                let found = entry.prover.as_mut().and_then(|prover| prover.absorb(finding));
                // The prover does not know the planner's constraints.
                if let Some(design) = found.filter(|design| judge_design(entry.problem, design).is_valid()) {
                    entry.search.adopt(&design);
                }
            }
        }
        if entry.search.score() < score {
            entry.history.costs.push((moment, entry.search.cost()));
        }
        if entry.bound() > bound && value_budget(entry.problem).is_none() {
            entry.history.bounds.push((moment, entry.bound()));
        }
    }
}

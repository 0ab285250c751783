//! Bounds on cable, by branch, cut and price. This file keeps the tree of cases and hands them out, weakest first.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::node::Resume;
use super::pricing::Proof;
use super::round::{Goal, Next, Round};
use crate::anytime::Interrupted;
use crate::certificate::{self, ChainRoom, Count, MAX_TREE_SITES, Row};
use crate::problem::{Cost, Design, Problem};

/// The most arcs, counted once per hub or once per place on a chain, that one pricing may have to look at.
const MAX_ARCS: usize = 200_000_000;
/// The tree stops growing at this many stored multipliers, rows and columns, which is about 1 GB.
const MAX_STORED: usize = 30_000_000;

/// One case of the proof.
#[derive(Default)]
struct Case<'i> {
    depth: usize,
    parent: usize,
    /// The best bound known, from its own proof or from above.
    bound: Cost,
    /// Its own proof, while that is of use.
    proof: Option<Arc<Proof>>,
    /// Its split, and the first of its two sides.
    split: Option<(Count, u16, usize)>,
    resume: Option<Resume<'i>>,
    /// Its share of the parent's LP, while it waits.
    held: usize,
}

/// The proof for one problem.
pub(crate) struct Prover<'i> {
    problem: &'i Problem,
    cases: Vec<Case<'i>>,
    /// Every leaf by its bound; and those that wait for work, with the ones under way first.
    leaves: BTreeSet<(Cost, usize)>,
    waiting: BTreeSet<(bool, Cost, usize)>,
    stored: usize,
    proofs: usize,
}

/// One round on one case.
pub(crate) struct Job<'i> {
    problem: &'i Problem,
    case: usize,
    depth: usize,
    resume: Resume<'i>,
    goal: Goal,
}

pub(crate) struct Finding<'i>(usize, Round<Resume<'i>>);

/// The tree as it stands, cheap to take while the threads wait.
#[derive(Default)]
pub(crate) struct TreeProof {
    cases: Vec<DraftCase>,
}

type DraftCase = (Option<Arc<Proof>>, Option<(Count, u16)>);

impl<'i> Job<'i> {
    /// The result, and the work that it took in moves of the local search.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Finding<'i>, u64) {
        let round = self.resume.round(self.problem, self.depth, self.goal, interrupted);
        let work = round.work;
        (Finding(self.case, round), work)
    }
}

impl<'i> Prover<'i> {
    /// Whether the problem is small enough for the full method.
    pub fn can_handle(problem: &Problem) -> bool {
        let passes = || problem.hubs().count().max(ChainRoom::new(problem).room);
        problem.site_count() <= MAX_TREE_SITES && passes() * problem.site_count().pow(2) <= MAX_ARCS
    }

    pub fn new(problem: &'i Problem) -> Prover<'i> {
        Prover {
            problem,
            cases: Default::default(),
            leaves: Default::default(),
            waiting: Default::default(),
            stored: 0,
            proofs: 0,
        }
    }

    /// The bound that the checker should confirm.
    pub fn bound(&self) -> Cost {
        self.leaves.first().map_or(0, |&(bound, _)| bound)
    }

    /// How many sets of multipliers the checker will have to work through.
    pub fn proofs(&self) -> usize {
        self.proofs
    }

    /// A round on a case whose bound is below `ceiling`, if one is free. `design` gives the first LP its start.
    pub fn next(&mut self, ceiling: Cost, design: impl FnOnce() -> Design) -> Option<Job<'i>> {
        if self.cases.is_empty() {
            self.open(Case { resume: Some(Resume::Root(design())), ..Case::default() });
        }
        while let Some((_, bound, index)) = self.waiting.pop_first() {
            let case = &mut self.cases[index];
            self.stored -= std::mem::take(&mut case.held);
            if let Some(resume) = case.resume.take().filter(|_| bound < ceiling) {
                let rival = self.waiting.range((true, 0, 0)..).next().map_or(ceiling, |&(_, bound, _)| bound);
                let goal = Goal { ceiling, rival };
                return Some(Job { problem: self.problem, case: index, depth: case.depth, resume, goal });
            }
        }
        None
    }

    fn open(&mut self, case: Case<'i>) {
        self.leaves.insert((case.bound, self.cases.len()));
        self.waiting.insert((true, case.bound, self.cases.len()));
        self.stored += case.held;
        self.cases.push(case);
    }

    fn set_proof(&mut self, index: usize, proof: Option<Arc<Proof>>) {
        let size = |proof: &Option<Arc<Proof>>| proof.as_ref().map_or(0, |proof| proof.multipliers.len());
        let old = &mut self.cases[index].proof;
        self.stored = self.stored + size(&proof) - size(old);
        self.proofs = self.proofs + usize::from(proof.is_some()) - usize::from(old.is_some());
        *old = proof;
    }

    /// Takes in a round, and returns the valid design that it found, if any.
    pub fn absorb(&mut self, Finding(index, round): Finding<'i>) -> Option<Design> {
        self.leaves.remove(&(self.cases[index].bound, index));
        if let Some(proof) = round.proof.filter(|proof| proof.bound() > self.cases[index].bound) {
            self.cases[index].bound = proof.bound();
            self.set_proof(index, Some(proof.into()));
            // A case's own proof is needed only until both its sides have better ones.
            let parent = self.cases[index].parent;
            let outdone = |side: usize| self.cases[side].bound > self.cases[parent].bound;
            if self.cases[parent].split.is_some_and(|(_, _, side)| outdone(side) && outdone(side + 1)) {
                self.set_proof(parent, None);
            }
        }
        let Case { bound, depth, .. } = self.cases[index];
        match round.next {
            Next::Split(count, at, snapshot) if self.stored < MAX_STORED => {
                self.cases[index].split = Some((count, at, self.cases.len()));
                let held = snapshot.size() / 2;
                for side in [Row::AtMost(count, at), Row::MoreThan(count, at)] {
                    let resume = Some(Resume::Stored(snapshot.clone(), Some(side), Vec::new()));
                    self.open(Case { depth: depth + 1, parent: index, bound, resume, held, ..Case::default() });
                }
                return round.design;
            }
            Next::Resume(resume) => {
                self.cases[index].resume = Some(resume);
                self.waiting.insert((false, bound, index));
            }
            Next::Pause(snapshot, values) => {
                self.stored += snapshot.size();
                self.cases[index].held = snapshot.size();
                self.cases[index].resume = Some(Resume::Stored(snapshot, None, values));
                self.waiting.insert((true, bound, index));
            }
            Next::Split(..) | Next::Leaf => {}
        }
        self.leaves.insert((bound, index));
        round.design
    }

    /// The cases in preorder. A case whose own proof reaches the overall bound needs none of those below it.
    pub fn proof(&self) -> TreeProof {
        let (mut proof, mut owed) = (Vec::new(), Vec::from_iter((!self.cases.is_empty()).then_some(0)));
        while let Some(index) = owed.pop() {
            let case = &self.cases[index];
            let suffices = case.proof.is_some() && case.bound >= self.bound();
            let split = case.split.filter(|_| !suffices);
            owed.extend(split.into_iter().flat_map(|(_, _, side)| [side + 1, side]));
            proof.push((case.proof.clone(), split.map(|(count, at, _)| (count, at))));
        }
        TreeProof { cases: proof }
    }
}

impl TreeProof {
    pub fn proofs(&self) -> usize {
        self.cases.iter().filter(|(proof, _)| proof.is_some()).count()
    }

    pub fn certificate(&self, problem: &Problem) -> certificate::Certificate {
        let (mut rows, mut indices) = (Vec::new(), FxHashMap::default());
        let mut index_of = |row: &Arc<Row>| {
            *indices.entry(row.clone()).or_insert_with(|| {
                rows.push(Row::clone(row));
                rows.len() - 1
            })
        };
        let cases = self.cases.iter().map(|(proof, split)| {
            let multipliers = proof.iter().flat_map(|proof| &proof.multipliers);
            certificate::Case {
                multipliers: multipliers.map(|(row, multiplier)| (index_of(row), *multiplier)).collect(),
                split: *split,
            }
        });
        let tree = cases.collect();
        certificate::Certificate::new(problem, rows, tree)
    }
}

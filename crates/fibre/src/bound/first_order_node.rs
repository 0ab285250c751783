//! Works on one case of a large problem: prices and cuts on approximate solutions until the bound stalls, then splits.

use rustc_hash::FxHashMap;

use super::branching::{self, Pseudocosts};
use super::column::{Column, bundles};
use super::cuts::broken_rows;
use super::point::{Point, TOLERANCE};
use super::pricing::price;
use super::relaxation::Relaxation;
use super::round::{Goal, Next, Parent, Round};
use super::simplex_node::SimplexNode;
use super::zero_half::zero_half_cuts;
use crate::anytime::Interrupted;
use crate::lp::{FirstOrder, Lp, Simplex};
use crate::problem::Cost;

/// How many entries of the matrix are read in the time of one move of the local search.
const ENTRIES_PER_MOVE: usize = 1000;
/// Steps of the LP method per round at the root: at first, more each round, and at most.
const ROOT_STEPS: usize = 100;
const MORE_STEPS: usize = 3;
const MOST_STEPS: usize = 500;
/// The same below the root, and to try one side of a split.
const SIDE_STEPS: usize = 250;
const TRIAL_STEPS: usize = 200;
/// Cuts are sought at a running average that keeps this share of the past, since one solution wobbles too much.
const MEMORY: f64 = 0.7;
/// A cut broken by less than this may be broken only by the LP's error.
const LEAST_SHORTFALL: f64 = 0.02;
/// A column is dropped after this many rounds with a reduced cost above this share of the mean arc.
const PATIENCE: u8 = 10;
const DEAR: f64 = 0.05;
/// Likewise a cut, with a dual below this share.
const ROW_PATIENCE: u8 = 3;
const FAINT: f64 = 0.0002;
/// Amounts below this are left out of the search for cuts, which they would slow.
const NOISE: f64 = 0.0005;
/// The root seeks zero-half cuts only after this many rounds, since the solution moves too far before.
const PLAIN_ROUNDS: usize = 15;
/// A case has stalled if it closes less than this share of its gap in so many rounds: at the root, and below it.
const LEAST_RISE: f64 = 0.03;
const ROOT_WINDOW: usize = 20;
const LEAST_SIDE_RISE: f64 = 0.015;
const SIDE_WINDOW: usize = 4;
/// How much the lag of the proof behind the LP counts as a rise still to come.
const DOUBT_SHARE: f64 = 0.2;
/// After this many such spans, the rise that is asked for grows, so that every case ends.
const EASY_WINDOWS: usize = 2;
/// A count must be this far from a whole number to be split on; and how many of each kind are tried.
const SPLIT_MARGIN: f64 = 0.05;
const CANDIDATES: [usize; 5] = [8, 2, 2, 1, 0];
/// Below the root only this many are tried, and the others are judged by their trials further up.
const SIDE_TRIALS: usize = 1;
/// A case pauses once it leads the weakest by this share of its gap, though only after this many rounds, since resuming
/// takes time.
const LEAD: f64 = 0.01;
const LEAST_STINT: usize = 2;
/// Without new cuts the proof soon lags by less than this share of the gap. If not, cutting resumes every so many rounds.
const SETTLED_DOUBT: f64 = 0.04;
const SETTLING_ROUNDS: usize = 4;

pub(crate) struct FirstOrderNode<'i> {
    relaxation: Relaxation<'i, FirstOrder>,
    depth: usize,
    /// The LP's value after each round.
    values: Vec<f64>,
    /// The rounds since it was last taken up.
    stint: usize,
    average: FxHashMap<Column, f64>,
    pseudocosts: Pseudocosts,
}

/// A case with nothing to split on goes over to the simplex method.
pub(crate) enum Successor<'i> {
    FirstOrder(Box<FirstOrderNode<'i>>),
    Simplex(Box<SimplexNode<'i>>),
}

impl<'i> FirstOrderNode<'i> {
    pub fn new(
        relaxation: Relaxation<'i, FirstOrder>,
        depth: usize,
        pseudocosts: Pseudocosts,
        values: Vec<f64>,
    ) -> FirstOrderNode<'i> {
        FirstOrderNode { relaxation, depth, values, stint: 0, pseudocosts, average: FxHashMap::default() }
    }

    pub fn round(
        mut self: Box<Self>,
        Goal { ceiling, rival }: Goal,
        interrupted: Interrupted<'_>,
    ) -> Round<Successor<'i>> {
        let relaxation = &mut self.relaxation;
        let steps =
            if self.depth > 0 { SIDE_STEPS } else { MOST_STEPS.min(ROOT_STEPS + MORE_STEPS * self.values.len()) };
        let read = relaxation.lp.refine(&bundles(&relaxation.columns), steps, interrupted);
        relaxation.work += (read / ENTRIES_PER_MOVE) as u64;
        let Some((proof, columns)) = price(relaxation, interrupted) else {
            return Round { proof: None, design: None, next: Next::Leaf, work: relaxation.take_work() };
        };
        let value = relaxation.lp.objective();
        self.values.push(value);
        self.stint += 1;
        let gap = (ceiling as f64 - value).max(1.0);
        // New cuts set the proof back for a round, so a case whose LP is far enough only gets its missing columns.
        let is_ahead =
            value > rival as f64 + (LEAD + SETTLED_DOUBT) * gap && !self.stint.is_multiple_of(SETTLING_ROUNDS);
        let (next, work) = if proof.bound() >= ceiling || interrupted() {
            (Next::Leaf, relaxation.take_work())
        } else if proof.value > rival as f64 + LEAD * gap && self.stint >= LEAST_STINT {
            relaxation.add_columns(columns);
            let work = relaxation.take_work();
            (Next::Pause(Parent::FirstOrder((relaxation.snapshot(), self.pseudocosts).into()), self.values), work)
        } else if !is_ahead && self.has_stalled(gap, value - proof.value) {
            (self.conclude(gap, interrupted), self.relaxation.take_work())
        } else {
            self.extend(columns, !is_ahead, ceiling, interrupted);
            let work = self.relaxation.take_work();
            (Next::Resume(Successor::FirstOrder(self)), work)
        };
        Round { proof: Some(proof), design: None, next, work }
    }

    /// Takes the present solution into the running average.
    fn averaged_point(&mut self) -> Point {
        let kept = if self.average.is_empty() { 0.0 } else { MEMORY };
        self.average.values_mut().for_each(|amount| *amount *= kept);
        for (column, &amount) in self.relaxation.columns.iter().zip(self.relaxation.lp.values()) {
            if amount > 0.0 {
                *self.average.entry(column.clone()).or_default() += (1.0 - kept) * amount;
            }
        }
        self.average.retain(|_, amount| *amount > NOISE / 10.0);
        Point::new(self.relaxation.problem.site_count(), self.average.iter().filter(|&(_, &amount)| amount > NOISE))
    }

    fn extend(&mut self, columns: Vec<Column>, cuts: bool, ceiling: Cost, interrupted: Interrupted<'_>) {
        let (point, relaxation) = (self.averaged_point(), &mut self.relaxation);
        let mut rows = if cuts { broken_rows(relaxation, &point, LEAST_SHORTFALL, interrupted) } else { Vec::new() };
        if cuts && (self.depth > 0 || self.values.len() > PLAIN_ROUNDS) {
            rows.extend(zero_half_cuts(relaxation, &point, interrupted));
        }
        let mean_arc = ceiling as f64 / relaxation.problem.site_count() as f64;
        relaxation.tidy(FAINT * mean_arc, DEAR * mean_arc, [ROW_PATIENCE, PATIENCE]);
        for column in &columns {
            if let Column::Arc { hub, from, to, .. } = *column {
                rows.extend([from, to].into_iter().flat_map(|site| relaxation.limits.balances(site, hub)));
            }
        }
        relaxation.add_rows(rows);
        relaxation.add_columns(columns);
    }

    /// `doubt` is how far the proof lags behind the LP.
    fn has_stalled(&self, gap: f64, doubt: f64) -> bool {
        let window = if self.depth == 0 { ROOT_WINDOW } else { SIDE_WINDOW };
        let Some(&[before, .., now]) = self.values.rchunks_exact(window + 1).next() else { return false };
        let patience = (self.values.len() as f64 / (EASY_WINDOWS * window) as f64).powi(2).max(1.0);
        (now - before).abs().max(DOUBT_SHARE * doubt)
            < (if self.depth == 0 { LEAST_RISE } else { LEAST_SIDE_RISE }) * gap * patience
    }

    /// Splits the case; or, if the solution is too nearly whole for that, hands it to the simplex method.
    fn conclude(&mut self, gap: f64, interrupted: Interrupted<'_>) -> Next<Successor<'i>> {
        let relaxation = &mut self.relaxation;
        let point = Point::of(relaxation, TOLERANCE);
        let candidates = branching::candidates(&point, SPLIT_MARGIN, CANDIDATES);
        let trials = if self.depth == 0 { candidates.len() } else { SIDE_TRIALS };
        let value = relaxation.lp.objective();
        let (mut read, bundles) = (0, bundles(&relaxation.columns));
        let choice = self.pseudocosts.choose((&point, SPLIT_MARGIN), &candidates, trials, gap, |side| {
            if interrupted() {
                return 0.0;
            }
            let mut lp = relaxation.lp.clone();
            lp.add_rows(&[relaxation.line(&relaxation.constraint(side.into()))]);
            read += lp.refine(&bundles, TRIAL_STEPS, interrupted);
            lp.objective() - value
        });
        relaxation.work += (read / ENTRIES_PER_MOVE) as u64;
        match choice {
            Some((count, at)) => {
                Next::Split(count, at, Parent::FirstOrder((relaxation.snapshot(), self.pseudocosts.clone()).into()))
            }
            None => Next::Resume(Successor::Simplex(
                SimplexNode::new(relaxation.moved_to(Simplex::new()), self.depth).into(),
            )),
        }
    }
}

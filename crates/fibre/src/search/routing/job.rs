//! The work that threads do, away from the shared state.

use std::sync::Arc;

use super::district::District;
use super::problem::{Problem, Route};
use super::route_pool::RoutePool;
use super::slice::{Slice, anneal};
use super::tours::Tours;
use crate::anytime::{Interrupted, Rng};

pub(crate) struct Job<'m> {
    pub(super) problem: Arc<Problem<'m>>,
    pub(super) task: Task,
}

pub(super) enum Task {
    Anneal { loan: Loan, district: Option<Arc<District>>, routes: Vec<Route>, slice: Slice, rng: Rng },
    Recombine { pool: RoutePool, ceiling: i64, effort: u64 },
}

pub(crate) struct Loan {
    /// A result is of no use once the anneal has started afresh.
    pub restart: usize,
    pub replica: usize,
    pub slots: Vec<usize>,
    /// The routes that it may open.
    pub spare: usize,
}

pub(crate) enum Done {
    Annealed {
        loan: Loan,
        /// With what they add to the cost.
        routes: Option<(Vec<Route>, i64)>,
        penalties: Vec<f64>,
        /// The district, if it has all customers and so can be used again.
        whole: Option<Arc<District>>,
    },
    Recombined(Option<Vec<Route>>),
}

impl Job<'_> {
    /// The result, and the work that it took in moves.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Done, u64) {
        match self.task {
            Task::Anneal { loan, district, routes, mut slice, mut rng } => {
                let district = district.unwrap_or_else(|| Arc::new(District::new(&self.problem, &routes)));
                let mut tours = Tours::new(&district, &routes, loan.spare);
                let before = tours.length;
                let (routes, moves) = anneal(&mut tours, &mut slice, &mut rng, interrupted);
                let routes = routes.map(|routes| (routes, tours.length - before));
                let whole = (district.sites() == self.problem.demands.len()).then_some(district);
                (Done::Annealed { loan, routes, whole, penalties: slice.penalties }, moves)
            }
            Task::Recombine { pool, ceiling, effort } => {
                let (routes, work) = pool.recombine(&self.problem, ceiling, effort, interrupted);
                (Done::Recombined(routes), work)
            }
        }
    }
}

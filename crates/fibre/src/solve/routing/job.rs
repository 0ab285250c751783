//! The work that threads do, away from the shared state.

use std::sync::Arc;

use super::cvrp::{Cvrp, Route};
use super::district::Subproblem;
use super::linked::LinkedRoutes;
use super::slice::{Slice, anneal};
use crate::anytime::{Attempt, Interrupted, Rng};
use crate::solve::pool::Pool;

pub(crate) struct Job<'m> {
    pub(super) cvrp: Arc<Cvrp<'m>>,
    pub(super) task: Task,
}

pub(super) enum Task {
    Anneal { reservation: Reservation, district: Option<Arc<Subproblem>>, routes: Vec<Route>, slice: Slice, rng: Rng },
    Recombine { pool: Pool<Route>, ceiling: i64, effort: u64 },
}

pub(crate) struct Reservation {
    /// A result is of no use once the anneal has started afresh.
    pub restart: usize,
    pub replica: usize,
    pub slots: Vec<usize>,
    /// The routes that it may open.
    pub spare: usize,
}

pub(crate) enum Done {
    Annealed {
        reservation: Reservation,
        /// With what they add to the cost.
        routes: Option<(Vec<Route>, i64)>,
        penalties: Vec<f64>,
        /// The district, if it has all customers and so can be used again.
        whole: Option<Arc<Subproblem>>,
    },
    Recombined(Option<Vec<Route>>),
}

impl Job<'_> {
    /// The result, and the work that it took in moves.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Done, u64) {
        match self.task {
            Task::Anneal { reservation, district, routes, mut slice, mut rng } => {
                let district = district.unwrap_or_else(|| Arc::new(Subproblem::new(&self.cvrp, &routes)));
                let mut linked = LinkedRoutes::new(&district, &routes, reservation.spare);
                let before = linked.length;
                let (routes, moves) = anneal(&mut linked, &mut slice, &mut rng, interrupted);
                let routes = routes.map(|routes| (routes, linked.length - before));
                let whole = (district.sites() == self.cvrp.demands.len()).then_some(district);
                (Done::Annealed { reservation, routes, whole, penalties: slice.penalties }, moves)
            }
            Task::Recombine { pool, ceiling, effort } => {
                let attempt = Attempt::start();
                let (routes, work) = pool.recombine(&*self.cvrp, ceiling, effort, interrupted);
                let gain = || routes.as_ref().map_or(0.0, |routes| (ceiling - self.cvrp.total(routes)) as f64);
                attempt.end("routing job: recombine", gain);
                (Done::Recombined(routes), work)
            }
        }
    }
}

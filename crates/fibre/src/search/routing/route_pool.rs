//! Good routes from several anneals, to be recombined by set partitioning (Rochat and Taillard, 1995).

use rustc_hash::FxHashMap;

use super::problem::{Problem, Route};
use crate::anytime::Interrupted;
use crate::search::genetic::{Column, cheapest_partition};

/// The routes that are kept. More combine in more ways, and make a slower program.
const SIZE: usize = 2000;

#[derive(Clone)]
struct Entry {
    route: Route,
    cost: i64,
    /// The least cost of the other routes of any design that it has been part of.
    rest: i64,
}

/// The shortest known route for each set of customers, by a hash of the set.
#[derive(Clone, Default)]
pub(crate) struct RoutePool(FxHashMap<u64, Entry>);

impl RoutePool {
    /// Adds routes that were part of a design of cost `total`.
    pub fn add<'r>(&mut self, problem: &Problem<'_>, routes: impl Iterator<Item = &'r Route>, total: i64) {
        for route in routes.filter(|route| !route.is_empty()) {
            let scrambled = route.iter().map(|&customer| fastrand::Rng::with_seed(customer.into()).u64(..));
            let (key, cost) = (scrambled.fold(0, u64::wrapping_add), problem.cost(route));
            let entry = self.0.entry(key).or_insert_with(|| Entry { route: route.clone(), cost, rest: total - cost });
            entry.rest = entry.rest.min(total - cost);
            if cost < entry.cost {
                (entry.route, entry.cost) = (route.clone(), cost);
            }
        }
        if self.0.len() > 2 * SIZE {
            self.trim();
        }
    }

    /// Keeps the routes of the best designs.
    fn trim(&mut self) {
        let mut totals: Vec<(i64, u64)> = self.0.iter().map(|(&key, entry)| (entry.cost + entry.rest, key)).collect();
        totals.sort_unstable();
        totals.iter().skip(SIZE).for_each(|(_, key)| _ = self.0.remove(key));
    }

    /// Routes that cost less than `ceiling`, if any are found within `effort`, and the work spent in moves.
    pub fn recombine(
        mut self,
        problem: &Problem<'_>,
        ceiling: i64,
        effort: u64,
        interrupted: Interrupted<'_>,
    ) -> (Option<Vec<Route>>, u64) {
        self.trim();
        let entries: Vec<Entry> = self.0.into_values().collect();
        let rows = |entry: &Entry| entry.route.iter().map(|&customer| customer as usize - 1).collect();
        let columns =
            entries.iter().map(|entry| Column { cost: entry.cost, rows: rows(entry), hub: Some(0) }).collect();
        let (chosen, work) =
            cheapest_partition(columns, problem.customers(), &[problem.max_routes], ceiling, effort, interrupted);
        (chosen.map(|chosen| chosen.iter().map(|&index| entries[index].route.clone()).collect()), work)
    }
}

//! One set of routes under anneal, from which jobs borrow districts, and the best that it has been.

use std::collections::VecDeque;

use super::cvrp::{Cvrp, Route};
use crate::anytime::Rng;
use crate::solve::district::least_worked;

/// A district centres on the least worked of this many random customers.
const CANDIDATES: usize = 8;
/// Past this many customers a district takes no further route, since its matrix would outgrow the cache by far.
const MAX_CUSTOMERS: usize = 2500;

#[derive(Clone, Default)]
struct Slot {
    /// An empty one leaves the slot to the next.
    route: Route,
    /// Of a unit of overload.
    penalty: f64,
    is_reserved: bool,
    /// The route as it was when the cost was least, if it has changed since.
    at_best: Option<Route>,
}

/// Every step takes time in proportion to its district, not to the whole problem.
#[derive(Clone)]
pub(crate) struct Replica {
    slots: Vec<Slot>,
    vacant: Vec<usize>,
    changed: Vec<usize>,
    /// Per customer: the slot of its route, how often it has been reserved, and the last walk that met it.
    homes: Vec<u32>,
    visits: Vec<u32>,
    met: Vec<u32>,
    walks: u32,
    pub cost: i64,
    pub best_cost: i64,
    /// The routes that may still be opened, less those that jobs may open.
    pub spare: usize,
    pub reservations: usize,
}

/// How large a district should be: it has both so many customers and so many routes.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub customers: usize,
    pub routes: usize,
}

impl Replica {
    pub fn new(cvrp: &Cvrp<'_>, routes: Vec<Route>, penalty: f64) -> Replica {
        let (sites, cost) = (cvrp.demands.len(), cvrp.total(&routes));
        let mut replica = Replica {
            slots: Vec::new(),
            vacant: Vec::new(),
            changed: Vec::new(),
            homes: vec![0; sites],
            visits: vec![0; sites],
            met: vec![0; sites],
            walks: 0,
            cost,
            best_cost: cost,
            spare: cvrp.max_routes,
            reservations: 0,
        };
        routes.into_iter().for_each(|route| replica.add(route, penalty));
        replica.mark_best();
        replica
    }

    pub fn route_count(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    pub fn best(&self) -> impl Iterator<Item = &Route> {
        self.slots.iter().map(|slot| slot.at_best.as_ref().unwrap_or(&slot.route)).filter(|route| !route.is_empty())
    }

    fn mark_best(&mut self) {
        self.best_cost = self.cost;
        self.changed.drain(..).for_each(|slot| self.slots[slot].at_best = None);
    }

    fn set(&mut self, index: usize, route: Route) {
        let slot = &mut self.slots[index];
        let old = std::mem::replace(&mut slot.route, route);
        if slot.at_best.is_none() {
            slot.at_best = Some(old);
            self.changed.push(index);
        }
    }

    fn add(&mut self, route: Route, penalty: f64) {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() - 1
        });
        route.iter().for_each(|&customer| self.homes[customer as usize] = slot as u32);
        self.set(slot, route);
        self.slots[slot].penalty = penalty;
        self.spare -= 1;
    }

    /// The slots of a district that no job has, unless the free routes are too few or too scattered.
    pub fn gather(&mut self, cvrp: &Cvrp<'_>, extent: Extent, rng: &mut Rng) -> Option<Vec<usize>> {
        let customers = cvrp.customers();
        if extent.customers >= customers {
            let all = (0..self.slots.len()).filter(|&slot| !self.slots[slot].route.is_empty());
            return (self.reservations == 0).then(|| all.collect());
        }
        let start = rng.below(customers);
        let is_free = |&customer: &u32| !self.slots[self.homes[customer as usize] as usize].is_reserved;
        let work = |customer: u32| (!is_free(&customer), self.visits[customer as usize]);
        let mut centre = least_worked::<CANDIDATES, _, _>(|| 1 + rng.below(customers) as u32, work);
        if !is_free(&centre) {
            centre = (start..start + customers).map(|at| (at % customers) as u32 + 1).find(is_free)?;
        }
        let slots = self.walk(cvrp, centre, extent);
        (self.reservations == 0 || 2 * slots.len() > extent.routes).then_some(slots)
    }

    /// The free routes that are met first on a walk from neighbour to neighbour.
    fn walk(&mut self, cvrp: &Cvrp<'_>, centre: u32, extent: Extent) -> Vec<usize> {
        let (customers, mut queue, mut slots, mut size) = (cvrp.customers(), VecDeque::new(), Vec::new(), 0);
        self.walks += 1;
        // Where the neighbours lead nowhere, as out of a tight cluster, the walk goes on by number.
        let mut onward = (0..customers).map(|step| ((centre as usize - 1 + step) % customers) as u32 + 1);
        while let Some(customer) = queue.pop_front().or_else(|| onward.next()) {
            let slot = self.homes[customer as usize] as usize;
            if self.slots[slot].is_reserved {
                continue;
            }
            if !slots.contains(&slot) {
                size += self.slots[slot].route.len();
                slots.push(slot);
                if size >= MAX_CUSTOMERS || (size >= extent.customers && slots.len() >= extent.routes) {
                    break;
                }
            }
            for &other in &cvrp.neighbours[customer as usize] {
                if std::mem::replace(&mut self.met[other as usize], self.walks) != self.walks {
                    queue.push_back(other);
                }
            }
        }
        slots
    }

    /// The routes in some slots, with their penalties.
    pub fn reserve(&mut self, slots: &[usize]) -> (Vec<Route>, Vec<f64>) {
        self.reservations += 1;
        let reserve = |&slot: &usize| {
            let Slot { route, penalty, is_reserved, .. } = &mut self.slots[slot];
            *is_reserved = true;
            route.iter().for_each(|&customer| self.visits[customer as usize] += 1);
            (route.clone(), *penalty)
        };
        slots.iter().map(reserve).unzip()
    }

    /// Ends a reservation, with the routes that replace those reserved and what they add to the cost, if there are any.
    pub fn release(&mut self, slots: &[usize], routes: Option<(Vec<Route>, i64)>, penalties: &[f64]) {
        self.reservations -= 1;
        slots.iter().for_each(|&slot| self.slots[slot].is_reserved = false);
        let Some((routes, change)) = routes else { return };
        slots.iter().for_each(|&slot| self.set(slot, Route::new()));
        self.vacant.extend(slots);
        self.spare += slots.len();
        let used = routes.into_iter().zip(penalties).filter(|(route, _)| !route.is_empty());
        used.for_each(|(route, &penalty)| self.add(route, penalty));
        self.cost += change;
        if self.cost < self.best_cost {
            self.mark_best();
        }
    }

    /// The same routes, with none reserved.
    pub fn copy(&self, cvrp: &Cvrp<'_>) -> Replica {
        let mut copy = Replica { reservations: 0, spare: cvrp.max_routes - self.route_count(), ..self.clone() };
        copy.slots.iter_mut().for_each(|slot| slot.is_reserved = false);
        copy
    }
}

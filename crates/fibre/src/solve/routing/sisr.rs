//! String removal with greedy insertion (SISR; Christiaens and Vanden Berghe, 2020), beside near customers only.

use std::hint::select_unpredictable;

use super::linked::{ABSENT, LinkedRoutes, PARTS};
use super::pricer::{NODE_BITS, Offer, Pricer, TRIED};
use crate::anytime::Rng;

/// The most strings that a ruin removes, and the longest. Larger ruins reach farther, and are slower and fail more often.
const MAX_STRINGS: usize = 3;
const MAX_STRING: usize = 9;
/// The chance that a string leaves some customers in its middle, and the most that it leaves.
const SPLIT: f64 = 0.3;
const MAX_KEPT: usize = 8;
/// The shares of moves that insert the largest demands first, and the farthest from the depot. The others shuffle.
const BY_DEMAND: f64 = 0.3;
const BY_DISTANCE: f64 = 0.3;
/// The share of moves whose first customer may not return to its route's gap. Without that, most moves change nothing.
const DISPLACE: f64 = 0.8;
/// The share of moves that also try the ends of so many routes, whose long ways to the depot pass many customers.
const VISIT_DEPOT: f64 = 0.04;
const ROUTES_VISITED: usize = 40;
/// A waiting customer is expected to add this share of its nearest neighbour's distance. More gives up sooner.
const PESSIMISM: f64 = 0.2;

#[derive(Default)]
pub(crate) struct Sisr {
    removed: Vec<u16>,
    /// The nodes after which strings have gone.
    gaps: Vec<u16>,
    ruined: Vec<u16>,
    /// A route that was empty when last seen.
    empty: u16,
}

impl Sisr {
    /// Says whether the move ended at or below `ceiling`.
    #[inline(always)]
    pub fn ruin_and_recreate(
        &mut self,
        linked: &mut LinkedRoutes<'_>,
        centre: u16,
        ceiling: i64,
        rng: &mut Rng,
    ) -> bool {
        self.ruin(linked, centre, rng);
        let (district, order) = (linked.district, rng.unit());
        rng.shuffle(&mut self.removed);
        if order < BY_DEMAND {
            self.removed.sort_by_key(|&customer| -district.demand(customer));
        } else if order < BY_DEMAND + BY_DISTANCE {
            self.removed.sort_by_key(|&customer| -district.row(0)[usize::from(customer)]);
        }
        let least = |&customer: &u16| {
            let nearest = district.row(customer)[usize::from(district.around[usize::from(customer)][0])];
            i64::from(nearest) * (PESSIMISM * PARTS as f64) as i64
        };
        let mut to_come: i64 = self.removed.iter().map(least).sum();
        let mut shunned = if rng.chance(DISPLACE) { Sisr::gap_of(linked, self.removed[0]) } else { u16::MAX };
        let visits = if rng.chance(VISIT_DEPOT) { ROUTES_VISITED } else { 0 };
        for rank in 0..self.removed.len() {
            let customer = self.removed[rank];
            let offer = self.best_place(linked, customer, std::mem::replace(&mut shunned, u16::MAX), visits, rng);
            to_come -= least(&customer);
            if linked.cost() + (offer >> NODE_BITS) + to_come > ceiling {
                return false;
            }
            linked.insert(customer, offer as u16);
        }
        true
    }

    /// The node after which a removed customer would be back where it was.
    #[inline(always)]
    fn gap_of(linked: &LinkedRoutes<'_>, mut node: u16) -> u16 {
        while linked.at(node).route == ABSENT {
            node = linked.at(node).prev;
        }
        node
    }

    #[inline(always)]
    fn ruin(&mut self, linked: &mut LinkedRoutes<'_>, centre: u16, rng: &mut Rng) {
        self.removed.clear();
        self.gaps.clear();
        self.ruined.clear();
        let (district, strings) = (linked.district, 1 + rng.below(MAX_STRINGS));
        for &customer in [centre].iter().chain(&district.around[usize::from(centre)]) {
            let route = linked.at(customer).route;
            if route == ABSENT || self.ruined.contains(&route) {
                continue;
            }
            let count = 1 + rng.below(MAX_STRING);
            let kept = if count > 1 && rng.chance(SPLIT) { 1 + rng.below(MAX_KEPT) } else { 0 };
            let mut first = customer;
            for _ in 0..rng.below(count + kept) {
                let prev = linked.at(first).prev;
                first = select_unpredictable(linked.is_marker(prev), first, prev);
            }
            let part = if kept > 0 { 1 + rng.below(count - 1) } else { count };
            let gap = linked.remove(first, part, |node| self.removed.push(node));
            self.gaps.push(gap);
            if let Some(rest) = (kept > 0).then(|| linked.onward(gap).nth(kept)).flatten() {
                self.gaps.push(linked.remove(rest, count - part, |node| self.removed.push(node)));
            }
            self.ruined.push(route);
            if self.ruined.len() == strings {
                break;
            }
        }
    }

    #[inline(always)]
    fn best_place(
        &mut self,
        linked: &LinkedRoutes<'_>,
        customer: u16,
        shunned: u16,
        visits: usize,
        rng: &mut Rng,
    ) -> Offer {
        let (district, routes) = (linked.district, usize::from(linked.routes));
        let mut pricer = Pricer::new(linked, customer);
        pricer.shunned = shunned;
        let mut best = Offer::MAX;
        for &node in &district.around[usize::from(customer)][..TRIED] {
            best = best.min(pricer.beside(node, node));
        }
        for &gap in &self.gaps {
            best = best.min(pricer.after(gap));
        }
        let first = if visits > 0 { rng.below(routes) } else { 0 };
        for route in first..first + visits.min(routes) {
            best = best.min(pricer.beside(linked.marker((route % routes) as u16 + 1), 0));
        }
        if best >> NODE_BITS > 2 * pricer.length(0) * PARTS {
            let is_empty =
                |&route: &u16| route != ABSENT && linked.at(linked.marker(route)).next == linked.marker(route);
            if let Some(route) = [self.empty].into_iter().chain((1..=routes as u16).rev()).find(is_empty) {
                self.empty = route;
                best = best.min(pricer.after(linked.marker(route)));
            }
        }
        best
    }
}

//! Exchanges of customers between full routes, each into a good place of its own.

use std::hint::select_unpredictable;

use super::district::index;
use super::linked::{LinkedRoutes, Links, PARTS};
use super::pricer::{NODE_BITS, Offer, Pricer, TRIED};
use crate::anytime::Rng;

/// Moves a customer beside a neighbour on a full route, which passes on whichever of its own customers is
/// cheapest to place elsewhere. That includes SWAP* (Vidal, 2022). Says whether it ended at or below `ceiling`.
#[inline(always)]
pub(crate) fn swap_star(linked: &mut LinkedRoutes<'_>, customer: u16, ceiling: i64, rng: &mut Rng) -> bool {
    let (district, own) = (linked.district, *linked.at(customer));
    let neighbour = district.around[usize::from(customer)][rng.below(TRIED)];
    let route = linked.at(neighbour).route;
    let overload = linked.load_of(route).excess + district.demand(customer);
    if route == own.route || overload <= 0 {
        return false;
    }
    let pricer = Pricer::new(linked, customer).weightless();
    let offer = pricer.beside(neighbour, neighbour);
    let saving = |links: &Links| {
        i64::from(links.length_in) + i64::from(links.length_out)
            - i64::from(district.row(links.prev_site)[index(links.next_site)])
    };
    // One of the two halves of a good exchange is good alone, so trying only those loses few.
    if linked.cost() + (offer >> NODE_BITS) - saving(&own) * PARTS > ceiling {
        return false;
    }
    let gap = linked.remove(customer, 1, |_| ());
    linked.insert(customer, offer as u16);
    let (load, mut best) = (linked.load_of(route), (ceiling - linked.cost() + 1, None));
    for other in linked.onward(linked.marker(route)).filter(|&other| other != customer) {
        let relief = saving(linked.at(other)) * PARTS + load.excess.min(district.demand(other)) * load.penalty;
        if -relief >= best.0 {
            continue;
        }
        let pricer = Pricer::new(linked, other);
        let mut offer = pricer.after(gap).min(pricer.beside(linked.marker(own.route), 0));
        for &node in &district.around[usize::from(other)][..TRIED] {
            offer =
                offer.min(select_unpredictable(linked.at(node).route == route, Offer::MAX, pricer.beside(node, node)));
        }
        if (offer >> NODE_BITS) - relief < best.0 {
            best = ((offer >> NODE_BITS) - relief, Some((other, offer as u16)));
        }
    }
    let Some((other, after)) = best.1 else { return false };
    linked.remove(other, 1, |_| ());
    linked.insert(other, after);
    true
}

//! Exchanges of customers between full routes, each into a good place of its own.

use std::hint::select_unpredictable;

use super::district::index;
use super::pricer::{NODE_BITS, Offer, Pricer, TRIED};
use super::tours::{Links, PARTS, Tours};
use crate::anytime::Rng;

/// Moves a customer beside a neighbour on a full route, which passes on whichever of its own customers is
/// cheapest to place elsewhere. That includes SWAP* (Vidal, 2022). Says whether it ended at or below `ceiling`.
#[inline(always)]
pub(crate) fn swap_star(tours: &mut Tours<'_>, customer: u16, ceiling: i64, rng: &mut Rng) -> bool {
    let (district, own) = (tours.district, *tours.at(customer));
    let neighbour = district.around[usize::from(customer)][rng.below(TRIED)];
    let route = tours.at(neighbour).route;
    let overload = tours.load_of(route).excess + district.demand(customer);
    if route == own.route || overload <= 0 {
        return false;
    }
    let pricer = Pricer::new(tours, customer).weightless();
    let offer = pricer.beside(neighbour, neighbour);
    let saving = |links: &Links| {
        i64::from(links.length_in) + i64::from(links.length_out)
            - i64::from(district.row(links.prev_site)[index(links.next_site)])
    };
    // One of the two halves of a good exchange is good alone, so trying only those loses few.
    if tours.cost() + (offer >> NODE_BITS) - saving(&own) * PARTS > ceiling {
        return false;
    }
    let gap = tours.remove(customer, 1, |_| ());
    tours.insert(customer, offer as u16);
    let (load, mut best) = (tours.load_of(route), (ceiling - tours.cost() + 1, None));
    for other in tours.onward(tours.marker(route)).filter(|&other| other != customer) {
        let relief = saving(tours.at(other)) * PARTS + load.excess.min(district.demand(other)) * load.penalty;
        if -relief >= best.0 {
            continue;
        }
        let pricer = Pricer::new(tours, other);
        let mut offer = pricer.after(gap).min(pricer.beside(tours.marker(own.route), 0));
        for &node in &district.around[usize::from(other)][..TRIED] {
            offer =
                offer.min(select_unpredictable(tours.at(node).route == route, Offer::MAX, pricer.beside(node, node)));
        }
        if (offer >> NODE_BITS) - relief < best.0 {
            best = ((offer >> NODE_BITS) - relief, Some((other, offer as u16)));
        }
    }
    let Some((other, after)) = best.1 else { return false };
    tours.remove(other, 1, |_| ());
    tours.insert(other, after);
    true
}

//! What it costs to put a customer in a place, overload included.

use std::hint::select_unpredictable;

use super::district::{MAX_NODES, index};
use super::linked::{ABSENT, LinkedRoutes, Load, PARTS};

/// Beside how many neighbours a customer is tried.
pub(crate) const TRIED: usize = 12;

/// A price and the node to follow, in one integer, so that keeping the cheapest is one minimum without a branch.
pub(crate) type Offer = i64;
pub(crate) const NODE_BITS: u32 = 16;
const BARRED: i64 = 1 << 45;

/// Prices the places for one customer.
pub(crate) struct Pricer<'a> {
    linked: &'a LinkedRoutes<'a>,
    row: &'a [i32; MAX_NODES],
    demand: i64,
    /// A node that it may not follow.
    pub shunned: u16,
}

impl<'a> Pricer<'a> {
    #[inline(always)]
    pub fn new(linked: &'a LinkedRoutes<'a>, customer: u16) -> Pricer<'a> {
        let district = linked.district;
        Pricer { linked, row: district.row(customer), demand: district.demand(customer), shunned: u16::MAX }
    }

    /// Leaves overload out of the prices.
    #[inline(always)]
    pub fn weightless(self) -> Pricer<'a> {
        Pricer { demand: 0, ..self }
    }

    #[inline(always)]
    pub fn length(&self, site: u16) -> i64 {
        self.row[index(site)].into()
    }

    #[inline(always)]
    fn toll(&self, route: u16) -> i64 {
        let Load { excess, penalty } = self.linked.load_of(route);
        select_unpredictable(route == ABSENT, BARRED, (excess + self.demand).max(0).min(self.demand) * penalty)
    }

    #[inline(always)]
    fn offer(&self, detour: i64, toll: i64, after: u16) -> Offer {
        select_unpredictable(after == self.shunned, BARRED, detour * PARTS + toll) << NODE_BITS | i64::from(after)
    }

    #[inline(always)]
    pub fn after(&self, node: u16) -> Offer {
        let links = self.linked.at(node);
        let detour = self.length(self.linked.site(node)) + self.length(links.next_site) - i64::from(links.length_out);
        self.offer(detour, self.toll(links.route), node)
    }

    /// The better of the places before and after a node.
    #[inline(always)]
    pub fn beside(&self, node: u16, site: u16) -> Offer {
        let links = self.linked.at(node);
        let [before, after] = [
            self.length(links.prev_site) - i64::from(links.length_in),
            self.length(links.next_site) - i64::from(links.length_out),
        ];
        self.offer(
            self.length(site) + before.min(after),
            self.toll(links.route),
            select_unpredictable(before < after, links.prev, node),
        )
    }
}

//! The exchange of two routes' ends (2-opt*; Potvin and Rousseau, 1995), and 2-opt within one.

use super::linked::{LinkedRoutes, PARTS};
use super::pricer::TRIED;
use crate::anytime::Rng;

#[derive(Default)]
pub(crate) struct TwoOptStar {
    tails: [Vec<u16>; 2],
}

impl TwoOptStar {
    /// Joins a customer to a neighbour on another route, and the loose ends to each other. Says whether that ends at or
    /// below `ceiling`; if not, nothing has changed.
    #[inline(always)]
    pub fn exchange_ends(&mut self, linked: &mut LinkedRoutes<'_>, a: u16, ceiling: i64, rng: &mut Rng) -> bool {
        let b = linked.district.around[usize::from(a)][rng.below(TRIED)];
        let (routes, turns) = ([linked.at(a).route, linked.at(b).route], rng.below(4));
        // Each route is cut beside its customer, after it or before it.
        let cut = |node: u16, is_after: bool| {
            let links = linked.at(node);
            if is_after { (links.next, links.length_out) } else { (links.prev, links.length_in) }
        };
        let is_after = [turns & 1 == 1, turns & 2 == 2];
        let [(loose_a, old_a), (loose_b, old_b)] = [cut(a, is_after[0]), cut(b, is_after[1])];
        let change = i64::from(linked.distance(a, b)) + i64::from(linked.distance(loose_a, loose_b))
            - i64::from(old_a)
            - i64::from(old_b);
        let excess = routes.map(|route| linked.load_of(route).excess);
        let penalties = routes.map(|route| linked.load_of(route).penalty);
        let fine = |shift: i64| penalties[0] * (excess[0] + shift).max(0) + penalties[1] * (excess[1] - shift).max(0);
        let relieved = linked.cost() + change * PARTS - fine(0);
        if a == b || relieved > ceiling {
            return false;
        }
        let walk = |linked: &LinkedRoutes<'_>, from: u16, forwards: bool, into: &mut Vec<u16>| {
            let step = |&node: &u16| Some(if forwards { linked.at(node).next } else { linked.at(node).prev });
            into.extend(std::iter::successors(Some(from), step).take_while(|&node| !linked.is_marker(node)));
        };
        self.tails.iter_mut().for_each(Vec::clear);
        if routes[0] == routes[1] {
            return is_after[0] == is_after[1] && linked.cost() + change * PARTS <= ceiling && {
                let [a, b] = if is_after[0] { [a, b] } else { [loose_a, loose_b] };
                self.reverse_between(linked, a, b);
                true
            };
        }
        // The first route keeps the part with `a` and gains that with `b`; the second keeps its loose part.
        walk(linked, loose_a, is_after[0], &mut self.tails[0]);
        walk(linked, b, !is_after[1], &mut self.tails[1]);
        let loads = [0, 1].map(|side| self.tails[side].iter().map(|&node| linked.district.demand(node)).sum::<i64>());
        let shift = loads[1] - loads[0];
        if relieved + fine(shift) > ceiling {
            return false;
        }
        for (route, start, forwards, tail) in [(routes[0], a, is_after[0], 1), (routes[1], loose_b, !is_after[1], 0)] {
            let mut last = start;
            for &node in self.tails[tail].iter().chain(&[linked.marker(route)]) {
                if forwards {
                    linked.link(last, node)
                } else {
                    linked.link(node, last)
                }
                (linked.edit(node).route, last) = (route, node);
            }
        }
        linked.load(routes[0], shift);
        linked.load(routes[1], -shift);
        true
    }

    /// Turns round what follows the earlier of two nodes of one route, up to the later.
    fn reverse_between(&mut self, linked: &mut LinkedRoutes<'_>, a: u16, b: u16) {
        let is_first = linked.is_marker(a) || (!linked.is_marker(b) && linked.onward(a).any(|node| node == b));
        let (first, last) = if is_first { (a, b) } else { (b, a) };
        let (beyond, mut tail) = (linked.at(last).next, first);
        self.tails[0].extend(linked.onward(first).take_while(|&node| node != beyond));
        for &node in self.tails[0].iter().rev().chain(&[beyond]) {
            linked.link(tail, node);
            tail = node;
        }
    }
}

//! Cheapest routes (Dijkstra, 1959). A search costs only as much as the ground that it covers, which is what lets a
//! large map do without a matrix.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Exit, Graph, Weight};

const NO_DUCT: u32 = u32::MAX;

/// What Dijkstra's method knows of each node, kept between searches so that only the nodes reached need resetting.
#[derive(Default)]
pub(crate) struct Reach {
    weights: Vec<Weight>,
    arrivals: Vec<u32>,
    reached: Vec<u32>,
    queue: BinaryHeap<Reverse<(Weight, u32)>>,
}

thread_local!(static REACH: RefCell<Reach> = RefCell::default());

impl Reach {
    fn offer(&mut self, node: u32, weight: Weight, duct: u32) {
        let known = &mut self.weights[node as usize];
        if weight < *known {
            if *known == Weight::NONE {
                self.reached.push(node);
            }
            (*known, self.arrivals[node as usize]) = (weight, duct);
            self.queue.push(Reverse((weight, node)));
        }
    }

    pub fn weight(&self, node: u32) -> Weight {
        self.weights[node as usize]
    }

    /// The duct by which a node was reached, unless it is a source.
    pub fn arrival(&self, node: u32) -> Option<u32> {
        Some(self.arrivals[node as usize]).filter(|&duct| duct != NO_DUCT && self.weight(node) != Weight::NONE)
    }
}

impl Graph {
    /// Calls `visit` on the nodes in order of their weight from the sources, until it returns false, and then `read`.
    pub fn explore<T>(
        &self,
        sources: impl IntoIterator<Item = u32>,
        weigh: impl Fn(&Exit) -> Weight,
        mut visit: impl FnMut(u32, &Reach) -> bool,
        read: impl FnOnce(&Reach) -> T,
    ) -> T {
        REACH.with_borrow_mut(|reach| {
            reach.reached.drain(..).for_each(|node| reach.weights[node as usize] = Weight::NONE);
            reach.queue.clear();
            reach.weights.resize(reach.weights.len().max(self.node_count()), Weight::NONE);
            reach.arrivals.resize(reach.weights.len(), NO_DUCT);
            sources.into_iter().for_each(|source| reach.offer(source, Weight(0), NO_DUCT));
            while let Some(Reverse((weight, node))) = reach.queue.pop() {
                if weight == reach.weight(node) {
                    if !visit(node, reach) {
                        break;
                    }
                    self.exits(node).iter().for_each(|exit| reach.offer(exit.to, weight.plus(weigh(exit)), exit.duct));
                }
            }
            read(reach)
        })
    }

    /// The weights from a node to each of some distinct sites, which `is_target` recognises.
    pub fn weights_to(&self, from: u32, sites: &[u32], is_target: impl Fn(u32) -> bool) -> Vec<Weight> {
        let mut left = sites.len();
        let visit = |node, _: &Reach| {
            left -= usize::from((node as usize) < self.sites && is_target(node));
            left > 0
        };
        self.explore([from], |exit| exit.weight, visit, |reach| sites.iter().map(|&site| reach.weight(site)).collect())
    }

    /// The ducts of the lightest route, in order; none if there is no route.
    pub fn route(&self, from: u32, to: u32, weigh: impl Fn(&Exit) -> Weight) -> Vec<u32> {
        // Searching from the far end leaves the way back in the order of travel.
        self.explore(
            [to],
            weigh,
            |node, _| node != from,
            |reach| {
                let (mut route, mut node) = (Vec::new(), from);
                while let Some(duct) = reach.arrival(node) {
                    route.push(duct);
                    node ^= self.all[duct as usize].ends[0] ^ self.all[duct as usize].ends[1];
                }
                route
            },
        )
    }
}

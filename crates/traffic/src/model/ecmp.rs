//! Equal-cost multi-path routing: each node splits its traffic equally among the next hops on shortest paths.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::demands::Pair;
use super::distances::distances;
use super::topology::{Link, Topology};

/// Paths whose weights differ by less than this share are equally short, as 0.1 + 0.2 and 0.3 are.
const TIE: f64 = 1e-12;

pub(crate) struct Ecmp {
    links: Vec<Link>,
    /// The links that are up, by the node that they leave.
    exits: Vec<Vec<usize>>,
    /// The links that the routers believe to be up, by the node that they reach.
    entries: Vec<Vec<usize>>,
    towards: Vec<OnceLock<Towards>>,
}

/// The routes to one target.
struct Towards {
    /// Infinite where no route is left.
    distances: Vec<f64>,
    /// The nodes that have a route, nearest first.
    order: Vec<u16>,
}

impl Ecmp {
    /// The routes that are shortest on `believed`, as far as they still lead to their target on `actual`.
    pub fn new(believed: &Topology, actual: &Topology) -> Ecmp {
        let towards = (0..actual.node_count()).map(|_| OnceLock::new()).collect();
        Ecmp { links: actual.links.clone(), exits: actual.exits(), entries: believed.entries(), towards }
    }

    fn towards(&self, target: usize) -> &Towards {
        self.towards[target].get_or_init(|| {
            let back =
                |node: usize| self.entries[node].iter().map(|&at| (self.links[at].source, self.links[at].weight));
            let mut distances = distances(self.exits.len(), target, back);
            let mut order: Vec<u16> = (0..distances.len() as u16).collect();
            order.sort_by(|&a, &b| distances[a as usize].total_cmp(&distances[b as usize]));
            order.retain(|&node| {
                let node = node as usize;
                let has_route = node == target || self.next_hops(&distances, node).next().is_some();
                if !has_route {
                    distances[node] = f64::INFINITY;
                }
                has_route
            });
            Towards { distances, order }
        })
    }

    fn next_hops<'a>(&'a self, distances: &'a [f64], node: usize) -> impl Iterator<Item = usize> + 'a {
        self.exits[node].iter().copied().filter(move |&link| {
            let (own, next) = (distances[node], distances[self.links[link].target]);
            own.is_finite() && next < own && next + self.links[link].weight <= own * (1.0 + TIE)
        })
    }

    pub fn reaches(&self, pair: Pair) -> bool {
        self.towards(pair.target).distances[pair.source].is_finite()
    }

    /// The flow on each link.
    pub fn loads(&self, demands: &[(Pair, f64)]) -> Vec<f64> {
        let mut by_target = BTreeMap::<usize, Vec<(usize, f64)>>::new();
        demands
            .iter()
            .for_each(|&(pair, demand)| by_target.entry(pair.target).or_default().push((pair.source, demand)));
        let (mut loads, lanes) = (vec![0.0; self.links.len()], |link: usize| self.links[link].lanes);
        for (target, sources) in by_target {
            let (Towards { distances, order }, mut held) = (self.towards(target), vec![0.0; self.exits.len()]);
            sources.into_iter().for_each(|(source, demand)| held[source] += demand);
            for node in order.iter().rev().map(|&node| node as usize) {
                if held[node] > 0.0 {
                    let part = held[node] / self.next_hops(distances, node).map(lanes).sum::<f64>();
                    for link in self.next_hops(distances, node) {
                        loads[link] += part * lanes(link);
                        held[self.links[link].target] += part * lanes(link);
                    }
                }
            }
        }
        loads
    }

    /// The pairs to `target` whose traffic crosses a link, each with the share that does.
    pub fn shares(&self, link: usize, target: usize) -> Vec<(Pair, f64)> {
        let Towards { distances, order } = self.towards(target);
        if !self.next_hops(distances, self.links[link].source).any(|hop| hop == link) {
            return Vec::new();
        }
        let (mut shares, mut found) = (vec![0.0; self.exits.len()], Vec::new());
        for source in order.iter().skip(1).map(|&node| node as usize) {
            let share = |hop: usize| if hop == link { 1.0 } else { shares[self.links[hop].target] };
            let (mut sum, mut count) = (0.0, 0.0);
            for hop in self.next_hops(distances, source) {
                sum += self.links[hop].lanes * share(hop);
                count += self.links[hop].lanes;
            }
            shares[source] = sum / count;
            if sum > 0.0 {
                found.push((Pair { source, target }, sum / count));
            }
        }
        found
    }
}

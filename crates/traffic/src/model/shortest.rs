//! Each pair's k shortest paths by hops (Yen, 1971, with Lawler's saving), worked out when first needed.
//!
//! Among equally short ways on from a node, the link that comes first in the input wins. Stored results depend on that.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::demands::Pair;
use super::topology::Topology;

/// The links of a path, in order.
pub(crate) type Path = Vec<usize>;

const NO_LINK: u32 = u32::MAX;
const UNREACHED: u16 = u16::MAX;
/// Room for paths is made for this many targets at a time, since a large network uses few of its pairs.
const BLOCK: usize = 16;

type Block = Box<[OnceLock<Vec<Path>>; BLOCK]>;

pub(crate) struct Shortest {
    count: usize,
    /// Where each link starts.
    sources: Vec<u16>,
    /// The links that leave each node, each with where it ends.
    exits: Vec<Vec<(u32, u16)>>,
    /// The nodes that have a link to each node.
    senders: Vec<Vec<u16>>,
    /// Nodes with the same number can reach each other.
    components: Vec<usize>,
    /// For each source, the link by which its first path arrives at each node.
    trees: Vec<OnceLock<Vec<u32>>>,
    /// For each target, the hops from each node.
    hops_to: Vec<OnceLock<Vec<u16>>>,
    /// By source, then target.
    known: Vec<OnceLock<Vec<OnceLock<Block>>>>,
}

/// A node that a search has met, and how it got there.
#[derive(Clone, Copy)]
struct Visit {
    node: u16,
    hops: u16,
    link: u32,
    from: u32,
}

/// What the searches for one pair share, so that none of them allocates.
struct Scratch {
    /// The last search that met each node.
    met_in: Vec<u32>,
    search: u32,
    visits: Vec<Visit>,
}

fn unknown<T>(count: usize) -> Vec<OnceLock<T>> {
    (0..count).map(|_| OnceLock::new()).collect()
}

impl Shortest {
    pub fn new(topology: &Topology, count: usize) -> Shortest {
        let (nodes, links) = (topology.node_count(), &topology.links);
        let exit = |link: usize| (link as u32, links[link].target as u16);
        let sender = |link: usize| links[link].source as u16;
        Shortest {
            count,
            sources: (0..links.len()).map(sender).collect(),
            exits: topology.exits().into_iter().map(|own| own.into_iter().map(exit).collect()).collect(),
            senders: topology.entries().into_iter().map(|own| own.into_iter().map(sender).collect()).collect(),
            components: topology.components(),
            trees: unknown(nodes),
            hops_to: unknown(nodes),
            known: unknown(nodes),
        }
    }

    pub fn has(&self, Pair { source, target }: Pair) -> bool {
        source != target
            && source.max(target) < self.exits.len()
            && (self.components[source] == self.components[target] || self.tree(source)[target] != NO_LINK)
    }

    /// How many pairs have a path.
    pub fn pair_count(&self) -> usize {
        let mut reach = vec![None; self.exits.len()];
        let reached = |source: usize| self.tree(source).iter().filter(|&&link| link != NO_LINK).count();
        self.components.iter().enumerate().map(|(node, &own)| *reach[own].get_or_insert_with(|| reached(node))).sum()
    }

    pub fn of(&self, pair: Pair) -> &[Path] {
        if !self.has(pair) {
            return &[];
        }
        let row = self.known[pair.source].get_or_init(|| unknown(self.exits.len().div_ceil(BLOCK)));
        row[pair.target / BLOCK].get_or_init(Block::default)[pair.target % BLOCK].get_or_init(|| self.yen(pair))
    }

    /// The links of a pair's first path, from its end.
    pub fn first_backwards(&self, pair: Pair) -> impl Iterator<Item = usize> {
        let tree = self.tree(pair.source);
        let arrival = move |node: usize| Some(tree[node]).filter(|&link| link != NO_LINK).map(|link| link as usize);
        std::iter::successors(arrival(pair.target), move |&link| arrival(self.sources[link].into()))
    }

    fn tree(&self, source: usize) -> &[u32] {
        self.trees[source].get_or_init(|| {
            let (mut arrival, mut queue, mut place) = (vec![NO_LINK; self.exits.len()], vec![source], 0);
            while let Some(&node) = queue.get(place).filter(|_| queue.len() < arrival.len()) {
                for (link, next) in self.exits[node].iter().map(|&(link, next)| (link, usize::from(next))) {
                    if arrival[next] == NO_LINK && next != source {
                        arrival[next] = link;
                        queue.push(next);
                    }
                }
                place += 1;
            }
            arrival
        })
    }

    fn hops_to(&self, target: usize) -> &[u16] {
        self.hops_to[target].get_or_init(|| {
            let (mut hops, mut queue, mut place) = (vec![UNREACHED; self.exits.len()], vec![target], 0);
            hops[target] = 0;
            while let Some(&node) = queue.get(place).filter(|_| queue.len() < hops.len()) {
                for sender in self.senders[node].iter().map(|&sender| usize::from(sender)) {
                    if hops[sender] == UNREACHED {
                        hops[sender] = hops[node] + 1;
                        queue.push(sender);
                    }
                }
                place += 1;
            }
            hops
        })
    }

    fn yen(&self, Pair { source, target }: Pair) -> Vec<Path> {
        let mut scratch = Scratch { met_in: vec![0; self.exits.len()], search: 0, visits: Vec::new() };
        let mut found = Vec::from_iter(self.spur(&[], source, &[], target, self.exits.len(), &mut scratch));
        let mut waiting = BTreeSet::<(usize, Path)>::new();
        while let Some((last, earlier)) = found.split_last().filter(|_| found.len() < self.count) {
            let shared = |path: &Path| path.iter().zip(last).take_while(|(a, b)| a == b).count();
            // Before it leaves the earlier paths, it has the forks that they had.
            for depth in earlier.iter().map(shared).max().unwrap_or(0)..last.len() {
                let (root, fork) = (&last[..depth], self.sources[last[depth]].into());
                let taken: Vec<usize> =
                    found.iter().filter(|path| path.starts_with(root)).map(|path| path[depth]).collect();
                let longest = waiting.iter().nth(self.count - found.len() - 1).map_or(self.exits.len(), |path| path.0);
                let rest = self.spur(root, fork, &taken, target, longest.saturating_sub(depth), &mut scratch);
                waiting.extend(rest.map(|rest| (depth + rest.len(), [root, &rest].concat())));
            }
            let Some((_, next)) = waiting.pop_first() else { break };
            found.push(next);
        }
        found
    }

    /// The shortest way from `fork` that avoids the nodes of `root` and starts on no link in `taken`, if it has at most
    /// `longest` links. Each round is a breadth-first search that leaves out the nodes from which the target is too
    /// far even on the whole network, and the next round allows longer ways.
    fn spur(
        &self,
        root: &[usize],
        fork: usize,
        taken: &[usize],
        target: usize,
        longest: usize,
        Scratch { met_in, search, visits }: &mut Scratch,
    ) -> Option<Path> {
        let hops_to = self.hops_to(target);
        let least = usize::from(hops_to[fork]);
        let mut limit = least;
        while limit <= longest {
            *search += 1;
            root.iter().map(|&link| self.sources[link].into()).chain([fork]).for_each(|node| met_in[node] = *search);
            visits.clear();
            visits.push(Visit { node: fork as u16, hops: 0, link: NO_LINK, from: 0 });
            let (mut place, mut least_left_out) = (0, usize::from(UNREACHED));
            while let Some(&Visit { node, hops, .. }) = visits.get(place) {
                for &(link, next) in &self.exits[usize::from(node)] {
                    let length = usize::from(hops) + 1 + usize::from(hops_to[usize::from(next)]);
                    if met_in[usize::from(next)] == *search || place == 0 && taken.contains(&(link as usize)) {
                        continue;
                    } else if length > limit {
                        least_left_out = least_left_out.min(length);
                        continue;
                    }
                    met_in[usize::from(next)] = *search;
                    let visit = Visit { node: next, hops: hops + 1, link, from: place as u32 };
                    if usize::from(next) == target {
                        let back = |visit: &Visit| Some(visits[visit.from as usize]).filter(|from| from.hops > 0);
                        let mut path: Path =
                            std::iter::successors(Some(visit), back).map(|at| at.link as usize).collect();
                        path.reverse();
                        return Some(path);
                    }
                    visits.push(visit);
                }
                place += 1;
            }
            limit = least_left_out.max((2 * limit - least).min(longest));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::anytime::Rng;

    /// Yen's method with nothing left out, on searches that try every way.
    fn plain_yen(topology: &Topology, pair: Pair, count: usize) -> Vec<Path> {
        fn extend(topology: &Topology, at: usize, target: usize, path: &mut Path, all: &mut Vec<Path>) {
            if at == target {
                return all.push(path.clone());
            }
            for (index, link) in topology.links.iter().enumerate().filter(|(_, link)| link.source == at) {
                if path.iter().all(|&earlier| topology.links[earlier].source != link.target) {
                    path.push(index);
                    extend(topology, link.target, target, path, all);
                    path.pop();
                }
            }
        }
        let mut all = Vec::new();
        extend(topology, pair.source, pair.target, &mut Vec::new(), &mut all);
        all.sort_by_key(|path| (path.len(), path.clone()));
        all.truncate(count);
        all
    }

    #[test]
    fn ties_go_to_the_links_that_come_first() {
        let mut rng = Rng::new(1);
        for round in 0..200 {
            let mut topology = Topology::new("random");
            for _ in 0..6 + round % 20 {
                let [from, to] = [0; 2].map(|_| rng.below(9).to_string());
                topology.add_link(&from, &to, 1.0, rng.chance(0.6)).unwrap();
            }
            let (shortest, nodes) = (Shortest::new(&topology, 1 + round % 7), topology.node_count());
            let mut joined = 0;
            for pair in (0..nodes * nodes).map(|at| Pair { source: at / nodes, target: at % nodes }) {
                if pair.source != pair.target {
                    let truth = plain_yen(&topology, pair, shortest.count);
                    assert_eq!(shortest.of(pair), truth);
                    assert!(shortest.first_backwards(pair).eq(truth.iter().take(1).flatten().rev().copied()));
                    joined += usize::from(!truth.is_empty());
                }
            }
            assert_eq!(shortest.pair_count(), joined);
        }
    }
}

//! What a network loses when some of its ducts are broken at once, in time that depends on their number alone.
//!
//! The broken ducts part a spanning tree into pieces. Each duct outside the tree has a random label, and a set of
//! pieces is cut off just if the labels of the ducts that leave it cancel (Pritchard and Thurimella, 2011).

use std::ops::Range;

use petgraph::unionfind::UnionFind;

use super::network::Network;
use crate::anytime::mix;
use crate::problem::{Problem, Site};

/// Among so many pieces, labels of 128 bits cancel by chance less than once in 10^19. More are joined duct by duct.
const MOST_LABELLED: usize = 64;
const UNREACHED: u32 = u32::MAX;

/// A run of nodes that is cut off.
#[derive(Clone)]
pub(super) struct LostRun {
    pub ranks: Range<u32>,
    /// In all that hangs together with it.
    pub towers: u32,
}

#[derive(Clone)]
enum Role {
    Unused,
    /// With the ranks of the nodes below it, and the labels of the spare ducts that leave those.
    Tree(Range<u32>, u128),
    /// With the ranks of its ends.
    Spare([u32; 2], u128),
}

pub(super) struct CutTree {
    /// Per node, its place in preorder.
    ranks: Vec<u32>,
    roles: Vec<Role>,
    /// The served towers by rank, and per rank how many come before it.
    pub towers: Vec<Site>,
    before: Vec<u32>,
}

/// What lies below one broken duct of the tree, and above any other.
struct Piece {
    subtree: Range<u32>,
    label: u128,
    /// None if that is what the hubs still hold.
    parent: Option<usize>,
}

fn piece_of(pieces: &[Piece], rank: u32) -> Option<usize> {
    let last = pieces.partition_point(|piece| piece.subtree.start <= rank).checked_sub(1);
    std::iter::successors(last, |&piece| pieces[piece].parent).find(|&piece| pieces[piece].subtree.contains(&rank))
}

impl CutTree {
    pub fn new(problem: &Problem, network: &Network) -> CutTree {
        let graph = &network.graph;
        let is_site = |node: u32| (node as usize) < graph.sites;
        let is_hub = |node: u32| is_site(node) && problem.is_hub(Site(node));
        let (mut ranks, mut towers, mut before) = (vec![UNREACHED; graph.node_count()], Vec::new(), vec![0]);
        // Per rank: the duct above it, and the rank that it comes from.
        let mut above: Vec<Option<(u32, u32)>> = Vec::new();
        let mut waiting: Vec<_> = problem.hubs().map(|hub| (hub.0, None)).collect();
        while let Some((node, way)) = waiting.pop() {
            if ranks[node as usize] != UNREACHED {
                continue;
            }
            let rank = above.len() as u32;
            ranks[node as usize] = rank;
            above.push(way);
            if is_site(node) && !is_hub(node) {
                towers.push(Site(node));
            }
            before.push(towers.len() as u32);
            let onward =
                graph.exits(node).iter().filter(|exit| network.is_laid[exit.duct as usize] && !is_hub(exit.to));
            waiting.extend(onward.map(|exit| (exit.to, Some((exit.duct, rank)))));
        }

        let mut is_spare = network.is_laid.clone();
        for &(duct, _) in above.iter().flatten() {
            is_spare[duct as usize] = false;
        }
        let (mut roles, mut leaving) = (vec![Role::Unused; graph.all.len()], vec![0_u128; above.len()]);
        for duct in (0..graph.all.len()).filter(|&duct| is_spare[duct]) {
            let [high, low] = [1, 2].map(|half| u128::from(mix(2 * duct as u64 + half)));
            let (ends, label) = (graph.all[duct].ends.map(|end| ranks[end as usize]), high << 64 | low);
            for end in ends {
                leaving[end as usize] ^= label;
            }
            roles[duct] = Role::Spare(ends, label);
        }
        let mut sizes = vec![1; above.len()];
        for (rank, way) in above.iter().enumerate().rev() {
            if let &Some((duct, parent)) = way {
                roles[duct as usize] = Role::Tree(rank as u32..rank as u32 + sizes[rank], leaving[rank]);
                sizes[parent as usize] += sizes[rank];
                leaving[parent as usize] ^= leaving[rank];
            }
        }
        CutTree { ranks, roles, towers, before }
    }

    /// None unless a hub reaches the node.
    pub fn rank(&self, node: u32) -> Option<u32> {
        Some(self.ranks[node as usize]).filter(|&rank| rank != UNREACHED)
    }

    pub fn rank_count(&self) -> usize {
        self.before.len() - 1
    }

    /// Where the towers of some ranks are in [`CutTree::towers`].
    pub fn towers_in(&self, ranks: &Range<u32>) -> Range<usize> {
        self.before[ranks.start as usize] as usize..self.before[ranks.end as usize] as usize
    }

    fn pieces(&self, broken: &[u32]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for &duct in broken {
            if let Role::Tree(subtree, label) = &self.roles[duct as usize] {
                pieces.push(Piece { subtree: subtree.clone(), label: *label, parent: None });
            }
        }
        pieces.sort_unstable_by_key(|piece| piece.subtree.start);
        for piece in 0..pieces.len() {
            pieces[piece].parent = piece_of(&pieces[..piece], pieces[piece].subtree.start);
            if let Some(parent) = pieces[piece].parent {
                pieces[parent].label ^= pieces[piece].label;
            }
        }
        for &duct in broken {
            if let Role::Spare(ends, label) = self.roles[duct as usize] {
                for piece in ends.map(|end| piece_of(&pieces, end)).into_iter().flatten() {
                    pieces[piece].label ^= label;
                }
            }
        }
        pieces
    }

    /// Per piece that is cut off, one piece that stands for all which hang together with it.
    fn cut_off(&self, pieces: &[Piece], broken: &[u32]) -> Vec<Option<usize>> {
        let mut groups: Vec<_> = (0..pieces.len()).map(|piece| (pieces[piece].label == 0).then_some(piece)).collect();
        let labelled: Vec<usize> = (0..pieces.len()).filter(|&piece| groups[piece].is_none()).collect();
        if labelled.len() > MOST_LABELLED {
            return self.cut_off_by_ducts(pieces, broken);
        }
        // Gaussian elimination. Each row is a sum of labels, with the pieces whose sum it is.
        let mut rows: Vec<(u128, u64)> = Vec::new();
        for (bit, &piece) in labelled.iter().enumerate() {
            let (mut sum, mut members) = (pieces[piece].label, 1_u64 << bit);
            for &(row, others) in &rows {
                if sum ^ row < sum {
                    (sum, members) = (sum ^ row, members ^ others);
                }
            }
            if sum != 0 {
                rows.push((sum, members));
                continue;
            }
            for member in (0..=bit).filter(|member| members >> member & 1 == 1) {
                groups[labelled[member]] = Some(piece);
            }
        }
        groups
    }

    fn cut_off_by_ducts(&self, pieces: &[Piece], broken: &[u32]) -> Vec<Option<usize>> {
        let (fed, mut joined) = (pieces.len(), UnionFind::new(pieces.len() + 1));
        for (duct, role) in (0..).zip(&self.roles) {
            if let Role::Spare(ends, _) = role
                && broken.binary_search(&duct).is_err()
            {
                let [first, second] = ends.map(|end| piece_of(pieces, end).unwrap_or(fed));
                joined.union(first, second);
            }
        }
        let groups = joined.into_labeling();
        groups[..fed].iter().map(|&group| (group != groups[fed]).then_some(group)).collect()
    }

    /// Adds what the `broken` ducts, which are ascending, cut off with any tower. Returns how many towers that is.
    pub fn cut(&self, broken: &[u32], lost: &mut Vec<LostRun>) -> u32 {
        let pieces = self.pieces(broken);
        let groups = self.cut_off(&pieces, broken);
        if groups.iter().all(Option::is_none) {
            return 0;
        }
        // A piece is its subtree without those of the pieces below it.
        let mut starts: Vec<u32> = pieces.iter().map(|piece| piece.subtree.start).collect();
        let mut runs = Vec::new();
        for piece in &pieces {
            if let Some(parent) = piece.parent {
                runs.push((groups[parent], starts[parent]..piece.subtree.start));
                starts[parent] = piece.subtree.end;
            }
        }
        runs.extend((0..pieces.len()).map(|piece| (groups[piece], starts[piece]..pieces[piece].subtree.end)));
        let mut towers = vec![0; pieces.len()];
        for (group, ranks) in &runs {
            if let Some(group) = group {
                towers[*group] += self.towers_in(ranks).len() as u32;
            }
        }
        for (group, ranks) in runs {
            if let Some(group) = group.filter(|&group| towers[group] > 0 && !ranks.is_empty()) {
                lost.push(LostRun { ranks, towers: towers[group] });
            }
        }
        towers.iter().sum()
    }
}

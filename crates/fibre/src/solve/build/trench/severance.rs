//! What a trench loses when several edges are broken at once, without walking it.
//!
//! The broken edges of a survey's tree part it into pieces. Each piece has the XOR of the labels of the whole edges that
//! leave it, so a set of pieces is cut off if theirs cancel. A small Gaussian elimination finds those sets.

use std::ops::Range;

use super::dug::{Trench, label};
use super::survey::{HUB, NO_LIMIT, Survey};
use crate::solve::build::groups::BeyondHelp;
use crate::solve::build::network::{NONE, Network, Node};
use crate::solve::build::paths::Paths;

/// Labels of 64 bits cannot tell more pieces apart. No dig in a real street makes so many.
const MAX_PIECES: usize = 48;
/// How many groups that were at fault are kept in mind.
const WATCHED: usize = 16;

#[derive(Clone, Copy)]
struct Piece {
    /// The places of the subtree at its top.
    start: u32,
    end: u32,
    label: u64,
    weight: u64,
    /// The same for pieces that hang together, and 0 for those that a hub reaches.
    part: u64,
}

pub(crate) struct Severance {
    pub survey: Survey,
    /// In preorder.
    pieces: Vec<Piece>,
    broken: Vec<u32>,
    /// The labels that are independent, each with the pieces that make it up.
    rows: Vec<(u64, u64)>,
    /// The groups that were last found at fault.
    pub watched: Vec<u32>,
    /// How many edges all cuts have looked at.
    pub work: u64,
}

impl Severance {
    pub fn new(network: &Network) -> Severance {
        Severance::under(network, NO_LIMIT)
    }

    /// Its survey also finds the bridges over this limit.
    pub fn under(network: &Network, limit: u64) -> Severance {
        Severance {
            survey: Survey::new(network, limit),
            pieces: Vec::new(),
            broken: Vec::new(),
            rows: Vec::new(),
            watched: Vec::new(),
            work: 0,
        }
    }

    pub fn survey(&mut self, trench: &Trench) {
        self.survey.run(trench);
    }

    pub fn place(&self, node: u32) -> u32 {
        self.survey.places[node as usize]
    }

    /// The innermost piece round a place.
    #[inline]
    fn piece_at(&self, place: u32) -> Option<usize> {
        self.pieces.iter().rposition(|piece| piece.start <= place && place < piece.end)
    }

    /// Breaks some dug edges, and returns how many towers that cuts off.
    pub fn cut(&mut self, network: &Network, edges: &[u32]) -> usize {
        self.pieces.clear();
        let mut chords = 0u128;
        for (rank, &edge) in edges.iter().enumerate().take(128) {
            match self.survey.below(network, edge) {
                Some(start) => {
                    let visit = &self.survey.visits[start as usize];
                    self.pieces.push(Piece {
                        start,
                        end: start + visit.size,
                        label: visit.label,
                        weight: visit.weight,
                        part: 0,
                    });
                }
                None => chords |= 1 << rank,
            }
        }
        if self.pieces.is_empty() || self.pieces.len() > MAX_PIECES {
            self.pieces.clear();
            return 0;
        }
        self.pieces.sort_unstable_by_key(|piece| piece.start);
        for inner in 1..self.pieces.len() {
            let Piece { start, label, weight, .. } = self.pieces[inner];
            if let Some(outer) = self.pieces[..inner].iter_mut().rfind(|outer| start < outer.end) {
                outer.label ^= label;
                outer.weight = outer.weight.saturating_sub(weight);
            }
        }
        for (_, &edge) in edges.iter().enumerate().take(128).filter(|(rank, _)| chords >> rank & 1 == 1) {
            for end in network.edges[edge as usize].ends {
                if let Some(piece) = self.piece_at(self.place(end)) {
                    self.pieces[piece].label ^= label(edge);
                }
            }
        }
        self.eliminate();
        let mut towers = 0;
        for index in 0..self.pieces.len() {
            let Piece { part, weight, .. } = self.pieces[index];
            if part != 0 && weight >= HUB {
                self.pieces.iter_mut().filter(|piece| piece.part == part).for_each(|piece| piece.part = 0);
            }
        }
        for piece in self.pieces.iter().filter(|piece| piece.part != 0) {
            towers += piece.weight as usize;
        }
        towers
    }

    /// Gives each piece one bit for each set of a basis of those that cancel.
    fn eliminate(&mut self) {
        let (rows, mut bit) = (&mut self.rows, 1);
        rows.clear();
        for index in 0..self.pieces.len() {
            let (mut label, mut members) = (self.pieces[index].label, 1u64 << index);
            for &(row, theirs) in rows.iter() {
                if label ^ row < label {
                    (label, members) = (label ^ row, members ^ theirs);
                }
            }
            if label != 0 {
                rows.push((label, members));
                continue;
            }
            for (_, piece) in self.pieces.iter_mut().enumerate().filter(|(other, _)| members >> other & 1 == 1) {
                piece.part |= bit;
            }
            bit <<= 1;
        }
    }

    /// After the last cut.
    pub fn is_cut_off(&self, node: u32) -> bool {
        node != NONE && self.piece_at(self.place(node)).is_some_and(|piece| self.pieces[piece].part != 0)
    }

    /// The places of the nodes that the last cut has cut off.
    pub fn places_cut_off(&self) -> Vec<Range<u32>> {
        let mut marks: Vec<u32> = self.pieces.iter().flat_map(|piece| [piece.start, piece.end]).collect();
        marks.sort_unstable();
        marks.dedup();
        let mut ranges = Vec::<Range<u32>>::new();
        for ends in
            marks.windows(2).filter(|ends| self.piece_at(ends[0]).is_some_and(|piece| self.pieces[piece].part != 0))
        {
            match ranges.last_mut() {
                Some(last) if last.end == ends[0] => last.end = ends[1],
                _ => ranges.push(ends[0]..ends[1]),
            }
        }
        ranges
    }

    /// Cuts the surveyed trench at a group, and returns how many towers that loses.
    pub fn loss(&mut self, trench: &Trench, group: usize) -> usize {
        let (network, mut broken) = (&*trench.network, std::mem::take(&mut self.broken));
        broken.clear();
        broken.extend(network.groups.edges.of(group).iter().filter(|&&edge| trench.is_dug[edge as usize]));
        self.work += 1 + broken.len() as u64;
        let in_streets = self.cut(network, &broken);
        self.broken = broken;
        in_streets + network.groups.feet.of(group).iter().filter(|&&foot| !self.is_cut_off(foot)).count()
    }

    fn is_faulty(&mut self, trench: &Trench, group: usize) -> bool {
        let Network { groups, nodes, .. } = &*trench.network;
        self.loss(trench, group) > groups.allowances[group] as usize
            && groups.sets.get(groups.beyond[group] as usize).is_none_or(|set| self.first_helped(nodes, set).is_some())
    }

    /// The place of a node with towers that the last cut has cut off, and that are not in a set.
    fn first_helped(&self, nodes: &[Node], set: &BeyondHelp) -> Option<u32> {
        let mut places = self.pieces.iter().filter(|piece| piece.part != 0).flat_map(|piece| piece.start..piece.end);
        places.find(|&place| {
            let node = self.survey.visits[place as usize].node;
            nodes[node as usize].towers > 0 && !set.has_rank(nodes[node as usize].rank) && self.is_cut_off(node)
        })
    }

    /// The groups that lose too much in the surveyed trench.
    pub fn faults<'a>(&'a mut self, trench: &'a Trench) -> impl Iterator<Item = usize> + 'a {
        (0..trench.network.groups.count()).filter(move |&group| self.is_faulty(trench, group))
    }

    /// One of those, whose cut is then current. The last ones that were found are the likeliest.
    pub fn fault(&mut self, trench: &Trench) -> Option<usize> {
        let known = (0..self.watched.len()).rev().find(|&rank| self.is_faulty(trench, self.watched[rank] as usize));
        let group = match known {
            Some(rank) => self.watched.remove(rank) as usize,
            None => self.faults(trench).next()?,
        };
        if self.watched.len() >= WATCHED {
            self.watched.remove(0);
        }
        self.watched.push(group as u32);
        Some(group)
    }

    /// Searches from what the last cut, of this group, has cut off and could be helped. Returns the nearest node that its
    /// hub still reaches, by edges outside the group at their `price`.
    pub fn way_round(
        &self,
        network: &Network,
        group: usize,
        paths: &mut Paths,
        reach: f64,
        price: impl Fn(usize) -> Option<f64>,
    ) -> Option<u32> {
        let heaviest = self.pieces.iter().filter(|piece| piece.part != 0).max_by_key(|piece| piece.weight)?;
        let set = network.groups.sets.get(network.groups.beyond[group] as usize);
        let start = set.and_then(|set| self.first_helped(&network.nodes, set)).unwrap_or(heaviest.start);
        let (top, broken) = (self.survey.visits[start as usize].node, network.groups.edges.of(group));
        let root = self.survey.root_of(start);
        paths.start([top]);
        while let Some((node, cost)) = paths.settle().filter(|&(_, cost)| cost <= reach) {
            if self.survey.is_within(node, root) && !self.is_cut_off(node) {
                return Some(node);
            }
            if paths.has_entered(network, node) {
                continue;
            }
            for exit in network.exits(node).iter().filter(|exit| !broken.contains(&(exit.edge() as u32))) {
                if let Some(price) = price(exit.edge()) {
                    paths.offer(exit.to, cost + price, exit.arc);
                }
            }
        }
        None
    }
}

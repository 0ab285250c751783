//! Splits a challenge's traffic into blocks: by the number of large demands, and then by the first few of them.

use super::direct::pinned_harm;
use crate::model::Problem;

/// A block leaves this many large demands to be chosen. More makes fewer and longer jobs.
const FREE_LARGES: usize = 4;

/// All traffic with exactly `larges` large demands, of which the first are those of the members in `prefix`.
#[derive(Clone)]
pub(crate) struct Block {
    pub larges: usize,
    pub prefix: Vec<usize>,
}

/// Tiers with few large demands have room for many small ones. Their bounds are the highest, so they come first.
pub(crate) struct Tiers {
    members: usize,
    /// By the number of large demands: what the small ones can cost at most, and how many blocks are being searched.
    tiers: Vec<(f64, usize)>,
    upcoming: Option<Block>,
}

impl Tiers {
    pub fn new(problem: &Problem) -> Tiers {
        let harms = problem.pairs().iter().filter_map(|&pair| pinned_harm(problem, pair));
        let mut harms: Vec<f64> = harms.map(|item| item.reward * item.most).collect();
        harms.sort_by(|a, b| b.total_cmp(a));
        let limit = problem.max_nonzero();
        let tiers = (0..=limit).map(|larges| (harms.iter().take(limit - larges).fold(0.0, |sum, harm| sum + harm), 0));
        Tiers { members: problem.pairs().len(), tiers: tiers.collect(), upcoming: Some(Block::first(0)) }
    }

    pub fn bound(&self) -> f64 {
        let waiting = self.upcoming.as_ref().map_or(usize::MAX, |block| block.larges);
        let open = self.tiers.iter().enumerate().find(|&(larges, &(_, searched))| searched > 0 || larges >= waiting);
        open.map_or(0.0, |(_, &(bound, _))| bound)
    }

    /// The next block that could hold a gap above `to_beat`.
    pub fn next(&mut self, to_beat: f64) -> Option<Block> {
        let block =
            self.upcoming.take().filter(|block| self.tiers.get(block.larges).is_some_and(|tier| tier.0 > to_beat))?;
        self.tiers[block.larges].1 += 1;
        let mut next = block.clone();
        // The next combination that leaves enough members for the rest.
        let movable = (0..next.prefix.len()).rfind(|&place| next.prefix[place] + next.larges - place < self.members);
        match movable {
            Some(place) => (place..next.prefix.len())
                .for_each(|later| next.prefix[later] = block.prefix[place] + 1 + later - place),
            None => next = Block::first(block.larges + 1),
        }
        self.upcoming = Some(next);
        Some(block)
    }

    pub fn close(&mut self, block: &Block) {
        self.tiers[block.larges].1 -= 1;
    }
}

impl Block {
    fn first(larges: usize) -> Block {
        Block { larges, prefix: (0..larges.saturating_sub(FREE_LARGES)).collect() }
    }
}

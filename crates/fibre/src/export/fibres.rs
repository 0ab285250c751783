//! Whose each fibre of a cable is.
//!
//! A cable is divided into places of `fibres_per_tower` fibres, and a tower has as many as its demand. They follow each
//! other, unless a locked cable has gaps to fill or a built tower has grown.

use std::collections::VecDeque;
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::problem::{Cable, Design, Problem, Site};

/// The towers that a cable serves, each anchor followed by its chains.
fn along_cable(problem: &Problem, design: &Design, cable: &Cable<'_>) -> Vec<Site> {
    let mut hanging = FxHashMap::<Site, Vec<Site>>::default();
    for chain in if cable.chain.is_none() { &design.loops[cable.ring].chains[..] } else { &[] } {
        hanging.entry(chain.anchor).or_default().extend(&chain.towers);
    }
    let stops = cable.towers.iter().copied().filter(|&site| !problem.is_hub(site));
    stops.flat_map(|stop| [stop].into_iter().chain(hanging.remove(&stop).unwrap_or_default())).collect()
}

/// The places of a cable from the first on, as runs with their towers. Built towers keep the places that they were
/// built with, as far as they still need them, and the rest follow the cable. A tower without demand has an empty run.
pub(super) fn fibre_runs(problem: &Problem, design: &Design, cable: &Cable<'_>) -> Vec<(Site, Range<usize>)> {
    let served = along_cable(problem, design, cable);
    let total = problem.load(&served);
    let mut owed: IndexMap<Site, usize> = served.into_iter().map(|tower| (tower, problem.demand(tower))).collect();
    let built = problem.locks.fibres(cable);
    let (mut runs, mut gaps, mut start, mut taken) = (Vec::new(), VecDeque::new(), 0, 0);
    for &(tower, places) in built.into_iter().flatten() {
        if let Some((tower, owed)) = tower.and_then(|tower| Some((tower, owed.get_mut(&tower)?))) {
            let kept = places.min(*owed).min(total.saturating_sub(start));
            if kept > 0 {
                if taken < start {
                    gaps.push_back(taken..start);
                }
                runs.push((tower, start..start + kept));
                (*owed, taken) = (*owed - kept, start + kept);
            }
        }
        start += places;
    }
    gaps.push_back(taken..total);
    for (tower, mut owed) in owed {
        if problem.demand(tower) == 0 {
            runs.push((tower, total..total));
        }
        while let Some(gap) = gaps.front_mut().filter(|_| owed > 0) {
            let length = owed.min(gap.len());
            runs.push((tower, gap.start..gap.start + length));
            (gap.start, owed) = (gap.start + length, owed - length);
            if gap.start == gap.end {
                gaps.pop_front();
            }
        }
    }
    runs.sort_by_key(|(_, places)| places.start);
    runs
}

/// One tower's fibres in one cable, as runs of their numbers from 0.
#[derive(Default)]
pub(super) struct Fibres(Vec<Range<usize>>);

impl Fibres {
    /// By tower, in the order of their first fibres.
    pub fn by_tower(runs: Vec<(Site, Range<usize>)>, per_place: usize) -> IndexMap<Site, Fibres> {
        let mut all = IndexMap::<Site, Fibres>::new();
        for (tower, places) in runs {
            all.entry(tower).or_default().0.push(places.start * per_place..places.end * per_place);
        }
        all
    }

    pub fn consecutive(numbers: Range<usize>) -> Fibres {
        Fibres([numbers].into())
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(Range::len).sum()
    }

    /// The rest of the run that holds the tower's fibre of this rank.
    fn run_from(&self, mut rank: usize) -> Option<Range<usize>> {
        for run in &self.0 {
            if rank < run.len() {
                return Some(run.start + rank..run.end);
            }
            rank -= run.len();
        }
        None
    }

    /// Pairs the fibres of some ranks with those of the same ranks in `other`: runs of these, each with the first of those.
    pub fn paired(&self, other: &Fibres, mut ranks: Range<usize>) -> Vec<(Range<usize>, usize)> {
        let mut pairs = Vec::new();
        while !ranks.is_empty()
            && let Some((own, other)) = self.run_from(ranks.start).zip(other.run_from(ranks.start))
        {
            let length = own.len().min(other.len()).min(ranks.len());
            pairs.push((own.start..own.start + length, other.start));
            ranks.start += length;
        }
        pairs
    }
}

//! The coefficients of a zero-half cut, which is half the sum of some rows, rounded down (Caprara and Fischetti 1996).
//!
//! The certificate has that form, in which no chain gains, so that the search for chains can ignore it while pruning.
//! The LP holds twice the cut plus the equations in it: "the subtours' slacks and the columns with an odd sum come to at
//! least 1". That row is far shorter beside its shortfall, which a first-order method needs.

use super::column::Column;
use crate::certificate::HalfSum;
use crate::problem::{Problem, Site};

/// A bit stands for each subtour.
pub(crate) const MAX_SUBTOURS: usize = u64::BITS as usize;

/// What the summed rows say of one site.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub cover: i32,
    /// For loop arcs into it, and out of it.
    pub into: i32,
    pub out_of: i32,
    /// The subtours whose set holds it, and those whose tower it is.
    pub sets: u64,
    pub heads: u64,
}

impl Mark {
    /// The subtours' sum for a loop arc from here, or for the tower `to` on a chain anchored here.
    fn within(&self, to: &Mark) -> i32 {
        (self.sets & to.sets).count_ones() as i32
    }

    pub fn anchoring(sets: u64, to: &Mark) -> i32 {
        (sets & to.heads).count_ones() as i32
    }

    fn beside_head(&self) -> i32 {
        (self.sets & !self.heads).count_ones() as i32
    }

    /// The sum of all the rows for a loop arc from here, and for being on a loop.
    pub fn arc_sum(&self, to: &Mark) -> i32 {
        self.out_of + to.into + self.within(to)
    }

    pub fn on_loop_sum(&self) -> i32 {
        self.cover - self.into - self.out_of - self.beside_head()
    }
}

#[derive(Clone)]
pub(crate) struct HalfCut {
    /// Every site that a row names, in ascending order, with its mark.
    pub sites: Vec<Site>,
    pub marks: Vec<Mark>,
    /// Per site, one more than its place among those, or 0.
    places: Vec<u16>,
}

impl HalfCut {
    pub fn new(problem: &Problem, sum: &HalfSum) -> HalfCut {
        let mut marks = std::collections::BTreeMap::<Site, Mark>::new();
        sum.covers.iter().for_each(|&tower| marks.entry(tower).or_default().cover += 1);
        sum.ins.iter().chain(&sum.hubs).for_each(|&site| marks.entry(site).or_default().into += 1);
        sum.outs.iter().for_each(|&tower| marks.entry(tower).or_default().out_of += 1);
        sum.hubs.iter().for_each(|&hub| marks.entry(hub).or_default().out_of -= 1);
        for (bit, (tower, set)) in sum.subtours.iter().enumerate() {
            marks.entry(*tower).or_default().heads |= 1 << bit;
            set.iter().for_each(|&member| marks.entry(member).or_default().sets |= 1 << bit);
        }
        let mut places = vec![0; problem.site_count()];
        marks.keys().zip(1..).for_each(|(site, place)| places[site.index()] = place);
        let (sites, marks) = marks.into_iter().unzip();
        HalfCut { sites, marks, places }
    }

    #[inline]
    fn mark(&self, site: Site) -> Mark {
        match self.places[site.index()] {
            0 => Mark::default(),
            place => self.marks[usize::from(place) - 1],
        }
    }

    /// In the LP's form of the cut.
    pub fn coefficient(&self, column: &Column) -> f64 {
        let (sum, of_subtours) = match *column {
            Column::OnLoop(tower) => (self.mark(tower).on_loop_sum(), -self.mark(tower).beside_head()),
            Column::Arc { from, to, .. } => {
                let (from, to) = (self.mark(from), self.mark(to));
                (from.arc_sum(&to), from.within(&to))
            }
            Column::Chain(ref chain) => {
                let (sets, marks) = (self.mark(chain.anchor).sets, chain.towers.iter().map(|&tower| self.mark(tower)));
                let (covers, anchored) =
                    marks.fold((0, 0), |sums, mark| (sums.0 + mark.cover, sums.1 + Mark::anchoring(sets, &mark)));
                (covers + anchored, anchored)
            }
            Column::Artificial(_) => (0, 0),
        };
        f64::from((sum & 1) - of_subtours)
    }
}

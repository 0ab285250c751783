//! How many towers each dig loses, as cables are booked and unbooked.
//!
//! Loops serve different towers, so their losses at a dig add up. A ring loses the towers between its first and its last
//! pass through a group, so its towers are counted in order, each followed by those of its chains.

use std::sync::Arc;

use super::laid_loop::Pinch;
use crate::problem::Site;
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::NONE;

/// The room where no limit applies.
pub(crate) const AMPLE: i32 = i32::MAX / 2;

#[derive(Clone, Copy)]
struct Loss {
    /// How many more towers it may lose, and how many of those that it does lose are not beyond help.
    room: i32,
    helped: i32,
    /// The number of its set of towers beyond help, or `NONE`.
    beyond: u32,
    /// Of the ring that was walked last, if it passes: its first leg that does, and its last.
    walk_stamp: u32,
    legs: [u32; 2],
    /// Of the ring that was booked last, if it is pinched here: the towers that it serves before those legs.
    ring_stamp: u32,
    first: u32,
    last: u32,
    chain_stamp: u32,
}

impl Loss {
    /// The fewest towers that must go for it to keep to the rule, if it lost so many more.
    #[inline(always)]
    fn excess_with(&self, towers: i32, helped: i32) -> i32 {
        (towers - self.room).min(self.helped + helped).max(0)
    }
}

#[derive(Clone)]
pub(crate) struct Losses {
    model: Arc<BuildModel>,
    groups: Vec<Loss>,
    /// The sum of all groups' excess.
    pub excess: i64,
    /// The towers of the loop that was booked last, in their order, if any group excuses some; and the range of their ranks.
    pub order: Vec<Site>,
    ranks: [u32; 2],
    /// Per leg of that loop's ring, how many towers it serves before.
    pub before: Vec<u32>,
    stamp: u32,
    ring_stamp: u32,
    walk_stamp: u32,
}

impl Losses {
    pub fn new(model: Arc<BuildModel>) -> Losses {
        let loss = |(&limit, &beyond): (&u32, &u32)| Loss {
            room: limit as i32,
            helped: 0,
            beyond,
            walk_stamp: 0,
            legs: [0; 2],
            ring_stamp: 0,
            first: 0,
            last: 0,
            chain_stamp: 0,
        };
        let groups = model.risks.groups.allowances.iter().zip(&model.risks.groups.beyond).map(loss).collect();
        Losses {
            model,
            groups,
            excess: 0,
            order: Vec::new(),
            ranks: [0; 2],
            before: Vec::new(),
            stamp: 0,
            ring_stamp: 0,
            walk_stamp: 0,
        }
    }

    /// The groups that are over their limits, each with the towers by which it is.
    pub fn faults(&self) -> Vec<(u32, i32)> {
        (0..)
            .zip(&self.groups)
            .filter(|(_, loss)| loss.excess_with(0, 0) > 0)
            .map(|(group, loss)| (group, -loss.room))
            .collect()
    }

    /// Keeps room in a group for so many towers that are not beyond help, or gives it up.
    #[inline]
    pub fn reserve(&mut self, group: u32, towers: i32) {
        self.lose(group, towers, towers);
    }

    /// Lets a group lose so many more.
    pub fn waive(&mut self, group: u32, towers: i32) {
        self.lose(group, -towers, 0);
    }

    #[inline(always)]
    fn lose(&mut self, group: u32, towers: i32, helped: i32) {
        let loss = &mut self.groups[group as usize];
        self.excess += i64::from(loss.excess_with(towers, helped) - loss.excess_with(0, 0));
        (loss.room, loss.helped) = (loss.room - towers, loss.helped + helped);
    }

    /// How many of these towers of the last loop are not beyond help at a group.
    #[inline(always)]
    fn helped(&self, loss: &Loss, count: usize, towers: impl Iterator<Item = Site>) -> i32 {
        let risks = &self.model.risks;
        match loss.beyond {
            NONE => count as i32,
            set if risks.are_beyond_help(set, self.ranks) => 0,
            set => towers.filter(|&tower| !risks.is_beyond_help(set, tower)).count() as i32,
        }
    }

    #[inline(always)]
    fn helped_between(&self, loss: &Loss, from: u32, to: u32) -> i32 {
        self.helped(loss, (to - from) as usize, (from..to).map(|place| self.order[place as usize]))
    }

    /// Begins a walk along a ring.
    pub fn begin_walk(&mut self) {
        self.stamp += 1;
        self.walk_stamp = self.stamp;
    }

    /// That ring passes some groups in this leg. Those that it has passed in another are added to the `pinched`, once.
    #[inline(always)]
    pub fn walk(&mut self, groups: &[u32], leg: u32, pinched: &mut Vec<u32>) {
        for &group in groups {
            let loss = &mut self.groups[group as usize];
            if loss.walk_stamp != self.walk_stamp {
                (loss.walk_stamp, loss.legs) = (self.walk_stamp, [leg; 2]);
            } else if loss.legs[1] < leg {
                if loss.legs[0] == loss.legs[1] {
                    pinched.push(group);
                }
                loss.legs[1] = leg;
            }
        }
    }

    /// Of the ring that was walked last.
    pub fn pinch(&self, group: u32) -> Pinch {
        Pinch { group, legs: self.groups[group as usize].legs }
    }

    /// Books a ring, for which `before` and `order` have been set.
    pub fn pass_ring(&mut self, pinches: &[Pinch], sign: i32) {
        if self.stamp > u32::MAX / 2 {
            for loss in &mut self.groups {
                (loss.walk_stamp, loss.ring_stamp, loss.chain_stamp) = (0, 0, 0);
            }
            self.stamp = 0;
        }
        self.stamp += 1;
        self.ring_stamp = self.stamp;
        let ranks = self.order.iter().map(|tower| self.model.risks.ranks[tower.index()]);
        self.ranks = ranks.fold([u32::MAX, 0], |[least, most], rank| [least.min(rank), most.max(rank)]);
        for &Pinch { group, legs } in pinches {
            let ([first, last], loss) = (legs.map(|leg| self.before[leg as usize]), &mut self.groups[group as usize]);
            (loss.ring_stamp, loss.first, loss.last) = (self.ring_stamp, first, last);
            let helped = self.helped_between(&self.groups[group as usize], first, last);
            self.lose(group, sign * (last - first) as i32, sign * helped);
        }
    }

    /// Begins a chain, or a set of marks.
    pub fn begin_chain(&mut self) {
        self.stamp += 1;
    }

    /// That chain, from an anchor with this span, passes some groups on its way to these towers.
    #[inline(always)]
    pub fn pass_chain(
        &mut self,
        groups: &[u32],
        span: [u32; 2],
        towers: impl ExactSizeIterator<Item = Site> + Clone,
        sign: i32,
    ) {
        for &group in groups {
            let loss = &self.groups[group as usize];
            if self.is_news(loss, span) {
                let helped = self.helped(loss, towers.len(), towers.clone());
                self.lose(group, sign * towers.len() as i32, sign * helped);
            }
            self.groups[group as usize].chain_stamp = self.stamp;
        }
    }

    /// Whether neither the chain so far nor its anchor is lost at a group.
    #[inline(always)]
    fn is_news(&self, loss: &Loss, [before, after]: [u32; 2]) -> bool {
        loss.chain_stamp != self.stamp
            && !(loss.ring_stamp == self.ring_stamp && loss.first <= before && after <= loss.last)
    }

    /// Notes that the chain has passed some groups.
    pub fn mark(&mut self, groups: &[u32]) {
        for &group in groups {
            self.groups[group as usize].chain_stamp = self.stamp;
        }
    }

    /// The most by which a group's excess would grow if the ring that was walked and booked last also passed it after
    /// serving so many, and whether any would lose more.
    #[inline(always)]
    pub fn toll_for_ring(&self, groups: &[u32], served: u32) -> (i32, bool) {
        let (mut most, mut loses) = (0, false);
        for loss in
            groups.iter().map(|&group| &self.groups[group as usize]).filter(|loss| loss.walk_stamp == self.walk_stamp)
        {
            let [first, last] = loss.legs.map(|leg| self.before[leg as usize]);
            let (from, to) = if served < first { (served, first) } else { (last.min(served), served) };
            loses |= from < to;
            if (to - from) as i32 > loss.room && from < to {
                most = most.max(
                    loss.excess_with((to - from) as i32, self.helped_between(loss, from, to)) - loss.excess_with(0, 0),
                );
            }
        }
        (most, loses)
    }

    /// The same for the chain, on its way to these towers.
    #[inline(always)]
    pub fn toll_for_chain(
        &self,
        groups: &[u32],
        span: [u32; 2],
        towers: impl ExactSizeIterator<Item = Site> + Clone,
    ) -> (i32, bool) {
        let (mut most, mut loses, count) = (0, false, towers.len());
        for loss in groups.iter().map(|&group| &self.groups[group as usize]).filter(|loss| self.is_news(loss, span)) {
            loses = true;
            if count as i32 > loss.room {
                most = most.max(
                    loss.excess_with(count as i32, self.helped(loss, count, towers.clone())) - loss.excess_with(0, 0),
                );
            }
        }
        (most, loses)
    }

    #[inline(always)]
    fn room_in(&self, loss: &Loss, tower: Site) -> i32 {
        if loss.beyond != NONE && loss.helped == 0 && self.model.risks.is_beyond_help(loss.beyond, tower) {
            AMPLE
        } else {
            loss.room
        }
    }

    /// Whether a dig on an edge could not lose this tower too.
    #[inline(always)]
    pub fn is_tight(&self, edge: usize, tower: Site) -> bool {
        let mut all = self.model.risks.groups.at.of(edge).iter().map(|&group| &self.groups[group as usize]);
        all.any(|loss| loss.room <= 0 && self.room_in(loss, tower) <= 0)
    }

    /// How many more towers like this one the marked groups of an edge may lose.
    pub fn marked_room(&self, edge: usize, tower: Site) -> i32 {
        let all = self.model.risks.groups.at.of(edge).iter().map(|&group| &self.groups[group as usize]);
        all.filter(|loss| loss.chain_stamp == self.stamp).map(|loss| self.room_in(loss, tower)).min().unwrap_or(AMPLE)
    }

    #[inline]
    pub fn is_over(&self, group: u32) -> bool {
        self.groups[group as usize].excess_with(0, 0) > 0
    }
}

//! Orders that bring much value early.
//!
//! Forwards, the branch with the most value for its cost is begun next. That is Horn's rule, which is exact where loops
//! share no trench. It cannot see that several loops would pay for a long trench together. Reverse deletion may, since
//! it charges shared trench only to the last that needs it.

use std::collections::BTreeSet;

use super::needs::Needs;

/// Branches by their value for their cost, the least first.
struct Ranking {
    ranked: BTreeSet<(u64, usize)>,
    keys: Vec<u64>,
}

impl Ranking {
    fn new(needs: usize) -> Ranking {
        Ranking { ranked: BTreeSet::new(), keys: vec![0; needs] }
    }

    fn remove(&mut self, need: usize) {
        self.ranked.remove(&(self.keys[need], need));
    }

    fn set(&mut self, need: usize, ratio: f64) {
        self.remove(need);
        // The bits of numbers without a sign sort as the numbers do.
        self.keys[need] = ratio.abs().to_bits();
        self.ranked.insert((self.keys[need], need));
    }
}

pub(super) fn ratio([worth, cost]: [f64; 2]) -> f64 {
    worth.max(0.0) / cost.max(1.0)
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Later,
    Wanted,
    Built,
}

struct Forward<'a> {
    needs: &'a Needs<'a>,
    worths: &'a [f64],
    states: Vec<State>,
    /// What each need would cost now.
    costs: Vec<f64>,
    is_paid: Vec<bool>,
    /// The wanted needs that depend on nothing unbuilt.
    ready: Ranking,
    sums: Vec<[f64; 2]>,
}

impl Forward<'_> {
    /// The most value for its cost of any part of a branch that includes its top, by Dinkelbach's method.
    fn best_ratio(&mut self, top: usize) -> f64 {
        let (all, mut best) = (&self.needs.all, 0.0);
        loop {
            self.sums[top..all[top].end].fill([0.0; 2]);
            for need in (top..all[top].end).rev().filter(|&need| self.states[need] == State::Wanted) {
                let [worth, cost] = [self.sums[need][0] + self.worths[need], self.sums[need][1] + self.costs[need]];
                self.sums[need] = [worth, cost];
                if let Some(parent) = all[need].parent.filter(|_| need != top && worth > best * cost) {
                    self.sums[parent] = [self.sums[parent][0] + worth, self.sums[parent][1] + cost];
                }
            }
            if ratio(self.sums[top]) <= best {
                return best;
            }
            best = ratio(self.sums[top]);
        }
    }

    /// Ranks anew the branches that these needs are in.
    fn rank(&mut self, changed: Vec<usize>) {
        let top = |need| self.needs.up_from(need).take_while(|&need| self.states[need] == State::Wanted).last();
        for top in changed.into_iter().filter_map(top).collect::<BTreeSet<usize>>() {
            let ratio = self.best_ratio(top);
            self.ready.set(top, ratio);
        }
    }

    fn build(&mut self, need: usize) {
        let (needs, mut changed, mut child) = (self.needs, Vec::new(), need + 1);
        self.states[need] = State::Built;
        while child < needs.all[need].end {
            changed.push(child);
            child = needs.all[child].end;
        }
        for &share in &needs.all[need].shares {
            if !std::mem::replace(&mut self.is_paid[share], true) {
                for &user in &needs.shares[share].users {
                    self.costs[user] -= needs.shares[share].cost;
                    changed.push(user);
                }
            }
        }
        self.rank(changed);
    }
}

/// The needs that have towers. Those of a lower rank come first, with whatever they depend on.
pub(super) fn forward<R: Ord>(needs: &Needs<'_>, worths: &[f64], rank: impl Fn(usize) -> R) -> Vec<usize> {
    let (count, shared) = (needs.all.len(), |share: &usize| needs.shares[*share].cost);
    let mut walk = Forward {
        needs,
        worths,
        states: vec![State::Later; count],
        costs: needs.all.iter().map(|need| need.cost + need.shares.iter().map(shared).sum::<f64>()).collect(),
        is_paid: vec![false; needs.shares.len()],
        ready: Ranking::new(count),
        sums: vec![[0.0; 2]; count],
    };
    let has_towers = |need: &usize| !needs.all[*need].towers.is_empty();
    let (mut goals, mut order): (Vec<usize>, _) = ((0..count).filter(has_towers).collect(), Vec::new());
    goals.sort_by_key(|&need| rank(need));
    for equals in goals.chunk_by(|&a, &b| rank(a) == rank(b)) {
        for &goal in equals {
            for need in needs.up_from(goal) {
                if walk.states[need] != State::Later {
                    break;
                }
                walk.states[need] = State::Wanted;
            }
        }
        walk.rank(equals.into());
        while let Some((_, need)) = walk.ready.ranked.pop_last() {
            walk.build(need);
            order.push(need);
        }
    }
    order.retain(has_towers);
    order
}

/// Takes the whole apart, each time by the branch that loses the least value for what it saves. For each need, how
/// many branches went before its own.
pub(super) fn deletion_turns(needs: &Needs<'_>, worths: &[f64]) -> Vec<usize> {
    let count = needs.all.len();
    let mut sums: Vec<[f64; 2]> = needs.all.iter().zip(worths).map(|(need, &worth)| [worth, need.cost]).collect();
    let (mut branches, mut turns) = (Ranking::new(count), vec![None; count]);
    for need in (0..count).rev() {
        branches.set(need, ratio(sums[need]));
        if let Some(parent) = needs.all[need].parent {
            sums[parent] = [sums[parent][0] + sums[need][0], sums[parent][1] + sums[need][1]];
        }
    }
    let mut users: Vec<usize> = needs.shares.iter().map(|share| share.users.len()).collect();
    for turn in 0.. {
        let Some(&(_, top)) = branches.ranked.first() else { break };
        let (mut changes, mut left_to_one) = (Vec::new(), Vec::new());
        changes.extend(needs.all[top].parent.map(|parent| (parent, sums[top].map(|sum| -sum))));
        for (need, own) in (top..).zip(&mut turns[top..needs.all[top].end]).filter(|(_, own)| own.is_none()) {
            *own = Some(turn);
            branches.remove(need);
            for &share in &needs.all[need].shares {
                users[share] -= 1;
                if users[share] == 1 {
                    left_to_one.push(&needs.shares[share]);
                }
            }
        }
        for share in left_to_one {
            changes
                .extend(share.users.iter().find(|&&user| turns[user].is_none()).map(|&last| (last, [0.0, share.cost])));
        }
        for (changed, [worth, cost]) in changes {
            for need in needs.up_from(changed) {
                sums[need] = [sums[need][0] + worth, sums[need][1] + cost];
                branches.set(need, ratio(sums[need]));
            }
        }
    }
    turns.into_iter().flatten().collect()
}

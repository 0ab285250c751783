//! What the search for build cost does when. It works in rounds that grow, and each has three stages.

/// The work of a round for each tower: at least, and at most. Between those it is so many times all work before it.
const FIRST_ROUND: u64 = 300;
const LONGEST_ROUND: u64 = 40_000;
const GROWTH: u64 = 4;
/// Even the smallest map gets the work of this many more towers.
const MORE_TOWERS: u64 = 30;
/// The layouts' share of a round is this times the root of the cable's share of the cost, within these bounds.
const CABLE_WEIGHT: f64 = 1.5;
const LAYOUT_SHARES: [f64; 2] = [0.02, 0.6];
/// Their least share after a round in which the trench gained nothing. Only they can split a place's towers between hubs.
const STALLED_SHARE: f64 = 0.3;
/// Of that work, the share in which the last layout must become the best.
const TRIAL: f64 = 0.5;
/// Between two layouts, the first stage gets this many times the work of one.
const WORK_PER_LAYOUT: u64 = 12;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// Improves a simpler problem, whose answers are laid out now and then so that there is a design to save.
    Sketch,
    /// Improves the last of those layouts on its true cost.
    Trial,
    /// Improves the best layout.
    Polish,
}

pub(crate) struct Rounds {
    /// The cable's share of the cost of a layout.
    pub cable_share: f64,
    /// The work that the last layout took.
    pub lay_work: u64,
    pub spent: u64,
    /// The cost of the trench when this round began, and whether it was the same a round before.
    trench: i64,
    is_stalled: bool,
    towers: u64,
    /// The most work of a round for each tower.
    pub longest: u64,
    /// The work at which this round began, and at which it ends unless the budget does first.
    start: u64,
    end: u64,
    laid_at: u64,
}

impl Rounds {
    pub fn new(towers: usize, cable_share: f64, lay_work: u64) -> Rounds {
        let towers = towers as u64 + MORE_TOWERS;
        Rounds {
            cable_share,
            lay_work,
            spent: 0,
            trench: -1,
            is_stalled: false,
            towers,
            longest: LONGEST_ROUND,
            start: 0,
            end: 0,
            laid_at: 0,
        }
    }

    /// Begins a round if the last has ended, and says so.
    pub fn turn(&mut self, left: u64, trench: i64) -> bool {
        let has_ended = self.spent >= self.end;
        if has_ended {
            self.is_stalled = std::mem::replace(&mut self.trench, trench) == trench;
            let length = self.length();
            // A round that could not be followed by a longer one takes all that is left.
            (self.start, self.end) = (self.spent, if left < 3 * length { u64::MAX } else { self.spent + length });
        }
        has_ended
    }

    pub fn has_ended(&self) -> bool {
        self.spent >= self.end && self.spent > 0
    }

    /// The work of the next round.
    pub fn length(&self) -> u64 {
        (GROWTH * self.spent).clamp(FIRST_ROUND * self.towers, self.longest * self.towers)
    }

    /// The present stage, and the work that is left of it.
    pub fn stage(&self, left: u64) -> (Stage, u64) {
        let end = self.end.min(self.spent.saturating_add(left));
        let least = if self.is_stalled { STALLED_SHARE } else { LAYOUT_SHARES[0] };
        let share = (CABLE_WEIGHT * self.cable_share.sqrt()).clamp(least, LAYOUT_SHARES[1]);
        let before_end = |share: f64| end - ((end - self.start) as f64 * share) as u64;
        // The last layout must be ready in time, while other threads too spend what is left.
        let sketch_end = before_end(share).min(end.saturating_sub(3 * self.lay_work));
        let ends = [(Stage::Sketch, sketch_end), (Stage::Trial, before_end(share * (1.0 - TRIAL)))];
        let (stage, end) = ends.into_iter().find(|&(_, end)| self.spent < end).unwrap_or((Stage::Polish, end));
        (stage, end - self.spent)
    }

    /// Whether a new sketch should be laid out. That happens ever more often as its stage ends.
    pub fn is_layout_due(&self, left: u64) -> bool {
        let (stage, left) = self.stage(left);
        stage != Stage::Sketch || self.spent - self.laid_at >= (WORK_PER_LAYOUT * self.lay_work).min(3 * left)
    }

    pub fn note_layout(&mut self) {
        self.laid_at = self.spent;
    }
}

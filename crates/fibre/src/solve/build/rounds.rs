//! What the search for build cost does when. It works in rounds that grow, and each has three stages.
//!
//! Given the time, short rounds between those *refine* the best layout: they seek a trench that favours its cables, and fit
//! its loops into that.

/// The work of a round for each tower: at least, and at most. Between those it is so many times all work before it.
const FIRST_ROUND: u64 = 300;
const LONGEST_ROUND: u64 = 40_000;
const GROWTH: u64 = 4;
/// The work of a round that refines, for each tower; the share of all work that such rounds get; and how many of them
/// must fit in what is left for any to be planned.
const REFINING_ROUND: u64 = 1500;
const REFINING: f64 = 0.5;
const LEAST_REFINEMENTS: u64 = 4;
/// After so many in a row that found nothing, the next round seeks a new trench.
const FRUITLESS: u32 = 2;
/// Even the smallest map gets the work of this many more towers.
const MORE_TOWERS: u64 = 30;
/// The layouts' share of a round is this times the root of the cable's share of the cost, within these bounds.
const CABLE_WEIGHT: f64 = 1.5;
const LAYOUT_SHARES: [f64; 2] = [0.02, 0.6];
/// Their least share after a round in which the trench gained nothing. Only they can split a place's towers between hubs.
const STALLED_SHARE: f64 = 0.3;
/// Of that work, the share that the last layout is sure of.
const TRIAL: f64 = 0.5;
/// Between two layouts, the first stage gets this many times the work of one; and a round this many times at least.
const WORK_PER_LAYOUT: u64 = 12;
const LAYOUTS_PER_ROUND: u64 = 8;
/// The first stage ends early once it has gained nothing that matters for this share of its work so far, and for this
/// share of the round. More finds cheaper trenches, and leaves less time for the cables.
const PATIENCE: f64 = 0.4;
const LEAST_PATIENCE: f64 = 0.06;
/// A gain in trench matters if it is this share of the cost of the cable. Below this share of cable, every gain does.
const MATTERS: f64 = 0.02;
const LITTLE_CABLE: f64 = 0.01;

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
    /// The most work of a round for each tower.
    pub longest: u64,
    pub refines: bool,
    /// Whether the best layout came from an earlier run, and so is worth refining at once.
    pub is_continued: bool,
    /// The work of all rounds that have refined, and whether some are to follow this one.
    refined: u64,
    leaves_room: bool,
    /// How many rounds have begun to refine since a round last gave the best layout.
    fruitless: u32,
    /// The cost of the trench when this round began, and whether it was the same a round before.
    trench: i64,
    is_stalled: bool,
    /// The work and the trench's cost at its last gain that mattered, and the work at which its stage was ended early.
    gain: (u64, i64),
    sketch_end: u64,
    towers: u64,
    /// The work at which this round began, and at which it ends unless it is the last.
    start: u64,
    end: u64,
    is_last: bool,
    laid_at: u64,
}

impl Rounds {
    pub fn new(towers: usize, cable_share: f64, lay_work: u64) -> Rounds {
        Rounds {
            cable_share,
            lay_work,
            spent: 0,
            longest: LONGEST_ROUND,
            refines: false,
            is_continued: false,
            refined: 0,
            leaves_room: false,
            fruitless: 0,
            trench: -1,
            is_stalled: false,
            gain: (0, 0),
            sketch_end: u64::MAX,
            towers: towers as u64 + MORE_TOWERS,
            start: 0,
            end: 0,
            is_last: false,
            laid_at: 0,
        }
    }

    /// Begins a round if the last has ended, and says so.
    pub fn turn(&mut self, left: u64, trench: i64, may_refine: bool) -> bool {
        let has_ended = self.spent >= self.end && !self.is_last;
        if has_ended {
            self.is_stalled = std::mem::replace(&mut self.trench, trench) == trench;
            if self.refines {
                self.refined += self.spent - self.start;
            }
            let may_refine = may_refine && (self.fruitless < FRUITLESS || !self.refines);
            let short = (REFINING_ROUND * self.towers).max(LAYOUTS_PER_ROUND * self.lay_work);
            let is_owed = (self.refined as f64) <= REFINING * self.spent as f64;
            self.refines = may_refine && (self.spent >= short || self.is_continued) && (is_owed || left < self.spent);
            self.leaves_room = may_refine && !self.refines && left >= LEAST_REFINEMENTS * short;
            self.fruitless += u32::from(self.refines);
            let length = match (self.refines, self.leaves_room) {
                (true, _) => short,
                (_, true) => self.length().min(((1.0 - REFINING) * left as f64) as u64),
                _ => self.length(),
            };
            (self.start, self.end) = (self.spent, self.spent + length);
            (self.gain, self.sketch_end) = ((self.spent, trench), u64::MAX);
        }
        // A round that could not be followed by a longer one takes all that is left. That is only an estimate at first.
        if self.spent - self.start <= (self.end - self.start) / 4 {
            self.is_last = !self.leaves_room && left < if self.refines { 2 } else { 3 } * (self.end - self.start);
        }
        has_ended
    }

    pub fn has_ended(&self) -> bool {
        self.spent >= self.end && self.spent > 0 && !self.is_last
    }

    /// The work of the next round.
    pub fn length(&self) -> u64 {
        (GROWTH * (self.spent - self.refined))
            .clamp(FIRST_ROUND * self.towers, self.longest * self.towers)
            .max(LAYOUTS_PER_ROUND * self.lay_work)
    }

    /// Notes what the trench costs after a job, and what the cable of the best layout does.
    pub fn note_trench(&mut self, trench: i64, cable: i64) {
        let (at, cost) = self.gain;
        if (cost - trench) as f64 > MATTERS * cable as f64 {
            self.gain = (self.spent, trench);
        }
        let patience =
            (PATIENCE * (self.spent - self.start) as f64).max(LEAST_PATIENCE * (self.end - self.start) as f64);
        if self.gain.0 == at && (self.spent - at) as f64 > patience && cable as f64 > LITTLE_CABLE * trench as f64 {
            self.sketch_end = self.sketch_end.min(self.spent);
        }
    }

    /// The present stage, and the work that is left of it.
    pub fn stage(&self, left: u64) -> (Stage, u64) {
        let all = self.spent.saturating_add(left);
        let end = if self.is_last { all } else { self.end.max(self.spent + self.end / 8).min(all) };
        let least = if self.is_stalled { STALLED_SHARE } else { LAYOUT_SHARES[0] };
        let share = (CABLE_WEIGHT * self.cable_share.sqrt()).clamp(least, LAYOUT_SHARES[1]);
        let planned = if self.is_last { all } else { self.end.min(all) };
        // The last layout must be ready in time, while other threads too spend what is left.
        let sketch_end =
            (planned - ((planned - self.start) as f64 * share) as u64).min(planned.saturating_sub(3 * self.lay_work));
        let sketch_end = sketch_end.min(self.sketch_end).max(self.start);
        let trial_end = sketch_end + ((planned - sketch_end) as f64 * TRIAL) as u64;
        let ends = [(Stage::Sketch, sketch_end), (Stage::Trial, trial_end)];
        let (stage, end) = ends.into_iter().find(|&(_, end)| self.spent < end).unwrap_or((Stage::Polish, end));
        (stage, end - self.spent)
    }

    /// Whether a new sketch should be laid out. That happens ever more often as its stage ends.
    pub fn is_layout_due(&self, left: u64) -> bool {
        let (stage, left) = self.stage(left);
        stage != Stage::Sketch || self.spent - self.laid_at >= (WORK_PER_LAYOUT * self.lay_work).min(3 * left)
    }

    pub fn note_new_best(&mut self) {
        self.fruitless = 0;
    }

    pub fn note_layout(&mut self) {
        self.laid_at = self.spent;
    }
}

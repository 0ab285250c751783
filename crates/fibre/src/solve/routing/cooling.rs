//! How the budget is split into anneals, and the temperature within each.

/// The first and last temperature, in mean arcs between customers. The first grows with the root of the customers,
/// up to so many, as larger problems have more to rearrange. It also grows as a power of the moves for each customer,
/// in thousands, since only a slow anneal recovers from a hot start.
const HOT: f64 = 0.035;
const HOTTEST_SIZE: u64 = 4000;
const WARMING: f64 = 0.15;
const COLD: f64 = 0.045;
/// Over this last share of an anneal the temperature falls to nothing.
const QUENCH: f64 = 0.03;
/// Early anneals leave a good design to a run that is stopped early. The last is a full one's length over the first
/// number, each is so many times as long as the one before, and has at least so many moves for each customer.
const LAST_EARLY: u64 = 24;
const GROWTH: u64 = 4;
const LEAST_DEPTH: u64 = 30;
/// No anneal has many more moves for each customer than this many times the customers. Past that, several anneals
/// that are recombined do better than one.
const DEEPEST: f64 = 30.0;
/// After several, this share of one's length is kept for a last from this temperature, to polish what they made.
const POLISH: f64 = 0.15;
const WARM: f64 = 0.15;
/// Fewer customers than this count as this many.
const SMALLEST: u64 = 100;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// A short anneal ahead of the others.
    Early,
    /// The one that takes all that is left.
    Only,
    OneOfSeveral,
    Polish,
}

pub(crate) struct Cooling {
    customers: u64,
    pub stage: Stage,
    pub spent: u64,
    length: u64,
}

impl Cooling {
    pub fn new(customers: usize) -> Cooling {
        Cooling { customers: customers as u64, stage: Stage::Early, spent: 0, length: 0 }
    }

    /// Starts the next anneal if one is due, given the moves that are left, and says whether it did.
    pub fn advance(&mut self, left: u64) -> bool {
        if matches!(self.stage, Stage::Only | Stage::Polish) {
            self.length = self.spent + left;
            return false;
        }
        // An anneal that would outlast the budget cools faster.
        self.length = self.length.min(self.spent + left);
        if self.spent < self.length {
            return false;
        }
        let count = left as f64 / (DEEPEST * self.customers.max(SMALLEST).pow(2) as f64);
        let full = if count < 2.0 { left } else { (left as f64 / (count.floor() + POLISH)) as u64 };
        let shorter = std::iter::successors(Some(full / LAST_EARLY), |length| Some(length / GROWTH));
        let least = (LEAST_DEPTH * self.customers).max(self.length * GROWTH / 2);
        (self.stage, self.length) = match (self.stage, shorter.take_while(|&length| length >= least).last()) {
            (Stage::Early, Some(length)) => (Stage::Early, length),
            (Stage::Early, None) if count < 2.0 => (Stage::Only, left),
            _ if count < 0.5 => (Stage::Polish, left),
            _ => (Stage::OneOfSeveral, (left as f64 / (count.floor().max(1.0) + POLISH)) as u64),
        };
        self.spent = 0;
        true
    }

    /// How far the present anneal has come.
    pub fn progress(&self) -> f64 {
        self.spent as f64 / self.length.max(1) as f64
    }

    /// Its moves for each customer.
    pub fn depth(&self) -> f64 {
        self.length as f64 / self.customers as f64
    }

    /// In mean arcs.
    pub fn temperature(&self) -> f64 {
        let hot =
            HOT * (self.customers.clamp(SMALLEST, HOTTEST_SIZE) as f64).sqrt() * (self.depth() / 1000.0).powf(WARMING);
        let hot = if self.stage == Stage::Polish { WARM } else { hot.max(COLD) };
        hot * (COLD / hot).powf(self.progress()) * ((1.0 - self.progress()) / QUENCH).clamp(0.0, 1.0)
    }
}

//! Random choices for the hot loops: one multiplication each, with no rejection step and no floating point.

/// SplitMix64's step (Steele, Lea and Flood, 2014). Stored digests and POP's splits depend on it.
pub fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// A seeded source of choices.
pub struct Rng(fastrand::Rng);

impl Rng {
    pub fn new(seed: u64) -> Rng {
        Rng(fastrand::Rng::with_seed(seed))
    }

    /// An independent source, for a job that runs on another thread.
    pub fn fork(&mut self) -> Rng {
        Rng(self.0.fork())
    }

    #[inline(always)]
    fn bits(&mut self) -> u64 {
        self.0.u64(..) >> 32
    }

    /// Eight random bytes.
    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.0.u64(..)
    }

    /// A number in `0..count`; 0 if `count` is 0.
    #[inline(always)]
    pub fn below(&mut self, count: usize) -> usize {
        ((self.bits() * count as u64) >> 32) as usize
    }

    #[inline(always)]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.bits() < (probability * (1u64 << 32) as f64) as u64
    }

    /// A number in `(0, 1]`.
    #[inline(always)]
    pub fn unit(&mut self) -> f64 {
        (self.bits() + 1) as f64 / (1u64 << 32) as f64
    }

    /// About exponentially distributed with mean 1: a float's bits are its logarithm, to within 0.06.
    #[inline(always)]
    pub fn exponential(&mut self) -> f64 {
        let bits = ((self.bits() + 1) as i64 as f64).to_bits() as i64;
        ((32f64.exp2().to_bits() as i64) - bits) as f64 * (std::f64::consts::LN_2 / (1u64 << 52) as f64)
    }

    /// One of `items`, which must not be empty.
    #[inline(always)]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    #[inline(always)]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }
}

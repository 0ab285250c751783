//! Changes to the balls that keep each optimal bin within its capacity.

use super::setup::Packing;
use crate::anytime::{Rng, mix};

/// How often equal bins change as one. More keeps patterns whole, and tries fewer exceptions to them.
const TOGETHER: f64 = 0.9;

/// The balls of an input, each as its sizes and then its optimal bin.
pub(super) struct Balls<'a> {
    pub setup: &'a Packing,
    pub values: &'a mut Vec<f64>,
}

impl Balls<'_> {
    fn width(&self) -> usize {
        self.setup.dimensions + 1
    }

    fn count(&self) -> usize {
        self.values.len() / self.width()
    }

    fn bin(&self, ball: usize) -> f64 {
        self.values[ball * self.width() + self.setup.dimensions]
    }

    fn size(&mut self, ball: usize, dimension: usize) -> &mut f64 {
        let at = ball * self.width() + dimension;
        &mut self.values[at]
    }

    /// Another ball of the same bin.
    fn mate(&self, ball: usize, rng: &mut Rng) -> Option<usize> {
        let start = rng.below(self.count());
        (start..self.count()).chain(0..start).find(|&other| other != ball && self.bin(other) == self.bin(ball))
    }

    /// Fills every bin with one of a few patterns, and splits balls for as long as more are allowed.
    pub fn deal(&mut self, rng: &mut Rng) {
        let Packing { dimensions, bins, balls, .. } = *self.setup;
        for bin in 0..bins {
            self.values.extend(std::iter::repeat_n(self.setup.capacity(), dimensions).chain([bin as f64]));
        }
        let count = 1 + rng.below(bins).min(rng.below(4));
        let patterns: Vec<usize> = (0..bins).map(|_| rng.below(count)).collect();
        for _ in 0..4 * balls {
            let ball = rng.below(self.count());
            let bin = self.bin(ball) as usize;
            let alike: Vec<usize> = (0..bins).filter(|&other| patterns[other] == patterns[bin]).collect();
            let is_large =
                (0..dimensions).any(|dimension| *self.size(ball, dimension) >= rng.unit() * self.setup.capacity());
            if is_large && self.count() + alike.len() <= balls {
                self.split(ball, rng);
                alike
                    .into_iter()
                    .filter(|&other| other != bin)
                    .for_each(|other| self.copy_bin(bin as f64, other as f64));
            }
        }
        self.drop_empty();
    }

    fn split(&mut self, ball: usize, rng: &mut Rng) {
        let (width, new) = (self.width(), self.count());
        self.values.extend_from_within(ball * width..(ball + 1) * width);
        for dimension in 0..self.setup.dimensions {
            let part = rng.below(*self.size(ball, dimension) as usize + 1) as f64;
            *self.size(ball, dimension) -= part;
            *self.size(new, dimension) = part;
        }
    }

    /// Gives `ball` as much of `amount` as its mate has.
    fn shift(&mut self, ball: usize, mate: usize, dimension: usize, amount: f64) {
        let amount = amount.clamp(-*self.size(ball, dimension), *self.size(mate, dimension));
        *self.size(ball, dimension) += amount;
        *self.size(mate, dimension) -= amount;
    }

    fn remove_where(&mut self, is_gone: impl Fn(&[f64]) -> bool) {
        let width = self.width();
        for start in (0..self.count()).rev().map(|ball| ball * width) {
            if is_gone(&self.values[start..start + width]) {
                self.values.drain(start..start + width);
            }
        }
    }

    fn drop_empty(&mut self) {
        self.remove_where(|ball| ball[..ball.len() - 1].iter().all(|&size| size == 0.0));
    }

    fn copy_bin(&mut self, original: f64, copy: f64) {
        let (width, dimensions) = (self.width(), self.setup.dimensions);
        self.remove_where(|ball| ball[dimensions] == copy);
        for ball in 0..self.count() {
            if self.bin(ball) == original {
                self.values.extend_from_within(ball * width..ball * width + dimensions);
                self.values.push(copy);
            }
        }
    }

    /// The other bins that hold the same sizes as this one, by a hash.
    fn twins(&self, bin: usize) -> Vec<usize> {
        let (mut hashes, dimensions) = (vec![0u64; self.setup.bins], self.setup.dimensions);
        for ball in self.values.chunks(self.width()) {
            let hash = &mut hashes[ball[dimensions] as usize];
            *hash = hash.wrapping_add(ball[..dimensions].iter().fold(0, |hash, size| mix(hash ^ size.to_bits())));
        }
        (0..hashes.len()).filter(|&other| other != bin && hashes[other] == hashes[bin]).collect()
    }

    /// Worst cases repeat a few patterns, so a bin may become the copy of another, and equal bins often change as one.
    pub fn change(&mut self, rng: &mut Rng) {
        let ball = rng.below(self.count());
        let bin = self.bin(ball);
        let twins = if rng.chance(TOGETHER) { self.twins(bin as usize) } else { Vec::new() };
        self.change_near(ball, rng);
        for twin in twins {
            self.copy_bin(bin, twin as f64);
        }
    }

    fn change_near(&mut self, ball: usize, rng: &mut Rng) {
        let (width, dimensions, capacity) = (self.width(), self.setup.dimensions, self.setup.capacity());
        let (other, dimension) = (rng.below(self.count()), rng.below(dimensions));
        let stride = rng.pick(&[1.0, -1.0]) * (capacity / 2.0 * rng.unit().powi(4)).ceil();
        match (rng.below(20), self.mate(ball, rng)) {
            (0..8, Some(mate)) => self.shift(ball, mate, dimension, stride),
            (8..10, Some(mate)) => {
                for dimension in 0..dimensions {
                    self.shift(ball, mate, dimension, stride * rng.pick(&[1.0, -1.0]));
                }
            }
            // A ball becomes like another, or nearly.
            (10..13, Some(mate)) => {
                for dimension in 0..dimensions {
                    let amount = *self.size(other, dimension) - *self.size(ball, dimension);
                    self.shift(ball, mate, dimension, amount + rng.pick(&[0.0, 0.0, 1.0, -1.0]));
                }
            }
            (13 | 14, _) if self.bin(ball) != self.bin(other) => self.copy_bin(self.bin(other), self.bin(ball)),
            (15, Some(mate)) => {
                (0..dimensions).for_each(|dimension| self.shift(mate, ball, dimension, capacity));
                if rng.chance(0.7) {
                    self.split(other, rng);
                }
            }
            (16, _) => self.split(ball, rng),
            // A bin need not be full. Growing is tried far more often, and refused where it does not fit.
            (17, _) => {
                let size = self.size(ball, dimension);
                *size = (*size + if rng.chance(0.1) { stride } else { stride.abs() }).max(0.0);
            }
            _ => (0..width).for_each(|place| self.values.swap(ball * width + place, other * width + place)),
        }
        self.drop_empty();
    }
}

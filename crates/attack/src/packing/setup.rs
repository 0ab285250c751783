//! What a user chooses for bin packing.

use serde::{Deserialize, Serialize};

use crate::setting::Setting;

pub(super) const MAX_DIMENSIONS: usize = 16;
const MAX_STEPS: f64 = 1e6;
const MAX_BALLS: usize = 1_000;

/// The order in which balls are packed. The adversary breaks ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// By the sum of their sizes, the largest first.
    Sum,
    /// By the product.
    Product,
    /// By the first size over the second.
    Ratio,
    /// As the adversary likes.
    Given,
}

/// The settings of bin packing. A bin holds 1 in each dimension.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Packing {
    /// How many sizes each ball has.
    pub dimensions: usize,
    /// The optimum.
    pub bins: usize,
    /// The most balls.
    pub balls: usize,
    /// By sum by default.
    pub order: Order,
    /// Sizes are multiples of this; 0.01 by default.
    pub step: f64,
}

impl Packing {
    /// Up to so many balls, which need so many bins.
    pub fn new(dimensions: usize, bins: usize, balls: usize) -> Packing {
        Packing { dimensions, bins, balls, order: Order::Sum, step: 0.01 }
    }

    /// How many steps a bin holds.
    pub(super) fn capacity(&self) -> f64 {
        (1.0 / self.step).round()
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        for (key, count, least, most) in [
            ("dimensions", self.dimensions, 1, MAX_DIMENSIONS),
            ("bins", self.bins, 1, MAX_BALLS),
            ("balls", self.balls, self.bins, MAX_BALLS),
        ] {
            if !(least..=most).contains(&count) {
                return Err(format!("{} must be from {least} to {most}, not {count}", Setting::Key(key)));
            }
        }
        if !((1.0..=MAX_STEPS).contains(&self.capacity()) && (self.capacity() * self.step - 1.0).abs() < 1e-6) {
            return Err(format!("{} must divide 1 into at most a million parts, as 0.01 does", Setting::Key("step")));
        } else if self.order == Order::Product && self.capacity().powi(self.dimensions as i32) > 2f64.powi(53) {
            return Err(format!("products of so many sizes are not exact; choose a larger {}", Setting::Key("step")));
        } else if self.order == Order::Ratio && self.dimensions != 2 {
            return Err(format!("{} ratio needs 2 dimensions", Setting::Key("order")));
        }
        Ok(())
    }

    /// Balls are packed in descending order of this. Equal ones get equal keys, since no ball is empty.
    pub(super) fn key(&self, sizes: &[f64]) -> f64 {
        match self.order {
            Order::Sum => sizes.iter().sum(),
            Order::Product => sizes.iter().product(),
            Order::Ratio => sizes[0] / sizes[1],
            Order::Given => 0.0,
        }
    }
}

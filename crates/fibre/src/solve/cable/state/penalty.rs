//! The price of load beyond a loop's limit.

use super::subproblem::{Load, Subproblem};
use crate::problem::Cost;

/// The rate is a fixed-point number, since one unit of a large demand may be worth less than one of distance.
const FRACTION_BITS: u32 = 16;
/// The most that a loop's worth of excess costs, which keeps prices from overflowing.
const MAX_PENALTY: f64 = 1e10;

#[derive(Clone, Copy)]
pub(crate) struct Penalty {
    rate: Cost,
    /// The most excess that a loop may take on.
    pub tolerance: Load,
}

impl Penalty {
    pub const FORBIDDEN: Penalty = Penalty { rate: 0, tolerance: 0 };

    /// A tower of the mean demand pays `price` times the problem's scale.
    pub fn new(subproblem: &Subproblem, price: f64) -> Penalty {
        let rate = (price * subproblem.scale / subproblem.mean_demand)
            .min(MAX_PENALTY / f64::from(subproblem.max_loop.max(1)));
        Penalty { rate: (rate * f64::from(1 << FRACTION_BITS)) as Cost, tolerance: subproblem.max_loop / 2 }
    }

    /// Beyond the tolerance the result means nothing: places are priced before they are ruled out.
    #[inline(always)]
    pub fn of(self, excess: Cost) -> Cost {
        excess.wrapping_mul(self.rate) >> FRACTION_BITS
    }
}

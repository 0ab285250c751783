//! The value of optional towers as money, and the bound that follows from one on the sum of both.

use super::evidence::Rates;
use crate::problem::{Cost, MILLS, Mills, Problem, to_cost};

/// The rate for value counts in this many parts.
pub(crate) const VALUE_PARTS: i128 = 1_000_000_000;
/// The most mills that rounding to a whole cost takes off.
const ROUNDING: Mills = MILLS as Mills / 2 - 1;

/// The budget, if the aim is the most value within one. A bound is then on the value left out, in mills.
pub(crate) fn value_budget(problem: &Problem) -> Option<Cost> {
    problem.budget().filter(|_| problem.has_optional_sites())
}

/// What leaving out a tower of this value is charged. A charge that is rounded down only weakens a bound.
pub(super) fn penalty(problem: &Problem, rates: Rates, value: Mills) -> Mills {
    match value_budget(problem) {
        Some(_) => (i128::from(value) * i128::from(rates.value) / VALUE_PARTS).try_into().unwrap_or(Mills::MAX),
        None => value,
    }
}

/// The bound, if no design's build cost and penalties come to less than `mills`.
pub(crate) fn bound_from(problem: &Problem, rates: Rates, mills: Mills) -> Cost {
    let values = || problem.choices.values.iter().flatten().copied();
    let step = values().fold(0, greatest_common_divisor);
    let Some(budget) = value_budget(problem) else {
        // The cost and the value left out are rounded apart.
        return to_cost(if step % MILLS as Mills == 0 { mills } else { mills - ROUNDING }).max(0);
    };
    let penalties = i128::from(mills) - i128::from(budget) * MILLS as i128 - i128::from(ROUNDING);
    if penalties <= 0 || rates.value == 0 || step == 0 {
        return 0;
    }
    // Any sum of values is a multiple of the step.
    let lost = ((penalties * VALUE_PARTS) as u128).div_ceil(rates.value.into()).next_multiple_of(step as u128);
    lost.min(values().sum::<Mills>() as u128) as Mills
}

fn greatest_common_divisor(a: Mills, b: Mills) -> Mills {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

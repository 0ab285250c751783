//! Makes the costs of the changes add up to the difference of the two totals, in trench, cable and equipment alike.

use super::alteration::{Alteration, Subject};
use super::saved::SavedDesign;
use crate::check::hundredths;

const PARTS: usize = 3;
/// What rounding can leave over: so many steps for the two bills, and this share of the changes for lengths that were
/// measured again from their lines. More than that gets a line of its own.
const ROUNDED_STEPS: f64 = 3.0;
const ROUNDED_SHARE: f64 = 1e-3;

/// What is known of why things that both designs have may cost something else.
pub(super) struct Causes {
    pub other_prices: bool,
    /// Whether the trench differs, and its lines have no costs.
    pub unpriced_trench: bool,
}

/// Rounds the costs as the totals are, and adds the lines that account for the rest. Where the totals cannot be
/// compared, no change has a cost.
pub(super) fn balance(alterations: &mut Vec<Alteration>, [a, b]: [&SavedDesign; 2], causes: &Causes) {
    let known = a.costs().zip(b.costs()).filter(|_| a.figures.currency == b.figures.currency);
    let Some((before, after)) = known else {
        for alteration in alterations {
            alteration.set_costs(None);
        }
        return;
    };
    // A build cost is whole, and least cable is to the hundredth.
    let step = if a.figures.currency.is_some() { 1.0 } else { 0.01 };
    let mut priced: Vec<&mut Alteration> = alterations.iter_mut().filter(|one| one.cost.is_some()).collect();
    let mut costs: Vec<[f64; PARTS]> = priced.iter().map(|one| one.costs()).collect();
    let mut rest = [0.0; PARTS];
    for part in 0..PARTS {
        // Rounding the running total keeps each line within a step of its cost.
        let (mut sum, mut rounded, mut turnover) = (0.0, 0.0, 0.0);
        for own in &mut costs {
            sum += own[part];
            turnover += own[part].abs();
            own[part] = (sum / step).round() * step - rounded;
            rounded += own[part];
        }
        rest[part] = hundredths(after[part] - before[part] - rounded);
        let has_cause = causes.other_prices || (part == 0 && causes.unpriced_trench);
        let largest = costs.iter_mut().max_by(|one, other| one[part].abs().total_cmp(&other[part].abs()));
        if let Some(largest) = largest
            && !has_cause
            && rest[part].abs() <= ROUNDED_STEPS * step + ROUNDED_SHARE * turnover
        {
            largest[part] += std::mem::take(&mut rest[part]);
        }
    }
    for (alteration, costs) in priced.iter_mut().zip(costs) {
        alteration.set_costs(Some(costs.map(hundredths)));
        alteration.cost = alteration.cost.map(hundredths);
    }

    let mut state = |what: &str, costs: [f64; PARTS]| {
        if costs != [0.0; PARTS] {
            let mut alteration = Alteration::new(Subject::Rest, what.into());
            alteration.set_costs(Some(costs));
            alterations.push(alteration);
        }
    };
    if causes.unpriced_trench {
        let prices = if causes.other_prices { ", and all trench at the new prices" } else { "" };
        let trench = std::mem::take(&mut rest[0]);
        state(&format!("The trench that is added and given up, taken together{prices}"), [trench, 0.0, 0.0]);
    }
    if causes.other_prices {
        state("Prices changed for what both designs have", rest);
    } else {
        state("Trench that both designs have is priced otherwise", [rest[0], 0.0, 0.0]);
        state("Cables that both designs have are priced otherwise", [0.0, rest[1], rest[2]]);
    }
}

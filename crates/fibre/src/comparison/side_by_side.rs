//! A comparison as its users have it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::alteration::Alteration;
use super::changes::{Changes, changes_between};
use super::moves::{Move, Service};
use super::saved::SavedDesign;
use crate::check::hundredths;

/// How design `b` differs from design `a`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The first design.
    pub a: SavedDesign,
    /// The second.
    pub b: SavedDesign,
    /// The second's figures less the first's.
    pub difference: Difference,
    /// What changed. The costs add up to the difference in cost.
    pub changes: Vec<Alteration>,
    /// Each setting that differs, with its value in either design. Parts go by keys such as `prices.trench.default`.
    pub settings: BTreeMap<String, [Value; 2]>,
    /// The towers that both serve, but from another hub, loop or anchor.
    pub moved: Vec<Move>,
    /// The ids of the towers that only the second serves.
    pub added: Vec<String>,
    /// The ids of those that only the first serves.
    pub removed: Vec<String>,
    /// The metres of trench that both have.
    pub shared_trench_metres: f64,
    /// What to bear in mind: other settings, other units, example prices, or a figure that is not known.
    pub notes: Vec<String>,
    /// How each design serves the towers that only it does, in the order of `removed` and of `added`.
    #[serde(skip)]
    pub(crate) services: [Vec<Service>; 2],
}

/// One design's [`Figures`] less another's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// None unless both costs are known, and in one unit.
    pub cost: Option<f64>,
    /// The part of it that is trench. Least cable has none.
    pub trench_cost: Option<f64>,
    /// The part that is cable.
    pub cable_cost: Option<f64>,
    /// The part that is equipment.
    pub equipment_cost: Option<f64>,
    /// Of trench, drops included.
    pub trench_metres: f64,
    /// Of cable, without slack.
    pub cable_metres: f64,
    /// In towers, if both are known.
    pub worst_dig: Option<i64>,
    /// Likewise.
    pub worst_hub_loss: Option<i64>,
    /// In towers.
    pub worst_cut: i64,
    /// In towers, if both are known.
    pub worst_avoidable_cut: Option<i64>,
}

/// Compares two designs, whose sites are matched by id. Loops are matched by the towers that they have in common, so
/// their numbers, order and direction do not count.
pub fn compare(a: SavedDesign, b: SavedDesign) -> Comparison {
    let (old, new) = (&a.figures, &b.figures);
    let less = |(old, new): (usize, usize)| new as i64 - old as i64;
    let is_one_unit = old.currency == new.currency;
    let costs = a.costs().zip(b.costs()).filter(|_| is_one_unit);
    let [trench_cost, cable_cost, equipment_cost] =
        std::array::from_fn(|part| costs.map(|(old, new)| hundredths(new[part] - old[part])));
    let difference = Difference {
        cost: old.cost.zip(new.cost).filter(|_| is_one_unit).map(|(old, new)| hundredths(new - old)),
        trench_cost,
        cable_cost,
        equipment_cost,
        trench_metres: hundredths(new.trench_metres - old.trench_metres),
        cable_metres: hundredths(new.cable_metres - old.cable_metres),
        worst_dig: old.worst_dig.zip(new.worst_dig).map(less),
        worst_hub_loss: old.worst_hub_loss.zip(new.worst_hub_loss).map(less),
        worst_cut: less((old.worst_cut, new.worst_cut)),
        worst_avoidable_cut: old.worst_avoidable_cut.zip(new.worst_avoidable_cut).map(less),
    };
    let Changes { alterations, moved, only, shared_trench_metres, settings } = changes_between(&a, &b);
    let [(removed, in_a), (added, in_b)] = only.map(|towers| towers.into_iter().unzip());
    Comparison {
        notes: notes(&a, &b, &settings.keys, &alterations),
        a,
        b,
        difference,
        changes: alterations,
        settings: settings.values,
        moved,
        added,
        removed,
        shared_trench_metres,
        services: [in_a, in_b],
    }
}

fn notes(a: &SavedDesign, b: &SavedDesign, settings: &[String], changes: &[Alteration]) -> Vec<String> {
    let (old, new) = (&a.figures, &b.figures);
    let mut notes: Vec<String> = [a, b].iter().filter_map(|design| design.doubt.clone()).collect();
    notes.dedup();
    if old.currency != new.currency && old.cost.and(new.cost).is_some() {
        notes.push(format!("the costs are in {} and in {}, so they are not compared", old.unit(), new.unit()));
    }
    for (side, figures) in [("A", old), ("B", new)] {
        // Least cable has no digs to tell of, unless it stands beside a design that has.
        if figures.worst_dig.is_none() && [old, new].iter().any(|figures| figures.currency.is_some()) {
            notes.push(format!("the worst dig of {side} is not known, and may be far worse than its worst cut"));
        }
    }
    if !settings.is_empty() {
        notes.push(format!("the two were made with other settings ({})", settings.join(", ").replace('_', " ")));
    }
    let whose = match (old.example_prices, new.example_prices) {
        (true, true) => Some("both designs are"),
        (true, false) => Some("A is"),
        (false, true) => Some("B is"),
        (false, false) => None,
    };
    if let Some(whose) = whose {
        notes.push(format!("{whose} at the built-in prices, which are only examples"));
    }
    let has_other_trench = changes.iter().any(|change| change.trench_metres != 0.0);
    let is_priced = [old, new].iter().all(|figures| figures.currency.is_some());
    if has_other_trench && is_priced && (a.ducts.is_none() || b.ducts.is_none()) {
        notes.push("trench is named and priced street by street only where both designs have their NAME.gpkg".into());
    }
    notes
}

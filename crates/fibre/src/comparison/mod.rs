//! Two designs of one map, side by side. It needs nothing but the designs.

mod figures;
mod moves;
mod saved;
mod survey;

use serde::Serialize;

use super::check::hundredths;
pub use figures::Figures;
pub use moves::{Change, Move, Service};
pub use saved::SavedDesign;
pub(crate) use survey::SavedSite;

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
    /// The towers that both serve, but from another hub, loop or anchor.
    pub moved: Vec<Move>,
    /// The ids of the towers that only the second serves.
    pub added: Vec<String>,
    /// The ids of those that only the first serves.
    pub removed: Vec<String>,
    /// The metres of trench that both have.
    pub shared_trench_metres: f64,
    /// What to bear in mind: other settings, other units, or a figure that is not known.
    pub notes: Vec<String>,
}

/// One design's [`Figures`] less another's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// None unless both costs are known, and in one unit.
    pub cost: Option<f64>,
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
    let difference = Difference {
        cost: old.cost.zip(new.cost).filter(|_| is_one_unit).map(|(old, new)| hundredths(new - old)),
        trench_metres: hundredths(new.trench_metres - old.trench_metres),
        cable_metres: hundredths(new.cable_metres - old.cable_metres),
        worst_dig: old.worst_dig.zip(new.worst_dig).map(less),
        worst_hub_loss: old.worst_hub_loss.zip(new.worst_hub_loss).map(less),
        worst_cut: less((old.worst_cut, new.worst_cut)),
        worst_avoidable_cut: old.worst_avoidable_cut.zip(new.worst_avoidable_cut).map(less),
    };
    let mut notes: Vec<String> = [&a, &b].iter().filter_map(|design| design.doubt.clone()).collect();
    if !is_one_unit && old.cost.and(new.cost).is_some() {
        notes.push(format!("the costs are in {} and in {}, so they are not compared", old.unit(), new.unit()));
    }
    let other = a.made_with.as_ref().zip(b.made_with.as_ref()).and_then(|(a, b)| a.difference(b));
    notes.extend(other.map(|other| format!("the two were made with {other}")));
    let (moved, added, removed) = moves::between(&a, &b);
    let shared_trench_metres = survey::shared_trench(&a.cables, &b.cables);
    Comparison { a, b, difference, moved, added, removed, shared_trench_metres, notes }
}

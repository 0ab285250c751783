//! All that changed between two designs.

use super::alteration::{Alteration, Subject};
use super::balance::{Causes, balance};
use super::moves::{self, Move, Service};
use super::pairing::{A, B, Pairing};
use super::saved::SavedDesign;
use super::settings::Settings;
use super::trench::Overlay;
use super::{cables, sites};
use crate::check::hundredths;

pub(crate) struct Changes {
    /// By their subjects, and then the largest first. Their costs add up to the difference of the two totals.
    pub alterations: Vec<Alteration>,
    pub moved: Vec<Move>,
    /// The towers that only the first design serves, and only the second, by their ids.
    pub only: [Vec<(String, Service)>; 2],
    pub shared_trench_metres: f64,
    pub(super) settings: Settings,
}

/// Settings are compared if both designs know what they were made with.
pub(crate) fn changes_between(a: &SavedDesign, b: &SavedDesign) -> Changes {
    let made_with = a.made_with.as_ref().zip(b.made_with.as_ref());
    let settings = made_with.map(|(a, b)| Settings::between(a, b)).unwrap_or_default();
    let pairing = Pairing::new(a, b);
    let overlay = Overlay::new(&pairing);
    let mut trenches = [A, B].map(|side| overlay.own_trench(side));

    // Each design's own figure counts lines that touch one by one, so what they share is taken from those figures. The
    // last term keeps such lines from passing for shared where nothing is.
    let kept = (a.figures.trench_metres - trenches[A].metres).min(b.figures.trench_metres - trenches[B].metres);
    let shared_trench_metres = hundredths(kept.min(2.0 * overlay.touching_metres() + 0.1).max(0.0));
    let causes = Causes {
        other_prices: settings.have_other_prices(),
        unpriced_trench: trenches.iter().any(|trench| !trench.is_priced && trench.metres > 0.0),
    };

    let mut alterations = settings.alterations();
    alterations.extend(sites::alterations(&pairing, &mut trenches));
    alterations.extend(moves::alterations(&pairing));
    alterations.extend(cables::alterations(&pairing, &overlay));
    alterations.extend(trenches.into_iter().flat_map(|trench| trench.into_alterations(&pairing)));
    balance(&mut alterations, [a, b], &causes);
    let size = |one: &Alteration| match one.kind {
        Subject::Rest => 0.0,
        _ => one.cost.unwrap_or(one.trench_metres + one.cable_metres).abs(),
    };
    alterations.sort_by(|one, other| one.kind.cmp(&other.kind).then(size(other).total_cmp(&size(one))));

    let only = [A, B].map(|side| {
        let own = &pairing.sides[side];
        let towers = own.sites().filter(|&site| pairing.other_cable(side, site).is_none());
        towers.filter_map(|tower| Some((own.site(tower).id.clone(), Service::of(own, tower)?))).collect()
    });
    Changes { alterations, moved: moves::moves(&pairing), only, shared_trench_metres, settings }
}

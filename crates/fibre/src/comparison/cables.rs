//! The loops and chains that are new, gone or changed. Each costs what its cable and equipment do.

use super::alteration::{Alteration, Subject};
use super::pairing::{A, B, Pairing, Side};
use super::trench::Overlay;
use super::words::length;
use crate::check::hundredths;
use crate::gis::length_of;
use crate::problem::Site;

/// A cable is as long as before within so many metres, and this share for coordinates that were rounded.
const SAME_METRES: f64 = 0.5;
const SAME_SHARE: f64 = 1e-4;

pub(super) fn alterations(pairing: &Pairing<'_>, overlay: &Overlay<'_>) -> Vec<Alteration> {
    let mut alterations = Vec::new();
    for (cable, &partner) in pairing.sides[B].partners.iter().enumerate() {
        match partner {
            Some(partner) => alterations.extend(changed(pairing, overlay, [partner, cable])),
            None => alterations.push(only_in(pairing, B, cable)),
        }
    }
    for (cable, partner) in pairing.sides[A].partners.iter().enumerate() {
        if partner.is_none() {
            alterations.push(only_in(pairing, A, cable));
        }
    }
    alterations
}

fn subject(side: &Side<'_>, cable: usize) -> Subject {
    if side.listed(cable).is_loop { Subject::Loop } else { Subject::Chain }
}

fn only_in(pairing: &Pairing<'_>, side: usize, cable: usize) -> Alteration {
    let own = &pairing.sides[side];
    let (saved, towers, ends) = (&own.design.cables[cable], own.towers(cable), own.ends_in_words(cable));
    let (named, metres) = (own.in_words(&towers), length_of(saved.line()));
    let fed = own.fed_hub(cable).map(|hub| own.site(hub).label()).unwrap_or_default();
    let what = match (saved.listed.is_loop, side) {
        (_, A) if !fed.is_empty() => format!("The trunk of {fed} ({}) is gone", pairing.number(A, cable)),
        _ if !fed.is_empty() => format!("A new trunk ({}) feeds {fed}", pairing.number(B, cable)),
        (true, A) => format!("The loop of {named} from {ends} ({}) is gone", pairing.number(A, cable)),
        (true, _) => format!("A new loop from {ends} ({}) serves {named}", pairing.number(B, cable)),
        (false, A) => format!("The chain of {named} off {ends} is gone"),
        (false, _) => format!("A new chain off {ends} serves {named}"),
    };
    let sign = if side == A { -1.0 } else { 1.0 };
    let mut alteration = Alteration {
        cable_metres: hundredths(sign * metres),
        sites: own.ids(&towers),
        ..Alteration::new(subject(own, cable), format!("{what}: {} of cable", length(metres)))
    };
    alteration.set_costs(saved.costs().map(|costs| costs.map(|cost| sign * cost)));
    alteration
}

/// None if the cable is as it was, whatever it costs now.
fn changed(pairing: &Pairing<'_>, overlay: &Overlay<'_>, cables: [usize; 2]) -> Option<Alteration> {
    let [old, new] = &pairing.sides;
    let [before, after] = [A, B].map(|side| &pairing.sides[side].design.cables[cables[side]]);
    let [lost, gained] = [A, B].map(|side| {
        let mut towers: Vec<Site> = pairing.sides[side].towers(cables[side]);
        towers.retain(|&tower| pairing.other_cable(side, tower) != Some(cables[1 - side]));
        towers
    });
    let metres = length_of(after.line());
    let more = metres - length_of(before.line());
    let is_as_long = more.abs() <= SAME_METRES + SAME_SHARE * metres;

    let mut facts = Vec::new();
    if !old.ends(cables[A]).keys().eq(new.ends(cables[B]).keys()) {
        let verb = if after.listed.is_loop { "runs" } else { "hangs" };
        facts.push(format!("{verb} from {} instead of {}", new.ends_in_words(cables[B]), old.ends_in_words(cables[A])));
    }
    if !gained.is_empty() {
        facts.push(format!("gains {}", new.in_words(&gained)));
    }
    if !lost.is_empty() {
        facts.push(format!("loses {}", old.in_words(&lost)));
    }
    if facts.is_empty() {
        if !is_same_order(pairing, cables) {
            facts.push("visits its towers in another order".into());
        } else if !is_as_long || !overlay.is_same_route(cables) {
            facts.push("is rerouted".into());
        }
    }
    let [was, is] = [before, after].map(|cable| cable.demand.unwrap_or(cable.listed.sites.len() - 1));
    if was != is && gained.is_empty() && lost.is_empty() && before.demand.or(after.demand).is_some() {
        facts.push(format!("has a demand of {is} instead of {was}"));
    }
    if let Some((was, is)) = before.fibres.zip(after.fibres).filter(|(was, is)| was != is) {
        facts.push(format!("has {is} fibres instead of {was}"));
    }
    if facts.is_empty() {
        return None;
    }

    let mut what = format!("{} {}", pairing.name(B, cables[B]).replacen("the", "The", 1), facts.join("; "));
    if !is_as_long {
        what += &format!(": {} {} cable", length(more.abs()), if more > 0.0 { "more" } else { "less" });
    }
    let mut alteration = Alteration {
        cable_metres: hundredths(more),
        sites: [new.ids(&new.towers(cables[B])), old.ids(&lost)].concat(),
        ..Alteration::new(subject(new, cables[B]), what)
    };
    let costs = before.costs().zip(after.costs());
    alteration.set_costs(costs.map(|(before, after)| std::array::from_fn(|part| after[part] - before[part])));
    Some(alteration)
}

/// A loop may be listed from either end.
fn is_same_order(pairing: &Pairing<'_>, cables: [usize; 2]) -> bool {
    let [before, after] = [A, B].map(|side| {
        let own = &pairing.sides[side];
        own.ids(&own.listed(cables[side]).stops())
    });
    before == after || before.iter().eq(after.iter().rev())
}

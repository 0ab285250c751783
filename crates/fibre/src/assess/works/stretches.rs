//! The trench by named street: in order along each cable, and in total.

use indexmap::{IndexMap, IndexSet};

use super::passage::{TrenchStatus, passages, trench_statuses};
use crate::assess::assessed::AssessedDesign;
use crate::check::same_drops;
use crate::gis::Position;
use crate::problem::{Map, Mills, Prices, Site};
use crate::streets::{Class, Duct};

/// A part of a cable's route that has one name, one price and one status.
pub(crate) struct Stretch {
    /// Its place among the design's cables.
    pub cable: usize,
    /// Along the cable's line, without slack.
    pub start_metres: f64,
    pub metres: f64,
    pub ends: [Position; 2],
    /// As [`StreetTable::label`](crate::streets::StreetTable::label) gives it. A drop has none.
    pub street: String,
    /// The site whose drop it is.
    pub site: Option<Site>,
    /// None where an earlier stretch has this trench, so that each metre is counted once.
    pub trench: Option<(Class, TrenchStatus)>,
    pub cost: Mills,
}

/// Cable by cable, from the hub or anchor on. A drop is listed only the first time that a cable takes it.
pub(crate) fn stretches(assessed: &AssessedDesign<'_>, prices: &Prices) -> Vec<Stretch> {
    let (ducts, table) = (assessed.ducts(), &assessed.map.streets);
    let (same, statuses) = (same_drops(ducts), trench_statuses(assessed.problem, prices, assessed.design));
    let (mut is_listed, mut all) = (vec![false; ducts.len()], Vec::<Stretch>::new());
    // Most steps are in the street of the step before.
    let (mut labelled, mut label) = (None, table.label(None));
    for (cable, own) in assessed.cables().enumerate() {
        let mut along = 0.0;
        for passage in own.legs.iter().flat_map(|leg| passages(ducts, leg)) {
            let (duct, number) = (passage.duct, passage.number as usize);
            let is_first = !std::mem::replace(&mut is_listed[same[number] as usize], true);
            let is_drop = duct.class == Class::Drop;
            if is_drop && !is_first {
                along += duct.metres;
                continue;
            }
            let site = (is_drop && (duct.ends[0] as usize) < assessed.problem.site_count()).then(|| Site(duct.ends[0]));
            let trench = is_first.then_some((duct.class, statuses[number]));
            let mut unpaid = if is_first { prices.trench_cost(duct) } else { 0 };
            let mut ahead: f64 = passage.steps().map(|step| step.metres()).sum();
            for step in passage.steps() {
                if labelled != step.street {
                    (labelled, label) = (step.street, table.label(step.street));
                }
                let (metres, street) = (step.metres(), if is_drop { "" } else { &*label });
                // A share of what is left, so that the steps add up to the bill's cost of the duct.
                let cost = (unpaid as f64 * (metres / ahead).clamp(0.0, 1.0)).round() as Mills;
                (unpaid, ahead) = (unpaid - cost, ahead - metres);
                match all.last_mut() {
                    Some(last)
                        if (last.cable, &*last.street, last.site, last.trench) == (cable, street, site, trench) =>
                    {
                        last.metres += metres;
                        last.cost += cost;
                        last.ends[1] = step.ends[1];
                    }
                    _ => {
                        let (street, ends) = (street.into(), step.ends);
                        all.push(Stretch { cable, start_metres: along, metres, ends, street, site, trench, cost });
                    }
                }
                along += metres;
            }
        }
    }
    all
}

/// All the trench under one name.
#[derive(Default)]
pub(crate) struct StreetTotal {
    pub street: String,
    pub new_metres: f64,
    pub existing_metres: f64,
    pub built_metres: f64,
    pub cost: Mills,
    /// Those that run in it, by their places among the design's cables.
    pub cables: Vec<usize>,
}

/// The named streets, the others, and all drops as one. Those with the most new trench come first.
pub(crate) fn street_totals(stretches: &[Stretch]) -> Vec<StreetTotal> {
    let mut totals = IndexMap::<&str, StreetTotal>::new();
    for stretch in stretches {
        let total = totals.entry(&stretch.street).or_default();
        match stretch.trench {
            Some((_, TrenchStatus::New)) => total.new_metres += stretch.metres,
            Some((_, TrenchStatus::Existing)) => total.existing_metres += stretch.metres,
            Some((_, TrenchStatus::Built)) => total.built_metres += stretch.metres,
            None => {}
        }
        total.cost += stretch.cost;
        if !stretch.street.is_empty() && total.cables.last() != Some(&stretch.cable) {
            total.cables.push(stretch.cable);
        }
    }
    let drops = totals.shift_remove("").map(|total| ("(drops)", total));
    totals.sort_by(|_, a, _, b| b.new_metres.total_cmp(&a.new_metres));
    totals.sort_by_key(|street, _| street.starts_with('('));
    totals.into_iter().chain(drops).map(|(street, total)| StreetTotal { street: street.into(), ..total }).collect()
}

/// The names of the streets that a duct runs along, in its order. It is empty for a drop, and where they have none.
pub(crate) fn duct_name(map: &Map, duct: &Duct) -> String {
    let mut streets: Vec<_> = duct.streets.iter().flatten().filter(|_| duct.class != Class::Drop).collect();
    streets.dedup();
    let names: IndexSet<String> = streets.into_iter().filter_map(|&street| map.streets.name(street)).collect();
    Vec::from_iter(names).join("; ")
}

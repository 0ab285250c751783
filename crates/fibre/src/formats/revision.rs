//! An earlier design becomes the one that a problem revises.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::salvage::Salvage;
use super::saved::design_in;
use crate::error::Error;
use crate::export::{Label, saved_file};
use crate::gis::{is_layer, read_metadata};
use crate::problem::{Mills, Problem, Revision, to_mills};
use crate::source::Source;
use crate::table::some_of;

/// A tower that moves to another loop is charged this share of the earlier trench's cost for each tower. More moves
/// fewer, and leaves the revision dearer than a fresh design.
const MOVE_CHARGE: f64 = 0.08;
/// A metre of cable that is routed anew is charged this share of the price of an average metre of that trench.
const METRE_CHARGE: f64 = 0.005;
/// So is a metre of trench that it did not have, by this share.
const TRENCH_CHARGE: f64 = 0.03;

/// A folder stands for the design in it that has the problem's name, or else for its only one.
pub(crate) fn design_to_revise(problem: &Problem, source: &Source) -> Result<Source, Error> {
    if !source.is_dir() {
        return Ok(source.clone());
    }
    let named = ["geojson", "gpkg", "txt"].into_iter().find_map(|ending| saved_file(source, &problem.name, ending));
    Ok(named.map_or_else(|| design_in(source), Ok)?.into())
}

/// The problem must have its locks and its reviewer's words already.
pub(crate) fn with_revision(
    mut problem: Problem,
    file: &Source,
    salvage: Salvage,
    warnings: &mut Vec<String>,
) -> Problem {
    let (mut ducts, mut bereft_loops) = (FxHashMap::<u32, Vec<u32>>::default(), BTreeSet::new());
    for remnant in &salvage.remnants {
        let [number, _] = remnant.cable.name.expect("the lineage has named it");
        ducts.entry(number).or_default().extend(&remnant.ducts);
        if !remnant.lost.is_empty() {
            bereft_loops.insert(number);
        }
    }
    for own in ducts.values_mut() {
        own.sort_unstable();
        own.dedup();
    }
    let (design, mut trench, mut metres) = (salvage.design(&problem), 0.0, 0.0);
    if let Some((prices, graph)) = problem.prices().zip(problem.graph()) {
        for duct in ducts.values().flatten().collect::<BTreeSet<_>>().into_iter().map(|&duct| &graph.all[duct as usize])
        {
            // Existing ducts cost nothing, yet a change in them is a change.
            trench += prices.trench_cost(duct).max(to_mills(duct.metres * prices.default)) as f64;
            metres += duct.metres;
        }
    }
    let Salvage { mut lineage, gone, .. } = salvage;
    lineage.put = problem.review.pins.iter().filter_map(|pin| Some((pin.tower, pin.number?))).collect();
    if !gone.is_empty() {
        warnings.push(format!("dropped from the revised design, since they are no longer sites: {}", some_of(&gone)));
    }
    let earlier = || problem.towers().filter_map(|tower| Some((tower, lineage.loop_of(tower)?)));
    let label = if is_layer(file) { read_metadata(file).and_then(|text| Label::parse(&text)) } else { None };
    let revision = Revision {
        bereft: earlier().filter(|(_, number)| bereft_loops.contains(number)).map(|(tower, _)| tower).collect(),
        made_with: label.map(|label| label.made_with),
        per_move: (MOVE_CHARGE * trench / earlier().count().max(1) as f64) as Mills,
        per_metre: METRE_CHARGE * trench / f64::max(metres, 1.0),
        per_dug_metre: TRENCH_CHARGE * trench / f64::max(metres, 1.0),
        design,
        ducts,
        gone,
    };
    (problem.revision, problem.lineage) = (Some(revision.into()), lineage.into());
    problem
}

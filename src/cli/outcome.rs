//! How `design`, `prove` and `check` put a design and its bound into words.

use crate::fibre::{self, Bill, Cost, Exposure, Instance, Optical, Outcome, Protection, Quantities, RuleSet};
use serde_json::json;

use super::output::counted;
use super::settings::with_flags;

/// What [`Outcome::routed_paths`] holds.
fn routed_files(instance: &Instance) -> impl Iterator<Item = &'static str> {
    let labels: &[&str] = if instance.is_graph() {
        &["trench"]
    } else {
        &["geojson", "geopackage", "materials", "cuts", "workbook", "splices", "kml", "ofds"]
    };
    labels.iter().copied()
}

/// How many exposed places of each list a summary names.
const NAMED_PLACES: usize = 3;

/// Under the 2018 rules a loop may pass several hubs, and no bound covers that.
pub fn is_for_one_hub_loops(instance: &Instance) -> bool {
    instance.rules.set == RuleSet::Contest2018
}

/// A bound, and what it says about a design of this cost, if it covers one.
pub fn standing(instance: &Instance, bound: Cost, cost: Option<Cost>) -> String {
    let scope = if is_for_one_hub_loops(instance) { " for one-hub loops" } else { "" };
    match cost {
        Some(cost) if cost <= bound => format!("{bound}{scope}: the design is proven optimal"),
        Some(cost) => format!("{bound}{scope}: the gap is at most {}", percent(fibre::gap(cost, bound))),
        None => format!("{bound}{scope}"),
    }
}

/// Rounded up, so that a gap is never understated.
pub fn percent(gap: f64) -> String {
    format!("{:.2}%", (gap * 1e4).ceil() / 100.0)
}

fn chains(outcome: &Outcome) -> usize {
    outcome.design.loops.iter().map(|ring| ring.chains.len()).sum()
}

/// The design's cost, if the bound covers it.
fn covered_cost(instance: &Instance, outcome: &Outcome) -> Option<Cost> {
    fibre::bound_covers(instance, &outcome.design, outcome.routes.as_ref()).then_some(outcome.cost)
}

/// For distances that were scaled.
pub fn in_own_unit(instance: &Instance, cost: Cost) -> Option<String> {
    let (cost, scale) = (instance.unscaled(cost)?, instance.scale());
    Some(format!("that is {cost} in the input's unit, at a scale of {scale}"))
}

/// How full the cables are, where towers have demands.
fn loads(instance: &Instance, outcome: &Outcome) -> String {
    let load = |towers: &[fibre::Site]| towers.iter().map(|&tower| instance.demand(tower)).sum::<usize>();
    let (loops, rules) = (&outcome.design.loops, instance.rules);
    let ring = loops.iter().map(|ring| load(&ring.towers)).max().unwrap_or(0);
    let chain = loops.iter().flat_map(|ring| &ring.chains).map(|chain| load(&chain.towers)).max();
    format!(
        "  demand {} in {}; the fullest loop holds {ring} of {}{}\n",
        instance.total_demand(),
        towers(instance.towers().count()),
        rules.max_loop,
        chain.map(|chain| format!(", and the fullest chain {chain} of {}", rules.max_chain)).unwrap_or_default()
    )
}

pub fn summary(instance: &Instance, outcome: &Outcome) -> String {
    let (name, cost, loops) = (&outcome.name, outcome.cost, outcome.design.loops.len());
    let mut text = format!("{name}: cost {cost}, loops {loops}, chains {}\n", chains(outcome));
    text.extend(in_own_unit(instance, cost).map(|line| format!("  {line}\n")));
    text.extend(instance.has_demands().then(|| loads(instance, outcome)));
    let (covered, is_build) = (covered_cost(instance, outcome), instance.prices().is_some());
    if is_build && covered.is_none() {
        text += "  how far this is from optimal is not known: no bound covers drawn drops or loops through two hubs\n";
    } else if let Some(bound) = outcome.lower_bound {
        text += &format!("  lower bound {}\n", standing(instance, bound, covered));
        if outcome.too_large_to_prove {
            text += "  the input is too large for the full method, so this is a weaker bound\n";
        }
    } else if is_build {
        text += "  how far this is from optimal is not known; `ringwright prove` finds out\n";
    }
    // A graph has neither metres nor places.
    text.extend(outcome.quantities.as_ref().filter(|_| !instance.is_graph()).map(quantities));
    let paths =
        [("design", &outcome.design_path), ("map", &outcome.page_path), ("certificate", &outcome.certificate_path)];
    let paths = paths.into_iter().filter_map(|(label, path)| Some((label, path.as_ref()?)));
    for (label, path) in paths.chain(routed_files(instance).zip(&outcome.routed_paths)) {
        text += &format!("  {label:<12}{}\n", path.display());
    }
    text.extend(outcome.solution_path.as_ref().map(|saved| match saved {
        Ok(path) => format!("  {:<12}{}\n", "solution", path.display()),
        Err(reason) => format!("  {reason}\n"),
    }));
    text
}

/// For a run that designed for least cable along streets.
pub fn pointer(instance: &Instance) -> Option<&'static str> {
    (instance.has_streets() && instance.prices().is_none()).then_some(
        "this is the least cable; for the least build cost, protected against cuts, add --prices or --max-outage\n",
    )
}

fn towers(count: usize) -> String {
    counted(count, "tower")
}

fn built(bill: &Bill, protection: &Protection, cable_metres: f64) -> String {
    let Bill { build_cost, trench_cost, cable_cost, equipment_cost, street_metres, drop_metres, .. } = bill;
    let total = format!("{build_cost} {}", bill.currency);
    let mut lines =
        vec![format!("{}: trench {trench_cost}, cable {cable_cost}, equipment {equipment_cost}", total.trim_end())];
    lines.extend(
        bill.example_prices
            .then(|| "the built-in prices are only examples; `ringwright prices` writes them out to edit".into()),
    );
    let phases = bill.built_cost.zip(bill.added_cost);
    lines.extend(phases.map(|(built, added)| format!("{built} was built before, and this phase adds {added}")));
    lines.push(format!(
        "{cable_metres:.0} m of cable in {street_metres:.0} m of street trench and {drop_metres:.0} m of drops"
    ));
    let existing = bill.existing_metres;
    lines.extend((existing > 0.0).then(|| format!("{existing:.0} m of that street trench is existing duct")));
    let Protection { worst_cut, worst_avoidable_cut, max_outage, .. } = protection;
    let limit = max_outage.map_or("no limit".into(), |limit| format!("limit {limit}"));
    lines.push(format!(
        "the worst avoidable cut disconnects {} ({limit}), and the worst in any street {worst_cut}",
        towers(*worst_avoidable_cut)
    ));
    for (title, places) in
        [("unavoidable cuts", &protection.unavoidable_cuts), ("loops' sides within 10 m", &protection.close_sides)]
    {
        lines.extend((!places.is_empty()).then(|| format!("still exposed, {title}: {}", places.len())));
        lines.extend(places.iter().take(NAMED_PLACES).map(|place| format!("  {}: {place}", towers(place.towers_cut))));
    }
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

pub fn quantities(quantities: &Quantities) -> String {
    amounts(quantities) + &quantities.optical.as_ref().and_then(reach).unwrap_or_default()
}

fn reach(optical: &Optical) -> Option<String> {
    let (metres, tower, loss) = (optical.longest_reach_metres, optical.farthest_tower.as_ref()?, optical.worst_loss_db);
    let budget = optical.loss_budget_db.map_or(String::new(), |budget| match optical.towers_over_budget {
        0 => format!(", within the budget of {budget} dB"),
        over => format!("; {} over the budget of {budget} dB, which --max-reach can prevent", towers(over)),
    });
    Some(format!("  the longest fibre is {metres:.0} m, to {tower}, and the worst loss {loss} dB{budget}\n"))
}

fn amounts(quantities: &Quantities) -> String {
    if let Some((bill, protection)) = quantities.bill.as_ref().zip(quantities.protection.as_ref()) {
        return built(bill, protection, quantities.cable_metres);
    }
    let exposure = |Exposure { worst_cut, unprotected_metres, exposed_loop_towers, .. }| {
        format!(
            "the worst cut disconnects {}; {exposed_loop_towers} towers on loops are exposed in \
             {unprotected_metres:.0} m of duct",
            towers(worst_cut)
        )
    };
    let Quantities { cable_metres, trench_metres, routed_cost, .. } = quantities;
    let mut text = format!(
        "  {cable_metres:.0} m of cable in {trench_metres:.0} m of trench\n  {}\n",
        exposure(quantities.exposure)
    );
    if let Some((extra, before)) = quantities.diverse_extra_cost.zip(quantities.exposure_without_diverse) {
        text += &format!(
            "  routing loops apart adds {extra:.0}, for a cost of {routed_cost:.0}; without it, {}\n",
            exposure(before)
        );
    }
    if let Some(extra) = quantities.locked_extra_cost {
        text += &format!("  keeping the locked lines adds {extra:.0}, for a cost of {routed_cost:.0}\n");
    }
    text
}

pub fn details(instance: &Instance, outcome: &Outcome) -> serde_json::Value {
    let mut details = json!({
        "name": outcome.name,
        "cost": outcome.cost,
        "scale": instance.scale(),
        "unscaled_cost": instance.unscaled(outcome.cost),
        "lower_bound": outcome.lower_bound,
        "gap": covered_cost(instance, outcome).zip(outcome.lower_bound).map(|(cost, bound)| fibre::gap(cost, bound)),
        "optimal": outcome.optimal,
        "one_hub_loops_only": is_for_one_hub_loops(instance),
        "too_large_to_prove": outcome.too_large_to_prove,
        "loops": outcome.design.loops.len(),
        "chains": chains(outcome),
        "design": outcome.design_path.as_ref().map(|path| path.to_string_lossy()),
        "solution": outcome.solution_path.iter().flatten().next().map(|path| path.to_string_lossy()),
        "page": outcome.page_path.as_ref().map(|path| path.to_string_lossy()),
        "certificate": outcome.certificate_path.as_ref().map(|path| path.to_string_lossy()),
        "quantities": outcome.quantities,
        "warnings": instance.warnings.iter().map(with_flags).collect::<Vec<_>>(),
    });
    if instance.has_demands() {
        details["demand"] = json!(instance.total_demand());
    }
    routed_files(instance)
        .zip(&outcome.routed_paths)
        .for_each(|(key, path)| details[key] = json!(path.to_string_lossy()));
    details
}

//! How `design`, `prove` and `check` put a design and its bound into words.

use super::output::counted;
use crate::fibre::{
    self, Assessment, Bill, Exposure, Instance, Optical, Outcome, Phase, Protection, Quantities, Revised,
};
use ringwright_base::table::some_of;

/// How many exposed places of each list a summary names.
const NAMED_PLACES: usize = 3;

/// The bound if there is one, and what it says about a valid design.
pub fn standing(assessment: &Assessment) -> Option<String> {
    if let Some(most) = assessment.value_bound {
        let gap = assessment.gap.map(|gap| format!(": the gap is at most {}", percent(gap))).unwrap_or_default();
        return Some(format!("no design within the budget serves a value above {most}{gap}"));
    }
    let bound = format!("lower bound {}", assessment.lower_bound?);
    let scope = if assessment.one_hub_loops_only { " for one-hub loops" } else { "" };
    Some(match assessment.gap {
        _ if assessment.optimal => format!("{bound}{scope}: the design is proven optimal"),
        Some(gap) => format!("{bound}{scope}: the gap is at most {}", percent(gap)),
        None => format!("{bound}{scope}"),
    })
}

/// Rounded up, so that a gap is never understated.
pub fn percent(gap: f64) -> String {
    format!("{:.2}%", (gap * 1e4).ceil() / 100.0)
}

/// For distances that were scaled.
pub fn in_own_unit(assessment: &Assessment) -> Option<String> {
    Some(format!("that is {} in the input's unit, at a scale of {}", assessment.unscaled_cost?, assessment.scale))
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

/// Whom it serves and from where, if the design chooses that.
pub fn choices(instance: &Instance, assessment: &Assessment) -> String {
    let mut text = String::new();
    if let Some((served, lost)) = assessment.value_served.zip(assessment.value_lost) {
        let (all, left) = (instance.towers().count(), &assessment.unserved);
        text += &format!("  it serves {} of {}", all - left.len(), towers(all));
        if let Some(budget) = instance.budget() {
            text += &format!(" within the budget of {budget}");
        }
        if served + lost != all as f64 || lost != left.len() as f64 {
            text += &format!(", which are worth {served}, and leaves out a value of {lost}");
        }
        text += &if left.is_empty() { "\n".into() } else { format!("\n  unserved: {}\n", some_of(left)) };
    }
    match &assessment.hubs_opened[..] {
        [] if instance.has_candidate_hubs() => text + "  it opens no new hub\n",
        [] => text,
        hubs => text + &format!("  it opens {}: {}\n", counted(hubs.len(), "new hub"), some_of(hubs)),
    }
}

fn revision(revised: &Revised) -> String {
    if revised.loops_changed.is_empty() {
        return "  the revision changes nothing\n".into();
    }
    let dug = revised.new_trench_metres.map(|metres| format!(", with {metres:.0} m of other trench"));
    let mut text = format!("  the revision changes {}{}\n", some_of(&revised.loops_changed), dug.unwrap_or_default());
    for (what, ids) in
        [("dropped", &revised.dropped), ("added", &revised.added), ("moved to another loop", &revised.moved)]
    {
        if !ids.is_empty() {
            text += &format!("    {what}: {}\n", some_of(ids));
        }
    }
    text
}

fn rollout(phases: &[Phase]) -> String {
    if phases.is_empty() {
        return "  no tower is served, so there is nothing to roll out\n".into();
    }
    let mut text = format!(
        "  {:>5} {:>12} {:>12} {:>7} {:>12} {:>10}\n",
        "phase", "added", "cost", "towers", "value", "worst dig"
    );
    for Phase { phase, added, cost, sites, value, worst_dig, .. } in phases {
        text += &format!("  {phase:>5} {added:>12} {cost:>12} {sites:>7} {value:>12} {worst_dig:>10}\n");
    }
    text
}

pub fn summary(outcome: &Outcome) -> String {
    let Outcome { instance, assessment, cost, .. } = outcome;
    let mut text =
        format!("{}: cost {cost}, loops {}, chains {}\n", instance.name, assessment.loops, assessment.chains);
    text.extend(in_own_unit(assessment).map(|line| format!("  {line}\n")));
    if instance.has_demands() {
        text += &loads(instance, outcome);
    }
    text += &choices(instance, assessment);
    text.extend(assessment.revision.as_ref().map(revision));
    if let Err(error) = outcome.ensure_valid() {
        text += &format!("  NOT VALID: {}\n", super::settings::with_flags(error));
    } else if assessment.bound_for_other_designs.is_some() {
        text += "  how far this is from optimal is not known: no bound covers drawn drops or loops through two hubs\n";
    } else if let Some(standing) = standing(assessment) {
        text += &format!("  {standing}\n");
        if outcome.too_large_to_prove {
            text += "  the input is too large for the full method, so this is a weaker bound\n";
        }
    } else if instance.is_build_cost() {
        text += "  how far this is from optimal is not known; `ringwright prove` finds out\n";
    }
    // A graph has neither metres nor places.
    text.extend(assessment.quantities.as_ref().filter(|_| !instance.is_graph()).map(quantities));
    text.extend(assessment.rollout.as_deref().map(rollout));
    let mut files: Vec<_> =
        outcome.files.iter().map(|(key, path)| (if *key == "page" { "map" } else { key }, path)).collect();
    files.sort_by_key(|(label, _)| !["design", "map", "certificate"].contains(label));
    for (label, path) in files {
        text += &format!("  {label:<12}{}\n", path.display());
    }
    text.extend(outcome.omissions.iter().map(|reason| format!("  {reason}\n")));
    text
}

/// For a run that designed for least cable along streets.
pub fn pointer(instance: &Instance) -> Option<&'static str> {
    (instance.has_streets() && !instance.is_build_cost()).then_some(
        "this is the least cable, with no protection; for the least build cost with protection, use --objective build\n",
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
    if bill.example_prices {
        lines.push("the built-in prices are only examples; `ringwright prices` writes them out to edit".into());
    }
    let phases = bill.built_cost.zip(bill.added_cost);
    lines.extend(phases.map(|(built, added)| format!("{built} was built before, and this phase adds {added}")));
    if !bill.extra_items.is_empty() {
        let phase = bill.added_grand_total.map(|added| format!(", and this phase's {added:.2}")).unwrap_or_default();
        lines.push(format!("with any joints and your own lines, the grand total is {:.2}{phase}", bill.grand_total));
    }
    lines.push(format!(
        "{cable_metres:.0} m of cable in {street_metres:.0} m of street trench and {drop_metres:.0} m of drops"
    ));
    let existing = bill.existing_metres;
    if existing > 0.0 {
        lines.push(format!("{existing:.0} m of that street trench is existing duct"));
    }
    lines.splice(..0, exposure(protection));
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

/// The true figures, and then the places that are over the limit, with why.
fn exposure(protection: &Protection) -> Vec<String> {
    let Protection { worst_dig, worst_hub_loss, max_outage, .. } = *protection;
    let limit = max_outage.map_or("no limit".into(), |limit| format!("limit {limit}"));
    let hub = protection.worst_hub.as_ref().map_or("a hub".into(), |hub| format!("hub {hub}"));
    let mut lines = vec![format!(
        "the worst dig disconnects {} ({limit}); the loss of {hub} disconnects {worst_hub_loss}",
        towers(worst_dig)
    )];
    for (title, places) in
        [("over the limit", &protection.over_limit), ("left out of the limit", &protection.unavoidable_cuts)]
    {
        let over: Vec<_> =
            places.iter().filter(|place| max_outage.is_some_and(|limit| place.towers_cut > limit)).collect();
        if !over.is_empty() {
            lines.push(format!("{title}: {}", counted(over.len(), "place")));
        }
        lines.extend(over.iter().take(NAMED_PLACES).map(|place| format!("  {} {place}", towers(place.towers_cut))));
    }
    lines
}

pub fn quantities(quantities: &Quantities) -> String {
    amounts(quantities) + &quantities.optical.as_ref().and_then(reach).unwrap_or_default()
}

fn reach(optical: &Optical) -> Option<String> {
    let (metres, tower, loss) = (optical.longest_reach_metres, optical.farthest_tower.as_ref()?, optical.worst_loss_db);
    let budget = optical.loss_budget_db.map_or(String::new(), |budget| match optical.towers_over_budget {
        0 => format!(", within the budget of {budget} dB"),
        over => format!("; {} over the budget of {budget} dB", towers(over)),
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
    let Quantities { cable_metres, trench_metres, .. } = quantities;
    let routed_cost = quantities.routed_cost.unwrap_or_default();
    let mut text = format!(
        "  {cable_metres:.0} m of cable in {trench_metres:.0} m of trench\n  {}\n",
        exposure(quantities.exposure.unwrap_or_default())
    );
    if let Some(extra) = quantities.locked_extra_cost {
        text += &format!("  keeping the locked lines adds {extra:.0}, for a cost of {routed_cost:.0}\n");
    }
    text
}

//! The figures at the head of a design's page: money first.

use super::words::{counted, length_unit, site_label};
use crate::assess::{AssessedDesign, Quantities};
use crate::check::{Bill, Optical};
use crate::page::{Figure, amount, grouped, measured};
use crate::problem::{Cost, Design, Problem, gap};

/// What the design costs, and how far that can be from the least.
pub(super) fn money(problem: &Problem, drawn: Option<&Quantities>, cost: Cost, bound: Option<Cost>) -> Vec<Figure> {
    let bill = drawn.and_then(|drawn| drawn.bill.as_ref());
    let (label, unit) = objective(problem);
    let apart = drawn.filter(|drawn| drawn.locked_extra_cost.is_some()).and_then(|drawn| drawn.routed_cost);
    let mut figures = match (bill, apart) {
        (Some(bill), _) if !problem.is_graph() => build_costs(bill),
        (_, Some(apart)) => vec![
            Figure::new(label, measured(apart, unit), "of the cables as drawn"),
            Figure::new("On the cheapest routes", measured(cost as f64, unit), ""),
        ],
        _ => {
            let unscaled = problem.unscaled(cost).map(|cost| format!("{cost} in the input's unit"));
            vec![Figure::new(label, measured(cost as f64, unit), unscaled.unwrap_or_default())]
        }
    };
    if let Some(bound) = bound {
        let gap = if bound >= cost {
            "optimal".into()
        } else {
            format!("≤ {:.2}%", (gap(cost, bound) * 1e4).ceil() / 100.0)
        };
        let scope = if problem.rules.hubs_anchor() { " with one-hub loops" } else { "" };
        let note = format!("no design{scope} can cost less than {}", measured(bound as f64, unit));
        figures.push(Figure::new("Proven gap", gap, note));
    } else if bill.is_some() {
        figures.push(Figure::new("Proven gap", "not known", "a cheaper design may exist"));
    }
    figures
}

/// What the run made least, and its unit.
pub(super) fn objective(problem: &Problem) -> (&'static str, &str) {
    match (problem.prices(), problem.map()) {
        (Some(_), _) if problem.is_graph() => ("Weight of the tree", ""),
        (Some(prices), _) => ("Build cost", &prices.currency),
        (None, Some(map)) if map.has_cost_rules() => ("Cost", ""),
        _ => ("Total cable", length_unit(problem)),
    }
}

fn build_costs(bill: &Bill) -> Vec<Figure> {
    let money = |cost: Cost| format!("{} {}", grouped(cost), bill.currency).trim_end().to_string();
    let caution = if bill.example_prices { "at example prices" } else { "" };
    match bill.added_cost.zip(bill.built_cost) {
        Some((added, built)) => vec![
            Figure::new("This phase", money(added), caution),
            Figure::new("Built before", money(built), "at today's prices"),
            Figure::new("Build cost", money(bill.build_cost), "of the whole network"),
        ],
        None => vec![Figure::new("Build cost", money(bill.build_cost), caution)],
    }
}

/// What the money buys.
pub(super) fn network(
    problem: &Problem,
    design: &Design,
    assessed: Option<&AssessedDesign<'_>>,
    names: &[String],
) -> Vec<Figure> {
    let in_use = design.loops.iter().flat_map(|ring| ring.towers.iter().chain([&ring.hub]).chain(&ring.end_hub));
    let in_use: std::collections::BTreeSet<_> = in_use.filter(|&&site| problem.is_hub(site)).collect();
    let hubs = format!("from {} of {}", grouped(in_use.len() as i64), counted(problem.hubs().count(), "hub"));
    // A figure of its own would not fit in the row.
    let demand =
        problem.has_demands().then(|| format!("with a demand of {}, ", grouped(problem.total_demand() as i64)));
    let chains = counted(design.loops.iter().map(|ring| ring.chains.len()).sum(), "chain");
    let mut figures = vec![
        Figure::new("Towers", grouped(problem.towers().count() as i64), demand.unwrap_or_default() + &hubs),
        Figure::new("Loops", grouped(design.loops.len() as i64), format!("and {chains}")),
    ];
    let Some(drawn) = assessed.map(|assessed| &assessed.quantities) else { return figures };
    if !problem.is_graph() {
        let cable = format!("holding {} of cable", measured(drawn.cable_metres, "m"));
        figures.push(Figure::new("Trench", measured(drawn.trench_metres, "m"), cable));
    }
    match &drawn.protection {
        Some(protection) => {
            let limit = match protection.max_outage {
                None => "there is no limit".into(),
                Some(limit) if protection.worst_dig > limit && protection.over_limit.is_empty() => {
                    format!("at a place that the limit of {limit} leaves out")
                }
                Some(limit) => format!("the limit is {limit}"),
            };
            let hub = protection.worst_hub.as_ref().and_then(|id| problem.site(id));
            let hub =
                hub.map_or("any one may fail".into(), |hub| format!("if {} fails", site_label(problem, names, hub)));
            let worst =
                [("Worst dig", protection.worst_dig, limit), ("Worst loss of a hub", protection.worst_hub_loss, hub)];
            figures.splice(..0, worst.map(|(label, towers, note)| Figure::new(label, counted(towers, "tower"), note)));
        }
        None => figures.push(Figure::new("Worst cut", counted(drawn.worst_cut(), "tower"), "not counting drops")),
    }
    figures.extend(drawn.optical.iter().flat_map(|optical| reach(problem, optical, names)));
    figures
}

fn reach(problem: &Problem, optical: &Optical, names: &[String]) -> Vec<Figure> {
    let Some(farthest) = optical.farthest_tower.as_ref().and_then(|id| problem.site(id)) else { return Vec::new() };
    let limit = problem.constraints.max_reach.map(|limit| format!("; the limit is {}", measured(limit as f64, "m")));
    let whither = format!("to {}{}", site_label(problem, names, farthest), limit.unwrap_or_default());
    let budget = optical.loss_budget_db.map(|budget| match optical.towers_over_budget {
        0 => format!("within the budget of {}\u{a0}dB", amount(budget)),
        over => format!("{} over the budget of {}\u{a0}dB", counted(over, "tower"), amount(budget)),
    });
    vec![
        Figure::new("Longest fibre", measured(optical.longest_reach_metres, "m"), whither),
        Figure::new("Worst loss", format!("{}\u{a0}dB", amount(optical.worst_loss_db)), budget.unwrap_or_default()),
    ]
}

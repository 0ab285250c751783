//! The figures at the head of a design's page: money first.

use serde::Serialize;

use super::cuts::Place;
use super::tables::{is_cost_in_metres, with_cents};
use super::words::{length_unit, site_label};
use crate::assess::{AssessedDesign, Assessment, Quantities};
use crate::check::{Bill, Optical};
use crate::comparison::counted;
use crate::page::{Figure, amount, grouped, measured};
use crate::problem::{Cost, Design, Problem, Site};

/// What the design costs, and how far that can be from the least.
pub(super) fn money(problem: &Problem, assessment: &Assessment, is_over_limit: bool) -> Vec<Figure> {
    let (drawn, cost) = (assessment.quantities.as_ref(), assessment.cost.unwrap_or_default());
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
            let rounding = (unit == "m").then(|| "each link to the nearest metre".into());
            vec![Figure::new(label, measured(cost as f64, unit), unscaled.or(rounding).unwrap_or_default())]
        }
    };
    if let Some(budget) = problem.budget() {
        figures.push(Figure::new(
            "Budget",
            measured(budget as f64, unit),
            format!("{} is left", grouped(budget - cost)),
        ));
    }
    if let Some((served, lost)) = assessment.value_served.zip(assessment.value_lost) {
        figures.push(Figure::new("Value served", amount(served), format!("and {} left out", amount(lost))));
    }
    let percent = |gap: f64| format!("≤ {:.2}%", (gap * 1e4).ceil() / 100.0);
    let gap = assessment.gap.filter(|_| !is_over_limit).map(percent);
    if let Some((most, gap)) = assessment.value_bound.zip(gap.clone()) {
        let note = format!("no design within the budget serves more than {}", amount(most));
        figures.push(Figure::new("Proven gap", gap, note));
    } else if let Some((bound, gap)) = assessment.lower_bound.zip(gap) {
        let gap = if assessment.optimal { "optimal".into() } else { gap };
        let scope = if problem.rules.hubs_anchor() { " with one-hub loops" } else { "" };
        let with = if counts_value(problem) { ", with the value that it leaves out" } else { "" };
        let note = format!("no design{scope} can cost less than {}{with}", measured(bound as f64, unit));
        figures.push(Figure::new("Proven gap", gap, note));
    } else if bill.is_some() {
        let note =
            if problem.has_optional_sites() { "a better design may exist" } else { "a cheaper design may exist" };
        figures.push(Figure::new("Proven gap", "not known", note));
    }
    figures
}

/// Whether the run made least the cost and the value left out, together.
pub(super) fn counts_value(problem: &Problem) -> bool {
    problem.has_optional_sites() && problem.budget().is_none()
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
    let mut figures = match bill.added_cost.zip(bill.built_cost) {
        Some((added, built)) => vec![
            Figure::new("This phase", money(added), caution),
            Figure::new("Built before", money(built), "at today's prices"),
            Figure::new("Build cost", money(bill.build_cost), "of the whole network"),
        ],
        None => vec![Figure::new("Build cost", money(bill.build_cost), caution)],
    };
    if !bill.added_extra_items.as_ref().unwrap_or(&bill.extra_items).is_empty() {
        let total = format!("{} {}", with_cents(bill.added_grand_total.unwrap_or(bill.grand_total)), bill.currency);
        let note =
            if bill.added_cost.is_some() { "of this phase, with what comes on top" } else { "with what comes on top" };
        figures.insert(1, Figure::new("Grand total", total.trim_end(), note));
    }
    figures
}

/// Where on the map a figure leads.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Target {
    /// By its rank.
    Pin(usize),
    Site(usize),
}

/// What the money buys.
#[derive(Default)]
pub(super) struct Summary {
    pub figures: Vec<Figure>,
    /// One for each figure.
    pub targets: Vec<Option<Target>>,
}

fn at_site(site: Site) -> Target {
    Target::Site(site.index())
}

impl Summary {
    pub fn new(
        problem: &Problem,
        design: &Design,
        assessed: Option<&AssessedDesign<'_>>,
        names: &[String],
        places: &[Place],
    ) -> Summary {
        let mut summary = Summary::default();
        let Some(assessed) = assessed else {
            summary.add_counts(problem, design);
            return summary;
        };
        let drawn = &assessed.quantities;
        summary.add_outages(problem, drawn, names, places);
        summary.add_counts(problem, design);
        if !problem.is_graph() {
            let cable = format!("holding {} of cable", measured(drawn.cable_metres, "m"));
            let note = if is_cost_in_metres(assessed) { String::new() } else { cable };
            summary.add(Figure::new("Trench", measured(drawn.trench_metres, "m"), note), None);
        }
        if let Some(optical) = &drawn.optical {
            summary.add_reach(assessed, optical, names);
        }
        summary
    }

    fn add(&mut self, figure: Figure, target: Option<Target>) {
        self.figures.push(figure);
        self.targets.push(target);
    }

    fn add_counts(&mut self, problem: &Problem, design: &Design) {
        let in_use = design.loops.iter().flat_map(|ring| ring.towers.iter().chain([&ring.hub]).chain(&ring.end_hub));
        let in_use: std::collections::BTreeSet<_> = in_use.filter(|&&site| problem.is_hub(site)).collect();
        let hubs = format!("from {} of {}", grouped(in_use.len() as i64), counted(problem.hubs().count(), "hub"));
        // A figure of its own would not fit in the row.
        let (all, unserved) = (problem.towers().count(), design.unserved(problem));
        let load = problem.total_demand() - problem.load(&unserved);
        let demand = problem.has_demands().then(|| format!("with a demand of {}, ", grouped(load as i64)));
        let share = if problem.has_optional_sites() { format!(" of {}", grouped(all as i64)) } else { String::new() };
        let trunks = design.loops.iter().filter(|ring| ring.is_trunk(problem)).count();
        let fed = if trunks > 0 { format!(", besides {}", counted(trunks, "trunk")) } else { String::new() };
        let chains = counted(design.loops.iter().map(|ring| ring.chains.len()).sum(), "chain");
        self.add(
            Figure::new("Towers", grouped((all - unserved.len()) as i64) + &share, demand.unwrap_or_default() + &hubs),
            None,
        );
        self.add(
            Figure::new("Loops", grouped((design.loops.len() - trunks) as i64), format!("and {chains}{fed}")),
            None,
        );
    }

    fn add_outages(&mut self, problem: &Problem, drawn: &Quantities, names: &[String], places: &[Place]) {
        let (towers, pin) = (|count| counted(count, "tower"), |place: &Place| Target::Pin(place.rank));
        let worst = places.first().map(pin);
        let Some(protection) = &drawn.protection else {
            return self.add(Figure::new("Worst cut", towers(drawn.worst_cut()), "not counting drops"), worst);
        };
        let is_left_out = protection.worst_dig > protection.worst_avoidable_cut;
        match protection.max_outage {
            Some(limit) if protection.worst_dig > limit && is_left_out => {
                let note = format!("at a place that the limit of {limit} leaves out");
                self.add(Figure::new("Worst dig", towers(protection.worst_dig), note), worst);
                let figure = Figure::new(
                    "Worst avoidable dig",
                    towers(protection.worst_avoidable_cut),
                    format!("the limit is {limit}"),
                );
                self.add(figure, places.iter().find(|place| place.is_worst_avoidable).map(pin));
            }
            limit => {
                let note = limit.map_or("there is no limit".into(), |limit| format!("the limit is {limit}"));
                self.add(Figure::new("Worst dig", towers(protection.worst_dig), note), worst);
            }
        }
        let hub = protection.worst_hub.as_ref().and_then(|id| problem.site(id));
        let note = hub.map_or("any one may fail".into(), |hub| format!("if {} fails", site_label(problem, names, hub)));
        self.add(Figure::new("Worst loss of a hub", towers(protection.worst_hub_loss), note), hub.map(at_site));
        if let Some(downtime) = &drawn.downtime {
            let caution = if downtime.is_example { ", at example rates" } else { "" };
            let note = format!("a year; the mean is {:.1}{caution}", downtime.mean_minutes);
            let tower = downtime.worst_site.as_ref().and_then(|id| problem.site(id));
            let minutes = format!("{:.1}\u{a0}min", downtime.worst_minutes);
            self.add(Figure::new("Worst downtime", minutes, note), tower.map(at_site));
        }
    }

    fn add_reach(&mut self, assessed: &AssessedDesign<'_>, optical: &Optical, names: &[String]) {
        let problem = assessed.problem;
        let Some(farthest) = optical.farthest_tower.as_ref().and_then(|id| problem.site(id)) else { return };
        let limit =
            problem.constraints.max_reach.map(|limit| format!("; the limit is {}", measured(limit as f64, "m")));
        let whither = format!("to {}{}", site_label(problem, names, farthest), limit.unwrap_or_default());
        self.add(
            Figure::new("Longest fibre", measured(optical.longest_reach_metres, "m"), whither),
            Some(at_site(farthest)),
        );

        let budget = optical.loss_budget_db.map(|budget| match optical.towers_over_budget {
            0 => format!("within the budget of {}\u{a0}dB", amount(budget)),
            over => format!("{} over the budget of {}\u{a0}dB", counted(over, "tower"), amount(budget)),
        });
        let optics = problem.optics();
        let weakest = assessed.reaches.iter().find(|reach| optics.losses(reach).contains(&optical.worst_loss_db));
        let loss = format!("{}\u{a0}dB", amount(optical.worst_loss_db));
        self.add(
            Figure::new("Worst loss", loss, budget.unwrap_or_default()),
            weakest.map(|reach| at_site(reach.tower)),
        );
    }
}

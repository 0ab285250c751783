//! The workbook's first sheet, which is the one that is signed.

use std::ops::Range;

use serde_json::{Value, json};

use super::bill_sheet::{ADDED, BUILT, BillSheet, WHOLE};
use super::sheet::{Sheet, cell_name, sum_of};
use super::works::Works;
use crate::assess::AssessedDesign;
use crate::check::Bill;
use crate::page::plural;
use crate::problem::{Cable, MILLS, Mills, Prices};

const VALUE: usize = 1;

struct Summary<'a> {
    sheet: Sheet,
    bill: &'a BillSheet,
    currency: &'a str,
}

impl Summary<'_> {
    /// Nothing is added for a null.
    fn add(&mut self, label: &str, value: Value, unit: &str) {
        if !value.is_null() {
            self.sheet.rows.push(vec![json!(label), value, json!(unit)]);
        }
    }

    /// Above the next row.
    fn leave_room(&mut self) {
        self.sheet.tall_rows.push(self.sheet.rows.len());
    }

    /// The sum of some rows of the bill, in the cost of one of its phases.
    fn add_money(&mut self, label: &str, rows: Range<usize>, [_, cost]: [usize; 2]) {
        let row = self.sheet.rows.len();
        self.add(label, json!(0), self.currency);
        self.sheet.money_rows.push(row);
        let formula = match rows.len() {
            0 => return,
            1 => format!("Bill!{}", cell_name(rows.start, cost)),
            _ => sum_of("Bill!", rows.clone(), cost),
        };
        self.sheet.set_formula(row, VALUE, formula, self.bill.sheet.sum(rows, cost));
    }

    fn add_total(&mut self, label: &str, row: usize, phase: [usize; 2]) {
        self.sheet.bold_rows.push(self.sheet.rows.len());
        self.add_money(label, row..row + 1, phase);
    }

    fn add_costs(&mut self, priced: &Bill) {
        let BillSheet { parts, rounding, build_cost, grand_total, .. } = self.bill;
        for (label, rows) in ["Trench cost", "Cable cost", "Equipment cost"].into_iter().zip(parts) {
            self.add_money(label, rows.clone(), WHOLE);
        }
        self.add_money("Rounding", *rounding..rounding + 1, WHOLE);
        self.add_total(if grand_total.is_some() { "Build cost" } else { "Total cost" }, *build_cost, WHOLE);
        if let Some(last) = *grand_total {
            self.add_money("Joints and own lines", build_cost + 1..last, WHOLE);
            self.add_total("Grand total", last, WHOLE);
        }
        if priced.built_cost.is_some() {
            self.add_money("Built before", *build_cost..build_cost + 1, BUILT);
            self.add_total("This phase", *build_cost, ADDED);
            if let Some(last) = *grand_total {
                self.add_total("Grand total of this phase", last, ADDED);
            }
        }
    }

    fn add_network(&mut self, assessed: &AssessedDesign<'_>, prices: &Prices, priced: &Bill, works: &Works) {
        let problem = assessed.problem;
        let chains = assessed.cables().filter(|cable| cable.chain.is_some()).count();
        let (design, candidates) = (assessed.design, problem.choices.candidates.len());
        let (opened, unserved) = (design.hubs_opened(problem).len(), design.unserved(problem));
        let trunks = design.loops.iter().filter(|ring| ring.is_trunk(problem)).count();
        self.add("Hubs", json!(problem.hubs().count() - candidates + opened), "");
        self.add(
            "New hubs",
            json!((candidates > 0).then_some(opened)),
            &format!("of {candidates} candidate{}", plural(candidates)),
        );
        self.add("Towers", json!(problem.towers().count() - unserved.len()), "");
        if problem.has_optional_sites() {
            let (all, lost) = (problem.choices.values.iter().flatten().sum::<Mills>(), design.value_lost(problem));
            self.add("Unserved towers", json!(unserved.len()), "");
            self.add("Value served", json!((all - lost) as f64 / MILLS), "");
            self.add("Value left out", json!(lost as f64 / MILLS), "");
        }
        self.add("Budget", json!(problem.budget()), self.currency);
        self.add("Phases", json!(assessed.rollout.as_ref().map(|rollout| rollout.phases.len())), "");
        self.add("Demand", json!(problem.has_demands().then(|| problem.total_demand() - problem.load(&unserved))), "");
        self.add("Loops", json!(assessed.cables().count() - chains - trunks), "");
        self.add("Trunks", json!((trunks > 0).then_some(trunks)), "");
        self.add("Chains", json!(chains), "");
        self.add("Trench in streets", json!(priced.street_metres), "m");
        self.add("Trench in drops", json!(priced.drop_metres), "m");
        self.add("Cable, without slack", json!(assessed.quantities.cable_metres), "m");
        self.add("Spare fibres", json!((prices.spare_percent > 0).then_some(prices.spare_percent)), "% or more");
        self.add("Joints between drums", json!(prices.equipment.drum.map(|_| works.joints.features.len())), "");
        self.add("Crossings", json!(works.crossings.features.len()), "as far as the map shows them");
        self.add("x and y are in", json!(assessed.map.sites.own_system().map(|crs| crs.to_string())), "");
    }

    fn add_protection(&mut self, assessed: &AssessedDesign<'_>, prices: &Prices) {
        let (problem, quantities) = (assessed.problem, &assessed.quantities);
        if let Some(protection) = &quantities.protection {
            self.add("Worst dig", json!(protection.worst_dig), "towers");
            self.add("Worst avoidable dig", json!(protection.worst_avoidable_cut), "towers");
            self.add("Outage limit", protection.max_outage.map_or(json!("none"), Value::from), "towers");
            self.add("Separation", json!(protection.separation), "m");
            self.add("Worst loss of a hub", json!(protection.worst_hub_loss), "towers");
        }
        if let Some(downtime) = &quantities.downtime {
            let unit = if downtime.is_example { "minutes a year, at example rates" } else { "minutes a year" };
            self.add("Worst downtime", json!(downtime.worst_minutes), unit);
            self.add("Mean downtime", json!(downtime.mean_minutes), unit);
        }
        if let Some(optical) = &quantities.optical {
            self.add("Longest reach", json!(optical.longest_reach_metres), "m");
            self.add("Worst loss", json!(optical.worst_loss_db), "dB");
            self.add("Loss budget", json!(prices.optics.budget), "dB");
            self.add("Over the loss budget", json!(prices.optics.budget.map(|_| optical.towers_over_budget)), "towers");
        }
        let is_one_way = |cable: Cable<'_>| {
            cable.chain.is_some() && cable.towers.iter().any(|&tower| prices.fibres(problem.demand(tower)) == 1)
        };
        let one_way = "With one fibre, a tower on a chain is fed from side A only, and counts as lost to a dig there";
        self.add("Chains' protection", json!(assessed.cables().any(is_one_way).then_some(one_way)), "");
    }
}

pub(super) fn summary(assessed: &AssessedDesign<'_>, prices: &Prices, bill: &BillSheet, works: &Works) -> Sheet {
    let priced = assessed.quantities.bill.as_ref().expect("there are prices");
    let sheet = Sheet { is_list: false, is_form: true, ..Sheet::new("Summary", "item,value,unit", Vec::new()) };
    let mut summary = Summary { sheet, bill, currency: &priced.currency };
    let is_over = assessed.quantities.protection.as_ref().is_some_and(|protection| !protection.holds());
    let caution = "This is the nearest design found; it is over the outage limit";
    summary.add("Network", json!(assessed.problem.name), "");
    summary.add("Not valid", json!(is_over.then_some(caution)), "");
    summary.add("Prices", json!(priced.example_prices.then_some("The built-in prices are only examples")), "");
    summary.leave_room();
    summary.add_costs(priced);
    summary.leave_room();
    summary.add_network(assessed, prices, priced, works);
    summary.leave_room();
    summary.add_protection(assessed, prices);
    for role in ["Prepared by", "Checked by", "Approved by"] {
        summary.leave_room();
        summary.add(role, json!(""), "name, date and signature");
    }
    summary.sheet
}

//! The bill and the table of loops.

use super::words::{length_unit, site_label};
use crate::assess::{AssessedDesign, Quantities};
use crate::check::{Bill, BillItem};
use crate::comparison::with_unit;
use crate::page::{Row, Sheet, grouped, measured};
use crate::problem::{Cost, Design, Loop, Problem, to_cost, to_mills};

/// How many colours `network.css` has for loops. None is red, which is kept for cuts.
const LOOP_COLOURS: usize = 8;

/// Each with its title. With locks, this phase comes first.
pub(super) fn bills(bill: &Bill) -> Vec<(&'static str, Sheet)> {
    let mut bills = Vec::new();
    let mut add = |titles: [&'static str; 2], items, cost, extras: &[BillItem], total: f64| {
        bills.push((titles[0], priced(items, cost, &bill.currency)));
        if !extras.is_empty() {
            bills.push((titles[1], on_top(cost, extras, total, &bill.currency)));
        }
    };
    let mut titles = ["The bill", "On top of the bill"];
    if let Some((added, cost)) = bill.added_items.as_ref().zip(bill.added_cost) {
        let (extras, total) = (bill.added_extra_items.as_deref(), bill.added_grand_total);
        let own = ["The bill for this phase", "On top of this phase"];
        add(own, added, cost, extras.unwrap_or_default(), total.unwrap_or_default());
        titles = ["The bill for the whole network", "On top of the whole network"];
    }
    add(titles, &bill.items, bill.build_cost, &bill.extra_items, bill.grand_total);
    bills
}

/// `1,234.50`.
pub(super) fn with_cents(money: f64) -> String {
    let cents = (money.abs() * 100.0).round() as i64;
    format!("{}{}.{:02}", if money < 0.0 { "-" } else { "" }, grouped(cents / 100), cents % 100)
}

/// The joints and the planner's own lines, from the build cost to the grand total.
fn on_top(cost: Cost, extras: &[BillItem], total: f64, currency: &str) -> Sheet {
    let sum = |name: &str, money: f64| [name.into(), String::new(), String::new(), with_cents(money)];
    let row = |item: &BillItem| {
        let (quantity, price) = match item.unit {
            "%" => (format!("{}%", item.quantity), with_cents(item.price)),
            unit => (measured(item.quantity, if unit == "m" { "m" } else { "" }), item.price.to_string()),
        };
        [item.item.clone(), quantity, price, with_cents(item.cost)]
    };
    let rows = [sum("The bill", cost as f64)].into_iter().chain(extras.iter().map(row)).map(Row::new);
    Sheet::new(&["Item"], &["Quantity", "Unit price", &with_unit("Cost", currency)], rows)
        .with_total(sum("Grand total", total))
}

/// Rounds the running total, so that the rows add up to the whole.
fn priced(items: &[BillItem], total: Cost, currency: &str) -> Sheet {
    let (mut rows, mut sum, mut before) = (Vec::new(), 0, 0);
    for (count, item) in (1..).zip(items) {
        sum += to_mills(item.cost);
        let so_far = if count == items.len() { total } else { to_cost(sum) };
        let quantity = measured(item.quantity, if item.unit == "m" { "m" } else { "" });
        rows.push(Row::new([item.item.clone(), quantity, item.price.to_string(), grouped(so_far - before)]));
        before = so_far;
    }
    let total = ["Total".into(), String::new(), String::new(), grouped(total)];
    Sheet::new(&["Item"], &["Quantity", "Unit price", &with_unit("Cost", currency)], rows).with_total(total)
}

/// Whether the design's cost is its metres of cable, each link rounded. The page then gives no other figure for those.
pub(super) fn is_cost_in_metres(assessed: &AssessedDesign<'_>) -> bool {
    let Quantities { bill, locked_extra_cost, .. } = &assessed.quantities;
    bill.is_none() && locked_extra_cost.is_none() && !assessed.map.has_cost_rules()
}

pub(super) fn loops(
    problem: &Problem,
    design: &Design,
    assessed: Option<&AssessedDesign<'_>>,
    names: &[String],
) -> Sheet {
    let drawn = assessed.filter(|assessed| !is_cost_in_metres(assessed));
    let quantities = |ring: &Loop| {
        let [own, chained] = match drawn {
            Some(assessed) => {
                let chained: f64 = ring.chains.iter().map(|chain| assessed.metres(&chain.legs)).sum();
                [assessed.metres(&ring.legs), chained].map(|metres| metres.round() as Cost)
            }
            None => {
                let arcs = ring.chains.iter().flat_map(|chain| chain.arcs());
                [ring.length(problem), arcs.map(|(from, to)| problem.length(from, to)).sum()]
            }
        };
        let on_loop = ring.towers.iter().filter(|&&site| !problem.is_hub(site)).count();
        let hung = || ring.chains.iter().flat_map(|chain| &chain.towers);
        let [on_loop, on_chains, load, hung_load] =
            [on_loop, hung().count(), problem.load(&ring.towers), problem.load(hung())].map(|count| count as i64);
        [on_loop, on_chains, own, chained, own + chained, load, hung_load]
    };
    let shown: &[usize] = if problem.has_demands() { &[0, 1, 5, 6, 2, 3, 4] } else { &[0, 1, 2, 3, 4] };
    let cells = |quantities: [i64; 7]| shown.iter().map(move |&column| grouped(quantities[column]));
    let rows: Vec<[i64; 7]> = design.loops.iter().map(quantities).collect();
    let mut totals: [i64; 7] = std::array::from_fn(|column| rows.iter().map(|row| row[column]).sum());
    if let Some(assessed) = drawn {
        // The rows are rounded one by one, and the total must be the bill's.
        totals[4] = assessed.quantities.cable_metres.round() as i64;
        totals[2] = design.loops.iter().map(|ring| assessed.metres(&ring.legs)).sum::<f64>().round() as i64;
        totals[3] = (totals[4] - totals[2]).max(0);
    }
    let lasting = problem.lineage.names(design);
    let row = |(index, (ring, quantities)): (usize, (&Loop, [i64; 7]))| {
        let fed = ring.is_trunk(problem).then(|| ring.towers[0]);
        let hubs: Vec<String> =
            [ring.hub].into_iter().chain(fed).chain(ring.end_hub).map(|hub| site_label(problem, names, hub)).collect();
        let number = lasting.of_loop(index) as usize;
        let text = [format!("{} {number}", if fed.is_some() { "Trunk" } else { "Loop" }), hubs.join(" to ")];
        let row = Row::new(text.into_iter().chain(cells(quantities))).linked("loop", index + 1);
        Row { swatch: Some(format!("var(--series-{})", (number - 1) % LOOP_COLOURS)), ..row }
    };
    let lengths = ["Loop cable", "Chain cable", "All cable"].map(|heading| with_unit(heading, length_unit(problem)));
    let figures =
        ["Towers on it", "On its chains", &lengths[0], &lengths[1], &lengths[2], "Demand on it", "Chains' demand"];
    let figures: Vec<&str> = shown.iter().map(|&column| figures[column]).collect();
    Sheet::new(&["Loop", "Hub"], &figures, design.loops.iter().zip(rows).enumerate().map(row))
        .with_total(["All".into(), String::new()].into_iter().chain(cells(totals)))
}

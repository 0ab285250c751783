//! The bill and the table of loops.

use super::words::{length_unit, site_label, with_unit};
use crate::assess::AssessedDesign;
use crate::check::{Bill, BillItem};
use crate::page::{Row, Sheet, grouped, measured};
use crate::problem::{Cost, Design, Loop, Problem, to_cost, to_mills};

/// How many colours `network.css` has for loops. None is red, which is kept for cuts.
const LOOP_COLOURS: usize = 8;

/// Each with its title. With locks, this phase comes first.
pub(super) fn bills(bill: &Bill) -> Vec<(&'static str, Sheet)> {
    let sheet = |items: &[BillItem], total| priced(items, total, &bill.currency);
    match bill.added_items.as_ref().zip(bill.added_cost) {
        Some((added, cost)) => vec![
            ("The bill for this phase", sheet(added, cost)),
            ("The bill for the whole network", sheet(&bill.items, bill.build_cost)),
        ],
        None => vec![("The bill", sheet(&bill.items, bill.build_cost))],
    }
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

/// Whether the cables may lie elsewhere than on the cheapest routes, so that the problem's lengths do not hold.
fn is_as_drawn(assessed: &AssessedDesign<'_>) -> bool {
    let constraints = &assessed.problem.constraints;
    assessed.quantities.bill.is_some()
        || assessed.problem.locks.has_lines()
        || (constraints.max_loop_length.is_some() && assessed.map.has_cost_rules())
}

pub(super) fn loops(
    problem: &Problem,
    design: &Design,
    assessed: Option<&AssessedDesign<'_>>,
    names: &[String],
) -> Sheet {
    let drawn = assessed.filter(|assessed| is_as_drawn(assessed));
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
    let row = |(index, (ring, quantities)): (usize, (&Loop, [i64; 7]))| {
        let hubs: Vec<String> =
            [ring.hub].into_iter().chain(ring.end_hub).map(|hub| site_label(problem, names, hub)).collect();
        let text = [format!("Loop {}", index + 1), hubs.join(" to ")];
        let row = Row::new(text.into_iter().chain(cells(quantities))).linked("loop", index + 1);
        Row { swatch: Some(format!("var(--series-{})", index % LOOP_COLOURS)), ..row }
    };
    let lengths = ["Loop cable", "Chain cable", "All cable"].map(|heading| with_unit(heading, length_unit(problem)));
    let figures =
        ["Towers on it", "On its chains", &lengths[0], &lengths[1], &lengths[2], "Demand on it", "Chains' demand"];
    let figures: Vec<&str> = shown.iter().map(|&column| figures[column]).collect();
    Sheet::new(&["Loop", "Hub"], &figures, design.loops.iter().zip(rows).enumerate().map(row))
        .with_total(["All".into(), String::new()].into_iter().chain(cells(totals)))
}

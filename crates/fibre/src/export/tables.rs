//! The bill of materials and the single-cut report, as CSV.

use std::collections::BTreeMap;

use crate::assess::AssessedDesign;
use crate::gis::Layer;
use crate::problem::Site;
use crate::table::{cell_text, spreadsheet_text, to_csv};

pub(crate) fn materials_table(assessed: &AssessedDesign<'_>) -> String {
    let id = |site: Site| spreadsheet_text(&assessed.problem.id(site));
    let row = |cells: [&dyn ToString; 7]| cells.map(ToString::to_string).to_vec();
    let hubs = assessed.hub_uses().into_iter().filter(|hub| hub.price.is_none() || hub.is_opened);
    let (mut rows, mut ports) = (Vec::new(), hubs.map(|hub| (hub.site, 0)).collect::<BTreeMap<Site, usize>>());
    let unserved = assessed.design.unserved(assessed.problem);
    let mut loads = Vec::new();
    for (index, ring) in assessed.design.loops.iter().enumerate() {
        let number = assessed.names.of_loop(index);
        if !ring.towers.is_empty() {
            let (item, hub, towers) = if ring.is_trunk(assessed.problem) {
                ("trunk cable", ring.towers[0], 0)
            } else {
                ("loop cable", ring.hub, ring.towers.len())
            };
            rows.push(row([&item, &number, &id(hub), &"", &towers, &assessed.metres(&ring.legs), &"m"]));
            loads.push(Some(assessed.problem.load(&ring.towers)));
            for site in ring.arcs().flat_map(|(from, to)| [from, to]) {
                ports.entry(site).and_modify(|ports| *ports += 1);
            }
        }
        for chain in &ring.chains {
            rows.push(row([
                &"chain cable",
                &number,
                &id(ring.hub),
                &id(chain.anchor),
                &chain.towers.len(),
                &assessed.metres(&chain.legs),
                &"m",
            ]));
            loads.push(Some(assessed.problem.load(&chain.towers)));
            ports.entry(chain.anchor).and_modify(|ports| *ports += 1);
        }
    }
    rows.extend(ports.into_iter().map(|(hub, ports)| row([&"hub ports", &"", &id(hub), &"", &"", &ports, &"ports"])));
    loads.resize(rows.len(), None);
    loads.push(Some(assessed.problem.total_demand() - assessed.problem.load(&unserved)));
    rows.push(row([
        &"total cable",
        &"",
        &"",
        &"",
        &(assessed.problem.towers().count() - unserved.len()),
        &assessed.quantities.cable_metres,
        &"m",
    ]));
    rows.push(row([&"distinct trench", &"", &"", &"", &"", &assessed.quantities.trench_metres, &"m"]));
    if assessed.problem.has_optional_sites() {
        rows.push(row([&"unserved", &"", &"", &"", &unserved.len(), &"", &""]));
    }
    let header = ["item", "loop", "hub", "anchor", "towers", "quantity", "unit", "price", "cost", "currency"];
    // Demand comes last, so that the other columns are in the same places with and without it.
    let finish = |header: &[&str], mut rows: Vec<Vec<String>>| {
        let has_demands = assessed.problem.has_demands();
        for (number, row) in rows.iter_mut().enumerate().filter(|_| has_demands) {
            row.push(loads.get(number).copied().flatten().map(|load| load.to_string()).unwrap_or_default());
        }
        to_csv(header.iter().copied().chain(has_demands.then_some("demand")), rows)
    };
    let Some(bill) = &assessed.quantities.bill else { return finish(&header[..7], rows) };
    rows.iter_mut().for_each(|row| row.resize(header.len(), String::new()));
    let currency = spreadsheet_text(&bill.currency);
    let priced = |item: &str, cells: [&dyn ToString; 4]| {
        let start = [spreadsheet_text(item), String::new(), String::new(), String::new(), String::new()];
        start.into_iter().chain(cells.map(ToString::to_string)).chain([currency.clone()]).collect()
    };
    rows.extend(
        bill.items.iter().map(|item| priced(&item.item, [&item.quantity, &item.unit, &item.price, &item.cost])),
    );
    for (item, cost) in [
        ("built before", bill.built_cost),
        ("added in this phase", bill.added_cost),
        ("total cost", Some(bill.build_cost)),
    ] {
        rows.extend(cost.map(|cost| priced(item, [&"", &"", &"", &cost])));
    }
    for item in &bill.extra_items {
        rows.push(priced(&item.item, [&item.quantity, &item.unit, &item.price, &format!("{:.2}", item.cost)]));
    }
    for (item, total) in
        [("grand total", Some(bill.grand_total)), ("grand total of this phase", bill.added_grand_total)]
    {
        if let Some(total) = total.filter(|_| !bill.extra_items.is_empty()) {
            rows.push(priced(item, [&"", &"", &"", &format!("{total:.2}")]));
        }
    }
    if bill.example_prices {
        rows.push(priced("the built-in prices are only examples", [&""; 4]));
    }
    finish(&header, rows)
}

/// The layer of ducts, each with the positions of its ends.
pub(crate) fn cuts_table(assessed: &AssessedDesign<'_>, ducts: &Layer) -> String {
    let system = assessed.map.sites.own_system();
    // The ids of streets serve a GIS, and would only lengthen a table that people read.
    let columns = &ducts.columns[..ducts.columns.iter().take_while(|column| *column != "streets").count()];
    let row = |(shape, values): &(Vec<[f64; 2]>, Vec<serde_json::Value>)| {
        let ends = shape.first().into_iter().chain(shape.last()).flatten().map(f64::to_string);
        let own = system
            .into_iter()
            .flat_map(|crs| shape.first().into_iter().chain(shape.last()).map(|&end| crs.rounded(end)));
        let own = own.flat_map(|end| end.map(|end| end.map(|value| value.to_string())).unwrap_or_default());
        ends.chain(own).chain(values[..columns.len()].iter().map(|value| spreadsheet_text(&cell_text(value)))).collect()
    };
    let header = ["from_lon", "from_lat", "to_lon", "to_lat"]
        .into_iter()
        .chain(system.into_iter().flat_map(|_| ["from_x", "from_y", "to_x", "to_y"]))
        .chain(columns.iter().map(String::as_str));
    to_csv(header, ducts.features.iter().map(row))
}

//! The sheets of `NAME.xlsx`.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::layers::{distinct, first_of};
use super::sheet::{Sheet, workbook_bytes};
use super::splices::cable_name;
use crate::anytime::Provenance;
use crate::assess::{AssessedDesign, ExposedPlace};
use crate::check::{Bill, BillItem, CableCost, Dig, hundredths};
use crate::gis::{Layer, Position};
use crate::problem::{Cable, MILLS, Prices, Site, to_mills};
use crate::table::cell_text;

/// A longer schedule is only in `NAME.splices.csv`. As a sheet it would take longer to write than all the rest.
const LISTED_JOINTS: usize = 20_000;

pub(crate) fn workbook(
    assessed: &AssessedDesign<'_>,
    prices: &Prices,
    made_with: &Provenance,
    site_layer: &Layer,
    schedule: &Sheet,
) -> Result<Vec<u8>, rust_xlsxwriter::XlsxError> {
    let priced = assessed.quantities.bill.as_ref().expect("there are prices");
    let splices = if schedule.rows.len() <= LISTED_JOINTS {
        schedule.clone()
    } else {
        let note =
            format!("The schedule has {} rows, and is in {}.splices.csv", schedule.rows.len(), assessed.problem.name);
        Sheet { is_list: false, ..Sheet::new(schedule.name, "note", vec![vec![json!(note)]]) }
    };
    workbook_bytes(&[
        summary(assessed, prices, priced),
        bill(assessed, prices, priced),
        cables(assessed, prices),
        sites(assessed, prices, site_layer),
        cuts(assessed),
        splices,
        settings(made_with),
    ])
}

fn summary(assessed: &AssessedDesign<'_>, prices: &Prices, bill: &Bill) -> Sheet {
    let (problem, money) = (assessed.problem, &*bill.currency);
    let (protection, optical) = (assessed.quantities.protection.as_ref(), assessed.quantities.optical.as_ref());
    let chains = assessed.cables().filter(|cable| cable.chain.is_some()).count();
    let limit = protection.map(|protection| protection.max_outage.map_or(json!("none"), Value::from));
    let is_over = protection.is_some_and(|protection| !protection.holds());
    let system = assessed.map.sites.own_system();
    let is_one_way = |cable: Cable<'_>| {
        cable.chain.is_some() && cable.towers.iter().any(|&tower| prices.fibres(problem.demand(tower)) == 1)
    };
    let one_way = "With one fibre, a tower on a chain is fed from side A only, and counts as lost to a dig there";
    let rows = [
        ("Network", json!(problem.name), ""),
        ("Total cost", json!(bill.build_cost), money),
        ("Not valid", json!(is_over.then_some("This is the nearest design found; it is over the outage limit")), ""),
        ("Worst dig", json!(protection.map(|protection| protection.worst_dig)), "towers"),
        ("Worst loss of a hub", json!(protection.map(|protection| protection.worst_hub_loss)), "towers"),
        ("Prices", json!(bill.example_prices.then_some("The built-in prices are only examples")), ""),
        ("Trench cost", json!(bill.trench_cost), money),
        ("Cable cost", json!(bill.cable_cost), money),
        ("Equipment cost", json!(bill.equipment_cost), money),
        ("Built before", json!(bill.built_cost), money),
        ("This phase", json!(bill.added_cost), money),
        ("x and y are in", json!(system.map(|crs| crs.to_string())), ""),
        ("Hubs", json!(problem.hubs().count()), ""),
        ("Towers", json!(problem.towers().count()), ""),
        ("Demand", json!(problem.has_demands().then(|| problem.total_demand())), ""),
        ("Loops", json!(assessed.cables().count() - chains), ""),
        ("Chains", json!(chains), ""),
        ("Trench in streets", json!(bill.street_metres), "m"),
        ("Trench in drops", json!(bill.drop_metres), "m"),
        ("Cable, without slack", json!(assessed.quantities.cable_metres), "m"),
        ("Outage limit", json!(limit), "towers"),
        ("Separation", json!(protection.map(|protection| protection.separation)), "m"),
        ("Worst avoidable dig", json!(protection.map(|protection| protection.worst_avoidable_cut)), "towers"),
        ("Longest reach", json!(optical.map(|optical| optical.longest_reach_metres)), "m"),
        ("Worst loss", json!(optical.map(|optical| optical.worst_loss_db)), "dB"),
        ("Loss budget", json!(prices.optics.budget), "dB"),
        ("Over the loss budget", json!(prices.optics.budget.and(optical).map(|all| all.towers_over_budget)), "towers"),
        ("Chains' protection", json!(assessed.cables().any(is_one_way).then_some(one_way)), ""),
    ];
    let rows = rows.into_iter().filter(|row| !row.1.is_null());
    let rows = rows.map(|(label, value, unit)| vec![json!(label), value, json!(unit)]).collect();
    Sheet { is_list: false, total: Some(1), ..Sheet::new("Summary", "item,value,unit", rows) }
}

/// With locks, each item is also split into what was built and what this phase adds.
fn bill(assessed: &AssessedDesign<'_>, prices: &Prices, bill: &Bill) -> Sheet {
    let parts = Bill::with_unpriced(assessed.problem, prices, assessed.design);
    let mut items = indexmap::IndexMap::<&str, Vec<Value>>::new();
    // The columns of each part's quantity and cost.
    let places = [[1, 4], [6, 7], [8, 9]];
    let width = if parts.len() > 1 { 10 } else { 6 };
    for (part, [at_quantity, at_cost]) in parts.iter().zip(places) {
        for BillItem { item, quantity, unit, price, cost } in part {
            let blank = || [json!(item), json!(0), json!(unit), json!(price), json!(0), json!(bill.currency)];
            let row = items.entry(item).or_insert_with(|| blank().into());
            row.resize(width, json!(0));
            (row[at_quantity], row[at_cost]) = (json!(quantity), json!(cost));
        }
    }
    let [mut rounding, mut total] = ["rounding", "total"].map(|label| {
        let mut row = vec![Value::Null; width];
        (row[0], row[5]) = (json!(label), json!(bill.currency));
        row
    });
    let totals = [Some(bill.build_cost), bill.built_cost, bill.added_cost].into_iter().flatten();
    for ((part, [_, at_cost]), cost) in parts.iter().zip(places).zip(totals) {
        let rest = cost * MILLS as i64 - part.iter().map(|item| to_mills(item.cost)).sum::<i64>();
        (rounding[at_cost], total[at_cost]) = (json!(rest as f64 / MILLS), json!(cost));
    }
    let rows: Vec<_> = items.into_values().chain([rounding, total]).collect();
    let phases = if parts.len() > 1 { ",built_quantity,built_cost,added_quantity,added_cost" } else { "" };
    let columns = format!("item,quantity,unit,price,cost,currency{phases}");
    Sheet { is_list: false, total: Some(rows.len() - 1), ..Sheet::new("Bill", &columns, rows) }
}

fn cables(assessed: &AssessedDesign<'_>, prices: &Prices) -> Sheet {
    let (problem, locked) = (assessed.problem, assessed.problem.locks.towers());
    let row = |cable: Cable<'_>| {
        let own = CableCost::new(problem, prices, assessed.design, &cable);
        let demand = cable.served_demand(problem, assessed.design);
        let mut row = vec![
            json!(cable_name(cable.ring, cable.chain)),
            json!(if cable.chain.is_none() { "loop" } else { "chain" }),
            json!(problem.id(assessed.design.loops[cable.ring].hub)),
            json!(own.towers),
            json!(cable.served(problem, assessed.design).count()),
            json!(own.size.map(|size| size.fibres)),
            json!(prices.fibres(demand)),
            json!(assessed.metres(cable.legs)),
            json!(hundredths(own.metres)),
            json!(own.cable as f64 / MILLS),
            json!(own.equipment as f64 / MILLS),
            json!(cable.towers.iter().any(|tower| locked.contains(tower))),
            json!(cable.stops().into_iter().map(|site| problem.id(site)).collect::<Vec<_>>().join("; ")),
        ];
        row.splice(5..5, [json!(own.demand), json!(demand)].into_iter().filter(|_| problem.has_demands()));
        row
    };
    let demands = if problem.has_demands() { "demand,demand_served," } else { "" };
    let columns = format!(
        "cable,kind,hub,towers,towers_served,{demands}fibres,fibres_used,length_m,with_slack_m,cable_cost,\
         equipment_cost,locked,sites"
    );
    Sheet::new("Cables", &columns, assessed.cables().map(row).collect())
}

/// The layer's columns, which include the planner's own, and then the hub, cable and position of each site.
fn sites(assessed: &AssessedDesign<'_>, prices: &Prices, layer: &Layer) -> Sheet {
    let problem = assessed.problem;
    let cable_of =
        assessed.cables().flat_map(|cable| cable.towers.iter().map(move |&tower| (tower, (cable.ring, cable.chain))));
    let cable_of: FxHashMap<Site, (usize, Option<usize>)> = cable_of.collect();
    let row = |(site, (shape, values)): (Site, &(Vec<Position>, Vec<Value>))| {
        let cable = cable_of.get(&site).filter(|_| !problem.is_hub(site));
        let more = [
            json!(cable.and(prices.optics.budget)),
            json!(cable.map(|&(ring, _)| problem.id(assessed.design.loops[ring].hub))),
            json!(cable.map(|&(ring, chain)| cable_name(ring, chain))),
        ];
        values.iter().cloned().chain(more).chain(coordinates(assessed, shape[0])).collect()
    };
    let mut sheet = Sheet::new("Sites", "", problem.sites().zip(&layer.features).map(row).collect());
    let more = format!("budget_db,hub,cable,{}", coordinate_columns(assessed));
    sheet.columns = distinct(layer.columns.iter().map(String::as_str).chain(more.split(',')));
    sheet
}

fn coordinate_columns(assessed: &AssessedDesign<'_>) -> &'static str {
    assessed.map.sites.own_system().map_or("longitude,latitude", |_| "longitude,latitude,x,y")
}

/// Also in the planner's own system, if that is another.
fn coordinates(assessed: &AssessedDesign<'_>, position: Position) -> impl Iterator<Item = Value> {
    let own = assessed
        .map
        .sites
        .own_system()
        .map(|crs| crs.rounded(position).map_or_else(Default::default, |own| own.map(Value::from)));
    position.into_iter().map(Value::from).chain(own.into_iter().flatten())
}

/// The worst places for a dig.
fn cuts(assessed: &AssessedDesign<'_>) -> Sheet {
    let row = |dig: &Dig| {
        let place = ExposedPlace::new(assessed.problem, assessed.priced_graph()?, dig);
        let start = [json!(place.towers_cut), json!(place.kind), json!(place.metres)];
        let end =
            [first_of(&place.towers, place.towers_cut), place.kind.reason(place.site.as_deref())].map(Value::from);
        Some(start.into_iter().chain(coordinates(assessed, place.position)).chain(end).collect())
    };
    let columns = format!("towers_cut,kind,length_m,{},towers,why", coordinate_columns(assessed));
    Sheet::new("Cuts", &columns, assessed.places.iter().filter_map(row).collect())
}

/// One row for each value, so that prices stay numbers.
fn settings(made_with: &Provenance) -> Sheet {
    fn add(rows: &mut Vec<Vec<Value>>, name: String, value: &Value) {
        let is_pair = |item: &Value| item.as_array().is_some_and(|pair| pair.len() == 2);
        match value {
            Value::Object(members) => members.iter().for_each(|(key, value)| add(rows, format!("{name}.{key}"), value)),
            // The price book's rules and sizes, in order. A rule without a price forbids.
            Value::Array(items) if !items.is_empty() && items.iter().all(is_pair) => {
                rows.extend(items.iter().map(|pair| {
                    let price = if pair[1].is_null() { json!("forbidden") } else { pair[1].clone() };
                    vec![json!(format!("{name}.{}", cell_text(&pair[0]))), price]
                }))
            }
            Value::Null => {}
            _ => rows.push(vec![json!(name), value.clone()]),
        }
    }
    let mut rows = Vec::new();
    made_with.settings.iter().for_each(|(name, value)| add(&mut rows, name.clone(), value));
    rows.extend(made_with.inputs.iter().map(|(name, digest)| vec![json!(format!("digest.{name}")), json!(digest)]));
    Sheet::new("Settings", "setting,value", rows)
}

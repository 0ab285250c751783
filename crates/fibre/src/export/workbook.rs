//! The sheets of `NAME.xlsx`.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::layers::{distinct, first_of};
use super::sheet::Sheet;
use super::splices::cable_name;
use crate::anytime::Provenance;
use crate::build::{ExposedPlace, Hazard, RoutedDesign};
use crate::check::{Bill, BillItem, CableCost, Cut, hundredths, middle};
use crate::gis::{Layer, Position};
use crate::model::{Laid, MILLS, Prices, Routes, Site, to_mills};
use crate::table::cell_text;

/// How many of the worst cuts are listed, and how many towers each names. `NAME.cuts.csv` has them all.
const LISTED_CUTS: usize = 200;
const NAMED_TOWERS: usize = 10;
/// A longer schedule is only in `NAME.splices.csv`. As a sheet it would take longer to write than all the rest.
const LISTED_JOINTS: usize = 20_000;

pub(super) fn sheets(
    build: &RoutedDesign<'_>,
    prices: &Prices,
    made_with: &Provenance,
    site_layer: &Layer,
    schedule: &Sheet,
) -> Vec<Sheet> {
    let routes = Routes { graph: build.graph.clone().expect("prices need streets"), loops: build.loops.clone() };
    let priced = build.quantities.bill.as_ref().expect("there are prices");
    let splices = if schedule.rows.len() <= LISTED_JOINTS {
        schedule.clone()
    } else {
        let note =
            format!("The schedule has {} rows, and is in {}.splices.csv", schedule.rows.len(), build.instance.name);
        Sheet { is_list: false, ..Sheet::new(schedule.name, "note", vec![vec![json!(note)]]) }
    };
    vec![
        summary(build, prices, priced),
        bill(build, prices, &routes, priced),
        cables(build, prices),
        sites(build, prices, site_layer),
        cuts(build, &routes),
        splices,
        settings(made_with),
    ]
}

fn summary(build: &RoutedDesign<'_>, prices: &Prices, bill: &Bill) -> Sheet {
    let (instance, money) = (build.instance, &*bill.currency);
    let (protection, optical) = (build.quantities.protection.as_ref(), build.quantities.optical.as_ref());
    let chains = build.cables().filter(|laid| laid.chain.is_some()).count();
    let limit = protection.map(|protection| protection.max_outage.map_or(json!("none"), Value::from));
    let unavoidable = protection.map(|all| all.unavoidable_cuts.first().map_or(0, |place| place.towers_cut));
    let system = build.map.sites.own_system();
    let is_one_way = |laid: Laid<'_>| {
        laid.chain.is_some() && laid.towers.iter().any(|&tower| prices.fibres(instance.demand(tower)) == 1)
    };
    let one_way = "With one fibre, a tower on a chain is fed from side A only, and must be respliced after a cut there";
    let rows = [
        ("Network", json!(instance.name), ""),
        ("Total cost", json!(bill.build_cost), money),
        ("Prices", json!(bill.example_prices.then_some("The built-in prices are only examples")), ""),
        ("Trench cost", json!(bill.trench_cost), money),
        ("Cable cost", json!(bill.cable_cost), money),
        ("Equipment cost", json!(bill.equipment_cost), money),
        ("Built before", json!(bill.built_cost), money),
        ("This phase", json!(bill.added_cost), money),
        ("x and y are in", json!(system.map(|crs| crs.to_string())), ""),
        ("Hubs", json!(instance.hubs().count()), ""),
        ("Towers", json!(instance.towers().count()), ""),
        ("Demand", json!(instance.has_demands().then(|| instance.total_demand())), ""),
        ("Loops", json!(build.cables().count() - chains), ""),
        ("Chains", json!(chains), ""),
        ("Trench in streets", json!(bill.street_metres), "m"),
        ("Trench in drops", json!(bill.drop_metres), "m"),
        ("Cable, without slack", json!(build.quantities.cable_metres), "m"),
        ("Outage limit", json!(limit), "towers"),
        ("Worst avoidable cut", json!(protection.map(|protection| protection.worst_avoidable_cut)), "towers"),
        ("Worst unavoidable cut", json!(unavoidable), "towers"),
        ("Longest reach", json!(optical.map(|optical| optical.longest_reach_metres)), "m"),
        ("Worst loss", json!(optical.map(|optical| optical.worst_loss_db)), "dB"),
        ("Loss budget", json!(prices.optics.budget), "dB"),
        ("Over the loss budget", json!(prices.optics.budget.and(optical).map(|all| all.towers_over_budget)), "towers"),
        ("Chains' protection", json!(build.cables().any(is_one_way).then_some(one_way)), ""),
    ];
    let rows = rows.into_iter().filter(|row| !row.1.is_null());
    let rows = rows.map(|(label, value, unit)| vec![json!(label), value, json!(unit)]).collect();
    Sheet { is_list: false, total: Some(1), ..Sheet::new("Summary", "item,value,unit", rows) }
}

/// With locks, each item is also split into what was built and what this phase adds.
fn bill(build: &RoutedDesign<'_>, prices: &Prices, routes: &Routes, bill: &Bill) -> Sheet {
    let parts = Bill::with_unpriced(build.instance, prices, build.design, routes);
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

fn cables(build: &RoutedDesign<'_>, prices: &Prices) -> Sheet {
    let (instance, locked) = (build.instance, build.instance.constraints.locked_towers());
    let row = |laid: Laid<'_>| {
        let own = CableCost::new(instance, prices, &build.ducts, build.design, &laid);
        let demand = laid.served_demand(instance, build.design);
        let mut row = vec![
            json!(cable_name(laid.ring, laid.chain)),
            json!(if laid.chain.is_none() { "loop" } else { "chain" }),
            json!(instance.id(build.design.loops[laid.ring].hub)),
            json!(own.towers),
            json!(laid.served(instance, build.design).count()),
            json!(own.size.map(|size| size.fibres)),
            json!(prices.fibres(demand)),
            json!(build.metres(laid.legs)),
            json!(hundredths(own.metres)),
            json!(own.cable as f64 / MILLS),
            json!(own.equipment as f64 / MILLS),
            json!(laid.towers.iter().any(|tower| locked.contains(tower))),
            json!(laid.stops().into_iter().map(|site| instance.id(site)).collect::<Vec<_>>().join("; ")),
        ];
        row.splice(5..5, [json!(own.demand), json!(demand)].into_iter().filter(|_| instance.has_demands()));
        row
    };
    let demands = if instance.has_demands() { "demand,demand_served," } else { "" };
    let columns = format!(
        "cable,kind,hub,towers,towers_served,{demands}fibres,fibres_used,length_m,with_slack_m,cable_cost,\
         equipment_cost,locked,sites"
    );
    Sheet::new("Cables", &columns, build.cables().map(row).collect())
}

/// The layer's columns, which include the planner's own, and then the hub, cable and position of each site.
fn sites(build: &RoutedDesign<'_>, prices: &Prices, layer: &Layer) -> Sheet {
    let instance = build.instance;
    let cable_of =
        build.cables().flat_map(|laid| laid.towers.iter().map(move |&tower| (tower, (laid.ring, laid.chain))));
    let cable_of: FxHashMap<Site, (usize, Option<usize>)> = cable_of.collect();
    let row = |(site, (shape, values)): (Site, &(Vec<Position>, Vec<Value>))| {
        let cable = cable_of.get(&site).filter(|_| !instance.is_hub(site));
        let more = [
            json!(cable.and(prices.optics.budget)),
            json!(cable.map(|&(ring, _)| instance.id(build.design.loops[ring].hub))),
            json!(cable.map(|&(ring, chain)| cable_name(ring, chain))),
        ];
        values.iter().cloned().chain(more).chain(coordinates(build, shape[0])).collect()
    };
    let mut sheet = Sheet::new("Sites", "", instance.sites().zip(&layer.features).map(row).collect());
    let more = format!("budget_db,hub,cable,{}", coordinate_columns(build));
    sheet.columns = distinct(layer.columns.iter().map(String::as_str).chain(more.split(',')));
    sheet
}

fn coordinate_columns(build: &RoutedDesign<'_>) -> &'static str {
    build.map.sites.own_system().map_or("longitude,latitude", |_| "longitude,latitude,x,y")
}

/// Also in the planner's own system, if that is another.
fn coordinates(build: &RoutedDesign<'_>, position: Position) -> impl Iterator<Item = Value> {
    let own = build
        .map
        .sites
        .own_system()
        .map(|crs| crs.rounded(position).map_or_else(Default::default, |own| own.map(Value::from)));
    position.into_iter().map(Value::from).chain(own.into_iter().flatten())
}

/// The towers that a cut disconnects, and why it cannot be avoided.
type Loss<'a> = (&'a [Site], Option<Hazard>);

/// A long stretch is many ducts with the same towers behind them, and counts as one cut.
fn cuts(build: &RoutedDesign<'_>, routes: &Routes) -> Sheet {
    let instance = build.instance;
    let mut worst: Vec<&Cut> = build.cuts.iter().filter(|cut| !cut.towers.is_empty()).collect();
    worst.sort_by_key(|cut| std::cmp::Reverse(cut.towers.len()));
    let mut stretches = indexmap::IndexMap::<Loss<'_>, (f64, u32)>::new();
    for cut in worst {
        let key = (&cut.towers[..], Hazard::of(instance, &routes.graph, cut.duct));
        if stretches.len() < LISTED_CUTS || stretches.contains_key(&key) {
            stretches.entry(key).or_insert((0.0, cut.duct)).0 += build.ducts[cut.duct as usize].metres;
        }
    }
    let row = |kind: Value, lost: usize, metres: f64, position, named: &[String]| {
        let start = [json!(lost), kind, json!(hundredths(metres))].into_iter().chain(coordinates(build, position));
        start.chain([json!(first_of(named, lost))]).collect::<Vec<Value>>()
    };
    let stretch = |((towers, hazard), (metres, duct)): (Loss<'_>, (f64, u32))| {
        let named: Vec<String> = towers.iter().take(NAMED_TOWERS).map(|&tower| instance.id(tower)).collect();
        let kind = hazard.map_or(json!("avoidable"), |hazard| json!(hazard));
        row(kind, towers.len(), metres, middle(&build.ducts[duct as usize]), &named)
    };
    let close = build.quantities.protection.iter().flat_map(|all| all.close_sides.iter().take(LISTED_CUTS));
    let place =
        |place: &ExposedPlace| row(json!(place.kind), place.towers_cut, place.metres, place.position, &place.towers);
    let mut rows: Vec<Vec<Value>> = stretches.into_iter().map(stretch).chain(close.map(place)).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row[0].as_u64()));
    Sheet::new("Cuts", &format!("towers_cut,kind,length_m,{},towers", coordinate_columns(build)), rows)
}

/// One row for each value, so that prices stay numbers.
fn settings(made_with: &Provenance) -> Sheet {
    fn add(rows: &mut Vec<Vec<Value>>, name: String, value: &Value) {
        let is_pair = |item: &Value| item.as_array().is_some_and(|pair| pair.len() == 2);
        match value {
            Value::Object(members) => members.iter().for_each(|(key, value)| add(rows, format!("{name}.{key}"), value)),
            // The price book's rules and sizes, in order. A rule without a price forbids.
            Value::Array(items) if items.iter().all(is_pair) => rows.extend(items.iter().map(|pair| {
                let price = if pair[1].is_null() { json!("forbidden") } else { pair[1].clone() };
                vec![json!(format!("{name}.{}", cell_text(&pair[0]))), price]
            })),
            Value::Null => {}
            _ => rows.push(vec![json!(name), value.clone()]),
        }
    }
    let mut rows = Vec::new();
    made_with.settings.iter().for_each(|(name, value)| add(&mut rows, name.clone(), value));
    rows.extend(made_with.inputs.iter().map(|(name, digest)| vec![json!(format!("digest.{name}")), json!(digest)]));
    Sheet::new("Settings", "setting,value", rows)
}

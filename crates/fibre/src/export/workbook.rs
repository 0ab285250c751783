//! The sheets of `NAME.xlsx`.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::bill_sheet::bill_sheet;
use super::layers::{digs_layer, distinct};
use super::sheet::{Sheet, sum_of, workbook_bytes};
use super::summary::summary;
use super::works::{Works, coordinate_columns, coordinates, listed, money, sheet_of_points, text_cell};
use crate::anytime::Provenance;
use crate::assess::AssessedDesign;
use crate::assess::works::{StreetTotal, street_totals};
use crate::check::{CableCost, hundredths};
use crate::gis::{Layer, Position};
use crate::problem::{Cable, Prices, Site};
use crate::table::cell_text;

/// A longer schedule is only in its own file. As a sheet it would take longer to write than all the rest.
const LISTED_ROWS: usize = 20_000;

pub(crate) fn workbook(
    assessed: &AssessedDesign<'_>,
    prices: &Prices,
    made_with: &Provenance,
    site_layer: &Layer,
    works: &Works,
    [routes, splices]: [&Sheet; 2],
) -> Result<Vec<u8>, rust_xlsxwriter::XlsxError> {
    let bill = bill_sheet(assessed, prices, assessed.quantities.bill.as_ref().expect("there are prices"));
    let unless_long = |schedule: &Sheet, ending: &str| {
        if schedule.rows.len() <= LISTED_ROWS {
            return schedule.clone();
        }
        let note =
            format!("The schedule has {} rows, and is in {}.{ending}", schedule.rows.len(), assessed.problem.name);
        Sheet { is_list: false, ..Sheet::new(schedule.name, "note", vec![vec![json!(note)]]) }
    };
    let mut sheets = vec![
        summary(assessed, prices, &bill, works),
        bill.sheet,
        streets(works),
        unless_long(routes, "routes.csv"),
        unless_long(&works.crossings_sheet(assessed), "crossings.csv"),
    ];
    sheets.splice(2..2, super::choices::sheets(assessed));
    if prices.equipment.drum.is_some() {
        let joints = sheet_of_points("Joints", assessed, &works.joints).with_two_decimals("cable_m,cost");
        sheets.push(unless_long(&joints, "gpkg"));
    }
    sheets.extend([
        cables(assessed, prices),
        sites(assessed, prices, site_layer),
        cuts(assessed),
        unless_long(splices, "splices.csv"),
        settings(made_with),
    ]);
    workbook_bytes(&sheets)
}

/// The trench by street, and its total.
fn streets(works: &Works) -> Sheet {
    let row = |total: StreetTotal| {
        let mut row = vec![json!(total.street)];
        row.extend([total.new_metres, total.existing_metres, total.built_metres].map(|sum| json!(hundredths(sum))));
        row.extend([json!(money(total.cost)), text_cell(&listed(&total.cables, &works.cable_names))]);
        row
    };
    let rows: Vec<_> = street_totals(&works.stretches).into_iter().map(row).collect();
    let (last, summed) = (rows.len(), "new_m,existing_m,built_m,cost");
    let mut sheet = Sheet::new("Streets", &format!("street,{summed},cables"), rows).with_two_decimals(summed);
    sheet.rows.push(vec![json!("total"), json!(0), json!(0), json!(0), json!(0)]);
    for column in sheet.decimal_columns.clone().into_iter().filter(|_| last > 0) {
        sheet.set_formula(last, column, sum_of("", 0..last, column), sheet.sum(0..last, column));
    }
    Sheet { is_list: false, bold_rows: vec![last], ..sheet }
}

fn cables(assessed: &AssessedDesign<'_>, prices: &Prices) -> Sheet {
    let (problem, locked) = (assessed.problem, assessed.problem.locks.towers());
    let row = |cable: Cable<'_>| {
        let own = CableCost::new(problem, prices, assessed.design, &cable);
        let demand = cable.served_demand(problem, assessed.design);
        let mut row = vec![
            json!(assessed.names.of(cable.ring, cable.chain)),
            json!(match cable.chain {
                Some(_) => "chain",
                None if assessed.design.loops[cable.ring].is_trunk(problem) => "trunk",
                None => "loop",
            }),
            json!(problem.id(assessed.design.loops[cable.ring].hub)),
            json!(own.towers),
            json!(cable.served(problem, assessed.design).count()),
            json!(own.size.map(|size| size.fibres)),
            json!(prices.fibres(demand)),
            json!(own.size.map(|size| size.fibres - prices.fibres(demand))),
            json!(assessed.metres(cable.legs)),
            json!(hundredths(own.metres)),
            json!(money(own.cable)),
            json!(money(own.equipment)),
            json!(cable.towers.iter().any(|tower| locked.contains(tower))),
            json!(cable.stops().into_iter().map(|site| problem.id(site)).collect::<Vec<_>>().join("; ")),
        ];
        row.extend(assessed.rollout.as_ref().map(|rollout| json!(rollout.of_cable(&cable))));
        row.splice(5..5, [json!(own.demand), json!(demand)].into_iter().filter(|_| problem.has_demands()));
        row
    };
    let demands = if problem.has_demands() { "demand,demand_served," } else { "" };
    let phase = if assessed.rollout.is_some() { ",phase" } else { "" };
    let columns = format!(
        "cable,kind,hub,towers,towers_served,{demands}fibres,fibres_used,fibres_spare,length_m,with_slack_m,\
         cable_cost,equipment_cost,locked,sites{phase}"
    );
    Sheet::new("Cables", &columns, assessed.cables().map(row).collect())
        .with_two_decimals("length_m,with_slack_m,cable_cost,equipment_cost")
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
            json!(cable.map(|&(ring, chain)| assessed.names.of(ring, chain))),
        ];
        values.iter().cloned().chain(more).chain(coordinates(assessed, shape[0])).collect()
    };
    let mut sheet = Sheet::new("Sites", "", problem.sites().zip(&layer.features).map(row).collect());
    let more = format!("budget_db,hub,cable,{}", coordinate_columns(assessed));
    sheet.columns = distinct(layer.columns.iter().map(String::as_str).chain(more.split(',')));
    sheet
}

/// The layer of digs without its ranks, and with each position after its length.
fn cuts(assessed: &AssessedDesign<'_>) -> Sheet {
    let row = |(shape, values): (Vec<Position>, Vec<Value>)| {
        values[1..4].iter().cloned().chain(coordinates(assessed, shape[0])).chain(values[4..].to_vec()).collect()
    };
    let columns = format!("towers_cut,kind,length_m,{},towers,why,street", coordinate_columns(assessed));
    Sheet::new("Cuts", &columns, digs_layer(assessed).features.into_iter().map(row).collect())
}

/// One row for each value, so that prices stay numbers.
fn settings(made_with: &Provenance) -> Sheet {
    fn add(rows: &mut Vec<Vec<Value>>, name: String, value: &Value) {
        let is_pair = |item: &Value| item.as_array().is_some_and(|pair| pair.len() == 2);
        match value {
            Value::Object(members) => members.iter().for_each(|(key, value)| add(rows, format!("{name}.{key}"), value)),
            // The price book's rules, sizes and own lines, in order. A rule without a price forbids.
            Value::Array(items) if !items.is_empty() && items.iter().all(is_pair) => {
                for pair in items {
                    let price = if pair[1].is_null() { &json!("forbidden") } else { &pair[1] };
                    add(rows, format!("{name}.{}", cell_text(&pair[0])), price);
                }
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

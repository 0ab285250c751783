//! The layers of a built design, whatever their file format.

use std::borrow::Borrow;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::fibres::fibre_runs;
use super::works::text_cell;
use crate::assess::works::{duct_name, trench_statuses};
use crate::assess::{AssessedDesign, no_way_round};
use crate::check::{CableCost, Cut, class_name, hundredths};
use crate::gis::Layer;
use crate::problem::{Cable, LAYER_VERSION, Loop, MILLS, Map, Mills, Site};
use crate::streets::Duct;
use crate::table::{cell_text, identifier};

/// Under the build objective, the most towers that a duct names. Whole lists would grow with the square of the map.
const NAMED_TOWERS: usize = 100;

/// What follows the planner's columns in the layer of sites; the second only under the build objective.
const SERVICE_COLUMNS: [&str; 2] = ["served_by", "loop"];
const REACH_COLUMNS: [&str; 6] = ["reach_a_m", "reach_b_m", "loss_a_db", "loss_b_db", "over_budget", "optics_km"];
/// The reaches in which optics are sold.
const OPTICS_KM: [f64; 5] = [10.0, 20.0, 40.0, 80.0, 120.0];

/// All that follows them. Demand is there only where it varies, and `fibres` only where a price book says how many.
pub(super) fn own_site_columns(assessed: &AssessedDesign<'_>) -> Vec<&'static str> {
    let (is_build_cost, has_demands) = (assessed.problem.is_build_cost(), assessed.problem.has_demands());
    let service = SERVICE_COLUMNS.into_iter().chain(REACH_COLUMNS.into_iter().filter(|_| is_build_cost));
    let needs = has_demands.then_some("demand").into_iter().chain((has_demands && is_build_cost).then_some("fibres"));
    let phase = assessed.rollout.as_ref().map(|_| "phase");
    service.chain(needs).chain(is_build_cost.then_some("downtime_minutes")).chain(phase).collect()
}

/// Under the build objective a cable's cost includes its equipment, so that cables and ducts add up to the total.
pub(crate) fn cables_layer(assessed: &AssessedDesign<'_>) -> Layer {
    let (problem, locked) = (assessed.problem, assessed.problem.locks.towers());
    let feature = |cable: Cable<'_>| {
        let ([mut cost, mut metres], mut more) = (assessed.measure(cable.legs), Vec::new());
        let mut demands = vec![json!(problem.load(cable.towers)), json!(cable.served_demand(problem, assessed.design))];
        if let Some(prices) = problem.prices() {
            let served = cable.served(problem, assessed.design).count();
            let own = CableCost::new(problem, prices, assessed.design, &cable);
            (cost, metres) = (money(own.cable + own.equipment), assessed.metres(cable.legs));
            more = vec![json!(served), json!(own.size.map(|size| size.fibres)), json!(money(own.equipment))];
            let runs = fibre_runs(problem, assessed.design, &cable);
            let order = runs.iter().map(|&(tower, _)| problem.id(tower));
            more.extend([json!(assessed.names.of(cable.ring, cable.chain)), order.collect()]);
            more.push(json!(cable.last.map(|hub| problem.id(hub))));
            demands.push(runs.iter().map(|(_, places)| places.len()).collect());
        }
        more.extend(demands.into_iter().filter(|_| problem.has_demands()));
        more.extend(assessed.rollout.as_ref().map(|rollout| json!(rollout.of_cable(&cable))));
        let values = [
            json!(if cable.chain.is_none() { "loop" } else { "chain" }),
            json!(assessed.names.of_loop(cable.ring)),
            json!(problem.id(assessed.design.loops[cable.ring].hub)),
            json!(cable.sites().map(|site| problem.id(site)).collect::<Vec<_>>()),
            json!(if assessed.design.loops[cable.ring].is_trunk(problem) { 0 } else { cable.towers.len() }),
            json!(metres),
            json!(cost),
            json!(cable.towers.iter().any(|tower| locked.contains(tower))),
            json!(LAYER_VERSION),
        ];
        let line = problem.locks.line(&cable).unwrap_or_else(|| assessed.shape(cable.legs));
        (line, values.into_iter().chain(more).collect())
    };
    let more = problem.prices().map_or("", |_| ",towers_served,fibres,equipment_cost,cable,fibre_order,end_hub");
    let mut columns = format!("kind,loop,hub,sites,towers,length_m,cost,locked,version{more}");
    if problem.has_demands() {
        columns += problem.prices().map_or(",demand,demand_served", |_| ",demand,demand_served,fibre_places");
    }
    if assessed.rollout.is_some() {
        columns += ",phase";
    }
    Layer::lines("cables", &columns, assessed.cables().map(feature).collect())
}

fn money(mills: Mills) -> f64 {
    mills as f64 / MILLS
}

/// The planner's own columns keep their names; ours give way.
pub(crate) fn sites_layer(assessed: &AssessedDesign<'_>) -> Layer {
    let table = &assessed.map.sites;
    let (problem, opened) = (assessed.problem, assessed.design.hubs_opened(assessed.problem));
    let role = |site: Site| match problem.is_hub(site) {
        false => "unserved",
        true if problem.choices.candidates.contains_key(&site) && !opened.contains(&site) => "unopened",
        true => "hub",
    };
    let mut served: Vec<_> = problem.sites().map(|site| (role(site), None)).collect();
    for (index, ring @ Loop { towers, .. }) in assessed.design.loops.iter().enumerate() {
        let number = assessed.names.of_loop(index);
        for (place, tower) in ring.served().enumerate().filter(|&(_, site)| !assessed.problem.is_hub(site)) {
            served[tower.index()] = (if place < towers.len() { "loop" } else { "chain" }, Some(number));
        }
    }
    let repeats_ids = |&column: &usize| {
        let is_id =
            |(row, id): (&Vec<Value>, &String)| row.get(column).is_some_and(|cell| identifier(&cell_text(cell)) == id);
        table.columns[column].eq_ignore_ascii_case("id") && table.rows.iter().zip(&table.ids).all(is_id)
    };
    let has_demands = assessed.problem.has_demands();
    let repeats_demands = |&column: &usize| {
        has_demands && table.demand_column == Some(column) && table.columns[column].eq_ignore_ascii_case("demand")
    };
    let carried: Vec<usize> =
        (0..table.columns.len()).filter(|column| !repeats_ids(column) && !repeats_demands(column)).collect();
    let needs = |site: Site| {
        let demand = (!assessed.problem.is_hub(site)).then(|| assessed.problem.demand(site));
        let fibres = assessed.problem.prices().map(|prices| json!(demand.map(|demand| prices.fibres(demand))));
        [json!(demand)].into_iter().chain(fibres).filter(|_| has_demands)
    };
    let downtime = |site: usize| {
        let minutes = assessed.downtime.get(site).filter(|_| served[site].1.is_some());
        assessed.problem.is_build_cost().then(|| json!(minutes))
    };
    let optics = assessed.problem.prices().map(|prices| prices.optics);
    let mut reach = vec![vec![Value::Null; optics.map_or(0, |_| REACH_COLUMNS.len())]; served.len()];
    if let Some(optics) = optics {
        for own in &assessed.reaches {
            let losses = optics.losses(own);
            let is_over = optics.budget.map(|budget| losses.iter().any(|&loss| loss > budget));
            let numbers = own.metres.map(hundredths).into_iter().chain(losses).map(Value::from);
            reach[own.tower.index()] = numbers
                .chain([
                    json!(is_over),
                    json!(OPTICS_KM.into_iter().find(|km| own.longest() <= km * 1000.0).map(|km| km as u32)),
                ])
                .collect();
        }
    }
    let ours = own_site_columns(assessed);
    let columns = distinct(["id"].into_iter().chain(carried.iter().map(|&column| &*table.columns[column])).chain(ours));
    let feature = |site: usize| {
        let own = carried.iter().map(|&column| table.rows[site].get(column).cloned().unwrap_or_default());
        (
            vec![table.positions[site]],
            [json!(table.ids[site])]
                .into_iter()
                .chain(own)
                .chain([json!(served[site].0), json!(served[site].1)])
                .chain(reach[site].iter().cloned())
                .chain(needs(Site::at(site)))
                .chain(downtime(site))
                .chain(assessed.rollout.as_ref().map(|rollout| json!(rollout.of_site(Site::at(site)))))
                .collect(),
        )
    };
    Layer { name: "sites", columns, features: (0..served.len()).map(feature).collect(), has_points: true }
}

/// A name that is taken, in any letter case, gets a number.
pub(super) fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let free = |name: &str| {
        let name = if name.is_empty() { "column".into() } else { name.replace('\0', "") };
        let mut candidates = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
        candidates.find(|name| taken.insert(name.to_ascii_lowercase()))
    };
    names.filter_map(free).collect()
}

/// The ids of the first towers out of `count`, and how many more there are.
pub(super) fn first_of(ids: &[impl Borrow<str>], count: usize) -> String {
    let named = ids.join("; ");
    if count > ids.len() { format!("{named}; and {} more", count - ids.len()) } else { named }
}

/// The ids of the streets that a duct runs along, in its order.
fn street_ids(map: &Map, duct: &Duct) -> String {
    let mut streets: Vec<_> = duct.streets.iter().flatten().collect();
    streets.dedup();
    streets.into_iter().map(|&street| map.streets.id(street)).collect::<Vec<_>>().join("; ")
}

/// Every duct that holds a cable, worst first.
pub(crate) fn ducts_layer(assessed: &AssessedDesign<'_>) -> Layer {
    let has_streets = assessed.problem.has_streets();
    let priced = assessed.problem.prices().zip(assessed.priced_graph());
    let statuses = priced.map(|(prices, _)| trench_statuses(assessed.problem, prices, assessed.design));
    let feature = |cut: &Cut| {
        let (duct, named) = (&assessed.ducts()[cut.duct as usize], priced.map_or(usize::MAX, |_| NAMED_TOWERS));
        let ids: Vec<&str> =
            cut.towers.iter().take(named).map(|tower| &*assessed.map.sites.ids[tower.index()]).collect();
        let mut values = vec![
            json!(if cut.is_drop { "drop" } else { "duct" }),
            json!(duct.measured()[1]),
            json!(cut.cables),
            json!(cut.towers.len()),
            json!(cut.loop_towers),
            json!(first_of(&ids, cut.towers.len())),
        ];
        if let Some((prices, graph)) = priced {
            let hazard = no_way_round(assessed.problem, graph, cut.duct).filter(|_| !cut.towers.is_empty());
            values.extend([
                json!(graph.unavoidable()[cut.duct as usize]),
                json!(hazard),
                json!(class_name(prices, duct.class)),
                json!(money(prices.trench_cost(duct))),
                json!(assessed.worst_digs[cut.duct as usize]),
            ]);
        }
        if assessed.problem.has_demands() {
            values.push(json!(assessed.problem.load(&cut.towers)));
        }
        if has_streets {
            values.extend([json!(street_ids(assessed.map, duct)), text_cell(&duct_name(assessed.map, duct))]);
        }
        if let Some(statuses) = &statuses {
            values.push(json!(statuses[cut.duct as usize].word()));
        }
        values.extend(assessed.rollout.as_ref().map(|rollout| json!(rollout.of_duct(cut.duct))));
        (duct.shape.clone(), values)
    };
    let mut cuts: Vec<&Cut> = assessed.cuts.iter().collect();
    if priced.is_some() {
        cuts.sort_by_key(|cut| std::cmp::Reverse((assessed.worst_digs[cut.duct as usize], cut.towers.len())));
    }
    let more = priced.map_or("", |_| ",unavoidable,exposed,price_class,cost,worst_dig");
    let streets = if has_streets { ",streets,street" } else { "" };
    let status = priced.map_or("", |_| ",status");
    let demand = if assessed.problem.has_demands() { ",demand_cut" } else { "" };
    let phase = if assessed.rollout.is_some() { ",phase" } else { "" };
    let columns =
        format!("kind,length_m,cables,towers_cut,loop_towers_cut,towers{more}{demand}{streets}{status}{phase}");
    Layer::lines("ducts", &columns, cuts.into_iter().map(feature).collect())
}

/// The worst places for a dig, worst first.
#[cfg(feature = "map-formats")]
pub(crate) fn digs_layer(assessed: &AssessedDesign<'_>) -> Layer {
    let mut features = Vec::new();
    for (rank, dig) in (1..).zip(&assessed.places) {
        let Some(graph) = assessed.priced_graph() else { break };
        let place = crate::assess::ExposedPlace::new(assessed.problem, graph, dig);
        let mut names = dig.ducts.iter().map(|&duct| duct_name(assessed.map, &graph.all[duct as usize]));
        let values = vec![
            json!(rank),
            json!(place.towers_cut),
            json!(place.kind),
            json!(place.metres),
            json!(first_of(&place.towers, place.towers_cut)),
            json!(place.kind.reason(place.site.as_deref())),
            json!(names.find(|name| !name.is_empty())),
        ];
        features.push((vec![place.position], values));
    }
    super::works::points("digs", "rank,towers_cut,kind,length_m,towers,why,street", features)
}

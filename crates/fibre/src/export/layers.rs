//! The three layers of a built design, whatever their file format.

use std::borrow::Borrow;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::fibres::fibre_runs;
use super::splices::cable_name;
use crate::build::{Hazard, RoutedDesign};
use crate::check::{CableCost, Cut, class_name, hundredths, reaches};
use crate::gis::Layer;
use crate::model::{Instance, LAYER_VERSION, Laid, Loop, MILLS, Mills, Site};
use crate::table::{cell_text, identifier};

/// Under the build objective, the most towers that a duct names. Whole lists would grow with the square of the map.
const NAMED_TOWERS: usize = 100;

/// What follows the planner's columns in the layer of sites; the second only under the build objective.
const SERVICE_COLUMNS: [&str; 2] = ["served_by", "loop"];
const REACH_COLUMNS: [&str; 5] = ["reach_a_m", "reach_b_m", "loss_a_db", "loss_b_db", "over_budget"];

/// All that follows them. Demand is there only where it varies, and `fibres` only where a price book says how many.
pub(super) fn own_site_columns(instance: &Instance) -> Vec<&'static str> {
    let (is_priced, has_demands) = (instance.prices().is_some(), instance.has_demands());
    let service = SERVICE_COLUMNS.into_iter().chain(REACH_COLUMNS.into_iter().filter(|_| is_priced));
    service.chain(has_demands.then_some("demand")).chain((has_demands && is_priced).then_some("fibres")).collect()
}

/// Under the build objective a cable's cost includes its equipment, so that cables and ducts add up to the total.
pub(crate) fn cables(build: &RoutedDesign<'_>) -> Layer {
    let (instance, locked) = (build.instance, build.instance.constraints.locked_towers());
    let feature = |laid: Laid<'_>| {
        let ([mut cost, mut metres], mut more) = (build.measure(laid.legs), Vec::new());
        let mut demands = vec![json!(instance.load(laid.towers)), json!(laid.served_demand(instance, build.design))];
        if let Some(prices) = instance.prices() {
            let served = laid.served(instance, build.design).count();
            let own = CableCost::new(instance, prices, &build.ducts, build.design, &laid);
            (cost, metres) = (money(own.cable + own.equipment), build.metres(laid.legs));
            more = vec![json!(served), json!(own.size.map(|size| size.fibres)), json!(money(own.equipment))];
            let runs = fibre_runs(instance, build.design, &laid);
            let order = runs.iter().map(|&(tower, _)| instance.id(tower));
            more.extend([json!(cable_name(laid.ring, laid.chain)), order.collect()]);
            demands.push(runs.iter().map(|(_, places)| places.len()).collect());
        }
        more.extend(demands.into_iter().filter(|_| instance.has_demands()));
        let values = [
            json!(if laid.chain.is_none() { "loop" } else { "chain" }),
            json!(laid.ring + 1),
            json!(instance.id(build.design.loops[laid.ring].hub)),
            json!(laid.sites().map(|site| instance.id(site)).collect::<Vec<_>>()),
            json!(laid.towers.len()),
            json!(metres),
            json!(cost),
            json!(laid.towers.iter().any(|tower| locked.contains(tower))),
            json!(LAYER_VERSION),
        ];
        let line = instance.constraints.locked_line(&laid).unwrap_or_else(|| build.shape(laid.legs));
        (line, values.into_iter().chain(more).collect())
    };
    let more = instance.prices().map_or("", |_| ",towers_served,fibres,equipment_cost,cable,fibre_order");
    let mut columns = format!("kind,loop,hub,sites,towers,length_m,cost,locked,version{more}");
    if instance.has_demands() {
        columns += instance.prices().map_or(",demand,demand_served", |_| ",demand,demand_served,fibre_places");
    }
    Layer::lines("cables", &columns, build.cables().map(feature).collect())
}

fn money(mills: Mills) -> f64 {
    mills as f64 / MILLS
}

/// The planner's own columns keep their names; ours give way.
pub(crate) fn sites(build: &RoutedDesign<'_>) -> Layer {
    let table = &build.map.sites;
    let mut served = vec![("hub", None); table.kinds.len()];
    for (number, ring @ Loop { towers, .. }) in (1..).zip(&build.design.loops) {
        for (place, tower) in ring.served().enumerate().filter(|&(_, site)| !build.instance.is_hub(site)) {
            served[tower.index()] = (if place < towers.len() { "loop" } else { "chain" }, Some(number));
        }
    }
    let repeats_ids = |&column: &usize| {
        let is_id =
            |(row, id): (&Vec<Value>, &String)| row.get(column).is_some_and(|cell| identifier(&cell_text(cell)) == id);
        table.columns[column].eq_ignore_ascii_case("id") && table.rows.iter().zip(&table.ids).all(is_id)
    };
    let has_demands = build.instance.has_demands();
    let repeats_demands = |&column: &usize| {
        has_demands && table.demand_column == Some(column) && table.columns[column].eq_ignore_ascii_case("demand")
    };
    let carried: Vec<usize> =
        (0..table.columns.len()).filter(|column| !repeats_ids(column) && !repeats_demands(column)).collect();
    let needs = |site: Site| {
        let demand = (!build.instance.is_hub(site)).then(|| build.instance.demand(site));
        let fibres = build.instance.prices().map(|prices| json!(demand.map(|demand| prices.fibres(demand))));
        [json!(demand)].into_iter().chain(fibres).filter(|_| has_demands)
    };
    let optics = build.instance.prices().map(|prices| prices.optics);
    let mut reach = vec![vec![Value::Null; optics.map_or(0, |_| REACH_COLUMNS.len())]; served.len()];
    if let Some(optics) = optics {
        for own in reaches(build.instance, build.design, &build.loops, &build.ducts) {
            let losses = optics.losses(&own);
            let is_over = optics.budget.map(|budget| losses.iter().any(|&loss| loss > budget));
            let numbers = own.metres.map(hundredths).into_iter().chain(losses).map(Value::from);
            reach[own.tower.index()] = numbers.chain([json!(is_over)]).collect();
        }
    }
    let ours = own_site_columns(build.instance);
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

/// Every duct that holds a cable, worst first.
pub(crate) fn ducts(build: &RoutedDesign<'_>) -> Layer {
    let priced = build.instance.prices().zip(build.graph.as_ref());
    let feature = |cut: &Cut| {
        let (duct, named) = (&build.ducts[cut.duct as usize], priced.map_or(usize::MAX, |_| NAMED_TOWERS));
        let ids: Vec<&str> = cut.towers.iter().take(named).map(|tower| &*build.map.sites.ids[tower.index()]).collect();
        let mut values = vec![
            json!(if cut.is_drop { "drop" } else { "duct" }),
            json!(duct.measured()[1]),
            json!(cut.cables),
            json!(cut.towers.len()),
            json!(cut.loop_towers),
            json!(first_of(&ids, cut.towers.len())),
        ];
        if let Some((prices, graph)) = priced {
            let hazard = Hazard::of(build.instance, graph, cut.duct).filter(|_| !cut.towers.is_empty());
            values.extend([
                json!(graph.unavoidable()[cut.duct as usize]),
                json!(hazard),
                json!(class_name(prices, duct.class)),
                json!(money(prices.trench_cost(duct))),
            ]);
        }
        values.extend(build.instance.has_demands().then(|| json!(build.instance.load(&cut.towers))));
        (duct.shape.clone(), values)
    };
    let mut cuts: Vec<&Cut> = build.cuts.iter().collect();
    if priced.is_some() {
        // A hub's lead-in may be the worst of all.
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.towers.len()));
    }
    let more = priced.map_or("", |_| ",unavoidable,exposed,price_class,cost");
    let demand = if build.instance.has_demands() { ",demand_cut" } else { "" };
    let columns = format!("kind,length_m,cables,towers_cut,loop_towers_cut,towers{more}{demand}");
    Layer::lines("ducts", &columns, cuts.into_iter().map(feature).collect())
}

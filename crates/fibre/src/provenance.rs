//! The settings and inputs of a run, as its record holds them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::anytime::{Provenance, mix, sha256};
use crate::export::SITE_ORDER;
use crate::formats::NO_COLUMN;
use crate::instance::Instance;
use crate::problem::{Constraints, Listed, Map, NEW_CROSSING, Plane, Prices, Problem, Site};
use crate::scenario::{RELEASE, Stage};
use crate::streets::{Class, Duct};

/// The keys that a record holds by their effect, with what the input's own columns add, or not at all. Every other
/// key of the problem stands there as it was given.
const WORKED_OUT: [&str; 21] = [
    "defaults",
    "example",
    "objective",
    "name",
    "rules",
    "max_loop",
    "max_chain",
    "loops_per_hub",
    "on_loop",
    "ports",
    "max_loop_length",
    "max_reach",
    "lock_all",
    "demand_column",
    "crs",
    "snap",
    "scale",
    "cost",
    "cost_column",
    "max_outage",
    "two_entries",
];
pub(crate) const COST_COLUMN: &str = "the column ";

/// The settings that only say how an input is read.
pub(crate) fn reading_keys() -> Vec<&'static str> {
    let given = crate::scenario::KEYS
        .iter()
        .filter(|key| key.stage == Stage::Reading && !WORKED_OUT.contains(&key.name) && !key.is_source);
    given.map(|key| key.name).chain(["two_entries", "defaults"]).collect()
}

/// Settings that are not in use are left out, so that a new one does not outdate every record.
pub(crate) fn provenance(instance: &Instance) -> Provenance {
    // Hubs' entries follow from the streets, and are no input.
    let problem = instance.before_entries();
    let (scenario, map) = (instance.scenario(), problem.map());
    let Constraints { on_loop, ports, max_loop_length, max_reach, .. } = &instance.constraints;
    let ids = |sites: &mut dyn Iterator<Item = Site>| {
        let mut ids: Vec<String> = sites.map(|site| instance.id(site)).collect();
        ids.sort();
        (!ids.is_empty()).then_some(ids)
    };
    let ports: BTreeMap<_, _> = ports.iter().map(|(&hub, ports)| (instance.id(hub), ports)).collect();
    let outage =
        instance.is_build_cost().then(|| instance.outage_limit().map_or(json!("none"), |towers| json!(towers)));
    let column = scenario.cost_column.iter().map(|column| format!("{COST_COLUMN}{column}"));
    let cost_rules: Vec<String> = scenario.cost.iter().map(ToString::to_string).chain(column).collect();
    let worked_out = [
        ("rules", json!(instance.rules)),
        ("on_loop", json!(ids(&mut on_loop.iter().copied()))),
        ("two_entries", json!(ids(&mut map.into_iter().flat_map(|map| &map.two_entries).map(|&site| Site::at(site))))),
        ("ports", json!((!ports.is_empty()).then_some(ports))),
        ("max_loop_length", json!(max_loop_length)),
        ("max_reach", json!(max_reach)),
        (
            "demand_column",
            json!(demand_column(instance).or(scenario.demand_column.as_ref().filter(|name| *name == NO_COLUMN))),
        ),
        // Release 2 wrote none. Elsewhere than on a map, only the scale depends on it.
        ("defaults", json!((map.is_some() && !scenario.is_of_release_2()).then_some(RELEASE))),
        ("crs", json!(map.and_then(|map| map.sites.own_system()).map(ToString::to_string))),
        ("snap", json!(scenario.snap)),
        ("scale", json!((instance.scale() != 1.0).then_some(instance.scale()))),
        ("cost_rules", json!((!cost_rules.is_empty()).then_some(cost_rules))),
        ("prices", json!(instance.prices().map(price_book))),
        ("max_outage", json!(outage)),
    ];
    let given = scenario
        .values()
        .filter(|(key, _)| key.stage != Stage::Search && !key.is_source && !WORKED_OUT.contains(&key.name));
    let settings = worked_out
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .chain(given.map(|(key, value)| (key.name, json!(value))));
    let mut inputs = match (map, instance.plane()) {
        (Some(map), _) => map_inputs(problem, map),
        (_, Some(plane)) => vec![("points", points(instance, plane))],
        _ => vec![("matrix", matrix(instance))],
    };
    inputs.extend(demands(instance).map(|digest| ("demands", digest)));
    inputs.extend(choices(problem).map(|digest| ("values", digest)));
    inputs.extend(locks(problem).map(|digest| ("locks", digest)));
    Provenance {
        settings: settings.map(|(key, value)| (key.into(), value)).collect(),
        inputs: inputs.into_iter().map(|(key, digest)| (key.into(), digest)).collect(),
        reading_keys: reading_keys(),
    }
}

fn price_book(prices: &Prices) -> Value {
    let rules = prices
        .rules
        .iter()
        .filter(|rule| rule.attribute != NEW_CROSSING)
        .map(|rule| json!([format!("{}={}", rule.attribute, rule.value), rule.price]));
    let (equipment, optics) = (prices.equipment, prices.optics);
    let mut book = json!({
        "currency": prices.currency,
        "fibres_per_tower": prices.fibres_per_tower,
        "trench": { "rules": rules.collect::<Vec<_>>(), "default": prices.default, "drop": prices.drop },
        "cable": prices.cables.iter().map(|size| json!([size.fibres, size.price])).collect::<Vec<_>>(),
        "equipment": {
            "closure": equipment.closure, "splice": equipment.splice, "port": equipment.port, "slack": equipment.slack,
        },
        "optics": { "fibre": optics.fibre, "splice": optics.splice, "connector": optics.connector, "budget": optics.budget },
    });
    // A book of release 2 had none, and must still match its record.
    if prices.crossing != prices.implied_crossing() {
        book["trench"]["crossing"] = prices.crossing.into();
    }
    if prices.spare_percent > 0 {
        book["spare_percent"] = prices.spare_percent.into();
    }
    if let Some(drum) = equipment.drum {
        book["equipment"]["drum"] = drum.into();
        book["equipment"]["joint"] = equipment.joint.into();
    }
    if !prices.own_lines.is_empty() {
        book["bill"] =
            prices.own_lines.iter().map(|line| json!([line.name, { line.basis.key(): line.price }])).collect();
    }
    let rates = prices.downtime;
    if rates != Default::default() {
        book["downtime"] = json!({ "digs_per_km_year": rates.digs_per_km_year, "hours_to_mend": rates.hours_to_mend });
    }
    book
}

pub(crate) fn matrix(problem: &Problem) -> String {
    sha256(problem.sites().map(|from| {
        let distances = problem.sites().map(|to| problem.distance(from, to) as u32);
        let row = [u32::from(problem.is_hub(from))].into_iter().chain(distances);
        row.map(u32::to_le_bytes).collect::<Vec<_>>().into_flattened()
    }))
}

fn points(problem: &Problem, plane: &Plane) -> String {
    let sites = problem.sites().zip(plane.points());
    let sites = sites.flat_map(|(site, [x, y])| [problem.is_hub(site).into(), x.to_bits(), y.to_bits()]);
    sha256(sites.chain([plane.metric as u64]).map(u64::to_le_bytes))
}

fn demands(problem: &Problem) -> Option<String> {
    let demand = |tower: Site| mixed([of_text(&problem.id(tower)), problem.demand(tower) as u64]);
    problem.has_demands().then(|| in_any_order(problem.towers().map(demand)))
}

/// The towers' values, and the hubs' prices.
fn choices(problem: &Problem) -> Option<String> {
    let id = |site: Site| of_text(&problem.id(site));
    let values = problem.towers().filter_map(|tower| Some(mixed([id(tower), problem.value(tower)? as u64])));
    let prices =
        problem.choices.candidates.iter().map(|(&hub, own)| mixed([id(hub), own.price as u64, own.needs_trunk.into()]));
    problem.chooses().then(|| in_any_order(values.chain(prices)))
}

/// Folds numbers into one, far quicker than a SHA-256 for each site and duct.
fn mixed(numbers: impl IntoIterator<Item = u64>) -> u64 {
    numbers.into_iter().fold(0, |sum, number| mix(sum ^ number))
}

fn of_text(text: &str) -> u64 {
    mixed(text.bytes().map(u64::from))
}

fn in_any_order(items: impl Iterator<Item = u64>) -> String {
    let mut items: Vec<u64> = items.collect();
    items.sort_unstable();
    sha256(items.into_iter().map(u64::to_le_bytes))
}

/// The same from either end.
fn of_duct(duct: &Duct) -> u64 {
    let points = duct.shape.iter().map(|point| mixed(point.map(f64::to_bits)));
    mixed([points.fold(0, u64::wrapping_add), duct.weight.0])
}

fn map_inputs(problem: &Problem, map: &Map) -> Vec<(&'static str, String)> {
    if let Some((graph, numbers)) = map.graph().zip(problem.node_numbers()) {
        let edge = |duct: &Duct| {
            [numbers[duct.ends[0] as usize].into(), numbers[duct.ends[1] as usize].into(), duct.metres.to_bits()]
        };
        return vec![("graph", sha256(graph.all.iter().flat_map(edge).map(u64::to_le_bytes)))];
    }
    let ids: Vec<u64> = map.sites.ids.iter().map(|id| of_text(id)).collect();
    let sites = ids.iter().zip(map.sites.hub_flags()).zip(&map.sites.positions);
    let sites = sites.map(|((&id, is_hub), [lon, lat])| mixed([id, is_hub.into(), lon.to_bits(), lat.to_bits()]));
    let mut inputs = vec![("sites", in_any_order(sites)), (SITE_ORDER, sha256(ids.iter().map(|id| id.to_le_bytes())))];
    // The model has the streets only as ducts: priced, and split where the sites join them.
    inputs
        .extend(map.graph().map(|graph| ("street_ducts", in_any_order(graph.all[graph.sites..].iter().map(of_duct)))));
    let all = map.graph().into_iter().flat_map(|graph| &graph.all);
    let mut existing = all.filter(|duct| matches!(duct.class, Class::Existing(_))).map(of_duct).peekable();
    if existing.peek().is_some() {
        inputs.push(("existing_ducts", in_any_order(existing)));
    }
    let edge = |ends: [[f64; 2]; 2]| mixed(ends.as_flattened().iter().map(|degrees| degrees.to_bits()));
    inputs.extend(map.avoid.as_ref().map(|areas| ("avoided_areas", in_any_order(areas.edges().map(edge)))));
    inputs
}

fn demand_column(problem: &Problem) -> Option<&String> {
    let sites = &problem.map().filter(|_| problem.has_demands())?.sites;
    sites.columns.get(sites.demand_column?)
}

fn locks(problem: &Problem) -> Option<String> {
    let of_sites = |lock: &Listed| {
        let ids = mixed(lock.sites.iter().map(|&site| of_text(&problem.id(site))));
        if lock.is_loop { ids } else { !ids }
    };
    let of_route = |lock: &Listed| {
        let graph = problem.graph().filter(|_| !lock.legs.is_empty())?;
        Some(mixed(lock.legs.iter().flat_map(|leg| &leg.ducts).map(|&duct| of_duct(&graph.all[duct as usize]))))
    };
    let cables = || problem.locks.cables();
    (!problem.locks.is_empty()).then(|| in_any_order(cables().map(of_sites).chain(cables().filter_map(of_route))))
}

//! The settings and inputs of a run, as its record holds them.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::anytime::{Provenance, made_with, mix, sha256};
use crate::export::{Label, SITE_ORDER};
use crate::gis::{is_layer, read_metadata};
use crate::model::{Constraints, Instance, MAX_SITES, Map, Plane, Prices, Site};
use crate::source::Source;
use crate::streets::{Class, Duct};
use crate::table::cell_text;

/// How the settings and inputs that the design at `path` was made with differ from the instance's, in words. A GeoJSON
/// or GeoPackage carries its own, and other files have theirs in the record beside them. None if they are the same, or
/// are not known.
pub fn made_otherwise(instance: &Instance, path: impl AsRef<Path>) -> Option<String> {
    let (path, by_ids) = (path.as_ref(), is_layer(&Source::from(path.as_ref())));
    let label = by_ids.then(|| Label::parse(&read_metadata(&Source::from(path))?)).flatten();
    let mut then = label.map(|label| label.made_with).or_else(|| {
        let name = path.file_stem()?.to_str()?;
        let names = [Some(name), name.strip_suffix(".trench")];
        names.into_iter().find_map(|name| made_with(&path.with_file_name(format!("{}.record.json", name?)), path))
    })?;
    // Routing apart is a way to search, and no setting of a check.
    let mut now = provenance(instance, then.settings.contains_key("diverse"), Some(&then));
    if by_ids {
        [&mut then, &mut now].into_iter().for_each(|side| _ = side.inputs.remove(SITE_ORDER));
    }
    let short = |side: &Provenance, key: &str| match side.settings.get(key) {
        Some(value) => (value.is_number() || value.is_string()).then(|| cell_text(value)),
        None => Some("not set".into()),
    };
    let keys: BTreeSet<&String> = then.settings.keys().chain(now.settings.keys()).collect();
    let values = keys.into_iter().filter_map(|key| {
        let (then, now) = short(&then, key).zip(short(&now, key)).filter(|(then, now)| then != now)?;
        Some(format!("; {} was {then}, and is now {now}", key.replace('_', " ")))
    });
    Some(then.difference(&now)? + &values.collect::<String>())
}

/// Settings that are not in use are left out, so that a new one does not outdate every record.
pub(crate) fn provenance(instance: &Instance, diverse: bool, earlier: Option<&Provenance>) -> Provenance {
    // Release 1 knew a plane by all its distances, which takes long, so only its own records are matched that way.
    let by_matrix =
        earlier.is_some_and(|earlier| earlier.inputs.contains_key("matrix")) && instance.site_count() <= MAX_SITES;
    let Constraints { on_loop, ports, max_loop_length, max_reach, .. } = &instance.constraints;
    let mut on_loop: Vec<String> = on_loop.iter().map(|&site| instance.id(site)).collect();
    on_loop.sort();
    let ports: std::collections::BTreeMap<_, _> = ports.iter().map(|(&hub, ports)| (instance.id(hub), ports)).collect();
    let outage = instance.prices().map(|_| instance.outage_limit().map_or(json!("none"), |towers| json!(towers)));
    let settings = [
        ("rules", json!(instance.rules)),
        ("on_loop", json!((!on_loop.is_empty()).then_some(on_loop))),
        ("ports", json!((!ports.is_empty()).then_some(ports))),
        ("max_loop_length", json!(max_loop_length)),
        ("max_reach", json!(max_reach)),
        ("demand_column", json!(demand_column(instance))),
        ("crs", json!(instance.map.as_ref().and_then(|map| map.sites.own_system()).map(ToString::to_string))),
        ("snap", json!(instance.map.as_ref().and_then(|map| map.snap))),
        ("scale", json!((instance.scale() != 1.0).then_some(instance.scale()))),
        ("diverse", json!(diverse.then_some(true))),
        ("cost_rules", json!((!instance.cost_rules.is_empty()).then_some(&instance.cost_rules))),
        ("prices", json!(instance.prices().map(price_book))),
        ("max_outage", json!(outage)),
    ];
    let settings = settings.into_iter().filter(|(_, value)| !value.is_null());
    let mut inputs = match (instance.map.as_deref(), instance.plane()) {
        (Some(map), _) => map_inputs(map),
        (_, Some(plane)) if !by_matrix => vec![("points", points(instance, plane))],
        _ => vec![("matrix", matrix(instance))],
    };
    inputs.extend(demands(instance).map(|digest| ("demands", digest)));
    inputs.extend(locks(instance).map(|digest| ("locks", digest)));
    Provenance {
        settings: settings.map(|(key, value)| (key.into(), value)).collect(),
        inputs: inputs.into_iter().map(|(key, digest)| (key.into(), digest)).collect(),
    }
}

fn price_book(prices: &Prices) -> Value {
    let rules = prices.rules.iter().map(|rule| json!([format!("{}={}", rule.attribute, rule.value), rule.price]));
    let (equipment, optics) = (prices.equipment, prices.optics);
    json!({
        "currency": prices.currency,
        "fibres_per_tower": prices.fibres_per_tower,
        "trench": { "rules": rules.collect::<Vec<_>>(), "default": prices.default, "drop": prices.drop },
        "cable": prices.cables.iter().map(|size| json!([size.fibres, size.price])).collect::<Vec<_>>(),
        "equipment": {
            "closure": equipment.closure, "splice": equipment.splice, "port": equipment.port, "slack": equipment.slack,
        },
        "optics": { "fibre": optics.fibre, "splice": optics.splice, "connector": optics.connector, "budget": optics.budget },
    })
}

fn matrix(instance: &Instance) -> String {
    sha256(instance.sites().map(|from| {
        let distances = instance.sites().map(|to| instance.distance(from, to) as u32);
        let row = [u32::from(instance.is_hub(from))].into_iter().chain(distances);
        row.map(u32::to_le_bytes).collect::<Vec<_>>().into_flattened()
    }))
}

fn points(instance: &Instance, plane: &Plane) -> String {
    let sites = instance.sites().zip(plane.points());
    let sites = sites.flat_map(|(site, [x, y])| [instance.is_hub(site).into(), x.to_bits(), y.to_bits()]);
    sha256(sites.chain([plane.metric as u64]).map(u64::to_le_bytes))
}

fn demands(instance: &Instance) -> Option<String> {
    let demand = |tower: Site| mixed([of_text(&instance.id(tower)), instance.demand(tower) as u64]);
    instance.has_demands().then(|| in_any_order(instance.towers().map(demand)))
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

fn map_inputs(map: &Map) -> Vec<(&'static str, String)> {
    if let Some((graph, numbers)) = map.graph().zip(map.node_numbers.as_ref()) {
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
    inputs.extend(existing.peek().is_some().then(|| ("existing_ducts", in_any_order(existing))));
    let edge = |ends: [[f64; 2]; 2]| mixed(ends.as_flattened().iter().map(|degrees| degrees.to_bits()));
    inputs.extend(map.avoid.as_ref().map(|areas| ("avoided_areas", in_any_order(areas.edges().map(edge)))));
    inputs
}

fn demand_column(instance: &Instance) -> Option<&String> {
    let sites = &instance.map.as_ref().filter(|_| instance.has_demands())?.sites;
    sites.columns.get(sites.demand_column?)
}

fn locks(instance: &Instance) -> Option<String> {
    let Constraints { locked_loops, locked_chains, locked_routes, .. } = &instance.constraints;
    let id = |site: &Site| of_text(&instance.id(*site));
    let loops = locked_loops.iter().map(|sites| mixed(sites.iter().map(id)));
    let chains = locked_chains.iter().map(|chain| !mixed([&chain.anchor].into_iter().chain(&chain.towers).map(id)));
    let routes = instance.graph().into_iter().flat_map(|graph| {
        let ducts = locked_routes.values().map(|legs| legs.iter().flat_map(|leg| &leg.ducts));
        ducts.map(|ducts| mixed(ducts.map(|&duct| of_duct(&graph.all[duct as usize]))))
    });
    (locked_loops.len() + locked_chains.len() > 0).then(|| in_any_order(loops.chain(chains).chain(routes)))
}

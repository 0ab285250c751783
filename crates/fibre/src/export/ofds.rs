//! A design in the Open Fibre Data Standard 0.4.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::json;

use crate::anytime::{Provenance, sha256};
use crate::assess::AssessedDesign;
use crate::gis::Position;
use crate::problem::{Cable, Prices, Site};

const SCHEMA: &str = "https://standard.ofds.info/en/0__4__0/network-schema.json";

#[derive(Serialize)]
struct Geometry<T> {
    r#type: &'static str,
    coordinates: T,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    status: &'static str,
    location: Geometry<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<[&'static str; 1]>,
    access_point: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Span<'a> {
    id: String,
    status: &'static str,
    start: String,
    end: String,
    route: Geometry<Cow<'a, [Position]>>,
    transmission_medium: [&'static str; 1],
    fibre_count: usize,
    /// In kilometres.
    fibre_length: f64,
}

/// What one span holds. Its ends are nodes of the graph, of which the first are the sites.
struct Stretch<'a> {
    id: String,
    ends: [u32; 2],
    route: Cow<'a, [Position]>,
    fibres: usize,
    metres: f64,
    is_built: bool,
}

/// A span is a cable from one site to the next or, `by_duct`, a duct with all that it holds. The standard wants every
/// node on a span, so a hub that is not in use is left out, and so is an unserved tower.
pub(crate) fn ofds(assessed: &AssessedDesign<'_>, prices: &Prices, made_with: &Provenance, by_duct: bool) -> String {
    let (problem, locked) = (assessed.problem, assessed.problem.locks.towers());
    let is_built = |site: Site| problem.is_hub(site) || locked.contains(&site);
    let fibres = |cable: &Cable<'_>| {
        prices.cable_for(cable.served_demand(problem, assessed.design)).map_or(0, |size| size.fibres)
    };
    let (mut stretches, mut ducts) = (Vec::new(), BTreeMap::new());
    for cable in assessed.cables() {
        let (fibres, is_locked) = (fibres(&cable), cable.towers.iter().any(|tower| locked.contains(tower)));
        for (number, leg) in (1..).zip(cable.legs) {
            let (is_built, legs) = (is_locked && is_built(leg.from) && is_built(leg.to), std::slice::from_ref(leg));
            if !by_duct {
                let (id, ends) =
                    (format!("{}/{number}", assessed.names.of(cable.ring, cable.chain)), [leg.from.0, leg.to.0]);
                let metres = assessed.metres(legs) + prices.equipment.slack;
                stretches.push(Stretch { id, ends, route: assessed.shape(legs).into(), fibres, metres, is_built });
                continue;
            }
            for &number in &leg.ducts {
                let duct = &assessed.ducts()[number as usize];
                let stretch = ducts.entry(number).or_insert_with(|| {
                    let (id, route) = (format!("duct {number}"), Cow::Borrowed(&duct.shape[..]));
                    Stretch { id, ends: duct.ends, route, fibres: 0, metres: duct.metres, is_built: false }
                });
                stretch.fibres += fibres;
                stretch.is_built |= is_built;
            }
        }
    }
    stretches.extend(ducts.into_values());

    // Junctions take a prefix that no site's id has.
    let ids = &assessed.map.sites.ids;
    let mut prefixes = (0..).map(|marks| format!("{}junction ", "_".repeat(marks)));
    let prefix = prefixes.find(|prefix| !ids.iter().any(|id| id.starts_with(prefix))).unwrap_or_default();
    let id = |node: u32| ids.get_index(node as usize).cloned().unwrap_or_else(|| format!("{prefix}{node}"));
    let status = |is_built| if is_built { "operational" } else { "planned" };
    let (mut places, mut built) = (BTreeMap::new(), BTreeSet::new());
    for Stretch { ends, route, is_built, .. } in &stretches {
        places.extend([(ends[0], route[0]), (ends[1], route[route.len() - 1])]);
        built.extend(ends.iter().copied().filter(|_| *is_built));
    }
    let node = |(node, position): (u32, Position)| {
        let site = Some(Site(node)).filter(|site| site.index() < ids.len());
        Node {
            id: id(node),
            name: site.map(|_| id(node)),
            status: status(built.contains(&node) || locked.contains(&Site(node))),
            location: Geometry {
                r#type: "Point",
                coordinates: site.map_or(position, |site| assessed.map.sites.positions[site.index()]),
            },
            r#type: site.map(|site| [if problem.is_hub(site) { "exchange" } else { "addDropSite" }]),
            access_point: site.is_some(),
        }
    };
    let span = |Stretch { id: own, ends, mut route, fibres, metres, is_built }| {
        if route.len() < 2 {
            route = vec![route[0]; 2].into();
        }
        Span {
            id: own,
            status: status(is_built),
            start: id(ends[0]),
            end: id(ends[1]),
            route: Geometry { r#type: "LineString", coordinates: route },
            transmission_medium: ["fibre"],
            fibre_count: fibres,
            fibre_length: (metres * 100.0).round() / 1e5,
        }
    };
    let head = json!({
        "id": uuid(&problem.name, made_with),
        "name": if problem.name.is_empty() { "network" } else { &problem.name },
        "crs": { "name": "urn:ogc:def:crs:OGC::CRS84", "uri": "http://www.opengis.net/def/crs/OGC/1.3/CRS84" },
        "links": [{ "href": SCHEMA, "rel": "describedby" }],
    });
    let mut text = format!("{{\"networks\":[{head}").into_bytes();
    text.pop();
    list(&mut text, "nodes", places.into_iter().map(node));
    list(&mut text, "spans", stretches.into_iter().map(span));
    String::from_utf8(text).expect("JSON is text") + "}]}\n"
}

/// Adds a member with an item on each line. The standard allows no empty list.
fn list(text: &mut Vec<u8>, key: &str, items: impl Iterator<Item: Serialize>) {
    let (start, mut lead) = (text.len(), format!(",\"{key}\":[\n"));
    for item in items {
        text.extend(lead.bytes());
        serde_json::to_writer(&mut *text, &item).expect("its keys are text");
        lead.replace_range(.., ",\n");
    }
    text.extend(if text.len() > start { "\n]" } else { "" }.bytes());
}

/// In the form of version 4, but from the name and the inputs, so that a repeatable run gives the same bytes.
fn uuid(name: &str, made_with: &Provenance) -> String {
    let hex = sha256([name].into_iter().chain(made_with.inputs.values().map(String::as_str)));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
}

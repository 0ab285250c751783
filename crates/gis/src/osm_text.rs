//! Reads the streets of OpenStreetMap XML, and of the JSON that Overpass answers with.

use std::io::BufRead;

use indexmap::IndexMap;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::feature::Fault;
use super::osm_way::{is_wanted_tag, way_feature};
use super::placer::Placer;
use super::sphere::Position;
use crate::table::quoted;

#[derive(Clone, Copy, Deserialize)]
struct LonLat {
    lon: f64,
    lat: f64,
}

/// A node, a way or a relation.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Element {
    #[serde(rename = "type")]
    kind: String,
    id: i64,
    lon: Option<f64>,
    lat: Option<f64>,
    nodes: Vec<i64>,
    /// After Overpass's `out geom`, a way has the positions of its nodes.
    geometry: Vec<Option<LonLat>>,
    tags: IndexMap<String, String>,
}

#[derive(Deserialize)]
pub(super) struct Overpass {
    elements: Vec<Element>,
    remark: Option<String>,
}

/// Nodes may come before or after their ways.
#[derive(Default)]
struct Extract {
    nodes: FxHashMap<i64, Position>,
    ways: Vec<Element>,
}

/// Overpass ends an answer with a remark where it ran out of time or memory.
pub(super) fn ensure_no_failure(remark: &str) -> Result<(), String> {
    if remark.contains("runtime error") {
        let remark = quoted(remark.trim());
        return Err(format!(
            "the server cut this answer short, with {remark}; ask again for a smaller area, or with a longer timeout"
        ));
    }
    Ok(())
}

impl Extract {
    fn add(&mut self, element: Element) {
        let is_wanted = element.tags.iter().any(|(key, value)| is_wanted_tag(key.as_bytes(), value.as_bytes()));
        match (&*element.kind, element.lon, element.lat) {
            ("node", Some(lon), Some(lat)) => _ = self.nodes.insert(element.id, [lon, lat]),
            ("way", ..) if is_wanted => self.ways.push(element),
            _ => {}
        }
    }

    fn push_ways(self, placer: &mut Placer<'_>) -> Result<(), Fault> {
        let mut is_placed = self.ways.is_empty();
        for (number, way) in (1..).zip(self.ways) {
            let own = |rank: usize| way.geometry.get(rank).copied().flatten().map(|at| [at.lon, at.lat]);
            let position = |rank: usize| own(rank).or_else(|| self.nodes.get(way.nodes.get(rank)?).copied());
            let positions: Vec<_> = (0..way.nodes.len().max(way.geometry.len())).map(position).collect();
            is_placed |= positions.iter().any(Option::is_some);
            let tags = way.tags.into_iter().map(|(key, value)| (key, Value::from(value)));
            placer.push(way_feature(number, way.id, &positions, tags))?;
        }
        if is_placed { Ok(()) } else { Err("the ways have no positions; end the query with `out geom;`".into()) }
    }
}

pub(super) fn read_overpass(answer: Overpass, placer: &mut Placer<'_>) -> Result<(), Fault> {
    ensure_no_failure(&answer.remark.unwrap_or_default())?;
    let mut extract = Extract::default();
    answer.elements.into_iter().for_each(|element| extract.add(element));
    extract.push_ways(placer)
}

fn attribute<T: std::str::FromStr>(tag: &BytesStart<'_>, name: &str) -> Result<Option<T>, Fault> {
    let Some(found) = tag.try_get_attribute(name)? else { return Ok(None) };
    let text = found.normalized_value(XmlVersion::Implicit1_0)?;
    Ok(Some(text.parse().map_err(|_| format!("{} is no number, as {name} must be", quoted(&text)))?))
}

/// Nothing for one that an editor has deleted.
fn element_of(tag: &BytesStart<'_>) -> Result<Option<Element>, Fault> {
    let has = |name, value: &str| attribute::<String>(tag, name).map(|found| found.as_deref() == Some(value));
    if has("action", "delete")? || has("visible", "false")? {
        return Ok(None);
    }
    Ok(Some(Element {
        kind: tag.name().as_ref().into(),
        id: attribute(tag, "id")?.unwrap_or_default(),
        lon: attribute(tag, "lon")?,
        lat: attribute(tag, "lat")?,
        ..Element::default()
    }))
}

pub(super) fn read_osm_xml(source: impl BufRead, placer: &mut Placer<'_>) -> Result<(), Fault> {
    let (mut reader, mut buffer) = (Reader::from_reader(source), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    let (mut extract, mut open, mut depth) = (Extract::default(), None::<Element>, 0_usize);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        match event.map_err(|cause| format!("this is no sound OpenStreetMap XML ({cause}); download it again"))? {
            Event::Start(tag) => {
                depth += 1;
                match (depth, tag.name().as_ref(), &mut open) {
                    (1, "osm", _) => {}
                    (1, name, _) => {
                        return Err(
                            format!("this is no OpenStreetMap XML, since it starts with {}", quoted(name)).into()
                        );
                    }
                    (2, "node" | "way", _) => open = element_of(&tag)?,
                    (3, "nd", Some(way)) => {
                        way.nodes.push(attribute(&tag, "ref")?.unwrap_or_default());
                        let position = attribute(&tag, "lon")?.zip(attribute(&tag, "lat")?);
                        way.geometry.push(position.map(|(lon, lat)| LonLat { lon, lat }));
                    }
                    (3, "tag", Some(element)) => element.tags.extend(attribute(&tag, "k")?.zip(attribute(&tag, "v")?)),
                    _ => {}
                }
            }
            Event::End(_) => {
                depth = depth.saturating_sub(1);
                if let Some(element) = open.take_if(|_| depth == 1) {
                    extract.add(element);
                }
            }
            Event::Text(text) => ensure_no_failure(&text.xml10_content())?,
            Event::Eof if depth > 0 => return Err("the file is cut short; copy or download it again".into()),
            Event::Eof => return extract.push_ways(placer),
            _ => {}
        }
    }
}

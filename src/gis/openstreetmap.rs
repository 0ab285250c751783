//! Reads the streets of an OpenStreetMap PBF.

use std::path::Path;

use geo_types::{Geometry, LineString};
use osmpbf::{Blob, BlobDecode, BlobReader, Element, ElementReader};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::feature::{Fault, Feature};
use super::placer::Placer;
use crate::table::quoted;

/// What a file may require of its reader. The format says to refuse any other, and `osmpbf` does not look.
const FEATURES: [&str; 2] = ["OsmSchema-V0.6", "DenseNodes"];
/// What is held of a way's node: its id in the way, and its id and position in the map.
const BYTES_A_NODE: usize = 40;

type Tag = (Box<str>, Box<str>);

fn ensure_readable(path: &Path) -> Result<(), Fault> {
    let first = BlobReader::from_path(path)?.next().transpose()?;
    let Some(BlobDecode::OsmHeader(header)) = first.as_ref().map(Blob::decode).transpose()? else { return Ok(()) };
    match header.required_features().iter().find(|feature| !FEATURES.contains(&feature.as_str())) {
        Some(feature) if feature == "HistoricalInformation" => {
            Err("this is a history file, with deleted and old ways \
            (HistoricalInformation); take today's map from it with osmium time-filter"
                .into())
        }
        Some(feature) => {
            Err(format!("this file needs the PBF feature {}; use a plain extract", quoted(feature)).into())
        }
        None => Ok(()),
    }
}

/// Every way that is tagged as a highway. The file is read twice, so that only their nodes are held.
pub(super) fn read_openstreetmap(path: &Path, placer: &mut Placer<'_>) -> Result<(), Fault> {
    ensure_readable(path)?;
    let (mut ways, mut nodes) = (Vec::new(), FxHashMap::<i64, Option<[f64; 2]>>::default());
    for blob in BlobReader::from_path(path)? {
        let BlobDecode::OsmData(block) = blob?.decode()? else { continue };
        let all = block.groups().flat_map(|group| group.ways());
        for way in all.filter(|way| way.tags().any(|(key, _)| key == "highway")) {
            placer.charge(way.refs().len() * BYTES_A_NODE)?;
            let tags = way.tags().map(|(key, value)| {
                placer.charge(size_of::<Tag>() + key.len() + value.len()).map(|()| (key.into(), value.into()))
            });
            let tags: Vec<Tag> = tags.collect::<Result<_, _>>()?;
            nodes.extend(way.refs().map(|node| (node, None)));
            ways.push((way.id(), way.refs().collect::<Vec<i64>>(), tags));
        }
    }
    ElementReader::from_path(path)?.for_each(|element| {
        let (id, position) = match element {
            Element::Node(node) => (node.id(), [node.nano_lon(), node.nano_lat()]),
            Element::DenseNode(node) => (node.id(), [node.nano_lon(), node.nano_lat()]),
            _ => return,
        };
        nodes.entry(id).and_modify(|known| *known = Some(position.map(|nano| nano as f64 / 1e9)));
    })?;
    for (number, (id, refs, tags)) in (1..).zip(ways) {
        // An extract lacks the nodes beyond its border.
        let positions: Vec<Option<[f64; 2]>> = refs.iter().map(|node| nodes[node]).collect();
        let parts = positions.split(Option::is_none).map(|part| part.iter().flatten().copied().collect::<LineString>());
        let tags = tags.into_iter().map(|(key, value)| (key.into(), Value::from(&*value)));
        let properties = tags.chain([("id".into(), id.into())]).collect();
        placer.push(Feature { number, geometry: Some(Geometry::MultiLineString(parts.collect())), properties })?;
    }
    Ok(())
}

//! Reads the streets of an OpenStreetMap PBF.

use std::io::{BufRead, Seek};

use prost::Message;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::feature::Fault;
use super::osm_way::{is_wanted_tag, way_feature};
use super::pbf::{Block, HeaderBlock, Nodes, Ways, next_block};
use super::placer::Placer;
use crate::table::quoted;

/// What a file may require of its reader. The format says to refuse any other.
const FEATURES: [&str; 2] = ["OsmSchema-V0.6", "DenseNodes"];
/// What is held of a way's node: its id in the way, and its id and position in the map.
const BYTES_A_NODE: usize = 40;

type Tag = (Box<str>, Box<str>);

fn ensure_readable(header: &HeaderBlock) -> Result<(), Fault> {
    match header.required_features.iter().find(|feature| !FEATURES.contains(&feature.as_str())) {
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

/// Every road, railway and water. The file is read twice, so that only their nodes are held.
pub(super) fn read_openstreetmap(mut file: impl BufRead + Seek, placer: &mut Placer<'_>) -> Result<(), Fault> {
    let (mut ways, mut nodes) = (Vec::new(), FxHashMap::<i64, Option<[f64; 2]>>::default());
    while let Some(block) = next_block(&mut file)? {
        if let Block::Header(header) = &block {
            ensure_readable(header)?;
        }
        let Block::Data(block) = block else { continue };
        for group in &block.groups {
            let all = Ways::decode(group.clone())?.ways;
            for way in all.iter().filter(|way| block.tags(way).any(|(key, value)| is_wanted_tag(key, value))) {
                let refs = way.nodes();
                placer.charge(refs.len() * BYTES_A_NODE)?;
                let mut tags: Vec<Tag> = Vec::new();
                for (key, value) in block.tags(way) {
                    placer.charge(size_of::<Tag>() + key.len() + value.len())?;
                    tags.push((str::from_utf8(key)?.into(), str::from_utf8(value)?.into()));
                }
                nodes.extend(refs.iter().map(|&node| (node, None)));
                ways.push((way.id, refs, tags));
            }
        }
    }
    file.rewind()?;
    while let Some(block) = next_block(&mut file)? {
        let Block::Data(block) = block else { continue };
        for group in &block.groups {
            for (id, position) in block.positions(&Nodes::decode(group.clone())?) {
                if let Some(known) = nodes.get_mut(&id) {
                    *known = Some(position);
                }
            }
        }
    }
    for (number, (id, refs, tags)) in (1..).zip(ways) {
        let positions: Vec<Option<[f64; 2]>> = refs.iter().map(|node| nodes[node]).collect();
        let tags = tags.into_iter().map(|(key, value)| (key.into(), Value::from(&*value)));
        placer.push(way_feature(number, id, &positions, tags))?;
    }
    Ok(())
}

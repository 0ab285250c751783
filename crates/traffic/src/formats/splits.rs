//! POP's groups, in MetaEase's form: `{"num_partitions": 2, "partitions": [{"SOURCE_TARGET": group, ...}, ...]}`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::limits::MAX_LIST_BYTES;
use super::path_list::pairs_named;
use crate::error::Error;
use crate::model::{Splits, Topology};
use crate::source::Source;
use crate::table::{parse_json, quoted, read_text};

#[derive(Deserialize)]
struct File {
    num_partitions: Option<usize>,
    num_samples: Option<usize>,
    partitions: Vec<BTreeMap<String, usize>>,
}

pub(super) fn read_splits(path: &Source, topology: &Topology) -> Result<Splits, Error> {
    let file: File = parse_json(path, &read_text(path, MAX_LIST_BYTES)?)?;
    let count = file.partitions.len();
    if count == 0 || file.num_samples.is_some_and(|samples| samples != count) {
        return Err(Error::in_file(
            path,
            format!("there are {count} partitions; list at least one, and as many as num_samples"),
        ));
    }
    let highest = file.partitions.iter().flat_map(BTreeMap::values).max();
    let groups = file.num_partitions.unwrap_or(highest.map_or(1, |highest| highest.saturating_add(1)));
    let mut splits = vec![BTreeMap::new(); count];
    for (index, (split, listed)) in splits.iter_mut().zip(&file.partitions).enumerate() {
        for (key, &group) in listed {
            let fault = |cause: &str| Error::in_file(path, format!("partitions[{index}], {}: {cause}", quoted(key)));
            match pairs_named(topology, key).collect::<Vec<_>>()[..] {
                _ if group >= groups => return Err(fault(&format!("groups count from 0, and there are {groups}"))),
                [pair] => split.insert(pair, group),
                [] => return Err(fault("this names no two nodes of the topology as SOURCE_TARGET")),
                _ => return Err(fault("this could name several pairs; rename the nodes that have an underscore")),
            };
        }
    }
    Ok(Splits::new(groups, splits))
}

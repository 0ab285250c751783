//! The user's own paths, in MetaOpt's form: `{"2": {"SOURCE_TARGET": [[node, ...], ...]}}`, where 2 is their number.

use std::collections::BTreeMap;

use serde_json::Value;

use super::limits::MAX_LIST_BYTES;
use crate::error::Error;
use crate::model::{Pair, PathList, Topology, ensure_joins, spelling};
use crate::source::Source;
use crate::table::{parse_json, read_text};

/// Takes the set for `count` paths or, failing that, the next larger or else the largest, and at most `count` of each.
pub(crate) fn read_paths(path: &Source, topology: &Topology, count: usize) -> Result<PathList, Error> {
    let sets: BTreeMap<usize, BTreeMap<String, Vec<Vec<Value>>>> = parse_json(path, &read_text(path, MAX_LIST_BYTES)?)?;
    let (_, set) = sets
        .range(count..)
        .next()
        .or(sets.last_key_value())
        .ok_or_else(|| Error::in_file(path, "there are no paths"))?;
    let mut list = PathList::new();
    for (key, paths) in set.iter().filter(|(_, paths)| !paths.is_empty()) {
        let fault = |cause: String| Error::in_file(path, format!("pair {key}: {cause}"));
        // Where the key has several readings, the first path tells them apart.
        let start = paths[0].first().and_then(|id| topology.node(&spelling(id)));
        let pair = pairs_named(topology, key).max_by_key(|pair| Some(pair.source) == start);
        let pair = pair.ok_or_else(|| fault("this names no two nodes of the topology as SOURCE_TARGET".into()))?;
        if pair.source != pair.target {
            let paths = paths.iter().take(count).map(|nodes| links_along(topology, pair, nodes));
            list.insert(pair, paths.collect::<Result<_, _>>().map_err(fault)?);
        }
    }
    Ok(list)
}

/// The pairs that `SOURCE_TARGET` may mean, since ids may hold underscores too.
pub(super) fn pairs_named(topology: &Topology, key: &str) -> impl Iterator<Item = Pair> {
    let readings = key.match_indices('_').map(|(at, _)| (&key[..at], &key[at + 1..]));
    readings.filter_map(|(from, to)| Some(Pair { source: topology.node(from)?, target: topology.node(to)? }))
}

/// The links of a pair's path that is given by its nodes.
pub(crate) fn links_along(topology: &Topology, pair: Pair, ids: &[Value]) -> Result<Vec<usize>, String> {
    let nodes = ids.iter().map(|id| topology.find(&spelling(id))).collect::<Result<Vec<_>, _>>()?;
    let link = |ends: &[usize]| {
        let missing = || format!("there is no link from {} to {}", topology.id(ends[0]), topology.id(ends[1]));
        topology.link_between(ends[0], ends[1]).ok_or_else(missing)
    };
    let links = nodes.windows(2).map(link).collect::<Result<Vec<_>, _>>()?;
    ensure_joins(topology, pair, &links).map(|()| links)
}

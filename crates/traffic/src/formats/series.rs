//! Measured traffic: any number of files and folders, each file with one matrix or many.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::columns::DEMAND;
use super::limits::{MAX_BYTES, MAX_DEMANDS, MAX_SERIES_BYTES};
use super::tables::{Entry, Listing, entries};
use super::{grid, node_link, sndlib, totem, xml};
use crate::error::Error;
use crate::model::{Demands, Matrix, Pair, Settings, Topology, ensure_amount};
use crate::source::Source;
use crate::table::folded;

/// The files that the settings name, with a folder's in the order of their names.
pub(super) fn files(settings: &Settings) -> Result<Vec<Source>, Error> {
    let mut files = Vec::new();
    for path in &settings.measured {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let listed = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut own: Vec<PathBuf> = listed.map_err(Error::io("read", path))?;
        own.retain(|file| file.is_file() && !file.file_name().unwrap_or_default().to_string_lossy().starts_with('.'));
        own.sort();
        if own.is_empty() {
            return Err(Error::in_file(path, "this folder has no files of measured traffic"));
        }
        files.extend(own.into_iter().map(Source::from));
    }
    Ok(files)
}

pub(super) fn read(
    files: &[Source],
    topology: &Topology,
    settings: &Settings,
    warnings: &mut Vec<String>,
) -> Result<Vec<Matrix>, Error> {
    // Traffic may name nodes as the page does, where that leaves no doubt.
    let mut by_name = IndexMap::<String, Option<usize>>::new();
    for node in 0..topology.node_count() {
        for name in topology.nodes[node].label.iter().cloned().chain([topology.id(node)]) {
            by_name.entry(folded(&name)).or_insert(Some(node)).take_if(|known| *known != node);
        }
    }
    let node =
        |name: &str| topology.find(name).or_else(|fault| by_name.get(&folded(name)).copied().flatten().ok_or(fault));
    let (mut series, mut count, mut common_unit) = (Vec::new(), 0, topology.unit.clone());
    for path in files {
        let Listing { mut entries, unit, time } = listing(path, topology, &|name| node(name).is_ok(), settings)?;
        if let Some(unit) = unit {
            let common = common_unit.get_or_insert_with(|| unit.clone());
            for amount in entries.iter_mut().filter_map(|entry| entry.amount.as_mut()) {
                *amount = unit.convert(*amount, common).map_err(|cause| Error::in_file(path, cause))?;
            }
        }
        count += entries.len();
        if count > MAX_DEMANDS {
            return Err(Error::in_file(path, format!("the series has more demands than the limit of {MAX_DEMANDS}")));
        }
        let file = time.unwrap_or_else(|| path.name().file_name().unwrap_or_default().to_string_lossy().into());
        for (time, demands) in matrices(path, entries, &node, warnings)? {
            let name = if time.is_empty() {
                file.clone()
            } else if files.len() > 1 {
                format!("{file}, {time}")
            } else {
                time
            };
            series.push(Matrix { name, demands });
        }
    }
    Ok(series)
}

fn listing(
    path: &Source,
    topology: &Topology,
    is_node: &dyn Fn(&str) -> bool,
    settings: &Settings,
) -> Result<Listing, Error> {
    let text = settings.decoding().read(path, MAX_SERIES_BYTES)?;
    let first = text.trim_start().chars().next();
    if !matches!(first, Some('<' | '{')) && !sndlib::is_native(&text) {
        drop(text);
        return grid::read(path, topology, is_node, settings)?.map_or_else(|| entries(path, DEMAND, 0, settings), Ok);
    } else if text.len() as u64 > MAX_BYTES {
        return Err(Error::in_file(path, format!("one matrix is larger than the limit of {} MB", MAX_BYTES >> 20)));
    }
    let network = match first {
        Some('{') => return node_link::read_demands(path, &text),
        Some('<') => {
            let document = xml::read(path, &text)?;
            match (document.all("network").next(), document.all("TrafficMatrixFile").next()) {
                (Some(root), _) => sndlib::read_xml(path, &text, root)?,
                (_, Some(root)) => return totem::read(path, &text, root),
                _ => return Err(Error::in_file(path, "there is no SNDlib <network> and no TOTEM <TrafficMatrixFile>")),
            }
        }
        _ => sndlib::read_native(path, &text)?,
    };
    Ok(Listing { entries: network.demands, unit: network.unit, time: network.time })
}

/// The rows by their time. A few rows for one pair are parts of its demand; many are a series that does not say so.
fn matrices(
    path: &Path,
    entries: Vec<Entry>,
    node: &dyn Fn(&str) -> Result<usize, String>,
    warnings: &mut Vec<String>,
) -> Result<IndexMap<String, Demands>, Error> {
    let (mut matrices, mut repeats, rows) = (IndexMap::<String, Demands>::new(), Vec::new(), entries.len());
    for Entry { line, ends, amount, time, .. } in entries {
        let read = || {
            let amount = amount.ok_or("the row has no demand")?;
            ensure_amount("demand", amount)?;
            Ok((Pair { source: node(&ends[0])?, target: node(&ends[1])? }, amount))
        };
        let (pair, amount) = read().map_err(|cause: String| Error::at_line(path, line, cause))?;
        let matrix = matrices.entry(time).or_default();
        if matrix.contains_key(&pair) {
            repeats.push(line);
        }
        *matrix.entry(pair).or_default() += amount;
    }
    match repeats.first() {
        Some(&line) if 2 * repeats.len() >= rows => {
            let cause = "the pairs repeat from here on; if these are several matrices, tell them apart in a column named time, and \
                         otherwise add up each pair's rows";
            return Err(Error::at_line(path, line, cause));
        }
        Some(line) => warnings.push(format!(
            "{}, line {line}: this pair has had a row already, and they are added up; a column named time keeps matrices apart",
            path.display()
        )),
        // SNDlib has an empty matrix where a measurement failed.
        None if matrices.is_empty() => _ = matrices.insert(String::new(), Demands::new()),
        None => {}
    }
    Ok(matrices)
}

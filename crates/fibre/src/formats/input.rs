//! Which reader an input goes to, and the settings that it has no use for.

use super::map::read_map;
use super::reading::{Input, Reading};
use super::rounding::{Scaling, ensure_scale};
use super::sites_file::is_sites_file;
use super::{contest, steinlib, tsplib};
use crate::error::Error;
use crate::gis::refuse_foreign;
use crate::scenario::Scenario;
use crate::setting::Setting;
use crate::source::Source;

const NEED_A_MAP: [&str; 5] = ["forbid", "dig", "crossing", "value_column", "hub_cost_column"];

/// The folder's name, or the file's stem.
fn name_of(input: &Source) -> Result<String, Error> {
    // `.` and `..` have no name of their own.
    let named = match input.name().file_name() {
        Some(_) => input.name().into(),
        None => input.canonicalize().map_err(Error::io("read", input))?,
    };
    let name = if input.is_dir() { named.file_name() } else { named.file_stem() };
    Ok(name.map_or("network".into(), |name| name.to_string_lossy().into_owned()))
}

/// Why the scenario does not suit an input that is no sites file, if it does not.
fn misfit(scenario: &Scenario, is_graph: bool) -> Option<String> {
    let (prices, limit, streets) = (Setting::Prices, Setting::MaxOutage, Setting::Streets);
    Some(if scenario.streets.is_some() {
        format!("{streets} needs a sites file, whose name ends in .csv, .tsv, .xlsx, .geojson, .gpkg or .shp")
    } else if scenario.ducts.is_some() || scenario.avoid.is_some() {
        let setting = if scenario.ducts.is_some() { Setting::Ducts } else { Setting::Avoid };
        format!("{setting} needs a sites file, and this input has no positions on a map")
    } else if !scenario.hub.is_empty() || scenario.hub_file.is_some() {
        format!("this input states its own hubs; {} and {} need a sites file", Setting::Hubs, Setting::HubFile)
    } else if scenario.demand_column.is_some() {
        format!("this input has no columns to name; {} needs a sites file", Setting::DemandColumn)
    } else if let Some((key, _)) = scenario.values().find(|(key, _)| NEED_A_MAP.contains(&key.name)) {
        format!("{} needs a sites file and streets, and this input is no map", Setting::Key(key.name))
    } else if !scenario.two_entries.is_empty() {
        format!("this input has no drops; {} needs a sites file", Setting::TwoEntries)
    } else if is_graph && scenario.prices.is_some() {
        format!("the weights of a Steiner graph are its prices; leave out {prices}")
    } else if !is_graph && scenario.asks_for_build_cost() {
        let fix = format!("give a sites file and {streets:#}, or leave out {prices} and {limit}");
        format!("build cost needs streets, and this input has only distances; {fix}")
    } else {
        return None;
    })
}

/// Reads a contest folder, a VRPLIB or TSPLIB file, a Steiner graph or a sites file.
pub(crate) fn read_input(input: &Source, scenario: &Scenario) -> Result<Input, Error> {
    refuse_foreign(input)?;
    let (name, options) = (name_of(input)?, Reading::new(scenario)?);
    let is_folder = input.is_dir();
    let (is_map, is_graph) =
        (!is_folder && is_sites_file(input, &options), !is_folder && steinlib::is_graph_file(input));
    if let Some(scale) = scenario.scale {
        ensure_scale(scale)?;
        if is_map || is_graph {
            let inputs = "a contest folder or a VRPLIB or TSPLIB file";
            return Err(Error::in_file(
                input,
                format!("{} is only for the distances of {inputs}; leave it out", Setting::Scale),
            ));
        }
    }
    if is_map {
        return read_map(input, name, &options);
    }
    if let Some(path) = input.on_disk() {
        path.metadata().map_err(Error::io("read", path))?;
    }
    if let Some(cause) = misfit(scenario, is_graph) {
        Err(Error::in_file(input, cause))
    } else if is_graph {
        steinlib::read(input, name, options.decoding())
    } else if is_folder {
        contest::read(input, name, options.decoding(), Scaling::of(scenario))
    } else {
        tsplib::read(input, name, options.decoding(), Scaling::of(scenario))
    }
}

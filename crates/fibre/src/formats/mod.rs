//! Files to model.

mod attributes;
mod contest;
mod coordinate_columns;
mod cost_rule;
mod demands;
mod design;
mod distance;
mod entries;
mod graph;
mod limits;
mod map;
mod map_options;
mod matrix;
mod prices;
mod rates;
mod requirements;
mod rounding;
mod saved;
mod site_rows;
mod sites;
mod sites_crs;
mod sites_file;
mod solution;
mod steinlib;
mod streets;
mod trench;
mod tsplib;

use std::path::Path;

use super::model::{Instance, Prices};
use crate::error::Error;
use crate::setting::Setting;
pub use cost_rule::CostRule;
pub use design::{check_file, lock, lock_all, lock_design};
pub use graph::GraphBuilder;
pub use map::MapBuilder;
use map::read_map;
pub use map_options::MapOptions;
pub use matrix::MatrixBuilder;
use sites_file::is_sites_file;

/// Reads a contest folder (`nodes.csv` and `distances.csv`), a VRPLIB or TSPLIB file, a Steiner graph (`.gr` or
/// `.stp`), or a sites file.
///
/// The instance is named after the folder or the file's stem, and carries the rules that the file implies.
///
/// # Errors
/// If a file is missing or unusable; the message names the file, the line and the cause.
pub fn read_instance(path: impl AsRef<Path>) -> Result<Instance, Error> {
    read_instance_with(path, &MapOptions::default())
}

/// [`read_instance`], with the streets and columns to use if it is a sites file: CSV, GeoJSON, GeoPackage or Shapefile.
///
/// # Errors
/// As for [`read_instance`], and [`Error::NoDesign`] if no streets lead from a tower to a hub.
pub fn read_instance_with(path: impl AsRef<Path>, options: &MapOptions) -> Result<Instance, Error> {
    let path = path.as_ref();
    // `.` and `..` have no name of their own.
    let named =
        if path.file_name().is_some() { path.into() } else { path.canonicalize().map_err(Error::io("read", path))? };
    let name = if path.is_dir() { named.file_name() } else { named.file_stem() };
    let name = name.map_or("network".into(), |name| name.to_string_lossy().into_owned());
    options.scale.map_or(Ok(()), rounding::ensure_scale)?;
    if options.scale.is_some() && path.is_file() && (is_sites_file(&path.into()) || steinlib::is_graph_file(path)) {
        let inputs = "a contest folder or a VRPLIB or TSPLIB file";
        Err(Error::in_file(path, format!("{} is only for the distances of {inputs}; leave it out", Setting::Scale)))
    } else if !path.is_dir() && is_sites_file(&path.into()) {
        read_map(path, name, options)
    } else if options.streets.is_some() {
        Err(Error::in_file(
            path,
            format!(
                "{} needs a sites file, whose name ends in .csv, .tsv, .xlsx, .geojson, .gpkg or .shp",
                Setting::Streets
            ),
        ))
    } else if options.ducts.is_some() || options.avoid.is_some() {
        let setting = if options.ducts.is_some() { Setting::Ducts } else { Setting::Avoid };
        Err(Error::in_file(path, format!("{setting} needs a sites file, and this input has no positions on a map")))
    } else if (!options.hubs.is_empty() || options.hub_file.is_some()) && path.exists() {
        let (hubs, file) = (Setting::Hubs, Setting::HubFile);
        Err(Error::in_file(path, format!("this input states its own hubs; {hubs} and {file} need a sites file")))
    } else if options.demand_column.is_some() && path.exists() {
        let setting = Setting::DemandColumn;
        Err(Error::in_file(path, format!("this input has no columns to name; {setting} needs a sites file")))
    } else if !path.is_dir() && steinlib::is_graph_file(path) {
        // The built-in prices only stand in for a book where there is nothing else to go by.
        if options.prices.as_ref().is_some_and(|prices| *prices != Prices::example()) {
            let cause = format!("the weights of a Steiner graph are its prices; leave out {}", Setting::Prices);
            return Err(Error::in_file(path, cause));
        }
        steinlib::read(path, name)
    } else if options.prices.is_some() && path.exists() {
        let (prices, limit, streets) = (Setting::Prices, Setting::MaxOutage, Setting::Streets);
        let fix = format!("give a sites file and {streets:#}, or leave out {prices} and {limit}");
        Err(Error::in_file(path, format!("build cost needs streets, and this input has only distances; {fix}")))
    } else if path.is_dir() {
        contest::read(path, name, options.decoding(), options.scale.unwrap_or(1.0))
    } else {
        tsplib::read(path, name, options.scale)
    }
}

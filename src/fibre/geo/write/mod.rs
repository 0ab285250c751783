//! A built design as files for QGIS and for a spreadsheet.

mod geojson;
mod geopackage;
mod layers;
mod tables;

use std::path::PathBuf;

pub(super) use geopackage::sql_name;

use super::Build;
use crate::Error;
use crate::anytime::save_atomically;

/// The version of the properties by which a design is read back.
pub(super) const VERSION: u32 = 1;
/// What follows an instance's name in the names of its files.
pub(in crate::fibre) const FILE_ENDINGS: [&str; 4] = ["geojson", "gpkg", "materials.csv", "cuts.csv"];

/// `paths` go with [`FILE_ENDINGS`].
pub(in crate::fibre) fn save_all(build: &Build<'_>, paths: &[PathBuf; 4]) -> Result<(), Error> {
    let (cables, sites, ducts) = (layers::cables(build), layers::sites(build), layers::ducts(build));
    std::thread::scope(|scope| {
        let package = scope.spawn(|| {
            let bytes = geopackage::bytes(&[&cables, &sites, &ducts])
                .map_err(|error| Error::Internal(format!("cannot make the GeoPackage: {error}")))?;
            save_atomically(&paths[1], bytes)
        });
        save_atomically(&paths[0], geojson::text(&[&cables, &sites]))?;
        save_atomically(&paths[2], tables::materials(build))?;
        save_atomically(&paths[3], tables::cuts(&ducts))?;
        package.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

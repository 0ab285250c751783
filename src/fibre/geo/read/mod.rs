//! Map layers in their file formats, and the sites in one.

mod layers;
mod sites;

use std::path::Path;

pub(super) use layers::{Feature, Wanted, read_layer};
pub(super) use sites::{SiteTable, ensure_none_swapped, read_sites, swap_error};

const TABLE_ENDINGS: [&str; 2] = ["csv", "tsv"];
const LAYER_ENDINGS: [&str; 4] = ["geojson", "json", "gpkg", "shp"];

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(in crate::fibre) fn is_sites_file(path: &Path) -> bool {
    TABLE_ENDINGS.iter().chain(&LAYER_ENDINGS).any(|known| *known == ending(path))
}

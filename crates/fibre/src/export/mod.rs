//! A design as files for QGIS, Google Earth, a spreadsheet and a contractor.

#[cfg(feature = "map-formats")]
mod bill_sheet;
mod choices;
mod fibres;
mod inputs;
mod kml;
mod label;
mod layers;
mod names;
mod ofds;
mod sheet;
mod solution;
mod splices;
#[cfg(feature = "map-formats")]
mod styles;
#[cfg(feature = "map-formats")]
mod summary;
mod tables;
mod trench;
#[cfg(feature = "map-formats")]
mod workbook;
mod works;

pub(crate) use choices::build_order;
pub use inputs::contest_files;
pub(crate) use inputs::{DISTANCES, NODES, sites_text, vrplib_text};
pub(crate) use kml::kml;
pub(crate) use label::{Label, SITE_ORDER, marks_of};
#[cfg(feature = "map-formats")]
pub(crate) use layers::digs_layer;
pub(crate) use layers::{cables_layer, ducts_layer, sites_layer};
pub(crate) use names::{RENAMED, both_paths, saved_file};
pub(crate) use ofds::ofds;
pub(crate) use sheet::Sheet;
pub(crate) use solution::{Library, solution_text};
pub(crate) use splices::schedule;
#[cfg(feature = "map-formats")]
pub(crate) use styles::{DANGER, INK, line, marker, style_of};
pub(crate) use tables::{cuts_table, materials_table};
pub(crate) use trench::trench_text;
#[cfg(feature = "map-formats")]
pub(crate) use workbook::workbook;
pub(crate) use works::Works;

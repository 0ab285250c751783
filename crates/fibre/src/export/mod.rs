//! A built design as files for QGIS, Google Earth, a spreadsheet and a contractor.

mod fibres;
mod instance;
mod kml;
mod label;
mod layers;
mod ofds;
mod sheet;
mod solution;
mod splices;
mod tables;
mod trench;
mod workbook;

use std::sync::OnceLock;

use super::build::RoutedDesign;
use super::model::{Design, Instance, LAYER_VERSION, Routes};
use crate::anytime::Provenance;
use crate::error::Error;
#[cfg(feature = "map-formats")]
use crate::gis::geopackage_bytes;
use crate::gis::{geojson_text, geojson_with_metadata};
pub use instance::contest_files;
pub(crate) use instance::{DISTANCES, NODES, contest_folder, sites_text};
pub use instance::{write_contest_folder, write_sites};
pub(crate) use label::{Label, SITE_ORDER};
pub(crate) use solution::{solution_ending, solution_text};
use trench::trench_text;

/// The files that only a map with prices gets.
pub(crate) const PACK_ENDINGS: [&str; 4] = ["xlsx", "splices.csv", "kml", "ofds.json"];
/// Cables that share a trench repeat its line. With more vertices in all than this, KML and OFDS give each duct once
/// and not each cable. More keeps the cables of larger designs, in files that are slow to write and to open.
const MAX_REPEATED_VERTICES: usize = 200_000;

/// What follows an instance's name in the names of its routed files.
pub(crate) fn routed_endings(instance: &Instance) -> Vec<&'static str> {
    let pack = instance.prices().map_or(&[][..], |_| &PACK_ENDINGS);
    match &instance.map {
        Some(map) if map.is_graph() => vec!["trench.txt"],
        Some(_) => [&["geojson", "gpkg", "materials.csv", "cuts.csv"], pack].concat(),
        None => Vec::new(),
    }
}

/// The first of the routed files alone, which is quick enough to make at each improvement.
pub(crate) fn design_file(instance: &Instance, design: &Design, routes: &Routes, made_with: &Provenance) -> Vec<u8> {
    if instance.is_graph() {
        return trench_text(instance, routes).into();
    }
    let map = instance.map.as_deref().expect("only a map has routes");
    let build = RoutedDesign::without_cuts(instance, map, design, routes);
    let text = geojson_text(&[&layers::cables(&build), &layers::sites(&build)], LAYER_VERSION);
    geojson_with_metadata(text, &Label::new(&build, made_with).text()).into()
}

/// The files that go with [`routed_endings`], or `only` with one of them. The GeoPackage and the workbook need their
/// feature, and a Steiner graph has only its [`design_file`].
pub(crate) fn routed_files(
    build: &RoutedDesign<'_>,
    made_with: &Provenance,
    only: Option<&str>,
) -> Result<Vec<Option<Vec<u8>>>, Error> {
    if build.map.is_graph() {
        return Ok(Vec::new());
    }
    let (cables, sites, ducts) = (layers::cables(build), layers::sites(build), layers::ducts(build));
    let (cables, sites, ducts, label) = (&cables, &sites, &ducts, &Label::new(build, made_with).text());
    let is_large = cables.features.iter().map(|feature| feature.0.len()).sum::<usize>() > MAX_REPEATED_VERTICES;
    let priced = build.instance.prices().map(|prices| (prices, OnceLock::new()));
    let text = |text: String| Ok(Some(text.into_bytes()));
    let mut jobs: Vec<Job<'_>> = vec![
        Box::new(|| text(geojson_with_metadata(geojson_text(&[cables, sites], LAYER_VERSION), label))),
        #[cfg(feature = "map-formats")]
        Box::new(|| made("GeoPackage", geopackage_bytes(&[cables, sites, ducts], label, build.map.sites.crs.as_ref()))),
        #[cfg(not(feature = "map-formats"))]
        Box::new(|| Ok(None)),
        Box::new(|| text(tables::materials(build))),
        Box::new(|| text(tables::cuts(build, ducts))),
    ];
    if let Some((prices, schedule)) = &priced {
        let schedule = || schedule.get_or_init(|| splices::schedule(build, prices.fibres_per_tower));
        let pack: [Job<'_>; PACK_ENDINGS.len()] = [
            #[cfg(feature = "map-formats")]
            Box::new(move || {
                made("workbook", sheet::workbook_bytes(&workbook::sheets(build, prices, made_with, sites, schedule())))
            }),
            #[cfg(not(feature = "map-formats"))]
            Box::new(|| Ok(None)),
            Box::new(move || text(schedule().csv())),
            Box::new(|| text(kml::kml(build.instance, label, (!is_large).then_some(cables), sites, ducts))),
            Box::new(|| text(ofds::ofds(build, prices, made_with, is_large))),
        ];
        jobs.extend(pack);
    }
    let wanted = routed_endings(build.instance).into_iter().zip(jobs);
    let wanted = wanted.filter(|(ending, _)| only.is_none_or(|only| only == *ending));
    std::thread::scope(|scope| {
        let threads: Vec<_> = wanted.map(|(_, job)| scope.spawn(job)).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// Makes one file.
type Job<'a> = Box<dyn FnOnce() -> Result<Option<Vec<u8>>, Error> + Send + 'a>;

fn made(what: &str, bytes: Result<Vec<u8>, impl std::fmt::Display>) -> Result<Option<Vec<u8>>, Error> {
    bytes.map(Some).map_err(|error| Error::Internal(format!("cannot make the {what}: {error}")))
}

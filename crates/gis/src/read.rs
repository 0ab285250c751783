//! A layer in any format, as a stream of features.

use std::io::Read;

use super::crs::Crs;
use super::feature::{Assumed, Fault, Visit, Wanted};
use super::geojson::{GeoJson, read_geojson};
#[cfg(feature = "map-formats")]
use super::geopackage::read_geopackage;
use super::kml::read_kml;
#[cfg(feature = "map-formats")]
use super::kml::read_kmz;
use super::ofds::read_ofds;
#[cfg(feature = "map-formats")]
use super::openstreetmap::read_openstreetmap;
use super::placer::Placer;
#[cfg(feature = "map-formats")]
use super::shapefile::{read_shapefile, read_zipped_shapefile};
use super::wkt::read_wkt_table;
use crate::error::Error;
use crate::source::Source;
#[cfg(feature = "map-formats")]
use crate::table::open_bounded;
use crate::table::{guarded, is_table};
use crate::table::{parse_json, read_text};

const MAX_TEXT_BYTES: u64 = 1 << 30;

/// [`read_layer_with`] for a design, which declares its system, and whose doubts were those of its sites.
pub fn read_layer(path: &Source, wanted: Wanted<'_>, visit: Visit<'_>) -> Result<(), Error> {
    read_layer_with(path, wanted, Assumed::default(), &mut Vec::new(), visit).map(drop)
}

/// Calls `visit` on each feature, in longitude and latitude. A fault that it finds is placed at that feature.
/// Returns the system that the file is in, if one is declared or assumed.
pub fn read_layer_with(
    path: &Source,
    wanted: Wanted<'_>,
    assumed: Assumed<'_>,
    warnings: &mut Vec<String>,
    visit: Visit<'_>,
) -> Result<Option<Crs>, Error> {
    let file = path.open().map_err(Error::io("read", path))?;
    // A pipe states no size.
    let size = path.size().unwrap_or(MAX_TEXT_BYTES);
    let mut placer = Placer::new(assumed.crs, size, visit);
    let read: Result<(), Fault> = guarded(|| match &*path.ending() {
        "geojson" | "json" => {
            let text = read_text(path, MAX_TEXT_BYTES)?;
            match parse_json::<GeoJson>(path, &text)? {
                document if document.has_features() => {
                    drop(text);
                    read_geojson(document, &mut placer)
                }
                _ => read_ofds(parse_json(path, &text)?, wanted.has_lines, &mut placer),
            }
        }
        "gpkg" | "shp" if path.on_disk().is_none() => {
            Err("this format is read only from a file; in memory, give GeoJSON or a zipped Shapefile".into())
        }
        #[cfg(feature = "map-formats")]
        "gpkg" => read_geopackage(path, wanted, &mut placer),
        #[cfg(feature = "map-formats")]
        "shp" => read_shapefile(path, assumed.encoding, &mut placer),
        #[cfg(feature = "map-formats")]
        "pbf" => read_openstreetmap(file, &mut placer),
        "kml" if size > MAX_TEXT_BYTES => {
            Err(format!("the file is larger than the limit of {} MB", MAX_TEXT_BYTES >> 20).into())
        }
        "kml" => read_kml(file.take(MAX_TEXT_BYTES), wanted, &mut placer),
        #[cfg(feature = "map-formats")]
        "kmz" => read_kmz(open_bounded(file, MAX_TEXT_BYTES)?, wanted, &mut placer),
        #[cfg(feature = "map-formats")]
        "zip" | "shz" => {
            read_zipped_shapefile(open_bounded(file, MAX_TEXT_BYTES)?, wanted, assumed.encoding, &mut placer)
        }
        #[cfg(not(feature = "map-formats"))]
        "gpkg" | "shp" | "pbf" | "kmz" | "zip" | "shz" => {
            Err("this format needs Ringwright's feature map-formats".into())
        }
        _ if is_table(path) => Ok(read_wkt_table(path, wanted, assumed.encoding, &mut placer, warnings)?),
        _ => {
            Err("a map layer's name ends in .geojson, .json, .gpkg, .shp, .zip, .kml, .kmz, .osm.pbf, .csv or .xlsx"
                .into())
        }
    });
    read.map_err(|cause| match cause.downcast::<std::io::Error>().map_err(|cause| cause.downcast::<Error>()) {
        Ok(source) => Error::io("read", path)(*source),
        Err(Ok(placed)) => *placed,
        Err(Err(cause)) => Error::in_file(path, cause.to_string()),
    })?;
    let (system, doubts) = placer.finish().map_err(|cause| Error::in_file(path, cause))?;
    let name = path.file_name().unwrap_or_default().display();
    warnings.extend(doubts.into_iter().map(|doubt| format!("{name}: {doubt}")));
    Ok(system)
}

/// Whether a GeoJSON file is known to be that long. Reading one holds all its features at once, and counting holds none.
pub fn has_more_features_than(path: &Source, limit: usize) -> bool {
    /// No feature with a position is shorter.
    const LEAST_BYTES: u64 = 48;
    #[derive(serde::Deserialize)]
    struct Counted {
        features: Vec<serde::de::IgnoredAny>,
    }
    let is_long = path.size() > Some(limit as u64 * LEAST_BYTES);
    let counted = || serde_json::from_str::<Counted>(&read_text(path, MAX_TEXT_BYTES).ok()?).ok();
    is_long && path.ending().ends_with("json") && counted().is_some_and(|counted| counted.features.len() > limit)
}

const LAYER_ENDINGS: [&str; 8] = ["geojson", "json", "gpkg", "shp", "zip", "shz", "kml", "kmz"];

/// Whether the file is named as a layer that may hold any kind of feature.
pub fn is_layer(path: &Source) -> bool {
    LAYER_ENDINGS.contains(&&*path.ending())
}

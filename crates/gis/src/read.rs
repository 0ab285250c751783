//! A layer in any format, as a stream of features.

use std::io::Read;

use super::crs::Crs;
use super::feature::{Assumed, Fault, Visit, Wanted};
use super::foreign::{ESRI_JSON, refuse_foreign, unread};
use super::geojson::{GeoJson, read_geojson, without_nan};
#[cfg(feature = "map-formats")]
use super::geopackage::read_geopackage;
use super::kml::read_kml;
#[cfg(feature = "map-formats")]
use super::kml::read_kmz;
use super::ofds::read_ofds;
#[cfg(feature = "map-formats")]
use super::openstreetmap::read_openstreetmap;
use super::osm_text::{read_osm_xml, read_overpass};
use super::placer::Placer;
#[cfg(feature = "map-formats")]
use super::shapefile::{read_shapefile, read_zipped_shapefile};
use super::trust::Trust;
use super::wkt::read_wkt_table;
use crate::error::Error;
use crate::source::Source;
#[cfg(feature = "map-formats")]
use crate::table::open_bounded;
use crate::table::{guarded, is_table};
use crate::table::{parse_json, read_text};

const MAX_TEXT_BYTES: u64 = 1 << 30;
/// XML is read as a stream, and a country's unpacks to gigabytes.
#[cfg(feature = "map-formats")]
const MAX_UNPACKED_BYTES: u64 = 8 << 30;
const JSON_ENDINGS: [&str; 6] = ["geojson", "json", "geojsonl", "geojsons", "ndjson", "jsonl"];

/// [`read_layer_with`] for a design, which declares its system, and whose doubts were those of its sites.
pub fn read_layer(path: &Source, wanted: Wanted<'_>, visit: Visit<'_>) -> Result<(), Error> {
    read_layer_with(path, wanted, Assumed { trust: Trust::Positions, ..Assumed::default() }, &mut Vec::new(), visit)
        .map(drop)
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
    refuse_foreign(path)?;
    let file = path.open().map_err(Error::io("read", path))?;
    // A pipe states no size.
    let size = path.size().unwrap_or(MAX_TEXT_BYTES);
    let mut placer = Placer::new(assumed, size, visit);
    let read: Result<(), Fault> = guarded(|| {
        match &*path.ending() {
        ending if JSON_ENDINGS.contains(&ending) => read_json(path, wanted, &mut placer),
        "osm" | "xml" => read_osm_xml(file, &mut placer),
        #[cfg(feature = "map-formats")]
        "gz" => {
            let unpacked = flate2::read::MultiGzDecoder::new(file).take(MAX_UNPACKED_BYTES);
            read_osm_xml(std::io::BufReader::new(unpacked), &mut placer)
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
        "gpkg" | "shp" | "pbf" | "kmz" | "zip" | "shz" | "gz" => {
            Err("this format needs Ringwright's feature map-formats".into())
        }
        _ if is_table(path) => Ok(read_wkt_table(path, wanted, assumed.encoding, &mut placer)?),
        _ => {
            Err("a map layer's name ends in .geojson, .json, .gpkg, .shp, .zip, .kml, .kmz, .osm, .osm.gz, .osm.pbf, .csv or .xlsx"
                .into())
        }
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

/// GeoJSON, an answer of Overpass, or a network in OFDS.
fn read_json(path: &Source, wanted: Wanted<'_>, placer: &mut Placer<'_>) -> Result<(), Fault> {
    let text = read_text(path, MAX_TEXT_BYTES)?;
    let document = GeoJson::parse(path, &without_nan(&text));
    match document {
        Ok(document) if document.has_features() => {
            drop(text);
            read_geojson(document, placer)
        }
        Ok(document) if document.elements.is_some() && wanted.has_lines => {
            read_overpass(parse_json(path, &text)?, placer)
        }
        Ok(document) if document.elements.is_some() => {
            Err("an answer of Overpass gives only streets; export other things as GeoJSON".into())
        }
        Ok(_) if text.contains("\"Topology\"") => Err(unread(path, "TopoJSON", "").into()),
        Ok(_) => read_ofds(parse_json(path, &text)?, wanted.has_lines, placer),
        Err(_) if text.contains("esriGeometry") || text.contains("\"spatialReference\"") => {
            Err(unread(path, ESRI_JSON, "").into())
        }
        Err(fault) => Err(fault.into()),
    }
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

const LAYER_ENDINGS: [&str; 6] = ["gpkg", "shp", "zip", "shz", "kml", "kmz"];

/// Whether the file is named as a layer that may hold any kind of feature.
pub fn is_layer(path: &Source) -> bool {
    JSON_ENDINGS.iter().chain(&LAYER_ENDINGS).any(|ending| *ending == path.ending())
}

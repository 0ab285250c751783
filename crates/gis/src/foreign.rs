//! Formats that are not read, each with the way to one that is.

use crate::error::Error;
use crate::source::Source;

/// The ending, the format's name, and what `ogr2ogr` needs after the file's name.
const FORMATS: [(&str, &str, &str); 15] = [
    ("parquet", "GeoParquet", ""),
    ("geoparquet", "GeoParquet", ""),
    ("fgb", "FlatGeobuf", ""),
    ("gdb", "an Esri File Geodatabase", ""),
    ("gdbtable", "a table of an Esri File Geodatabase", ""),
    ("mdb", "an Esri Personal Geodatabase", ""),
    ("dxf", "a DXF drawing", " -a_srs EPSG:N"),
    ("dgn", "a MicroStation drawing", " -a_srs EPSG:N"),
    ("gpx", "GPX", " waypoints routes tracks"),
    ("gml", "GML", ""),
    ("tab", "a MapInfo table", ""),
    ("mif", "a MapInfo interchange file", ""),
    ("topojson", "TopoJSON", ""),
    ("sqlite", "a SpatiaLite database", ""),
    ("esrijson", ESRI_JSON, ""),
];
pub(super) const ESRI_JSON: &str = "Esri JSON (a server gives GeoJSON for f=geojson)";

pub(super) fn unread(path: &Source, format: &str, more: &str) -> String {
    let (file, stem) = (path.name().display(), path.name().file_stem().unwrap_or_default().display());
    format!("this is {format}, which is not read; convert it with: ogr2ogr \"{stem}.gpkg\" \"{file}\"{more}")
}

/// Fails on a file or folder that is named as a map in a format that is not read.
pub fn refuse_foreign(path: &Source) -> Result<(), Error> {
    let (ending, name) = (path.ending(), path.name().to_string_lossy().to_lowercase());
    let cause = match FORMATS.iter().find(|format| format.0 == ending) {
        Some((_, format, more)) => unread(path, format, more),
        None if name.ends_with(".gdb.zip") => unread(path, "an Esri File Geodatabase", ""),
        None if ending == "dwg" => "this is a DWG drawing, which is not read; export it as a Shapefile".into(),
        None if ending == "bz2" => "this is packed with bzip2, which is not read; unpack it first".into(),
        None => return Ok(()),
    };
    Err(Error::in_file(path, cause))
}

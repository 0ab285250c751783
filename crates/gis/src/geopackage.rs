//! Reads and writes GeoPackage 1.3.

use std::io::Read;
use std::path::Path;

use geo_types::{Geometry, LineString, Point};
use geozero::{CoordDimensions, ToWkb};
use indexmap::IndexMap;
use rusqlite::types::{Value as Sql, ValueRef};
use rusqlite::{Connection, params, params_from_iter};
use serde_json::Value;

use super::crs::Crs;
use super::database::with_database;
use super::feature::{Fault, Feature, Wanted};
use super::layer::Layer;
use super::metadata::add_metadata;
use super::placer::{Declared, Placer};
use super::sphere::cut_at_antimeridian;
use super::style::{Style, add_styles};
use super::wkb::geopackage_geometry;
use crate::table::cell_text;

const WGS_84: i32 = 4326;
/// The id of a system that has no code, as GDAL would number it.
const OWN_SYSTEM: i32 = 100_000;

/// A name as an SQL identifier, whatever it holds.
fn sql_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A GeoPackage that QGIS opens with these styles.
pub fn geopackage_bytes(
    layers: &[&Layer],
    style_of: fn(&Layer) -> Option<Style>,
    metadata: &str,
    crs: Option<&Crs>,
) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut database = Connection::open_in_memory()?;
    database.execute_batch(include_str!("geopackage.sql"))?;
    let batch = database.transaction()?;
    let mut all = layers.iter().flat_map(|layer| &layer.features).flat_map(|feature| &feature.0);
    let mut projected = Vec::new();
    // A system that cannot hold every position gives way to longitude and latitude.
    let crs = crs.filter(|crs| all.all(|&position| crs.project(position).map(|at| projected.push(at)).is_some()));
    let system = crs.map_or(Ok(WGS_84), |crs| add_system(&batch, crs))?;
    if crs.is_none() {
        projected = layers.iter().flat_map(|layer| &layer.features).flat_map(|feature| feature.0.clone()).collect();
    }
    let mut rest = &projected[..];
    for layer in layers {
        let mut own;
        (own, rest) = rest.split_at(layer.features.iter().map(|feature| feature.0.len()).sum());
        let unused = |name: &str| {
            let mut candidates = (0..).map(|underscores| format!("{name}{}", "_".repeat(underscores)));
            candidates
                .find(|name| !layer.columns.iter().any(|column| column.eq_ignore_ascii_case(name)))
                .unwrap_or_default()
        };
        let is_cut = crs.is_none_or(Crs::is_lon_lat)
            && layer.features.iter().any(|feature| cut_at_antimeridian(&feature.0).is_some());
        let lines = if is_cut { "MULTILINESTRING" } else { "LINESTRING" };
        let (name, key, shape, kind) =
            (layer.name, unused("fid"), unused("geom"), if layer.has_points { "POINT" } else { lines });
        let define = |(column, name): (usize, &String)| format!(", {} {}", sql_name(name), column_type(layer, column));
        let columns: String = layer.columns.iter().enumerate().map(define).collect();
        batch.execute(
            &format!("CREATE TABLE {name} ({key} INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, {shape} {kind}{columns})"),
            [],
        )?;
        let extreme = |axis: usize, pick: fn(f64, f64) -> f64| {
            own.iter()
                .map(|position| position[axis])
                .chain([-180.0, 180.0].into_iter().filter(|_| is_cut && axis == 0))
                .reduce(pick)
        };
        // The date of the last change is fixed, so that a repeatable run gives the same bytes.
        batch.execute(
            "INSERT INTO gpkg_contents VALUES (?1, 'features', ?1, '', '2000-01-01T00:00:00.000Z', ?2, ?3, ?4, ?5, ?6)",
            params![
                name,
                extreme(0, f64::min),
                extreme(1, f64::min),
                extreme(0, f64::max),
                extreme(1, f64::max),
                system
            ],
        )?;
        batch.execute(
            "INSERT INTO gpkg_geometry_columns VALUES (?, ?, ?, ?, 0, 0)",
            params![name, shape, kind, system],
        )?;
        let mut insert =
            batch.prepare(&format!("INSERT INTO {name} VALUES (NULL, ?{})", ", ?".repeat(layer.columns.len())))?;
        for (shape, values) in &layer.features {
            let positions;
            (positions, own) = own.split_at(shape.len());
            let geometry: Geometry = if layer.has_points {
                Point::from(positions[0]).into()
            } else if is_cut {
                let parts = cut_at_antimeridian(positions).unwrap_or_else(|| vec![positions.into()]);
                Geometry::MultiLineString(parts.into_iter().collect())
            } else {
                LineString::from(positions.to_vec()).into()
            };
            let blob = geometry.to_gpkg_wkb(CoordDimensions::xy(), Some(system), Vec::new())?;
            insert.execute(params_from_iter([Sql::Blob(blob)].into_iter().chain(values.iter().map(to_sql))))?;
        }
    }
    let styles: Vec<_> = layers.iter().filter_map(|layer| Some((layer.name, style_of(layer)?))).collect();
    add_styles(&batch, &styles)?;
    add_metadata(&batch, metadata)?;
    batch.commit()?;
    Ok(database.serialize("main")?.to_vec())
}

/// Returns its id in the file.
fn add_system(database: &Connection, crs: &Crs) -> rusqlite::Result<i32> {
    let (name, text) = crs.name_and_text();
    let code = crs.epsg().and_then(|code| i32::try_from(code).ok());
    let (organisation, id) = code.map_or(("NONE", OWN_SYSTEM), |code| ("EPSG", code));
    let insert = "INSERT OR IGNORE INTO gpkg_spatial_ref_sys VALUES (?1, ?2, ?3, ?2, ?4, NULL)";
    database.execute(insert, params![name, id, organisation, text]).map(|_| id)
}

fn column_type(layer: &Layer, column: usize) -> &'static str {
    let values = layer.features.iter().map(|feature| &feature.1[column]).filter(|value| !value.is_null());
    match values.clone().next() {
        Some(_) if values.clone().all(Value::is_boolean) => "BOOLEAN",
        Some(_) if values.clone().all(Value::is_i64) => "INTEGER",
        Some(_) if values.clone().all(Value::is_number) => "DOUBLE",
        _ => "TEXT",
    }
}

fn to_sql(value: &Value) -> Sql {
    match value {
        Value::Null => Sql::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Sql::Integer),
        other => cell_text(other).into(),
    }
}

/// As a fault of reading, since nothing in such a file can be judged.
fn damaged(cause: String) -> Fault {
    std::io::Error::new(std::io::ErrorKind::InvalidData, cause).into()
}

/// SQLite reads what is missing of a file's last page as zeros.
fn ensure_whole(path: &Path) -> Result<(), Fault> {
    let (mut file, mut header) = (std::fs::File::open(path)?, [0; 100]);
    if file.read_exact(&mut header).is_err() || !header.starts_with(b"SQLite format 3\0") {
        return Err("this is no GeoPackage, since it is no SQLite database".into());
    }
    let number = |bytes: &[u8]| bytes.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    let page = Some(number(&header[16..18])).filter(|&size| size != 1).unwrap_or(1 << 16);
    // The count of pages holds only if it is as new as the last change, and a log may hold the newest pages.
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    let is_counted = header[24..28] == header[92..96] && !Path::new(&log).exists();
    let (stated, size) = (page * number(&header[28..32]), file.metadata()?.len());
    if is_counted && size < stated {
        return Err(damaged(format!(
            "the file is truncated, to {size} of its {stated} bytes; copy or export it again"
        )));
    }
    Ok(())
}

fn declared(database: &Connection, layer: &str) -> Declared {
    let query = "SELECT upper(organization), organization_coordsys_id, definition FROM gpkg_spatial_ref_sys \
                 JOIN gpkg_geometry_columns USING (srs_id) WHERE table_name = ? AND srs_id NOT IN (-1, 0)";
    let row: Result<(String, i64, String), _> = database.query_row(query, [layer], |row| row.try_into());
    let Ok((organisation, code, text)) = row else { return Declared::Nothing };
    let code = u32::try_from(code).ok().filter(|_| organisation == "EPSG");
    match code.map(Crs::from_code) {
        Some(Ok(crs)) => Declared::System(crs),
        Some(Err(cause)) if text == "undefined" => Declared::Unusable(cause),
        // GDAL's way to say that there is none.
        None if text == "undefined" || text.starts_with("LOCAL_CS[\"Undefined") => Declared::Nothing,
        _ => Declared::of(Crs::from_text(&text)),
    }
}

pub(super) fn read_geopackage(path: &Path, wanted: Wanted<'_>, placer: &mut Placer<'_>) -> Result<(), Fault> {
    ensure_whole(path)?;
    with_database(path, |database| read_features(database, wanted, placer))
}

fn read_features(database: &Connection, wanted: Wanted<'_>, placer: &mut Placer<'_>) -> Result<(), Fault> {
    let mut listing =
        database.prepare("SELECT table_name, column_name, upper(geometry_type_name) FROM gpkg_geometry_columns")?;
    let mut layers = Vec::new();
    for layer in listing.query_map([], |row| <(String, String, String)>::try_from(row))? {
        let layer = layer?;
        placer.charge(size_of_val(&layer) + layer.0.len() + layer.1.len() + layer.2.len())?;
        layers.push(layer);
    }
    let kinds: Vec<(&str, &str)> = layers.iter().map(|(layer, _, kind)| (&**layer, &**kind)).collect();
    let (layer, shape, _) = &layers[wanted.choose(&kinds)?];
    placer.declare(declared(database, layer));
    let mut query = database.prepare(&format!("SELECT * FROM {}", sql_name(layer)))?;
    let names: Vec<String> = query.column_names().map(String::from).collect();
    let (mut rows, mut number) = (query.query([])?, 0);
    while let Some(row) = rows.next()? {
        number += 1;
        let mut feature = Feature { number, geometry: None, properties: IndexMap::new() };
        for (column, name) in names.iter().enumerate() {
            let value = row.get_ref(column)?;
            placer.charge(value.as_bytes().map_or(0, <[u8]>::len))?;
            let value = match value {
                ValueRef::Blob(bytes) if name.eq_ignore_ascii_case(shape) => {
                    feature.geometry =
                        geopackage_geometry(bytes).map_err(|cause| damaged(format!("feature {number}: {cause}")))?;
                    continue;
                }
                ValueRef::Integer(whole) => whole.into(),
                ValueRef::Real(real) => real.into(),
                ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
                ValueRef::Null | ValueRef::Blob(_) => Value::Null,
            };
            feature.properties.insert(name.clone(), value);
        }
        placer.push(feature)?;
    }
    Ok(())
}

//! Our own JSON about a whole file: a foreign member of a GeoJSON collection, or a row of a GeoPackage's metadata.

use serde::Deserialize;
use serde_json::Value;

#[cfg(feature = "map-formats")]
use super::database::with_database;
use crate::source::Source;
use crate::table::{parse_json, read_text};

const MAX_TEXT_BYTES: u64 = 1 << 30;
/// In a GeoPackage, the standard that the metadata follows.
#[cfg(feature = "map-formats")]
const STANDARD: &str = "urn:ringwright:design";

/// Adds the member to a collection that we have written.
pub fn geojson_with_metadata(mut collection: String, json: &str) -> String {
    let features = collection.find("\"features\"").expect("a collection has features");
    collection.insert_str(features, &format!("\"ringwright\":{json},"));
    collection
}

#[cfg(feature = "map-formats")]
pub(super) fn add_metadata(database: &rusqlite::Connection, json: &str) -> rusqlite::Result<()> {
    database.execute_batch(include_str!("metadata.sql"))?;
    database.execute("INSERT INTO gpkg_metadata VALUES (1, 'dataset', ?, 'application/json', ?)", [STANDARD, json])?;
    Ok(())
}

/// None if the file has none, or cannot be read.
pub fn read_metadata(path: &Source) -> Option<String> {
    #[derive(Deserialize)]
    struct Collection {
        ringwright: Value,
    }
    #[cfg(feature = "map-formats")]
    if path.ending() == "gpkg" {
        let query = "SELECT metadata FROM gpkg_metadata WHERE md_standard_uri = ?";
        return with_database(path, |database| Ok(database.query_row(query, [STANDARD], |row| row.get(0))?)).ok();
    }
    let collection: Collection = parse_json(path, &read_text(path, MAX_TEXT_BYTES).ok()?).ok()?;
    Some(collection.ringwright.to_string())
}

//! Reads and writes GeoJSON (RFC 7946).

use std::fmt::Write;

use geo_types::Geometry;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::crs::Crs;
use super::feature::{Fault, Feature};
use super::layer::Layer;
use super::placer::{Declared, Placer};
use super::sphere::cut_at_antimeridian;

/// The layers as one collection, a feature to a line.
pub fn geojson_text(layers: &[&Layer], version: u32) -> String {
    fn json(value: &impl serde::Serialize) -> String {
        serde_json::to_string(value).expect("the keys are text")
    }
    let mut text = format!(r#"{{"type":"FeatureCollection","version":{},"features":["#, version);
    let mut separator = "";
    for layer in layers {
        for (shape, values) in &layer.features {
            let properties = json(&layer.columns.iter().zip(values).collect::<IndexMap<_, _>>());
            let (kind, coordinates) = match cut_at_antimeridian(shape) {
                _ if layer.has_points => ("Point", json(&shape[0])),
                Some(parts) => ("MultiLineString", json(&parts)),
                None => ("LineString", json(shape)),
            };
            let geometry = format_args!(r#"{{"type":"{kind}","coordinates":{coordinates}}}"#);
            let _ = write!(
                text,
                "{separator}\n{{\"type\":\"Feature\",\"properties\":{properties},\"geometry\":{geometry}}}"
            );
            separator = ",";
        }
    }
    text + "\n]}\n"
}

/// A feature collection, or one feature.
#[derive(Deserialize)]
pub struct GeoJson {
    features: Option<Vec<GeoJson>>,
    /// From the format's first specification, which GDAL still follows.
    crs: Option<Box<Value>>,
    id: Option<Value>,
    geometry: Option<geojson::Geometry>,
    properties: Option<IndexMap<String, Value>>,
}

impl GeoJson {
    /// Other JSON has neither.
    pub(super) fn has_features(&self) -> bool {
        self.features.is_some() || self.geometry.is_some()
    }
}

fn declared(member: &Value) -> Declared {
    let name = match (member, &member["properties"]["name"], &member["properties"]["code"]) {
        (Value::String(name), ..) | (_, Value::String(name), _) | (.., Value::String(name)) => name.clone(),
        (.., Value::Number(code)) => code.to_string(),
        _ => member["properties"]["href"].as_str().map_or_else(|| member.to_string(), String::from),
    };
    Declared::of(name.parse::<Crs>().map_err(|cause| cause.to_string()))
}

pub(super) fn read_geojson(mut document: GeoJson, placer: &mut Placer<'_>) -> Result<(), Fault> {
    placer.declare(document.crs.as_deref().map_or(Declared::Degrees, declared));
    for (number, feature) in (1..).zip(document.features.take().unwrap_or(vec![document])) {
        let mut properties = feature.properties.unwrap_or_default();
        if let Some(id) = feature.id.filter(|_| !properties.keys().any(|name| name.eq_ignore_ascii_case("id"))) {
            properties.insert("id".into(), id);
        }
        let geometry = feature.geometry.map(|geometry| to_geometry(&geometry.value)).transpose();
        placer.push(Feature {
            number,
            geometry: geometry.map_err(|cause| format!("feature {number}: {cause}"))?,
            properties,
        })?;
    }
    Ok(())
}

pub(super) fn to_geometry(value: &geojson::GeometryValue) -> Result<Geometry, Fault> {
    use geojson::GeometryValue as Shape;
    let is_whole = |positions: &Vec<geojson::Position>| positions.iter().all(|position| position.len() >= 2);
    // The conversion takes two numbers from every position without looking.
    let is_sound = match value {
        Shape::Point { coordinates } => coordinates.len() >= 2,
        Shape::MultiPoint { coordinates } | Shape::LineString { coordinates } => is_whole(coordinates),
        Shape::MultiLineString { coordinates } | Shape::Polygon { coordinates } => coordinates.iter().all(is_whole),
        Shape::MultiPolygon { coordinates } => coordinates.iter().flatten().all(is_whole),
        Shape::GeometryCollection { geometries } => geometries.iter().all(|part| to_geometry(&part.value).is_ok()),
    };
    if is_sound { Ok(value.try_into()?) } else { Err("a position needs a longitude and a latitude".into()) }
}

//! Reads and writes GeoJSON (RFC 7946).

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

use geo_types::Geometry;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::crs::Crs;
use super::feature::{Fault, Feature};
use super::layer::Layer;
use super::osm_text::ensure_no_failure;
use super::placer::{Declared, Placer};
use super::sphere::cut_at_antimeridian;
use super::trust::Trust;
use crate::error::Error;
use crate::table::parse_json;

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

#[derive(Deserialize)]
struct GeoJsonFeature {
    id: Option<Value>,
    geometry: Option<geojson::Geometry>,
    properties: Option<IndexMap<String, Value>>,
}

/// A feature collection, or one feature.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GeoJson {
    features: Option<Vec<GeoJsonFeature>>,
    /// From the format's first specification, which GDAL still follows.
    crs: Option<Value>,
    id: Option<Value>,
    geometry: Option<geojson::Geometry>,
    properties: Option<IndexMap<String, Value>>,
    /// How ArcGIS, WFS, OGC API Features and Overpass say that there is more.
    exceeded_transfer_limit: Option<Value>,
    number_matched: Option<Value>,
    number_returned: Option<Value>,
    total_features: Option<Value>,
    links: Option<Value>,
    remark: Option<Value>,
    /// Overpass's own JSON has these in place of features.
    pub elements: Option<serde::de::IgnoredAny>,
}

/// Python writes `NaN` and `Infinity` for numbers that JSON lacks. They become null.
pub(super) fn without_nan(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let (mut sound, mut copied, mut is_quoted, mut is_escaped) = (String::new(), 0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        if !is_quoted
            && at >= copied
            && matches!(byte, b'N' | b'I' | b'-')
            && let Some(word) = ["NaN", "Infinity", "-Infinity"].iter().find(|word| text[at..].starts_with(*word))
        {
            sound.extend([&text[copied..at], "null"]);
            copied = at + word.len();
        }
    }
    (sound + &text[copied..]).into()
}

impl GeoJson {
    /// One document, or a sequence of them (RFC 8142) as one collection.
    pub fn parse(path: &Path, text: &str) -> Result<GeoJson, Error> {
        let text: Cow<'_, str> = if text.starts_with('\x1e') { text.replace('\x1e', " ").into() } else { text.into() };
        let mut documents = serde_json::Deserializer::from_str(&text).into_iter::<GeoJson>();
        // The slower parser names the place of a fault.
        let Some(Ok(mut all)) = documents.next() else { return parse_json(path, &text) };
        for next in documents {
            let mut next = next.map_err(|fault| Error::at_line(path, fault.line(), fault.to_string()))?;
            let mut features = all.take_features();
            features.extend(next.take_features());
            // Of the pages of an answer, the last says whether there is more.
            all = GeoJson { features: Some(features), crs: all.crs, number_returned: None, ..next };
        }
        Ok(all)
    }

    /// Other JSON has neither.
    pub fn has_features(&self) -> bool {
        self.features.is_some() || self.geometry.is_some()
    }

    fn take_features(&mut self) -> Vec<GeoJsonFeature> {
        self.features.take().unwrap_or_else(|| {
            vec![GeoJsonFeature {
                id: self.id.take(),
                geometry: self.geometry.take(),
                properties: self.properties.take(),
            }]
        })
    }

    fn ensure_whole(&self) -> Result<(), String> {
        let Some(features) = &self.features else { return Ok(()) };
        ensure_no_failure(self.remark.as_ref().and_then(Value::as_str).unwrap_or_default())?;
        let count = |member: &Option<Value>| member.as_ref()?.as_u64();
        let returned = count(&self.number_returned).unwrap_or(features.len() as u64);
        let matched = count(&self.number_matched).or(count(&self.total_features));
        let nested = self.properties.as_ref().and_then(|properties| properties.get("exceededTransferLimit"));
        let mut links = self.links.iter().filter_map(Value::as_array).flatten();
        let sign = match matched {
            _ if self.exceeded_transfer_limit.iter().chain(nested).any(|flag| flag == true) => {
                "exceededTransferLimit".into()
            }
            Some(matched) if matched > returned => format!("{matched} matched"),
            None if links.any(|link| link["rel"] == "next") => "it links to a next page".into(),
            _ => return Ok(()),
        };
        Err(format!(
            "the server cut this answer short after {returned} features ({sign}); fetch every page, as ogr2ogr does when \
             given the server's address"
        ))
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
    if placer.trust < Trust::AsRelease2 {
        document.ensure_whole()?;
    }
    placer.declare(document.crs.as_ref().map_or(Declared::Degrees, declared));
    for (number, feature) in (1..).zip(document.take_features()) {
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

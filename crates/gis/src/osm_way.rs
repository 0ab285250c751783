//! A way of OpenStreetMap, whatever file it is in.

use geo_types::{Geometry, LineString};
use serde_json::Value;

use super::feature::Feature;
use super::sphere::Position;

/// Whether a tag makes its way a road, or something that a trench must cross.
pub(super) fn is_wanted_tag(key: &[u8], value: &[u8]) -> bool {
    matches!((key, value), (b"highway" | b"railway" | b"waterway", _) | (b"natural", b"water" | b"coastline"))
}

/// An extract lacks the nodes beyond its border, so a way may be in several parts.
pub(super) fn way_feature(
    number: usize,
    id: i64,
    positions: &[Option<Position>],
    tags: impl Iterator<Item = (String, Value)>,
) -> Feature {
    let parts = positions.split(Option::is_none).map(|part| part.iter().flatten().copied().collect::<LineString>());
    let properties = tags.chain([("id".into(), id.into())]).collect();
    Feature { number, geometry: Some(Geometry::MultiLineString(parts.collect())), properties }
}

//! Streets, existing ducts and areas to avoid, as their layers have them.

use geo_types::{Geometry, LineString};

use super::overture::parts;
use super::reading::Reading;
use super::street_policy::is_absent;
use super::street_tags::{Tags, filled, normalise, set, word};
use crate::error::Error;
use crate::gis::{Feature, Position, REPROJECT, Wanted, is_from_openstreetmap, is_on_globe, read_layer_with};
use crate::setting::Setting;
use crate::source::Source;
use crate::streets::StreetLayer;

type Line = Vec<Position>;

/// Where cables may lie, before any price or rule is applied.
#[derive(Default)]
pub(super) struct Layers {
    pub streets: StreetLayer,
    /// Each has the attribute `duct=yes`.
    pub ducts: StreetLayer,
    /// Each is an outline, and then its holes.
    pub areas: Vec<Vec<Line>>,
}

fn positions(line: &LineString) -> Line {
    line.coords().map(|&at| Position::from(at)).collect()
}

pub(super) fn lines(geometry: &Geometry) -> Vec<Line> {
    match geometry {
        Geometry::LineString(line) => vec![positions(line)],
        Geometry::MultiLineString(lines) => lines.iter().map(positions).collect(),
        Geometry::GeometryCollection(parts) => parts.iter().flat_map(lines).collect(),
        _ => Vec::new(),
    }
}

fn polygons(geometry: &Geometry) -> Vec<Vec<Line>> {
    let rings = |polygon: &geo_types::Polygon| {
        let rings = [polygon.exterior()].into_iter().chain(polygon.interiors());
        (!polygon.exterior().0.is_empty()).then(|| rings.map(positions).collect())
    };
    match geometry {
        Geometry::Polygon(polygon) => rings(polygon).into_iter().collect(),
        Geometry::MultiPolygon(polygons) => polygons.iter().filter_map(rings).collect(),
        Geometry::GeometryCollection(parts) => parts.iter().flat_map(polygons).collect(),
        _ => Vec::new(),
    }
}

/// Hands each feature to `add`, which says whether it has the right shape, or `None` if that does not matter. Warns
/// of those that have not, and says whether any has.
fn read_shapes(
    path: &Source,
    wanted: Wanted<'_>,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
    mut add: impl FnMut(Feature) -> Result<Option<bool>, String>,
) -> Result<bool, Error> {
    let (mut fitting, mut others) = (0, 0);
    read_layer_with(path, wanted, options.assumed(), warnings, &mut |feature| {
        if let Some(fits) = add(feature)? {
            *(if fits { &mut fitting } else { &mut others }) += 1;
        }
        Ok(())
    })?;
    let (file, kind) = (path.display(), if wanted.has_lines { "line" } else { "polygon" });
    match others {
        0 => {}
        1 => warnings.push(format!("1 feature of {file} is no {kind} and is left out")),
        _ => warnings.push(format!("{others} features of {file} are no {kind}s and are left out")),
    }
    Ok(fitting > 0)
}

/// Exports make a polygon of any way that is closed, such as a roundabout or a shore.
fn is_ring_of_lines(tags: &Tags) -> bool {
    ["highway", "waterway"].iter().any(|name| filled(tags, name).is_some())
        || word(tags, "natural").is_some_and(|kind| kind == "water" || kind == "coastline")
}

fn add_street(streets: &mut StreetLayer, feature: Feature, options: &Reading<'_>) -> Result<Option<bool>, String> {
    let Feature { number, geometry, properties: mut tags } = feature;
    let mut own = geometry.as_ref().map(lines).unwrap_or_default();
    if options.is_of_release_2() {
        let has_lines = !own.is_empty();
        return streets.add(number, own, tags).map(|()| Some(has_lines));
    }
    normalise(&mut tags);
    if own.is_empty() && is_ring_of_lines(&tags) {
        own = geometry.iter().flat_map(polygons).flatten().collect();
    }
    if own.is_empty() {
        // An extract has points and areas too, which nobody takes for streets.
        let is_extract = tags.keys().any(|name| is_from_openstreetmap(name) || name == "subtype");
        return Ok((!is_extract).then_some(false));
    }
    if filled(&tags, "duct").is_some() && word(&tags, "status").is_some_and(|status| is_absent(&status)) {
        set(&mut tags, "duct", "no");
    }
    for (lines, tags) in parts(own, tags)? {
        streets.add(number, lines, tags)?;
    }
    Ok(Some(true))
}

fn ensure_area(rings: &[Line]) -> Result<(), String> {
    if let Some([x, y]) = rings.iter().flatten().find(|&&position| !is_on_globe(position)) {
        return Err(format!("the coordinates are {x}, {y}: {REPROJECT}"));
    }
    if rings.first().is_none_or(|outline| outline.len() < 3) {
        return Err("an area needs an outline with at least three corners".into());
    }
    Ok(())
}

/// None if the scenario names neither streets nor ducts.
pub(super) fn read_layers(options: &Reading<'_>, warnings: &mut Vec<String>) -> Result<Option<Layers>, Error> {
    if options.streets.is_none() && options.ducts.is_none() {
        return Ok(None);
    }
    let mut layers = Layers::default();
    if let Some(path) = &options.streets {
        let wanted = Wanted { name: options.streets_layer.as_deref(), has_lines: true, setting: Setting::StreetsLayer };
        let add = |feature| add_street(&mut layers.streets, feature, options);
        if !read_shapes(path, wanted, options, warnings, add)? && options.ducts.is_some() {
            return Err(Error::in_file(path, "there is no line here; streets must be lines"));
        }
    }
    if let Some(path) = &options.ducts {
        let wanted = Wanted { name: options.ducts_layer.as_deref(), has_lines: true, setting: Setting::DuctsLayer };
        let add = |Feature { number, geometry, mut properties }| {
            let own = geometry.as_ref().map(lines).unwrap_or_default();
            let has_lines = !own.is_empty();
            properties.retain(|name, _| !name.eq_ignore_ascii_case("duct"));
            properties.insert("duct".into(), "yes".into());
            layers.ducts.add(number, own, properties).map(|()| Some(has_lines))
        };
        if !read_shapes(path, wanted, options, warnings, add)? {
            return Err(Error::in_file(path, "there is no line here; ducts must be lines"));
        }
    }
    if let Some(path) = &options.avoid {
        let wanted = Wanted { name: options.avoid_layer.as_deref(), has_lines: false, setting: Setting::AvoidLayer };
        let add = |feature: Feature| {
            let own = feature.geometry.as_ref().map(polygons).unwrap_or_default();
            own.iter().try_for_each(|rings| ensure_area(rings))?;
            let has_polygons = !own.is_empty();
            layers.areas.extend(own);
            Ok(Some(has_polygons))
        };
        if !read_shapes(path, wanted, options, warnings, add)? {
            return Err(Error::in_file(
                path,
                "there is no polygon here; areas to avoid must be polygons, so buffer any lines or points",
            ));
        }
    }
    Ok(Some(layers))
}

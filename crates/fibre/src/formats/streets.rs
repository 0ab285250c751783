//! Streets, existing ducts and areas to avoid, as their layers have them.

use geo_types::{Geometry, LineString};

use super::reading::Reading;
use crate::error::Error;
use crate::gis::{Feature, Position, REPROJECT, Wanted, is_on_globe, read_layer_with};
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

fn lines(geometry: &Geometry) -> Vec<Line> {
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

/// Hands each feature's `shapes` to `add`, warns of the features that have none, and says whether any has.
fn read_shapes<T>(
    path: &Source,
    wanted: Wanted<'_>,
    options: &Reading<'_>,
    shapes: fn(&Geometry) -> Vec<T>,
    warnings: &mut Vec<String>,
    mut add: impl FnMut(Vec<T>, Feature) -> Result<(), String>,
) -> Result<bool, Error> {
    let (mut fitting, mut others) = (0, 0);
    read_layer_with(path, wanted, options.assumed(), warnings, &mut |feature| {
        let shapes = feature.geometry.as_ref().map(shapes).unwrap_or_default();
        *(if shapes.is_empty() { &mut others } else { &mut fitting }) += 1;
        add(shapes, feature)
    })?;
    let (file, kind) = (path.display(), if wanted.has_lines { "line" } else { "polygon" });
    match others {
        0 => {}
        1 => warnings.push(format!("1 feature of {file} is no {kind} and is left out")),
        _ => warnings.push(format!("{others} features of {file} are no {kind}s and are left out")),
    }
    Ok(fitting > 0)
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
        let add = |lines, feature: Feature| layers.streets.add(feature.number, lines, feature.properties);
        if !read_shapes(path, wanted, options, lines, warnings, add)? && options.ducts.is_some() {
            return Err(Error::in_file(path, "there is no line here; streets must be lines"));
        }
    }
    if let Some(path) = &options.ducts {
        let wanted = Wanted { name: options.ducts_layer.as_deref(), has_lines: true, setting: Setting::DuctsLayer };
        let add = |lines, Feature { number, mut properties, .. }| {
            properties.retain(|name, _| !name.eq_ignore_ascii_case("duct"));
            properties.insert("duct".into(), "yes".into());
            layers.ducts.add(number, lines, properties)
        };
        if !read_shapes(path, wanted, options, lines, warnings, add)? {
            return Err(Error::in_file(path, "there is no line here; ducts must be lines"));
        }
    }
    if let Some(path) = &options.avoid {
        let wanted = Wanted { name: options.avoid_layer.as_deref(), has_lines: false, setting: Setting::AvoidLayer };
        let add = |polygons: Vec<Vec<Line>>, _| {
            polygons.iter().try_for_each(|rings| ensure_area(rings))?;
            layers.areas.extend(polygons);
            Ok(())
        };
        if !read_shapes(path, wanted, options, polygons, warnings, add)? {
            return Err(Error::in_file(
                path,
                "there is no polygon here; areas to avoid must be polygons, so buffer any lines or points",
            ));
        }
    }
    Ok(Some(layers))
}

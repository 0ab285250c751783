//! Brings the features of a layer from its own coordinate system into longitude and latitude.

use geo_types::{Coord, Geometry, LineString, Polygon};

use super::crs::Crs;
use super::feature::{Assumed, Feature, Visit};
use super::sphere::{Extent, is_on_globe};
use super::trust::{TRUST_POSITIONS, Trust};
use crate::setting::Setting;

/// A file may name one text or shape again and again at next to no cost, so what its features hold in all is limited:
/// to this, and so many times the file's size.
const FREE_BYTES: u64 = 256 << 20;
const MAX_GROWTH: u64 = 200;

/// What a file says of its coordinates.
pub(super) enum Declared {
    System(Crs),
    /// A system that cannot be used, and why.
    Unusable(String),
    Nothing,
    /// Longitude and latitude by its standard, which many programs ignore.
    Degrees,
}

impl Declared {
    pub fn of(system: Result<Crs, String>) -> Declared {
        system.map_or_else(Declared::Unusable, Declared::System)
    }
}

/// A reader declares its file's system, and then pushes the features.
pub(super) struct Placer<'a> {
    assumed: Option<Crs>,
    pub trust: Trust,
    visit: Visit<'a>,
    declared: Declared,
    /// The features so far, for as long as their coordinates could be degrees although a grid applies.
    held: Option<(Vec<Feature>, Extent)>,
    bytes_left: u64,
    pub warnings: Vec<String>,
}

impl<'a> Placer<'a> {
    pub fn new(assumed: Assumed<'_>, file_bytes: u64, visit: Visit<'a>) -> Placer<'a> {
        let bytes_left = file_bytes.saturating_mul(MAX_GROWTH).saturating_add(FREE_BYTES);
        let (trust, assumed) = (assumed.trust, assumed.crs.map(|crs| crs.under(assumed.trust)));
        Placer { assumed, trust, visit, declared: Declared::Degrees, held: None, bytes_left, warnings: Vec::new() }
    }

    /// Counts bytes against the limit. A reader calls it for what it copies before it can push a feature.
    pub fn charge(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes_left = self.bytes_left.checked_sub(bytes as u64).ok_or_else(|| {
            let free = FREE_BYTES >> 20;
            format!("the features hold more than the limit of {free} MB and {MAX_GROWTH} times the file's size, so it is damaged; export the layer again")
        })?;
        Ok(())
    }

    pub fn declare(&mut self, declared: Declared) {
        self.declared = match declared {
            Declared::System(crs) => Declared::System(crs.under(self.trust)),
            other => other,
        };
        self.held = self.system().is_some_and(Crs::is_grid).then(Default::default);
    }

    fn system(&self) -> Option<&Crs> {
        match &self.declared {
            Declared::System(crs) => Some(crs),
            Declared::Degrees => self.assumed.as_ref().filter(|crs| crs.is_grid()),
            Declared::Nothing | Declared::Unusable(_) => self.assumed.as_ref(),
        }
    }

    pub fn push(&mut self, mut feature: Feature) -> Result<(), String> {
        let texts = feature.properties.iter().map(|(name, value)| name.len() + value.as_str().map_or(0, str::len));
        let mut bytes = texts.sum();
        each_coordinate(feature.geometry.as_mut(), &mut |at| {
            bytes += size_of_val(at);
            Ok(())
        })?;
        self.charge(bytes)?;
        let Some((held, extent)) = &mut self.held else { return self.pass(feature, self.system().cloned().as_ref()) };
        each_coordinate(feature.geometry.as_mut(), &mut |at| {
            extent.add((*at).into());
            Ok(())
        })?;
        held.push(feature);
        if extent.is_on_globe() { Ok(()) } else { self.release(self.system().cloned().as_ref()) }
    }

    fn release(&mut self, system: Option<&Crs>) -> Result<(), String> {
        self.held.take().into_iter().flat_map(|(held, _)| held).try_for_each(|feature| self.pass(feature, system))
    }

    fn pass(&mut self, mut feature: Feature, system: Option<&Crs>) -> Result<(), String> {
        let geometry = feature.geometry.as_mut();
        let placed = match (system, &self.declared) {
            (Some(crs), _) if !crs.is_lon_lat() => each_coordinate(geometry, &mut |at| {
                *at = crs.place((*at).into())?.into();
                Ok(())
            }),
            (None, Declared::Unusable(cause)) => each_coordinate(geometry, &mut |at| match is_on_globe((*at).into()) {
                true => Ok(()),
                false => Err(format!("{cause}; give it with {:#}, or export the layer as EPSG:4326", Setting::Crs)),
            }),
            (Some(crs), Declared::System(_)) => each_coordinate(geometry, &mut |&mut Coord { x, y }| {
                // Swapped ones are left to the caller, who knows the sites by name.
                match is_on_globe([x, y]) || is_on_globe([y, x]) {
                    true => Ok(()),
                    false => Err(format!(
                        "the coordinates are {x}, {y}: they look projected, though the file declares {crs}; assign it its \
                         true system in QGIS, or with ogr2ogr -a_srs"
                    )),
                }
            }),
            _ => Ok(()),
        };
        let number = feature.number;
        placed.and_then(|()| (self.visit)(feature)).map_err(|cause| format!("feature {number}: {cause}"))
    }

    /// The system that the coordinates were in, unless none was declared or assumed; and the warnings.
    pub fn finish(mut self) -> Result<(Option<Crs>, Vec<String>), String> {
        let mut system = self.system().cloned();
        if let Some((_, extent)) = &self.held {
            if matches!(self.declared, Declared::Degrees) {
                system = None;
            } else if let Some(crs) = system.take_if(|_| !extent.could_be_metres()) {
                self.warnings
                    .push(format!("the coordinates are too small for {crs}, and are read as longitude and latitude"));
            }
            self.release(system.as_ref())?;
        }
        if let Declared::Unusable(cause) = &self.declared {
            if system.is_none() && self.trust == Trust::Nothing {
                let setting = Setting::Crs;
                return Err(format!(
                    "{cause}; name its system with {setting:#}, or take it for WGS 84 with {TRUST_POSITIONS}"
                ));
            }
            let taken = system.as_ref().map_or("longitude and latitude".into(), Crs::to_string);
            self.warnings.push(format!("{cause}; the coordinates are read as {taken}"));
        }
        if let Some(crs) = &system {
            crs.ensure_shifted(self.trust)?;
            self.warnings.extend(crs.doubt());
        }
        Ok((system, self.warnings))
    }
}

type Change<'a> = &'a mut dyn FnMut(&mut Coord) -> Result<(), String>;

fn each_coordinate(geometry: Option<&mut Geometry>, change: Change<'_>) -> Result<(), String> {
    fn of_line(line: &mut LineString, change: Change<'_>) -> Result<(), String> {
        line.0.iter_mut().try_for_each(change)
    }
    fn of_polygon(polygon: &mut Polygon, change: Change<'_>) -> Result<(), String> {
        polygon.try_exterior_mut(|ring| of_line(ring, change))?;
        polygon.try_interiors_mut(|rings| rings.iter_mut().try_for_each(|ring| of_line(ring, change)))
    }
    match geometry {
        Some(Geometry::Point(point)) => change(&mut point.0),
        Some(Geometry::MultiPoint(points)) => points.iter_mut().try_for_each(|point| change(&mut point.0)),
        Some(Geometry::LineString(line)) => of_line(line, change),
        Some(Geometry::MultiLineString(lines)) => lines.iter_mut().try_for_each(|line| of_line(line, change)),
        Some(Geometry::Polygon(polygon)) => of_polygon(polygon, change),
        Some(Geometry::MultiPolygon(parts)) => parts.iter_mut().try_for_each(|part| of_polygon(part, change)),
        Some(Geometry::GeometryCollection(parts)) => {
            parts.iter_mut().try_for_each(|part| each_coordinate(Some(part), change))
        }
        // No reader makes these.
        Some(Geometry::Line(_) | Geometry::Rect(_) | Geometry::Triangle(_)) | None => Ok(()),
    }
}

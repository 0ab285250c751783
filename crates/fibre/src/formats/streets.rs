//! Streets, existing ducts and areas to avoid, from memory or from layers, become the segments that cables may follow.

use std::path::Path;

use geo_types::{Geometry, LineString};

use super::attributes::{Attributes, attribute};
use super::map_options::MapOptions;
use super::rates::Rates;
use crate::error::Error;
use crate::gis::{
    INVENTED, Position, REPROJECT, Wanted, in_space, is_from_openstreetmap, is_on_globe, metres, read_layer_with,
};
use crate::setting::Setting;
use crate::source::Source;
use crate::streets::{Areas, Class, Joiner, MAX_SEGMENTS, MAX_SNAP, NearMiss, Streets, overlay};
use crate::table::cell_text;

/// How many near misses a warning places.
const NAMED_MISSES: usize = 5;
/// OFDS's statuses of a span that is not there yet.
const TO_COME: [&str; 3] = ["proposed", "planned", "underconstruction"];

type Line = Vec<Position>;

/// Where cables may lie.
pub(crate) struct Ways {
    pub streets: Streets,
    pub areas: Option<Areas>,
    /// The warning of ends that nearly meet a line, which may also be why a site reaches no hub.
    pub near_misses: Option<String>,
    pub is_openstreetmap: bool,
}

pub(crate) struct StreetsBuilder<'o> {
    options: &'o MapOptions,
    rates: Rates<'o>,
    joiner: Joiner,
    forbidden: Option<Joiner>,
    ducts: Option<Joiner>,
    polygons: Vec<Vec<Line>>,
    /// Whether any street or duct was added.
    pub has_lines: bool,
    is_openstreetmap: bool,
    unbuilt_roads: usize,
    ducts_to_come: usize,
}

impl<'o> StreetsBuilder<'o> {
    pub fn new(options: &'o MapOptions) -> StreetsBuilder<'o> {
        StreetsBuilder {
            options,
            rates: Rates::new(options),
            joiner: Joiner::default(),
            forbidden: options.prices.as_ref().map(|_| Joiner::default()),
            ducts: None,
            polygons: Vec::new(),
            has_lines: false,
            is_openstreetmap: false,
            unbuilt_roads: 0,
            ducts_to_come: 0,
        }
    }

    pub fn has_areas(&self) -> bool {
        !self.polygons.is_empty()
    }

    pub fn add_street(&mut self, lines: Vec<Line>, attributes: &Attributes) -> Result<(), String> {
        self.has_lines = true;
        self.is_openstreetmap |= is_credited(attributes);
        if self.rates.is_unbuilt(attributes) {
            self.unbuilt_roads += 1;
            return Ok(());
        }
        let rate = self.rates.of(attributes, false)?;
        if rate.is_some_and(|rate| rate.class == Class::Default) && !lines.is_empty() {
            let segments = lines.iter().flat_map(|line| line.windows(2));
            self.rates
                .note_default(attributes, || segments.map(|ends| metres(in_space(ends[0]), in_space(ends[1]))).sum());
        }
        let Some(joiner) = rate.map(|_| &mut self.joiner).or(self.forbidden.as_mut()) else { return Ok(()) };
        lines.into_iter().try_for_each(|line| joiner.add(line, rate.unwrap_or_default()))
    }

    pub fn add_duct(&mut self, lines: Vec<Line>, mut attributes: Attributes) -> Result<(), String> {
        self.has_lines = true;
        self.is_openstreetmap |= is_credited(&attributes);
        attributes.retain(|name, _| !name.eq_ignore_ascii_case("duct"));
        attributes.insert("duct".into(), "yes".into());
        let Some(rate) = self.rates.of(&attributes, true)? else { return Ok(()) };
        let status = attribute(&attributes, "status").map(cell_text).unwrap_or_default();
        self.ducts_to_come += usize::from(!lines.is_empty() && TO_COME.contains(&&*status.to_lowercase()));
        lines.into_iter().try_for_each(|line| self.ducts.get_or_insert_default().add(line, rate))
    }

    /// An outline, and then its holes.
    pub fn add_area(&mut self, rings: Vec<Line>) -> Result<(), String> {
        if let Some([x, y]) = rings.iter().flatten().find(|&&position| !is_on_globe(position)) {
            return Err(format!("the coordinates are {x}, {y}: {REPROJECT}"));
        }
        if rings.first().is_none_or(|outline| outline.len() < 3) {
            return Err("an area needs an outline with at least three corners".into());
        }
        self.polygons.push(rings);
        Ok(())
    }

    pub fn finish(self, warnings: &mut Vec<String>) -> Result<Ways, Error> {
        let snap = self.options.snap;
        if let Some(snap) = snap.filter(|snap| !(0.0..=MAX_SNAP).contains(snap)) {
            let setting = Setting::Snap;
            return Err(Error::Usage(format!(
                "{setting} is {snap} m, and must be from 0 to {MAX_SNAP} m; draw the longer links"
            )));
        }
        let streets =
            Streets { forbidden: self.forbidden.map(|joiner| joiner.finish().into()), ..self.joiner.finish() };
        let ducts = self.ducts.map(Joiner::finish);
        if streets.segments.is_empty() && ducts.as_ref().is_none_or(|ducts| ducts.segments.is_empty()) {
            let cause =
                "there is no line that a cable may follow; streets must be lines, and not all forbidden or unbuilt";
            return Err(Error::Usage(cause.into()));
        }
        self.rates.finish(warnings)?;
        let areas = (!self.polygons.is_empty()).then(|| Areas::new(self.polygons));
        let (streets, misses) = overlay(streets, ducts, areas.as_ref(), snap);
        if streets.segments.is_empty() {
            return Err(Error::Usage(format!("every street lies in an area to avoid; check {}", Setting::Avoid)));
        }
        if self.unbuilt_roads > 0 {
            warnings.push(format!(
                "lines whose highway is proposed, under construction or gone are left out ({}); a rule that prices \
                 that class keeps them",
                self.unbuilt_roads
            ));
        }
        if self.ducts_to_come > 0 {
            warnings.push(format!(
                "ducts whose status is proposed, planned or underConstruction are taken as existing ({}); a rule that \
                 forbids that status leaves them out",
                self.ducts_to_come
            ));
        }
        let near_misses = describe(&misses);
        warnings.extend(near_misses.clone());
        Ok(Ways { streets, areas, near_misses, is_openstreetmap: self.is_openstreetmap })
    }
}

/// Whether a line seems to be OpenStreetMap's.
fn is_credited(attributes: &Attributes) -> bool {
    attributes.keys().any(|name| is_from_openstreetmap(name))
        && attribute(attributes, INVENTED.0).is_none_or(|source| source != INVENTED.1)
}

fn describe(misses: &[NearMiss]) -> Option<String> {
    let widest = misses.iter().map(|miss| miss.gap).reduce(f64::max)?;
    let place = |NearMiss { position: [lon, lat], gap }: &NearMiss| {
        format!("longitude {lon:.6}, latitude {lat:.6} ({gap:.1} m away)")
    };
    let places: Vec<String> = misses.iter().take(NAMED_MISSES).map(place).collect();
    let (ends, more) = match misses.len() {
        1 => ("1 line ends near another without joining it".into(), String::new()),
        count => (
            format!("{count} lines end near another without joining it"),
            if count > NAMED_MISSES { format!(" and {} more", count - NAMED_MISSES) } else { String::new() },
        ),
    };
    let enough = (widest * 10.0).floor() / 10.0 + 0.1;
    Some(format!("{ends}, at {}{more}; if they should meet, set {} to {enough:.1}m", places.join("; "), Setting::Snap))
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
    path: &Path,
    wanted: Wanted<'_>,
    options: &MapOptions,
    shapes: fn(&Geometry) -> Vec<T>,
    warnings: &mut Vec<String>,
    mut add: impl FnMut(Vec<T>, Attributes) -> Result<(), String>,
) -> Result<bool, Error> {
    let (mut fitting, mut others) = (0, 0);
    read_layer_with(&Source::from(path), wanted, options.assumed(), warnings, &mut |feature| {
        let shapes = feature.geometry.as_ref().map(shapes).unwrap_or_default();
        *(if shapes.is_empty() { &mut others } else { &mut fitting }) += 1;
        add(shapes, feature.properties)
    })?;
    let (file, kind) = (path.display(), if wanted.has_lines { "line" } else { "polygon" });
    match others {
        0 => {}
        1 => warnings.push(format!("1 feature of {file} is no {kind} and is left out")),
        _ => warnings.push(format!("{others} features of {file} are no {kind}s and are left out")),
    }
    Ok(fitting > 0)
}

/// Counts the segments of a file that is long enough to have too many, since joining so many takes minutes and gigabytes.
fn ensure_few_enough(path: &Path, wanted: Wanted<'_>, options: &MapOptions) -> Result<(), Error> {
    if !path.metadata().is_ok_and(|file| file.len() > (MAX_SEGMENTS * size_of::<Position>()) as u64) {
        return Ok(());
    }
    let mut count = 0;
    let add = |lines: Vec<Line>, _| {
        count += lines.iter().map(|line| line.len().saturating_sub(1)).sum::<usize>();
        if count > MAX_SEGMENTS {
            Err(format!("there are more segments than the limit of {MAX_SEGMENTS}"))
        } else {
            Ok(())
        }
    };
    read_shapes(path, wanted, options, lines, &mut Vec::new(), add).map(drop)
}

/// None if the options name neither streets nor ducts.
pub(crate) fn read_ways(options: &MapOptions, warnings: &mut Vec<String>) -> Result<Option<Ways>, Error> {
    let Some(first) = options.streets.as_ref().or(options.ducts.as_ref()) else { return Ok(None) };
    let mut builder = StreetsBuilder::new(options);
    if let Some(path) = &options.streets {
        let wanted = Wanted { name: options.streets_layer.as_deref(), has_lines: true, setting: Setting::StreetsLayer };
        ensure_few_enough(path, wanted, options)?;
        let found = read_shapes(path, wanted, options, lines, warnings, |lines, attributes| {
            builder.add_street(lines, &attributes)
        })?;
        if !found && options.ducts.is_some() {
            return Err(Error::in_file(path, "there is no line here; streets must be lines"));
        }
        // Every extract has some, and nobody chose them.
        builder.unbuilt_roads *= usize::from(Source::from(&*path).ending() != "pbf");
    }
    if let Some(path) = &options.ducts {
        let wanted = Wanted { name: options.ducts_layer.as_deref(), has_lines: true, setting: Setting::DuctsLayer };
        if !read_shapes(path, wanted, options, lines, warnings, |lines, attributes| {
            builder.add_duct(lines, attributes)
        })? {
            return Err(Error::in_file(path, "there is no line here; ducts must be lines"));
        }
    }
    if let Some(path) = &options.avoid {
        let wanted = Wanted { name: options.avoid_layer.as_deref(), has_lines: false, setting: Setting::AvoidLayer };
        let add = |polygons: Vec<_>, _| polygons.into_iter().try_for_each(|rings| builder.add_area(rings));
        if !read_shapes(path, wanted, options, polygons, warnings, add)? {
            return Err(Error::in_file(
                path,
                "there is no polygon here; areas to avoid must be polygons, so buffer any lines or points",
            ));
        }
    }
    builder.finish(warnings).map(Some).map_err(Error::from_file(first))
}

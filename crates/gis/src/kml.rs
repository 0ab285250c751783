//! Reads the placemarks of KML 2.2, one at a time.

use std::io::BufRead;

use geo_types::{Coord, Geometry, LineString, Point, Polygon};
use indexmap::{IndexMap, IndexSet};
use quick_xml::encoding::DecodingReader;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde_json::Value;

use super::feature::{Fault, Feature, Wanted};
use super::html_table::named_rows;
use super::placer::Placer;
use super::trust::Trust;
use crate::table::{quoted, some_of};

const MAX_DEPTH: usize = 100;

#[derive(Default)]
struct Placemark {
    properties: IndexMap<String, Value>,
    points: Vec<Point>,
    lines: Vec<LineString>,
    areas: Vec<Polygon>,
    /// Of the polygon that is open, the outline first.
    rings: Vec<LineString>,
}

struct Walk<'w, 'p> {
    wanted: Wanted<'w>,
    placer: &'w mut Placer<'p>,
    /// Each open element's name, and the name that it gives to a folder or to data.
    open: Vec<(String, String)>,
    placemark: Option<Placemark>,
    number: usize,
    folders: IndexSet<String>,
    /// Outlines count as sites only in a file without points, so they wait for its end.
    outlines: Vec<Feature>,
    has_given: bool,
    /// Where its network links lead.
    links: Vec<String>,
}

/// Like a layer in a GeoPackage, a folder can be chosen by name. Placemarks of another shape than is wanted are passed
/// over, since one file usually holds a whole map.
pub(super) fn read_kml(source: impl BufRead, wanted: Wanted<'_>, placer: &mut Placer<'_>) -> Result<(), Fault> {
    let mut walk = Walk::new(wanted, placer);
    walk.read(source)?;
    walk.finish()
}

/// Reads the main document of a KMZ and those that it links to as one, since GDAL gives each layer its own.
#[cfg(feature = "map-formats")]
pub(super) fn read_kmz(
    mut archive: zip::ZipArchive<impl std::io::Read + std::io::Seek>,
    wanted: Wanted<'_>,
    placer: &mut Placer<'_>,
) -> Result<(), Fault> {
    let names = archive.file_names().map(|name| name.map(|name| name.to_lowercase())).collect::<Result<Vec<_>, _>>()?;
    let is_document = |&index: &usize| names[index].ends_with(".kml") && !names[index].starts_with("__macosx/");
    let documents: Vec<usize> = (0..names.len()).filter(is_document).collect();
    let main = documents.iter().min_by_key(|&&index| (names[index] != "doc.kml", names[index].contains('/')));
    let mut linked: IndexSet<usize> = match placer.trust {
        Trust::AsRelease2 => documents.iter().copied().collect(),
        _ => main.copied().into_iter().collect(),
    };
    let by_name: IndexMap<&str, usize> = documents.iter().map(|&index| (&*names[index], index)).collect();
    let (mut all, mut done) = (Walk::new(wanted, placer), 0);
    while let Some(&index) = linked.get_index(done) {
        let known = all.links.len();
        all.read(std::io::BufReader::new(archive.by_index(index)?))?;
        for link in all.links.split_off(known) {
            match by_name.get(&*resolved(&names[index], &link)) {
                Some(&target) => _ = linked.insert(target),
                None => all.links.push(link),
            }
        }
        done += 1;
    }
    all.finish()
}

/// The name of the member to which a link in the member `from` leads, in lower case.
#[cfg(feature = "map-formats")]
fn resolved(from: &str, link: &str) -> String {
    let link = link.to_lowercase().replace("%20", " ");
    let mut steps: Vec<&str> = from.split('/').collect();
    steps.pop();
    for step in link.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

fn coordinates(text: &str) -> Result<Vec<Coord>, String> {
    // People type spaces round the commas, which the standard forbids and Google Earth forgives.
    let tight;
    let is_loose = text.contains(", ") || text.contains(" ,");
    let text = if is_loose {
        tight = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
        &tight
    } else {
        text
    };
    let point = |tuple: &str| {
        let mut numbers = tuple.trim_end_matches(',').split(',').map(|number| number.parse::<f64>().ok());
        match (numbers.next(), numbers.next(), numbers.count()) {
            (Some(Some(x)), Some(Some(y)), 0 | 1) => Ok(Coord { x, y }),
            _ => Err(format!("{} is no position; write longitude,latitude with decimal points", quoted(tuple))),
        }
    };
    text.split_whitespace().map(point).collect()
}

impl<'w, 'p> Walk<'w, 'p> {
    fn new(wanted: Wanted<'w>, placer: &'w mut Placer<'p>) -> Walk<'w, 'p> {
        Walk {
            wanted,
            placer,
            open: Default::default(),
            placemark: None,
            number: 0,
            folders: Default::default(),
            outlines: Default::default(),
            has_given: false,
            links: Vec::new(),
        }
    }

    fn read(&mut self, source: impl BufRead) -> Result<(), Fault> {
        let mut reader = Reader::from_reader(DecodingReader::new(source));
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        let (mut buffer, mut text, mut line, mut is_first) = (Vec::new(), String::new(), 1, true);
        loop {
            buffer.clear();
            let event = reader.read_event_into(&mut buffer);
            let event = event
                .map_err(|cause| format!("line {line}: this is no sound KML ({cause}); save it again, as UTF-8"))?;
            line += event.bytes().filter(|&byte| byte == b'\n').count();
            match event {
                // The reader panics on a later change of encoding.
                Event::Decl(declaration) if is_first => {
                    declaration.encoder().into_iter().for_each(|encoding| reader.get_mut().set_encoding(encoding));
                }
                Event::Start(tag) => {
                    self.start(&tag).map_err(|cause| format!("line {line}: {cause}"))?;
                    text.clear();
                }
                Event::End(_) => self.end(text.trim(), line).map(|()| text.clear())?,
                Event::Text(part) => text += &part.xml10_content(),
                Event::CData(part) => text += &part.xml10_content(),
                // Descriptions are HTML, with entities that XML does not know.
                Event::GeneralRef(name) => {
                    let entity = format!("&{};", name.xml10_content());
                    text += quick_xml::escape::unescape(&entity).as_deref().unwrap_or(&entity);
                }
                Event::Eof => {
                    let cut_short =
                        |(name, _): &(String, _)| format!("the file ends inside <{name}>, so it is cut short").into();
                    return self.open.last().map(cut_short).map_or(Ok(()), Err);
                }
                _ => {}
            }
            is_first = false;
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<(), Fault> {
        let name: String = tag.local_name().into_inner().into();
        if self.open.is_empty() && !["kml", "Document", "Folder", "Placemark"].contains(&&*name) {
            return Err(format!("this is no KML, since it starts with {}", quoted(&name)).into());
        }
        if self.open.len() == MAX_DEPTH {
            return Err(format!("elements are nested deeper than the limit of {MAX_DEPTH}").into());
        }
        let mut label = String::new();
        match (&*name, &mut self.placemark) {
            ("Placemark", placemark) => *placemark = Some(Placemark::default()),
            ("NetworkLink", _) => self.links.push(String::new()),
            ("Track", Some(placemark)) => placemark.lines.push(LineString(Vec::new())),
            ("Data" | "SimpleData", _) => {
                if let Some(attribute) = tag.try_get_attribute("name")? {
                    label = attribute.normalized_value(XmlVersion::Implicit1_0)?.into();
                }
            }
            _ => {}
        }
        self.open.push((name, label));
        Ok(())
    }

    fn end(&mut self, text: &str, line: usize) -> Result<(), String> {
        let (name, label) = self.open.pop().unwrap_or_default();
        let is_hole = self.open.iter().rev().take(2).any(|(name, _)| name == "innerBoundaryIs");
        let is_in_polygon = self.open.iter().rev().take(3).any(|(name, _)| name == "Polygon");
        let (parent, parent_label) = match self.open.last_mut() {
            Some((parent, label)) => (&**parent, label),
            None => ("", &mut String::new()),
        };
        let Some(placemark) = &mut self.placemark else {
            if let Some(link) = self
                .links
                .last_mut()
                .filter(|link| name == "href" && link.is_empty() && ["Link", "Url"].contains(&parent))
            {
                *link = text.into();
            }
            if name == "name" && ["Folder", "Document"].contains(&parent) {
                *parent_label = text.into();
                self.folders.insert(text.into());
            }
            return Ok(());
        };
        let positions = |text: &str| coordinates(text).map_err(|cause| format!("line {line}: {cause}"));
        match (parent, &*name) {
            (_, "Placemark") => return self.close_placemark(),
            ("Placemark", "name" | "description") => _ = placemark.properties.entry(name).or_insert(text.into()),
            ("Data", "value") => _ = placemark.properties.insert(parent_label.clone(), text.into()),
            (_, "SimpleData") => _ = placemark.properties.insert(label, text.into()),
            ("Point", "coordinates") => placemark.points.extend(positions(text)?.into_iter().map(Point)),
            ("LinearRing", "coordinates") if is_in_polygon => {
                placemark.rings.insert(if is_hole { placemark.rings.len() } else { 0 }, positions(text)?.into());
            }
            ("LineString" | "LinearRing", "coordinates") => placemark.lines.push(positions(text)?.into()),
            ("Track", "coord") => {
                let point = positions(&text.split_whitespace().collect::<Vec<_>>().join(","))?;
                placemark.lines.last_mut().into_iter().for_each(|track| track.0.extend(&point));
            }
            (_, "Polygon") => {
                let mut rings = std::mem::take(&mut placemark.rings).into_iter();
                placemark.areas.extend(rings.next().map(|outline| Polygon::new(outline, rings.collect())));
            }
            _ => {}
        }
        Ok(())
    }

    fn close_placemark(&mut self) -> Result<(), String> {
        let Placemark { mut properties, points, lines, areas, .. } = self.placemark.take().unwrap_or_default();
        self.number += 1;
        let description = properties.get("description").and_then(Value::as_str);
        for (name, value) in
            description.filter(|_| self.placer.trust < Trust::AsRelease2).map(named_rows).unwrap_or_default()
        {
            properties.entry(name).or_insert(value.into());
        }
        let mut folders = self.open.iter().rev().filter(|(_, label)| !label.is_empty());
        if let Some((_, folder)) = folders.clone().find(|(name, _)| name == "Folder") {
            self.placer.charge(folder.len())?;
            properties.entry("folder".into()).or_insert(folder.clone().into());
        }
        if self.wanted.name.is_some_and(|name| !folders.any(|(_, label)| label.eq_ignore_ascii_case(name))) {
            return Ok(());
        }
        let is_blank = points.is_empty() && lines.is_empty() && areas.is_empty();
        let geometry = match &points[..] {
            _ if is_blank => None,
            _ if self.wanted.has_lines && lines.is_empty() => return Ok(()),
            _ if self.wanted.has_lines => Some(Geometry::MultiLineString(geo_types::MultiLineString(lines))),
            [point] if self.wanted.is_for_sites() => Some(Geometry::Point(*point)),
            [_, ..] if self.wanted.is_for_sites() => Some(Geometry::MultiPoint(points.into())),
            _ if areas.is_empty() => return Ok(()),
            _ => Some(Geometry::MultiPolygon(areas.into())),
        };
        let feature = Feature { number: self.number, geometry, properties };
        if self.wanted.is_for_sites() && matches!(feature.geometry, Some(Geometry::MultiPolygon(_))) {
            self.outlines.push(feature);
            return Ok(());
        }
        self.has_given |= !is_blank;
        self.placer.push(feature)
    }

    fn finish(self) -> Result<(), Fault> {
        let Walk { wanted, placer, folders, outlines, has_given, links, .. } = self;
        if wanted.name.is_some_and(|name| !folders.iter().any(|folder| folder.eq_ignore_ascii_case(name))) {
            return Err(format!("choose a folder with {}; the file has: {}", wanted.setting, some_of(&folders)).into());
        }
        let unfollowed = (!links.is_empty())
            .then_some("its links to other files are not followed; save their content into it from Google Earth");
        if !has_given && outlines.is_empty() {
            let shape = match wanted.has_lines {
                true => "a line",
                false if wanted.is_for_sites() => "a point or an outline",
                false => "a polygon",
            };
            return Err(format!(
                "no placemark is {shape}{}",
                unfollowed.map(|why| format!(", and {why}")).unwrap_or_default()
            )
            .into());
        }
        if let Some(why) = unfollowed.filter(|_| placer.trust < Trust::AsRelease2) {
            return Err(format!("{why}, or delete them: {}", some_of(&links)).into());
        }
        if !has_given {
            return Ok(outlines.into_iter().try_for_each(|outline| placer.push(outline))?);
        }
        let name = |outline: &Feature| match outline.properties.get("name").and_then(Value::as_str) {
            Some(name) => name.into(),
            None => format!("feature {}", outline.number),
        };
        let names = some_of(outlines.iter().map(name));
        if !outlines.is_empty() {
            placer.warnings.push(format!("the points are the sites, and these polygons are left out: {names}"));
        }
        Ok(())
    }
}

//! Reads a Shapefile, from a folder or from a ZIP archive.

use std::io::{Cursor, Read, Seek};
use std::path::Path;

use geo_types::{Coord, Geometry, LineString, Polygon};
use shapefile::record::traits::HasXY;
use shapefile::{PolygonRing, Shape, ShapeReader};
use zip::ZipArchive;

use super::code_page::CodePage;
use super::crs::Crs;
use super::dbf::Dbf;
use super::feature::{Fault, Feature, Wanted};
use super::placer::{Declared, Placer};
use crate::setting::Setting;
use crate::table::{Encoding, quoted};

/// Gives the file with this ending, if there is one.
type Part<'a> = &'a mut dyn FnMut(&str) -> Result<Option<Vec<u8>>, Fault>;

pub(super) fn read_shapefile(path: &Path, encoding: Option<Encoding>, placer: &mut Placer<'_>) -> Result<(), Fault> {
    let part: Part<'_> = &mut |ending| {
        let title = ending[..1].to_uppercase() + &ending[1..];
        let spellings = [ending, &ending.to_uppercase(), &title].map(|ending| path.with_extension(ending));
        let found = if ending == "shp" { Some(path.into()) } else { spellings.into_iter().find(|path| path.is_file()) };
        let read =
            |path: &Path| std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()));
        Ok(found.as_deref().map(read).transpose()?)
    };
    read_parts(path, part, encoding, placer)
}

pub(super) fn read_zipped_shapefile(
    mut archive: ZipArchive<impl Read + Seek>,
    wanted: Wanted<'_>,
    encoding: Option<Encoding>,
    placer: &mut Placer<'_>,
) -> Result<(), Fault> {
    let names: Vec<String> = archive.file_names().map(|name| name.map(String::from)).collect::<Result<_, _>>()?;
    let mut layers = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
        // macOS adds a hidden namesake of each file.
        if name.to_lowercase().ends_with(".shp") && !stem.starts_with("._") {
            let mut header = [0; 33];
            _ = archive.by_index(index)?.read_exact(&mut header);
            let kind = match header[32] % 10 {
                3 => "LINESTRING",
                5 => "POLYGON",
                _ => "POINT",
            };
            layers.push((stem.into_owned(), Path::new(name), kind));
        }
    }
    if layers.is_empty() {
        if names.iter().any(|name| name.ends_with(".gdbtable")) {
            return Err("this is an Esri File Geodatabase, which is not read; unpack it, and convert it with: ogr2ogr NAME.gpkg NAME.gdb".into());
        }
        return Err("the archive holds no Shapefile; unpack it, and name the layer's own file".into());
    }
    let path = layers[wanted.choose(&layers.iter().map(|(name, _, kind)| (&**name, *kind)).collect::<Vec<_>>())?].1;
    let part: Part<'_> = &mut |ending| {
        let wanted = path.with_extension(ending);
        let Some(index) = names.iter().position(|name| wanted.as_os_str().eq_ignore_ascii_case(name)) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        archive.by_index(index)?.read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    };
    read_parts(path, part, encoding, placer)
}

fn read_parts(path: &Path, part: Part<'_>, encoding: Option<Encoding>, placer: &mut Placer<'_>) -> Result<(), Fault> {
    let mut text_of = |ending| -> Result<Option<String>, Fault> {
        let text = part(ending)?
            .map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.trim_matches(['\0', ' ', '\r', '\n']).to_string());
        Ok(text.filter(|text| !text.is_empty()))
    };
    placer.declare(text_of("prj")?.map_or(Declared::Nothing, |text| Declared::of(Crs::from_text(&text))));
    let label = text_of("cpg")?;

    let broken = |cause: shapefile::Error| format!("this is no whole Shapefile: {cause}");
    let shapes = Cursor::new(part("shp")?.unwrap_or_default());
    let mut reader = match part("shx")? {
        Some(index) => ShapeReader::with_shx(shapes, &index[..]),
        None => ShapeReader::new(shapes),
    }
    .map_err(broken)?;
    let attributes = path.with_extension("dbf");
    let table =
        part("dbf")?.ok_or_else(|| format!("its attributes are missing; put {} beside it", attributes.display()))?;
    let table = Dbf::parse(&table)
        .ok_or_else(|| format!("{} is damaged or cut short; export the layer again", attributes.display()))?;
    let declared = code_page(label, &table, encoding)?;
    let page = declared.unwrap_or(CodePage::Web(encoding_rs::UTF_8));

    // The crate's iterator stops at the last shape in the file, which after an edit is not the last in the index.
    let (count, mut shapes): (_, Box<dyn Iterator<Item = _>>) = match reader.shape_count() {
        Ok(count) => (count, Box::new((0..count).filter_map(|index| reader.read_nth_shape(index)))),
        Err(_) => {
            let all = reader.read().map_err(broken)?;
            (all.len(), Box::new(all.into_iter().map(Ok)))
        }
    };
    if count != table.rows.len() {
        let rows = table.rows.len();
        return Err(format!(
            "the counts of its files disagree: {count} shapes, and {rows} rows of attributes; export the layer again"
        )
        .into());
    }
    for (number, (row, shape)) in (1..).zip(table.rows.iter().zip(&mut shapes)) {
        if !Dbf::is_deleted(row) {
            let shape = shape.map_err(|cause| format!("feature {number}: {}", broken(cause)))?;
            let properties = table.properties(row, page, declared.is_some()).ok_or_else(|| {
                let setting = Setting::Encoding;
                match declared {
                    Some(_) => format!("feature {number}: its text is not in the declared encoding; correct that in the .cpg file, or with {setting:#} if there is none"),
                    None => format!("feature {number}: its text is not UTF-8, and no .cpg file names its encoding; name it with {setting:#}, such as windows-1252"),
                }
            })?;
            placer.push(Feature { number, geometry: geometry(shape), properties })?;
        }
    }
    Ok(())
}

/// The encoding that the files or the user declare.
fn code_page(label: Option<String>, table: &Dbf<'_>, given: Option<Encoding>) -> Result<Option<CodePage>, String> {
    let given = given.map(|encoding| CodePage::Web(encoding.0));
    // Many programs write the driver for "ANSI" whatever their text is in.
    let given_first = given.filter(|_| table.driver == 0x57);
    let stated = label.as_deref().and_then(CodePage::labelled);
    match (stated.or(given_first).or(CodePage::of_driver(table.driver)).or(given), label) {
        (None, Some(label)) => Err(format!(
            "its .cpg file names the unknown encoding {}; name the right one with {:#}",
            quoted(&label),
            Setting::Encoding
        )),
        (page, _) => Ok(page),
    }
}

fn geometry(shape: Shape) -> Option<Geometry> {
    match shape {
        Shape::Polygon(area) => Some(polygons(area.rings())),
        Shape::PolygonM(area) => Some(polygons(area.rings())),
        Shape::PolygonZ(area) => Some(polygons(area.rings())),
        other => other.try_into().ok(),
    }
}

/// The format puts rings in any order, and some writers wind an outline as if it were a hole.
fn polygons<P: HasXY>(rings: &[PolygonRing<P>]) -> Geometry {
    let line =
        |ring: &PolygonRing<P>| ring.points().iter().map(|at| Coord { x: at.x(), y: at.y() }).collect::<LineString>();
    let (outer, inner): (Vec<_>, Vec<_>) = rings.iter().partition(|ring| matches!(ring, PolygonRing::Outer(_)));
    let mut parts: Vec<Polygon> = outer.into_iter().map(|ring| Polygon::new(line(ring), Vec::new())).collect();
    for hole in inner.into_iter().map(line) {
        // A hole may touch its outline at a corner, but not along a side.
        let probe = hole.lines().next().map(|side| (side.start + side.end) / 2.0);
        let around = parts.iter_mut().filter(|part| probe.is_some_and(|probe| encloses(part.exterior(), probe)));
        let size = |part: &Polygon| {
            let ring = part.exterior();
            ring.lines()
                .map(|side| (side.start.x - ring[0].x) * side.dy() + side.dx() * side.dy() / 2.0)
                .sum::<f64>()
                .abs()
        };
        match around.min_by(|a, b| size(a).total_cmp(&size(b))) {
            Some(part) => part.interiors_push(hole),
            None => parts.push(Polygon::new(hole, Vec::new())),
        }
    }
    Geometry::MultiPolygon(parts.into())
}

fn encloses(ring: &LineString, at: Coord) -> bool {
    let crossed = ring.lines().filter(|side| (side.start.y > at.y) != (side.end.y > at.y));
    crossed.filter(|side| at.x < side.start.x + (at.y - side.start.y) / side.dy() * side.dx()).count() % 2 == 1
}

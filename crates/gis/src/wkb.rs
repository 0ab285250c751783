//! Reads a GeoPackage's geometry, with curves as lines.
//!
//! `geozero` makes no geometry of a curve, and reserves memory for whatever count a damaged file states.

use std::f64::consts::TAU;

use geo_types::{Coord, Geometry, GeometryCollection, LineString, Polygon};

const MAX_DEPTH: usize = 32;
/// The turn of an arc that becomes one segment, as in GDAL.
const ARC_STEP: f64 = TAU / 90.0;

/// Nothing, for an empty geometry.
pub(super) fn geopackage_geometry(blob: &[u8]) -> Result<Option<Geometry>, String> {
    let mut reader = Reader { rest: &[], is_little_endian: true, is_too_deep: false };
    let mut read = || {
        let [b'G', b'P', _, flags, ..] = *blob else { return None };
        if flags & 0x10 != 0 {
            return Some(None);
        }
        let envelope = [0, 32, 48, 48, 64].get(usize::from(flags >> 1 & 7))?;
        reader.rest = blob.get(8 + envelope..)?;
        let geometry = reader.geometry(0)?;
        Some(Some(geometry).filter(|geometry| !matches!(geometry, Geometry::Point(point) if point.x().is_nan())))
    };
    read().ok_or_else(|| match reader.is_too_deep {
        true => format!("its geometry is nested past the limit of {MAX_DEPTH} levels"),
        false => "its geometry is damaged; export the layer again".into(),
    })
}

struct Reader<'b> {
    rest: &'b [u8],
    is_little_endian: bool,
    is_too_deep: bool,
}

impl Reader<'_> {
    /// In little-endian order.
    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk::<N>()?;
        self.rest = rest;
        if !self.is_little_endian {
            bytes.reverse();
        }
        Some(bytes)
    }

    /// Each item takes bytes, so a false count runs out of them.
    fn many<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..u32::from_le_bytes(self.bytes()?)).map(|_| item(self)).collect()
    }

    fn point(&mut self, axes: usize) -> Option<Coord> {
        let point = Coord { x: f64::from_le_bytes(self.bytes()?), y: f64::from_le_bytes(self.bytes()?) };
        self.rest = self.rest.get(8 * (axes - 2)..)?;
        Some(point)
    }

    fn line(&mut self, axes: usize) -> Option<LineString> {
        self.many(|reader| reader.point(axes)).map(LineString)
    }

    fn parts<T: TryFrom<Geometry>>(&mut self, depth: usize) -> Option<Vec<T>> {
        self.many(|reader| reader.geometry(depth + 1)?.try_into().ok())
    }

    fn geometry(&mut self, depth: usize) -> Option<Geometry> {
        if depth == MAX_DEPTH {
            self.is_too_deep = true;
            return None;
        }
        self.is_little_endian = self.bytes()? == [1];
        let code = u32::from_le_bytes(self.bytes()?);
        // Heights and measures are told by the thousands or, in older files, by the two highest bits.
        let (kind, flags) = (code & 0x3fff_ffff, code >> 30);
        let axes = [2, 3, 3, 4].get(kind as usize / 1000)? + flags.count_ones() as usize;
        Some(match kind % 1000 {
            1 => Geometry::Point(self.point(axes)?.into()),
            2 => self.line(axes)?.into(),
            3 | 17 => polygon(self.many(|reader| reader.line(axes))?).into(),
            4 => Geometry::MultiPoint(geo_types::MultiPoint(self.parts(depth)?)),
            5 | 11 => Geometry::MultiLineString(geo_types::MultiLineString(self.parts(depth)?)),
            6 | 12 | 15 | 16 => Geometry::MultiPolygon(geo_types::MultiPolygon(self.parts(depth)?)),
            7 => Geometry::GeometryCollection(GeometryCollection(self.parts(depth)?)),
            8 => straightened(&self.line(axes)?.0).into(),
            9 => {
                let mut points: Vec<Coord> = self.parts::<LineString>(depth)?.into_iter().flatten().collect();
                points.dedup();
                LineString(points).into()
            }
            10 => polygon(self.parts(depth)?).into(),
            _ => return None,
        })
    }
}

fn polygon(rings: Vec<LineString>) -> Polygon {
    let mut rings = rings.into_iter();
    Polygon::new(rings.next().unwrap_or(LineString(Vec::new())), rings.collect())
}

/// A run of circular arcs, each through three points. Those points are kept exactly, since other lines may join there.
fn straightened(points: &[Coord]) -> LineString {
    let mut line: Vec<Coord> = points.first().copied().into_iter().collect();
    for arc in points.windows(3).step_by(2) {
        let (b, c) = (arc[1] - arc[0], arc[2] - arc[0]);
        let (cross, [bb, cc]) = (b.x * c.y - b.y * c.x, [b, c].map(|to| to.x * to.x + to.y * to.y));
        let centre = match arc[0] == arc[2] {
            true => Some(b / 2.0),
            false if cross.abs() <= 1e-9 * (bb * cc).sqrt() => None,
            false => Some(Coord { x: c.y * bb - b.y * cc, y: b.x * cc - c.x * bb } / (2.0 * cross)),
        };
        for ends in arc.windows(2) {
            if let Some(centre) = centre {
                let (radius, centre) = (centre.x.hypot(centre.y), arc[0] + centre);
                let [from, to] = [ends[0], ends[1]].map(|end| (end.y - centre.y).atan2(end.x - centre.x));
                let turn = if cross < 0.0 { -(from - to).rem_euclid(TAU) } else { (to - from).rem_euclid(TAU) };
                let steps = (turn.abs() / ARC_STEP).ceil();
                line.extend((1..steps as u32).map(|step| {
                    let (sin, cos) = (from + turn * f64::from(step) / steps).sin_cos();
                    centre + Coord { x: cos, y: sin } * radius
                }));
            }
            line.push(ends[1]);
        }
    }
    LineString(line)
}

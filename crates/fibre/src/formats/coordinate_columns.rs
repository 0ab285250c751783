//! Finds where a table of sites keeps its coordinates, and reads them from a row.

use crate::gis::{Position, find_wkt_column, parse_wkt};
use crate::setting::Setting;
use crate::table::{
    Angle, Decimals, Row, Sample, angle, column_number, decimal, ensure_calculated, find_column, header_above,
    hemisphere, is_missing, quoted, two_angles, whole_header, words,
};

/// Longitude first, then latitude. Names in order of trust, each of which may also be one word of a longer name.
const AXES: [[&[&str]; 2]; 3] = [
    [
        &["lon", "longitude", "lng", "long", "longitud", "longitudine", "längengrad", "laengengrad", "lengtegraad"],
        &["lat", "latitude", "latitud", "latitudine", "breitengrad", "breedtegraad"],
    ],
    [&["x"], &["y"]],
    [&["easting", "eastings", "east", "rechtswert", "e"], &["northing", "northings", "north", "hochwert", "n"]],
];
const DEGREES: &[&str] = &["d", "dg", "deg", "degree", "degrees"];
const MINUTES: &[&str] = &["m", "mn", "min", "minute", "minutes"];
const SECONDS: &[&str] = &["s", "sc", "sec", "second", "seconds"];
const SIDES: [&str; 2] = ["ew", "ns"];
const SIDE: &[&str] = &["ew", "ns", "h", "hem", "hemisphere", "dir", "direction", "ref"];
/// Words in the second row of a header, besides the parts of an angle and the names of the axes.
const UNITS: &[&str] = &["dd", "decimal", "dms", "wgs", "wgs84", "84", "metres", "meters", "km", "ft", "feet"];
/// Names over both coordinates that do not say which comes first.
const PAIRS: &[&str] = &["coordinates", "coordinate", "coords", "location", "position", "geolocation", "point"];
const LATITUDE_FIRST: &[&str] = &["gps", "gps_coordinates", "geo_point_2d", "geopoint"];

/// The columns of one coordinate.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    column: usize,
    minutes: Option<usize>,
    seconds: Option<usize>,
    side: Option<usize>,
    /// Whether its name says that degrees, minutes and seconds are run together.
    packing: Option<Packing>,
}

#[derive(Clone, Copy)]
enum Packing {
    /// `ddmmss.s`
    Seconds,
    /// `ddmm.mmm`
    Minutes,
    /// `dd.mmss`
    AfterPoint,
}

impl Packing {
    fn named(name: &str) -> Option<Packing> {
        let name = name.to_lowercase();
        let spellings = [("d.mmss", Packing::AfterPoint), ("dmmss", Packing::Seconds), ("ddmm", Packing::Minutes)];
        spellings.into_iter().find(|(spelling, _)| name.contains(spelling)).map(|(_, packing)| packing)
    }

    /// The cell with its parts set apart, if it is one number, with or without a sign or a letter.
    fn unpack(self, cell: &str) -> Option<String> {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let (start, end) = (cell.find(is_digit)?, cell.rfind(is_digit)? + 1);
        let (whole, fraction) = cell[start..end].split_once(['.', ',']).unwrap_or((&cell[start..end], ""));
        (whole.chars().all(is_digit) && fraction.chars().all(is_digit)).then_some(())?;
        let parts = match self {
            Packing::AfterPoint => {
                let fraction = format!("{fraction:0<4}");
                format!("{whole} {} {}.{}0", &fraction[..2], &fraction[2..4], &fraction[4..])
            }
            // Decimal degrees under such a name would be taken for minutes or seconds.
            _ if whole.len() < 3 && fraction.len() > 3 => return None,
            Packing::Minutes => {
                let whole = format!("{whole:0>3}");
                format!("{} {}.{fraction}0", &whole[..whole.len() - 2], &whole[whole.len() - 2..])
            }
            Packing::Seconds => {
                let whole = format!("{whole:0>5}");
                let (degrees, rest) = whole.split_at(whole.len() - 4);
                format!("{degrees} {} {}.{fraction}0", &rest[..2], &rest[2..])
            }
        };
        Some(format!("{}{parts}{}", &cell[..start], &cell[end..]))
    }
}

pub(super) enum Coordinates {
    Apart([Axis; 2]),
    /// With the axis that comes first, if that is known.
    Pair(usize, Option<usize>),
    Wkt(usize),
}

pub(super) struct SiteColumns {
    pub header: Option<Vec<String>>,
    pub first_line: usize,
    pub coordinates: Coordinates,
}

/// The only column whose name has a word of each list, or just those words run together, as in `latd`. Of several
/// for one part, it is the one that says nothing more: `Latitude Seconds`, and not `Latitude Total Seconds`.
fn column_with(names: &[String], axis: &[&str], part: Option<&[&str]>) -> Option<usize> {
    let fits = |name: &String| {
        let words = words(name);
        let has = |list: &[&str]| words.iter().any(|word| list.contains(&&**word));
        let is_joined = |part: &[&str]| {
            axis.iter().filter_map(|start| words.first()?.strip_prefix(start)).any(|end| part.contains(&end))
        };
        part.map_or(has(axis), |part| has(axis) && has(part) || is_joined(part))
    };
    let mut fitting: Vec<usize> = (0..names.len()).filter(|&column| fits(&names[column])).collect();
    if part.is_some() {
        return fitting.into_iter().min_by_key(|&column| words(&names[column]).len());
    }
    fitting.pop().filter(|_| fitting.is_empty())
}

/// The column after `column`, if its name is just that of this part, as in `Latitude, Min, Sec`. A table may number the
/// second of two such names.
fn following(names: &[String], column: usize, part: &[&str]) -> Option<usize> {
    let name = words(names.get(column + 1)?).concat();
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (name.len() > 1 && name != "ref" && part.contains(&name)).then_some(column + 1)
}

/// Two columns whose names differ only in the axis that is run into them, as `Sitelng` and `Sitelat` do.
fn run_together(names: &[String]) -> Option<[usize; 2]> {
    let rests = |axis: usize| {
        names.iter().enumerate().flat_map(move |(column, name)| {
            let name = words(name).concat();
            let rest =
                move |word: &&str| Some((name.strip_suffix(word).or(name.strip_prefix(word))?.to_string(), column));
            AXES[0][axis].iter().filter_map(rest)
        })
    };
    let mut pairs = rests(0).flat_map(|lon| rests(1).filter(move |lat| lat.0 == lon.0).map(move |lat| [lon.1, lat.1]));
    let first = pairs.next()?;
    pairs.all(|pair| pair == first).then_some(first)
}

fn is_qualifier(word: &str) -> bool {
    [DEGREES, MINUTES, SECONDS, UNITS].iter().chain(AXES.as_flattened()).any(|known| known.contains(&word))
}

/// The column of degrees, if minutes have one of their own.
fn split_degrees(names: &[String], axis: usize) -> Option<usize> {
    let part = |part| column_with(names, AXES[0][axis], Some(part));
    part(DEGREES).filter(|&degrees| part(MINUTES).is_some_and(|minutes| minutes != degrees))
}

impl Axis {
    fn at(names: &[String], axis: usize, column: usize) -> Axis {
        let part = |part| column_with(names, AXES[0][axis], Some(part));
        let is_split = split_degrees(names, axis) == Some(column);
        let side = part(SIDE).or_else(|| names.iter().position(|name| words(name).concat() == SIDES[axis]));
        let [minutes, seconds] = [MINUTES, SECONDS].map(|unit| part(unit).filter(|_| is_split));
        let minutes = minutes.or_else(|| following(names, column, MINUTES));
        let seconds = seconds.or_else(|| following(names, minutes?, SECONDS));
        let side = side.or_else(|| following(names, seconds.or(minutes).unwrap_or(column), SIDE));
        let packing = names.get(column).and_then(|name| Packing::named(name));
        Axis { column, minutes, seconds, side: side.filter(|&side| side != column), packing }
    }

    /// The coordinate's cells as one text.
    fn text(&self, row: &Row<'_>, axis: usize) -> String {
        let cell = |column: Option<usize>| column.map_or("", |column| row.cell(column));
        let (degrees, side) = (row.cell(self.column), cell(self.side));
        if let Some(parts) = self.packing.and_then(|packing| packing.unpack(degrees)) {
            let has_side = degrees.contains(|letter: char| letter == '-' || letter.is_alphabetic());
            return if has_side || hemisphere(side).is_none() { parts } else { format!("{parts} {side}") };
        }
        match self.minutes {
            _ if is_missing(degrees) => degrees.into(),
            Some(minutes) => {
                let minutes = Some(row.cell(minutes)).filter(|cell| !cell.is_empty()).unwrap_or("0");
                format!("{degrees}° {minutes}' {} {side}", cell(self.seconds)).trim().into()
            }
            // A signed number needs no letter.
            None if decimal(degrees).is_some_and(|degrees| degrees > 0.0) && hemisphere(side) == Some((axis, -1.0)) => {
                format!("{degrees} {side}")
            }
            None => degrees.into(),
        }
    }
}

/// The axis that a name such as `Lat/Long` or `xy` puts first.
fn first_axis(name: &str) -> Option<usize> {
    let name = words(name).concat();
    let lon = name.find("lon").or(name.find("lng"));
    lon.zip(name.find("lat")).map(|(lon, lat)| usize::from(lat < lon)).or((name == "xy").then_some(0))
}

impl SiteColumns {
    /// `given` holds the user's names or numbers for the columns of longitude and latitude.
    pub fn find(sample: &Sample, given: [Option<&str>; 2]) -> Option<SiteColumns> {
        SiteColumns::by_numbers(sample, given)
            .or_else(|| SiteColumns::in_one_column(sample, given))
            .or_else(|| SiteColumns::by_names(sample, given, false))
            .or_else(|| SiteColumns::by_wkt(sample).filter(|_| given == [None; 2]))
            .or_else(|| SiteColumns::by_names(sample, given, true))
            .or_else(|| SiteColumns::by_pair_name(sample).filter(|_| given == [None; 2]))
    }

    fn by_numbers(sample: &Sample, given: [Option<&str>; 2]) -> Option<SiteColumns> {
        let columns = [column_number(given[0]?)?, column_number(given[1]?)?];
        // Pandas heads unnamed columns 0, 1, 2, and those are names.
        let is_counting = sample.first()?.1.iter().enumerate().all(|(column, cell)| *cell == column.to_string());
        let is_site =
            |cells: &[String]| columns.iter().all(|&at| cells.get(at).is_some_and(|cell| angle(cell).is_some()));
        let first =
            sample.iter().position(|row| is_site(&row.1)).filter(|_| !is_counting && columns[0] != columns[1])?;
        let (header, first_line) = header_above(sample, first, &columns);
        let axes = [0, 1].map(|axis| Axis::at(header.as_deref().unwrap_or_default(), axis, columns[axis]));
        Some(SiteColumns { header, first_line, coordinates: Coordinates::Apart(axes) })
    }

    /// The column that the user names holds both coordinates. If it is named for just one, that one comes first.
    fn in_one_column(sample: &Sample, given: [Option<&str>; 2]) -> Option<SiteColumns> {
        let (name, first) = match given {
            [Some(name), None] => (name, Some(0)),
            [None, Some(name)] => (name, Some(1)),
            [Some(lon), Some(lat)] if lon == lat => (lon, None),
            _ => return None,
        };
        let column = column_number(name).or_else(|| sample.iter().find_map(|row| find_column(&row.1, &[name])))?;
        SiteColumns::both_in(sample, column, first)
    }

    fn both_in(sample: &Sample, column: usize, first: Option<usize>) -> Option<SiteColumns> {
        let is_pair = |cell: &str| angle(cell).is_none() && two_angles(cell).is_some();
        let holds_both = |cell: &String| is_pair(cell) || parse_wkt(cell).is_ok();
        let row = sample.iter().position(|row| row.1.get(column).is_some_and(holds_both))?;
        let (header, first_line) = header_above(sample, row, &[column]);
        let first = first.or_else(|| first_axis(&header.as_ref()?[column]));
        let coordinates =
            if is_pair(&sample[row].1[column]) { Coordinates::Pair(column, first) } else { Coordinates::Wkt(column) };
        Some(SiteColumns { header, first_line, coordinates })
    }

    /// With `loosely`, one word of a name will do, as in `X_L93` or `site_latitude`.
    fn by_names(sample: &Sample, given: [Option<&str>; 2], loosely: bool) -> Option<SiteColumns> {
        sample.iter().enumerate().find_map(|(rank, (_, names))| {
            let columns = SiteColumns::named(names, given, loosely)?;
            let (names, first_line) = whole_header(sample, rank, &columns, is_qualifier);
            let coordinates = Coordinates::Apart([0, 1].map(|axis| Axis::at(&names, axis, columns[axis])));
            Some(SiteColumns { header: Some(names), first_line, coordinates })
        })
    }

    /// The columns of the coordinates, if this row names them.
    fn named(names: &[String], given: [Option<&str>; 2], loosely: bool) -> Option<[usize; 2]> {
        let has_numbers = names.iter().any(|name| decimal(name).is_some());
        let column = |axis: usize, kind: &[&[&str]; 2]| match given[axis] {
            Some(name) => find_column(names, &[name]).or(column_number(name).filter(|&at| at < names.len())),
            None if loosely && has_numbers => None,
            None if loosely => column_with(names, kind[axis], None),
            // One letter is a hemisphere in a row of sites.
            None if has_numbers && kind == &AXES[2] => find_column(names, &kind[axis][..1]),
            None => split_degrees(names, axis).or_else(|| find_column(names, kind[axis])),
        };
        let matched = AXES.iter().map(|kind| [0, 1].map(|axis| column(axis, kind)));
        let mixed = [0, 1].map(|axis| AXES.iter().find_map(|kind| column(axis, kind)).filter(|_| !loosely));
        let mut candidates = matched.chain([mixed]).filter_map(|[lon, lat]| Some([lon?, lat?]));
        let joined = || run_together(names).filter(|_| loosely && !has_numbers && given == [None; 2]);
        candidates.find(|[lon, lat]| lon != lat).or_else(joined)
    }

    fn by_wkt(sample: &Sample) -> Option<SiteColumns> {
        let (column, row) = find_wkt_column(sample, false)?;
        let (header, first_line) = header_above(sample, row, &[column]);
        Some(SiteColumns { header, first_line, coordinates: Coordinates::Wkt(column) })
    }

    fn by_pair_name(sample: &Sample) -> Option<SiteColumns> {
        sample.iter().find_map(|(_, names)| {
            let telling = names.iter().position(|name| first_axis(name).is_some()).map(|column| (column, None));
            let known = [(LATITUDE_FIRST, Some(1)), (PAIRS, None)].into_iter();
            let known = known.filter_map(|(spellings, first)| Some((find_column(names, spellings)?, first)));
            telling.into_iter().chain(known).find_map(|(column, first)| SiteColumns::both_in(sample, column, first))
        })
    }

    /// The columns of the two coordinates, which may be one.
    pub fn columns(&self) -> [usize; 2] {
        match self.coordinates {
            Coordinates::Apart(axes) => axes.map(|axis| axis.column),
            Coordinates::Pair(column, _) | Coordinates::Wkt(column) => [column; 2],
        }
    }

    /// Whether each coordinate has just one column.
    pub fn is_plain(&self) -> bool {
        matches!(self.coordinates, Coordinates::Apart(axes) if axes.iter().all(|axis| axis.minutes.is_none()))
    }

    pub fn name(&self, column: usize) -> String {
        let name = self.header.as_ref().and_then(|names| names.get(column));
        name.cloned().unwrap_or_else(|| format!("column_{}", column + 1))
    }

    /// Whether the name over the first coordinate calls it a longitude.
    pub fn says_degrees(&self) -> bool {
        let name = self.name(self.columns()[0]);
        words(&name).iter().any(|word| word.starts_with("lon") || AXES[0][0].contains(&&**word))
            || run_together(&self.columns().map(|column| self.name(column))).is_some()
    }

    /// Whether that name calls it X, and does not say which way that points.
    pub fn says_only_x(&self) -> bool {
        let words = words(&self.name(self.columns()[0]));
        let has = |kind: &[&[&str]; 2]| words.iter().any(|word| kind[0].contains(&&**word));
        has(&AXES[1]) && !has(&AXES[0]) && !has(&AXES[2])
    }

    /// A row's position, if it has one. `metres` reads numbers in which a mark may set thousands apart.
    pub fn position(
        &self,
        row: &Row<'_>,
        metres: Option<&Decimals>,
        of_wkt: impl Fn(&str) -> Result<Option<Position>, String>,
    ) -> Result<Option<Position>, String> {
        let cells = self.columns().map(|column| row.cell(column));
        if cells.into_iter().any(is_missing) {
            return Ok(None);
        }
        cells.into_iter().try_for_each(ensure_calculated)?;
        let under = |axis: usize, text: &str| format!("{} under {}", quoted(text), self.name(self.columns()[axis]));
        match &self.coordinates {
            Coordinates::Apart(axes) => {
                let read = |axis: usize| {
                    let text = axes[axis].text(row, axis);
                    match metres.filter(|_| decimal(&text).is_some()) {
                        Some(metres) => metres.read(&text).map(|degrees| Angle { degrees, axis: None }),
                        None => angle(&text).ok_or_else(|| {
                            format!("{} is not a number; write degrees as in -0.337 or 0°20'14\"W", under(axis, &text))
                        }),
                    }
                };
                in_order([read(0)?, read(1)?], Some(0)).map(Some)
            }
            Coordinates::Pair(_, first) => {
                let unclear = || format!("{} is not two coordinates; write them as in 45.17, 5.72", under(0, cells[0]));
                in_order(two_angles(cells[0]).ok_or_else(unclear)?, *first).map(Some)
            }
            Coordinates::Wkt(_) => of_wkt(cells[0]),
        }
    }
}

/// Letters such as N and W outrank the order that was expected.
fn in_order([a, b]: [Angle; 2], expected: Option<usize>) -> Result<Position, String> {
    if a.axis.is_some() && a.axis == b.axis {
        return Err("the letters of both coordinates name one axis; give one N or S, and the other E or W".into());
    }
    let first = a.axis.or(b.axis.map(|axis| 1 - axis)).or(expected).ok_or_else(|| {
        format!(
            "nothing says which coordinate comes first; name their column with {} alone if it is the latitude, or \
             with {} alone if it is the longitude",
            Setting::LatColumn,
            Setting::LonColumn
        )
    })?;
    Ok(if first == 0 { [a.degrees, b.degrees] } else { [b.degrees, a.degrees] })
}

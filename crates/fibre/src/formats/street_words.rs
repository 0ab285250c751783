//! A reviewer's words about streets: which are meant, and where a new crossing joins them.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::check::{between, nearest_on};
use crate::error::Error;
use crate::gis::{Position, in_space, length_of, on_globe};
use crate::problem::{NEW_CROSSING, TrenchRule};
use crate::scenario::{Crossing, parse_place};
use crate::setting::Setting;
use crate::streets::{Shape, Street, StreetLayer, StreetTable, grid_point};
use crate::table::quoted;

/// A place means no street that is more than this many metres away.
const NEAR: f64 = 100.0;
/// A crossing that ends within this many metres of a vertex ends there.
const AT_VERTEX: f64 = 0.5;

/// The point of some lines that is nearest to a place: the key of its line, its segment, and its position.
pub(super) fn nearest_of<'l, K>(
    lines: impl Iterator<Item = (K, &'l [Position])>,
    place: Position,
    key: &'static str,
) -> Result<(K, usize, Position), Error> {
    let (point, mut best, mut least) = (in_space(place), None, NEAR);
    for (own, line) in lines {
        let segments = line.windows(2).map(|ends| [in_space(ends[0]), in_space(ends[1])]).enumerate();
        let nearest =
            segments.map(|(at, [a, b])| (at, [a, b], nearest_on(a, b, point))).min_by(|a, b| a.2.1.total_cmp(&b.2.1));
        if let Some((at, [a, b], (share, metres))) = nearest.filter(|nearest| nearest.2.1 < least) {
            (best, least) = (Some((own, at, on_globe(between(a, b, share)))), metres);
        }
    }
    best.ok_or_else(|| {
        let (setting, [lon, lat]) = (Setting::Key(key), place);
        Error::Usage(format!(
            "{setting} names {lon},{lat}, but no allowed street is within {NEAR} m; write longitude,latitude"
        ))
    })
}

/// The streets of a name or an id, which the setting `key` gives.
pub(super) fn streets_called(table: &StreetTable, word: &str, key: &'static str) -> Result<Vec<Street>, Error> {
    let streets = table.called(word);
    if streets.is_empty() {
        let hint = table.likely_name(word).map_or("give a name, an id or longitude,latitude".into(), |name| {
            format!("did you mean {}?", quoted(&name))
        });
        return Err(Error::Usage(format!(
            "{} names {}, but no street has that name or id; {hint}",
            Setting::Key(key),
            quoted(word)
        )));
    }
    Ok(streets)
}

/// Parts the stretch between two junctions that is nearest to a place from its street. Returns its new shape's number.
fn part_stretch(shapes: &mut Vec<Shape>, place: Position, is_street: impl Fn(Street) -> bool) -> Result<usize, Error> {
    let lines = || {
        let streets = shapes.iter().enumerate().filter(|(_, shape)| is_street(shape.street));
        streets.flat_map(|(number, shape)| {
            shape.lines.iter().enumerate().map(move |(part, line)| ([number, part], &line[..]))
        })
    };
    let (own @ [number, part], at, _) = nearest_of(lines(), place, "forbid")?;
    let vertices: FxHashSet<_> = shapes[number].lines[part].iter().copied().map(grid_point).collect();
    let others = lines().filter(|(other, _)| *other != own).flat_map(|(_, line)| line).copied().map(grid_point);
    let junctions: FxHashSet<_> = others.filter(|vertex| vertices.contains(vertex)).collect();
    let line = shapes[number].lines.swap_remove(part);
    let is_junction = |vertex: &usize| junctions.contains(&grid_point(line[*vertex]));
    let (first, last) =
        ((0..=at).rfind(is_junction).unwrap_or(0), (at + 1..line.len()).find(is_junction).unwrap_or(line.len() - 1));
    shapes[number]
        .lines
        .extend([&line[..=first], &line[last..]].into_iter().filter(|rest| rest.len() > 1).map(Vec::from));
    shapes.push(Shape { lines: vec![line[first..=last].into()], ..shapes[number] });
    Ok(shapes.len() - 1)
}

/// The numbers of the shapes that some words forbid. A place means a stretch of those streets that pass `is_street`.
pub(super) fn forbidden(
    table: &StreetTable,
    shapes: &mut Vec<Shape>,
    words: &[String],
    is_street: impl Fn(Street) -> bool,
) -> Result<FxHashSet<usize>, Error> {
    let (mut numbers, mut streets) = (FxHashSet::default(), FxHashSet::default());
    for word in words {
        match parse_place(word) {
            Some(place) => _ = numbers.insert(part_stretch(shapes, place, &is_street)?),
            None => streets.extend(streets_called(table, word, "forbid")?),
        }
    }
    numbers.extend((0..shapes.len()).filter(|&number| streets.contains(&shapes[number].street)));
    Ok(numbers)
}

/// Adds each crossing to the table of streets, so that it has a name. Their shapes are not yet joined to the others.
pub(super) fn name_crossings(layer: &mut StreetLayer, crossings: &[Crossing]) -> Vec<Shape> {
    let first = layer.shapes.len();
    for (number, crossing) in (1..).zip(crossings) {
        let name = IndexMap::from([("name".into(), format!("New crossing {number}").into())]);
        layer.add(number, vec![crossing.ends.into()], name).expect("its ends are on the globe");
    }
    layer.shapes.split_off(first)
}

/// Moves a crossing's ends to the nearest of the `streets`, which get a vertex there. Returns the rule that prices it.
pub(super) fn join_crossing(
    shape: &mut Shape,
    price: f64,
    mut streets: Vec<&mut Vec<Position>>,
) -> Result<TrenchRule, Error> {
    for end in &mut shape.lines[0] {
        let (line, at, foot) = nearest_of(streets.iter().map(|line| &line[..]).enumerate(), *end, "crossing")?;
        let vertex = streets[line][at..at + 2].iter().copied().find(|&vertex| length_of(&[vertex, foot]) <= AT_VERTEX);
        *end = vertex.unwrap_or(foot);
        if vertex.is_none() {
            streets[line].insert(at + 1, foot);
        }
    }
    let (number, metres) = (shape.feature, length_of(&shape.lines[0]));
    if metres <= 2.0 * AT_VERTEX {
        return Err(Error::Usage(format!(
            "both ends of {} {number} are nearest to one point of a street; move one",
            Setting::Key("crossing")
        )));
    }
    Ok(TrenchRule { attribute: NEW_CROSSING.into(), value: number.to_string(), price: Some(price / metres) })
}

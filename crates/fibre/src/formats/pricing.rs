//! Unpriced layers become the segments that cables may follow, by the scenario's rules and prices.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::rates::Rates;
use super::reading::Reading;
use super::street_policy::{
    Role, bars_drops, has_highway, is_absent, is_unbuilt_road, landmark, level, role, structure,
};
use super::street_words::{forbidden, join_crossing, name_crossings};
use super::streets::Layers;
use crate::error::Error;
use crate::gis::{INVENTED, is_from_openstreetmap, length_of};
use crate::problem::TrenchRule;
use crate::setting::Setting;
use crate::source::Source;
use crate::streets::{
    Areas, Attributes, Class, Joiner, Landmark, Level, MAX_SNAP, NEAR_MISS, NearMiss, Obstacles, Rate, Shape, Street,
    StreetLayer, StreetTable, Streets, merge_twins, overlay,
};
use crate::table::cell_text;

/// How many near misses a warning places.
const NAMED_MISSES: usize = 5;

/// Where cables may lie.
pub(super) struct Ways {
    pub streets: Streets,
    pub table: Arc<StreetTable>,
    pub areas: Option<Areas>,
    pub obstacles: Arc<Obstacles>,
    /// The warning of ends that nearly meet a line, which may also be why a site reaches no hub.
    pub near_misses: Option<String>,
    pub is_openstreetmap: bool,
    /// The rules that price the new crossings.
    pub crossings: Vec<TrenchRule>,
}

struct Pricing<'o> {
    options: &'o Reading<'o>,
    rates: Rates<'o>,
    is_openstreetmap: bool,
    absent_ducts: usize,
    crossings: Vec<TrenchRule>,
}

impl Pricing<'_> {
    /// None if the line is forbidden.
    fn rate(
        &mut self,
        file: &Source,
        shape: &Shape,
        attributes: Attributes<'_>,
        is_existing: bool,
    ) -> Result<Option<Rate>, Error> {
        let rate = self.rates.of(attributes, is_existing);
        rate.map_err(|cause| Error::in_file(file, format!("feature {}: {cause}", shape.feature)))
    }

    fn role(&self, file: &Source, attributes: Attributes<'_>, has_highways: bool) -> Role {
        let is_named = |name: &str, value: &str| self.rates.names(name, value);
        if !self.options.is_of_release_2() {
            return role(attributes, has_highways, &is_named);
        }
        let was_unread = file.ending() == "pbf" && attributes.get("highway").is_none();
        if was_unread || is_unbuilt_road(attributes, &is_named) { Role::Nothing } else { Role::Street }
    }

    fn streets(&mut self, layer: &mut StreetLayer) -> Result<(Streets, Obstacles), Error> {
        let Some(file) = &self.options.streets else { return Ok((Joiner::default().finish(), Obstacles::default())) };
        let has_obstacles = !self.options.is_of_release_2();
        let has_highways = layer.shapes.iter().any(|shape| has_highway(layer.table.attributes(shape.street)));
        let is_street = |street| self.role(file, layer.table.attributes(street), has_highways) == Role::Street;
        let refused = forbidden(&layer.table, &mut layer.shapes, &self.options.forbid, is_street)?;
        let crossings = name_crossings(layer, &self.options.crossing);
        let (table, shapes) = (&layer.table, std::mem::take(&mut layer.shapes));
        let mut forbidden = self.options.book.as_ref().map(|_| Joiner::default());
        let (mut allowed, mut levels, mut barriers) = (Vec::new(), FxHashMap::<Street, Level>::default(), Vec::new());
        for (number, shape) in shapes.into_iter().enumerate() {
            let attributes = table.attributes(shape.street);
            self.is_openstreetmap = self.is_openstreetmap || is_credited(attributes);
            let level = if has_obstacles { level(attributes) } else { Level::default() };
            let rate = match self.role(file, attributes, has_highways) {
                Role::Nothing => continue,
                Role::Barrier => None,
                Role::Street => {
                    let rate = self.rate(file, &shape, attributes, false)?.filter(|_| !refused.contains(&number));
                    if let Some(forbidden) = forbidden.as_mut().filter(|_| rate.is_none()) {
                        shape.lines.iter().for_each(|line| forbidden.add(line, Rate::default(), Some(shape.street), 0));
                    }
                    rate
                }
            };
            let Some(rate) = rate else {
                if has_obstacles && !level.is_enclosed && bars_drops(attributes) {
                    barriers.extend(shape.lines.into_iter().map(|line| (shape.street, line)));
                }
                continue;
            };
            if rate.class == Class::Default && !shape.lines.is_empty() {
                self.rates.note_default(attributes, || shape.lines.iter().map(|line| length_of(line)).sum());
            }
            if level != Level::default() {
                levels.insert(shape.street, level);
            }
            allowed.push((shape, rate, if level.is_enclosed { level.layer } else { 0 }));
        }
        for (mut shape, crossing) in crossings.into_iter().zip(&self.options.crossing) {
            let on_ground =
                allowed.iter_mut().filter(|own| levels.get(&own.0.street).is_none_or(|level| !level.is_enclosed));
            let rule = join_crossing(&mut shape, crossing.price, on_ground.flat_map(|own| &mut own.0.lines).collect())?;
            let number = self.options.book.as_ref().map_or(0, |book| book.rules.len()) + self.crossings.len();
            // No drop joins it, and it passes the areas to avoid: the reviewer has allowed just this line.
            let rate = Rate {
                cost: 1.0,
                trench: rule.price.unwrap_or(0.0),
                class: Class::Rule(number as u16),
                is_built: true,
            };
            levels.insert(shape.street, Level { layer: 0, is_enclosed: true });
            allowed.push((shape, rate, 0));
            self.crossings.push(rule);
        }
        let lines = allowed.iter().flat_map(|(shape, ..)| &shape.lines);
        let mut joiner = Joiner::with_junctions(lines.flat_map(|line| [line.first(), line.last()]).flatten().copied());
        for (shape, rate, layer) in allowed {
            shape.lines.iter().for_each(|line| joiner.add(line, rate, Some(shape.street), layer));
        }
        let streets = Streets { forbidden: forbidden.map(|joiner| joiner.finish().into()), ..joiner.finish() };
        let obstacles = Obstacles::new(levels, &barriers);
        Ok((if has_obstacles { merge_twins(streets, &obstacles) } else { streets }, obstacles))
    }

    fn ducts(&mut self, layer: &StreetLayer) -> Result<Option<Streets>, Error> {
        let (Some(file), mut allowed) = (&self.options.ducts, None::<Joiner>) else { return Ok(None) };
        for shape in &layer.shapes {
            let attributes = layer.table.attributes(shape.street);
            self.is_openstreetmap = self.is_openstreetmap || is_credited(attributes);
            let status = attributes.get("status").map(cell_text).unwrap_or_default().to_lowercase();
            if is_absent(&status) && !self.rates.names("status", &status) && !self.options.is_of_release_2() {
                self.absent_ducts += 1;
                continue;
            }
            let Some(rate) = self.rate(file, shape, attributes, true)? else { continue };
            for line in &shape.lines {
                allowed.get_or_insert_default().add(line, rate, None, 0);
            }
        }
        Ok(allowed.map(Joiner::finish))
    }
}

/// Keeps what the schedule of crossings needs, since the graph holds only the lines that may be dug.
fn note_crossings(StreetLayer { table, shapes, .. }: &mut StreetLayer) {
    for Shape { street, lines, .. } in shapes.iter() {
        let attributes = table.attributes(*street);
        let (landmark, structure) = (landmark(attributes), structure(attributes));
        if let Some(kind) = landmark {
            table.landmarks.extend(lines.iter().map(|line| Landmark { street: *street, kind, line: line.clone() }));
        }
        if let Some(kind) = structure {
            table.structures.insert(*street, kind);
        }
    }
}

pub(super) fn priced(mut layers: Layers, options: &Reading<'_>, warnings: &mut Vec<String>) -> Result<Ways, Error> {
    let file = options.streets.as_ref().or(options.ducts.as_ref()).expect("the layers were read from a file");
    if let Some(snap) = options.snap.filter(|snap| !(0.0..=MAX_SNAP).contains(snap)) {
        let cause = format!("{} is {snap} m, and must be from 0 to {MAX_SNAP} m; draw the longer links", Setting::Snap);
        return Err(Error::in_file(file, cause));
    }
    if options.book.is_some() {
        note_crossings(&mut layers.streets);
    }
    let mut pricing = Pricing {
        options,
        rates: Rates::new(options),
        is_openstreetmap: false,
        absent_ducts: 0,
        crossings: Vec::new(),
    };
    let (streets, obstacles) = pricing.streets(&mut layers.streets)?;
    let ducts = pricing.ducts(&layers.ducts)?;
    if streets.segments.is_empty() && ducts.as_ref().is_none_or(|ducts| ducts.segments.is_empty()) {
        let cause = "there is no line that a cable may follow; streets must be lines, and not all forbidden or unbuilt. \
                     Railways, water and planned ducts are used only if a rule prices them";
        return Err(Error::in_file(file, cause));
    }
    let Pricing { rates, is_openstreetmap, absent_ducts, crossings, .. } = pricing;
    rates.finish(warnings).map_err(Error::from_file(file))?;
    if absent_ducts > 0 && ducts.is_none() {
        warnings.push(
            "no duct is used, since by their status none is there; a rule that prices a status keeps its ducts".into(),
        );
    }
    let snap = options.snap.or((!options.is_of_release_2()).then_some(NEAR_MISS));
    let areas = (!layers.areas.is_empty()).then(|| Areas::new(layers.areas));
    let (streets, misses) = overlay(streets, ducts, areas.as_ref(), &obstacles, snap);
    if streets.segments.is_empty() {
        return Err(Error::in_file(file, format!("every street lies in an area to avoid; check {}", Setting::Avoid)));
    }
    let near_misses = describe(&misses);
    warnings.extend(near_misses.clone());
    Ok(Ways {
        streets,
        table: layers.streets.table.into(),
        areas,
        obstacles: obstacles.into(),
        near_misses,
        is_openstreetmap,
        crossings,
    })
}

/// Whether a line seems to be OpenStreetMap's.
fn is_credited(attributes: Attributes<'_>) -> bool {
    attributes.iter().any(|(name, _)| is_from_openstreetmap(name))
        && attributes.get(INVENTED.0).is_none_or(|source| source != INVENTED.1)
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

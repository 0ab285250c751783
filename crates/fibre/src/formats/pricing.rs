//! Unpriced layers become the segments that cables may follow, by the scenario's rules and prices.

use std::sync::Arc;

use super::rates::Rates;
use super::reading::Reading;
use super::streets::Layers;
use crate::error::Error;
use crate::gis::{INVENTED, is_from_openstreetmap, length_of};
use crate::setting::Setting;
use crate::source::Source;
use crate::streets::{
    Areas, Attributes, Class, Joiner, MAX_SNAP, NearMiss, Rate, Shape, StreetLayer, StreetTable, Streets, overlay,
};
use crate::table::cell_text;

/// How many near misses a warning places.
const NAMED_MISSES: usize = 5;
/// OFDS's statuses of a span that is not there yet.
const TO_COME: [&str; 3] = ["proposed", "planned", "underconstruction"];

/// Where cables may lie.
pub(super) struct Ways {
    pub streets: Streets,
    pub table: Arc<StreetTable>,
    pub areas: Option<Areas>,
    /// The warning of ends that nearly meet a line, which may also be why a site reaches no hub.
    pub near_misses: Option<String>,
    pub is_openstreetmap: bool,
}

struct Pricing<'o> {
    options: &'o Reading<'o>,
    rates: Rates<'o>,
    is_openstreetmap: bool,
    unbuilt_roads: usize,
    ducts_to_come: usize,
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

    fn streets(&mut self, table: &StreetTable, shapes: Vec<Shape>) -> Result<Streets, Error> {
        let (mut allowed, mut forbidden) = (Joiner::default(), self.options.book.as_ref().map(|_| Joiner::default()));
        let Some(file) = &self.options.streets else { return Ok(allowed.finish()) };
        for shape in shapes {
            let attributes = table.attributes(shape.street);
            self.is_openstreetmap = self.is_openstreetmap || is_credited(attributes);
            if self.rates.is_unbuilt(attributes) {
                // Every extract has some, and nobody chose them.
                self.unbuilt_roads += usize::from(file.ending() != "pbf");
                continue;
            }
            let rate = self.rate(file, &shape, attributes, false)?;
            if rate.is_some_and(|rate| rate.class == Class::Default) && !shape.lines.is_empty() {
                self.rates.note_default(attributes, || shape.lines.iter().map(|line| length_of(line)).sum());
            }
            let Some(joiner) = rate.map(|_| &mut allowed).or(forbidden.as_mut()) else { continue };
            for line in &shape.lines {
                joiner.add(line, rate.unwrap_or_default(), Some(shape.street));
            }
        }
        Ok(Streets { forbidden: forbidden.map(|joiner| joiner.finish().into()), ..allowed.finish() })
    }

    fn ducts(&mut self, layer: &StreetLayer) -> Result<Option<Streets>, Error> {
        let (Some(file), mut allowed) = (&self.options.ducts, None::<Joiner>) else { return Ok(None) };
        for shape in &layer.shapes {
            let attributes = layer.table.attributes(shape.street);
            self.is_openstreetmap = self.is_openstreetmap || is_credited(attributes);
            let Some(rate) = self.rate(file, shape, attributes, true)? else { continue };
            let status = attributes.get("status").map(cell_text).unwrap_or_default();
            self.ducts_to_come += usize::from(!shape.lines.is_empty() && TO_COME.contains(&&*status.to_lowercase()));
            for line in &shape.lines {
                allowed.get_or_insert_default().add(line, rate, None);
            }
        }
        Ok(allowed.map(Joiner::finish))
    }
}

pub(super) fn priced(layers: Layers, options: &Reading<'_>, warnings: &mut Vec<String>) -> Result<Ways, Error> {
    let file = options.streets.as_ref().or(options.ducts.as_ref()).expect("the layers were read from a file");
    if let Some(snap) = options.snap.filter(|snap| !(0.0..=MAX_SNAP).contains(snap)) {
        let cause = format!("{} is {snap} m, and must be from 0 to {MAX_SNAP} m; draw the longer links", Setting::Snap);
        return Err(Error::in_file(file, cause));
    }
    let mut pricing =
        Pricing { options, rates: Rates::new(options), is_openstreetmap: false, unbuilt_roads: 0, ducts_to_come: 0 };
    let streets = pricing.streets(&layers.streets.table, layers.streets.shapes)?;
    let ducts = pricing.ducts(&layers.ducts)?;
    if streets.segments.is_empty() && ducts.as_ref().is_none_or(|ducts| ducts.segments.is_empty()) {
        let cause = "there is no line that a cable may follow; streets must be lines, and not all forbidden or unbuilt";
        return Err(Error::in_file(file, cause));
    }
    let Pricing { rates, is_openstreetmap, unbuilt_roads, ducts_to_come, .. } = pricing;
    rates.finish(warnings).map_err(Error::from_file(file))?;
    let areas = (!layers.areas.is_empty()).then(|| Areas::new(layers.areas));
    let (streets, misses) = overlay(streets, ducts, areas.as_ref(), options.snap);
    if streets.segments.is_empty() {
        return Err(Error::in_file(file, format!("every street lies in an area to avoid; check {}", Setting::Avoid)));
    }
    if unbuilt_roads > 0 {
        warnings.push(format!(
            "lines whose highway is proposed, under construction or gone are left out ({unbuilt_roads}); a rule that \
             prices that class keeps them"
        ));
    }
    if ducts_to_come > 0 {
        warnings.push(format!(
            "ducts whose status is proposed, planned or underConstruction are taken as existing ({ducts_to_come}); a \
             rule that forbids that status leaves them out"
        ));
    }
    let near_misses = describe(&misses);
    warnings.extend(near_misses.clone());
    Ok(Ways { streets, table: layers.streets.table.into(), areas, near_misses, is_openstreetmap })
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

//! The sites, the cables and any streets of a network that is to be audited.

use super::entries::marked_sites;
use super::pricing::{Ways, priced};
use super::reading::Reading;
use super::sites_file::{is_sites_file, read_sites};
use super::street_policy::is_absent;
use super::street_tags::{Tags, word};
use super::streets::{lines, read_layers};
use crate::error::Error;
use crate::gis::{
    Feature, Position, Trust, Wanted, is_from_openstreetmap, length_of, read_layer_with, read_metadata, refuse_foreign,
};
use crate::page::plural;
use crate::problem::{Goal, Map, Prices, Problem};
use crate::scenario::Scenario;
use crate::setting::Setting;
use crate::source::Source;
use crate::streets::{Areas, Joiner, MAX_SNAP, NEAR_MISS, Obstacles, Rate, StreetLayer, Streets, merge_twins};
use crate::table::{cell_text, find_column};

/// The attributes that may hold what people call a cable.
const CABLE_NAMES: &[&str] = &["name", "cable", "cable_id", "id", "ref", "label"];

/// One line of the layer.
pub(crate) struct DrawnLine {
    /// As messages count the features.
    pub feature: usize,
    pub name: Option<String>,
    pub ends: [Position; 2],
    pub middle: Position,
    pub metres: f64,
}

/// Where new trench may be dug.
pub(crate) struct Diggable {
    pub streets: Streets,
    pub areas: Option<Areas>,
    pub obstacles: std::sync::Arc<Obstacles>,
}

pub(crate) struct ExistingNetwork {
    /// The sites, without streets.
    pub problem: Problem,
    pub prices: Prices,
    /// Joined where they share a vertex, or run along each other.
    pub cables: Streets,
    pub lines: Vec<DrawnLine>,
    pub diggable: Option<Diggable>,
    pub warnings: Vec<String>,
}

/// The lines of a layer, as they are read. Cables that share a trench repeat its vertices, so only the joiner keeps any.
#[derive(Default)]
struct Drawing {
    layer: StreetLayer,
    joiner: Joiner,
    lines: Vec<DrawnLine>,
}

impl Drawing {
    fn add(&mut self, feature: usize, shapes: Vec<Vec<Position>>, tags: &Tags) -> Result<(), String> {
        self.layer.add(feature, shapes, Tags::default())?;
        let shape = self.layer.shapes.pop().expect("it has just been added");
        let attributes: Vec<&String> = tags.keys().collect();
        let name = find_column(&attributes, CABLE_NAMES).map(|column| cell_text(&tags[column]));
        for line in &shape.lines {
            self.joiner.add(line, Rate::default(), Some(shape.street), 0);
            let (name, ends) = (name.clone().filter(|name| !name.is_empty()), [line[0], line[line.len() - 1]]);
            self.lines.push(DrawnLine { feature, name, ends, middle: line[line.len() / 2], metres: length_of(line) });
        }
        Ok(())
    }
}

/// With whether the lines owe credit to OpenStreetMap.
fn read_cables(
    path: &Source,
    layer: Option<&str>,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<(Drawing, bool), Error> {
    let label = read_metadata(path);
    let wanted = Wanted {
        name: layer.or(label.as_ref().map(|_| "cables")),
        has_lines: true,
        setting: Setting::Key("cables_layer"),
    };
    let mut is_openstreetmap = label.as_ref().is_some_and(|label| {
        serde_json::from_str::<serde_json::Value>(label).is_ok_and(|label| label["openstreetmap"] == true)
    });
    let (mut present, mut absent, mut others) = (Drawing::default(), Drawing::default(), 0);
    read_layer_with(path, wanted, options.assumed(), warnings, &mut |feature| {
        let Feature { number, geometry, properties: tags } = feature;
        let mut shapes = geometry.as_ref().map(lines).unwrap_or_default();
        shapes.retain(|line| !line.is_empty());
        if shapes.is_empty() {
            others += 1;
            return Ok(());
        }
        is_openstreetmap = is_openstreetmap || tags.keys().any(|name| is_from_openstreetmap(name));
        let is_absent = word(&tags, "status").is_some_and(|status| is_absent(&status));
        if is_absent { absent.add(number, shapes, &tags) } else { present.add(number, shapes, &tags) }
    })?;
    let file = path.display();
    // Our own layers hold the sites too.
    if others > 0 && label.is_none() {
        warnings.push(format!("{file}: left out {others} feature{} with no line", plural(others)));
    }
    // A layer of nothing but plans is the plan that is to be judged.
    if present.lines.is_empty() {
        return Ok((absent, is_openstreetmap));
    }
    if let Some(first) = absent.lines.first() {
        let (count, feature) = (absent.lines.len(), first.feature);
        warnings.push(format!(
            "{file}: left out {count} line{} whose status says planned or gone, first feature {feature}",
            plural(count)
        ));
    }
    Ok((present, is_openstreetmap))
}

pub(crate) fn read_existing(
    scenario: &Scenario,
    cables: &Source,
    layer: Option<&str>,
) -> Result<ExistingNetwork, Error> {
    let Some(path) = &scenario.sites else { return Err(Error::Usage("an audit needs a sites file".into())) };
    refuse_foreign(path)?;
    let mut scenario = scenario.clone();
    scenario.objective = Some(Goal::Build);
    let (options, mut warnings) = (Reading::new(&scenario)?, Vec::new());
    if path.is_dir() || !is_sites_file(path, &options) {
        let cause = "an audit needs a sites file, whose name ends in .csv, .tsv, .xlsx, .geojson, .gpkg or .shp";
        return Err(Error::in_file(path, cause));
    }
    let snap = options.snap.unwrap_or(NEAR_MISS);
    if !(0.0..=MAX_SNAP).contains(&snap) {
        return Err(Error::Usage(format!("{} is {snap} m, and must be from 0 to {MAX_SNAP} m", Setting::Snap)));
    }
    let mut sites = read_sites(path, &options, &mut warnings)?;
    sites.interpret(&options, &mut warnings).map_err(Error::from_file(path))?;
    sites.refuse_strays(options.trust() > Trust::Nothing).map_err(Error::from_file(path))?;
    let two_entries = marked_sites(&sites.table, &options, &mut warnings).map_err(Error::from_file(path))?;
    sites.remove_hidden_columns();

    let (drawing, mut is_openstreetmap) = read_cables(cables, layer, &options, &mut warnings)?;
    let drawn = drawing.joiner.finish();
    if drawn.segments.is_empty() {
        return Err(Error::in_file(cables, "there is no line here; cables must be lines"));
    }

    let (mut prices, mut diggable) = (options.book.clone().expect("the objective is build cost"), None);
    if let Some(layers) = read_layers(&options, &mut warnings)? {
        let Ways { streets, areas, obstacles, is_openstreetmap: is_credited, crossings, .. } =
            priced(layers, &options, &mut warnings)?;
        prices.rules.extend(crossings);
        is_openstreetmap |= is_credited;
        diggable = Some(Diggable { streets, areas, obstacles });
    }
    is_openstreetmap |= sites.table.columns.iter().any(|column| is_from_openstreetmap(column));
    let stem = || path.name().file_stem().map_or("network".into(), |stem| stem.to_string_lossy().into_owned());
    let map = Map { two_entries, is_openstreetmap, ..Map::new(sites.table, None) };
    Ok(ExistingNetwork {
        problem: Problem::on_map(scenario.name.clone().unwrap_or_else(stem), map),
        prices,
        cables: merge_twins(drawn, &Obstacles::default()),
        lines: drawing.lines,
        diggable,
        warnings,
    })
}

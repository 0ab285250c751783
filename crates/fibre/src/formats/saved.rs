//! A design from its own file alone, without the sites, streets and prices that it was made from.

use std::path::{Path, PathBuf};

use geo_types::Geometry;
use indexmap::IndexMap;

use super::design::{cable_of, judge_design, sites_of};
use super::saved_trench::{ducts_of, money};
use crate::assess::AssessedDesign;
use crate::check::hundredths;
use crate::comparison::{SavedCable, SavedDesign, SavedSite};
use crate::error::Error;
use crate::export::{Label, RENAMED, saved_file};
use crate::gis::{Feature, Position, Wanted, is_on_globe, length_of, read_layer, read_metadata};
use crate::problem::{Design, Listed, NAME_COLUMNS, Problem, Site};
use crate::setting::Setting;
use crate::solve::cheapest_routes;
use crate::source::Source;
use crate::table::{cell_text, find_column, identifier, some_of};

/// A line has been edited if it is off its stored length by so many metres, and by this share for rounding.
const EDITED_METRES: f64 = 0.5;
const EDITED_SHARE: f64 = 1e-4;

#[derive(Default)]
struct Drawing {
    /// By id, with whether the file calls it a hub, and its name.
    sites: IndexMap<String, (Position, bool, String)>,
    /// Their ids can be looked up only once all sites are read.
    cables: Vec<Feature>,
    /// What each cable's columns say.
    lengths: Vec<Option<f64>>,
    /// Whether the costs are money, and so leave out the trench.
    is_build_cost: bool,
}

impl Drawing {
    fn add(&mut self, feature: Feature) -> Result<(), String> {
        let text = |name: &str| feature.properties.get(name).map(cell_text).unwrap_or_default();
        if let Some(Geometry::Point(point)) = feature.geometry {
            // Our column gives way to a planner's of the same name, and so comes last.
            let role = feature.properties.iter().rfind(|(name, _)| name.starts_with("served_by"));
            let is_hub = role.is_some_and(|(_, role)| role == "hub" || role == "unopened");
            let id: String = identifier(&text("id")).into();
            let columns: Vec<&String> = feature.properties.keys().collect();
            let name =
                find_column(&columns, NAME_COLUMNS).map(|column| text(columns[column])).filter(|name| *name != id);
            self.sites.insert(id, (point.into(), is_hub, name.unwrap_or_default()));
        } else if cable_of(&feature, |_, _| Ok(Vec::new()))?.is_some() {
            self.lengths.push(text("length_m").parse().ok());
            self.is_build_cost |= feature.properties.contains_key("equipment_cost");
            self.cables.push(feature);
        }
        Ok(())
    }

    /// A cable with no line runs straight from site to site.
    fn cable(&self, feature: &Feature) -> Result<SavedCable, String> {
        let mut cable = cable_of(feature, |ids, _| sites_of(ids, |id| self.sites.get_index_of(id).map(Site::at)))?
            .unwrap_or_default();
        if let Some(cause) = cable.malformed {
            return Err(cause);
        }
        if cable.sites.len() < 2 {
            return Err("the cable has no tower".into());
        }
        let stops: Vec<Position> = cable.stops().iter().map(|site| self.sites[site.index()].0).collect();
        let line = cable.line.take().filter(|line| line.len() > 1).unwrap_or_else(|| stops.clone());
        if !line.iter().chain(&stops).copied().all(is_on_globe) {
            return Err("its positions are not longitude and latitude".into());
        }
        let text = |name: &str| feature.properties.get(name).map(cell_text).unwrap_or_default();
        let count = |name: &str| identifier(&text(name)).parse::<u32>().ok().map(|count| count as usize);
        Ok(SavedCable {
            listed: Listed { line: Some(line), ..cable },
            ring: count("loop"),
            fibres: count("fibres"),
            demand: count("demand"),
            cost: money(feature, "cost"),
            equipment_cost: money(feature, "equipment_cost"),
        })
    }
}

/// The one design in a folder. Other layers may lie beside it, but only a design has a `NAME.txt` or a
/// `NAME.scenario.toml`.
pub(super) fn design_in(folder: &Path) -> Result<PathBuf, Error> {
    let entries = std::fs::read_dir(folder).map_err(Error::io("read", folder))?;
    let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| ["gpkg", "geojson"].contains(&&*Source::from(file).ending()));
    let is_run = |name: &&str| ["txt", "scenario.toml"].iter().any(|end| folder.join(format!("{name}.{end}")).exists());
    let design_of_run = |file: &PathBuf| {
        let stem = file.file_stem()?.to_str()?;
        let name = [stem].into_iter().chain(stem.strip_suffix(RENAMED)).find(is_run)?;
        saved_file(folder, name, "geojson").or_else(|| saved_file(folder, name, "gpkg"))
    };
    let designs: Vec<PathBuf> = files.iter().filter_map(design_of_run).collect();
    if designs.is_empty() {
        files.retain(|file| Source::from(file).ending() == "geojson" || !file.with_extension("geojson").exists());
    } else {
        files = designs;
    }
    files.sort();
    files.dedup();
    match &files[..] {
        [file] => Ok(file.clone()),
        [] => Err(Error::in_file(folder, "there is no NAME.geojson or NAME.gpkg; only a design on a map has one")),
        _ => {
            let names = some_of(files.iter().map(|file| file.file_name().unwrap_or_default().display()));
            Err(Error::in_file(folder, format!("there are several designs; name one of {names}")))
        }
    }
}

impl SavedDesign {
    /// From a design in memory. Without routes, its cables are given some.
    ///
    /// # Errors
    /// If the problem is not a map, or the design is not valid for it.
    pub fn new(problem: &Problem, design: &Design) -> Result<SavedDesign, Error> {
        let (name, judgement) = (&problem.name, judge_design(problem, design));
        if let Some(violation) = judgement.violations.first() {
            return Err(Error::Usage(format!("the design is not valid for {name}: {violation}")));
        }
        let routed = judgement
            .design
            .filter(|design| design.graph.is_some())
            .unwrap_or_else(|| cheapest_routes(problem, design));
        let assessed = AssessedDesign::new(problem, &routed, None).filter(|_| !problem.is_graph());
        Ok(SavedDesign::of(
            &assessed.ok_or_else(|| Error::Usage(format!("{name} is not a map, so its designs have no lines")))?,
        ))
    }

    /// Reads `NAME.geojson` or `NAME.gpkg`, or the one design in a folder. The figures are those that the file carries.
    /// If it has none, or its lines have been edited, they are measured from the lines.
    ///
    /// # Errors
    /// If the file cannot be read, or is not a design on a map.
    pub fn read(source: impl Into<Source>) -> Result<SavedDesign, Error> {
        let source = source.into();
        let path = &if source.is_dir() { design_in(&source)?.into() } else { source };
        let layers: &[_] = match &*path.ending() {
            "gpkg" => &[("cables", true), ("sites", false)],
            "geojson" | "json" => &[("cables", true)],
            _ => {
                return Err(Error::in_file(
                    path,
                    "a comparison needs lines; give NAME.geojson, NAME.gpkg or their folder",
                ));
            }
        };
        let mut drawing = Drawing::default();
        for &(name, has_lines) in layers {
            let wanted = Wanted { name: Some(name), has_lines, setting: Setting::StreetsLayer };
            read_layer(path, wanted, &mut |feature| drawing.add(feature))?;
        }
        let cable = |feature: &Feature| {
            let number = feature.number;
            drawing.cable(feature).map_err(|cause| Error::in_file(path, format!("feature {number}: {cause}")))
        };
        let cables = drawing.cables.iter().map(cable).collect::<Result<Vec<_>, _>>()?;
        if cables.is_empty() && !drawing.sites.values().any(|site| site.1) {
            return Err(Error::in_file(path, "there is no cable of the kind loop or chain, so this is not a design"));
        }
        let site = |(id, (position, is_hub, name))| SavedSite { id, name, is_hub, position };
        let mut sites: Vec<SavedSite> = drawing.sites.into_iter().map(site).collect();
        for ring in cables.iter().map(|cable| &cable.listed).filter(|cable| cable.is_loop) {
            sites[ring.sites[0].index()].is_hub |= !ring.sites.iter().any(|site| sites[site.index()].is_hub);
        }

        let is_as_stored = |drawn: f64, stored: f64| (drawn - stored).abs() <= EDITED_METRES + EDITED_SHARE * stored;
        let lengths: Vec<f64> = cables.iter().map(|cable| length_of(cable.line())).collect();
        let label = read_metadata(path).and_then(|text| Label::parse(&text));
        let trunks = cables.iter().filter(|cable| cable.fed_hub(&sites).is_some()).count();
        let is_unedited = lengths
            .iter()
            .zip(&drawing.lengths)
            .all(|(&drawn, stored)| stored.is_some_and(|stored| is_as_stored(drawn, stored)))
            && label.as_ref().is_none_or(|Label { figures, .. }| {
                figures.loops.checked_add(figures.chains) == Some(cables.len() - trunks)
                    && is_as_stored(lengths.iter().sum(), figures.cable_metres)
            });
        let is_openstreetmap = label.as_ref().is_some_and(|label| label.openstreetmap);
        let ducts = label.as_ref().filter(|_| is_unedited).and_then(|label| ducts_of(path, label));
        let (made_with, figures) = label.map(|label| (label.made_with, label.figures)).unzip();
        let mut design = SavedDesign::drawn(path.display().to_string(), sites, cables, figures.filter(|_| is_unedited));
        if design.figures.cost.is_none() && is_unedited && !drawing.is_build_cost {
            design.figures.cost = design.cables.iter().map(|cable| cable.cost).sum::<Option<f64>>().map(hundredths);
        }
        if design.cables.iter().any(|cable| cable.demand.is_some()) {
            design.figures.demand.get_or_insert(design.cables.iter().filter_map(|cable| cable.demand).sum());
        }
        let is_silent = is_unedited || drawing.lengths.iter().all(Option::is_none);
        let why = if is_silent { "does not say what it costs" } else { "has been edited, so its cost is not known" };
        design.doubt = design.figures.cost.is_none().then(|| format!("{} {why}; a check prices it", design.name));
        Ok(SavedDesign { ducts, made_with, is_openstreetmap, source: Some(path.clone()), ..design })
    }
}

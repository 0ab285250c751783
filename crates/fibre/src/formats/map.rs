//! Sites and streets become an instance, from memory or from files.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::demands::read_demands;
use super::entries::marked_sites;
use super::limits::{ensure_money_fits, ensure_streets_cover};
use super::map_options::MapOptions;
use super::site_rows::identify;
use super::sites::SitesBuilder;
use super::sites_file::read_sites;
use super::streets::{StreetsBuilder, Ways, read_ways};
use crate::error::Error;
use crate::gis::is_from_openstreetmap;
use crate::model::{Constraints, Instance, Map};
use crate::setting::Setting;
use crate::source::Source;
use crate::streets::{Areas, Graph, Joined, Unjoined, join_sites};
use crate::table::{quoted, some_of, with_undecoded};

/// Builds a map in memory. Attributes mean what a file's columns would.
///
/// ```
/// use ringwright::fibre::{MapBuilder, MapOptions, Site};
///
/// let options = MapOptions::default();
/// let mut map = MapBuilder::new(&options);
/// map.add_site([0.0, 0.0], [("id", "exchange"), ("type", "hub")])?;
/// map.add_site([0.01, 0.0], [("id", "mast")])?;
/// map.add_street([[0.0, 0.0], [0.01, 0.0]], [("highway", "primary")])?;
/// assert_eq!(map.build("village")?.distance(Site(0), Site(1)), 1112);
/// # Ok::<(), ringwright::Error>(())
/// ```
pub struct MapBuilder<'o> {
    options: &'o MapOptions,
    sites: SitesBuilder,
    streets: StreetsBuilder<'o>,
}

impl<'o> MapBuilder<'o> {
    /// An empty map. The files and layers that the options name are not read.
    pub fn new(options: &'o MapOptions) -> MapBuilder<'o> {
        MapBuilder { options, sites: SitesBuilder::default(), streets: StreetsBuilder::new(options) }
    }

    /// Adds a site at `[longitude, latitude]`.
    ///
    /// # Errors
    /// If there are too many.
    pub fn add_site(
        &mut self,
        position: [f64; 2],
        attributes: impl IntoIterator<Item = (impl Into<String>, impl Into<Value>)>,
    ) -> Result<(), Error> {
        let place = format!("item {}", self.sites.table.rows.len() + 1);
        let attributes = attributes.into_iter().map(|(name, value)| (name.into(), value.into()));
        self.sites.push_named(place, Some(position), attributes).map_err(Error::Usage)
    }

    /// Adds a line to route along. Lines join where they share a position.
    ///
    /// # Errors
    /// If a position is not on the globe, its cost is no number, or there are too many segments.
    pub fn add_street(
        &mut self,
        line: impl IntoIterator<Item = [f64; 2]>,
        attributes: impl IntoIterator<Item = (impl Into<String>, impl Into<Value>)>,
    ) -> Result<(), Error> {
        let attributes = attributes.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        self.streets.add_street(vec![line.into_iter().collect()], &attributes).map_err(Error::Usage)
    }

    /// Adds a duct that exists already. It is joined to the lines within 10 m, and priced as if it had `duct=yes`.
    ///
    /// # Errors
    /// As for [`MapBuilder::add_street`].
    pub fn add_duct(
        &mut self,
        line: impl IntoIterator<Item = [f64; 2]>,
        attributes: impl IntoIterator<Item = (impl Into<String>, impl Into<Value>)>,
    ) -> Result<(), Error> {
        let attributes = attributes.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        self.streets.add_duct(vec![line.into_iter().collect()], attributes).map_err(Error::Usage)
    }

    /// Adds a polygon that may not be dug in: its outline, and then any holes.
    ///
    /// # Errors
    /// If a position is not on the globe, or the outline has fewer than three.
    pub fn add_area_to_avoid(
        &mut self,
        rings: impl IntoIterator<Item = impl IntoIterator<Item = [f64; 2]>>,
    ) -> Result<(), Error> {
        self.streets.add_area(rings.into_iter().map(Vec::from_iter).collect()).map_err(Error::Usage)
    }

    /// The instance, with what is doubtful in its `warnings`.
    ///
    /// # Errors
    /// If a site is unusable or there is no hub, and [`Error::NoDesign`] if no streets lead from a tower to a hub.
    pub fn build(mut self, name: impl Into<String>) -> Result<Instance, Error> {
        ensure_streets(self.options, self.streets.has_lines, self.streets.has_areas())?;
        self.sites.table.crs.clone_from(&self.options.crs);
        let mut warnings = Vec::new();
        identify(&mut self.sites, self.options, false, &mut warnings)?;
        let constraints = self.sites.interpret(self.options, &mut warnings)?;
        let streets = self.streets.has_lines.then(|| self.streets.finish(&mut warnings)).transpose()?;
        assemble(name.into(), self.sites, constraints, streets, self.options, warnings)
    }
}

pub(crate) fn read_map(path: &Path, name: String, options: &MapOptions) -> Result<Instance, Error> {
    ensure_streets(options, options.streets.is_some() || options.ducts.is_some(), options.avoid.is_some())?;
    let mut warnings = Vec::new();
    if path.ends_with("nodes.csv") && path.with_file_name("distances.csv").exists() {
        warnings.push("nodes.csv is read as a sites file; to use distances.csv, name their folder".into());
    }
    let mut sites =
        read_sites(&path.into(), options, &mut warnings).map_err(|error| with_undecoded(error, &warnings))?;
    let constraints = sites.interpret(options, &mut warnings).map_err(Error::from_file(path));
    let constraints = constraints.map_err(|error| with_undecoded(error, &warnings))?;
    let streets = read_ways(options, &mut warnings)?;
    let mut instance =
        assemble(name, sites, constraints, streets, options, warnings).map_err(Error::from_file(path))?;
    instance.sources.extend([path.into()].into_iter().chain(options.streets.iter().map(Source::from)));
    instance.sources.extend(options.ducts.iter().chain(&options.avoid).chain(&options.hub_file).map(Source::from));
    Ok(instance)
}

fn ensure_streets(options: &MapOptions, has_streets: bool, has_areas: bool) -> Result<(), Error> {
    if !has_streets && (has_areas || options.snap.is_some()) {
        let setting = if has_areas { Setting::Avoid } else { Setting::Snap };
        return Err(Error::Usage(format!("{setting} applies to streets; add {:#}", Setting::Streets)));
    }
    if !has_streets && (!options.costs.is_empty() || options.cost_column.is_some()) {
        return Err(Error::Usage(format!("costs per metre apply to streets; add {:#}", Setting::Streets)));
    }
    if !has_streets && options.prices.is_some() {
        let (prices, limit, streets) = (Setting::Prices, Setting::MaxOutage, Setting::Streets);
        return Err(Error::Usage(format!(
            "build cost needs streets; add {streets:#}, or leave out {prices} and {limit}"
        )));
    }
    Ok(())
}

fn assemble(
    name: String,
    mut sites: SitesBuilder,
    constraints: Constraints,
    streets: Option<Ways>,
    options: &MapOptions,
    mut warnings: Vec<String>,
) -> Result<Instance, Error> {
    let demands = read_demands(&mut sites, &mut warnings)?;
    let twice = marked_sites(&sites.table, options, &mut warnings)?;
    let is_openstreetmap = streets.as_ref().is_some_and(|ways| ways.is_openstreetmap)
        || sites.table.columns.iter().any(|column| is_from_openstreetmap(column));
    let (graph, areas) = match streets {
        Some(ways) => {
            join(&name, &sites, &twice, ways, options, &mut warnings).map(|(graph, areas)| (Some(graph), areas))?
        }
        None => sites.find_strays(&mut warnings).map(|()| (None, None))?,
    };
    let mut instance = Instance::on_map(
        name,
        Map {
            prices: options.prices.clone(),
            avoid: areas.map(Arc::new),
            snap: options.snap,
            ..Map::new(sites.table, graph)
        },
    );
    (instance.constraints, instance.warnings) = (constraints, warnings);
    demands.map_or(Ok(()), |demands| instance.set_demands(demands))?;
    instance.is_openstreetmap = is_openstreetmap;
    let column = options.cost_column.iter().map(|column| format!("the column {column}"));
    instance.cost_rules = options.costs.iter().map(ToString::to_string).chain(column).collect();
    instance.sources.extend(options.prices.as_ref().and_then(|prices| prices.source.as_ref().map(Source::from)));
    ensure_money_fits(&instance)?;
    Ok(instance)
}

fn join(
    name: &str,
    sites: &SitesBuilder,
    twice: &[usize],
    Ways { streets, areas, near_misses, .. }: Ways,
    options: &MapOptions,
    warnings: &mut Vec<String>,
) -> Result<(Graph, Option<Areas>), Error> {
    let table = &sites.table;
    ensure_streets_cover(&table.positions, &streets.vertices)?;
    let joined = join_sites(streets, &table.positions, &table.hub_flags(), twice, options.max_join, areas.as_ref());
    let Joined { graph, moved, far, digging } = joined.map_err(|fault| match fault {
        Unjoined::Swapped(swapped) => sites.swap_error(&swapped),
        Unjoined::Stranded(stranded) => {
            let reason = format!(
                "no hub is in the part of the streets beside {}; add a hub or the missing street, or allow a longer \
                 drop with {}{}{}",
                table.list(stranded),
                Setting::MaxJoin,
                if areas.is_some() { "; the streets end at the areas to avoid" } else { "" },
                near_misses.map(|misses| format!("; {misses}")).unwrap_or_default()
            );
            Error::NoDesign { name: name.into(), reason, is_proven: true }
        }
        Unjoined::OneEntry(sites) => {
            let reason = format!("the streets have no place for a second entry to {}; add a street", table.list(sites));
            Error::NoDesign { name: name.into(), reason, is_proven: true }
        }
        Unjoined::Barred(barred) => {
            let (barred, setting) = (table.list(barred), Setting::MaxJoin);
            let reason = format!("only forbidden streets reach {barred}; allow one, or a longer drop with {setting}");
            Error::NoDesign { name: name.into(), reason, is_proven: true }
        }
    })?;
    if let Some([a, b]) = graph.too_far_apart().map(|pair| pair.map(|site| quoted(&table.ids[site as usize]))) {
        return Err(Error::Usage(format!(
            "the route from {a} to {b} is past the limit of 5,000 km or a cost of 300 million; check their \
             coordinates, split the map, or lower the costs per metre"
        )));
    }
    let is_inside = |site: usize| areas.as_ref().is_some_and(|areas| areas.contains(table.positions[site]));
    let dug: FxHashMap<usize, f64> = digging.iter().copied().collect();
    let inside =
        (0..table.ids.len()).filter(|&site| is_inside(site)).map(|site| (site, dug.get(&site).map_or(0.0, |dug| *dug)));
    let crossing = digging.iter().copied().filter(|digging| !is_inside(digging.0));
    for (finding, drops) in [
        ("inside an area to avoid, and joined by a straight drop that digs this far in it", inside.collect()),
        ("with no straight drop round an area to avoid, so joined by one that digs this far in it", crossing.collect()),
        ("beside an isolated path with no hub, so joined to the streets that reach one", moved),
        ("far from any street, and joined by a straight drop", far),
    ] {
        let named = drops.iter().map(|&(site, metres)| format!("{} ({metres:.0} m)", table.ids[site]));
        warnings.extend((!drops.is_empty()).then(|| format!("{finding}: {}", some_of(named))));
    }
    Ok((graph, areas))
}

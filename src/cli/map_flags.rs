//! The flags that say how to read a map's sites and streets.

use std::path::PathBuf;

use crate::Encoding;
use crate::fibre::{self, CostRule, MapOptions};

use super::flags::{FIRST_RUN, parse_metres};

const STREETS: &str = "Where cables may go";
const SITES: &str = "Reading the sites";
const LAYERS: &str = "Files with several layers";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("lines").multiple(true))]
pub struct MapFlags {
    /// Route along these lines: GeoJSON, GeoPackage, Shapefile, KML or OpenStreetMap PBF [default: great circles]
    #[arg(long, value_name = "FILE", group = "lines", help_heading = FIRST_RUN)]
    streets: Option<PathBuf>,
    /// Sites that are hubs, by id, besides those of a hub's type
    #[arg(long, value_name = "ID,...", value_delimiter = ',', help_heading = FIRST_RUN)]
    hub: Vec<String>,
    /// The system of coordinates that declare none, such as EPSG:27700 [default: longitude and latitude]
    #[arg(long, value_name = "EPSG:N", help_heading = FIRST_RUN)]
    crs: Option<fibre::Crs>,
    /// Ducts that exist already: joined to the streets within 10 m, and priced as duct=yes or else free to use
    #[arg(long, value_name = "FILE", group = "lines", help_heading = STREETS)]
    ducts: Option<PathBuf>,
    /// Polygons that may not be dug in; existing ducts may pass through
    #[arg(long, value_name = "FILE", requires = "lines", help_heading = STREETS)]
    avoid: Option<PathBuf>,
    /// Join line ends to lines that are this near, as in 2m
    #[arg(long, value_name = "DISTANCE", value_parser = parse_metres, requires = "lines", help_heading = STREETS)]
    snap: Option<f64>,
    /// What a metre of some streets costs, as in duct=yes:0.2 or highway=motorway:forbidden; the first that fits applies
    #[arg(long, value_name = "ATTRIBUTE=VALUE:COST", requires = "lines", help_heading = STREETS)]
    cost: Vec<CostRule>,
    /// The streets' attribute that holds the cost per metre, where no --cost fits [default: each metre costs 1]
    #[arg(long, value_name = "NAME", requires = "lines", help_heading = STREETS)]
    cost_column: Option<String>,
    /// How much farther a site beside streets that reach no hub may be joined to streets that do [default: 1km]
    #[arg(long, value_name = "METRES", value_parser = parse_metres, requires = "lines", help_heading = STREETS)]
    max_join: Option<f64>,
    /// A type that means a hub [default: hub, exchange, distribution, pop, depot and central office]
    #[arg(long, value_name = "TYPE", help_heading = SITES)]
    hub_type: Vec<String>,
    /// A second sites file, in which every site is a hub
    #[arg(long, value_name = "FILE", help_heading = SITES)]
    hub_file: Option<PathBuf>,
    /// The column of ids, by name or by number from 1, as are the next three [default: id, site_id, code, ref or name]
    #[arg(long, value_name = "NAME", help_heading = SITES)]
    id_column: Option<String>,
    /// The column that tells hubs from towers [default: type, kind, role or category]
    #[arg(long, value_name = "NAME", help_heading = SITES)]
    type_column: Option<String>,
    /// The column of longitudes or eastings [default: lon, longitude, lng, x or easting]
    #[arg(long, value_name = "NAME", help_heading = SITES)]
    lon_column: Option<String>,
    /// The column of latitudes or northings [default: lat, latitude, y or northing]
    #[arg(long, value_name = "NAME", help_heading = SITES)]
    lat_column: Option<String>,
    /// The column of demands: the places that each tower takes on its loop or chain, 1 if blank [default: 1 each]
    #[arg(long, value_name = "NAME", help_heading = SITES)]
    pub demand_column: Option<String>,
    /// Leave out the sites that have no position, with a warning
    #[arg(long, help_heading = SITES)]
    skip_unplaced: bool,
    /// The encoding of tables and Shapefiles that state none, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", help_heading = SITES)]
    encoding: Option<Encoding>,
    /// The layer of a GeoPackage or ZIP, the folder of a KML file, or the sheet of a workbook, that holds the sites
    #[arg(long, value_name = "NAME", help_heading = LAYERS)]
    sites_layer: Option<String>,
    /// The layer or sheet of --hub-file that holds the hubs
    #[arg(long, value_name = "NAME", requires = "hub_file", help_heading = LAYERS)]
    hub_layer: Option<String>,
    /// The layer of a GeoPackage or ZIP, or the folder of a KML file, that holds the streets
    #[arg(long, value_name = "NAME", requires = "streets", help_heading = LAYERS)]
    streets_layer: Option<String>,
    /// The layer of a GeoPackage or ZIP, or the folder of a KML file, that holds the existing ducts
    #[arg(long, value_name = "NAME", requires = "ducts", help_heading = LAYERS)]
    ducts_layer: Option<String>,
    /// The layer of a GeoPackage or ZIP, or the folder of a KML file, that holds the areas to avoid
    #[arg(long, value_name = "NAME", requires = "avoid", help_heading = LAYERS)]
    avoid_layer: Option<String>,
}

impl MapFlags {
    pub fn options(&self) -> MapOptions {
        let mut options = MapOptions::default();
        options.streets = self.streets.clone();
        options.ducts = self.ducts.clone();
        options.ducts_layer = self.ducts_layer.clone();
        options.avoid = self.avoid.clone();
        options.avoid_layer = self.avoid_layer.clone();
        options.snap = self.snap;
        options.costs = self.cost.clone();
        options.cost_column = self.cost_column.clone();
        options.max_join = self.max_join.unwrap_or(options.max_join);
        options.id_column = self.id_column.clone();
        options.type_column = self.type_column.clone();
        options.lon_column = self.lon_column.clone();
        options.lat_column = self.lat_column.clone();
        options.demand_column = self.demand_column.clone();
        options.crs = self.crs.clone();
        options.hub_types = self.hub_type.clone();
        options.hubs = self.hub.clone();
        options.hub_file = self.hub_file.clone();
        options.hub_layer = self.hub_layer.clone();
        options.skip_unplaced = self.skip_unplaced;
        options.encoding = self.encoding;
        options.sites_layer = self.sites_layer.clone();
        options.streets_layer = self.streets_layer.clone();
        options
    }
}

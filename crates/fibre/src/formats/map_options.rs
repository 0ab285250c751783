//! How sites and streets are read.

use std::path::PathBuf;

use super::cost_rule::CostRule;
use crate::gis::{Assumed, Crs};
use crate::model::Prices;
use crate::setting::Setting;
use crate::table::{Decoding, Encoding};

/// How to read a sites file. A column that is not named here is looked for under its usual names. A column of a
/// table may also be given by its number, from 1.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapOptions {
    /// Streets or ducts to route along, as GeoJSON, GeoPackage, Shapefile, KML or OpenStreetMap PBF. Without them,
    /// cables follow great circles.
    pub streets: Option<PathBuf>,
    /// Costs per metre by attribute. The first rule that fits a line applies.
    pub costs: Vec<CostRule>,
    /// An attribute of the streets that holds the cost per metre, where no rule fits.
    pub cost_column: Option<String>,
    /// The column of site ids.
    pub id_column: Option<String>,
    /// The column that tells hubs from towers.
    pub type_column: Option<String>,
    /// The column of [demands](crate::Instance::demand): whole numbers, and 1 where a cell is blank. No column
    /// has this meaning unless it is named.
    pub demand_column: Option<String>,
    /// The column of longitudes.
    pub lon_column: Option<String>,
    /// The column of latitudes.
    pub lat_column: Option<String>,
    /// The system of tables and layers that declare none. A map that is built in memory takes longitude and latitude,
    /// and gives its results in this system too.
    pub crs: Option<Crs>,
    /// The types that mean a hub, in place of the usual ones.
    pub hub_types: Vec<String>,
    /// The ids of sites that are hubs, whatever their type.
    pub hubs: Vec<String>,
    /// A second sites file, in which every site is a hub.
    pub hub_file: Option<PathBuf>,
    /// The layer or sheet of that file.
    pub hub_layer: Option<String>,
    /// Whether sites without a position are left out with a warning, and not refused.
    pub skip_unplaced: bool,
    /// The encoding of tables and Shapefiles that state none; UTF-8 by default.
    pub encoding: Option<Encoding>,
    /// The layer of a GeoPackage or ZIP, the folder of a KML file, or the sheet of a workbook, that holds the sites.
    pub sites_layer: Option<String>,
    /// The layer of a GeoPackage or ZIP, or the folder of a KML file, that holds the streets.
    pub streets_layer: Option<String>,
    /// Ducts that exist already. They are joined to the streets within 10 m, and priced as lines with `duct=yes`.
    pub ducts: Option<PathBuf>,
    /// The layer of a GeoPackage that holds the ducts.
    pub ducts_layer: Option<String>,
    /// Polygons that may not be dug in.
    pub avoid: Option<PathBuf>,
    /// The layer of a GeoPackage that holds those polygons.
    pub avoid_layer: Option<String>,
    /// Line ends within this many metres of another line are joined to it; at most 100.
    pub snap: Option<f64>,
    /// How many metres a site beside streets that reach no hub may be from streets that do; 1,000 by default.
    pub max_join: f64,
    /// With a price book, the objective is build cost and the route of each cable is part of the design.
    pub prices: Option<Prices>,
    /// Under the build objective, the ids of sites that get two drops, besides those with yes in a column `two_entries`.
    pub two_entries: Vec<String>,
    /// For a contest folder or a VRPLIB or TSPLIB file: multiplies each distance before it is rounded to a whole number,
    /// in place of the file's own factor. See [`Instance::scale`](crate::Instance::scale).
    pub scale: Option<f64>,
}

impl MapOptions {
    pub(crate) fn assumed(&self) -> Assumed<'_> {
        Assumed { crs: self.crs.as_ref(), encoding: self.encoding }
    }

    pub(crate) fn decoding(&self) -> Decoding {
        Decoding(self.encoding, Setting::Encoding)
    }
}

impl Default for MapOptions {
    fn default() -> MapOptions {
        MapOptions {
            streets: None,
            costs: Vec::new(),
            cost_column: None,
            id_column: None,
            type_column: None,
            demand_column: None,
            lon_column: None,
            lat_column: None,
            crs: None,
            hub_types: Vec::new(),
            hubs: Vec::new(),
            hub_file: None,
            hub_layer: None,
            skip_unplaced: false,
            encoding: None,
            sites_layer: None,
            streets_layer: None,
            ducts: None,
            ducts_layer: None,
            avoid: None,
            avoid_layer: None,
            snap: None,
            max_join: 1000.0,
            prices: None,
            two_entries: Vec::new(),
            scale: None,
        }
    }
}

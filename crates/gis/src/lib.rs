//! Map layers in and out, and positions on the Earth.

#[cfg(feature = "map-formats")]
mod code_page;
mod crs;
mod crs_text;
#[cfg(feature = "map-formats")]
mod database;
mod datum;
#[cfg(feature = "map-formats")]
mod dbf;
mod feature;
mod foreign;
mod geojson;
#[cfg(feature = "map-formats")]
mod geopackage;
mod html_table;
mod kml;
mod layer;
mod metadata;
mod ofds;
#[cfg(feature = "map-formats")]
mod openstreetmap;
mod osm_text;
mod osm_way;
#[cfg(feature = "map-formats")]
mod pbf;
mod placer;
mod read;
mod register;
#[cfg(feature = "map-formats")]
mod shapefile;
mod sphere;
#[cfg(feature = "map-formats")]
mod style;
mod trust;
#[cfg(feature = "map-formats")]
mod wkb;
mod wkt;

use ringwright_base::{error, setting, source, table};

pub use crs::Crs;
pub use feature::{Assumed, Feature, INVENTED, Wanted, is_from_openstreetmap};
pub use foreign::refuse_foreign;
pub use geojson::geojson_text;
#[cfg(feature = "map-formats")]
pub use geopackage::geopackage_bytes;
pub use layer::Layer;
pub use metadata::{geojson_with_metadata, read_metadata};
pub use read::{has_more_features_than, is_layer, read_layer, read_layer_with};
pub use sphere::{Extent, Point, Position, REPROJECT, centre, in_space, is_on_globe, length_of, metres, on_globe};
#[cfg(feature = "map-formats")]
pub use style::{Labels, Rule, Style, Symbol};
pub use trust::{TRUST_POSITIONS, Trust};
pub use wkt::{find_wkt_column, parse_wkt, wkt_system};

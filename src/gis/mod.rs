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
mod geojson;
#[cfg(feature = "map-formats")]
mod geopackage;
mod kml;
mod layer;
mod metadata;
mod ofds;
#[cfg(feature = "map-formats")]
mod openstreetmap;
mod placer;
mod read;
#[cfg(feature = "map-formats")]
mod shapefile;
mod sphere;
#[cfg(feature = "map-formats")]
mod wkb;
mod wkt;

pub use crs::Crs;
pub(crate) use feature::{Assumed, Feature, INVENTED, Wanted, is_from_openstreetmap};
pub(crate) use geojson::geojson_text;
#[cfg(feature = "map-formats")]
pub(crate) use geopackage::geopackage_bytes;
pub(crate) use layer::Layer;
pub(crate) use metadata::{geojson_with_metadata, read_metadata};
pub(crate) use read::{ending, has_more_features_than, is_layer, read_layer, read_layer_with};
pub(crate) use sphere::{Extent, Point, Position, REPROJECT, centre, in_space, is_on_globe, metres, on_globe};
pub(crate) use wkt::{find_wkt_column, parse_wkt, wkt_system};

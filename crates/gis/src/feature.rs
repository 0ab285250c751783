//! One feature of a layer that is being read.

use geo_types::Geometry;
use indexmap::IndexMap;
use serde_json::Value;

use super::crs::Crs;
use super::trust::Trust;
use crate::setting::Setting;
use crate::table::Encoding;

pub struct Feature {
    /// From 1, in the file's order.
    pub number: usize,
    pub geometry: Option<Geometry>,
    pub properties: IndexMap<String, Value>,
}

/// The attribute and value that mark generated streets. They have a `highway` too, and owe OpenStreetMap nothing.
pub const INVENTED: (&str, &str) = ("source", "ringwright");

/// Whether an attribute's name is one that OpenStreetMap or its export tools give.
pub fn is_from_openstreetmap(attribute: &str) -> bool {
    ["highway", "osm_id", "osm_way_id", "osmid", "@id"].iter().any(|known| known.eq_ignore_ascii_case(attribute))
}

/// Which layer of a file with several is meant.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    /// Without one, the only layer of the right shape.
    pub name: Option<&'a str>,
    pub has_lines: bool,
    /// What gives the name.
    pub setting: Setting,
}

impl Wanted<'_> {
    /// As opposed to lines, or areas.
    pub(super) fn is_for_sites(&self) -> bool {
        !self.has_lines && matches!(self.setting, Setting::SitesLayer | Setting::HubLayer)
    }

    /// The place of the wanted one among layers, each with its name and its type of geometry as in a GeoPackage.
    #[cfg(feature = "map-formats")]
    pub(super) fn choose(&self, layers: &[(&str, &str)]) -> Result<usize, String> {
        // A design's other points only mark places along its cables.
        let is_design = ["cables", "sites"].iter().all(|name| layers.iter().any(|layer| layer.0 == *name));
        // The lowest rank wins, if one layer has it.
        let rank = |&(layer, kind): &(&str, &str)| {
            let is_area = kind.contains("POLYGON") || kind.contains("SURFACE");
            let is_line = !is_area && (kind.contains("LINE") || kind.contains("CURVE"));
            match self.name {
                Some(name) => layer.eq_ignore_ascii_case(name).then_some(0),
                None if is_design && ["digs", "crossings", "joints"].contains(&layer) => None,
                None if kind == "GEOMETRY" => Some(0),
                None if kind == "GEOMETRYCOLLECTION" => Some(1),
                None if self.has_lines => is_line.then_some(0),
                None => (is_area || (self.is_for_sites() && !is_line)).then_some(0),
            }
        };
        let best = layers.iter().filter_map(rank).min();
        match (0..layers.len()).filter(|&layer| best.is_some() && rank(&layers[layer]) == best).collect::<Vec<_>>()[..]
        {
            [layer] => Ok(layer),
            // The caller can say what is wrong with its shapes.
            [] if layers.len() == 1 && self.name.is_none() => Ok(0),
            _ => {
                let names: Vec<&str> = layers.iter().map(|layer| layer.0).collect();
                Err(format!("choose a layer with {}; the file has: {}", self.setting, names.join(", ")))
            }
        }
    }
}

/// What holds for a file that does not say.
#[derive(Clone, Copy, Default)]
pub struct Assumed<'a> {
    pub crs: Option<&'a Crs>,
    pub encoding: Option<Encoding>,
    pub trust: Trust,
}

pub type Visit<'a> = &'a mut dyn FnMut(Feature) -> Result<(), String>;

pub type Fault = Box<dyn std::error::Error>;

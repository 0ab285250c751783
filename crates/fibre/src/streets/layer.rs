//! Streets as a file has them, with their ids and attributes, and before any price or rule is applied.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::Value;

use crate::anytime::mix;
use crate::gis::{Position, REPROJECT, is_on_globe};
use crate::table::{cell_text, folded, identifier, is_missing};

pub(crate) const MAX_SEGMENTS: usize = 100_000_000;
/// The attributes that hold a street's id, in order of trust. A GeoPackage's `fid` is missing, since each export
/// numbers those anew.
const ID_ATTRIBUTES: [&str; 4] = ["osm_id", "osmid", "@id", "id"];
/// The attributes that hold its name, likewise. A road that has none may have a number.
const NAME_ATTRIBUTES: [&str; 8] = ["name", "street_name", "street", "road_name", "fullname", "nom", "nombre", "ref"];

/// A street's place in its [`StreetTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Street(u32);

/// Each street's attributes. A map has few different ones, so each name with its value is held once.
#[derive(Default)]
pub(crate) struct StreetTable {
    tags: IndexSet<(String, Value), FxBuildHasher>,
    /// The tags of all streets in turn.
    tagged: Vec<u32>,
    entries: Vec<Entry>,
    /// Under the build objective: the main roads, railways and water, whether or not they may be dug.
    pub landmarks: Vec<Landmark>,
    /// Likewise, the lines that are bridges or tunnels.
    pub structures: FxHashMap<Street, CrossingKind>,
}

/// What a trench needs somebody's consent to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum CrossingKind {
    Bridge,
    Tunnel,
    MainRoad,
    Railway,
    Water,
}

impl CrossingKind {
    pub fn word(self) -> &'static str {
        match self {
            CrossingKind::Bridge => "bridge",
            CrossingKind::Tunnel => "tunnel",
            CrossingKind::MainRoad => "main road",
            CrossingKind::Railway => "railway",
            CrossingKind::Water => "water",
        }
    }
}

/// A line whose crossings are scheduled.
pub(crate) struct Landmark {
    pub street: Street,
    pub kind: CrossingKind,
    pub line: Vec<Position>,
}

struct Entry {
    tags: Range<usize>,
    /// Of its vertices to a ten-millionth of a degree, in any order.
    shape_hash: u64,
}

/// The attributes of one street.
#[derive(Clone, Copy)]
pub(crate) struct Attributes<'t> {
    table: &'t StreetTable,
    tags: &'t [u32],
}

/// One feature of a layer.
pub(crate) struct Shape {
    pub street: Street,
    /// As messages count the features.
    pub feature: usize,
    pub lines: Vec<Vec<Position>>,
}

#[derive(Default)]
pub(crate) struct StreetLayer {
    pub table: StreetTable,
    pub shapes: Vec<Shape>,
    segments: usize,
}

impl StreetLayer {
    pub fn add(
        &mut self,
        feature: usize,
        lines: Vec<Vec<Position>>,
        attributes: IndexMap<String, Value>,
    ) -> Result<(), String> {
        self.segments += lines.iter().map(|line| line.len().saturating_sub(1)).sum::<usize>();
        if self.segments > MAX_SEGMENTS {
            return Err(format!("there are more segments than the limit of {MAX_SEGMENTS}"));
        }
        let mut shape_hash = 0_u64;
        for &position @ [lon, lat] in lines.iter().flatten() {
            if !is_on_globe(position) {
                return Err(format!("the coordinates are {lon}, {lat}: {REPROJECT}"));
            }
            let [x, y] = position.map(|degrees| (degrees * 1e7).round() as i64 as u64);
            shape_hash = shape_hash.wrapping_add(mix(mix(x) ^ y));
        }
        let table = &mut self.table;
        let (street, start) = (Street(table.entries.len() as u32), table.tagged.len());
        for tag in attributes {
            table.tagged.push(table.tags.insert_full(tag).0 as u32);
        }
        table.entries.push(Entry { tags: start..table.tagged.len(), shape_hash });
        self.shapes.push(Shape { street, feature, lines });
        Ok(())
    }
}

impl StreetTable {
    pub fn attributes(&self, street: Street) -> Attributes<'_> {
        Attributes { table: self, tags: &self.tagged[self.entries[street.0 as usize].tags.clone()] }
    }

    /// The street's own id or, without one, a hash of its shape. Neither depends on the other streets, their order or
    /// any price.
    pub fn id(&self, street: Street) -> String {
        let attributes = self.attributes(street);
        let own = ID_ATTRIBUTES.iter().filter_map(|name| attributes.get(name)).map(cell_text).find(|id| !id.is_empty());
        own.unwrap_or_else(|| format!("line-{:012x}", self.entries[street.0 as usize].shape_hash >> 16))
    }

    /// The first of these attributes that is filled in.
    fn text(&self, street: Street, names: &[&str]) -> Option<String> {
        let attributes = self.attributes(street);
        let text = |value: &Value| match value {
            Value::Array(items) => items.iter().map(cell_text).collect::<Vec<_>>().join("; "),
            _ => cell_text(value),
        };
        names.iter().filter_map(|name| attributes.get(name)).map(text).find(|text| !is_missing(text))
    }

    /// The streets that have this name or this id, ascending. An id may have `way/` before it or not.
    pub fn called(&self, word: &str) -> Vec<Street> {
        let plain = |text: &str| folded(identifier(text.trim().trim_start_matches("way/")));
        let (word, all) = (plain(word), (0..self.entries.len() as u32).map(Street));
        let has_name = |street| {
            self.name(street)
                .is_some_and(|name| plain(&name) == word || name.split(';').any(|part| plain(part) == word))
        };
        all.filter(|&street| has_name(street) || plain(&self.id(street)) == word).collect()
    }

    /// The name that is spelt most like a word, if any is close.
    pub fn likely_name(&self, word: &str) -> Option<String> {
        let names = (0..self.entries.len() as u32).filter_map(|street| self.name(Street(street)));
        let likeness = |name: String| (strsim::normalized_damerau_levenshtein(&folded(&name), &folded(word)), name);
        names.map(likeness).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 >= 0.6).map(|best| best.1)
    }

    pub fn name(&self, street: Street) -> Option<String> {
        self.text(street, &NAME_ATTRIBUTES)
    }

    /// What to call a street in a schedule: its name or, in brackets, what it is.
    pub fn label(&self, street: Option<Street>) -> String {
        let Some(street) = street else { return "(off the streets)".into() };
        let unnamed = || self.text(street, &["highway"]).map_or("(unnamed)".into(), |kind| format!("(unnamed {kind})"));
        self.name(street).unwrap_or_else(unnamed)
    }

    pub fn structure(&self, street: Street) -> Option<CrossingKind> {
        self.structures.get(&street).copied()
    }

    /// The name of the bridge or tunnel itself.
    pub fn structure_name(&self, street: Street) -> Option<String> {
        self.text(street, &["bridge:name", "tunnel:name"])
    }
}

impl<'t> Attributes<'t> {
    pub fn iter(self) -> impl Iterator<Item = &'t (String, Value)> {
        self.tags.iter().map(move |&tag| &self.table.tags[tag as usize])
    }

    /// By its name, in any letter case.
    pub fn get(self, name: &str) -> Option<&'t Value> {
        self.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

//! The cables and sites of a design that stands alone, without its instance.

use crate::gis::Position;

#[derive(Clone, Debug)]
pub(crate) struct SavedCable {
    pub is_loop: bool,
    /// Indices into the design's sites: the hub or the anchor, and then the towers.
    pub sites: Vec<usize>,
    /// It has two positions or more.
    pub line: Vec<Position>,
}

#[derive(Clone, Debug)]
pub(crate) struct SavedSite {
    pub id: String,
    /// Empty if it has none besides its id.
    pub name: String,
    pub is_hub: bool,
    pub position: Position,
}

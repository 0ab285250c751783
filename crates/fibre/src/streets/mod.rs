//! The street graph and its shortest paths. It reads no file.

mod areas;
mod distances;
mod entries;
mod existing;
mod extent;
mod graph;
mod hierarchy;
mod layer;
mod loose_ends;
mod mesh;
mod obstacles;
mod overlay;
mod segments;
mod shortest_paths;
mod snap;
mod twins;
mod upward;

pub(crate) use areas::Areas;
pub(crate) use distances::Distances;
pub(crate) use extent::estimate_positions;
pub(crate) use graph::{Duct, Exit, Graph, NO_ROUTE, Weight};
pub(crate) use layer::{Attributes, CrossingKind, Landmark, Shape, Street, StreetLayer, StreetTable};
pub(crate) use loose_ends::{MAX_SNAP, NEAR_MISS, NearMiss};
pub(crate) use mesh::{Mesh, NearestPoint, SAME_POINT, dot, minus};
pub(crate) use obstacles::{Level, Obstacles};
pub(crate) use overlay::overlay;
pub(crate) use segments::{Class, Joiner, Rate, Streets, grid_point};
pub(crate) use snap::{Joined, Need, Unjoined, join_sites};
pub(crate) use twins::merge_twins;

//! Streets, existing ducts and areas to avoid become one set of segments.

use super::areas::Areas;
use super::loose_ends::NearMiss;
use super::mesh::Mesh;
use super::obstacles::Obstacles;
use super::segments::Streets;

/// Ends within `snap` metres of a line are joined to it. The areas come last, so that no gap in them is joined again.
pub(crate) fn overlay(
    streets: Streets,
    ducts: Option<Streets>,
    areas: Option<&Areas>,
    obstacles: &Obstacles,
    snap: Option<f64>,
) -> (Streets, Vec<NearMiss>) {
    let mut mesh = Mesh::new(streets);
    ducts.into_iter().for_each(|ducts| mesh.lay_existing(ducts, obstacles));
    let misses = mesh.join_loose_ends(snap, obstacles);
    let mut streets = mesh.finish();
    areas.into_iter().for_each(|areas| areas.cut(&mut streets));
    (streets, misses)
}

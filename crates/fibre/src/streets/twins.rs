//! A road that is drawn twice, with other vertices, becomes one road.

use super::mesh::{Arc, Mesh, SAME_POINT};
use super::obstacles::Obstacles;
use super::segments::Streets;
use crate::gis::metres;

/// Lines this many metres apart are one. More would join a street to a tunnel below it that has no tag to say so, and
/// bend lines off what the planner drew. One dig breaks both of any that are farther apart, so neither is dug in vain.
const SAME_ROAD: f64 = 0.05;
/// The cosine of 10°. Lines at a wider angle only meet.
const PARALLEL: f64 = 0.985;
/// How many of the segments nearest to a vertex are tried, which bounds the work in a tangle.
const TRIED: usize = 32;

/// Whether a vertex lies `within` so many metres of an arc, and a segment from it runs along that arc on the same level.
fn doubles(mesh: &Mesh, obstacles: &Obstacles, vertex: u32, arc: &Arc, within: f64) -> bool {
    let point = mesh.point(vertex);
    let foot = arc.nearest(point);
    let runs_along = |&segment: &usize| {
        let own = mesh.arc(segment);
        // Where the two part, or one of them ends.
        let last = arc.nearest(mesh.point(mesh.ends(segment)[0] ^ mesh.ends(segment)[1] ^ vertex));
        obstacles.level_in(mesh, segment) == obstacles.level_in(mesh, arc.segment)
            && arc.alignment(own.ends) >= PARALLEL
            && metres(foot, last) >= SAME_POINT
            && metres(own.nearest(last), last) <= within
            && metres(own.nearest(last), point) >= SAME_POINT
    };
    metres(foot, point) <= within && mesh.touching[vertex as usize].iter().any(runs_along)
}

/// The segments that a vertex doubles, nearest first.
fn doubled(mesh: &Mesh, obstacles: &Obstacles, vertex: u32, within: f64) -> Vec<usize> {
    let near = mesh.near(mesh.point(vertex)).take(TRIED).take_while(|spot| spot.gap <= within);
    let others = near.map(|spot| spot.segment).filter(|&segment| !mesh.ends(segment).contains(&vertex));
    others.filter(|&segment| doubles(mesh, obstacles, vertex, &mesh.arc(segment), within)).collect()
}

/// The earlier line keeps its shape. Both then have the same vertices, so their segments are one.
pub(crate) fn merge_twins(streets: Streets, obstacles: &Obstacles) -> Streets {
    let mut mesh = Mesh::new(streets);
    let all = (0..mesh.points.len() as u32).collect();
    let (mut vertices, segments) =
        mesh.suspects(all, SAME_ROAD, |vertex, arc| doubles(&mesh, obstacles, vertex, arc, SAME_ROAD));
    mesh.index(segments);
    for vertex in &mut vertices {
        let street = |segment: usize| mesh.streets.segments[segment].street;
        let runs_along = |other: usize, own: usize| mesh.arc(other).alignment(mesh.arc(own).ends) >= PARALLEL;
        let is_earlier = |&other: &usize| {
            mesh.touching[*vertex as usize].iter().all(|&own| street(other) < street(own) || !runs_along(other, own))
        };
        if let Some(earlier) = doubled(&mesh, obstacles, *vertex, SAME_ROAD).into_iter().find(is_earlier) {
            let onto = mesh.cut(earlier, mesh.arc(earlier).nearest(mesh.point(*vertex)));
            mesh.merge(*vertex, onto);
            mesh.streets.line_ends.push(onto);
            *vertex = onto;
        }
    }
    for vertex in vertices {
        // The later line may have moved away by as much.
        for segment in doubled(&mesh, obstacles, vertex, 2.0 * SAME_ROAD) {
            let arc = mesh.arc(segment);
            if !arc.ends.contains(&arc.nearest(mesh.point(vertex))) {
                mesh.split(segment, vertex);
            }
        }
    }
    mesh.finish()
}

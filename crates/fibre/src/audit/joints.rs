//! Joins the lines to each other and the sites to the lines near them, and finds the lines that lead to no hub.

use petgraph::unionfind::UnionFind;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::gis::{Point, in_space, metres};
use crate::problem::{Map, Problem, Site};
use crate::streets::{Class, Mesh, NEAR_MISS, NearestPoint, Rate, SAME_POINT, Streets};

/// A line that ends at most this many metres farther from a site than its nearest line, ends at that site. Cables are
/// drawn to a building's wall as often as to its point.
const SAME_BUILDING: f64 = 10.0;
/// An end that was drawn on a line misses it by at most this many metres, through rounding.
const ON_LINE: f64 = 0.05;
/// How many of the segments nearest to an end are tried, which bounds the work in a tangle.
const TRIED: usize = 256;

/// The lines with the drops to their sites.
pub(super) struct Joints {
    /// It finds only the segments that lead to a hub.
    pub mesh: Mesh,
    /// Per site, its vertex. That of a site which no line reaches has no segment.
    pub doors: Vec<u32>,
    /// Per site, the metres to the nearest line.
    pub gaps: Vec<f64>,
    /// Per vertex, whether any way leads from it to a hub.
    pub is_fed: Vec<bool>,
}

/// The vertex at a point that lies on an indexed segment, whichever part of that it has come to be in.
pub(super) fn vertex_at(mesh: &mut Mesh, point: Point) -> u32 {
    let spot = mesh.near(point).next().expect("the point is on a segment");
    mesh.cut(spot.segment, spot.point)
}

/// Joins each end of a line to the nearest other line within `snap` metres. Streets are left apart where a short way
/// round joins them already, but to a cable that way is a second route.
fn join_ends(mesh: &mut Mesh, snap: f64) {
    let (mut ends, snap) = (mesh.streets.line_ends.clone(), snap.max(ON_LINE));
    ends.sort_unstable();
    ends.dedup();
    // Up to this length, a way along the lines to a point so many metres off is only the end's own line.
    let own_way = |gap: f64| 3.0 * gap + NEAR_MISS;
    for end in ends {
        let Some(&segment) = mesh.touching[end as usize].first() else { continue };
        let here = NearestPoint { segment, point: mesh.point(end), gap: 0.0 };
        let around = mesh.surroundings(here, own_way(snap));
        let is_apart = |spot: &NearestPoint| mesh.way(here, &around, *spot).is_none_or(|way| way.0 > own_way(spot.gap));
        let nearest = mesh.near(here.point).take(TRIED).take_while(|spot| spot.gap <= snap).find(is_apart);
        if let Some(spot) = nearest {
            let joint = mesh.cut(spot.segment, spot.point);
            mesh.link([end, joint], Rate::default());
        }
    }
}

/// Per site, the vertices at which further lines end for it. Each end is for the site that is nearest to it.
fn further_ends(problem: &Problem, map: &Map, mesh: &Mesh, gaps: &[f64]) -> FxHashMap<[u64; 3], Vec<u32>> {
    let sites = RTree::bulk_load(problem.sites().map(|site| GeomWithData::new(map.in_space(site), site)).collect());
    let mut ends: FxHashSet<u32> = mesh.streets.line_ends.iter().copied().collect();
    ends.extend((0..mesh.points.len() as u32).filter(|&vertex| mesh.touching[vertex as usize].len() == 1));
    let mut found = FxHashMap::<_, Vec<u32>>::default();
    for end in (0..mesh.points.len() as u32).filter(|end| ends.contains(end)) {
        let nearest = sites.nearest_neighbor(mesh.point(end)).expect("there is a hub");
        let (site, gap) = (nearest.data, metres(*nearest.geom(), mesh.point(end)));
        let is_for_site = match mesh.touching[end as usize].len() {
            0 => false,
            1 => gap <= gaps[site.index()] + SAME_BUILDING,
            _ => problem.is_hub(site) && gap <= SAME_BUILDING,
        };
        if is_for_site {
            found.entry(nearest.geom().map(f64::to_bits)).or_default().push(end);
        }
    }
    found
}

impl Joints {
    /// No site is joined to a line that is more than `reach` metres away.
    pub fn new(problem: &Problem, map: &Map, cables: Streets, snap: f64, reach: f64) -> Joints {
        let mut mesh = Mesh::new(cables);
        mesh.index(0..mesh.streets.segments.len());
        join_ends(&mut mesh, snap);
        let nearest = |site: Site| mesh.near(map.in_space(site)).next().expect("there is a line");
        let spots: Vec<NearestPoint> = problem.sites().map(nearest).collect();
        let gaps: Vec<f64> = spots.iter().map(|spot| spot.gap).collect();
        let mut ends = further_ends(problem, map, &mesh, &gaps);
        // All feet come before any drop, so that no site is joined to another's.
        let is_near = |spot: &NearestPoint| spot.gap <= reach.max(SAME_POINT);
        let feet: Vec<Option<u32>> =
            spots.iter().map(|spot| is_near(spot).then(|| vertex_at(&mut mesh, spot.point))).collect();

        let (mut doors, mut at_position) = (Vec::new(), FxHashMap::default());
        for (site, foot) in problem.sites().zip(feet) {
            let point = map.in_space(site);
            let position = point.map(f64::to_bits);
            let door = *at_position.entry(position).or_insert_with(|| {
                let Some(foot) = foot else { return mesh.add_vertex(point) };
                let door = if gaps[site.index()] < SAME_POINT { foot } else { mesh.add_vertex(point) };
                let mut targets = ends.remove(&position).unwrap_or_default();
                targets.retain(|&end| end != foot);
                targets.push(foot);
                for target in targets {
                    mesh.link([door, target], Rate { class: Class::Drop, ..Rate::default() });
                }
                door
            });
            doors.push(door);
        }

        let mut parts = UnionFind::<u32>::new(mesh.points.len());
        for segment in &mesh.streets.segments {
            parts.union(segment.ends[0], segment.ends[1]);
        }
        let parts = parts.into_labeling();
        let fed: FxHashSet<u32> = problem.hubs().map(|hub| parts[doors[hub.index()] as usize]).collect();
        let is_fed: Vec<bool> = parts.iter().map(|part| fed.contains(part)).collect();
        let segments = (0..mesh.streets.segments.len()).filter(|&segment| is_fed[mesh.ends(segment)[0] as usize]);
        mesh.index(segments.collect::<Vec<_>>());
        Joints { mesh, doors, gaps, is_fed }
    }

    /// The metres to the nearest line that leads to a hub, if any does.
    pub fn gap_to_fed(&self, position: [f64; 2]) -> Option<f64> {
        self.mesh.near(in_space(position)).next().map(|spot| spot.gap)
    }

    /// The vertices at which a line that leads to a hub ends, with no site there.
    pub fn open_ends(&self) -> Vec<u32> {
        let doors: FxHashSet<u32> = self.doors.iter().copied().collect();
        let mesh = &self.mesh;
        // A line that overshoots a joint by a hair leaves no gap.
        let is_overshoot = |segment: usize| {
            let ends = mesh.ends(segment);
            metres(mesh.point(ends[0]), mesh.point(ends[1])) < NEAR_MISS
                && ends.iter().any(|&end| mesh.touching[end as usize].len() > 2)
        };
        let is_open = |&vertex: &u32| {
            let is_end = matches!(mesh.touching[vertex as usize][..], [segment] if !is_overshoot(segment));
            is_end && self.is_fed[vertex as usize] && !doors.contains(&vertex)
        };
        (0..self.is_fed.len() as u32).filter(is_open).collect()
    }
}

//! Joins each site to the nearest point of a street that reaches a hub, on the ground and on its own side of any barrier.

use std::collections::BTreeSet;

use petgraph::unionfind::UnionFind;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

use super::areas::{Areas, GRAZE};
use super::entries::{ENTRIES_APART, stretches};
use super::graph::Graph;
use super::layer::Street;
use super::mesh::between;
use super::obstacles::Obstacles;
use super::segments::{Class, Rate, Segment, Streets};
use crate::gis::{Point, Position, in_space, metres, on_globe};

/// A drop longer than this many metres gets a warning.
const FAR: f64 = 200.0;
/// A site this far from the streets is taken for swapped if it would then be a tenth as far.
const STRAY: f64 = 20_000.0;
/// A part of the streets is a scrap if it is shorter than this many metres, and than this share of the longest part.
const SCRAP_LENGTH: f64 = 5_000.0;
const SCRAP_SHARE: f64 = 0.1;
/// A site with a drop shorter than this many metres stands on its street.
const ON_STREET: f64 = 0.5;
/// A drop this near a vertex, in metres, ends there.
const SAME_PLACE: f64 = 0.01;
/// How many of the segments near a site are tried for a drop that crosses no barrier and no area to avoid.
const DETOURS: usize = 200;

/// Where a site's drop meets the streets.
#[derive(Clone, Copy)]
struct Foot {
    segment: usize,
    point: Point,
    drop: f64,
}

struct Finder(RTree<GeomWithData<Line<Point>, usize>>);

impl Finder {
    fn new(segments: &[Segment], points: &[Point], is_wanted: impl Fn(usize) -> bool) -> Finder {
        let line = |index: usize| {
            GeomWithData::new(
                Line::new(points[segments[index].ends[0] as usize], points[segments[index].ends[1] as usize]),
                index,
            )
        };
        Finder(RTree::bulk_load((0..segments.len()).filter(|&index| is_wanted(index)).map(line).collect()))
    }

    fn foot(line: &GeomWithData<Line<Point>, usize>, site: Point) -> Foot {
        // A long segment's chord runs under the ground.
        let point = in_space(on_globe(line.geom().nearest_point(&site)));
        Foot { segment: line.data, point, drop: metres(site, point) }
    }

    fn nearest(&self, position: Position) -> Option<Foot> {
        let site = in_space(position);
        Some(Finder::foot(self.0.nearest_neighbor(site)?, site))
    }

    /// The nearest foot that suits, and is far enough from the first.
    fn second(&self, position: Position, first: Foot, suits: impl Fn(&Foot) -> bool) -> Option<Foot> {
        let site = in_space(position);
        let mut feet = self.0.nearest_neighbor_iter(site).map(|line| Finder::foot(line, site));
        feet.find(|foot| suits(foot) && metres(foot.point, first.point) >= ENTRIES_APART)
    }

    /// The nearest foot that suits within `longest` metres, which may lie anywhere along its segment.
    fn detour(&self, position: Position, longest: f64, suits: impl Fn(&Foot) -> bool) -> Option<Foot> {
        let (site, mut best) = (in_space(position), None::<Foot>);
        for line in self.0.nearest_neighbor_iter(site).take(DETOURS) {
            let nearest = Finder::foot(line, site);
            if nearest.drop >= best.map_or(longest, |best| best.drop) {
                break;
            }
            for end in [line.geom().from, line.geom().to] {
                let (length, longest) = (metres(nearest.point, end), best.map_or(longest, |best| best.drop));
                // Steps that grow find a way past a pond to the metre, and past a lake in a few dozen tries.
                let steps = std::iter::successors(Some(0.0), |&aside| (aside < length).then_some(aside * 1.1 + 1.0));
                let feet = steps.map(|aside: f64| {
                    let point = if aside < length { between(nearest.point, end, aside / length) } else { end };
                    Foot { segment: line.data, point, drop: metres(site, point) }
                });
                best = feet.take_while(|foot| foot.drop < longest).find(&suits).or(best);
            }
        }
        best
    }
}

/// Why some sites cannot be joined.
pub(crate) enum Unjoined {
    /// With latitude and longitude exchanged, they would be far nearer to the streets.
    Swapped(Vec<usize>),
    /// No street is near them. Each has the metres to the nearest.
    Remote(Vec<(usize, f64)>),
    /// The streets beside them reach no hub.
    Stranded(Vec<usize>),
    /// The streets beside them are forbidden.
    Barred(Vec<usize>),
    /// They are to have two entries, and the streets have no second place.
    OneEntry(Vec<usize>),
}

/// What a site asks of the streets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    Hub,
    Required,
    /// It is no fault if it cannot be joined.
    Optional,
}

pub(crate) struct Joined {
    /// The optional sites that cannot be joined. Each still has a drop.
    pub unreachable: BTreeSet<usize>,
    pub graph: Graph,
    /// Sites with the metres of their drops, if those are long.
    pub far: Vec<(usize, f64)>,
    /// Sites with the metres that their drops must dig in an area to avoid.
    pub digging: Vec<(usize, f64)>,
}

/// No site may be more than `longest` metres from the streets.
/// A site beside streets that reach no hub, or are forbidden, may have a drop that is up to `max_join` metres longer.
/// The sites in `twice` get a second drop, to another stretch if there is one. A drop goes round the `areas` and
/// the barriers if it is then at most `max_join` metres longer.
pub(crate) fn join_sites(
    streets: Streets,
    sites: &[Position],
    needs: &[Need],
    twice: &[usize],
    [max_join, longest]: [f64; 2],
    areas: Option<&Areas>,
    obstacles: &Obstacles,
) -> Result<Joined, Unjoined> {
    let Streets { vertices, segments, forbidden, .. } = &streets;
    let points: Vec<Point> = vertices.iter().copied().map(in_space).collect();
    let mut parts = UnionFind::<u32>::new(vertices.len());
    for segment in segments.iter() {
        parts.union(segment.ends[0], segment.ends[1]);
    }
    let parts = parts.into_labeling();
    let part = |segment: usize| parts[segments[segment].ends[0] as usize] as usize;
    let mut lengths = vec![0.0; vertices.len()];
    for (index, Segment { ends: [from, to], .. }) in segments.iter().enumerate() {
        lengths[part(index)] += metres(points[*from as usize], points[*to as usize]);
    }
    let scrap_length = SCRAP_LENGTH.min(SCRAP_SHARE * lengths.iter().copied().fold(0.0, f64::max));

    let is_enclosed = |segment: usize| obstacles.level(segments[segment].street).is_enclosed;
    // A map of nothing but tunnels is one of galleries, in which the sites stand too.
    let has_ground = !(0..segments.len()).all(is_enclosed);
    let is_open = |segment: usize| !(has_ground && is_enclosed(segment));
    let (count, anywhere) = (sites.len(), Finder::new(segments, &points, is_open));
    let mut feet: Vec<Foot> = sites.iter().filter_map(|&position| anywhere.nearest(position)).collect();
    let is_swapped = |&site: &usize| {
        let [lon, lat] = sites[site];
        feet[site].drop > STRAY && anywhere.nearest([lat, lon]).is_some_and(|foot| 10.0 * foot.drop < feet[site].drop)
    };
    let swapped: Vec<usize> = (0..count).filter(is_swapped).collect();
    if !swapped.is_empty() {
        return Err(Unjoined::Swapped(swapped));
    }
    let forbidden = forbidden.as_deref().map(|Streets { vertices, segments, .. }| {
        Finder::new(segments, &vertices.iter().copied().map(in_space).collect::<Vec<_>>(), |_| true)
    });
    let to_forbidden =
        |site: usize| forbidden.as_ref().and_then(|finder| finder.nearest(sites[site])).map(|foot| foot.drop);
    let is_barred =
        |site: usize, drop: f64| drop > max_join && to_forbidden(site).is_some_and(|nearer| nearer + max_join < drop);
    let drops = feet.iter().map(|foot| foot.drop).enumerate();
    let is_remote = |&(site, drop): &(usize, f64)| {
        drop > longest && !(is_barred(site, drop) && to_forbidden(site).is_some_and(|nearer| nearer <= longest))
    };
    let mut unreachable = BTreeSet::new();
    let mut matters = |site: usize| {
        if needs[site] == Need::Optional {
            unreachable.insert(site);
        }
        needs[site] != Need::Optional
    };
    let remote: Vec<(usize, f64)> = drops.filter(|drop| is_remote(drop) && matters(drop.0)).collect();
    if !remote.is_empty() {
        return Err(Unjoined::Remote(remote));
    }
    // Moves the sites that are on none of the wanted parts, where one is near enough, and returns the others.
    let settle = |feet: &mut [Foot], mut strays: Vec<usize>, is_wanted: &dyn Fn(usize) -> bool| {
        strays.retain(|&site| !is_wanted(part(feet[site].segment)));
        let finder = Finder::new(segments, &points, |segment| {
            !strays.is_empty() && is_open(segment) && is_wanted(part(segment))
        });
        strays.retain(|&site| {
            let foot = finder.nearest(sites[site]).filter(|foot| foot.drop <= feet[site].drop + max_join);
            foot.map(|foot| feet[site] = foot).is_none()
        });
        strays
    };
    let (hubs, towers): (Vec<usize>, Vec<usize>) = (0..count).partition(|&site| needs[site] == Need::Hub);
    settle(&mut feet, hubs.clone(), &|part| lengths[part] >= scrap_length);
    let mut has_hub = vec![false; vertices.len()];
    hubs.iter().for_each(|&hub| has_hub[part(feet[hub].segment)] = true);
    let mut stranded = settle(&mut feet, towers, &|part| has_hub[part]);
    stranded.retain(|&site| matters(site));
    if !stranded.is_empty() {
        return Err(Unjoined::Stranded(stranded));
    }
    let barred: Vec<usize> = (0..count).filter(|&site| is_barred(site, feet[site].drop) && matters(site)).collect();
    if !barred.is_empty() {
        return Err(Unjoined::Barred(barred));
    }
    let dug =
        |site: usize, foot: &Foot| areas.map_or(0.0, |areas| areas.metres_inside([sites[site], on_globe(foot.point)]));
    let crossed = |site: usize, foot: &Foot| obstacles.crossings([sites[site], on_globe(foot.point)]);
    let can_keep_out = |site: usize| areas.is_some_and(|areas| !areas.contains(sites[site]));
    for site in 0..count {
        let (own, can_keep_out) = (feet[site], can_keep_out(site));
        let is_joined =
            |other: usize| if needs[site] == Need::Hub { other == part(own.segment) } else { has_hub[other] };
        let keeps_out = |foot: &Foot| is_joined(part(foot.segment)) && (!can_keep_out || dug(site, foot) == 0.0);
        let detour = |suits: &dyn Fn(&Foot) -> bool| anywhere.detour(sites[site], own.drop + max_join, suits);
        let digs = can_keep_out && dug(site, &own) > GRAZE;
        if digs || crossed(site, &own).next().is_some() {
            let clear = detour(&|foot| keeps_out(foot) && crossed(site, foot).next().is_none());
            feet[site] = clear.or_else(|| if digs { detour(&keeps_out) } else { None }).unwrap_or(own);
        }
    }
    // A site that stands on its street has two entries already: the street's two directions.
    let twice: Vec<usize> = twice.iter().copied().filter(|&site| feet[site].drop >= ON_STREET).collect();
    let stretches = if twice.is_empty() { Vec::new() } else { stretches(&streets) };
    for &site in &twice {
        let (first, second) =
            (feet[site], |suits: &dyn Fn(&Foot) -> bool| anywhere.second(sites[site], feet[site], suits));
        let is_joined = |foot: &Foot| part(foot.segment) == part(first.segment);
        let is_apart = |foot: &Foot| is_joined(foot) && stretches[foot.segment] != stretches[first.segment];
        let clear = |suits: &dyn Fn(&Foot) -> bool| {
            let can_keep_out = can_keep_out(site);
            (can_keep_out || obstacles.has_barriers()).then_some(())?;
            let is_clear =
                |foot: &Foot| (!can_keep_out || dug(site, foot) <= GRAZE) && crossed(site, foot).next().is_none();
            second(&|foot| foot.drop <= first.drop + max_join && suits(foot) && is_clear(foot))
        };
        let foot = clear(&is_apart).or_else(|| clear(&is_joined));
        let foot = foot.or_else(|| second(&is_apart)).or_else(|| second(&is_joined));
        feet.push(foot.ok_or(Unjoined::OneEntry(vec![site]))?);
    }
    let drops = (0..count).chain(twice.iter().copied()).zip(feet.iter().map(|foot| foot.drop));
    let mut far: Vec<(usize, f64)> = drops.filter(|far| far.1 > FAR).collect();
    far.sort_by(|a, b| b.1.total_cmp(&a.1));
    let digging = (0..count).chain(twice.iter().copied()).zip(&feet).map(|(site, foot)| (site, dug(site, foot)));
    let digging = digging.filter(|digging| digging.1 > GRAZE).collect();
    let barriers = |(site, foot)| crossed(site, foot).collect::<BTreeSet<_>>().into_iter().map(Some).collect();
    let barriers = (0..count).chain(twice.iter().copied()).zip(&feet).map(barriers).collect();
    Ok(Joined { graph: lay_drops(streets, &points, sites, &feet, &twice, barriers), far, digging, unreachable })
}

/// Splits the segments at the feet, and adds a vertex and a drop for each site. The feet after the sites' own are the
/// second ones of those in `twice`. The drop to each foot crosses its `barriers`.
fn lay_drops(
    mut streets: Streets,
    points: &[Point],
    sites: &[Position],
    feet: &[Foot],
    twice: &[usize],
    mut barriers: Vec<Vec<Option<Street>>>,
) -> Graph {
    let along = |site: usize| metres(points[streets.segments[feet[site].segment].ends[0] as usize], feet[site].point);
    let mut order: Vec<usize> = (0..feet.len()).collect();
    order.sort_by(|&a, &b| feet[a].segment.cmp(&feet[b].segment).then(along(a).total_cmp(&along(b))));
    let mut joints = vec![0; feet.len()];
    for own in order.chunk_by(|&a, &b| feet[a].segment == feet[b].segment) {
        let index = feet[own[0]].segment;
        let Segment { ends: [mut start, end], rate, street } = streets.segments[index];
        let mut start_point = points[start as usize];
        for &site in own {
            let point = feet[site].point;
            if metres(point, points[end as usize]) < SAME_PLACE {
                joints[site] = end;
                continue;
            }
            if metres(point, start_point) >= SAME_PLACE {
                let vertex = streets.vertices.len() as u32;
                streets.vertices.push(on_globe(point));
                streets.segments.push(Segment { ends: [start, vertex], rate, street });
                (start, start_point) = (vertex, point);
            }
            joints[site] = start;
        }
        streets.segments[index].ends[0] = start;
    }
    // Such a site stands on a way of its own between its feet, so that it has one drop like any other, of no length.
    for ((&site, second), crossed) in
        twice.iter().zip(joints.split_off(sites.len())).zip(barriers.split_off(sites.len()))
    {
        let (door, rate) =
            (streets.vertices.len() as u32, Rate { cost: 1.0, trench: 0.0, class: Class::Drop, is_built: false });
        streets.vertices.push(sites[site]);
        for (foot, crossed) in [(joints[site], std::mem::take(&mut barriers[site])), (second, crossed)] {
            streets.segments.push(Segment { ends: [door, foot], rate, street: crossed.first().copied().flatten() });
        }
        joints[site] = door;
    }
    let mut graph = Graph::new(&streets, sites, &joints);
    for (drop, crossed) in graph.all.iter_mut().zip(barriers) {
        drop.streets = crossed;
    }
    graph
}

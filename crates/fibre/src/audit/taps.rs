//! Where a new stretch of trench may leave the cables, and which streets it may take.

use rustc_hash::FxHashSet;

use super::joints::{Joints, vertex_at};
use crate::formats::Diggable;
use crate::gis::{Point, metres, on_globe};
use crate::problem::{ENTRY_SLACK, Problem};
use crate::streets::{Class, Duct, Mesh, NearestPoint, Streets};

/// A cable within this many metres of a street may be tapped from it. One under the pavement is that far from the
/// centre line.
const BESIDE: f64 = 10.0;
/// How many of the segments near a hub may take a new entry. More seldom find another way out.
const ENTRIES: usize = 24;
/// A street follows a cable if its nearest point there keeps pace with it to this share of a segment's length.
const SLIP: f64 = 0.2;

/// A straight link between a vertex of the cables and one of the streets.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Tap {
    pub cable: u32,
    pub street: u32,
}

fn halfway([a, b]: [Point; 2]) -> Point {
    std::array::from_fn(|axis| a[axis].midpoint(b[axis]))
}

/// Whether the cables run along a segment, given the points of theirs that are nearest to its ends.
fn follows(cables: &Mesh, ends: [Point; 2], feet: [Point; 2]) -> bool {
    let length = metres(ends[0], ends[1]);
    // Across a gap between two cables, or past a bend in one, the nearest point jumps.
    let middle = cables.near(halfway(ends)).next();
    metres(feet[0], feet[1]) >= (1.0 - SLIP) * length
        && middle.is_some_and(|middle| metres(middle.point, halfway(feet)) <= SLIP * length.min(2.0 * BESIDE))
}

/// The streets without those that cables follow already, and the taps between the two. The end of a cable may be
/// `reach` metres from its street.
pub(super) fn find_taps(problem: &Problem, joints: &mut Joints, ground: Diggable, reach: f64) -> (Streets, Vec<Tap>) {
    let Diggable { streets, areas, obstacles } = ground;
    // As in a design, a road and its pavement are not dug twice for a few metres of distance.
    let beside = BESIDE.max(problem.digs.wide_radius());
    let (cables, mut streets) = (&mut joints.mesh, Mesh::new(streets));
    streets.index(0..streets.streets.segments.len());
    let allows = |streets: &Mesh, segment: usize, from: Point, to: Point| {
        let shape = streets.ends(segment).map(|end| streets.streets.vertices[end as usize]);
        let mut duct = Duct::along([0, 0], Class::Default, shape.into());
        duct.streets.push(streets.streets.segments[segment].street);
        obstacles.allow_drop(areas.as_ref(), on_globe(from), &duct, on_globe(to))
    };

    // A street gets a vertex wherever a cable may leave it or end.
    let hubs: FxHashSet<u32> = problem.hubs().map(|hub| joints.doors[hub.index()]).collect();
    let mut taps = Vec::new();
    for cable in (0..joints.is_fed.len() as u32).filter(|&vertex| joints.is_fed[vertex as usize]) {
        let (point, degree) = (cables.point(cable), cables.touching[cable as usize].len());
        let nearest = streets.near(point).next().expect("there is a street");
        let mut far: Vec<NearestPoint> = Vec::new();
        if hubs.contains(&cable) && nearest.gap <= reach {
            far.extend(streets.near(point).take(ENTRIES).take_while(|spot| spot.gap <= nearest.gap + ENTRY_SLACK));
        } else if degree == 1 && nearest.gap > beside && nearest.gap <= reach {
            far.push(nearest);
        }
        far.retain(|spot| allows(&streets, spot.segment, point, spot.point));
        if nearest.gap <= beside {
            streets.cut(nearest.segment, nearest.point);
        }
        for spot in far {
            taps.push(Tap { cable, street: vertex_at(&mut streets, spot.point) });
        }
    }

    let foot = |&point: &Point| cables.near(point).next().filter(|spot| spot.gap <= beside).map(|spot| spot.point);
    let feet: Vec<Option<Point>> = streets.points.iter().map(foot).collect();
    let is_free = |segment: usize| match streets.ends(segment).map(|end| feet[end as usize]) {
        [Some(first), Some(second)] => !follows(cables, streets.arc(segment).ends, [first, second]),
        _ => true,
    };
    let is_free: Vec<bool> = (0..streets.streets.segments.len()).map(is_free).collect();
    // A hub's new entry may end on a cable, where no street is left to dig.
    let entered: FxHashSet<u32> = taps.iter().map(|tap| tap.street).collect();
    let leads_on = |street: u32| {
        entered.contains(&street) || streets.touching[street as usize].iter().any(|&segment| is_free[segment])
    };
    for (street, foot) in (0..).zip(feet) {
        let Some(foot) = foot.filter(|_| leads_on(street)) else { continue };
        let mut own = streets.touching[street as usize].iter();
        if own.any(|&segment| allows(&streets, segment, foot, streets.point(street))) {
            taps.push(Tap { cable: vertex_at(cables, foot), street });
        }
    }
    taps.sort_unstable();
    taps.dedup();
    let (mut free, mut is_free) = (streets.streets, is_free.into_iter());
    free.segments.retain(|_| is_free.next() == Some(true));
    (free, taps)
}

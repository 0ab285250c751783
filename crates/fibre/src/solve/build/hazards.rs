//! What the digs can break at once, worked out for the whole map before any design: shared-risk groups.
//!
//! It errs on the safe side of the judge by a centimetre, and shares no code with that.

use indexmap::IndexSet;
use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::groups::BeyondHelp;
use super::network::{NONE, Network};
use super::trench::{Severance, label};
use crate::anytime::Interrupted;
use crate::gis::{Point, in_space, metres, on_globe};
use crate::problem::Problem;
use crate::streets::Graph;

const MARGIN: f64 = 0.01;
/// Longer segments are cut up, to follow the Earth and to keep their boxes small.
const LONGEST: f64 = 100.0;
/// The ends of a stretch near another are found to this many metres.
const PRECISION: f64 = 0.002;

/// What one dig breaks: edges, and numbered after those, the drops of sites. Both are ascending.
pub(crate) struct Hazard {
    pub parts: Vec<u32>,
    /// Its number among the sets of towers beyond help, or `NONE`.
    pub beyond: u32,
}

type Segment = [Point; 2];

fn at([a, b]: Segment, share: f64) -> Point {
    [0, 1, 2].map(|axis| a[axis] + share * (b[axis] - a[axis]))
}

/// The shares of `along` that lie within `radius` of `other`. The distance is convex, so Newton's method walks in from
/// either end and never overshoots.
fn stretch_near(along: Segment, other: Segment, radius: f64) -> Option<[f64; 2]> {
    let vector = |[a, b]: Segment| [0, 1, 2].map(|axis| b[axis] - a[axis]);
    let product = |a: Point, b: Point| (0..3).map(|axis| a[axis] * b[axis]).sum::<f64>();
    let (heading, axis) = (vector(along), vector(other));
    let length = product(axis, axis).max(1e-18);
    let walk = |mut share: f64, direction: f64| loop {
        let point = at(along, share);
        let away = vector([at(other, (product(vector([other[0], point]), axis) / length).clamp(0.0, 1.0)), point]);
        let distance = product(away, away).sqrt();
        if distance <= radius + PRECISION {
            return Some(share);
        }
        let closing = -direction * product(away, heading) / distance;
        share += direction * (distance - radius) / closing;
        if closing <= 0.0 || !(0.0..=1.0).contains(&share) {
            return None;
        }
    };
    let from = walk(0.0, 1.0)?;
    Some([from, walk(1.0, -1.0).unwrap_or(from).max(from)])
}

fn segments(graph: &Graph, duct: usize) -> impl Iterator<Item = Segment> {
    graph.all[duct].shape.windows(2).flat_map(|ends| {
        let whole = [in_space(ends[0]), in_space(ends[1])];
        let count = (metres(whole[0], whole[1]) / LONGEST).floor() + 1.0;
        let point = move |rank: f64| {
            if count == 1.0 { whole[rank as usize] } else { in_space(on_globe(at(whole, rank / count))) }
        };
        (0..count as u32).map(move |rank| [point(rank.into()), point(f64::from(rank) + 1.0)])
    })
}

/// What is left of a segment outside some balls.
fn outside(segment: Segment, balls: impl Iterator<Item = (Point, f64)>) -> Vec<Segment> {
    let mut left = vec![segment];
    for (centre, radius) in balls {
        let cut = |own: Segment| match stretch_near(own, [centre; 2], radius - MARGIN) {
            Some([from, to]) => {
                [(from > 0.0).then(|| [own[0], at(own, from)]), (to < 1.0).then(|| [at(own, to), own[1]])]
            }
            None => [Some(own), None],
        };
        left = left.into_iter().flat_map(cut).flatten().collect();
    }
    left
}

struct Finder<'a> {
    network: &'a Network,
    feet: &'a [u32],
    limit: usize,
    whole: &'a mut Severance,
    /// By the XOR of the labels of a wide dig's parts.
    known: FxHashMap<u64, u32>,
    beyond: IndexSet<BeyondHelp, FxBuildHasher>,
    hazards: FxHashMap<(u64, u32), Hazard>,
}

fn distinct(parts: &[u32]) -> Vec<u32> {
    let mut parts = parts.to_vec();
    parts.sort_unstable();
    parts.dedup();
    parts
}

/// The parts that a moving dig has in reach. One may be there by several segments.
#[derive(Default)]
struct InReach {
    parts: Vec<u32>,
    key: u64,
}

impl InReach {
    /// Says whether the set has changed.
    fn toggle(&mut self, part: u32, enters: bool) -> bool {
        if !enters && let Some(place) = self.parts.iter().position(|&own| own == part) {
            self.parts.swap_remove(place);
        }
        let has_changed = !self.parts.contains(&part);
        if enters {
            self.parts.push(part);
        }
        if has_changed {
            self.key ^= label(part);
        }
        has_changed
    }
}

impl Finder<'_> {
    fn beyond_help(&mut self, wide: &InReach) -> u32 {
        if let Some(&known) = self.known.get(&wide.key) {
            return known;
        }
        let (parts, edges) = (distinct(&wide.parts), self.network.edges.len() as u32);
        let (broken, drops) = parts.split_at(parts.partition_point(|&part| part < edges));
        let in_streets = self.whole.cut(self.network, broken);
        let towers: Vec<u32> = drops
            .iter()
            .map(|drop| drop - edges)
            .filter(|&tower| !self.whole.is_cut_off(self.feet[tower as usize]))
            .collect();
        let count = in_streets + towers.len();
        // With no more than the limit, to lose only those is to keep to the limit.
        let number = if count > self.limit {
            self.beyond.insert_full(BeyondHelp { places: self.whole.places_cut_off(), towers }).0 as u32
        } else {
            NONE
        };
        self.known.insert(wide.key, number);
        number
    }

    fn add(&mut self, narrow: &InReach, beyond: u32) {
        if !narrow.parts.is_empty() {
            self.hazards
                .entry((narrow.key, beyond))
                .or_insert_with(|| Hazard { parts: distinct(&narrow.parts), beyond });
        }
    }

    /// Moves a dig along a segment. Each event is a share, whether a part leaves, whether of the wide dig, and the part.
    fn sweep(&mut self, events: &mut [(f64, bool, bool, u32)]) {
        events.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (mut narrow, mut wide, mut beyond, mut has_grown) = (InReach::default(), InReach::default(), NONE, false);
        for same in events.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let leaves = same[0].1;
            if leaves && same.iter().any(|event| !event.2) && std::mem::take(&mut has_grown) {
                self.add(&narrow, beyond);
            }
            let mut is_wider = false;
            for &(_, _, _, part) in same.iter().filter(|event| event.2) {
                is_wider |= wide.toggle(part, !leaves);
            }
            let now = if is_wider && !(leaves && same[0].0 >= 1.0) { self.beyond_help(&wide) } else { beyond };
            if now != beyond && has_grown {
                self.add(&narrow, beyond);
            }
            has_grown |= std::mem::replace(&mut beyond, now) != now;
            for &(_, _, _, part) in same.iter().filter(|event| !event.2) {
                has_grown |= narrow.toggle(part, !leaves) && !leaves;
            }
        }
    }
}

/// Drops each hazard that another holds, and that has no more excuse.
fn essential(mut hazards: Vec<Hazard>, parts: usize) -> Vec<Hazard> {
    hazards.sort_unstable_by(|a, b| (b.parts.len(), b.beyond, &a.parts).cmp(&(a.parts.len(), a.beyond, &b.parts)));
    let (mut kept, mut holding) = (Vec::<Hazard>::new(), vec![Vec::<u32>::new(); parts]);
    for hazard in hazards {
        let rivals = hazard.parts.iter().map(|&part| &holding[part as usize]).min_by_key(|rivals| rivals.len());
        let holds = |other: &Hazard| {
            (other.beyond == NONE || other.beyond == hazard.beyond)
                && hazard.parts.iter().all(|part| other.parts.binary_search(part).is_ok())
        };
        if !rivals.into_iter().flatten().any(|&other| holds(&kept[other as usize])) {
            for &part in &hazard.parts {
                holding[part as usize].push(kept.len() as u32);
            }
            kept.push(hazard);
        }
    }
    // Those of one place then lie together in memory.
    kept.sort_unstable_by(|a, b| (&a.parts, a.beyond).cmp(&(&b.parts, b.beyond)));
    kept
}

/// `part_of` gives each duct's edge or drop, or `NONE`, and `feet` each site's node. `whole` is a survey of `network` with
/// every edge dug.
pub(crate) fn find_hazards(
    problem: &Problem,
    network: &Network,
    whole: &mut Severance,
    part_of: &[u32],
    feet: &[u32],
    limit: usize,
    interrupted: Interrupted<'_>,
) -> Option<(Vec<Hazard>, Vec<BeyondHelp>)> {
    let (graph, rules) = (problem.graph().expect("there are streets"), &problem.digs);
    let mut finder = Finder {
        network,
        feet,
        limit,
        whole,
        known: FxHashMap::default(),
        beyond: IndexSet::default(),
        hazards: FxHashMap::default(),
    };
    if problem.is_graph() {
        for edge in part_of[graph.sites..].iter().filter(|&&edge| edge != NONE) {
            finder.sweep(
                &mut [false, true]
                    .map(|leaves| [false, true].map(|is_wide| (f64::from(leaves), leaves, is_wide, *edge)))
                    .concat(),
            );
        }
    } else {
        let (premises, sheltered, mut lines) =
            (rules.premises(), RTree::bulk_load(problem.sheltered_points()), Vec::new());
        for duct in (0..graph.open_ducts()).filter(|&duct| part_of[duct] != NONE) {
            for segment in segments(graph, duct) {
                let near =
                    sheltered.locate_within_distance(segment[0], (premises + metres(segment[0], segment[1])).powi(2));
                let left = outside(segment, near.map(|&site| (site, premises)));
                lines.extend(left.into_iter().map(|[a, b]| GeomWithData::new(Line::new(a, b), part_of[duct])));
            }
        }
        let (lines, wide, mut events) = (RTree::bulk_load(lines), rules.wide_radius() - MARGIN, Vec::new());
        let accepted = || rules.accepted.iter().map(|&(place, radius)| (in_space(place), radius));
        for centres in
            (0..graph.all.len()).flat_map(|duct| segments(graph, duct)).flat_map(|segment| outside(segment, accepted()))
        {
            if interrupted() {
                return None;
            }
            let bounds = AABB::from_corners(centres[0], centres[1]);
            let bounds =
                AABB::from_corners(bounds.lower().map(|axis| axis - wide), bounds.upper().map(|axis| axis + wide));
            events.clear();
            for line in lines.locate_in_envelope_intersecting(bounds) {
                for (radius, is_wide) in [(wide, true), (rules.separation + MARGIN, false)] {
                    let Some([from, to]) = stretch_near(centres, [line.geom().from, line.geom().to], radius) else {
                        break;
                    };
                    events.extend([(from, false, is_wide, line.data), (to, true, is_wide, line.data)]);
                }
            }
            finder.sweep(&mut events);
        }
    }
    Some((
        essential(finder.hazards.into_values().collect(), network.edges.len() + feet.len()),
        finder.beyond.into_iter().collect(),
    ))
}

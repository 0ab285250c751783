//! What stands in the way of a drop or a link: bridges and tunnels, and the lines that it should not cross.

use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;

use super::areas::{Areas, GRAZE, crossing, unwrapped};
use super::graph::Duct;
use super::layer::Street;
use super::mesh::{Arc, Mesh, SAME_POINT};
use super::segments::Class;
use crate::gis::{Position, in_space, metres};

/// Where a line is above or below others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Level {
    /// As OpenStreetMap counts: 0 is the ground.
    pub layer: i8,
    /// Whether it is on a bridge or in a tunnel, so that only its ends can be reached.
    pub is_enclosed: bool,
}

#[derive(Default)]
pub(crate) struct Obstacles {
    /// Of the streets that are not on the ground.
    levels: FxHashMap<Street, Level>,
    /// Forbidden roads, railways and water.
    barriers: RTree<GeomWithData<Line<Position>, Street>>,
}

impl Obstacles {
    pub fn new(levels: FxHashMap<Street, Level>, barriers: &[(Street, Vec<Position>)]) -> Obstacles {
        let sides = barriers.iter().flat_map(|(street, line)| {
            line.windows(2).map(|ends| {
                let [from, to] = unwrapped([ends[0], ends[1]]);
                GeomWithData::new(Line::new(from, to), *street)
            })
        });
        Obstacles { levels, barriers: RTree::bulk_load(sides.collect()) }
    }

    /// What is in no street is on the ground.
    pub(super) fn level(&self, street: Option<Street>) -> Level {
        street.and_then(|street| self.levels.get(&street)).copied().unwrap_or_default()
    }

    pub(super) fn level_in(&self, mesh: &Mesh, segment: usize) -> Level {
        self.level(mesh.streets.segments[segment].street)
    }

    pub(super) fn has_barriers(&self) -> bool {
        self.barriers.size() > 0
    }

    /// The barriers that a straight line crosses, one for each side of theirs. To touch one with an end is no crossing.
    pub(super) fn crossings(&self, ends: [Position; 2]) -> impl Iterator<Item = Street> {
        let margin = GRAZE / metres(in_space(ends[0]), in_space(ends[1]));
        [-360.0, 0.0, 360.0].into_iter().flat_map(move |turn| {
            let [a, b] = unwrapped(ends).map(|[lon, lat]| [lon + turn, lat]);
            let near = self.barriers.locate_in_envelope_intersecting(AABB::from_corners(a, b));
            near.filter(move |side| {
                crossing(a, b, side.geom()).is_some_and(|share| share > margin && share < 1.0 - margin)
            })
            .map(|side| side.data)
        })
    }

    /// Whether a straight drop may lead from `site` to `foot`, which is a point of `duct`: it ends on the ground, and
    /// crosses no barrier and no area to avoid. From inside such an area it cannot help digging there.
    pub fn allow_drop(&self, areas: Option<&Areas>, site: Position, duct: &Duct, foot: Position) -> bool {
        let is_enclosed = |street: &Option<Street>| self.level(*street).is_enclosed;
        let holds_foot = |ends: &[Position]| {
            let (arc, foot) = (Arc { segment: 0, ends: [in_space(ends[0]), in_space(ends[1])] }, in_space(foot));
            metres(arc.nearest(foot), foot) < SAME_POINT
        };
        let mut sides = duct.shape.windows(2).zip(&duct.streets);
        let is_on_ground = !duct.streets.iter().any(is_enclosed)
            || sides.any(|(ends, street)| !is_enclosed(street) && holds_foot(ends));
        is_on_ground
            && self.crossings([site, foot]).next().is_none()
            && areas.is_none_or(|areas| areas.metres_inside([site, foot]) <= GRAZE || areas.contains(site))
    }
}

impl Duct {
    /// How many barriers it crosses. A drop runs along no street, so the lines that it names are those.
    pub fn crossings(&self) -> usize {
        if self.class == Class::Drop { self.streets.iter().flatten().count() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::streets::layer::StreetLayer;

    #[test]
    fn a_drop_ends_on_the_ground_and_on_its_own_side() {
        let mut layer = StreetLayer::default();
        (0..3).for_each(|feature| layer.add(feature, Vec::new(), Default::default()).unwrap());
        let [road, bridge, river] = [0, 1, 2].map(|rank| layer.shapes[rank].street);
        let levels = [(bridge, Level { layer: 1, is_enclosed: true })].into_iter().collect();
        let obstacles = Obstacles::new(levels, &[(river, vec![[0.015, -0.01], [0.015, 0.01]])]);
        let mut duct = Duct::along([0, 1], Class::Default, vec![[0.0, 0.0], [0.01, 0.0], [0.02, 0.0], [0.03, 0.0]]);
        duct.streets = vec![Some(road), Some(bridge), Some(road)];
        let allowed =
            [0.005, 0.01, 0.012, 0.025].map(|lon| obstacles.allow_drop(None, [0.011, 0.001], &duct, [lon, 0.0]));
        assert_eq!(allowed, [true, true, false, false]);
    }
}

//! What lies near what in a large problem, whether its distances come from a map, a plane or a matrix.

use std::ops::Deref;
use std::sync::OnceLock;

use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::held::Held;
use crate::anytime::Rng;
use crate::problem::{Problem, Site};

/// How many neighbours of a site are listed off a map. More see across wider gaps, and take longer to find.
const NEIGHBOURS: usize = 8;
/// On a plane, a site's nearest hub is sought among this many with the nearest coordinates.
const LIKELY_HUBS: usize = 8;

pub(crate) struct Space<'i> {
    problem: Held<'i>,
    /// Both are per site, and unused on a map, which has its own.
    nearest_hubs: Vec<Site>,
    neighbours: OnceLock<Vec<Vec<u32>>>,
}

impl Deref for Space<'_> {
    type Target = Problem;

    fn deref(&self) -> &Problem {
        &self.problem
    }
}

impl<'i> Space<'i> {
    pub fn new(problem: Held<'i>) -> Space<'i> {
        let nearest_hubs = if problem.map().is_some() { Vec::new() } else { nearest_hubs(&problem) };
        Space { problem, nearest_hubs, neighbours: OnceLock::new() }
    }

    /// A quick measure of distance that is the same both ways. On a map it ignores the streets.
    #[inline]
    pub fn apart(&self, a: Site, b: Site) -> f64 {
        match (self.map(), self.plane()) {
            (Some(map), _) => map.apart(a, b),
            (_, Some(plane)) => plane.distance(a.0, b.0).into(),
            _ => self.distance(a, b).min(self.distance(b, a)) as f64,
        }
    }

    /// The `count` candidates that are least far [`apart`](Space::apart) from a site, in no order.
    pub fn closest(&self, to: Site, candidates: impl Iterator<Item = Site>, count: usize) -> Vec<Site> {
        let mut all: Vec<(u32, Site)> = candidates.map(|site| (self.apart(to, site) as u32, site)).collect();
        if all.len() > count {
            all.select_nth_unstable(count);
        }
        all.into_iter().take(count).map(|(_, site)| site).collect()
    }

    pub fn nearest_hub(&self, site: Site) -> Site {
        self.map().map_or_else(|| self.nearest_hubs[site.index()], |map| map.nearest_hub(site))
    }

    /// A site's nearest others.
    pub fn neighbours(&self, site: Site) -> impl ExactSizeIterator<Item = Site> {
        let survey = || match self.plane() {
            Some(plane) => plane.nearest(NEIGHBOURS),
            None => self.sites().map(|site| self.nearest_in_row(site)).collect(),
        };
        let (on_map, elsewhere): (&[_], &[_]) = match self.map() {
            Some(map) => (map.distances.near(site.0), &[]),
            None => (&[], &self.neighbours.get_or_init(survey)[site.index()]),
        };
        (0..on_map.len() + elsewhere.len())
            .map(|rank| Site(on_map.get(rank).map_or_else(|| elsewhere[rank], |near| near.0)))
    }

    /// One of those, at random.
    pub fn neighbour(&self, site: Site, rng: &mut Rng) -> Site {
        let mut neighbours = self.neighbours(site);
        neighbours.nth(rng.below(neighbours.len())).unwrap_or(site)
    }

    /// Finds the neighbours now, so that no job waits for that.
    pub fn survey(&self) {
        _ = self.neighbours(Site(0));
    }

    fn nearest_in_row(&self, site: Site) -> Vec<u32> {
        let others = self.sites().filter(|&other| other != site);
        let mut row: Vec<_> = others.map(|other| (self.distance(site, other) as u32, other.0)).collect();
        if row.len() > NEIGHBOURS {
            row.select_nth_unstable(NEIGHBOURS);
        }
        row.iter().take(NEIGHBOURS).map(|near| near.1).collect()
    }
}

fn nearest_hubs(problem: &Problem) -> Vec<Site> {
    let hubs: Vec<Site> = problem.hubs().collect();
    let there_and_back = |site, hub| problem.distance(hub, site) + problem.distance(site, hub);
    let nearest = |site: Site, hubs: &mut dyn Iterator<Item = Site>| {
        hubs.min_by_key(|&hub| there_and_back(site, hub)).expect("an instance has a hub")
    };
    let Some(points) = problem.plane().filter(|_| hubs.len() > 4 * LIKELY_HUBS).map(|plane| plane.points()) else {
        return problem.sites().map(|site| nearest(site, &mut hubs.iter().copied())).collect();
    };
    let index = RTree::bulk_load(hubs.iter().map(|&hub| GeomWithData::new(points[hub.index()], hub)).collect());
    let likely = |site: Site| index.nearest_neighbor_iter(points[site.index()]).take(LIKELY_HUBS).map(|hub| hub.data);
    problem.sites().map(|site| nearest(site, &mut likely(site))).collect()
}

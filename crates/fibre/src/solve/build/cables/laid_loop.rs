//! A loop with its chains, each cable as the walk that it takes through the network.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::problem::{Chain, Leg, Loop, Site};
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::edge_of;
use crate::solve::build::wishes::Wishes;

/// A tower, and how many arcs its cable takes before it.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    pub site: Site,
    pub at: usize,
    /// Whether it is built or frozen, and so stays.
    pub is_built: bool,
}

/// The route of a locked cable that leaves the network or turns back in it, and the metres of each leg.
pub(crate) struct Line {
    pub legs: Vec<Leg>,
    pub metres: Vec<f64>,
}

/// A group that breaks a ring in two of its legs, with the first of those and the last. It loses the towers between.
#[derive(Clone, Copy)]
pub(crate) struct Pinch {
    pub group: u32,
    pub legs: [u32; 2],
}

/// What booking needs of a cable's arcs, so that those of a cable that stays need no second walk.
pub(crate) struct Summary {
    /// With its drops.
    pub metres: f64,
    /// How often it passes through a hub.
    pub short_cuts: i64,
    /// Of a ring; and per stop, the XOR of the labels of those that lose it.
    pub pinches: Vec<Pinch>,
    pub covers: Vec<u64>,
}

/// A copy of a cable is made to be changed, and so starts without a summary.
#[derive(Default)]
pub(crate) struct LazySummary(pub OnceLock<Summary>);

impl Clone for LazySummary {
    fn clone(&self) -> LazySummary {
        LazySummary::default()
    }
}

/// Leg `k` ends at stop `k`. A ring has one more leg, to its last hub.
#[derive(Clone)]
pub(crate) struct LaidCable {
    /// The hub or the anchor.
    pub from: Site,
    /// Where a ring ends.
    pub to: Site,
    pub stops: Vec<Stop>,
    pub arcs: Vec<u32>,
    /// Whether it is built, and whether its route stays too, but for spurs to new towers.
    pub is_locked: bool,
    pub keeps_route: bool,
    /// With one, the arcs only say where it digs, and no tower can be spliced in.
    pub line: Option<Arc<Line>>,
    pub summary: LazySummary,
}

impl LaidCable {
    pub fn new(from: Site) -> LaidCable {
        LaidCable {
            from,
            to: from,
            stops: Vec::new(),
            arcs: Vec::new(),
            is_locked: false,
            keeps_route: false,
            line: None,
            summary: LazySummary::default(),
        }
    }

    pub fn towers(&self) -> impl Iterator<Item = Site> {
        self.stops.iter().map(|stop| stop.site)
    }

    /// Those that a leg leads to.
    #[inline]
    pub fn towers_from(&self, leg: usize) -> impl ExactSizeIterator<Item = Site> + Clone {
        self.stops[leg..].iter().map(|stop| stop.site)
    }

    /// The demand of its own towers.
    #[inline]
    pub fn load(&self, model: &BuildModel) -> usize {
        if model.has_demands { self.towers().map(|tower| model.demand(tower)).sum() } else { self.stops.len() }
    }

    /// Where the arcs of a leg lie.
    #[inline]
    pub fn leg(&self, leg: usize) -> Range<usize> {
        let start = leg.checked_sub(1).map_or(0, |before| self.stops[before].at);
        start..self.stops.get(leg).map_or(self.arcs.len(), |stop| stop.at)
    }

    /// The metres of a leg, with its drops.
    pub fn leg_metres(&self, model: &BuildModel, leg: usize) -> f64 {
        let in_streets =
            || self.arcs[self.leg(leg)].iter().map(|&arc| model.network.edges[edge_of(arc)].metres).sum::<f64>();
        self.line.as_ref().map_or_else(|| in_streets() + self.drops(model, leg), |line| line.metres[leg])
    }

    /// The metres of a leg in drops.
    #[inline]
    pub fn drops(&self, model: &BuildModel, leg: usize) -> f64 {
        let ends = self.ends(leg);
        if model.are_twins(ends) && self.leg(leg).is_empty() {
            0.0
        } else {
            model.terminal(ends[0]).lead + model.terminal(ends[1]).lead
        }
    }

    /// The sites at the ends of a leg.
    pub fn ends(&self, leg: usize) -> [Site; 2] {
        [
            leg.checked_sub(1).map_or(self.from, |before| self.stops[before].site),
            self.stops.get(leg).map_or(self.to, |stop| stop.site),
        ]
    }

    /// The leg that takes the arc at this place.
    pub fn leg_of(&self, place: usize) -> usize {
        self.stops.partition_point(|stop| stop.at <= place)
    }

    /// Each node of a leg, with its place.
    #[inline]
    pub fn places(&self, model: &BuildModel, leg: usize) -> impl Iterator<Item = (u32, usize)> {
        let (arcs, start) = (self.leg(leg), model.terminal(self.ends(leg)[0]).foot);
        let heads = self.arcs[arcs.clone()].iter().map(|&arc| model.network.head(arc));
        [start].into_iter().chain(heads).zip(arcs.start..)
    }

    /// The nodes at the ends of a section of a leg.
    pub fn nodes(&self, model: &BuildModel, leg: usize, section: &Range<usize>) -> [u32; 2] {
        let (whole, [from, to]) = (self.leg(leg), self.ends(leg).map(|site| model.terminal(site).foot));
        let node = |place: usize| model.network.head(self.arcs[place - 1]);
        let start = if section.start == whole.start { from } else { node(section.start) };
        [start, if section.end == whole.end { to } else { model.network.tail(self.arcs[section.end]) }]
    }

    /// Puts other arcs in the place of a section of a leg.
    pub fn replace(&mut self, leg: usize, section: Range<usize>, arcs: &[u32]) {
        self.stops[leg..].iter_mut().for_each(|stop| stop.at = stop.at + arcs.len() - section.len());
        self.arcs.splice(section, arcs.iter().copied());
    }

    /// Leaves a leg at a place to reach a tower by `way`, and if it `returns`, comes back the same way.
    pub fn add(&mut self, leg: usize, place: usize, site: Site, way: &[u32], returns: bool) {
        let back = way.iter().rev().map(|arc| arc ^ 1).filter(|_| returns);
        self.replace(leg, place..place, &way.iter().copied().chain(back).collect::<Vec<_>>());
        self.stops.insert(leg, Stop { site, at: place + way.len(), is_built: false });
    }

    /// How many arcs lead to a stop by the way that the cable then returns.
    pub fn spur(&self, stop: usize) -> usize {
        let [before, after] = [stop, stop + 1].map(|leg| &self.arcs[self.leg(leg)]);
        before.iter().rev().zip(after).take_while(|&(there, back)| there ^ 1 == *back).count()
    }

    /// Joins the legs on either side of a stop, without the way there and back. Returns the place at which they meet.
    pub fn remove(&mut self, stop: usize) -> usize {
        let spur = self.spur(stop);
        let at = self.stops.remove(stop).at;
        self.replace(stop, at - spur..at + spur, &[]);
        at - spur
    }
}

/// Cables are shared, so that a copy of a loop is cheap.
#[derive(Clone)]
pub(crate) struct LaidLoop {
    /// Without stops it is no loop, and only stands for the hub that its chains hang from.
    pub ring: Arc<LaidCable>,
    pub chains: Vec<Arc<LaidCable>>,
    /// The number of the revised design's loop that it continues.
    pub heir_to: Option<u32>,
}

/// The cable by which a new hub is fed. The hub is its only stop.
#[derive(Clone)]
pub(crate) struct Trunk {
    pub cable: LaidCable,
    /// The groups that break both its sides.
    pub shared: Vec<u32>,
}

/// The ring, or the chain with this number.
pub(crate) type Which = Option<usize>;

impl LaidLoop {
    pub fn of(ring: LaidCable) -> LaidLoop {
        LaidLoop { ring: Arc::new(ring), chains: Vec::new(), heir_to: None }
    }

    pub fn bare(hub: Site) -> LaidLoop {
        LaidLoop::of(LaidCable::new(hub))
    }

    pub fn is_empty(&self) -> bool {
        self.ring.stops.is_empty() && self.chains.is_empty()
    }

    pub fn cable(&self, which: Which) -> &LaidCable {
        which.map_or(&self.ring, |chain| &self.chains[chain])
    }

    pub fn cable_mut(&mut self, which: Which) -> &mut LaidCable {
        let cable = Arc::make_mut(match which {
            Some(chain) => &mut self.chains[chain],
            None => &mut self.ring,
        });
        cable.summary.0.take();
        cable
    }

    pub fn cables(&self) -> impl Iterator<Item = (Which, &LaidCable)> {
        [(None, &*self.ring)]
            .into_iter()
            .chain(self.chains.iter().enumerate().map(|(rank, chain)| (Some(rank), &**chain)))
    }

    pub fn towers(&self) -> impl Iterator<Item = Site> {
        self.cables().flat_map(|(_, cable)| cable.towers())
    }

    /// The towers that a reviewer wants on another loop.
    pub fn misplaced<'a>(&'a self, wishes: &'a Wishes) -> impl Iterator<Item = Site> {
        self.towers().filter(|&tower| wishes.binds(tower) && !wishes.allows(tower, || self.towers()))
    }

    /// The cable and the stop of a tower.
    pub fn find(&self, tower: Site) -> Option<(Which, usize)> {
        self.cables().find_map(|(which, cable)| Some((which, cable.towers().position(|site| site == tower)?)))
    }

    /// Takes a tower out, and all that hangs from it, into `freed`. If it was on the ring, returns its leg and place.
    pub fn remove(&mut self, tower: Site, freed: &mut Vec<Site>) -> Option<(usize, usize)> {
        let (which, stop) = self.find(tower).filter(|&(which, stop)| !self.cable(which).stops[stop].is_built)?;
        freed.push(tower);
        let cable = self.cable_mut(which);
        let place = cable.remove(stop);
        if which.is_some() || cable.stops.is_empty() {
            cable.arcs.truncate(cable.stops.last().map_or(0, |last| last.at));
            cable.to = cable.from;
        }
        self.chains.retain(|chain| {
            // A locked chain comes back with its anchor.
            freed.extend(chain.towers().filter(|_| chain.from == tower && !chain.is_locked));
            chain.from != tower && !chain.stops.is_empty()
        });
        which.is_none().then_some((stop, place))
    }

    pub fn routed(&self, model: &BuildModel) -> Loop {
        let legs = |cable: &LaidCable, is_ring: bool| {
            let count = cable.stops.len() + usize::from(is_ring && !cable.stops.is_empty());
            let leg = |leg| model.leg(cable.ends(leg)[0], cable.ends(leg)[1], &cable.arcs[cable.leg(leg)]);
            cable.line.as_ref().map_or_else(|| (0..count).map(leg).collect(), |line| line.legs.clone())
        };
        let chain = |chain: &Arc<LaidCable>| Chain {
            anchor: chain.from,
            towers: chain.towers().collect(),
            legs: legs(chain, false),
        };
        Loop {
            hub: self.ring.from,
            end_hub: Some(self.ring.to).filter(|&to| to != self.ring.from),
            towers: self.ring.towers().collect(),
            chains: self.chains.iter().map(chain).collect(),
            legs: legs(&self.ring, true),
        }
    }
}

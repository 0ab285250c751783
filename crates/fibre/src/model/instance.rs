//! One fibre problem, whether its distances come from a matrix, a plane or a map.

use std::borrow::Cow;
use std::collections::BTreeMap;

use std::sync::{Arc, OnceLock};

use super::constraints::{Constraints, MaxOutage};
use super::design::{Design, Loop};
use super::map::Map;
use super::metric::Metric;
use super::plane::{MAX_PLANE_SITES, Plane};
use super::prices::Prices;
use super::routes::Leg;
use super::rules::Rules;
use super::site::{Cost, MAX_DISTANCE, MAX_SITES, Positions, Site, SiteKind};
use crate::error::Error;
use crate::source::Source;
use crate::streets::Graph;
use crate::table::some_of;

/// A family of benchmark files, which has a format of its own for designs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Library {
    Tsplib,
    Vrplib,
}

/// Sites, the duct distances between them, and the rules for joining them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// Names the files that are written for this instance.
    pub name: String,
    /// What a design must obey.
    pub rules: Rules,
    /// What the planner asks besides.
    pub constraints: Constraints,
    /// What is doubtful about the input, by site id.
    pub warnings: Vec<String>,
    /// The files that it was read from, which no output may replace.
    pub(crate) sources: Vec<Source>,
    /// How the streets' costs were set, for the record.
    pub(crate) cost_rules: Vec<String>,
    /// Whether its sites or streets seem to be OpenStreetMap's, whose licence asks for credit wherever they are drawn.
    pub(crate) is_openstreetmap: bool,
    pub(crate) library: Option<Library>,
    pub(crate) scale: f64,
    kinds: Vec<SiteKind>,
    /// Per site, unless every tower needs one place.
    demands: Option<Arc<[u32]>>,
    pub(crate) map: Option<Arc<Map>>,
    plane: Option<Arc<Plane>>,
    /// A map or a plane has a matrix only once something needs every distance, and lengths only if they differ from those.
    distances: OnceLock<Vec<u32>>,
    lengths: OnceLock<Vec<u32>>,
    positions: Positions,
}

impl Instance {
    /// Builds an instance under the default rules. `distances` is the square matrix, row by row; its diagonal is
    /// ignored.
    ///
    /// # Errors
    /// If there is no hub, the sizes disagree, or [`MAX_SITES`] or [`MAX_DISTANCE`] is exceeded.
    pub fn new(
        name: impl Into<String>,
        kinds: Vec<SiteKind>,
        mut distances: Vec<u32>,
        positions: Positions,
    ) -> Result<Instance, Error> {
        let sites = kinds.len();
        let refuse = |cause: String| Err(Error::Usage(cause));
        if !kinds.contains(&SiteKind::Hub) {
            return refuse("an instance needs at least one hub".into());
        }
        if sites > MAX_SITES {
            return refuse(format!("{sites} sites are more than the limit of {MAX_SITES}"));
        }
        if distances.len() != sites * sites {
            return refuse(format!("{sites} sites need {} distances, not {}", sites * sites, distances.len()));
        }
        if matches!(&positions, Positions::Plane(points) | Positions::Globe(points) if points.len() != sites) {
            return refuse(format!("{sites} sites need {sites} positions"));
        }
        distances.iter_mut().step_by(sites + 1).for_each(|diagonal| *diagonal = 0);
        if distances.iter().any(|&distance| distance > MAX_DISTANCE) {
            return refuse(format!("a distance is above the limit of {MAX_DISTANCE}"));
        }
        Ok(Instance { distances: distances.into(), ..Instance::bare(name.into(), kinds, positions) })
    }

    /// Builds an instance under the default rules, whose distances follow from a point per site. It needs no matrix.
    ///
    /// # Errors
    /// If there is no hub, the sizes disagree, a coordinate is not finite, or [`MAX_PLANE_SITES`] or [`MAX_DISTANCE`]
    /// is exceeded.
    pub fn from_points(
        name: impl Into<String>,
        kinds: Vec<SiteKind>,
        points: Vec<[f64; 2]>,
        metric: Metric,
    ) -> Result<Instance, Error> {
        Instance::on_plane(name.into(), kinds, Plane::new(points, metric, 1.0))
    }

    pub(crate) fn on_plane(name: String, kinds: Vec<SiteKind>, plane: Plane) -> Result<Instance, Error> {
        let sites = kinds.len();
        let cause = if !kinds.contains(&SiteKind::Hub) {
            "an instance needs at least one hub".into()
        } else if sites > MAX_PLANE_SITES {
            format!("{sites} sites are more than the limit of {MAX_PLANE_SITES}")
        } else if plane.points().len() != sites {
            format!("{sites} sites need {sites} points, not {}", plane.points().len())
        } else if let Some(site) = plane.points().iter().position(|[x, y]| !x.is_finite() || !y.is_finite()) {
            format!("a coordinate of site {site} is not a finite number")
        } else if !plane.is_within_limit() {
            format!("the sites span more than {MAX_DISTANCE}, so sums could overflow; scale the coordinates down")
        } else {
            let bare = Instance::bare(name, kinds, plane.positions());
            return Ok(Instance { scale: plane.scale, plane: Some(Arc::new(plane)), ..bare });
        };
        Err(Error::Usage(cause))
    }

    fn bare(name: String, kinds: Vec<SiteKind>, positions: Positions) -> Instance {
        let (rules, constraints, warnings, sources, map, distances, lengths) = Default::default();
        Instance {
            name,
            rules,
            constraints,
            warnings,
            sources,
            cost_rules: Vec::new(),
            is_openstreetmap: false,
            library: None,
            scale: 1.0,
            kinds,
            demands: None,
            map,
            plane: None,
            distances,
            lengths,
            positions,
        }
    }

    pub(crate) fn on_map(name: String, map: Map) -> Instance {
        let bare = Instance::bare(name, map.sites.kinds.clone(), Positions::Globe(map.sites.positions.clone()));
        Instance { map: Some(Arc::new(map)), ..bare }
    }

    /// The points and the metric, if the distances follow from those.
    pub(crate) fn plane(&self) -> Option<&Plane> {
        self.plane.as_deref()
    }

    /// Makes every distance quick to look up. A plane of more than [`MAX_SITES`] stays as it is.
    pub(crate) fn fill_matrix(&self) {
        if let Some(plane) = self.plane().filter(|_| self.site_count() <= MAX_SITES) {
            self.distances.get_or_init(|| plane.matrix());
        }
        let Some(map) = self.map.as_ref().filter(|map| !map.is_graph()) else { return };
        self.distances.get_or_init(|| {
            let spans = map.distances.all_spans();
            if map.is_priced() {
                self.lengths.get_or_init(|| spans.iter().map(|&span| map.cost_first(span)[1]).collect());
            }
            spans.iter().map(|&span| map.cost_first(span)[0]).collect()
        });
    }

    /// What a site is called: its id in a sites file, and otherwise its number.
    pub fn id(&self, site: Site) -> String {
        self.map.as_ref().map_or_else(|| site.to_string(), |map| map.sites.ids[site.index()].clone())
    }

    /// Whether sites have ids of their own, and not just their numbers.
    pub fn has_ids(&self) -> bool {
        self.map.is_some()
    }

    /// The site with this [`id`](Instance::id).
    pub fn site(&self, id: &str) -> Option<Site> {
        let index = self.map.as_ref().map_or_else(|| id.parse().ok(), |map| map.sites.ids.get_index_of(id));
        index.filter(|&index| index < self.site_count()).map(Site::at)
    }

    /// Some sites by their ids, for a message.
    pub(crate) fn list(&self, sites: impl IntoIterator<Item = Site>) -> String {
        some_of(sites.into_iter().map(|site| self.id(site)))
    }

    /// How many hubs and towers there are.
    pub fn site_count(&self) -> usize {
        self.kinds.len()
    }

    /// Every site, in input order.
    pub fn sites(&self) -> impl Iterator<Item = Site> + use<> {
        (0..self.site_count()).map(Site::at)
    }

    /// The hubs, in input order.
    pub fn hubs(&self) -> impl Iterator<Item = Site> {
        self.sites().filter(|&site| self.is_hub(site))
    }

    /// The towers, in input order.
    pub fn towers(&self) -> impl Iterator<Item = Site> {
        self.sites().filter(|&site| !self.is_hub(site))
    }

    /// What `site` is.
    pub fn kind(&self, site: Site) -> SiteKind {
        self.kinds[site.index()]
    }

    /// Whether `site` is a hub.
    pub fn is_hub(&self, site: Site) -> bool {
        self.kind(site) == SiteKind::Hub
    }

    /// Gives each site its [`demand`](Instance::demand), in input order. Those of hubs are ignored.
    ///
    /// # Errors
    /// If there is not one for each site.
    pub fn set_demands(&mut self, mut demands: Vec<u32>) -> Result<(), Error> {
        let sites = self.site_count();
        if demands.len() != sites {
            return Err(Error::Usage(format!("{sites} sites need {sites} demands, not {}", demands.len())));
        }
        self.hubs().for_each(|hub| demands[hub.index()] = 0);
        let differ = self.towers().any(|tower| demands[tower.index()] != 1);
        self.demands = differ.then(|| demands.into());
        Ok(())
    }

    /// The places that a tower takes on its loop or chain, which the rules' limits count. A hub takes none.
    #[inline]
    pub fn demand(&self, site: Site) -> usize {
        self.demands.as_ref().map_or_else(|| usize::from(!self.is_hub(site)), |demands| demands[site.index()] as usize)
    }

    /// The places that some towers take together.
    pub(crate) fn load<'s>(&self, towers: impl IntoIterator<Item = &'s Site>) -> usize {
        towers.into_iter().map(|&tower| self.demand(tower)).sum()
    }

    /// The demand of all towers together.
    pub fn total_demand(&self) -> usize {
        self.towers().map(|tower| self.demand(tower)).sum()
    }

    /// The same, but each locked tower has the demand that it was built for, where its design says what that was.
    pub(crate) fn as_built(&self) -> Cow<'_, Instance> {
        let (mut built, locked) = (BTreeMap::new(), self.constraints.locked_towers());
        for runs in self.constraints.built_fibres.values() {
            // A chained tower is listed by its chain and by that one's loop.
            let mut own = BTreeMap::<Site, usize>::new();
            runs.iter().for_each(|&(tower, places)| _ = tower.map(|tower| *own.entry(tower).or_default() += places));
            built.extend(own.into_iter().filter(|(tower, _)| locked.contains(tower)));
        }
        if built.iter().all(|(&tower, &demand)| self.demand(tower) == demand) {
            return Cow::Borrowed(self);
        }
        let demand = |site| built.get(&site).map_or(self.demand(site), |&demand| demand).min(u32::MAX as usize) as u32;
        Cow::Owned(Instance { demands: Some(self.sites().map(demand).collect()), ..self.clone() })
    }

    /// Whether any tower's demand differs from 1.
    pub fn has_demands(&self) -> bool {
        self.demands.is_some()
    }

    /// Whether a tower may be on a chain at all. With a chain limit of 0 not even one without demand may.
    pub(crate) fn may_be_chained(&self, tower: Site) -> bool {
        self.demand(tower).max(1) <= self.rules.max_chain && !self.constraints.on_loop.contains(&tower)
    }

    /// The cost of a cable from one site to another; 0 from a site to itself. On a map it is the metres of the cheapest
    /// route, times their costs per metre, to the nearest whole number.
    #[inline]
    pub fn distance(&self, from: Site, to: Site) -> Cost {
        match self.distances.get() {
            Some(distances) => distances[from.index() * self.site_count() + to.index()].into(),
            None => self.span(from, to)[0],
        }
    }

    /// The factor by which the input's distances were multiplied before rounding; usually 1. Costs, bounds and limits
    /// on length all include it.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// A cost in the unit of the input's distances, if those were scaled.
    pub fn unscaled(&self, cost: Cost) -> Option<f64> {
        // The inverse of 0.001 is exact, and so is the product with it.
        let unscaled = if self.scale < 1.0 { cost as f64 * self.scale.recip() } else { cost as f64 / self.scale };
        (self.scale != 1.0).then_some(unscaled)
    }

    /// The length of that cable, which differs from its cost only where streets have costs per metre.
    pub fn length(&self, from: Site, to: Site) -> Cost {
        match self.lengths.get() {
            Some(lengths) => lengths[from.index() * self.site_count() + to.index()].into(),
            None if self.distances.get().is_some() => self.distance(from, to),
            None => self.span(from, to)[1],
        }
    }

    #[inline(never)]
    fn span(&self, from: Site, to: Site) -> [Cost; 2] {
        if let Some(plane) = &self.plane {
            return [plane.distance(from.0, to.0).into(); 2];
        }
        let map = self.map.as_ref().expect("an instance has a matrix, a plane or a map");
        match map.graph().filter(|_| map.is_graph()) {
            Some(graph) => [graph.weights_to(from.0, &[to.0], |node| node == to.0)[0].as_whole(); 2],
            None => map.cost_first(map.distances.span(from.0, to.0)).map(Cost::from),
        }
    }

    /// Whether a loop may have to leave its cheapest routes to be short enough.
    pub(crate) fn has_shorter_ways(&self) -> bool {
        self.constraints.max_loop_length.is_some()
            && self.map.as_ref().is_some_and(|map| map.is_priced() && !map.is_by_length && map.prices.is_none())
    }

    /// If a loop is too long on its cheapest routes and others are shorter: those, with their cost and length.
    pub(crate) fn shorter_way(&self, arcs: impl Iterator<Item = (Site, Site)>) -> Option<(Vec<Leg>, [Cost; 2])> {
        let map = self.map.as_ref().filter(|_| self.has_shorter_ways())?;
        let limit = self.constraints.max_loop_length?;
        let arcs: Vec<_> = arcs.filter(|(from, to)| from != to).collect();
        let length: Cost = arcs.iter().map(|&(from, to)| self.length(from, to)).sum();
        (length > limit).then(|| map.shortest_legs(&arcs))?.filter(|(_, [_, shortest])| *shortest < length)
    }

    /// The same problem with every cable on its shortest route, where that may help loops to keep to their length. A
    /// design for it is valid here, and costs no more.
    pub(crate) fn by_shortest_routes(&self) -> Option<Instance> {
        let map = self.map.as_ref().filter(|_| self.has_shorter_ways())?.by_shortest_routes()?;
        Some(Instance {
            rules: self.rules,
            constraints: self.constraints.clone(),
            demands: self.demands.clone(),
            ..Instance::on_map(self.name.clone(), map)
        })
    }

    /// How many loops with towers a hub may have in all.
    pub(crate) fn loop_limit(&self, hub: Site) -> usize {
        let chains = || self.constraints.locked_chains.iter().filter(|chain| chain.anchor == hub).count();
        let by_ports = self.constraints.ports.get(&hub).map(|ports| ports.saturating_sub(chains()) / 2);
        by_ports.into_iter().chain(self.rules.loops_per_hub).min().unwrap_or(usize::MAX)
    }

    pub(crate) fn no_design(&self, reason: String) -> Error {
        Error::NoDesign { name: self.name.clone(), reason, is_proven: true }
    }

    pub(crate) fn none_found(&self, reason: String) -> Error {
        Error::NoDesign { name: self.name.clone(), reason, is_proven: false }
    }

    /// The price book, if the objective is build cost.
    pub fn prices(&self) -> Option<&Prices> {
        self.map.as_ref()?.prices.as_ref()
    }

    /// The most towers that one avoidable cut may disconnect, if the objective is build cost and has a limit.
    pub fn outage_limit(&self) -> Option<usize> {
        self.prices().and(match self.constraints.max_outage {
            MaxOutage::ChainLimit => Some(self.rules.max_chain),
            MaxOutage::Towers(towers) => Some(towers),
            MaxOutage::Unlimited => None,
        })
    }

    /// Whether cables are routed along streets.
    pub fn has_streets(&self) -> bool {
        self.graph().is_some()
    }

    /// The streets, if there are any.
    pub(crate) fn graph(&self) -> Option<&Arc<Graph>> {
        self.map.as_ref()?.graph()
    }

    /// Whether it is a Steiner graph. Its lengths are then weights, and its positions serve only for drawing.
    pub fn is_graph(&self) -> bool {
        self.node_numbers().is_some()
    }

    /// In a Steiner graph, the number by which its input knows each node.
    pub(crate) fn node_numbers(&self) -> Option<&[u32]> {
        self.map.as_ref()?.node_numbers.as_deref()
    }

    /// Where the sites are.
    pub fn positions(&self) -> &Positions {
        &self.positions
    }
}

impl Loop {
    /// The cost of the loop and its chains.
    pub fn cost(&self, instance: &Instance) -> Cost {
        self.all_arcs().map(|(from, to)| instance.distance(from, to)).sum()
    }

    /// The length of the loop itself.
    pub fn length(&self, instance: &Instance) -> Cost {
        self.arcs().map(|(from, to)| instance.length(from, to)).sum()
    }
}

impl Design {
    /// Whether no loop passes a second hub, as the 2018 rules allow. Lower bounds cover only such designs.
    pub fn has_one_hub_loops(&self, instance: &Instance) -> bool {
        self.loops.iter().flat_map(|ring| &ring.towers).all(|&site| !instance.is_hub(site))
    }

    /// The total length of cable.
    pub fn cost(&self, instance: &Instance) -> Cost {
        let cost = |ring: &Loop| {
            let cheapest = || ring.arcs().map(|(from, to)| instance.distance(from, to)).sum::<Cost>();
            ring.cost(instance) + instance.shorter_way(ring.arcs()).map_or(0, |(_, [cost, _])| cost - cheapest())
        };
        self.loops.iter().map(cost).sum()
    }
}

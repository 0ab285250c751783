//! One fibre problem. It never changes once it is made.

use std::sync::{Arc, OnceLock};

use super::cable::Leg;
use super::choices::Choices;
use super::constraints::Constraints;
use super::design::{Design, Loop};
use super::dig_rules::DigRules;
use super::geometry::{Geometry, Matrix};
use super::lineage::Lineage;
use super::locks::Locks;
use super::map::Map;
use super::objective::Objective;
use super::plane::{MAX_PLANE_SITES, Plane};
use super::prices::{Optics, Prices};
use super::review::Review;
use super::revision::Revision;
use super::rules::{RuleSet, Rules};
use super::site::{Cost, MAX_DISTANCE, MAX_SITES, Positions, Site, SiteKind};
use crate::error::Error;
use crate::gis::Point;
use crate::streets::Graph;
use crate::table::some_of;

/// Sites, the distances between them, what to make least, and what a design must obey. An
/// [`Instance`](crate::Instance) holds one, and lends it only to be read.
#[derive(Clone)]
pub struct Problem {
    /// Names the files that are written for it.
    pub name: String,
    /// What a design must obey.
    pub rules: Rules,
    /// What the planner asks besides.
    pub constraints: Constraints,
    pub(crate) locks: Locks,
    pub(crate) review: Review,
    pub(crate) revision: Option<Arc<Revision>>,
    /// From the revised design or, without one, from the locks.
    pub(crate) lineage: Arc<Lineage>,
    pub(crate) choices: Choices,
    pub(crate) objective: Objective,
    pub(crate) digs: DigRules,
    /// The same before hubs were given their choice of entries, if they were. Records and old certificates are of that.
    pub(crate) before_entries: Option<Arc<Problem>>,
    pub(crate) geometry: Geometry,
    pub(crate) scale: f64,
    kinds: Arc<[SiteKind]>,
    /// Per site, unless every tower needs one place.
    demands: Option<Arc<[u32]>>,
    /// A map or a plane has a matrix only once something needs every distance.
    matrix: OnceLock<Arc<Matrix>>,
}

impl std::fmt::Debug for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, of {} sites under the {}", self.name, self.site_count(), self.rules)
    }
}

impl Problem {
    /// `distances` is the square matrix, row by row. Its diagonal is ignored.
    pub(crate) fn of_matrix(
        name: impl Into<String>,
        kinds: Vec<SiteKind>,
        mut distances: Vec<u32>,
        positions: Positions,
    ) -> Result<Problem, Error> {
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
        let matrix = Arc::new(Matrix { sites, costs: distances, lengths: None });
        Ok(Problem {
            matrix: matrix.clone().into(),
            ..Problem::new(name.into(), &kinds, Geometry::Matrix(matrix, positions.into()))
        })
    }

    pub(crate) fn on_plane(name: String, kinds: Vec<SiteKind>, plane: Plane) -> Result<Problem, Error> {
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
            return Ok(Problem { scale: plane.scale, ..Problem::new(name, &kinds, Geometry::Plane(plane.into())) });
        };
        Err(Error::Usage(cause))
    }

    /// For the least cable, under the default rules.
    pub(crate) fn new(name: String, kinds: &[SiteKind], geometry: Geometry) -> Problem {
        Problem {
            name,
            rules: Rules::default(),
            constraints: Constraints::default(),
            locks: Locks::default(),
            review: Review::default(),
            revision: None,
            lineage: Arc::default(),
            choices: Choices::default(),
            objective: Objective::Cable,
            digs: DigRules::default(),
            before_entries: None,
            geometry,
            scale: 1.0,
            kinds: kinds.into(),
            demands: None,
            matrix: OnceLock::new(),
        }
    }

    pub(crate) fn on_map(name: String, map: Map) -> Problem {
        let map = Arc::new(map);
        let geometry =
            if map.graph().is_some() { Geometry::Streets(map.clone()) } else { Geometry::Globe(map.clone()) };
        Problem::new(name, &map.sites.kinds, geometry)
    }

    /// The same on another map of the same sites and streets.
    pub(crate) fn on_streets(&self, map: Map) -> Problem {
        let geometry = match &self.geometry {
            Geometry::Graph(_, numbers) => Geometry::Graph(map.into(), numbers.clone()),
            _ => Geometry::Streets(map.into()),
        };
        Problem { geometry, matrix: OnceLock::new(), ..self.clone() }
    }

    /// The sites with their ids and any streets, unless there are only distances.
    #[inline]
    pub(crate) fn map(&self) -> Option<&Map> {
        match &self.geometry {
            Geometry::Globe(map) | Geometry::Streets(map) | Geometry::Graph(map, _) => Some(map),
            Geometry::Matrix(..) | Geometry::Plane(_) => None,
        }
    }

    /// The points and the metric, if the distances follow from those.
    #[inline]
    pub(crate) fn plane(&self) -> Option<&Plane> {
        match &self.geometry {
            Geometry::Plane(plane) => Some(plane),
            _ => None,
        }
    }

    /// Makes every distance quick to look up. A graph, and a plane of more than [`MAX_SITES`], stay as they are.
    pub(crate) fn fill_matrix(&self) {
        let sites = self.site_count();
        if self.matrix.get().is_none() && !self.is_graph() && (sites <= MAX_SITES || self.plane().is_none()) {
            self.matrix.get_or_init(|| self.geometry.matrix(sites).expect("it is a map or a plane").into());
        }
    }

    /// What a site is called: its id in a sites file, and otherwise its number.
    pub fn id(&self, site: Site) -> String {
        self.map().map_or_else(|| site.to_string(), |map| map.sites.ids[site.index()].clone())
    }

    /// Whether sites have ids of their own, and not just their numbers.
    pub fn has_ids(&self) -> bool {
        self.map().is_some()
    }

    /// The site with this [`id`](Instance::id).
    pub fn site(&self, id: &str) -> Option<Site> {
        let index = self.map().map_or_else(|| id.parse().ok(), |map| map.sites.ids.get_index_of(id));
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

    /// With a demand for each site, in input order. Those of hubs are ignored.
    pub(crate) fn with_demands(self, mut demands: Vec<u32>) -> Result<Problem, Error> {
        let sites = self.site_count();
        if demands.len() != sites {
            return Err(Error::Usage(format!("{sites} sites need {sites} demands, not {}", demands.len())));
        }
        self.hubs().for_each(|hub| demands[hub.index()] = 0);
        let differ = self.towers().any(|tower| demands[tower.index()] != 1);
        Ok(Problem { demands: differ.then(|| demands.into()), ..self })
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
    pub(crate) fn as_built(&self) -> Problem {
        let built = self.locks.built_demands();
        if built.iter().all(|(&tower, &demand)| self.demand(tower) == demand) {
            return self.clone();
        }
        let demand = |site| built.get(&site).map_or(self.demand(site), |&demand| demand).min(u32::MAX as usize) as u32;
        Problem { demands: Some(self.sites().map(demand).collect()), ..self.clone() }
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
        match self.matrix.get() {
            Some(matrix) => matrix.cost(from, to),
            None => self.geometry.span(from, to)[0],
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
        match self.matrix.get() {
            Some(matrix) => matrix.length(from, to),
            None => self.geometry.span(from, to)[1],
        }
    }

    /// Whether a loop may have to leave its cheapest routes to be short enough.
    pub(crate) fn has_shorter_ways(&self) -> bool {
        self.constraints.max_loop_length.is_some()
            && self.map().is_some_and(|map| map.has_cost_rules() && !map.is_by_length && !self.is_build_cost())
    }

    /// If a loop is too long on its cheapest routes and others are shorter: those, with their cost and length.
    pub(crate) fn shorter_way(&self, arcs: impl Iterator<Item = (Site, Site)>) -> Option<(Vec<Leg>, [Cost; 2])> {
        let map = self.map().filter(|_| self.has_shorter_ways())?;
        let limit = self.constraints.max_loop_length?;
        let arcs: Vec<_> = arcs.filter(|(from, to)| from != to).collect();
        let length: Cost = arcs.iter().map(|&(from, to)| self.length(from, to)).sum();
        (length > limit).then(|| map.shortest_legs(&arcs))?.filter(|(_, [_, shortest])| *shortest < length)
    }

    /// The same problem with every cable on its shortest route, where that may help loops to keep to their length. A
    /// design for it is valid here, and costs no more.
    pub(crate) fn by_shortest_routes(&self) -> Option<Problem> {
        let map = self.map().filter(|_| self.has_shorter_ways())?.by_shortest_routes()?;
        Some(self.on_streets(map))
    }

    /// How many loops with towers a hub may have in all.
    pub(crate) fn loop_limit(&self, hub: Site) -> usize {
        let chains = || self.locks.cables().filter(|lock| !lock.is_loop && lock.sites[0] == hub).count();
        let by_ports = self.constraints.ports.get(&hub).map(|ports| ports.saturating_sub(chains()) / 2);
        by_ports.into_iter().chain(self.rules.loops_per_hub).min().unwrap_or(usize::MAX)
    }

    pub(crate) fn no_design(&self, reason: String) -> Error {
        Error::NoDesign { name: self.name.clone(), reason, is_proven: true }
    }

    pub(crate) fn none_found(&self, reason: String) -> Error {
        Error::NoDesign { name: self.name.clone(), reason, is_proven: false }
    }

    /// Whether the objective is build cost, and not cable.
    pub fn is_build_cost(&self) -> bool {
        matches!(self.objective, Objective::Build { .. })
    }

    /// The price book, if the objective is build cost.
    pub(crate) fn prices(&self) -> Option<&Prices> {
        match &self.objective {
            Objective::Build { prices, .. } => Some(prices),
            Objective::Cable => None,
        }
    }

    /// Those of the price book. A graph has no lengths, and so no budget.
    pub(crate) fn optics(&self) -> Optics {
        self.prices().filter(|_| !self.is_graph()).map_or_else(Optics::default, |prices| prices.optics)
    }

    /// The most towers that one dig may disconnect, if the objective is build cost and has a limit.
    pub fn outage_limit(&self) -> Option<usize> {
        match self.objective {
            Objective::Build { max_outage, .. } => max_outage.towers(),
            Objective::Cable => None,
        }
    }

    pub(crate) fn before_entries(&self) -> &Problem {
        self.before_entries.as_deref().unwrap_or(self)
    }

    /// Whether a loop may end at another hub than its first.
    pub(crate) fn may_end_elsewhere(&self) -> bool {
        self.is_build_cost() && !self.digs.same_hub
    }

    /// The sites round which no cable breaks: the open hubs, and the towers with two entries.
    pub(crate) fn sheltered_points(&self) -> Vec<Point> {
        let Some(map) = self.map() else { return Vec::new() };
        self.open_hubs()
            .chain(map.two_entries.iter().map(|&site| Site::at(site)))
            .map(|site| map.in_space(site))
            .collect()
    }

    /// On a chain, such a tower is fed from one side of its loop alone.
    pub(crate) fn has_one_fibre(&self, tower: Site) -> bool {
        self.prices().is_some_and(|prices| prices.fibres(self.demand(tower)) == 1)
    }

    /// Whether cables are routed along streets.
    pub fn has_streets(&self) -> bool {
        self.graph().is_some()
    }

    /// The rule sets are readings of a contest's statement, so on streets one is named only if it was asked for.
    #[doc(hidden)]
    pub fn names_rule_set(&self) -> bool {
        self.rules.set != RuleSet::Strict || !self.has_streets()
    }

    /// What a design is held to, in words that follow "valid".
    #[doc(hidden)]
    pub fn terms(&self) -> String {
        let (rules, counted) =
            (self.rules, if self.has_demands() { ", each tower counting as its demand" } else { "" });
        if self.names_rule_set() {
            return format!("under the {rules}{counted}");
        }
        format!("with {}{counted}", rules.limits())
    }

    /// The streets, if there are any.
    pub(crate) fn graph(&self) -> Option<&Arc<Graph>> {
        self.map()?.graph()
    }

    /// Whether it is a Steiner graph. Its lengths are then weights, and its positions serve only for drawing.
    pub fn is_graph(&self) -> bool {
        matches!(self.geometry, Geometry::Graph(..))
    }

    /// In a Steiner graph, the number by which its input knows each node.
    pub(crate) fn node_numbers(&self) -> Option<&[u32]> {
        match &self.geometry {
            Geometry::Graph(_, numbers) => Some(numbers),
            _ => None,
        }
    }

    /// Whether its sites or streets seem to be OpenStreetMap's, whose licence asks for credit wherever they are drawn.
    pub(crate) fn is_openstreetmap(&self) -> bool {
        self.map().is_some_and(|map| map.is_openstreetmap)
    }

    /// Where the sites are.
    pub fn positions(&self) -> Positions {
        match &self.geometry {
            Geometry::Matrix(_, positions) => Positions::clone(positions),
            Geometry::Plane(plane) => plane.positions(),
            Geometry::Globe(map) | Geometry::Streets(map) | Geometry::Graph(map, _) => {
                Positions::Globe(map.sites.positions.clone())
            }
        }
    }
}

impl Loop {
    /// The sum of the distances along the loop and its chains.
    pub fn cost(&self, problem: &Problem) -> Cost {
        self.all_arcs().map(|(from, to)| problem.distance(from, to)).sum()
    }

    /// The length of the loop itself.
    pub fn length(&self, problem: &Problem) -> Cost {
        self.arcs().map(|(from, to)| problem.length(from, to)).sum()
    }
}

impl Design {
    /// The sum of the distances along all its cables.
    pub fn cost(&self, problem: &Problem) -> Cost {
        let cost = |ring: &Loop| {
            let cheapest = || ring.arcs().map(|(from, to)| problem.distance(from, to)).sum::<Cost>();
            ring.cost(problem) + problem.shorter_way(ring.arcs()).map_or(0, |(_, [cost, _])| cost - cheapest())
        };
        self.loops.iter().map(cost).sum()
    }
}

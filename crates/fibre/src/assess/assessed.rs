//! A design on a map, with every cut and every fibre worked out.

use super::downtime::{Downtime, minutes_down};
use super::exposed::Protection;
use super::quantities::{Exposure, Quantities};
use super::rollout::Rollout;
use crate::check::{Bill, Cut, Dig, Digs, Optical, cuts_where, hundredths, reaches, same_drops};
use crate::gis::Position;
use crate::problem::{Cable, Design, Leg, Map, Names, Problem, Reach, measure, metres_of, shape_of};
use crate::streets::{Duct, Graph};

/// How many of the worst places are listed.
pub(crate) const PLACES: usize = 200;

pub(crate) struct AssessedDesign<'a> {
    pub problem: &'a Problem,
    pub map: &'a Map,
    /// It has routes.
    pub design: &'a Design,
    pub names: Names,
    /// What a cut in each duct alone does: the worst first, and the drops last.
    pub cuts: Vec<Cut>,
    /// Under the build objective: the worst places, and per duct the worst dig that breaks it.
    pub places: Vec<Dig>,
    pub worst_digs: Vec<usize>,
    /// By site, the minutes a year for which digs leave it without service. It is empty unless the objective is the
    /// build cost on a map.
    pub downtime: Vec<f64>,
    /// Each tower's, under the build objective or a limit on reach.
    pub reaches: Vec<Reach>,
    pub quantities: Quantities,
    pub rollout: Option<Rollout>,
}

impl<'a> AssessedDesign<'a> {
    /// None unless the design has routes. The `digs` are the judge's for this design, if those are at hand.
    pub fn new(problem: &'a Problem, design: &'a Design, digs: Option<&Digs>) -> Option<AssessedDesign<'a>> {
        let mut assessed = AssessedDesign::with_places(problem, design, digs, PLACES)?;
        let ducts = design.ducts();
        let same = problem.is_build_cost().then(|| same_drops(ducts));
        // Nothing is dug where a site stands on its street or its door, or beside another.
        let is_dug = |duct: &u32| {
            !problem.is_build_cost() || problem.is_graph() || hundredths(ducts[*duct as usize].metres) > 0.0
        };
        let cuts = cuts_where(problem, design, |duct| {
            Some(same.as_ref().map_or(duct, |same| same[duct as usize])).filter(is_dug)
        });
        let quantities = &mut assessed.quantities;
        if !problem.is_build_cost() {
            quantities.trench_metres = measure(ducts, cuts.iter().map(|cut| cut.duct))[1];
            quantities.exposure = Some(Exposure::of(ducts, &cuts));
        }
        Some(AssessedDesign { cuts, ..assessed })
    }

    /// Under the build objective it has all but the cuts and the lesser places, and is quick enough for every save.
    pub fn without_cuts(problem: &'a Problem, design: &'a Design, digs: Option<&Digs>) -> Option<AssessedDesign<'a>> {
        AssessedDesign::with_places(problem, design, digs, 1)
    }

    fn with_places(
        problem: &'a Problem,
        design: &'a Design,
        digs: Option<&Digs>,
        count: usize,
    ) -> Option<AssessedDesign<'a>> {
        let (map, graph) = problem.map().zip(design.graph.as_deref())?;
        let (mut quantities, mut places, mut worst_digs) = (Quantities::default(), Vec::new(), Vec::new());
        let mut downtime = Vec::new();
        match problem.prices() {
            Some(prices) => {
                let bill = Bill::new(problem, prices, design);
                quantities.cable_metres =
                    hundredths(design.cables().map(|cable| metres_of(&graph.all, cable.legs)).sum());
                quantities.trench_metres = hundredths(bill.street_metres + bill.drop_metres);
                quantities.bill = Some(bill);
                let digs = match digs {
                    Some(digs) => digs,
                    None => &Digs::new(problem, design),
                };
                (places, worst_digs) = (digs.places(count), digs.by_duct());
                quantities.protection = Some(Protection::new(problem, design, graph, &places));
                if !problem.is_graph() {
                    downtime = digs.exposed_metres().into_iter().map(|metres| minutes_down(prices, metres)).collect();
                    quantities.downtime = Some(Downtime::new(problem, prices, &downtime, problem.towers()));
                }
            }
            None => {
                let [cost, metres] = measure(&graph.all, design.cables().flat_map(|cable| cable.ducts()));
                (quantities.routed_cost, quantities.cable_metres) = (Some(cost), metres);
            }
        }
        let has_optics = (problem.is_build_cost() || problem.constraints.max_reach.is_some()) && !problem.is_graph();
        let reaches = if has_optics { reaches(problem, design) } else { Vec::new() };
        quantities.optical = has_optics.then(|| Optical::new(problem, &reaches));
        Some(AssessedDesign {
            problem,
            map,
            design,
            names: problem.lineage.names(design),
            cuts: Vec::new(),
            places,
            worst_digs,
            downtime,
            reaches,
            quantities,
            rollout: None,
        })
    }

    /// Under the cable objective, notes what keeping to locked lines adds to the design's cost.
    pub fn with_extra_cost(mut self) -> AssessedDesign<'a> {
        if let Some(cost) = self.quantities.routed_cost.filter(|_| self.problem.locks.has_lines()) {
            let extra = hundredths(cost - self.design.cost(self.problem) as f64);
            // The design's cost rounds each arc, of which a tower has at most two.
            self.quantities.locked_extra_cost = (extra.abs() > self.problem.site_count() as f64).then_some(extra);
        }
        self
    }

    pub fn ducts(&self) -> &'a [Duct] {
        self.design.ducts()
    }

    /// The streets, under the build objective.
    pub fn priced_graph(&self) -> Option<&'a Graph> {
        self.design.graph.as_deref().filter(|_| self.problem.is_build_cost())
    }

    pub fn cables(&self) -> impl Iterator<Item = Cable<'a>> + use<'a> {
        self.design.cables()
    }

    /// The cost and the metres of some legs.
    pub fn measure(&self, legs: &[Leg]) -> [f64; 2] {
        measure(self.ducts(), legs.iter().flat_map(|leg| leg.ducts.iter().copied()))
    }

    /// The metres of some legs, as the bill has them.
    pub fn metres(&self, legs: &[Leg]) -> f64 {
        if self.problem.is_build_cost() { hundredths(metres_of(self.ducts(), legs)) } else { self.measure(legs)[1] }
    }

    pub fn shape(&self, legs: &[Leg]) -> Vec<Position> {
        shape_of(self.ducts(), legs)
    }
}

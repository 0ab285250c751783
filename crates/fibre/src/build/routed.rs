//! A design as it would be built: each cable along its ducts.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::cables::routes_for;
use super::disjoint::route_apart;
use super::exposed::Protection;
use crate::anytime::Interrupted;
use crate::check::{Bill, Cut, Optical, cut_at_stops, cuts_where, hundredths, loop_reaches, reaches, same_drops};
use crate::gis::{Position, in_space, metres};
use crate::model::{Design, Instance, Laid, Leg, Loop, Map, Routed, Routes, Site, measure, shape_of};
use crate::streets::{Class, Duct, Graph, Weight};

/// What single cuts can do to a design. Sites' own drops are left out, since no routing avoids them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Exposure {
    /// The most towers that one cut disconnects.
    pub worst_cut: usize,
    /// The metres of duct in which a cut disconnects a tower that is on a loop.
    pub unprotected_metres: f64,
    /// The towers on loops that some cut disconnects.
    pub exposed_loop_towers: usize,
}

/// What a design on a map takes to build.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Quantities {
    /// The cost of the cables as they are drawn. The design's cost rounds each arc, and takes the cheapest routes.
    pub routed_cost: f64,
    /// The metres of cable.
    pub cable_metres: f64,
    /// The metres of duct, each counted once however many cables it holds.
    pub trench_metres: f64,
    /// What single cuts can do.
    pub exposure: Exposure,
    /// If the loops' sides were routed apart: what that adds to the cost.
    pub diverse_extra_cost: Option<f64>,
    /// If so, also the exposure on the cheapest routes.
    pub exposure_without_diverse: Option<Exposure>,
    /// If locked lines leave the cheapest routes: what that adds to the cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locked_extra_cost: Option<f64>,
    /// Under the build objective: what it costs. `routed_cost` is then the build cost too.
    #[serde(flatten)]
    pub bill: Option<Bill>,
    /// Under the build objective: how well it is protected, and where it is not.
    #[serde(flatten)]
    pub protection: Option<Protection>,
    /// Under the build objective or a limit on reach: the longest fibre and its loss.
    #[serde(flatten)]
    pub optical: Option<Optical>,
}

pub(crate) struct RoutedDesign<'a> {
    pub(crate) instance: &'a Instance,
    pub(crate) map: &'a Map,
    pub(crate) design: &'a Design,
    /// Without streets, each pair of sites that a cable joins has a straight duct of its own.
    pub(crate) ducts: Cow<'a, [Duct]>,
    pub(crate) loops: Vec<Routed>,
    /// Under the build objective, the streets that the ducts are of.
    pub(crate) graph: Option<Arc<Graph>>,
    /// The worst first, and the drops last.
    pub(crate) cuts: Vec<Cut>,
    pub quantities: Quantities,
}

/// Each leg on its cheapest route, but for locked lines and loops that would be too long.
pub(crate) fn cheapest_routes(instance: &Instance, graph: &Arc<Graph>, design: &Design) -> Routes {
    let mut loops = each_leg(design, |from, to| graph.route(from.0, to.0, |exit| exit.weight));
    for (ring, routed) in design.loops.iter().zip(&mut loops) {
        if let Some((legs, _)) = instance.shorter_way(ring.arcs()) {
            routed.ring = legs;
        }
    }
    for laid in Laid::all(design, &[]) {
        if let Some(legs) = instance.constraints.locked_route(&laid) {
            *loops[laid.ring].legs_mut(laid.chain) = legs;
        }
    }
    Routes { graph: graph.clone(), loops }
}

/// Routes for a design that has no lines.
pub(crate) fn give_routes(instance: &Instance, design: &Design) -> Routes {
    let graph = instance.graph().expect("the build objective needs streets");
    routes_for(instance, design).unwrap_or_else(|| cheapest_routes(instance, graph, design))
}

fn each_leg(design: &Design, mut ducts: impl FnMut(Site, Site) -> Vec<u32>) -> Vec<Routed> {
    let mut leg = |(from, to)| Leg { from, to, ducts: ducts(from, to) };
    let route = |ring: &Loop| Routed {
        ring: ring.arcs().map(&mut leg).collect(),
        chains: ring.chains.iter().map(|chain| chain.arcs().map(&mut leg).collect()).collect(),
    };
    design.loops.iter().map(route).collect()
}

/// Without streets: a duct for each pair of sites, which is straight unless a locked line says otherwise.
fn across_country(instance: &Instance, map: &Map, design: &Design) -> (Vec<Duct>, Vec<Routed>) {
    let position = |site: Site| map.sites.positions[site.index()];
    let mut drawn = FxHashMap::<(Site, Site), Vec<Vec<Position>>>::default();
    for lock in instance.constraints.drawn_locks.values() {
        let parts = cut_at_stops(&lock.line, &lock.stops.iter().copied().map(position).collect::<Vec<_>>());
        for (ends, part) in lock.stops.windows(2).zip(parts.unwrap_or_default()).filter(|(_, part)| part.len() > 2) {
            drawn.entry((ends[0], ends[1])).or_default().push(part);
        }
    }
    let (mut ducts, mut known) = (Vec::new(), FxHashMap::default());
    let loops = each_leg(design, |from, to| {
        let mut add = |ends: [Site; 2], shape: Vec<Position>| {
            let metres = shape.windows(2).map(|pair| metres(in_space(pair[0]), in_space(pair[1]))).sum();
            let (ends, weight) = (ends.map(|site| site.0), Weight::new(metres, metres));
            ducts.push(Duct { ends, weight, metres, class: Class::Default, shape });
            ducts.len() as u32 - 1
        };
        let own =
            [[from, to], [to, from]].into_iter().find_map(|ends| Some((ends, drawn.get_mut(&ends.into())?.pop()?)));
        vec![match own {
            Some((ends, shape)) => add(ends, shape),
            None => *known
                .entry((from.min(to), from.max(to)))
                .or_insert_with(|| add([from, to], vec![position(from), position(to)])),
        }]
    });
    (ducts, loops)
}

impl<'a> RoutedDesign<'a> {
    /// For the cable objective. With `diverse`, loops are routed apart from themselves until it interrupts.
    pub fn new(
        instance: &'a Instance,
        map: &'a Map,
        design: &'a Design,
        diverse: Option<Interrupted<'_>>,
    ) -> RoutedDesign<'a> {
        let Some(graph) = map.graph() else {
            let (ducts, loops) = across_country(instance, map, design);
            return RoutedDesign::assess(instance, map, design, ducts.into(), loops).with_locked_extra();
        };
        let assess = |loops| RoutedDesign::assess(instance, map, design, Cow::Borrowed(&graph.all), loops);
        let cheapest = assess(cheapest_routes(instance, graph, design).loops);
        let Some(interrupted) = diverse else { return cheapest.with_locked_extra() };
        let RoutedDesign { mut loops, quantities: before, .. } = cheapest;
        let locked: Vec<usize> = Laid::all(design, &[])
            .filter(|laid| laid.chain.is_none() && instance.constraints.drawn_lock(laid).is_some())
            .map(|laid| laid.ring)
            .collect();
        let direct = instance.constraints.max_reach.map(|limit| (limit as f64, loops.clone()));
        let kept: Vec<Vec<Leg>> = locked.iter().map(|&ring| std::mem::take(&mut loops[ring].ring)).collect();
        route_apart(graph, &mut loops, instance.constraints.max_loop_length, interrupted);
        locked.into_iter().zip(kept).for_each(|(ring, legs)| loops[ring].ring = legs);
        if let Some((limit, direct)) = direct {
            for ((ring, routed), direct) in design.loops.iter().zip(&mut loops).zip(direct) {
                if loop_reaches(instance, ring, routed, &graph.all).iter().any(|reach| reach.longest() > limit) {
                    *routed = direct;
                }
            }
        }
        let mut apart = assess(loops);
        apart.quantities.diverse_extra_cost = Some(hundredths(apart.quantities.routed_cost - before.routed_cost));
        apart.quantities.exposure_without_diverse = Some(before.exposure);
        apart
    }

    fn with_locked_extra(mut self) -> Self {
        if !self.instance.constraints.drawn_locks.is_empty() {
            let extra = hundredths(self.quantities.routed_cost - self.design.cost(self.instance) as f64);
            // The design's cost rounds each arc, of which a tower has at most two.
            self.quantities.locked_extra_cost = (extra.abs() > self.instance.site_count() as f64).then_some(extra);
        }
        self
    }

    /// Exactly along routes that have been judged.
    pub fn along(instance: &'a Instance, map: &'a Map, design: &'a Design, routes: &'a Routes) -> RoutedDesign<'a> {
        let mut build =
            RoutedDesign::assess(instance, map, design, Cow::Borrowed(&routes.graph.all), routes.loops.clone());
        if let Some(prices) = instance.prices() {
            let bill = Bill::new(instance, prices, design, routes);
            build.graph = Some(routes.graph.clone());
            build.quantities.routed_cost = bill.build_cost as f64;
            build.quantities.trench_metres = hundredths(bill.street_metres + bill.drop_metres);
            build.quantities.cable_metres = hundredths(build.cables().map(|laid| routes.metres(laid.legs)).sum());
            build.quantities.bill = Some(bill);
            build.quantities.protection = Some(Protection::new(instance, design, routes, &build.cuts));
        }
        build
    }

    /// Only enough to draw the cables: no cuts, and no quantities.
    pub fn without_cuts(instance: &'a Instance, map: &'a Map, design: &'a Design, routes: &'a Routes) -> Self {
        let (ducts, loops, graph) =
            (Cow::Borrowed(&*routes.graph.all), routes.loops.clone(), Some(routes.graph.clone()));
        RoutedDesign {
            instance,
            map,
            design,
            ducts,
            loops,
            graph,
            cuts: Vec::new(),
            quantities: quantities(&[], &[], &[]),
        }
    }

    fn assess(
        instance: &'a Instance,
        map: &'a Map,
        design: &'a Design,
        ducts: Cow<'a, [Duct]>,
        loops: Vec<Routed>,
    ) -> RoutedDesign<'a> {
        let same = instance.prices().map(|_| same_drops(&ducts));
        let count_as = |duct: u32| Some(same.as_ref().map_or(duct, |same| same[duct as usize]));
        let cuts = cuts_where(instance, design, &loops, &ducts, count_as);
        let mut quantities = quantities(&ducts, &loops, &cuts);
        let is_wanted =
            (instance.prices().is_some() || instance.constraints.max_reach.is_some()) && !instance.is_graph();
        quantities.optical = is_wanted.then(|| Optical::new(instance, &reaches(instance, design, &loops, &ducts)));
        RoutedDesign { instance, map, design, ducts, loops, graph: None, cuts, quantities }
    }

    pub(crate) fn cables(&self) -> impl Iterator<Item = Laid<'_>> {
        Laid::all(self.design, &self.loops)
    }

    /// The cost and the metres of some legs.
    pub(crate) fn measure(&self, legs: &[Leg]) -> [f64; 2] {
        measure(&self.ducts, legs.iter().flat_map(|leg| leg.ducts.iter().copied()))
    }

    /// The metres of some legs, as the bill has them.
    pub(crate) fn metres(&self, legs: &[Leg]) -> f64 {
        let exact = || legs.iter().flat_map(|leg| &leg.ducts).map(|&duct| self.ducts[duct as usize].metres).sum();
        if self.graph.is_some() { hundredths(exact()) } else { self.measure(legs)[1] }
    }

    pub(crate) fn shape(&self, legs: &[Leg]) -> Vec<Position> {
        shape_of(&self.ducts, legs)
    }
}

fn quantities(ducts: &[Duct], loops: &[Routed], cuts: &[Cut]) -> Quantities {
    let legs = loops.iter().flat_map(|routed| routed.chains.iter().flatten().chain(&routed.ring));
    let [routed_cost, cable_metres] = measure(ducts, legs.flat_map(|leg| leg.ducts.iter().copied()));
    let in_streets = || cuts.iter().filter(|cut| !cut.is_drop);
    let exposed: rustc_hash::FxHashSet<Site> =
        in_streets().flat_map(|cut| &cut.towers[..cut.loop_towers]).copied().collect();
    Quantities {
        routed_cost,
        cable_metres,
        trench_metres: measure(ducts, cuts.iter().map(|cut| cut.duct))[1],
        exposure: Exposure {
            worst_cut: in_streets().map(|cut| cut.towers.len()).max().unwrap_or(0),
            unprotected_metres: measure(ducts, in_streets().filter(|cut| cut.loop_towers > 0).map(|cut| cut.duct))[1],
            exposed_loop_towers: exposed.len(),
        },
        diverse_extra_cost: None,
        exposure_without_diverse: None,
        locked_extra_cost: None,
        bill: None,
        protection: None,
        optical: None,
    }
}

//! A design's map, as data for `design.js`. Each duct is given once, however many cables it holds.

use serde::Serialize;

use super::backdrop::{Backdrop, Grid};
use super::cuts::Place;
use super::sets::Sets;
use super::words::length_unit;
use crate::build::{Hazard, RoutedDesign};
use crate::check::{Cut, built_part, hundredths, reaches, same_drops};
use crate::gis::Position;
use crate::model::{Design, Instance, Laid, Optics, Positions, Routes, Site};
use crate::page::{Layout, Lines};

#[derive(Serialize)]
pub(super) struct Drawing {
    backdrop: Backdrop,
    unit: &'static str,
    /// Each loop's hub.
    loops: Vec<u32>,
    towers: Towers,
    ducts: Ducts,
    pins: Vec<Pin>,
    loss_budget: Option<f64>,
}

/// How each site is served.
#[derive(Serialize)]
struct Towers {
    /// The number of its cable: twice its loop's index, and one more on a chain. A hub has -1.
    cables: Vec<i64>,
    /// The site before it on that cable, and the length between them.
    feeders: Vec<u32>,
    feeds: Vec<i64>,
    /// Metres and dB in both directions. Both are empty where the run reports none.
    reaches: Vec<[i64; 2]>,
    losses: Vec<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    demands: Option<Vec<usize>>,
    /// With demands and a price book: the fibres for each unit.
    #[serde(skip_serializing_if = "Option::is_none")]
    fibres: Option<usize>,
}

/// Without a map, each arc stands for a duct, and cuts are unknown.
#[derive(Serialize)]
struct Ducts {
    lines: Lines,
    lengths: Vec<f64>,
    /// The numbers of the cables in each.
    cables: Sets,
    lost: Option<Sets>,
    /// The rest are lists of ducts.
    drops: Vec<usize>,
    no_way_round: Vec<usize>,
    built: Vec<usize>,
}

/// A place in the page's lists.
#[derive(Serialize)]
struct Pin {
    at: [f64; 2],
    ducts: Vec<usize>,
    /// Only for a place that has no ducts to take them from.
    towers: Vec<u32>,
}

impl Drawing {
    pub fn new(
        instance: &Instance,
        design: &Design,
        build: Option<&RoutedDesign<'_>>,
        names: Vec<String>,
        places: &[Place],
    ) -> Drawing {
        let grid = grid(instance, build);
        let (ids, hubs) = (instance.sites().map(|site| instance.id(site)), instance.hubs().map(Site::index));
        let streets = instance.map.iter().flat_map(|map| map.street_shapes());
        let pin = |place: &Place| Pin {
            at: grid.project(place.position).map(f64::round),
            ducts: place.cuts.clone(),
            towers: place.towers.iter().filter(|_| place.cuts.is_empty()).map(|tower| tower.0).collect(),
        };
        Drawing {
            backdrop: Backdrop::new(&grid, ids.collect(), names, hubs.collect(), streets),
            unit: length_unit(instance),
            loops: design.loops.iter().map(|ring| ring.hub.0).collect(),
            towers: towers(instance, design, build),
            ducts: build.map_or_else(|| arcs(instance, design, &grid), |build| ducts(build, &grid)),
            pins: places.iter().map(pin).collect(),
            loss_budget: instance.prices().and_then(|prices| prices.optics.budget),
        }
    }
}

fn shapes<'a>(build: &'a RoutedDesign<'_>) -> impl Iterator<Item = &'a [Position]> {
    build.cuts.iter().map(|cut| &build.ducts[cut.duct as usize].shape[..])
}

fn grid(instance: &Instance, build: Option<&RoutedDesign<'_>>) -> Grid {
    let with_ducts = |sites: &[Position]| -> Vec<Position> {
        sites.iter().chain(build.into_iter().flat_map(shapes).flatten()).copied().collect()
    };
    match instance.positions() {
        Positions::Globe(sites) if !instance.is_graph() => Grid::globe(&with_ducts(sites)),
        Positions::Globe(sites) | Positions::Plane(sites) => Grid::schematic(Layout::plane(&with_ducts(sites))),
        Positions::Unknown => Grid::schematic(Layout::estimate(instance.site_count(), |a, b| {
            let (a, b) = (Site::at(a), Site::at(b));
            instance.distance(a, b).min(instance.distance(b, a)) as f64
        })),
    }
}

fn number(laid: &Laid<'_>) -> usize {
    2 * laid.ring + usize::from(laid.chain.is_some())
}

fn towers(instance: &Instance, design: &Design, build: Option<&RoutedDesign<'_>>) -> Towers {
    let count = instance.site_count();
    let (mut cables, mut feeders, mut feeds) = (vec![-1; count], vec![0; count], vec![0; count]);
    for laid in Laid::all(design, build.map_or(&[], |build| &build.loops)) {
        for (leg, (from, &tower)) in
            laid.sites().zip(laid.towers).enumerate().filter(|(_, arc)| !instance.is_hub(*arc.1))
        {
            (cables[tower.index()], feeders[tower.index()]) = (number(&laid) as i64, from.0);
            feeds[tower.index()] = match build {
                Some(build) => build.metres(&laid.legs[leg..=leg]).round() as i64,
                None => instance.length(from, tower),
            };
        }
    }
    let demands = instance.has_demands().then(|| instance.sites().map(|site| instance.demand(site)).collect());
    let fibres = instance.prices().filter(|_| instance.has_demands()).map(|prices| prices.fibres_per_tower);
    let mut towers = Towers { cables, feeders, feeds, demands, fibres, reaches: Vec::new(), losses: Vec::new() };
    if let Some(build) = build.filter(|build| build.quantities.optical.is_some()) {
        let optics = instance.prices().map_or_else(Optics::default, |prices| prices.optics);
        (towers.reaches, towers.losses) = (vec![[0; 2]; count], vec![[0.0; 2]; count]);
        for reach in reaches(instance, design, &build.loops, &build.ducts) {
            towers.reaches[reach.tower.index()] = reach.metres.map(|metres| metres.round() as i64);
            towers.losses[reach.tower.index()] = optics.losses(&reach);
        }
    }
    towers
}

fn arcs(instance: &Instance, design: &Design, grid: &Grid) -> Ducts {
    let mut arcs: Vec<([Site; 2], [usize; 1])> = Vec::new();
    for laid in Laid::all(design, &[]) {
        arcs.extend(laid.stops().windows(2).map(|ends| ([ends[0], ends[1]], [number(&laid)])));
    }
    let cables: Vec<_> = arcs.iter().map(|(ends, cable)| (ends.map(|end| end.0), &cable[..])).collect();
    Ducts {
        lines: Lines::new(arcs.iter().map(|(ends, _)| ends.map(|end| grid.place(end.index())))),
        lengths: arcs.iter().map(|&([from, to], _)| instance.length(from, to) as f64).collect(),
        cables: Sets::new(&cables, 2 * design.loops.len(), |cable| cable),
        lost: None,
        drops: Vec::new(),
        no_way_round: Vec::new(),
        built: Vec::new(),
    }
}

/// In the order of the design's cuts.
fn ducts(build: &RoutedDesign<'_>, grid: &Grid) -> Ducts {
    let RoutedDesign { instance, design, cuts, .. } = build;
    let duct = |cut: &Cut| &build.ducts[cut.duct as usize];
    let mut cut_of = vec![0; build.ducts.len()];
    cuts.iter().enumerate().for_each(|(index, cut)| cut_of[cut.duct as usize] = index);
    if instance.prices().is_some() {
        cut_of = same_drops(&build.ducts).into_iter().map(|same| cut_of[same as usize]).collect();
    }
    let mut inside = vec![Vec::new(); cuts.len()];
    for laid in build.cables() {
        let cable = number(&laid) as u32;
        for cut in laid.ducts().map(|duct| cut_of[duct as usize]) {
            if inside[cut].last() != Some(&cable) {
                inside[cut].push(cable);
            }
        }
    }
    let cables: Vec<_> = cuts.iter().zip(&inside).map(|(cut, cables)| (duct(cut).ends, &cables[..])).collect();
    let lost: Vec<_> = cuts.iter().map(|cut| (duct(cut).ends, &cut.towers[..])).collect();

    let mut is_built = vec![false; cuts.len()];
    let has_phases = build.quantities.bill.as_ref().is_some_and(|bill| bill.built_cost.is_some());
    if let Some(graph) = build.graph.clone().filter(|_| has_phases) {
        let (design, routes) = built_part(instance, design, &Routes { graph, loops: build.loops.clone() });
        let ducts = Laid::all(&design, &routes.loops).flat_map(|laid| laid.ducts());
        ducts.for_each(|duct| is_built[cut_of[duct as usize]] = true);
    }
    let those = |is_one: &dyn Fn(usize) -> bool| (0..cuts.len()).filter(|&cut| is_one(cut)).collect();
    let hazard = |cut: usize| Hazard::of(instance, build.graph.as_ref()?, cuts[cut].duct);
    Ducts {
        lines: grid.lines(shapes(build)),
        lengths: cuts.iter().map(|cut| hundredths(duct(cut).metres)).collect(),
        cables: Sets::new(&cables, 2 * design.loops.len(), |cable| cable as usize),
        lost: Some(Sets::new(&lost, instance.site_count(), Site::index)),
        drops: those(&|cut| cuts[cut].is_drop),
        no_way_round: those(&|cut| hazard(cut) == Some(Hazard::NoWayRound)),
        built: those(&|cut| is_built[cut]),
    }
}

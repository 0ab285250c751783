//! A design's map, as data for `design.js`. Each duct is given once, however many cables it holds.

use std::collections::BTreeSet;

use serde::Serialize;

use super::backdrop::{Backdrop, Grid};
use super::choices::value_text;
use super::cuts::Place;
use super::figures::Target;
use super::review::{Remark, Remarks};
use super::rollout::Phasing;
use super::sets::Sets;
use super::words::length_unit;
use super::works::Works;
use crate::assess::works::{TrenchStatus, trench_statuses};
use crate::assess::{AssessedDesign, no_way_round};
use crate::check::{Cut, Hazard, built_part, hundredths, same_drops};
use crate::gis::Position;
use crate::page::{Lines, Projection, measured};
use crate::problem::{Cable, Design, MILLS, Positions, Problem, Site};
use crate::streets::Class;

#[derive(Serialize)]
pub(super) struct Drawing {
    backdrop: Backdrop,
    unit: &'static str,
    /// Each loop's first hub and its last; its lasting number; and for a trunk, the hub that it feeds.
    loops: Vec<[u32; 2]>,
    numbers: Vec<u32>,
    trunks: Vec<Option<Site>>,
    /// By site, a sentence on what it is worth or costs. It is empty where nothing is chosen.
    choices: Vec<String>,
    unopened: Vec<Site>,
    rollout: Option<Phasing>,
    remarks: Vec<Remarked>,
    /// Both are lists of ducts.
    frozen: Vec<usize>,
    revised: Vec<usize>,
    towers: Towers,
    ducts: Ducts,
    pins: Vec<Pin>,
    loss_budget: Option<f64>,
    /// Where each figure of the summary leads.
    targets: Vec<Option<Target>>,
    /// The ducts of each row of the streets.
    streets: Vec<Vec<usize>>,
    crossings: Spots,
    joints: Spots,
}

/// A [`Remark`], with its ducts by their index among the design's cuts.
#[derive(Serialize)]
struct Remarked {
    words: [String; 2],
    sites: Vec<Site>,
    ducts: Vec<usize>,
    places: Vec<[f64; 2]>,
    sign: &'static str,
}

/// Points on the map, each with its title and a sentence.
#[derive(Serialize)]
struct Spots {
    places: Lines,
    words: Vec<[String; 2]>,
}

impl Spots {
    fn new(grid: &Grid, spots: &[(Position, [String; 2])]) -> Spots {
        Spots {
            places: Lines::new(spots.iter().map(|spot| [grid.project(spot.0)])),
            words: spots.iter().map(|spot| spot.1.clone()).collect(),
        }
    }
}

/// How each site is served.
#[derive(Serialize)]
struct Towers {
    /// The number of its cable: twice its loop's index, and one more on a chain. A hub and an unserved tower have -1.
    cables: Vec<i64>,
    /// The site before it on that cable, and the length between them.
    feeders: Vec<u32>,
    feeds: Vec<i64>,
    /// Metres and dB in both directions. Both are empty where the run reports none.
    reaches: Vec<[i64; 2]>,
    losses: Vec<[f64; 2]>,
    /// Minutes a year. It is empty without a price book.
    downtime: Vec<f64>,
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
    existing: Vec<usize>,
}

/// A place in the page's lists.
#[derive(Serialize)]
struct Pin {
    rank: usize,
    at: [f64; 2],
    ducts: Vec<usize>,
    /// Only for a place that has no ducts to take them from.
    towers: Vec<u32>,
}

impl Drawing {
    pub fn new(
        problem: &Problem,
        design: &Design,
        assessed: Option<&AssessedDesign<'_>>,
        names: Vec<String>,
        places: &[Place],
        (works, remarks): (&Works, &Remarks),
        targets: Vec<Option<Target>>,
    ) -> Drawing {
        let grid = grid(problem, assessed);
        let (ids, hubs) = (problem.sites().map(|site| problem.id(site)), problem.hubs().map(Site::index));
        let streets = problem.map().into_iter().flat_map(|map| map.street_shapes());
        let pin = |place: &Place| Pin {
            rank: place.rank,
            at: grid.project(place.position).map(f64::round),
            ducts: place.cuts.clone(),
            towers: place.towers.iter().filter(|_| place.cuts.is_empty()).map(|tower| tower.0).collect(),
        };
        let cut_of = assessed.map(cuts_by_duct).unwrap_or_default();
        let cuts = |ducts: &[u32]| {
            let cuts = ducts.iter().filter_map(|&duct| *cut_of.get(duct as usize)?);
            cuts.collect::<BTreeSet<usize>>().into_iter().collect()
        };
        let remarked = |remark: &Remark| Remarked {
            words: [remark.title.clone(), remark.sentence.clone()],
            sites: remark.sites.clone(),
            ducts: cuts(&remark.ducts),
            places: remark.places.iter().map(|&place| grid.project(place).map(f64::round)).collect(),
            sign: remark.sign,
        };
        let (lasting, opened) = (problem.lineage.names(design), design.hubs_opened(problem));
        Drawing {
            numbers: (0..design.loops.len()).map(|ring| lasting.of_loop(ring)).collect(),
            trunks: design.loops.iter().map(|ring| ring.is_trunk(problem).then(|| ring.towers[0])).collect(),
            choices: problem.sites().filter(|_| problem.chooses()).map(|site| choice(problem, site)).collect(),
            unopened: problem.choices.candidates.keys().copied().filter(|hub| !opened.contains(hub)).collect(),
            rollout: assessed.and_then(Phasing::new),
            remarks: remarks.all.iter().map(remarked).collect(),
            frozen: cuts(&remarks.frozen),
            revised: cuts(&remarks.revised),
            backdrop: Backdrop::new(&grid, ids.collect(), names, hubs.collect(), streets),
            unit: length_unit(problem),
            loops: design.loops.iter().map(|ring| [ring.hub.0, ring.last_hub().0]).collect(),
            towers: towers(problem, design, assessed),
            ducts: assessed.map_or_else(|| arcs(problem, design, &grid), |assessed| ducts(assessed, &cut_of, &grid)),
            pins: places.iter().map(pin).collect(),
            loss_budget: problem.prices().and_then(|prices| prices.optics.budget),
            targets,
            streets: works.streets.clone(),
            crossings: Spots::new(&grid, &works.crossings),
            joints: Spots::new(&grid, &works.joints),
        }
    }

    pub fn has_existing_ducts(&self) -> bool {
        !self.ducts.existing.is_empty()
    }
}

fn choice(problem: &Problem, site: Site) -> String {
    if let Some((candidate, prices)) = problem.choices.candidates.get(&site).zip(problem.prices()) {
        return format!("It costs {} to open.", measured(candidate.price as f64 / MILLS, &prices.currency));
    }
    let reach = if problem.choices.unreachable.contains(&site) { " No street reaches it." } else { "" };
    match problem.value(site) {
        Some(_) => format!("Its value is {}.{reach}", value_text(problem, site)),
        None if problem.has_optional_sites() && !problem.is_hub(site) => "It must be served.".into(),
        None => String::new(),
    }
}

fn shapes<'a>(assessed: &'a AssessedDesign<'_>) -> impl Iterator<Item = &'a [Position]> {
    assessed.cuts.iter().map(|cut| &assessed.ducts()[cut.duct as usize].shape[..])
}

fn grid(problem: &Problem, assessed: Option<&AssessedDesign<'_>>) -> Grid {
    let with_ducts = |sites: &[Position]| -> Vec<Position> {
        sites.iter().chain(assessed.into_iter().flat_map(shapes).flatten()).copied().collect()
    };
    match problem.positions() {
        Positions::Globe(sites) if !problem.is_graph() => Grid::globe(&with_ducts(&sites)),
        Positions::Globe(sites) | Positions::Plane(sites) => Grid::schematic(Projection::plane(&with_ducts(&sites))),
        Positions::Unknown => Grid::schematic(Projection::estimate(problem.site_count(), |a, b| {
            let (a, b) = (Site::at(a), Site::at(b));
            problem.distance(a, b).min(problem.distance(b, a)) as f64
        })),
    }
}

fn number(cable: &Cable<'_>) -> usize {
    2 * cable.ring + usize::from(cable.chain.is_some())
}

fn towers(problem: &Problem, design: &Design, assessed: Option<&AssessedDesign<'_>>) -> Towers {
    let count = problem.site_count();
    let (mut cables, mut feeders, mut feeds) = (vec![-1; count], vec![0; count], vec![0; count]);
    for cable in design.cables() {
        for (leg, (from, &tower)) in
            cable.sites().zip(cable.towers).enumerate().filter(|(_, arc)| !problem.is_hub(*arc.1))
        {
            (cables[tower.index()], feeders[tower.index()]) = (number(&cable) as i64, from.0);
            feeds[tower.index()] = match assessed {
                Some(assessed) => assessed.metres(&cable.legs[leg..=leg]).round() as i64,
                None => problem.length(from, tower),
            };
        }
    }
    let demands = problem.has_demands().then(|| problem.sites().map(|site| problem.demand(site)).collect());
    let fibres = problem.prices().filter(|_| problem.has_demands()).map(|prices| prices.fibres_per_tower);
    let downtime = assessed.map(|assessed| assessed.downtime.clone()).unwrap_or_default();
    let mut towers =
        Towers { cables, feeders, feeds, demands, fibres, downtime, reaches: Vec::new(), losses: Vec::new() };
    if let Some(assessed) = assessed.filter(|assessed| assessed.quantities.optical.is_some()) {
        let optics = problem.optics();
        (towers.reaches, towers.losses) = (vec![[0; 2]; count], vec![[0.0; 2]; count]);
        for reach in &assessed.reaches {
            towers.reaches[reach.tower.index()] = reach.metres.map(|metres| metres.round() as i64);
            towers.losses[reach.tower.index()] = optics.losses(reach);
        }
    }
    towers
}

fn arcs(problem: &Problem, design: &Design, grid: &Grid) -> Ducts {
    let mut arcs: Vec<([Site; 2], [usize; 1])> = Vec::new();
    for cable in design.cables() {
        arcs.extend(cable.stops().windows(2).map(|ends| ([ends[0], ends[1]], [number(&cable)])));
    }
    let cables: Vec<_> = arcs.iter().map(|(ends, cable)| (ends.map(|end| end.0), &cable[..])).collect();
    Ducts {
        lines: Lines::new(arcs.iter().map(|(ends, _)| ends.map(|end| grid.place(end.index())))),
        lengths: arcs.iter().map(|&([from, to], _)| problem.length(from, to) as f64).collect(),
        cables: Sets::new(&cables, 2 * design.loops.len(), |cable| cable),
        lost: None,
        drops: Vec::new(),
        no_way_round: Vec::new(),
        built: Vec::new(),
        existing: Vec::new(),
    }
}

/// For each duct of the graph, its index among the design's cuts.
fn cuts_by_duct(assessed: &AssessedDesign<'_>) -> Vec<Option<usize>> {
    let AssessedDesign { problem, cuts, .. } = assessed;
    let mut cut_of = vec![None; assessed.ducts().len()];
    cuts.iter().enumerate().for_each(|(index, cut)| cut_of[cut.duct as usize] = Some(index));
    if problem.is_build_cost() {
        cut_of = same_drops(assessed.ducts()).into_iter().map(|same| cut_of[same as usize]).collect();
    }
    cut_of
}

/// In the order of the design's cuts.
fn ducts(assessed: &AssessedDesign<'_>, cut_of: &[Option<usize>], grid: &Grid) -> Ducts {
    let AssessedDesign { problem, design, cuts, .. } = assessed;
    let duct = |cut: &Cut| &assessed.ducts()[cut.duct as usize];
    let mut inside = vec![Vec::new(); cuts.len()];
    for cable in assessed.cables() {
        let number = number(&cable) as u32;
        for cut in cable.ducts().filter_map(|duct| cut_of[duct as usize]) {
            if inside[cut].last() != Some(&number) {
                inside[cut].push(number);
            }
        }
    }
    let cables: Vec<_> = cuts.iter().zip(&inside).map(|(cut, cables)| (duct(cut).ends, &cables[..])).collect();
    let lost: Vec<_> = cuts.iter().map(|cut| (duct(cut).ends, &cut.towers[..])).collect();

    let mut is_built = vec![false; cuts.len()];
    for cut in
        built_part(problem, design).cables().flat_map(|cable| cable.ducts()).filter_map(|duct| cut_of[duct as usize])
    {
        is_built[cut] = true;
    }
    let those = |is_one: &dyn Fn(usize) -> bool| (0..cuts.len()).filter(|&cut| is_one(cut)).collect();
    let hazard = |cut: usize| no_way_round(problem, assessed.priced_graph()?, cuts[cut].duct);
    let statuses = problem.prices().map(|prices| trench_statuses(problem, prices, design));
    let is_existing = |cut: usize| match &statuses {
        Some(statuses) => statuses[cuts[cut].duct as usize] == TrenchStatus::Existing,
        None => matches!(duct(&cuts[cut]).class, Class::Existing(_)),
    };
    Ducts {
        lines: grid.lines(shapes(assessed)),
        lengths: cuts.iter().map(|cut| hundredths(duct(cut).metres)).collect(),
        cables: Sets::new(&cables, 2 * design.loops.len(), |cable| cable as usize),
        lost: Some(Sets::new(&lost, problem.site_count(), Site::index)),
        drops: those(&|cut| cuts[cut].is_drop),
        no_way_round: those(&|cut| hazard(cut) == Some(Hazard::NoWayRound)),
        built: those(&|cut| is_built[cut]),
        existing: those(&is_existing),
    }
}

//! Every dig that a design can suffer. The judge is exact: along each street, it finds the very points at which the set
//! of broken ducts changes.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Serialize;

use super::breaks::{Breaks, hub_losses};
use super::ground::{Breakable, FullNetwork, accepted};
use super::outages::same_drops;
use super::spans::{Chord, Span, chords, sweep};
use super::violation::{Violation, ViolationKind, place};
use crate::gis::{Position, on_globe};
use crate::page::plural;
use crate::problem::{Design, Problem, Site};
use crate::setting::Setting;
use crate::streets::{Class, Graph};

/// The survey ends once it has met so many places over the limit, and a verdict names so many.
const MOST_FAULTS: usize = 200;
const NAMED_FAULTS: usize = 20;
/// Among the places that are accepted, in a sweep.
const ACCEPTED: u32 = u32::MAX;

/// How a dig stands with the outage limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Hazard {
    /// The limit applies.
    Avoidable,
    /// Beyond help: every way from a hub passes here, on its entries.
    LeadIn,
    /// Beyond help: the towers' own drops.
    Drop,
    /// Beyond help: the streets have no way round.
    NoWayRound,
    /// The planner has accepted the place.
    Accepted,
    /// It loses only towers on cables that are built.
    Built,
}

impl Hazard {
    /// Why a dig of this kind loses what it does, with the site of its drop or lead-in.
    pub(crate) fn reason(self, site: Option<&str>) -> String {
        match (self, site) {
            (Hazard::Avoidable, _) => "where other routes would lose fewer".into(),
            (Hazard::LeadIn, Some(hub)) => format!("where every way from hub {hub} passes"),
            (Hazard::Drop, Some(tower)) => format!("at tower {tower} or on its drop"),
            (Hazard::Accepted, _) => "which is accepted".into(),
            (Hazard::Built, _) => "on cables that are built".into(),
            _ => "where the streets have no way round".into(),
        }
    }
}

/// All digs that lose the same towers, with the same standing.
pub(crate) struct Dig {
    pub hazard: Hazard,
    pub towers: Vec<Site>,
    pub position: Position,
    /// The ducts with cables that any of them breaks.
    pub ducts: Vec<u32>,
    /// Of the streets and drops on which they are centred.
    pub metres: f64,
}

impl Dig {
    /// The site whose drop or lead-in it is.
    pub fn site(&self, problem: &Problem, graph: &Graph) -> Option<Site> {
        let mut sites = self
            .ducts
            .iter()
            .map(|&duct| Site(graph.all[duct as usize].ends[0]))
            .filter(|site| site.index() < graph.sites);
        match self.hazard {
            Hazard::Drop => self.towers.first().copied(),
            Hazard::LeadIn => sites.find(|&site| problem.is_hub(site)),
            _ => None,
        }
    }
}

/// The digs that break one set of ducts.
struct Strike {
    towers: usize,
    centres: Vec<(Chord, Span)>,
}

/// It takes most of a judge's time, so the judge hands it on to whoever assesses the design.
pub(crate) struct Digs {
    /// With the hubs that the design opens.
    problem: Problem,
    graph: Arc<Graph>,
    /// All allowed streets, for the digs of twice the radius.
    streets: OnceLock<Breakable>,
    breaks: Breaks,
    /// Those that lose towers, the worst first.
    strikes: Vec<(Vec<u32>, Strike)>,
}

impl Digs {
    /// The design must have routes.
    pub fn new(problem: &Problem, design: &Design) -> Digs {
        let opened = problem.opening(&design.hubs_opened(problem));
        let problem = &opened;
        let (graph, breaks) = (design.graph.as_ref().expect("the design has routes"), Breaks::new(problem, design));
        let used = || (0..graph.all.len()).filter(|&duct| breaks.is_used(duct));
        let mut strikes = IndexMap::<Vec<u32>, Strike, FxBuildHasher>::default();
        let mut strike = |chord: Chord, span: Span, ducts: &[u32]| {
            let index = strikes.get_index_of(ducts).unwrap_or_else(|| {
                strikes.insert_full(ducts.into(), Strike { towers: breaks.count(ducts), centres: Vec::new() }).0
            });
            if strikes[index].towers > 0 {
                strikes[index].centres.push((chord, span));
            }
        };
        if problem.is_graph() {
            // It has no geometry, so a dig breaks one edge.
            for duct in used().filter(|&duct| duct >= graph.sites) {
                chords(graph, [duct].into_iter()).take(1).for_each(|chord| strike(chord, [0.0, 1.0], &[duct as u32]));
            }
        } else {
            let breakable = Breakable::new(problem, graph, used());
            let is_street = |duct: usize| duct < graph.open_ducts() && graph.all[duct].class != Class::Drop;
            for chord in chords(graph, (0..graph.all.len()).filter(|&duct| is_street(duct) || breaks.is_used(duct))) {
                let near = breakable.near(chord.ends, problem.digs.separation);
                if !near.is_empty() {
                    sweep(&near, [0.0, 1.0], |span, ducts| strike(chord, span, ducts));
                }
            }
        }
        let mut strikes: Vec<_> = strikes.into_iter().filter(|(_, strike)| strike.towers > 0).collect();
        strikes.sort_by_key(|(_, strike)| Reverse(strike.towers));
        Digs { problem: opened, graph: graph.clone(), streets: OnceLock::new(), breaks, strikes }
    }

    /// Per duct, the most towers that a dig loses which breaks it.
    pub fn by_duct(&self) -> Vec<usize> {
        let mut worst = vec![0; self.graph.all.len()];
        for (ducts, strike) in self.strikes.iter().rev() {
            for &duct in ducts {
                worst[duct as usize] = strike.towers;
            }
        }
        worst
    }

    /// Per site, the metres of trench on which a dig loses it. Streets without a cable are left out, since rates of
    /// damage are counted by the length of route.
    pub fn exposed_metres(&self) -> Vec<f64> {
        // Sites in one position share a drop, which counts once.
        let (same, mut counted) = (same_drops(&self.graph.all), FxHashSet::default());
        let is_trench: Vec<bool> =
            (0..same.len()).map(|duct| self.breaks.is_used(duct) && counted.insert(same[duct])).collect();
        let weighed = self.strikes.iter().flat_map(|(ducts, strike)| {
            let centres = strike.centres.iter().filter(|(chord, _)| is_trench[chord.duct as usize]);
            let metres: f64 = centres.map(|(chord, span)| chord.metres() * (span[1] - span[0])).sum();
            self.breaks.ranges(ducts).into_iter().map(move |range| (range, metres))
        });
        Digs::sum_by_site(self.problem.site_count(), &self.breaks.towers, weighed)
    }

    /// Per site, the sum of the metres of those ranges of `towers` that hold it. Long ranges take no longer.
    pub fn sum_by_site(sites: usize, towers: &[Site], ranges: impl Iterator<Item = (Range<usize>, f64)>) -> Vec<f64> {
        // Whole micrometres add and subtract exactly, so a tower in no range has 0.
        let mut steps = vec![0; towers.len() + 1];
        for (range, metres) in ranges {
            let micrometres = (metres * 1e6).round() as i64;
            steps[range.start] += micrometres;
            steps[range.end] -= micrometres;
        }
        let (mut sums, mut sum) = (vec![0.0; sites], 0);
        for (tower, step) in towers.iter().zip(steps) {
            sum += step;
            sums[tower.index()] = sum as f64 / 1e6;
        }
        sums
    }

    /// The worst places: all that are over the limit, and on down until there are `least` and one is avoidable.
    pub fn places(&self, least: usize) -> Vec<Dig> {
        let (problem, limit) = (&self.problem, self.problem.outage_limit().unwrap_or(usize::MAX));
        let built: FxHashSet<Site> = problem
            .locks
            .cables()
            .filter(|lock| lock.line.is_some())
            .flat_map(|lock| &lock.sites[1..])
            .copied()
            .collect();
        let (graph, mut network) = (&*self.graph, None);
        let (mut places, mut avoidable) = (IndexMap::<(Hazard, Vec<Site>), Dig, FxBuildHasher>::default(), 0);
        for (ducts, strike) in &self.strikes {
            let has_enough = strike.towers <= limit && (least == 0 || (places.len() >= least && avoidable > 0));
            if has_enough || avoidable >= MOST_FAULTS {
                break;
            }
            let (towers, mut known) = (self.breaks.lost(ducts), FxHashMap::<Vec<u32>, Hazard>::default());
            let network = network.get_or_insert_with(|| FullNetwork::new(problem, graph));
            let mut found = std::collections::BTreeMap::<Hazard, (Chord, Span, f64)>::new();
            for &(chord, span) in &strike.centres {
                let mut near = vec![(chord.duct, span)];
                if !problem.is_graph() {
                    let streets = self.streets.get_or_init(|| Breakable::new(problem, graph, 0..graph.open_ducts()));
                    near = streets.near(chord.ends, problem.digs.wide_radius());
                    near.extend(accepted(problem, chord.ends).map(|span| (ACCEPTED, span)));
                }
                sweep(&near, span, |span, broken| {
                    let hazard =
                        *known.entry(broken.into()).or_insert_with(|| self.hazard(network, broken, &towers, &built));
                    let metres = if problem.is_graph() {
                        self.graph.all[chord.duct as usize].metres
                    } else {
                        chord.metres() * (span[1] - span[0])
                    };
                    found.entry(hazard).or_insert((chord, span, 0.0)).2 += metres;
                });
            }
            for (hazard, (chord, span, metres)) in found {
                let dig = places.entry((hazard, towers.clone())).or_insert_with(|| {
                    avoidable += usize::from(hazard == Hazard::Avoidable);
                    let position =
                        on_globe(chord.at(span[0].midpoint(span[1]))).map(|degrees| (degrees * 1e7).round() / 1e7);
                    Dig { hazard, towers: towers.clone(), position, ducts: Vec::new(), metres: 0.0 }
                });
                dig.metres += metres;
                dig.ducts.extend(ducts);
            }
        }
        let mut places: Vec<Dig> = places.into_values().collect();
        for dig in &mut places {
            dig.ducts.sort_unstable();
            dig.ducts.dedup();
        }
        places
    }

    /// Of a dig that loses these towers, and would at twice its radius break these ducts.
    fn hazard(
        &self,
        network: &mut FullNetwork<'_>,
        broken: &[u32],
        towers: &[Site],
        built: &FxHashSet<Site>,
    ) -> Hazard {
        if broken.last() == Some(&ACCEPTED) {
            return Hazard::Accepted;
        }
        network.cut(broken, usize::MAX);
        let mut helped = towers.iter().filter(|&&tower| !network.is_cut_off(tower)).peekable();
        if helped.peek().is_some() {
            return if helped.all(|tower| built.contains(tower)) { Hazard::Built } else { Hazard::Avoidable };
        }
        let is_entry = |&duct: &u32| {
            let site = self.graph.all[duct as usize].ends[0];
            (site as usize) < self.graph.sites && self.problem.is_hub(Site(site))
        };
        if towers.iter().all(|tower| broken.binary_search(&tower.0).is_ok()) {
            Hazard::Drop
        } else if broken.iter().filter(|&&duct| self.breaks.is_used(duct as usize)).any(is_entry) {
            Hazard::LeadIn
        } else {
            Hazard::NoWayRound
        }
    }
}

/// The faults against the outage limit, and by how many towers they pass it in all.
pub(super) fn judge_outages(
    problem: &Problem,
    design: &Design,
    digs: Option<&Digs>,
) -> (Vec<String>, Vec<Violation>, usize) {
    let Some((limit, digs)) = problem.outage_limit().zip(digs) else { return Default::default() };
    let counted = |towers: &[Site]| {
        format!("{} tower{} ({})", towers.len(), plural(towers.len()), problem.list(towers.iter().copied()))
    };
    let mut over = digs.places(0);
    over.retain(|dig| dig.hazard == Hazard::Avoidable && dig.towers.len() > limit);
    let mut excess: usize = over.iter().map(|dig| dig.towers.len() - limit).sum();
    let named = |dig: &Dig| {
        format!("one dig at {} disconnects {}; the outage limit is {limit}", place(dig.position), counted(&dig.towers))
    };
    let mut hubs = Vec::new();
    for (hub, towers) in hub_losses(problem, design).into_iter().filter(|_| problem.digs.survive_hub_loss) {
        if towers.len() > limit && !towers.iter().all(|tower| problem.locks.towers().contains(tower)) {
            excess += towers.len() - limit;
            let (hub, setting) = (problem.id(hub), Setting::Key("survive_hub_loss"));
            let message =
                format!("the loss of hub {hub} disconnects {}; with {setting} the limit is {limit}", counted(&towers));
            hubs.push(Violation::new(ViolationKind::HubLoss, message));
        }
    }
    hubs.truncate(NAMED_FAULTS);
    (over.iter().take(NAMED_FAULTS).map(named).collect(), hubs, excess)
}

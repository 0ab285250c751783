//! The search that revises a design. It works only round what has changed, and each change must pay its charge.

use super::cables::{self, Districts, Scope, layout_of};
use super::footing::{Footing, Terms, lateness, too_late};
use super::network::NONE;
use super::paths::Paths;
use super::repair::Repair;
use super::search::BuildSearch;
use crate::anytime::{Budget, Interrupted, Rng};
use crate::error::Error;
use crate::problem::{Cost, Design, Problem, Revision, Score, Site};
use crate::solve::search::{Running, Search, Snapshot};

/// With more towers, a round of the search for a trench takes longer than a revision should.
const MOST_FOR_TRENCH: usize = 2000;

/// What differs from when the revised design was made, besides what breaks it.
#[derive(Clone, Copy)]
pub(crate) struct News {
    /// Prices, rules or anything else that may make other cables better anywhere.
    pub in_terms: bool,
    pub in_sites: bool,
}

pub(crate) struct Reviser {
    districts: Districts,
    terms: Terms,
    footing: Footing,
    rng: Rng,
}

/// The tower that is nearest to a node along the streets.
fn tower_near(districts: &Districts, node: u32) -> Option<Site> {
    let model = &districts.layout.occupancy.model;
    let mut paths = Paths::new(&model.network);
    paths.start([node]);
    while let Some((node, metres)) = paths.settle() {
        if let Some(&tower) = model.sites_at(node).iter().find(|site| districts.layout.homes[site.index()] != NONE) {
            return Some(tower);
        }
        paths.relax(&model.network, node, metres, |edge| model.network.edges[edge].metres);
    }
    None
}

/// Where sites have come or gone, the loops round them may change. Otherwise only those may that are at fault, or
/// have been changed already.
fn scope(problem: &Problem, revision: &Revision, districts: &Districts, news: News) -> Scope {
    let (layout, model) = (&districts.layout, &districts.layout.occupancy.model);
    let mut centres = layout.missing(&layout.chosen());
    centres.extend(revision.bereft.iter().filter(|tower| model.towers.binary_search(tower).is_ok()));
    if news.in_sites {
        centres.extend(model.towers.iter().filter(|tower| layout.homes[tower.index()] == NONE));
        let used: Vec<Site> = layout.laid_loops().flat_map(|own| [own.ring.from, own.ring.to]).collect();
        let idle = model.hubs.iter().filter(|hub| !used.contains(hub));
        centres.extend(idle.filter_map(|&hub| tower_near(districts, model.terminal(hub).foot)));
    }
    let mut is_held = if centres.is_empty() { vec![true; problem.site_count()] } else { Vec::new() };
    let (troubled, mut before) = (districts.troubled(), vec![None; problem.site_count()]);
    for ring in &revision.design.loops {
        for site in ring.served() {
            before[site.index()] = Some(ring);
        }
    }
    for laid_loop in layout.laid_loops() {
        let now = laid_loop.routed(model);
        let then = laid_loop.towers().next().and_then(|tower| before[tower.index()]);
        let is_same = then.is_some_and(|then| {
            (now.towers.is_empty() || then.legs == now.legs)
                && now.chains.iter().all(|chain| then.chains.contains(chain))
        });
        if !is_same || laid_loop.towers().any(|tower| troubled.binary_search(&tower).is_ok()) {
            centres.extend(laid_loop.towers());
            for tower in laid_loop.towers().filter(|_| !is_held.is_empty()).collect::<Vec<_>>() {
                is_held[tower.index()] = false;
            }
        }
    }
    centres.sort_unstable();
    centres.dedup();
    Scope { centres, is_held }
}

impl Reviser {
    /// The problem must have a revision. The hubs stay those that it opened.
    ///
    /// # Errors
    /// If the design cannot be mended within the limits and the budget.
    pub fn new(problem: &Problem, seed: u64, news: News, budget: &Budget) -> Result<Reviser, Error> {
        let (revision, is_late) = (problem.revision.as_deref().expect("there is a revision"), &lateness(budget));
        let (footing, mut rng) =
            (Footing::new(problem.opening(&revision.design.hubs_opened(problem)), is_late)?, Rng::new(seed));
        let layout =
            layout_of(&footing.problem, &footing.held, &revision.design, is_late).0.ok_or_else(|| too_late(problem))?;
        let mut districts = Districts::new(layout, rng.fork());
        districts.scope = Some(scope(problem, revision, &districts, news));
        let mut repair = Repair { budget, is_late, rng: &mut rng, spent: 0, has_fallback: false };
        if districts.scope.as_ref().is_some_and(|scope| !scope.centres.is_empty()) {
            repair.mend_in(&mut districts);
        }
        if !districts.layout.is_valid() {
            // The loops at fault cannot do it by themselves.
            districts.scope = districts
                .scope
                .filter(|scope| !scope.centres.is_empty())
                .map(|scope| Scope { is_held: Vec::new(), ..scope });
            repair.mend_in(&mut districts);
        }
        let chosen = districts.layout.chosen();
        let terms = footing.settle(&mut districts, &mut [])?;
        if news.in_terms || districts.layout.chosen() != chosen {
            districts.scope = None;
        }
        Ok(Reviser { districts, terms, footing, rng })
    }

    /// Where loops may change that are not at fault, it is also worth looking for another trench.
    pub fn start<'p>(self) -> Running<'p> {
        let is_wide = self.districts.scope.as_ref().is_none_or(|scope| scope.is_held.is_empty());
        if is_wide && self.footing.model().towers.len() <= MOST_FOR_TRENCH {
            return Running::new(BuildSearch::revising(&self.footing, self.districts, self.terms, self.rng));
        }
        Running::new(self)
    }

    /// Whether it has had to let no dig over the limit, and keeps to the budget.
    pub fn is_sound(&self) -> bool {
        !self.terms.is_nearest && self.is_within_budget()
    }

    pub fn is_within_budget(&self) -> bool {
        self.districts.layout.over_budget() == 0
    }
}

impl Search for Reviser {
    type Job = cables::Job;
    type Done = cables::Done;

    fn cost(&self) -> Cost {
        self.terms.total(&self.districts.layout)
    }

    fn score(&self) -> Score {
        self.terms.score(&self.districts.layout)
    }

    fn snapshot(&self) -> Snapshot {
        let design = self.districts.layout.design();
        Box::new(|| design)
    }

    fn has_choices(&self) -> bool {
        !self
            .districts
            .scope
            .as_ref()
            .map_or(&self.districts.layout.occupancy.model.towers, |scope| &scope.centres)
            .is_empty()
    }

    /// A design from elsewhere would be no revision.
    fn adopt(&mut self, _: &Design) {}

    fn next(&mut self, left: u64) -> cables::Job {
        self.districts.next(left / 2)
    }

    fn run(job: cables::Job, interrupted: Interrupted<'_>) -> (cables::Done, u64) {
        job.run(false, interrupted)
    }

    fn absorb(&mut self, done: cables::Done, _: u64) {
        self.districts.absorb(done);
    }
}

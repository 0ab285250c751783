//! A few hundred sites of a large problem as a problem with a matrix. Nothing in it has the problem's size.

use rustc_hash::FxHashMap;

use super::state::{Solution, Subproblem, Terms};
use crate::problem::{Cost, Loop, Problem, Site};

/// A run of a loop that stays as it is. In a problem its last tower stands for all of it: cables arrive at its first.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub first: Site,
    pub load: usize,
    /// From its first tower to its last, if any limit counts that.
    pub length: Cost,
}

/// By their last towers.
pub(crate) type Stretches = FxHashMap<Site, Stretch>;

/// Translates between a problem and a problem that was cut from it.
pub(crate) struct Excerpt {
    /// By the numbers that the problem takes for its outer ones.
    sites: Vec<Site>,
    numbers: FxHashMap<Site, Site>,
}

impl Excerpt {
    pub fn cut(problem: &Problem, mut terms: Terms, stretches: &Stretches) -> (Excerpt, Subproblem) {
        let mut sites: Vec<Site> =
            terms.towers.iter().copied().chain(terms.roots.iter().map(|root| root.site)).collect();
        let numbers: FxHashMap<Site, Site> = sites.iter().copied().zip((0..).map(Site)).collect();
        // Per site: where cables arrive, and how far they run on from there.
        let mut arrivals: Vec<(usize, Cost)> = (0..sites.len()).map(|site| (site, 0)).collect();
        for (number, tower) in terms.towers.iter().enumerate() {
            if let Some(stretch) = stretches.get(tower) {
                (arrivals[number], terms.demands[number]) = ((sites.len(), stretch.length), stretch.load);
                sites.push(stretch.first);
                terms.on_loop.push(*tower);
            }
        }
        let roots = terms.roots.iter_mut().map(|root| &mut root.site);
        let reaching = terms.fixed_reach.iter_mut().map(|reach| &mut reach.0);
        terms
            .towers
            .iter_mut()
            .chain(&mut terms.on_loop)
            .chain(roots)
            .chain(reaching)
            .for_each(|site| *site = numbers[site]);
        let spans = spans(problem, &sites);
        let span = |from: Site, to: Site| spans[from.index() * sites.len() + arrivals[to.index()].0];
        let subproblem = Subproblem::build(
            terms,
            |from, to| if from == to { 0 } else { span(from, to)[0].into() },
            |from, to| (Cost::from(span(from, to)[1]) + arrivals[to.index()].1).min(u32::MAX.into()),
        );
        (Excerpt { sites, numbers }, subproblem)
    }

    pub fn inward(&self, subproblem: &Subproblem, loops: &[Loop]) -> Solution {
        subproblem.solution(
            loops.iter().map(|ring| subproblem.inward(&ring.renumbered(|site| self.numbers[&site]))).collect(),
        )
    }

    pub fn outward(&self, subproblem: &Subproblem, solution: &Solution) -> Vec<Loop> {
        solution.loops.iter().map(|ring| ring.renumbered(|site| self.site(subproblem.outer[site.index()]))).collect()
    }

    /// The problem's site for one of the problem's outer numbers.
    pub fn site(&self, number: Site) -> Site {
        self.sites[number.index()]
    }
}

/// The cost and the length between every two of `sites`, row by row.
fn spans(problem: &Problem, sites: &[Site]) -> Vec<[u32; 2]> {
    if let Some(map) = problem.map() {
        let mut spans = map.distances.spans_among(&sites.iter().map(|site| site.0).collect::<Vec<_>>());
        spans.iter_mut().for_each(|span| *span = map.cost_first(*span));
        return spans;
    }
    let mut spans = Vec::with_capacity(sites.len() * sites.len());
    for &from in sites {
        match problem.plane() {
            Some(plane) => spans.extend(sites.iter().map(|to| [plane.distance(from.0, to.0); 2])),
            None => spans.extend(sites.iter().map(|&to| [problem.distance(from, to) as u32; 2])),
        }
    }
    spans
}

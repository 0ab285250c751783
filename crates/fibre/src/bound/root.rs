//! The rows and columns that the first LP starts with. Whatever is missing is found later, more slowly.

use super::column::Column;
use super::program::{Limits, fits_loop};
use super::relaxation::Relaxation;
use crate::certificate::Row;
use crate::lp::Lp;
use crate::problem::{Chain, Design, Problem, Site};

/// Each tower starts with arcs from this many towers, for this many hubs. More save pricing rounds and slow each one.
const NEAR_TOWERS: usize = 4;
const NEAR_HUBS: usize = 2;

fn nearest(sites: impl Iterator<Item = Site>, count: usize, distance: impl Fn(Site) -> i64) -> Vec<Site> {
    let mut sites: Vec<Site> = sites.collect();
    sites.sort_by_key(|&site| distance(site));
    sites.truncate(count);
    sites
}

/// The first LP, which holds a valid `design` with one hub a loop.
pub(crate) fn first_relaxation<'i, L: Lp>(problem: &'i Problem, design: &Design, lp: L) -> Relaxation<'i, L> {
    let (rules, limits) = (problem.rules, Limits::of(problem));
    let (mut rows, mut columns) = (Vec::new(), Column::of_design(design).collect::<Vec<_>>());
    for hub in problem.hubs() {
        rows.extend(limits.balances(hub, hub));
        if !limits.carries {
            rows.push(Row::Capacity(hub));
        }
        rows.extend(rules.loops_per_hub.map(|_| Row::Ports(hub)));
    }
    for tower in problem.towers() {
        rows.extend([Row::Cover(tower), Row::In(tower), Row::Out(tower)]);
        columns.push(Column::OnLoop(tower));
        let hubs =
            nearest(problem.hubs(), NEAR_HUBS, |hub| problem.distance(hub, tower) + problem.distance(tower, hub));
        rows.extend(hubs.iter().flat_map(|&hub| limits.balances(tower, hub)));
        for from in nearest(problem.towers().filter(|&other| other != tower), NEAR_TOWERS, |other| {
            problem.distance(other, tower)
        }) {
            if fits_loop(problem, from) && fits_loop(problem, tower) {
                columns.extend(hubs.iter().flat_map(|&hub| Column::arc(hub, from, tower)));
            }
            if problem.demand(tower).max(1) <= rules.max_chain {
                columns.push(Column::Chain(Chain::new(from, vec![tower]).into()));
            }
            rows.push(Row::Subtour { tower, set: vec![from.min(tower), from.max(tower)] });
        }
    }
    if limits.binds {
        rows.push(Row::Load { set: problem.towers().collect(), rounded: true });
    }
    let mut relaxation = Relaxation::new(problem, design.cost(problem) as f64 + 1.0, lp);
    relaxation.add_rows(rows);
    relaxation.add_columns(
        columns.into_iter().filter(|column| limits.carries || !matches!(column, Column::Arc { is_full: true, .. })),
    );
    relaxation
}

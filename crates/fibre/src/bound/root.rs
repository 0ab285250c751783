//! The rows and columns that the first LP starts with. Whatever is missing is found later, more slowly.

use super::column::Column;
use super::program::{Limits, fits_loop};
use super::relaxation::Relaxation;
use crate::certificate::Row;
use crate::lp::Lp;
use crate::model::{Chain, Design, Instance, Site};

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
pub(crate) fn first_relaxation<'i, L: Lp>(instance: &'i Instance, design: &Design, lp: L) -> Relaxation<'i, L> {
    let (rules, limits) = (instance.rules, Limits::of(instance));
    let (mut rows, mut columns) = (Vec::new(), Column::of_design(design).collect::<Vec<_>>());
    for hub in instance.hubs() {
        rows.extend(limits.balances(hub, hub));
        rows.extend((!limits.carries).then_some(Row::Capacity(hub)));
        rows.extend(rules.loops_per_hub.map(|_| Row::Ports(hub)));
    }
    for tower in instance.towers() {
        rows.extend([Row::Cover(tower), Row::In(tower), Row::Out(tower)]);
        columns.push(Column::OnLoop(tower));
        let hubs =
            nearest(instance.hubs(), NEAR_HUBS, |hub| instance.distance(hub, tower) + instance.distance(tower, hub));
        rows.extend(hubs.iter().flat_map(|&hub| limits.balances(tower, hub)));
        for from in nearest(instance.towers().filter(|&other| other != tower), NEAR_TOWERS, |other| {
            instance.distance(other, tower)
        }) {
            if fits_loop(instance, from) && fits_loop(instance, tower) {
                columns.extend(hubs.iter().flat_map(|&hub| Column::arc(hub, from, tower)));
            }
            if instance.demand(tower).max(1) <= rules.max_chain {
                columns.push(Column::Chain(Chain { anchor: from, towers: vec![tower] }.into()));
            }
            rows.push(Row::Subtour { tower, set: vec![from.min(tower), from.max(tower)] });
        }
    }
    if limits.binds {
        rows.push(Row::Load { set: instance.towers().collect(), rounded: true });
    }
    let mut relaxation = Relaxation::new(instance, design.cost(instance) as f64 + 1.0, lp);
    relaxation.add_rows(rows);
    relaxation.add_columns(
        columns.into_iter().filter(|column| limits.carries || !matches!(column, Column::Arc { is_full: true, .. })),
    );
    relaxation
}

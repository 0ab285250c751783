//! Under the cable objective, a design that has lost sites or breaks rules is mended without a search.

use super::cable::extend;
use super::routes::give_routes;
use super::search::{Search, Snapshot};
use crate::anytime::Interrupted;
use crate::check::{ViolationKind, judge};
use crate::error::Error;
use crate::problem::{Cost, Design, Listing, Problem, Site};

/// Gives up the cables that break a rule, and puts every tower that then has none where it adds least.
pub(crate) fn completed(problem: &Problem, partial: &Design) -> Result<Design, Error> {
    let mut design = partial.without_routes();
    loop {
        let listing = Listing::of(&design, problem.site_count());
        let mut faults = judge(problem, &listing, give_routes).violations;
        faults.retain(|fault| fault.kind != ViolationKind::TowerMissed);
        let Some(first) = faults.first() else { return extend(problem, &design) };
        let is_free = |tower: &Site| !problem.locks.towers().contains(tower);
        let first_tower = |line: usize| listing.cables[line - 1].sites.get(1).copied();
        let mut doomed: Vec<Site> =
            faults.iter().filter_map(|fault| first_tower(fault.line?)).filter(is_free).collect();
        // A fault of a hub names no cable.
        if doomed.is_empty() {
            doomed.extend(design.cables().map(|cable| cable.towers[0]).filter(is_free).last());
        }
        if doomed.is_empty() {
            return Err(problem.none_found(format!("the design cannot be mended: {}", first.message)));
        }
        design.loops.retain(|ring| ring.towers.first().is_none_or(|tower| !doomed.contains(tower)));
        for ring in &mut design.loops {
            ring.chains.retain(|chain| !doomed.contains(&chain.towers[0]));
        }
    }
}

/// A design that stays as it is.
pub(super) struct Settled(pub Design, pub Cost);

impl Search for Settled {
    type Job = ();
    type Done = ();

    fn cost(&self) -> Cost {
        self.1
    }

    fn snapshot(&self) -> Snapshot {
        let design = self.0.clone();
        Box::new(|| design)
    }

    fn has_choices(&self) -> bool {
        false
    }

    fn adopt(&mut self, _: &Design) {}

    fn next(&mut self, _: u64) {}

    fn run((): (), _: Interrupted<'_>) -> ((), u64) {
        ((), 1)
    }

    fn absorb(&mut self, (): (), _: u64) {}
}

//! How a revision differs from the design that it revises.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::check::hundredths;
use crate::problem::{Design, Loop, Problem, Revision, Site, cable_name};

/// What a revision has changed. [`compare`](crate::compare) says what each change costs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Revised {
    /// The ids of the towers that had a cable, and have none now or are gone.
    pub dropped: Vec<String>,
    /// Those of the towers that had none.
    pub added: Vec<String>,
    /// Those of the towers that another loop serves now.
    pub moved: Vec<String>,
    /// The loops that are new or gone, or differ in a site or a route, be it of a chain.
    pub loops_changed: Vec<String>,
    /// Under the build objective: the trench that the revised design did not have.
    pub new_trench_metres: Option<f64>,
}

/// The same for the same cables, in whatever order its chains are.
fn sorted(ring: &Loop, with_routes: bool) -> Loop {
    let mut ring = if with_routes { ring.clone() } else { ring.renumbered(|site| site) };
    ring.chains.sort();
    ring
}

impl Revised {
    pub(super) fn new(problem: &Problem, design: &Design) -> Option<Revised> {
        let (revision, lineage, has_routes) = (problem.revision.as_ref()?, &problem.lineage, problem.is_build_cost());
        let numbered = |design: &Design| {
            let names = lineage.names(design);
            let each =
                design.loops.iter().enumerate().map(|(place, ring)| (names.of_loop(place), sorted(ring, has_routes)));
            each.collect::<BTreeSet<_>>()
        };
        let (before, after) = (numbered(&revision.design), numbered(design));
        let mut changed: BTreeSet<u32> = before.symmetric_difference(&after).map(|(number, _)| *number).collect();
        changed.extend(revision.bereft.iter().filter_map(|&tower| lineage.loop_of(tower)));
        changed.extend(revision.ducts.keys().filter(|number| after.iter().all(|own| own.0 != **number)));
        let ids = |sites: Vec<Site>| {
            sites.into_iter().filter(|&site| !problem.is_hub(site)).map(|site| problem.id(site)).collect::<Vec<_>>()
        };
        let had_cable = |tower: &Site| lineage.loop_of(*tower).is_some();
        let new = revision.new_ducts(design);
        Some(Revised {
            dropped: [revision.gone.clone(), ids(design.unserved(problem).into_iter().filter(had_cable).collect())]
                .concat(),
            added: ids(design.loops.iter().flat_map(Loop::served).filter(|tower| !had_cable(tower)).collect()),
            moved: ids(Revision::moved(lineage, design)),
            loops_changed: changed.into_iter().map(|number| cable_name([number, 0])).collect(),
            new_trench_metres: has_routes
                .then(|| hundredths(new.into_iter().map(|duct| design.ducts()[duct as usize].metres).sum())),
        })
    }
}

//! A design that has passed the independent checker. Nothing else is kept or saved.

use rustc_hash::FxHashMap;

use crate::check::{Judgement, Violation, ViolationKind};
use crate::error::Error;
use crate::formats::judge_design;
use crate::problem::{Cost, Design, Problem, Site};

#[derive(Clone)]
pub(crate) struct Judged {
    /// It has routes under the build objective, and only then.
    pub design: Design,
    pub cost: Cost,
    /// Where it misses its protection, and by how many towers in all. Only the nearest design of a search has any.
    pub violations: Vec<Violation>,
    over_limit: usize,
}

impl Judged {
    /// Judges one of our own designs.
    pub fn new(problem: &Problem, mut design: Design) -> Result<Judged, Error> {
        if !problem.is_build_cost() && design.graph.is_some() {
            design = design.without_routes();
        }
        if design.graph.is_some() {
            put_built_first(problem, &mut design);
        }
        let mut judgement = judge_design(problem, &design);
        // To the search, a missing route is only very long. It takes one where a part of the streets has too few loops.
        if let Some(violation) = judgement.violations.iter().find(|violation| violation.kind == ViolationKind::NoRoute)
        {
            return Err(
                problem.none_found(format!("{}; give the hubs near them more ports or loops", violation.message))
            );
        }
        let violations = judgement.violations.extract_if(.., |violation| violation.kind.is_of_protection()).collect();
        let judged = Judged::of(problem, judgement).map_err(|fault| {
            Error::Internal(format!("the search made an invalid design for {}: {fault}", problem.name))
        })?;
        Ok(Judged { violations, ..judged })
    }

    /// A valid design beats every other.
    pub fn beats(&self, other: &Judged) -> bool {
        (self.over_limit, self.cost) < (other.over_limit, other.cost)
    }

    /// The design of a judgement, or its first violation.
    pub fn of(problem: &Problem, judgement: Judgement) -> Result<Judged, String> {
        if let Some(violation) = judgement.violations.first() {
            return Err(violation.to_string());
        }
        let (design, cost) = judgement.design.zip(judgement.cost).expect("a valid design has a cost");
        let keeps_routes = problem.is_build_cost() || design.graph.is_none();
        Ok(Judged {
            design: if keeps_routes { design } else { design.without_routes() },
            cost,
            violations: Vec::new(),
            over_limit: judgement.over_limit,
        })
    }
}

/// Cables and ports are numbered in the design's order, so locked cables come first, in the order that they had. Where
/// hubs anchor chains, the order also says which loop those belong to, and stays.
fn put_built_first(problem: &Problem, design: &mut Design) {
    let first_towers = problem.locks.cables().filter_map(|lock| lock.sites.get(1));
    let ranks: FxHashMap<&Site, usize> = first_towers.zip(0..).collect();
    if ranks.is_empty() || problem.rules.hubs_anchor() {
        return;
    }
    let rank = |towers: &[Site]| towers.iter().find_map(|tower| ranks.get(tower).copied()).unwrap_or(usize::MAX);
    design.loops.sort_by_cached_key(|ring| rank(&ring.towers));
    for ring in &mut design.loops {
        ring.chains.sort_by_cached_key(|chain| rank(&chain.towers));
    }
}

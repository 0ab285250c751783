//! A design that has passed the independent checker. Nothing else is kept or saved.

use std::sync::Arc;

use crate::check::{Digs, Judgement, Violation, ViolationKind};
use crate::error::Error;
use crate::formats::judge_design;
use crate::problem::{Cost, Design, Problem, Score};

#[derive(Clone)]
pub(crate) struct Judged {
    /// It has routes under the build objective, and only then.
    pub design: Design,
    pub cost: Cost,
    /// With the value that it leaves out, where that is what a run makes least.
    pub total: Cost,
    pub score: Score,
    /// Where it misses its protection, and by how many towers in all. Only the nearest design of a search has any.
    pub violations: Vec<Violation>,
    over_limit: usize,
    pub digs: Option<Arc<Digs>>,
}

impl Judged {
    /// Judges one of our own designs.
    pub fn new(problem: &Problem, mut design: Design) -> Result<Judged, Error> {
        if !problem.is_build_cost() && design.graph.is_some() {
            design = design.without_routes();
        }
        sort_by_name(problem, &mut design);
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
        (self.over_limit, self.score) < (other.over_limit, other.score)
    }

    /// The design of a judgement, or its first violation.
    pub fn of(problem: &Problem, judgement: Judgement) -> Result<Judged, String> {
        if let Some(violation) = judgement.violations.first() {
            return Err(violation.to_string());
        }
        let (design, cost) = judgement.design.zip(judgement.cost).expect("a valid design has a cost");
        let keeps_routes = problem.is_build_cost() || design.graph.is_none();
        Ok(Judged {
            total: design.total(problem, cost),
            score: problem.score(&design, cost),
            design: if keeps_routes { design } else { design.without_routes() },
            cost,
            violations: Vec::new(),
            over_limit: judgement.over_limit,
            digs: judgement.digs,
        })
    }
}

/// Ports are numbered in the design's order, so cables that continue earlier ones come first, in the order that they had.
/// Where hubs anchor chains, the order also says which loop those belong to, and stays.
fn sort_by_name(problem: &Problem, design: &mut Design) {
    if problem.rules.hubs_anchor()
        || (problem.revision.is_none() && (problem.locks.is_empty() || design.graph.is_none()))
    {
        return;
    }
    let (names, mut loops) = (problem.lineage.names(design), Vec::new());
    for (place, mut ring) in design.loops.drain(..).enumerate() {
        let mut chains: Vec<_> =
            (0..).map(|chain| names.numbers(place, Some(chain))).take(ring.chains.len()).zip(ring.chains).collect();
        chains.sort_by_key(|(name, _)| *name);
        ring.chains = chains.into_iter().map(|(_, chain)| chain).collect();
        loops.push((names.of_loop(place), ring));
    }
    loops.sort_by_key(|(number, _)| *number);
    design.loops = loops.into_iter().map(|(_, ring)| ring).collect();
}

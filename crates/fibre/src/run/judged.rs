//! A design that has passed the independent checker. Nothing else is kept or saved.

use rustc_hash::FxHashMap;

use crate::build::{check_design, check_routes};
use crate::check::{Verdict, ViolationKind};
use crate::error::Error;
use crate::model::{Cost, Design, Instance, Routes, Site};

#[derive(Clone)]
pub(crate) struct Judged {
    pub design: Design,
    /// Under the build objective, where its cables lie.
    pub routes: Option<Routes>,
    pub cost: Cost,
}

impl Judged {
    /// Judges one of our own designs. Under the build objective, one without routes is given some.
    pub fn new(instance: &Instance, mut design: Design, mut routes: Option<Routes>) -> Result<Judged, Error> {
        routes.iter_mut().for_each(|routes| put_built_first(instance, &mut design, routes));
        let verdict = match &routes {
            Some(routes) => check_routes(instance, &design, routes),
            None => check_design(instance, &design),
        };
        // To the search, a missing route is only very long. It takes one where a part of the streets has too few loops.
        if let Some(violation) = verdict.violations.iter().find(|violation| violation.kind == ViolationKind::NoRoute) {
            return Err(
                instance.none_found(format!("{}; give the hubs near them more ports or loops", violation.message))
            );
        }
        match verdict.violations.first() {
            Some(violation) => {
                Err(Error::Internal(format!("the search made an invalid design for {}: {violation}", instance.name)))
            }
            None => Ok(Judged { design, routes: verdict.routes, cost: verdict.cost.unwrap_or_default() }),
        }
    }

    /// The design of a verdict, or its first violation.
    pub fn of(verdict: Verdict) -> Result<Judged, String> {
        match verdict.design.zip(verdict.cost) {
            Some((design, cost)) => {
                Ok(Judged { design, routes: verdict.routes.filter(|_| verdict.is_build_cost), cost })
            }
            None => Err(verdict.violations[0].to_string()),
        }
    }
}

/// Cables and ports are numbered in the design's order, so locked cables come first, in the order that they had. Where
/// hubs anchor chains, the order also says which loop those belong to, and stays.
fn put_built_first(instance: &Instance, design: &mut Design, routes: &mut Routes) {
    fn sort<A, B>(cables: &mut Vec<A>, lines: &mut Vec<B>, rank: impl Fn(&A) -> usize) {
        let mut both: Vec<(A, B)> = cables.drain(..).zip(lines.drain(..)).collect();
        both.sort_by_cached_key(|(cable, _)| rank(cable));
        (*cables, *lines) = both.into_iter().unzip();
    }
    let loops = instance.constraints.locked_loops.iter().filter_map(|sites| sites.get(1));
    let chains = instance.constraints.locked_chains.iter().filter_map(|chain| chain.towers.first());
    let ranks: FxHashMap<&Site, usize> = loops.chain(chains).zip(0..).collect();
    if ranks.is_empty() || instance.rules.hubs_anchor() {
        return;
    }
    let rank = |towers: &[Site]| towers.iter().find_map(|tower| ranks.get(tower).copied()).unwrap_or(usize::MAX);
    sort(&mut design.loops, &mut routes.loops, |ring| rank(&ring.towers));
    for (ring, routed) in design.loops.iter_mut().zip(&mut routes.loops) {
        sort(&mut ring.chains, &mut routed.chains, |chain| rank(&chain.towers));
    }
}

//! The one check: first which sites each cable joins, and then where it lies.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::bill::Bill;
use super::cables::CableJudge;
use super::choices::judge_choices;
use super::digs::Digs;
use super::layer::{Router, follow_lines};
use super::reach::judge_reach;
use super::review::judge_review;
use super::routes::{broken_leg, judge_routes};
use super::violation::{Violation, ViolationKind};
use crate::problem::{Chain, Cost, Design, Form, Listed, Listing, Loop, Problem, RuleSet, Site};

/// What the judge makes of a design.
#[derive(Clone, Default)]
pub(crate) struct Judgement {
    /// The loops and chains, valid or not, if they fit together. They have routes if those were given or drawn.
    pub design: Option<Design>,
    /// The length of the cable as written, unless a line is malformed. Under the build objective it is the build cost,
    /// if the cables have routes.
    pub cost: Option<Cost>,
    /// In line order.
    pub violations: Vec<Violation>,
    /// Whether the design breaks the strict rules but would pass under the 2018 rules.
    pub fails_only_strict: bool,
    /// By how many towers its digs and hubs pass the outage limit, in all.
    pub over_limit: usize,
    /// Under an outage limit, those of the design.
    pub digs: Option<Arc<Digs>>,
    /// How many cables had no line, and were given a route.
    pub given_routes: usize,
    /// What is doubtful about the file but breaks no rule.
    pub warnings: Vec<String>,
}

impl Judgement {
    /// For a file that holds no design at all.
    pub fn refusal(violation: Violation) -> Judgement {
        Judgement { violations: vec![violation], ..Judgement::default() }
    }

    pub fn is_valid(&self) -> bool {
        self.violations.is_empty()
    }

    pub fn add(&mut self, violation: Violation) {
        if !self.violations.contains(&violation) {
            self.violations.push(violation);
        }
        self.fails_only_strict = false;
    }

    /// The design, if it breaks no rule but of the kinds that are `excused`.
    pub fn design_but_for(&self, excused: impl Fn(ViolationKind) -> bool) -> Option<&Design> {
        self.design.as_ref().filter(|_| self.violations.iter().all(|violation| excused(violation.kind)))
    }
}

pub(crate) fn judge(problem: &Problem, listing: &Listing, router: Router) -> Judgement {
    let mut judgement = judge_sites(problem, listing);
    let Some(design) = judgement.design.take() else { return judgement };
    let mut faults = Vec::new();
    let routed = if listing.form == Form::Features {
        follow_lines(problem, &design, &listing.cables, router, &mut faults)
    } else if listing.graph.is_some() {
        Some((Design { graph: listing.graph.clone(), ..design.clone() }, 0))
    } else if problem.is_build_cost() {
        let given = design.cables().filter(|cable| !problem.locks.has_line_of(cable)).count();
        Some((router(problem, &design), given))
    } else {
        None
    };
    match routed.map(|(routed, given)| (broken_leg(problem, &routed), routed, given)) {
        Some((None, routed, given)) => {
            let found;
            judgement.digs = problem.outage_limit().map(|_| Arc::new(Digs::new(problem, &routed)));
            (found, judgement.over_limit) = judge_routes(problem, &routed, judgement.digs.as_deref(), given > 0);
            judgement.fails_only_strict &= found.is_empty();
            judgement.violations.extend(found);
            if let Some(prices) = problem.prices() {
                let cost = Bill::new(problem, prices, &routed).build_cost;
                for fault in judge_review(problem, &routed).into_iter().chain(judge_choices(problem, &routed, cost)) {
                    judgement.add(fault);
                }
                judgement.cost = Some(cost);
            }
            (judgement.design, judgement.given_routes) = (Some(routed), given);
        }
        Some((Some(broken), ..)) => {
            // Under the cable objective, validity does not depend on routes.
            if problem.is_build_cost() {
                judgement.add(broken);
            }
            judgement.design = Some(design.without_routes());
        }
        None => judgement.design = Some(design),
    }
    for fault in faults {
        judgement.add(fault);
    }
    judgement
}

fn violations(problem: &Problem, cables: &[&Listed], form: Form, set: RuleSet) -> Vec<Violation> {
    let mut judge = CableJudge::new(problem, cables, form, set);
    judge.judge_rules();
    judge.judge_constraints();
    judge.found
}

fn cable_cost(problem: &Problem, cable: &Listed) -> Cost {
    if cable.is_loop
        && let Some((_, [cost, _])) = problem.shorter_way(cable.arcs())
    {
        return cost;
    }
    cable.arcs().map(|(from, to)| problem.distance(from, to)).sum()
}

/// All that needs no routes. Under the build objective that leaves out the cost, the lengths and the reach.
fn judge_sites(problem: &Problem, Listing { form, cables: listed, .. }: &Listing) -> Judgement {
    let (mut cables, mut found) = (Vec::new(), Vec::new());
    for cable in listed {
        match &cable.malformed {
            Some(cause) => {
                found.push(Violation::at(*form, Some(cable.number), ViolationKind::Malformed, cause.clone()))
            }
            None => cables.push(cable),
        }
    }
    let bare = if *form == Form::Features { bare_loops(problem, &cables) } else { Vec::new() };
    cables.extend(&bare);
    let (is_readable, counts_cable) = (found.is_empty(), !problem.is_build_cost());
    let cost = (is_readable && counts_cable).then(|| cables.iter().map(|cable| cable_cost(problem, cable)).sum());
    found.extend(violations(problem, &cables, *form, problem.rules.set));
    found.sort_by_key(|violation| violation.line.unwrap_or(usize::MAX));
    let fails_only_strict =
        is_readable && !found.is_empty() && violations(problem, &cables, *form, RuleSet::Contest2018).is_empty();
    let design = found.iter().all(|violation| violation.kind.leaves_cables_whole()).then(|| assemble(problem, &cables));
    if counts_cable && let Some(design) = &design {
        let reaches = |ring: &Loop| ring.reaches(|_, _, (from, to)| problem.length(from, to) as f64);
        found.extend(judge_reach(problem, || design.loops.iter().flat_map(reaches).collect()));
    }
    Judgement { design, cost, violations: found, fails_only_strict, ..Judgement::default() }
}

/// A bare loop has no shape on a map, so one is implied at each hub that only anchors chains.
fn bare_loops(problem: &Problem, cables: &[&Listed]) -> Vec<Listed> {
    let mut looped: BTreeSet<Site> = cables
        .iter()
        .filter(|cable| cable.is_loop && !problem.is_trunk(cable))
        .flat_map(|cable| cable.stops())
        .collect();
    let mut bare = Vec::new();
    for cable in cables {
        let first = cable.sites[0];
        if problem.rules.hubs_anchor() && problem.is_hub(first) && looped.insert(first) {
            bare.push(Listed::new(cable.number, true, vec![first]));
        }
    }
    bare
}

/// The design of cables that fit together, with each loop turned to start at a hub.
fn assemble(problem: &Problem, cables: &[&Listed]) -> Design {
    let (mut loops, mut loop_of) = (Vec::new(), vec![0; problem.site_count()]);
    for cable in cables.iter().filter(|cable| cable.is_loop) {
        let mut sites = cable.sites.clone();
        sites.rotate_left(cable.sites.iter().position(|&site| problem.is_hub(site)).unwrap_or(0));
        for site in sites.iter().chain(&cable.end_hub).filter(|_| !problem.is_trunk(cable)) {
            loop_of[site.index()] = loops.len();
        }
        loops.push(Loop {
            hub: sites.remove(0),
            end_hub: cable.end_hub,
            towers: sites,
            chains: Vec::new(),
            legs: cable.legs.clone(),
        });
    }
    for cable in cables.iter().filter(|cable| !cable.is_loop && cable.sites.len() > 1) {
        let anchor = cable.sites[0];
        let chain = Chain { anchor, towers: cable.visited().into(), legs: cable.legs.clone() };
        loops[loop_of[anchor.index()]].chains.push(chain);
    }
    Design::new(loops)
}

/// The first rule that the locked cables break, whatever is built round them.
pub(super) fn locks_alone(problem: &Problem) -> Option<Violation> {
    let mut cables: Vec<&Listed> = problem.locks.cables().collect();
    let bare = bare_loops(problem, &cables);
    cables.extend(&bare);
    violations(problem, &cables, Form::Locks, problem.rules.set).into_iter().next()
}

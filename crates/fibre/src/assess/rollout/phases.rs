//! The best of a few orders, cut into phases.

use std::cmp::Reverse;

use serde::Serialize;

use super::needs::Needs;
use super::order::{deletion_turns, forward};
use super::sharing::shared_ratios;
use super::spending::{Spending, spending};
use crate::check::{Digs, part_with};
use crate::problem::{Cable, Cost, Design, MILLS, Mills, Prices, Problem, Site, to_cost, to_mills};

/// In the search for an order, a tower of no value counts for so many thousandths, so that the cheaper comes first.
const LEAST_WORTH: f64 = 1e-3;

/// Blocks whose value for their cost differs by about this share count as equal, and are ordered branch by branch. A
/// narrower band follows the blocks more closely, but may begin several at once.
const BAND: f64 = 0.02;

/// The network once one phase of a rollout is built.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Phase {
    /// From 1.
    pub phase: usize,
    /// Of this phase and the earlier ones, with cables of their final sizes. The last is the design's cost.
    pub cost: Cost,
    /// Of this phase alone.
    pub added: Cost,
    /// Of the towers that are served by then. Where none has a value, each is worth 1.
    pub value: f64,
    /// How many those are.
    pub sites: usize,
    /// The most of them that any one dig disconnects.
    pub worst_dig: usize,
    /// The towers that it adds, in build order.
    #[serde(skip)]
    pub towers: Vec<Site>,
    /// The hubs that get their first cable.
    #[serde(skip)]
    pub hubs: Vec<Site>,
}

/// One tower of the order.
pub(crate) struct Step {
    pub tower: Site,
    pub added: Cost,
    /// With all that come before it.
    pub cost: Cost,
    pub value: f64,
}

pub(crate) struct Rollout {
    pub steps: Vec<Step>,
    pub phases: Vec<Phase>,
    site_phases: Vec<Option<u8>>,
    duct_phases: Vec<Option<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Built,
    Required,
    Optional,
}

fn urgency(problem: &Problem, tower: Site) -> Urgency {
    match problem.value(tower) {
        _ if problem.locks.towers().contains(&tower) => Urgency::Built,
        None => Urgency::Required,
        Some(_) => Urgency::Optional,
    }
}

fn value(problem: &Problem, tower: Site) -> Mills {
    problem.value(tower).unwrap_or(if problem.has_optional_sites() { 0 } else { to_mills(1.0) })
}

struct Order {
    towers: Vec<Site>,
    /// The numbers of towers after which a phase may end, ascending: within no chain, and not before all that is built.
    ends: Vec<usize>,
    built: usize,
    spending: Spending,
}

fn best_order(problem: &Problem, prices: &Prices, design: &Design) -> Option<Order> {
    let needs = Needs::new(problem, prices, design);
    let most = problem.choices.values.iter().flatten().max().map_or(1.0, |&most| most as f64 + 1.0);
    let worth = |tower: &Site| problem.value(*tower).map_or(most, |value| (value as f64).max(LEAST_WORTH));
    let worths: Vec<f64> = needs.all.iter().map(|need| need.towers.iter().map(worth).sum()).collect();
    let urgencies: Vec<Option<Urgency>> =
        needs.all.iter().map(|need| need.towers.iter().map(|&tower| urgency(problem, tower)).min()).collect();
    let turns = deletion_turns(&needs, &worths);
    let ratios = shared_ratios(&needs, &worths);
    let band = |need: usize| Reverse((ratios[need].ln() / BAND).floor() as i64);
    let orders = [
        forward(&needs, &worths, |need| urgencies[need]),
        forward(&needs, &worths, |need| (urgencies[need], Reverse(turns[need]))),
        forward(&needs, &worths, |need| (urgencies[need], band(need))),
    ];
    let priced = |order: Vec<usize>| {
        let (mut towers, mut ends, mut built) = (Vec::new(), Vec::new(), 0);
        for need in order {
            towers.extend(needs.all[need].towers);
            if urgencies[need] == Some(Urgency::Built) {
                built = towers.len();
                ends.clear();
            }
            ends.push(towers.len());
        }
        Order { spending: spending(problem, prices, design, &towers), towers, ends, built }
    };
    // The area above the curve: each tower's worth, times the money that is spent until it is served.
    let wait = |order: &Order| {
        let (mut spent, mut wait) = (0, 0.0);
        for (tower, added) in order.towers.iter().zip(&order.spending.added) {
            spent += added;
            wait += worth(tower) * spent as f64;
        }
        wait
    };
    orders.into_iter().filter(|order| !order.is_empty()).map(priced).min_by(|a, b| wait(a).total_cmp(&wait(b)))
}

/// How many towers are served after each phase. Phase k has all that k shares of the money still to be spent can buy,
/// but that every phase adds something.
fn cuts(order: &Order, steps: &[Step], count: usize) -> Vec<usize> {
    let cost = |towers: usize| towers.checked_sub(1).map_or(0, |last| i128::from(steps[last].cost));
    let ends = if order.built > 0 && order.ends.len() > 1 { &order.ends[1..] } else { &order.ends[..] };
    let (count, built, total) = (count.min(ends.len()), cost(order.built), cost(steps.len()));
    let (mut cuts, mut taken) = (Vec::new(), 0);
    for phase in 1..=count {
        let budget_of = |phase: usize| built + (total - built) * phase as i128 / count as i128;
        // Phases whose money is spent already share what is left of the next budget that is not.
        let spent = cuts.last().map_or(built, |&last| cost(last));
        let next = (phase..count).find(|&next| budget_of(next) > spent).unwrap_or(count);
        let budget = spent + (budget_of(next) - spent) / (next - phase + 1) as i128;
        taken = ends.partition_point(|&end| cost(end) <= budget).clamp(taken + 1, ends.len() - (count - phase));
        cuts.push(ends[taken - 1]);
    }
    cuts
}

impl Rollout {
    /// Of a design with routes. It has fewer phases than `count` if it has fewer parts, and none if it serves nobody.
    pub fn new(problem: &Problem, prices: &Prices, design: &Design, count: usize) -> Rollout {
        let mut rollout =
            Rollout { steps: Vec::new(), phases: Vec::new(), site_phases: Vec::new(), duct_phases: Vec::new() };
        let Some(order) = best_order(problem, prices, design) else { return rollout };
        let (mut spent, mut served) = (0, 0);
        for (&tower, added) in order.towers.iter().zip(&order.spending.added) {
            let before = to_cost(spent);
            spent += added;
            served += value(problem, tower);
            let cost = to_cost(spent);
            rollout.steps.push(Step { tower, added: cost - before, cost, value: served as f64 / MILLS });
        }
        let cuts = cuts(&order, &rollout.steps, count);
        let phase_of =
            |step: &Option<u32>| step.map(|step| cuts.partition_point(|&cut| cut <= step as usize) as u8 + 1);
        rollout.site_phases = order.spending.site_steps.iter().map(phase_of).collect();
        rollout.duct_phases = order.spending.duct_steps.iter().map(phase_of).collect();
        for (phase, sites) in (1..).zip(cuts) {
            let (first, before) = rollout.phases.last().map_or((0, 0), |last| (last.sites, last.cost));
            let Step { cost, value, .. } = rollout.steps[sites - 1];
            let part = part_with(problem, design, |site| rollout.of_site(site).is_some_and(|own| own <= phase));
            rollout.phases.push(Phase {
                phase,
                cost,
                added: cost - before,
                value,
                sites,
                worst_dig: Digs::new(problem, &part).by_duct().into_iter().max().unwrap_or(0),
                towers: order.towers[first..sites].into(),
                hubs: problem.hubs().filter(|&hub| rollout.of_site(hub) == Some(phase)).collect(),
            });
        }
        rollout
    }

    /// The phase in which a site gets its first cable.
    pub fn of_site(&self, site: Site) -> Option<usize> {
        self.site_phases.get(site.index()).copied().flatten().map(usize::from)
    }

    /// That in which a duct is dug.
    pub fn of_duct(&self, duct: u32) -> Option<usize> {
        self.duct_phases.get(duct as usize).copied().flatten().map(usize::from)
    }

    /// That in which a cable is laid. A loop's spurs come with their towers.
    pub fn of_cable(&self, cable: &Cable<'_>) -> Option<usize> {
        cable.towers.iter().filter_map(|&tower| self.of_site(tower)).min()
    }
}

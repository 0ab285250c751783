//! Which link to upgrade: the gap by failed link, and the gap that is left after each of the most promising upgrades.

use std::sync::Arc;

use super::incumbent::Incumbent;
use super::options::Options;
use super::scenarios;
use super::witness::Witness;
use crate::anytime::Budget;
use crate::causes::explain;
use crate::error::Error;
use crate::model::{Pair, Problem};
use crate::outcome::{FailureGap, Measurement, Upgrade};
use crate::replay::Found;
use crate::setting::Setting;

/// Upgrades are ranked on the traffic of so many scenarios. More sees the next worst case, and ranks fewer links in time.
const RANKED_CASES: usize = 6;
const MAX_RANKED: usize = 60;
const MAX_FACTOR: f64 = 1e3;

pub(super) fn by_failure(cases: &[Witness]) -> Vec<FailureGap> {
    let mut gaps = Vec::<FailureGap>::new();
    for case in cases {
        for &link in &case.failed {
            if gaps.iter().all(|known| known.link != link) {
                gaps.push(FailureGap { link, gap: case.gap });
            }
        }
    }
    gaps
}

/// How many upgrades will be attacked.
pub(super) fn count(problem: &Problem, options: &Options) -> Result<usize, Error> {
    if !(options.upgrade_factor > 1.0 && options.upgrade_factor <= MAX_FACTOR) {
        return Err(Error::Usage(format!(
            "{} must be above 1, and at most {MAX_FACTOR}",
            Setting::Key("upgrade_factor")
        )));
    }
    Ok(if options.upgrades == 0 { 0 } else { options.upgrades.min(problem.topology.two_way_links().len()) })
}

/// Ranks the upgrades on the worst traffic so far, and attacks the first `count`, since the adversary adapts. What those
/// attacks find is tried on the network as it is too, so that a luckier search does not pass for a harmful upgrade.
/// The ranking has the first `share` of the budget, and each attack a later one.
pub(super) fn attack(
    incumbent: &mut Incumbent<'_, '_>,
    series: &[Measurement],
    count: usize,
    share: impl Fn(usize) -> Budget,
) -> Result<Vec<Upgrade>, Error> {
    let (problem, options) = (incumbent.problem, incumbent.options);
    let budget = &options.budget;
    let Some(best) = incumbent.best.clone() else { return Ok(Vec::new()) };
    let mut cases = vec![Witness::of(problem, &best)];
    cases.extend(incumbent.cases.iter().take(RANKED_CASES).skip(1).cloned());
    let (ranking, mut ranked) = (share(0), Vec::new());
    for link in suspects(problem, &best).into_iter().take(MAX_RANKED.max(count)) {
        if ranked.len() >= count && ranking.is_over() {
            break;
        }
        let upgraded = problem.with_upgrade(link, options.upgrade_factor);
        let replayed = cases.iter().filter_map(|case| case.on(&upgraded, &|| budget.is_over()));
        let replayed: Vec<Found> = replayed.collect();
        let sum: f64 = replayed.iter().map(|found| found.replay.gap).sum();
        let worst = replayed.into_iter().max_by(|a, b| a.replay.gap.total_cmp(&b.replay.gap));
        ranked.extend(worst.map(|worst| (link, upgraded, worst, sum)));
    }
    ranked.sort_by(|a, b| a.2.replay.gap.total_cmp(&b.2.replay.gap).then(a.3.total_cmp(&b.3)));
    let mut upgrades = Vec::new();
    for (index, (link, upgraded, start, _)) in (1..=count).zip(ranked).take_while(|_| !budget.is_over()) {
        let mut own = Incumbent::new(&upgraded, options, None, incumbent.on_event);
        own.resume(Some(start));
        let bound = scenarios::attack(&mut own, series, None, &share(index))?;
        let witness = own.best.as_ref().map(|found| Witness::of(&upgraded, found));
        let outcome = own.finish(bound);
        upgrades.push(Upgrade {
            link,
            factor: options.upgrade_factor,
            gap: outcome.replay.gap,
            proven: outcome.proven,
        });
        incumbent.take(witness.and_then(|witness| witness.on(problem, &|| budget.is_over())).map(Arc::new));
    }
    upgrades.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    Ok(upgrades)
}

/// The two-way links, those at which the worst traffic loses most first.
fn suspects(problem: &Problem, best: &Found) -> Vec<Pair> {
    let (topology, lost) = (problem.topology(), explain(problem, &best.demands, &best.replay).lost);
    let blame = |ends: &Pair| -> f64 {
        let ways = [(ends.source, ends.target), (ends.target, ends.source)];
        ways.into_iter().filter_map(|(from, to)| topology.link_between(from, to)).map(|link| lost[link]).sum()
    };
    let mut links = topology.two_way_links();
    links.sort_by(|a, b| blame(b).total_cmp(&blame(a)));
    links
}

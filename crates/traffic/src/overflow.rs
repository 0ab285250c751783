//! Pinned traffic that overfills a link. A gap is taken only over traffic that does not, so this is a finding of its own.

use super::model::{Demands, Pair, Problem};
use super::replay::tidy;

/// The smallest traffic exceeds the capacity by up to this share, so that the excess is more than rounding.
const MARGIN: f64 = 1e-3;
/// The links that may be searched on a network whose pairs are sampled. More looks at more sources, and takes longer.
const SEARCHED_LINKS: usize = 2_000_000;

/// The smallest traffic whose pinned demands overfill a link: the fewest demands, and then the least load.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overflow {
    /// The link, as a position in [`Topology::links`](super::Topology::links).
    pub link: usize,
    /// What is pinned on it.
    pub load: f64,
    /// The demands, each of them pinned and within its limits.
    pub demands: Demands,
}

impl Overflow {
    /// The finding, in words.
    pub fn describe(&self, problem: &Problem) -> String {
        let [load, capacity] = [self.load, problem.topology.links[self.link].capacity].map(crate::page::amount);
        let (count, link) = (self.demands.len(), problem.topology.link_ends_name(self.link));
        let who = if count == 1 { "1 pinned demand puts".into() } else { format!("{count} pinned demands put") };
        format!("{who} {load} on the link {link}, whose capacity is {capacity}")
    }

    pub(crate) fn size(&self) -> (usize, f64) {
        (self.demands.len(), self.load)
    }
}

/// On a network whose pairs are sampled, the smallest among the sample.
pub(crate) fn smallest(problem: &Problem) -> Option<Overflow> {
    if !problem.uses_pinning() || !problem.counts_flow() {
        return None;
    }
    let (links, all) = (&problem.topology.links, problem.candidates());
    let pinnable = |pair: Pair| match &problem.challenge {
        Some(challenge) => challenge.levels.iter().copied().rfind(|&level| problem.pins(pair, level)).unwrap_or(0.0),
        None if problem.pins(pair, problem.range(pair).0) => problem.range(pair).1.min(problem.threshold()),
        None => 0.0,
    };
    // The pairs are in order of source, and each source costs a search of the whole network.
    let sources = if problem.is_sampled() { SEARCHED_LINKS / links.len() } else { usize::MAX };
    let mut amounts: Vec<(f64, Pair)> =
        all.iter().take_while(|pair| pair.source < sources).map(|&pair| (pinnable(pair), pair)).collect();
    amounts.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Largest first, each link counts the demands that it takes to overfill it.
    let is_over = |link: usize, load: f64| load > links[link].capacity + 2.0 * problem.overflow_tolerance();
    let mut taken = vec![(0, 0.0); links.len()];
    for &(amount, pair) in amounts.iter().take_while(|(amount, _)| *amount > 0.0) {
        problem.routes.along_first(pair, |link| {
            if !is_over(link, taken[link].1) {
                taken[link] = (taken[link].0 + 1, taken[link].1 + amount);
            }
        });
    }
    let overfilled =
        (0..links.len()).filter(|&link| is_over(link, taken[link].1) && taken[link].0 <= problem.max_nonzero());
    let link = overfilled
        .min_by(|&a, &b| taken[a].0.cmp(&taken[b].0).then(links[a].capacity.total_cmp(&links[b].capacity)))?;
    let crosses = |&(_, pair): &(f64, Pair)| problem.routes.any_on_first(pair, |other| other == link);
    let mut chosen: Vec<(f64, Pair)> = amounts.into_iter().filter(crosses).take(taken[link].0).collect();
    let excess = taken[link].1
        - (links[link].capacity * (1.0 + MARGIN)).max(links[link].capacity + 4.0 * problem.overflow_tolerance());
    if let Some((last, pair)) = chosen.last_mut().filter(|_| excess > 0.0 && !problem.is_challenge()) {
        *last = tidy(*last - excess).max(problem.range(*pair).0);
    }
    let load = tidy(chosen.iter().map(|(amount, _)| amount).sum());
    Some(Overflow { link, load, demands: chosen.into_iter().map(|(amount, pair)| (pair, amount)).collect() })
}

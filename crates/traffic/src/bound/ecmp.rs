//! ECMP's worst case, exactly. Its load on a link is linear in the demands, so that link's worst case is one LP
//! (Applegate and Cohen, 2003), and the worst of all is the worst link's.

use rustc_hash::FxHashMap;

use crate::anytime::Interrupted;
use crate::model::{Ecmp, Pair, Problem};
use crate::replay::Found;
use crate::search::{Wanted, most_routable, normalised};

/// The links that have been given out and solved, and the worst of those.
#[derive(Default)]
pub(crate) struct Links {
    given: usize,
    solved: usize,
    worst: f64,
}

impl Links {
    pub fn next(&mut self, problem: &Problem) -> Option<usize> {
        self.given += 1;
        Some(self.given - 1).filter(|&link| link < problem.topology.links.len())
    }

    pub fn close(&mut self, ratio: f64) {
        (self.solved, self.worst) = (self.solved + 1, self.worst.max(ratio));
    }

    pub fn bound(&self, problem: &Problem) -> Option<f64> {
        // With no traffic at all, the ratio counts as 1.
        let may_be_idle =
            || problem.measured.iter().flat_map(|measured| measured.keys()).all(|&pair| problem.range(pair).0 == 0.0);
        (self.solved == problem.topology.links.len()).then(|| self.worst.max(f64::from(may_be_idle())))
    }
}

/// The most that a link's utilisation can be over the optimal one, and the traffic if that beats `gap`.
pub(crate) fn worst_case(
    problem: &Problem,
    ecmp: &Ecmp,
    link: usize,
    gap: f64,
    interrupted: Interrupted<'_>,
) -> Option<(f64, Option<Found>)> {
    let mut shares = FxHashMap::<Pair, f64>::default();
    let mut wanted = Vec::new();
    for target in 0..problem.topology.node_count() {
        if interrupted() {
            return None;
        }
        for (pair, reward) in ecmp.shares(link, target).into_iter().filter(|&(pair, _)| problem.has(pair)) {
            shares.insert(pair, reward);
            // Any traffic can be scaled down to fit a largest demand, with the same ratio.
            if problem.range(pair).1 > 0.0 {
                wanted.push(Wanted { pair, reward, most: f64::INFINITY });
            }
        }
    }
    if wanted.is_empty() {
        return Some((0.0, None));
    }
    let share = |pair: Pair| shares.get(&pair).copied().unwrap_or(0.0);
    if let Some(measured) = &problem.measured {
        wanted =
            measured.keys().map(|&pair| Wanted { pair, reward: share(pair), most: problem.range(pair).1 }).collect();
    }
    let (demands, load) = most_routable(problem, &wanted, interrupted)?;
    let ratio = load / problem.usable_capacity(link);
    // A tie is replayed too, since it may need fewer demands.
    let demands = (ratio > gap - problem.tolerance())
        .then(|| normalised(problem, demands, |pair, demand| share(pair) * demand, interrupted));
    Some((ratio, demands.flatten().and_then(|demands| Found::judge(problem, demands, interrupted))))
}

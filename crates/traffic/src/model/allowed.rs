//! The demands that the adversary may choose.

use super::demands::Pair;
use super::paths::Paths;
use super::problem::Problem;
use crate::anytime::Rng;

/// A network with more nodes than this has too many pairs to go through, and the search draws on a sample.
const MAX_LISTED_NODES: usize = 800;
const SAMPLED_PAIRS: usize = 100_000;

impl Problem {
    /// At least as many as the most demands that may be nonzero, and on a challenge just that.
    pub(crate) fn max_nonzero(&self) -> usize {
        let pairs = if self.is_challenge() { self.pairs().len() } else { self.topology.node_count().pow(2) };
        self.settings.max_nonzero.unwrap_or(usize::MAX).min(pairs)
    }

    /// The limit on every demand, which may be infinite.
    pub(crate) fn max_demand(&self) -> f64 {
        self.settings.max_demand.map_or(f64::INFINITY, |amount| amount.resolve(self.scale))
    }

    /// The least and the most that a pair may demand. The most may be infinite.
    pub(crate) fn range(&self, pair: Pair) -> (f64, f64) {
        if let Some(challenge) = &self.challenge {
            return (0.0, challenge.levels.last().copied().unwrap_or(0.0));
        } else if self.ecmp.as_ref().is_some_and(|ecmp| !ecmp.reaches(pair)) {
            return (0.0, 0.0);
        }
        let mut most = self.max_demand();
        if self.settings.near_hops.is_some_and(|near| self.hops(pair) > near) {
            most = most.min(self.threshold());
        }
        let (Some(measured), Some(within)) = (&self.measured, self.settings.within) else { return (0.0, most) };
        let measured = measured.get(&pair).copied().unwrap_or(0.0);
        ((measured * (1.0 - within)).clamp(0.0, most), most.min(measured * (1.0 + within)))
    }

    /// Whether [`Problem::candidates`] leaves out pairs that may have a demand.
    pub(crate) fn is_sampled(&self) -> bool {
        self.measured.is_none()
            && !matches!(*self.routes, Paths::Listed(_))
            && self.topology.node_count() > MAX_LISTED_NODES
    }

    /// The pairs that a search draws on, in order: all that may have a demand or, on a large network, the ends of each
    /// link and a fixed sample of the rest.
    pub(crate) fn candidates(&self) -> &[Pair] {
        if self.measured.is_none() && !self.is_sampled() {
            return self.pairs();
        }
        self.candidates.get_or_init(|| {
            if let Some(measured) = &self.measured {
                return measured.keys().copied().collect();
            }
            let (mut rng, nodes) = (Rng::new(0), self.topology.node_count());
            let drawn = (0..SAMPLED_PAIRS).map(|_| Pair { source: rng.below(nodes), target: rng.below(nodes) });
            let mut pairs: Vec<Pair> = self.topology.links.iter().map(|link| link.ends()).chain(drawn).collect();
            pairs.sort_unstable();
            pairs.dedup();
            pairs.retain(|&pair| self.has(pair));
            pairs
        })
    }
}

//! What the built-in heuristics do with each pair.

use super::demands::Pair;
use super::problem::Problem;
use super::settings::{BuiltIn, Settings};
use crate::anytime::mix;
use crate::page::{amount, plural};

impl Problem {
    pub(crate) fn threshold(&self) -> f64 {
        self.settings.threshold.resolve(self.scale)
    }

    /// The least demand that is clearly above the threshold.
    pub(crate) fn least_unpinned(&self) -> f64 {
        self.threshold() + (self.threshold() * 1e-3).max(self.scale * 1e-4).max(1e-5)
    }

    pub(crate) fn uses_pinning(&self) -> bool {
        self.custom.is_none() && matches!(self.settings.heuristic, BuiltIn::Pinning | BuiltIn::BestOf)
    }

    /// How many splits POP is averaged over; none if the heuristic has no POP.
    pub(crate) fn splits(&self) -> usize {
        let has_pop = self.custom.is_none() && matches!(self.settings.heuristic, BuiltIn::Pop | BuiltIn::BestOf);
        if has_pop { self.settings.splits } else { 0 }
    }

    /// The same with as many other random splits, if POP's groups are not a challenge's.
    pub(crate) fn with_fresh_splits(&self) -> Option<Problem> {
        let settings = Settings { split_seed: !self.settings.split_seed, ..self.settings.clone() };
        (self.splits() > 0 && !self.is_challenge()).then(|| Problem { settings, own_splits: None, ..self.clone() })
    }

    pub(crate) fn can_pin(&self, pair: Pair) -> bool {
        self.uses_pinning() && self.settings.pin_hops.is_none_or(|most| self.hops(pair) <= most)
    }

    pub(crate) fn pins(&self, pair: Pair, demand: f64) -> bool {
        demand <= self.threshold() && self.can_pin(pair)
    }

    /// A pair's POP group. Stored results depend on this hash, so it must never change.
    pub(crate) fn group(&self, pair: Pair, split: usize) -> usize {
        if let Some(challenge) = &self.challenge {
            return challenge.groups[&pair];
        } else if let Some(&group) = self.own_splits.as_ref().and_then(|own| own.splits[split].get(&pair)) {
            return group;
        }
        let words = [self.settings.split_seed, split as u64, self.salts[pair.source], self.salts[pair.target]];
        (words.into_iter().fold(0, |hash, word| mix(hash ^ word)) % self.settings.groups as u64) as usize
    }

    /// What the gap is measured against, in words.
    pub fn describe_reference(&self) -> String {
        match self.rival() {
            Some(rival) => rival.describe(),
            None if self.ecmp.is_none() || self.allows_any_path() => "optimal routing".into(),
            None if self.has_own_paths => "optimal routing on the given paths".into(),
            None => format!("optimal routing on {} path{} a pair", self.settings.paths, plural(self.settings.paths)),
        }
    }

    /// The heuristic, in words.
    pub fn describe(&self) -> String {
        let Settings { groups, splits, pin_hops, .. } = self.settings;
        let within = pin_hops.map(|hops| format!(" within {hops} hop{}", plural(hops))).unwrap_or_default();
        let pinning = format!("pinning up to {}{within}", amount(self.threshold()));
        let over = if splits > 1 { format!(", mean of {splits} splits") } else { String::new() };
        let pop = format!("POP with {groups} group{}{over}", plural(groups));
        match (&self.custom, self.settings.heuristic) {
            (Some(custom), _) => custom.name().into(),
            (None, BuiltIn::Pinning) => pinning,
            (None, BuiltIn::Pop) => pop,
            (None, BuiltIn::BestOf) => format!("the better of {pinning} and {pop}"),
            (None, BuiltIn::Ecmp) if self.topology.links.iter().all(|link| link.weight == 1.0) => "ECMP by hops".into(),
            (None, BuiltIn::Ecmp) => "ECMP by link weights".into(),
        }
    }
}

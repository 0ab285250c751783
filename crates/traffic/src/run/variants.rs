//! Other thresholds and other forms of the heuristic, to compare with the problem's own.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::IntoDeserializer;

use crate::error::Error;
use crate::model::{Amount, BuiltIn, Paths, Problem};
use crate::outcome::{Outcome, SweepPoint};
use crate::replay::tidy;
use crate::setting::Setting;

/// A change to the heuristic. As text it is `pin-hops=2`, `groups=4`, `paths=8` or `heuristic=best-of`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Variant {
    /// Pinning only within so many hops.
    PinHops(usize),
    /// POP with so many groups.
    Groups(usize),
    /// So many shortest paths for each pair, under both routings.
    Paths(usize),
    /// Pinning, POP or best-of.
    Heuristic(BuiltIn),
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Variant::PinHops(hops) => write!(f, "pin-hops={hops}"),
            Variant::Groups(groups) => write!(f, "groups={groups}"),
            Variant::Paths(paths) => write!(f, "paths={paths}"),
            Variant::Heuristic(heuristic) => {
                write!(f, "heuristic={}", serde_json::json!(heuristic).as_str().unwrap_or_default())
            }
        }
    }
}

impl FromStr for Variant {
    type Err = String;

    fn from_str(text: &str) -> Result<Variant, String> {
        let text = text.to_lowercase().replace('_', "-");
        let variant = text.split_once('=').and_then(|(name, value)| match (name.trim(), value.trim()) {
            ("pin-hops" | "hops", count) => count.parse().ok().map(Variant::PinHops),
            ("groups", count) => count.parse().ok().map(Variant::Groups),
            ("paths", count) => count.parse().ok().map(Variant::Paths),
            ("heuristic", name) => {
                let name: serde::de::value::StrDeserializer<'_, serde::de::value::Error> = name.into_deserializer();
                BuiltIn::deserialize(name).ok().map(Variant::Heuristic)
            }
            _ => None,
        });
        variant.ok_or_else(|| "write pin-hops=N, groups=N, paths=K or heuristic=NAME".into())
    }
}

impl Variant {
    fn apply(self, problem: &Problem) -> Result<Problem, String> {
        let mut other = problem.clone();
        match self {
            _ if problem.is_challenge() => return Err("a challenge instance fixes its own heuristic".into()),
            Variant::PinHops(hops) if problem.uses_pinning() => other.settings.pin_hops = Some(hops),
            Variant::Groups(groups) if problem.splits() > 0 && problem.own_splits.is_none() => {
                other.settings.groups = groups
            }
            Variant::Paths(paths) if !problem.has_own_paths => {
                other = problem.with_paths(Paths::shortest(problem.topology(), paths));
                (other.settings.paths, other.settings.any_path) = (paths, false);
            }
            Variant::Heuristic(heuristic) if heuristic != BuiltIn::Ecmp => {
                (other.custom, other.ecmp) = (None, None);
                (other.settings.heuristic, other.settings.objective) = (heuristic, Some(problem.objective()));
            }
            Variant::PinHops(_) => return Err(format!("it needs {} pinning or best-of", Setting::Heuristic)),
            Variant::Groups(_) => {
                return Err(format!("it needs {} pop or best-of, with random splits", Setting::Heuristic));
            }
            Variant::Paths(_) => return Err(format!("the paths are those of {}", Setting::PathsFile)),
            Variant::Heuristic(_) => {
                return Err(format!("ECMP needs a run of its own, with {} ecmp", Setting::Heuristic));
            }
        }
        Ok(other)
    }
}

/// A problem to attack beside the user's own.
pub(super) struct Other {
    pub problem: Problem,
    variant: Option<Variant>,
    in_percent: bool,
}

impl Other {
    pub fn new(problem: Problem, variant: Option<Variant>, sweep: &[Amount]) -> Other {
        let in_percent = matches!(sweep.first().unwrap_or(&problem.settings.threshold), Amount::Percent(_));
        Other { problem, variant, in_percent }
    }

    /// The problem of a point that an earlier run found.
    pub fn of(problem: &Problem, point: &SweepPoint) -> Option<Other> {
        let variant = point.variant.as_deref().map(str::parse::<Variant>).transpose().ok()?;
        let mut problem = variant.map_or(Ok(problem.clone()), |variant| variant.apply(problem)).ok()?;
        problem.settings.threshold = Amount::Absolute(point.threshold);
        problem.settings.validate(problem.measured.is_some()).ok()?;
        Some(Other { problem, variant, in_percent: point.percent.is_some() })
    }

    pub fn is_same(&self, other: &Other) -> bool {
        (self.variant, self.problem.threshold()) == (other.variant, other.problem.threshold())
    }

    pub fn point(&self, outcome: &Outcome) -> SweepPoint {
        self.point_of(outcome.replay.gap, outcome.upper_bound)
    }

    pub fn point_of(&self, gap: f64, upper_bound: Option<f64>) -> SweepPoint {
        let threshold = self.problem.threshold();
        SweepPoint {
            threshold,
            percent: self.in_percent.then(|| tidy(100.0 * threshold / self.problem.scale)),
            variant: self.variant.map(|variant| variant.to_string()),
            gap,
            upper_bound,
        }
    }
}

/// The problem and each variant at each threshold, but for the problem at its own.
pub(super) fn others(problem: &Problem, sweep: &[Amount], variants: &[Variant]) -> Result<Vec<Other>, Error> {
    if !sweep.is_empty() && !problem.uses_pinning() {
        return Err(Error::Usage(format!(
            "a sweep varies pinning's threshold, so it needs {} pinning or best-of",
            Setting::Heuristic
        )));
    }
    let mut others = vec![Other::new(problem.clone(), None, sweep)];
    for variant in [None].into_iter().chain(variants.iter().copied().map(Some)) {
        let varied = variant.map(|variant| {
            variant.apply(problem).map_err(|cause| Error::Usage(format!("cannot try {variant}: {cause}")))
        });
        let varied = varied.transpose()?.unwrap_or_else(|| problem.clone());
        for &threshold in [problem.settings.threshold].iter().chain(sweep.iter().filter(|_| varied.uses_pinning())) {
            let mut other = varied.clone();
            other.settings.threshold = threshold;
            other.settings.validate(problem.measured.is_some()).map_err(Error::Usage)?;
            if others.iter().all(|known| known.variant != variant || known.problem.threshold() != other.threshold()) {
                others.push(Other::new(other, variant, sweep));
            }
        }
    }
    Ok(others.split_off(1))
}

/// Adds points to those that are there. Where both have one, the larger gap and the smaller bound hold.
pub(super) fn merge(points: &mut Vec<SweepPoint>, more: impl IntoIterator<Item = SweepPoint>) {
    for point in more {
        match points.iter_mut().find(|known| (&known.variant, known.threshold) == (&point.variant, point.threshold)) {
            Some(known) => {
                known.gap = known.gap.max(point.gap);
                let bounds = known.upper_bound.into_iter().chain(point.upper_bound);
                known.upper_bound = bounds.filter(|&bound| bound >= known.gap).reduce(f64::min);
            }
            None => points.push(point),
        }
    }
    let order: Vec<Option<String>> = points.iter().map(|point| point.variant.clone()).collect();
    let place = |point: &SweepPoint| order.iter().position(|variant| *variant == point.variant);
    points.sort_by(|a, b| place(a).cmp(&place(b)).then(a.threshold.total_cmp(&b.threshold)));
}

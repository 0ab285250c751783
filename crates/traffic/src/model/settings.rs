//! What a user chooses for a whole topology: the heuristic, the paths, and what traffic is realistic.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::topology::ensure_amount;
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{Decoding, Encoding, decimal};

pub(crate) const MAX_PATHS: usize = 64;
pub(crate) const MAX_GROUPS: usize = 64;
const MAX_SPLITS: usize = 100;
const MAX_FAILURES: usize = 64;

/// The heuristics that come with the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum BuiltIn {
    /// A demand at or below the threshold goes whole along its first path; the rest is routed optimally.
    Pinning,
    /// The pairs are split into groups, and each is routed optimally on an equal share of every link.
    Pop,
    /// The better of the two.
    BestOf,
    /// Each node splits its traffic equally among the next hops on shortest paths, by link weight. It carries all
    /// traffic, so it is judged by utilisation.
    Ecmp,
}

/// What a routing is judged by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Objective {
    /// The flow carried within the capacities. The gap is the optimal flow less the heuristic's.
    Flow,
    /// The load of the fullest link over its capacity, with all traffic carried. The gap is the heuristic's over the
    /// optimal one.
    Utilisation,
}

/// An amount of traffic. As text it is `250` or `5%`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Amount {
    /// In the unit of the capacities.
    Absolute(f64),
    /// A percentage of the mean link capacity.
    Percent(f64),
}

impl Amount {
    pub(crate) fn resolve(self, mean_capacity: f64) -> f64 {
        match self {
            Amount::Absolute(amount) => amount,
            Amount::Percent(percent) => percent * mean_capacity / 100.0,
        }
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Amount, String> {
        let percent = text.trim().strip_suffix('%');
        let number = decimal(percent.unwrap_or(text).trim()).filter(|&number| number >= 0.0);
        let number = number.ok_or("write an amount such as 250, or a share of the mean link capacity such as 5%")?;
        Ok(if percent.is_some() { Amount::Percent(number) } else { Amount::Absolute(number) })
    }
}

/// How a topology becomes a [`Problem`](crate::Problem). A result file records these, but for the files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// The heuristic under attack; pinning by default.
    pub heuristic: BuiltIn,
    /// How many shortest paths each pair has; 4 by default.
    pub paths: usize,
    /// The user's own paths, in place of the shortest.
    #[serde(skip)]
    pub paths_file: Option<Source>,
    /// Demands up to this are pinned; 5% by default.
    pub threshold: Amount,
    /// Modified pinning: only pairs whose first path has at most this many links are pinned.
    pub pin_hops: Option<usize>,
    /// POP's number of groups; 2 by default.
    pub groups: usize,
    /// POP's flow is the mean over this many random splits; 5 by default.
    pub splits: usize,
    /// Chooses the splits.
    pub split_seed: u64,
    /// The largest demand.
    pub max_demand: Option<Amount>,
    /// The most demands that are not zero.
    pub max_nonzero: Option<usize>,
    /// Only pairs whose first path has at most this many links may exceed the threshold.
    pub near_hops: Option<usize>,
    /// Measured traffic, as a series: files with one or many matrices each, and folders of such files.
    #[serde(skip)]
    pub measured: Vec<Source>,
    /// How far each demand may lie from the measured one, as in 0.2.
    pub within: Option<f64>,
    /// The capacity of each link for which the file gives none.
    pub capacity: Option<f64>,
    /// Whether links are one-way, whatever the file says.
    pub directed: Option<bool>,
    /// The encoding of the topology and the measured traffic, if they have no byte-order mark; UTF-8 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Encoding>,
    /// What a routing is judged by; utilisation for ECMP, and otherwise flow by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<Objective>,
    /// The most two-way links that may fail.
    #[serde(skip_serializing_if = "is_default")]
    pub failures: usize,
    /// Whether the old paths stay after a failure, less those that cross it. By default paths are found again, unless
    /// they are the user's own.
    #[serde(skip_serializing_if = "is_default")]
    pub keep_paths: bool,
    /// POP's groups, in place of random ones. The file decides `groups` and `splits`.
    #[serde(skip)]
    pub splits_file: Option<Source>,
    /// Whether optimal routing may take any path against ECMP, as it does by default. If not, or with the user's own
    /// paths, it keeps to each pair's. A result that does not say was made without it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_path: bool,
    /// A second heuristic, to measure the gap against in place of optimal routing. The two share their settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<BuiltIn>,
}

/// A setting that is not in use is left out, so that a new one does not outdate every record.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            heuristic: BuiltIn::Pinning,
            paths: 4,
            paths_file: None,
            threshold: Amount::Percent(5.0),
            pin_hops: None,
            groups: 2,
            splits: 5,
            split_seed: 0,
            max_demand: None,
            max_nonzero: None,
            near_hops: None,
            measured: Vec::new(),
            within: None,
            capacity: None,
            directed: None,
            encoding: None,
            objective: None,
            failures: 0,
            keep_paths: false,
            splits_file: None,
            any_path: true,
            against: None,
        }
    }
}

impl Settings {
    pub(crate) fn decoding(&self) -> Decoding {
        Decoding(self.encoding, Setting::Encoding)
    }

    pub(crate) fn has_ecmp(&self) -> bool {
        self.heuristic == BuiltIn::Ecmp || self.against == Some(BuiltIn::Ecmp)
    }

    pub(crate) fn validate(&self, has_measured: bool) -> Result<(), String> {
        for (setting, count, most) in [
            (Setting::Paths, self.paths, MAX_PATHS),
            (Setting::Groups, self.groups, MAX_GROUPS),
            (Setting::Splits, self.splits, MAX_SPLITS),
        ] {
            if !(1..=most).contains(&count) {
                return Err(format!("{setting} must be from 1 to {most}, not {count}"));
            }
        }
        if self.failures > MAX_FAILURES {
            return Err(format!("{} must be at most {MAX_FAILURES}, not {}", Setting::Failures, self.failures));
        }
        if self.has_ecmp() && self.objective == Some(Objective::Flow) {
            return Err(format!("ECMP carries all traffic, so it needs {} utilisation", Setting::Objective));
        }
        ensure_amount("threshold", self.threshold.resolve(1.0))?;
        ensure_amount("largest demand", self.max_demand.map_or(0.0, |amount| amount.resolve(1.0)))?;
        ensure_amount("distance from the measured traffic", self.within.unwrap_or(0.0))?;
        if has_measured != self.within.is_some() {
            return Err(format!("measured traffic needs both {:#} and {:#}", Setting::Measured, Setting::Within));
        }
        Ok(())
    }
}

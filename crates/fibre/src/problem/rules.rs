//! The rules that every design obeys.

use std::fmt;

/// The two readings of the KIRO 2018 statement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum RuleSet {
    /// A loop is one hub and at least one tower, and only towers anchor chains.
    #[default]
    #[serde(rename = "strict")]
    Strict,
    /// The statement's mathematics: hubs anchor chains too, and a loop may be a bare hub.
    #[serde(rename = "2018")]
    Contest2018,
}

impl fmt::Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            RuleSet::Strict => "strict",
            RuleSet::Contest2018 => "2018",
        })
    }
}

/// What a design must obey. The default is the contest's limits under the strict rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Rules {
    /// Which reading of the statement applies.
    pub set: RuleSet,
    /// The most towers on one loop, not counting its chains. Each counts as its demand, but 0 admits none.
    pub max_loop: usize,
    /// The most towers on one chain, not counting its anchor. Each counts as its demand, but 0 admits none.
    pub max_chain: usize,
    /// The most loops at one hub, if there is a limit.
    pub loops_per_hub: Option<usize>,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules { set: RuleSet::Strict, max_loop: 30, max_chain: 5, loops_per_hub: None }
    }
}

impl Rules {
    /// Whether a chain may hang directly from a hub.
    pub(crate) fn hubs_anchor(&self) -> bool {
        self.set == RuleSet::Contest2018
    }
}

impl Rules {
    pub(super) fn limits(&self) -> String {
        let per_hub = self.loops_per_hub.map(|limit| format!(", loops per hub at most {limit}")).unwrap_or_default();
        format!("at most {} towers a loop and {} a chain{per_hub}", self.max_loop, self.max_chain)
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rules, {}", self.set, self.limits())
    }
}

//! What a certificate holds; `docs/bounds.md` explains it.

use serde::{Deserialize, Serialize};

use super::trench::{self, Evidence};
use crate::error::Error;
use crate::problem::{Cost, Prices, Problem, Rules, Site};
use crate::source::Source;
use crate::table::read_text;

const FORMAT: &str = "ringwright-certificate";
const BUILD_FORMAT: &str = "ringwright-build-certificate";

/// Version 2 of a certificate on cable adds demands, carried loads and zero-half cuts.
const VERSION: u32 = 2;
/// Version 2 of one on build cost is for digs, entries and loops between hubs. Version 3 adds optional
/// sites, candidate hubs, the rates, and ladders that use the outage limit.
const BUILD_VERSION: u32 = 3;

/// Several times the largest certificate that the prover writes.
const MAX_BYTES: u64 = 1 << 30;

/// The most sites that a certificate with a tree may cover: checking takes a few numbers for every pair.
pub(crate) const MAX_TREE_SITES: usize = 2000;

/// A multiplier is a whole number of millionths.
pub(crate) const SCALE: i64 = 1_000_000;

/// A proof that no design with one hub a loop costs less than some bound, in cable or in build cost.
/// [`check_certificate`](super::check_certificate) judges it, and
/// `to_string` gives its JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Certificate {
    format: String,
    pub(super) version: u32,
    /// The fingerprint of the sites, distances and demands; for build cost, of the sites, ducts, prices and outage limit.
    #[serde(rename = "instance")]
    pub(super) fingerprint: String,
    pub(super) rules: Rules,
    /// For the reader: which designs the bound holds for.
    covers: String,
    pub(crate) lower_bound: Cost,
    /// A bound on cable has rows and a tree, and one on build cost has a trench.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rows: Option<Vec<Row>>,
    /// The cases, in preorder: a split, then its lower side, then its upper side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) tree: Option<Vec<Case>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) trench: Option<Evidence>,
}

/// The designs that obey the splits above it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    /// Rows, by their index, each with its multiplier.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub multipliers: Vec<(usize, i64)>,
    /// Either the count is at most this number, or it is more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<(Count, u16)>,
}

/// A whole number that every design has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Count {
    /// 1 if the tower is on a loop.
    OnLoop(Site),
    /// 1 if the tower is on a loop of the hub.
    OnLoopOf(Site, Site),
    /// The hub's loops that hold a tower.
    Loops(Site),
    /// 1 if a loop runs from the one site straight to the other.
    LoopArc(Site, Site),
    /// The same for a chain.
    ChainArc(Site, Site),
}

/// A linear fact about designs. Sets are in ascending order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Row {
    /// The tower is on one loop or one chain.
    Cover(Site),
    /// A tower on a loop has one loop arc in.
    In(Site),
    /// A tower on a loop has one loop arc out.
    Out(Site),
    /// The hub's loops leave the site as often as they enter it.
    Flow { site: Site, hub: Site },
    /// The hub's loops are within the limit on their load, taken together.
    Capacity(Site),
    /// The load that the hub's loops bring to the tower, less what they carry on, is its demand if it is on one of them.
    /// With the hub as the site: the load that leaves the hub is the demand on its loops.
    Carry { site: Site, hub: Site },
    /// The hub is within the limit on loops.
    Ports(Site),
    /// If the tower is on a loop, or hangs from an anchor in the set, then a loop enters the set.
    Reach { tower: Site, set: Vec<Site> },
    /// The same fact, in terms of the arcs inside the set.
    Subtour { tower: Site, set: Vec<Site> },
    /// If the tower is on a loop of one of the hubs, then such a loop enters the set.
    ReachFrom { tower: Site, set: Vec<Site>, hubs: Vec<Site> },
    /// Enough loops enter the set to hold its towers that are on loops.
    Load { set: Vec<Site>, rounded: bool },
    /// Enough of the hub's loops enter the set to hold their towers in it, and the towers just before and after.
    LoadFrom { set: Vec<Site>, hub: Site },
    /// Half the sum of some rows, with each coefficient and the constant rounded down.
    Half(Box<HalfSum>),
    /// The lower side of a split.
    AtMost(Count, u16),
    /// The upper side of a split.
    MoreThan(Count, u16),
}

/// The rows of a zero-half cut: [`Row::Cover`], [`Row::In`] and [`Row::Out`] by tower, each hub's [`Row::Flow`] at
/// itself, and [`Row::Subtour`] by tower and set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HalfSum {
    pub covers: Vec<Site>,
    pub ins: Vec<Site>,
    pub outs: Vec<Site>,
    pub hubs: Vec<Site>,
    pub subtours: Vec<(Site, Vec<Site>)>,
}

impl Certificate {
    /// A certificate on cable that claims nothing yet, and lacks its fingerprint.
    pub(crate) fn new(problem: &Problem, rows: Vec<Row>, tree: Vec<Case>) -> Certificate {
        Certificate {
            format: FORMAT.into(),
            version: VERSION,
            fingerprint: String::new(),
            rules: problem.rules,
            covers: "designs in which each loop has one hub".into(),
            lower_bound: 0,
            rows: Some(rows),
            tree: Some(tree),
            trench: None,
        }
    }

    /// A certificate of build cost that claims nothing yet.
    pub(crate) fn of_build_cost(problem: &Problem, prices: &Prices, evidence: Evidence) -> Certificate {
        let limit =
            problem.outage_limit().map_or("no outage limit".into(), |limit| format!("an outage limit of {limit}"));
        let value = trench::value_budget(problem)
            .map(|budget| format!(", within a budget of {budget}; the bound is on the value left out, in thousandths"));
        Certificate {
            format: BUILD_FORMAT.into(),
            version: BUILD_VERSION,
            fingerprint: trench::fingerprint(problem, prices, BUILD_VERSION),
            rules: problem.rules,
            covers: format!(
                "designs in which each tower has its standard drop and each hub entries from its choice, with {limit}{}",
                value.unwrap_or_default()
            ),
            lower_bound: 0,
            rows: None,
            tree: None,
            trench: Some(evidence),
        }
    }

    /// Whether it bounds build cost, and not cable.
    pub(super) fn is_of_build_cost(&self) -> bool {
        self.format == BUILD_FORMAT
    }

    /// Whether it is of the first rules on build cost, and so says nothing of a design that has a loop between two hubs or
    /// another entry than a hub's shortest.
    pub(crate) fn is_of_first_rules(&self) -> bool {
        self.is_of_build_cost() && self.version == 1
    }

    /// Reads a certificate's JSON.
    ///
    /// # Errors
    /// If it is damaged, or of a later version.
    pub fn parse(text: &str) -> Result<Certificate, Refusal> {
        #[derive(Deserialize)]
        struct Head {
            format: String,
            version: u32,
        }
        let damaged = |error| Refusal(format!("it is damaged or no certificate: {error}"));
        let latest = |format: &str| if format == FORMAT { VERSION } else { BUILD_VERSION };
        match serde_json::from_str(text).map_err(damaged)? {
            Head { format, .. } if format != FORMAT && format != BUILD_FORMAT => {
                Err(Refusal("it is no certificate".into()))
            }
            Head { format, version } if (1..=latest(&format)).contains(&version) => {
                let certificate: Certificate = serde_json::from_str(text).map_err(damaged)?;
                let has_cases = certificate.rows.is_some() && certificate.tree.is_some();
                let is_whole = if certificate.is_of_build_cost() { certificate.trench.is_some() } else { has_cases };
                is_whole.then_some(certificate).ok_or_else(Refusal::without_evidence)
            }
            Head { format, version } => {
                Err(Refusal(format!("it has version {version}; this program reads up to version {}", latest(&format))))
            }
        }
    }

    /// [`Certificate::parse`] on a file.
    ///
    /// # Errors
    /// The outer error if the file cannot be read; the inner one for a fault inside it.
    pub fn read(source: impl Into<Source>) -> Result<Result<Certificate, Refusal>, Error> {
        read_text(&source.into(), MAX_BYTES).map(|text| Certificate::parse(&text))
    }

    /// Whether it is about the same problem and rules as `other`.
    pub(crate) fn has_subject_of(&self, other: &Certificate) -> bool {
        (&self.fingerprint, self.rules) == (&other.fingerprint, other.rules)
    }
}

impl std::fmt::Display for Certificate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}", serde_json::to_string(self).map_err(|_| std::fmt::Error)?)
    }
}

/// Why a certificate proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the certificate is refused: {0}")]
pub struct Refusal(pub(crate) String);

impl Refusal {
    pub(super) fn without_evidence() -> Refusal {
        Refusal("it is damaged or no certificate: its evidence is missing".into())
    }
}

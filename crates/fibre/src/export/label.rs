//! What a design's GeoJSON and GeoPackage say of themselves, so that either can travel alone.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::anytime::{Provenance, sha256};
use crate::assess::AssessedDesign;
use crate::comparison::Figures;
use crate::problem::{Problem, Site};

/// The input that only a file which numbers the sites depends on.
pub(crate) const SITE_ORDER: &str = "site_order";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Label {
    version: u32,
    #[serde(flatten)]
    pub made_with: Provenance,
    pub figures: Figures,
    /// Whether its lines come from OpenStreetMap, which must be credited wherever they are drawn.
    #[serde(default)]
    pub openstreetmap: bool,
    /// The digest of the cables that its run marked as locked, which tells those marks from a planner's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marks: Option<String>,
}

/// The digest of some cables, each by its first tower.
pub(crate) fn marks_of(problem: &Problem, towers: impl Iterator<Item = Site>) -> String {
    let ids: BTreeSet<String> = towers.map(|tower| problem.id(tower) + "\n").collect();
    sha256(ids)
}

impl Label {
    pub fn new(assessed: &AssessedDesign<'_>, made_with: &Provenance) -> Label {
        let mut made_with = made_with.clone();
        made_with.inputs.remove(SITE_ORDER);
        let (problem, locked) = (assessed.problem, assessed.problem.locks.towers());
        let marked = assessed.cables().filter(|cable| cable.towers.iter().any(|tower| locked.contains(tower)));
        Label {
            version: VERSION,
            marks: (!locked.is_empty()).then(|| marks_of(problem, marked.map(|cable| cable.towers[0]))),
            made_with,
            figures: Figures::of(assessed),
            openstreetmap: assessed.problem.is_openstreetmap(),
        }
    }

    /// A design is whole without its label, so one that cannot be read counts as none.
    pub fn parse(text: &str) -> Option<Label> {
        serde_json::from_str(text).ok().filter(|label: &Label| label.version == VERSION)
    }

    pub fn text(&self) -> String {
        serde_json::to_string(self).expect("its keys are text")
    }
}

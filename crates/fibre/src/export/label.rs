//! What a design's GeoJSON and GeoPackage say of themselves, so that either can travel alone.

use serde::{Deserialize, Serialize};

use crate::anytime::Provenance;
use crate::assess::AssessedDesign;
use crate::comparison::Figures;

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
}

impl Label {
    pub fn new(assessed: &AssessedDesign<'_>, made_with: &Provenance) -> Label {
        let mut made_with = made_with.clone();
        made_with.inputs.remove(SITE_ORDER);
        Label {
            version: VERSION,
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

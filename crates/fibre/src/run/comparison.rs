//! Makes the result of a run ready to compare, and saves the page of a comparison.

use std::path::{Path, PathBuf};

use super::outcome::Outcome;
use crate::anytime::{Ledger, MovedAside, Provenance, protect};
use crate::assess::AssessedDesign;
use crate::comparison::{Comparison, SavedDesign};
use crate::error::Error;
use crate::provenance::provenance;
use crate::report::comparison_page;
use crate::source::Source;

impl Outcome {
    /// The design as [`compare`](crate::compare) takes it, with its settings. It may be only the nearest.
    ///
    /// # Errors
    /// If the instance is not a map.
    pub fn to_compare(&self) -> Result<SavedDesign, Error> {
        let instance = &self.instance;
        let design = match AssessedDesign::new(instance, &self.design, None).filter(|_| !instance.is_graph()) {
            Some(assessed) => SavedDesign::of(&assessed),
            None => SavedDesign::new(instance, &self.design)?,
        };
        Ok(SavedDesign { made_with: Some(provenance(instance)), ..design })
    }
}

impl Comparison {
    /// The page that overlays both designs, as one HTML file.
    pub fn page(&self) -> String {
        comparison_page(self)
    }

    /// Writes the [`page`](Comparison::page) to `out` if that ends in `.html`, or else into that folder as
    /// `comparison.html`, and returns its path. It replaces only an unedited page of an earlier comparison.
    ///
    /// # Errors
    /// If the page cannot be written.
    pub fn save_page(&self, out: &Path, mut on_moved: impl FnMut(MovedAside)) -> Result<PathBuf, Error> {
        let is_page = out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("html"));
        let path = if is_page { out.into() } else { out.join("comparison.html") };
        // A design's own record must stay apart, even if the page takes the design's name.
        let record = path.with_extension("html.record.json");
        let sources: Vec<Source> =
            [&self.a, &self.b].iter().filter_map(|design| design.source.as_ref().map(Source::from)).collect();
        [&path, &record].into_iter().try_for_each(|output| protect(&sources, output))?;
        let provenance = Provenance::default();
        let mut ledger = Ledger::open(&record, &provenance)?;
        ledger.save(&[(&path, self.page().as_bytes())], &[], &mut on_moved)?;
        ledger.close().map(|()| path)
    }
}

//! A design that stands alone: its sites, its lines and its figures.

use serde::Serialize;

use super::figures::Figures;
use super::survey::{SavedSite, survey};
use crate::anytime::Provenance;

use crate::assess::AssessedDesign;
use crate::problem::{Listed, Site};
use crate::source::Source;

/// A design on a map with all that [`compare`](crate::compare) needs, from [`SavedDesign::read`] or
/// [`SavedDesign::new`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SavedDesign {
    /// What to call it: at first the file's path, or the problem's name.
    pub name: String,
    /// Its cost, trench, cable and cuts.
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(skip)]
    pub(crate) sites: Vec<SavedSite>,
    /// Each has a line, and numbers the sites above.
    #[serde(skip)]
    pub(crate) cables: Vec<Listed>,
    #[serde(skip)]
    pub(crate) made_with: Option<Provenance>,
    #[serde(skip)]
    pub(crate) is_openstreetmap: bool,
    /// Why its cost is not known.
    #[serde(skip)]
    pub(crate) doubt: Option<String>,
    #[serde(skip)]
    pub(crate) source: Option<Source>,
}

impl SavedDesign {
    pub(crate) fn of(assessed: &AssessedDesign<'_>) -> SavedDesign {
        let AssessedDesign { problem, map, .. } = assessed;
        let names = map.sites.names();
        let site = |site: Site| SavedSite {
            id: problem.id(site),
            name: names.get(site.index()).cloned().unwrap_or_default(),
            is_hub: problem.is_hub(site),
            position: map.sites.positions[site.index()],
        };
        let cables = (1..).zip(assessed.cables()).map(|(number, cable)| Listed {
            line: Some(assessed.shape(cable.legs)),
            end_hub: cable.last.filter(|&hub| hub != cable.first),
            ..Listed::new(number, cable.chain.is_none(), cable.sites().collect())
        });
        let sites = problem.sites().map(site).collect();
        let design = SavedDesign::drawn(problem.name.clone(), sites, cables.collect(), Some(Figures::of(assessed)));
        SavedDesign { is_openstreetmap: problem.is_openstreetmap(), ..design }
    }

    /// Without `figures`, they are measured from the lines, and have no cost.
    pub(crate) fn drawn(
        name: String,
        sites: Vec<SavedSite>,
        cables: Vec<Listed>,
        figures: Option<Figures>,
    ) -> SavedDesign {
        let figures = figures.unwrap_or_else(|| survey(&sites, &cables));
        SavedDesign {
            name,
            figures,
            sites,
            cables,
            made_with: None,
            is_openstreetmap: false,
            doubt: None,
            source: None,
        }
    }
}

//! A design that stands alone: its sites, its lines and its figures.

use std::path::PathBuf;

use serde::Serialize;

use super::cable::{SavedCable, SavedSite};
use super::figures::Figures;
use super::survey::survey;
use crate::anytime::Provenance;
use crate::build::{RoutedDesign, check_design, check_routes};
use crate::error::Error;
use crate::model::{Design, Instance, Laid, Routes, Site};

/// A design on a map with all that [`compare`](crate::compare) needs, from [`SavedDesign::read`] or
/// [`SavedDesign::new`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SavedDesign {
    /// What to call it: at first the file's path, or the instance's name.
    pub name: String,
    /// Its cost, trench, cable and cuts.
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(skip)]
    pub(crate) sites: Vec<SavedSite>,
    #[serde(skip)]
    pub(crate) cables: Vec<SavedCable>,
    #[serde(skip)]
    pub(crate) made_with: Option<Provenance>,
    #[serde(skip)]
    pub(crate) is_openstreetmap: bool,
    /// Why its cost is not known.
    #[serde(skip)]
    pub(crate) doubt: Option<String>,
    #[serde(skip)]
    pub(crate) source: Option<PathBuf>,
}

impl SavedDesign {
    /// From a design in memory. Without `routes`, the cables are given some.
    ///
    /// # Errors
    /// If the instance is not a map, or the design is not valid for it.
    pub fn new(instance: &Instance, design: &Design, routes: Option<&Routes>) -> Result<SavedDesign, Error> {
        let name = instance.name.clone();
        let map = instance.map.as_deref().filter(|map| !map.is_graph());
        let map = map.ok_or_else(|| Error::Usage(format!("{name} is not a map, so its designs have no lines")))?;
        let verdict =
            routes.map_or_else(|| check_design(instance, design), |routes| check_routes(instance, design, routes));
        if let Some(violation) = verdict.violations.first() {
            return Err(Error::Usage(format!("the design is not valid for {name}: {violation}")));
        }
        let build = match &verdict.routes {
            Some(routes) => RoutedDesign::along(instance, map, design, routes),
            None => RoutedDesign::new(instance, map, design, None),
        };
        let names = map.sites.names();
        let site = |site: Site| SavedSite {
            id: instance.id(site),
            name: names.get(site.index()).cloned().unwrap_or_default(),
            is_hub: instance.is_hub(site),
            position: map.sites.positions[site.index()],
        };
        let cable = |laid: Laid<'_>| SavedCable {
            is_loop: laid.chain.is_none(),
            sites: laid.sites().map(Site::index).collect(),
            line: build.shape(laid.legs),
        };
        let (sites, cables) = (instance.sites().map(site).collect(), build.cables().map(cable).collect());
        Ok(SavedDesign {
            name,
            figures: Figures::of(&build),
            sites,
            cables,
            made_with: None,
            is_openstreetmap: instance.is_openstreetmap,
            doubt: None,
            source: None,
        })
    }

    /// Without `figures`, they are measured from the lines, and have no cost.
    pub(crate) fn drawn(
        name: String,
        sites: Vec<SavedSite>,
        cables: Vec<SavedCable>,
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

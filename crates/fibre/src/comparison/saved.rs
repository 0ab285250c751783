//! A design that stands alone: its sites, its lines and its figures.

use serde::Serialize;

use super::figures::Figures;
use super::parts::{SavedCable, SavedDuct, SavedSite};
use super::survey::survey;
use crate::anytime::Provenance;
use crate::assess::AssessedDesign;
use crate::assess::works::duct_name;
use crate::check::{CableCost, Cut};
use crate::problem::{Cable, Listed, MILLS, Site};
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
    #[serde(skip)]
    pub(crate) cables: Vec<SavedCable>,
    /// Its trench duct by duct, if that is known. A GeoJSON has only the cables.
    #[serde(skip)]
    pub(crate) ducts: Option<Vec<SavedDuct>>,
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
        let cable = |(number, cable): (usize, Cable<'_>)| {
            let priced = problem.prices().map(|prices| CableCost::new(problem, prices, assessed.design, &cable));
            let priced = priced.as_ref();
            SavedCable {
                listed: Listed {
                    line: Some(assessed.shape(cable.legs)),
                    end_hub: cable.last.filter(|&hub| hub != cable.first),
                    ..Listed::new(number, cable.chain.is_none(), cable.sites().collect())
                },
                ring: Some(assessed.names.of_loop(cable.ring) as usize),
                fibres: priced.and_then(|priced| priced.size).map(|size| size.fibres),
                demand: problem.has_demands().then(|| problem.load(cable.towers)),
                cost: Some(priced.map_or_else(
                    || assessed.measure(cable.legs)[0],
                    |priced| (priced.cable + priced.equipment) as f64 / MILLS,
                )),
                equipment_cost: priced.map(|priced| priced.equipment as f64 / MILLS),
            }
        };
        let duct = |cut: &Cut| {
            let duct = &assessed.ducts()[cut.duct as usize];
            SavedDuct {
                shape: duct.shape.clone(),
                is_drop: cut.is_drop,
                street: duct_name(map, duct),
                cost: problem.prices().map(|prices| prices.trench_cost(duct) as f64 / MILLS),
            }
        };
        let (sites, cables) = (problem.sites().map(site).collect(), (1..).zip(assessed.cables()).map(cable).collect());
        SavedDesign {
            ducts: Some(assessed.cuts.iter().map(duct).collect()),
            is_openstreetmap: problem.is_openstreetmap(),
            ..SavedDesign::drawn(problem.name.clone(), sites, cables, Some(Figures::of(assessed)))
        }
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
            ducts: None,
            made_with: None,
            is_openstreetmap: false,
            doubt: None,
            source: None,
        }
    }

    /// The cost of its trench, its cable and its equipment, if they are known. Least cable is all cable.
    pub(super) fn costs(&self) -> Option<[f64; 3]> {
        let (Figures { trench_cost, cable_cost, equipment_cost, .. }, total) =
            (self.figures.clone(), self.figures.cost?);
        if self.figures.currency.is_none() {
            return Some([0.0, total, 0.0]);
        }
        if let (Some(trench), Some(cable), Some(equipment)) = (trench_cost, cable_cost, equipment_cost) {
            return Some([trench, cable, equipment]);
        }
        // Earlier releases stored only the total, and what each cable costs.
        let (mut cable, mut equipment) = (0.0, 0.0);
        for own in &self.cables {
            let [_, own_cable, own_equipment] = own.costs()?;
            cable += own_cable;
            equipment += own_equipment;
        }
        Some([total - cable.round() - equipment.round(), cable.round(), equipment.round()])
    }
}

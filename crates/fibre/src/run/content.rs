//! What the files of one design are made from. What several of them share is worked out once.

use std::sync::OnceLock;

use super::judged::Judged;
use crate::anytime::Provenance;
use crate::assess::{AssessedDesign, Assessment, Protection};
use crate::error::Error;
use crate::export::{self, Label, Library, Sheet, Works};
use crate::gis::{Layer, geojson_text, geojson_with_metadata};
use crate::instance::Instance;
use crate::problem::{Cost, Design, LAYER_VERSION, Prices};
use crate::report::{History, page};

/// Cables that share a trench repeat its line. With more vertices in all than this, KML and OFDS give each duct once
/// and not each cable. More keeps the cables of larger designs, in files that are slow to write and to open.
const MAX_REPEATED_VERTICES: usize = 200_000;

/// A file's bytes, or what its format cannot hold.
pub(crate) type Made = Result<Result<Vec<u8>, &'static str>, Error>;

pub(crate) struct Content<'a> {
    problem: &'a Instance,
    design: &'a Design,
    cost: Cost,
    made_with: &'a Provenance,
    /// On a map.
    assessed: Option<AssessedDesign<'a>>,
    assessment: Assessment,
    history: History,
    shared: Shared,
}

#[derive(Default)]
struct Shared {
    label: OnceLock<String>,
    cables: OnceLock<Layer>,
    sites: OnceLock<Layer>,
    ducts: OnceLock<Layer>,
    schedule: OnceLock<Sheet>,
    works: OnceLock<Works>,
    routes: OnceLock<Sheet>,
}

fn made(text: String) -> Made {
    Ok(Ok(text.into()))
}

impl<'a> Content<'a> {
    /// For a valid design, which on a map has routes.
    pub fn new(
        problem: &'a Instance,
        design: &'a Design,
        cost: Cost,
        assessed: Option<AssessedDesign<'a>>,
        made_with: &'a Provenance,
    ) -> Content<'a> {
        let mut assessment = Assessment::new(
            problem,
            Some(design),
            Some(cost),
            assessed.as_ref().map(|assessed| assessed.quantities.clone()),
        );
        assessment.rollout = assessed.as_ref().and_then(|assessed| Some(assessed.rollout.as_ref()?.phases.clone()));
        Content {
            problem,
            design,
            cost,
            made_with,
            assessed,
            assessment,
            history: History::default(),
            shared: Shared::default(),
        }
    }

    /// Enough for the files that are saved at each improvement.
    pub fn of_improvement(problem: &'a Instance, best: &'a Judged, made_with: &'a Provenance) -> Content<'a> {
        let assessed = if problem.is_graph() {
            None
        } else {
            AssessedDesign::without_cuts(problem, &best.design, best.digs.as_deref())
        };
        Content::new(problem, &best.design, best.cost, assessed, made_with)
    }

    /// Adds a checked bound, and how the run went.
    pub fn of_run(self, bound: Option<Cost>, history: History) -> Content<'a> {
        let protection = self.assessed.as_ref().and_then(|assessed| assessed.quantities.protection.as_ref());
        let valid = protection.is_none_or(Protection::holds).then_some(self.design);
        Content { assessment: self.assessment.with_bound(self.problem, valid, bound), history, ..self }
    }

    pub fn into_findings(self) -> (Assessment, History) {
        (self.assessment, self.history)
    }

    fn assessed(&self) -> &AssessedDesign<'a> {
        self.assessed.as_ref().expect("only a map has this file")
    }

    fn prices(&self) -> &Prices {
        self.problem.prices().expect("only build cost has this file")
    }

    fn label(&self) -> &str {
        self.shared.label.get_or_init(|| Label::new(self.assessed(), self.made_with).text())
    }

    fn cables(&self) -> &Layer {
        self.shared.cables.get_or_init(|| export::cables_layer(self.assessed()))
    }

    fn sites(&self) -> &Layer {
        self.shared.sites.get_or_init(|| export::sites_layer(self.assessed()))
    }

    fn ducts(&self) -> &Layer {
        self.shared.ducts.get_or_init(|| export::ducts_layer(self.assessed()))
    }

    fn schedule(&self) -> &Sheet {
        self.shared.schedule.get_or_init(|| export::schedule(self.assessed(), self.prices().fibres_per_tower))
    }

    fn works(&self) -> &Works {
        self.shared.works.get_or_init(|| Works::new(self.assessed(), self.prices()))
    }

    fn routes_sheet(&self) -> &Sheet {
        self.shared.routes.get_or_init(|| self.works().routes_sheet(self.assessed(), self.prices()))
    }

    fn is_large(&self) -> bool {
        self.cables().features.iter().map(|feature| feature.0.len()).sum::<usize>() > MAX_REPEATED_VERTICES
    }

    pub fn text(&self) -> Made {
        if self.design.has_open_loops() {
            Ok(Err("a loop that ends at another hub"))
        } else {
            made(self.design.to_string())
        }
    }

    pub fn solution(&self, library: Library) -> Made {
        Ok(export::solution_text(self.problem, library, self.design, self.cost).map(Vec::from))
    }

    pub fn trench(&self) -> Made {
        made(export::trench_text(self.problem, self.design))
    }

    pub fn page(&self) -> Made {
        made(page(
            self.problem,
            self.problem.scenario(),
            self.design,
            self.assessed.as_ref(),
            &self.assessment,
            &self.history,
        ))
    }

    pub fn geojson(&self) -> Made {
        made(geojson_with_metadata(geojson_text(&[self.cables(), self.sites()], LAYER_VERSION), self.label()))
    }

    pub fn materials(&self) -> Made {
        made(export::materials_table(self.assessed()))
    }

    pub fn cuts(&self) -> Made {
        made(export::cuts_table(self.assessed(), self.ducts()))
    }

    pub fn splices(&self) -> Made {
        made(self.schedule().csv())
    }

    pub fn routes(&self) -> Made {
        made(self.routes_sheet().csv())
    }

    pub fn crossings(&self) -> Made {
        made(self.works().crossings_sheet(self.assessed()).csv())
    }

    pub fn build_order(&self) -> Made {
        let rollout = self.assessed().rollout.as_ref().expect("only a rollout has this file");
        made(export::build_order(self.assessed(), rollout).csv())
    }

    pub fn kml(&self) -> Made {
        let cables = if self.is_large() { None } else { Some(self.cables()) };
        made(export::kml(self.assessed(), self.label(), cables, self.sites(), self.ducts()))
    }

    pub fn ofds(&self) -> Made {
        made(export::ofds(self.assessed(), self.prices(), self.made_with, self.is_large()))
    }
}

#[cfg(feature = "map-formats")]
impl Content<'_> {
    fn packed(what: &str, bytes: Result<Vec<u8>, impl std::fmt::Display>) -> Made {
        bytes.map(Ok).map_err(|error| Error::Internal(format!("cannot make the {what}: {error}")))
    }

    pub fn geopackage(&self) -> Made {
        let (mut layers, digs) = (vec![self.cables(), self.sites(), self.ducts()], export::digs_layer(self.assessed()));
        if self.problem.is_build_cost() {
            let places = [&digs, &self.works().crossings, &self.works().joints];
            layers.extend(places.into_iter().filter(|layer| !layer.features.is_empty()));
        }
        let crs = self.assessed().map.sites.crs.as_ref();
        Content::packed("GeoPackage", crate::gis::geopackage_bytes(&layers, export::style_of, self.label(), crs))
    }

    pub fn workbook(&self) -> Made {
        let (assessed, schedules) = (self.assessed(), [self.routes_sheet(), self.schedule()]);
        let bytes = export::workbook(assessed, self.prices(), self.made_with, self.sites(), self.works(), schedules);
        Content::packed("workbook", bytes)
    }
}

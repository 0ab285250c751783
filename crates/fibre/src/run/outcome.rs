//! What a run has found.

use std::path::PathBuf;

use crate::build::Quantities;
use crate::certificate::Certificate;
use crate::model::{Cost, Design, Routes};
use crate::report::History;

/// The result for one instance.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The instance's name.
    pub name: String,
    /// The design's cost.
    pub cost: Cost,
    /// The best design: this run's, or a better one that was in the output folder.
    pub design: Design,
    /// Under the build objective: where its cables lie.
    pub routes: Option<Routes>,
    /// What the certificate proves: no design with one hub a loop costs less.
    pub lower_bound: Option<Cost>,
    /// Whether the bound covers the design and meets its cost.
    pub optimal: bool,
    /// Whether the instance is beyond the full method, so that only a weak bound can be had.
    pub too_large_to_prove: bool,
    /// The evidence for the bound.
    pub certificate: Option<Certificate>,
    /// Where the certificate is saved.
    pub certificate_path: Option<PathBuf>,
    /// Where the design is saved.
    pub design_path: Option<PathBuf>,
    /// For a VRPLIB or TSPLIB file: where the design is saved as `NAME.sol` or `NAME.tour`, or why that format cannot
    /// hold it.
    pub solution_path: Option<Result<PathBuf, String>>,
    /// Where its page is saved.
    pub page_path: Option<PathBuf>,
    /// For a map: what the design takes to build, and what one cut can do to it.
    pub quantities: Option<Quantities>,
    /// For a map: where its GeoJSON, GeoPackage, bill of materials and single-cut report are saved, in that order;
    /// and then, with prices, its workbook, splice schedule, KML and OFDS. For a Steiner graph: where its trench is.
    pub routed_paths: Vec<PathBuf>,
    /// With the next two, what it takes to draw the files later.
    pub(super) history: History,
    pub(super) is_diverse: bool,
    /// Where the cables lie, if loops were routed apart under the cable objective.
    pub(super) routes_apart: Option<Routes>,
}

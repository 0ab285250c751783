//! The page of one design.

use askama::Template;

use super::choices;
use super::cuts::{sheet, worst_places};
use super::drawing::Drawing;
use super::figures::{Summary, counts_value, money, objective};
use super::review::Remarks;
use super::rollout::Curve;
use super::tables::{bills, loops};
use super::works::{Section, Works};
use crate::assess::{AssessedDesign, Assessment};
use crate::comparison::with_unit;
use crate::page::{ACCENT, Axis, CONTRAST, Chart, Figure, Frame, MAP_STYLE, Series, Shape, Sheet, script_json};
use crate::problem::{Cost, Design, Positions, Problem};
use crate::scenario::Scenario;

/// The chart leaves out costs this many times the final one, and bounds as far below the last, or the late gains would be too small to see.
const CHARTED_EXCESS: f64 = 1.06;

/// How a run went. Moments are seconds, or iterations where the run must be repeatable to the byte.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub in_iterations: bool,
    pub end: f64,
    pub costs: Vec<(f64, Cost)>,
    pub bounds: Vec<(f64, Cost)>,
}

#[derive(Template)]
#[template(path = "design.html")]
struct Page<'a> {
    problem: &'a Problem,
    money: Vec<Figure>,
    network: Vec<Figure>,
    is_schematic: bool,
    is_openstreetmap: bool,
    has_ducts: bool,
    has_phases: bool,
    has_existing: bool,
    has_crossings: bool,
    has_joints: bool,
    has_example_prices: bool,
    has_unserved: bool,
    has_unopened: bool,
    has_frozen: bool,
    has_revised: bool,
    curve: Option<Curve>,
    /// They come before the bills.
    choices: Vec<Section>,
    cuts: Sheet,
    is_over_limit: bool,
    bills: Vec<(&'static str, Sheet)>,
    loops: Sheet,
    sections: Vec<Section>,
    chart: Chart,
    data: String,
}

/// The page for a valid design.
pub(crate) fn page(
    problem: &Problem,
    scenario: &Scenario,
    design: &Design,
    assessed: Option<&AssessedDesign<'_>>,
    assessment: &Assessment,
    history: &History,
) -> String {
    let names = problem.map().map(|map| map.sites.names()).unwrap_or_default();
    let drawn = assessment.quantities.as_ref();
    let (bill, cost) = (drawn.and_then(|drawn| drawn.bill.as_ref()), assessment.cost.unwrap_or_default());
    let places = assessed.map(|assessed| worst_places(assessed, &names)).unwrap_or_default();
    let is_over_limit = drawn.and_then(|drawn| drawn.protection.as_ref()).is_some_and(|protection| !protection.holds());
    let works = assessed.map(|assessed| Works::new(assessed, &names)).unwrap_or_default();
    let Summary { figures, targets } = Summary::new(problem, design, assessed, &names, &places);
    let mut remarks = Remarks::default();
    if let Some(revised) = &assessment.revision {
        remarks.add_revision(problem, design, revised, &names);
    }
    if let Some(assessed) = assessed {
        remarks.add_review(assessed, scenario, &names);
    }
    let drawing = Drawing::new(problem, design, assessed, names.clone(), &places, (&works, &remarks), targets);
    let chosen = assessed.map(|assessed| choices::sections(assessed, &names)).unwrap_or_default();
    let page = Page {
        problem,
        money: money(problem, assessment, is_over_limit),
        has_unserved: !assessment.unserved.is_empty(),
        has_unopened: assessment.hubs_opened.len() < problem.choices.candidates.len(),
        has_frozen: !remarks.frozen.is_empty(),
        has_revised: !remarks.revised.is_empty(),
        curve: assessed.and_then(Curve::new),
        choices: remarks.sections.into_iter().chain(chosen).collect(),
        network: figures,
        is_schematic: problem.positions() == Positions::Unknown || problem.is_graph(),
        is_openstreetmap: problem.is_openstreetmap(),
        has_ducts: assessed.is_some(),
        has_phases: bill.is_some_and(|bill| bill.built_cost.is_some()),
        has_existing: drawing.has_existing_ducts(),
        has_crossings: !works.crossings.is_empty(),
        has_joints: !works.joints.is_empty(),
        has_example_prices: bill.is_some_and(|bill| bill.example_prices),
        cuts: sheet(problem, &places),
        is_over_limit,
        bills: bill.filter(|_| !problem.is_graph()).map(bills).unwrap_or_default(),
        loops: loops(problem, design, assessed, &names),
        chart: chart(problem, history, design.total(problem, cost)),
        data: script_json(&drawing),
        sections: works.sections,
    };
    let styles = &[MAP_STYLE, include_str!("../../templates/network.css")];
    Frame { title: &problem.name, has_dark_theme: true, styles, body: &page }.to_string()
}

fn chart(problem: &Problem, history: &History, cost: Cost) -> Chart {
    let points =
        |values: &[(f64, Cost)]| values.iter().map(|&(moment, value)| (moment, value as f64)).collect::<Vec<_>>();
    let (costs, bounds, cost) = (points(&history.costs), points(&history.bounds), cost as f64);
    let highest = costs.first().map_or(0.0, |&(_, first)| first.min(cost * CHARTED_EXCESS));
    let lowest = bounds.first().zip(bounds.last()).map_or(cost, |(first, last)| first.1.max(last.1 / CHARTED_EXCESS));
    // Under a budget, a better design may cost more.
    let spent = costs.iter().map(|&(_, cost)| cost).filter(|_| problem.budget().is_some());
    let (lowest, highest) = (spent.clone().fold(lowest, f64::min), spent.fold(highest, f64::max));
    let series = [
        Series::new("best design", ACCENT, Shape::Steps, costs),
        Series::new("lower bound", CONTRAST, Shape::Steps, bounds),
    ];
    let (time, (label, unit)) = (Axis::time(history.in_iterations, history.end, &series), objective(problem));
    let label = if counts_value(problem) { "Cost plus value left out" } else { label };
    Chart::new(&time, &Axis::linear(&with_unit(label, unit), lowest.min(cost), highest), &series)
}

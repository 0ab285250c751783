//! The page of one design.

use askama::Template;

use super::cuts::{close_sides, sheet, worst_cuts};
use super::drawing::Drawing;
use super::figures::{money, network, objective};
use super::tables::{bills, loops};
use super::words::with_unit;
use crate::build::RoutedDesign;
use crate::certificate::bound_covers;
use crate::model::{Cost, Design, Instance, Positions, Routes};
use crate::page::{ACCENT, Axis, CONTRAST, Chart, Figure, Frame, MAP_STYLE, Series, Shape, Sheet, script_json};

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
    instance: &'a Instance,
    money: Vec<Figure>,
    network: Vec<Figure>,
    is_schematic: bool,
    is_openstreetmap: bool,
    has_ducts: bool,
    has_phases: bool,
    has_example_prices: bool,
    cuts: Sheet,
    close_sides: Sheet,
    bills: Vec<(&'static str, Sheet)>,
    loops: Sheet,
    chart: Chart,
    data: String,
}

/// The page for a valid design.
pub(crate) fn page(
    instance: &Instance,
    design: &Design,
    build: Option<&RoutedDesign<'_>>,
    history: &History,
) -> String {
    let names = instance.map.as_ref().map(|map| map.sites.names()).unwrap_or_default();
    let drawn = build.map(|build| &build.quantities);
    let bill = drawn.and_then(|drawn| drawn.bill.as_ref());
    let cost = bill.map_or_else(|| design.cost(instance), |bill| bill.build_cost);
    let routes = build.and_then(|build| Some(Routes { graph: build.graph.clone()?, loops: build.loops.clone() }));
    let bound = history.bounds.last().filter(|_| bound_covers(instance, design, routes.as_ref()));
    let mut places = build.map(|build| worst_cuts(build, &names)).unwrap_or_default();
    let cuts = places.len();
    places.extend(build.into_iter().flat_map(close_sides));
    let page = Page {
        instance,
        money: money(instance, drawn, cost, bound.map(|&(_, bound)| bound)),
        network: network(instance, design, build, &names),
        is_schematic: *instance.positions() == Positions::Unknown || instance.is_graph(),
        is_openstreetmap: instance.is_openstreetmap,
        has_ducts: build.is_some(),
        has_phases: bill.is_some_and(|bill| bill.built_cost.is_some()),
        has_example_prices: bill.is_some_and(|bill| bill.example_prices),
        cuts: sheet(instance, &places[..cuts], 0),
        close_sides: sheet(instance, &places[cuts..], cuts),
        bills: bill.filter(|_| !instance.is_graph()).map(bills).unwrap_or_default(),
        loops: loops(instance, design, build, &names),
        chart: chart(instance, history, cost),
        data: script_json(&Drawing::new(instance, design, build, names, &places)),
    };
    let styles = &[MAP_STYLE, include_str!("../../templates/network.css")];
    Frame { title: &instance.name, has_dark_theme: true, styles, body: &page }.to_string()
}

fn chart(instance: &Instance, history: &History, cost: Cost) -> Chart {
    let points =
        |values: &[(f64, Cost)]| values.iter().map(|&(moment, value)| (moment, value as f64)).collect::<Vec<_>>();
    let (costs, bounds, cost) = (points(&history.costs), points(&history.bounds), cost as f64);
    let highest = costs.first().map_or(0.0, |&(_, first)| first.min(cost * CHARTED_EXCESS));
    let lowest = bounds.first().zip(bounds.last()).map_or(cost, |(first, last)| first.1.max(last.1 / CHARTED_EXCESS));
    let series = [
        Series::new("best design", ACCENT, Shape::Steps, costs),
        Series::new("lower bound", CONTRAST, Shape::Steps, bounds),
    ];
    let (time, (label, unit)) = (Axis::time(history.in_iterations, history.end, &series), objective(instance));
    Chart::new(&time, &Axis::linear(&with_unit(label, unit), lowest.min(cost), highest), &series)
}

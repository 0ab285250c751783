//! The page that shows a design: a map, a table of loops and the cost over time.

use askama::Template;

use super::layout::layout;
use super::{Cost, Design, Instance, Loop, Positions, Rules, Site};
use crate::page::{ACCENT, Axis, CONTRAST, Chart, Layout, Series, Shape, colour, grouped};

/// The chart leaves out costs this many times the final one, and bounds as far below the last, or the late gains would be too small to see.
const CHARTED_EXCESS: f64 = 1.06;

/// How a run went. Moments are seconds, or iterations where the run must be repeatable to the byte.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    pub in_iterations: bool,
    pub end: f64,
    pub costs: Vec<(f64, Cost)>,
    pub bounds: Vec<(f64, Cost)>,
}

/// One shape on the map, with the text to show on hover.
struct Mark {
    class: &'static str,
    path: String,
    tip: String,
}

struct LoopView {
    colour: String,
    hub: Site,
    /// Towers on the loop and on its chains; cable in the loop, in its chains, and in all.
    quantities: [i64; 5],
    marks: Vec<Mark>,
}

#[derive(Template)]
#[template(path = "design.html")]
struct Page<'a> {
    name: &'a str,
    rules: Rules,
    figures: Vec<(&'static str, String)>,
    view_box: String,
    schematic: bool,
    loops: Vec<LoopView>,
    totals: [i64; 5],
    hubs: Vec<Mark>,
    chart: Chart,
}

/// The page for a valid design.
pub(super) fn page(instance: &Instance, design: &Design, history: &History) -> String {
    let layout = layout(instance);
    let loops: Vec<LoopView> =
        design.loops.iter().enumerate().map(|(index, ring)| view(instance, &layout, index, ring)).collect();
    let hubs: Vec<Mark> = instance.hubs().map(|hub| hub_mark(&layout, design, hub)).collect();
    let count = |count: usize| grouped(count as i64);
    let cost = design.cost(instance);
    let mut figures = vec![
        ("Total cable", grouped(cost)),
        ("Towers", count(instance.towers().count())),
        ("Hubs in use", format!("{} of {}", hubs.iter().filter(|mark| mark.class == "hub").count(), hubs.len())),
        ("Loops", count(loops.len())),
        ("Chains", count(design.loops.iter().map(|ring| ring.chains.len()).sum())),
    ];
    if let Some(&(_, bound)) = history.bounds.last().filter(|_| design.has_one_hub_loops(instance)) {
        let label = if instance.rules.hubs_anchor() { "Proven gap, one-hub loops" } else { "Proven gap" };
        let gap = (super::gap(cost, bound) * 1e4).ceil() / 100.0;
        figures.insert(1, (label, if bound >= cost { "optimal".into() } else { format!("≤ {gap:.2}%") }));
    }
    let page = Page {
        name: &instance.name,
        rules: instance.rules,
        figures,
        view_box: layout.view_box(),
        schematic: *instance.positions() == Positions::Unknown,
        totals: std::array::from_fn(|column| loops.iter().map(|view| view.quantities[column]).sum()),
        loops,
        hubs,
        chart: chart(history, cost),
    };
    page.to_string()
}

fn chart(history: &History, cost: Cost) -> Chart {
    let points =
        |values: &[(f64, Cost)]| values.iter().map(|&(moment, value)| (moment, value as f64)).collect::<Vec<_>>();
    let (costs, bounds, cost) = (points(&history.costs), points(&history.bounds), cost as f64);
    let highest = costs.first().map_or(0.0, |&(_, first)| first.min(cost * CHARTED_EXCESS));
    let lowest = bounds.first().zip(bounds.last()).map_or(cost, |(first, last)| first.1.max(last.1 / CHARTED_EXCESS));
    let series = [
        Series::new("best design", ACCENT, Shape::Steps, costs),
        Series::new("lower bound", CONTRAST, Shape::Steps, bounds),
    ];
    let time = Axis::time(history.in_iterations, history.end, &series);
    Chart::new(&time, &Axis::linear("", lowest.min(cost), highest), &series)
}

fn hub_mark(layout: &Layout, design: &Design, hub: Site) -> Mark {
    let loops = design.loops.iter().filter(|ring| ring.hub == hub || ring.towers.contains(&hub));
    let (count, towers) = loops.fold((0, 0), |(count, towers), ring| (count + 1, towers + ring.served().count()));
    let class = if count == 0 { "hub unused" } else { "hub" };
    Mark { class, path: layout.dot(hub.index()), tip: format!("Hub {hub}\nLoops: {count}\nTowers served: {towers}") }
}

fn cable_path(layout: &Layout, arcs: impl Iterator<Item = (Site, Site)>) -> String {
    arcs.map(|(from, to)| layout.line([from, to].map(|site| layout.place(site.index())))).collect()
}

fn view(instance: &Instance, layout: &Layout, index: usize, ring: &Loop) -> LoopView {
    let number = index + 1;
    let length = |(from, to)| instance.distance(from, to);
    let (mut cables, mut towers) = (Vec::new(), Vec::new());
    let mut mark_tower = |class, (from, tower): (Site, Site), place: &str| {
        if !instance.is_hub(tower) {
            let tip =
                format!("Tower {tower}\n{place}\nFed from site {from} by {} of cable", grouped(length((from, tower))));
            towers.push(Mark { class, path: layout.dot(tower.index()), tip });
        }
    };
    let mut chain_cable = 0;
    for chain in &ring.chains {
        let cable: Cost = chain.arcs().map(length).sum();
        let place = format!("On a chain off site {} of loop {number}", chain.anchor);
        let tip = format!("Chain off site {}\nTowers: {}\nCable: {}", chain.anchor, chain.towers.len(), grouped(cable));
        cables.push(Mark { class: "chain", path: cable_path(layout, chain.arcs()), tip });
        chain.arcs().for_each(|arc| mark_tower("tower leaf", arc, &place));
        chain_cable += cable;
    }
    let loop_cable: Cost = ring.arcs().map(length).sum();
    let on_loop = ring.towers.iter().filter(|&&site| !instance.is_hub(site)).count();
    let tip = format!("Loop {number}, at hub {}\nTowers: {on_loop}\nCable: {}", ring.hub, grouped(loop_cable));
    cables.push(Mark { class: "loop", path: cable_path(layout, ring.arcs()), tip });
    (1..).zip(ring.arcs()).for_each(|(stop, arc)| mark_tower("tower", arc, &format!("Stop {stop} on loop {number}")));
    let on_chains = ring.served().count() - ring.towers.len();
    cables.append(&mut towers);
    LoopView {
        colour: colour(index),
        hub: ring.hub,
        quantities: [on_loop as i64, on_chains as i64, loop_cable, chain_cable, loop_cable + chain_cable],
        marks: cables,
    }
}

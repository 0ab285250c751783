//! How QGIS draws the layers of a design. The colours stay apart for the colour-blind, and red is kept for danger.

use crate::gis::{Labels, Layer, Rule, Style, Symbol};

/// Loops take these in turn, and a chain has its loop's.
const LOOP_COLOURS: [&str; 6] = ["#0072b2", "#009e73", "#cc79a7", "#332288", "#56b4e9", "#8c6d1f"];
pub(crate) const DANGER: &str = "#d7191c";
pub(crate) const INK: &str = "#222222";
/// More of the worst digs would hide the network. The layer has the rest, under a rule that can be switched on.
const SHOWN_DIGS: usize = 10;

pub(crate) fn line(colour: &'static str, width: f64) -> Symbol {
    Symbol::Line { colour, width, is_dashed: false, colour_by: None }
}

pub(crate) fn marker(shape: &'static str, colour: &'static str, size: f64) -> Symbol {
    Symbol::Marker { shape, colour, outline: if colour == INK { "#ffffff" } else { INK }, size }
}

fn cables() -> Style {
    let colours = LOOP_COLOURS.map(|colour| format!("'{colour}'")).join(",");
    let by_loop = format!("array_get(array({colours}), (\"loop\" - 1) % {})", LOOP_COLOURS.len());
    let cable =
        |width, is_dashed| Symbol::Line { colour: LOOP_COLOURS[0], width, is_dashed, colour_by: Some(by_loop.clone()) };
    let rules = vec![
        Rule::new("Loop, each in its own colour", "\"kind\" = 'loop'", cable(0.7, false)),
        Rule::new("Chain", "\"kind\" = 'chain'", cable(0.45, true)),
    ];
    // A reviewer calls the loops by these names.
    let expression = "CASE WHEN \"kind\" = 'loop' THEN 'L' || \"loop\" END".into();
    Style { rules, label: Some(Labels { expression, colour: INK, is_along_line: true }) }
}

/// Wide and translucent, so that the cables show whichever layer is on top.
fn ducts(layer: &Layer) -> Style {
    let rules = if layer.columns.iter().any(|column| column == "status") {
        vec![
            Rule::new("New trench", "\"status\" = 'new'", line("#66e69f00", 2.0)),
            Rule::new("Existing duct", "\"status\" = 'existing'", line("#66555555", 2.0)),
            Rule::new("Built in an earlier phase", "\"status\" = 'built'", line("#55a0a0c8", 2.0)),
        ]
    } else {
        vec![Rule::new("Trench", "TRUE", line("#66e69f00", 2.0))]
    };
    Style { rules, label: None }
}

fn sites(layer: &Layer) -> Style {
    // Our column gives way to a planner's of the same name, and so comes last.
    let column = layer.columns.iter().rfind(|column| column.starts_with("served_by")).expect("sites have it");
    let is = |role: &str| format!("\"{column}\" = '{role}'");
    let rules = vec![
        Rule::new("Tower on a chain", &is("chain"), marker("circle", "#ffffff", 1.8)),
        Rule::new("Tower on a loop", &is("loop"), marker("circle", INK, 2.2)),
        Rule::new("Hub", &is("hub"), marker("square", INK, 4.0)),
        Rule::new("Hub that is not opened", &is("unopened"), marker("square", "#ffffff", 3.0)),
        Rule::new("Unserved tower", "ELSE", marker("cross2", "#999999", 2.0)),
    ];
    let expression = format!("CASE WHEN {} THEN \"id\" END", is("hub"));
    Style { rules, label: Some(Labels { expression, colour: INK, is_along_line: false }) }
}

fn digs() -> Style {
    let is_shown = format!("\"rank\" <= {SHOWN_DIGS} AND (\"towers_cut\" > 1 OR \"rank\" = 1)");
    let ring = |size| Symbol::Marker { shape: "circle", colour: "#44d7191c", outline: DANGER, size };
    let rules = vec![
        Rule::new("Worst digs, with the towers lost", &is_shown, ring(6.0)),
        Rule { is_on: false, ..Rule::new("Other digs", &format!("NOT ({is_shown})"), ring(3.0)) },
    ];
    let expression = format!("CASE WHEN {is_shown} THEN \"towers_cut\" END");
    Style { rules, label: Some(Labels { expression, colour: DANGER, is_along_line: false }) }
}

fn crossings() -> Style {
    let rule = |label, kind: &str, shape, colour| {
        Rule::new(label, &format!("\"kind\" = '{kind}'"), marker(shape, colour, 2.2))
    };
    let rules = vec![
        rule("Bridge", "bridge", "triangle", "#dddddd"),
        rule("Tunnel", "tunnel", "triangle", "#777777"),
        rule("Main road", "main road", "diamond", "#f0e442"),
        rule("Railway", "railway", "diamond", "#777777"),
        rule("Water", "water", "diamond", "#9ad8ff"),
    ];
    Style { rules, label: None }
}

pub(crate) fn style_of(layer: &Layer) -> Option<Style> {
    Some(match layer.name {
        "cables" => cables(),
        "ducts" => ducts(layer),
        "sites" => sites(layer),
        "digs" => digs(),
        "crossings" => crossings(),
        "joints" => {
            Style { rules: vec![Rule::new("Joint", "TRUE", marker("cross_fill", "#e69f00", 2.4))], label: None }
        }
        _ => return None,
    })
}

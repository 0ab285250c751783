//! A design for Google Earth, in KML 2.2.

use std::borrow::Cow;
use std::fmt::Write;

use quick_xml::escape::escape;
use serde_json::Value;

use super::layers::own_site_columns;
use crate::assess::AssessedDesign;
use crate::gis::{Layer, Position};
use crate::table::cell_text;

/// Each line's style, with its colour as `aabbggrr` and its width.
const LINES: [(&str, &str, f64); 4] =
    [("loop", "ffb27200", 4.0), ("chain", "ff009fe6", 2.5), ("duct", "ff739e00", 2.0), ("drop", "ffe9b456", 1.5)];
/// Each mark's style, with its colour, its scale and that of its label.
const MARKS: [(&str, &str, f64, f64); 4] = [
    ("left-out", "ff999999", 0.6, 0.5),
    ("hub", "ff005ed5", 1.4, 1.0),
    ("on-loop", "ffe9b456", 0.8, 0.7),
    ("on-chain", "ff42e4f0", 0.7, 0.6),
];
/// Google Earth's own white dot, which takes any colour.
const DOT: &str = "https://maps.google.com/mapfiles/kml/shapes/placemark_circle.png";
/// The columns of a duct that are shown. Its list of towers would be most of a large file.
const DUCT_COLUMNS: [&str; 7] = ["length_m", "cables", "towers_cut", "demand_cut", "price_class", "cost", "phase"];
const CABLE_COLUMNS: [&str; 8] =
    ["towers", "towers_served", "demand", "demand_served", "fibres", "length_m", "cost", "phase"];

/// XML cannot hold most control characters, even escaped.
fn text(text: &str) -> Cow<'_, str> {
    let is_barred =
        |letter| matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    if text.contains(is_barred) { escape(text.replace(is_barred, "\u{fffd}")) } else { escape(text) }
}

/// Google Earth puts names and values into a balloon as HTML, so one that might hold markup is left out of it.
fn balloon<'a>(columns: impl Iterator<Item = &'a String>) -> String {
    let rows: String =
        columns.map(|column| format!("<tr><th align=left>{column}</th><td>$[{column}]</td></tr>")).collect();
    format!("<BalloonStyle><text>{}</text></BalloonStyle>", text(&format!("<table>{rows}</table>")))
}

struct Document(String);

impl Document {
    /// `pick` gives the name and style of each feature that belongs in the folder.
    fn folder(
        &mut self,
        title: &str,
        layer: &Layer,
        shown: &[usize],
        pick: impl Fn(&[Value]) -> Option<(String, &'static str)>,
    ) {
        let kml = &mut self.0;
        let _ = writeln!(kml, "<Folder><name>{title}</name>");
        for (shape, values) in &layer.features {
            let Some((name, style)) = pick(values) else { continue };
            let _ = write!(kml, "<Placemark><name>{}</name><styleUrl>#{style}</styleUrl><ExtendedData>", text(&name));
            for &column in shown {
                let (name, value) = (text(&layer.columns[column]), cell_text(&values[column]));
                let _ = write!(kml, "<Data name=\"{name}\"><value>{}</value></Data>", text(&value));
            }
            let (kind, lie) =
                if layer.has_points { ("Point", "") } else { ("LineString", "<tessellate>1</tessellate>") };
            let _ = write!(kml, "</ExtendedData><{kind}>{lie}<coordinates>");
            shape.iter().for_each(|[lon, lat]: &Position| _ = write!(kml, "{lon},{lat} "));
            kml.pop();
            let _ = writeln!(kml, "</coordinates></{kind}></Placemark>");
        }
        *kml += "</Folder>\n";
    }
}

/// Without `cables`, only the trench shows where they lie.
pub(crate) fn kml(
    assessed: &AssessedDesign<'_>,
    label: &str,
    cables: Option<&Layer>,
    sites: &Layer,
    ducts: &Layer,
) -> String {
    let problem = assessed.problem;
    let find = |layer: &Layer, names: &[&str]| -> Vec<usize> {
        names.iter().filter_map(|name| layer.columns.iter().position(|column| column == name)).collect()
    };
    // Ours come after the planner's own.
    let ours = own_site_columns(assessed).len();
    let of_sites: Vec<usize> = (sites.columns.len() - ours..sites.columns.len()).collect();
    let of_ducts = find(ducts, &DUCT_COLUMNS);
    let of_cables = cables.map(|layer| (layer, find(layer, &CABLE_COLUMNS)));
    // A price class is the planner's text.
    let plain = |layer: &Layer, shown: &[usize]| {
        balloon(shown.iter().map(|&column| &layer.columns[column]).filter(|name| *name != "price_class"))
    };
    let mut kml =
        String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<kml xmlns=\"http://www.opengis.net/kml/2.2\">\n");
    let _ = writeln!(kml, "<Document><name>{}</name><open>1</open>", text(&problem.name));
    if problem.is_openstreetmap() {
        kml += "<description>© OpenStreetMap contributors, openstreetmap.org/copyright</description>\n";
    }
    for (style, colour, width) in LINES {
        let of_cable = of_cables.as_ref().filter(|_| ["loop", "chain"].contains(&style));
        let balloon = of_cable.map_or_else(|| plain(ducts, &of_ducts), |(layer, shown)| plain(layer, shown));
        let line = format!("<LineStyle><color>{colour}</color><width>{width}</width></LineStyle>");
        let _ = writeln!(kml, "<Style id=\"{style}\">{line}{balloon}</Style>");
    }
    for (style, colour, scale, label) in MARKS {
        let icon = format!(
            "<IconStyle><color>{colour}</color><scale>{scale}</scale><Icon><href>{DOT}</href></Icon></IconStyle>"
        );
        let balloon = plain(sites, &of_sites);
        let _ = writeln!(
            kml,
            "<Style id=\"{style}\">{icon}<LabelStyle><scale>{label}</scale></LabelStyle>{balloon}</Style>"
        );
    }
    let _ =
        writeln!(kml, "<ExtendedData><Data name=\"ringwright\"><value>{}</value></Data></ExtendedData>", text(label));
    let mut document = Document(kml);
    let folders = [
        ("Hubs", &["hub"][..], true),
        ("Towers", &["loop", "chain"], true),
        ("Hubs that are not opened", &["unopened"], problem.has_candidate_hubs()),
        ("Unserved towers", &["unserved"], problem.has_optional_sites()),
    ];
    for (title, roles, _) in folders.into_iter().filter(|folder| folder.2) {
        document.folder(title, sites, &of_sites, |values| {
            let role = &values[of_sites[0]];
            let style = if role == "hub" {
                "hub"
            } else if role == "loop" {
                "on-loop"
            } else if role == "chain" {
                "on-chain"
            } else {
                "left-out"
            };
            roles.iter().any(|own| role == own).then(|| (cell_text(&values[0]), style))
        });
    }
    if let Some((layer, shown)) = &of_cables {
        let name = find(layer, &["cable"])[0];
        let trunks = assessed.design.loops.iter().enumerate().filter(|(_, ring)| ring.is_trunk(problem));
        let trunks: Vec<String> = trunks.map(|(ring, _)| assessed.names.of(ring, None)).collect();
        for (title, kind, of_trunks) in [("Trunks", "loop", true), ("Loops", "loop", false), ("Chains", "chain", false)]
        {
            if !of_trunks || !trunks.is_empty() {
                document.folder(title, layer, shown, |values| {
                    let name = cell_text(&values[name]);
                    (values[0] == kind && trunks.contains(&name) == of_trunks).then_some((name, kind))
                });
            }
        }
    }
    for (title, kind) in [("Trench", "duct"), ("Drops", "drop")] {
        document.folder(title, ducts, &of_ducts, |values| (values[0] == kind).then(|| (kind.into(), kind)));
    }
    document.0 + "</Document>\n</kml>\n"
}

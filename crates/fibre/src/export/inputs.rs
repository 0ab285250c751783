//! A problem as the files that it could be read from.

use std::fmt::Write;

use crate::error::Error;
use crate::problem::{MAX_SITES, Metric, Positions, Problem};

fn points_of(problem: &Problem) -> Result<Vec<[f64; 2]>, Error> {
    match problem.positions() {
        Positions::Plane(points) | Positions::Globe(points) => Ok(points),
        Positions::Unknown => Err(Error::Usage(format!("{} has no coordinates to write", problem.name))),
    }
}

/// The names and texts of a contest folder's files.
pub fn contest_files(problem: &Problem) -> Result<[(&'static str, String); 2], Error> {
    let unfit =
        |what: &str| Err(Error::Usage(format!("{} has {what}, which a contest folder cannot hold", problem.name)));
    if problem.has_demands() {
        return unfit("demands");
    } else if problem.site_count() > MAX_SITES {
        return unfit(&format!("more than {MAX_SITES} sites"));
    }
    let (mut nodes, mut distances) = (String::from("X;Y;Type\n"), String::new());
    for (from, [x, y]) in problem.sites().zip(points_of(problem)?) {
        let _ = writeln!(nodes, "{x};{y};{}", if problem.is_hub(from) { "distribution" } else { "terminal" });
        for to in problem.sites() {
            let _ = writeln!(distances, "{}", problem.distance(from, to));
        }
    }
    Ok([(DISTANCES, distances), (NODES, nodes)])
}

/// A matrix or a plane as a VRPLIB file, in the input's own unit. It is to be read at the problem's scale and rules.
pub(crate) fn vrplib_text(problem: &Problem) -> String {
    let (sites, capacity) = (problem.site_count(), problem.rules.max_loop);
    let mut text = format!("TYPE : CVRP\nDIMENSION : {sites}\nCAPACITY : {capacity}\n");
    let points = match problem.plane() {
        Some(plane) => {
            let (name, _) =
                Metric::NAMES.into_iter().find(|(_, metric)| *metric == plane.metric).expect("each has a name");
            let _ = writeln!(text, "EDGE_WEIGHT_TYPE : {name}\nNODE_COORD_SECTION");
            plane.points().to_vec()
        }
        None => {
            text += "EDGE_WEIGHT_TYPE : EXPLICIT\nEDGE_WEIGHT_FORMAT : FULL_MATRIX\nEDGE_WEIGHT_SECTION\n";
            for from in problem.sites() {
                for cost in problem.sites().map(|to| problem.distance(from, to)) {
                    let _ = match problem.unscaled(cost) {
                        Some(distance) => write!(text, "{distance} "),
                        None => write!(text, "{cost} "),
                    };
                }
                text.push('\n');
            }
            points_of(problem).inspect(|_| text += "DISPLAY_DATA_SECTION\n").unwrap_or_default()
        }
    };
    for (node, [x, y]) in (1..).zip(points) {
        let _ = writeln!(text, "{node} {x} {y}");
    }
    text += "DEMAND_SECTION\n";
    for site in problem.sites() {
        let _ = writeln!(text, "{} {}", site.index() + 1, problem.demand(site));
    }
    text += "DEPOT_SECTION\n";
    for hub in problem.hubs() {
        let _ = writeln!(text, "{}", hub.index() + 1);
    }
    text + "-1\nEOF\n"
}

/// The sites of a generated map.
pub(crate) fn sites_text(problem: &Problem) -> Result<String, Error> {
    let mut text = String::from("id,type,lon,lat\n");
    for (site, [lon, lat]) in problem.sites().zip(points_of(problem)?) {
        let kind = if problem.is_hub(site) { "hub" } else { "tower" };
        let _ = writeln!(text, "{},{kind},{lon},{lat}", problem.id(site));
    }
    Ok(text)
}

pub(crate) const NODES: &str = "nodes.csv";

pub(crate) const DISTANCES: &str = "distances.csv";

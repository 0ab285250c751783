//! TSPLIB tours (TSP, ATSP) and VRPLIB routing (CVRP), as networks without chains.

mod distances;
mod file;
mod keys;

use super::distance::MAX_MATRIX_BYTES;
use super::reading::Input;
use super::rounding::Scaling;
use crate::error::Error;
use crate::export::Library;
use crate::problem::{MAX_PLANE_SITES, MAX_SITES, Rules, SiteKind};
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{Decoding, decimal, quoted};
use file::File;

pub(super) fn read(path: &Source, name: String, decoding: Decoding, scaling: Scaling) -> Result<Input, Error> {
    let text = decoding.read(path, MAX_MATRIX_BYTES)?;
    if is_cordeau(&text) {
        let fix = "write it as VRPLIB, with a NODE_COORD_SECTION, a DEMAND_SECTION and a DEPOT_SECTION";
        return Err(Error::in_file(
            path,
            format!("this is Cordeau's format for vehicle routing, which is not read; {fix}"),
        ));
    }
    let mut file = File::split(path, &text)?;
    let sites = dimension(&file)?;
    let library = library(&file)?;
    file.unsupported.take().map_or(Ok(()), Err)?;
    let depots = depots(&file, sites)?;
    let demands = demands(&file, &depots, sites)?;
    let mut kinds = vec![SiteKind::Tower; sites];
    let rules = match library {
        Library::Vrplib => {
            depots.iter().for_each(|&depot| kinds[depot] = SiteKind::Hub);
            routing_rules(&file, &depots)?
        }
        // A tour is the same from wherever it starts.
        Library::Tsplib => {
            kinds[0] = SiteKind::Hub;
            tour_rules(&file, &depots, &demands)?
        }
    };
    let mut problem = file.problem(name, kinds, scaling)?;
    if library == Library::Vrplib {
        problem = problem.with_demands(demands)?;
    }
    problem.rules = rules;
    Ok(Input { problem, warnings: file.warnings, library: Some(library) })
}

/// Its first line has the type of problem, and the counts of vehicles, customers and depots or days. A line of
/// limits follows.
fn is_cordeau(text: &str) -> bool {
    let mut lines =
        text.trim_start().lines().map(|line| line.split_whitespace().map(str::parse).collect::<Result<Vec<u32>, _>>());
    matches!(lines.next(), Some(Ok(counts)) if counts.len() == 4 && counts[0] <= 7)
        && matches!(lines.next(), Some(Ok(limits)) if limits.len() == 2)
}

fn dimension(file: &File<'_>) -> Result<usize, Error> {
    let Some((line, sites)) = file.count("DIMENSION")? else {
        return Err(Error::in_file(
            file.path,
            "no DIMENSION line; give a VRPLIB or TSPLIB file, the folder that holds nodes.csv and distances.csv, or sites \
             saved as .csv, .geojson, .gpkg, .kml or .shp",
        ));
    };
    let (limit, form) = match file.word("EDGE_WEIGHT_TYPE") {
        Some((_, kind)) if kind == "EXPLICIT" => (MAX_SITES, "a matrix"),
        _ => (MAX_PLANE_SITES, "coordinates"),
    };
    if !(1..=limit).contains(&sites) {
        let cause = format!("DIMENSION must be between 1 and the limit of {limit} for {form}");
        return Err(Error::at_line(file.path, line, cause));
    }
    Ok(sites)
}

fn library(file: &File<'_>) -> Result<Library, Error> {
    match file.word("TYPE") {
        Some((_, kind)) if kind == "TSP" || kind == "ATSP" => Ok(Library::Tsplib),
        Some((_, kind)) if ["CVRP", "ACVRP", "VRP", "MDVRP"].contains(&kind.as_str()) => Ok(Library::Vrplib),
        Some((line, kind)) => {
            let fix =
                if kind == "TOUR" { "this is a design, so give its problem first" } else { "use TSP, ATSP or CVRP" };
            Err(Error::at_line(file.path, line, format!("TYPE {} is not supported; {fix}", quoted(&kind))))
        }
        None if file.line_of("CAPACITY").is_some() => Ok(Library::Vrplib),
        None => Ok(Library::Tsplib),
    }
}

/// Ascending, and the first node if the file names none.
fn depots(file: &File<'_>, sites: usize) -> Result<Vec<usize>, Error> {
    let mut depots = Vec::new();
    for (line, content) in file.lines("DEPOT_SECTION") {
        for cell in content.split_whitespace().filter(|cell| decimal(cell) != Some(-1.0)) {
            depots.push(file.node(line, cell, sites)?);
        }
    }
    if depots.is_empty() {
        depots.push(0);
    }
    depots.sort_unstable();
    depots.dedup();
    Ok(depots)
}

/// Per node: 1 if the file gives none, and 0 at a depot.
fn demands(file: &File<'_>, depots: &[usize], sites: usize) -> Result<Vec<u32>, Error> {
    let rows = file.per_node("DEMAND_SECTION", sites)?.unwrap_or_else(|| vec![(0, [1.0]); sites]);
    let whole = |(node, (line, [demand])): (usize, (usize, [f64; 1]))| match demand as u32 {
        _ if depots.binary_search(&node).is_ok() => Ok(0),
        whole if f64::from(whole) == demand => Ok(whole),
        _ => Err(Error::at_line(
            file.path,
            line,
            format!(
                "the demand {demand} of node {} is not a whole number from 0 to {}; state demands and CAPACITY in a unit that makes it one",
                node + 1,
                u32::MAX
            ),
        )),
    };
    rows.into_iter().enumerate().map(whole).collect()
}

/// With its line.
fn vehicles(file: &File<'_>) -> Result<Option<(usize, usize)>, Error> {
    Ok(file.count("SALESMEN")?.or(file.count("VEHICLES")?))
}

fn routing_rules(file: &File<'_>, depots: &[usize]) -> Result<Rules, Error> {
    let (_, capacity) =
        file.count("CAPACITY")?.ok_or_else(|| Error::in_file(file.path, "a routing file needs a CAPACITY line"))?;
    let vehicles = vehicles(file)?;
    if let Some((line, _)) = vehicles.filter(|_| depots.len() > 1) {
        let fix = format!("remove it and use {}", Setting::LoopsPerHub);
        return Err(Error::at_line(
            file.path,
            line,
            format!("VEHICLES shared by several depots is not supported; {fix}"),
        ));
    }
    Ok(Rules { max_loop: capacity, max_chain: 0, loops_per_hub: vehicles.map(|(_, count)| count), ..Rules::default() })
}

/// Refuses what one tour through all the nodes would break.
fn tour_rules(file: &File<'_>, depots: &[usize], demands: &[u32]) -> Result<Rules, Error> {
    let total: u64 = demands.iter().copied().map(u64::from).sum();
    let clashes = [
        vehicles(file)?.filter(|&(_, count)| count != 1).map(|(line, _)| (line, "VEHICLES other than 1")),
        file.count("CAPACITY")?
            .filter(|&(_, most)| (most as u64) < total)
            .map(|(line, _)| (line, "a CAPACITY below the demands")),
        file.line_of("DEPOT_SECTION")
            .filter(|_| depots.len() > 1)
            .map(|line| (line, "a DEPOT_SECTION with several depots")),
    ];
    if let Some((line, what)) = clashes.into_iter().flatten().next() {
        let cause =
            format!("{what} is not supported for a single tour; remove it, or write TYPE : CVRP with a CAPACITY");
        return Err(Error::at_line(file.path, line, cause));
    }
    Ok(Rules { max_loop: demands.len() - 1, max_chain: 0, loops_per_hub: Some(1), ..Rules::default() })
}

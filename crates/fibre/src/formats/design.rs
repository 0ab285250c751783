//! The one reader of designs: the contest's text, a VRPLIB solution, a TSPLIB tour, a Steiner graph's trench, or a map
//! layer in which sites go by their ids.

use geo_types::Geometry;
use serde_json::Value;

use super::solution::Solution;
use super::trench::judge_trench;
use super::upgrade::upgrade_cable;
use crate::check::{Judgement, Violation, ViolationKind, judge};
use crate::error::Error;
use crate::gis::{Feature, Position, Wanted, is_layer, read_layer};
use crate::problem::{Design, FibreRuns, Form, LAYER_VERSION, Listed, Listing, Problem, Site, numbers_in};
use crate::setting::Setting;
use crate::solve::give_routes;
use crate::source::Source;
use crate::table::{cell_text, identifier, quoted, read_text, yes_or_no};

/// Twice what a design of the largest map takes.
const MAX_DESIGN_BYTES: u64 = 32 << 20;

/// Several parts count as one line, so that a gap between them is judged like any other stretch.
pub(super) fn line_of(geometry: &Geometry) -> Option<Vec<Position>> {
    let parts = match geometry {
        Geometry::LineString(line) => std::slice::from_ref(line),
        Geometry::MultiLineString(lines) => &lines.0,
        _ => &[],
    };
    Some(parts.iter().flatten().map(|vertex| [vertex.x, vertex.y]).collect::<Vec<_>>()).filter(|line| !line.is_empty())
}

/// The cable of a layer's feature, if it is one. `sites` gives the sites of its ids and its line.
pub(super) fn cable_of(
    feature: &Feature,
    sites: impl FnOnce(&[String], Option<&[Position]>) -> Result<Vec<Site>, String>,
) -> Result<Option<Listed>, String> {
    let text = |name: &str| feature.properties.get(name).map(cell_text).unwrap_or_default();
    let is_line = !matches!(feature.geometry, Some(Geometry::Point(_)));
    if !is_line || !["loop", "chain"].contains(&&*text("kind")) {
        return Ok(None);
    }
    if text("version").parse().is_ok_and(|version: u32| version > LAYER_VERSION) {
        return Err(format!("this design has version {}; upgrade Ringwright to read it", text("version")));
    }
    // A list passes through some formats only as its JSON text.
    let ids = serde_json::from_str::<Vec<Value>>(&text("sites")).unwrap_or_default();
    let ids: Vec<String> = ids.iter().map(|id| identifier(&cell_text(id)).into()).collect();
    let line = feature.geometry.as_ref().and_then(line_of);
    let (is_loop, end_hub) = (text("kind") == "loop", identifier(&text("end_hub")).to_string());
    let is_open = is_loop && !end_hub.is_empty() && ids.first().is_some_and(|first| *first != end_hub);
    let ids: Vec<String> = ids.into_iter().chain(is_open.then_some(end_hub)).collect();
    let sites =
        if ids.is_empty() { Err("the cable has no list of sites".into()) } else { sites(&ids, line.as_deref()) };
    let cable = match sites {
        Ok(mut sites) => {
            Listed { line, end_hub: sites.pop_if(|_| is_open), ..Listed::new(feature.number, is_loop, sites) }
        }
        Err(cause) => Listed::malformed(feature.number, cause),
    };
    Ok(Some(Listed {
        name: numbers_in(&text("cable")).or_else(|| numbers_in(identifier(&text("loop")))),
        is_marked_locked: yes_or_no(&text("locked")).map_err(|cause| format!("locked: {cause}"))?,
        ..cable
    }))
}

pub(super) fn sites_of(ids: &[String], mut site: impl FnMut(&str) -> Option<Site>) -> Result<Vec<Site>, String> {
    ids.iter().map(|id| site(id).ok_or_else(|| format!("there is no site {}", quoted(id)))).collect()
}

/// Without `fibre_places`, each tower has one place.
fn built_fibres(problem: &Problem, feature: &Feature) -> Option<FibreRuns> {
    let text = |name: &str| feature.properties.get(name).map(cell_text).filter(|text| !text.is_empty());
    let ids: Vec<String> = serde_json::from_str(&text("fibre_order")?).ok()?;
    let places: Vec<u32> =
        text("fibre_places").map_or(Some(vec![1; ids.len()]), |list| serde_json::from_str(&list).ok())?;
    let runs = ids.iter().zip(&places).map(|(id, &places)| (problem.site(id), places as usize));
    (places.len() == ids.len()).then(|| runs.collect())
}

fn layer_listing(problem: &Problem, path: &Source) -> Result<(Listing, usize), Error> {
    layer_listing_by(problem, path, |id| problem.site(id))
}

/// With the number of lines that are not marked as cables. `site` finds a site by its id.
pub(super) fn layer_listing_by(
    problem: &Problem,
    path: &Source,
    mut site: impl FnMut(&str) -> Option<Site>,
) -> Result<(Listing, usize), Error> {
    let (mut cables, mut unmarked) = (Vec::new(), 0);
    let wanted = Wanted { name: Some("cables"), has_lines: true, setting: Setting::StreetsLayer };
    read_layer(path, wanted, &mut |feature| {
        let cable = cable_of(&feature, |ids, line| match upgrade_cable(problem, ids, line) {
            Some(sites) => Ok(sites),
            None => sites_of(ids, &mut site),
        })?;
        unmarked += usize::from(cable.is_none() && feature.geometry.as_ref().and_then(line_of).is_some());
        cables.extend(cable.map(|cable| Listed { fibres: built_fibres(problem, &feature), ..cable }));
        Ok(())
    })?;
    Ok((Listing::new(Form::Features, cables), unmarked))
}

/// Lines that are not marked as cables get a warning, or are an error if there are no others.
fn judge_layer(problem: &Problem, path: &Source, listing: &Listing, unmarked: usize) -> Result<Judgement, Error> {
    let lack = format!("{unmarked} {} no kind/sites attributes", if unmarked == 1 { "line has" } else { "lines have" });
    if unmarked > 0 && listing.cables.is_empty() {
        let form = r#"a design's cable has the kind loop or chain, and sites such as ["H","A","B"]"#;
        return Err(Error::in_file(path, format!("{lack}; {form}; `ringwright audit` judges lines without them")));
    }
    let mut judgement = judge(problem, listing, give_routes);
    if unmarked > 0 {
        judgement.warnings.push(format!("{lack}, and only the others are judged"));
    }
    Ok(judgement)
}

/// The contest's format: `b HUB TOWER ...` for a loop, and `c ANCHOR TOWER ...` for a chain.
fn contest_listing(problem: &Problem, text: &str) -> Listing {
    let site = |word: &str| match word.parse::<i64>() {
        Ok(site) if (0..problem.site_count() as i64).contains(&site) => Ok(Site(site as u32)),
        _ => Err(format!("{} is not a site; sites are numbered 0 to {}", quoted(word), problem.site_count() - 1)),
    };
    let mut cables = Vec::new();
    for (number, content) in (1..).zip(text.lines()) {
        let mut words = content.split_whitespace();
        let Some(kind) = words.next() else { continue };
        cables.push(match words.map(site).collect::<Result<Vec<Site>, String>>() {
            _ if kind != "b" && kind != "c" => {
                let cause = "a line starts with a small 'b' (a loop) or 'c' (a chain) and a space";
                Listed::malformed(number, format!("{cause}, not with {}", quoted(kind)))
            }
            Err(cause) => Listed::malformed(number, cause),
            Ok(sites) if sites.is_empty() => Listed::malformed(number, "the line names no site".into()),
            Ok(sites) => Listed::new(number, kind == "b", sites),
        });
    }
    Listing::new(Form::Text, cables)
}

/// The cables of a file, whatever rules they break.
pub(super) fn read_listing(problem: &Problem, path: &Source) -> Result<Listing, Error> {
    if is_layer(path) {
        return Ok(layer_listing(problem, path)?.0);
    }
    let text = read_text(path, MAX_DESIGN_BYTES)?;
    Ok(Solution::parse(problem, &text).map_or_else(|| contest_listing(problem, &text), Solution::into_listing))
}

/// Faults inside the file are violations. It is an error only if it cannot be read.
pub(crate) fn judge_file(problem: &Problem, path: &Source) -> Result<Judgement, Error> {
    if is_layer(path) {
        return match layer_listing(problem, path) {
            Ok((listing, unmarked)) => judge_layer(problem, path, &listing, unmarked),
            Err(Error::Input { line, cause, .. }) => {
                Ok(Judgement::refusal(Violation { line, kind: ViolationKind::Malformed, message: cause }))
            }
            Err(error) => Err(error),
        };
    }
    let text = match read_text(path, MAX_DESIGN_BYTES) {
        Err(Error::Input { line: line @ Some(_), cause, .. }) => {
            return Ok(Judgement::refusal(Violation { line, kind: ViolationKind::Malformed, message: cause }));
        }
        text => text?,
    };
    Ok(if let Some(judgement) = judge_trench(problem, &text) {
        judgement
    } else if let Some(solution) = Solution::parse(problem, &text) {
        solution.judge(problem)
    } else {
        judge(problem, &contest_listing(problem, &text), give_routes)
    })
}

pub(crate) fn judge_design(problem: &Problem, design: &Design) -> Judgement {
    judge(problem, &Listing::of(design, problem.site_count()), give_routes)
}

//! The places where one accident disconnects the most towers.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::words::{length_unit, site_label};
use crate::assess::AssessedDesign;
use crate::check::{Dig, Hazard, middle, nearest_on};
use crate::comparison::with_unit;
use crate::gis::{Position, in_space, metres};
use crate::page::{Row, Sheet, grouped, measured};
use crate::problem::{Problem, Site};
use crate::streets::{Class, Duct};

/// How many places the list shows.
const LISTED_PLACES: usize = 10;
/// Round a junction, each step further loses a few towers fewer. Within so many metres of a worse place, that is no
/// place of its own. More would hide the streets that lead there.
const ONE_PLACE: f64 = 30.0;

pub(super) struct Place {
    /// From 1, by the towers that are lost.
    pub rank: usize,
    pub what: String,
    pub metres: f64,
    pub position: Position,
    pub towers: Vec<Site>,
    /// Its ducts, by their index among the design's cuts. A dig has none.
    pub cuts: Vec<usize>,
    /// Whether it is the worst that the outage limit applies to.
    pub is_worst_avoidable: bool,
}

/// The worst first: digs under the build objective, and otherwise cuts in single street ducts.
pub(super) fn worst_places(assessed: &AssessedDesign<'_>, names: &[String]) -> Vec<Place> {
    let mut places = if assessed.priced_graph().is_some() { worst_digs(assessed) } else { worst_cuts(assessed) };
    let problem = assessed.problem;
    let label = |site: Site| site_label(problem, names, site);
    let sites: Vec<Option<Site>> = places.iter().map(|(place, _)| nearest_site(assessed, place.position)).collect();
    for ((place, source), &site) in places.iter_mut().zip(&sites) {
        let Some(site) = site else { continue };
        let (street, why) = match *source {
            Source::Cut(duct) => (street_at(assessed, [duct].into_iter(), place.position), String::new()),
            Source::Dig(dig) => {
                let ducts = dig.ducts.iter().map(|&duct| &assessed.ducts()[duct as usize]);
                let is_over = problem.outage_limit().is_some_and(|limit| dig.towers.len() > limit);
                let own = assessed.priced_graph().and_then(|graph| dig.site(problem, graph)).map(label);
                let why = match dig.hazard {
                    Hazard::Avoidable if is_over => ", over the limit".into(),
                    Hazard::Avoidable => String::new(),
                    hazard => format!(", {}", hazard.reason(own.as_deref())),
                };
                (street_at(assessed, ducts, place.position), why)
            }
        };
        // Places near one site would otherwise read as one.
        let is_shared = !problem.is_graph() && sites.iter().filter(|&&other| other == Some(site)).count() > 1;
        let way = is_shared.then(|| way_from(assessed.map.sites.positions[site.index()], place.position)).flatten();
        place.what = match (street, way) {
            (Some(street), way) => format!("{street}, {} {}{why}", way.as_deref().unwrap_or("near"), label(site)),
            (None, way) => format!("{} {}{why}", way.as_deref().unwrap_or("Near"), label(site)),
        };
    }
    places.into_iter().map(|(place, _)| place).collect()
}

/// What a place is named after.
enum Source<'a> {
    Dig(&'a Dig),
    Cut(&'a Duct),
}

/// The worst that the limit applies to is listed whatever its rank, since a figure leads there.
fn worst_digs<'a>(assessed: &'a AssessedDesign<'_>) -> Vec<(Place, Source<'a>)> {
    let problem = assessed.problem;
    let worst_avoidable = assessed.places.iter().position(|dig| dig.hazard == Hazard::Avoidable);
    let (mut listed, mut rank) = (Vec::<(Place, Source<'_>)>::new(), 0);
    for (index, dig) in assessed.places.iter().enumerate() {
        let is_worst_avoidable = worst_avoidable == Some(index) && problem.outage_limit().is_some();
        let is_part_of = |(worse, _): &(Place, Source<'_>)| {
            dig.metres <= 2.0 * ONE_PLACE && metres(in_space(worse.position), in_space(dig.position)) <= ONE_PLACE && {
                let lost: FxHashSet<&Site> = worse.towers.iter().collect();
                dig.towers.iter().all(|tower| lost.contains(tower))
            }
        };
        if !is_worst_avoidable && !problem.is_graph() && listed.iter().any(is_part_of) {
            continue;
        }
        rank += 1;
        if rank <= LISTED_PLACES || is_worst_avoidable {
            let Dig { metres, position, .. } = *dig;
            let (what, towers, cuts) = (String::new(), dig.towers.clone(), Vec::new());
            listed.push((Place { rank, what, metres, position, towers, cuts, is_worst_avoidable }, Source::Dig(dig)));
        }
    }
    listed
}

fn worst_cuts<'a>(assessed: &'a AssessedDesign<'_>) -> Vec<(Place, Source<'a>)> {
    // A long stretch is many ducts with the same towers behind them, and counts as one place.
    let mut stretches = IndexMap::<&[Site], Vec<usize>, FxBuildHasher>::default();
    for (index, cut) in assessed.cuts.iter().enumerate().filter(|(_, cut)| !cut.towers.is_empty() && !cut.is_drop) {
        stretches.entry(&cut.towers).or_default().push(index);
    }
    let duct = |cut: usize| &assessed.ducts()[assessed.cuts[cut].duct as usize];
    let metres = |cuts: &[usize]| cuts.iter().map(|&cut| duct(cut).metres).sum::<f64>();
    let mut ranked: Vec<_> = stretches.into_iter().map(|(towers, cuts)| (towers, metres(&cuts), cuts)).collect();
    ranked.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then(b.1.total_cmp(&a.1)));
    let places = (1..=LISTED_PLACES).zip(ranked).filter_map(|(rank, (towers, metres, cuts))| {
        let longest = cuts.iter().map(|&cut| duct(cut)).max_by(|a, b| a.metres.total_cmp(&b.metres))?;
        let (what, position, towers) = (String::new(), middle(longest), towers.into());
        Some((Place { rank, what, metres, position, towers, cuts, is_worst_avoidable: false }, Source::Cut(longest)))
    });
    places.collect()
}

fn nearest_site(assessed: &AssessedDesign<'_>, position: Position) -> Option<Site> {
    let point = in_space(position);
    assessed.problem.sites().min_by_key(|&site| metres(assessed.map.in_space(site), point) as u64)
}

/// The name of the street that the nearest of these ducts is in there, if it has one.
fn street_at<'a>(
    assessed: &AssessedDesign<'_>,
    ducts: impl Iterator<Item = &'a Duct>,
    position: Position,
) -> Option<String> {
    let sides =
        ducts.filter(|duct| duct.class != Class::Drop).flat_map(|duct| duct.shape.windows(2).zip(&duct.streets));
    let apart =
        sides.map(|(ends, street)| (nearest_on(in_space(ends[0]), in_space(ends[1]), in_space(position)).1, street));
    let (_, street) = apart.min_by(|a, b| a.0.total_cmp(&b.0))?;
    assessed.map.streets.name((*street)?)
}

/// Such as `40 m north-east of`. None within a metre.
fn way_from(site: Position, place: Position) -> Option<String> {
    const WAYS: [&str; 8] = ["north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"];
    let east = ((place[0] - site[0] + 180.0).rem_euclid(360.0) - 180.0) * site[1].to_radians().cos();
    let eighth = (east.atan2(place[1] - site[1]).to_degrees() / 45.0).round().rem_euclid(8.0) as usize;
    let apart = metres(in_space(site), in_space(place));
    (apart >= 1.0).then(|| format!("{} {} of", measured(apart, "m"), WAYS[eighth]))
}

/// The rows are numbered, as are their pins on the map.
pub(super) fn sheet(problem: &Problem, places: &[Place]) -> Sheet {
    let row = |place: &Place| {
        let length = if place.metres < 0.5 && !problem.is_graph() { "<1".into() } else { measured(place.metres, "") };
        Row::new([format!("{}. {}", place.rank, place.what), length, grouped(place.towers.len() as i64)])
            .linked("pin", place.rank)
    };
    let length = with_unit("Length", length_unit(problem));
    Sheet::new(&["Place"], &[&length, "Towers lost"], places.iter().map(row))
}

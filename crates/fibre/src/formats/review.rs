//! A reviewer's words become constraints. Where two of them clash, the error names both.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::salvage::Salvage;
use super::street_words::{nearest_of, streets_called};
use crate::error::Error;
use crate::gis::length_of;
use crate::problem::{Listed, Locks, Pin, Problem, Site, cable_name, numbers_in, shape_of};
use crate::scenario::{Scenario, parse_place};
use crate::setting::Setting;
use crate::streets::{Class, Duct};
use crate::table::{identifier, quoted, some_of};

const PUT: Setting = Setting::Key("put");
const APART: Setting = Setting::Key("apart");
const FREEZE: Setting = Setting::Key("freeze");
const DIG: Setting = Setting::Key("dig");
const REVISE: Setting = Setting::Key("revise");

fn tower_called(problem: &Problem, id: &str) -> Option<Site> {
    problem.site(identifier(id.trim())).filter(|&site| !problem.is_hub(site))
}

fn tower(problem: &Problem, id: &str, setting: Setting) -> Result<Site, Error> {
    let unknown = || {
        Error::Usage(format!("{setting} names {}, but {} has no tower with that id", quoted(id.trim()), problem.name))
    };
    tower_called(problem, id).ok_or_else(unknown)
}

/// The settings that take streets away, as far as the scenario has them.
fn what_forbids(scenario: &Scenario) -> String {
    let mut causes: Vec<String> =
        scenario.forbid.iter().map(|word| format!("{} {}", Setting::Key("forbid"), quoted(word))).collect();
    causes.extend(
        scenario.cost.iter().filter(|rule| rule.cost.is_none()).map(|rule| format!("{} {rule}", Setting::Key("cost"))),
    );
    if scenario.avoid.is_some() {
        causes.push(Setting::Avoid.to_string());
    }
    if causes.is_empty() { "the streets or the price book".into() } else { some_of(causes) }
}

fn clash(problem: &Problem, one: String, other: String) -> Error {
    problem.no_design(format!("{one} clashes with {other}; take back one of them"))
}

fn frozen(problem: &Problem, scenario: &Scenario, salvage: &Salvage) -> Result<Locks, Error> {
    let mut cables = BTreeMap::<[u32; 2], Listed>::new();
    for word in &scenario.freeze {
        let remnant =
            numbers_in(word).and_then(|name| salvage.remnants.iter().find(|own| own.cable.name == Some(name)));
        let Some(remnant) = remnant else {
            let loops = some_of(salvage.remnants.iter().filter_map(|own| own.cable.name).map(cable_name));
            return Err(Error::Usage(format!(
                "{FREEZE} names {}, but the revised design has no such cable; it has {loops}",
                quoted(word)
            )));
        };
        let (cable, own) = (&remnant.cable, format!("{FREEZE} {word}"));
        if !remnant.lost.is_empty() {
            let lost = some_of(remnant.lost.iter().map(|&site| salvage.id(problem, site)));
            return Err(clash(problem, own, format!("the sites, in which {lost} has gone or moved")));
        }
        if cable.legs.is_empty() {
            return Err(Error::Usage(format!("{FREEZE} names {}, which has no tower", quoted(word))));
        }
        if let Some(leg) = cable.legs.iter().find(|leg| leg.ducts.is_empty()) {
            let (from, to) = (problem.id(leg.from), problem.id(leg.to));
            return Err(clash(
                problem,
                own,
                format!("{}, by which its line from {from} to {to} is no longer allowed", what_forbids(scenario)),
            ));
        }
        // A cable that is built stays in any case.
        if !cable.sites[1..].iter().any(|tower| problem.locks.towers().contains(tower)) {
            let line = problem.graph().map(|graph| shape_of(&graph.all, &cable.legs));
            cables.insert(cable.name.unwrap_or_default(), Listed { line, ..cable.clone() });
        }
    }
    Ok(Locks::new(cables.into_values().collect()))
}

fn pins(problem: &Problem, words: &[String], salvage: Option<&Salvage>) -> Result<Vec<Pin>, Error> {
    let mut pairs = Vec::new();
    for word in words {
        let fix =
            || Error::Usage(format!("{PUT} {} names no loop; write TOWER=LOOP, as in T7=L3 or T7=T9", quoted(word)));
        let (id, target) = word.rsplit_once('=').ok_or_else(fix)?;
        pairs.push((tower(problem, id, PUT)?, target.trim()));
    }
    let pin = |&(tower, target): &(Site, &str)| {
        if let Some(fellow) = tower_called(problem, target) {
            return Ok(Pin {
                tower,
                fellows: vec![fellow],
                number: None,
                target: format!("the loop of {}", problem.id(fellow)),
            });
        }
        let name = numbers_in(target).map(|[ring, _]| ring).zip(salvage);
        let served = |(number, salvage): (u32, &Salvage)| {
            let stays = |other: Site| {
                pairs.iter().all(|pair| pair.0 != other || numbers_in(pair.1).is_some_and(|name| name[0] == number))
            };
            problem.towers().filter(|&other| salvage.lineage.loop_of(other) == Some(number) && stays(other)).collect()
        };
        let fellows: Vec<Site> = name.map(served).unwrap_or_default();
        match name.filter(|_| !fellows.is_empty()) {
            Some((number, _)) => {
                Ok(Pin { tower, fellows, number: Some(number), target: format!("loop {}", cable_name([number, 0])) })
            }
            None if salvage.is_none() => Err(Error::Usage(format!(
                "{PUT} names {}, which is no tower; to name a loop, add {REVISE:#}",
                quoted(target)
            ))),
            None => Err(Error::Usage(format!(
                "{PUT} names {}, which is no tower, and no loop of the revised design that keeps a tower",
                quoted(target)
            ))),
        }
    };
    pairs.iter().map(pin).collect()
}

fn pairs_apart(problem: &Problem, word: &str) -> Result<Vec<[Site; 2]>, Error> {
    // An id may have a comma in it.
    let halves = |(at, _): (usize, &str)| {
        Some(vec![tower_called(problem, &word[..at])?, tower_called(problem, &word[at + 1..])?])
    };
    let towers = match word.match_indices(',').find_map(halves) {
        Some(pair) => pair,
        None => word.split(',').map(|id| tower(problem, id, APART)).collect::<Result<_, _>>()?,
    };
    let pairs: Vec<[Site; 2]> = (0..towers.len())
        .flat_map(|second| (0..second).map(move |first| [first, second]))
        .map(|pair| pair.map(|at| towers[at]))
        .collect();
    if pairs.is_empty() || pairs.iter().any(|[a, b]| a == b) {
        return Err(Error::Usage(format!("{APART} {} needs two different towers, as in T7,T9", quoted(word))));
    }
    Ok(pairs)
}

fn ducts_to_dig(problem: &Problem, scenario: &Scenario, word: &str) -> Result<Vec<u32>, Error> {
    let (map, graph) = problem.map().zip(problem.graph()).expect("the objective is build cost");
    let streets = || (0..graph.open_ducts() as u32).zip(&graph.all).filter(|(_, duct)| duct.class != Class::Drop);
    let own = format!("{DIG} {}", quoted(word));
    if let Some(place) = parse_place(word) {
        if scenario.forbid.iter().any(|other| parse_place(other).is_some_and(|other| length_of(&[place, other]) < 1.0))
        {
            return Err(clash(problem, own, what_forbids(scenario)));
        }
        return Ok(vec![nearest_of(streets().map(|(number, duct)| (number, &duct.shape[..])), place, "dig")?.0]);
    }
    let wanted = streets_called(&map.streets, word, "dig")?;
    let is_wanted = |duct: &Duct| duct.streets.iter().flatten().any(|street| wanted.binary_search(street).is_ok());
    let ducts: Vec<u32> = streets().filter(|(_, duct)| is_wanted(duct)).map(|(number, _)| number).collect();
    if ducts.is_empty() {
        return Err(clash(problem, own, format!("{}, by which that street may not be dug", what_forbids(scenario))));
    }
    Ok(ducts)
}

/// Finds the words that tie towers to one loop which others keep apart, or tie two loops together.
fn ensure_no_clash(problem: &Problem) -> Result<(), Error> {
    let (review, mut ties) = (&problem.review, Vec::<([Site; 2], String)>::new());
    let mut loops = Vec::<(Site, String)>::new();
    for (locks, setting) in [(&problem.locks, Setting::Key("lock")), (&review.frozen, FREEZE)] {
        for cable in locks.cables() {
            let words = format!("{setting} of {}", cable_name(cable.name.unwrap_or_default()));
            let towers: Vec<Site> = cable.sites.iter().copied().filter(|&site| !problem.is_hub(site)).collect();
            ties.extend(towers.windows(2).map(|pair| ([pair[0], pair[1]], words.clone())));
            loops.extend(towers.first().filter(|_| cable.is_loop).map(|&tower| (tower, words)));
        }
    }
    let mut targets = BTreeMap::<&str, Site>::new();
    for pin in &review.pins {
        let words = format!("{PUT} of {} on {}", problem.id(pin.tower), pin.target);
        // A loop that is held stands for all its towers, and any other for the first that is put on it.
        let is_held = |fellow: &&Site| loops.iter().any(|(tower, _)| tower == *fellow);
        let held = pin.fellows.iter().find(is_held).or(pin.fellows.first().filter(|_| pin.fellows.len() == 1)).copied();
        if held.is_none() && !targets.contains_key(&*pin.target) {
            loops.push((pin.tower, words.clone()));
        }
        ties.push(([pin.tower, *targets.entry(&pin.target).or_insert(held.unwrap_or(pin.tower))], words));
    }
    let mut parts = UnionFind::<u32>::new(problem.site_count());
    for ([a, b], _) in &ties {
        parts.union(a.0, b.0);
    }
    let tied = |tower: Site, but: &str| {
        let words =
            ties.iter().filter(|(ends, words)| parts.equiv(ends[0].0, tower.0) && words != but).map(|tie| &tie.1);
        some_of(words.collect::<indexmap::IndexSet<_>>())
    };
    if let Some(&[a, b]) = review.apart.iter().find(|[a, b]| parts.equiv(a.0, b.0)) {
        return Err(clash(problem, format!("{APART} of {} and {}", problem.id(a), problem.id(b)), tied(a, "")));
    }
    let mut seen = BTreeMap::new();
    match loops
        .iter()
        .filter(|_| !review.pins.is_empty())
        .find(|(tower, _)| seen.insert(parts.find(tower.0), ()).is_some())
    {
        Some((tower, words)) => Err(clash(problem, words.clone(), tied(*tower, words))),
        None => Ok(()),
    }
}

/// The problem must have its locks already. `salvage` is that of the design to revise.
pub(crate) fn with_review(
    mut problem: Problem,
    scenario: &Scenario,
    salvage: Option<&Salvage>,
) -> Result<Problem, Error> {
    if let Some(salvage) = salvage {
        problem.review.frozen = frozen(&problem, scenario, salvage)?;
    }
    problem.review.pins = pins(&problem, &scenario.put, salvage)?;
    for word in &scenario.apart {
        let pairs = pairs_apart(&problem, word)?;
        problem.review.apart.extend(pairs);
    }
    for word in &scenario.dig {
        let ducts = ducts_to_dig(&problem, scenario, word)?;
        problem.review.digs.push((word.clone(), ducts));
    }
    if !problem.review.pins.is_empty() || !problem.review.apart.is_empty() {
        ensure_no_clash(&problem)?;
    }
    Ok(problem)
}

//! Sites and streets become a problem.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::choices::read_choices;
use super::demands::read_demands;
use super::entries::marked_sites;
use super::limits::{ensure_money_fits, ensure_streets_cover};
use super::pricing::{Ways, priced};
use super::reading::{Input, MAX_JOIN, Reading};
use super::sites::SitesBuilder;
use super::sites_file::read_sites;
use super::streets::read_layers;
use crate::error::Error;
use crate::gis::{Trust, is_from_openstreetmap};
use crate::problem::{Choices, Constraints, Map, MaxOutage, Objective, Problem, Site};
use crate::setting::Setting;
use crate::source::Source;
use crate::streets::{Areas, Graph, Joined, Need, Unjoined, join_sites};
use crate::table::{quoted, some_of};

pub(super) fn read_map(path: &Source, name: String, options: &Reading<'_>) -> Result<Input, Error> {
    ensure_streets(options)?;
    let mut warnings = Vec::new();
    if path.ends_with("nodes.csv") && path.with_file_name("distances.csv").exists() {
        warnings.push("nodes.csv is read as a sites file; to use distances.csv, name their folder".into());
    }
    let mut sites = read_sites(path, options, &mut warnings)?;
    let constraints = sites.interpret(options, &mut warnings).map_err(Error::from_file(path))?;
    let layers = read_layers(options, &mut warnings)?;
    let ways = layers.map(|layers| priced(layers, options, &mut warnings)).transpose()?;
    assemble(name, sites, constraints, ways, options, warnings).map_err(Error::from_file(path))
}

fn ensure_streets(options: &Reading<'_>) -> Result<(), Error> {
    let (has_streets, has_areas) = (options.streets.is_some() || options.ducts.is_some(), options.avoid.is_some());
    if !has_streets && (has_areas || options.snap.is_some()) {
        let setting = if has_areas { Setting::Avoid } else { Setting::Snap };
        return Err(Error::Usage(format!("{setting} applies to streets; add {:#}", Setting::Streets)));
    }
    if !has_streets && !options.forbid.is_empty() {
        return Err(Error::Usage(format!("{} applies to streets; add {:#}", Setting::Key("forbid"), Setting::Streets)));
    }
    if !has_streets && (!options.cost.is_empty() || options.cost_column.is_some()) {
        return Err(Error::Usage(format!("costs per metre apply to streets; add {:#}", Setting::Streets)));
    }
    if !has_streets && options.book.is_some() {
        let (prices, limit, streets) = (Setting::Prices, Setting::MaxOutage, Setting::Streets);
        return Err(Error::Usage(format!(
            "build cost needs streets; add {streets:#}, or leave out {prices} and {limit}"
        )));
    }
    Ok(())
}

fn assemble(
    name: String,
    mut sites: SitesBuilder,
    constraints: Constraints,
    streets: Option<Ways>,
    options: &Reading<'_>,
    mut warnings: Vec<String>,
) -> Result<Input, Error> {
    let demands = read_demands(&mut sites, options, &mut warnings)?;
    let mut choices = read_choices(&sites, options, &mut warnings)?;
    let mut book = options.book.clone();
    let twice = marked_sites(&sites.table, options, &mut warnings)?;
    let is_openstreetmap = streets.as_ref().is_some_and(|ways| ways.is_openstreetmap)
        || sites.table.columns.iter().any(|column| is_from_openstreetmap(column));
    sites.remove_hidden_columns();
    let map = match streets {
        Some(ways) => {
            let (streets, obstacles) = (ways.table.clone(), ways.obstacles.clone());
            if let Some(book) = &mut book {
                book.rules.extend(ways.crossings.iter().cloned());
            }
            let (graph, areas) = join(&name, &sites, &twice, &mut choices, ways, options, &mut warnings)?;
            Map {
                streets,
                obstacles,
                avoid: areas.map(Arc::new),
                two_entries: twice,
                ..Map::new(sites.table, Some(graph))
            }
        }
        None => {
            sites.refuse_strays(options.trust() > Trust::Nothing)?;
            Map::new(sites.table, None)
        }
    };
    let mut problem = Problem::on_map(name, Map { is_openstreetmap, ..map });
    problem.constraints = constraints;
    problem.choices = choices;
    if let Some(prices) = book {
        problem.objective = Objective::Build { prices, max_outage: MaxOutage::Unlimited };
    }
    if let Some(demands) = demands {
        problem = problem.with_demands(demands)?;
    }
    ensure_money_fits(&problem)?;
    Ok(Input::new(problem, warnings))
}

fn join(
    name: &str,
    sites: &SitesBuilder,
    twice: &[usize],
    choices: &mut Choices,
    Ways { streets, areas, obstacles, near_misses, .. }: Ways,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<(Graph, Option<Areas>), Error> {
    let table = &sites.table;
    ensure_streets_cover(&table.positions, &streets.vertices)?;
    let with_metres = |drops: &[(usize, f64)]| {
        some_of(drops.iter().map(|&(site, metres)| format!("{} ({metres:.0} m)", table.ids[site])))
    };
    let longest = if options.is_of_release_2() { f64::INFINITY } else { options.longest_join().max(MAX_JOIN) };
    let need = |(site, is_hub): (usize, bool)| match choices.values.get(site) {
        _ if is_hub => Need::Hub,
        Some(Some(_)) => Need::Optional,
        _ => Need::Required,
    };
    let needs: Vec<Need> = table.hub_flags().into_iter().enumerate().map(need).collect();
    let joined = join_sites(
        streets,
        &table.positions,
        &needs,
        twice,
        [options.longest_join(), longest],
        areas.as_ref(),
        &obstacles,
    );
    let Joined { graph, mut far, mut digging, mut unreachable } = joined.map_err(|fault| match fault {
        Unjoined::Swapped(swapped) => sites.swap_error(&swapped),
        Unjoined::Remote(remote) => {
            let fix = match remote.iter().any(|&(site, _)| table.positions[site] == [0.0; 2]) {
                true => {
                    format!("0, 0 is no position, so fill it in, or leave such rows out with {}", Setting::SkipUnplaced)
                }
                false => format!(
                    "check the coordinates, add the missing streets, or allow such drops with {:#}",
                    Setting::MaxJoin
                ),
            };
            Error::Usage(format!("no street is within {longest:.0} m of {}; {fix}", with_metres(&remote)))
        }
        Unjoined::Stranded(stranded) => {
            let reason = format!(
                "no hub is in the part of the streets beside {}; add a hub or the missing street, or allow a longer \
                 drop with {}{}{}",
                table.list(stranded),
                Setting::MaxJoin,
                if areas.is_some() { "; the streets end at the areas to avoid" } else { "" },
                near_misses.map(|misses| format!("; {misses}")).unwrap_or_default()
            );
            Error::NoDesign { name: name.into(), reason, is_proven: true }
        }
        Unjoined::OneEntry(sites) => {
            let reason = format!("the streets have no place for a second entry to {}; add a street", table.list(sites));
            Error::NoDesign { name: name.into(), reason, is_proven: true }
        }
        Unjoined::Barred(barred) => {
            let (barred, setting) = (table.list(barred), Setting::MaxJoin);
            let reason = format!("only forbidden streets reach {barred}; allow one, or a longer drop with {setting}");
            Error::NoDesign { name: name.into(), reason, is_proven: true }
        }
    })?;
    if let Some([a, b]) = graph.too_far_apart().map(|pair| pair.map(|site| quoted(&table.ids[site as usize]))) {
        return Err(Error::Usage(format!(
            "the route from {a} to {b} is past the limit of 5,000 km or a cost of 300 million; check their \
             coordinates, split the map, or lower the costs per metre"
        )));
    }
    let is_inside = |site: usize| areas.as_ref().is_some_and(|areas| areas.contains(table.positions[site]));
    unreachable
        .extend(digging.iter().map(|dug| dug.0).filter(|&site| needs[site] == Need::Optional && !is_inside(site)));
    for drops in [&mut far, &mut digging] {
        drops.retain(|drop| !unreachable.contains(&drop.0));
    }
    if !unreachable.is_empty() {
        let (sites, setting) = (table.list(unreachable.iter().copied()), Setting::MaxJoin);
        warnings.push(format!("left unserved, since no allowed street within {setting} joins them to a hub: {sites}"));
    }
    choices.unreachable = unreachable.into_iter().map(Site::at).collect();
    let dug: FxHashMap<usize, f64> = digging.iter().copied().collect();
    let inside =
        (0..table.ids.len()).filter(|&site| is_inside(site)).map(|site| (site, dug.get(&site).map_or(0.0, |dug| *dug)));
    let blocked: Vec<(usize, f64)> = digging.iter().copied().filter(|digging| !is_inside(digging.0)).collect();
    if !blocked.is_empty() && !options.is_of_release_2() {
        let reason = format!(
            "every straight drop digs in an area to avoid from {}; draw a street or a duct round it, or allow a longer \
             drop with {}",
            with_metres(&blocked),
            Setting::MaxJoin
        );
        return Err(Error::NoDesign { name: name.into(), reason, is_proven: true });
    }
    for (finding, drops) in [
        ("inside an area to avoid, and joined by a straight drop that digs this far in it", inside.collect()),
        ("far from any street, and joined by a straight drop", far),
    ] {
        if !drops.is_empty() {
            warnings.push(format!("{finding}: {}", with_metres(&drops)));
        }
    }
    // Under build cost the bill has these.
    let crossing = table.list((0..graph.sites).filter(|&site| graph.all[site].crossings() > 0));
    if options.book.is_none() && !crossing.is_empty() {
        warnings.push(format!("joined by a drop that must cross water, a railway or a forbidden road: {crossing}"));
    }
    Ok((graph, areas))
}

//! Makes an audit: reads the network, judges it, and tries the fixes.

use std::sync::Arc;

use super::findings::{DigPlace, Findings, Fix, HubLoss, SiteFinding, SiteStatus, UnjoinedLine, UnreachedSite};
use super::joints::Joints;
use super::losses::{Losses, Place, TowerRanges, tower_count};
use super::network::Network;
use super::stretches::{Stretch, best_stretch, other_end};
use super::survey::Survey;
use super::taps::find_taps;
use crate::assess::{Downtime, NAMED_TOWERS, PLACES, minutes_down};
use crate::check::hundredths;
use crate::error::Error;
use crate::formats::{DrawnLine, ExistingNetwork, read_existing};
use crate::gis::{Position, length_of, on_globe};
use crate::instance::dig_rules;
use crate::problem::{Prices, Problem, Site, SiteTable};
use crate::scenario::{Key, Scenario, Stage, files_of};
use crate::setting::Setting;
use crate::source::Source;
use crate::streets::{Class, Graph, NEAR_MISS, SAME_POINT};

const USUAL_FIXES: usize = 10;
/// The most metres between a site and its line, unless the scenario has `max_join`. More would take a cable that only
/// passes through the district for one that serves the site.
const USUAL_REACH: f64 = 100.0;
/// A tower is helped by a fix if so many metres fewer can lose it.
const HELPED_METRES: f64 = 0.01;

/// What an audit needs besides a scenario.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditOptions {
    /// The lines to judge, in any format of map layer.
    pub cables: Source,
    /// The layer that holds them, in a file with several.
    pub cables_layer: Option<String>,
    /// The most new stretches to rank, which needs streets. The default is 10.
    pub fixes: Option<usize>,
}

impl AuditOptions {
    /// For these lines, with the rest at its default.
    pub fn new(cables: impl Into<Source>) -> AuditOptions {
        AuditOptions { cables: cables.into(), cables_layer: None, fixes: None }
    }
}

/// A network of lines that has been judged.
pub struct Audit {
    /// The figures and the lists.
    pub findings: Findings,
    pub(super) sites: Arc<SiteTable>,
    pub(super) network: Network,
    /// Per existing duct, the worst and the median number of towers that a dig on it loses, before any fix.
    pub(super) duct_losses: Vec<[u32; 2]>,
    /// The served towers, in the order that ranges of them count in.
    pub(super) towers: Vec<Site>,
    /// One for each of the findings' digs, and for each of their hubs.
    pub(super) places: Vec<Place>,
    pub(super) hubs: Vec<(Site, TowerRanges)>,
    pub(super) has_streets: bool,
    pub(super) is_openstreetmap: bool,
    /// The files that it was read from, which no output may replace.
    pub(super) inputs: Vec<Source>,
}

/// Judges anybody's lines: the worst digs, the loss of each hub and each site's downtime. If the scenario has streets,
/// it also ranks the new stretches that protect most for their cost.
///
/// Of the scenario it takes the sites, the keys that say how files are read and priced, `separation` and `name`.
///
/// # Errors
/// If a file is missing or unusable. Lines and sites that cannot be joined are findings, and no errors.
pub fn audit(scenario: &Scenario, options: &AuditOptions) -> Result<Audit, Error> {
    scenario.ensure_inputs_exist()?;
    Audit::new(scenario, options).map_err(|error| scenario.placed(error))
}

/// Whether a key of a scenario means anything to an audit.
pub fn is_for_audit(key: &Key<Scenario>) -> bool {
    const FOR_DESIGNS: [&str; 10] = [
        "sites",
        "example",
        "objective",
        "cost",
        "cost_column",
        "demand_column",
        "value_column",
        "hub_cost_column",
        "scale",
        "defaults",
    ];
    ["separation", "name"].contains(&key.name) || (key.stage == Stage::Reading && !FOR_DESIGNS.contains(&key.name))
}

fn rounded(position: Position) -> Position {
    position.map(|degrees| (degrees * 1e7).round() / 1e7)
}

fn unjoined_lines(joints: &Joints, lines: Vec<DrawnLine>) -> Vec<UnjoinedLine> {
    let mut unjoined = Vec::new();
    for DrawnLine { feature, name, ends, middle, metres } in lines {
        // Joining moves no vertex farther than this.
        let is_on_network = |position| joints.gap_to_fed(position).is_some_and(|gap| gap <= SAME_POINT);
        if ends.into_iter().chain([middle]).all(is_on_network) {
            continue;
        }
        let gaps = ends.map(|end| joints.gap_to_fed(end));
        let nearer = usize::from(gaps[1] < gaps[0]);
        let (position, gap_metres) = (rounded(ends[nearer]), gaps[nearer].map(hundredths));
        unjoined.push(UnjoinedLine { feature, name, metres: hundredths(metres), position, gap_metres });
    }
    unjoined
}

fn status_of(problem: &Problem, joints: &Joints, site: Site) -> SiteStatus {
    let door = joints.doors[site.index()] as usize;
    if joints.mesh.touching[door].is_empty() {
        SiteStatus::NoLine
    } else if problem.is_hub(site) {
        SiteStatus::Hub
    } else if joints.is_fed[door] {
        SiteStatus::Served
    } else {
        SiteStatus::NoWayToHub
    }
}

fn line_of(graph: &Graph, stretch: &Stretch) -> Vec<Position> {
    let (mut node, mut line) = (stretch.start, Vec::new());
    for duct in stretch.ducts.iter().map(|&duct| &graph.all[duct as usize]) {
        let first = line.len();
        line.extend(&duct.shape);
        if duct.ends[0] != node {
            line[first..].reverse();
        }
        node = other_end(duct, node);
    }
    line.dedup();
    line
}

/// Up to `count` fixes, and the metres on which a dig loses each site once all are laid.
fn rank_fixes(survey: &mut Survey<'_>, mut losses: Losses, prices: &Prices, count: usize) -> (Vec<Fix>, Vec<f64>) {
    let sites = survey.problem.site_count();
    let (mut fixes, mut exposed) = (Vec::new(), losses.exposed_metres(sites));
    while fixes.len() < count
        && let Some(stretch) = best_stretch(survey, &losses, prices)
    {
        let before = losses.tower_metres();
        survey.lay(&stretch.ducts);
        losses = Losses::new(survey);
        let (line, now) = (line_of(&survey.network.graph, &stretch), losses.exposed_metres(sites));
        fixes.push(Fix {
            rank: fixes.len() + 1,
            metres: hundredths(length_of(&line)),
            cost: hundredths(stretch.cost),
            minutes_saved: minutes_down(prices, before - losses.tower_metres()),
            towers_helped: exposed.iter().zip(&now).filter(|&(then, now)| then - now >= HELPED_METRES).count(),
            worst_dig: losses.worst_dig(),
            worst_hub_loss: losses.hub_losses(survey).first().map_or(0, |(_, towers)| tower_count(towers)),
            mean_minutes: minutes_down(prices, losses.tower_metres() / losses.tree.towers.len() as f64),
            line,
        });
        exposed = now;
    }
    (fixes, exposed)
}

impl Audit {
    fn new(scenario: &Scenario, options: &AuditOptions) -> Result<Audit, Error> {
        let has_streets = scenario.streets.is_some() || scenario.ducts.is_some();
        if !has_streets && options.fixes.is_some_and(|count| count > 0) {
            return Err(Error::Usage(format!("{} needs {:#}", Setting::Key("fixes"), Setting::Streets)));
        }
        let ExistingNetwork { mut problem, prices, cables, lines, diggable, mut warnings } =
            read_existing(scenario, &options.cables, options.cables_layer.as_deref())?;
        problem.digs = dig_rules(&problem, scenario)?;
        let (problem, reach) = (&problem, scenario.max_join.unwrap_or(USUAL_REACH));
        let map = problem.map().expect("the sites are on a map");
        let (table, count) = (&map.sites, options.fixes.unwrap_or(USUAL_FIXES));

        let mut joints = Joints::new(problem, map, cables, scenario.snap.unwrap_or(NEAR_MISS), reach);
        let unjoined_lines = unjoined_lines(&joints, lines);
        let open_ends = joints.open_ends().into_iter().map(|end| rounded(on_globe(joints.mesh.point(end)))).collect();
        let statuses: Vec<SiteStatus> = problem.sites().map(|site| status_of(problem, &joints, site)).collect();
        let streets = diggable.filter(|_| count > 0).map(|ground| find_taps(problem, &mut joints, ground, reach));
        if streets.as_ref().is_some_and(|(free, taps)| taps.is_empty() && !free.segments.is_empty()) {
            let streets = Setting::Streets;
            warnings.push(format!("no street that could be dug comes near a cable; check that {streets} covers them"));
        }
        let network = Network::new(&table.positions, &joints, streets).fed_from(problem.hubs().map(|hub| hub.0));
        let Joints { gaps, .. } = joints;

        let mut survey = Survey::new(problem, network);
        let losses = Losses::new(&survey);
        let (places, hubs) = (losses.places(&survey, PLACES), losses.hub_losses(&survey));
        let named = |towers: &TowerRanges| {
            let mut towers: Vec<Site> = losses.towers(towers).collect();
            towers.sort_unstable();
            towers.into_iter().take(NAMED_TOWERS).map(|site| problem.id(site)).collect()
        };
        let dig = |place: &Place| DigPlace {
            towers_cut: tower_count(&place.towers),
            towers: named(&place.towers),
            metres: hundredths(place.metres),
            position: rounded(on_globe(place.centre)),
        };
        let hub_loss = |(hub, towers): &(Site, TowerRanges)| HubLoss {
            hub: problem.id(*hub),
            towers_cut: tower_count(towers),
            towers: named(towers),
        };
        let digs = places.iter().map(dig).collect();
        let hub_losses: Vec<HubLoss> = hubs.iter().map(hub_loss).collect();
        let (worst_dig, duct_losses) = (losses.worst_dig(), losses.by_duct(&survey.network));
        let (towers, exposed) = (losses.tree.towers.clone(), losses.exposed_metres(problem.site_count()));
        let (fixes, exposed_fixed) = rank_fixes(&mut survey, losses, &prices, if has_streets { count } else { 0 });

        let minutes: Vec<f64> = exposed.iter().map(|&metres| minutes_down(&prices, metres)).collect();
        let (mut sites, mut unreached_sites) = (Vec::new(), Vec::new());
        for (site, &status) in statuses.iter().enumerate() {
            let (id, gap_metres, is_served) = (&table.ids[site], hundredths(gaps[site]), status == SiteStatus::Served);
            if !is_served && status != SiteStatus::Hub {
                unreached_sites.push(UnreachedSite {
                    id: id.clone(),
                    status,
                    position: table.positions[site],
                    gap_metres,
                });
            }
            sites.push(SiteFinding {
                id: id.clone(),
                status,
                gap_metres,
                exposed_metres: is_served.then(|| hundredths(exposed[site])),
                downtime_minutes: is_served.then_some(minutes[site]),
                downtime_minutes_fixed: (is_served && !fixes.is_empty())
                    .then(|| minutes_down(&prices, exposed_fixed[site])),
            });
        }
        let network = survey.network;
        let existing = network.graph.all[..network.existing].iter().zip(&network.is_laid);
        let routes = existing.filter(|&(duct, &is_laid)| is_laid && duct.class != Class::Drop);
        let served = problem.sites().filter(|site| statuses[site.index()] == SiteStatus::Served);
        let findings = Findings {
            name: problem.name.clone(),
            towers: problem.towers().count(),
            towers_served: towers.len(),
            route_metres: hundredths(routes.map(|(duct, _)| duct.metres).sum()),
            separation: problem.digs.separation,
            worst_dig,
            worst_hub_loss: hub_losses[0].towers_cut,
            worst_hub: Some(&hub_losses[0]).filter(|loss| loss.towers_cut > 0).map(|loss| loss.hub.clone()),
            downtime: Downtime::new(problem, &prices, &minutes, served),
            digs,
            hub_losses,
            sites,
            unreached_sites,
            unjoined_lines,
            open_ends,
            fixes,
            currency: prices.currency.clone(),
            example_prices: prices.is_example,
            warnings,
        };
        let sources = scenario.inputs().into_iter().map(|(_, source)| source).chain([options.cables.clone()]);
        Ok(Audit {
            findings,
            sites: table.clone(),
            network,
            duct_losses,
            towers,
            places,
            hubs,
            has_streets: has_streets && count > 0,
            is_openstreetmap: problem.is_openstreetmap(),
            inputs: sources.flat_map(|source| files_of(&source)).collect(),
        })
    }
}

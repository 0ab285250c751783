//! `ringwright audit`

use std::path::PathBuf;

use serde_json::json;

use super::output::{counted, remark, warn_of_move};
use super::report::Report;
use super::scenario_flags::{ScenarioFlags, Takes, folder_of};
use super::settings::json_with_flags;
use crate::Error;
use crate::fibre::front_end::{Key, is_for_audit};
use crate::fibre::{self, AuditOptions, Findings, Scenario, SiteStatus};

/// How many of each list the text names. The JSON has more.
const NAMED: usize = 5;

/// Judge anybody's cables: the worst digs, the loss of each hub, each site's downtime, and what to dig next
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringwright audit sites.csv --cables cables.gpkg\n  \
    ringwright audit sites.csv --cables cables.kml --streets streets.geojson --fixes 5")]
pub struct Args {
    /// A sites file, or a scenario (.toml)
    #[arg(value_name = "SITES")]
    input: PathBuf,
    /// The lines to judge, which need no attributes: GeoJSON, GeoPackage, Shapefile, KML or a table of WKT
    #[arg(long, value_name = "LAYER")]
    cables: PathBuf,
    /// With streets, rank up to this many new stretches [default: 10]
    #[arg(long, value_name = "N")]
    fixes: Option<usize>,
    #[command(flatten)]
    flags: ScenarioFlags<Args>,
    /// The layer of a GeoPackage or ZIP, or the folder of a KML file, that holds the cables
    #[arg(long, value_name = "NAME", help_heading = "Files with several layers")]
    cables_layer: Option<String>,
}

impl Takes for Args {
    fn takes(key: &Key<Scenario>) -> bool {
        is_for_audit(key) || key.name == "out"
    }

    fn help(key: &Key<Scenario>) -> &'static str {
        match key.name {
            "streets" => {
                "Seek new stretches along these lines: GeoJSON, GeoPackage, Shapefile, KML, or OpenStreetMap PBF or XML"
            }
            "prices" => {
                "The price book, with the rates of digs and repairs [default: the examples that `ringwright prices` prints]"
            }
            "out" => "The folder for NAME.audit.html, the layers and the table of sites",
            "snap" => "Join line ends to lines that are this near, as in 2m [default: 1m]",
            "max_join" => "How far a site may be from its line [default: 100m]",
            "two_entries" => {
                "Sites on whose premises no cable breaks, by id, besides those with yes in a column two_entries"
            }
            _ => key.help,
        }
    }
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let scenario = args.flags.scenarios(std::slice::from_ref(&args.input))?.remove(0);
    let mut options = AuditOptions::new(&args.cables);
    (options.cables_layer, options.fixes) = (args.cables_layer.clone(), args.fixes);
    let audit = fibre::audit(&scenario, &options)?;
    let findings = &audit.findings;
    for warning in &findings.warnings {
        remark(&format!("warning: {warning}"));
    }
    let files = audit.save(&folder_of(&scenario), warn_of_move)?;

    let mut lines = summary(findings);
    lines.extend(fixes(findings, options.fixes != Some(0) && (scenario.streets.is_some() || scenario.ducts.is_some())));
    lines.extend(strays(findings));
    let mut json = json!(findings);
    json["warnings"] = json_with_flags(json["warnings"].take());
    for (key, path) in files {
        lines.push(format!("{}: {}", key.replace('_', " "), path.display()));
        json[key] = json!(path.to_string_lossy());
    }
    let text = lines.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect();
    Ok(Report { text, json, passed: true })
}

fn place([lon, lat]: [f64; 2]) -> String {
    format!("{lon:.6},{lat:.6}")
}

/// A heading with its first items below it, unless there are none.
fn listed(heading: String, items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let count = items.len();
    let mut lines = if count > 0 { vec![heading] } else { Vec::new() };
    lines.extend(items.take(NAMED).map(|item| format!("  {item}")));
    if count > NAMED {
        lines.push(format!("  and {} more", count - NAMED));
    }
    lines
}

fn summary(findings: &Findings) -> Vec<String> {
    let Findings { name, towers, towers_served, route_metres, downtime, .. } = findings;
    let mut lines = vec![
        format!("{name}: {towers_served} of {} served, by {route_metres:.0} m of route", counted(*towers, "tower")),
        format!("the worst dig disconnects {}", counted(findings.worst_dig, "tower")),
    ];
    for dig in findings.digs.iter().take(NAMED) {
        lines.push(format!("  {} at {}, along {:.0} m", dig.towers_cut, place(dig.position), dig.metres));
    }
    lines.push(match &findings.worst_hub {
        Some(hub) => format!("the loss of hub {hub} disconnects {}", counted(findings.worst_hub_loss, "tower")),
        None => "the loss of a hub disconnects no tower".into(),
    });
    let worst = downtime.worst_site.as_ref().map(|site| format!(", and {} at {site}", downtime.worst_minutes));
    lines.push(format!(
        "downtime is {} minutes a year on average{}{}",
        downtime.mean_minutes,
        worst.unwrap_or_default(),
        if downtime.is_example { ", by example rates" } else { "" }
    ));
    lines
}

fn fixes(findings: &Findings, were_sought: bool) -> Vec<String> {
    if findings.fixes.is_empty() {
        return if were_sought {
            vec!["no new stretch along the streets saves any downtime".into()]
        } else {
            Vec::new()
        };
    }
    let prices = if findings.example_prices { ", at example prices" } else { "" };
    let layout = |[rank, metres, cost, saved, helped, worst]: [&str; 6]| {
        format!("{rank:>5} {metres:>9} {cost:>12} {saved:>14} {helped:>14} {worst:>10}")
    };
    let mut lines = vec![
        format!("new stretches, each on top of those before it{prices}:"),
        layout([
            "fix",
            "metres",
            &format!("cost {}", findings.currency),
            "minutes saved",
            "towers helped",
            "worst dig",
        ]),
    ];
    for fix in &findings.fixes {
        lines.push(layout([
            &fix.rank.to_string(),
            &format!("{:.0}", fix.metres),
            &format!("{:.0}", fix.cost),
            &format!("{:.2}", fix.minutes_saved),
            &fix.towers_helped.to_string(),
            &fix.worst_dig.to_string(),
        ]));
    }
    lines
}

fn strays(Findings { unreached_sites, unjoined_lines, open_ends, .. }: &Findings) -> Vec<String> {
    let sites = unreached_sites.iter().map(|site| {
        let fault = match site.status {
            SiteStatus::NoLine => format!("the nearest line is {:.0} m away", site.gap_metres),
            other => other.words().into(),
        };
        format!("{} at {}: {fault}", site.id, place(site.position))
    });
    let unjoined = unjoined_lines.iter().map(|line| {
        let name = line.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let gap = line.gap_metres.map(|gap| format!(", {gap:.1} m from the network")).unwrap_or_default();
        format!("feature {}{name} at {}{gap}", line.feature, place(line.position))
    });
    let heading = |count: usize, noun: &str, fault: &str| format!("{} {fault}:", counted(count, noun));
    [
        listed(heading(sites.len(), "site", "left out of the figures; --max-join allows a longer drop"), sites),
        listed(heading(unjoined.len(), "line", "with no way to a hub; --snap closes wider gaps"), unjoined),
        listed(
            heading(open_ends.len(), "line end", "at no site and no other line"),
            open_ends.iter().map(|&end| place(end)),
        ),
    ]
    .concat()
}

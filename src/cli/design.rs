//! `ringwright design`

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::json;

use super::flags::stop_on_signals;
use super::outcome::{pointer, summary};
use super::progress::Display;
use super::report::Report;
use super::scenario_flags::{ScenarioFlags, Takes, read};
use super::settings::{json_with_flags, with_flags};
use crate::Error;
use crate::fibre::front_end::Key;
use crate::fibre::{self, Scenario, SweepPoint};

/// Find the network with the least cable or build cost, saving every improvement
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ringwright design sites.xlsx --streets streets.gpkg --max-outage 5 --time 30s\n  \
    ringwright design ringwright-out/sites.scenario.toml --time 5m\n  \
    ringwright design --example --time 2s")]
pub struct Args {
    /// Scenarios (.toml), sites files, contest folders, VRPLIB or TSPLIB files, or Steiner graphs (.gr, .stp); they share the time according to need
    #[arg(value_name = "INPUT", required_unless_present_any = ["example", "sites"])]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    flags: ScenarioFlags<Args>,
}

impl Takes for Args {
    fn takes(_: &Key<Scenario>) -> bool {
        true
    }
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let scenarios = args.flags.scenarios(&args.inputs)?;
    let budget = scenarios[0].budget();
    stop_on_signals(budget.stop());
    let instances = scenarios.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let mut display = Display::new(&budget);
    let run = fibre::design(&instances, &budget, |event| display.show_fibre(event))?;

    let mut text: String = run.outcomes.iter().map(summary).collect();
    if !run.sweep.is_empty() {
        text += &sweep_table(&run.sweep);
    }
    if let Some(total) = run.total {
        let _ = writeln!(text, "total {total}");
    }
    text.extend(instances.iter().find_map(pointer));
    Ok(Report { text, json: json_with_flags(json!(run)), passed: run.total.is_some() })
}

fn sweep_table(points: &[SweepPoint]) -> String {
    let mut text = format!("{:>12} {:>14} {:>10}\n", "outage limit", "cost", "worst dig");
    for point in points {
        let (limit, cut) = (point.limit, point.worst_dig().unwrap_or(0));
        let _ = match &point.outcome {
            Ok(outcome) => writeln!(text, "{limit:>12} {:>14} {cut:>10}", outcome.cost),
            Err(reason) => writeln!(text, "{limit:>12}   no design: {}", with_flags(reason)),
        };
    }
    text
}

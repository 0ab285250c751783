//! `ringwright prove`

use std::path::PathBuf;

use serde_json::json;

use super::flags::stop_on_signals;
use super::outcome::summary;
use super::progress::Display;
use super::report::Report;
use super::scenario_flags::{ScenarioFlags, Takes, read};
use super::settings::json_with_flags;
use crate::Error;
use crate::fibre::front_end::Key;
use crate::fibre::{self, Scenario};

/// Bound how far from optimal a design can be, with a certificate that anyone can check
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright prove nice --time 1m\n  ringwright check ringwright-out")]
pub struct Args {
    /// A scenario (.toml), a sites file, a contest folder, a VRPLIB or TSPLIB file, or a Steiner graph (.gr, .stp)
    #[arg(required_unless_present_any = ["example", "sites"], conflicts_with = "example")]
    input: Option<PathBuf>,
    #[command(flatten)]
    flags: ScenarioFlags<Args>,
}

impl Takes for Args {
    fn takes(key: &Key<Scenario>) -> bool {
        !["target", "sweep"].contains(&key.name)
    }
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let scenario = args.flags.scenarios(args.input.as_slice())?.remove(0);
    let budget = scenario.budget();
    stop_on_signals(budget.stop());
    let instance = read(&scenario)?;
    let mut display = Display::new(&budget);
    let outcome = fibre::prove(&instance, &budget, |event| display.show_fibre(event))?;
    Ok(Report { text: summary(&outcome), json: json_with_flags(json!(outcome)), passed: outcome.violations.is_empty() })
}

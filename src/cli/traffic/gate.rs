//! `ringwright traffic gate`

use std::path::PathBuf;

use crate::{Error, traffic};

use super::flags::ProblemFlags;
use crate::cli::gaps::gate_report;
use crate::cli::report::Report;

/// Route saved cases with today's heuristic, and exit with 1 if a gap is too large
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    ringwright traffic gate backbone.graphml cases --heuristic-command './route' --max-gap 500")]
pub struct Args {
    /// A challenge instance, or a topology: node-link JSON, GraphML, GML, SNDlib, Repetita or a table of links
    input: PathBuf,
    /// Results of attacks, or folders of them; flags override the settings that each records
    #[arg(required = true)]
    cases: Vec<PathBuf>,
    /// The most gap that passes [default: the gap that each case was saved with]
    #[arg(long, value_name = "GAP", allow_negative_numbers = true)]
    max_gap: Option<f64>,
    #[command(flatten)]
    problem: ProblemFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let cases = traffic::gate(&args.cases, args.max_gap, |settings| args.problem.problem(Some(&args.input), settings))?;
    Ok(gate_report(&cases))
}

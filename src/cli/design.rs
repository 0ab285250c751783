//! `ringwright design`

use std::fmt::Write;
use std::path::PathBuf;

use crate::Error;
use crate::fibre::{self, Cost, MaxOutage};
use serde_json::json;

use super::input::parse_outage;
use super::outcome::{details, pointer, summary};
use super::progress::Display;
use super::report::Report;
use super::run::RunFlags;

/// Find the network with the least cable or build cost, saving every improvement
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringwright design --example --time 2s\n  \
    ringwright design sites.xlsx --streets streets.gpkg --max-outage 5 --time 30s\n  \
    ringwright design grenoble nice paris --time 30s --out designs")]
pub struct Args {
    /// Sites files, contest folders, VRPLIB or TSPLIB files, or Steiner graphs (.gr, .stp); they share the time according to need
    #[arg(value_name = "INPUT", required_unless_present = "example")]
    inputs: Vec<PathBuf>,
    /// Design the built-in example city
    #[arg(long)]
    example: bool,
    /// Stop once the total cost is at most this
    #[arg(long, value_name = "COST", help_heading = "Search")]
    target: Option<Cost>,
    /// Minimise build cost for each of these outage limits too, and plot the price of protection [default: none,30,5,0]
    #[arg(long, value_name = "N,...", value_parser = parse_outage, value_delimiter = ',', num_args = 0..=1)]
    #[arg(default_missing_value = "none,30,5,0", help_heading = "Search")]
    sweep: Vec<MaxOutage>,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let (budget, problem) = (args.run.effort.start(), &args.run.problem);
    let mut instances = args
        .inputs
        .iter()
        .map(|input| problem.read_for(input, !args.sweep.is_empty()))
        .collect::<Result<Vec<_>, _>>()?;
    instances.extend(args.example.then(|| problem.apply(fibre::example())).transpose()?);
    let mut options = args.run.options(budget, &instances)?;
    options.target = args.target;
    match &instances[..] {
        _ if args.sweep.is_empty() => {}
        [instance] => return super::sweep::run(instance, &args.sweep, &options),
        _ => return Err(Error::Usage("--sweep takes one input; run it once for each".into())),
    }
    let mut display = Display::new(&options.budget);
    let outcomes = fibre::design(&instances, &options, |event| display.show_fibre(event))?;

    let total: Cost = outcomes.iter().map(|outcome| outcome.cost).sum();
    let results = || instances.iter().zip(&outcomes);
    let mut text: String = results().map(|(instance, outcome)| summary(instance, outcome)).collect();
    let _ = writeln!(text, "total {total}");
    text.extend(instances.iter().find_map(pointer));
    let details: Vec<_> = results().map(|(instance, outcome)| details(instance, outcome)).collect();
    let json = json!({ "total": total, "instances": details });
    Ok(Report { text, json, passed: true })
}

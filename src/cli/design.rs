//! `ringwright design`

use std::fmt::Write;
use std::path::PathBuf;

use ringwright::Error;
use ringwright::fibre::{self, Cost, Options};
use serde_json::json;

use super::Report;
use super::flags::{EffortFlags, parse_share};
use super::input::InputFlags;
use super::outcome::{details, summary};
use super::progress::Display;

/// Find the shortest network, saving every improvement
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringwright design --example --time 2s\n  \
    ringwright design grenoble nice paris --time 30s --out designs\n  \
    ringwright design sites.csv --streets streets.geojson --cost duct=yes:0.2 --diverse")]
pub struct Args {
    /// Sites files, contest folders, or VRPLIB or TSPLIB files; they share the time according to need
    #[arg(value_name = "INPUT", required_unless_present = "example")]
    inputs: Vec<PathBuf>,
    /// Design the built-in example city
    #[arg(long)]
    example: bool,
    /// Where NAME.txt, NAME.html and a map's routed files go; a valid design there is kept until it is beaten
    #[arg(long, value_name = "DIR", default_value = "ringwright-out")]
    out: PathBuf,
    /// Stop once the total cost is at most this
    #[arg(long, value_name = "COST")]
    target: Option<Cost>,
    /// Stop once each design is proven this close to optimal, as in 1%
    #[arg(long, value_name = "PERCENT", value_parser = parse_share)]
    gap: Option<f64>,
    /// Continue from this design, or from the one in this folder; several are recombined
    #[arg(long, value_name = "DESIGN")]
    start: Vec<PathBuf>,
    /// Route the two sides of each loop apart, wherever the streets allow
    #[arg(long)]
    diverse: bool,
    #[command(flatten)]
    effort: EffortFlags,
    #[command(flatten)]
    problem: InputFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let mut options = Options::new(args.effort.start());
    let mut instances = args.inputs.iter().map(|input| args.problem.read(input)).collect::<Result<Vec<_>, _>>()?;
    instances.extend(args.example.then(|| args.problem.apply(fibre::example())).transpose()?);
    options.starts = fibre::read_starts(&instances, &args.start)?;
    options.out = Some(args.out.clone());
    options.target = args.target;
    options.gap = args.gap;
    options.diverse = args.diverse;
    options.seed = args.effort.seed;
    options.threads = args.effort.threads();
    let mut display = Display::new(&options.budget);
    let outcomes = fibre::design(&instances, &options, |event| display.show_fibre(event))?;

    let total: Cost = outcomes.iter().map(|outcome| outcome.cost).sum();
    let results = || instances.iter().zip(&outcomes);
    let mut text: String = results().map(|(instance, outcome)| summary(instance, outcome)).collect();
    let _ = writeln!(text, "total {total}");
    let details: Vec<_> = results().map(|(instance, outcome)| details(instance, outcome)).collect();
    let json = json!({ "total": total, "instances": details });
    Ok(Report { text, json, passed: true })
}

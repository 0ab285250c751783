//! `ringwright design`

use std::fmt::Write;
use std::path::PathBuf;

use ringwright::Error;
use ringwright::fibre::{self, Cost, Options, Outcome};
use serde_json::json;

use super::Report;
use super::flags::{EffortFlags, RuleFlags};
use super::progress::Display;

/// Find the shortest network, saving every improvement
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringwright design --example --time 2s\n  \
    ringwright design grenoble nice paris --time 30s --out designs")]
pub struct Args {
    /// Contest folders, or VRPLIB or TSPLIB files; they share the time according to need
    #[arg(value_name = "INPUT", required_unless_present = "example")]
    inputs: Vec<PathBuf>,
    /// Design the built-in example city
    #[arg(long)]
    example: bool,
    /// Where NAME.txt and NAME.html go; a valid design there is kept until it is beaten
    #[arg(long, value_name = "DIR", default_value = "ringwright-out")]
    out: PathBuf,
    /// Stop once the total cost is at most this
    #[arg(long, value_name = "COST")]
    target: Option<Cost>,
    /// Continue from this design, or from NAME.txt in this folder; several are recombined
    #[arg(long, value_name = "DESIGN")]
    start: Vec<PathBuf>,
    #[command(flatten)]
    effort: EffortFlags,
    #[command(flatten)]
    rules: RuleFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let mut options = Options::new(args.effort.start());
    let mut instances = args.inputs.iter().map(|input| args.rules.read(input)).collect::<Result<Vec<_>, _>>()?;
    instances.extend(args.example.then(|| args.rules.apply(fibre::example())));
    options.starts = fibre::read_starts(&instances, &args.start)?;
    options.out = Some(args.out.clone());
    options.target = args.target;
    options.seed = args.effort.seed;
    options.threads = args.effort.threads();
    let mut display = Display::new(&options.budget);
    let outcomes = fibre::design(&instances, &options, |event| display.show(event))?;

    let total: Cost = outcomes.iter().map(|outcome| outcome.cost).sum();
    let mut text: String = outcomes.iter().map(summary).collect();
    let _ = writeln!(text, "total {total}");
    let json = json!({ "total": total, "instances": outcomes.iter().map(details).collect::<Vec<_>>() });
    Ok(Report { text, json, passed: true })
}

fn chains(outcome: &Outcome) -> usize {
    outcome.design.loops.iter().map(|ring| ring.chains.len()).sum()
}

fn summary(outcome: &Outcome) -> String {
    let mut text = format!(
        "{}: cost {}, loops {}, chains {}\n",
        outcome.name,
        outcome.cost,
        outcome.design.loops.len(),
        chains(outcome)
    );
    for (label, path) in [("design", &outcome.design_path), ("map", &outcome.page_path)] {
        text.extend(path.as_ref().map(|path| format!("  {label:<12}{}\n", path.display())));
    }
    text
}

fn details(outcome: &Outcome) -> serde_json::Value {
    json!({
        "name": outcome.name,
        "cost": outcome.cost,
        "loops": outcome.design.loops.len(),
        "chains": chains(outcome),
        "design": outcome.design_path.as_ref().map(|path| path.to_string_lossy()),
        "page": outcome.page_path.as_ref().map(|path| path.to_string_lossy()),
    })
}

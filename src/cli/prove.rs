//! `ringwright prove`

use std::path::PathBuf;

use ringwright::Error;
use ringwright::fibre::{self, Options};

use super::Report;
use super::flags::{EffortFlags, parse_share};
use super::input::InputFlags;
use super::outcome::{details, summary};
use super::progress::Display;

/// Bound how far from optimal a design can be, with a certificate that anyone can check
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright prove nice --time 1m\n  \
    ringwright check nice ringwright-out/nice.txt --certificate ringwright-out/nice.certificate.json")]
pub struct Args {
    /// A sites file, a contest folder, or a VRPLIB or TSPLIB file
    input: PathBuf,
    /// Where NAME.txt, NAME.html and NAME.certificate.json go; better results there are kept
    #[arg(long, value_name = "DIR", default_value = "ringwright-out")]
    out: PathBuf,
    /// Start from this design, or from the one in this folder
    #[arg(long, value_name = "DESIGN")]
    start: Vec<PathBuf>,
    /// Stop once the design is proven this close to optimal, as in 1%
    #[arg(long, value_name = "PERCENT", value_parser = parse_share)]
    gap: Option<f64>,
    #[command(flatten)]
    effort: EffortFlags,
    #[command(flatten)]
    problem: InputFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let mut options = Options::new(args.effort.start());
    let instance = args.problem.read(&args.input)?;
    options.starts = fibre::read_starts(std::slice::from_ref(&instance), &args.start)?;
    options.out = Some(args.out.clone());
    options.gap = args.gap;
    options.seed = args.effort.seed;
    options.threads = args.effort.threads();
    let mut display = Display::new(&options.budget);
    let outcome = fibre::prove(&instance, &options, |event| display.show_fibre(event))?;
    Ok(Report { text: summary(&instance, &outcome), json: details(&instance, &outcome), passed: true })
}

//! `ringwright prove`

use std::path::PathBuf;

use crate::{Error, fibre};

use super::outcome::{details, summary};
use super::progress::Display;
use super::report::Report;
use super::run::RunFlags;

/// Bound how far from optimal a design can be, with a certificate that anyone can check
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright prove nice --time 1m\n  \
    ringwright check nice ringwright-out/nice.txt --certificate ringwright-out/nice.certificate.json")]
pub struct Args {
    /// A sites file, a contest folder, a VRPLIB or TSPLIB file, or a Steiner graph (.gr, .stp)
    #[arg(required_unless_present = "example", conflicts_with = "example")]
    input: Option<PathBuf>,
    /// Prove a bound for the built-in example city
    #[arg(long)]
    example: bool,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let budget = args.run.effort.start();
    let instance = match &args.input {
        Some(input) => args.run.problem.read(input)?,
        None => args.run.problem.apply(fibre::example())?,
    };
    let options = args.run.options(budget, std::slice::from_ref(&instance))?;
    let mut display = Display::new(&options.budget);
    let outcome = fibre::prove(&instance, &options, |event| display.show_fibre(event))?;
    Ok(Report { text: summary(&instance, &outcome), json: details(&instance, &outcome), passed: true })
}

//! `ringwright traffic`

mod attack;
mod flags;
mod gate;
mod generate;
mod replay;
mod summary;

use std::fmt::Display;

use crate::Error;

use crate::cli::report::Report;

/// Find, replay and generate traffic on which a routing heuristic falls behind optimal routing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright traffic attack --example --time 2s")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Attack(Box<attack::Args>),
    Replay(Box<replay::Args>),
    Gate(Box<gate::Args>),
    Generate(Box<generate::Args>),
}

pub fn run(args: &Args) -> Result<Report<Box<dyn Display>>, Error> {
    match &args.command {
        Command::Attack(args) => attack::run(args).map(Report::boxed),
        Command::Replay(args) => replay::run(args).map(Report::boxed),
        Command::Gate(args) => gate::run(args).map(Report::boxed),
        Command::Generate(args) => generate::run(args).map(Report::boxed),
    }
}

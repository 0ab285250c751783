//! `ringwright traffic`

mod attack;
mod flags;
mod generate;
mod replay;

use ringwright::Error;

use super::Report;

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
    Generate(Box<generate::Args>),
}

pub fn run(args: &Args) -> Result<Report, Error> {
    match &args.command {
        Command::Attack(args) => attack::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Generate(args) => generate::run(args),
    }
}

/// The gap and the two flows, in words.
fn summary(problem: &ringwright::traffic::Problem, replay: &ringwright::traffic::Replay) -> String {
    let share = 100.0 * replay.gap / problem.topology().total_capacity().max(f64::MIN_POSITIVE);
    format!(
        "{}: gap {} ({share:.2}% of all capacity) against {}\n  optimal routing carries {}, the heuristic {}\n",
        problem.topology().name(),
        rounded(replay.gap),
        problem.describe(),
        rounded(replay.optimal_flow),
        rounded(replay.heuristic_flow),
    )
}

/// To seven significant digits; the JSON has the rest.
pub fn rounded(amount: f64) -> f64 {
    format!("{amount:.6e}").parse().unwrap_or(amount)
}

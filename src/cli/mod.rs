//! Arguments in, one library call, text out.

mod attack;
mod audit;
mod bench;
mod check;
mod compare;
mod design;
mod flags;
mod gaps;
mod generate;
mod manual;
mod outcome;
mod output;
mod prices;
mod progress;
mod prove;
mod report;
mod scenario_flags;
mod settings;
mod traffic;

use std::ffi::OsString;

use crate::Error;
use clap::{CommandFactory, Parser, Subcommand};
use report::Report;
pub use ringwright_base::anytime::MAX_THREADS;
use ringwright_base::anytime::{count_moves, counted_moves};

/// Design fibre networks that survive any one dig; attack heuristics; and benchmark contestants
#[derive(Parser)]
#[command(
    name = "ringwright",
    version,
    after_help = "Example:\n  ringwright design --example --time 2s\n\n\
    Exit status: 0 done or valid; 1 invalid, or no design exists; 2 unusable input or usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Print what each move of the search has earned
    #[arg(long, global = true, hide = true)]
    count_moves: bool,
}

#[derive(Subcommand)]
enum Command {
    Design(design::Args),
    Check(check::Args),
    Prove(prove::Args),
    Compare(compare::Args),
    Audit(audit::Args),
    Prices(prices::Args),
    Generate(generate::Args),
    Traffic(traffic::Args),
    Attack(Box<attack::Args>),
    Bench(bench::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

/// Returns the exit status. The first word is the program's name.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    settings::PROGRAM.get_or_init(|| Cli::command);
    let cli = Cli::parse_from(words);
    if cli.count_moves {
        count_moves();
    }
    let result = match cli.command {
        Command::Design(args) => design::run(&args).map(Report::boxed),
        Command::Check(args) => check::run(&args).map(Report::boxed),
        Command::Prove(args) => prove::run(&args).map(Report::boxed),
        Command::Compare(args) => compare::run(&args).map(Report::boxed),
        Command::Audit(args) => audit::run(&args).map(Report::boxed),
        Command::Prices(args) => prices::run(&args).map(Report::boxed),
        Command::Generate(args) => generate::run(&args).map(Report::boxed),
        Command::Traffic(args) => traffic::run(&args),
        Command::Attack(args) => attack::run(&args).map(Report::boxed),
        Command::Bench(args) => bench::run(&args),
        Command::Completions(args) => Ok(manual::completions(&args, Cli::command()).boxed()),
        Command::Man(args) => manual::man(&args, Cli::command()).map(Report::boxed),
    };
    if cli.count_moves {
        output::remark(&counted_moves());
    }
    let (text, json, status) = match result {
        Ok(report) => (report.text, report.json, u8::from(!report.passed)),
        Err(error) => {
            output::remark(&format!("error: {error}"));
            let status = if matches!(error, Error::NoDesign { .. } | Error::InvalidStart { .. }) { 1 } else { 2 };
            (String::new(), Box::new(serde_json::json!({ "error": settings::with_flags(&error) })) as _, status)
        }
    };
    match if cli.json { output::result(format_args!("{json}\n")) } else { output::result(text) } {
        Ok(()) => status,
        Err(error) => {
            output::remark(&format!("error: cannot write the result: {error}"));
            2
        }
    }
}

//! `ringwright bench`

mod export;
mod report;
mod run;

use std::fmt::Display;
use std::path::PathBuf;

use crate::Error;
use crate::arena::{self, Plan};

use super::flags::EffortFlags;
use crate::cli::report::Report;

/// Run, score and compare contestants on an optimisation problem
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright bench run examples/studies/quick.toml")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(run::Args),
    Report(report::Args),
    Export(export::Args),
    /// Score the answers or the program in FOLDER/output against a plan's inputs, as an exported task's verifier does
    #[command(after_help = "Example:\n  ringwright bench score plan.toml my-attempt")]
    Score {
        /// The plan, as TOML
        plan: PathBuf,
        /// The folder that holds output/
        folder: PathBuf,
        /// The task, if the plan has several
        #[arg(long, value_name = "NAME")]
        task: Option<String>,
    },
    /// Play a scripted contestant in the present folder, as its preset does
    #[command(hide = true)]
    Play {
        name: String,
        #[command(flatten)]
        effort: EffortFlags,
    },
}

pub fn run(args: &Args) -> Result<Report<Box<dyn Display>>, Error> {
    match &args.command {
        Command::Run(args) => run::run(args),
        Command::Report(args) => report::run(args).map(Report::boxed),
        Command::Export(args) => export::run(args).map(Report::boxed),
        Command::Score { plan, folder, task } => {
            let plan = Plan::read(plan)?;
            let plan = if let Some(task) = task { plan.for_task(task)? } else { plan };
            let (json, failures) = arena::score(&plan, folder)?;
            failures.iter().for_each(|failure| super::output::remark(failure));
            let text = if failures.is_empty() { format!("score {}\n", json["score"]) } else { "invalid\n".into() };
            Ok(Report { text, json, passed: failures.is_empty() }.boxed())
        }
        Command::Play { name, effort } => {
            arena::play(name, ".".as_ref(), &effort.start(), effort.seed)?;
            Ok(Report { text: "The answers are in output/.\n".into(), json: serde_json::json!({}), passed: true }
                .boxed())
        }
    }
}

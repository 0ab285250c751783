//! `ringwright bench export`

use std::path::PathBuf;

use crate::Error;
use crate::arena::{self, Plan};

use crate::cli::output::warn_of_move;
use crate::cli::report::Report;

/// Write a plan's task for Harbor, with this program as its verifier
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ringwright bench export plan.toml --out task\n  harbor run --path task --agent claude-code"
)]
pub struct Args {
    /// The plan, as TOML
    plan: PathBuf,
    /// The task's folder, which for a suite gets a folder for each task
    #[arg(long, value_name = "DIR", default_value = "ringwright-out/harbor-task")]
    out: PathBuf,
    /// The condition whose prompt and time it gets [default: the first]
    #[arg(long, value_name = "NAME")]
    condition: Option<String>,
    /// The agent whose own goal mode the condition switches on, if the plan has several
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let plan = Plan::read(&args.plan)?;
    let plan = if let Some(agent) = &args.agent { plan.for_agent(agent)? } else { plan };
    let checker = arena::this_program()?;
    if std::env::current_exe().is_ok_and(|running| running != checker) {
        return Err(Error::Usage(
            "the task's verifier is a copy of this program, and the Python package's cannot run by itself; \
             export with the command that `cargo install` builds"
                .into(),
        ));
    }
    arena::export(&plan, args.condition.as_deref(), &checker, &args.out)?.into_iter().for_each(warn_of_move);
    let json = serde_json::json!({ "path": args.out.to_string_lossy() });
    Ok(Report { text: format!("{}: a Harbor task\n", args.out.display()), json, passed: true })
}

//! `ringwright bench export`

use std::path::PathBuf;

use crate::Error;
use crate::arena::{self, Plan};

use crate::cli::report::Report;

/// Write a plan's task for Harbor, with this program as its verifier
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ringwright bench export plan.toml --out task\n  harbor run --path task --agent claude-code"
)]
pub struct Args {
    /// The plan, as TOML
    plan: PathBuf,
    /// The task's folder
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
    arena::export(&plan, args.condition.as_deref(), &checker, &args.out)?;
    let json = serde_json::json!({ "path": args.out.to_string_lossy() });
    Ok(Report { text: format!("{}: a Harbor task\n", args.out.display()), json, passed: true })
}

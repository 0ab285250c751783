//! `ringwright bench run`

use std::fmt::Display;
use std::path::PathBuf;

use crate::Error;
use crate::arena::{self, Event, Plan, ReportOptions, RunOptions};
use serde_json::json;

use crate::cli::flags::stop_on_signals;
use crate::cli::output::remark;
use crate::cli::report::Report;

/// Run contestants x conditions x trials, and report on them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringwright bench run examples/studies/quick.toml\n  \
    ringwright bench run plan.toml --out study --list | parallel --jobs 4")]
pub struct Args {
    /// The plan, as TOML
    plan: PathBuf,
    /// The run folder; trials that are finished there are not repeated [default: ringwright-out/PLAN]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run agents that approve their own actions with sandbox = false; they get all your rights
    #[arg(long)]
    allow_self_approving: bool,
    /// Run nothing, and print one self-contained command for each trial
    #[arg(long, conflicts_with = "trial")]
    list: bool,
    /// Run only the trial at this place in the list, counting from 1
    #[arg(long, value_name = "N")]
    trial: Option<usize>,
    /// The seed of generated instances, where neither the plan nor the run folder has one [default: random]
    #[arg(long, value_name = "N")]
    instance_seed: Option<u64>,
}

pub fn run(args: &Args) -> Result<Report<Box<dyn Display>>, Error> {
    let plan = Plan::read(&args.plan)?;
    let out = args
        .out
        .clone()
        .unwrap_or_else(|| PathBuf::from("ringwright-out").join(args.plan.file_stem().unwrap_or_default()));
    let count = arena::schedule(&plan).len();
    if let Some(warning) = arena::too_few_trials(&plan).filter(|_| args.trial.is_none()) {
        remark(&format!("note: {warning}"));
    }
    if args.list {
        return list(args, &out, count).map(Report::boxed);
    }
    let mut options = RunOptions::new(&out);
    (options.only, options.allow_self_approving, options.instance_seed) =
        (args.trial, args.allow_self_approving, args.instance_seed);
    stop_on_signals(options.stop.clone());
    let summary = arena::run(&plan, &options, |event| {
        if let Event::Ended { id, place, score, fault, .. } = event {
            let verdict = fault.map(|fault| format!("not counted ({fault})")).or(score.map(|score| score.to_string()));
            remark(&format!("trial {place} of {count}, {id}: {}", verdict.as_deref().unwrap_or("invalid")));
        }
    })?;
    let mut text = format!("{}: ran {}, skipped {} finished before", out.display(), summary.ran, summary.skipped);
    let undone = summary.faults + summary.left;
    text += &if undone > 0 { format!("; run again for the {undone} that remain\n") } else { "\n".into() };
    if args.trial.is_some() {
        return Ok(Report { text, json: json!({ "run": summary }), passed: true }.boxed());
    }
    let mut options = ReportOptions::default();
    options.plan = Some(args.plan.clone());
    let mut report = super::report::write(std::slice::from_ref(&out), &options, &out)?;
    (report.text, report.json.run) = (report.text + &text, Some(summary));
    Ok(report.boxed())
}

fn list(args: &Args, out: &std::path::Path, count: usize) -> Result<Report, Error> {
    let text = |path: &std::path::Path| std::path::absolute(path).unwrap_or(path.into()).to_string_lossy().into_owned();
    // Every machine must generate the same instances.
    let seed = args.instance_seed.unwrap_or_else(|| fastrand::u32(..).into()).to_string();
    let (program, plan, out) = (text(&arena::this_program()?), text(&args.plan), text(out));
    let mut words = vec![&*program, "bench", "run", &plan, "--out", &out, "--instance-seed", &seed];
    if args.allow_self_approving {
        words.push("--allow-self-approving");
    }
    let common = shlex::try_join(words).map_err(|error| Error::Usage(error.to_string()))?;
    let commands: Vec<String> = (1..=count).map(|place| format!("{common} --trial {place}")).collect();
    Ok(Report {
        text: commands.iter().map(|command| format!("{command}\n")).collect(),
        json: json!({ "commands": commands }),
        passed: true,
    })
}

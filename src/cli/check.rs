//! `ringwright check`

use std::path::PathBuf;

use ringwright::{Error, fibre};
use serde_json::json;

use super::Report;
use super::flags::RuleFlags;

/// Judge and score a design, whoever made it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright check paris ringwright-out/paris.txt")]
pub struct Args {
    /// A contest folder, or a VRPLIB or TSPLIB file
    input: PathBuf,
    /// A design in the contest's format
    design: PathBuf,
    #[command(flatten)]
    rules: RuleFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let instance = args.rules.read(&args.input)?;
    let verdict = fibre::check_file(&instance, &args.design)?;
    let mut lines: Vec<String> = verdict.violations.iter().map(ToString::to_string).collect();
    lines.push(format!("{} under the {}", if verdict.is_valid() { "valid" } else { "invalid" }, instance.rules));
    if verdict.fails_only_strict {
        lines.push("only the strict rules are broken: the design is valid with --rules 2018".into());
    }
    lines
        .extend(verdict.cost.map(|cost| format!("cost {cost}{}", if verdict.is_valid() { "" } else { " as written" })));
    let json = json!({
        "valid": verdict.is_valid(),
        "cost": verdict.cost,
        "violations": verdict.violations,
        "fails_only_strict": verdict.fails_only_strict,
        "rules": instance.rules,
    });
    Ok(Report { text: lines.join("\n") + "\n", json, passed: verdict.is_valid() })
}

//! `ringwright traffic replay`

use std::path::PathBuf;

use crate::Error;
use crate::traffic::ResultFile;
use serde_json::json;

use super::flags::ProblemFlags;
use super::summary::summary;
use crate::cli::report::Report;
use crate::cli::settings::with_flags;

/// Judge a result, whoever made it; flags override the settings that it records
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright traffic replay backbone.graphml ringwright-out/backbone.traffic.json")]
pub struct Args {
    /// A challenge instance, or a topology: node-link JSON, GraphML, GML, SNDlib, Repetita or a table of links
    input: PathBuf,
    /// JSON with a claimed "gap" and a list of "demands"
    result: PathBuf,
    #[command(flatten)]
    problem: ProblemFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let mut result = ResultFile::read(&args.result)?;
    if args.problem.asks_for_shortest_paths() {
        result.insist_on_shortest_paths();
    }
    let problem = args.problem.problem(Some(&args.input), result.settings().cloned().unwrap_or_default())?;
    let replay = result.replay(&problem)?;
    // A wrong claim still has a replayed gap to show.
    let was_routed = replay.is_valid() || replay.optimal_flow > 0.0;
    let mut text: String = replay.violations.iter().map(|violation| format!("{violation}\n")).collect();
    if was_routed {
        let [has_program, has_rival] = args.problem.names_sides();
        let recorded = [result.own_heuristic().filter(|_| !has_program), result.own_rival().filter(|_| !has_rival)];
        text.push_str(&summary(&problem, recorded, &replay));
    }
    let unchecked: Vec<String> = replay.unchecked.iter().map(with_flags).collect();
    text.extend(unchecked.iter().map(|claim| format!("not checked: {claim}\n")));
    text += if replay.is_valid() { "valid\n" } else { "invalid\n" };
    let json = json!({
        "valid": replay.is_valid(),
        "violations": replay.violations,
        "unchecked": unchecked,
        "claimed_gap": result.claimed_gap(),
        "gap": was_routed.then_some(replay.gap),
        "optimal_flow": was_routed.then_some(replay.optimal_flow),
        "heuristic_flow": was_routed.then_some(replay.heuristic_flow),
        "pinning_flow": replay.pinning_flow,
        "pop_flow": replay.pop_flow,
        "optimal_utilisation": replay.optimal_utilisation,
        "heuristic_utilisation": replay.heuristic_utilisation,
    });
    Ok(Report { text, json, passed: replay.is_valid() })
}

//! `ringwright traffic attack`

use std::fmt;
use std::path::PathBuf;

use crate::Error;
use crate::traffic::{self, Amount, Event, Options, Outcome, Problem, Settings, Variant};

use super::flags::ProblemFlags;
use super::summary::{findings, summary};
use crate::cli::flags::EffortFlags;
use crate::cli::gaps::rounded;
use crate::cli::progress::Display;
use crate::cli::report::Report;

/// Find the traffic on which a routing heuristic does worst
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringwright traffic attack --example --sweep 2.5%,10%,20% --time 4s\n  \
    ringwright traffic attack backbone.graphml --heuristic pop --max-demand 50% --time 1m\n  \
    ringwright traffic attack backbone.gml --heuristic ecmp --failures 1\n  \
    ringwright traffic attack --example --heuristic-command 'python3 examples/shortest_first.py'")]
pub struct Args {
    /// A challenge instance, or a topology: node-link JSON, GraphML, GML, SNDlib, Repetita or a table of links
    #[arg(required_unless_present = "example")]
    input: Option<PathBuf>,
    /// Attack the built-in example network
    #[arg(long, conflicts_with = "input")]
    example: bool,
    /// The result, with its page beside it; a true result there is continued from [default:
    /// ringwright-out/NAME.traffic.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also bound the gap from above, and stop when the bound meets it
    #[arg(long)]
    prove: bool,
    /// Stop once the gap is at least this
    #[arg(long, value_name = "GAP", help_heading = "Search")]
    target: Option<f64>,
    /// Attack these thresholds too, and plot the gap against them, as in 2.5%,10%,15%
    #[arg(long, value_name = "X,...", value_delimiter = ',', help_heading = "Comparisons")]
    sweep: Vec<Amount>,
    /// Attack variants of the heuristic too, and plot them together: pin-hops=2,3, groups=2,4, paths=2,8 or
    /// heuristic=pop,best-of; repeatable
    #[arg(long, value_name = "NAME=X,...", value_parser = parse_variants, help_heading = "Comparisons")]
    vary: Vec<Variants>,
    /// Attack the network again with each of the N links upgraded that promise to shrink the gap most
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Comparisons")]
    upgrades: usize,
    /// How many times as large an upgraded link is [default: 2]
    #[arg(long, value_name = "X", requires = "upgrades", help_heading = "Comparisons")]
    upgrade_factor: Option<f64>,
    #[command(flatten)]
    effort: EffortFlags,
    #[command(flatten)]
    problem: ProblemFlags,
}

#[derive(Clone)]
struct Variants(Vec<Variant>);

fn parse_variants(text: &str) -> Result<Variants, String> {
    let (name, values) = text.split_once('=').unwrap_or((text, ""));
    let variants = values.split(',').map(|value| format!("{name}={value}").parse());
    variants.collect::<Result<_, String>>().map(Variants).map_err(|cause| format!("{cause}; thresholds go in --sweep"))
}

/// A large result takes long to write, so its JSON is made only if it is printed.
pub struct Json(Problem, Outcome);

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.1.to_json(&self.0))
    }
}

pub fn run(args: &Args) -> Result<Report<Json>, Error> {
    let mut options = Options::new(args.effort.start());
    let problem = args.problem.problem(args.input.as_deref(), Settings::default())?;
    let default = || format!("ringwright-out/{}.traffic.json", problem.topology().name()).into();
    options.out = Some(args.out.clone().unwrap_or_else(default));
    options.prove = args.prove;
    options.target = args.target;
    options.sweep.clone_from(&args.sweep);
    options.variants = args.vary.iter().flat_map(|variants| variants.0.iter().copied()).collect();
    options.upgrades = args.upgrades;
    options.upgrade_factor = args.upgrade_factor.unwrap_or(options.upgrade_factor);
    options.seed = args.effort.seed;
    options.threads = args.effort.threads();
    let mut display = Display::new(&options.budget);
    let outcome = traffic::attack(&problem, &options, |event| match event {
        Event::MovedAside(moved) => display.warn(&moved.to_string()),
        Event::Warning(warning) => display.warn(&warning),
        Event::Progress(progress) => {
            let bound = progress.upper_bound.map(|bound| format!(", bound {}", rounded(bound))).unwrap_or_default();
            display.advance(format!("gap {}{bound}", rounded(progress.gap)), progress.done);
        }
        _ => {}
    })?;

    let mut text = summary(&problem, [None; 2], &outcome.replay) + &findings(&problem, &outcome);
    for (label, path) in [("result", &outcome.result_path), ("page", &outcome.page_path)] {
        text.extend(path.as_ref().map(|path| format!("  {label:<12}{}\n", path.display())));
    }
    Ok(Report { text, json: Json(problem, outcome), passed: true })
}

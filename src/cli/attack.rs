//! `ringwright attack`

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

use crate::attack::{
    self, Event, Options, Order, Packing, Problem, Program, Scheduler, Scheduling, Side, SpaceFile, Speaker,
};
use crate::{Budget, Error, Source};

use super::flags::EffortFlags;
use super::gaps::{gate_report, rounded};
use super::progress::Display;
use super::report::Report;

/// A longer input is left to the result and its page.
const MAX_SHOWN_BYTES: usize = 400;

/// Find the input on which any heuristic falls furthest behind a reference
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    after_help = "Examples:\n  ringwright attack examples/makespan/space.toml --time 3s\n  \
    ringwright attack packing --dimensions 2 --bins 3 --balls 9 --time 1s"
)]
pub struct Args {
    #[command(subcommand)]
    built_in: Option<BuiltIn>,
    /// A TOML file with the input space, the heuristic and the reference
    #[arg(required = true)]
    space: Option<PathBuf>,
    #[command(flatten)]
    run: RunFlags,
}

#[derive(clap::Subcommand)]
enum BuiltIn {
    Packing(PackingArgs),
    Scheduling(SchedulingArgs),
}

/// Attack first fit decreasing, or your own bin packing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright attack packing --dimensions 1 --bins 6 --balls 20")]
struct PackingArgs {
    /// How many sizes each ball has
    #[arg(long, value_name = "D")]
    dimensions: usize,
    /// How many bins the optimum needs
    #[arg(long, value_name = "K")]
    bins: usize,
    /// The most balls
    #[arg(long, value_name = "N")]
    balls: usize,
    /// The order of packing, the largest first [default: sum; for a program, given]
    #[arg(long, value_parser = choice::<Order>(&["sum", "product", "ratio", "given"]))]
    order: Option<Order>,
    /// Sizes are multiples of this [default: 0.01]
    #[arg(long, value_name = "X")]
    step: Option<f64>,
    #[command(flatten)]
    run: RunFlags,
}

const SCHEDULERS: &[&str] = &["pifo", "sp-pifo", "aifo"];

/// Attack SP-PIFO, AIFO, or your own packet scheduler
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright attack scheduling --packets 8 --max-rank 4 --queues 2 --time 1s")]
struct SchedulingArgs {
    /// How many packets arrive
    #[arg(long, value_name = "N")]
    packets: usize,
    /// Ranks go from 0, the most urgent, to this
    #[arg(long, value_name = "R")]
    max_rank: usize,
    /// SP-PIFO's number of queues
    #[arg(long, value_name = "Q")]
    queues: usize,
    /// The scheduler under attack [default: sp-pifo]
    #[arg(long, value_parser = choice::<Scheduler>(SCHEDULERS), conflicts_with = "heuristic_command")]
    heuristic: Option<Scheduler>,
    /// The one that it is measured against [default: pifo]
    #[arg(long, value_parser = choice::<Scheduler>(SCHEDULERS))]
    against: Option<Scheduler>,
    /// How many packets a scheduler holds, in all its queues [default: no limit]
    #[arg(long, value_name = "C")]
    buffer: Option<usize>,
    /// How many ranks AIFO remembers [default: as many as it holds]
    #[arg(long, value_name = "W")]
    window: Option<usize>,
    /// AIFO's allowance for bursts [default: 0.1]
    #[arg(long, value_name = "K")]
    burst: Option<f64>,
    #[command(flatten)]
    run: RunFlags,
}

#[derive(clap::Args)]
struct RunFlags {
    /// A program that speaks JSON lines, in the heuristic's place; it is run without a shell
    #[arg(long, value_name = "CMD")]
    heuristic_command: Option<Program>,
    /// How long a program may take over one answer [default: 10s]
    #[arg(long, value_name = "T", value_parser = Budget::parse_time)]
    heuristic_timeout: Option<Duration>,
    /// The result, with its page beside it; a true result there is continued from [default:
    /// ringwright-out/NAME.attack.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Stop once the gap is at least this
    #[arg(long, value_name = "GAP", help_heading = "Search")]
    target: Option<f64>,
    /// Do not search: judge a result or a folder of them, and exit with 1 if a gap is too large; repeatable
    #[arg(long, value_name = "PATH", conflicts_with_all = ["out", "target"], help_heading = "Saved cases")]
    replay: Vec<PathBuf>,
    /// The most gap that passes [default: the gap that each case was saved with]
    #[arg(long, value_name = "GAP", requires = "replay", allow_negative_numbers = true, help_heading = "Saved cases")]
    max_gap: Option<f64>,
    #[command(flatten)]
    effort: EffortFlags,
}

/// One of the names under which the library stores a setting.
fn choice<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().copied()).try_map(|name| serde_json::from_value(name.into()))
}

impl RunFlags {
    fn program(&self) -> Result<Option<Speaker>, Error> {
        let Some(mut program) = self.heuristic_command.clone() else { return Ok(None) };
        program.timeout = self.heuristic_timeout.unwrap_or(program.timeout);
        Speaker::start(program).map(Some)
    }

    fn run(&self, problem: &dyn Problem, space: Option<Source>) -> Result<Report, Error> {
        if !self.replay.is_empty() {
            return Ok(gate_report(&attack::gate(problem, &self.replay, self.max_gap)?));
        }
        let mut options = Options::new(self.effort.start());
        options.out =
            Some(self.out.clone().unwrap_or_else(|| format!("ringwright-out/{}.attack.json", problem.name()).into()));
        options.inputs.extend(space);
        (options.target, options.seed, options.threads) = (self.target, self.effort.seed, self.effort.threads());
        let mut display = Display::new(&options.budget);
        let outcome = attack::attack(problem, &options, |event| match event {
            Event::MovedAside(moved) => display.warn(&moved.to_string()),
            Event::Progress { gap, done } => display.advance(format!("gap {}", rounded(gap)), done),
            _ => {}
        })?;

        let ([heuristic, reference], score, json) = (problem.sides(), outcome.score, outcome.to_json(problem));
        let mut text = format!("{}: gap {}\n", problem.name(), rounded(score.gap));
        let scores = [score.heuristic, score.reference].map(rounded);
        text += &format!(
            "  {}: {} for the heuristic ({heuristic}), {} for the reference ({reference})\n",
            problem.measure(),
            scores[0],
            scores[1]
        );
        if outcome.proven {
            text += "  proven: no allowed input has a larger gap\n";
        }
        let input = Some(json["input"].to_string()).filter(|input| input.len() <= MAX_SHOWN_BYTES);
        let [result, page] = [outcome.result_path, outcome.page_path].map(|path| Some(path?.display().to_string()));
        for (label, value) in [("input", input), ("result", result), ("page", page)] {
            text.extend(value.map(|value| format!("  {label:<12}{value}\n")));
        }
        Ok(Report { text, json, passed: true })
    }
}

pub fn run(args: &Args) -> Result<Report, Error> {
    match &args.built_in {
        Some(BuiltIn::Packing(args)) => {
            let mut packing = Packing::new(args.dimensions, args.bins, args.balls);
            let usual = if args.run.heuristic_command.is_some() { Order::Given } else { packing.order };
            (packing.order, packing.step) = (args.order.unwrap_or(usual), args.step.unwrap_or(packing.step));
            args.run.run(&packing.problem(args.run.program()?)?, None)
        }
        Some(BuiltIn::Scheduling(args)) => {
            let mut scheduling = Scheduling::new(args.packets, args.max_rank, args.queues);
            scheduling.heuristic = args.heuristic.unwrap_or(scheduling.heuristic);
            scheduling.against = args.against.unwrap_or(scheduling.against);
            (scheduling.buffer, scheduling.window) = (args.buffer, args.window);
            scheduling.burst = args.burst.unwrap_or(scheduling.burst);
            args.run.run(&scheduling.problem(args.run.program()?)?, None)
        }
        None => {
            let source = Source::from(args.space.clone().unwrap_or_default());
            let file = SpaceFile::read(&source)?;
            let problem = file.problem([args.run.program()?.map(Side::speaking), None], args.run.heuristic_timeout)?;
            args.run.run(&problem, Some(source))
        }
    }
}

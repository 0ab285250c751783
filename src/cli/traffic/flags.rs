//! Flags that turn a topology into a problem.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::traffic::{self, Amount, BuiltIn, Objective, Problem, Program, Settings};
use crate::{Budget, Encoding, Error, Source};

use crate::cli::flags::{FIRST_RUN, parse_share};
use crate::cli::output::remark;

#[derive(Clone, Copy, clap::ValueEnum)]
enum HeuristicName {
    /// Small demands go whole along their first path
    Pinning,
    /// Groups of pairs are routed apart, each on its share of every link
    Pop,
    /// The better of the two
    BestOf,
    /// Traffic splits equally over the shortest paths by link weight; judged by utilisation
    Ecmp,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ObjectiveName {
    /// The flow carried; the gap is a difference
    Flow,
    /// The fullest link, with all traffic carried; the gap is a ratio
    #[value(alias = "utilization")]
    Utilisation,
}

impl From<HeuristicName> for BuiltIn {
    fn from(name: HeuristicName) -> BuiltIn {
        match name {
            HeuristicName::Pinning => BuiltIn::Pinning,
            HeuristicName::Pop => BuiltIn::Pop,
            HeuristicName::BestOf => BuiltIn::BestOf,
            HeuristicName::Ecmp => BuiltIn::Ecmp,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Topology")]
pub struct TopologyFlags {
    /// How many shortest paths each pair has [default: 4; against ECMP, optimal routing takes any]
    #[arg(long, value_name = "K", help_heading = FIRST_RUN)]
    paths: Option<usize>,
    /// Your own paths, in MetaOpt's JSON form
    #[arg(long, value_name = "FILE")]
    paths_file: Option<PathBuf>,
    /// The capacity of each link for which the file gives none
    #[arg(long, value_name = "X", help_heading = FIRST_RUN)]
    capacity: Option<f64>,
    /// Each link in the file is one-way
    #[arg(long, conflicts_with = "undirected")]
    directed: bool,
    /// Each link in the file has its full capacity both ways
    #[arg(long)]
    undirected: bool,
    /// The encoding of the topology and the measured traffic, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl TopologyFlags {
    pub fn apply(&self, settings: &mut Settings) {
        settings.paths = self.paths.unwrap_or(settings.paths);
        settings.any_path &= self.paths.is_none();
        settings.paths_file = self.paths_file.as_ref().map(Source::from);
        settings.encoding = self.encoding.or(settings.encoding);
        settings.capacity = self.capacity.or(settings.capacity);
        settings.directed = (self.directed || self.undirected).then_some(self.directed).or(settings.directed);
    }
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("programs").args(["heuristic_command", "against_command"]).multiple(true))]
pub struct ProblemFlags {
    #[command(flatten)]
    topology: TopologyFlags,
    /// The heuristic under attack [default: pinning]
    #[arg(long, value_enum, ignore_case = true, help_heading = FIRST_RUN)]
    heuristic: Option<HeuristicName>,
    /// Attack a program that speaks JSON lines; it is run without a shell
    #[arg(long, value_name = "CMD", conflicts_with = "heuristic", help_heading = FIRST_RUN)]
    heuristic_command: Option<Program>,
    /// Measure the gap against this heuristic, in place of optimal routing
    #[arg(long, value_enum, value_name = "HEURISTIC", ignore_case = true, help_heading = "Comparisons")]
    against: Option<HeuristicName>,
    /// Measure the gap against this program, in place of optimal routing
    #[arg(long, value_name = "CMD", conflicts_with = "against", help_heading = "Comparisons")]
    against_command: Option<Program>,
    /// How long a program may take over one answer [default: 10s]
    #[arg(long, value_name = "T", value_parser = Budget::parse_time, requires = "programs", help_heading = "Heuristic")]
    heuristic_timeout: Option<Duration>,
    /// What a routing is judged by [default: flow]
    #[arg(long, value_enum, ignore_case = true, help_heading = "Heuristic")]
    objective: Option<ObjectiveName>,
    /// Pin demands up to this: an amount, or a share of the mean link capacity [default: 5%]
    #[arg(long, value_name = "X", help_heading = FIRST_RUN)]
    threshold: Option<Amount>,
    /// Modified pinning: pin only pairs at most this many hops apart
    #[arg(long, value_name = "N", help_heading = "Heuristic")]
    pin_hops: Option<usize>,
    /// POP's number of groups [default: 2]
    #[arg(long, value_name = "N", help_heading = "Heuristic")]
    groups: Option<usize>,
    /// Average POP over this many random splits; 1 fixes the groups [default: 5]
    #[arg(long, value_name = "N", help_heading = "Heuristic")]
    splits: Option<usize>,
    /// Chooses POP's splits [default: 0]
    #[arg(long, value_name = "N", help_heading = "Heuristic")]
    split_seed: Option<u64>,
    /// Your own splits for POP, in MetaEase's JSON form
    #[arg(long, value_name = "FILE", help_heading = "Heuristic")]
    splits_file: Option<PathBuf>,
    /// Let up to this many two-way links fail [default: 0]
    #[arg(long, value_name = "K", help_heading = "Failures")]
    failures: Option<usize>,
    /// After a failure, keep the old paths that survive, and find no new ones
    #[arg(long, help_heading = "Failures")]
    keep_paths: bool,
    /// The largest demand: an amount, or a share of the mean link capacity [default: no limit]
    #[arg(long, value_name = "X", help_heading = "Realistic traffic")]
    max_demand: Option<Amount>,
    /// The most demands that are not zero
    #[arg(long, value_name = "N", help_heading = "Realistic traffic")]
    max_nonzero: Option<usize>,
    /// Only pairs at most this many hops apart may exceed the threshold
    #[arg(long, value_name = "N", help_heading = "Realistic traffic")]
    near_hops: Option<usize>,
    /// Measured traffic: a table of source, target, demand and perhaps time, a file of Repetita or SNDlib, or a folder
    /// of such files; repeat it for a series
    #[arg(long, value_name = "FILE", help_heading = "Realistic traffic")]
    measured: Vec<PathBuf>,
    /// How far each demand may lie from the measured one, as in 20%
    #[arg(long, value_name = "PERCENT", value_parser = parse_share, help_heading = "Realistic traffic")]
    within: Option<f64>,
}

impl ProblemFlags {
    /// Lays these flags over `settings`.
    fn apply(&self, mut settings: Settings) -> Settings {
        self.topology.apply(&mut settings);
        settings.heuristic = match self.heuristic {
            Some(name) => name.into(),
            None if self.splits_file.is_some()
                && self.against.is_none()
                && settings.against.is_none()
                && settings.heuristic == BuiltIn::Pinning =>
            {
                BuiltIn::Pop
            }
            None => settings.heuristic,
        };
        settings.against = self.against.map(Into::into).or(settings.against).filter(|_| self.against_command.is_none());
        settings.objective = match self.objective {
            Some(ObjectiveName::Flow) => Some(Objective::Flow),
            Some(ObjectiveName::Utilisation) => Some(Objective::Utilisation),
            None => settings.objective,
        };
        settings.splits_file = self.splits_file.as_ref().map(Source::from);
        settings.failures = self.failures.unwrap_or(settings.failures);
        settings.keep_paths |= self.keep_paths;
        settings.threshold = self.threshold.unwrap_or(settings.threshold);
        settings.pin_hops = self.pin_hops.or(settings.pin_hops);
        settings.groups = self.groups.unwrap_or(settings.groups);
        settings.splits = self.splits.unwrap_or(settings.splits);
        settings.split_seed = self.split_seed.unwrap_or(settings.split_seed);
        settings.max_demand = self.max_demand.or(settings.max_demand);
        settings.max_nonzero = self.max_nonzero.or(settings.max_nonzero);
        settings.near_hops = self.near_hops.or(settings.near_hops);
        settings.measured = self.measured.iter().map(Source::from).collect();
        // A result can be replayed without the measured traffic that it was near.
        settings.within = self.within.or(settings.within.filter(|_| !self.measured.is_empty()));
        settings
    }

    /// Whether the user asks for the shortest paths in so many words.
    pub fn asks_for_shortest_paths(&self) -> bool {
        self.topology.paths.is_some() && self.topology.paths_file.is_none()
    }

    /// The problem in a file, or else on the example network, with a warning for whatever is left out.
    pub fn problem(&self, input: Option<&Path>, mut base: Settings) -> Result<Problem, Error> {
        let settings = self.apply(base.clone());
        let mut problem = match input {
            Some(path) => traffic::read_problem(path, &settings)?,
            None => Problem::new(traffic::example(), &settings)?,
        };
        problem.warnings().iter().for_each(|warning| remark(&format!("warning: {warning}")));
        base.encoding = settings.encoding;
        if problem.is_challenge() && settings != base {
            remark(
                "warning: a challenge instance fixes its own paths, heuristic and limits, so those flags are ignored",
            );
        }
        if problem.skipped_pairs() > 0 {
            remark(&format!("warning: {} pairs have no path and are skipped", problem.skipped_pairs()));
        }
        let used = problem.settings();
        if self.splits_file.is_some() && !problem.is_challenge() {
            if self.groups.is_some_and(|groups| groups != used.groups)
                || self.splits.is_some_and(|splits| splits != used.splits)
            {
                let (splits, groups) = (used.splits, used.groups);
                return Err(Error::Usage(format!(
                    "--splits-file has {splits} splits into {groups} groups; leave out --splits and --groups"
                )));
            } else if ![Some(used.heuristic), used.against]
                .iter()
                .any(|own| matches!(own, Some(BuiltIn::Pop | BuiltIn::BestOf)))
            {
                remark("warning: only pop and best-of have groups, so --splits-file is ignored");
            }
        }
        let timed = |program: &Program| {
            let mut program = program.clone();
            program.timeout = self.heuristic_timeout.unwrap_or(program.timeout);
            program
        };
        if let Some(program) = &self.heuristic_command {
            problem = problem.with_program(timed(program))?;
        }
        if let Some(program) = &self.against_command {
            problem = problem.against_program(timed(program))?;
        }
        Ok(problem)
    }

    /// Whether the user names the heuristic's program, and a second heuristic.
    pub fn names_sides(&self) -> [bool; 2] {
        [self.heuristic_command.is_some(), self.against.is_some() || self.against_command.is_some()]
    }
}

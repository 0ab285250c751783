//! `ringwright traffic generate`

use std::path::PathBuf;

use crate::Error;
use crate::traffic::{self, Problem, Recipe, Settings};
use serde_json::json;

use super::flags::TopologyFlags;
use crate::cli::output::{counted, warn_of_move};
use crate::cli::report::Report;

/// Write a seeded challenge instance on a topology, with random pairs and capacities from 24 to 36
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright traffic generate --example --seed 7 --out challenge.json")]
pub struct Args {
    /// A topology: node-link JSON, GraphML, GML, SNDlib, Repetita or a table of links
    #[arg(required_unless_present = "example")]
    topology: Option<PathBuf>,
    /// Use the built-in example network
    #[arg(long, conflicts_with = "topology")]
    example: bool,
    /// Where the instance goes [default: ringwright-out/NAME-SEED.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The same seed gives the same instance
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many pairs may have a demand
    #[arg(long, value_name = "N", default_value_t = Recipe::default().pairs)]
    pairs: usize,
    /// The allowed demands
    #[arg(long, value_name = "X,...", value_delimiter = ',', default_values_t = Recipe::default().levels)]
    levels: Vec<f64>,
    /// The most demands that are not zero
    #[arg(long, value_name = "N", default_value_t = Recipe::default().max_nonzero)]
    max_nonzero: usize,
    /// Pin demands up to this
    #[arg(long, value_name = "X", default_value_t = Recipe::default().threshold)]
    threshold: f64,
    /// POP's number of groups
    #[arg(long, value_name = "N", default_value_t = Recipe::default().groups)]
    groups: usize,
    #[command(flatten)]
    reading: TopologyFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let mut settings = Settings::default();
    // The instance draws its own capacities, so the file needs none.
    settings.capacity = Some(1.0);
    args.reading.apply(&mut settings);
    let base = match &args.topology {
        Some(path) => traffic::read_problem(path, &settings)?,
        None => Problem::new(traffic::example(), &settings)?,
    };
    let mut recipe = Recipe::default();
    (recipe.pairs, recipe.max_nonzero, recipe.groups) = (args.pairs, args.max_nonzero, args.groups);
    (recipe.levels, recipe.threshold, recipe.seed) = (args.levels.clone(), args.threshold, args.seed);
    let problem = traffic::generate(&base, &recipe)?;
    let out = args.out.clone().unwrap_or_else(|| format!("ringwright-out/{}.json", problem.topology().name()).into());
    traffic::save_challenge(&problem, &out)?.into_iter().for_each(warn_of_move);
    let pairs = problem.pairs().len();
    Ok(Report {
        text: format!("{}: {}\n", out.display(), counted(pairs, "pair")),
        json: json!({ "path": out.to_string_lossy(), "pairs": pairs, "seed": args.seed }),
        passed: true,
    })
}

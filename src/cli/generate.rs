//! `ringwright generate`

use std::path::PathBuf;

use crate::{Error, fibre};
use serde_json::json;

use super::output::{counted, warn_of_move};
use super::report::Report;

/// About as many as in Paris.
const TOWERS_PER_HUB: usize = 50;

/// Write a seeded synthetic city: clustered, with asymmetric distances in metres
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ringwright generate --towers 500 --hubs 10 --seed 7 --out town\n  ringwright generate --out town.csv --streets streets.geojson"
)]
pub struct Args {
    /// How many towers
    #[arg(long, value_name = "N", default_value_t = 300)]
    towers: usize,
    /// How many hubs [default: one for every 50 towers]
    #[arg(long, value_name = "N")]
    hubs: Option<usize>,
    /// The same seed gives the same city
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A contest folder, or a sites file if it ends in .csv
    #[arg(long, value_name = "PATH", default_value = "ringwright-out/city")]
    out: PathBuf,
    /// Also write a street grid for it, as GeoJSON
    #[arg(long, value_name = "FILE")]
    streets: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let hubs = args.hubs.unwrap_or(args.towers.div_ceil(TOWERS_PER_HUB).max(1));
    let is_sites_file = args.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    let city = if is_sites_file { fibre::generate_map } else { fibre::generate }(args.towers, hubs, args.seed)?;
    let streets = args.streets.as_deref().map(|path| (args.seed, path));
    fibre::write_city(&city, &args.out, streets)?.into_iter().for_each(warn_of_move);
    Ok(Report {
        text: format!("{}: {}, {}\n", args.out.display(), counted(args.towers, "tower"), counted(hubs, "hub")),
        json: json!({ "path": args.out.to_string_lossy(), "towers": args.towers, "hubs": hubs, "seed": args.seed }),
        passed: true,
    })
}

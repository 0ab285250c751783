//! `ringwright generate`

use std::path::PathBuf;

use crate::Error;
use crate::fibre::front_end::{usual_hubs, write_city};
use serde_json::json;

use super::output::{counted, warn_of_move};
use super::report::Report;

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
    let hubs = args.hubs.unwrap_or(usual_hubs(args.towers));
    for moved in write_city(args.towers, Some(hubs), args.seed, &args.out, args.streets.as_deref())? {
        warn_of_move(moved);
    }
    Ok(Report {
        text: format!("{}: {}, {}\n", args.out.display(), counted(args.towers, "tower"), counted(hubs, "hub")),
        json: json!({ "path": args.out.to_string_lossy(), "towers": args.towers, "hubs": hubs, "seed": args.seed }),
        passed: true,
    })
}

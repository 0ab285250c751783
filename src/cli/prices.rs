//! `ringwright prices`

use std::path::PathBuf;

use crate::Error;
use crate::fibre::front_end::{EXAMPLE_PRICES, write_example_prices};
use serde_json::json;

use super::report::Report;

/// Print the example price book, to edit and give to --prices
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright prices --out prices.toml\n  \
    ringwright design sites.csv --streets streets.geojson --prices prices.toml")]
pub struct Args {
    /// Write it to this new file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    args.out.iter().try_for_each(write_example_prices)?;
    let path = args.out.as_ref().map(|path| path.to_string_lossy());
    let written = |path| format!("{path}: example prices; put in your own, and give the file to --prices\n");
    let text = path.as_ref().map_or(EXAMPLE_PRICES.into(), written);
    Ok(Report { text, json: json!({ "path": path, "book": EXAMPLE_PRICES }), passed: true })
}

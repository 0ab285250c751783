//! `ringwright prices`

use std::path::PathBuf;

use crate::Error;
use crate::fibre::Prices;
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
    args.out.iter().try_for_each(Prices::write_example)?;
    let path = args.out.as_ref().map(|path| path.to_string_lossy());
    let written = |path| format!("{path}: example prices; put in your own, and give the file to --prices\n");
    let text = path.as_ref().map_or(Prices::EXAMPLE.into(), written);
    Ok(Report { text, json: json!({ "path": path, "book": Prices::EXAMPLE }), passed: true })
}

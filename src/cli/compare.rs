//! `ringwright compare`

use std::path::PathBuf;

use crate::Error;
use crate::fibre::{self, SavedDesign};
use serde_json::json;

use super::output::warn_of_move;
use super::report::Report;

/// Say what changed between two designs of one map, and what each change costs
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright compare phase-1 phase-2/town.gpkg")]
pub struct Args {
    /// The first design: NAME.geojson, NAME.gpkg or their folder
    a: PathBuf,
    /// The second
    b: PathBuf,
    /// Where the page that overlays both goes: a file that ends in .html, or a folder for comparison.html
    #[arg(long, value_name = "PATH", default_value = "ringwright-out")]
    out: PathBuf,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let comparison = fibre::compare(SavedDesign::read(&args.a)?, SavedDesign::read(&args.b)?);
    let page = comparison.save_page(&args.out, warn_of_move)?;
    let mut json = json!(comparison);
    json["page"] = json!(page.to_string_lossy());
    let text = format!("{comparison}page: {}\n", page.display().to_string().replace(char::is_control, " "));
    Ok(Report { text, json, passed: true })
}

//! Runs a plan and prints its report: `cargo run --release --example compare_contestants`.

use std::path::Path;

use ringwright::Error;
use ringwright::arena::{self, Plan, ReportOptions, RunOptions};

fn main() -> Result<(), Error> {
    let plan = Plan::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/studies/scripts.toml"))?;
    let folder = "ringwright-out/scripts";
    arena::run(&plan, &RunOptions::new(folder), |_event| {})?;
    println!("{}", arena::report(&[folder.into()], &ReportOptions::default())?);
    Ok(())
}

//! Designs the example town along its streets: `cargo run --release --example design_a_map`.

use std::path::Path;
use std::time::Duration;

use ringwright::fibre::{self, MapOptions, Options};
use ringwright::{Budget, Error};

fn main() -> Result<(), Error> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/town");
    let mut map = MapOptions::default();
    map.streets = Some(folder.join("streets.geojson"));
    let mut town = fibre::read_instance_with(folder.join("town.csv"), &map)?;
    town.constraints.on_loop.extend(town.site("tower-17"));

    let best = fibre::prove(&town, &Options::new(Budget::time(Duration::from_secs(3))), |_event| {})?;
    for ring in &best.design.loops {
        println!("{}: {} towers, {} m of cable", town.id(ring.hub), ring.served().count(), ring.cost(&town));
    }
    println!("{} m in all; no design has less than {} m", best.cost, best.lower_bound.unwrap_or(0));
    Ok(())
}

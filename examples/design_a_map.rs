//! Designs the example town along its streets: `cargo run --release --example design_a_map`.

use std::path::Path;
use std::time::Duration;

use ringwright::fibre::{self, Instance, Scenario};
use ringwright::{Budget, Error};

fn main() -> Result<(), Error> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/town");
    let mut scenario = Scenario::new(folder.join("town.csv"));
    scenario.streets = Some(folder.join("streets.geojson").into());
    scenario.on_loop.push("tower-17".into());
    let town = Instance::read(&scenario)?;

    let best = fibre::prove(&town, &Budget::time(Duration::from_secs(3)), |_event| {})?;
    for ring in &best.design.loops {
        println!("{}: {} towers, ending at {}", town.id(ring.hub), ring.served().count(), town.id(ring.last_hub()));
    }
    println!("it costs {}, and no design less than {}", best.cost, best.assessment.lower_bound.unwrap_or(0));
    Ok(())
}

//! What users have stored under the build objective must keep opening. The lane is a square of streets with a spur.

use crate::support::Desk;

const LANE: &str =
    "lane.csv --streets lane.streets.geojson --prices lane.v1.prices.toml --max-outage 0 --demand-column radios";

fn stored() -> Desk {
    let desk = Desk::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored")).unwrap().flatten() {
        std::fs::read(file.path())
            .into_iter()
            .for_each(|bytes| _ = desk.write(file.file_name().to_str().unwrap(), bytes));
    }
    desk
}

#[test]
fn a_priced_design_keeps_its_bill_its_settings_and_its_certificate() {
    let desk = stored();
    for design in ["lane.v1.geojson", "lane.v1.gpkg"] {
        let verdict = desk.json(&format!("check {LANE} {design} --certificate lane.v1.build-certificate.json"));
        // Four sides of 1,111.95 m at 10, and the spur at 5.
        assert_eq!(verdict["quantities"]["trench_cost"], 50_038);
        assert_eq!([&verdict["cost"], &verdict["lower_bound"]], [60_539, 56_052]);
        assert!(verdict["routes_given"] == false && !verdict["warnings"].to_string().contains("was made with"));
        let next = desk.json(&format!("design {LANE} --lock {design} --iterations 100"));
        assert_eq!(next["instances"][0]["quantities"]["added_cost"], 0);
    }
    assert_eq!(desk.json("compare lane.v1.geojson lane.v1.gpkg")["b"]["cost"], 60_539.0);
}

#[test]
fn a_network_in_ofds_and_a_trench_read_back() {
    let desk = stored();
    // A loop to the first corner and back, and a chain on to the second and along the spur.
    assert_eq!(
        desk.json("design lane.v1.ofds.json --streets lane.v1.ofds.json --objective cable --iterations 100")["total"],
        4 * 1112
    );
    assert_eq!(desk.json("check triangle.gr triangle.trench.txt")["cost"], 9);
}

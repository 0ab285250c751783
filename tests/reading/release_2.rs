//! A design of release 2 is read by that release's defaults. The brook has a road that is drawn twice, a gap of half a
//! metre, a stream, a tunnel, a planned duct and a column `demand`, each of which is read otherwise today.

use crate::SHORT;
use crate::support::Desk;

const INPUTS: &str = "--streets brook.streets.geojson --ducts brook.ducts.geojson";

fn stored() -> Desk {
    let desk = Desk::new();
    for ending in ["csv", "streets.geojson", "ducts.geojson", "v2.geojson", "v2.build-certificate.json"] {
        let path = format!("{}/tests/stored/brook.{ending}", env!("CARGO_MANIFEST_DIR"));
        desk.write(&format!("brook.{ending}"), std::fs::read(path).unwrap());
    }
    desk
}

#[test]
fn it_keeps_its_cost_and_its_certificate() {
    let (desk, check) = (stored(), format!("check brook.csv brook.v2.geojson {INPUTS}"));
    let verdict = desk.json(&format!("{check} --certificate brook.v2.build-certificate.json"));
    assert_eq!([&verdict["cost"], &verdict["lower_bound"]], [120_713, 119_379]);
    assert!(!verdict["warnings"].to_string().contains("was made with"), "{}", verdict["warnings"]);
    desk.refuses(&format!("{check} --defaults 3"), 1, &["was made with"]);
}

#[test]
fn a_run_records_the_defaults_that_it_had() {
    let desk = stored();
    let costs = ["2", "3"].map(|release| {
        let flags = if release == "2" { "--defaults 2" } else { "" };
        let cost =
            desk.json(&format!("design brook.csv {INPUTS} --max-outage none {flags} --out {release} {SHORT}"))["total"]
                .clone();
        desk.write("alone/brook.geojson", desk.read(&format!("{release}/brook.geojson")));
        assert_eq!(desk.json(&format!("check {release}"))["cost"], cost);
        assert_eq!(desk.json(&format!("check brook.csv alone/brook.geojson {INPUTS}"))["cost"], cost);
        cost
    });
    assert_ne!(costs[0], costs[1]);
}

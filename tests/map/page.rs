//! The design's page. What it shows in a browser is tested in `tests/pages`.

use std::process::Command;

use crate::support::Desk;
use crate::{CABLE_TOWN, streets, town};

#[test]
#[ignore = "needs Chromium, Playwright and pypdfium2"]
fn the_pages_agree_with_the_results_in_a_browser() {
    in_a_browser(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages/design.py"));
}

#[test]
#[ignore = "needs Chromium, Playwright and pypdfium2"]
fn rollouts_choices_and_revisions_show_in_a_browser() {
    in_a_browser(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages/choices.py"));
}

fn in_a_browser(script: &str) {
    let output = Command::new("python3")
        .args(["-B", script])
        .env("RINGWRIGHT", env!("CARGO_BIN_EXE_ringwright"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Along one street with the hub at its end, twice the towers take four times the cable.
#[test]
fn the_page_grows_with_the_map_and_not_with_the_cable() {
    let [small, middle, large] = [100, 200, 400].map(|towers| {
        let desk = Desk::new();
        let rows: String = (1..=towers).map(|at| format!("t{at},tower,{},0.0001\n", f64::from(at) / 1000.0)).collect();
        desk.write("s.csv", format!("id,type,lon,lat\nh,hub,0,0.0001\n{rows}"));
        desk.write("street.geojson", streets(&[("primary", &[[0, 0], [towers, 0]])]));
        desk.json("design s.csv --streets street.geojson --max-loop 2 --max-chain 0 --iterations 0 --out o");
        desk.read("o/s.html").len()
    });
    assert!(10 * (large - middle) < 22 * (middle - small), "{small}, {middle} and {large} bytes");
}

#[test]
fn a_proof_stays_on_the_page_while_its_certificate_holds() {
    let desk = town(12, 1);
    let flags = format!("{CABLE_TOWN} --out o --threads 1 --iterations");
    let bound = desk.json(&format!("prove {flags} 5000"))["lower_bound"].clone();
    let says_bound =
        || desk.read("o/town.html").replace(',', "").contains(&format!("can cost less than {bound}\u{a0}m"));
    assert!(says_bound());
    assert_eq!(desk.json(&format!("design {flags} 0"))["instances"][0]["lower_bound"], bound);
    assert!(says_bound());

    let mut forged: serde_json::Value = serde_json::from_str(&desk.read("o/town.certificate.json")).unwrap();
    desk.json(&format!("design {flags} 0 --max-loop 3"));
    assert!(!desk.read("o/town.html").contains("Proven gap"));
    forged["lower_bound"] = (2 * bound.as_i64().unwrap()).into();
    desk.write("o/town.certificate.json", forged.to_string());
    desk.json(&format!("design {flags} 0"));
    assert!(!desk.read("o/town.html").contains("Proven gap"));
}

#[test]
fn the_example_can_be_proved_and_checked() {
    let desk = Desk::new();
    let proof = desk.json("prove --example --iterations 100 --threads 1 --out o");
    let verdict = desk.json("check --example o/example.txt --certificate o/example.certificate.json");
    assert_eq!((&verdict["cost"], &verdict["lower_bound"]), (&proof["cost"], &proof["lower_bound"]));
    assert_eq!(desk.json("check o/example.txt")["cost"], proof["cost"]);
    desk.refuses("check --example town o/example.txt", 2, &["cannot be used with"]);
}

#[test]
fn only_streets_that_are_not_generated_are_credited_to_openstreetmap() {
    let desk = crate::town(5, 1);
    for is_credited in [false, true] {
        desk.json(&format!("design {} --max-outage 5 --iterations 100 --out o", crate::TOWN));
        for file in ["o/town.html", "o/town.kml"] {
            assert_eq!(desk.read(file).contains("OpenStreetMap"), is_credited, "{file}");
        }
        desk.write("streets.geojson", desk.read("streets.geojson").replace("ringwright", "survey"));
        std::fs::remove_dir_all(desk.path("o")).unwrap();
    }
}

#[test]
fn a_sweep_stays_on_the_page_until_more_than_its_limit_changes() {
    let desk = town(8, 1);
    let design = |flags: &str| {
        let cost = desk.json(&format!("design {} --out o --threads 1 {flags}", crate::TOWN))["total"].clone();
        let page = desk.read("o/town.html");
        let record = page.split_once(r#"id="swept">"#).map(|(_, rest)| rest.split_once("</script>").unwrap().0);
        assert_eq!(page.matches("The price of protection").count(), usize::from(record.is_some()));
        (cost, record.map(|record| serde_json::from_str::<serde_json::Value>(record).unwrap()["rows"].clone()))
    };
    let swept = design("--max-outage 5 --sweep none --iterations 0").1.unwrap();
    let (cost, kept) = design("--max-outage 5 --iterations 500");
    let kept = kept.unwrap();
    assert_eq!((&kept[0]["found"]["Ok"][0], &kept[1]), (&cost, &swept[1]));
    assert_eq!(design("--max-outage 7 --iterations 0").1.unwrap()[1]["limit"], 7);
    assert_eq!(design("--max-outage 5 --max-loop 4 --iterations 0").1, None);
}

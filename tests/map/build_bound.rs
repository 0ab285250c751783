//! Lower bounds on build cost, through the command.

use serde_json::{Value, json};

use super::support::Desk;
use super::{TOWN, town};

const CERTIFICATE: &str = "ringwright-out/town.certificate.json";

fn number(report: &Value, key: &str) -> i64 {
    report[key].as_i64().unwrap_or_else(|| panic!("no {key} in {report}"))
}

#[test]
fn check_confirms_the_bound_and_refuses_it_once_anything_differs() {
    let desk = town(25, 2);
    let proved = desk.json(&format!("prove {TOWN} --max-outage 2 --iterations 400000 --threads 2"));
    let bound = number(&proved, "lower_bound");
    assert!(0 < bound && bound <= number(&proved, "cost"), "{proved}");
    let check = |limit: usize| {
        format!(
            "check town.csv ringwright-out/town.geojson --streets streets.geojson --max-outage {limit} \
             --certificate {CERTIFICATE}"
        )
    };
    assert_eq!(desk.json(&check(2))["lower_bound"], bound);
    desk.refuses(&check(3), 1, &["another instance"]);

    let genuine: Value = serde_json::from_str(&desk.read(CERTIFICATE)).unwrap();
    for (place, value, cause) in [
        ("/lower_bound", json!(bound + 1), "proves only"),
        ("/trench", json!({ "ladders": [], "groups": 0, "cuts": [] }), "proves only"),
        ("/trench/cuts/0/arcs", json!([]), "cut 0 is not valid"),
        ("/trench/rates/fibre", json!(1_000_000_000), "more than cable costs"),
        ("/trench/groups", json!(3), "3 groups"),
        ("/version", json!(4), "version 4"),
    ] {
        let mut altered = genuine.clone();
        *altered.pointer_mut(place).unwrap() = value;
        desk.write(CERTIFICATE, altered.to_string());
        desk.refuses(&check(2), 1, &["the certificate is refused", cause]);
    }
}

#[test]
fn a_design_run_of_any_size_gives_a_gap() {
    let report = town(300, 3).json(&format!("design {TOWN} --max-outage 5 --iterations 20000 --threads 2"));
    let report = report.pointer("/instances/0").unwrap_or(&report);
    let (bound, cost) = (number(report, "lower_bound"), number(report, "cost"));
    assert!(cost / 2 < bound && bound < cost, "{report}");
}

#[test]
fn a_steiner_tree_is_proven_optimal() {
    // Three terminals, 5 apart, and each 3 from a fourth node.
    let desk = Desk::new();
    desk.write(
        "star.gr",
        "SECTION Graph\nNodes 4\nEdges 6\nE 1 2 5\nE 2 3 5\nE 1 3 5\nE 1 4 3\nE 2 4 3\nE 3 4 3\nEND\n\n\
         SECTION Terminals\nTerminals 3\nT 1\nT 2\nT 3\nEND\n\nEOF\n",
    );
    let report = desk.json("prove star.gr --iterations 100000");
    assert_eq!(json!([report["cost"], report["lower_bound"], report["optimal"]]), json!([9, 9, true]));
}

/// From the root 3, terminal 1 repays its edge and 4 does not. No edge leads to 5.
const PRIZES: &str = "SECTION Graph\nNodes 5\nEdges 3\nE 3 2 1.25\nE 2 1 2.5\nE 2 4 7.000\nEND\n\
    SECTION Terminals\nTerminals 4\nTP 1 4\nRootP 3\nTP 4 6.99\nTP 5 0.5\nEND\nEOF\n";

#[test]
fn a_graph_with_prizes_keeps_its_decimals_and_leaves_out_what_does_not_pay() {
    let desk = Desk::new();
    desk.write("prizes.stp", PRIZES);
    let designed = desk.json("design prizes.stp --iterations 20000")["instances"][0].clone();
    assert_eq!(desk.read("ringwright-out/prizes.trench.txt"), "VALUE 3.75\n3 2\n2 1\n");
    for report in [designed, desk.json("check prizes.stp ringwright-out/prizes.trench.txt")] {
        let figures = ["scale", "cost", "value_lost", "unscaled_cost_with_value_lost", "unserved"];
        assert_eq!(json!(figures.map(|key| &report[key])), json!([100.0, 375, 749.0, 11.24, ["4", "5"]]));
    }
    assert_eq!(desk.json("check ringwright-out")["optimal"], true);
    // The budget is in the file's unit: 4 reaches terminal 1, and 11 both.
    for (budget, cost) in [(4, 375), (11, 1075)] {
        let line = format!("design prizes.stp --iterations 20000 --budget {budget} --out {budget}");
        assert_eq!(desk.json(&line)["instances"][0]["cost"], cost);
    }
    desk.write("wrong.txt", "VALUE 3.8\n3 2\n2 1\n");
    desk.refuses("check prizes.stp wrong.txt", 1, &["write VALUE 3.75"]);
    for (old, new, phrase) in [
        ("RootP 3", "TP 3 1", "name the hub"),
        ("TP 4 6.99", "TP 4 -1", "the prize '-1' is negative"),
        ("TP 4 6.99", "TP 4 1e15", "the prizes add up"),
        ("7.000", "7,000", "decimals or thousands"),
    ] {
        desk.write("prizes.stp", PRIZES.replace(old, new));
        desk.refuses("design prizes.stp", 2, &[phrase]);
    }
}

#[test]
fn a_budget_gets_a_bound_on_the_value_served() {
    let desk = town(25, 2);
    let full = number(&desk.json(&format!("prove {TOWN} --max-outage none --iterations 50000 --out full")), "cost");
    let proved = desk.json(&format!("prove {TOWN} --max-outage none --budget {} --iterations 200000", full / 2));
    let [served, most, gap] = ["value_served", "value_bound", "gap"].map(|key| proved[key].as_f64().unwrap());
    assert!(served <= most && most < 25.0 && gap == (most - served) / most, "{proved}");
    assert_eq!(json!([proved["lower_bound"], proved["optimal"]]), json!([null, false]));
    assert_eq!(desk.json("check ringwright-out")["value_bound"], most);
    assert!(desk.read(proved["page"].as_str().unwrap()).contains(&format!("budget serves more than {most}<")));
}

#[test]
fn a_stored_certificate_with_choices_keeps_its_bound() {
    let desk = Desk::new();
    for ending in ["csv", "streets.geojson", "prices.toml", "v3.geojson", "v3.build-certificate.json"] {
        let path = format!("{}/tests/stored/ridge.{ending}", env!("CARGO_MANIFEST_DIR"));
        desk.write(&format!("ridge.{ending}"), std::fs::read(path).unwrap());
    }
    let verdict = desk.json(
        "check ridge.csv ridge.v3.geojson --streets ridge.streets.geojson --prices ridge.prices.toml --max-outage 1 \
         --value-column value --hub-cost-column price --certificate ridge.v3.build-certificate.json",
    );
    assert_eq!(verdict["lower_bound"], 35_940);
}

//! Optional sites, budgets and candidate hubs, on maps that are worked by hand.

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{DEGREE, TOWN, features, streets, town};

const RUN: &str = "s.csv --streets st.geojson --prices p.toml";
const UNIT: f64 = DEGREE / 1000.0;

fn desk(sites: &str, lines: &[(&str, &[[i32; 2]])], book: &str) -> Desk {
    let desk = Desk::new();
    desk.write("s.csv", sites);
    desk.write("st.geojson", streets(lines));
    desk.write("p.toml", format!("[trench]\ndefault = 1\n{book}"));
    desk
}

/// One road. A tower stands 2 west of the hub, and three stand 5, 6 and 7 east of it. One more has no street.
fn road(values: [&str; 4]) -> Desk {
    let [w, a, b, c] = values;
    let sites = format!(
        "id;type;lon;lat;worth\nH;hub;0;0;\nw;tower;-0.002;0;{w}\na;tower;0.005;0;{a}\nb;tower;0.006;0;{b}\nc;tower;0.007;0;{c}\nfar;tower;0.005;0.03;9\n"
    );
    desk(&sites, &[("road", &[[-2, 0], [7, 0]])], "")
}

fn designed(desk: &Desk, flags: &str) -> Value {
    let out = flags.replace(' ', "");
    let ran =
        desk.json(&format!("design {RUN} {flags} --iterations 60000 --threads 2 --out o{out}"))["instances"][0].clone();
    let verdict = desk.json(&format!("check o{out}"));
    for key in ["cost", "unserved", "value_served", "value_lost", "hubs_opened"] {
        assert_eq!(verdict[key], ran[key]);
    }
    ran
}

#[test]
fn towers_are_served_where_they_pay_together() {
    // None of the three pays for the 556 m to the first, but together they pay for all 778.
    let ran = designed(&road(["200", "300", "300", "300"]), "--value-column worth");
    assert_eq!(
        json!([ran["cost"], ran["unserved"], ran["value_served"], ran["value_lost"]]),
        json!([778, ["w", "far"], 900.0, 209.0])
    );
    assert!(ran["warnings"].to_string().contains("left unserved"));
    let desk = road(["", "$ 250", "250,0", "250"]);
    assert_eq!(designed(&desk, "--value-column worth")["unserved"], json!(["a", "b", "c", "far"]));
    let roles = features(&desk, "o--value-columnworth/s.geojson", "Point")
        .into_iter()
        .map(|site| site["properties"]["served_by"].clone());
    assert_eq!(Vec::from_iter(roles), ["hub", "loop", "unserved", "unserved", "unserved", "unserved"]);
}

#[test]
fn a_budget_buys_the_most_value_and_then_costs_least() {
    let desk = road(["5", "1", "1", "1"]);
    for (budget, cost, towers) in
        [(0, 0, 0.0), (221, 0, 0.0), (600, 222, 1.0), (777, 667, 2.0), (779, 778, 3.0), (5000, 1001, 4.0)]
    {
        let ran = designed(&desk, &format!("--budget {budget}"));
        assert_eq!(json!([ran["cost"], ran["value_served"]]), json!([cost, towers]), "{budget}");
    }
    assert_eq!(designed(&desk, "--budget 0.78k --value-column worth")["unserved"], json!(["b", "c", "far"]));
    desk.refuses("check o--budget779 --budget 700", 1, &["the build costs 778; the budget is 700"]);
}

#[test]
fn a_tower_that_must_be_on_a_loop_is_served_unless_it_has_a_value() {
    let desk = road(["5", "1", "1", "1"]);
    assert_eq!(designed(&desk, "--budget 779")["unserved"], json!(["w", "far"]));
    // The 222 m to it leave too little for the 556 m to the next.
    assert_eq!(designed(&desk, "--budget 770 --on-loop w")["unserved"], json!(["a", "b", "c", "far"]));
    assert_eq!(designed(&desk, "--budget 500 --on-loop c --value-column worth")["cost"], 222);
}

#[test]
fn bad_budgets_and_values_are_refused_with_their_cause() {
    let flags = format!("design {RUN} --value-column worth --iterations 9000");
    road(["1", "1", "", "1"]).refuses(
        &format!("{flags} --budget 600"),
        1,
        &["must be served cost 667", "--budget of 600"],
    );
    for (cell, cause) in
        [("-3", "is negative"), ("lots", "is not a number"), ("1,200", "decimals or thousands"), ("#DIV/0!", "#DIV/0!")]
    {
        road(["1", cell, "1", "1"]).refuses(&flags, 2, &["site 'a'", cause]);
    }
    assert_eq!(designed(&road(["1,200", "0.5", "0", "0"]), "--value-column worth")["value_served"], 1200.0);
    road(["1"; 4]).refuses(&format!("{flags} --budget -5"), 2, &["from 0 up"]);
}

#[test]
fn a_budget_is_never_exceeded_and_buys_more_as_it_rises() {
    let desk = town(60, 2);
    let (full, mut last) =
        (desk.json(&format!("design {TOWN} --iterations 50000 --out full"))["total"].as_f64().unwrap(), 0.0);
    for share in [0.2, 0.5, 0.8, 1.3] {
        let budget = (share * full) as i64;
        let ran =
            desk.json(&format!("design {TOWN} --budget {budget} --iterations 150000 --threads 2 --out o{budget}"));
        let served = ran["instances"][0]["value_served"].as_f64().unwrap();
        assert!(ran["total"].as_i64() <= Some(budget) && served > last, "{share}: {served}");
        assert_eq!(desk.json(&format!("check o{budget}"))["valid"], true);
        last = served;
    }
    assert_eq!(last, 60.0);
    let less = desk.json(&format!("design {TOWN} --revise full --budget {} --iterations 50000 --out less", 0.9 * full));
    assert!(less["total"].as_f64() <= Some(0.9 * full) && less["instances"][0]["value_served"].as_f64() >= Some(45.0));
}

/// A block of 10 by 2, with the hub on its western side and the candidates N and F on its eastern corners. Four towers
/// stand at F.
fn block(near: &str, far: &str) -> Desk {
    let towers: String = (0..4).map(|tower| format!("t{tower},tower,0.01,0.00{}5,,\n", 18 - tower)).collect();
    let sites = format!(
        "id,type,lon,lat,price,has_trunk\nH,hub,0,0.001,,\nN,hub,0.01,0,{near}\nF,hub,0.01,0.002,{far}\n{towers}"
    );
    desk(&sites, &[("road", &[[0, 0], [10, 0], [10, 2], [0, 2], [0, 0]])], "[cable]\n2 = 0.1\n8 = 1\n")
}

#[test]
fn a_candidate_is_opened_only_if_it_pays_for_its_price_and_its_trunk() {
    let flags = "--hub-cost-column price --max-outage 0";
    // Without a new hub, four loops of 2 fibres go all round the block.
    let ran = designed(&block("9000,", "9000,"), flags);
    assert_eq!(json!([ran["hubs_opened"], ran["cost"]]), json!([[], (24.0 * 1.4 * UNIT).round() as i64]));
    // With trunks of their own, the two need only the street between them, and cheap cables.
    let desk = block("100,yes", "200,yes");
    let ran = designed(&desk, flags);
    assert_eq!(
        json!([ran["hubs_opened"], ran["cost"]]),
        json!([["N", "F"], (2.0 * UNIT * 1.4 + 300.0).round() as i64])
    );
    assert!(
        ran["quantities"]["items"]
            .as_array()
            .unwrap()
            .iter()
            .any(|item| item["item"] == "new hub F" && item["cost"] == 200.0)
    );
    desk.refuses(
        "check o--hub-cost-columnprice--max-outage0 --max-new-hubs 1",
        1,
        &["opens 2 of the candidate hubs (N, F); the limit is 1"],
    );
    assert_eq!(designed(&desk, &format!("{flags} --max-new-hubs 1"))["hubs_opened"].as_array().unwrap().len(), 1);
    desk.write("s.csv", desk.read("s.csv").replace("yes", "no"));
    desk.refuses("check o--hub-cost-columnprice--max-outage0", 1, &["the new hub N has no trunk"]);
}

#[test]
fn a_trunk_goes_both_ways_and_its_hub_falls_with_the_one_that_feeds_it() {
    // No fibre may be long enough to come from H, so F must be opened, and its trunk goes all round the block.
    let desk = block("9000,", "10,");
    let ran = designed(&desk, "--hub-cost-column price --max-outage 3 --max-reach 300 --accept t0:60m --accept t3:60m");
    assert_eq!(json!([ran["hubs_opened"], ran["quantities"]["worst_hub_loss"]]), json!([["F"], 4]));
    assert!((ran["quantities"]["street_metres"].as_f64().unwrap() - 24.0 * UNIT).abs() < 0.1);
    let mut layer: Value = serde_json::from_str(
        &desk.read("o--hub-cost-columnprice--max-outage3--max-reach300--acceptt0:60m--acceptt3:60m/s.geojson"),
    )
    .unwrap();
    let is_trunk = |cable: &&mut Value| cable["properties"]["sites"] == json!(["H", "F"]);
    let trunk = layer["features"].as_array_mut().unwrap().iter_mut().find(is_trunk).unwrap();
    trunk["geometry"]["coordinates"] = json!([[0.0, 0.001], [0.0, 0.002], [0.01, 0.002], [0.0, 0.002], [0.0, 0.001]]);
    desk.write("one-way.geojson", layer.to_string());
    desk.refuses(&format!("check {RUN} one-way.geojson"), 1, &["disconnects 4 towers"]);
}

#[test]
fn a_price_beside_a_tower_is_refused() {
    let desk = block("1,", "1,");
    desk.write("s.csv", desk.read("s.csv").replace("N,hub", "N,tower"));
    desk.refuses(&format!("design {RUN} --hub-cost-column price"), 2, &["site 'N'", "is no hub"]);
}

//! Small networks whose figures are worked by hand.

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{AUDIT, Place, assert_near, desk, in_metres, items, layer, number};

const CORNERS: [(&str, Place); 4] =
    [("H", [0.0, 0.0]), ("a", [400.0, 0.0]), ("b", [400.0, 300.0]), ("c", [0.0, 300.0])];
const THREE_SIDES: [Place; 4] = [[0.0, 0.0], [400.0, 0.0], [400.0, 300.0], [0.0, 300.0]];

fn worst(desk: &Desk, flags: &str) -> [f64; 2] {
    let found = desk.json(&format!("{AUDIT} {flags}"));
    [number(&found["worst_dig"]), number(&found["worst_hub_loss"])]
}

/// The hub's premises end at 10 m, and a dig reaches 5 m, so digs count from 5 m after the hub to 5 m past a tower.
#[test]
fn a_chain_loses_all_beyond_a_dig() {
    let found = desk(&CORNERS, &[THREE_SIDES]).json(AUDIT);
    assert_eq!(json!([found["worst_dig"], found["worst_hub_loss"], found["worst_hub"]]), json!([3, 3, "H"]));
    assert_eq!(items(&found["digs"]).iter().map(|dig| number(&dig["towers_cut"])).collect::<Vec<_>>(), [3.0, 2.0, 1.0]);
    for (site, minutes) in [(1, 400.0), (2, 700.0), (3, 1095.0)] {
        assert_near(&found["sites"][site]["downtime_minutes"], minutes);
    }
    assert_near(&found["downtime"]["mean_minutes"], 2195.0 / 3.0);
    assert_eq!(found["downtime"]["worst_site"], "c");
    assert_near(&found["route_metres"], 1100.0);
}

#[test]
fn a_design_has_the_downtime_of_its_lines() {
    let desk = desk(&CORNERS, &[THREE_SIDES]);
    let ran = desk.json("design s.csv --streets c.geojson --prices p.toml --iterations 500 --threads 1 --out o");
    let own = &ran["instances"][0]["quantities"]["downtime"];
    assert_near(&own["worst_minutes"], 1095.0);
    assert_near(&own["mean_minutes"], 2195.0 / 3.0);
    for design in ["o/s.geojson", "o/s.gpkg"] {
        let found = desk.json(&format!("audit s.csv --cables {design} --prices p.toml"));
        assert_near(&found["downtime"]["mean_minutes"], 2195.0 / 3.0);
        assert_eq!(json!([found["downtime"]["worst_site"], found["warnings"]]), json!([own["worst_site"], []]));
    }
}

#[test]
fn a_ring_loses_only_the_tower_at_which_one_digs() {
    let found = desk(&CORNERS, &[&THREE_SIDES[..], &[[0.0, 300.0], [0.0, 0.0]]]).json(AUDIT);
    assert_eq!(found["worst_dig"], 1);
    assert_near(&found["downtime"]["worst_minutes"], 10.0);
}

#[test]
fn two_sides_within_the_separation_break_together() {
    let sites = [("H", [0.0, 0.0]), ("a", [300.0, 100.0]), ("b", [300.0, -100.0])];
    let side = |y: f64| [[0.0, 0.0], [5.0, 0.04 * y], [200.0, 0.04 * y], [300.0, y], [400.0, 0.0]];
    let desk = desk(&sites, &[side(100.0), side(-100.0)]);
    assert_eq!([worst(&desk, "--separation 7m")[0], worst(&desk, "--separation 9m")[0]], [1.0, 2.0]);
}

#[test]
fn lines_join_at_a_tee_and_across_a_near_miss_but_not_where_they_cross() {
    let sites = [("H", [0.0, 0.0]), ("a", [400.0, 0.0]), ("b", [200.0, 300.0])];
    let with_end = |y: f64| desk(&sites, &[[[0.0, 0.0], [400.0, 0.0]], [[200.0, 300.0], [200.0, y]]]);
    for y in [0.0, 0.8, -0.8] {
        let found = with_end(y).json(AUDIT);
        assert_eq!(json!([found["towers_served"], found["unjoined_lines"]]), json!([2, []]), "{y}");
    }
    assert_eq!(with_end(-50.0).json(AUDIT)["towers_served"], 1);
    let desk = with_end(3.0);
    let found = desk.json(AUDIT);
    assert_eq!(found["unreached_sites"][0]["status"], "no-way-to-hub");
    assert_eq!(
        json!([found["unjoined_lines"][0]["feature"], found["unjoined_lines"][0]["gap_metres"]]),
        json!([2, 3.0])
    );
    assert!((in_metres(&found["unjoined_lines"][0]["position"])[1] - 3.0).abs() < 0.02);
    desk.refuses(
        AUDIT,
        0,
        &["b at 0.001799,0.002698: its line leads to no hub", "feature 2 at", "3.0 m from the network"],
    );
    assert_eq!(desk.json(&format!("{AUDIT} --snap 4m"))["towers_served"], 2);
}

#[test]
fn a_tee_is_a_joint_even_where_it_closes_a_small_ring_or_two_lines_end_there() {
    let sites = [("H", [0.0, 0.0]), ("a", [400.0, 0.0]), ("b", [200.0, 300.0])];
    let main = [[0.0, 0.0], [100.0, 0.0], [400.0, 0.0]];
    let bypass = [[100.0, 0.0], [110.0, 12.0], [120.0, 0.0]];
    let spurs = [[[200.0, 0.5], [150.0, 150.0], [200.0, 300.0]], [[200.0, 0.5], [250.0, 150.0], [200.0, 300.0]]];
    let found = desk(&sites, &[main, bypass, spurs[0], spurs[1]]).json(AUDIT);
    assert_eq!(json!([found["towers_served"], found["open_ends"]]), json!([2, []]));
}

#[test]
fn a_site_takes_a_drop_to_a_line_that_is_near_and_is_listed_otherwise() {
    let sites = [("H", [0.0, 0.0]), ("a", [200.0, 30.0]), ("far", [300.0, 250.0]), ("H2", [900.0, 0.0])];
    let desk = desk(&sites, &[[[0.0, 0.0], [400.0, 0.0]]]);
    let found = desk.json(AUDIT);
    assert_near(&found["sites"][1]["exposed_metres"], 200.0 + 30.0);
    let unreached: Vec<Value> =
        items(&found["unreached_sites"]).iter().map(|site| json!([site["id"], site["gap_metres"]])).collect();
    assert_eq!(unreached, [json!(["far", 250.0]), json!(["H2", 500.0])]);
    assert_eq!(items(&found["open_ends"]).len(), 1);
    assert_eq!(desk.json(&format!("{AUDIT} --max-join 300m"))["towers_served"], 2);
}

#[test]
fn cables_that_end_at_the_walls_of_a_site_meet_in_it() {
    let cables: [&[Place]; 2] =
        [&[[4.0, 0.0], [400.0, 0.0], [400.0, 297.0]], &[[394.0, 300.0], [0.0, 300.0], [0.0, 6.0]]];
    let found = desk(&CORNERS, &cables).json(AUDIT);
    assert_eq!(json!([found["worst_dig"], found["open_ends"]]), json!([1, []]));
}

#[test]
fn no_way_leads_through_a_hub_that_is_lost() {
    let sites =
        [("H1", [0.0, 0.0]), ("a", [100.0, 0.0]), ("H2", [200.0, 0.0]), ("b", [300.0, 0.0]), ("c", [400.0, 0.0])];
    let found = desk(&sites, &[[[0.0, 0.0], [400.0, 0.0]]]).json(AUDIT);
    let losses =
        json!([{ "hub": "H2", "towers_cut": 2, "towers": ["b", "c"] }, { "hub": "H1", "towers_cut": 0, "towers": [] }]);
    assert_eq!(found["hub_losses"], losses);
}

/// The fourth side leaves each tower 10 m. A way across the middle is as long, and saves less.
#[test]
fn the_first_fix_closes_the_ring() {
    let desk = desk(&CORNERS, &[THREE_SIDES]);
    let streets: [&[Place]; 3] = [&THREE_SIDES, &[[0.0, 300.0], [0.0, 0.0]], &[[200.0, 0.0], [200.0, 300.0]]];
    desk.write("st.geojson", layer(&streets));
    let found = desk.json(&format!("{AUDIT} --streets st.geojson"));
    let [fix] = items(&found["fixes"]) else { panic!("{}", found["fixes"]) };
    assert_eq!(json!([found["worst_dig"], fix["worst_dig"], fix["towers_helped"]]), json!([3, 1, 3]));
    assert_near(&fix["cost"], 300.0);
    assert_near(&fix["minutes_saved"], 2195.0 - 30.0);
    assert_near(&found["sites"][3]["downtime_minutes_fixed"], 10.0);
    assert_eq!(desk.json(&format!("{AUDIT} --streets st.geojson --fixes 0"))["fixes"], json!([]));
    desk.refuses(&format!("{AUDIT} --fixes 3"), 2, &["--fixes needs --streets"]);
}

#[test]
fn a_hub_with_one_lead_in_gets_a_second() {
    let sites = [("H", [30.0, 35.0]), CORNERS[1], CORNERS[2], CORNERS[3]];
    let block = [&THREE_SIDES[..], &[[0.0, 0.0]]].concat();
    let desk = desk(&sites, &[&block[..], &[[30.0, 35.0], [0.0, 35.0]]]);
    desk.write("st.geojson", layer(&[block]));
    let found = desk.json(&format!("{AUDIT} --streets st.geojson"));
    assert_eq!(json!([found["worst_dig"], found["fixes"][0]["worst_dig"]]), json!([3, 1]));
    assert_near(&found["fixes"][0]["metres"], 35.0);
}

#[test]
fn a_fix_may_lead_to_a_hub_that_has_no_line() {
    let desk = desk(&[CORNERS[0], CORNERS[1], ("H2", [700.0, 20.0])], &[[[0.0, 0.0], [400.0, 0.0]]]);
    desk.write("st.geojson", layer(&[[[0.0, 0.0], [900.0, 0.0]]]));
    let found = desk.json(&format!("{AUDIT} --streets st.geojson"));
    assert_eq!(json!([found["worst_hub_loss"], found["fixes"][0]["worst_hub_loss"]]), json!([1, 0]));
    assert_near(&found["fixes"][0]["metres"], 320.0);
}

#[test]
fn a_fix_keeps_off_a_forbidden_street_and_pays_for_a_new_crossing() {
    let desk = desk(&CORNERS, &[THREE_SIDES]);
    desk.write("st.geojson", layer(&[&THREE_SIDES[..], &[[0.0, 300.0], [0.0, 0.0]]]));
    let forbidden = format!("{AUDIT} --streets st.geojson --forbid 0,0.0013");
    assert_eq!(desk.json(&forbidden)["fixes"], json!([]));
    let ran = desk.command(&forbidden).args(["--json", "--crossing", "0.001,0 0.001,0.0027:5000"]).output().unwrap();
    assert_near(&serde_json::from_slice::<Value>(&ran.stdout).unwrap()["fixes"][0]["cost"], 5000.0);
}

#[test]
fn a_pavement_beside_the_cable_is_no_fix() {
    let desk = desk(&CORNERS[..2], &[[[0.0, 0.0], [400.0, 0.0]]]);
    desk.write("st.geojson", layer(&[[[0.0, 0.0], [400.0, 0.0]], [[0.0, 4.0], [400.0, 4.0]]]));
    desk.refuses(&format!("{AUDIT} --streets st.geojson"), 0, &["no new stretch"]);
}

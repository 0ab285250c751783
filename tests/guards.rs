//! The headline searches, at a fixed amount of work, must not get worse. Each figure is what the search reaches at seed
//! 0 on two threads. A change that raises one needs the full benchmark of `docs/performance.md` to justify it.

#[expect(dead_code, reason = "other tests use the rest")]
mod support;

use support::Desk;

/// A metre of trench costs as much as 30 to 50 m of the smaller cables.
const CABLE_PRICED: &str = "[trench]\n\"highway=primary\" = 90\ndefault = 59\ndrop = 30\n\
                            [cable]\n12 = 1.2\n48 = 2.0\n144 = 4.1\n288 = 7.0\n432 = 10.0\n";

#[track_caller]
fn assert_reaches(desk: &Desk, problem: &str, iterations: u64, figure: i64) {
    let run = desk.json(&format!("design {problem} --iterations {iterations} --threads 2 --seed 0"));
    let cost = run["total"].as_i64().unwrap();
    assert!(cost <= figure, "{problem}: the cost has risen from {figure} to {cost}");
}

#[test]
fn a_generated_town_with_cable_priced() {
    let desk = Desk::new();
    desk.json("generate --towers 300 --hubs 4 --seed 11 --out town.csv --streets streets.geojson");
    desk.write("prices.toml", CABLE_PRICED);
    let town = "town.csv --streets streets.geojson --prices prices.toml --max-outage 5";
    assert_reaches(&desk, town, 1_000_000, 7_351_939);
}

mod real_data {
    use super::{Desk, assert_reaches};

    #[test]
    #[ignore = "needs ../shared"]
    fn paris() {
        assert_reaches(&Desk::new(), "SHARED/data/kiro/paris", 2_000_000, 23_496);
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn helsinki() {
        let helsinki = "SHARED/data/geo/helsinki.csv --streets SHARED/data/geo/helsinki-streets.geojson \
                        --prices SHARED/data/prices/metres.toml --max-outage 5";
        assert_reaches(&Desk::new(), helsinki, 2_000_000, 31_379);
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn a_pace_graph() {
        assert_reaches(&Desk::new(), "SHARED/data/steiner/pace-133.gr", 2_000_000, 201_794_306);
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn a_large_routing_file() {
        assert_reaches(&Desk::new(), "SHARED/data/demands/Leuven1.vrp", 2_000_000, 194_153);
    }
}

//! What a planner asks beyond the rules: the search honours it, `check` enforces it, and bounds stay valid.

use ringwright::fibre::{self, RuleSet};
use serde_json::Value;

use crate::library::{as_text, changed, check, options, solve, with_rules};
use crate::support::Desk;
use crate::{CABLE_TOWN, QUICK, drawn_metres, features, town};

fn loops(desk: &Desk, file: &str) -> Vec<Value> {
    features(desk, file, "LineString").into_iter().filter(|cable| cable["properties"]["kind"] == "loop").collect()
}

#[test]
fn the_search_honours_each_constraint_at_either_scale() {
    for towers in [100, 1000] {
        let desk = town(towers, 3);
        desk.json(&format!("design {CABLE_TOWN} --out free {QUICK}"));
        let sites = features(&desk, "free/town.geojson", "Point");
        let chained = sites.iter().filter(|site| site["properties"]["served_by"] == "chain").take(8);
        let ids: Vec<&str> = chained.map(|site| site["properties"]["id"].as_str().unwrap()).collect();
        let on_loop = format!("--on-loop {}", ids.join(","));
        for (out, flags, complaint) in [
            ("a", &*on_loop, "must be on a loop"),
            ("b", "--ports 3 --ports hub-0=0", "ports, but has"),
            ("c", "--max-loop-length 5km", "the limit is 5000"),
        ] {
            desk.refuses(&format!("check {CABLE_TOWN} free/town.txt {flags}"), 1, &[complaint]);
            desk.json(&format!("design {CABLE_TOWN} --out {out} {flags} {QUICK}"));
        }
        let sites = features(&desk, "a/town.geojson", "Point");
        let mut named =
            sites.iter().map(|site| &site["properties"]).filter(|site| ids.iter().any(|id| site["id"] == *id));
        assert!(named.all(|site| site["served_by"] == "loop"));
        assert!(loops(&desk, "b/town.geojson").len() <= 2);
        assert!(loops(&desk, "c/town.geojson").iter().all(|ring| drawn_metres(ring) < 5016.0));
    }
}

#[test]
fn new_sites_are_planned_round_locked_cables() {
    for towers in [70, 900] {
        let desk = town(towers, 3);
        let total = desk.json(&format!("design {CABLE_TOWN} --out old --iterations 0"))["total"].clone();
        assert_eq!(desk.json(&format!("design {CABLE_TOWN} --out same --lock old/town.txt {QUICK}"))["total"], total);
        desk.write("town.csv", desk.read("town.csv") + "new-1,tower,3.001,47.001\nnew-2,tower,3.002,47.001\n");
        desk.json(&format!("design {CABLE_TOWN} --out all --lock old/town.gpkg {QUICK}"));
        let cables = |file| {
            features(&desk, file, "LineString")
                .iter()
                .map(|cable| cable["properties"]["sites"].clone())
                .collect::<Vec<_>>()
        };
        let (old, all) = (cables("old/town.geojson"), cables("all/town.geojson"));
        assert!(old.iter().all(|cable| all.contains(cable)));

        desk.write(
            "marked.geojson",
            desk.read("old/town.geojson").replacen(r#""locked":false"#, r#""locked":true"#, 2),
        );
        desk.json(&format!("design {CABLE_TOWN} --out some --lock marked.geojson {QUICK}"));
        let some = cables("some/town.geojson");
        assert!(old[..2].iter().all(|cable| some.contains(cable)) && !old.iter().all(|cable| some.contains(cable)));
        desk.refuses(
            &format!("check {CABLE_TOWN} some/town.txt --lock old/town.geojson"),
            1,
            &["is changed or missing"],
        );
    }
}

#[test]
fn constraints_that_cannot_be_met_name_their_sites() {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,lon,lat,on_loop,ports\nH,hub,0,0,,2\nnear,tower,0.001,0,no,\nfar,tower,0.1,0,YES,\n");
    desk.refuses("design s.csv --max-loop-length 5000", 1, &["reaches far"]);
    desk.refuses("design s.csv --ports H=1", 1, &["loops of H"]);
    desk.refuses("design s.csv --on-loop near --max-loop 1", 1, &["loops of H"]);
    desk.write("lock.txt", "b 0 1\nc 1 2\n");
    desk.refuses("design s.csv --lock lock.txt", 1, &["tower far is on a chain"]);
    desk.refuses("design s.csv --on-loop nowhere", 2, &["'nowhere'"]);
}

#[test]
fn a_bound_on_a_map_is_confirmed_at_any_size() {
    for (towers, flags) in [(20, "--max-loop-length 3000"), (2100, "--ports 40")] {
        let desk = town(towers, 2);
        let proof = desk.json(&format!("prove {CABLE_TOWN} --out o {flags} --iterations 100000"));
        let verdict =
            desk.json(&format!("check {CABLE_TOWN} o/town.geojson --certificate o/town.certificate.json {flags}"));
        assert_eq!(verdict["lower_bound"], proof["lower_bound"]);
        assert!((1..=proof["cost"].as_i64().unwrap()).contains(&proof["lower_bound"].as_i64().unwrap()));
    }
}

/// An invalid design of our own would end a run with an internal fault.
#[test]
fn random_mixtures_of_constraints_give_a_valid_design_or_a_refusal() {
    let (mut rng, mut solved) = (fastrand::Rng::with_seed(1), 0);
    for case in 0..120 {
        let (towers, hubs) = (if case % 8 == 0 { 850 } else { rng.u32(1..60) }, rng.u32(1..5));
        let mut city = fibre::generate_map(towers as usize, hubs as usize, case).unwrap();
        city = with_rules(&city, |rules| rules.set = if rng.bool() { RuleSet::Strict } else { RuleSet::Contest2018 });
        city = with_rules(&city, |rules| (rules.max_loop, rules.max_chain) = (rng.usize(1..31), rng.usize(0..6)));
        let mut locks = String::new();
        let line = |kind: char, first: fibre::Site, towers: &[fibre::Site]| {
            format!("{kind} {first}{}\n", String::from_iter(towers.iter().map(|tower| format!(" {tower}"))))
        };
        for ring in solve(&city, &options(0, 0)).unwrap().design.loops.into_iter().filter(|_| case % 3 == 0) {
            if rng.bool() && !ring.towers.is_empty() {
                locks += &line('b', ring.hub, &ring.towers);
            }
            locks.extend(
                ring.chains.iter().filter(|_| rng.u8(..4) == 0).map(|chain| line('c', chain.anchor, &chain.towers)),
            );
        }
        let id = |site: u32| city.id(fibre::Site(site));
        let city = changed(&city, |scenario| {
            scenario.lock = (!locks.is_empty()).then(|| as_text(locks));
            scenario.on_loop = (0..rng.u32(..4)).map(|_| id(hubs + rng.u32(..towers))).collect();
            if rng.bool() {
                scenario.ports.push((Some(id(rng.u32(..hubs))), rng.usize(..12)));
            }
            scenario.max_loop_length = rng.bool().then(|| rng.i64(2000..30_000) as f64);
        });
        match solve(&city, &options(15_000, 0)) {
            Ok(outcome) => solved += usize::from(check(&city, &outcome.design.to_string()).valid),
            Err(error) => assert!(matches!(error, ringwright::Error::NoDesign { .. }), "case {case}: {error}"),
        }
    }
    assert!(solved > 70, "{solved}");
}

//! The phases of a rollout, against the judge and against brute force; and the files of a design that chooses.

#[path = "support/mod.rs"]
#[allow(dead_code, reason = "each test program uses a part")]
mod support;

use std::collections::BTreeSet;

use ringwright::fibre::{self, Design, Instance, Outcome, Positions, Scenario, Site, Verdict};
use ringwright::{Budget, Source};
use serde_json::{Value, json};
use support::Desk;

/// With one size of cable, a phase costs just what the judge says of it alone.
const ONE_SIZE: &str = "version = 2\nfibres_per_tower = 2\n[trench]\ndefault = 40\ndrop = 20\n[cable]\n432 = 3\n\
    [equipment]\nclosure = 300\nsplice = 7\nport = 150\nslack = 15\n";
const TOWN: &str = "town.csv --streets streets.geojson --prices prices.toml --iterations 2000 --threads 1";

/// A generated town with the columns `worth`, in which every seventh tower is blank, and `opening`, in which the first
/// two hubs are.
fn town(towers: usize, hubs: usize, seed: usize) -> Desk {
    let desk = Desk::new();
    desk.json(&format!(
        "generate --towers {towers} --hubs {hubs} --seed {seed} --out town.csv --streets streets.geojson"
    ));
    let mut text = String::from("id,type,lon,lat,worth,opening\n");
    for (site, row) in desk.read("town.csv").lines().skip(1).enumerate() {
        let row = row.split(',').take(4).collect::<Vec<_>>().join(",");
        text += &match site {
            0 | 1 if site < hubs => format!("{row},,\n"),
            _ if site < hubs => format!("{row},,{}\n", 1000 * site),
            _ if site % 7 == 0 => format!("{row},,\n"),
            _ => format!("{row},{},\n", 9000 * (1 + (site * 5 + seed) % 11)),
        };
    }
    desk.write("town.csv", text);
    desk.write("prices.toml", ONE_SIZE);
    desk
}

fn instance(desk: &Desk, keys: &str) -> Instance {
    let text = format!("sites = 'town.csv'\nstreets = 'streets.geojson'\nprices = 'prices.toml'\nthreads = 1\n{keys}");
    let mut scenario = Scenario::read(desk.write("run.toml", text)).unwrap();
    scenario.out = None;
    Instance::read(&scenario).unwrap()
}

fn solve(instance: &Instance) -> Outcome {
    fibre::design(std::slice::from_ref(instance), &Budget::iterations(2000), |_| {}).unwrap().outcomes.remove(0)
}

/// The lines of a design with only some of its sites. A loop that loses any also loses its idle dead ends.
fn layer(instance: &Instance, design: &Design, has: impl Fn(Site) -> bool) -> String {
    let Positions::Globe(positions) = instance.positions() else { panic!("it is a map") };
    let mut features = Vec::new();
    let mut add = |kind: &str, first: Site, towers: &[Site], end: Option<Site>, whole: Vec<[f64; 2]>| {
        let sites: Vec<Site> = [first].into_iter().chain(towers.iter().copied().filter(|&site| has(site))).collect();
        let mut line = Vec::<[f64; 2]>::new();
        let is_idle = |tip| sites.len() <= towers.len() && sites.iter().all(|site| positions[site.index()] != tip);
        for point in whole {
            match line[..] {
                [.., back, tip] if back == point && is_idle(tip) => {
                    line.pop();
                }
                _ => line.push(point),
            }
        }
        if sites.len() > 1 {
            let ids: Vec<String> = sites.iter().map(|&site| instance.id(site)).collect();
            let properties = json!({ "kind": kind, "sites": ids, "end_hub": end.map(|hub| instance.id(hub)) });
            let geometry = json!({ "type": "LineString", "coordinates": line });
            features.push(json!({ "type": "Feature", "properties": properties, "geometry": geometry }));
        }
    };
    for (place, ring) in design.loops.iter().enumerate() {
        add("loop", ring.hub, &ring.towers, ring.end_hub, design.line(place, None).unwrap_or_default());
        for (number, chain) in ring.chains.iter().enumerate() {
            add("chain", chain.anchor, &chain.towers, None, design.line(place, Some(number)).unwrap());
        }
    }
    json!({ "type": "FeatureCollection", "features": features }).to_string()
}

#[track_caller]
fn judged(instance: &Instance, layer: &str) -> Verdict {
    let verdict = fibre::check(instance, Source::bytes("phase.geojson", layer.to_string())).unwrap();
    assert!(verdict.valid, "{:?}", verdict.violations);
    verdict
}

/// Judges each phase by its lines, with the one before it locked.
#[track_caller]
fn assert_phases_hold(desk: &Desk, outcome: &Outcome, limits: &str) {
    let (phases, mut lock, mut spent) = (outcome.assessment.rollout.as_ref().unwrap(), "", 0);
    for phase in phases {
        let drawn = layer(&outcome.instance, &outcome.phase(phase.phase).unwrap(), |_| true);
        let alone = judged(&instance(desk, &format!("{limits}\nbudget = 1000000000\n{lock}")), &drawn).assessment;
        assert!((alone.cost.unwrap() - phase.cost).abs() <= 1, "{limits}: {:?} for {phase:?}", alone.cost);
        assert_eq!(alone.value_served, Some(phase.sites as f64));
        assert_eq!(alone.quantities.unwrap().protection.unwrap().worst_dig, phase.worst_dig);
        assert!(phase.added >= 0 && !phase.towers.is_empty() && spent + phase.added == phase.cost);
        desk.write("built.geojson", drawn);
        (lock, spent) = ("lock = 'built.geojson'", phase.cost);
    }
    assert_eq!((spent, outcome.phase(phases.len())), (outcome.cost, Some(outcome.design.clone())));
}

#[test]
fn each_phase_is_valid_alone_and_builds_on_the_last() {
    let limits = [
        "max_outage = 5",
        "max_outage = 1",
        "max_outage = 'none'",
        "max_outage = 4\nmax_loop = 4\nsurvive_hub_loss = true",
    ];
    let mut chains = 0;
    for (seed, limits) in (1..=8).zip(limits.into_iter().cycle()) {
        let desk = town(36, 2, seed);
        let outcome = solve(&instance(&desk, &format!("{limits}\nrollout = 6")));
        assert_phases_hold(&desk, &outcome, limits);
        assert_eq!(outcome.assessment.rollout.unwrap().len(), 6);
        chains += outcome.assessment.chains;
    }
    assert!(chains > 0);
}

#[test]
fn a_new_hub_and_its_trunk_come_with_its_first_loop() {
    let (desk, limits) =
        (town(40, 5, 2), "max_outage = 5\nmax_loop = 6\nloops_per_hub = 3\nhub_cost_column = 'opening'");
    let limits = format!("{limits}\nmax_chain = 0");
    let outcome = solve(&instance(&desk, &format!("{limits}\nrollout = 8")));
    assert!(outcome.design.loops.iter().any(|ring| ring.is_trunk(&outcome.instance)));
    assert_phases_hold(&desk, &outcome, &limits);
    for number in 1..8 {
        let loops = outcome.phase(number).unwrap().loops;
        let (trunks, loops): (Vec<_>, Vec<_>) = loops.iter().partition(|ring| ring.is_trunk(&outcome.instance));
        let feeds = |hub: Site| loops.iter().any(|ring| [ring.hub, ring.last_hub()].contains(&hub));
        assert!(trunks.iter().all(|trunk| feeds(trunk.towers[0])));
    }
}

#[test]
fn what_is_built_comes_first_and_then_what_must_be_served() {
    let desk = town(30, 2, 4);
    let first = solve(&instance(&desk, "max_outage = 5\nmax_chain = 0\nrollout = 3"));
    desk.write("first.geojson", layer(&first.instance, &first.phase(1).unwrap(), |_| true));
    let keys = "max_outage = 5\nmax_chain = 0\nrollout = 4\nlock = 'first.geojson'\nvalue_column = 'worth'";
    let outcome = solve(&instance(&desk, keys));
    let (built, phases) = (&first.assessment.rollout.unwrap()[0].towers, outcome.assessment.rollout.as_ref().unwrap());
    assert!(built.iter().all(|tower| phases[0].towers.contains(tower)));
    let order = phases.iter().flat_map(|phase| &phase.towers);
    assert!(order.map(|tower| (!built.contains(tower), !built.contains(tower) && tower.index() % 7 > 0)).is_sorted());
    assert_eq!(phases.last().map(|last| last.value), outcome.assessment.value_served);
    assert_phases_hold(&desk, &outcome, "max_outage = 5\nmax_chain = 0");
}

/// The best order serves its towers after the least money in sum. The judge prices every set of them.
#[test]
fn the_order_meets_brute_force_on_tiny_maps() {
    const TOWERS: usize = 6;
    let mut excesses = Vec::new();
    for seed in 1..=12 {
        let desk = town(TOWERS, 1 + seed % 2, seed);
        let limits =
            format!("max_outage = {}\nmax_loop = {}\nmax_chain = 0", [2, 6, 3][seed % 3], [2, 3, 6, 4][seed % 4]);
        let outcome = solve(&instance(&desk, &format!("{limits}\nrollout = {TOWERS}")));
        let (judge, phases) =
            (instance(&desk, &format!("{limits}\nbudget = 1000000000")), outcome.assessment.rollout.unwrap());
        let towers: Vec<Site> = judge.towers().collect();
        let mut least = vec![0; 1 << TOWERS];
        for set in 1..least.len() {
            let members = || (0..TOWERS).filter(move |tower| set >> tower & 1 == 1);
            let drawn = layer(&judge, &outcome.design, |site| members().any(|tower| towers[tower] == site));
            let before = members().map(|last| least[set ^ 1 << last]).min().unwrap();
            least[set] = before + judged(&judge, &drawn).assessment.cost.unwrap();
        }
        let ours: i64 = phases.iter().map(|phase| phase.cost).sum();
        excesses.push(ours as f64 / least[least.len() - 1] as f64 - 1.0);
    }
    // It is a heuristic, and the designs change with the search.
    assert!(excesses.iter().all(|excess| (-1e-4..0.03).contains(excess)), "{excesses:?}");
    assert!(excesses.iter().filter(|&&excess| excess < 1e-4).count() >= 10, "{excesses:?}");
}

fn rows(desk: &Desk, file: &str) -> Vec<Vec<String>> {
    desk.read(file).lines().skip(1).map(|row| row.split(',').map(String::from).collect()).collect()
}

#[test]
fn the_files_agree_on_the_order() {
    let desk = town(40, 2, 5);
    let flags = "town.csv --streets streets.geojson --max-outage 5 --iterations 2000 --threads 1 --out o";
    let run = desk.json(&format!("design {flags} --rollout"))["instances"][0].clone();
    let (phases, order) = (run["rollout"].as_array().unwrap(), rows(&desk, "o/town.rollout.csv"));
    let number = |cell: &String| cell.parse::<i64>().unwrap();
    assert_eq!((phases.len(), order.len()), (10, 40));
    assert!(order.iter().all(|row| number(&row[4]) >= 0));
    assert_eq!(order.iter().map(|row| number(&row[4])).sum::<i64>(), run["cost"]);
    let layer: Value = serde_json::from_str(&desk.read("o/town.geojson")).unwrap();
    let features = layer["features"].as_array().unwrap().iter().map(|feature| &feature["properties"]);
    for phase in phases {
        let listed = order.iter().filter(|row| number(&row[2]) == phase["phase"]);
        assert_eq!(listed.clone().map(|row| number(&row[4])).sum::<i64>(), phase["added"]);
        let drawn = features.clone().filter(|site| site["type"] == "tower" && site["phase"] == phase["phase"]);
        let drawn: BTreeSet<&str> = drawn.filter_map(|site| site["id"].as_str()).collect();
        assert_eq!(drawn, listed.map(|row| &*row[0]).collect());
    }
    assert!(phases[5]["cost"].as_i64().unwrap() * 10 <= run["cost"].as_i64().unwrap() * 6);
    assert_eq!(desk.json("check o")["valid"], true);

    assert!(desk.json(&format!("design {flags}"))["instances"][0].get("rollout").is_none());
    assert!(!desk.path("o/town.rollout.csv").exists());
}

#[test]
fn a_design_that_serves_nobody_has_all_its_files() {
    let desk = town(8, 1, 1);
    let run = desk.json(&format!("design {TOWN} --budget 1 --rollout --out none"))["instances"][0].clone();
    assert_eq!((&run["cost"], &run["rollout"]), (&json!(0), &json!([])));
    assert!(rows(&desk, "none/town.rollout.csv").is_empty() && rows(&desk, "none/town.splices.csv").is_empty());
    assert!(desk.read("none/town.materials.csv").contains("unserved,,,,8,"));
    assert!(desk.read("none/town.kml").contains("Unserved towers"));

    let cost = desk.json(&format!("design {TOWN} --out all"))["total"].as_f64().unwrap();
    let changes = desk.json("compare all none")["changes"].as_array().unwrap().clone();
    assert_eq!(
        changes.iter().filter(|change| change["what"].as_str().unwrap().contains("no longer served")).count(),
        8
    );
    assert_eq!(changes.iter().filter_map(|change| change["cost"].as_f64()).sum::<f64>(), -cost);
}

#[test]
fn a_trunk_is_no_loop_in_the_pack_or_in_a_comparison() {
    let desk = town(40, 5, 2);
    let flags = format!("{TOWN} --max-outage 5 --max-chain 0 --hub-cost-column opening");
    let run = desk.json(&format!("design {flags} --max-loop 6 --loops-per-hub 3 --out new"))["instances"][0].clone();
    let opened = run["hubs_opened"].as_array().unwrap().len();
    let materials = rows(&desk, "new/town.materials.csv");
    let count = |item: &str| materials.iter().filter(|row| row[0] == item).count();
    assert_eq!((count("trunk cable"), count("hub ports")), (opened, opened + 2));
    assert_eq!(run["loops"], count("loop cable"));
    let splices = rows(&desk, "new/town.splices.csv");
    for hub in run["hubs_opened"].as_array().unwrap() {
        assert!(splices.iter().any(|row| *hub == row[0] && *hub == row[11]), "{hub}");
    }

    assert_eq!(desk.json("compare new new")["changes"], json!([]));
    desk.json(&format!("design {flags} --max-new-hubs 0 --out old"));
    let comparison = desk.json("compare old new");
    let changes = comparison["changes"].as_array().unwrap();
    let saying = |words: &str| changes.iter().filter(|change| change["what"].as_str().unwrap().contains(words)).count();
    assert_eq!((saying("A new trunk"), saying("has come into use"), saying("was a tower")), (opened, opened, 0));
    assert_eq!(
        changes.iter().filter_map(|change| change["cost"].as_f64()).sum::<f64>(),
        comparison["difference"]["cost"]
    );
    assert_eq!((&comparison["b"]["loops"], &comparison["b"]["towers"]), (&run["loops"], &json!(40)));
}

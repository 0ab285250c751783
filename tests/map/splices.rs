//! The splice schedule, followed as a splicer would follow it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::Desk;
use crate::{TOWN, add_demands, features, town};

const SHORT: &str = "--iterations 500 --threads 1";
const BOOK: &str =
    "[trench]\ndefault = 9\n[equipment]\nsplice = 1\nport = 1\n[optics]\nfibre = 0\nsplice = 1\nconnector = 0\n";

/// A fibre's end at a site: its cable, whether it comes from the cable's start, and its number.
type End = (String, String, bool, usize);

struct Network {
    /// The sites of each cable, with a loop's hub at each end.
    stops: BTreeMap<String, Vec<String>>,
    /// Each end, with what it joins and that one's number, and whether by a splice.
    joints: BTreeMap<End, (String, usize, bool)>,
}

/// Where a fibre leads: the hub and its port, how many splices it passes, and the fibre that arrives there.
struct Arrival {
    port: (String, String),
    splices: usize,
    end: End,
}

impl Network {
    fn read(desk: &Desk, out: &str) -> Network {
        let (mut stops, mut sizes, mut joints) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for cable in features(desk, &format!("{out}/town.geojson"), "LineString") {
            let (own, name) = (&cable["properties"], cable["properties"]["cable"].as_str().unwrap().to_string());
            let mut sites: Vec<String> = serde_json::from_value(own["sites"].clone()).unwrap();
            sites.extend(own["end_hub"].as_str().map(String::from));
            sizes.insert(name.clone(), own["fibres"].as_u64().unwrap() as usize);
            stops.insert(name, sites);
        }
        for row in desk.read(&format!("{out}/town.splices.csv")).lines().skip(1) {
            let cells: Vec<&str> = row.split(',').collect();
            let [site, joint, cable, side, towards, tube, fibre, to, _, to_fibre, fibres, _] = cells[..] else {
                panic!("{row}")
            };
            let [tube, fibre, to_fibre, fibres] = [tube, fibre, to_fibre, fibres].map(|cell| cell.parse().unwrap());
            assert!(tube == usize::div_ceil(fibre, 12) && fibre + fibres - 1 <= sizes[cable], "{row}");
            let at_start = stops[cable][0] == site || (!cable.contains("-C") && stops[cable].last().unwrap() == site);
            // At a hub, side A is the part that leaves it.
            let from_start = (side == "A") != at_start;
            let leg = if from_start { [towards, site] } else { [site, towards] };
            assert!(stops[cable].windows(2).any(|pair| pair == leg), "{row}");
            for next in 0..fibres {
                let end = (site.to_string(), cable.to_string(), from_start, fibre + next);
                assert!(joints.insert(end, (to.to_string(), to_fibre + next, joint == "splice")).is_none(), "{row}");
            }
        }
        let targets: BTreeSet<_> = joints.iter().map(|(end, (to, number, _))| (&end.0, to, number)).collect();
        assert_eq!(targets.len(), joints.len(), "something is joined twice");
        Network { stops, joints }
    }

    /// Along the cable from `end`, through every closure where the fibre is whole.
    fn follow(&self, (site, cable, from_start, fibre): &End, splices: usize) -> Arrival {
        let stops = &self.stops[cable];
        let here = stops.iter().position(|stop| stop == site).unwrap();
        let onward: Vec<&String> =
            if *from_start { stops[..here].iter().rev().collect() } else { stops[here + 1..].iter().collect() };
        for &stop in &onward {
            let end = (stop.clone(), cable.clone(), !from_start, *fibre);
            if let Some((to, _, is_splice)) = self.joints.get(&end) {
                assert!(to.starts_with("port"), "fibre {fibre} of {cable} is taken at {stop}");
                return Arrival { port: (stop.clone(), to.clone()), splices: splices + usize::from(*is_splice), end };
            }
            let is_cut = self.joints.contains_key(&(stop.clone(), cable.clone(), *from_start, *fibre));
            assert!(!is_cut, "fibre {fibre} of {cable} is cut at {stop}");
        }
        let anchor = onward.last().unwrap();
        let feeds =
            |(end, (to, number, _)): &(&End, &(String, usize, bool))| (&end.0, to, number) == (anchor, cable, fibre);
        self.follow(self.joints.iter().find(feeds).expect("the fibre is dark").0, splices + 1)
    }

    /// By the tower's pigtails, in order.
    fn arrivals(&self, tower: &str) -> Vec<Arrival> {
        let own = self.joints.iter().filter(|(end, to)| end.0 == tower && to.0 == "pigtail");
        let own: BTreeMap<usize, &End> = own.map(|(end, to)| (to.1, end)).collect();
        own.into_values().map(|end| self.follow(end, 1)).collect()
    }
}

fn assert_traceable(desk: &Desk, out: &str, ran: &Value, per_tower: usize) -> Network {
    let (network, mut ports) = (Network::read(desk, out), BTreeSet::new());
    for site in features(desk, &format!("{out}/town.geojson"), "Point") {
        let (site, id) = (&site["properties"], site["properties"]["id"].as_str().unwrap());
        if site["served_by"] == "hub" {
            continue;
        }
        let arrivals = network.arrivals(id);
        let fibres = per_tower * site["demand"].as_u64().unwrap_or(1) as usize;
        assert_eq!(arrivals.len(), fibres * if site["served_by"] == "loop" { 2 } else { 1 }, "{id}");
        if fibres == 0 {
            continue;
        }
        assert!(arrivals.iter().all(|arrival| site["loss_a_db"] == arrival.splices as f64), "{id}");
        let ways: BTreeSet<_> = arrivals.iter().map(|arrival| arrival.port.clone()).collect();
        let is_on_a_loop = !arrivals[0].end.1.contains("-C");
        assert_eq!(ways.len(), if is_on_a_loop { arrivals.len().min(2) } else { 1 }, "{id}");
        ports.extend(ways);
    }
    let items = ran["instances"][0]["quantities"]["items"].as_array().unwrap();
    let billed = |name: &str| &items.iter().find(|item| item["item"] == name).unwrap()["quantity"];
    assert_eq!(billed("splices"), network.joints.values().filter(|to| to.2).count() as f64);
    assert_eq!(billed("ports"), ports.len() as f64);
    network
}

#[test]
fn every_towers_fibres_lead_to_its_hub_both_ways_with_the_splices_of_the_bill() {
    for per_tower in [1, 2, 3, 25] {
        let desk = town(40, 2);
        desk.write("p.toml", format!("fibres_per_tower = {per_tower}\n{BOOK}"));
        let ran = desk.json(&format!("design {TOWN} --prices p.toml --out o {SHORT}"));
        assert_traceable(&desk, "o", &ran, per_tower);
        assert!(
            desk.read("o/town.splices.csv").lines().count() <= 1 + 40 * if per_tower > 24 { 5 } else { 4 * per_tower }
        );
    }
}

#[test]
fn a_chain_off_a_hub_is_spliced_there() {
    let desk = town(5, 1);
    desk.write("p.toml", BOOK);
    desk.write("d.txt", "b 0 1 2\nc 0 3 4\nc 2 5\n");
    let flags = "--prices p.toml --rules 2018 --max-outage none --lock d.txt";
    let network = assert_traceable(&desk, "o", &desk.json(&format!("design {TOWN} {flags} --out o {SHORT}")), 2);
    assert_eq!(network.arrivals("tower-4")[0].port.1, "port 3");
}

#[test]
fn a_later_phase_leaves_built_towers_their_fibres_and_ports() {
    let desk = town(50, 3);
    desk.write("p.toml", BOOK);
    let (whole, mut lock, mut built) = (desk.read("town.csv"), String::new(), BTreeMap::new());
    for (phase, rows) in [25, 38, 54].into_iter().enumerate() {
        desk.write("town.csv", whole.lines().take(rows).collect::<Vec<_>>().join("\n"));
        let out = format!("p{phase}");
        let ran = desk.json(&format!("design {TOWN} --prices p.toml --max-loop 6{lock} --out {out} {SHORT}"));
        let network = assert_traceable(&desk, &out, &ran, 2);
        for tower in (3..rows - 1).map(|number| format!("tower-{number}")) {
            let now: Vec<_> = network.arrivals(&tower).into_iter().map(|arrival| (arrival.port, arrival.end)).collect();
            assert_eq!(*built.entry(tower.clone()).or_insert(now.clone()), now, "{tower} in phase {phase}");
        }
        // With no marks, every cable is locked.
        let unmarked = desk.read(&format!("{out}/town.geojson")).replace("\"locked\":true", "\"locked\":false");
        desk.write("built.geojson", unmarked);
        lock = format!(" --lock {}", if phase == 0 { "p0/town.gpkg" } else { "built.geojson" });
    }
}

#[test]
fn each_tower_has_the_fibres_of_its_demand() {
    for per_tower in [1, 2, 9] {
        let desk = town(40, 2);
        add_demands(&desk, |site| [1, 3, 0, 7, 2][site % 5]);
        desk.write("p.toml", format!("fibres_per_tower = {per_tower}\n{BOOK}"));
        let ran = desk.json(&format!("design {TOWN} --demand-column need --prices p.toml --out o {SHORT}"));
        assert!(ran["instances"][0]["chains"].as_u64() > Some(0));
        assert_traceable(&desk, "o", &ran, per_tower);
    }
}

#[test]
fn a_built_tower_that_grows_takes_new_fibres_and_moves_no_others() {
    let desk = town(7, 1);
    desk.write("p.toml", BOOK);
    desk.write("d.txt", "b 0 1 2 3\nc 1 4 5\nc 3 6 7\n");
    let (mut lock, mut built) = ("d.txt".to_string(), BTreeMap::new());
    for (phase, grown) in [0, 1, 2].into_iter().enumerate() {
        add_demands(&desk, |site| if site == 1 || site == 4 { 1 + grown } else { 1 });
        let (out, flags) = (format!("p{phase}"), "--demand-column need --prices p.toml --max-outage none");
        let ran = desk.json(&format!("design {TOWN} {flags} --lock {lock} --out {out} {SHORT}"));
        let network = assert_traceable(&desk, &out, &ran, 2);
        for number in [1, 2, 3, 5, 6, 7] {
            let arrivals = network.arrivals(&format!("tower-{number}")).into_iter();
            let now: BTreeSet<_> = arrivals.map(|arrival| (arrival.port, arrival.end)).collect();
            assert!(built.insert(number, now.clone()).is_none_or(|before| before.is_subset(&now)), "tower {number}");
        }
        let warnings = ran["instances"][0]["warnings"].to_string();
        assert_eq!(warnings.contains("built for other demands at tower-1, tower-4;"), phase > 0, "{warnings}");
        // Two towers gain two fibres each, with two splices for each.
        assert_eq!(ran["instances"][0]["quantities"]["added_cost"], if phase == 0 { 0 } else { 8 });
        lock = format!("{out}/town.{}", ["geojson", "gpkg"][phase % 2]);
    }
}

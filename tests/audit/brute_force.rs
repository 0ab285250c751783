//! Seeded networks against a judge that tries digs a few centimetres apart, and walks the whole network for each.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::{AUDIT, Place, desk, in_metres, items, layer, number};

const STEP: f64 = 0.05;

#[derive(Clone)]
struct Drawn {
    nodes: Vec<Place>,
    edges: Vec<[usize; 2]>,
    hubs: Vec<usize>,
    towers: Vec<usize>,
}

fn apart(a: Place, b: Place) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn between(a: Place, b: Place, share: f64) -> Place {
    [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])]
}

fn gap(point: Place, [a, b]: [Place; 2]) -> f64 {
    let along = (point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1]);
    apart(point, between(a, b, (along / apart(a, b).powi(2)).clamp(0.0, 1.0)))
}

impl Drawn {
    fn ends(&self, edge: usize) -> [Place; 2] {
        self.edges[edge].map(|node| self.nodes[node])
    }

    /// The middles of an edge's steps, with their length.
    fn steps(&self, edge: usize) -> (Vec<Place>, f64) {
        let [a, b] = self.ends(edge);
        let count = (apart(a, b) / STEP).ceil();
        ((0..count as usize).map(|step| between(a, b, (step as f64 + 0.5) / count)).collect(), apart(a, b) / count)
    }

    fn lost(&self, hubs: &[usize], broken: &[usize]) -> Vec<usize> {
        let mut fed: HashSet<usize> = hubs.iter().copied().collect();
        loop {
            let known = fed.len();
            for (edge, ends) in self.edges.iter().enumerate() {
                if !broken.contains(&edge) && ends.iter().any(|end| fed.contains(end)) {
                    fed.extend(ends);
                }
            }
            if fed.len() == known {
                return self.towers.iter().copied().filter(|tower| !fed.contains(tower)).collect();
            }
        }
    }

    /// The worst dig, and per node the metres on which a dig loses it.
    fn dig_everywhere(&self, separation: f64) -> (usize, Vec<f64>) {
        let is_open =
            |&place: &Place| self.hubs.iter().all(|&hub| apart(place, self.nodes[hub]) > (2.0 * separation).max(10.0));
        let mut open = Vec::new();
        for edge in 0..self.edges.len() {
            let mut steps = self.steps(edge).0;
            steps.insert(0, self.ends(edge)[0]);
            steps.push(self.ends(edge)[1]);
            let runs = steps.chunk_by(|a, b| is_open(a) == is_open(b)).filter(|run| is_open(&run[0]) && run.len() > 1);
            open.extend(runs.map(|run| (edge, [run[0], run[run.len() - 1]])));
        }
        let (mut worst, mut exposed, mut known) = (0, vec![0.0; self.nodes.len()], HashMap::new());
        for (centres, metres) in (0..self.edges.len()).map(|edge| self.steps(edge)) {
            for centre in centres {
                let broken: Vec<usize> =
                    open.iter().filter(|(_, part)| gap(centre, *part) <= separation).map(|part| part.0).collect();
                let lost = known.entry(broken).or_insert_with_key(|broken| self.lost(&self.hubs, broken));
                worst = lost.len().max(worst);
                for &tower in &*lost {
                    exposed[tower] += metres;
                }
            }
        }
        (worst, exposed)
    }

    fn worst_hub_loss(&self) -> usize {
        let loss = |&hub: &usize| {
            let others: Vec<usize> = self.hubs.iter().copied().filter(|&other| other != hub).collect();
            let broken: Vec<usize> = (0..self.edges.len()).filter(|&edge| self.edges[edge].contains(&hub)).collect();
            self.lost(&others, &broken).len()
        };
        self.hubs.iter().map(loss).max().unwrap()
    }

    /// The node at a place, which is made if there is none, and splits an edge that it lies on.
    fn node_at(&mut self, place: Place) -> usize {
        if let Some(node) = self.nodes.iter().position(|&node| apart(node, place) < 0.02) {
            return node;
        }
        let node = self.nodes.len();
        if let Some(edge) = (0..self.edges.len()).find(|&edge| gap(place, self.ends(edge)) < 0.02) {
            self.edges.push([node, self.edges[edge][1]]);
            self.edges[edge][1] = node;
        }
        self.nodes.push(place);
        node
    }

    fn audit(&self, streets: &[[usize; 2]], flags: &str) -> Value {
        let named = |prefix: &str, nodes: &[usize]| {
            nodes.iter().map(|&node| (format!("{prefix}{node}"), self.nodes[node])).collect::<Vec<_>>()
        };
        let lines = |edges: &[[usize; 2]]| edges.iter().map(|ends| ends.map(|end| self.nodes[end])).collect::<Vec<_>>();
        let desk = desk(&[named("t", &self.towers), named("H", &self.hubs)].concat(), &lines(&self.edges));
        desk.write("st.geojson", layer(&lines(streets)));
        desk.json(&format!("{AUDIT} {flags}"))
    }
}

/// A jittered grid of streets, and cables on a random spanning tree of it and on a `share` of the rest. Each dead end
/// has a site.
fn seeded(seed: u64, side: usize, block: f64, share: f64) -> (Drawn, Vec<[usize; 2]>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let place = |node: usize| [node % side, node / side].map(|rank| block * (rank as f64 + 0.6 * rng.f64()));
    let nodes: Vec<Place> = (0..side * side).map(place).collect();
    let across = (0..nodes.len()).filter(|node| node % side + 1 < side).map(|node| [node, node + 1]);
    let mut streets: Vec<[usize; 2]> = across.chain((side..nodes.len()).map(|node| [node - side, node])).collect();
    rng.shuffle(&mut streets);
    let (mut parts, mut edges): (Vec<usize>, Vec<[usize; 2]>) = ((0..nodes.len()).collect(), Vec::new());
    for &ends in &streets {
        let [one, other] = ends.map(|end| parts[end]);
        if one != other || rng.f64() < share {
            edges.push(ends);
            parts = parts.iter().map(|&part| if part == one { other } else { part }).collect();
        }
    }
    let mut hubs = vec![rng.usize(..nodes.len()), rng.usize(..nodes.len())];
    hubs.truncate(rng.usize(1..=2));
    hubs.dedup();
    let is_dead_end = |node: usize| edges.iter().filter(|ends| ends.contains(&node)).count() == 1;
    // A line that ends within 10 m of a hub would be joined to it.
    let is_near_hub = |node: usize| hubs.iter().any(|&hub| apart(nodes[hub], nodes[node]) < 11.0);
    let is_tower = |&node: &usize| !hubs.contains(&node) && (is_dead_end(node) || is_near_hub(node) || rng.f64() < 0.6);
    let towers = (0..nodes.len()).filter(is_tower).collect();
    (Drawn { nodes, edges, hubs, towers }, streets)
}

#[track_caller]
fn assert_agrees(drawn: &Drawn, separation: f64, found: &Value, minutes: &str, case: &str) -> usize {
    let (worst, exposed) = drawn.dig_everywhere(separation);
    for (&tower, site) in drawn.towers.iter().zip(items(&found["sites"])) {
        let wanted = exposed[tower];
        assert!((number(&site[minutes]) - wanted).abs() < 0.6 + 0.005 * wanted, "{case}: {site} is not {wanted}");
    }
    worst
}

#[test]
fn digs_hubs_and_downtime_agree_with_brute_force() {
    for seed in 0..40 {
        let separation = [5.0, 2.0, 9.0, 14.0][seed as usize % 4];
        let (drawn, streets) = seeded(seed, 5, 20.0, [0.0, 0.3, 0.7][seed as usize % 3]);
        let found = drawn.audit(&streets, &format!("--separation {separation}"));
        let worst = assert_agrees(&drawn, separation, &found, "downtime_minutes", &format!("seed {seed}"));
        assert_eq!([&found["worst_dig"], &found["worst_hub_loss"]], [worst, drawn.worst_hub_loss()], "seed {seed}");
    }
}

#[test]
fn a_dig_that_breaks_a_hundred_ducts_agrees_too() {
    let (drawn, streets) = seeded(1, 15, 12.0, 0.8);
    let found = drawn.audit(&streets, "--separation 55");
    assert_eq!(found["worst_dig"], assert_agrees(&drawn, 55.0, &found, "downtime_minutes", "wide"));
}

#[test]
fn each_fix_does_what_it_says_and_none_makes_the_worst_dig_worse() {
    for seed in 0..12 {
        let (mut drawn, streets) = seeded(seed, 5, 60.0, 0.1);
        let found = drawn.audit(&streets, "--streets st.geojson --fixes 3");
        let (mut worst, mut exposed) = drawn.dig_everywhere(5.0);
        assert!(found["worst_dig"] == worst && !items(&found["fixes"]).is_empty(), "seed {seed}");
        for fix in items(&found["fixes"]) {
            let nodes: Vec<usize> =
                items(&fix["line"]).iter().map(|position| drawn.node_at(in_metres(position))).collect();
            drawn.edges.extend(nodes.windows(2).filter(|ends| ends[0] != ends[1]).map(|ends| [ends[0], ends[1]]));
            let after = drawn.dig_everywhere(5.0);
            let saved = exposed.iter().sum::<f64>() - after.1.iter().sum::<f64>();
            assert!(fix["worst_dig"] == after.0 && after.0 <= worst, "seed {seed}: {fix}");
            assert!(
                (number(&fix["minutes_saved"]) - saved).abs() < 3.0 + 0.01 * saved,
                "seed {seed}: {fix} saves {saved}"
            );
            (worst, exposed) = after;
        }
        assert_agrees(&drawn, 5.0, &found, "downtime_minutes_fixed", &format!("seed {seed}"));
    }
}

#[test]
fn no_one_street_saves_more_for_its_cost_than_the_first_fix() {
    for seed in 0..6 {
        let (drawn, streets) = seeded(seed, 4, 80.0, 0.0);
        let fix = &drawn.audit(&streets, "--streets st.geojson --fixes 1")["fixes"][0];
        let before: f64 = drawn.dig_everywhere(5.0).1.iter().sum();
        for &ends in streets.iter().filter(|ends| !drawn.edges.contains(ends)) {
            let mut other = drawn.clone();
            other.edges.push(ends);
            let saved = before - other.dig_everywhere(5.0).1.iter().sum::<f64>();
            let worth = saved / apart(drawn.nodes[ends[0]], drawn.nodes[ends[1]]);
            assert!(number(&fix["minutes_saved"]) / number(&fix["cost"]) > 0.99 * worth, "seed {seed}: {fix}, {worth}");
        }
    }
}

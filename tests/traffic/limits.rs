//! The search within limits, and what a proof or the want of one means.

use ringwright::Budget;
use ringwright::traffic::{
    self, BuiltIn, Demands, Heuristic, Known, Matrix, Options, Problem, Routing, Settings, Topology,
};

use crate::demands;
use crate::support::Desk;

const QUICK: &str = "--iterations 3000 --threads 1";

struct LargestFirst;

impl Heuristic for LargestFirst {
    fn name(&self) -> &str {
        "largest first"
    }

    fn route(&self, problem: &Problem, demands: &Demands) -> Option<Routing> {
        let mut room: Vec<f64> = problem.topology().links().iter().map(|link| link.capacity).collect();
        let (mut order, mut routing) = (Vec::from_iter(demands), Routing::default());
        order.sort_by(|a, b| b.1.total_cmp(a.1));
        for (&pair, &demand) in order {
            let path = &problem.paths(pair)[0];
            let sent = path.iter().map(|&link| room[link]).fold(demand, f64::min);
            path.iter().for_each(|&link| room[link] -= sent);
            routing.send(pair, 0, sent);
        }
        Some(routing)
    }
}

#[test]
fn a_heuristic_that_is_perfect_as_measured_is_caught_within_the_band() {
    let line = || Topology::from_links("line", [("a", "b", 10.0), ("b", "c", 10.0)]).unwrap();
    let (mut settings, mut known) = (Settings::default(), Known::default());
    let measured = demands(&Problem::new(line(), &settings).unwrap(), &[("ab", 6.0), ("bc", 6.0), ("ac", 5.0)]);
    (settings.within, known.series) = (Some(0.2), vec![Matrix::new("noon", measured.clone())]);
    let problem = Problem::from_data(line(), &settings, known).unwrap().with_heuristic(LargestFirst);
    assert_eq!(traffic::replay(&problem, &measured).unwrap().gap, 0.0);
    // With all three just about 6 and the long one first, 6 + 4 + 4 is carried in place of 6 + 6 + 4.
    let gap = traffic::attack(&problem, &Options::new(Budget::iterations(100_000)), |_| {}).unwrap().replay.gap;
    assert!((1.99..=2.0).contains(&gap), "{gap}");
}

#[test]
fn against_ecmp_optimal_routing_takes_any_path_unless_it_is_held() {
    let desk = Desk::new();
    let detours: String = (0..7).map(|way| format!("s,m{way},10,5\nm{way},t,10,5\n")).collect();
    desk.write("net.csv", format!("source,target,capacity,weight\ns,t,10,1\n{detours}"));
    desk.write("seen.csv", "source,target,demand\ns,t,5\n");
    for (flags, gap) in
        [("", 8.0), ("--measured seen.csv --within 9%", 8.0), ("--failures 1 --keep-paths", 8.0), ("--paths 4", 4.0)]
    {
        let result =
            desk.json(&format!("traffic attack net.csv --directed --heuristic ecmp --out r.json {QUICK} {flags}"));
        assert_eq!((&result["gap"], &result["proven"]), (&gap.into(), &true.into()), "{flags}");
        assert_eq!(desk.json("traffic replay net.csv r.json")["gap"], gap, "{flags}");
    }
}

#[test]
fn ecmp_on_any_path_agrees_with_all_paths_listed() {
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..8 {
        let mut topology = Topology::new("mesh");
        for ends in ["ab", "bc", "cd", "de", "ea", "ac", "bd", "ce", "ad"] {
            topology.add_link(&ends[..1], &ends[1..], f64::from(rng.u8(1..9)), true).unwrap();
        }
        let gaps = [(1, true), (64, false)].map(|(paths, any_path)| {
            let mut settings = Settings::default();
            (settings.heuristic, settings.paths, settings.any_path) = (BuiltIn::Ecmp, paths, any_path);
            let problem = Problem::new(topology.clone(), &settings).unwrap();
            let outcome = traffic::attack(&problem, &Options::new(Budget::iterations(100)), |_| {}).unwrap();
            assert!(outcome.proven);
            outcome.replay.gap
        });
        assert!((gaps[0] - gaps[1]).abs() < 1e-6, "round {round}: {gaps:?}");
    }
}

#[test]
fn parallel_links_keep_their_weights_and_share_equally() {
    let desk = Desk::new();
    // Half of the traffic fills the smaller of two equal-cost links.
    for (weight, gap) in [(5, 10.0), (1, 5.0)] {
        desk.write("net.csv", format!("source,target,capacity,weight\na,b,10,1\na,b,90,{weight}\n"));
        assert_eq!(desk.json(&format!("traffic attack net.csv --heuristic ecmp {QUICK}"))["gap"], gap);
    }
}

#[test]
fn a_run_that_could_not_search_is_an_error() {
    let desk = Desk::new();
    desk.refuses("traffic attack --example --iterations 0", 2, &["nothing is known", "allow more time"]);
    desk.write("seen.csv", "source,target,demand\nLondon,Paris,0\n");
    desk.refuses(&format!("traffic attack --example --measured seen.csv --within 9% {QUICK}"), 2, &["no demand"]);
}

#[test]
fn the_one_matrix_within_the_limits_is_found_on_every_seed() {
    let desk = Desk::new();
    desk.write("net.csv", "source,target,capacity\na,b,9\nb,c,9\nc,d,9\nd,a,9\na,c,9\nb,d,9\n");
    desk.write("seen.csv", "time,source,target,demand\n0,a,b,1\n0,b,c,1\n1,a,c,1\n2,a,b,2\n2,c,d,2\n");
    for seed in 0..6 {
        let flags = format!("--within 20% --max-nonzero 1 --failures 2 --iterations 300 --threads 1 --seed {seed}");
        assert_eq!(
            desk.json(&format!("traffic attack net.csv --measured seen.csv --out {seed}.json {flags}"))["near"],
            "1"
        );
    }
}

#[test]
fn a_series_has_its_worst_load_beside_its_worst_ratio_and_routings_are_short() {
    let desk = Desk::new();
    desk.write("net.csv", "source,target,capacity\na,b,10\nb,c,10\na,c,10\nc,d,10\n");
    desk.write("seen.csv", "time,source,target,demand\nnight,a,b,2\nnoon,c,d,20\nnoon,a,b,4\n");
    let result =
        desk.json(&format!("traffic attack net.csv --measured seen.csv --within 10% --heuristic ecmp {QUICK}"));
    assert_eq!((&result["near"], &result["gap"]), (&"night".into(), &2.0.into()));
    assert_eq!(result["worst_load"], serde_json::json!({"near": "noon", "utilisation": 2.2}));
    desk.write("one.csv", "source,target,demand\nLondon,Paris,99\nLondon,Milan,5\n");
    let result = desk.json(&format!("traffic attack --example --measured one.csv --within 0% {QUICK}"));
    assert_eq!(result["demands"][0]["optimal_flows"][0], 99.0);
}

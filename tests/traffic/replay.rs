//! The judge, on cases worked by hand.

use ringwright::traffic::{
    Amount, BuiltIn, Demands, Heuristic, Problem, Recipe, Routing, Settings, Topology, generate, replay,
};

use crate::support::Desk;
use crate::{demands, diamond};

fn flows(problem: &Problem, list: &[(&str, f64)]) -> (f64, f64) {
    let verdict = replay(problem, &demands(problem, list)).unwrap();
    assert_eq!(verdict.violations, [""; 0]);
    (verdict.optimal_flow, verdict.heuristic_flow)
}

fn violation(problem: &Problem, list: &[(&str, f64)]) -> String {
    replay(problem, &demands(problem, list)).unwrap().violations.join("; ")
}

#[test]
fn pop_gives_a_lone_demand_its_share_of_the_link() {
    let mut settings = Settings::default();
    settings.heuristic = BuiltIn::Pop;
    let link = Problem::new(Topology::from_links("link", [("a", "b", 10.0)]).unwrap(), &settings).unwrap();
    assert_eq!(flows(&link, &[("ab", 10.0)]), (10.0, 5.0));
    let problem = diamond(|settings| (settings.heuristic, settings.paths) = (BuiltIn::Pop, 1));
    assert_eq!(flows(&problem, &[("ab", 10.0), ("ac", 10.0), ("bd", 10.0), ("cd", 10.0)]), (40.0, 20.0));
}

#[test]
fn a_pinned_demand_displaces_flow_on_each_of_its_links() {
    let traffic = [("ad", 5.0), ("ab", 10.0), ("bd", 10.0)];
    let with = |heuristic, pin_hops| {
        diamond(|settings| {
            (settings.heuristic, settings.threshold, settings.pin_hops) = (heuristic, Amount::Absolute(5.0), pin_hops)
        })
    };
    assert_eq!(flows(&with(BuiltIn::Pinning, None), &traffic), (25.0, 15.0));
    assert_eq!(flows(&with(BuiltIn::Pinning, Some(1)), &traffic), (25.0, 25.0));
    assert_eq!(flows(&with(BuiltIn::BestOf, Some(1)), &traffic), (25.0, 25.0));
    assert_eq!(flows(&with(BuiltIn::Pinning, None), &[("ad", 5.001), ("ab", 10.0), ("bd", 10.0)]), (25.001, 25.001));
}

#[test]
fn best_of_carries_the_larger_of_its_two_flows() {
    let with = |heuristic| {
        diamond(|settings| {
            (settings.heuristic, settings.threshold, settings.paths) = (heuristic, Amount::Absolute(10.0), 2);
            settings.groups = 1;
        })
    };
    // Pinned, the long demand fills both links that the others need. POP with one group is optimal.
    let traffic = [("ad", 10.0), ("ab", 11.0), ("bd", 11.0)];
    assert_eq!(flows(&with(BuiltIn::Pinning), &traffic), (30.0, 10.0));
    assert_eq!(flows(&with(BuiltIn::BestOf), &traffic), (30.0, 30.0));
}

#[test]
fn a_challenge_allows_only_its_levels() {
    let challenge = generate(&diamond(|_| {}), &Recipe::default()).unwrap();
    let faults = |demand| replay(&challenge, &[(challenge.pairs()[0], demand)].into()).unwrap().violations.concat();
    assert_eq!(faults(6.0), "");
    assert!(faults(7.0).contains("not one of the levels"));
}

#[test]
fn measured_traffic_cannot_be_left_out() {
    let desk = Desk::new();
    let seen = desk.write("seen.csv", "source,target,demand\na,b,7\nb,d,7\n");
    let net = desk.write("net.csv", "source,target,capacity\na,b,10\nb,d,10\n");
    let mut settings = Settings::default();
    (settings.measured, settings.within) = (vec![seen.into()], Some(0.1));
    let problem = ringwright::traffic::read_problem(&net, &settings).unwrap();
    assert_eq!(violation(&problem, &[("ab", 7.0), ("bd", 7.0)]), "");
    assert!(violation(&problem, &[("ab", 7.0)]).contains("pair b to d: the demand 0 is outside"));
}

#[test]
fn a_heuristic_that_carries_more_than_was_asked_is_caught() {
    struct Boastful;
    impl Heuristic for Boastful {
        fn name(&self) -> &str {
            "boastful"
        }
        fn route(&self, _: &Problem, demands: &Demands) -> Option<Routing> {
            let mut routing = Routing::default();
            demands.keys().for_each(|&pair| routing.send(pair, 0, 5.0));
            Some(routing)
        }
    }
    let problem = diamond(|_| {}).with_heuristic(Boastful);
    assert_eq!(flows(&problem, &[("ab", 5.0)]), (5.0, 5.0));
    assert!(violation(&problem, &[("ab", 4.0)]).contains("do not fit the demand"));
}

#[test]
fn each_broken_rule_is_named() {
    let problem = diamond(|settings| {
        (settings.threshold, settings.max_demand) = (Amount::Percent(60.0), Some(Amount::Absolute(12.0)));
        (settings.max_nonzero, settings.near_hops) = (Some(2), Some(1));
    });
    assert!(violation(&problem, &[("ad", 6.0), ("ab", 6.0)]).contains("overflow the link a to b by 2"));
    assert!(violation(&problem, &[("ab", 13.0)]).contains("0 to 12"));
    assert!(violation(&problem, &[("ad", 7.0)]).contains("0 to 6"));
    assert!(violation(&problem, &[("ab", -1.0)]).contains("outside the allowed range"));
    assert!(violation(&problem, &[("da", 1.0)]).contains("no path"));
    assert!(violation(&problem, &[("ab", 1.0), ("ac", 1.0), ("bd", 1.0)]).contains("the limit is 2"));
}

#[test]
fn a_heuristic_that_overfills_a_link_is_caught() {
    struct Careless;
    impl Heuristic for Careless {
        fn name(&self) -> &str {
            "careless"
        }
        fn route(&self, _: &Problem, demands: &Demands) -> Option<Routing> {
            let mut routing = Routing::default();
            demands.iter().for_each(|(&pair, &demand)| routing.send(pair, 0, demand));
            Some(routing)
        }
    }
    let problem = diamond(|_| {}).with_heuristic(Careless);
    assert_eq!(flows(&problem, &[("ab", 4.0)]), (4.0, 4.0));
    assert!(violation(&problem, &[("ab", 14.0)]).contains("the heuristic overflows the link a to b by 4"));
}

#[test]
fn the_paths_are_the_shortest_of_all_simple_paths() {
    fn lengths(problem: &Problem, visited: &mut Vec<usize>, target: usize, all: &mut Vec<usize>) {
        let at = visited[visited.len() - 1];
        if at == target {
            return all.push(visited.len() - 1);
        }
        for link in problem.topology().links().iter().filter(|link| link.source == at) {
            if !visited.contains(&link.target) {
                visited.push(link.target);
                lengths(problem, visited, target, all);
                visited.pop();
            }
        }
    }
    let mut settings = Settings::default();
    settings.paths = 9;
    let problem = Problem::new(ringwright::traffic::example(), &settings).unwrap();
    for &pair in problem.pairs() {
        let mut all = Vec::new();
        lengths(&problem, &mut vec![pair.source], pair.target, &mut all);
        all.sort();
        all.truncate(9);
        let paths = problem.paths(pair);
        assert_eq!(paths.iter().map(Vec::len).collect::<Vec<_>>(), all);
        assert!((0..paths.len()).all(|index| !paths[..index].contains(&paths[index])));
    }
}

//! The judge, on cases worked by hand.

use ringwright::traffic::{Amount, BuiltIn, Demands, Heuristic, Problem, Routing, Settings, Topology, replay};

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

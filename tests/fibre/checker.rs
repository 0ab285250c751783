use ringwright::fibre::ViolationKind::{self, *};
use ringwright::fibre::{Instance, RuleSet, Scenario, SiteKind};

use crate::library::{as_text, changed, check, of_matrix, with_rules};
use crate::truth::{optimum, tiny_with_demands};

/// Hubs 0 and 1, towers 2 to 5, and a distance of 10a + b from a to b.
fn town(set: RuleSet) -> Instance {
    let kinds = (0..6).map(|site| if site < 2 { SiteKind::Hub } else { SiteKind::Tower }).collect();
    let mut town = of_matrix("town", kinds, (0..36).map(|cell| cell / 6 * 10 + cell % 6).collect());
    town = with_rules(&town, |rules| {
        (rules.set, rules.max_loop, rules.max_chain, rules.loops_per_hub) = (set, 3, 2, Some(2))
    });
    town
}

fn faults(set: RuleSet, text: &str) -> Vec<(Option<usize>, ViolationKind)> {
    check(&town(set), text).violations.iter().map(|violation| (violation.line, violation.kind)).collect()
}

#[test]
fn the_cost_counts_each_directed_arc_and_the_return() {
    let verdict = check(&town(RuleSet::Strict), "\nb 0 2 3\r\n c  3 5 4\n");
    assert_eq!((verdict.valid, verdict.assessment.cost), (true, Some(2 + 23 + 30 + 35 + 54)));
}

#[test]
fn faults_under_both_rule_sets_are_named_with_their_line() {
    for (text, line, kind) in [
        ("b 0 2 3\nc 3 4\nc 4 5", Some(3), AnchorOffLoop),
        ("b 0 2 3 4", None, TowerMissed),
        ("b 0 2 3 4\nc 4 5 2", Some(2), TowerRepeated),
        ("b 0 2 3 4 5", Some(1), LoopTooLong),
        ("b 0 2\nc 2 3 4 5", Some(2), ChainTooLong),
        ("b 0 2\nb 0 3\nb 0 4 5", Some(3), TooManyLoops),
        ("b 0 2 3\nb 4 5", Some(2), LoopShape),
        ("b 0 2 3 0\nb 1 4 5", Some(1), LoopShape),
        ("b 0 2 3\nc 3 4 1 5", Some(2), ChainShape),
        ("b 0 2 3\nb 1 4 5\nc 5 6", Some(3), Malformed),
        ("loops\nb 0 2 3\nb 1 4 5", Some(1), Malformed),
    ] {
        for set in [RuleSet::Strict, RuleSet::Contest2018] {
            assert_eq!(faults(set, text), [(line, kind)], "{text}");
            assert!(!check(&town(set), text).fails_only_strict);
        }
    }
}

#[test]
fn a_design_that_fails_only_the_strict_rules_is_told_so() {
    for (text, line, kind) in [
        ("c 3 4 5\nb 0 2 3", 1, ChainOutOfOrder),
        ("b 0 2\nb 1 3\nc 2 4 5", 3, ChainOutOfOrder),
        ("b 0 2 3\nc 0 4 5", 2, AnchorIsHub),
        ("b 2 0 3\nc 2 4 5", 1, LoopShape),
        ("b 0 2 1 3\nc 2 4 5", 1, LoopShape),
        ("b 0 2 3\nc 2 4 5\nb 1", 3, LoopShape),
        ("b 0 2 3\nc 2 4 5\nc 3", 3, ChainShape),
    ] {
        assert_eq!(faults(RuleSet::Strict, text), [(Some(line), kind)], "{text}");
        assert_eq!(faults(RuleSet::Contest2018, text), [], "{text}");
        assert!(check(&town(RuleSet::Strict), text).fails_only_strict);
    }
}

#[test]
fn every_violation_is_listed() {
    let expected = [(Some(1), AnchorOffLoop), (Some(2), TowerRepeated), (None, TowerMissed), (None, TowerMissed)];
    assert_eq!(faults(RuleSet::Strict, "c 5 2\nb 0 3 2"), expected);
}

/// The kinds of fault in one fixed design, whose loop takes two ports and has a length of 55.
fn faults_under(change: impl FnOnce(&mut Scenario)) -> Vec<ViolationKind> {
    let town = changed(&town(RuleSet::Strict), change);
    check(&town, "b 0 2 3\nc 3 4 5").violations.iter().map(|violation| violation.kind).collect()
}

#[test]
fn a_limit_may_be_met_but_not_passed_by_one() {
    assert_eq!(faults_under(|asked| asked.ports = vec![(Some("0".into()), 2)]), []);
    assert_eq!(faults_under(|asked| asked.ports = vec![(Some("0".into()), 1)]), [TooFewPorts]);
    assert_eq!(faults_under(|asked| asked.max_loop_length = Some(55.0)), []);
    assert_eq!(faults_under(|asked| asked.max_loop_length = Some(54.0)), [LoopLength]);
}

#[test]
fn a_lock_keeps_its_direction_in_a_matrix_and_its_anchor_on_a_loop() {
    assert_eq!(faults_under(|asked| asked.lock = Some(as_text("b 0 2 3"))), []);
    assert_eq!(faults_under(|asked| asked.lock = Some(as_text("b 0 3 2"))), [LockBroken]);
    assert_eq!(faults_under(|asked| asked.lock = Some(as_text("c 4 5"))), [NotOnLoop, LockBroken]);
}

#[test]
fn the_limits_count_demand() {
    let mut town = town(RuleSet::Strict);
    town = town.with_demands(vec![9, 9, 3, 0, 2, 1]).unwrap();
    let said = |town: &Instance, text| Vec::from_iter(check(town, text).violations.iter().map(ToString::to_string));
    assert_eq!(said(&town, "b 0 2 3\nc 3 4\nc 3 5"), [""; 0]);
    assert_eq!(said(&town, "b 0 2 3 5\nc 3 4"), ["line 1: the loop has a demand of 4 in its 3 towers; the limit is 3"]);
    assert_eq!(said(&town, "b 0 3 4 5\nc 3 2"), ["line 2: the chain has tower 2, with a demand of 3; the limit is 2"]);
    town = with_rules(&town, |rules| rules.max_chain = 0);
    assert_eq!(said(&town, "b 0 2\nc 2 3\nb 1 4 5"), ["line 2: the chain has 1 tower; the limit is 0"]);
}

#[test]
fn demands_that_cannot_fit_are_named() {
    for (demands, reason) in [
        ([4, 1, 1, 1], "tower 2 has a demand of 4, but a loop holds at most 3"),
        ([3, 3, 1, 0], "hold a demand of at most 6 on their loops, but 7 must be on one"),
        ([2, 2, 2, 0], "may have 2 loops, but 3 towers each need more than half of one"),
    ] {
        let mut town = town(RuleSet::Strict);
        town = with_rules(&town, |rules| (rules.max_chain, rules.loops_per_hub) = (0, Some(1)));
        town = town.with_demands([&[0, 0], &demands[..]].concat()).unwrap();
        let said = town.ensure_feasible().unwrap_err().to_string();
        assert!(said.contains(reason), "{said}");
    }
}

#[test]
fn only_demands_without_a_design_are_refused() {
    let (mut impossible, mut refused) = (0, 0);
    for seed in 0..1500 {
        let instance = tiny_with_demands(seed, 5);
        let (has_design, passes) = (optimum(&instance).is_some(), instance.ensure_feasible().is_ok());
        assert!(passes || !has_design, "seed {seed}");
        (impossible, refused) = (impossible + usize::from(!has_design), refused + usize::from(!passes));
    }
    assert!((100..900).contains(&impossible) && refused * 100 >= impossible * 95, "{refused} of {impossible}");
}

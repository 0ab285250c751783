use ringwright::Error;
use ringwright::fibre::{self, Design, Instance, Outcome, RuleSet, SiteKind};

use crate::library::{as_text, changed, check, of_matrix, options, solve, with_rules};
use crate::truth::{optimum, tiny, tiny_with_demands};

#[test]
fn tiny_instances_reach_the_optimum_or_have_no_design() {
    let mut impossible = 0;
    for seed in 0..400 {
        let instance = tiny(seed, 7);
        let mut options = options(300_000, seed);
        options.target = optimum(&instance);
        match solve(&instance, &options) {
            Ok(outcome) => assert_eq!(Some(outcome.cost), options.target, "seed {seed}: {}", instance.rules),
            Err(error) => {
                assert!(matches!(error, Error::NoDesign { .. }) && options.target.is_none(), "seed {seed}: {error}");
                impossible += 1;
            }
        }
    }
    assert!((10..150).contains(&impossible), "{impossible}");
}

/// With no target to stop it, a run ends by its budget or its proof, and must still hand over its best design.
#[test]
fn a_run_without_a_target_ends_at_the_optimum() {
    let mut solved = 0;
    for seed in 0..120 {
        let instance = tiny(seed, 7);
        let Some(optimum) = optimum(&instance) else { continue };
        let outcome = solve(&instance, &options(300_000, seed)).unwrap();
        let verdict = check(&instance, &outcome.design.to_string());
        assert_eq!(
            (outcome.cost, verdict.valid, verdict.assessment.cost),
            (optimum, true, Some(optimum)),
            "seed {seed}"
        );
        assert!(outcome.assessment.lower_bound.is_none_or(|bound| bound <= optimum), "seed {seed}");
        assert_eq!(outcome.assessment.optimal, outcome.assessment.lower_bound == Some(optimum), "seed {seed}");
        solved += 1;
    }
    assert!(solved > 80, "{solved}");
}

#[test]
fn every_mix_of_limits_gives_a_valid_design() {
    for seed in 0..60 {
        let mut city = fibre::generate(60, 3, seed).unwrap();
        city = with_rules(&city, |rules| *rules = tiny(seed, 7).rules);
        city = with_rules(&city, |rules| rules.max_loop *= 5);
        if city.ensure_feasible().is_ok() {
            let outcome = solve(&city, &options(20_000, seed)).unwrap();
            let verdict = check(&city, &outcome.design.to_string());
            assert_eq!((verdict.violations, verdict.assessment.cost), (vec![], Some(outcome.cost)), "seed {seed}");
        }
    }
}

#[test]
fn loops_that_must_all_be_full_are_found() {
    let mut city = fibre::generate(60, 3, 1).unwrap();
    city = with_rules(&city, |rules| (rules.max_loop, rules.max_chain, rules.loops_per_hub) = (10, 0, Some(2)));
    let design = solve(&city, &options(50_000, 1)).unwrap().design;
    assert_eq!(design.loops.iter().map(|ring| ring.towers.len()).collect::<Vec<_>>(), [10; 6]);
}

#[test]
fn no_towers_need_no_cable() {
    let outcome = solve(&fibre::generate(0, 2, 1).unwrap(), &options(1000, 0)).unwrap();
    assert_eq!((outcome.cost, outcome.design.loops.len()), (0, 0));
}

#[test]
fn a_lone_tower_hangs_from_a_hub_only_under_the_2018_rules() {
    let mut instance = of_matrix("pair", vec![SiteKind::Hub, SiteKind::Tower], vec![0, 3, 4, 0]);
    assert_eq!(solve(&instance, &options(1000, 0)).unwrap().design.to_string(), "b 0 1\n");
    instance = with_rules(&instance, |rules| rules.set = RuleSet::Contest2018);
    assert_eq!(solve(&instance, &options(1000, 0)).unwrap().design.to_string(), "b 0\nc 0 1\n");
}

#[test]
fn several_starts_are_merged_into_a_better_design() {
    let city = fibre::generate(400, 8, 3).unwrap();
    let runs: Vec<Outcome> = (0..4).map(|seed| solve(&city, &options(40_000, seed)).unwrap()).collect();
    let mut merge = options(20_000, 9);
    merge.starts = runs.iter().map(|run| as_text(&run.design)).collect();
    assert!(solve(&city, &merge).unwrap().cost < runs.iter().map(|run| run.cost).min().unwrap());
}

#[test]
fn a_start_through_two_hubs_is_kept_while_it_is_the_best() {
    let kinds = vec![SiteKind::Hub, SiteKind::Tower, SiteKind::Hub, SiteKind::Tower];
    let one_way_ring = (0..16).map(|cell| if (cell / 4 + 1) % 4 == cell % 4 { 1 } else { 50 }).collect();
    let mut instance = of_matrix("ring", kinds, one_way_ring);
    instance = with_rules(&instance, |rules| (rules.set, rules.max_chain) = (RuleSet::Contest2018, 0));
    let mut options = options(5000, 0);
    options.starts.push(as_text("b 0 1 2 3"));
    assert_eq!(solve(&instance, &options).unwrap().cost, 4);
}

#[test]
fn tiny_instances_with_demands_reach_the_optimum_or_have_no_design() {
    let mut solved = 0;
    for seed in 0..250 {
        let (instance, mut options) = (tiny_with_demands(seed, 7), options(300_000, seed));
        options.target = optimum(&instance);
        match solve(&instance, &options) {
            Ok(outcome) => assert_eq!(Some(outcome.cost), options.target, "seed {seed}: {}", instance.rules),
            Err(error) => {
                assert!(matches!(error, Error::NoDesign { .. }) && options.target.is_none(), "seed {seed}: {error}");
            }
        }
        solved += usize::from(options.target.is_some());
    }
    assert!(solved > 100, "{solved}");
}

/// A city whose hubs have ports for one loop each, and a design for it that leaves no room: with `demands` every loop is
/// full to the last place, and otherwise its longest loop is the limit.
fn planted(hubs: usize, per_loop: usize, demands: bool, seed: u64) -> (Instance, Design) {
    let (mut city, mut rng) = (fibre::generate(hubs * per_loop, hubs, seed).unwrap(), fastrand::Rng::with_seed(seed));
    city = with_rules(&city, |rules| (rules.max_loop, rules.max_chain) = (per_loop, 0));
    city = changed(&city, |scenario| scenario.ports = vec![(None, 2)]);
    let design = solve(&city, &options(10_000, seed)).unwrap().design;
    if demands {
        let mut all = vec![0; city.site_count()];
        for ring in &design.loops {
            let mut cuts: Vec<u32> = (1..per_loop).map(|_| rng.u32(..1000)).chain([0, 1000]).collect();
            cuts.sort_unstable();
            ring.towers.iter().zip(cuts.windows(2)).for_each(|(tower, cut)| all[tower.index()] = cut[1] - cut[0]);
        }
        city = city.with_demands(all).unwrap();
        city = with_rules(&city, |rules| rules.max_loop = 1000);
    } else {
        let longest = design.loops.iter().map(|ring| ring.length(&city)).max();
        city = changed(&city, |scenario| scenario.max_loop_length = longest.map(|length| length as f64));
    }
    assert!(check(&city, &design.to_string()).valid);
    (city, design)
}

#[test]
fn planted_designs_that_leave_no_room_are_matched() {
    for seed in 0..16 {
        let (city, _) = planted(3 + seed as usize % 3, 10, seed % 2 == 0, seed);
        let mut options = options(3_000_000, 99);
        options.target = Some(fibre::Cost::MAX);
        let outcome = solve(&city, &options).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(check(&city, &outcome.design.to_string()).valid, "seed {seed}");
    }
}

#[test]
fn a_run_that_finds_no_design_goes_on_from_a_start_or_from_its_folder() {
    // Sixty loops of three, each full to the last place, are beyond a short search.
    let (city, design) = planted(60, 3, true, 1);
    let mut options = options(1000, 0);
    let error = solve(&city, &options).unwrap_err();
    assert!(matches!(error, Error::NoDesign { is_proven: false, .. }), "{error}");
    assert!(error.to_string().starts_with("no design was found"), "{error}");
    options.starts.push(as_text(&design));
    assert!(solve(&city, &options).unwrap().cost <= design.cost(&city));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("generated.txt"), design.to_string()).unwrap();
    (options.starts, options.out) = (Vec::new(), Some(folder.path().into()));
    assert!(solve(&city, &options).unwrap().cost <= design.cost(&city));
}

#[test]
fn a_stop_ends_the_search_for_a_first_design() {
    let (city, options) = (planted(60, 3, true, 1).0, options(u64::MAX, 0));
    options.budget.stop().request();
    assert!(matches!(solve(&city, &options), Err(Error::NoDesign { is_proven: false, .. })));
}

#[test]
fn a_start_is_kept_where_only_a_loop_through_two_hubs_is_short_enough() {
    let kinds = vec![SiteKind::Hub, SiteKind::Tower, SiteKind::Hub, SiteKind::Tower];
    let one_way_ring = (0..16).map(|cell| if (cell / 4 + 1) % 4 == cell % 4 { 1 } else { 50 }).collect();
    let mut instance = of_matrix("ring", kinds, one_way_ring);
    instance = with_rules(&instance, |rules| (rules.set, rules.max_chain) = (RuleSet::Contest2018, 0));
    instance = changed(&instance, |scenario| scenario.max_loop_length = Some(4.0));
    let mut options = options(5000, 0);
    options.starts.push(as_text("b 0 1 2 3"));
    assert_eq!(solve(&instance, &options).unwrap().cost, 4);
}

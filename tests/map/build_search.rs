//! The search for the least build cost, on generated towns. Every run's result has passed the judge.

use ringwright::Source;
use ringwright::fibre::front_end::EXAMPLE_PRICES;
use ringwright::fibre::{self, Design, Instance, MaxOutage, Outcome, RuleSet, Scenario, Site};
use serde_json::json;

use crate::library::{self, Options, as_text, changed, check_design, solve, with_rules};
use crate::support::Desk;
use crate::{add_demands, town};

const DEAR_CABLE: &str = "[trench]\ndefault = 0.01\n[cable]\n1000 = 1";
const TRENCH_ONLY: &str = "[trench]\ndefault = 1";
const CHAIN_LIMIT: MaxOutage = MaxOutage::Towers(5);

fn read(desk: &Desk, book: Option<&str>, limit: MaxOutage) -> Instance {
    let mut scenario = Scenario::new(desk.path("town.csv"));
    scenario.streets = Some(desk.path("streets.geojson").into());
    scenario.prices = book.map(|book| Source::bytes("prices.toml", book));
    scenario.max_outage = book.map(|_| limit);
    scenario.objective = book.is_none().then_some(fibre::Goal::Cable);
    scenario.demand_column = desk.read("town.csv").contains("need").then(|| "need".into());
    Instance::read(&scenario).unwrap()
}

fn options(moves: u64) -> Options {
    library::options(moves, 0)
}

#[track_caller]
fn design(instance: &Instance, options: &Options) -> Outcome {
    let outcome = solve(instance, options).unwrap();
    assert_eq!(check_design(instance, &outcome.design).assessment.cost, Some(outcome.cost));
    outcome
}

/// Without routes. Text has no place for the hub at which a loop ends.
fn as_layer(instance: &Instance, design: &Design) -> Source {
    let cable = |kind: &str, first: Site, towers: &[Site], end: Option<Site>| {
        let sites: Vec<String> = [first].iter().chain(towers).map(|&site| instance.id(site)).collect();
        let properties = json!({ "kind": kind, "sites": sites, "end_hub": end.map(|hub| instance.id(hub)) });
        json!({ "type": "Feature", "geometry": null, "properties": properties })
    };
    let mut features = Vec::new();
    for ring in &design.loops {
        features.push(cable("loop", ring.hub, &ring.towers, ring.end_hub));
        features.extend(ring.chains.iter().map(|chain| cable("chain", chain.anchor, &chain.towers, None)));
    }
    Source::bytes("design.geojson", json!({ "type": "FeatureCollection", "features": features }).to_string())
}

fn without_routes(design: &Design) -> Design {
    Design::new(design.loops.clone())
}

#[test]
fn protection_has_its_price_and_a_run_repeats() {
    let desk = town(90, 2);
    let run = |limit| design(&read(&desk, Some(EXAMPLE_PRICES), limit), &options(60_000));
    let [ring, five, any] = [MaxOutage::Towers(0), MaxOutage::Towers(5), MaxOutage::Unlimited].map(run);
    assert!(ring.cost > five.cost && five.cost > any.cost, "{} {} {}", ring.cost, five.cost, any.cost);
    assert_eq!(run(MaxOutage::Towers(5)).design, five.design);
}

#[test]
fn random_limits_are_kept() {
    let (desk, mut rng) = (town(40, 3), fastrand::Rng::with_seed(5));
    let books = [TRENCH_ONLY, EXAMPLE_PRICES, DEAR_CABLE];
    for case in 0..24 {
        let limit = [MaxOutage::Towers(rng.usize(2..8)), MaxOutage::Towers(0), MaxOutage::Unlimited][case / 3 % 3];
        let mut instance = read(&desk, Some(books[case % 3]), limit);
        instance =
            with_rules(&instance, |rules| (rules.max_loop, rules.max_chain) = (rng.usize(8..20), rng.usize(..4)));
        instance =
            with_rules(&instance, |rules| rules.set = if rng.bool() { RuleSet::Strict } else { RuleSet::Contest2018 });
        instance = changed(&instance, |scenario| {
            scenario.on_loop = instance.towers().filter(|_| rng.f64() < 0.2).map(|tower| instance.id(tower)).collect();
            scenario.ports = instance.hubs().map(|hub| (Some(instance.id(hub)), rng.usize(4..8))).collect();
        });
        design(&instance, &options(5000));
    }
}

#[test]
fn random_limits_are_kept_with_demands() {
    let (desk, mut rng) = (town(40, 3), fastrand::Rng::with_seed(6));
    let books = [TRENCH_ONLY, EXAMPLE_PRICES, DEAR_CABLE];
    for case in 0..18 {
        let limit = [MaxOutage::Towers(rng.usize(2..8)), MaxOutage::Towers(0), MaxOutage::Unlimited][case / 3 % 3];
        let demands: Vec<usize> = (0..43).map(|_| rng.u32(..8) as usize).collect();
        add_demands(&desk, |site| demands[site]);
        let mut instance = read(&desk, Some(books[case % 3]), limit);
        instance =
            with_rules(&instance, |rules| (rules.max_loop, rules.max_chain) = (rng.usize(20..40), rng.usize(..7)));
        instance =
            with_rules(&instance, |rules| rules.set = if rng.bool() { RuleSet::Strict } else { RuleSet::Contest2018 });
        instance = with_rules(&instance, |rules| {
            rules.loops_per_hub = Some(1 + instance.total_demand() / instance.rules.max_loop / 2)
        });
        let (mut partial, mut options) = (design(&instance, &options(5000)).design, options(2000));
        partial.loops.pop();
        options.starts = vec![as_layer(&instance, &partial)];
        design(&instance, &options);
        partial.loops.truncate(2);
        instance = changed(&instance, |scenario| {
            scenario.max_outage = Some(MaxOutage::Unlimited);
            scenario.lock = Some(as_layer(&instance, &partial));
        });
        options.starts.clear();
        design(&instance, &options);
    }
}

#[test]
fn demands_that_fill_every_loop_are_packed() {
    let desk = town(24, 2);
    // Only sums such as 13 + 9 + 8 and 12 + 11 + 7 fill the eight loops.
    add_demands(&desk, |site| [13, 9, 8, 12, 11, 7][site % 6]);
    let mut instance = read(&desk, Some(EXAMPLE_PRICES), CHAIN_LIMIT);
    instance = with_rules(&instance, |rules| rules.loops_per_hub = Some(4));
    assert_eq!(design(&instance, &options(200_000)).design.loops.len(), 8);
}

#[test]
fn loops_keep_to_a_length_that_the_free_design_breaks() {
    let mut instance = read(&town(60, 3), Some(TRENCH_ONLY), CHAIN_LIMIT);
    let free = design(&instance, &options(20_000));
    let is_valid_at = |instance: &mut Instance, longest| {
        *instance = changed(instance, |scenario| scenario.max_loop_length = Some(f64::from(longest)));
        check_design(instance, &free.design).valid
    };
    let longest = (1..).map(|step| 500 * step).find(|&longest| is_valid_at(&mut instance, longest)).unwrap();
    assert!(!is_valid_at(&mut instance, longest * 2 / 3));
    design(&instance, &options(20_000));
}

#[test]
fn limits_that_no_search_meets_are_not_called_proven() {
    let mut instance = read(&town(12, 1), Some(TRENCH_ONLY), MaxOutage::Towers(0));
    instance = with_rules(&instance, |rules| (rules.max_loop, rules.loops_per_hub) = (2, Some(1)));
    let nearest = solve(&instance, &options(1000)).unwrap();
    let message = nearest.ensure_valid().unwrap_err().to_string();
    assert!(message.starts_with("no design was found for town: in the nearest, one dig at "), "{message}");
    assert_eq!(check_design(&instance, &nearest.design).violations, nearest.violations);
}

#[test]
fn a_start_is_never_lost_and_one_that_misses_towers_is_completed() {
    let instance = read(&town(60, 2), Some(EXAMPLE_PRICES), CHAIN_LIMIT);
    let (long, mut short) = (design(&instance, &options(200_000)), options(1));
    assert!(design(&instance, &short).cost > long.cost);
    short.starts = vec![long.source().unwrap()];
    assert!(design(&instance, &short).cost <= long.cost);
    let mut partial = long.design;
    for ring in &mut partial.loops {
        ring.chains.pop();
    }
    short.starts = vec![as_layer(&instance, &partial)];
    design(&instance, &short);
}

#[test]
fn merged_runs_beat_the_best_of_them() {
    let instance = read(&town(300, 4), Some(EXAMPLE_PRICES), CHAIN_LIMIT);
    let runs = [1, 2, 3].map(|seed| design(&instance, &library::options(150_000, seed)));
    let mut merge = options(1);
    merge.starts = runs.iter().map(|run| run.source().unwrap()).collect();
    let best = runs.iter().map(|run| run.cost).min().unwrap();
    assert_eq!(design(&instance, &merge).cost, best);
    let merge = Options { starts: merge.starts, ..options(150_000) };
    assert!(design(&instance, &merge).cost < best);
}

#[test]
fn a_start_over_the_outage_limit_is_mended() {
    let desk = town(60, 2);
    let free = design(&read(&desk, Some(EXAMPLE_PRICES), MaxOutage::Unlimited), &options(20_000));
    let (instance, mut options) = (read(&desk, Some(EXAMPLE_PRICES), MaxOutage::Towers(2)), options(20_000));
    assert!(!check_design(&instance, &free.design).valid);
    options.starts = vec![free.source().unwrap()];
    assert!(design(&instance, &options).cost > free.cost);
}

#[test]
fn a_start_that_new_demands_overfill_is_mended() {
    let desk = town(60, 2);
    let instance = read(&desk, Some(EXAMPLE_PRICES), CHAIN_LIMIT);
    let (old, mut short) = (design(&instance, &options(200_000)), options(1));
    add_demands(&desk, |site| if site % 20 == 7 { 8 } else { 1 });
    let instance = read(&desk, Some(EXAMPLE_PRICES), CHAIN_LIMIT);
    assert!(!check_design(&instance, &old.design).valid);
    let afresh = design(&instance, &short).cost;
    short.starts = vec![old.source().unwrap()];
    assert!(design(&instance, &short).cost < afresh);
}

#[test]
fn a_locked_chain_moves_with_its_anchor() {
    let mut instance = read(&town(30, 1), Some(EXAMPLE_PRICES), CHAIN_LIMIT);
    let towers: Vec<Site> = instance.towers().collect();
    let (hub, chained) = (instance.hubs().next().unwrap(), [towers[7], towers[11]]);
    let lock = format!("b {hub} {} {}\nc {} {} {}", towers[0], towers[1], towers[3], chained[0], chained[1]);
    instance = changed(&instance, |scenario| scenario.lock = Some(as_text(lock)));
    let is_locked = |chain: &fibre::Chain| chain.anchor == towers[3] && chain.towers == chained;
    assert!(design(&instance, &options(30_000)).design.loops.iter().any(|ring| ring.chains.iter().any(is_locked)));
}

#[test]
fn where_cable_is_all_the_cost_the_design_matches_that_for_least_cable() {
    let desk = town(120, 2);
    let for_cable = read(&desk, None, MaxOutage::Unlimited);
    let instance = read(&desk, Some(DEAR_CABLE), MaxOutage::Unlimited);
    // Single runs of either search differ by up to 0.1%, so several seeds are summed.
    let (mut own, mut rival) = (0, 0);
    for seed in 0..4 {
        let [mut short, mut long] = [options(100_000), options(1_000_000)];
        (short.seed, long.seed) = (seed, seed);
        rival += check_design(&instance, &without_routes(&design(&for_cable, &short).design)).assessment.cost.unwrap();
        own += design(&instance, &long).cost;
    }
    assert!(own <= rival, "{own} > {rival}");
}

#[test]
fn a_design_without_lines_is_given_routes_within_the_limit() {
    let desk = town(150, 2);
    for limit in [MaxOutage::Towers(0), MaxOutage::Towers(5)] {
        let instance = read(&desk, Some(TRENCH_ONLY), limit);
        let own = design(&instance, &options(20_000));
        let given = check_design(&instance, &without_routes(&own.design));
        assert!(given.assessment.cost.is_some_and(|cost| cost < own.cost * 5 / 4), "{given:?}");
    }
}

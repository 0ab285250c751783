//! The search for the least build cost, on generated towns. Every run's result has passed the judge.

use ringwright::Budget;
use ringwright::fibre::{self, Instance, MapOptions, MaxOutage, Options, Outcome, Prices, RuleSet, Site, Start};

use crate::support::Desk;
use crate::town;

const DEAR_CABLE: &str = "[trench]\ndefault = 0.01\n[cable]\n1000 = 1";

fn read(desk: &Desk, prices: Option<Prices>, limit: MaxOutage) -> Instance {
    let mut options = MapOptions::default();
    (options.streets, options.prices) = (Some(desk.path("streets.geojson")), prices);
    let mut instance = fibre::read_instance_with(desk.path("town.csv"), &options).unwrap();
    instance.constraints.max_outage = limit;
    instance
}

fn options(moves: u64) -> Options {
    let mut options = Options::new(Budget::iterations(moves));
    options.threads = 2.try_into().ok();
    options
}

#[track_caller]
fn design(instance: &Instance, options: &Options) -> Outcome {
    let outcome = fibre::design(std::slice::from_ref(instance), options, |_| ()).unwrap().remove(0);
    if let Some(routes) = &outcome.routes {
        assert_eq!(fibre::check_routes(instance, &outcome.design, routes).cost, Some(outcome.cost));
    }
    outcome
}

#[test]
fn protection_has_its_price_and_a_run_repeats() {
    let desk = town(90, 2);
    let run = |limit| design(&read(&desk, Some(Prices::example()), limit), &options(60_000));
    let [ring, five, any] = [MaxOutage::Towers(0), MaxOutage::Towers(5), MaxOutage::Unlimited].map(run);
    assert!(ring.cost > five.cost && five.cost > any.cost, "{} {} {}", ring.cost, five.cost, any.cost);
    assert_eq!(run(MaxOutage::Towers(5)).design, five.design);
}

#[test]
fn random_limits_are_kept() {
    let (desk, mut rng) = (town(40, 3), fastrand::Rng::with_seed(5));
    let books = [Prices::trench_only(), Prices::example(), Prices::parse(DEAR_CABLE).unwrap()];
    for case in 0..24 {
        let limit = [MaxOutage::Towers(rng.usize(2..8)), MaxOutage::Towers(0), MaxOutage::Unlimited][case / 3 % 3];
        let mut instance = read(&desk, Some(books[case % 3].clone()), limit);
        (instance.rules.max_loop, instance.rules.max_chain) = (rng.usize(8..20), rng.usize(..4));
        instance.rules.set = if rng.bool() { RuleSet::Strict } else { RuleSet::Contest2018 };
        instance.constraints.on_loop = instance.towers().filter(|_| rng.f64() < 0.2).collect();
        instance.constraints.ports = instance.hubs().map(|hub| (hub, rng.usize(4..8))).collect();
        design(&instance, &options(5000));
    }
}

#[test]
fn random_limits_are_kept_with_demands() {
    let (desk, mut rng) = (town(40, 3), fastrand::Rng::with_seed(6));
    let books = [Prices::trench_only(), Prices::example(), Prices::parse(DEAR_CABLE).unwrap()];
    for case in 0..18 {
        let limit = [MaxOutage::Towers(rng.usize(2..8)), MaxOutage::Towers(0), MaxOutage::Unlimited][case / 3 % 3];
        let mut instance = read(&desk, Some(books[case % 3].clone()), limit);
        instance.set_demands(instance.sites().map(|_| rng.u32(..8)).collect()).unwrap();
        (instance.rules.max_loop, instance.rules.max_chain) = (rng.usize(20..40), rng.usize(..7));
        instance.rules.set = if rng.bool() { RuleSet::Strict } else { RuleSet::Contest2018 };
        instance.rules.loops_per_hub = Some(1 + instance.total_demand() / instance.rules.max_loop / 2);
        let (mut partial, mut options) = (design(&instance, &options(5000)).design, options(2000));
        partial.loops.pop();
        options.routed_starts = vec![Start::new(partial.clone(), None)];
        design(&instance, &options);
        partial.loops.truncate(2);
        instance.constraints.max_outage = MaxOutage::Unlimited;
        fibre::lock_design(&mut instance, &partial).unwrap();
        options.routed_starts.clear();
        design(&instance, &options);
    }
}

#[test]
fn demands_that_fill_every_loop_are_packed() {
    let mut instance = read(&town(24, 2), Some(Prices::example()), MaxOutage::ChainLimit);
    // Only sums such as 13 + 9 + 8 and 12 + 11 + 7 fill the eight loops.
    instance.set_demands(instance.sites().map(|site| [13, 9, 8, 12, 11, 7][site.index() % 6]).collect()).unwrap();
    instance.rules.loops_per_hub = Some(4);
    assert_eq!(design(&instance, &options(200_000)).design.loops.len(), 8);
}

#[test]
fn loops_keep_to_a_length_that_the_free_design_breaks() {
    let mut instance = read(&town(60, 3), Some(Prices::trench_only()), MaxOutage::ChainLimit);
    let free = design(&instance, &options(20_000));
    let is_valid_at = |instance: &mut Instance, longest| {
        instance.constraints.max_loop_length = Some(longest);
        fibre::check_routes(instance, &free.design, free.routes.as_ref().unwrap()).is_valid()
    };
    let longest = (1..).map(|step| 500 * step).find(|&longest| is_valid_at(&mut instance, longest)).unwrap();
    assert!(!is_valid_at(&mut instance, longest * 2 / 3));
    design(&instance, &options(20_000));
}

#[test]
fn limits_that_no_search_meets_are_not_called_proven() {
    let mut instance = read(&town(12, 1), Some(Prices::trench_only()), MaxOutage::Towers(0));
    (instance.rules.max_loop, instance.rules.loops_per_hub) = (2, Some(1));
    let message = fibre::design(&[instance], &options(1000), |_| ()).unwrap_err().to_string();
    assert!(message.starts_with("no design was found for town: the nearest breaks a limit at "), "{message}");
}

#[test]
fn a_start_is_never_lost_and_one_that_misses_towers_is_completed() {
    let instance = read(&town(60, 2), Some(Prices::example()), MaxOutage::ChainLimit);
    let (long, mut short) = (design(&instance, &options(200_000)), options(1));
    assert!(design(&instance, &short).cost > long.cost);
    short.routed_starts = vec![Start::new(long.design.clone(), long.routes.clone())];
    assert!(design(&instance, &short).cost <= long.cost);
    let mut partial = long.design;
    partial.loops.iter_mut().for_each(|ring| _ = ring.chains.pop());
    short.routed_starts = vec![Start::new(partial, None)];
    design(&instance, &short);
}

#[test]
fn a_start_over_the_outage_limit_is_mended() {
    let desk = town(60, 2);
    let free = design(&read(&desk, Some(Prices::example()), MaxOutage::Unlimited), &options(20_000));
    let (instance, mut options) = (read(&desk, Some(Prices::example()), MaxOutage::Towers(2)), options(20_000));
    assert!(!fibre::check_routes(&instance, &free.design, free.routes.as_ref().unwrap()).is_valid());
    options.routed_starts = vec![Start::new(free.design, free.routes)];
    assert!(design(&instance, &options).cost > free.cost);
}

#[test]
fn a_start_that_new_demands_overfill_is_mended() {
    let mut instance = read(&town(60, 2), Some(Prices::example()), MaxOutage::ChainLimit);
    let (old, mut short) = (design(&instance, &options(200_000)), options(1));
    instance.set_demands(instance.sites().map(|site| if site.0 % 20 == 7 { 8 } else { 1 }).collect()).unwrap();
    assert!(!fibre::check_routes(&instance, &old.design, old.routes.as_ref().unwrap()).is_valid());
    let afresh = design(&instance, &short).cost;
    short.routed_starts = vec![Start::new(old.design, old.routes)];
    assert!(design(&instance, &short).cost < afresh);
}

#[test]
fn a_locked_chain_moves_with_its_anchor() {
    let mut instance = read(&town(30, 1), Some(Prices::example()), MaxOutage::ChainLimit);
    let towers: Vec<Site> = instance.towers().collect();
    let chain = fibre::Chain { anchor: towers[3], towers: vec![towers[7], towers[11]] };
    instance.constraints.locked_chains = vec![chain.clone()];
    let hub = instance.hubs().next().unwrap();
    instance.constraints.locked_loops = vec![vec![hub, towers[0], towers[1]]];
    assert!(design(&instance, &options(30_000)).design.loops.iter().any(|ring| ring.chains.contains(&chain)));
}

#[test]
fn where_cable_is_all_the_cost_the_design_matches_that_for_least_cable() {
    let desk = town(120, 2);
    let for_cable = read(&desk, None, MaxOutage::Unlimited);
    let instance = read(&desk, Some(Prices::parse(DEAR_CABLE).unwrap()), MaxOutage::Unlimited);
    // Single runs of either search differ by up to 0.1%, so several seeds are summed.
    let (mut own, mut rival) = (0, 0);
    for seed in 0..4 {
        let [mut short, mut long] = [options(100_000), options(1_000_000)];
        (short.seed, long.seed) = (seed, seed);
        rival += fibre::check_design(&instance, &design(&for_cable, &short).design).cost.unwrap();
        own += design(&instance, &long).cost;
    }
    assert!(own <= rival, "{own} > {rival}");
}

#[test]
fn a_design_without_lines_is_given_routes_within_the_limit() {
    let desk = town(150, 2);
    for limit in [MaxOutage::Towers(0), MaxOutage::Towers(5)] {
        let instance = read(&desk, Some(Prices::trench_only()), limit);
        let own = design(&instance, &options(20_000));
        let given = fibre::check_design(&instance, &own.design);
        assert!(given.cost.is_some_and(|cost| cost < own.cost * 5 / 4), "{given:?}");
    }
}

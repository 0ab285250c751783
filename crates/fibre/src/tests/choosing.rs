//! The choice of towers and hubs, against trying every choice with every trench.

use std::collections::{BTreeMap, BTreeSet};

use super::tiny;
use crate::anytime::{Budget, Rng};
use crate::problem::{Candidate, Choices, Cost, Site};
use crate::{Instance, Outcome};

fn searched(instance: &Instance, choices: Choices) -> Outcome {
    crate::design(&[instance.with_choices(choices)], &Budget::iterations(150_000), |_| ()).unwrap().outcomes.remove(0)
}

#[test]
fn values_and_budgets_get_the_best_towers_of_tiny_maps() {
    let mut rng = Rng::new(5);
    for case in 0..30 {
        let problem = tiny::random_map(&mut rng, [None, Some(0), Some(1)][case % 3]);
        let values: Vec<Option<Cost>> =
            problem.sites().map(|site| (!problem.is_hub(site)).then(|| rng.below(1200) as Cost)).collect();
        let hubs = problem.hubs().count();
        let sets: Vec<u64> = (0..1 << problem.towers().count()).map(|towers| towers << hubs).collect();
        let lost = |set: u64| {
            (0..).zip(&values).filter(|(site, _)| set >> site & 1 == 0).filter_map(|own| *own.1).sum::<Cost>()
        };
        let all: Vec<(Cost, Cost)> = sets
            .iter()
            .map(|&set| lost(set))
            .zip(tiny::optima(&problem, &sets))
            .filter(|own| own.1 < Cost::MAX)
            .collect();
        let choices = Choices {
            values: values.iter().map(|value| value.map(|value| 1000 * value)).collect(),
            ..Choices::default()
        };
        let found = searched(&problem, choices.clone());
        let total = found.cost + found.assessment.value_lost.unwrap() as Cost;
        assert_eq!(Some(total), all.iter().map(|(lost, cost)| lost + cost).min(), "case {case}");
        let budget = rng.pick(&all).1 + 2;
        let found = searched(&problem, Choices { budget: Some(budget), ..choices });
        let best = all.iter().copied().filter(|own| own.1 <= budget).min();
        assert_eq!(Some((found.assessment.value_lost.unwrap() as Cost, found.cost)), best, "case {case}");
    }
}

#[test]
fn the_best_hubs_of_tiny_maps_are_opened() {
    let mut rng = Rng::new(6);
    for case in 0..30 {
        let problem = tiny::random_map(&mut rng, [None, Some(0), Some(1)][case % 3]);
        let price = |hub: Site| (hub, Candidate { price: 1000 * rng.below(400) as i64, needs_trunk: false });
        let candidates: BTreeMap<Site, Candidate> = problem.hubs().map(price).collect();
        let choices = Choices { candidates: candidates.clone(), max_new_hubs: Some(2), ..Choices::default() };
        let cost = |set: u32| {
            let open: BTreeSet<Site> = problem.hubs().filter(|hub| set >> hub.0 & 1 == 1).collect();
            let trench = tiny::optimum(&problem.with_choices(choices.clone()).opening(&open));
            trench.saturating_add(open.iter().map(|hub| candidates[hub].price / 1000).sum())
        };
        let best = (1..1u32 << candidates.len()).filter(|set| set.count_ones() <= 2).map(cost).min();
        assert_eq!(Some(searched(&problem, choices).cost), best.filter(|&best| best < Cost::MAX), "case {case}");
    }
}

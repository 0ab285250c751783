//! Bounds with optional towers, candidate hubs, budgets and dear cable, against brute force and against the search.

use serde_json::json;

use super::{LIMITS, bound, certificates, mutate};
use crate::anytime::{Budget, Rng};
use crate::certificate::{Certificate, check_certificate};
use crate::problem::{Cost, Mills, to_mills};
use crate::source::Source;
use crate::tests::tiny::{GridPoint, TRENCH_ONLY, map, optimum, priced, scenario};
use crate::{Instance, Scenario};

/// A site with its price or its value, unless every design has it.
type Offer = (GridPoint, Option<Cost>);

#[derive(Clone)]
struct Case {
    hubs: Vec<Offer>,
    towers: Vec<Offer>,
    streets: Vec<[GridPoint; 2]>,
    limit: Option<usize>,
    budget: Option<Cost>,
    has_trunks: bool,
}

impl Case {
    /// A ring of streets with a gap or a chord, and sites just outside its corners.
    fn random(rng: &mut Rng, limit: Option<usize>) -> Case {
        let count = 5 + rng.below(2);
        let angles: Vec<f64> = (0..count).map(|at| (at as f64 + 0.7 * rng.unit()) * 6.2 / count as f64).collect();
        let point = |corner: usize, radius: f64| [radius * angles[corner].cos(), radius * angles[corner].sin()];
        let mut pairs: Vec<_> = (0..count).map(|corner| [corner, (corner + 1) % count]).collect();
        pairs.push([1, 3]);
        pairs.remove(rng.pick(&[0, 1, count]));
        let streets = pairs.iter().map(|pair| pair.map(|corner| point(corner, 2.0))).collect();
        let mut corners = Vec::from_iter(0..count);
        rng.shuffle(&mut corners);
        let mut offer = |site: usize, chance: f64, most: usize| {
            (point(corners[site], 2.3), rng.chance(chance).then(|| 1 + rng.below(most) as Cost))
        };
        let hubs = vec![offer(0, 0.3, 300), offer(1, 1.0, 300)];
        let towers = vec![offer(2, 0.3, 700), offer(3, 0.7, 700), offer(4, 1.0, 700)];
        Case { hubs, towers, streets, limit, budget: None, has_trunks: true }
    }

    fn instance(&self, book: &str) -> Instance {
        let mut table = String::from("id,type,lon,lat,value,price,has_trunk\n");
        for (site, &([lon, lat], amount)) in self.hubs.iter().chain(&self.towers).enumerate() {
            let (lon, lat, amount) = (lon / 1e3, lat / 1e3, amount.map_or(String::new(), |amount| amount.to_string()));
            table += &if site < self.hubs.len() {
                format!("s{site},hub,{lon:.15},{lat:.15},,{amount},{}\n", self.has_trunks)
            } else {
                format!("s{site},tower,{lon:.15},{lat:.15},{amount},,\n")
            };
        }
        let scenario = Scenario {
            sites: Some(Source::bytes("tiny.csv", table)),
            value_column: Some("value".into()),
            hub_cost_column: Some("price".into()),
            budget: self.budget,
            trust_positions: true,
            ..scenario(&[], &[], &self.streets, &[])
        };
        priced(scenario, self.limit, book)
    }

    /// The least build cost of each choice of towers and hubs, with the value that it leaves out.
    fn choices(&self) -> Vec<(Cost, Cost)> {
        let subsets = |offers: &[Offer]| -> Vec<(Vec<GridPoint>, Cost)> {
            let subset = |mask: usize| {
                let taken =
                    offers.iter().enumerate().filter(move |(at, _)| mask >> at & 1 == 1).map(|(_, offer)| offer);
                let is_whole = offers.iter().enumerate().all(|(at, offer)| offer.1.is_some() || mask >> at & 1 == 1);
                is_whole
                    .then(|| (taken.clone().map(|offer| offer.0).collect(), taken.filter_map(|offer| offer.1).sum()))
            };
            (0..1 << offers.len()).filter_map(subset).collect()
        };
        let (all, mut choices) = (self.towers.iter().filter_map(|tower| tower.1).sum::<Cost>(), Vec::new());
        for (towers, value) in subsets(&self.towers) {
            if towers.is_empty() {
                choices.push((0, all));
                continue;
            }
            for (hubs, price) in subsets(&self.hubs).into_iter().filter(|(hubs, _)| !hubs.is_empty()) {
                let trench = optimum(&map(&hubs, &towers, &self.streets, self.limit, TRENCH_ONLY).without_entries());
                choices
                    .extend(trench.checked_add(price).filter(|_| trench < Cost::MAX).map(|cost| (cost, all - value)));
            }
        }
        choices
    }
}

/// The most that any of some changed copies of the certificates proves.
fn proven_by_mutants(instance: &Instance, rng: &mut Rng) -> Cost {
    let (all, mut most) = (certificates(instance, Cost::MAX), 0);
    for certificate in [&all[0], &all[all.len() - 1]].repeat(40) {
        let mut mutant = json!(certificate);
        mutant["lower_bound"] = json!(0);
        (0..=rng.below(3)).for_each(|_| mutate(&mut mutant["trench"], rng));
        let proven = Certificate::parse(&mutant.to_string()).and_then(|read| check_certificate(instance, &read));
        most = most.max(proven.unwrap_or(0));
    }
    most
}

#[test]
fn no_choice_of_towers_and_hubs_beats_the_bound_with_or_without_a_budget() {
    let (mut rng, mut met) = (Rng::new(4), [0; 2]);
    for number in 0..40 {
        let case = Case::random(&mut rng, LIMITS[number % 4]);
        let choices = case.choices();
        let Some(least) = choices.iter().map(|(cost, lost)| cost + lost).min() else { continue };
        // A budget that one choice meets exactly is the hardest on rounding.
        let budget = rng.pick(&choices).0.max(1);
        let lost = choices.iter().filter(|choice| choice.0 <= budget).map(|choice| choice.1).min().unwrap();
        let truths: [(Option<Cost>, Mills); 2] = [(None, least), (Some(budget), to_mills(lost as f64))];
        for ((budget, truth), met) in truths.into_iter().zip(&mut met) {
            let instance = Case { budget, ..case.clone() }.instance(TRENCH_ONLY).without_entries();
            let bound = bound(&instance);
            assert!(bound.max(proven_by_mutants(&instance, &mut rng)) <= truth, "case {number}, budget {budget:?}");
            *met += usize::from(bound > 0 && bound >= truth - truth / 10);
        }
    }
    assert!(met[0] >= 25 && met[1] >= 5, "{met:?}");
}

#[test]
fn no_design_with_trunks_and_dear_cable_beats_the_bound() {
    let book =
        "[trench]\ndefault = 0.1\n[cable]\n2 = 1\n4 = 1.6\n6 = 2.1\n[equipment]\nclosure = 20\nport = 7\nslack = 5";
    let (mut rng, mut opened) = (Rng::new(5), 0);
    for number in 0..40 {
        let mut case = Case { has_trunks: number % 8 < 4, ..Case::random(&mut rng, LIMITS[number % 4]) };
        case.towers.iter_mut().for_each(|tower| tower.1 = tower.1.map(|value| 3 * value));
        let instance = case.instance(book);
        let run = crate::design(std::slice::from_ref(&instance), &Budget::iterations(5000), |_| ()).unwrap();
        let assessment = &run.outcomes[0].assessment;
        if run.outcomes[0].violations.is_empty() {
            assert!(Some(bound(&instance)) <= assessment.cost_with_value_lost, "case {number}");
            opened += assessment.hubs_opened.len();
        }
    }
    assert!(opened >= 10, "{opened}");
}

#[test]
fn fibres_are_charged_both_ways_to_the_hub() {
    // Twenty towers at the far end of 1,111.95 m. A metre of cable costs 0.1 for each tower that it could serve.
    let street = [[[0.0, 0.0], [10.0, 0.0]]];
    let case = map(&[[0.0, 0.0]], &[[10.0, 0.0]; 20], &street, None, "[trench]\ndefault = 1\n[cable]\n20 = 1\n40 = 2");
    // The trench, and one loop out and back at 2, which is the optimum.
    assert_eq!(bound(&case), 5560);
}

#[test]
fn a_certificate_holds_for_no_other_values_hubs_or_budget() {
    let case = Case { budget: Some(400), ..Case::random(&mut Rng::new(6), None) };
    let case = Case { hubs: vec![(case.hubs[0].0, None), case.hubs[1]], ..case };
    let certificate = certificates(&case.instance(TRENCH_ONLY), Cost::MAX).remove(0);
    let changes: [fn(&mut Case); 7] = [
        |case| case.towers[2].1 = Some(1000),
        |case| case.towers[2].1 = None,
        |case| case.hubs[1].1 = Some(1000),
        |case| case.hubs[1].1 = None,
        |case| case.has_trunks = false,
        |case| case.budget = Some(401),
        |case| case.budget = None,
    ];
    for change in changes {
        let mut other = case.clone();
        change(&mut other);
        let refusal = check_certificate(&other.instance(TRENCH_ONLY), &certificate).unwrap_err();
        assert!(refusal.to_string().contains("another instance"));
    }
}

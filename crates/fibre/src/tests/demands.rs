//! The search and the bound for build cost against brute force, where towers have demands.

use petgraph::graph::{NodeIndex, UnGraph};

use super::tiny;
use crate::anytime::Rng;
use crate::problem::{Cost, Problem, Site};
use crate::{Instance, check_certificate};

/// Cables by their fibres, of which the first is too thin for any demand but 0.
const CABLES: [(usize, f64); 4] = [(1, 0.25), (4, 1.0), (10, 3.0), (24, 4.0)];
const SLACK: f64 = 50.0;

/// One hub and up to five towers on streets that form a tree, so that every design has the same trench.
fn random_tree(rng: &mut Rng) -> Instance {
    let cables: String = CABLES.iter().map(|(fibres, price)| format!("{fibres} = {price}\n")).collect();
    let book = format!("[trench]\ndefault = 2\n[cable]\n{cables}[equipment]\nclosure = 9\nsplice = 7\nport = 30\n");
    let corners: Vec<tiny::GridPoint> = (0..6).map(|corner| [2.0 * f64::from(corner), 6.0 * rng.unit()]).collect();
    let streets: Vec<_> =
        (1..6).map(|corner| [corners[corner], corners[corner - 1 - rng.below(corner.min(2))]]).collect();
    let sites: Vec<_> = (0..4 + rng.below(3)).map(|_| rng.pick(&corners)).collect();
    let least = rng.below(4);
    let demands: Vec<usize> = sites.iter().map(|_| least + rng.below(5)).collect();
    let mut scenario = tiny::scenario(&[[sites[0][0], sites[0][1] + 0.1]], &sites[1..], &streets, &demands);
    scenario.max_loop = Some(4 + rng.below(9));
    scenario.max_chain = Some(rng.below(7));
    scenario.loops_per_hub = rng.pick(&[None, None, Some(1), Some(2)]);
    tiny::priced(scenario, None, &format!("{book}slack = {SLACK}")).without_entries()
}

fn subsets(set: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(set), move |&part| Some(part.wrapping_sub(1) & set)).take_while(|&part| part > 0)
}

fn members(set: usize) -> impl Iterator<Item = usize> {
    (0..8).filter(move |site| set >> site & 1 == 1)
}

fn least(costs: impl Iterator<Item = f64>) -> f64 {
    costs.fold(f64::INFINITY, f64::min)
}

/// The least sum of `cost` over at most so many parts of a set.
fn partition(set: usize, parts: usize, cost: &dyn Fn(usize) -> f64) -> f64 {
    let firsts = subsets(set).filter(|part| parts > 0 && part.trailing_zeros() == set.trailing_zeros());
    if set == 0 { 0.0 } else { least(firsts.map(|part| cost(part) + partition(set ^ part, parts - 1, cost))) }
}

/// The shortest way through a set, and then to `end` if there is one.
fn tour(metres: &[Vec<f64>], from: usize, set: usize, end: Option<usize>) -> f64 {
    let onward = members(set).map(|next| metres[from][next] + tour(metres, next, set ^ 1 << next, end));
    if set == 0 { end.map_or(0.0, |end| metres[from][end]) } else { least(onward) }
}

/// Tries every design. It is infinite if there is none.
fn optimum(problem: &Problem) -> f64 {
    let ducts = problem.graph().unwrap().all.iter();
    let graph = UnGraph::<(), f64>::from_edges(ducts.map(|duct| (duct.ends[0], duct.ends[1], duct.metres)));
    let legs_from = |from: Site| {
        let metres = petgraph::algo::dijkstra(&graph, from.0.into(), None, |edge| *edge.weight());
        problem.sites().map(|to| metres[&NodeIndex::new(to.index())] + SLACK).collect()
    };
    let (metres, rules): (Vec<Vec<f64>>, _) = (problem.sites().map(legs_from).collect(), problem.rules);
    let load = |set| members(set).map(|site| problem.demand(Site::at(site))).sum::<usize>();
    let price = |set| least(CABLES.iter().filter(|size| size.0 >= 2 * load(set)).map(|size| size.1));
    let circuit = |set: usize| {
        least(subsets(set).filter(|&ring| load(ring) <= rules.max_loop).map(|ring| {
            let chain = |part: usize| {
                let anchors = members(ring).filter(|_| load(part).max(1) <= rules.max_chain);
                price(part) * least(anchors.map(|anchor| tour(&metres, anchor, part, None)))
            };
            2.0 * 30.0 + price(set) * tour(&metres, 0, ring, Some(0)) + partition(set ^ ring, usize::MAX, &chain)
        }))
    };
    let towers = (1 << problem.site_count()) - 2;
    let equipment = 9 * members(towers).count() + 7 * 4 * load(towers);
    partition(towers, rules.loops_per_hub.unwrap_or(usize::MAX), &circuit)
        + (tiny::optimum(problem) + equipment as Cost) as f64
}

#[test]
fn the_search_meets_the_optimum_and_the_bound_never_passes_it() {
    let (mut rng, mut solved) = (Rng::new(4), 0);
    for case in 0..80 {
        let problem = random_tree(&mut rng);
        let optimum = optimum(&problem);
        if optimum.is_infinite() {
            continue;
        }
        // The trench is rounded on its own here.
        let cost = tiny::searched(&problem, 100_000, optimum as Cost + 1);
        assert!((cost as f64 - optimum).abs() <= 1.0, "case {case}: {cost}, not {optimum}");

        let mut prover = crate::bound::Prover::new(&problem);
        while let Some(job) = prover.next(Cost::MAX, || unreachable!()) {
            prover.absorb(job.run(&|| false).0);
        }
        let certificate = prover.proof().certificate(&problem);
        let bound = check_certificate(&problem, &certificate).unwrap();
        assert!(tiny::optimum(&problem) < bound && bound <= cost, "case {case}: {bound} against {cost}");
        let other = problem.sites().map(|site| (problem.demand(site) ^ usize::from(site.0 == 1)) as u32).collect();
        let problem = Problem::clone(&problem).with_demands(other).unwrap();
        assert!(check_certificate(&problem, &certificate).unwrap_err().to_string().contains("demands"));
        solved += 1;
    }
    assert!(solved >= 40, "{solved}");
}

use std::collections::VecDeque;
use std::sync::Arc;

use petgraph::unionfind::UnionFind;

use super::first::{first_trench, mend};
use super::forest::{Forest, Savepoint};
use super::survey::{HUB, Survey, weight_of};
use super::window::Window;
use super::{NO_LIMIT, Trench, TrenchSearch};
use crate::anytime::Rng;
use crate::solve::build::network::{Edge, NONE, Network, Node};

const LIMITS: [u64; 4] = [0, 2, 5, NO_LIMIT];

/// Joined streets, some of them free, parallel or loops, each to one of the `span` nodes before it.
fn random_network(nodes: usize, edges: usize, span: usize, rng: &mut Rng) -> Arc<Network> {
    let mut own = vec![Node::default(); nodes];
    (0..=nodes / 2).for_each(|_| own[rng.below(nodes)].towers += 1 + rng.below(2) as u32);
    (0..=rng.below(3)).for_each(|_| own[rng.below(nodes)].is_hub = true);
    let street = |edge: usize| {
        let node = if edge + 1 < nodes { edge + 1 } else { rng.below(nodes) };
        let ends = [node, node.saturating_sub(1 + rng.below(span))].map(|end| end as u32);
        Edge { ends, cost: 1000 * rng.below(20) as i64, metres: 0.0, is_avoidable: true, entry: NONE }
    };
    let mut network = Network::new(own, (0..edges).map(street).collect());
    for edge in 0..edges {
        let (parts, [a, b]) = (parts(&network, |other| other != edge), network.edges[edge].ends);
        network.edges[edge].is_avoidable = parts.equiv(a, b);
    }
    Arc::new(network)
}

fn parts(network: &Network, is_dug: impl Fn(usize) -> bool) -> UnionFind<u32> {
    let mut parts = UnionFind::new(network.nodes.len());
    for edge in (0..network.edges.len()).filter(|&edge| is_dug(edge)) {
        parts.union(network.edges[edge].ends[0], network.edges[edge].ends[1]);
    }
    parts
}

fn weight(network: &Network, parts: &UnionFind<u32>, node: u32) -> u64 {
    (0..).zip(&network.nodes).filter(|&(other, _)| parts.equiv(node, other)).map(|(_, own)| weight_of(own)).sum()
}

/// The cost of a valid trench, found by cutting each edge in turn.
fn cost_if_valid(network: &Network, is_dug: &[bool], limit: u64) -> Option<i64> {
    let whole = parts(network, |edge| is_dug[edge]);
    let is_fed = |node: u32| network.hubs.iter().any(|&hub| whole.equiv(node, hub));
    let survives = |cut: usize| {
        let (parts, edge) = (parts(network, |edge| is_dug[edge] && edge != cut), network.edges[cut]);
        let lost = || edge.ends.map(|end| weight(network, &parts, end)).into_iter().min().unwrap();
        parts.equiv(edge.ends[0], edge.ends[1]) || lost() <= if edge.is_avoidable { limit } else { HUB - 1 }
    };
    let dug = || (0..is_dug.len()).filter(|&edge| is_dug[edge]);
    let is_valid = (0..).zip(&network.nodes).all(|(node, own)| own.towers == 0 || is_fed(node)) && dug().all(survives);
    is_valid.then(|| dug().map(|edge| network.edges[edge].cost).sum())
}

/// Runs jobs with three out at once, and checks the trench after each.
fn search(network: &Arc<Network>, limit: u64, jobs: usize, seed: u64) -> TrenchSearch {
    let mut search = TrenchSearch::new(network.clone(), limit, Rng::new(seed), &|| false);
    let (mut out, mut cost) = (VecDeque::new(), i64::MAX);
    for _ in 0..jobs {
        while out.len() < 3 {
            out.push_back(search.next(100_000));
        }
        assert_eq!(cost_if_valid(network, &search.trench.is_dug, limit), Some(search.trench.cost));
        assert!(search.trench.cost <= std::mem::replace(&mut cost, search.trench.cost));
        let (done, moves) = out.pop_front().unwrap().run(&|| false);
        search.absorb(done, moves);
    }
    search
}

#[test]
fn tiny_networks_get_the_cheapest_of_all_trenches() {
    for seed in 0..200 {
        let mut rng = Rng::new(seed);
        let (network, limit) = (random_network(2 + rng.below(7), 11, 4, &mut rng), LIMITS[seed as usize % 4]);
        let subsets = (0..1 << 11).map(|bits: u32| (0..11).map(|edge| bits >> edge & 1 == 1).collect::<Vec<_>>());
        let least = subsets.filter_map(|is_dug| cost_if_valid(&network, &is_dug, limit)).min();
        assert_eq!(Some(search(&network, limit, 30, seed).trench.cost), least, "seed {seed}");
    }
}

#[test]
fn overlapping_jobs_keep_the_trench_valid_and_repeat_by_seed() {
    for (seed, limit) in (0..).zip(LIMITS) {
        let network = random_network(500, 800, 12, &mut Rng::new(seed));
        let [first, second] = [(); 2].map(|()| search(&network, limit, 6, seed).trench);
        assert_eq!(first.is_dug, second.is_dug);
        assert!(first.cost < first_trench(network, limit, &|| false).cost);
    }
}

#[test]
fn a_trench_with_more_rings_than_a_forest_holds_is_still_searched() {
    let network = random_network(900, 2500, 2, &mut Rng::new(1));
    let (first, mut survey) = (first_trench(network.clone(), 0, &|| false), Survey::new(&network, 0));
    survey.run(&first);
    assert!(survey.rings > super::forest::MAX_RINGS);
    assert!(search(&network, 0, 3, 1).trench.cost < first.cost);
}

#[test]
fn crossing_takes_only_what_is_valid_and_no_dearer() {
    let network = random_network(60, 100, 8, &mut Rng::new(1));
    let [better, unprotected] = [0, NO_LIMIT].map(|limit| search(&network, limit, 10, 1).trench);
    let mut search = TrenchSearch::new(network, 0, Rng::new(2), &|| false);
    let first = search.trench.clone();
    for (offer, most) in [(&unprotected, first.cost), (&better, better.cost), (&first, better.cost)] {
        search.cross(&offer.is_dug);
        assert_eq!(cost_if_valid(&first.network, &search.trench.is_dug, 0), Some(search.trench.cost));
        assert!(search.trench.cost <= most);
    }
    assert!(unprotected.cost < better.cost && better.cost < first.cost);
}

#[test]
fn a_forest_knows_its_bridges_through_any_changes() {
    for seed in 0..20 {
        let mut rng = Rng::new(seed);
        let network = random_network(25, 45, 8, &mut rng);
        let mut forest = Forest::new(first_trench(network.clone(), 2, &|| false), 2);
        for _ in 0..150 {
            let edge = rng.below(network.edges.len());
            match rng.below(20) {
                0 => forest.go_back(Savepoint::default()),
                1..4 => forest.commit(),
                _ if forest.trench.is_dug[edge] => forest.fill(edge),
                _ => assert!(network.edges[edge].ends[0] == network.edges[edge].ends[1] || forest.dig(edge)),
            }
            for (node, link) in (0..).zip(&forest.links) {
                let parts = parts(&network, |edge| forest.trench.is_dug[edge] && edge as u32 != link.edge);
                let is_root = forest.way_up(node).count() == 1;
                assert_eq!(link.is_on_ring(), !is_root && parts.equiv(node, link.parent));
                assert!(link.is_on_ring() || link.weight == weight(&network, &parts, node));
                assert!(!is_root || link.weight < HUB || network.nodes[node as usize].is_hub);
            }
        }
    }
}

#[test]
fn a_window_stands_for_a_valid_trench_at_no_more_cost() {
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        let (network, limit) = (random_network(60, 90, 6, &mut rng), LIMITS[seed as usize % 4]);
        let (mut trench, from) = (first_trench(network.clone(), limit, &|| false), rng.below(45) as u32);
        let (window, cost) =
            (Window::round(&network, &trench.is_dug, &Vec::from_iter(from..from + 15), &[]), trench.cost);
        assert!(cost_if_valid(&window.trench.network, &window.trench.is_dug, limit).is_some());
        window.changes(&trench.is_dug).into_iter().for_each(|edge| trench.set(edge, !trench.is_dug[edge]));
        assert!(cost_if_valid(&network, &trench.is_dug, limit).is_some_and(|after| after <= cost));
    }
}

#[test]
fn a_way_round_does_not_lead_through_another_hub() {
    // A tower at 1 hangs on hub 0. Its way round by 3 is cheapest in at one entry of hub 2 and out at the other.
    let mut nodes = vec![Node::default(); 4];
    (nodes[0].is_hub, nodes[1].towers, nodes[2].is_hub) = (true, 1, true);
    let edges = [([0, 1], 1, NONE), ([0, 3], 5, NONE), ([1, 3], 100, NONE), ([2, 1], 6, 0), ([2, 3], 6, 1)]
        .map(|(ends, cost, entry)| Edge { ends, cost, metres: 1.0, is_avoidable: true, entry });
    let mut trench = Trench::new(Arc::new(Network { entries: vec![1], ..Network::new(nodes, edges.to_vec()) }), [0]);
    mend(&mut trench, 0);
    assert_eq!((trench.is_dug, trench.entries), (vec![true, true, true, false, false], vec![1]));
}

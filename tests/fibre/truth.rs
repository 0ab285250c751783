//! Tiny instances, and their optima by exhaustion.

use ringwright::fibre::{Cost, Instance, RuleSet, Site, SiteKind};

use crate::library::{of_matrix, with_rules};
const IMPOSSIBLE: Cost = Cost::MAX / 4;

/// Up to `most_towers` towers, with hubs among them, asymmetric and zero distances, and limits that bind.
pub fn tiny(seed: u64, most_towers: usize) -> Instance {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut kinds = [vec![SiteKind::Hub; rng.usize(1..=3)], vec![SiteKind::Tower; rng.usize(1..=most_towers)]].concat();
    rng.shuffle(&mut kinds);
    let (sites, longest, planar) = (kinds.len(), [3, 30, 1000, 2_000_000_000][rng.usize(..4)], rng.bool());
    let places: Vec<[u32; 2]> = (0..sites).map(|_| [rng.u32(..=longest / 3), rng.u32(..=longest / 3)]).collect();
    let distances = (0..sites * sites).map(|cell| match (places[cell / sites], places[cell % sites]) {
        (a, b) if planar => a[0].abs_diff(b[0]) + a[1].abs_diff(b[1]) + rng.u32(..=longest / 10),
        _ if rng.u8(..8) == 0 => 0,
        _ => rng.u32(..=longest),
    });
    let mut instance = of_matrix("tiny", kinds, distances.collect());
    instance =
        with_rules(&instance, |rules| rules.set = if rng.bool() { RuleSet::Strict } else { RuleSet::Contest2018 });
    instance = with_rules(&instance, |rules| rules.max_loop = [0, 1, 2, 2, 3, 3, 4, 30][rng.usize(..8)]);
    instance = with_rules(&instance, |rules| rules.max_chain = [0, 0, 1, 1, 2, 2, 3, 5][rng.usize(..8)]);
    instance = with_rules(&instance, |rules| rules.loops_per_hub = [None, None, Some(1), Some(2)][rng.usize(..4)]);
    instance
}

/// A [`tiny`] instance with demands from 0 to 6, some of them too large for a chain or for a loop.
pub fn tiny_with_demands(seed: u64, most_towers: usize) -> Instance {
    let (mut instance, mut rng) = (tiny(seed, most_towers), fastrand::Rng::with_seed(!seed));
    let (least, most) = (rng.u32(..=1), rng.u32(2..=6));
    instance = instance.with_demands(instance.sites().map(|_| rng.u32(least..=most)).collect()).unwrap();
    instance =
        with_rules(&instance, |rules| rules.max_loop = instance.rules.max_loop * rng.usize(2..=most as usize + 2) / 2);
    instance = with_rules(&instance, |rules| rules.max_chain *= rng.usize(1..=2));
    instance
}

fn subsets(set: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(set), move |&part| (part > 0).then(|| (part - 1) & set))
}

/// The least cost of any design with one hub a loop, or none if there is no design.
pub fn optimum(instance: &Instance) -> Option<Cost> {
    let towers: Vec<Site> = instance.towers().collect();
    let (all, rules) = ((1usize << towers.len()) - 1, instance.rules);
    let members = |set: usize| (0..towers.len()).filter(move |bit| set >> bit & 1 == 1);
    let load = |set: usize| members(set).map(|bit| instance.demand(towers[bit])).sum::<usize>();
    // Per set of towers, the shortest way from `start` through all of them, and then to `end` if there is one.
    let tours = |start: Site, end: Option<Site>, limit: usize| -> Vec<Cost> {
        let mut ending_at = vec![vec![IMPOSSIBLE; towers.len()]; all + 1];
        for set in (1..=all).filter(|&set| load(set).max(1) <= limit) {
            for last in members(set) {
                let rest = set ^ (1 << last);
                let via = members(rest)
                    .map(|before| ending_at[rest][before] + instance.distance(towers[before], towers[last]));
                ending_at[set][last] = via.min().unwrap_or(instance.distance(start, towers[last]));
            }
        }
        let closed =
            |set: usize, last: usize| ending_at[set][last] + end.map_or(0, |end| instance.distance(towers[last], end));
        (0..=all).map(|set| members(set).map(|last| closed(set, last)).min().unwrap_or(0)).collect()
    };
    let mut on_loops = vec![IMPOSSIBLE; all + 1];
    on_loops[0] = 0;
    for hub in instance.hubs() {
        let one_loop = tours(hub, Some(hub), rules.max_loop);
        for _ in 0..rules.loops_per_hub.unwrap_or(towers.len()) {
            on_loops = (0..=all)
                .map(|set| subsets(set).map(|part| one_loop[part] + on_loops[set ^ part]).min().unwrap())
                .collect();
        }
    }
    let chains_off: Vec<Vec<Cost>> = instance.sites().map(|anchor| tours(anchor, None, rules.max_chain)).collect();
    let total = |looped: usize| {
        let hubs = instance.hubs().filter(|_| rules.set == RuleSet::Contest2018);
        let anchors: Vec<Site> = members(looped).map(|bit| towers[bit]).chain(hubs).collect();
        let one_chain =
            |part: usize| anchors.iter().map(|anchor| chains_off[anchor.index()][part]).min().unwrap_or(IMPOSSIBLE);
        let mut on_chains = vec![0; all + 1];
        for set in (1..=all).filter(|set| set & looped == 0) {
            let splits = subsets(set).filter(|&part| part > 0).map(|part| one_chain(part) + on_chains[set ^ part]);
            on_chains[set] = splits.fold(IMPOSSIBLE, Cost::min);
        }
        on_loops[looped] + on_chains[all ^ looped]
    };
    (0..=all).map(total).min().filter(|&cost| cost < IMPOSSIBLE)
}

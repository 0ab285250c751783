//! What a bound on build cost is about: the least that each duct and each tower can cost.

use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::network::{Edge, Network};
use crate::check::limited_ducts;
use crate::problem::{Design, MILLS, Mills, Prices, Problem, to_mills};
use crate::streets::{Class, Graph};

/// A judge that reads drawn lines to the decimetre takes a cut in a duct of up to this many metres for rounding.
const SPECK: f64 = 0.35;

fn rounded_down(money: f64) -> Mills {
    (money * MILLS) as Mills
}

/// The reduced network, in which all hubs are one. Without streets it is empty, and only the equipment counts.
pub(crate) fn network_of(problem: &Problem, prices: &Prices) -> Network {
    let is_limited = problem.graph().map(|graph| limited_ducts(problem, graph)).unwrap_or_default();
    reduced(problem, prices, &|duct| !is_limited[duct], true)
}

/// That of version 1, whose rules limited the cuts in single ducts that have a way round, and closed every loop.
pub(crate) fn first_network_of(problem: &Problem, prices: &Prices) -> Network {
    reduced(problem, prices, &|duct| problem.graph().is_some_and(|graph| graph.unavoidable()[duct]), false)
}

fn reduced(problem: &Problem, prices: &Prices, is_exempt: &dyn Fn(usize) -> bool, joins_hubs: bool) -> Network {
    let cable_for = |demand: usize| prices.cable_for(demand).map_or(0.0, |size| size.price);
    let demands = || problem.towers().map(|tower| problem.demand(tower));
    let cable = cable_for(demands().min().unwrap_or(1));
    // A leg ends at each tower. There are no more cables than towers, and the cost of each is rounded to a mill.
    let slack = |price: f64| rounded_down(prices.equipment.slack * price) - Mills::from(price > 0.0);
    let count = problem.towers().count() as Mills;
    let ports = count.min(1) * if problem.rules.hubs_anchor() { 1 } else { 2 };
    let at_tower = |demand| to_mills(prices.at_tower(demand)).saturating_add(slack(cable_for(demand)));
    let fixed = demands().map(at_tower).fold(0, Mills::saturating_add);
    let fixed = fixed.saturating_add(to_mills(prices.equipment.port).saturating_mul(ports));
    let Some(graph) = problem.graph() else { return Network::new(Vec::new(), Vec::new(), Vec::new(), fixed, None) };

    // Sites in one place share a drop, so the first stands for them all.
    let (mut towers, mut hubs) = (vec![0; graph.node_count()], Vec::new());
    let (mut stand_ins, mut places) = (Vec::from_iter(0..graph.node_count() as u32), FxHashMap::default());
    for site in problem.hubs().chain(problem.towers()) {
        let drop = &graph.all[site.index()];
        let own = hubs.first().copied().filter(|_| joins_hubs && problem.is_hub(site)).unwrap_or(site.0);
        let first = *places.entry((drop.shape[0].map(f64::to_bits), drop.ends[1])).or_insert(own);
        stand_ins[site.index()] = first;
        towers[first as usize] += u32::from(!problem.is_hub(site));
        if problem.is_hub(site) && first == site.0 {
            hubs.push(first);
        }
    }
    let (mut edges, mut drops) = (Vec::new(), FxHashSet::default());
    for (number, duct) in graph.all.iter().enumerate() {
        let ends = duct.ends.map(|end| stand_ins[end as usize]);
        let is_link = duct.class == Class::Drop && ends[0] == ends[1];
        if !is_link && (duct.class != Class::Drop || drops.insert((ends, duct.shape[0].map(f64::to_bits)))) {
            // Whatever is dug holds at least one cable.
            let cost = prices.trench_cost(duct).saturating_add(rounded_down(duct.metres * cable));
            edges.push(Edge { ends, cost, is_exempt: is_exempt(number) || duct.metres <= SPECK });
        }
    }
    Network::new(edges, towers, hubs, fixed, problem.outage_limit()).reduced()
}

/// Whether the problem's lower bounds apply to a design. No loop may pass through a hub. Under the build objective, its
/// routes must also keep to the problem's own ducts: a drop that was drawn to another foot could save trench.
pub(crate) fn bound_covers(problem: &Problem, design: &Design) -> bool {
    let drawn = |graph: &Graph| graph.all.len() - graph.open_ducts();
    let graphs = problem.prices().and(problem.graph()).zip(design.graph.as_ref());
    design.has_one_hub_loops(problem)
        && !problem.chooses()
        && graphs.is_none_or(|(own, taken)| drawn(own) == drawn(taken))
}

/// SHA-256 over the limit, the prices, the sites, the ducts, any demands and, from version 2, the rules on digs;
/// `docs/bounds.md` gives the order.
pub(crate) fn fingerprint(problem: &Problem, prices: &Prices, version: u32) -> String {
    let mut hash = Sha256::new();
    let mut add = |numbers: &[i64]| numbers.iter().for_each(|number| hash.update(number.to_le_bytes()));
    let equipment = prices.equipment;
    add(&[problem.outage_limit().map_or(-1, |limit| limit.try_into().unwrap_or(i64::MAX))]);
    add(&[prices.fibres_per_tower, prices.cables.len(), problem.site_count()].map(|count| count as i64));
    add(&[equipment.closure, equipment.splice, equipment.port, equipment.slack].map(rounded_down));
    prices.cables.iter().for_each(|size| add(&[size.fibres as i64, rounded_down(size.price)]));
    problem.sites().for_each(|site| add(&[problem.is_hub(site).into()]));
    for duct in problem.graph().into_iter().flat_map(|graph| &graph.all) {
        add(&[duct.ends[0].into(), duct.ends[1].into(), rounded_down(duct.metres), prices.trench_cost(duct)]);
    }
    problem.towers().filter(|_| problem.has_demands()).for_each(|tower| add(&[problem.demand(tower) as i64]));
    if version > 1 {
        add(&[rounded_down(problem.digs.separation), problem.locks.is_empty().into()]);
        for &([lon, lat], radius) in &problem.digs.accepted {
            add(&[lon * 1e4, lat * 1e4, radius].map(rounded_down));
        }
    }
    if prices.spare_percent > 0 {
        add(&[prices.spare_percent as i64]);
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

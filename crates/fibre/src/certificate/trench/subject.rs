//! Which problem and which designs a bound on build cost is about.

use sha2::{Digest, Sha256};

use super::value::value_budget;
use crate::problem::{Design, MILLS, Mills, Prices, Problem};
use crate::streets::Graph;

pub(super) fn rounded_down(money: f64) -> Mills {
    (money * MILLS) as Mills
}

/// Whether the problem's lower bounds apply to a design. No loop may pass through a hub. Under the build objective, its
/// routes must also keep to the problem's own ducts: a drop that was drawn to another foot could save trench.
pub(crate) fn bound_covers(problem: &Problem, design: &Design) -> bool {
    let drawn = |graph: &Graph| graph.all.len() - graph.open_ducts();
    let graphs = problem.prices().and(problem.graph()).zip(design.graph.as_ref());
    design.has_one_hub_loops(problem) && graphs.is_none_or(|(own, taken)| drawn(own) == drawn(taken))
}

/// SHA-256 over the limit, the prices, the sites, the ducts, any demands, the rules on digs and any choices;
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
    if problem.chooses() {
        add(&[value_budget(problem).unwrap_or(-1), problem.choices.max_new_hubs.map_or(-1, |most| most as i64)]);
        for site in problem.sites() {
            let price = problem.choices.candidates.get(&site).map(|candidate| candidate.price);
            add(&[problem.value(site).or(price).unwrap_or(-1), problem.needs_trunk(site).into()]);
        }
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

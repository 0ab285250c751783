//! Layouts for what comes from elsewhere: locks, starts, designs that only want routes, and trenches.

use std::cmp::Reverse;
use std::sync::Arc;

use super::circuit::Circuit;
use super::draft::LockedChains;
use super::import::{circuits_of, part_hub_chains};
use super::lay::lay;
use super::layout::Layout;
use super::negotiate::negotiate;
use crate::anytime::{Interrupted, Rng};
use crate::build::ground::Ground;
use crate::model::{Design, Instance, Loop, Routes};

/// The locked cables alone; or none, if no streets join the sites of one.
pub(crate) fn locked_layout(instance: &Instance, ground: Arc<Ground>) -> Option<Layout> {
    let mut loops: Vec<Loop> = instance.constraints.locked_rings().collect();
    let mut homes: rustc_hash::FxHashMap<_, _> = loops
        .iter()
        .enumerate()
        .flat_map(|(index, ring)| ring.towers.iter().map(move |&tower| (tower, index)))
        .collect();
    let hub = instance.hubs().next()?;
    for chain in &instance.constraints.locked_chains {
        // A loop of no towers stands in for the one that its anchor will be on.
        let index = *homes.entry(chain.anchor).or_insert_with(|| {
            let hub = if instance.is_hub(chain.anchor) { chain.anchor } else { hub };
            loops.push(Loop::new(hub, Vec::new()));
            loops.len() - 1
        });
        loops[index].chains.push(chain.clone());
    }
    let mut circuits = circuits_of(instance, &ground, &Design { loops }, None);
    negotiate(&mut Layout::empty(ground.clone(), Arc::default()).draft(), &mut circuits, &|| false).then_some(())?;
    let loose =
        circuits.extract_if(.., |circuit| circuit.ring.stops.is_empty() && !instance.is_hub(circuit.chains[0].from));
    let locked_chains: LockedChains = loose.map(|circuit| (circuit.chains[0].from, circuit.chains)).collect();
    let mut layout = Layout::empty(ground, Arc::new(locked_chains));
    part_hub_chains(circuits).into_iter().for_each(|circuit| _ = layout.add(Arc::new(circuit)));
    Some(layout)
}

/// A design that holds the locks of `base` as a layout, and the work that it took. It may miss towers.
pub(crate) fn layout_of(
    instance: &Instance,
    base: &Layout,
    design: &Design,
    routes: Option<&Routes>,
    interrupted: Interrupted<'_>,
) -> (Option<Layout>, u64) {
    let mut layout = Layout::empty(base.ledger.ground.clone(), base.locked_chains.clone());
    if !design.has_one_hub_loops(instance) {
        return (None, 1);
    }
    let (mut draft, mut circuits) =
        (layout.draft(), part_hub_chains(circuits_of(instance, &base.ledger.ground, design, routes)));
    let is_joined = negotiate(&mut draft, &mut circuits, interrupted);
    for mut circuit in circuits {
        unload(&mut circuit, &base.ledger.ground);
        if !circuit.is_empty() {
            layout.add(Arc::new(circuit));
        }
    }
    (is_joined.then_some(layout), draft.work())
}

/// Takes towers off the cables that their demands overfill. Placing those anew disturbs less than annealing would.
fn unload(circuit: &mut Circuit, ground: &Ground) {
    let surplus = |circuit: &Circuit| {
        circuit.cables().filter(|(_, cable)| cable.line.is_none()).find_map(|(which, cable)| {
            let limit = if which.is_none() { ground.rules.max_loop } else { ground.rules.max_chain };
            let over = cable.load(ground).checked_sub(limit).filter(|&over| over > 0)?;
            let is_anchor = |tower| circuit.chains.iter().any(|chain| chain.from == tower);
            let free = cable.stops.iter().filter(|stop| !stop.is_built && ground.demand(stop.site) > 0);
            free.map(|stop| stop.site).min_by_key(|&tower| (is_anchor(tower), Reverse(ground.demand(tower).min(over))))
        })
    };
    while let Some(tower) = surplus(circuit) {
        circuit.remove(tower, &mut Vec::new());
    }
}

/// Routes for a design as it stands, within the limits if it finds such. None if a loop passes a second hub, or no
/// streets join the ends of a leg.
pub(crate) fn routes_for(instance: &Instance, design: &Design) -> Option<Routes> {
    let has_hubs =
        design.loops.iter().all(|ring| instance.is_hub(ring.hub) && ring.served().all(|site| !instance.is_hub(site)));
    let towers: rustc_hash::FxHashSet<_> = design.loops.iter().flat_map(Loop::served).collect();
    let is_plain = has_hubs && towers.len() == design.loops.iter().flat_map(Loop::served).count();
    let ground = is_plain.then(|| Arc::new(Ground::new(instance)))?;
    let mut circuits = circuits_of(instance, &ground, design, None);
    negotiate(&mut Layout::empty(ground.clone(), Arc::default()).draft(), &mut circuits, &|| false).then_some(())?;
    Some(Routes {
        graph: ground.graph.clone(),
        loops: circuits.iter().map(|circuit| circuit.routed(&ground)).collect(),
    })
}

/// A design within the limits whose cables keep to these ducts, if one is found.
pub(crate) fn lay_in_trench(instance: &Instance, ducts: &[u32]) -> Option<(Design, Routes)> {
    let ground = Arc::new(Ground::new(instance));
    let base = locked_layout(instance, ground.clone())?;
    let layout = lay(&base, &ground.edges_within(ducts), &mut Rng::new(0), &|| false).0?;
    (layout.is_valid() && !layout.has_dug).then(|| layout.design())
}

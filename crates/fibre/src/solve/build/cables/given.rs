//! Layouts for what comes from elsewhere: locks, starts, designs that only want routes, and trenches.

use std::cmp::Reverse;
use std::sync::Arc;

use super::editor::LockedChains;
use super::import::{laid_loops_of, part_hub_chains};
use super::laid_loop::{LaidCable, LaidLoop, Trunk};
use super::lay::{Purpose, lay};
use super::layout::Layout;
use super::negotiate::{lacks_a_route, legs, negotiate};
use super::plan::Plan;
use super::review::name_heirs;
use crate::anytime::{Interrupted, Rng};
use crate::problem::{Design, Locks, Loop, Problem, Site};
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::edge_of;

/// The locked and frozen cables alone; or none, if no streets join the sites of one.
pub(crate) fn locked_layout(problem: &Problem, model: Arc<BuildModel>) -> Option<Layout> {
    // What is built may be over the outage limit, and must not block what is new.
    let mut layout = held_layout(problem, &problem.locks, model.clone())?;
    let faults = layout.occupancy.losses.faults();
    if !problem.review.frozen.is_empty() {
        layout = held_layout(problem, &problem.locks.and(&problem.review.frozen), model)?;
    }
    layout.waive(&faults);
    Some(layout)
}

/// Takes out the trunks, of which those that have routes are returned.
fn take_trunks(laid_loops: &mut Vec<LaidLoop>, model: &BuildModel) -> Vec<Arc<Trunk>> {
    let all = laid_loops.extract_if(.., |laid_loop| laid_loop.ring.towers().any(|site| model.terminal(site).is_hub));
    let is_needed = |ring: &LaidCable| {
        ring.is_locked
            || (model.new_hubs.contains(&ring.stops[0].site)
                && [ring.from, ring.to].iter().all(|end| model.hubs.contains(end) && !model.new_hubs.contains(end)))
    };
    let routed = all.filter(|trunk| is_needed(&trunk.ring) && !lacks_a_route(trunk, model));
    routed.map(|trunk| Arc::new(Trunk::new(model, LaidCable::clone(&trunk.ring)))).collect()
}

fn held_layout(problem: &Problem, held: &Locks, model: Arc<BuildModel>) -> Option<Layout> {
    let mut loops: Vec<Loop> = held.loops().collect();
    let mut homes: rustc_hash::FxHashMap<_, _> = loops
        .iter()
        .enumerate()
        .filter(|(_, ring)| !ring.is_trunk(problem))
        .flat_map(|(index, ring)| ring.towers.iter().map(move |&tower| (tower, index)))
        .collect();
    let hub = problem.hubs().next()?;
    for chain in held.chains() {
        // A loop of no towers stands in for the one that its anchor will be on.
        let index = *homes.entry(chain.anchor).or_insert_with(|| {
            let hub = if problem.is_hub(chain.anchor) { chain.anchor } else { hub };
            loops.push(Loop::new(hub, Vec::new()));
            loops.len() - 1
        });
        loops[index].chains.push(chain);
    }
    let mut laid_loops = laid_loops_of(problem, &model, &Design::new(loops));
    let trunks = take_trunks(&mut laid_loops, &model);
    negotiate(&mut Layout::empty(model.clone(), Arc::default()).editor(), &mut laid_loops, &|| false).then_some(())?;
    let loose = laid_loops
        .extract_if(.., |laid_loop| laid_loop.ring.stops.is_empty() && !problem.is_hub(laid_loop.chains[0].from));
    let locked_chains: LockedChains = loose.map(|laid_loop| (laid_loop.chains[0].from, laid_loop.chains)).collect();
    let mut layout = Layout::empty(model, Arc::new(locked_chains));
    for laid_loop in part_hub_chains(laid_loops) {
        layout.add(Arc::new(laid_loop));
    }
    layout.set_trunks(trunks);
    Some(layout)
}

/// A design that holds the locks of `base` as a layout, and the work that it took. It may miss towers.
pub(crate) fn layout_of(
    problem: &Problem,
    base: &Layout,
    design: &Design,
    interrupted: Interrupted<'_>,
) -> (Option<Layout>, u64) {
    let mut layout = base.emptied();
    if !design.has_one_hub_loops(problem) {
        return (None, 1);
    }
    let model = &*base.occupancy.model;
    let mut laid_loops = laid_loops_of(problem, model, design);
    layout.set_trunks(take_trunks(&mut laid_loops, model));
    let mut laid_loops = part_hub_chains(laid_loops);
    laid_loops.retain(|laid_loop| [laid_loop.ring.from, laid_loop.ring.to].iter().all(|hub| model.hubs.contains(hub)));
    name_heirs(&mut laid_loops, model);
    // Loops that have their routes keep them.
    let mut unrouted: Vec<LaidLoop> = laid_loops.extract_if(.., |laid_loop| lacks_a_route(laid_loop, model)).collect();
    let mut editor = layout.editor();
    for laid_loop in &laid_loops {
        editor.occupancy.book(laid_loop, 1, 0);
    }
    if !negotiate(&mut editor, &mut unrouted, interrupted) {
        unrouted.retain(|laid_loop| !lacks_a_route(laid_loop, model));
    }
    for mut laid_loop in laid_loops.into_iter().chain(unrouted) {
        unload(&mut laid_loop, model);
        if !laid_loop.is_empty() {
            layout.add(Arc::new(laid_loop));
        }
    }
    layout.heed_wishes();
    let has_trunks = layout.trunks.len() >= model.new_hubs.len() || layout.route_trunks(&[]);
    (has_trunks.then_some(layout), editor.work())
}

/// The same loops and chains in another trench, as far as they can be routed there, and the work that it took.
pub(crate) fn refit(mut layout: Layout, is_dug: &[bool], interrupted: Interrupted<'_>) -> (Option<Layout>, u64) {
    let (mut slots, mut unrouted) = (Vec::new(), Vec::new());
    for (slot, laid_loop) in layout.slots.iter().enumerate() {
        let Some(laid_loop) = laid_loop else { continue };
        let mut cleared = LaidLoop::clone(laid_loop);
        for (which, leg) in legs(laid_loop) {
            if laid_loop.cable(which).leg(leg).any(|place| !is_dug[edge_of(laid_loop.cable(which).arcs[place])]) {
                let cable = cleared.cable_mut(which);
                cable.replace(leg, cable.leg(leg), &[]);
            }
        }
        if lacks_a_route(&cleared, &layout.occupancy.model) {
            slots.push(slot);
            unrouted.push(cleared);
        }
    }
    layout.swap(&slots, Vec::new());
    let mut editor = layout.editor();
    for edge in (0..is_dug.len()).filter(|&edge| is_dug[edge]) {
        editor.occupancy.pass(edge, 1);
    }
    let is_joined = !slots.is_empty() && negotiate(&mut editor, &mut unrouted, interrupted);
    layout.swap(&[], unrouted.into_iter().map(Arc::new).collect());
    (is_joined.then_some(layout), editor.work())
}

/// Takes towers off the cables that they overfill, or may not be on. Placing those anew disturbs less than annealing would.
fn unload(laid_loop: &mut LaidLoop, model: &BuildModel) {
    let surplus = |laid_loop: &LaidLoop| {
        laid_loop.cables().filter(|(_, cable)| cable.line.is_none()).find_map(|(which, cable)| {
            let limit = if which.is_none() { model.rules.max_loop } else { model.rules.max_chain };
            let over = cable.load(model).checked_sub(limit).filter(|&over| over > 0)?;
            let is_anchor = |tower| laid_loop.chains.iter().any(|chain| chain.from == tower);
            let free = cable.stops.iter().filter(|stop| !stop.is_built && model.demand(stop.site) > 0);
            free.map(|stop| stop.site).min_by_key(|&tower| (is_anchor(tower), Reverse(model.demand(tower).min(over))))
        })
    };
    let misfit = |laid_loop: &LaidLoop| {
        let chained = laid_loop.chains.iter().flat_map(|chain| chain.towers()).filter(|&tower| !model.may_chain(tower));
        let misplaced = model.wishes.iter().flat_map(|wishes| laid_loop.misplaced(wishes));
        let is_free = |&tower: &Site| {
            laid_loop.find(tower).is_some_and(|(which, stop)| !laid_loop.cable(which).stops[stop].is_built)
        };
        chained.chain(misplaced).find(is_free)
    };
    while let Some(tower) = misfit(laid_loop).or_else(|| surplus(laid_loop)) {
        laid_loop.remove(tower, &mut Vec::new());
    }
}

/// Routes for a design as it stands, within the limits if it finds such. None if a loop passes a second hub, or no
/// streets join the ends of a leg.
pub(crate) fn routes_for(problem: &Problem, design: &Design) -> Option<Design> {
    let has_hubs = design.loops.iter().all(|ring| {
        problem.is_hub(ring.hub) && problem.is_hub(ring.last_hub()) && ring.served().all(|site| !problem.is_hub(site))
    });
    let towers: rustc_hash::FxHashSet<_> = design.loops.iter().flat_map(Loop::served).collect();
    let is_plain = has_hubs && towers.len() == design.loops.iter().flat_map(Loop::served).count();
    let model = Arc::new(is_plain.then(|| BuildModel::new(problem, &|| false))??);
    let mut laid_loops = laid_loops_of(problem, &model, &design.without_routes());
    negotiate(&mut Layout::empty(model.clone(), Arc::default()).editor(), &mut laid_loops, &|| false).then_some(())?;
    Some(Design {
        loops: laid_loops.iter().map(|laid_loop| laid_loop.routed(&model)).collect(),
        graph: Some(model.graph.clone()),
    })
}

/// A design within the limits whose cables keep to these ducts, if one is found. It serves the optional towers whose
/// drops are among them.
pub(crate) fn lay_in_trench(problem: &Problem, ducts: &[u32]) -> Option<Design> {
    let model = Arc::new(BuildModel::new(problem, &|| false)?);
    let base = locked_layout(problem, model.clone())?;
    let (is_dug, is_wanted) =
        (model.edges_within(ducts), |tower: &Site| !model.is_optional(*tower) || ducts.contains(&tower.0));
    let plan = Plan::new(&base, Vec::new(), model.towers.iter().copied().filter(is_wanted).collect());
    let layout = lay(&plan, &is_dug, Purpose::Validity, &mut Rng::new(0), &|| false).0?;
    (layout.is_valid() && !layout.has_dug).then(|| layout.design())
}

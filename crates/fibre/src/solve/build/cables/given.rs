//! Layouts for what comes from elsewhere: locks, starts, designs that only want routes, and trenches.

use std::cmp::Reverse;
use std::sync::Arc;

use super::editor::LockedChains;
use super::import::{laid_loops_of, part_hub_chains};
use super::laid_loop::LaidLoop;
use super::lay::lay;
use super::layout::Layout;
use super::negotiate::negotiate;
use crate::anytime::{Interrupted, Rng};
use crate::problem::{Design, Loop, Problem};
use crate::solve::build::model::BuildModel;

/// The locked cables alone; or none, if no streets join the sites of one.
pub(crate) fn locked_layout(problem: &Problem, model: Arc<BuildModel>) -> Option<Layout> {
    let mut loops: Vec<Loop> = problem.locks.loops().collect();
    let mut homes: rustc_hash::FxHashMap<_, _> = loops
        .iter()
        .enumerate()
        .flat_map(|(index, ring)| ring.towers.iter().map(move |&tower| (tower, index)))
        .collect();
    let hub = problem.hubs().next()?;
    for chain in problem.locks.chains() {
        // A loop of no towers stands in for the one that its anchor will be on.
        let index = *homes.entry(chain.anchor).or_insert_with(|| {
            let hub = if problem.is_hub(chain.anchor) { chain.anchor } else { hub };
            loops.push(Loop::new(hub, Vec::new()));
            loops.len() - 1
        });
        loops[index].chains.push(chain);
    }
    let mut laid_loops = laid_loops_of(problem, &model, &Design::new(loops));
    negotiate(&mut Layout::empty(model.clone(), Arc::default()).editor(), &mut laid_loops, &|| false).then_some(())?;
    let loose = laid_loops
        .extract_if(.., |laid_loop| laid_loop.ring.stops.is_empty() && !problem.is_hub(laid_loop.chains[0].from));
    let locked_chains: LockedChains = loose.map(|laid_loop| (laid_loop.chains[0].from, laid_loop.chains)).collect();
    let mut layout = Layout::empty(model, Arc::new(locked_chains));
    for laid_loop in part_hub_chains(laid_loops) {
        layout.add(Arc::new(laid_loop));
    }
    // What is built may be over the outage limit, and must not block what is new.
    layout.waive(&layout.occupancy.losses.faults());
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
    let (mut editor, mut laid_loops) =
        (layout.editor(), part_hub_chains(laid_loops_of(problem, &base.occupancy.model, design)));
    let is_joined = negotiate(&mut editor, &mut laid_loops, interrupted);
    for mut laid_loop in laid_loops {
        unload(&mut laid_loop, &base.occupancy.model);
        if !laid_loop.is_empty() {
            layout.add(Arc::new(laid_loop));
        }
    }
    (is_joined.then_some(layout), editor.work())
}

/// Takes towers off the cables that their demands overfill. Placing those anew disturbs less than annealing would.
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
    while let Some(tower) = surplus(laid_loop) {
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

/// A design within the limits whose cables keep to these ducts, if one is found.
pub(crate) fn lay_in_trench(problem: &Problem, ducts: &[u32]) -> Option<Design> {
    let model = Arc::new(BuildModel::new(problem, &|| false)?);
    let base = locked_layout(problem, model.clone())?;
    let layout = lay(&base, &model.edges_within(ducts), &mut Rng::new(0), &|| false).0?;
    (layout.is_valid() && !layout.has_dug).then(|| layout.design())
}

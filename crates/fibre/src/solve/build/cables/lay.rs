//! Lays cables in a given trench, one loop at a time, starting each at the farthest tower that has none.
//!
//! Each group keeps room for the towers that it cuts off the trench. So a valid trench nearly always serves every tower
//! as it is.

use std::sync::Arc;

use super::editor::FREE;
use super::laid_loop::LaidLoop;
use super::laying::Laying;
use super::layout::Layout;
use super::occupancy::Occupancy;
use super::plan::Plan;
use super::short_cuts::dig_short_cuts;
use crate::anytime::{Interrupted, Rng};
use crate::problem::Site;
use crate::solve::build::groups::Lists;
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::{NONE, Network};
use crate::solve::build::paths::Paths;
use crate::solve::build::trench::{Severance, Trench};

/// With few ports, loops plan for this much more than their even share of the towers.
const MARGIN: f64 = 1.25;
/// The usual loop that is planned where cable has one price, and the largest, in multiples of what a ring holds.
const USUAL: usize = 3;
const LARGEST: usize = 8;

/// What a layout is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Only to break no limit.
    Validity,
    /// To be annealed as a whole. Only then does it leave its trench for short cuts that save more in cable.
    Whole,
    /// To replace the loops of a district.
    District,
}

impl Purpose {
    /// The range of the power of its size by which a loop seems cheaper, up to the usual size. Large loops gain more
    /// from annealing than small ones, and a district has many tries.
    fn size_bias(self) -> [f64; 2] {
        match self {
            Purpose::Validity => [0.0, 0.0],
            Purpose::Whole => [0.1, 0.3],
            Purpose::District => [0.0, 0.6],
        }
    }
}

/// Adds loops for the towers of a plan. Those that it cannot serve within the limits stay missing, unless
/// it is only the outage limit. Returns the layout, unless interrupted, and the work.
pub(crate) fn lay(
    plan: &Plan,
    is_dug: &[bool],
    purpose: Purpose,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> (Option<Layout>, u64) {
    let Plan { base, towers, sketch } = plan;
    let (mut layout, model, mut editor) = (base.clone(), base.occupancy.model.clone(), base.editor());
    for edge in (0..is_dug.len()).filter(|&edge| is_dug[edge]) {
        editor.occupancy.pass(edge, 1);
    }
    let [tree, gathering] = [(); 2].map(|()| Paths::new(&model.network));
    let mut laying =
        Laying { editor, model: model.clone(), tree, remoteness: Vec::new(), reserves: Lists::default(), gathering };
    laying.grow_tree();
    let mut towers = base.missing(towers);
    rng.shuffle(&mut towers);
    if purpose == Purpose::Whole {
        dig_short_cuts(&mut laying, plan, &towers, rng);
    }
    let dug = laying.editor.totals().trench;
    laying.reserves = reserves(&model, sketch, &mut laying.editor.occupancy);
    let metres = |node| if laying.tree.is_settled(node) { laying.tree.cost(node) } else { 0.0 };
    laying.remoteness = (0..model.network.nodes.len() as u32).map(metres).collect();
    for &tower in &towers {
        laying.editor.owners[tower.index()] = FREE;
        laying.reserve(tower, 1);
    }
    // Towers that must be on a ring go first, so that the ports do not run out before them. Demands make them many,
    // and then the farthest tower is the better seed if ports are ample.
    let rings_first = !model.has_demands || laying.editor.occupancy.spare_loops() < towers.len();
    let rank = |tower: Site| {
        (
            rings_first && model.terminal(tower).must_loop,
            laying.remoteness[model.terminal(tower).foot as usize].to_bits(),
        )
    };
    towers.sort_by_key(|&tower| std::cmp::Reverse(rank(tower)));
    let (sizes, mut left) = (sizes(&model), towers.iter().map(|&tower| model.demand(tower)).sum::<usize>());
    let mut size = sizes.partition_point(|&size| size < model.rules.max_loop).min(sizes.len() - 1);
    let usual = sizes.iter().copied().rfind(|&size| size <= model.rules.max_loop.saturating_mul(USUAL)).unwrap_or(1);
    let [least_bias, most_bias] = purpose.size_bias();
    let bias = least_bias + (most_bias - least_bias) * rng.unit();

    for &seed in &towers {
        if interrupted() {
            return (None, laying.work());
        }
        if laying.editor.owners[seed.index()] != FREE || !laying.start(seed) {
            continue;
        }
        let needed = (MARGIN * left as f64 / (laying.editor.occupancy.spare_loops() + 1) as f64) as usize;
        let other = if rng.chance(0.5) { Some(size + 1) } else { size.checked_sub(1) };
        let other = other.filter(|&other| sizes.get(other) >= Some(&needed));
        let (first, mut best) = (laying.editor.laid_loops[0].clone(), None::<(f64, usize, LaidLoop)>);
        for choice in [size].into_iter().chain(other) {
            laying.replace(first.clone());
            // A large seed needs a large cable, which it might as well fill.
            let planned = sizes[choice..].iter().find(|&&size| size >= model.demand(seed)).unwrap_or(&sizes[choice]);
            let ratio = laying.gather(seed, needed.max(*planned), needed > model.rules.max_loop)
                / (usual.min(*planned) as f64).powf(bias);
            if best.as_ref().is_none_or(|best| ratio < best.0) {
                best = Some((ratio, choice, laying.editor.laid_loops[0].clone()));
            }
        }
        let (_, choice, laid_loop) = best.expect("the last size is tried again");
        laying.replace(laid_loop);
        let laid_loop = laying.editor.release().remove(0);
        (size, left) = (choice, left.saturating_sub(laid_loop.cables().map(|(_, cable)| cable.load(&model)).sum()));
        let hubs = [laid_loop.ring.from, laid_loop.ring.to];
        layout.add(Arc::new(laid_loop));
        if hubs.into_iter().any(|hub| !laying.editor.occupancy.has_port(hub, true)) {
            laying.grow_tree();
        }
    }
    layout.has_dug = laying.editor.totals().trench > dug;
    layout.heed_wishes();
    (Some(layout), laying.work())
}

/// Per site, the groups that cut it off a trench, among those that may lose all that they do. Those that cut off
/// more are filled at once, so that no tower that could be helped comes there first.
fn reserves(model: &BuildModel, sketch: &Arc<Network>, occupancy: &mut Occupancy) -> Lists {
    let dug = (0..occupancy.uses.len()).filter(|&edge| occupancy.uses[edge].passes > 0);
    let (risks, trench, mut lost) = (&model.risks, Trench::new(sketch.clone(), dug), Lists::default());
    let mut severance = Severance::new(sketch);
    severance.survey(&trench);
    for group in 0..risks.groups.count() {
        let (loss, limit) = (severance.loss(&trench, group), risks.groups.allowances[group] as usize);
        let fits = (1..=limit).contains(&loss);
        if loss > limit && risks.groups.beyond[group] != NONE {
            occupancy.losses.waive(group as u32, -(loss as i32));
        }
        let places = if fits { severance.places_cut_off() } else { Vec::new() };
        let sites =
            places.into_iter().flatten().flat_map(|place| model.sites_at(severance.survey.visits[place as usize].node));
        let dropped = risks
            .towers
            .of(group)
            .iter()
            .filter(|&&tower| fits && !severance.is_cut_off(model.terminal(Site(tower)).foot));
        lost.push(sites.map(|site| site.0).chain(dropped.copied()));
    }
    lost.inverted(model.terminals.len())
}

/// The demand that a loop may plan for, ascending: as much as fills a cable.
fn sizes(model: &BuildModel) -> Vec<usize> {
    let (ring, tariff) = (model.rules.max_loop.max(1), &model.tariff);
    let most =
        tariff.capacity().max(1).min(if model.rules.max_chain == 0 { ring } else { ring.saturating_mul(LARGEST) });
    let mut sizes: Vec<usize> = tariff.full_loads().filter(|load| (1..most).contains(load)).collect();
    // Where one price serves all, a few large loops take less cable than many that only fill their rings.
    let does_size_matter = model.price(most) > 0.0 || model.port > 0;
    if sizes.is_empty() {
        if does_size_matter {
            sizes.push(ring.min(most));
        }
        sizes.push(ring.saturating_mul(USUAL).min(most));
    }
    if does_size_matter {
        sizes.push(most);
    }
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}

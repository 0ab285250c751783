//! Routes for cables whose towers and order are given.
//!
//! Legs negotiate for edges, after PathFinder (McMurchie and Ebeling, 1995): an overloaded edge is dearer in each round,
//! and stays a little dearer afterwards, until enough legs have given way.

use super::editor::{Editor, Weighting};
use super::laid_loop::{LaidCable, LaidLoop, Which};
use super::reroute::{Section, patience};
use crate::anytime::{Interrupted, Rng};
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::edge_of;

/// The most rounds, and how many in a row may fail to lower the excess.
const ROUNDS: usize = 200;
const STALE_ROUNDS: usize = 40;
/// The price of an overload in the first round, as a share of the true penalty, and its growth in each round.
const FIRST_PENALTY: f64 = 1e-4;
const GROWTH: f64 = 1.3;
/// What an overloaded edge stays dearer by, as a share of that round's price.
const LINGERING: f64 = 0.3;
/// The first routes lean to short ways by this share of the price of trench. Cheap ones crowd into the first ducts dug.
const PULL: f64 = 0.5;
/// Rounds in which each leg looks for a cheaper route.
const SAVING_ROUNDS: usize = 2;

/// Those that may be rerouted.
pub(super) fn legs(laid_loop: &LaidLoop) -> Vec<(Which, usize)> {
    let movable = laid_loop.cables().filter(|(_, cable)| !cable.keeps_route && !cable.stops.is_empty());
    let each = movable.map(|(which, cable)| (which, cable.stops.len() + usize::from(which.is_none())));
    each.flat_map(|(which, count)| (0..count).map(move |leg| (which, leg))).collect()
}

/// Whether some leg of a loop has no route yet.
pub(super) fn lacks_a_route(laid_loop: &LaidLoop, model: &BuildModel) -> bool {
    legs(laid_loop).into_iter().any(|(which, leg)| is_unrouted(laid_loop.cable(which), leg, model))
}

fn is_unrouted(cable: &LaidCable, leg: usize, model: &BuildModel) -> bool {
    let [from, to] = cable.ends(leg).map(|site| model.terminal(site).foot);
    cable.leg(leg).is_empty() && from != to
}

/// Lets `change` work on each loop in turn, as the editor's only one.
fn each(editor: &mut Editor, laid_loops: &mut [LaidLoop], mut change: impl FnMut(&mut Editor)) {
    for laid_loop in laid_loops.iter_mut().filter(|laid_loop| !laid_loop.is_empty()) {
        editor.take(laid_loop.clone());
        change(editor);
        *laid_loop = editor.release().remove(0);
    }
}

/// Books the loops and routes their legs that have no arcs. If there are any, all legs may then move. Returns false if
/// no streets join the ends of some leg.
pub(crate) fn negotiate(editor: &mut Editor, laid_loops: &mut [LaidLoop], interrupted: Interrupted<'_>) -> bool {
    let (model, mut rng) = (editor.model.clone(), Rng::new(0));
    for laid_loop in laid_loops.iter() {
        editor.occupancy.book(laid_loop, 1, 0);
    }
    let mut weighting = Weighting {
        pull: PULL * model.dig_price,
        penalty: FIRST_PENALTY * model.penalty,
        moves_ends: false,
        ..Weighting::exact(&model)
    };
    let (mut is_joined, mut is_new) = (true, false);
    let missing = editor.occupancy.missing as usize;
    let excess = |editor: &Editor| editor.totals().with_placed(missing).excess;
    each(editor, laid_loops, |editor| {
        for (which, leg) in legs(&editor.laid_loops[0]) {
            if is_unrouted(editor.laid_loops[0].cable(which), leg, &model) {
                let section = Section::whole(&editor.laid_loops[0], which, leg);
                is_joined &= editor.reroute(0, section, &weighting);
                is_new = true;
            }
        }
    });
    if !is_joined || !is_new {
        return is_joined;
    }
    editor.history = vec![0.0; model.network.edges.len()];
    let (mut best, mut best_round) = ((excess(editor), laid_loops.to_vec()), 0);
    for round in 0..ROUNDS {
        if best.0 == 0 || round > best_round + STALE_ROUNDS || interrupted() {
            break;
        }
        for (edge, past) in editor.history.iter_mut().enumerate() {
            if model.risks.groups.at.of(edge).iter().any(|&group| editor.occupancy.losses.is_over(group)) {
                *past += (LINGERING * weighting.penalty) as f32;
            }
        }
        each(editor, laid_loops, |editor| relieve(editor, &weighting, &mut rng));
        // Past the true penalty only the history grows, which is what frees legs that block each other.
        weighting.penalty = (weighting.penalty * GROWTH).min(model.penalty);
        if excess(editor) < best.0 {
            (best, best_round) = ((excess(editor), laid_loops.to_vec()), round);
        }
    }
    editor.history.clear();
    for (laid_loop, kept) in laid_loops.iter_mut().zip(best.1) {
        editor.occupancy.book(laid_loop, -1, 0);
        editor.occupancy.book(&kept, 1, 0);
        *laid_loop = kept;
    }
    for _ in 0..SAVING_ROUNDS {
        each(editor, laid_loops, |editor| cheapen(editor, interrupted));
    }
    true
}

/// Reroutes the legs of the editor's only loop that load an edge over the limit, or all if it is too long.
fn relieve(editor: &mut Editor, weighting: &Weighting, rng: &mut Rng) {
    let laid_loop = &editor.laid_loops[0];
    let is_long = editor.sizes[0].is_too_long;
    let mut due: Vec<_> =
        editor.overloads(0).into_iter().map(|(which, place)| (which, laid_loop.cable(which).leg_of(place))).collect();
    due.extend(legs(laid_loop).into_iter().filter(|_| is_long));
    due.sort_unstable();
    due.dedup();
    rng.shuffle(&mut due);
    let pull = if is_long { weighting.penalty } else { weighting.pull };
    for (which, leg) in due {
        let section = Section::whole(&editor.laid_loops[0], which, leg);
        let arcs = &editor.laid_loops[0].cable(which).arcs[section.arcs.clone()];
        let mut groups = arcs.iter().flat_map(|&arc| editor.model.risks.groups.at.of(edge_of(arc)));
        if is_long || groups.any(|&group| editor.occupancy.losses.is_over(group)) {
            editor.reroute(0, section, &Weighting { pull, ..*weighting });
        }
    }
}

/// Gives each leg of the editor's only loop a cheaper route, where that breaks no limit further.
fn cheapen(editor: &mut Editor, interrupted: Interrupted<'_>) {
    let exact = Weighting { moves_ends: false, ..Weighting::exact(&editor.model) };
    for (which, leg) in legs(&editor.laid_loops[0]).into_iter().filter(|_| !interrupted()) {
        let (before, section) = (editor.totals(), Section::whole(&editor.laid_loops[0], which, leg));
        let patience = patience(section.arcs.len());
        editor.commit();
        editor.reroute(0, section, &Weighting { patience, ..exact });
        if editor.since(&before) > 0.0 || editor.totals().excess > before.excess {
            editor.roll_back();
        }
    }
}

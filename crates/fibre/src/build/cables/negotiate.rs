//! Routes for cables whose towers and order are given.
//!
//! Legs negotiate for edges, after PathFinder (McMurchie and Ebeling, 1995): an overloaded edge is dearer in each round,
//! and stays a little dearer afterwards, until enough legs have given way.

use super::circuit::{Circuit, Which};
use super::draft::{Draft, Tactics};
use super::reroute::{Section, patience};
use crate::anytime::{Interrupted, Rng};
use crate::build::network::edge_of;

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

fn legs(circuit: &Circuit) -> Vec<(Which, usize)> {
    let movable = circuit.cables().filter(|(_, cable)| !cable.keeps_route && !cable.stops.is_empty());
    let each = movable.map(|(which, cable)| (which, cable.stops.len() + usize::from(which.is_none())));
    each.flat_map(|(which, count)| (0..count).map(move |leg| (which, leg))).collect()
}

/// Lets `change` work on each circuit in turn, as the draft's only one.
fn each(draft: &mut Draft, circuits: &mut [Circuit], mut change: impl FnMut(&mut Draft)) {
    for circuit in circuits.iter_mut().filter(|circuit| !circuit.is_empty()) {
        draft.take(circuit.clone());
        change(draft);
        *circuit = draft.release().remove(0);
    }
}

/// Books the circuits and routes their legs that have no arcs. If there are any, all legs may then move. Returns false if
/// no streets join the ends of some leg.
pub(crate) fn negotiate(draft: &mut Draft, circuits: &mut [Circuit], interrupted: Interrupted<'_>) -> bool {
    let (ground, mut rng) = (draft.ground.clone(), Rng::new(0));
    circuits.iter().for_each(|circuit| _ = draft.ledger.book(circuit, 1, 0));
    let mut tactics =
        Tactics { pull: PULL * ground.dig_price, penalty: FIRST_PENALTY * ground.penalty, ..Tactics::exact(&ground) };
    let (mut is_joined, mut is_new) = (true, false);
    let missing = ground.towers.len() - circuits.iter().flat_map(Circuit::towers).count();
    let excess = |draft: &Draft| draft.totals().with_placed(missing).excess;
    each(draft, circuits, |draft| {
        for (which, leg) in legs(&draft.circuits[0]) {
            let section = Section::whole(&draft.circuits[0], which, leg);
            let [from, to] = draft.circuits[0].cable(which).nodes(&ground, leg, &section.arcs);
            if section.arcs.is_empty() && from != to {
                is_joined &= draft.reroute(0, section, &tactics);
                is_new = true;
            }
        }
    });
    if !is_joined || !is_new {
        return is_joined;
    }
    draft.history = vec![0.0; ground.network.edges.len()];
    let (mut best, mut best_round) = ((excess(draft), circuits.to_vec()), 0);
    for round in 0..ROUNDS {
        if best.0 == 0 || round > best_round + STALE_ROUNDS || interrupted() {
            break;
        }
        for (past, _) in draft.history.iter_mut().zip(&draft.ledger.uses).filter(|(_, own)| own.room < 0) {
            *past += (LINGERING * tactics.penalty) as f32;
        }
        each(draft, circuits, |draft| relieve(draft, &tactics, &mut rng));
        // Past the true penalty only the history grows, which is what frees legs that block each other.
        tactics.penalty = (tactics.penalty * GROWTH).min(ground.penalty);
        if excess(draft) < best.0 {
            (best, best_round) = ((excess(draft), circuits.to_vec()), round);
        }
    }
    draft.history.clear();
    for (circuit, kept) in circuits.iter_mut().zip(best.1) {
        draft.ledger.book(circuit, -1, 0);
        draft.ledger.book(&kept, 1, 0);
        *circuit = kept;
    }
    for _ in 0..SAVING_ROUNDS {
        each(draft, circuits, |draft| cheapen(draft, interrupted));
    }
    true
}

/// Reroutes the legs of the draft's only circuit that load an edge over the limit, or all if it is too long.
fn relieve(draft: &mut Draft, tactics: &Tactics, rng: &mut Rng) {
    let circuit = &draft.circuits[0];
    let is_long = draft.sizes[0].is_too_long;
    let mut due: Vec<_> =
        draft.overloads(0).into_iter().map(|(which, place)| (which, circuit.cable(which).leg_of(place))).collect();
    due.extend(legs(circuit).into_iter().filter(|_| is_long));
    due.sort_unstable();
    due.dedup();
    rng.shuffle(&mut due);
    let pull = if is_long { tactics.penalty } else { tactics.pull };
    for (which, leg) in due {
        let section = Section::whole(&draft.circuits[0], which, leg);
        let arcs = &draft.circuits[0].cable(which).arcs[section.arcs.clone()];
        if is_long || arcs.iter().any(|&arc| draft.ledger.uses[edge_of(arc)].room < 0) {
            draft.reroute(0, section, &Tactics { pull, ..*tactics });
        }
    }
}

/// Gives each leg of the draft's only circuit a cheaper route, where that breaks no limit further.
fn cheapen(draft: &mut Draft, interrupted: Interrupted<'_>) {
    let exact = Tactics::exact(&draft.ground);
    for (which, leg) in legs(&draft.circuits[0]).into_iter().filter(|_| !interrupted()) {
        let (before, section) = (draft.totals(), Section::whole(&draft.circuits[0], which, leg));
        let patience = patience(section.arcs.len());
        draft.commit();
        draft.reroute(0, section, &Tactics { patience, ..exact });
        if draft.since(&before) > 0.0 || draft.totals().excess > before.excess {
            draft.roll_back();
        }
    }
}

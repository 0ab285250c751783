//! Selective route exchange, SREX (Nagata and Kobayashi, 2010): a crossover of whole loops.

use crate::anytime::Rng;
use crate::problem::{Loop, Site};
use crate::solve::cable::state::{Solution, Subproblem, neighbouring_loops};

/// A host's loop that keeps less than this share of its towers is dissolved: its remains would only be in the way.
const LEAST_REMAINS: f64 = 0.55;

/// The donor's loops round `centre`, and what is left of the host's loops without those towers. Some towers
/// may be on neither.
pub(crate) fn srex(
    subproblem: &Subproblem,
    host: &Solution,
    donor: &Solution,
    centre: usize,
    towers: usize,
    rng: &mut Rng,
) -> Vec<Loop> {
    let chosen = neighbouring_loops(subproblem, &donor.loops, centre, towers, rng);
    let mut loops: Vec<Loop> =
        donor.loops.iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|(ring, _)| ring.clone()).collect();
    let mut imported = vec![false; subproblem.sites()];
    loops.iter().flat_map(Loop::served).for_each(|tower| imported[tower.index()] = true);
    let stays = |tower: &Site| !imported[tower.index()];
    let mut loops_left = subproblem.loop_limits.clone();
    let mut admit = |ring: &Loop| {
        let left = &mut loops_left[ring.hub.index() - subproblem.towers];
        let fits = ring.towers.is_empty() || *left > 0;
        *left -= usize::from(fits && !ring.towers.is_empty());
        fits
    };
    loops.retain(&mut admit);
    for ring in &host.loops {
        if (ring.served().filter(stays).count() as f64) < ring.served().count() as f64 * LEAST_REMAINS {
            continue;
        }
        let mut remains = ring.clone();
        remains.towers.retain(stays);
        remains.chains.iter_mut().for_each(|chain| chain.towers.retain(stays));
        remains.chains.retain(|chain| stays(&chain.anchor) && !chain.towers.is_empty());
        if admit(&remains) {
            loops.push(remains);
        }
    }
    loops
}

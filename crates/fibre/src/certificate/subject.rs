//! What a certificate on cable is about.

use sha2::{Digest, Sha256};

use super::format::MAX_TREE_SITES;
use crate::problem::{Cost, MAX_SITES, Problem, Site};

/// A problem's fingerprint, and the bound that needs no evidence: every tower has an arc into it.
///
/// The fingerprint is SHA-256 over each site in turn: a byte that is 1 for a hub, then its distances as little-endian
/// 32-bit numbers. Last come the demands likewise, unless each tower's is 1. A map or a plane that is too large for a
/// tree gives only each site's distance to its nearest, on which alone the bound then rests.
pub(super) fn survey(problem: &Problem) -> (String, Cost) {
    let is_large = problem.site_count() > MAX_TREE_SITES;
    match (problem.map(), problem.plane()) {
        (Some(map), _) if is_large => survey_nearest(problem, |site| map.neighbours(site).next()),
        (_, Some(plane)) if is_large => survey_nearest(problem, |site| plane.closest(site)),
        _ => {
            problem.fill_matrix();
            survey_all(problem)
        }
    }
}

/// Release 1 took every distance of a plane, up to the size of a matrix.
pub(super) fn is_earlier_fingerprint(problem: &Problem, given: &str) -> bool {
    let differs = problem.plane().is_some() && (MAX_TREE_SITES + 1..=MAX_SITES).contains(&problem.site_count());
    differs && given == survey_all(problem).0
}

/// One pass along the rows, since a large matrix is slow to read by columns.
fn survey_all(problem: &Problem) -> (String, Cost) {
    let (mut hash, mut shortest_in) = (Sha256::new(), vec![u32::MAX; problem.site_count()]);
    for from in problem.sites() {
        let mut line: Vec<u32> = problem.sites().map(|to| problem.distance(from, to) as u32).collect();
        hash.update([u8::from(problem.is_hub(from))]);
        hash.update(line.iter().map(|distance| distance.to_le_bytes()).collect::<Vec<_>>().as_flattened());
        line[from.index()] = u32::MAX;
        shortest_in.iter_mut().zip(line).for_each(|(shortest, distance)| *shortest = distance.min(*shortest));
    }
    (finish(problem, hash), problem.towers().map(|tower| Cost::from(shortest_in[tower.index()])).sum())
}

fn survey_nearest(problem: &Problem, nearest: impl Fn(Site) -> Option<Site>) -> (String, Cost) {
    let (mut hash, mut floor) = (Sha256::new(), 0);
    for site in problem.sites() {
        hash.update([u8::from(problem.is_hub(site))]);
        if let Some(other) = nearest(site) {
            hash.update((problem.distance(site, other) as u32).to_le_bytes());
            floor += if problem.is_hub(site) { 0 } else { problem.distance(other, site) };
        }
    }
    (finish(problem, hash), floor)
}

fn finish(problem: &Problem, mut hash: Sha256) -> String {
    for site in problem.sites().filter(|_| problem.has_demands()) {
        hash.update((problem.demand(site) as u32).to_le_bytes());
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

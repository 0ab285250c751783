//! What a certificate on cable is about.

use sha2::{Digest, Sha256};

use super::format::MAX_TREE_SITES;
use crate::model::{Cost, Instance, MAX_SITES, Site};

/// An instance's fingerprint, and the bound that needs no evidence: every tower has an arc into it.
///
/// The fingerprint is SHA-256 over each site in turn: a byte that is 1 for a hub, then its distances as little-endian
/// 32-bit numbers. Last come the demands likewise, unless each tower's is 1. A map or a plane that is too large for a
/// tree gives only each site's distance to its nearest, on which alone the bound then rests.
pub(super) fn survey(instance: &Instance) -> (String, Cost) {
    let is_large = instance.site_count() > MAX_TREE_SITES;
    match (&instance.map, instance.plane()) {
        (Some(map), _) if is_large => survey_nearest(instance, |site| map.neighbours(site).next()),
        (_, Some(plane)) if is_large => survey_nearest(instance, |site| plane.closest(site)),
        _ => {
            instance.fill_matrix();
            survey_all(instance)
        }
    }
}

/// Release 1 took every distance of a plane, up to the size of a matrix.
pub(super) fn is_earlier_fingerprint(instance: &Instance, given: &str) -> bool {
    let differs = instance.plane().is_some() && (MAX_TREE_SITES + 1..=MAX_SITES).contains(&instance.site_count());
    differs && given == survey_all(instance).0
}

/// One pass along the rows, since a large matrix is slow to read by columns.
fn survey_all(instance: &Instance) -> (String, Cost) {
    let (mut hash, mut shortest_in) = (Sha256::new(), vec![u32::MAX; instance.site_count()]);
    for from in instance.sites() {
        let mut line: Vec<u32> = instance.sites().map(|to| instance.distance(from, to) as u32).collect();
        hash.update([u8::from(instance.is_hub(from))]);
        hash.update(line.iter().map(|distance| distance.to_le_bytes()).collect::<Vec<_>>().as_flattened());
        line[from.index()] = u32::MAX;
        shortest_in.iter_mut().zip(line).for_each(|(shortest, distance)| *shortest = distance.min(*shortest));
    }
    (finish(instance, hash), instance.towers().map(|tower| Cost::from(shortest_in[tower.index()])).sum())
}

fn survey_nearest(instance: &Instance, nearest: impl Fn(Site) -> Option<Site>) -> (String, Cost) {
    let (mut hash, mut floor) = (Sha256::new(), 0);
    for site in instance.sites() {
        hash.update([u8::from(instance.is_hub(site))]);
        if let Some(other) = nearest(site) {
            hash.update((instance.distance(site, other) as u32).to_le_bytes());
            floor += if instance.is_hub(site) { 0 } else { instance.distance(other, site) };
        }
    }
    (finish(instance, hash), floor)
}

fn finish(instance: &Instance, mut hash: Sha256) -> String {
    for site in instance.sites().filter(|_| instance.has_demands()) {
        hash.update((instance.demand(site) as u32).to_le_bytes());
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

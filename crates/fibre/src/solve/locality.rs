//! An order of sites in which neighbours are close together, so that the part of a matrix in use stays in cache.

use crate::problem::{Cost, Site};

/// Halves the sites between two far-apart poles, down to groups of `leaf`. It needs distances only, not positions.
pub(super) fn order_by_locality(sites: &mut [Site], leaf: usize, distance: &impl Fn(Site, Site) -> Cost) {
    if sites.len() <= leaf {
        return;
    }
    let farthest = |from: Site| sites.iter().copied().max_by_key(|&site| distance(from, site)).unwrap_or(from);
    let far_pole = farthest(sites[0]);
    let near_pole = farthest(far_pole);
    sites.sort_by_cached_key(|&site| distance(near_pole, site) - distance(far_pole, site));
    let (first, second) = sites.split_at_mut(sites.len() / 2);
    order_by_locality(first, leaf, distance);
    order_by_locality(second, leaf, distance);
}

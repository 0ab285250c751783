//! Where the second entry of a site meets the streets.

use petgraph::unionfind::UnionFind;

use super::segments::Streets;

/// The two entries of a site meet the streets at least this many metres apart, so that one digger cannot reach both.
pub(crate) const ENTRIES_APART: f64 = 10.0;

/// Per segment, a number for its stretch: the run of street from one junction to the next.
pub(crate) fn stretches(streets: &Streets) -> Vec<usize> {
    let mut touching: Vec<(u32, usize)> =
        streets.segments.iter().enumerate().flat_map(|(index, segment)| segment.ends.map(|end| (end, index))).collect();
    touching.sort_unstable();
    let mut stretches = UnionFind::new(streets.segments.len());
    for own in touching.chunk_by(|a, b| a.0 == b.0) {
        if let [one, other] = own {
            stretches.union(one.1, other.1);
        }
    }
    stretches.into_labeling()
}

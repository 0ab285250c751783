//! Where a search works next.

/// The centre of the next district: of `N` random candidates, the one that has had the least `work`. More candidates
/// cover the map more evenly, and fewer return sooner to a place that has just changed.
pub(super) fn least_worked<const N: usize, T: Copy, W: Ord>(mut draw: impl FnMut() -> T, work: impl Fn(T) -> W) -> T {
    [(); N].map(|()| draw()).into_iter().min_by_key(|&candidate| work(candidate)).expect("there are candidates")
}

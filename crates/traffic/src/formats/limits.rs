//! How large files may be.

/// The largest topology, instance or table. The Topology Zoo's largest file has half a megabyte.
pub(crate) const MAX_BYTES: u64 = 64 << 20;

/// The largest list of paths or result.
pub(crate) const MAX_LIST_BYTES: u64 = 1 << 30;

/// Half a year of Abilene's matrices, five minutes apart, has 6.4 million demands, in a table of about 200 MB.
pub(crate) const MAX_DEMANDS: usize = 20_000_000;
pub(crate) const MAX_SERIES_BYTES: u64 = 512 << 20;

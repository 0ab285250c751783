//! What every anytime job shares: a budget, a stop signal, threads and atomic saves.

mod budget;
mod ledger;
mod provenance;
mod rng;
mod save;
mod tally;
mod workers;

pub use budget::{Budget, Stop};
pub use ledger::{Ledger, Recorded, recorded};
pub use provenance::{Provenance, sha256};
pub use rng::{Rng, mix};
pub use save::MovedAside;
pub use save::{FolderLock, content_of, is_within, move_aside, protect, resolved, save_atomically, save_beside_others};
pub use tally::{Attempt, count_moves, counted_moves};
pub use workers::{Interrupted, MAX_THREADS, Work, Workers, thread_count};

//! What every anytime job shares: a budget, a stop signal, threads and atomic saves.

mod budget;
mod crew;
mod dice;
mod save;

pub use budget::{Budget, Stop};
pub(crate) use crew::{Crew, Interrupted, Work};
pub(crate) use dice::Dice;
pub use save::MovedAside;
pub(crate) use save::{FolderLock, move_aside, protect, save_atomically};

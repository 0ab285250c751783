//! Two designs of one map, side by side. It needs nothing but the designs.

mod alteration;
mod balance;
mod cables;
pub(crate) mod changes;
mod figures;
mod moves;
mod pairing;
mod parts;
mod pieces;
mod saved;
mod settings;
mod side_by_side;
mod sites;
mod survey;
mod text;
mod trench;
mod words;

pub use alteration::{Alteration, Subject};
pub use figures::Figures;
pub use moves::{Change, Move, Service};
pub(crate) use parts::{SavedCable, SavedDuct, SavedSite};
pub use saved::SavedDesign;
pub use side_by_side::{Comparison, Difference, compare};
pub(crate) use text::Group;
pub(crate) use words::{counted, label, signed, with_unit};

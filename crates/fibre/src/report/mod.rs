//! The pages that show designs. Figures and tables are HTML; the map is data that a script draws.

mod backdrop;
mod choices;
mod comparison;
mod cuts;
mod design;
mod drawing;
mod figures;
mod review;
mod rollout;
mod sets;
mod sweep;
mod tables;
mod words;
mod works;

pub(crate) use backdrop::{Backdrop, Grid};
pub(crate) use comparison::comparison_page;
pub(crate) use design::{History, page};
pub(crate) use sweep::{Sweep, SweepRow};

//! Seeded cities and their streets.

mod city;
mod files;
mod street_grid;

pub use city::{example, generate, generate_map};
pub use files::write_city;
pub use street_grid::write_streets;

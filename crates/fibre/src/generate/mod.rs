//! Seeded cities and their streets.

mod city;
mod files;
mod street_grid;

pub(crate) use city::{city, example, town};
pub use files::{usual_hubs, write_city};

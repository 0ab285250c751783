//! The search for the least build cost, and routes within the limits for a design that has none.

mod beelines;
mod cables;
mod choice;
mod footing;
mod groups;
mod hazards;
mod model;
mod network;
mod paths;
mod repair;
mod revise;
mod risks;
mod rounds;
mod search;
mod streets;
mod tariff;
mod trench;
mod wishes;

pub(crate) use cables::lay_in_trench;
pub(super) use cables::routes_for;
pub(super) use choice::Race;
pub(crate) use revise::News;
pub(super) use revise::Reviser;
pub(super) use search::BuildSearch;

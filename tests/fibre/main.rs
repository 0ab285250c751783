//! Fibre design, through the library and the command.

mod bounds;
mod checker;
mod command;
mod formats;
mod real_data;
mod search;
#[path = "../support/mod.rs"]
mod support;
mod truth;

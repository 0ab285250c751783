//! Fibre design, through the library and the command.

mod bounds;
mod checker;
mod command;
mod distances;
mod formats;
#[path = "../support/library.rs"]
mod library;
mod real_data;
mod search;
mod solutions;
#[path = "../support/mod.rs"]
mod support;
mod truth;

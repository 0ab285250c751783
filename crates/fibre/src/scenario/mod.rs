//! All that a run needs, as one struct. The command, Python, the arena and a TOML file each fill it key by key.

mod cost_rule;
mod crossing;
mod file;
mod given;
mod inputs;
mod key;
mod keys;
mod syntax;
mod toml_text;

pub use cost_rule::CostRule;
pub(crate) use cost_rule::{ambiguous, read_cost};
pub use crossing::Crossing;
pub use given::Given;
pub(crate) use inputs::files_of;
pub use key::{Key, Shape, Stage};
pub(crate) use keys::{FOR_BUILD_COST, RELEASE};
pub use keys::{KEYS, PLURALS, Scenario};
pub(crate) use syntax::parse_place;
pub use syntax::{parse_metres, parse_share};
pub(crate) use toml_text::{Entry, Lines, Mistake};

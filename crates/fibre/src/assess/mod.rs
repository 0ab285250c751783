//! All that is worked out about a design, once: its bill, outages, reach and bound. The JSON, Python, the pages, the
//! build pack and a comparison read it from here.

mod assessed;
mod assessment;
mod chosen;
mod downtime;
mod exposed;
mod quantities;
mod revised;
mod rollout;
pub(crate) mod works;

pub(crate) use assessed::{AssessedDesign, PLACES};
pub use assessment::Assessment;
pub(crate) use chosen::HubUse;
pub use downtime::Downtime;
pub(crate) use downtime::minutes_down;
pub use exposed::{ExposedPlace, Protection};
pub(crate) use exposed::{NAMED_TOWERS, no_way_round};
pub use quantities::{Exposure, Quantities};
pub use revised::Revised;
pub use rollout::Phase;
pub(crate) use rollout::Rollout;

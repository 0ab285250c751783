//! The audit of a network that exists, from its lines alone. Lines join where they meet, and a site is served while any
//! way leads from it to a hub.

mod audited;
mod cut_tree;
mod files;
mod findings;
mod joints;
mod layers;
mod losses;
mod network;
mod page;
mod stretches;
#[cfg(feature = "map-formats")]
mod styles;
mod survey;
mod taps;

pub use audited::{Audit, AuditOptions, audit, is_for_audit};
pub use findings::{DigPlace, Findings, Fix, HubLoss, SiteFinding, SiteStatus, UnjoinedLine, UnreachedSite};

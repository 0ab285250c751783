//! The library's settings as flags.

use crate::{Mention, Setting};

/// The flag, and what stands for its value where a message asks for one.
fn flag(setting: Setting) -> (&'static str, &'static str) {
    match setting {
        Setting::Out => ("--out", ""),
        Setting::Diverse => ("--diverse", ""),
        Setting::RuleSet => ("--rules", ""),
        Setting::MaxLoop => ("--max-loop", ""),
        Setting::MaxChain => ("--max-chain", ""),
        Setting::LoopsPerHub => ("--loops-per-hub", ""),
        Setting::MaxLoopLength => ("--max-loop-length", ""),
        Setting::MaxReach => ("--max-reach", ""),
        Setting::OnLoop => ("--on-loop", ""),
        Setting::Ports => ("--ports", ""),
        Setting::TwoEntries => ("--two-entries", ""),
        Setting::LockAll => ("--lock-all", ""),
        Setting::MaxOutage => ("--max-outage", "N"),
        Setting::Prices => ("--prices", "FILE"),
        Setting::Streets => ("--streets", "FILE"),
        Setting::CostColumn => ("--cost-column", ""),
        Setting::IdColumn => ("--id-column", ""),
        Setting::TypeColumn => ("--type-column", ""),
        Setting::DemandColumn => ("--demand-column", ""),
        Setting::LonColumn => ("--lon-column", ""),
        Setting::LatColumn => ("--lat-column", ""),
        Setting::Encoding | Setting::TrafficEncoding | Setting::ReportEncoding => ("--encoding", "NAME"),
        Setting::Hubs => ("--hub", "ID"),
        Setting::HubFile => ("--hub-file", "FILE"),
        Setting::HubLayer => ("--hub-layer", ""),
        Setting::SkipUnplaced => ("--skip-unplaced", ""),
        Setting::Crs => ("--crs", "EPSG:N"),
        Setting::HubTypes => ("--hub-type", ""),
        Setting::SitesLayer => ("--sites-layer", ""),
        Setting::StreetsLayer => ("--streets-layer", ""),
        Setting::Ducts => ("--ducts", "FILE"),
        Setting::DuctsLayer => ("--ducts-layer", ""),
        Setting::Avoid => ("--avoid", "FILE"),
        Setting::AvoidLayer => ("--avoid-layer", ""),
        Setting::Snap => ("--snap", "DISTANCE"),
        Setting::Scale => ("--scale", "FACTOR"),
        Setting::MaxJoin => ("--max-join", ""),
        Setting::Heuristic => ("--heuristic", ""),
        Setting::Paths => ("--paths", ""),
        Setting::Groups => ("--groups", ""),
        Setting::Splits => ("--splits", ""),
        Setting::Measured => ("--measured", "FILE"),
        Setting::Within => ("--within", "PERCENT"),
        Setting::Objective => ("--objective", ""),
        Setting::Failures => ("--failures", "K"),
        Setting::PathsFile => ("--paths-file", "FILE"),
        Setting::SplitsFile => ("--splits-file", "FILE"),
        Setting::Program => ("--heuristic-command", "CMD"),
        Setting::ProgramTimeout => ("--heuristic-timeout", "T"),
        Setting::Reward => ("--reward", "NAME"),
        Setting::Plan => ("--plan", "FILE"),
        Setting::Agent => ("--agent", "NAME"),
        Setting::Prove => ("--prove", ""),
        Setting::Capacity => ("--capacity", "X"),
        Setting::Directed => ("--directed", ""),
        Setting::Undirected => ("--undirected", ""),
        Setting::HigherIsBetter => ("--higher-is-better", ""),
        Setting::AllowSelfApproving => ("--allow-self-approving", ""),
        other => (other.name(), ""),
    }
}

/// A message of the library, in the terms of the command line.
pub fn with_flags(message: impl ToString) -> String {
    Setting::reword(&message.to_string(), |setting, mention| match flag(setting) {
        (flag, value) if mention == Mention::Wanted => format!("{flag} {value}"),
        (flag, _) => flag.into(),
    })
}

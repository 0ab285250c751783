//! What an audit finds, as every front end gives it.

use serde::Serialize;

use crate::assess::Downtime;

/// What one dig or the loss of one hub can do to a network of lines. It serialises as the command's JSON. Positions
/// are `[longitude, latitude]`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// That of the sites file, unless the scenario gives another.
    pub name: String,
    /// How many towers there are.
    pub towers: usize,
    /// How many of them any way leads from to a hub. The other figures are about these.
    pub towers_served: usize,
    /// The metres of the lines that lead to a hub, counted once where several share a route.
    pub route_metres: f64,
    /// The metres within which a dig breaks every cable.
    pub separation: f64,
    /// The most towers that any one dig disconnects.
    pub worst_dig: usize,
    /// The most towers that the loss of one hub disconnects.
    pub worst_hub_loss: usize,
    /// The id of that hub, if it is any.
    pub worst_hub: Option<String>,
    /// The minutes a year that digs take from the towers.
    pub downtime: Downtime,
    /// The 200 worst places, worst first.
    pub digs: Vec<DigPlace>,
    /// Every hub, worst first.
    pub hub_losses: Vec<HubLoss>,
    /// Every site, in input order.
    pub sites: Vec<SiteFinding>,
    /// The towers from which no way leads to a hub, and the hubs that no line reaches.
    pub unreached_sites: Vec<UnreachedSite>,
    /// The lines from which no way leads to a hub.
    pub unjoined_lines: Vec<UnjoinedLine>,
    /// Where a line that leads to a hub ends at no site and no other line. A gap in a ring shows as two of these.
    pub open_ends: Vec<[f64; 2]>,
    /// With streets: the new stretches, each on top of those before it.
    pub fixes: Vec<Fix>,
    /// That of their costs.
    pub currency: String,
    /// Whether those are worked out from the built-in examples.
    pub example_prices: bool,
    /// What is doubtful about the inputs.
    pub warnings: Vec<String>,
}

/// All digs that disconnect the same towers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DigPlace {
    /// How many towers are lost.
    pub towers_cut: usize,
    /// The ids of the first ten.
    pub towers: Vec<String>,
    /// The length of the lines and drops on which a dig loses just these.
    pub metres: f64,
    /// A point in it.
    pub position: [f64; 2],
}

/// What the failure of one hub disconnects.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HubLoss {
    /// Its id.
    pub hub: String,
    /// How many towers have no way to another hub.
    pub towers_cut: usize,
    /// The ids of the first ten.
    pub towers: Vec<String>,
}

/// How one site stands. The figures are empty for a hub, and for a tower that is not served.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SiteFinding {
    /// Its id.
    pub id: String,
    /// What it is, and whether a line serves it.
    pub status: SiteStatus,
    /// The metres to the nearest line.
    pub gap_metres: f64,
    /// The length of the lines and drops on which a dig disconnects it.
    pub exposed_metres: Option<f64>,
    /// The minutes a year for which it is down.
    pub downtime_minutes: Option<f64>,
    /// The same with all fixes, if there are any.
    pub downtime_minutes_fixed: Option<f64>,
}

/// What a site is to the lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SiteStatus {
    /// A hub on a line.
    Hub,
    /// A tower with a way to a hub.
    Served,
    /// A tower or a hub with no line near it.
    NoLine,
    /// A tower whose line leads to no hub.
    NoWayToHub,
}

impl SiteStatus {
    /// In a planner's words.
    pub fn words(self) -> &'static str {
        match self {
            SiteStatus::Hub => "hub",
            SiteStatus::Served => "served",
            SiteStatus::NoLine => "no line is near",
            SiteStatus::NoWayToHub => "its line leads to no hub",
        }
    }
}

/// A site that is no part of the network.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UnreachedSite {
    /// Its id.
    pub id: String,
    /// Why not.
    pub status: SiteStatus,
    /// Where it is.
    pub position: [f64; 2],
    /// The metres to the nearest line.
    pub gap_metres: f64,
}

/// A line that is no part of the network.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UnjoinedLine {
    /// The number of its feature, from 1.
    pub feature: usize,
    /// Its name or id, if it has one.
    pub name: Option<String>,
    /// Its length.
    pub metres: f64,
    /// Its end that is nearer to the network.
    pub position: [f64; 2],
    /// The metres from there to a line that leads to a hub, if any does.
    pub gap_metres: Option<f64>,
}

/// A new stretch of trench and cable between two points of the network.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fix {
    /// From 1.
    pub rank: usize,
    /// Its length.
    pub metres: f64,
    /// Of its trench, and the cheapest cable.
    pub cost: f64,
    /// The minutes a year that it saves, summed over all towers.
    pub minutes_saved: f64,
    /// How many towers are down for less time.
    pub towers_helped: usize,
    /// The worst dig with this fix and those before it.
    pub worst_dig: usize,
    /// The worst loss of a hub, likewise.
    pub worst_hub_loss: usize,
    /// The towers' mean minutes a year, likewise.
    pub mean_minutes: f64,
    /// Where it runs.
    pub line: Vec<[f64; 2]>,
}

//! The minutes a year for which digs leave a site without service.

use serde::Serialize;

use crate::check::hundredths;
use crate::problem::{Prices, Problem, Site};

/// What digs take from the towers' service, in minutes a year. Digs are taken to come one at a time.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Downtime {
    /// That of the tower which is down the longest.
    pub worst_minutes: f64,
    /// The id of that tower, unless no dig loses any.
    pub worst_site: Option<String>,
    /// The mean of the towers that are served.
    pub mean_minutes: f64,
    /// How many digs strike a kilometre of route in a year.
    pub digs_per_km_year: f64,
    /// How long one takes to mend.
    pub hours_to_mend: f64,
    /// Whether those two rates are examples, and not the planner's own.
    pub is_example: bool,
}

/// The minutes a year of a site that digs on so many metres of route lose.
pub(crate) fn minutes_down(prices: &Prices, exposed_metres: f64) -> f64 {
    hundredths(exposed_metres / 1000.0 * prices.downtime.digs_per_km_year * prices.downtime.hours_to_mend * 60.0)
}

impl Downtime {
    /// Of the `served` towers, from the `minutes` of all sites.
    pub(crate) fn new(
        problem: &Problem,
        prices: &Prices,
        minutes: &[f64],
        served: impl Iterator<Item = Site>,
    ) -> Downtime {
        let (mut worst_minutes, mut worst_site, mut sum, mut count) = (0.0, None, 0.0, 0_u32);
        for tower in served {
            let own = minutes[tower.index()];
            if own > worst_minutes {
                (worst_minutes, worst_site) = (own, Some(tower));
            }
            sum += own;
            count += 1;
        }
        Downtime {
            worst_minutes,
            worst_site: worst_site.map(|tower| problem.id(tower)),
            mean_minutes: hundredths(sum / f64::from(count.max(1))),
            digs_per_km_year: prices.downtime.digs_per_km_year,
            hours_to_mend: prices.downtime.hours_to_mend,
            is_example: prices.downtime.is_example,
        }
    }
}

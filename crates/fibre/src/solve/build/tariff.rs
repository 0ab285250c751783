//! What a metre of cable costs, by the demand that it serves.

use crate::problem::{MILLS, Prices};

/// The largest load of each price, ascending, with that price in mills. There is at least one.
pub(crate) struct Tariff(Vec<(usize, f64)>);

impl Tariff {
    /// For loads up to `total`.
    pub fn new(prices: &Prices, total: usize) -> Tariff {
        let loads = prices.cables.iter().map(|size| prices.capacity(*size).min(total));
        let loads = loads.chain(prices.cables.is_empty().then_some(total));
        let mut steps: Vec<_> = loads.filter_map(|load| Some((load, prices.cable_for(load)?.price * MILLS))).collect();
        steps.reverse();
        steps.dedup_by_key(|step| step.1);
        steps.reverse();
        Tariff(steps)
    }

    /// The price of the cable that serves so much, or of the largest.
    #[inline]
    pub fn price(&self, load: usize) -> f64 {
        self.0.iter().find(|step| load <= step.0).or(self.0.last()).map_or(0.0, |step| step.1)
    }

    /// The most that one cable serves.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.0.last().map_or(0, |step| step.0)
    }

    /// The loads that fill a cable, ascending.
    pub fn full_loads(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|step| step.0)
    }
}

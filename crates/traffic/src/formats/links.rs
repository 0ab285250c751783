//! A topology as it is read, whatever the format: what stands in for a missing capacity or weight.

use crate::error::Error;
use crate::model::{Settings, Topology, Unit, ensure_weight};
use crate::page::amount;
use crate::setting::Setting;

/// A supplied capacity that is so many times below or above all the file's own is likely in another unit.
const OTHER_UNIT: f64 = 500.0;

pub(super) struct TopologyBuilder<'a> {
    pub topology: Topology,
    pub settings: &'a Settings,
    pub warnings: &'a mut Vec<String>,
    /// The least and the most capacity that the file gives.
    given: Option<(f64, f64)>,
    supplied: usize,
    /// The first link with no capacity. It is reported once the others are known.
    missing: Option<Error>,
}

impl<'a> TopologyBuilder<'a> {
    pub fn new(name: &str, settings: &'a Settings, warnings: &'a mut Vec<String>) -> TopologyBuilder<'a> {
        TopologyBuilder { topology: Topology::new(name), settings, warnings, given: None, supplied: 0, missing: None }
    }

    /// A capacity in the topology's unit, which is the first that the file names.
    pub fn in_own_unit(&mut self, capacity: Option<f64>, unit: Option<Unit>) -> Result<Option<f64>, String> {
        let (Some(capacity), Some(unit)) = (capacity, unit) else { return Ok(capacity) };
        unit.convert(capacity, self.topology.unit.get_or_insert_with(|| unit.clone())).map(Some)
    }

    /// `place` says where in the file a fault is.
    pub fn add(
        &mut self,
        ends: [usize; 2],
        capacity: Option<f64>,
        weight: Result<Option<f64>, String>,
        directed: bool,
        place: impl Fn(String) -> Error,
    ) -> Result<(), Error> {
        // Only ECMP needs weights, so only ECMP refuses a file for them.
        let weight = match weight
            .map(|weight| weight.unwrap_or(1.0))
            .and_then(|weight| ensure_weight(weight).map(|()| weight))
        {
            Err(cause) if self.settings.has_ecmp() && ends[0] != ends[1] => return Err(place(cause)),
            weight => weight.unwrap_or(1.0),
        };
        if let Some(own) = capacity.filter(|&own| own > 0.0) {
            self.given = Some(self.given.map_or((own, own), |(least, most)| (least.min(own), most.max(own))));
        }
        self.supplied += usize::from(capacity.is_none());
        let Some(capacity) = capacity.or(self.settings.capacity) else {
            self.missing.get_or_insert_with(|| place("the link has no capacity".into()));
            return Ok(());
        };
        self.topology
            .connect_weighted(ends, capacity, weight, !self.settings.directed.unwrap_or(directed))
            .map_err(place)
    }

    pub fn finish(self) -> Result<Topology, Error> {
        let others = self.given.map(|(least, most)| {
            if least == most { amount(least) } else { format!("{} to {}", amount(least), amount(most)) }
        });
        if let Some(mut error) = self.missing {
            if let Error::Input { cause, .. } = &mut error {
                *cause += &match &others {
                    Some(others) => format!(
                        ", while others have {others}; add one, or supply it in their unit with {:#}",
                        Setting::Capacity
                    ),
                    None => format!("; add one, or supply it with {:#}", Setting::Capacity),
                };
            }
            return Err(error);
        }
        if let (Some((least, most)), Some(supplied), Some(others), 1..) =
            (self.given, self.settings.capacity, others, self.supplied)
            && supplied > 0.0
            && !(least / OTHER_UNIT..=most * OTHER_UNIT).contains(&supplied)
        {
            self.warnings.push(format!(
                "{} is {}, but the links with a capacity of their own have {others}; it must be in the same unit",
                Setting::Capacity,
                amount(supplied)
            ));
        }
        Ok(self.topology)
    }
}

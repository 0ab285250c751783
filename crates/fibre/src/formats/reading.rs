//! What the readers take and give.

use std::ops::Deref;

use crate::error::Error;
use crate::export::Library;
use crate::gis::{Assumed, Crs, Trust};
use crate::problem::{Prices, Problem};
use crate::scenario::Scenario;
use crate::setting::Setting;
use crate::table::Decoding;

/// How many metres farther a site may be joined, unless the scenario says otherwise.
pub(super) const MAX_JOIN: f64 = 1000.0;

/// A problem as its files state it, before the scenario's limits.
#[derive(Clone)]
pub(crate) struct Input {
    pub problem: Problem,
    /// What is doubtful about the files, by site id.
    pub warnings: Vec<String>,
    pub library: Option<Library>,
}

impl Input {
    pub fn new(problem: Problem, warnings: impl IntoIterator<Item = String>) -> Input {
        Input { problem, warnings: warnings.into_iter().collect(), library: None }
    }
}

/// A scenario with its coordinate system and its price book at hand.
pub(crate) struct Reading<'s> {
    scenario: &'s Scenario,
    pub system: Option<Crs>,
    /// With one, the objective is build cost.
    pub book: Option<Prices>,
}

impl<'s> Reading<'s> {
    pub fn new(scenario: &'s Scenario) -> Result<Reading<'s>, Error> {
        let book = match &scenario.prices {
            Some(source) => Some(Prices::read(source)?),
            None if scenario.is_of_release_2() => scenario.asks_for_build_cost().then(Prices::example_of_release_2),
            None => scenario.asks_for_build_cost().then(Prices::example),
        };
        Ok(Reading { scenario, system: scenario.crs.as_deref().map(str::parse).transpose()?, book })
    }

    pub fn assumed(&self) -> Assumed<'_> {
        Assumed { crs: self.system.as_ref(), encoding: self.encoding, trust: self.trust() }
    }

    pub fn trust(&self) -> Trust {
        match (self.is_of_release_2(), self.trust_positions) {
            (true, _) => Trust::AsRelease2,
            (false, true) => Trust::Positions,
            (false, false) => Trust::Nothing,
        }
    }

    pub fn decoding(&self) -> Decoding {
        Decoding(self.encoding, Setting::Encoding)
    }

    pub fn longest_join(&self) -> f64 {
        self.max_join.unwrap_or(MAX_JOIN)
    }
}

impl Deref for Reading<'_> {
    type Target = Scenario;

    fn deref(&self) -> &Scenario {
        self.scenario
    }
}

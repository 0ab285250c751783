//! The price book, which makes build cost the objective.

use super::reach::Reach;
use super::site::Cost;
use crate::streets::{Class, Duct};

/// Money is summed in whole thousandths, so that the judge and a certificate agree exactly.
pub(crate) type Mills = i64;
pub(crate) const MILLS: f64 = 1000.0;
/// The most that a network may plausibly cost. Sums of [`Mills`] hold ninety times as much.
pub(crate) const MAX_MONEY: f64 = 1e14;
/// Where a book has no price for a crossing, it costs as much as this many metres of its default trench.
const CROSSING_METRES: f64 = 100.0;

pub(crate) fn to_mills(money: f64) -> Mills {
    (money * MILLS).round() as Mills
}

/// To the nearest whole unit of money.
pub(crate) fn to_cost(mills: Mills) -> Cost {
    (mills + MILLS as Mills / 2).div_euclid(MILLS as Mills)
}

/// What a metre of trench costs in streets that have one attribute.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TrenchRule {
    pub attribute: String,
    /// In lower case.
    pub value: String,
    /// None if the street may not be dug.
    pub price: Option<f64>,
}

/// A cable that can be bought.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CableSize {
    pub fibres: usize,
    /// For a metre.
    pub price: f64,
}

/// Each tower has one closure, and two splices for each of its fibres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Equipment {
    pub closure: f64,
    pub splice: f64,
    /// A loop takes two ports at its hub, and a chain off a hub one.
    pub port: f64,
    /// Metres of spare cable for each leg, coiled where it ends, at the price of its cable.
    pub slack: f64,
    /// The metres of cable on a drum. Without it, cables have no joints.
    pub drum: Option<f64>,
    /// Where a drum ends, without its splices.
    pub joint: f64,
}

/// What one of the planner's own bill lines is counted by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Basis {
    /// Of trench that is dug, in streets and drops.
    TrenchMetre,
    /// With slack.
    CableMetre,
    /// Each tower, and each hub that has a cable.
    Site,
    Tower,
    /// Of all that stands above it in the bill.
    Percent,
}

impl Basis {
    /// Each with its key in the book.
    pub const KEYS: [(&str, Basis); 5] = [
        ("per_metre", Basis::TrenchMetre),
        ("per_cable_metre", Basis::CableMetre),
        ("per_site", Basis::Site),
        ("per_tower", Basis::Tower),
        ("percent", Basis::Percent),
    ];

    pub fn key(self) -> &'static str {
        Basis::KEYS.iter().find(|(_, basis)| *basis == self).expect("each has a key").0
    }
}

/// A line that the planner adds to the bill, below the build cost. The search does not see it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OwnLine {
    pub name: String,
    pub basis: Basis,
    pub price: f64,
}

/// Optical losses, in dB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Optics {
    /// For a kilometre.
    pub fibre: f64,
    pub splice: f64,
    /// There is one at each end.
    pub connector: f64,
    /// The most that a tower's link may lose.
    pub budget: Option<f64>,
}

/// Single-mode fibre at 1310 nm.
impl Default for Optics {
    fn default() -> Optics {
        Optics { fibre: 0.4, splice: 0.15, connector: 0.5, budget: None }
    }
}

impl Optics {
    /// In each direction, to the hundredth.
    pub fn losses(&self, reach: &Reach) -> [f64; 2] {
        let joints = self.splice * reach.splices as f64 + 2.0 * self.connector;
        reach.metres.map(|metres| ((self.fibre * metres / 1000.0 + joints) * 100.0).round() / 100.0)
    }
}

/// How often a trench is dug into, and how long its cables are then down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DowntimeRates {
    pub digs_per_km_year: f64,
    pub hours_to_mend: f64,
    /// Whether a rate is the built-in one, which the user must be told is an example.
    pub is_example: bool,
}

/// One dig a year in 200 km, mended in half a day.
impl Default for DowntimeRates {
    fn default() -> DowntimeRates {
        DowntimeRates { digs_per_km_year: 0.005, hours_to_mend: 12.0, is_example: true }
    }
}

/// What trench, cable and equipment cost.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Prices {
    pub currency: String,
    pub fibres_per_tower: usize,
    /// The fibres that each cable has besides those in use, in percent of those.
    pub spare_percent: usize,
    /// The first that fits applies.
    pub rules: Vec<TrenchRule>,
    pub default: f64,
    pub drop: f64,
    /// Of each barrier that a drop crosses.
    pub crossing: f64,
    /// By fibre count, ascending. Without any, cable is free and of any size.
    pub cables: Vec<CableSize>,
    pub equipment: Equipment,
    pub optics: Optics,
    pub downtime: DowntimeRates,
    /// In the book's order.
    pub own_lines: Vec<OwnLine>,
    /// Whether these are the built-in prices, which the user must be told are examples.
    pub is_example: bool,
}

impl Prices {
    /// Every metre of trench costs 1, and nothing else costs anything.
    pub fn trench_only() -> Prices {
        Prices {
            currency: String::new(),
            fibres_per_tower: 2,
            spare_percent: 0,
            rules: Vec::new(),
            default: 1.0,
            drop: 1.0,
            crossing: CROSSING_METRES,
            cables: Vec::new(),
            equipment: Equipment::default(),
            optics: Optics::default(),
            downtime: DowntimeRates::default(),
            own_lines: Vec::new(),
            is_example: false,
        }
    }

    /// The price of a metre of trench.
    pub fn trench_price(&self, class: Class) -> f64 {
        match class {
            Class::Default => self.default,
            Class::Drop => self.drop,
            Class::Existing(rule) => rule.map_or(0.0, |rule| self.trench_price(Class::Rule(rule))),
            Class::Rule(rule) => self.rules[usize::from(rule)].price.unwrap_or(self.default),
        }
    }

    /// Whether trench of this class is a duct that is there already.
    pub fn is_existing(&self, class: Class) -> bool {
        match class {
            Class::Existing(_) => true,
            Class::Rule(rule) => {
                let TrenchRule { attribute, value, .. } = &self.rules[usize::from(rule)];
                attribute.eq_ignore_ascii_case("duct") && ["yes", "true"].contains(&&**value)
            }
            Class::Default | Class::Drop => false,
        }
    }

    /// The price of a crossing where the book has none.
    pub fn implied_crossing(&self) -> f64 {
        CROSSING_METRES * self.default
    }

    /// With its crossings.
    pub fn trench_cost(&self, duct: &Duct) -> Mills {
        to_mills(duct.metres * self.trench_price(duct.class)) + to_mills(self.crossing) * duct.crossings() as Mills
    }

    /// The fibres that so much demand takes.
    pub fn fibres(&self, demand: usize) -> usize {
        demand.saturating_mul(self.fibres_per_tower)
    }

    /// The fibres that a cable needs for so much demand.
    pub fn fibres_with_spares(&self, demand: usize) -> usize {
        let used = self.fibres(demand);
        used.saturating_add(used.saturating_mul(self.spare_percent).div_ceil(100))
    }

    /// The most demand that a cable of this size serves.
    pub fn capacity(&self, size: CableSize) -> usize {
        size.fibres * 100 / (100 + self.spare_percent) / self.fibres_per_tower.max(1)
    }

    /// The cheapest cable that serves so much demand, if one is large enough.
    pub fn cable_for(&self, demand: usize) -> Option<CableSize> {
        let fibres = self.fibres_with_spares(demand);
        if self.cables.is_empty() {
            return Some(CableSize { fibres, price: 0.0 });
        }
        self.cables.iter().copied().filter(|size| size.fibres >= fibres).min_by(|a, b| a.price.total_cmp(&b.price))
    }

    /// The closure and the splices of one tower with this demand.
    pub fn at_tower(&self, demand: usize) -> f64 {
        self.equipment.closure + self.equipment.splice * (2.0 * self.fibres(demand) as f64)
    }
}

//! What a routed design costs to build.

use std::collections::BTreeMap;

use serde::Serialize;

use super::built::built_part;
use super::outages::same_drops;
use crate::problem::{Cable, CableSize, Cost, Design, MILLS, Mills, Prices, Problem, metres_of, to_cost, to_mills};
use crate::streets::Class;

/// One line of a [`Bill`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BillItem {
    /// What is bought, such as `trench highway=primary` or `cable 48 fibres`.
    pub item: String,
    /// How much of it. Cable includes its slack.
    pub quantity: f64,
    /// `m` or `each`.
    pub unit: &'static str,
    /// The price of one unit.
    pub price: f64,
    /// To the thousandth.
    pub cost: f64,
}

/// The build cost of a design, for its cables as they are drawn.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bill {
    /// The sum of the three costs below.
    pub build_cost: Cost,
    /// Each street duct and drop, once.
    pub trench_cost: Cost,
    /// Each cable, with its slack.
    pub cable_cost: Cost,
    /// Closures, splices and hub ports.
    pub equipment_cost: Cost,
    /// As the price book names it.
    pub currency: String,
    /// Whether the prices are the built-in ones, which are only examples.
    pub example_prices: bool,
    /// The metres of trench in streets.
    pub street_metres: f64,
    /// Of those, the metres in the planner's existing ducts.
    pub existing_metres: f64,
    /// The metres of trench in drops.
    pub drop_metres: f64,
    /// With locks: the locked cables and their trench, at today's prices.
    pub built_cost: Option<Cost>,
    /// With locks: the rest.
    pub added_cost: Option<Cost>,
    /// Trench by class, drops, cable by size, and equipment.
    pub items: Vec<BillItem>,
    /// With locks: the items of `built_cost`.
    pub built_items: Option<Vec<BillItem>>,
    /// With locks: the items of `added_cost`. A built cable that must give way to a larger one is a negative quantity.
    pub added_items: Option<Vec<BillItem>>,
}

/// What one cable takes, trench apart.
pub(crate) struct CableCost {
    /// None if no cable is large enough. It is then priced as the largest.
    pub size: Option<CableSize>,
    /// With slack.
    pub metres: f64,
    /// Its own, without those of its chains; and their demand.
    pub towers: usize,
    pub demand: usize,
    pub ports: usize,
    pub cable: Mills,
    pub equipment: Mills,
}

impl CableCost {
    pub fn new(problem: &Problem, prices: &Prices, design: &Design, cable: &Cable<'_>) -> CableCost {
        let size = prices.cable_for(cable.served_demand(problem, design));
        let drawn = metres_of(design.ducts(), cable.legs);
        let metres = drawn + prices.equipment.slack * cable.legs.len() as f64;
        let towers = || cable.towers.iter().filter(|&&site| !problem.is_hub(site));
        let ports = cable.legs.iter().flat_map(|leg| [leg.from, leg.to]).filter(|&site| problem.is_hub(site)).count();
        let price = to_mills(metres * size.or(prices.cables.last().copied()).map_or(0.0, |size| size.price));
        let at_towers: Mills = towers().map(|&tower| to_mills(prices.at_tower(problem.demand(tower)))).sum();
        let equipment = at_towers + to_mills(prices.equipment.port) * ports as Mills;
        CableCost {
            size,
            metres,
            towers: towers().count(),
            demand: problem.load(towers()),
            ports,
            cable: price,
            equipment,
        }
    }
}

#[derive(Default)]
struct Sums {
    trench: BTreeMap<Class, (f64, Mills)>,
    /// Their cost is in that of the drops.
    crossings: usize,
    /// By fibres.
    cable: BTreeMap<usize, (f64, Mills)>,
    towers: usize,
    demand: usize,
    ports: usize,
    equipment: Mills,
}

impl Sums {
    fn new(problem: &Problem, prices: &Prices, design: &Design) -> Sums {
        let (mut sums, ducts) = (Sums::default(), design.ducts());
        let (mut is_dug, same) = (vec![false; ducts.len()], same_drops(ducts));
        let add = |sum: &mut (f64, Mills), metres, cost| *sum = (sum.0 + metres, sum.1 + cost);
        for cable in design.cables() {
            for duct in cable.ducts().map(|duct| same[duct as usize] as usize) {
                if !std::mem::replace(&mut is_dug[duct], true) {
                    let duct = &ducts[duct];
                    add(sums.trench.entry(duct.class).or_default(), duct.metres, prices.trench_cost(duct));
                    sums.crossings += duct.crossings();
                }
            }
            let cost = CableCost::new(problem, prices, design, &cable);
            let size = cost.size.or(prices.cables.last().copied()).filter(|_| !prices.cables.is_empty());
            add(sums.cable.entry(size.map_or(0, |size| size.fibres)).or_default(), cost.metres, cost.cable);
            sums.towers += cost.towers;
            sums.demand += cost.demand;
            sums.ports += cost.ports;
            sums.equipment += cost.equipment;
        }
        sums
    }

    /// With locks: those of what was built before.
    fn built(problem: &Problem, prices: &Prices, design: &Design) -> Option<Sums> {
        (!problem.locks.is_empty()).then(|| Sums::new(&problem.as_built(), prices, &built_part(problem, design)))
    }

    /// Trench; with cable; and with equipment. Rounding these, the parts add up to the whole.
    fn running_totals(&self) -> [Cost; 3] {
        let trench: Mills = self.trench.values().map(|sum| sum.1).sum();
        let cable: Mills = self.cable.values().map(|sum| sum.1).sum();
        [trench, trench + cable, trench + cable + self.equipment].map(to_cost)
    }

    fn items(&self, prices: &Prices, with_unpriced: bool) -> Vec<BillItem> {
        let item = |item: String, unit, price, (quantity, cost): (f64, Mills)| BillItem {
            item,
            quantity: hundredths(quantity),
            unit,
            price,
            cost: cost as f64 / MILLS,
        };
        let crossings = (self.crossings as f64, to_mills(prices.crossing) * self.crossings as Mills);
        let trench = self.trench.iter().map(|(&class, &(metres, cost))| {
            let sum = (metres, if class == Class::Drop { cost - crossings.1 } else { cost });
            item(format!("trench {}", class_name(prices, class)), "m", prices.trench_price(class), sum)
        });
        let trench = trench
            .chain((self.crossings > 0).then(|| item("trench crossings".into(), "each", prices.crossing, crossings)));
        let cable =
            self.cable.iter().map(|(&fibres, &sum)| match prices.cables.iter().find(|size| size.fibres == fibres) {
                Some(size) => item(format!("cable {fibres} fibres"), "m", size.price, sum),
                None => item("cable of any size".into(), "m", 0.0, sum),
            });
        let (equipment, towers) = (prices.equipment, self.towers as Mills);
        let closures = to_mills(equipment.closure) * towers;
        let (splices, ports) =
            (2.0 * prices.fibres(self.demand) as f64, to_mills(equipment.port) * self.ports as Mills);
        let equipment = [
            ("closures", equipment.closure, (self.towers as f64, closures)),
            ("splices", equipment.splice, (splices, self.equipment - closures - ports)),
            ("ports", equipment.port, (self.ports as f64, ports)),
        ];
        let priced = equipment.into_iter().filter(|entry| with_unpriced || entry.1 > 0.0);
        trench.chain(cable).chain(priced.map(|(name, price, sum)| item(name.into(), "each", price, sum))).collect()
    }
}

/// What `whole` has beyond `built`.
fn difference(whole: &[BillItem], built: &[BillItem]) -> Vec<BillItem> {
    let mut items = whole.to_vec();
    for old in built {
        let place = items.iter().position(|item| item.item == old.item).unwrap_or(items.len());
        if place == items.len() {
            items.push(BillItem { quantity: 0.0, cost: 0.0, ..old.clone() });
        }
        items[place].quantity = hundredths(items[place].quantity - old.quantity);
        items[place].cost = (to_mills(items[place].cost) - to_mills(old.cost)) as f64 / MILLS;
    }
    items.retain(|item| item.quantity != 0.0 || item.cost != 0.0);
    items
}

pub(crate) fn hundredths(amount: f64) -> f64 {
    (amount * 100.0).round() / 100.0 + 0.0
}

/// The entry of the price book.
pub(crate) fn class_name(prices: &Prices, class: Class) -> String {
    match class {
        Class::Default => "default".into(),
        Class::Drop => "drop".into(),
        Class::Existing(None) => "existing duct".into(),
        Class::Existing(Some(rule)) => format!("existing duct {}", class_name(prices, Class::Rule(rule))),
        Class::Rule(rule) => {
            let rule = &prices.rules[usize::from(rule)];
            format!("{}={}", rule.attribute, rule.value)
        }
    }
}

impl Bill {
    /// The `items` and, with locks, the `built_items` and `added_items`, each also with the equipment that has no price.
    pub(crate) fn with_unpriced(problem: &Problem, prices: &Prices, design: &Design) -> Vec<Vec<BillItem>> {
        let whole = Sums::new(problem, prices, design).items(prices, true);
        let built = Sums::built(problem, prices, design).map(|built| built.items(prices, true));
        let added = built.as_ref().map(|built| difference(&whole, built));
        [whole].into_iter().chain(built).chain(added).collect()
    }

    /// The build cost before it is rounded.
    pub(crate) fn exact_cost(problem: &Problem, prices: &Prices, design: &Design) -> Mills {
        let sums = Sums::new(problem, prices, design);
        sums.trench.values().chain(sums.cable.values()).map(|sum| sum.1).sum::<Mills>() + sums.equipment
    }

    pub(crate) fn new(problem: &Problem, prices: &Prices, design: &Design) -> Bill {
        let sums = Sums::new(problem, prices, design);
        let [trench, with_cable, total] = sums.running_totals();
        let built = Sums::built(problem, prices, design);
        let (items, built_items) = (sums.items(prices, false), built.as_ref().map(|built| built.items(prices, false)));
        let built = built.map(|built| built.running_totals()[2]);
        let metres = |in_drops: bool| {
            hundredths(sums.trench.iter().filter(|sum| (*sum.0 == Class::Drop) == in_drops).map(|sum| sum.1.0).sum())
        };
        let existing = sums.trench.iter().filter(|sum| matches!(sum.0, Class::Existing(_)));
        Bill {
            build_cost: total,
            trench_cost: trench,
            cable_cost: with_cable - trench,
            equipment_cost: total - with_cable,
            currency: prices.currency.clone(),
            example_prices: prices.is_example,
            street_metres: metres(false),
            existing_metres: hundredths(existing.map(|sum| sum.1.0).sum()),
            drop_metres: metres(true),
            built_cost: built,
            added_cost: built.map(|built| total - built),
            added_items: built_items.as_ref().map(|built| difference(&items, built)),
            built_items,
            items,
        }
    }
}

//! What a routed design costs to build.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::built::built_part;
use super::outages::same_drops;
use crate::problem::{
    Basis, Cable, CableSize, Cost, Design, MILLS, Mills, Prices, Problem, Site, metres_of, to_cost, to_mills,
};
use crate::streets::Class;

/// One line of a [`Bill`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BillItem {
    /// What is bought, such as `trench highway=primary` or `cable 48 fibres`.
    pub item: String,
    /// How much of it. Cable includes its slack.
    pub quantity: f64,
    /// `m` or `each`; or `%`, where the quantity is a percentage and the price is the sum that it is taken of.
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
    /// Closures, splices, hub ports and new hubs.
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
    /// With locks: what is still to be bought. Nothing that was built is refunded, so the two can be more than
    /// `build_cost`, which has only what the network needs today.
    pub added_cost: Option<Cost>,
    /// Trench by class, drops, cable by size, and equipment.
    pub items: Vec<BillItem>,
    /// With locks: the items of `built_cost`.
    pub built_items: Option<Vec<BillItem>>,
    /// With locks: the items of `added_cost`.
    pub added_items: Option<Vec<BillItem>>,
    /// What comes on top of `build_cost`, and the search does not see: the joints between drums, and the planner's own
    /// lines. Each cost has two decimals.
    pub extra_items: Vec<BillItem>,
    /// `build_cost` with the `extra_items`.
    pub grand_total: f64,
    /// With locks: what comes on top of `added_cost`.
    pub added_extra_items: Option<Vec<BillItem>>,
    /// With locks: `added_cost` with the `added_extra_items`.
    pub added_grand_total: Option<f64>,
}

impl BillItem {
    /// The quantity times the price to two decimals, as a spreadsheet rounds it.
    pub(crate) fn product(&self) -> f64 {
        let product = self.quantity * self.price / if self.unit == "%" { 100.0 } else { 1.0 };
        // Half a cent rounds up, also where its binary form falls just short.
        hundredths(product * (1.0 + 4.0 * f64::EPSILON))
    }
}

/// What one cable takes, trench apart.
#[derive(Clone, Copy)]
pub(crate) struct CableCost {
    /// None if no cable is large enough. It is then priced as the largest.
    pub size: Option<CableSize>,
    /// Of the size that it is priced as.
    pub fibres: usize,
    /// With slack.
    pub metres: f64,
    /// Its own, without those of its chains; and their demand.
    pub towers: usize,
    pub demand: usize,
    pub ports: usize,
    /// Between drums. They are in neither cost.
    pub joints: usize,
    pub cable: Mills,
    /// With the `openings`: the prices of the new hubs whose first cable it is.
    pub equipment: Mills,
    openings: Mills,
    price: f64,
}

impl CableCost {
    pub fn new(problem: &Problem, prices: &Prices, design: &Design, cable: &Cable<'_>) -> CableCost {
        let size = prices.cable_for(cable.served_demand(problem, design));
        let CableSize { fibres, price } = size.or(prices.cables.last().copied()).expect("without sizes, any fits");
        let drawn = metres_of(design.ducts(), cable.legs);
        let metres = drawn + prices.equipment.slack * cable.legs.len() as f64;
        let towers = || cable.towers.iter().filter(|&&site| !problem.is_hub(site));
        let ports = cable.legs.iter().flat_map(|leg| [leg.from, leg.to]).filter(|&site| problem.is_hub(site)).count();
        let at_towers: Mills = towers().map(|&tower| to_mills(prices.at_tower(problem.demand(tower)))).sum();
        let is_first = |hub: &Site| {
            let first = design.cables().find(|other| other.stops().contains(hub));
            first.is_some_and(|first| (first.ring, first.chain) == (cable.ring, cable.chain))
        };
        let stops = cable.sites().chain(cable.last.filter(|&hub| hub != cable.first));
        let openings = stops
            .filter_map(|hub| problem.choices.candidates.get(&hub).filter(|_| is_first(&hub)))
            .map(|hub| hub.price)
            .sum();
        // Lengths are stated to the centimetre, so less than that takes no further drum.
        let drums = prices.equipment.drum.map_or(0, |drum| (hundredths(metres) / drum).ceil() as usize);
        CableCost {
            size,
            fibres,
            metres,
            towers: towers().count(),
            demand: problem.load(towers()),
            ports,
            joints: drums.saturating_sub(1),
            cable: to_mills(metres * price),
            equipment: at_towers + to_mills(prices.equipment.port) * ports as Mills + openings,
            openings,
            price,
        }
    }

    /// What a `cable` with this cost takes beyond the one that was `built`, for the demands of `then`.
    fn beyond(
        mut self,
        built: &CableCost,
        cable: &Cable<'_>,
        [then, now]: [&Problem; 2],
        prices: &Prices,
    ) -> CableCost {
        // A built cable that is large enough stays. One that is too small is replaced, and is worth nothing.
        if prices.cables.is_empty() || built.fibres >= self.fibres {
            self.cable = (to_mills(self.metres * built.price) - built.cable).max(0);
            self.metres = (self.metres - built.metres).max(0.0);
            self.joints = self.joints.saturating_sub(built.joints);
            self.fibres = self.fibres.max(built.fibres);
        }
        self.ports = self.ports.saturating_sub(built.ports);
        (self.towers, self.demand, self.openings) = (0, 0, 0);
        self.equipment = to_mills(prices.equipment.port) * self.ports as Mills;
        for &tower in cable.towers.iter().filter(|&&site| !now.is_hub(site)) {
            let (demand, had) = (now.demand(tower), now.locks.towers().contains(&tower).then(|| then.demand(tower)));
            let paid = had.map_or(0, |had| to_mills(prices.at_tower(had)));
            self.towers += usize::from(had.is_none());
            self.demand += demand.saturating_sub(had.unwrap_or(0));
            self.equipment += (to_mills(prices.at_tower(demand)) - paid).max(0);
        }
        self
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
    /// Those that have a cable.
    hubs: BTreeSet<Site>,
    /// The ids and the prices of the candidates among those. They are not in `equipment`.
    openings: Vec<(String, Mills)>,
    demand: usize,
    ports: usize,
    equipment: Mills,
    joints: usize,
    joint_splices: usize,
}

impl Sums {
    fn new(problem: &Problem, prices: &Prices, design: &Design) -> Sums {
        let mut sums = Sums::default();
        sums.add_trench(prices, design, None);
        for cable in design.cables() {
            sums.add_cable(problem, prices, &cable, CableCost::new(problem, prices, design, &cable));
        }
        sums.with_openings(problem)
    }

    fn with_openings(mut self, problem: &Problem) -> Sums {
        let price = |&hub: &Site| Some((problem.id(hub), problem.choices.candidates.get(&hub)?.price));
        self.openings = self.hubs.iter().filter_map(price).collect();
        self
    }

    /// With locks: those of what was built before, and of what this phase adds.
    fn by_phase(problem: &Problem, prices: &Prices, design: &Design) -> Option<[Sums; 2]> {
        if problem.locks.is_empty() {
            return None;
        }
        let (then, built) = (problem.as_built(), built_part(problem, design));
        let (before, mut added) = (Sums::new(&then, prices, &built), Sums::default());
        added.add_trench(prices, design, Some(&built));
        let by_first_tower: BTreeMap<Site, CableCost> =
            built.cables().map(|cable| (cable.towers[0], CableCost::new(&then, prices, &built, &cable))).collect();
        for cable in design.cables() {
            let mut cost = CableCost::new(problem, prices, design, &cable);
            if let Some(built) = cable.towers.iter().find_map(|tower| by_first_tower.get(tower)) {
                cost = cost.beyond(built, &cable, [&then, problem], prices);
            }
            added.add_cable(problem, prices, &cable, cost);
        }
        added.hubs.retain(|hub| !before.hubs.contains(hub));
        Some([before, added.with_openings(problem)])
    }

    /// Each duct once, unless the `built` part has dug it.
    fn add_trench(&mut self, prices: &Prices, design: &Design, built: Option<&Design>) {
        let ducts = design.ducts();
        let (mut is_dug, same) = (vec![false; ducts.len()], same_drops(ducts));
        for duct in built.into_iter().flat_map(Design::cables).flat_map(|cable| cable.ducts()) {
            is_dug[same[duct as usize] as usize] = true;
        }
        for duct in design.cables().flat_map(|cable| cable.ducts()).map(|duct| same[duct as usize] as usize) {
            if !std::mem::replace(&mut is_dug[duct], true) {
                let duct = &ducts[duct];
                let sum = self.trench.entry(duct.class).or_default();
                *sum = (sum.0 + duct.metres, sum.1 + prices.trench_cost(duct));
                self.crossings += duct.crossings();
            }
        }
    }

    fn add_cable(&mut self, problem: &Problem, prices: &Prices, cable: &Cable<'_>, cost: CableCost) {
        let sum = self.cable.entry(if prices.cables.is_empty() { 0 } else { cost.fibres }).or_default();
        *sum = (sum.0 + cost.metres, sum.1 + cost.cable);
        self.hubs.extend(cable.sites().chain(cable.last).filter(|&site| problem.is_hub(site)));
        self.towers += cost.towers;
        self.demand += cost.demand;
        self.ports += cost.ports;
        self.equipment += cost.equipment - cost.openings;
        self.joints += cost.joints;
        self.joint_splices = self.joint_splices.saturating_add(cost.joints.saturating_mul(cost.fibres));
    }

    /// Trench; with cable; and with equipment. Rounding these, the parts add up to the whole.
    fn running_totals(&self) -> [Mills; 3] {
        let trench: Mills = self.trench.values().map(|sum| sum.1).sum();
        let cable: Mills = self.cable.values().map(|sum| sum.1).sum();
        let openings: Mills = self.openings.iter().map(|(_, price)| price).sum();
        [trench, trench + cable, trench + cable + self.equipment + openings]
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
        let hubs = self
            .openings
            .iter()
            .map(|(id, price)| item(format!("new hub {id}"), "each", *price as f64 / MILLS, (1.0, *price)));
        trench
            .chain(cable)
            .chain(priced.map(|(name, price, sum)| item(name.into(), "each", price, sum)))
            .chain(hubs)
            .collect()
    }

    /// Those that are not nothing.
    fn bought_items(&self, prices: &Prices, with_unpriced: bool) -> Vec<BillItem> {
        let mut items = self.items(prices, with_unpriced);
        items.retain(|item| item.quantity != 0.0 || item.cost != 0.0);
        items
    }

    /// What comes on top of their `cost`, and the grand total.
    fn extras(&self, prices: &Prices, cost: Cost) -> (Vec<BillItem>, f64) {
        let (mut items, mut total) = (Vec::new(), cost as f64);
        let mut add = |name: &str, unit, quantity: Option<f64>, rate| {
            let (quantity, price) = quantity.map_or((rate, total), |quantity| (hundredths(quantity), rate));
            let mut item = BillItem { item: name.into(), quantity, unit, price, cost: 0.0 };
            item.cost = item.product();
            total = hundredths(total + item.cost);
            items.push(item);
        };
        if prices.equipment.drum.is_some() {
            add("joints", "each", Some(self.joints as f64), prices.equipment.joint);
            add("splices in joints", "each", Some(self.joint_splices as f64), prices.equipment.splice);
        }
        let dug = self.trench.iter().filter(|(class, _)| !prices.is_existing(**class)).map(|(_, sum)| sum.0).sum();
        for line in &prices.own_lines {
            let (unit, quantity) = match line.basis {
                Basis::TrenchMetre => ("m", Some(dug)),
                Basis::CableMetre => ("m", Some(self.cable.values().map(|sum| sum.0).sum())),
                Basis::Site => ("each", Some((self.towers + self.hubs.len()) as f64)),
                Basis::Tower => ("each", Some(self.towers as f64)),
                Basis::Percent => ("%", None),
            };
            add(&line.name, unit, quantity, line.price);
        }
        (items, total)
    }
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
        let mut parts = vec![Sums::new(problem, prices, design).items(prices, true)];
        if let Some([built, added]) = Sums::by_phase(problem, prices, design) {
            parts.extend([built.items(prices, true), added.bought_items(prices, true)]);
        }
        parts
    }

    /// The build cost before it is rounded.
    pub(crate) fn exact_cost(problem: &Problem, prices: &Prices, design: &Design) -> Mills {
        Sums::new(problem, prices, design).running_totals()[2]
    }

    pub(crate) fn new(problem: &Problem, prices: &Prices, design: &Design) -> Bill {
        let sums = Sums::new(problem, prices, design);
        let [trench, with_cable, total] = sums.running_totals().map(to_cost);
        let (extra_items, grand_total) = sums.extras(prices, total);
        let metres = |in_drops: bool| {
            hundredths(sums.trench.iter().filter(|sum| (*sum.0 == Class::Drop) == in_drops).map(|sum| sum.1.0).sum())
        };
        let existing = sums.trench.iter().filter(|sum| matches!(sum.0, Class::Existing(_)));
        let mut bill = Bill {
            build_cost: total,
            trench_cost: trench,
            cable_cost: with_cable - trench,
            equipment_cost: total - with_cable,
            currency: prices.currency.clone(),
            example_prices: prices.is_example,
            street_metres: metres(false),
            existing_metres: hundredths(existing.map(|sum| sum.1.0).sum()),
            drop_metres: metres(true),
            built_cost: None,
            added_cost: None,
            items: sums.items(prices, false),
            built_items: None,
            added_items: None,
            extra_items,
            grand_total,
            added_extra_items: None,
            added_grand_total: None,
        };
        if let Some([built, added]) = Sums::by_phase(problem, prices, design) {
            let (before, now) = (built.running_totals()[2], added.running_totals()[2]);
            let cost = to_cost(before + now) - to_cost(before);
            (bill.built_cost, bill.added_cost) = (Some(to_cost(before)), Some(cost));
            bill.built_items = Some(built.items(prices, false));
            bill.added_items = Some(added.bought_items(prices, false));
            (bill.added_extra_items, bill.added_grand_total) = Some(added.extras(prices, cost)).unzip();
        }
        bill
    }
}

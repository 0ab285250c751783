//! What a metre of each line costs, by the cost rules and the price book, and what is doubtful about those.

use indexmap::IndexMap;
use serde_json::Value;

use super::attributes::{Rule, fitting_rule, items, truth};
use super::cost_cells::CostCells;
use super::reading::Reading;
use crate::error::Error;
use crate::setting::Setting;
use crate::streets::{Attributes, Class, Rate};
use crate::table::{quoted, some_of};

/// Attributes that single out a street, so that their other values are no classes.
const LABELS: [&str; 6] = ["name", "id", "fid", "ref", "osm_id", "osmid"];

pub(crate) struct Rates<'o> {
    options: &'o Reading<'o>,
    costs: Vec<Rule<'o>>,
    prices: Vec<Rule<'o>>,
    /// Per cost rule.
    was_used: Vec<bool>,
    /// Per rule of the price book.
    has_priced: Vec<bool>,
    has_column: bool,
    cells: CostCells,
    /// The attributes by which the price book tells classes of street.
    classifiers: Vec<&'o str>,
    /// The metres of each class that it does not name.
    unnamed: IndexMap<String, f64>,
}

impl<'o> Rates<'o> {
    pub fn new(options: &'o Reading<'o>) -> Rates<'o> {
        let costs: Vec<Rule<'_>> =
            options.cost.iter().map(|rule| (&*rule.attribute, &*rule.value, rule.cost)).collect();
        let book = options.book.iter().flat_map(|prices| &prices.rules);
        let prices: Vec<Rule<'_>> = book.map(|rule| (&*rule.attribute, &*rule.value, rule.price)).collect();
        // The built-in book is nobody's to mend.
        let is_own = options.book.as_ref().is_some_and(|book| !book.is_example);
        let is_class =
            |rule: &&Rule<'_>| is_own && truth(rule.1).is_none() && !LABELS.contains(&&*rule.0.to_lowercase());
        let classifiers: indexmap::IndexSet<&str> = prices.iter().filter(is_class).map(|rule| rule.0).collect();
        Rates {
            options,
            was_used: vec![false; costs.len()],
            has_priced: vec![false; prices.len()],
            costs,
            prices,
            has_column: false,
            cells: CostCells::default(),
            classifiers: classifiers.into_iter().collect(),
            unnamed: IndexMap::new(),
        }
    }

    /// Whether some rule has this attribute and value.
    pub fn names(&self, attribute: &str, value: &str) -> bool {
        self.costs.iter().chain(&self.prices).any(|rule| rule.0.eq_ignore_ascii_case(attribute) && rule.1 == value)
    }

    /// None if the line is forbidden. An existing duct has `duct=yes` among its attributes.
    pub fn of(&mut self, attributes: Attributes<'_>, is_existing: bool) -> Result<Option<Rate>, String> {
        let own = self.options.cost_column.as_ref().and_then(|name| attributes.get(name));
        self.has_column |= own.is_some();
        let cost = match (fitting_rule(&self.costs, attributes, &mut self.was_used), own) {
            (Some(rule), _) => self.costs[rule].2,
            (None, Some(cell)) => self.cells.read(cell)?,
            (None, None) => Some(1.0),
        };
        let Some(cost) = cost else { return Ok(None) };
        let is_built = is_existing || fitting_rule(&[("duct", "yes", None)], attributes, &mut [false]).is_some();
        let rule = fitting_rule(&self.prices, attributes, &mut self.has_priced).map(|rule| rule as u16);
        let class = if is_existing { Class::Existing(rule) } else { rule.map_or(Class::Default, Class::Rule) };
        Ok(match &self.options.book {
            None => Some(Rate { cost, trench: 0.0, class, is_built }),
            Some(_) if rule.is_some_and(|rule| self.prices[usize::from(rule)].2.is_none()) => None,
            Some(prices) => Some(Rate { cost: 1.0, trench: prices.trench_price(class), class, is_built }),
        })
    }

    /// Notes a street that got the book's default price.
    pub fn note_default(&mut self, attributes: Attributes<'_>, metres: impl FnOnce() -> f64) {
        let class = |name: &&str| {
            let kinds = attributes.get(name).filter(|value| !matches!(value, Value::Null)).map(items)?.join(";");
            (!kinds.is_empty()).then(|| format!("{name}={kinds}"))
        };
        if let Some(class) = self.classifiers.iter().find_map(class) {
            *self.unnamed.entry(class).or_default() += metres();
        }
    }

    pub fn finish(mut self, warnings: &mut Vec<String>) -> Result<(), Error> {
        if let Some(name) = self.options.cost_column.as_ref().filter(|_| !self.has_column) {
            let (name, setting) = (quoted(name), Setting::CostColumn);
            return Err(Error::Usage(format!("no street has the attribute {name}; check {setting}")));
        }
        self.cells.ensure_unambiguous().map_err(Error::Usage)?;
        for (rule, _) in self.costs.iter().zip(self.was_used).filter(|(_, was_used)| !was_used) {
            warnings.push(format!("the cost rule for {}={} applies to no street", rule.0, rule.1));
        }
        let Some(prices) = &self.options.book else { return Ok(()) };
        let unused =
            self.prices.iter().zip(self.has_priced).filter(|(_, has_priced)| !has_priced && !prices.is_example);
        let unused = some_of(unused.map(|(rule, _)| format!("{}={}", rule.0, rule.1)));
        warnings.extend((!unused.is_empty()).then(|| {
            format!("these rules of the price book apply to no street: {unused}; check their spelling and order")
        }));
        self.unnamed.sort_by(|_, a, _, b| b.total_cmp(a));
        let unnamed = some_of(self.unnamed.iter().map(|(class, metres)| format!("{class} ({metres:.0} m)")));
        if !unnamed.is_empty() {
            warnings.push(format!(
                "the price book does not name these classes of street, so they cost its default: {unnamed}"
            ));
        }
        if self.options.cost_column.is_some() || self.costs.iter().any(|rule| rule.2.is_some()) {
            warnings.push(format!(
                "costs per metre have no effect on build cost, though forbidden streets stay forbidden; \
                 price the streets under [trench] in {:#}",
                Setting::Prices
            ));
        }
        Ok(())
    }
}

//! The inputs that the adversary may choose: lists of items, each with a number in every field.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::anytime::Rng;

/// A list may have so many items. Every trial copies the input.
pub(crate) const MAX_LENGTH: usize = 10_000;
/// Whole numbers are exact up to here, and so are their sums.
const MAX_MAGNITUDE: f64 = 1e11;

/// One number of each item.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Field {
    /// Its key in an item. A list whose only field has no name is a list of plain numbers.
    pub name: String,
    /// The least and the most that it may be.
    pub range: [f64; 2],
    /// Whether it is a whole number.
    pub is_whole: bool,
    /// The least and the most of its sum over the list.
    pub sum: Option<[f64; 2]>,
    /// Whether no two items may have the same.
    pub is_distinct: bool,
    /// Whether the items are in its ascending order.
    pub is_sorted: bool,
}

/// Items with the same fields.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct List {
    /// Its key in an input.
    pub name: String,
    /// The fewest and the most items.
    pub length: [usize; 2],
    /// What each item has.
    pub fields: Vec<Field>,
}

/// All inputs.
#[derive(Clone, Debug, Serialize)]
pub struct Space {
    pub(crate) lists: Vec<List>,
}

/// One input: for each list of its space, the fields of all items, end to end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input(pub Vec<Vec<f64>>);

impl Input {
    /// Copies another without allocating.
    pub(crate) fn copy(&mut self, other: &Input) {
        self.0.clone_from(&other.0);
    }

    /// How many numbers it has.
    pub(crate) fn size(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }
}

impl Field {
    /// A whole number from `least` to `most`.
    pub fn whole(name: &str, least: i64, most: i64) -> Field {
        Field { is_whole: true, ..Field::real(name, least as f64, most as f64) }
    }

    /// Any number from `least` to `most`.
    pub fn real(name: &str, least: f64, most: f64) -> Field {
        Field {
            name: name.into(),
            range: [least, most],
            is_whole: false,
            sum: None,
            is_distinct: false,
            is_sorted: false,
        }
    }

    /// Why no list of this length has this field, if none does.
    pub(crate) fn validate(&self, [fewest, most_items]: [usize; 2]) -> Result<(), String> {
        let [least, most] = self.range;
        if !(-MAX_MAGNITUDE <= least && least <= most && most <= MAX_MAGNITUDE) {
            return Err(format!("the range must be [least, most], within ±{MAX_MAGNITUDE:e}"));
        } else if self.is_whole && (least.fract() != 0.0 || most.fract() != 0.0) {
            return Err("the range of a whole number needs whole ends".into());
        } else if self.is_distinct && self.is_whole && most - least + 1.0 < fewest as f64 {
            return Err(format!("the range has fewer than {fewest} distinct values"));
        }
        let fits = |[low, high]: [f64; 2]| {
            low <= high && (fewest..=most_items).any(|count| count as f64 * least <= high && count as f64 * most >= low)
        };
        if self.sum.is_none_or(fits) { Ok(()) } else { Err("no list of this length and range has such a sum".into()) }
    }

    fn allows(&self, value: f64) -> bool {
        (self.range[0]..=self.range[1]).contains(&value) && (!self.is_whole || value as i64 as f64 == value)
    }

    /// The allowed value nearest to `wish`.
    pub(crate) fn nearest(&self, wish: f64) -> f64 {
        // Adding 0 turns a negative zero into a plain one.
        (if self.is_whole { wish.round() } else { wish }).clamp(self.range[0], self.range[1]) + 0.0
    }

    fn draw(&self, rng: &mut Rng) -> f64 {
        let ([least, most], margin) = (self.range, if self.is_whole { 0.5 } else { 0.0 });
        self.nearest(least - margin + (most - least + 2.0 * margin) * rng.unit())
    }

    pub(crate) fn json(&self, value: f64) -> Value {
        if self.is_whole { json!(value as i64) } else { json!(value) }
    }
}

impl List {
    /// From `fewest` to `most` items.
    pub fn new(name: &str, fewest: usize, most: usize, fields: Vec<Field>) -> List {
        List { name: name.into(), length: [fewest, most], fields }
    }

    pub(crate) fn validate_length([fewest, most]: [usize; 2]) -> Result<(), String> {
        let is_valid = fewest <= most && (1..=MAX_LENGTH).contains(&most);
        if is_valid { Ok(()) } else { Err(format!("the length must be from 1 to {MAX_LENGTH}, or [fewest, most]")) }
    }

    fn is_plain(&self) -> bool {
        matches!(&self.fields[..], [only] if only.name.is_empty())
    }

    /// The first limit that the values break.
    fn broken_limit(&self, values: &[f64]) -> Option<&'static str> {
        let width = self.fields.len();
        if !values.len().is_multiple_of(width) || !(self.length[0]..=self.length[1]).contains(&(values.len() / width)) {
            return Some("its length");
        }
        for (place, field) in self.fields.iter().enumerate() {
            let column = || values.iter().copied().skip(place).step_by(width);
            let has_sum = |[low, high]: [f64; 2]| {
                let (sum, rounding) = (column().sum::<f64>(), 1e-12 * column().map(f64::abs).sum::<f64>());
                sum >= low - rounding && sum <= high + rounding
            };
            if !column().all(|value| field.allows(value)) {
                return Some("a range");
            } else if !field.sum.is_none_or(has_sum) {
                return Some("a sum");
            } else if field.is_sorted && !column().is_sorted() {
                return Some("its order");
            } else if field.is_distinct {
                let mut sorted: Vec<f64> = column().collect();
                sorted.sort_by(f64::total_cmp);
                if sorted.windows(2).any(|two| two[0] == two[1]) {
                    return Some("distinct values");
                }
            }
        }
        None
    }

    /// Brings the values nearer to the limits, so that few changes are wasted on breaking them.
    fn repair(&self, values: &mut Vec<f64>, rng: &mut Rng) {
        let (width, count) = (self.fields.len(), values.len() / self.fields.len());
        for (place, field) in self.fields.iter().enumerate() {
            if let Some([low, high]) = field.sum {
                let (mut sum, start) = (values.iter().skip(place).step_by(width).sum::<f64>(), rng.below(count));
                for item in (start..count).chain(0..start) {
                    let value = &mut values[item * width + place];
                    let moved = field.nearest(*value + (sum.clamp(low, high) - sum));
                    (sum, *value) = (sum + (moved - *value), moved);
                }
            }
            for item in (1..count).filter(|_| field.is_distinct) {
                for _ in 0..4 * count {
                    if (0..item).all(|other| values[other * width + place] != values[item * width + place]) {
                        break;
                    }
                    values[item * width + place] = field.draw(rng);
                }
            }
        }
        if let Some(place) = self.fields.iter().position(|field| field.is_sorted) {
            let mut items: Vec<&[f64]> = values.chunks(width).collect();
            items.sort_by(|a, b| a[place].total_cmp(&b[place]));
            *values = items.concat();
        }
    }

    fn change(&self, values: &mut Vec<f64>, rng: &mut Rng) {
        let (width, count) = (self.fields.len(), values.len() / self.fields.len());
        let (item, other, place) = (rng.below(count), rng.below(count), rng.below(width));
        let (field, at, other_at) = (&self.fields[place], item * width + place, other * width + place);
        let [least, most] = field.range;
        let stride = (most - least) * rng.unit().powi(4);
        let stride = rng.pick(&[1.0, -1.0]) * if field.is_whole { stride.round().max(1.0) } else { stride };
        let kind = if count == 0 { 0 } else { rng.below(20) };
        match kind {
            0 if count < self.length[1] => {
                let drawn: Vec<f64> = self.fields.iter().map(|field| field.draw(rng)).collect();
                values.splice(item * width..item * width, drawn);
            }
            1 if count < self.length[1] => {
                values.extend_from_within(other * width..(other + 1) * width);
                values[item * width..].rotate_right(width);
            }
            2 if count > self.length[0] => drop(values.drain(item * width..(item + 1) * width)),
            3 | 4 => (0..width).for_each(|place| values.swap(item * width + place, other * width + place)),
            5 | 6 if item < other => values[item * width..(other + 1) * width].rotate_left(width),
            5 | 6 => values[other * width..(item + 1) * width].rotate_right(width),
            7..10 => values[at] = field.nearest(values[at] + stride),
            10 => values[at] = rng.pick(&field.range),
            11 => values[at] = values[other_at],
            12 => values[at] = field.nearest(values[other_at] + stride),
            13 => {
                values[at] = field.nearest(values[at] + stride);
                values[other_at] = field.nearest(values[other_at] - stride);
            }
            // Worst cases repeat their values, so those that are equal, or that lie side by side, also move together.
            14 => {
                let old = values[at];
                for value in values.iter_mut().skip(place).step_by(width).filter(|value| **value == old) {
                    *value = field.nearest(old + stride);
                }
            }
            15 | 16 => {
                let level = field.draw(rng);
                for value in values[at.min(other_at)..=at.max(other_at)].iter_mut().step_by(width) {
                    *value = if kind == 15 { level } else { field.nearest(*value + stride) };
                }
            }
            _ => values[at] = field.draw(rng),
        }
    }
}

impl Space {
    /// # Errors
    /// With the list and the field at fault, if it has no list, or a list has no field or limits that nothing meets.
    pub fn new(lists: Vec<List>) -> Result<Space, crate::error::Error> {
        let validate = |list: &List| {
            List::validate_length(list.length)?;
            list.fields.first().ok_or("it has no field")?;
            list.fields.iter().try_for_each(|field| field.validate(list.length))
        };
        let fault = lists.iter().find_map(|list| Some(format!("list {}: {}", list.name, validate(list).err()?)));
        match fault.or_else(|| lists.is_empty().then(|| "a space needs a list".into())) {
            Some(fault) => Err(crate::error::Error::Usage(fault)),
            None => Ok(Space { lists }),
        }
    }

    /// Its lists.
    pub fn lists(&self) -> &[List] {
        &self.lists
    }

    /// The first list whose limits the input breaks, with that limit.
    pub(crate) fn broken_limit(&self, input: &Input) -> Option<(&str, &'static str)> {
        if input.0.len() != self.lists.len() {
            return Some(("the input", "its number of lists"));
        }
        self.lists.iter().zip(&input.0).find_map(|(list, values)| Some((&*list.name, list.broken_limit(values)?)))
    }

    /// A random input, which may still break a limit.
    pub fn draw(&self, rng: &mut Rng) -> Input {
        let mut input = Input::default();
        for list in &self.lists {
            let [fewest, most] = list.length;
            let count = fewest + rng.below(most - fewest + 1).max(rng.below(most - fewest + 1));
            let mut values =
                list.fields.iter().cycle().take(count * list.fields.len()).map(|field| field.draw(rng)).collect();
            list.repair(&mut values, rng);
            input.0.push(values);
        }
        input
    }

    /// Makes a small random change, which may break a limit.
    pub fn change(&self, input: &mut Input, rng: &mut Rng) {
        loop {
            let number = rng.below(self.lists.len());
            self.lists[number].change(&mut input.0[number], rng);
            self.lists[number].repair(&mut input.0[number], rng);
            if rng.chance(0.75) {
                return;
            }
        }
    }

    /// An object with each list under its name.
    pub fn to_json(&self, input: &Input) -> Value {
        let mut lists = Map::new();
        for (list, values) in self.lists.iter().zip(&input.0) {
            let item = |item: &[f64]| match list.is_plain() {
                true => list.fields[0].json(item[0]),
                false => {
                    list.fields.iter().zip(item).map(|(field, &value)| (&*field.name, field.json(value))).collect()
                }
            };
            lists.insert(list.name.clone(), values.chunks(list.fields.len()).map(item).collect());
        }
        lists.into()
    }

    pub(crate) fn parse(&self, json: &Value) -> Option<Input> {
        let mut input = Input::default();
        for list in &self.lists {
            let mut values = Vec::new();
            for item in json[&list.name].as_array()? {
                for field in &list.fields {
                    values.push(if list.is_plain() { item } else { &item[&field.name] }.as_f64()?);
                }
            }
            input.0.push(values);
        }
        Some(input)
    }
}

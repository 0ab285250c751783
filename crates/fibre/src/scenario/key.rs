//! What the front ends know of a scenario's key, so that none of them lists the keys.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::given::Given;
use super::syntax::Syntax;
use crate::source::Source;

/// What a key decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// How files become sites and priced streets.
    Reading,
    /// What a design must obey.
    Limits,
    /// How a run goes. A check has no use for these.
    Search,
}

/// How many values a key takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// True or false.
    Switch,
    /// One value.
    One,
    /// Any number.
    Several,
}

/// One key of a scenario of type `S`.
pub struct Key<S> {
    /// Its flag's name, with underscores.
    pub name: &'static str,
    /// What it means, in one line.
    pub help: &'static str,
    /// What stands for its value in the help. If that ends in `,...`, one text may list several values.
    pub value_name: &'static str,
    /// Where the help lists it. Those that most runs need have none.
    pub heading: Option<&'static str>,
    /// What it decides.
    pub stage: Stage,
    /// How many values it takes.
    pub shape: Shape,
    /// Whether its values are files.
    pub is_source: bool,
    /// What it holds if it is only switched on.
    pub preset: Option<&'static str>,
    pub(super) assign: fn(&mut S, Vec<Given>) -> Result<(), String>,
    pub(crate) value: fn(&S) -> Option<toml::Value>,
    pub(crate) is_same: fn(&S, &S) -> bool,
    pub(crate) sources: fn(&mut S) -> Vec<&mut Source>,
}

impl<S> Key<S> {
    /// Whether one text may list several values between commas.
    pub fn takes_commas(&self) -> bool {
        self.value_name.ends_with(",...")
    }

    /// Whether one value has several parts between commas, such as a place or a pair of towers. A list may stand for it.
    pub fn has_parts(&self) -> bool {
        self.value_name.contains(',') && !self.takes_commas()
    }

    /// The single values in what was given.
    pub(super) fn items(&self, given: Given) -> Vec<Given> {
        match (given, self.preset) {
            (Given::Switch(true), Some(preset)) => self.items(Given::Text(preset.into())),
            (Given::Switch(false), Some(_)) => Vec::new(),
            (Given::Text(text), _) if self.takes_commas() => {
                text.split(',').map(|item| Given::Text(item.trim().into())).collect()
            }
            (Given::List(items), _) if self.has_parts() => items.into_iter().map(Given::joined).collect(),
            (Given::List(items), _) => items,
            (one, _) => vec![one],
        }
    }
}

/// The file that a scenario was read from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub path: PathBuf,
    /// Of the keys that still have the file's values.
    pub lines: BTreeMap<&'static str, usize>,
    /// Of the inputs when the file was written, by key.
    pub digests: BTreeMap<String, String>,
}

/// The type of a scenario's field, which holds values of type `T`.
pub(super) trait Field<T: 'static> {
    const SHAPE: Shape;

    fn of(values: Vec<T>) -> Self;

    fn values(&self) -> &[T];

    fn values_mut(&mut self) -> &mut [T];

    fn assign(&mut self, syntax: &Syntax<T>, items: Vec<Given>) -> Result<(), String>
    where
        Self: Sized,
    {
        if items.len() > 1 && Self::SHAPE != Shape::Several {
            return Err("give one value, and no list".into());
        }
        *self = Self::of(items.into_iter().map(|item| syntax.read(item)).collect::<Result<_, _>>()?);
        Ok(())
    }

    /// None at its default.
    fn value(&self, syntax: &Syntax<T>) -> Option<toml::Value> {
        let mut values: Vec<toml::Value> = self.values().iter().map(syntax.write).collect();
        if Self::SHAPE == Shape::Several && !values.is_empty() { Some(values.into()) } else { values.pop() }
    }

    fn sources(&mut self, syntax: &Syntax<T>) -> Vec<&mut Source> {
        syntax.source.map_or(Vec::new(), |(_, as_source)| self.values_mut().iter_mut().map(as_source).collect())
    }
}

impl<T: 'static> Field<T> for Option<T> {
    const SHAPE: Shape = Shape::One;

    fn of(mut values: Vec<T>) -> Self {
        values.pop()
    }

    fn values(&self) -> &[T] {
        self.as_slice()
    }

    fn values_mut(&mut self) -> &mut [T] {
        self.as_mut_slice()
    }
}

impl<T: 'static> Field<T> for Vec<T> {
    const SHAPE: Shape = Shape::Several;

    fn of(values: Vec<T>) -> Self {
        values
    }

    fn values(&self) -> &[T] {
        self
    }

    fn values_mut(&mut self) -> &mut [T] {
        self
    }
}

impl Field<bool> for bool {
    const SHAPE: Shape = Shape::Switch;

    fn of(values: Vec<bool>) -> Self {
        values == [true]
    }

    fn values(&self) -> &[bool] {
        if *self { &[true] } else { &[] }
    }

    fn values_mut(&mut self) -> &mut [bool] {
        std::slice::from_mut(self)
    }
}

pub(super) const fn shape_of<T: 'static, F: Field<T>>(_: &Syntax<T>) -> Shape {
    F::SHAPE
}

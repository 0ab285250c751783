//! A scenario's keys as flags, and the inputs of `design`, `prove`, `check` and `audit` as scenarios.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::output::remark;
use crate::fibre::front_end::{Given, KEYS, Key, Shape};
use crate::fibre::{Instance, Scenario};
use crate::{Error, Source};

const DEFAULT_OUT: &str = "ringwright-out";

/// Says which keys a command has flags for.
pub trait Takes {
    fn takes(key: &Key<Scenario>) -> bool;

    /// What a key means to this command.
    fn help(key: &Key<Scenario>) -> &'static str {
        key.help
    }
}

/// The flags that were given to command `C`.
pub struct ScenarioFlags<C> {
    given: Vec<(&'static Key<Scenario>, Given)>,
    /// It stands for an input.
    pub example: bool,
    command: PhantomData<C>,
}

fn keys<C: Takes>() -> impl Iterator<Item = &'static Key<Scenario>> {
    KEYS.iter().filter(|key| C::takes(key))
}

fn flag<C: Takes>(key: &'static Key<Scenario>) -> Arg {
    let (help, heading) = match key.name {
        "out" => (format!("{} [default: {DEFAULT_OUT}]", C::help(key)), key.heading),
        "sites" => ("Another input for a scenario file".into(), Some("Reading the sites")),
        _ => (C::help(key).into(), key.heading),
    };
    let mut arg = Arg::new(key.name).long(key.name.replace('_', "-")).help_heading(heading);
    // Only the flags of a first run have no heading. The manual page describes the others by their long help.
    arg = if heading.is_some() { arg.hide_short_help(true).long_help(&help).help(help) } else { arg.help(help) };
    if key.name == "example" {
        return arg.action(ArgAction::SetTrue);
    }
    // With `=no`, a switch overrides a scenario that has it on.
    if key.shape == Shape::Switch {
        arg = arg.num_args(0..=1).require_equals(true).default_missing_value("yes");
    }
    if key.shape == Shape::Several {
        arg = arg.action(ArgAction::Append).value_delimiter(key.takes_commas().then_some(','));
    }
    if let Some(preset) = key.preset {
        arg = arg.num_args(0..=1).default_missing_value(preset);
    }
    if let Some(other) = Scenario::alternative_to(key) {
        arg = arg.conflicts_with(other.name);
    }
    // So that the key's own message explains what is wrong with a minus sign.
    arg = arg
        .value_name(if key.shape == Shape::Switch { "no" } else { key.value_name })
        .allow_negative_numbers(true)
        .allow_hyphen_values(key.name == "time");
    if key.is_source {
        return arg
            .value_parser(clap::builder::TypedValueParser::map(clap::builder::PathBufValueParser::new(), |path| {
                Given::Source(path.into())
            }));
    }
    arg.value_parser(|text: &str| {
        let given = Given::Text(text.into());
        Scenario::default().set(key, given.clone()).map(|()| given)
    })
}

/// In place of clap's own, whose `--help` would list every key.
fn help_flags() -> [Arg; 2] {
    let short = Arg::new("help").short('h').long("help").action(ArgAction::HelpShort);
    let long = Arg::new("help_all").long("help-all").action(ArgAction::HelpLong);
    [short.help("Print the flags of a first run"), long.help("Print all the other flags too, by topic")]
}

impl<C: Takes> clap::Args for ScenarioFlags<C> {
    fn augment_args(command: Command) -> Command {
        command.args(keys::<C>().map(flag::<C>)).disable_help_flag(true).args(help_flags())
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<C: Takes> clap::FromArgMatches for ScenarioFlags<C> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let value = |key: &Key<Scenario>| Some(Given::List(matches.get_many::<Given>(key.name)?.cloned().collect()));
        let given = keys::<C>().filter(|key| key.name != "example").filter_map(|key| Some((key, value(key)?)));
        let example = keys::<C>().any(|key| key.name == "example") && matches.get_flag("example");
        Ok(ScenarioFlags { given: given.collect(), example, command: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl<C> ScenarioFlags<C> {
    fn override_keys(&self, scenario: &mut Scenario) -> Result<(), Error> {
        scenario.set_all(&self.given).map_err(Error::Usage)
    }

    /// Overrides a scenario's keys, and its sites with any `input` or the example.
    pub fn lay_over(&self, scenario: &mut Scenario, input: Option<&Path>) -> Result<(), Error> {
        if let Some(path) = input {
            scenario.set_input(path.into());
        } else if self.example {
            scenario.set(Scenario::key("example").expect("it is a key"), Given::Switch(true)).map_err(Error::Usage)?;
        }
        self.override_keys(scenario)
    }

    /// One for each input, which may be a scenario file, and then one for the example.
    pub fn scenarios(&self, inputs: &[PathBuf]) -> Result<Vec<Scenario>, Error> {
        let mut scenarios = Vec::new();
        for input in inputs.iter().map(Source::from) {
            scenarios.push(if Scenario::is_file(&input) { Scenario::read(input)? } else { Scenario::new(input) });
        }
        if self.example || inputs.is_empty() {
            let mut own = Scenario::default();
            own.example = self.example;
            scenarios.push(own);
        }
        for scenario in &mut scenarios {
            self.override_keys(scenario)?;
            scenario.out = Some(folder_of(scenario));
        }
        Ok(scenarios)
    }
}

/// Prints what is doubtful about the input.
pub fn warn_of(instance: &Instance) {
    let input = instance.scenario().sites.as_ref().map_or(instance.name.clone(), |sites| sites.display().to_string());
    for warning in instance.warnings() {
        remark(&format!("warning: {input}: {warning}"));
    }
}

pub fn read(scenario: &Scenario) -> Result<Instance, Error> {
    Instance::read(scenario).inspect(warn_of)
}

/// Where the command saves the results of a scenario.
pub fn folder_of(scenario: &Scenario) -> Source {
    scenario.out.clone().unwrap_or(DEFAULT_OUT.into())
}

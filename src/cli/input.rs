//! The flags with which `design`, `check` and `prove` say what the problem is.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::fibre::{self, Instance, MaxOutage, Prices, RuleSet};

use super::flags::{FIRST_RUN, parse_metres};
use super::map_flags::MapFlags;
use super::output::remark;

#[derive(clap::Args)]
pub struct InputFlags {
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    constraints: ConstraintFlags,
    #[command(flatten)]
    map: MapFlags,
    /// Multiply the distances of a contest folder or a VRPLIB or TSPLIB file by this before rounding, to keep decimals
    #[arg(
        long,
        value_name = "FACTOR",
        help_heading = "Matrices and benchmark files",
        allow_negative_numbers = true,
        conflicts_with = "example"
    )]
    scale: Option<f64>,
}

impl InputFlags {
    /// Reads an instance and lays these flags over its own rules.
    pub fn read(&self, input: &Path) -> Result<Instance, Error> {
        self.read_for(input, false)
    }

    /// With `build_cost`, that is the objective even if none of these flags asks for it.
    pub fn read_for(&self, input: &Path, build_cost: bool) -> Result<Instance, Error> {
        let mut options = self.map.options();
        options.prices = self.build.prices()?.or_else(|| build_cost.then(Prices::example));
        options.two_entries = self.build.two_entries.clone();
        options.scale = self.scale;
        let instance = fibre::read_instance_with(input, &options)?;
        instance.warnings.iter().for_each(|warning| remark(&format!("warning: {}: {warning}", input.display())));
        let known = instance.warnings.len();
        let instance = self.lay_over(instance)?;
        instance.warnings[known..].iter().for_each(|warning| remark(&format!("warning: {warning}")));
        Ok(instance)
    }

    /// For an instance that comes from no file.
    pub fn apply(&self, instance: Instance) -> Result<Instance, Error> {
        if self.map.demand_column.is_some() {
            return Err(Error::Usage(format!("{} has no columns; --demand-column needs a sites file", instance.name)));
        }
        self.lay_over(instance)
    }

    fn lay_over(&self, mut instance: Instance) -> Result<Instance, Error> {
        self.rules.apply(&mut instance);
        self.build.apply(&mut instance)?;
        self.constraints.apply(&mut instance).map(|()| instance)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RuleSetName {
    Strict,
    #[value(name = "2018")]
    Contest2018,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
struct RuleFlags {
    /// The reading of the contest's rules: under strict a loop has one hub and only towers anchor chains; under 2018 hubs do too
    #[arg(long, value_enum, ignore_case = true, default_value = "strict")]
    rules: RuleSetName,
    /// The most towers on a loop [default: 30, or what a VRPLIB or TSPLIB file implies]
    #[arg(long, value_name = "N")]
    max_loop: Option<usize>,
    /// The most towers on a chain [default: 5, or 0 for a VRPLIB or TSPLIB file]
    #[arg(long, value_name = "N")]
    max_chain: Option<usize>,
    /// The most loops at a hub [default: no limit, or 1 for a TSPLIB file]
    #[arg(long, value_name = "N")]
    loops_per_hub: Option<usize>,
}

impl RuleFlags {
    fn apply(&self, instance: &mut Instance) {
        let rules = &mut instance.rules;
        rules.set = match self.rules {
            RuleSetName::Strict => RuleSet::Strict,
            RuleSetName::Contest2018 => RuleSet::Contest2018,
        };
        rules.max_loop = self.max_loop.unwrap_or(rules.max_loop);
        rules.max_chain = self.max_chain.unwrap_or(rules.max_chain);
        rules.loops_per_hub = self.loops_per_hub.or(rules.loops_per_hub);
    }
}

#[derive(clap::Args)]
struct BuildFlags {
    /// Minimise trench, cable and equipment at the prices in this book [default with --max-outage: `ringwright prices`]
    #[arg(long, value_name = "FILE", help_heading = FIRST_RUN)]
    prices: Option<PathBuf>,
    /// Minimise build cost so that no avoidable cut loses more towers [default with --prices: the chain limit]
    #[arg(long, value_name = "N|none", value_parser = parse_outage, allow_negative_numbers = true, help_heading = FIRST_RUN)]
    max_outage: Option<MaxOutage>,
    /// Sites that get two separate drops, by id, besides those with yes in a column two_entries
    #[arg(long, value_name = "ID,...", value_delimiter = ',', help_heading = "Constraints")]
    two_entries: Vec<String>,
}

pub fn parse_outage(text: &str) -> Result<MaxOutage, String> {
    if text.trim().eq_ignore_ascii_case("none") {
        return Ok(MaxOutage::Unlimited);
    }
    text.trim().parse().map(MaxOutage::Towers).map_err(|_| "write a number of towers such as 5 or 0, or none".into())
}

impl BuildFlags {
    fn is_given(&self) -> bool {
        self.prices.is_some() || self.max_outage.is_some()
    }

    fn prices(&self) -> Result<Option<Prices>, Error> {
        self.is_given().then(|| self.prices.as_ref().map_or_else(|| Ok(Prices::example()), Prices::read)).transpose()
    }

    fn apply(&self, instance: &mut Instance) -> Result<(), Error> {
        if self.is_given() && instance.prices().is_none() {
            let fix = "write a town that has some with: ringwright generate --out town.csv --streets streets.geojson";
            return Err(Error::Usage(format!("build cost needs streets, and {} has none; {fix}", instance.name)));
        }
        instance.constraints.max_outage = self.max_outage.unwrap_or(instance.constraints.max_outage);
        Ok(())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Constraints")]
struct ConstraintFlags {
    /// Towers that must be on a loop, by id, besides those with yes in a column on_loop
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    on_loop: Vec<String>,
    /// The ports of one hub, or of every hub with none in a column ports; a loop takes two
    #[arg(long, value_name = "[HUB=]N", value_parser = parse_ports)]
    ports: Vec<(Option<String>, usize)>,
    /// The longest that a loop's cable may be: 8000, 8000m or 8km
    #[arg(long, value_name = "METRES", value_parser = parse_metres)]
    max_loop_length: Option<f64>,
    /// The longest fibre from a hub to a tower, also the long way round a loop: 20km
    #[arg(long, value_name = "DISTANCE", value_parser = parse_metres)]
    max_reach: Option<f64>,
    /// Keep the cables of this design that are marked locked or, if none is, all of them
    #[arg(long, value_name = "DESIGN")]
    lock: Option<PathBuf>,
    /// With --lock, keep the unmarked cables too, such as those that the last phase added
    #[arg(long, requires = "lock")]
    lock_all: bool,
}

fn parse_ports(text: &str) -> Result<(Option<String>, usize), String> {
    let (hub, count) = text.rsplit_once('=').map_or((None, text), |(hub, count)| (Some(hub.into()), count));
    Ok((
        hub,
        count
            .trim()
            .parse()
            .map_err(|_| "write a whole number such as 8, or a hub's id and its ports such as north=8")?,
    ))
}

impl ConstraintFlags {
    fn apply(&self, instance: &mut Instance) -> Result<(), Error> {
        self.on_loop.iter().try_for_each(|id| instance.require_on_loop(id))?;
        self.ports.iter().try_for_each(|(hub, ports)| instance.limit_ports(hub.as_deref(), *ports))?;
        instance.constraints.max_loop_length = self.max_loop_length.map(|length| instance.scaled(length));
        instance.constraints.max_reach = self.max_reach.map(|length| instance.scaled(length));
        let lock = if self.lock_all { fibre::lock_all } else { fibre::lock };
        self.lock.iter().try_for_each(|design| lock(instance, design))
    }
}

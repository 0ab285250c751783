//! How each kind of value is spelt, in a flag, a file and Python alike. Every refusal gives the fix.

use std::num::NonZeroUsize;
use std::time::Duration;

use toml::Value;

use super::cost_rule::CostRule;
use super::crossing::Crossing;
use super::given::Given;
use crate::anytime::{Budget, MAX_THREADS};
use crate::gis::{Crs, Position, is_on_globe};
use crate::problem::{Cost, Goal, MAX_MONEY, MaxOutage, RuleSet};
use crate::source::Source;
use crate::table::{Encoding, decimal, last_mark};

/// Longer than any loop of any problem.
const MAX_METRES: f64 = 1e15;
/// Beyond this, a number with a point or an exponent may not be the whole number that was meant.
const MAX_EXACT: f64 = 9e15;

type AsSource<T> = (fn(Source) -> T, fn(&mut T) -> &mut Source);

pub(super) struct Syntax<T> {
    parse: fn(&str) -> Result<T, String>,
    pub write: fn(&T) -> Value,
    /// For files: from a source, and back.
    pub source: Option<AsSource<T>>,
    pub preset: Option<&'static str>,
}

impl<T> Syntax<T> {
    const fn new(parse: fn(&str) -> Result<T, String>, write: fn(&T) -> Value) -> Syntax<T> {
        Syntax { parse, write, source: None, preset: None }
    }

    pub fn read(&self, given: Given) -> Result<T, String> {
        match (given, self.source) {
            (Given::Source(source), Some((of_source, _))) => Ok(of_source(source)),
            (Given::Source(source), None) => (self.parse)(&source.to_string_lossy()),
            (Given::Switch(_), Some(_)) => Err("write a path".into()),
            (Given::Switch(is_on), None) => (self.parse)(&is_on.to_string()),
            (Given::Text(text), _) => (self.parse)(&text),
            (Given::List(_), _) => Err("a list cannot hold lists".into()),
        }
    }
}

fn text(value: &impl ToString) -> Value {
    value.to_string().into()
}

/// TOML's integers are signed.
fn whole(number: u64) -> Value {
    i64::try_from(number).map_or_else(|_| text(&number), Value::from)
}

fn number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < MAX_EXACT { (number as i64).into() } else { number.into() }
}

fn parse_whole(text: &str) -> Result<u64, String> {
    let exact =
        || text.trim().parse().ok().filter(|number: &f64| number.fract() == 0.0 && (0.0..MAX_EXACT).contains(number));
    // As `1.000` may well be a thousand, only an exponent or one 0 may follow the whole part.
    let is_plain = text.contains(['e', 'E']) || text.trim().ends_with(".0");
    let number = text.trim().parse().ok().or_else(|| exact().filter(|_| is_plain).map(|number| number as u64));
    number.ok_or_else(|| "write a whole number from 0 up".into())
}

fn parse_count(text: &str) -> Result<usize, String> {
    parse_whole(text).map(|count| usize::try_from(count).unwrap_or(usize::MAX))
}

/// A length such as `8000`, `8000m` or `7.5km`.
///
/// # Errors
/// With advice, if the text is no such length.
pub fn parse_metres(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase();
    let (number, unit) = text.strip_suffix("km").map_or((text.trim_end_matches('m'), 1.0), |number| (number, 1000.0));
    let metres = number.trim().parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    match metres.ok_or("write a length such as 8000, 8000m or 7.5km")? * unit {
        metres if metres > MAX_METRES => Err(format!("that is above the limit of {MAX_METRES:e} m; write less")),
        metres => Ok(metres),
    }
}

/// A percentage, as a share from 0 to 1. A bare number is refused, since 0.5 could be a half or half a percent.
///
/// # Errors
/// With advice, if the text is no percentage.
pub fn parse_share(text: &str) -> Result<f64, String> {
    let number = text.trim().strip_suffix('%').or((text.parse() == Ok(0.0)).then_some(text));
    let percent = number.and_then(|number| number.trim().replace(',', ".").parse::<f64>().ok());
    let share = percent.filter(|percent| (0.0..=100.0).contains(percent)).map(|percent| percent / 100.0);
    share.ok_or_else(|| "write a percentage from 0% to 100%, with its sign, such as 1% or 0.5%".into())
}

/// `longitude,latitude`.
pub(crate) fn parse_place(text: &str) -> Option<Position> {
    let (lon, lat) = text.split_once(',')?;
    Some([lon.trim().parse().ok()?, lat.trim().parse().ok()?]).filter(|&place| is_on_globe(place))
}

/// Costs are whole, so a fraction is dropped.
fn parse_money(text: &str) -> Result<Cost, String> {
    let text = text.trim().to_lowercase();
    let units = [("k", 1e3), ("m", 1e6), ("", 1.0)];
    let (number, unit) =
        units.iter().find_map(|(end, unit)| Some((text.strip_suffix(end)?.trim(), unit))).expect("one fits");
    if *unit == 1.0 && last_mark(number).is_some_and(|(_, could_be_thousands)| could_be_thousands) {
        return Err("that could hold decimals or thousands; write it with digits only".into());
    }
    let money =
        decimal(number).map(|number| (number * unit + 1e-6).floor()).filter(|money| (0.0..=MAX_MONEY).contains(money));
    money.map(|money| money as Cost).ok_or_else(|| "write an amount from 0 up, such as 1200000, 800k or 1.2M".into())
}

fn parse_outage(text: &str) -> Result<MaxOutage, String> {
    if ["none", "inf"].contains(&&*text.trim().to_lowercase()) {
        return Ok(MaxOutage::Unlimited);
    }
    parse_count(text).map(MaxOutage::Towers).map_err(|_| "write a number of towers such as 5 or 0, or none".into())
}

fn parse_ports(text: &str) -> Result<(Option<String>, usize), String> {
    let (hub, count) = text.rsplit_once('=').map_or((None, text), |(hub, count)| (Some(hub.into()), count));
    let count = parse_count(count)
        .map_err(|_| "write a whole number such as 8, or a hub's id and its ports such as north=8")?;
    Ok((hub, count))
}

fn parse_path(text: &str) -> Result<Source, String> {
    if text.is_empty() {
        Err("write a path".into())
    } else if text.contains(char::is_control) {
        Err("a backslash between double quotes starts an escape; write the path with / or between 'single quotes'"
            .into())
    } else {
        Ok(text.into())
    }
}

pub(super) const SWITCH: Syntax<bool> = Syntax::new(
    |text| match &*text.trim().to_lowercase() {
        "true" | "yes" => Ok(true),
        "false" | "no" => Ok(false),
        _ => Err("write true or false".into()),
    },
    |&is_on| is_on.into(),
);
pub(super) const TEXT: Syntax<String> = Syntax::new(|text| Ok(text.into()), text);
pub(super) const PATH: Syntax<Source> = Syntax {
    source: Some((|source| source, |source| source)),
    ..Syntax::new(parse_path, |source| source.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into())
};
pub(super) const COUNT: Syntax<usize> = Syntax::new(parse_count, |&count| whole(count as u64));
pub(super) const WHOLE: Syntax<u64> = Syntax::new(parse_whole, |&number| whole(number));
pub(super) const RELEASE: Syntax<u64> = Syntax::new(
    |text| parse_whole(text).ok().filter(|release| (2..=3).contains(release)).ok_or_else(|| "write 2 or 3".into()),
    |&release| whole(release),
);
pub(super) const COST: Syntax<Cost> = Syntax::new(
    // Costs are whole, so a fraction of one changes nothing.
    |text| {
        let rounded =
            || text.trim().parse().ok().filter(|cost: &f64| cost.is_finite()).map(|cost| cost.floor() as Cost);
        text.trim().parse().ok().or_else(rounded).ok_or_else(|| "write a cost such as 31934".into())
    },
    |&cost| cost.into(),
);
pub(super) const PHASES: Syntax<usize> = Syntax {
    parse: |text| {
        parse_count(text)
            .ok()
            .filter(|count| (1..=100).contains(count))
            .ok_or_else(|| "write a number of phases from 1 to 100".into())
    },
    preset: Some("10"),
    ..COUNT
};
pub(super) const MONEY: Syntax<Cost> = Syntax::new(parse_money, |&money| money.into());
pub(super) const CROSSING: Syntax<Crossing> = Syntax::new(str::parse, text);
pub(super) const FACTOR: Syntax<f64> = Syntax::new(
    |text| text.trim().parse().map_err(|_| "write a number above 0, such as 1000".into()),
    |&factor| number(factor),
);
pub(super) const METRES: Syntax<f64> = Syntax::new(parse_metres, |&metres| number(metres));
pub(super) const SHARE: Syntax<f64> =
    Syntax::new(parse_share, |share| format!("{}%", (share * 1e12).round() / 1e10).into());
pub(super) const TIME: Syntax<Duration> =
    Syntax::new(Budget::parse_time, |time| format!("{}s", time.as_secs_f64()).into());
pub(super) const THREADS: Syntax<NonZeroUsize> = Syntax::new(
    |text| {
        let threads = parse_count(text).ok().filter(|&threads| threads as u64 <= MAX_THREADS);
        threads.and_then(NonZeroUsize::new).ok_or_else(|| format!("write a whole number from 1 to {MAX_THREADS}"))
    },
    |threads| whole(threads.get() as u64),
);
pub(super) const OUTAGE: Syntax<MaxOutage> =
    Syntax::new(parse_outage, |limit| limit.towers().map_or_else(|| text(limit), |towers| whole(towers as u64)));
pub(super) const SWEPT_OUTAGE: Syntax<MaxOutage> = Syntax { preset: Some("none,30,5,0"), ..OUTAGE };
pub(super) const PORTS: Syntax<(Option<String>, usize)> = Syntax::new(parse_ports, |(hub, ports)| match hub {
    Some(hub) => format!("{hub}={ports}").into(),
    None => whole(*ports as u64),
});
pub(super) const RULE_SET: Syntax<RuleSet> = Syntax::new(
    |text| match &*text.trim().to_lowercase() {
        "strict" => Ok(RuleSet::Strict),
        "2018" => Ok(RuleSet::Contest2018),
        _ => Err("write strict or 2018".into()),
    },
    text,
);
pub(super) const GOAL: Syntax<Goal> = Syntax::new(
    |text| match &*text.trim().to_lowercase() {
        "build" => Ok(Goal::Build),
        "cable" => Ok(Goal::Cable),
        _ => Err("write build or cable".into()),
    },
    |&goal| if goal == Goal::Build { "build" } else { "cable" }.into(),
);
pub(super) const COST_RULE: Syntax<CostRule> = Syntax::new(str::parse, text);
pub(super) const ENCODING: Syntax<Encoding> = Syntax::new(str::parse, text);
/// It stays as it was written, since a system that has no code could not be named again.
pub(super) const CRS: Syntax<String> =
    Syntax::new(|text| text.parse::<Crs>().map(|_| text.into()).map_err(|error| error.to_string()), text);

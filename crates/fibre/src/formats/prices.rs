//! The price book as TOML.

use std::path::Path;

use toml::de::DeValue;

use crate::anytime::save_atomically;
use crate::error::Error;
use crate::problem::{Basis, CableSize, MAX_MONEY, Optics, OwnLine, Prices, TrenchRule};
use crate::scenario::{Entry, Lines, Mistake};
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{WholeNumbers, decimal, identifier, quoted, read_text};

const VERSION: usize = 2;
const MAX_BOOK_BYTES: u64 = 1 << 20;
/// A street remembers its rule in 16 bits.
const MAX_RULES: usize = 10_000;
/// Far more than any cable holds.
const MAX_FIBRES: usize = 1_000_000;
/// A shorter drum was surely meant in kilometres, and would give a joint every few metres.
const MIN_DRUM: f64 = 100.0;
/// Percentages compound, and these two keep their product a number.
const MAX_OWN_LINES: usize = 200;
const MAX_PERCENT: f64 = 1000.0;
const KEYS: &str = "version, currency, fibres_per_tower and spare_percent, and the tables [trench], [cable], \
    [equipment], [bill], [optics] and [downtime]";

impl Entry<'_> {
    fn is_forbidden(&self) -> bool {
        self.value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case("forbidden"))
    }

    fn amount(&self) -> Result<f64, Mistake> {
        let number = match self.value {
            DeValue::Integer(whole) => {
                i128::from_str_radix(whole.as_str(), whole.radix()).ok().map(|whole| whole as f64)
            }
            DeValue::Float(number) => number.as_str().parse().ok().filter(|number: &f64| number.is_finite()),
            DeValue::String(_) if self.is_forbidden() => {
                return self.refuse("cannot be forbidden, as only a rule under [trench] can; give it a number");
            }
            DeValue::String(text) if could_hold_thousands(text.trim()) => {
                let text = quoted(text);
                return self.refuse(format!("is {text}, which could hold decimals or thousands; write 1.2 or 1200"));
            }
            DeValue::String(text) => decimal(text.trim()),
            _ => None,
        };
        match number {
            Some(number) if number < 0.0 => self.refuse("is negative; write 0 or more"),
            Some(number) if number > MAX_MONEY => self.refuse(format!("is above the limit of {MAX_MONEY:e}; lower it")),
            // This makes -0 plain 0.
            Some(number) => Ok(number.abs()),
            None => self.refuse("is not a number; write one such as 59 or 1.2, with no currency or unit"),
        }
    }

    fn spare_percent(&self) -> Result<usize, Mistake> {
        match self.amount() {
            Ok(number) if number.fract() == 0.0 && number <= MAX_PERCENT => Ok(number as usize),
            _ => self.refuse(format!("must be a whole number from 0 to {MAX_PERCENT}; write 20 for 20%")),
        }
    }

    fn count(&self) -> Result<usize, Mistake> {
        match self.amount() {
            Ok(number) if number.fract() == 0.0 && (1.0..=MAX_FIBRES as f64).contains(&number) => Ok(number as usize),
            _ => self.refuse(format!("must be a whole number from 1 to {MAX_FIBRES}")),
        }
    }
}

/// As `1,200` could.
fn could_hold_thousands(text: &str) -> bool {
    text.split_once(',').is_some_and(|(whole, rest)| {
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && rest.len() == 3
            && is_digits(whole)
            && is_digits(rest)
    })
}

fn read_trench(prices: &mut Prices, table: &Entry<'_>, entries: &[Entry<'_>]) -> Result<(), Mistake> {
    let (mut default, mut drop, mut crossing) = (None, None, None);
    for entry in entries {
        let name = entry.name();
        match (&*name, name.split_once('=')) {
            ("default", _) => default = Some(entry.amount()?),
            ("drop", _) => drop = Some(entry.amount()?),
            ("crossing", _) => crossing = Some(entry.amount()?),
            _ if prices.rules.len() == MAX_RULES => {
                return entry.refuse(format!("is past the limit of {MAX_RULES} rules"));
            }
            (_, Some((attribute, value))) if !attribute.is_empty() => prices.rules.push(TrenchRule {
                attribute: entry.key.split('=').next().unwrap_or(attribute).trim().into(),
                value: identifier(value).into(),
                price: if entry.is_forbidden() { None } else { Some(entry.amount()?) },
            }),
            _ => {
                let fix = "write a rule as \"attribute=value\" = price, as in \"highway=primary\" = 90";
                return entry.refuse(format!("under [trench] is neither default, drop, crossing nor a rule; {fix}"));
            }
        }
    }
    prices.default = default
        .ok_or((table.line, "[trench] has no default; add the price of any other street, as in default = 59".into()))?;
    prices.drop = drop.unwrap_or(prices.default);
    prices.crossing = crossing.unwrap_or(prices.implied_crossing());
    Ok(())
}

fn read_cables(entries: &[Entry<'_>]) -> Result<Vec<CableSize>, Mistake> {
    let mut sizes = std::collections::BTreeMap::new();
    for entry in entries {
        let count =
            WholeNumbers::default().read(entry.key).ok().filter(|count| (1..=MAX_FIBRES as u64).contains(count));
        let Some(fibres) = count else {
            return entry.refuse("under [cable] is not a fibre count; write the count and its price, as in 48 = 2.0");
        };
        if sizes.insert(fibres as usize, entry.amount()?).is_some() {
            return entry.refuse("is a duplicate of a fibre count above; keep one");
        }
    }
    Ok(sizes.into_iter().map(|(fibres, price)| CableSize { fibres, price }).collect())
}

fn read_equipment(prices: &mut Prices, entries: &[Entry<'_>]) -> Result<(), Mistake> {
    let equipment = &mut prices.equipment;
    for entry in entries {
        *match &*entry.name() {
            "closure" => &mut equipment.closure,
            "splice" => &mut equipment.splice,
            "port" => &mut equipment.port,
            "slack" => &mut equipment.slack,
            "drum" if entry.amount()? < MIN_DRUM => {
                return entry
                    .refuse(format!("is in metres, and must be at least {MIN_DRUM}; write drum = 4000 for 4 km"));
            }
            "drum" => equipment.drum.insert(0.0),
            "joint" => &mut equipment.joint,
            _ => {
                return entry.refuse("is unknown under [equipment]; write drum, joint, closure, splice, port or slack");
            }
        } = entry.amount()?;
    }
    match entries.iter().find(|entry| entry.name() == "joint") {
        Some(joint) if equipment.drum.is_none() => joint.refuse("needs the metres of cable on a drum; add drum = 4000"),
        _ => Ok(()),
    }
}

fn read_own_line(lines: &Lines, entry: &Entry<'_>) -> Result<OwnLine, Mistake> {
    if entry.key.is_empty() || entry.key.contains(char::is_control) {
        return entry.refuse("under [bill] is no name for a line; give it one, in plain text");
    }
    let keys = Basis::KEYS.map(|(key, _)| key).join(", ");
    let fix = format!("needs just one of {keys}; write it as in \"Survey\" = {{ per_site = 250 }}");
    let rates = if entry.value.is_table() { lines.table(entry)? } else { Vec::new() };
    let [rate] = &rates[..] else { return entry.refuse(fix) };
    let key = rate.name().replace("meter", "metre");
    let Some((_, basis)) = Basis::KEYS.into_iter().find(|known| known.0 == key) else { return entry.refuse(fix) };
    let price = rate.amount()?;
    if basis == Basis::Percent && price > MAX_PERCENT {
        return rate.refuse(format!("is above the limit of {MAX_PERCENT}; write 10 for 10%"));
    }
    Ok(OwnLine { name: entry.key.into(), basis, price })
}

fn read_downtime(prices: &mut Prices, entries: &[Entry<'_>]) -> Result<(), Mistake> {
    let example = prices.downtime;
    for entry in entries {
        *match &*entry.name() {
            "digs_per_km_year" => &mut prices.downtime.digs_per_km_year,
            "hours_to_mend" => &mut prices.downtime.hours_to_mend,
            _ => return entry.refuse("is unknown under [downtime]; write digs_per_km_year or hours_to_mend"),
        } = entry.amount()?;
    }
    // A rate that is left out is an example, and so are two that nobody has edited.
    prices.downtime.is_example = entries.len() < 2 || prices.downtime == example;
    Ok(())
}

fn read_book(text: &str) -> Result<Prices, Mistake> {
    let lines = Lines::of(text);
    let book = lines.parse(text, "write KEY = NUMBER with no currency or unit, as in default = 59")?;
    let entries = lines.entries(&book)?;
    let find = |name: &str| entries.iter().find(|entry| entry.name() == name);
    // A later version may have keys that this one does not know.
    if let Some(entry) = find("version")
        && entry.count()? > VERSION
    {
        return entry.refuse(format!("is {}, and this program reads {VERSION}; upgrade Ringwright", entry.count()?));
    }
    let mut prices = Prices::trench_only();
    for entry in &entries {
        match &*entry.name() {
            "version" => {}
            "currency" => match entry.value.as_str() {
                Some(name) => prices.currency = name.trim().into(),
                None => return entry.refuse("must be text; write currency = \"USD\""),
            },
            "fibres_per_tower" | "fibers_per_tower" => prices.fibres_per_tower = entry.count()?,
            "spare_percent" => prices.spare_percent = entry.spare_percent()?,
            "trench" => read_trench(&mut prices, entry, &lines.table(entry)?)?,
            "cable" => prices.cables = read_cables(&lines.table(entry)?)?,
            "equipment" => read_equipment(&mut prices, &lines.table(entry)?)?,
            "bill" => {
                for line in lines.table(entry)? {
                    if prices.own_lines.len() == MAX_OWN_LINES {
                        return line.refuse(format!("is past the limit of {MAX_OWN_LINES} lines"));
                    }
                    prices.own_lines.push(read_own_line(&lines, &line)?);
                }
            }
            "optics" => {
                for item in lines.table(entry)? {
                    *match &*item.name() {
                        "fibre" | "fiber" => &mut prices.optics.fibre,
                        "splice" => &mut prices.optics.splice,
                        "connector" => &mut prices.optics.connector,
                        "budget" => prices.optics.budget.insert(0.0),
                        _ => return item.refuse("is unknown under [optics]; write fibre, splice, connector or budget"),
                    } = item.amount()?;
                }
            }
            "downtime" => read_downtime(&mut prices, &lines.table(entry)?)?,
            _ => return entry.refuse(format!("is unknown here; a price book has {KEYS}")),
        }
    }
    if find("trench").is_none() {
        return Err((1, "there is no table [trench]; add one, with a line such as default = 59".into()));
    }
    if let Some(entry) = find("cable").filter(|_| prices.cable_for(1).is_none()) {
        let fibres = prices.fibres_with_spares(1);
        let keys = if prices.spare_percent > 0 { "spare_percent or fibres_per_tower" } else { "fibres_per_tower" };
        return entry.refuse(format!("has no size with the {fibres} fibres of one tower; add one, or lower {keys}"));
    }
    Ok(prices)
}

/// The built-in price book, with comments that explain it. Its prices are only examples.
pub const EXAMPLE_PRICES: &str = include_str!("prices.toml");

impl Prices {
    /// The prices of [`EXAMPLE_PRICES`].
    pub fn example() -> Prices {
        Prices { is_example: true, ..read_book(EXAMPLE_PRICES).expect("the example is a valid price book") }
    }

    /// The built-in book of release 2, which its designs were priced by.
    pub fn example_of_release_2() -> Prices {
        let rule = |attribute: &str, value: &str, price| TrenchRule {
            attribute: attribute.into(),
            value: value.into(),
            price,
        };
        let rules = vec![
            rule("duct", "yes", Some(5.0)),
            rule("highway", "motorway", None),
            rule("highway", "primary", Some(90.0)),
        ];
        Prices {
            rules,
            crossing: Prices::example().implied_crossing(),
            optics: Optics { budget: Some(20.0), ..Optics::default() },
            ..Prices::example()
        }
    }

    pub fn read(path: &Source) -> Result<Prices, Error> {
        let prices =
            read_book(&read_text(path, MAX_BOOK_BYTES)?).map_err(|(line, cause)| Error::at_line(path, line, cause))?;
        // A copy of the example that nobody has edited is still an example.
        let copy = Prices { is_example: true, downtime: Default::default(), ..prices.clone() };
        let is_example = copy == Prices::example() || copy == Prices::example_of_release_2();
        Ok(Prices { is_example, ..prices })
    }
}

/// Writes [`EXAMPLE_PRICES`] to a file, for editing.
///
/// # Errors
/// If a different file is there already, or it cannot be written.
pub fn write_example_prices(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    if path.symlink_metadata().is_err() {
        return save_atomically(path, EXAMPLE_PRICES);
    }
    if path.is_file() && read_text(&path.into(), MAX_BOOK_BYTES).is_ok_and(|text| text == EXAMPLE_PRICES) {
        return Ok(());
    }
    Err(Error::in_file(path, format!("this exists already; move it, or choose another {}", Setting::Out)))
}

//! The columns that make towers optional, and hubs candidates.

use std::collections::BTreeMap;

use serde_json::Value;

use super::reading::Reading;
use super::sites::SitesBuilder;
use crate::error::Error;
use crate::problem::{Candidate, Choices, MAX_MONEY, Mills, Site, SiteKind, to_mills};
use crate::setting::Setting;
use crate::table::{decimal, ensure_calculated, find_column, is_missing, last_mark, quoted, yes_or_no};

const HAS_TRUNK: &[&str] = &["has_trunk", "trunk", "has_backhaul"];
/// The search weighs every candidate for every tower.
const MAX_CANDIDATES: usize = 1000;

/// Without a currency's sign or code before or after it.
fn bare<'t>(text: &'t str, currency: &str) -> &'t str {
    let text = text.strip_prefix(currency).or(text.strip_suffix(currency)).unwrap_or(text);
    text.trim_matches(|letter: char| letter.is_whitespace() || "$€£¥₹₦".contains(letter))
}

/// The money that each of some sites has in a column, or none where it is blank. `what` is its name in a message.
fn amounts(
    sites: &SitesBuilder,
    column: usize,
    what: &str,
    currency: &str,
    is_wanted: impl Fn(usize) -> bool,
) -> Result<Vec<Option<Mills>>, Error> {
    let texts: Vec<String> = (0..sites.table.rows.len()).map(|site| sites.cell(site, Some(column))).collect();
    let is_text = |site: usize| sites.table.rows[site].get(column).is_some_and(Value::is_string);
    let mark = |site: usize| last_mark(bare(&texts[site], currency)).filter(|_| is_text(site) && is_wanted(site));
    // Another cell may show whether `1,200` holds thousands.
    let shown = (0..texts.len()).filter_map(mark).find(|(_, is_in_doubt)| !is_in_doubt).map(|(mark, _)| mark);
    let read = |site: usize| {
        let text = &texts[site];
        ensure_calculated(text)?;
        if is_missing(text) {
            return Ok(None);
        }
        let number = decimal(bare(text, currency)).ok_or_else(|| format!("{} is not a number", quoted(text)))?;
        let number = match (mark(site), shown) {
            (Some((own, true)), Some(shown)) if own != shown => (number * 1e3).round(),
            (Some((_, true)), None) => {
                return Err(format!("{} could hold decimals or thousands; write it without grouping", quoted(text)));
            }
            _ => number,
        };
        if number < 0.0 { Err(format!("{} is negative", quoted(text))) } else { Ok(Some(number)) }
    };
    let (name, mut amounts, mut sum) = (quoted(&sites.table.columns[column]), vec![None; texts.len()], 0.0);
    for site in (0..texts.len()).filter(|&site| is_wanted(site)) {
        let amount = read(site).map_err(|cause| sites.fault(site, &format!("the {what} in {name}: {cause}")))?;
        sum += amount.unwrap_or(0.0);
        if sum > MAX_MONEY {
            return Err(sites.fault(site, &format!("{name} adds up to more than {MAX_MONEY:e}; use a larger unit")));
        }
        amounts[site] = amount.map(to_mills);
    }
    Ok(amounts)
}

fn candidates(
    sites: &SitesBuilder,
    column: usize,
    currency: &str,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<Site, Candidate>, Error> {
    let (table, mut candidates) = (&sites.table, BTreeMap::new());
    let (name, has_trunk) = (quoted(&table.columns[column]), find_column(&table.columns, HAS_TRUNK));
    for (site, price) in amounts(sites, column, "price", currency, |_| true)?.into_iter().enumerate() {
        match (table.kinds[site], price) {
            // A spreadsheet's formula leaves a 0 beside a tower.
            (_, None) | (SiteKind::Tower, Some(0)) => {}
            (SiteKind::Tower, Some(_)) => {
                let fix = "give it the type hub, and a second row of the type tower if it must be served when it is not opened";
                return Err(sites.fault(site, &format!("it has a price in {name}, but is no hub; {fix}")));
            }
            (SiteKind::Hub, Some(price)) => {
                let has_trunk = yes_or_no(&sites.cell(site, has_trunk));
                let needs_trunk = !has_trunk.map_err(|cause| sites.fault(site, &format!("has_trunk: {cause}")))?;
                candidates.insert(Site::at(site), Candidate { price, needs_trunk });
            }
        }
    }
    if candidates.len() > MAX_CANDIDATES {
        return Err(Error::Usage(format!(
            "{} candidate hubs are more than the limit of {MAX_CANDIDATES}",
            candidates.len()
        )));
    }
    let hubs = table.kinds.iter().filter(|&&kind| kind == SiteKind::Hub).count();
    if candidates.is_empty() {
        warnings.push(format!("no hub has a price in {name}, so none is a candidate"));
    } else if candidates.values().filter(|candidate| candidate.needs_trunk).count() == hubs {
        warnings.push("every hub is a candidate, so a trunk could end nowhere, and none is priced".into());
        for candidate in candidates.values_mut() {
            candidate.needs_trunk = false;
        }
    }
    Ok(candidates)
}

pub(super) fn read_choices(
    sites: &SitesBuilder,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<Choices, Error> {
    let (mut choices, currency) = (Choices::default(), options.book.as_ref().map_or("", |book| &book.currency));
    let is_tower = |site: usize| sites.table.kinds[site] == SiteKind::Tower;
    if let Some(column) = sites.column(&options.value_column, &[])? {
        let values = amounts(sites, column, "value", currency, is_tower)?;
        if values.iter().any(Option::is_some) {
            choices.values = values.into();
        } else {
            let (name, setting) = (quoted(&sites.table.columns[column]), Setting::Key("value_column"));
            warnings.push(format!("no tower has a number in {name}, so all must be served; check {setting}"));
        }
    } else if options.budget.is_some() {
        choices.values = (0..sites.table.rows.len()).map(|site| is_tower(site).then_some(to_mills(1.0))).collect();
    }
    if let Some(column) = sites.column(&options.hub_cost_column, &[])? {
        choices.candidates = candidates(sites, column, currency, warnings)?;
    }
    Ok(choices)
}

//! Which rule fits a line's attributes, however its file spells yes, no and lists.

use serde_json::Value;

use crate::streets::Attributes;
use crate::table::{cell_text, identifier};

/// The items of a list, or else the one value, in lower case. As text, OSMnx writes a list `['a', 'b']`, GDAL
/// `["a","b"]` or `(2:a,b)`, and OpenStreetMap `a;b`.
pub(crate) fn items(value: &Value) -> Vec<String> {
    if let Value::Array(list) = value {
        return list.iter().map(|item| cell_text(item).to_lowercase()).collect();
    }
    let text = cell_text(value).to_lowercase();
    let within = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    let counted =
        || within('(', ')')?.split_once(':').filter(|list| list.0.parse::<usize>().is_ok()).map(|list| list.1);
    match within('[', ']').or_else(counted) {
        Some(list) => list.split(',').map(|item| item.trim().trim_matches(['\'', '"']).into()).collect(),
        None if text.contains(';') => text.split(';').map(|item| item.trim().into()).collect(),
        None => vec![text],
    }
}

/// A word that can only mean yes or no.
pub(crate) fn truth(word: &str) -> Option<bool> {
    match word {
        "yes" | "true" => Some(true),
        "no" | "false" => Some(false),
        _ => None,
    }
}

/// A GeoPackage stores a boolean as 1 or 0, and a Shapefile as T or F. Without a word on one side, those are codes.
fn is_same(found: &str, wanted: &str) -> bool {
    let (found, wanted) = (identifier(found), identifier(wanted));
    let means = |code: &str, word: &str| {
        let codes = |is_yes| if is_yes { ["yes", "true", "1", "t", "y"] } else { ["no", "false", "0", "f", "n"] };
        truth(word).is_some_and(|is_yes| codes(is_yes).contains(&code))
    };
    found == wanted || means(found, wanted) || means(wanted, found)
}

/// A rule's attribute, its value in lower case, and its price unless it forbids.
pub(crate) type Rule<'r> = (&'r str, &'r str, Option<f64>);

/// The first rule that fits. A line that is several things, as a list says, goes by the dearest of their rules. Each of
/// those is marked in `was_used`.
pub(crate) fn fitting_rule(rules: &[Rule<'_>], attributes: Attributes<'_>, was_used: &mut [bool]) -> Option<usize> {
    // Rules on one attribute mostly follow each other, and then it is read once.
    let (mut read, mut whole, mut listed) = (None, None, Vec::new());
    let first = rules.iter().position(|&(name, wanted, _)| {
        if read.replace(name) != Some(name) {
            let value = attributes.get(name);
            listed = value.map(items).unwrap_or_default();
            whole = value.map(|value| cell_text(value).to_lowercase());
        }
        whole.iter().chain(&listed).any(|found| is_same(found, wanted))
    })?;
    was_used[first] = true;
    if listed.len() < 2 || whole.is_some_and(|whole| is_same(&whole, rules[first].1)) {
        return Some(first);
    }
    let rule_of = |item: &String| {
        rules.iter().position(|rule| rule.0.eq_ignore_ascii_case(rules[first].0) && is_same(item, rule.1))
    };
    let price = |rule: usize| rules[rule].2.unwrap_or(f64::INFINITY);
    let fitting = listed.iter().filter_map(rule_of).inspect(|&rule| was_used[rule] = true);
    Some(fitting.fold(first, |dearest, rule| if price(rule) > price(dearest) { rule } else { dearest }))
}

//! The look of numbers.

/// A whole number with its thousands set apart: `23,525`.
pub fn grouped(number: i64) -> String {
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// The ending of a noun that follows this count.
pub fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// A number to six significant digits, but never rounded before the decimal point: `1,234.57`, `0.05`.
pub fn amount(number: f64) -> String {
    let decimals = (5.0 - number.abs().log10().floor()).clamp(0.0, 12.0) as usize;
    let text = format!("{:.decimals$}", number.abs());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let fraction = fraction.trim_end_matches('0');
    let sign = if number < 0.0 && (whole != "0" || !fraction.is_empty()) { "-" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{sign}{}{point}{fraction}", whole.parse().map_or_else(|_| whole.into(), grouped))
}

/// An amount that fits a narrow column: `1,234.57`, but `58.5G`.
pub fn brief(number: f64) -> String {
    shortened(number, number.abs())
}

/// A tick on an axis whose ticks are `step` apart: `2.15M`, but `2,150,002` where every digit tells.
pub fn shortened(number: f64, step: f64) -> String {
    let fits = |&(unit, _): &(f64, &str)| number.abs() >= unit && step >= unit / 100.0;
    match [(1e12, "T"), (1e9, "G"), (1e6, "M")].into_iter().find(fits) {
        Some((unit, letter)) => amount(number / unit) + letter,
        None => amount(number),
    }
}

/// A whole number with its unit, if it has one, which never parts from it.
pub fn measured(number: f64, unit: &str) -> String {
    let number = grouped(number.round() as i64);
    if unit.is_empty() { number } else { format!("{number}\u{a0}{unit}") }
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, -23525, 1234567].map(super::grouped), ["0", "999", "1,000", "-23,525", "1,234,567"]);
        let amounts = [0.0, 0.05, -1234.5678, 2e9, -1e-15].map(super::amount);
        assert_eq!(amounts, ["0", "0.05", "-1,234.57", "2,000,000,000", "0"]);
        let ticks = [(2.15e6, 5e4), (2_150_002.0, 2.0), (4e10, 1e10), (5e4, 1e4)];
        assert_eq!(ticks.map(|(at, step)| super::shortened(at, step)), ["2.15M", "2,150,002", "40G", "50,000"]);
    }
}

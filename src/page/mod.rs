//! What the HTML pages share: the frame and style (in `templates/`), charts and the look of numbers.

mod chart;

pub(crate) use chart::{Series, StepChart};

/// A whole number with its thousands set apart: `23,525`.
pub(crate) fn grouped(number: i64) -> String {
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

/// The colour of item `index`. Hues step by the golden angle, so any number of items stay apart from their neighbours.
pub(crate) fn colour(index: usize) -> String {
    let hue = (212.0 + 137.508 * index as f64) % 360.0;
    format!("hsl({hue:.0} 68% {}%)", [42, 36, 48][index % 3])
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1000, -23525, 1234567].map(super::grouped), ["0", "999", "1,000", "-23,525", "1,234,567"]);
    }
}

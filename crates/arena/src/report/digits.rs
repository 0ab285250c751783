//! Shows scores with enough digits to tell them apart.

use crate::page::{amount, grouped};

const MAX_DECIMALS: usize = 9;

/// The fewest decimals that a report's scores get.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Digits(usize);

impl Digits {
    /// No two scores of one column look the same unless they are.
    pub fn telling_apart(columns: impl IntoIterator<Item = Vec<f64>>) -> Digits {
        let mut digits = Digits(0);
        for mut scores in columns {
            scores.sort_by(f64::total_cmp);
            // Sums in another order differ in their last bits.
            for pair in scores.windows(2).filter(|pair| pair[1] - pair[0] > 1e-9 + 1e-13 * pair[1].abs()) {
                while digits.0 < MAX_DECIMALS && digits.show(pair[0]) == digits.show(pair[1]) {
                    digits.0 += 1;
                }
            }
        }
        digits
    }

    pub fn show(self, score: f64) -> String {
        let (usual, exact) = (amount(score), format!("{:.*}", self.0, score.abs()));
        let (whole, fraction) = exact.split_once('.').unwrap_or((&exact, ""));
        let fraction = fraction.trim_end_matches('0');
        match whole.parse() {
            Ok(whole) if fraction.len() > usual.split_once('.').map_or(0, |(_, decimals)| decimals.len()) => {
                format!("{}{}.{fraction}", if score < 0.0 { "-" } else { "" }, grouped(whole))
            }
            _ => usual,
        }
    }
}

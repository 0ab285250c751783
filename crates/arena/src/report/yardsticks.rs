//! What scores are measured against.

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Yardsticks {
    pub lower_is_better: bool,
    pub best_known: Option<f64>,
    pub bound: Option<f64>,
    /// Whether the scores are normalised, and each is a cell's mean on one task of a suite.
    #[serde(skip)]
    pub are_tasks: bool,
}

impl Yardsticks {
    /// Lower is better, and invalid is worst.
    pub fn badness(&self, score: Option<f64>) -> f64 {
        score.map_or(f64::INFINITY, |score| if self.lower_is_better { score } else { -score })
    }

    pub fn best_of(&self, scores: &[f64]) -> Option<f64> {
        scores.iter().copied().reduce(if self.lower_is_better { f64::min } else { f64::max })
    }

    pub fn worst_of(&self, scores: &[f64]) -> Option<f64> {
        scores.iter().copied().reduce(if self.lower_is_better { f64::max } else { f64::min })
    }

    /// Gaps of equal traffic can differ in their last digits.
    pub fn reaches(&self, score: f64, mark: f64) -> bool {
        self.badness(Some(score - mark)) <= 1e-6
    }

    pub fn shortfall(&self, score: f64, mark: f64) -> f64 {
        self.badness(Some(score - mark)) / mark.abs() + 0.0
    }
}

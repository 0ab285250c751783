//! Any space, with two algorithms of which only the scores are known.

use ringwright_base::program::Speaker;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::anytime::Interrupted;
use crate::problem::{Asked, Details, Failure, Problem, Score};
use crate::space::{Input, Space};

const FORM: &str = "a number, or null for an input that it does not allow";

/// A heuristic or a reference in Rust.
pub trait Algorithm: Send + Sync {
    /// A short name, for results and pages.
    fn name(&self) -> &str;

    /// The cost or the value of its solution, or `None` if it does not allow this input. The same input must always get
    /// the same score.
    fn score(&self, input: &Input) -> Option<f64>;
}

/// The heuristic or the reference. Make one of an [`Algorithm`] with `into`, or with [`Side::speaking`].
pub struct Side(Kind);

enum Kind {
    Rust(Box<dyn Algorithm>),
    Asked(Asked),
}

impl<A: Algorithm + 'static> From<A> for Side {
    fn from(algorithm: A) -> Side {
        Side(Kind::Rust(Box::new(algorithm)))
    }
}

impl Side {
    /// A program, which answers each input with its score.
    pub fn speaking(speaker: Speaker) -> Side {
        Side(Kind::Asked(Asked::new(speaker)))
    }

    fn name(&self) -> &str {
        match &self.0 {
            Kind::Rust(algorithm) => algorithm.name(),
            Kind::Asked(asked) => asked.speaker.name(),
        }
    }

    fn identity(&self) -> String {
        if let Kind::Asked(asked) = &self.0 { asked.identity() } else { self.name().into() }
    }
}

/// Which scores are good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    /// They are costs.
    Lower,
    /// They are values.
    Higher,
}

/// A heuristic against a reference, on any space.
#[non_exhaustive]
pub struct BlackBox {
    name: String,
    space: Space,
    sides: [Side; 2],
    better: Better,
    /// Whether the gap is the ratio of the scores. By default it is their difference.
    pub is_ratio: bool,
}

impl BlackBox {
    /// The name is that of its files and its page.
    pub fn new(
        name: &str,
        space: Space,
        heuristic: impl Into<Side>,
        reference: impl Into<Side>,
        better: Better,
    ) -> BlackBox {
        BlackBox { name: name.into(), space, sides: [heuristic.into(), reference.into()], better, is_ratio: false }
    }

    fn run(&self, input: &Input, asks_twice: bool, is_over: Interrupted<'_>) -> Result<Option<Score>, Failure> {
        let question = if self.is_slow() { self.space.to_json(input) } else { Value::Null };
        let fault = |side: &Side, cause: String| Failure::Fault {
            name: side.name().into(),
            cause,
            line: format!("{}\n", self.space.to_json(input)),
        };
        let mut scores = [0.0; 2];
        for (side, score) in self.sides.iter().zip(&mut scores) {
            let answer = match &side.0 {
                Kind::Rust(algorithm) => algorithm.score(input),
                Kind::Asked(asked) if asks_twice => asked.confirm(&question, FORM, is_over)?,
                Kind::Asked(asked) => asked.ask(&question, FORM, is_over)?,
            };
            match answer {
                Some(answer) if answer.is_finite() => *score = answer,
                Some(answer) => return Err(fault(side, format!("scored {answer}, which is no finite number"))),
                None => return Ok(None),
            }
        }
        let [heuristic, reference] = scores;
        let [upper, lower] = if self.better == Better::Lower { [0, 1] } else { [1, 0] };
        let gap = match (scores[upper], scores[lower]) {
            (upper, lower) if !self.is_ratio => upper - lower,
            (0.0, 0.0) => 1.0,
            (upper, lower) if upper >= 0.0 && lower > 0.0 => upper / lower,
            // To pass over such an input would hide the worst case of all.
            _ => {
                let at = if scores[lower] <= 0.0 { lower } else { upper };
                let cause =
                    format!("scored {}, so the ratio has no meaning or no bound; use the difference", scores[at]);
                return Err(fault(&self.sides[at], cause));
            }
        };
        Ok(Some(Score { heuristic, reference, gap, guide: gap }))
    }
}

impl Problem for BlackBox {
    fn name(&self) -> &str {
        &self.name
    }

    fn sides(&self) -> [String; 2] {
        self.sides.each_ref().map(|side| side.name().into())
    }

    fn space(&self) -> &Space {
        &self.space
    }

    fn settings(&self) -> Map<String, Value> {
        let gap = if self.is_ratio { "ratio" } else { "difference" };
        let [heuristic, reference] = self.sides.each_ref().map(|side| json!(side.identity()));
        let settings =
            [("heuristic", heuristic), ("reference", reference), ("better", json!(self.better)), ("gap", json!(gap))];
        settings.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }

    fn score(&self, input: &Input, is_over: Interrupted<'_>) -> Result<Option<Score>, Failure> {
        self.run(input, false, is_over)
    }

    fn judge(&self, input: &Input, is_over: Interrupted<'_>) -> Result<Option<(Score, Details)>, Failure> {
        Ok(self.run(input, true, is_over)?.map(|score| (score, Details::default())))
    }

    fn is_slow(&self) -> bool {
        self.sides.iter().any(|side| matches!(side.0, Kind::Asked(_)))
    }
}

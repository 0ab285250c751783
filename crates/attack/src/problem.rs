//! What an attack needs to know of a problem.

use std::sync::Arc;

use ringwright_base::program::{CHANGED_ANSWER, NoAnswer, Speaker};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::anytime::{Interrupted, Rng};
use crate::space::{Input, Space};
use crate::table::quoted;

/// A space of inputs, a heuristic and a reference. [`BlackBox`](crate::BlackBox) is one for any two algorithms; a
/// problem of its own can also bring its own moves, guide and judge.
pub trait Problem: Send + Sync {
    /// A short name, for files and pages.
    fn name(&self) -> &str;

    /// The names of the heuristic and the reference.
    fn sides(&self) -> [String; 2];

    /// What the two scores are, in a few words.
    fn measure(&self) -> &str {
        "score"
    }

    /// The inputs. No input that breaks its limits is ever scored.
    fn space(&self) -> &Space;

    /// All else that decides the gap of an input, to record with a result.
    fn settings(&self) -> Map<String, Value>;

    /// Nothing for an input that is not allowed. The same input must always get the same score.
    ///
    /// # Errors
    /// If a program fails, or the run `is_over` before it answers.
    fn score(&self, input: &Input, is_over: &dyn Fn() -> bool) -> Result<Option<Score>, Failure>;

    /// Scores an input before it is saved, by other code than the search's where there is any.
    ///
    /// # Errors
    /// As for [`Problem::score`].
    fn judge(&self, input: &Input, is_over: &dyn Fn() -> bool) -> Result<Option<(Score, Details)>, Failure> {
        Ok(self.score(input, is_over)?.map(|score| (score, Details::default())))
    }

    /// Whether a score takes a call to a program, or as long.
    fn is_slow(&self) -> bool {
        false
    }

    /// A proven bound on the gap, at which the run ends.
    fn upper_bound(&self) -> Option<f64> {
        None
    }

    /// The range of the search's temperatures, in the unit of [`Score::guide`]. By default they follow the changes met.
    fn temperatures(&self) -> Option<[f64; 2]> {
        None
    }

    /// An input to start from.
    fn draw(&self, rng: &mut Rng) -> Input {
        self.space().draw(rng)
    }

    /// Makes a small random change.
    fn change(&self, input: &mut Input, rng: &mut Rng) {
        self.space().change(input, rng);
    }

    /// What a program is sent for an input.
    fn question(&self, input: &Input) -> Value {
        self.space().to_json(input)
    }

    /// The keys by which a result holds an input, of which one is `input`.
    fn write(&self, input: &Input) -> Map<String, Value> {
        Map::from_iter([("input".into(), self.space().to_json(input))])
    }

    /// The input of a result, if it has the right shape.
    fn read(&self, result: &Value) -> Option<Input> {
        self.space().parse(&result["input"])
    }
}

/// What both sides make of an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The heuristic's score.
    pub heuristic: f64,
    /// The reference's.
    pub reference: f64,
    /// How much worse the heuristic's is.
    pub gap: f64,
    /// What the search climbs: the gap, or something smoother that rises with it.
    pub guide: f64,
}

impl Score {
    /// For costs, of which less is better.
    pub fn of_costs(heuristic: f64, reference: f64) -> Score {
        Score { heuristic, reference, gap: heuristic - reference, guide: heuristic - reference }
    }

    /// Gaps that differ by no more than this count as equal.
    pub(crate) fn tolerance(&self) -> f64 {
        1e-12 * self.heuristic.abs().max(self.reference.abs()).max(self.gap.abs())
    }
}

/// What a judge saw besides the score.
#[derive(Clone, Debug, Default)]
pub struct Details {
    /// Further keys for the result.
    pub keys: Map<String, Value>,
    /// For the page. Without any, it shows the lists of the input.
    pub tables: Vec<Table>,
}

/// A table on the page, all of it plain text.
#[derive(Clone, Debug)]
pub struct Table {
    /// Its heading.
    pub title: String,
    /// The headings of its columns.
    pub columns: Vec<String>,
    /// Its cells.
    pub rows: Vec<Vec<String>>,
}

/// Why an input has no score.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The run ended first.
    Interrupted,
    /// A side crashed, hung or gave an answer that cannot be true.
    Fault {
        /// The side's name.
        name: String,
        /// What it did, as the rest of a sentence about it.
        cause: String,
        /// What it was sent.
        line: String,
    },
}

impl Failure {
    pub(crate) fn of(speaker: &Speaker, question: &Value, cause: impl Into<String>) -> Failure {
        Failure::Fault { name: speaker.name().into(), cause: cause.into(), line: format!("{question}\n") }
    }
}

/// A program or a function, which gets one line of JSON for each input.
pub(crate) struct Asked {
    pub speaker: Speaker,
    /// These programs get no first line.
    opening: Arc<str>,
}

impl Asked {
    pub fn new(speaker: Speaker) -> Asked {
        Asked { speaker, opening: "".into() }
    }

    /// `form` describes the answer that is expected.
    pub fn ask<T: DeserializeOwned>(
        &self,
        question: &Value,
        form: &str,
        is_over: Interrupted<'_>,
    ) -> Result<T, Failure> {
        let line = match self.speaker.ask(&self.opening, format!("{question}\n"), is_over, &|| false) {
            Ok(line) => line,
            Err(NoAnswer::Interrupted) => return Err(Failure::Interrupted),
            Err(NoAnswer::Fault(cause)) => return Err(Failure::of(&self.speaker, question, cause)),
        };
        serde_json::from_str(&line).map_err(|_| {
            let answer = quoted(line.trim());
            let cause = format!(
                "answered {answer}, which is not {form}; anything else that it prints belongs on standard error"
            );
            Failure::of(&self.speaker, question, cause)
        })
    }

    /// Asks twice, as a judge does.
    pub fn confirm<T: DeserializeOwned + PartialEq>(
        &self,
        question: &Value,
        form: &str,
        is_over: Interrupted<'_>,
    ) -> Result<T, Failure> {
        let answer = self.ask(question, form, is_over)?;
        let is_same = answer == self.ask::<T>(question, form, is_over)?;
        if is_same { Ok(answer) } else { Err(Failure::of(&self.speaker, question, CHANGED_ANSWER)) }
    }

    /// For a result's settings: the name, with a digest in place of the command.
    pub fn identity(&self) -> String {
        let name = self.speaker.name();
        self.speaker.program().map_or(name.into(), |program| format!("{name} ({})", program.digest()))
    }
}

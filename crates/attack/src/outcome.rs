//! What a run has found, and its file.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::anytime::Interrupted;
use crate::error::Error;
use crate::problem::{Details, Failure, Problem, Score};
use crate::source::Source;
use crate::space::Input;
use crate::table::{parse_json, read_text};

const FORMAT: &str = "ringwright-attack";
const VERSION: u64 = 1;
const MAX_BYTES: u64 = 64 << 20;

/// The worst input found, as the problem's judge has scored it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The input.
    pub input: Input,
    /// Its scores and its gap.
    pub score: Score,
    /// What else the judge saw.
    pub details: Details,
    /// No input has a larger gap.
    pub upper_bound: Option<f64>,
    /// Whether the gap meets that bound.
    pub proven: bool,
    /// Where the result is saved.
    pub result_path: Option<PathBuf>,
    /// Where its page is saved.
    pub page_path: Option<PathBuf>,
}

impl Outcome {
    /// Judges an input, or says why it is not allowed.
    pub(crate) fn judge(
        problem: &dyn Problem,
        input: Input,
        is_over: Interrupted<'_>,
    ) -> Result<Result<Outcome, String>, Failure> {
        if let Some((list, limit)) = problem.space().broken_limit(&input) {
            return Ok(Err(format!("{list} breaks the limit on {limit}")));
        }
        let Some((score, details)) = problem.judge(&input, is_over)? else {
            return Ok(Err("this input is not allowed".into()));
        };
        let upper_bound = problem.upper_bound().filter(|&bound| bound >= score.gap);
        let proven = upper_bound == Some(score.gap);
        Ok(Ok(Outcome { input, score, details, upper_bound, proven, result_path: None, page_path: None }))
    }

    /// The outcome as a result file holds it.
    pub fn to_json(&self, problem: &dyn Problem) -> Value {
        let mut result = case(problem, &self.input);
        result["gap"] = number(self.score.gap);
        result["heuristic"] = number(self.score.heuristic);
        result["reference"] = number(self.score.reference);
        result["upper_bound"] = self.upper_bound.map_or(Value::Null, number);
        result["proven"] = self.proven.into();
        for (key, value) in &self.details.keys {
            result[key] = value.clone();
        }
        result
    }
}

/// Counts are written as whole numbers.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) }
}

/// An input as a result that claims no gap.
pub(crate) fn case(problem: &dyn Problem, input: &Input) -> Value {
    let mut case = json!({"format": FORMAT, "version": VERSION, "problem": problem.name(), "settings": problem.settings(), "gap": 0});
    for (key, value) in problem.write(input) {
        case[key] = value;
    }
    case
}

/// The input of a result, and the gap that it claims.
pub(crate) fn read_case(problem: &dyn Problem, source: &Source) -> Result<(Input, f64), Error> {
    let result: Value = parse_json(source, &read_text(source, MAX_BYTES)?)?;
    if let Some(version) = result["version"].as_u64().filter(|&version| version > VERSION && result["format"] == FORMAT)
    {
        return Err(Error::Usage(format!("{} has version {version}; upgrade Ringwright to read it", source.display())));
    }
    let read = problem.read(&result).zip(result["gap"].as_f64());
    read.ok_or_else(|| {
        Error::in_file(
            source,
            format!("this is no result for {}: it needs a \"gap\", and an \"input\" that fits", problem.name()),
        )
    })
}

//! Bin packing as a problem to attack.

use std::cmp::Reverse;

use ringwright_base::program::Speaker;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::judge::{self, Ball};
use super::moves::Balls;
use super::setup::{MAX_DIMENSIONS, Order, Packing};
use crate::anytime::{Interrupted, Rng};
use crate::error::Error;
use crate::problem::{Asked, Details, Failure, Problem, Score};
use crate::space::{Field, Input, List, Space};

const FORM: &str = "{\"bins\": [the bin of each ball, from 0]}";
/// In bins. Hotter walks leave a pattern sooner, and find the narrow ones less often.
const TEMPERATURES: [f64; 2] = [0.02, 0.08];
/// The guide is the volume that is pushed beyond the optimal number of bins, and so much for each further bin and for
/// each ball there. Without the balls, it settles on a few large ones that fill one bin.
const BIN_WORTH: f64 = 0.1;
const BALL_WORTH: f64 = 0.3;

#[derive(Deserialize, PartialEq)]
struct Answer {
    bins: Vec<usize>,
}

/// Bin packing, ready to attack.
pub struct PackingProblem {
    setup: Packing,
    space: Space,
    program: Option<Asked>,
}

impl Packing {
    /// The problem against first fit, or against a program that gets the balls in the same order.
    ///
    /// # Errors
    /// If a setting is out of range.
    pub fn problem(self, program: Option<Speaker>) -> Result<PackingProblem, Error> {
        self.validate().map_err(Error::Usage)?;
        let mut fields = vec![Field::whole("size", 0, self.capacity() as i64); self.dimensions];
        fields.push(Field::whole("bin", 0, self.bins as i64 - 1));
        let space = Space::new(vec![List::new("balls", self.bins, self.balls, fields)])?;
        Ok(PackingProblem { setup: self, space, program: program.map(Asked::new) })
    }
}

impl PackingProblem {
    /// In the order in which they are packed, each with its optimal bin last.
    fn balls<'i>(&self, input: &'i Input) -> Vec<&'i [f64]> {
        let dimensions = self.setup.dimensions;
        // Numbers that are not negative are in the order of their bits.
        let keyed = |ball: &'i [f64]| (Reverse(self.setup.key(&ball[..dimensions]).to_bits()), ball);
        let mut balls: Vec<_> = input.0[0].chunks_exact(dimensions + 1).map(keyed).collect();
        balls.sort_by_key(|&(key, _)| key);
        balls.into_iter().map(|(_, ball)| ball).collect()
    }

    /// Whether no ball is empty, their own bins hold them, and their volume shows that fewer would not.
    fn is_allowed(&self, input: &Input) -> bool {
        let (dimensions, capacity) = (self.setup.dimensions, self.setup.capacity());
        let (mut loads, mut totals) = (vec![0.0; self.setup.bins * dimensions], [0.0; MAX_DIMENSIONS]);
        for ball in input.0[0].chunks(dimensions + 1) {
            if ball[..dimensions].iter().all(|&size| size == 0.0) {
                return false;
            }
            for dimension in 0..dimensions {
                loads[ball[dimensions] as usize * dimensions + dimension] += ball[dimension];
                totals[dimension] += ball[dimension];
            }
        }
        loads.iter().all(|&load| load <= capacity)
            && totals.iter().any(|&total| total > (self.setup.bins - 1) as f64 * capacity)
    }

    /// The loads of first fit's bins, end to end, and how many balls lie beyond the optimal number of bins.
    fn first_fit(&self, balls: &[&[f64]]) -> (Vec<f64>, usize) {
        let (dimensions, capacity) = (self.setup.dimensions, self.setup.capacity());
        let (mut loads, mut spilled) = (Vec::with_capacity(balls.len() * dimensions), 0);
        for ball in balls {
            let fits = |bin: &[f64]| bin.iter().zip(*ball).all(|(load, size)| load + size <= capacity);
            let bin = loads.chunks_exact(dimensions).position(fits).unwrap_or_else(|| {
                loads.resize(loads.len() + dimensions, 0.0);
                loads.len() / dimensions - 1
            });
            loads[bin * dimensions..][..dimensions].iter_mut().zip(*ball).for_each(|(load, size)| *load += size);
            spilled += usize::from(bin >= self.setup.bins);
        }
        (loads, spilled)
    }

    fn whole_sizes(&self, balls: &[&[f64]]) -> Vec<Ball> {
        balls.iter().map(|ball| ball[..self.setup.dimensions].iter().map(|&size| size as u64).collect()).collect()
    }

    fn sizes(&self, balls: &[&[f64]]) -> Value {
        let sizes = |ball: &&[f64]| {
            ball[..self.setup.dimensions].iter().map(|size| size / self.setup.capacity()).collect::<Value>()
        };
        balls.iter().map(sizes).collect()
    }

    /// What is in each bin of an answer, which must be a packing.
    fn checked<'b>(
        &self,
        program: &Asked,
        input: &Input,
        balls: &'b [Ball],
        bins: &[usize],
    ) -> Result<Vec<Vec<&'b Ball>>, Failure> {
        let fault = |cause: String| Failure::of(&program.speaker, &self.question(input), cause);
        if bins.len() != balls.len() {
            return Err(fault(format!("gave {} bins for {} balls", bins.len(), balls.len())));
        }
        judge::contents(&self.setup, balls, bins)
            .ok_or_else(|| fault(format!("overfilled a bin with the packing {bins:?}")))
    }
}

impl Problem for PackingProblem {
    fn name(&self) -> &str {
        "packing"
    }

    fn sides(&self) -> [String; 2] {
        let built_in = if self.setup.order == Order::Given { "first fit" } else { "first fit decreasing" };
        [self.program.as_ref().map_or(built_in, |program| program.speaker.name()).into(), "the optimum".into()]
    }

    fn measure(&self) -> &str {
        "bins"
    }

    fn space(&self) -> &Space {
        &self.space
    }

    fn settings(&self) -> Map<String, Value> {
        let mut settings = json!(self.setup).as_object().cloned().unwrap_or_default();
        settings.insert("heuristic".into(), self.program.as_ref().map_or("first-fit".into(), Asked::identity).into());
        settings
    }

    fn score(&self, input: &Input, is_over: Interrupted<'_>) -> Result<Option<Score>, Failure> {
        if !self.is_allowed(input) {
            return Ok(None);
        }
        let (balls, Packing { dimensions, bins, .. }) = (self.balls(input), &self.setup);
        let (used, spilled, volume) = match &self.program {
            Some(program) => {
                let (answer, balls) =
                    (program.ask::<Answer>(&self.question(input), FORM, is_over)?, self.whole_sizes(&balls));
                let contents = self.checked(program, input, &balls, &answer.bins)?;
                (
                    contents.len(),
                    contents.iter().skip(*bins).map(Vec::len).sum(),
                    contents.iter().skip(*bins).flatten().copied().flatten().sum::<u64>() as f64,
                )
            }
            None => {
                let (loads, spilled) = self.first_fit(&balls);
                (loads.len() / dimensions, spilled, loads.iter().skip(bins * dimensions).sum())
            }
        };
        let score = Score::of_costs(used as f64, *bins as f64);
        Ok(Some(Score {
            guide: BIN_WORTH * score.gap
                + BALL_WORTH * spilled as f64
                + volume / (self.setup.capacity() * *dimensions as f64),
            ..score
        }))
    }

    fn judge(&self, input: &Input, is_over: Interrupted<'_>) -> Result<Option<(Score, Details)>, Failure> {
        let setup = &self.setup;
        if input.0[0].chunks(setup.dimensions + 1).any(|ball| ball[..setup.dimensions].iter().sum::<f64>() == 0.0) {
            return Ok(None);
        }
        let ordered = self.balls(input);
        let own_bins: Vec<usize> = ordered.iter().map(|ball| ball[setup.dimensions] as usize).collect();
        let balls = self.whole_sizes(&ordered);
        let optimal = judge::contents(setup, &balls, &own_bins);
        let Some(optimal) = optimal.filter(|optimal| optimal.len() == judge::least_bins(setup, &balls)) else {
            return Ok(None);
        };
        let (bins, packed) = match &self.program {
            Some(program) => {
                let Answer { bins } = program.confirm(&self.question(input), FORM, is_over)?;
                let packed = self.checked(program, input, &balls, &bins)?;
                (bins, packed)
            }
            None => {
                let bins = judge::first_fit(setup, &balls);
                let Some(packed) = judge::contents(setup, &balls, &bins) else { return Ok(None) };
                (bins, packed)
            }
        };
        let details = Details {
            keys: Map::from_iter([("heuristic_bins".into(), json!(bins))]),
            tables: vec![
                judge::table(setup, "The heuristic's packing", &packed),
                judge::table(setup, "An optimal packing", &optimal),
            ],
        };
        Ok((optimal.len() == setup.bins).then(|| (Score::of_costs(packed.len() as f64, optimal.len() as f64), details)))
    }

    fn is_slow(&self) -> bool {
        self.program.is_some()
    }

    /// No ball needs more than one bin. In one dimension, first fit decreasing needs at most 11/9 of the optimum and
    /// 6/9 (Dósa, 2007).
    fn upper_bound(&self) -> Option<f64> {
        let Packing { dimensions, bins, balls, order, .. } = self.setup;
        let is_decreasing = dimensions == 1 && order != Order::Given && self.program.is_none();
        Some((if is_decreasing { balls.min((11 * bins + 6) / 9) } else { balls } - bins) as f64)
    }

    fn temperatures(&self) -> Option<[f64; 2]> {
        Some(TEMPERATURES)
    }

    fn draw(&self, rng: &mut Rng) -> Input {
        let mut values = Vec::new();
        Balls { setup: &self.setup, values: &mut values }.deal(rng);
        Input(vec![values])
    }

    fn change(&self, input: &mut Input, rng: &mut Rng) {
        Balls { setup: &self.setup, values: &mut input.0[0] }.change(rng);
    }

    fn question(&self, input: &Input) -> Value {
        json!({ "balls": self.sizes(&self.balls(input)) })
    }

    fn write(&self, input: &Input) -> Map<String, Value> {
        let balls = self.balls(input);
        let bins = balls.iter().map(|ball| ball[self.setup.dimensions] as usize).collect();
        Map::from_iter([("input".into(), self.sizes(&balls)), ("optimal_bins".into(), bins)])
    }

    fn read(&self, result: &Value) -> Option<Input> {
        let (balls, bins) = (
            Vec::<Vec<f64>>::deserialize(&result["input"]).ok()?,
            Vec::<f64>::deserialize(&result["optimal_bins"]).ok()?,
        );
        let mut values = Vec::new();
        for (ball, &bin) in balls.iter().zip(&bins) {
            let steps = ball.iter().map(|size| size * self.setup.capacity());
            if ball.len() != self.setup.dimensions || steps.clone().any(|steps| (steps - steps.round()).abs() > 1e-6) {
                return None;
            }
            values.extend(steps.map(f64::round).chain([bin]));
        }
        (balls.len() == bins.len()).then(|| Input(vec![values]))
    }
}

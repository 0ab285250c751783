//! Annealing with restarts, as a stream of jobs.

use crate::anytime::{Interrupted, Rng, Work};
use crate::problem::{Failure, Problem, Score};
use crate::space::Input;

/// The steps of one job, for quick scores and for slow ones. Fewer saves a new worst case sooner.
const JOB_STEPS: [u64; 2] = [10_000, 16];
/// The shortest walk, in steps for each number of the input. Walks twice as long are half as frequent, up to
/// `DOUBLINGS` times over, so that each length gets as much time (Luby, Sinclair and Zuckerman, 1993).
const WALK_STEPS: [u64; 2] = [20, 10];
const DOUBLINGS: u32 = 7;
/// How often a walk starts from the worst input so far. More refines that, and tries fewer others.
const FROM_BEST: f64 = 0.15;
/// The first temperature lies between these shares of the typical loss. The last is smaller by a factor of
/// up to `MAX_COOLING`, since a gap may have coarse steps and fine ones.
const HEAT: [f64; 2] = [0.03, 0.6];
const MAX_COOLING: f64 = 3e-4;

/// An input with its score.
#[derive(Clone)]
pub(crate) struct Scored {
    pub input: Input,
    pub score: Score,
}

impl Scored {
    /// Among equal gaps, the smaller input is the better explanation.
    pub fn is_beaten_by(&self, input: &Input, score: &Score) -> bool {
        let gain = score.gap - self.score.gap;
        gain > score.tolerance() || gain >= 0.0 && input.size() < self.input.size()
    }
}

/// The score of an input, unless it breaks a limit or is not allowed.
pub(crate) fn scored(problem: &dyn Problem, input: &Input, is_over: Interrupted<'_>) -> Result<Option<Score>, Failure> {
    if problem.space().broken_limit(input).is_some() { Ok(None) } else { problem.score(input, is_over) }
}

pub(crate) struct Search<'p> {
    problem: &'p dyn Problem,
    pub best: Option<Scored>,
    /// The first fault, with the input that caused it.
    pub fault: Option<(Input, Failure)>,
    /// How many inputs have been scored.
    pub tried: u64,
    enough: f64,
    idle: Vec<Walk>,
    rng: Rng,
}

#[derive(Default)]
pub(crate) struct Walk {
    place: Option<Scored>,
    steps_left: u64,
    heat: f64,
    cooling: f64,
    /// The running mean of the losses that were met, unless the problem has temperatures of its own.
    typical: f64,
}

pub(crate) struct Job<'p> {
    problem: &'p dyn Problem,
    walk: Walk,
    best: Option<Scored>,
    steps: u64,
    enough: f64,
    rng: Rng,
    tried: u64,
    fault: Option<(Input, Failure)>,
}

impl<'p> Search<'p> {
    /// It ends once the gap is `enough`.
    pub fn new(problem: &'p dyn Problem, best: Option<Scored>, enough: f64, seed: u64) -> Search<'p> {
        Search { problem, best, fault: None, tried: 0, enough, idle: Vec::new(), rng: Rng::new(seed) }
    }

    fn restart(&mut self, walk: &mut Walk, left: u64) {
        let rng = &mut self.rng;
        let size: usize = self.problem.space().lists().iter().map(|list| list.length[1] * list.fields.len()).sum();
        let steps = (WALK_STEPS[usize::from(self.problem.is_slow())] * size as u64)
            << rng.word().trailing_zeros().min(DOUBLINGS);
        walk.steps_left = steps.min(left / 2 + 1);
        walk.place = self.best.clone().filter(|_| rng.chance(FROM_BEST));
        let (heat, cooling) = match self.problem.temperatures() {
            Some([last, first]) => (first, last / first),
            None => (HEAT[0] * (HEAT[1] / HEAT[0]).powf(rng.unit()), MAX_COOLING.powf(0.3 + 0.7 * rng.unit())),
        };
        (walk.heat, walk.cooling) = (heat, cooling.powf(1.0 / walk.steps_left as f64));
    }
}

impl<'p> Work for Search<'p> {
    type Job = Job<'p>;
    type Done = Job<'p>;

    const SPEED: f64 = 1e6;

    fn next(&mut self, left: u64) -> Option<Job<'p>> {
        if self.fault.is_some() || self.best.as_ref().is_some_and(|best| best.score.gap >= self.enough) {
            return None;
        }
        let mut walk = self.idle.pop().unwrap_or_default();
        if walk.steps_left == 0 {
            self.restart(&mut walk, left);
        }
        // The first job is one step, so that there is a result to save at once.
        let most =
            if self.best.is_none() && self.tried == 0 { 1 } else { JOB_STEPS[usize::from(self.problem.is_slow())] };
        let (problem, best, steps) = (self.problem, self.best.clone(), walk.steps_left.min(most));
        Some(Job { problem, walk, best, steps, enough: self.enough, rng: self.rng.fork(), tried: 0, fault: None })
    }

    fn run(mut job: Job<'p>, interrupted: Interrupted<'_>) -> (Job<'p>, u64) {
        let (problem, mut input, mut taken) = (job.problem, Input::default(), 0);
        let (adapts, clock_interval) = (problem.temperatures().is_none(), if problem.is_slow() { 1 } else { 64 });
        let (walk, rng, best) = (&mut job.walk, &mut job.rng, &mut job.best);
        while taken < job.steps && (taken % clock_interval != 0 || !interrupted()) {
            (taken, walk.steps_left, walk.heat) = (taken + 1, walk.steps_left - 1, walk.heat * walk.cooling);
            match &walk.place {
                Some(place) => {
                    input.copy(&place.input);
                    problem.change(&mut input, rng);
                    if input == place.input {
                        continue;
                    }
                }
                None => input = problem.draw(rng),
            }
            let score = match scored(problem, &input, interrupted) {
                Ok(Some(score)) => score,
                Ok(None) => continue,
                Err(failure) => {
                    job.fault = matches!(failure, Failure::Fault { .. }).then_some((input, failure));
                    break;
                }
            };
            job.tried += 1;
            if best.as_ref().is_none_or(|best| best.is_beaten_by(&input, &score)) {
                *best = Some(Scored { input: input.clone(), score });
                if score.gap >= job.enough {
                    break;
                }
            }
            let place = walk.place.get_or_insert_with(|| Scored { input: input.clone(), score });
            let loss = place.score.guide - score.guide;
            if loss > 0.0 {
                walk.typical += (loss - walk.typical) * if walk.typical > 0.0 { 0.02 } else { 1.0 };
            }
            if loss <= walk.heat * rng.exponential() * if adapts { walk.typical } else { 1.0 } {
                std::mem::swap(&mut place.input, &mut input);
                place.score = score;
            }
        }
        (job, taken)
    }

    fn absorb(&mut self, job: Job<'p>, _: u64, _: f64) {
        if let Some(found) = job.best
            && self.best.as_ref().is_none_or(|best| best.is_beaten_by(&found.input, &found.score))
        {
            self.best = Some(found);
        }
        self.fault = self.fault.take().or(job.fault);
        self.tried += job.tried;
        self.idle.push(job.walk);
    }
}

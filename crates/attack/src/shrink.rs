//! The smallest input that keeps a gap: without each item that can go, and with each number as plain as it can be.

use crate::anneal::{Scored, scored};
use crate::anytime::Interrupted;
use crate::problem::{Failure, Problem};
use crate::space::{Field, Input};

/// The passes end here even if each still gains a little.
const MAX_PASSES: usize = 12;

/// Shrinks `best` until no single step keeps its gap, or time is up. A fault comes with the input that caused it.
pub(crate) fn shrink(
    problem: &dyn Problem,
    best: &mut Scored,
    is_over: Interrupted<'_>,
) -> Result<(), (Input, Failure)> {
    let enough = best.score.gap - best.score.tolerance();
    let attempt =
        |best: &mut Scored, input: Input| match if is_over() { Ok(None) } else { scored(problem, &input, is_over) } {
            Ok(Some(score)) if score.gap >= enough.max(best.score.gap - best.score.tolerance()) => {
                *best = Scored { input, score };
                Ok(true)
            }
            Ok(_) | Err(Failure::Interrupted) => Ok(false),
            Err(failure) => Err((input, failure)),
        };
    for _ in 0..MAX_PASSES {
        let before = best.input.clone();
        for (number, list) in problem.space().lists().iter().enumerate() {
            // Runs of items go first, ever shorter, as in delta debugging (Zeller and Hildebrandt, 2002).
            let (width, mut run) = (list.fields.len(), best.input.0[number].len() / list.fields.len());
            while run > 0 {
                let mut start = 0;
                while start + run * width <= best.input.0[number].len() && !is_over() {
                    let mut input = best.input.clone();
                    input.0[number].drain(start..start + run * width);
                    if !attempt(best, input)? {
                        start += run * width;
                    }
                }
                run /= 2;
            }
            for at in (0..best.input.0[number].len()).take_while(|_| !is_over()) {
                for value in plainer(&list.fields[at % width], best.input.0[number][at]) {
                    let mut input = best.input.clone();
                    input.0[number][at] = value;
                    if attempt(best, input)? {
                        break;
                    }
                }
            }
        }
        if best.input == before || is_over() {
            break;
        }
    }
    Ok(())
}

/// Values to try in place of one, the plainest first: nearer to 0 if it is whole, and otherwise with fewer digits.
fn plainer(field: &Field, value: f64) -> Vec<f64> {
    let plainest = field.nearest(0.0);
    let mut values = vec![plainest];
    if field.is_whole {
        let halved = |step: &f64| Some((step / 2.0).trunc()).filter(|&step| step != 0.0);
        values.extend(std::iter::successors(Some(value - plainest), halved).map(|step| value - step));
    } else {
        values.extend(
            (0..9).filter_map(|digits| format!("{value:.digits$e}").parse().ok()).map(|short| field.nearest(short)),
        );
    }
    values.dedup();
    values.into_iter().take_while(|&other| other != value).collect()
}

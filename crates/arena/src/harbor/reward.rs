//! A trial's verdict as the numbers of a Harbor reward.

use std::path::Path;

use serde_json::{Value, json};

use crate::error::Error;
use crate::outputs::Sampler;
use crate::plan::Plan;
use crate::record::InstanceRecord;
use crate::task_kind::TaskSpec;
use crate::tasks::Task;

/// An instance's score, and whether it is valid, are under these and its name.
pub(super) const SCORE_KEY: &str = "score:";
pub(super) const VALID_KEY: &str = "valid:";
/// So many hexadecimal digits of the inputs' digest fit in a JSON number.
pub(crate) const DIGEST_DIGITS: usize = 12;
/// Twice the inverse hyperbolic sine of any finite number is less than this.
const SQUASH: f64 = 1500.0;

/// Scores the answers in `folder/output`, as the numbers of a Harbor reward, with the reason for each that is invalid.
///
/// `reward` is higher for better work and lowest for invalid work. For a cost it is the plan's `best_known`, or else a
/// million, divided by the cost, and 0 if invalid. For traffic it is the mean gap, and -1 if invalid. A custom score may
/// have any sign, so it is squeezed between 0 and 1, and is 0 if invalid.
///
/// # Errors
/// If an input is unusable, the instances are generated without a seed, the folder does not exist, or the scorer fails.
pub fn score(plan: &Plan, folder: &Path) -> Result<(Value, Vec<String>), Error> {
    if let Some((_, line)) = plan.generate.as_ref().filter(|(wish, _)| wish.seed.is_none()) {
        return Err(Error::at_line(
            &plan.path,
            *line,
            "without a seed these instances cannot be made again for scoring",
        ));
    }
    let task = Task::load(plan, 0)?;
    let instances = Sampler::new(&task, &folder.canonicalize().map_err(Error::io("read", folder))?).finish(0.0, None);
    if let Some(fault) = instances.iter().find_map(InstanceRecord::checker_fault) {
        return Err(Error::in_file(&plan.path, fault));
    }
    let (total, is_lower_better) =
        (task.total(instances.iter().map(|instance| instance.score)), plan.task.lower_is_better());
    let reward = match plan.task {
        TaskSpec::Fibre | TaskSpec::Build(_) => {
            total.map_or(0.0, |cost| plan.best_known.unwrap_or(1e6) / cost.max(1.0))
        }
        TaskSpec::Traffic => total.unwrap_or(-1.0),
        TaskSpec::Custom(_) => {
            total.map_or(0.0, |score| 0.5 + if is_lower_better { -score } else { score }.asinh() / SQUASH)
        }
    };
    // Rewards are numbers only.
    let mut numbers = json!({
        "reward": reward,
        "valid": u8::from(total.is_some()),
        "lower_is_better": u8::from(is_lower_better),
        "score": total.unwrap_or(-1.0),
        "inputs": u64::from_str_radix(&task.digest()[..DIGEST_DIGITS], 16).unwrap_or_default(),
    });
    for instance in &instances {
        numbers[format!("{SCORE_KEY}{}", instance.name)] = json!(instance.score.unwrap_or(-1.0));
        numbers[format!("{VALID_KEY}{}", instance.name)] = json!(u8::from(instance.score.is_some()));
    }
    let reason = |instance: &InstanceRecord| {
        instance.failure.as_ref().map(|failure| format!("{}: {}: {}", instance.name, failure.kind, failure.message))
    };
    Ok((numbers, instances.iter().filter_map(reason).collect()))
}

//! The trials in a Harbor job folder.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::names::condition_of;
use super::reward::{DIGEST_DIGITS, SCORE_KEY, VALID_KEY};
use crate::error::Error;
use crate::record::{Failure, InstanceRecord, TrialId, TrialRecord, Usage};
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{parse_json, read_text, some_of};

const RESULT_FILE: &str = "result.json";
const MAX_RESULT_BYTES: u64 = 256 << 20;

/// For a result that does not say whether its reward is valid: the errors after which Harbor's own policy keeps it.
const CONTESTANTS_ERRORS: [&str; 8] = [
    "AgentTimeoutError",
    "NonZeroAgentExitCodeError",
    "ContextWindowExceededError",
    "OutputTokenExceededError",
    "ContextLengthExceededError",
    "OutputLengthExceededError",
    "AgentSafetyRefusalError",
    "ContentPolicyViolationError",
];

type Rewards = BTreeMap<String, f64>;

#[derive(Deserialize)]
struct TrialResult {
    task_name: String,
    task_checksum: Option<String>,
    agent_info: Value,
    #[serde(default)]
    agent_result: Value,
    #[serde(default)]
    agent_execution: Value,
    verifier_result: Option<Verified>,
    exception_info: Option<Exception>,
    reward_valid: Option<bool>,
    started_at: Option<String>,
}

#[derive(Deserialize)]
struct Verified {
    rewards: Option<Rewards>,
}

#[derive(Deserialize)]
struct Exception {
    exception_type: String,
}

#[derive(Default)]
pub(crate) struct Job {
    pub trials: Vec<TrialRecord>,
    /// What the results say of themselves, as `(what, value)`. Trials compare only if they agree on each.
    pub marks: Vec<(String, String)>,
}

/// `reward` chooses among the rewards of a task that is not ours.
pub(crate) fn read_job(folder: &Path, reward: Option<&str>) -> Result<Job, Error> {
    let entries = folder.read_dir().map_err(Error::io("read", folder))?.flatten();
    let mut paths: Vec<PathBuf> =
        entries.map(|entry| entry.path().join(RESULT_FILE)).filter(|path| path.is_file()).collect();
    paths.sort();
    let mut job = Job::default();
    for path in paths {
        let trial = job.read(parse_json(&path, &read_text(&Source::from(&path), MAX_RESULT_BYTES)?)?, reward);
        job.trials.push(trial.map_err(|cause| Error::in_file(&path, cause))?);
    }
    job.trials.sort_by(|a, b| a.started.cmp(&b.started));
    let mut counts = HashMap::new();
    for TrialId { agent, condition, trial } in job.trials.iter_mut().map(|trial| &mut trial.id) {
        *trial = *counts.entry((agent.clone(), condition.clone())).and_modify(|count| *count += 1).or_insert(1);
    }
    Ok(job)
}

/// The score that a verifier which is not ours gave.
fn chosen(rewards: &Rewards, name: Option<&str>) -> Result<Option<f64>, String> {
    match rewards
        .get(name.unwrap_or("reward"))
        .or(rewards.values().next().filter(|_| rewards.len() == 1 && name.is_none()))
    {
        None if !rewards.is_empty() => Err(format!(
            "there is no reward called {}; choose one of {} with {:#}",
            name.unwrap_or("reward"),
            some_of(rewards.keys()),
            Setting::Reward
        )),
        score => Ok(score.copied()),
    }
}

impl Job {
    fn mark(&mut self, what: &str, value: String) {
        let mark = (what.to_string(), value);
        if !self.marks.contains(&mark) {
            self.marks.push(mark);
        }
    }

    fn read(&mut self, result: TrialResult, reward: Option<&str>) -> Result<TrialRecord, String> {
        let names = [&result.agent_info["name"], &result.agent_info["model_info"]["name"]];
        let agent = names.iter().filter_map(|name| name.as_str()).collect::<Vec<_>>().join(" ");
        let rewards = result.verifier_result.and_then(|verified| verified.rewards).unwrap_or_default();
        let error = result.exception_info.map(|exception| exception.exception_type);
        let is_valid =
            result.reward_valid.unwrap_or(error.as_deref().is_none_or(|error| CONTESTANTS_ERRORS.contains(&error)));
        let fault = (!is_valid || rewards.is_empty())
            .then(|| format!("Harbor: {}", error.as_deref().unwrap_or("no valid reward")));
        // Release 1 marked an invalid score only by its sign.
        let if_valid =
            |flag: &str, score: f64| rewards.get(flag).map_or(score >= 0.0, |&flag| flag != 0.0).then_some(score);
        let instance = |(key, &score): (&String, &f64)| {
            let name = key.strip_prefix(SCORE_KEY)?;
            let score = if_valid(&format!("{VALID_KEY}{name}"), score);
            let failure = score.is_none().then(|| Failure::new("invalid", "the verifier's log has the reason"));
            Some(InstanceRecord { name: name.into(), score, failure, ..InstanceRecord::default() })
        };
        let instances: Vec<InstanceRecord> = rewards.iter().filter_map(instance).collect();
        let direction = rewards.get("lower_is_better").map(|&flag| flag != 0.0);
        let score = match direction {
            Some(_) => rewards.get("score").and_then(|&score| if_valid("valid", score)),
            None => chosen(&rewards, reward)?,
        };
        if let Some(direction) = direction.or(score.map(|_| false)) {
            self.mark("better scores", if direction { "lower" } else { "higher" }.into());
        }
        if !instances.is_empty() {
            self.mark("instances", instances.iter().map(|instance| &*instance.name).collect::<Vec<_>>().join(", "));
        }
        match (
            rewards.get("inputs").filter(|_| direction.is_some()),
            result.task_checksum,
            condition_of(&result.task_name),
        ) {
            (Some(&digest), ..) => self.mark("inputs", format!("{:0DIGEST_DIGITS$x}", digest as u64)),
            // Each of our exports has a checksum of its own, whatever its inputs.
            (None, Some(checksum), None) => self.mark(&format!("the task {}", result.task_name), checksum),
            _ => {}
        }
        let moment = |key: &str| humantime::parse_rfc3339_weak(result.agent_execution[key].as_str()?).ok();
        let time =
            moment("finished_at").zip(moment("started_at")).and_then(|(end, start)| end.duration_since(start).ok());
        let usage = &result.agent_result;
        Ok(TrialRecord {
            id: TrialId { agent, condition: condition_of(&result.task_name).unwrap_or(result.task_name), trial: 0 },
            score: score.filter(|_| fault.is_none()),
            fault,
            instances,
            wall_seconds: time.map(|time| time.as_secs_f64()),
            timed_out: error.as_deref() == Some("AgentTimeoutError"),
            usage: Usage {
                input_tokens: usage["n_input_tokens"].as_u64(),
                output_tokens: usage["n_output_tokens"].as_u64(),
                cost_usd: usage["cost_usd"].as_f64(),
            },
            started: result.started_at,
            ..TrialRecord::default()
        })
    }
}

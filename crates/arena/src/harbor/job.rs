//! The trials in a Harbor job folder.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::names::{condition_of, task_of};
use super::reward::{DIGEST_DIGITS, SCORE_KEY, VALID_KEY};
use crate::error::Error;
use crate::record::{Failure, InstanceRecord, Mark, TrialId, TrialRecord, Usage, folders_in};
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{parse_json, read_text, some_of};

const RESULT_FILE: &str = "result.json";
/// The best account of a trial that its folder may have.
const TRANSCRIPTS: [&str; 2] = ["agent/trajectory.json", "trial.log"];
/// Another's task has no conditions.
const ONLY_CONDITION: &str = "base";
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
    /// The version of each trial's agent.
    pub versions: Vec<String>,
    pub marks: IndexSet<Mark>,
}

/// A job has a result of its own too, which counts its trials.
pub(crate) fn is_job(folder: &Path) -> bool {
    let is_trial = |folder: &Path| {
        let text = read_text(&Source::from(&folder.join(RESULT_FILE)), MAX_RESULT_BYTES);
        // A damaged result is for the job's reader to report.
        text.is_ok_and(|text| text.parse::<Value>().map_or(true, |result| result.get("n_total_trials").is_none()))
    };
    folders_in(folder).iter().any(|inner| is_trial(inner))
}

/// `reward` chooses among the rewards of a task that is not ours.
pub(crate) fn read_job(folder: &Path, reward: Option<&str>) -> Result<Job, Error> {
    let (mut job, mut trials) = (Job::default(), Vec::new());
    for own in folders_in(folder).iter().filter(|own| own.join(RESULT_FILE).is_file()) {
        let path = own.join(RESULT_FILE);
        let result: TrialResult = parse_json(&path, &read_text(&Source::from(&path), MAX_RESULT_BYTES)?)?;
        let version = result.agent_info["version"].as_str().unwrap_or_default().to_string();
        let mut trial = job.read(result, reward).map_err(|cause| Error::in_file(&path, cause))?;
        trial.transcript = TRANSCRIPTS.iter().map(|name| own.join(name)).find(|path| path.is_file()).map(Into::into);
        trials.push((trial, version));
    }
    trials.sort_by(|a, b| a.0.started.cmp(&b.0.started));
    (job.trials, job.versions) = trials.into_iter().unzip();
    let mut counts = HashMap::new();
    for id in job.trials.iter_mut().map(|trial| &mut trial.id) {
        id.trial = *counts.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1);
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
    fn read(&mut self, result: TrialResult, reward: Option<&str>) -> Result<TrialRecord, String> {
        let (task, condition) = (task_of(&result.task_name), condition_of(&result.task_name));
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
            self.marks.insert(Mark::direction(task, direction));
        }
        if !instances.is_empty() {
            let names: Vec<&str> = instances.iter().map(|instance| &*instance.name).collect();
            self.marks.insert(Mark::new(task, Mark::INSTANCES, names.join(", ")));
        }
        if let Some(&digest) = rewards.get("inputs").filter(|_| direction.is_some()) {
            self.marks.insert(Mark::new(task, Mark::INPUTS, format!("{:0DIGEST_DIGITS$x}", digest as u64)));
        } else if let Some(checksum) = result.task_checksum.filter(|_| condition.is_none()) {
            // Each of our exports has a checksum of its own, whatever its inputs.
            self.marks.insert(Mark::new(task, "checksum", checksum));
        }
        let scorer = rewards.get("scorer").filter(|_| direction.is_some());
        let moment = |key: &str| humantime::parse_rfc3339_weak(result.agent_execution[key].as_str()?).ok();
        let time =
            moment("finished_at").zip(moment("started_at")).and_then(|(end, start)| end.duration_since(start).ok());
        let usage = &result.agent_result;
        Ok(TrialRecord {
            id: TrialId { task: task.into(), agent, condition: condition.unwrap_or(ONLY_CONDITION.into()), trial: 0 },
            scorer: scorer.map(|&digest| format!("{:0DIGEST_DIGITS$x}", digest as u64).into()),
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

//! Keeps what a contestant prints, and finds its own account of tokens and cost there.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Command;
use std::sync::Arc;
use std::thread;

use serde_json::Value;

use super::limits::{Ended, Limits};
use super::process::{Cores, supervise};
use super::record::Usage;
use super::secrets::Secrets;

/// Output beyond this is read but not kept, so that a runaway contestant cannot fill the disk.
const MAX_BYTES: u64 = 64 << 20;
const MAX_LINE_BYTES: u64 = 4 << 20;
/// How much of the end is searched for signs of a service fault.
const TAIL_BYTES: usize = 2_000;
/// An event's own account, and Claude Code's for each model. Only Claude Code counts cached tokens apart.
const EVENT_KEYS: Keys = (["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"], "output_tokens");
const MODEL_KEYS: Keys = (["inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens"], "outputTokens");

/// Where an account has its input tokens, and its output tokens.
type Keys = ([&'static str; 3], &'static str);

pub(super) struct Transcript {
    file: File,
    secrets: Arc<Secrets>,
    length: u64,
    max_bytes: u64,
    /// What is settled, and the running total of the present session, with the id that Codex gives it.
    settled: Usage,
    running: Usage,
    thread: Value,
    /// Whether the last command, or one before it, gave no account of its usage.
    is_owed: bool,
    has_gaps: bool,
    /// The end of the last command's output.
    pub tail: Vec<u8>,
    /// The first failure to write. Reading goes on, so that the contestant is not held up.
    pub failure: Option<io::Error>,
}

impl Transcript {
    pub fn new(file: File, secrets: Arc<Secrets>) -> Transcript {
        Transcript {
            file,
            secrets,
            length: 0,
            max_bytes: MAX_BYTES,
            settled: Usage::default(),
            running: Usage::default(),
            thread: Value::Null,
            is_owed: false,
            has_gaps: false,
            tail: Vec::new(),
            failure: None,
        }
    }

    pub fn limited_to(self, max_bytes: u64) -> Transcript {
        Transcript { max_bytes, ..self }
    }

    /// Runs a command with both its outputs going here.
    pub fn capture(&mut self, mut command: Command, cores: &Cores, limits: &Limits<'_>) -> io::Result<Ended> {
        let (reader, writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer);
        thread::scope(|scope| {
            scope.spawn(|| self.record(reader));
            supervise(command, cores, limits)
        })
    }

    /// Reads until every writer has closed its end.
    fn record(&mut self, output: impl Read) {
        let (mut output, mut line) = (BufReader::new(output), Vec::new());
        self.tail.clear();
        self.has_gaps |= std::mem::replace(&mut self.is_owed, true);
        while output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
            if line.starts_with(b"{") {
                serde_json::from_slice(&line).iter().for_each(|event| self.count(event));
            }
            self.secrets.mask(&mut line);
            self.write(&line);
            self.tail.append(&mut line);
            if self.tail.len() > 2 * TAIL_BYTES {
                self.tail.drain(..self.tail.len() - TAIL_BYTES);
            }
        }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        let kept = match (self.length, self.length + bytes.len() as u64) {
            (_, after) if after <= self.max_bytes => bytes,
            (before, _) if before <= self.max_bytes => {
                b"\n[the rest of the transcript is over the limit and not kept]\n"
            }
            _ => b"",
        };
        self.length += bytes.len() as u64;
        self.failure = self.failure.take().or_else(|| self.file.write_all(kept).err());
    }

    /// The contestant's account of all rounds, and whether it leaves some out.
    pub fn usage(&self) -> (Usage, bool) {
        let usage = sum(self.settled, self.running);
        (usage, usage != Usage::default() && (self.is_owed || self.has_gaps))
    }

    /// Claude Code and Gemini CLI end each start with a `result` event for that start, in which Claude Code's cost and
    /// its `modelUsage` are those of the whole session. Codex ends each turn with `turn.completed`, which has the total of
    /// its thread so far, also after a resume.
    fn count(&mut self, event: &Value) {
        let cost_usd = event["total_cost_usd"].as_f64();
        let usage = Usage { cost_usd, ..tokens([event.get("usage").unwrap_or(&event["stats"])], EVENT_KEYS) };
        let models = event["modelUsage"].as_object().filter(|models| !models.is_empty());
        match event["type"].as_str() {
            Some("result") if models.is_some() => {
                let session =
                    Usage { cost_usd, ..tokens(models.into_iter().flat_map(|models| models.values()), MODEL_KEYS) };
                // A session that began afresh has used less than the last one and this start together.
                if session.input_tokens < sum(self.running, usage).input_tokens {
                    self.settled = sum(self.settled, self.running);
                }
                (self.running, self.is_owed) = (session, false);
            }
            Some("result") => (self.settled, self.is_owed) = (sum(self.settled, usage), false),
            Some("turn.completed") => (self.running, self.is_owed, self.has_gaps) = (usage, false, false),
            Some("thread.started") if self.thread != event["thread_id"] => {
                self.settled = sum(self.settled, std::mem::take(&mut self.running));
                self.thread = event["thread_id"].clone();
            }
            _ => {}
        }
    }
}

/// The tokens of some accounts together.
fn tokens<'a>(accounts: impl IntoIterator<Item = &'a Value>, (inputs, output): Keys) -> Usage {
    let of = |account: &Value| Usage {
        input_tokens: inputs.iter().filter_map(|&key| account[key].as_u64()).reduce(u64::saturating_add),
        output_tokens: account[output].as_u64(),
        cost_usd: None,
    };
    accounts.into_iter().map(of).fold(Usage::default(), sum)
}

fn sum(a: Usage, b: Usage) -> Usage {
    let tokens = |a: Option<u64>, b| a.into_iter().chain(b).reduce(u64::saturating_add);
    Usage {
        input_tokens: tokens(a.input_tokens, b.input_tokens),
        output_tokens: tokens(a.output_tokens, b.output_tokens),
        cost_usd: a.cost_usd.into_iter().chain(b.cost_usd).reduce(|a, b| a + b),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each start uses 100 tokens for a dollar, and says how many starts its session has had.
    fn after(starts: &[u64]) -> (Option<u64>, Option<f64>) {
        let mut transcript = Transcript::new(tempfile::tempfile().unwrap(), Arc::default());
        for count in starts {
            let (usage, models) = (json!({"input_tokens": 100}), json!({"model": {"inputTokens": 100 * count}}));
            let event = json!({"type": "result", "total_cost_usd": count, "usage": usage, "modelUsage": models});
            transcript.record(event.to_string().as_bytes());
        }
        (transcript.usage().0.input_tokens, transcript.usage().0.cost_usd)
    }

    #[test]
    fn a_resumed_session_is_paid_for_once() {
        for starts in [[1, 2, 3], [1, 1, 1], [1, 2, 1]] {
            assert_eq!(after(&starts), (Some(300), Some(3.0)), "{starts:?}");
        }
    }
}

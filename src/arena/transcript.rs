//! Keeps what a contestant prints, and finds its own account of tokens and cost there.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};

use serde_json::Value;

use super::record::Usage;

/// Output beyond this is read but not kept, so that a runaway contestant cannot fill the disk.
const MAX_BYTES: u64 = 64 << 20;
const MAX_LINE_BYTES: u64 = 4 << 20;
/// How much of the end is searched for signs of a service fault.
const TAIL_BYTES: usize = 2_000;

pub(super) struct Transcript {
    file: File,
    length: u64,
    pub usage: Usage,
    /// The end of the last command's output.
    pub tail: Vec<u8>,
    /// The first failure to write. Reading goes on, so that the contestant is not held up.
    pub failure: Option<io::Error>,
}

impl Transcript {
    pub fn new(file: File) -> Transcript {
        Transcript { file, length: 0, usage: Usage::default(), tail: Vec::new(), failure: None }
    }

    /// Reads until every writer has closed its end.
    pub fn record(&mut self, output: impl Read) {
        let (mut output, mut line) = (BufReader::new(output), Vec::new());
        self.tail.clear();
        while output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
            if line.starts_with(b"{") {
                serde_json::from_slice(&line).iter().for_each(|event| self.count(event));
            }
            self.write(&line);
            self.tail.append(&mut line);
            if self.tail.len() > 2 * TAIL_BYTES {
                self.tail.drain(..self.tail.len() - TAIL_BYTES);
            }
        }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        let kept = match (self.length, self.length + bytes.len() as u64) {
            (_, after) if after <= MAX_BYTES => bytes,
            (before, _) if before <= MAX_BYTES => b"\n[the rest of the transcript is over the limit and not kept]\n",
            _ => b"",
        };
        self.length += bytes.len() as u64;
        self.failure = self.failure.take().or_else(|| self.file.write_all(kept).err());
    }

    /// Claude Code and Gemini CLI end with a `result` event, and Codex ends each turn with `turn.completed`.
    fn count(&mut self, event: &Value) {
        if !matches!(event["type"].as_str(), Some("result" | "turn.completed")) {
            return;
        }
        let tokens = event.get("usage").unwrap_or(&event["stats"]);
        let add = |total: Option<u64>, keys: &[&str]| {
            keys.iter().filter_map(|&key| tokens[key].as_u64()).chain(total).reduce(u64::saturating_add)
        };
        // Only Claude Code counts cached tokens apart.
        let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
        self.usage = Usage {
            input_tokens: add(self.usage.input_tokens, &input),
            output_tokens: add(self.usage.output_tokens, &["output_tokens"]),
            cost_usd: event["total_cost_usd"].as_f64().into_iter().chain(self.usage.cost_usd).reduce(|a, b| a + b),
        };
    }
}

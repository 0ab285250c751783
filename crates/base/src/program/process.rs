//! A child process that answers each message with a line, and can be waited for with a timeout.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use crate::table::quoted;

/// An answer for the most pairs, on every path, is far shorter.
const MAX_LINE_BYTES: u64 = 256 << 20;
/// A process that has closed its output gets so many pauses of a millisecond to exit, so that its status is known.
const EXIT_PAUSES: usize = 200;

pub(super) struct Process {
    child: Child,
    messages: Sender<String>,
    lines: Receiver<Result<String, String>>,
}

impl Process {
    pub fn start(command: &[String], folder: Option<&Path>) -> Result<Process, String> {
        let (program, arguments) = command.split_first().ok_or("the heuristic's command is empty")?;
        // Whether a relative path starts from the child's folder would otherwise depend on the system.
        let within = folder.filter(|_| program.contains('/')).and_then(|folder| std::path::absolute(folder).ok());
        let mut command = Command::new(within.unwrap_or_default().join(program));
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        // In a group of its own, it is spared the terminal's Ctrl-C, and its own children can be ended with it.
        #[cfg(target_os = "linux")]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(|error| format!("cannot start {}: {error}", quoted(program)))?;
        let pipes = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((messages, outbox), (inbox, lines)) = (mpsc::channel(), mpsc::channel());
        // Both pipes can block, so a thread serves them. It ends when the process does.
        thread::spawn(move || converse(pipes, &outbox, &inbox));
        Ok(Process { child, messages, lines })
    }

    pub fn tell(&mut self, message: String) {
        // If the thread has ended, `answer` says why.
        let _ = self.messages.send(message);
    }

    /// Nothing if the line has not come within `wait`. A fault is the rest of a sentence about the program.
    pub fn answer(&mut self, wait: Duration) -> Result<Option<String>, String> {
        match self.lines.recv_timeout(wait) {
            Ok(line) => line.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                let status = (0..EXIT_PAUSES).find_map(|_| {
                    thread::sleep(Duration::from_millis(1));
                    self.child.try_wait().ok().flatten()
                });
                Err(match status {
                    Some(status) if status.success() => {
                        "exited without an answer; it must answer every line until its input ends".into()
                    }
                    Some(status) => format!("crashed ({status})"),
                    None => "closed its output without an answer".into(),
                })
            }
        }
    }
}

fn converse(
    (mut input, output): (ChildStdin, ChildStdout),
    outbox: &Receiver<String>,
    inbox: &Sender<Result<String, String>>,
) {
    let mut output = BufReader::new(output);
    for message in outbox {
        // What a process printed before it stopped reading may say why it did.
        let _ = input.write_all(message.as_bytes());
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            if !matches!(output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line), Ok(1..)) {
                return;
            }
        }
        let line = match output.buffer().trim_ascii() {
            extra @ [_, ..] if serde_json::from_slice::<serde::de::IgnoredAny>(&line).is_ok() => Err(format!(
                "printed {} after its answer; each question gets one line",
                quoted(&String::from_utf8_lossy(extra))
            )),
            _ => Ok(String::from_utf8_lossy(&line).into_owned()),
        };
        if inbox.send(line).is_err() {
            return;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        let _ = nix::sys::signal::killpg(nix::unistd::Pid::from_raw(self.child.id() as i32), nix::sys::signal::SIGKILL);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

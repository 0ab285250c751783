//! `ringwright completions` and `ringwright man`

use crate::Error;
use clap_complete::Shell;
use clap_mangen::Man;
use serde_json::json;

use super::report::Report;

/// Print a script that completes commands and flags in your shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ringwright completions bash > ~/.local/share/bash-completion/completions/ringwright"
)]
pub struct CompletionsArgs {
    /// Which shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

/// Print the manual page of the program or of one command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringwright man > ringwright.1\n  ringwright man traffic attack | man -l -")]
pub struct ManArgs {
    /// The command, as in: traffic attack
    command: Vec<String>,
}

fn report(bytes: &[u8]) -> Report {
    let text = String::from_utf8_lossy(bytes).into_owned();
    Report { json: json!({ "text": text }), text, passed: true }
}

pub fn completions(args: &CompletionsArgs, mut program: clap::Command) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "ringwright", &mut script);
    report(&script)
}

pub fn man(args: &ManArgs, program: clap::Command) -> Result<Report, Error> {
    let mut command = program.disable_help_subcommand(true);
    command.build();
    for name in &args.command {
        let unknown = || Error::Usage(format!("there is no command '{name}'; `ringwright --help` lists them"));
        command = command.find_subcommand(name).ok_or_else(unknown)?.clone();
    }
    let mut page = Vec::new();
    Man::new(command).render(&mut page).expect("memory takes any write");
    Ok(report(&page))
}

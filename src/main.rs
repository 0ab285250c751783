//! The `ringwright` command.

fn main() -> std::process::ExitCode {
    ringwright::cli::run(std::env::args_os()).into()
}

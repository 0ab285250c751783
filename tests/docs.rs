//! Every `sh` block of the README and the manual is run, page by page, in a folder that holds only the examples.
//! Commands that need outside programs or data stand in `bash` blocks.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const BINARY: &str = env!("CARGO_BIN_EXE_ringwright");

fn follow(page: &str) {
    let text = std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
    let blocks = text.split("```").filter_map(|block| block.strip_prefix("sh\n"));
    let lines = blocks.flat_map(str::lines).filter(|line| !line.starts_with("cargo test"));
    let script = lines.collect::<Vec<_>>().join("\n").replace("cargo run --release --", "ringwright");
    assert!(script.contains("ringwright "), "{page} has no command");
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(Path::new(ROOT).join("examples"), folder.path().join("examples")).unwrap();
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output = Command::new("sh").args(["-exc", &script]).env("PATH", path).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{page}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_commands_in_the_docs_work() {
    for page in [
        "fibre",
        "guide",
        "scenario",
        "maps",
        "build",
        "protection",
        "review",
        "audit",
        "pack",
        "page",
        "rollout",
        "bounds",
        "traffic",
        "traffic-files",
        "attack",
        "commands",
    ] {
        follow(&format!("docs/{page}.md"));
    }
    follow("README.md");
}

#[test]
#[cfg(target_os = "linux")]
fn the_commands_of_the_arena_work() {
    follow("docs/arena.md");
    follow("docs/reports.md");
}

#[test]
fn every_help_has_an_example() {
    let mut commands = vec![Vec::<String>::new()];
    let mut seen = 0;
    while let Some(command) = commands.pop() {
        let help =
            String::from_utf8(Command::new(BINARY).args(&command).arg("--help").output().unwrap().stdout).unwrap();
        assert!(help.contains("Example") && help.contains("\n  ringwright "), "{command:?}");
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .map_while(|line| line.split_whitespace().next());
        commands.extend(listed.filter(|name| *name != "help").map(|name| [&command[..], &[name.into()]].concat()));
        seen += 1;
    }
    assert!(seen > 12, "{seen}");
}

#[test]
fn help_begins_with_the_few_flags_of_a_first_run() {
    for (command, wanted) in [
        ("design", ["--streets", "--max-outage", "--time"]),
        ("traffic attack", ["--heuristic ", "--threshold", "--time"]),
    ] {
        let output = Command::new(BINARY).args(command.split(' ')).arg("-h").output().unwrap();
        let help = String::from_utf8(output.stdout).unwrap();
        let first = help.split("\n\n").find(|section| section.starts_with("Options:")).unwrap();
        assert!(first.matches("\n      --").count() <= 12 && wanted.iter().all(|flag| first.contains(flag)), "{first}");
    }
}

fn printed(words: &[&str]) -> String {
    let output = Command::new(BINARY).args(words).output().unwrap();
    assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_other_flags_are_one_step_away() {
    for command in ["design", "prove", "check", "audit"] {
        let help = printed(&[command, "--help"]);
        assert_eq!(help, printed(&[command, "-h"]));
        assert!(help.contains("--help-all") && !help.contains("--encoding"), "{help}");
        for whole in [printed(&[command, "--help-all"]), printed(&["man", command])] {
            assert!(whole.contains("The encoding of tables"), "{whole}");
        }
    }
}

#[test]
fn a_check_on_streets_names_no_rules_of_the_contest() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().to_str().unwrap();
    let [sites, streets] = ["town.csv", "streets.geojson"].map(|file| format!("{ROOT}/examples/town/{file}"));
    printed(&["design", &sites, "--streets", &streets, "--iterations", "50", "--out", out]);
    let verdict = printed(&["check", out]);
    assert!(verdict.contains("\nvalid with at most 30 towers a loop and 5 a chain\n"), "{verdict}");
}

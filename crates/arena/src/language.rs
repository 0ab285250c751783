//! Checks a required programming language against the sources that a trial left.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use super::process::{open_without_waiting, walk};
use super::record::LanguageCheck;

const SHELL: &str = "Shell";
/// Each language's name, its other names and interpreters, and the extensions of its sources.
const LANGUAGES: [(&str, &[&str], &[&str]); 24] = [
    ("C", &[], &["c"]),
    ("C++", &["cpp"], &["cc", "cpp", "cxx", "hpp"]),
    ("C#", &["csharp"], &["cs"]),
    ("Fortran", &[], &["f", "f90", "f95"]),
    ("Go", &["golang"], &["go"]),
    ("Haskell", &[], &["hs"]),
    ("Java", &[], &["java"]),
    ("JavaScript", &["js", "node"], &["js", "mjs", "cjs"]),
    ("Julia", &[], &["jl"]),
    ("Kotlin", &[], &["kt", "kts"]),
    ("Lua", &[], &["lua"]),
    ("OCaml", &[], &["ml"]),
    ("Perl", &[], &["pl"]),
    ("PHP", &[], &["php"]),
    ("Python", &["pypy"], &["py", "pyx"]),
    ("R", &["rscript"], &["r"]),
    ("Ruby", &[], &["rb"]),
    ("Rust", &[], &["rs"]),
    ("Scala", &[], &["scala"]),
    ("Swift", &[], &["swift"]),
    ("TypeScript", &["ts"], &["ts"]),
    ("Zig", &[], &["zig"]),
    ("AWK", &["gawk"], &["awk"]),
    (SHELL, &["sh", "bash", "dash"], &["sh", "bash"]),
];
/// These hold the task's files, other people's code, or what a build made.
const NOT_ITS_OWN: [&str; 7] = ["input", "node_modules", "site-packages", "target", "vendor", "venv", "CMakeFiles"];

/// The language of a name such as `python3` or `C++17`.
fn named(name: &str) -> Option<&'static str> {
    let name = name.trim().trim_end_matches(|letter: char| letter.is_ascii_digit() || ". ".contains(letter));
    let is_it = |own: &&str| own.eq_ignore_ascii_case(name);
    LANGUAGES.iter().find(|(own, others, _)| is_it(own) || others.iter().any(is_it)).map(|language| language.0)
}

/// The program that a script's first line names, through `env` if need be.
pub(super) fn interpreter_of(script: &Path) -> Option<String> {
    let mut start = Vec::new();
    open_without_waiting(script).ok()?.take(256).read_to_end(&mut start).ok()?;
    let line = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let mut words = line.lines().next()?.split_whitespace();
    words.find(|word| !word.ends_with("/env") && !word.starts_with('-')).map(String::from)
}

fn language_of(path: &Path) -> Option<&'static str> {
    match path.extension() {
        Some(extension) => {
            let is_it = |own: &&str| extension.eq_ignore_ascii_case(own);
            LANGUAGES.iter().find(|(_, _, extensions)| extensions.iter().any(is_it)).map(|language| language.0)
        }
        None => named(interpreter_of(path)?.rsplit('/').next()?),
    }
}

/// It is a breach if there is no source in the required language, or more in another. Shell scripts that start a solver
/// or check its answers do not count against it.
pub(super) fn check(required: &str, work: &Path) -> LanguageCheck {
    let mut source_bytes = BTreeMap::<String, u64>::new();
    _ = walk(work, |path, found| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(language) = found.is_file().then(|| language_of(path)).flatten() {
            *source_bytes.entry(language.into()).or_default() += found.len();
        }
        !name.starts_with('.') && !NOT_ITS_OWN.contains(&&*name)
    });
    let is_breach = named(required).map(|required| {
        let own = source_bytes.get(required).copied().unwrap_or(0);
        own == 0 || source_bytes.iter().any(|(other, &bytes)| other != SHELL && bytes > own)
    });
    LanguageCheck { required: required.into(), source_bytes, is_breach }
}

//! Confines a trial with bubblewrap: it sees its own folder, the system's programs, and what the plan names.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use tempfile::TempDir;

use super::agent::Agent;
use super::plan::Plan;
use super::process::{is_root, probe};

/// The system's programs and libraries.
const SYSTEM: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
/// What those need of `/etc`, by the start of its name. The rest may hold secrets.
const SETTINGS: [&str; 18] = [
    "alternatives",
    "ca-certificates",
    "fonts",
    "gai.conf",
    "group",
    "host.conf",
    "hosts",
    "java",
    "ld.so",
    "localtime",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "perl",
    "protocols",
    "python",
    "resolv.conf",
    "services",
];
const CERTIFICATES: [&str; 4] = ["/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/pki/tls/certs"];
/// The variables that every trial inherits, and those that it inherits with the network.
const PLAIN_VARIABLES: [&str; 4] = ["PATH", "LANG", "LC_ALL", "TZ"];
const NETWORK_VARIABLES: [&str; 6] = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"];
/// Where a trial finds its home. Codex does without its helper programs in a home under `/tmp`.
const HOME: &str = "/run/home";
/// Root runs its trials as `nobody`, since some agents refuse to work unattended as root.
const NOBODY: &str = "65534";

/// The confinement of one trial, over all its rounds.
pub(super) struct Sandbox<'a> {
    plan: &'a Plan,
    agent: &'a Agent,
    /// The trial's home, where an agent keeps the session that it resumes. It holds credentials, so it stays out of the
    /// run folder and ends with the trial.
    home: TempDir,
}

fn bubblewrap() -> Result<PathBuf, String> {
    which::which("bwrap")
        .map_err(|_| "bubblewrap's bwrap is not on the PATH; install it, as with `apt install bubblewrap`".into())
}

/// Fails, with the fix, unless the plan's trials can be confined on this machine.
pub(super) fn ensure_available(plan: &Plan) -> Result<(), String> {
    let mut command = Command::new(bubblewrap()?);
    command.args(walls(plan)).args(["--", "/bin/sh", "-c", ":"]);
    probe(command).map_err(|said| {
        format!(
            "bubblewrap cannot confine a trial here ({said}); allow unprivileged user namespaces, as with `sysctl \
             kernel.unprivileged_userns_clone=1` or an AppArmor profile for bwrap, and in a container allow them and a new /proc"
        )
    })
}

fn read_only(path: &Path) -> [OsString; 3] {
    ["--ro-bind-try".into(), path.into(), path.into()]
}

/// What all trials have in common.
fn walls(plan: &Plan) -> Vec<OsString> {
    let mut words = vec!["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
    if plan.network {
        words.push("--share-net");
    }
    words.extend(is_root().then_some(["--uid", NOBODY, "--gid", NOBODY]).into_iter().flatten());
    words.extend(["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]);
    let mut words: Vec<OsString> = words.into_iter().map(Into::into).collect();
    for path in SYSTEM.map(Path::new) {
        words.extend(
            path.read_link()
                .map_or_else(|_| read_only(path), |target| ["--symlink".into(), target.into(), path.into()]),
        );
    }
    let is_needed = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        SETTINGS.iter().any(|start| name.starts_with(start)) && !name.ends_with('-')
    };
    let settings = fs::read_dir("/etc").into_iter().flatten().flatten().filter(is_needed).map(|entry| entry.path());
    words.extend(settings.chain(CERTIFICATES.map(PathBuf::from)).flat_map(|path| read_only(&path)));
    words
}

/// What a program needs to run: the packages that npm installed it among, its Python environment, or just itself.
fn installation(program: &Path) -> Vec<PathBuf> {
    let real = program.canonicalize().unwrap_or_else(|_| program.into());
    let packages = real.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    let is_environment = |folder: &&Path| folder.join("pyvenv.cfg").is_file();
    let environment = [program, &real].into_iter().filter_map(|path| path.ancestors().nth(2)).find(is_environment);
    // A Python environment's own interpreter is a link to the one that made it.
    let interpreter = environment
        .and_then(|folder| Some(folder.join("bin/python").canonicalize().ok()?.ancestors().nth(2)?.to_path_buf()));
    packages.or(environment).map(PathBuf::from).into_iter().chain(interpreter).chain([real.clone()]).collect()
}

impl<'a> Sandbox<'a> {
    pub fn new(plan: &'a Plan, agent: &'a Agent) -> io::Result<Sandbox<'a>> {
        let home = tempfile::tempdir()?;
        // They are copies, since an agent renews its tokens in place.
        for path in agent.credentials.iter().filter(|path| plan.locate(path).is_file()) {
            let copy =
                home.path().join(path.strip_prefix("~").unwrap_or(Path::new(path.file_name().unwrap_or_default())));
            fs::create_dir_all(copy.parent().unwrap_or(home.path()))?;
            fs::copy(plan.locate(path), copy)?;
        }
        Ok(Sandbox { plan, agent, home })
    }

    /// The command that runs `words` in `work`. Every word that names a file is shown to the trial, read-only.
    pub fn command(&self, words: &[OsString], work: &Path) -> Result<Command, String> {
        let (plan, home) = (self.plan, self.home.path());
        let (program, run_folder) = (Path::new(&words[0]), work.ancestors().nth(3).unwrap_or(work));
        let visible = plan.visible.iter().chain(&self.agent.visible).map(|path| plan.locate(path));
        let named = words[1..].iter().map(PathBuf::from).filter(|path| path.is_absolute() && path.is_file());
        // The run folder holds the other trials, and of it only the prompt may be named.
        let (prompts, named): (Vec<PathBuf>, Vec<PathBuf>) = named.partition(|path| work.parent() == path.parent());
        let mut shown: Vec<PathBuf> = SYSTEM.map(PathBuf::from).into();
        let mut command = Command::new(bubblewrap()?);
        command.args(walls(plan));
        for path in visible.chain(installation(program)).chain(named) {
            let path: PathBuf = path.components().collect();
            if !shown.iter().any(|folder| path.starts_with(folder)) {
                command.args(read_only(&path));
                shown.push(path);
            }
        }
        // The program keeps its own name, which may be a link.
        if !shown.iter().any(|folder| program.starts_with(folder)) {
            command.arg("--symlink").arg(program.canonicalize().map_err(|error| error.to_string())?).arg(program);
        }
        // What is shown may hold the run folder, under any name.
        let hidden = shown
            .iter()
            .filter_map(|folder| Some(folder.join(run_folder.strip_prefix(folder.canonicalize().ok()?).ok()?)));
        for folder in hidden.collect::<Vec<_>>() {
            command.arg("--tmpfs").arg(folder);
        }
        command.args(prompts.iter().flat_map(|path| read_only(path)));
        command.arg("--bind").args([work, work]).arg("--bind").args([home, Path::new(HOME)]);
        command.args(["--remount-ro", "/", "--chdir"]).arg(work).arg("--").args(words);
        let inherited = PLAIN_VARIABLES.iter().chain(NETWORK_VARIABLES.iter().filter(|_| plan.network)).copied();
        let inherited = inherited.chain(self.agent.pass_env.iter().map(String::as_str));
        command.env_clear().envs(inherited.filter_map(|name| Some((name, env::var_os(name)?)))).env("HOME", HOME);
        Ok(command)
    }
}

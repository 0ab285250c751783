//! Confines a trial with bubblewrap: it sees its own folder, the system's programs, and what the plan names.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::language::interpreter_of;
use super::limits::Quota;
use super::process::{is_root, most_file_bytes, most_processes, probe};
use crate::anytime::resolved;

/// The system's programs and libraries.
const SYSTEM: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
/// What those need of `/etc`, by the start of its name. The rest may hold secrets.
const SETTINGS: [&str; 12] = [
    "alternatives",
    "fonts",
    "group",
    "hosts",
    "java",
    "ld.so.cache",
    "localtime",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "perl",
    "python",
];
/// Each mount adds to a sandbox's start, so these come only with the network.
const NETWORK_SETTINGS: [&str; 10] = [
    "ca-certificates",
    "gai.conf",
    "host.conf",
    "pki/ca-trust",
    "pki/tls/certs",
    "protocols",
    "resolv.conf",
    "services",
    "ssl/certs",
    "ssl/openssl.cnf",
];
/// Where a trial finds its home. Codex does without its helper programs in a home under `/tmp`.
pub(super) const HOME: &str = "/run/home";
/// Root runs its trials as `nobody`, since some agents refuse to work unattended as root.
const NOBODY: &str = "65534";

/// Sets the kernel's own limits inside the sandbox. They lie this far above the quota, so that the harness sees a breach,
/// while they hold back a flood between two of its looks.
const PRLIMIT: &str = "/usr/bin/prlimit";
const SPARE_BYTES: u64 = 1 << 20;
const SPARE_PROCESSES: u64 = 32;

/// What a command may see and reach.
pub(super) struct Sandbox {
    bubblewrap: PathBuf,
    has_network: bool,
    /// Bubblewrap's words for what is shown, and for what is covered within that.
    view: Vec<OsString>,
    covered_folders: Vec<PathBuf>,
}

/// A folder or file of this machine, and where it appears.
pub(super) enum Mount<'a> {
    Writable(&'a Path, &'a Path),
    ReadOnly(&'a Path, &'a Path),
}

fn bubblewrap() -> Result<PathBuf, String> {
    which::which("bwrap")
        .map_err(|_| "bubblewrap's bwrap is not on the PATH; install it, as with `apt install bubblewrap`".into())
}

/// Fails, with the fix, unless commands can be confined on this machine.
pub(super) fn ensure_available() -> Result<(), String> {
    let mut command = Command::new(bubblewrap()?);
    command.args(walls()).args(["--", "/bin/sh", "-c", ":"]);
    probe(command).map_err(|said| {
        format!(
            "bubblewrap cannot confine a trial here ({said}); allow unprivileged user namespaces, as with `sysctl \
             kernel.unprivileged_userns_clone=1` or an AppArmor profile for bwrap, and in a container allow them and a new /proc"
        )
    })
}

/// Fails if a command's output is bubblewrap's complaint. A contestant can print the same, so bubblewrap is tried again.
pub(super) fn ensure_not_at_fault(output: &str) -> Result<(), String> {
    if output.starts_with("bwrap: ") { ensure_available() } else { Ok(()) }
}

fn read_only(path: &Path) -> [OsString; 3] {
    ["--ro-bind-try".into(), path.into(), path.into()]
}

/// What all sandboxes have in common.
fn walls() -> &'static [OsString] {
    static WALLS: OnceLock<Vec<OsString>> = OnceLock::new();
    WALLS.get_or_init(find_walls)
}

fn find_walls() -> Vec<OsString> {
    let mut words = vec!["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
    if is_root() {
        words.extend(["--uid", NOBODY, "--gid", NOBODY]);
    }
    words.extend(["--proc", "/proc", "--dev", "/dev"]);
    let mut words: Vec<OsString> = words.into_iter().map(Into::into).collect();
    for path in SYSTEM.map(Path::new) {
        words.extend(
            path.read_link()
                .map_or_else(|_| read_only(path), |target| ["--symlink".into(), target.into(), path.into()]),
        );
    }
    let is_needed = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        SETTINGS.iter().any(|start| name.starts_with(start)) && !name.ends_with('-') && !name.starts_with("hosts.")
    };
    let settings = fs::read_dir("/etc").into_iter().flatten().flatten().filter(is_needed).map(|entry| entry.path());
    for path in settings {
        match path.canonicalize() {
            Ok(real) if real.starts_with("/usr") => words.extend(["--symlink".into(), real.into(), path.into()]),
            _ => words.extend(read_only(&path)),
        }
    }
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
    // A Python outside the system's, such as conda's, keeps its library beside its `bin`.
    let is_python = real.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"));
    let library = real.ancestors().nth(2).filter(|_| is_python).map(|prefix| prefix.join("lib"));
    packages
        .or(environment)
        .map(PathBuf::from)
        .into_iter()
        .chain(interpreter)
        .chain(library)
        .chain([real.clone()])
        .collect()
}

impl Sandbox {
    /// Shows `visible`, the program that `words` start with its interpreter, and each file that they name. Nothing that
    /// is `concealed` is shown, under any name.
    pub fn new(
        words: &[OsString],
        visible: impl Iterator<Item = PathBuf>,
        concealed: &[PathBuf],
        has_network: bool,
    ) -> Result<Sandbox, String> {
        let program = words.first().map(PathBuf::from);
        let interpreter = program.as_ref().and_then(|program| which::which(interpreter_of(&resolved(program))?).ok());
        let programs: Vec<PathBuf> = program.into_iter().chain(interpreter).collect();
        let named = words.iter().skip(1).map(PathBuf::from).filter(|path| path.is_absolute() && path.is_file());
        let (mut shown, mut view): (Vec<PathBuf>, Vec<OsString>) = (SYSTEM.map(PathBuf::from).into(), Vec::new());
        let is_in = |path: &Path, folders: &[PathBuf]| folders.iter().any(|folder| path.starts_with(folder));
        for path in visible.chain(programs.iter().flat_map(|program| installation(program))).chain(named) {
            let path: PathBuf = path.components().collect();
            if !is_in(&path, &shown) && !is_in(&resolved(&path), concealed) {
                view.extend(read_only(&path));
                shown.push(path);
            }
        }
        // A program keeps its own name, which may be a link.
        for program in programs.iter().filter(|program| !is_in(program, &shown)) {
            view.extend(["--symlink".into(), resolved(program).into(), program.into()]);
        }
        let mut covered_folders = Vec::new();
        for (folder, real) in shown.iter().filter_map(|folder| Some((folder, folder.canonicalize().ok()?))) {
            for secret in concealed {
                let Ok(below) = secret.strip_prefix(&real) else { continue };
                let place = folder.join(below);
                if is_in(&place, &covered_folders) {
                    continue;
                } else if secret.is_dir() {
                    view.extend(["--tmpfs".into(), place.clone().into()]);
                    covered_folders.push(place);
                } else {
                    view.extend(["--ro-bind".into(), "/dev/null".into(), place.into()]);
                }
            }
        }
        Ok(Sandbox { bubblewrap: bubblewrap()?, has_network, view, covered_folders })
    }

    /// The command that runs `words` in the first of the `mounts`. The empty folder `temporary` becomes its `/tmp`. It can
    /// write nowhere else, so all that it writes can be measured.
    pub fn command(&self, words: &[OsString], mounts: &[Mount<'_>], temporary: &Path, quota: Quota) -> Command {
        let mut command = Command::new(&self.bubblewrap);
        command.args(walls());
        if self.has_network {
            command
                .arg("--share-net")
                .args(NETWORK_SETTINGS.iter().flat_map(|name| read_only(&Path::new("/etc").join(name))));
        }
        for place in ["/dev/shm", "/tmp"] {
            command.arg("--bind").arg(temporary).arg(place);
        }
        command.args(&self.view);
        for mount in mounts {
            match mount {
                Mount::Writable(from, to) => command.arg("--bind").args([from, to]),
                Mount::ReadOnly(from, to) => command.arg("--ro-bind").args([from, to]),
            };
        }
        for folder in self.covered_folders.iter().map(PathBuf::as_path).chain(["/dev", "/"].map(Path::new)) {
            command.arg("--remount-ro").arg(folder);
        }
        if let Some(Mount::Writable(_, work)) = mounts.first() {
            command.arg("--chdir").arg(work);
        }
        command.arg("--");
        if Path::new(PRLIMIT).is_file() {
            command.args([PRLIMIT, "--core=0", &format!("--fsize={}", most_file_bytes(quota.disk + SPARE_BYTES))]);
            if let Some(most) = most_processes(quota.processes + SPARE_PROCESSES) {
                command.arg(format!("--nproc={most}"));
            }
            command.arg("--");
        }
        command.args(words);
        command
    }
}

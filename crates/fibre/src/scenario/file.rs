//! A scenario as a TOML file.

use std::path::{Component, Path, PathBuf};

use toml::de::DeValue;

use super::given::Given;
use super::inputs::digest;
use super::keys::{KEYS, RELEASE, Scenario};
use super::toml_text::{Entry, Lines, Mistake};
use crate::anytime::resolved;
use crate::error::Error;
use crate::setting::Setting;
use crate::source::Source;
use crate::table::read_text;

const VERSION: i64 = 1;
/// Room for the ids of every site of the largest map.
const MAX_BYTES: u64 = 64 << 20;
const USUAL_FIX: &str = "write KEY = VALUE, with quotes round text and units, as in time = \"30s\"";
const HEADING: &str = "# A Ringwright scenario: `ringwright design` runs it again, and `ringwright check` judges the design\n\
                       # beside it. Its keys are the flags, and its paths are relative to this file.\n";

fn given(value: &DeValue<'_>) -> Given {
    match value {
        DeValue::String(text) => Given::Text(text.to_string()),
        DeValue::Boolean(is_on) => Given::Switch(*is_on),
        DeValue::Integer(whole) => Given::Text(match i128::from_str_radix(whole.as_str(), whole.radix()) {
            Ok(number) => number.to_string(),
            Err(_) => whole.to_string(),
        }),
        DeValue::Float(number) => Given::Text(number.as_str().into()),
        DeValue::Datetime(moment) => Given::Text(moment.to_string()),
        DeValue::Array(items) => Given::List(items.iter().map(|item| given(item.get_ref())).collect()),
        // As in `ports = { north = 8 }`.
        DeValue::Table(pairs) => Given::List(
            pairs
                .iter()
                .map(|(key, value)| match given(value.get_ref()) {
                    Given::Text(text) => Given::Text(format!("{}={text}", key.get_ref())),
                    _ => Given::List(Vec::new()),
                })
                .collect(),
        ),
    }
}

fn unknown(entry: &Entry<'_>, nearest: Option<&str>) -> String {
    match nearest {
        _ if ["trench", "currency", "fibres_per_tower"].contains(&&*entry.name()) => {
            "belongs in a price book; keep that in a file of its own, and name it with prices = \"FILE\"".into()
        }
        _ if matches!(entry.value, DeValue::Table(_)) => {
            "is no table of a scenario; delete this line, and write the keys at the top".into()
        }
        Some(nearest) => format!("is no key of a scenario; did you mean {nearest}?"),
        None => "is no key of a scenario; the keys are sites and the flags of `ringwright design --help`".into(),
    }
}

fn parse(text: &str) -> Result<Scenario, Mistake> {
    let (lines, mut scenario) = (Lines::of(text), Scenario::default());
    let table = lines.parse(text, USUAL_FIX)?;
    let (versions, entries): (Vec<_>, Vec<_>) =
        lines.entries(&table)?.into_iter().partition(|entry| entry.name() == "version");
    // A later version may have keys that this one does not know.
    if let Some(entry) = versions.first().filter(|entry| given(entry.value) != Given::Text(VERSION.to_string())) {
        return entry.refuse(format!(
            "is not {VERSION}, which this program reads; upgrade Ringwright, or write version = {VERSION}"
        ));
    }
    for entry in entries {
        if entry.name() == "digests" {
            for digest in lines.table(&entry)? {
                let is_digest = |text: &&str| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
                let Some(text) = digest.value.as_str().filter(is_digest) else {
                    return digest.refuse("stands under [digests], but holds no SHA-256; move it above that line");
                };
                scenario.origin.digests.insert(digest.name(), text.to_lowercase());
            }
            continue;
        }
        let key = Scenario::key(entry.key).or_else(|nearest| entry.refuse(unknown(&entry, nearest)))?;
        if let Some(first) = scenario.origin.lines.get(key.name) {
            return entry.refuse(format!("is a duplicate of the key on line {first}; keep one"));
        }
        let rival = Scenario::alternative_to(key).filter(|other| (other.value)(&scenario).is_some());
        let rival = rival.map(|other| (other.name, scenario.origin.lines[other.name]));
        scenario.set(key, given(entry.value)).or_else(|fix| entry.refuse(format!("has a wrong value: {fix}")))?;
        if let Some((other, line)) = rival.filter(|_| (key.value)(&scenario).is_some()) {
            return entry.refuse(format!("cannot stand beside {other}, on line {line}; keep one"));
        }
        scenario.origin.lines.insert(key.name, entry.line);
    }
    // Only a run writes digests, and since release 3 it names its defaults too.
    if scenario.sites.is_some() && !scenario.origin.digests.is_empty() {
        scenario.defaults.get_or_insert(2);
    }
    Ok(scenario)
}

/// The way from a folder to a path. Two that have only the root in common are not moved together, so that stays whole.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    // A link to a file is known by its own name.
    let path = match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if !path.is_dir() => resolved(&Path::new(".").join(parent)).join(name),
        _ => resolved(path),
    };
    let folder = resolved(folder);
    let shared: Vec<Component<'_>> =
        path.components().zip(folder.components()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
    if !shared.iter().any(|part| matches!(part, Component::Normal(_))) {
        return path;
    }
    let up = folder.components().skip(shared.len()).map(|_| Component::ParentDir);
    let way: PathBuf = up.chain(path.components().skip(shared.len())).collect();
    if way.as_os_str().is_empty() { ".".into() } else { way }
}

impl Scenario {
    /// Reads a scenario file. Its paths are relative to its folder.
    ///
    /// # Errors
    /// With the line and the fix, if it has a mistake.
    pub fn read(file: impl Into<Source>) -> Result<Scenario, Error> {
        let file = file.into();
        let mut scenario =
            parse(&read_text(&file, MAX_BYTES)?).map_err(|(line, cause)| Error::at_line(&file, line, cause))?;
        let folder = file.on_disk().and_then(Path::parent).unwrap_or(Path::new(""));
        for key in KEYS {
            for source in (key.sources)(&mut scenario) {
                // A file that was written on Windows names the same folders.
                let path = PathBuf::from(source.to_string_lossy().replace('\\', "/"));
                let path =
                    if path == Path::new(".") && folder != Path::new("") { folder.into() } else { folder.join(path) };
                *source = path.into();
            }
        }
        scenario.origin.path = file.to_path_buf();
        Ok(scenario)
    }

    /// Whether an input is a scenario file, and not sites.
    pub fn is_file(input: &Source) -> bool {
        input.ending() == "toml"
    }

    pub(crate) fn is_from_file(&self) -> bool {
        self.origin.path != Path::new("")
    }

    /// The file for a folder. The digests are those of the inputs of `original`, of which these may be copies.
    pub(crate) fn text_in(&self, folder: &Path, original: &Scenario) -> String {
        let mut portable = self.clone();
        portable.defaults = self.defaults.or(self.sites.as_ref().map(|_| RELEASE));
        for key in KEYS {
            for source in (key.sources)(&mut portable) {
                *source = relative(source, folder).into();
            }
        }
        let mut table = toml::Table::from_iter([("version".into(), VERSION.into())]);
        table.extend(toml::Table::try_from(&portable).expect("its values are TOML's"));
        let digests =
            original.inputs().into_iter().filter_map(|(key, source)| Some((key.name.into(), digest(&source)?.into())));
        let digests: toml::Table = digests.collect();
        // Tables come after the keys, so that whoever adds a key at the end of the file would add it to the last.
        let digests: String = digests.iter().map(|(key, digest)| format!("digests.{key} = {digest}\n")).collect();
        format!("{HEADING}{table}\n{digests}")
    }

    /// Adds the line of the scenario's file at which a setting that an error names was given.
    pub(crate) fn placed(&self, mut error: Error) -> Error {
        let named = error.settings();
        let given = named.iter().find_map(|key| self.origin.lines.get_key_value(key.as_str()));
        if let (Error::Usage(cause) | Error::Input { cause, .. }, Some((&key, line))) = (&mut error, given) {
            *cause = format!("{cause} ({} is set in {}, line {line})", Setting::Key(key), self.origin.path.display());
        }
        error
    }
}

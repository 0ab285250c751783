//! Checks what a run has saved, by the settings that it was made with.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::settings::{made_with, price_book, run_names, scenario_of};
use super::{Verdict, check};
use crate::anytime::recorded;
use crate::certificate::{Certificate, check_subject};
use crate::error::Error;
use crate::export::saved_file;
use crate::gis::is_layer;
use crate::instance::Instance;
use crate::run::{CERTIFICATE, RECORD, SCENARIO, design_endings};
use crate::scenario::Scenario;
use crate::setting::Setting;
use crate::source::Source;
use crate::table::some_of;

/// The inputs on a design's record that only a file can give, each with its key.
const FILES: [(&str, &str); 3] = [("street_ducts", "streets"), ("existing_ducts", "ducts"), ("avoided_areas", "avoid")];

/// The verdict on one saved design. It serialises as the command's JSON.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// What it was judged against.
    #[serde(skip)]
    pub instance: Instance,
    /// The file that was judged.
    #[serde(serialize_with = "lossy")]
    pub design: PathBuf,
    /// The file that gave the settings which the caller did not, if one did.
    pub settings: Option<String>,
    /// With the bound of the folder's certificate, if it has one for this instance.
    #[serde(flatten)]
    pub verdict: Verdict,
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// Changes the settings that a design came with.
type Overrides<'a> = &'a dyn Fn(&mut Scenario) -> Result<(), Error>;

/// The `NAME`s of the files in a folder that have this ending.
fn names_in(folder: &Path, ending: &str) -> Vec<String> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let name = |file: String| Some(file.strip_suffix(ending)?.strip_suffix('.')?.to_owned());
    let mut names: Vec<String> = entries.filter_map(|entry| name(entry.file_name().into_string().ok()?)).collect();
    names.sort();
    names
}

/// The files of one run that are to be judged: those that have been edited or, if none has, the fullest.
fn designs_of(folder: &Path, name: &str) -> Vec<PathBuf> {
    let present: Vec<PathBuf> = design_endings().filter_map(|ending| saved_file(folder, name, ending)).collect();
    let record = folder.join(format!("{name}.{RECORD}"));
    let is_edited = |file: &&PathBuf| recorded(&record, file).is_some_and(|entry| entry.is_edited);
    let edited: Vec<PathBuf> = present.iter().filter(is_edited).cloned().collect();
    if edited.is_empty() { present.into_iter().take(1).collect() } else { edited }
}

/// The runs in a folder. With an input, the one that is named after it.
fn runs_in(folder: &Path, given: &Scenario) -> Result<Vec<String>, Error> {
    let mut names = [SCENARIO, RECORD].map(|ending| names_in(folder, ending)).concat();
    names.sort();
    names.dedup();
    names.retain(|name| !designs_of(folder, name).is_empty());
    let input = given
        .sites
        .as_ref()
        .and_then(|sites| if sites.is_dir() { sites.file_name() } else { sites.name().file_stem() });
    let wanted = given.name.as_deref().or(input.and_then(|name| name.to_str())).or(given.example.then_some("example"));
    match wanted {
        Some(name) if !designs_of(folder, name).is_empty() => Ok(vec![name.into()]),
        _ if names.is_empty() => Err(Error::in_file(
            folder,
            "no run has saved a design here; give the folder of a run, or an input and then a design",
        )),
        Some(name) if names.len() > 1 => Err(Error::in_file(
            folder,
            format!("no design here is named {name}; name the file of {}", some_of(names.iter())),
        )),
        _ => Ok(names),
    }
}

/// The scenario of the run that wrote a design. A renamed copy has that of the only run in its folder.
fn scenario_beside(design: &Source, has_input: bool) -> Option<PathBuf> {
    let path = |name: &str| design.with_file_name(format!("{name}.{SCENARIO}"));
    let own = run_names(design).map(path).find(|file| file.is_file());
    own.or_else(|| match &names_in(design.on_disk()?.parent()?, SCENARIO)[..] {
        [only] if !has_input => Some(path(only)),
        _ => None,
    })
}

/// With the file that it came from.
fn settings_of(
    design: &Source,
    given: &Scenario,
    overrides: Overrides<'_>,
) -> Result<(Scenario, Option<PathBuf>), Error> {
    let carried = made_with(design);
    let (mut scenario, from) = match (scenario_beside(design, given.sites.is_some() || given.example), &carried) {
        (Some(file), _) => (Scenario::read(&file)?, Some(file)),
        (None, Some((made_with, file))) => (scenario_of(made_with), Some(file.clone())),
        (None, None) => (Scenario::default(), None),
    };
    // A label has the system that a layer declared, which must not be imposed on other files.
    if !scenario.is_from_file() && given.sites.as_ref().is_some_and(is_layer) {
        scenario.crs = None;
    }
    // A folder may have been handed over without these. The design knows its prices, and a warning tells of the locks.
    if scenario.prices.as_ref().is_some_and(|book| book.on_disk().is_some_and(|path| !path.exists()))
        && let Some(prices) = carried.as_ref().and_then(|(made_with, _)| made_with.settings.get("prices"))
    {
        scenario.prices = Some(price_book(prices));
    }
    if scenario.lock.take_if(|lock| !lock.exists()).is_some() {
        scenario.lock_all = false;
    }
    if scenario.freeze.is_empty() && scenario.put.is_empty() {
        scenario.revise.take_if(|revised| !revised.exists());
    }
    overrides(&mut scenario)?;
    if scenario.sites.is_none() && !scenario.example {
        design.on_disk().map(Path::metadata).transpose().map_err(Error::io("read", design))?;
        let cause = format!("no NAME.{SCENARIO} beside it names its input; give the input too, and then the design");
        return Err(Error::in_file(design, cause));
    }
    let has =
        |key: &str| scenario.values().any(|(known, _)| known.name == key || (key, known.name) == ("streets", "ducts"));
    for (input, key) in FILES {
        if carried.as_ref().is_some_and(|(made_with, _)| made_with.inputs.contains_key(input))
            && !has(key)
            && !scenario.is_from_file()
        {
            let setting = Setting::Key(key);
            return Err(Error::in_file(
                design,
                format!("it was made with {setting}, and cannot be judged without; add {setting:#}"),
            ));
        }
    }
    Ok((scenario, from))
}

/// Judges a design's file, or every design in a run's folder, and needs nothing else.
///
/// The settings are those of `scenario` or, without one, those that each design was made with: from the scenario beside
/// it, or else from its own label or record. `overrides` changes them, and may give the input.
///
/// # Errors
/// If there is no design, its input is not known, or a file cannot be read.
pub fn check_saved(
    saved: &Source,
    scenario: Option<&Scenario>,
    overrides: Overrides<'_>,
) -> Result<Vec<Checked>, Error> {
    let mut given = scenario.cloned().unwrap_or_default();
    overrides(&mut given)?;
    let mut designs = Vec::new();
    if saved.is_dir() {
        for name in runs_in(saved, &given)? {
            let certificate = Some(saved.join(format!("{name}.{CERTIFICATE}"))).filter(|file| file.is_file());
            designs.extend(designs_of(saved, &name).into_iter().map(|file| (Source::from(file), certificate.clone())));
        }
    } else {
        designs.push((saved.clone(), None));
    }
    let mut all = Vec::new();
    for (design, certificate) in designs {
        let (scenario, from) = match scenario {
            Some(_) => (given.clone(), None),
            None => settings_of(&design, &given, overrides)?,
        };
        let instance = Instance::read(&scenario)?;
        let mut verdict = check(&instance, design.clone())?;
        // One for other settings says nothing either way.
        match certificate.map(Certificate::read).transpose()? {
            Some(Ok(certificate)) if check_subject(&instance, &certificate).is_err() => {}
            Some(certificate) => verdict = verdict.with_certificate(&instance, certificate),
            None => {}
        }
        all.push(Checked {
            instance,
            design: design.to_path_buf(),
            settings: from.map(|file| file.display().to_string()),
            verdict,
        });
    }
    Ok(all)
}

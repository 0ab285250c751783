//! Build cost on a map as a task: sites, streets, a price book and an outage limit.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::case::Case;
use super::fibre::{score_of, size_of};
use super::tree::Files;
use crate::error::Error;
use crate::fibre::front_end::{EXAMPLE_PRICES, write_city};
use crate::fibre::{Instance, Scenario};
use crate::record::Failure;
use crate::source::Source;
use crate::task_kind::{Build, Generation, Outage};

pub(super) const SITES: &str = "sites.csv";
const STREETS: &str = "streets.geojson";
const PRICES: &str = "prices.toml";
const LIMITS: &str = "limits.toml";
const DEFAULT_OUTAGE: usize = 5;

struct Town {
    instance: Instance,
    files: Files,
}

/// The instance of some files, as the contestants get them.
pub(super) fn instance(name: &OsStr, file: impl Fn(&str) -> Source) -> Result<Instance, Error> {
    // Only the limit counts, since the statement tells of no other.
    let limit = Scenario::read(file(LIMITS))?.max_outage;
    let mut scenario = Scenario::new(file(SITES));
    scenario.name = Some(name.to_string_lossy().into());
    scenario.streets = Some(file(STREETS));
    scenario.prices = Some(file(PRICES));
    scenario.max_outage =
        Some(limit.ok_or_else(|| {
            Error::in_file(&file(LIMITS), "there is no max_outage; add a line such as max_outage = 5")
        })?);
    Instance::read(&scenario)
}

/// A folder with the files under their own names, or a sites file. The plan's table gives whatever it lacks.
pub(super) fn read(path: &Path, build: &Build, plan_folder: &Path) -> Result<Box<dyn Case>, Error> {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() }.unwrap_or_default();
    let find = |own: &str, shared: &Option<PathBuf>| {
        Some(path.join(own)).filter(|file| file.is_file()).or(shared.as_ref().map(|file| plan_folder.join(file)))
    };
    let sites = if path.is_dir() { path.join(SITES) } else { path.into() };
    let streets = find(STREETS, &build.streets)
        .ok_or_else(|| Error::in_file(path, "there are no streets for it; name them under [build]"))?;
    let limit = match build.max_outage {
        Some(Outage::Word(_)) => "\"none\"".into(),
        Some(Outage::Towers(towers)) => towers.to_string(),
        None => DEFAULT_OUTAGE.to_string(),
    };
    let originals = [
        (SITES, Some(sites)),
        (STREETS, Some(streets)),
        (PRICES, find(PRICES, &build.prices)),
        (LIMITS, find(LIMITS, &None)),
    ];
    let mut files = Files::new();
    for (own, original) in &originals {
        let content = match original {
            Some(file) => fs::read(file).map_err(Error::io("read", file))?,
            None if *own == PRICES => EXAMPLE_PRICES.into(),
            None => format!("max_outage = {limit}\n").into(),
        };
        files.push((Path::new(name).join(own), content));
    }
    // The judge reads just what the contestants get.
    let copy =
        |own: &str| Source::bytes(own, files.iter().find(|file| file.0.ends_with(own)).map_or(&[][..], |file| &file.1));
    let instance = instance(name, copy).map_err(|mut error| {
        if let Error::Input { path: place, .. } = &mut error {
            let original = originals.iter().find(|(own, _)| **place == *Source::bytes(own, []));
            *place = original.and_then(|(_, file)| file.clone()).unwrap_or(path.into());
        }
        error
    })?;
    Ok(Box::new(Town { instance, files }))
}

pub(super) fn generate(
    name: &str,
    wish: &Generation,
    build: &Build,
    plan_folder: &Path,
    seed: u64,
) -> Result<Box<dyn Case>, Error> {
    let (towers, hubs) = size_of(wish)?;
    let scratch = tempfile::tempdir().map_err(Error::io("create a folder for", name.as_ref()))?;
    let folder = scratch.path().join(name);
    write_city(towers, Some(hubs), seed, &folder.join(SITES), Some(&folder.join(STREETS)))?;
    read(&folder, build, plan_folder)
}

impl Case for Town {
    fn name(&self) -> &str {
        &self.instance.name
    }

    fn files(&self) -> &[(PathBuf, Vec<u8>)] {
        &self.files
    }

    fn answer_file(&self) -> String {
        format!("{}.geojson", self.name())
    }

    fn judge(&self, answer: &str) -> Result<f64, Failure> {
        score_of(&self.instance, &self.answer_file(), answer)
    }
}

//! Build cost on a map as a task: sites, streets, a price book and an outage limit.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::case::{Case, Files, write_files};
use super::fibre::{score_of, size_of};
use crate::error::Error;
use crate::fibre::{self, Instance, MapOptions, MaxOutage, Prices};
use crate::record::Failure;
use crate::table::read_text;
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

/// The instance in a folder as the contestants get it.
pub(super) fn instance(folder: &Path) -> Result<Instance, Error> {
    #[derive(Deserialize)]
    struct Limits {
        max_outage: Outage,
    }
    let limits: Limits = toml::from_str(&read_text(&folder.join(LIMITS).into(), 1 << 10)?)
        .map_err(|error| Error::in_file(&folder.join(LIMITS), error.message()))?;
    let mut options = MapOptions::default();
    options.streets = Some(folder.join(STREETS));
    options.prices = Some(Prices::read(folder.join(PRICES))?);
    let mut instance = fibre::read_instance_with(folder.join(SITES), &options)?;
    instance.name = folder.file_name().unwrap_or_default().to_string_lossy().into();
    instance.constraints.max_outage = match limits.max_outage {
        Outage::Towers(towers) => MaxOutage::Towers(towers),
        Outage::Word(_) => MaxOutage::Unlimited,
    };
    Ok(instance)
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
    let bytes = |file: &Path| fs::read(file).map_err(Error::io("read", file));
    let limits = match build.max_outage {
        Some(Outage::Word(_)) => "\"none\"".into(),
        Some(Outage::Towers(towers)) => towers.to_string(),
        None => DEFAULT_OUTAGE.to_string(),
    };
    let scratch = tempfile::tempdir().map_err(Error::io("create a folder for", path))?;
    let prices = match find(PRICES, &build.prices) {
        Some(file) => file,
        None => Prices::write_example(scratch.path().join(PRICES)).map(|()| scratch.path().join(PRICES))?,
    };
    let limits =
        find(LIMITS, &None).map_or_else(|| Ok(format!("max_outage = {limits}\n").into_bytes()), |file| bytes(&file))?;
    let contents = [(SITES, bytes(&sites)?), (STREETS, bytes(&streets)?), (PRICES, bytes(&prices)?), (LIMITS, limits)];
    let files: Files = contents.map(|(file, content)| (Path::new(name).join(file), content)).into();
    // The judge reads just what the contestants get.
    let copy = scratch.path().join("input");
    write_files(&copy, &files)?;
    let instance = instance(&copy.join(name)).map_err(|mut error| {
        if let Error::Input { path: place, .. } = &mut error {
            let originals = [(SITES, &sites), (STREETS, &streets), (PRICES, &prices)];
            *place = originals
                .iter()
                .find(|original| place.ends_with(original.0))
                .map_or(path, |original| original.1)
                .into();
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
    fibre::write_city(
        &fibre::generate_map(towers, hubs, seed)?,
        &folder.join(SITES),
        Some((seed, &folder.join(STREETS))),
    )?;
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
        let fault = |error: &dyn ToString| Failure::new(Failure::CHECKER_FAULT, error.to_string());
        let file = tempfile::Builder::new().suffix(".geojson").tempfile().map_err(|error| fault(&error))?;
        fs::write(&file, answer).map_err(|error| fault(&error))?;
        score_of(&fibre::check_file(&self.instance, &file).map_err(|error| fault(&error))?)
    }
}

//! The scenario that a run leaves in its folder, and the copies of inputs that it names.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::anytime::{MovedAside, save_beside_others, thread_count};
use crate::error::Error;
use crate::export::{sites_text, vrplib_text};
use crate::instance::Instance;
use crate::problem::{Goal, MaxOutage};
use crate::scenario::{KEYS, Scenario, files_of};
use crate::source::Source;

/// A larger matrix from memory is written out only on request, since that would take longer than its first design.
const MAX_UNASKED_MATRIX_SITES: usize = 1000;

pub(super) struct Handover {
    pub text: String,
    copies: BTreeMap<PathBuf, Source>,
}

/// With the defaults spelt out, so that a later release runs the same problem.
fn complete(instance: &Instance) -> Result<Scenario, Error> {
    let mut scenario = instance.scenario().clone();
    scenario.name = Some(instance.name.clone());
    scenario.rules = Some(instance.rules.set);
    // A benchmark file states its own limits.
    if instance.library().is_none() {
        scenario.max_loop = Some(instance.rules.max_loop);
        scenario.max_chain = Some(instance.rules.max_chain);
    }
    if instance.has_streets() {
        scenario.objective = Some(if instance.is_build_cost() { Goal::Build } else { Goal::Cable });
    }
    if instance.is_build_cost() {
        scenario.max_outage = Some(instance.outage_limit().map_or(MaxOutage::Unlimited, MaxOutage::Towers));
    }
    scenario.seed = Some(scenario.seed.unwrap_or(0));
    scenario.threads = Some(thread_count(scenario.threads));
    if scenario.sites.is_none() && !scenario.example {
        let is_small = instance.plane().is_some() || instance.site_count() <= MAX_UNASKED_MATRIX_SITES;
        if instance.map().is_some() {
            scenario.sites = Some(Source::bytes("sites.csv", sites_text(instance)?));
        } else if is_small || scenario.copy_inputs {
            scenario.sites = Some(Source::bytes("sites.vrp", vrplib_text(instance)));
        }
    }
    Ok(scenario)
}

impl Handover {
    /// Inputs that are only in memory are always copied.
    pub fn new(instance: &Instance, folder: &Path, keeps_target: bool) -> Result<Handover, Error> {
        let mut original = Scenario { out: Some(folder.into()), ..complete(instance)? };
        original.target = original.target.filter(|_| keeps_target);
        let (mut scenario, mut copies) = (original.clone(), BTreeMap::new());
        let inputs = folder.join(format!("{}.inputs", instance.name));
        for key in KEYS.iter().filter(|key| key.name != "out") {
            for (number, source) in (1..).zip((key.sources)(&mut scenario)) {
                let files = files_of(source);
                // A pipe cannot be read again.
                let is_wanted = original.copy_inputs || source.in_memory().is_some();
                if !is_wanted || files.iter().any(|file| file.size().is_none()) {
                    continue;
                }
                let name = |file: &Source| PathBuf::from(file.name().file_name().unwrap_or(key.name.as_ref()));
                let place = |home: &Path, file: &Source| {
                    if source.is_dir() { home.join(name(source)).join(name(file)) } else { home.join(name(file)) }
                };
                let is_taken =
                    files.iter().any(|file| copies.get(&place(&inputs, file)).is_some_and(|other| other != file));
                let home = if is_taken { inputs.join(format!("{}-{number}", key.name)) } else { inputs.clone() };
                copies.extend(files.iter().map(|file| (place(&home, file), file.clone())));
                *source = home.join(name(source)).into();
            }
        }
        Ok(Handover { text: scenario.text_in(folder, &original), copies })
    }

    pub fn save_copies(&self, on_moved: &mut dyn FnMut(MovedAside)) -> Result<(), Error> {
        for (path, source) in &self.copies {
            let mut bytes = Vec::new();
            source.open().and_then(|mut file| file.read_to_end(&mut bytes)).map_err(Error::io("read", source))?;
            save_beside_others(&[(path.clone(), bytes)])?.into_iter().for_each(&mut *on_moved);
        }
        Ok(())
    }
}

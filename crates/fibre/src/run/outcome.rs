//! What a run has found, and its files on request.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::judged::Judged;
use super::outputs::{CERTIFICATE, outputs_of};
use super::routed::Routed;
use crate::assess::Assessment;
use crate::certificate::Certificate;
use crate::check::{Violation, part_with};
use crate::error::Error;
use crate::instance::Instance;
use crate::problem::{Cost, Design, Site};
use crate::provenance::provenance;
use crate::report::History;
use crate::setting::Setting;
use crate::source::Source;

/// How many places over the limit an error names.
const NAMED_PLACES: usize = 3;
/// The files that the JSON always has a key for.
const ALWAYS_LISTED: [&str; 4] = ["design", "page", "certificate", "solution"];

/// The result for one instance. It serialises as the command's JSON.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What was designed.
    pub instance: Instance,
    /// The best design: this run's, or a better one that was in the output folder. On a map it has routes.
    pub design: Design,
    /// Its cost.
    pub cost: Cost,
    /// Empty for a valid design. If none was found within the outage limit, this is the nearest, and these are its places.
    pub violations: Vec<Violation>,
    /// Its figures and its bound.
    pub assessment: Assessment,
    /// Whether the instance is beyond the full method, so that only a weak bound can be had.
    pub too_large_to_prove: bool,
    /// The evidence for the bound.
    pub certificate: Option<Certificate>,
    /// What is saved, each by its key in the JSON, such as `design`, `page` or `geojson`.
    pub files: Vec<(&'static str, PathBuf)>,
    /// Why a file that the input calls for is not among them.
    pub omissions: Vec<String>,
    pub(super) history: History,
}

pub(super) fn omission(instance: &Instance, ending: &str, what: &str) -> String {
    format!("there is no {}.{ending}, since that format cannot hold {what}", instance.name)
}

impl Outcome {
    /// Says where the design is over the outage limit, and what can be done, if it is.
    ///
    /// # Errors
    /// [`Error::NoDesign`], unless the design is valid.
    pub fn ensure_valid(&self) -> Result<(), Error> {
        if self.violations.is_empty() {
            return Ok(());
        }
        let places: Vec<&str> =
            self.violations.iter().take(NAMED_PLACES).map(|violation| &*violation.message).collect();
        let (accept, limit) = (Setting::Key("accept"), Setting::MaxOutage);
        Err(self.instance.none_found(format!(
            "in the nearest, {}. Accept a place with {accept} LONGITUDE,LATITUDE, allow another street there, or raise {limit}",
            places.join(". Also, ")
        )))
    }

    /// What each of the design's loops is called, such as `L3`. A revision and a lock keep those names.
    pub fn loop_names(&self) -> Vec<String> {
        let names = self.instance.lineage.names(&self.design);
        (0..self.design.loops.len()).map(|ring| names.of(ring, None)).collect()
    }

    /// The network as it stands once a phase of its rollout is built, with its routes. They count from 1.
    pub fn phase(&self, number: usize) -> Option<Design> {
        let phases = self.assessment.rollout.as_ref()?.get(..number)?;
        let sites: BTreeSet<&Site> = phases.iter().flat_map(|phase| phase.towers.iter().chain(&phase.hubs)).collect();
        Some(part_with(&self.instance, &self.design, |site| sites.contains(&site)))
    }

    /// Where one of the [`files`](Outcome::files) is.
    pub fn path(&self, key: &str) -> Option<&Path> {
        self.files.iter().find(|(own, _)| *own == key).map(|(_, path)| &**path)
    }

    /// What follows `NAME.` in the name of each file that shows it. The first holds the whole design.
    pub fn endings(&self) -> Vec<&'static str> {
        let certificate = self.certificate.as_ref().map(|_| CERTIFICATE);
        outputs_of(&self.instance).map(|output| output.ending).chain(certificate).collect()
    }

    /// The content of the file with one of the [`endings`](Outcome::endings), such as `html` or `geojson`.
    ///
    /// # Errors
    /// If there is no such file.
    pub fn file(&self, ending: &str) -> Result<Vec<u8>, Error> {
        let instance = &self.instance;
        if let (CERTIFICATE, Some(certificate)) = (ending, &self.certificate) {
            return Ok(certificate.to_string().into());
        }
        let Some(output) = outputs_of(instance).find(|output| output.ending == ending) else {
            return Err(Error::Usage(format!(
                "{} has no .{ending} file; it has .{}",
                instance.name,
                self.endings().join(", .")
            )));
        };
        let routed = Routed::new(instance, &Judged::new(instance, self.design.clone())?);
        let (made_with, bound) =
            (provenance(instance), self.certificate.as_ref().map(|certificate| certificate.lower_bound));
        let content = routed.content(instance, &made_with).of_run(bound, self.history.clone());
        (output.make)(&content)?.map_err(|what| Error::Usage(omission(instance, ending, what)))
    }

    /// The design as an input, for a scenario's `start` or `lock`.
    ///
    /// # Errors
    /// If it has been changed into an invalid one.
    pub fn source(&self) -> Result<Source, Error> {
        let ending = self.endings()[0];
        Ok(Source::bytes(format!("design.{ending}"), self.file(ending)?))
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serde_json::json!({ "name": self.instance.name });
        let object = json.as_object_mut().expect("it is an object");
        if let serde_json::Value::Object(figures) = serde_json::json!(self.assessment) {
            object.extend(figures);
        }
        object.insert("valid".into(), self.violations.is_empty().into());
        object.insert("violations".into(), serde_json::json!(self.violations));
        object.insert("too_large_to_prove".into(), self.too_large_to_prove.into());
        object.insert("warnings".into(), self.instance.warnings().into());
        object.extend(ALWAYS_LISTED.map(|key| (key.into(), serde_json::Value::Null)));
        object.extend(self.files.iter().map(|(key, path)| ((*key).into(), path.to_string_lossy().into())));
        json.serialize(serializer)
    }
}

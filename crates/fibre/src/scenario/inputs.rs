//! The files that a scenario names, and their digests.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::key::{Key, Stage};
use super::keys::{KEYS, Scenario};
use crate::error::Error;
use crate::setting::Setting;
use crate::source::Source;

/// What a contest folder holds, and what belongs with a Shapefile.
const IN_A_CONTEST_FOLDER: [&str; 2] = ["distances.csv", "nodes.csv"];
const WITH_A_SHAPEFILE: [&str; 4] = ["cpg", "dbf", "prj", "shx"];

/// In the order of their names.
fn files_in(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<Source> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> =
        entries.map(|entry| folder.join(entry.file_name())).filter(|file| is_wanted(file)).collect();
    files.sort();
    files.into_iter().map(Source::from).collect()
}

/// All that is read for one input: a file with any side files, or the files of a contest folder.
pub(crate) fn files_of(source: &Source) -> Vec<Source> {
    let Some(path) = source.on_disk() else { return vec![source.clone()] };
    let is_one_of = |part: Option<&std::ffi::OsStr>, known: &[&str]| {
        part.is_some_and(|part| known.iter().any(|known| part.eq_ignore_ascii_case(known)))
    };
    if path.is_dir() {
        return files_in(path, |file| is_one_of(file.file_name(), &IN_A_CONTEST_FOLDER));
    }
    let mut files = vec![source.clone()];
    match &*source.ending() {
        "shp" => files.extend(files_in(path.parent().unwrap_or(path), |file| {
            file.file_stem() == path.file_stem() && is_one_of(file.extension(), &WITH_A_SHAPEFILE)
        })),
        // While QGIS has a GeoPackage open, its newest edits are in a log beside it.
        "gpkg" => {
            files.extend(Some(Source::from(format!("{}-wal", path.display()))).filter(|log| log.size() > Some(0)))
        }
        _ => {}
    }
    files
}

/// The SHA-256 of its files, end to end. A pipe has none, since it can be read only once.
pub(super) fn digest(source: &Source) -> Option<String> {
    let mut hash = Sha256::new();
    let mut add = |file: &Source| -> io::Result<()> {
        let mut stream = file.open()?;
        while let chunk @ [_, ..] = stream.fill_buf()? {
            let length = chunk.len();
            hash.update(chunk);
            stream.consume(length);
        }
        Ok(())
    };
    for file in files_of(source) {
        file.size()?;
        add(&file).ok()?;
    }
    Some(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Scenario {
    /// The files that make the problem, each with its key.
    pub(crate) fn inputs(&self) -> Vec<(&'static Key<Scenario>, Source)> {
        let mut copy = self.clone();
        let keys = KEYS.iter().filter(|key| key.stage != Stage::Search);
        keys.filter_map(|key| Some((key, (key.sources)(&mut copy).pop()?.clone()))).collect()
    }

    /// Refuses an input that the scenario's file names, and that is not there.
    pub(crate) fn ensure_inputs_exist(&self) -> Result<(), Error> {
        for (key, source) in self.inputs() {
            if let Some(&line) = self.origin.lines.get(key.name)
                && source.on_disk().is_some_and(|path| !path.exists())
            {
                let (path, setting) = (source.display(), Setting::Key("copy_inputs"));
                let fix = format!("paths are relative to this file, and a run with {setting} leaves copies beside it");
                return Err(Error::at_line(
                    &self.origin.path,
                    line,
                    format!("{}: there is no {path}; {fix}", key.name),
                ));
            }
        }
        Ok(())
    }

    /// A warning for each input that has changed since the scenario's file was written.
    pub(crate) fn changed_inputs(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (key, source) in self.inputs().into_iter().filter(|(key, _)| self.origin.lines.contains_key(key.name)) {
            if self.origin.digests.get(key.name).is_some_and(|then| digest(&source).is_some_and(|now| now != *then)) {
                warnings.push(format!(
                    "{} has changed since {} was written",
                    source.display(),
                    self.origin.path.display()
                ));
            }
        }
        warnings
    }
}

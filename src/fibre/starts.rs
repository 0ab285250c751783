//! Earlier designs to continue from.

use std::path::{Path, PathBuf};

use super::{Design, Instance, check_file};
use crate::Error;

/// Reads designs to start from. Each must be valid for one of the instances; a folder stands for the `NAME.txt`
/// files in it.
///
/// # Errors
/// If a file cannot be read, or [`Error::InvalidStart`] if it fits no instance.
pub fn read_starts(instances: &[Instance], paths: &[PathBuf]) -> Result<Vec<Design>, Error> {
    let mut designs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            designs.push(read_start(instances, path)?);
            continue;
        }
        let files = instances.iter().map(|instance| path.join(format!("{}.txt", instance.name)));
        let files: Vec<PathBuf> = files.filter(|file| file.exists()).collect();
        if files.is_empty() {
            return Err(Error::in_file(path, "this folder holds no NAME.txt for any input; name the design's file"));
        }
        for file in files {
            designs.push(read_start(instances, &file)?);
        }
    }
    Ok(designs)
}

fn read_start(instances: &[Instance], path: &Path) -> Result<Design, Error> {
    let mut nearest_miss = (usize::MAX, String::from("there is no input"));
    for instance in instances {
        let verdict = check_file(instance, path)?;
        if let Some(design) = verdict.design {
            return Ok(design);
        }
        let fix = if verdict.fails_only_strict {
            "it is valid with --rules 2018"
        } else {
            "`ringwright check` lists every fault"
        };
        let reason = format!("it is no valid design for {} ({}); {fix}", instance.name, verdict.violations[0]);
        nearest_miss = nearest_miss.min((verdict.violations.len(), reason));
    }
    Err(Error::InvalidStart { path: path.into(), reason: nearest_miss.1 })
}

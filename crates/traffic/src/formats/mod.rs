//! Topologies, challenge instances, paths, measured traffic and results, as files.

mod attributes;
mod challenge;
mod columns;
mod gml;
mod graphml;
mod grid;
mod limits;
mod links;
mod node_link;
mod path_list;
mod result;
mod series;
mod sndlib;
mod splits;
mod tables;
mod totem;
mod xml;

use super::model::{Known, Problem, Settings, Topology, spelling};
use crate::error::Error;
use crate::source::Source;
use crate::table::{lookalikes, parse_json};
pub(crate) use challenge::{ChallengeFile, PairEntry};
pub use challenge::{challenge_text, save_challenge};
use limits::MAX_BYTES;
use links::TopologyBuilder;
use path_list::read_paths;
pub use result::ResultFile;
pub(crate) use result::{Earlier, fault_text};
use splits::read_splits;

/// Reads a challenge instance, which ignores `settings`, or a topology: node-link JSON, GraphML, GML, SNDlib's
/// formats, Repetita's, or a table of links.
///
/// # Errors
/// If a file is unusable, with the place at fault, or as for [`Problem::new`].
pub fn read_problem(source: impl Into<Source>, settings: &Settings) -> Result<Problem, Error> {
    let path = &source.into();
    let mut warnings = Vec::new();
    let mut problem = read(path, settings, &mut warnings)?;
    problem.warnings.splice(..0, warnings);
    problem.sources.push(path.clone());
    Ok(problem)
}

fn read(path: &Source, settings: &Settings, warnings: &mut Vec<String>) -> Result<Problem, Error> {
    /// Only challenge instances list pairs.
    #[derive(serde::Deserialize)]
    struct Kind {
        pairs: Option<serde::de::IgnoredAny>,
    }
    let text = settings.decoding().read(path, MAX_BYTES)?;
    let name = path.name().file_stem().unwrap_or_default().to_string_lossy();
    let mut builder = TopologyBuilder::new(&name, settings, warnings);
    match text.trim_start().chars().next() {
        Some('{') if parse_json::<Kind>(path, &text)?.pairs.is_some() => {
            return parse_json::<ChallengeFile>(path, &text)?
                .build(builder.topology)
                .map_err(|cause| Error::in_file(path, cause));
        }
        Some('{') => node_link::read(path, &text, &mut builder)?,
        Some('<') => {
            let document = xml::read(path, &text)?;
            match document.all("network").next() {
                Some(root) => sndlib::read_xml(path, &text, root)?.add_to(path, &mut builder)?,
                None => graphml::read(path, &text, &document, &mut builder)?,
            }
        }
        _ if sndlib::is_native(&text) => sndlib::read_native(path, &text)?.add_to(path, &mut builder)?,
        _ if gml::is_gml(&text) => gml::read(path, &text, &mut builder)?,
        _ => tables::read_links(path, &text, &mut builder)?,
    }
    Problem::new(builder.finish()?, settings)
}

impl Problem {
    /// What is doubtful in the input, such as text that did not decode, or nodes whose names look the same.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The problem on a whole topology, with continuous demands between all pairs that have a path.
    ///
    /// # Errors
    /// If a setting is out of range, a file that the settings name is unusable, or no pair has a path.
    pub fn new(topology: Topology, settings: &Settings) -> Result<Problem, Error> {
        let files = series::files(settings)?;
        settings.validate(!files.is_empty()).map_err(Error::Usage)?;
        let names: Vec<String> = topology.nodes.iter().map(|node| spelling(&node.id)).collect();
        let mut warnings = Vec::from_iter(lookalikes(names.iter().map(String::as_str)));
        let known = Known {
            paths: settings.paths_file.as_ref().map(|path| read_paths(path, &topology, settings.paths)).transpose()?,

            series: series::read(&files, &topology, settings, &mut warnings)?,
            splits: settings.splits_file.as_ref().map(|path| read_splits(path, &topology)).transpose()?,
        };
        let mut problem = Problem::from_data(topology, settings, known)?;
        problem.warnings = warnings;
        problem.sources.extend(settings.paths_file.iter().chain(&settings.splits_file).cloned().chain(files));
        Ok(problem)
    }
}

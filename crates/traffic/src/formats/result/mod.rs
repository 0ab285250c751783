//! Result files: the demands, the claims about them, and the settings under which those hold.

mod claims;
mod content;
mod write;

use serde::Deserialize;
use serde_json::Value;

use super::limits::MAX_LIST_BYTES;
use crate::error::Error;
use crate::model::{Problem, Settings};
use crate::outcome::SweepPoint;
use crate::replay::{Found, Replay, replay};
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{parse_json, read_text};
use content::{Content, Recorded};
pub(crate) use write::fault_text;
use write::{VERSION, seal};

const RIVAL_PROGRAM: Setting = Setting::Key("against_command");

/// A result as it was read, whoever made it.
#[derive(Clone, Debug)]
pub struct ResultFile(Result<Content, String>);

/// What a result found besides its traffic.
#[derive(Default)]
pub(crate) struct Earlier {
    /// Its bound, if that is sealed for this very problem.
    pub bound: Option<f64>,
    /// Whether it has a bound that is not.
    pub has_unchecked_bound: bool,
    pub sweep: Vec<SweepPoint>,
    pub variants: Vec<SweepPoint>,
}

impl ResultFile {
    /// Reads a result. A fault inside well-formed JSON is left for [`ResultFile::replay`] to report.
    ///
    /// # Errors
    /// If the file cannot be read, is not JSON, or comes from a later release.
    pub fn read(source: impl Into<Source>) -> Result<ResultFile, Error> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let path = &source.into();
        let text = &read_text(path, MAX_LIST_BYTES)?;
        parse_json::<serde::de::IgnoredAny>(path, text)?;
        match serde_json::from_str(text) {
            Ok(Head { version }) if version > VERSION => {
                Err(Error::in_file(path, format!("this result has version {version}; upgrade Ringwright to read it")))
            }
            _ => Ok(ResultFile(parse_json(path, text).map_err(|error| error.to_string()))),
        }
    }

    /// The settings that the file records, if it does.
    pub fn settings(&self) -> Option<&Settings> {
        self.0.as_ref().ok()?.settings.as_ref()
    }

    /// The gap that the file claims.
    pub fn claimed_gap(&self) -> Option<f64> {
        self.0.as_ref().ok().map(|content| content.gap)
    }

    /// The heuristic, in the file's words, if it is not built in.
    pub fn own_heuristic(&self) -> Option<&str> {
        let content = self.0.as_ref().ok().filter(|content| content.own_heuristic)?;
        Some(content.rest.get("heuristic").and_then(Value::as_str).unwrap_or("a user's heuristic"))
    }

    /// The same for a second heuristic that the gap is measured against.
    pub fn own_rival(&self) -> Option<&str> {
        self.0.as_ref().ok().filter(|content| content.own_against)?.rest.get("against")?.as_str()
    }

    /// Makes [`ResultFile::replay`] refuse listed paths that are not the problem's shortest, even if the file says that
    /// they are the user's own.
    pub fn insist_on_shortest_paths(&mut self) {
        self.0.iter_mut().for_each(|content| content.own_paths = false);
    }

    /// Judges the traffic and every claim about it. Where the file was made with paths, splits or a heuristic of the
    /// user's that `problem` lacks, its own record of them stands in, and [`Replay::unchecked`] says so. No command that
    /// a file names is ever run.
    ///
    /// # Errors
    /// Only if the LP solver fails.
    pub fn replay(&self, problem: &Problem) -> Result<Replay, Error> {
        let content = match &self.0 {
            Ok(content) => content,
            Err(fault) => return Ok(Replay::invalid(vec![fault.clone()])),
        };
        let (judged, unchecked) = match self.completed(content, problem) {
            Ok(completed) => completed,
            Err(violations) => return Ok(Replay::invalid(violations)),
        };
        let mut verdict = match judge(content, &judged)? {
            found if found.replay.is_valid() => claims::check(content, problem, &judged, found)?,
            found => found.replay,
        };
        verdict.unchecked.splice(..0, unchecked);
        Ok(verdict)
    }

    /// The gap of the file's traffic, whatever else it claims; or else the first rule that it breaks.
    ///
    /// # Errors
    /// Only if the LP solver fails.
    pub fn replayed_gap(&self, problem: &Problem) -> Result<Result<f64, String>, Error> {
        Ok(self.found(problem)?.map(|found| found.replay.gap))
    }

    /// The gap of the file's traffic, whatever it claims; or else why it has none. Nothing of the file's own stands in.
    pub(crate) fn gap_today(&self, problem: &Problem) -> Result<Result<f64, String>, Error> {
        let content = self.0.as_ref().map_err(|fault| Error::Usage(format!("this is no result ({fault})")))?;
        for (is_missing, what, setting) in [
            (content.own_heuristic && problem.custom.is_none(), "a heuristic", Setting::Program),
            (content.own_against && !problem.has_rival(), "a second heuristic", RIVAL_PROGRAM),
            (content.own_paths && !problem.has_own_paths, "paths", Setting::PathsFile),
            (content.own_splits && problem.own_splits.is_none(), "groups", Setting::SplitsFile),
        ] {
            if is_missing {
                return Err(Error::Usage(format!("this case was made with {what} of your own; give {setting:#}")));
            }
        }
        let (cut, demands) = match (content.cut(problem), content.demands(problem)) {
            (Ok(cut), Ok(demands)) => (cut, demands),
            (Err(fault), _) => return Ok(Err(fault)),
            (_, Err(mut faults)) => return Ok(Err(faults.remove(0))),
        };
        let replay = replay(&cut, &demands)?;
        Ok(replay.violations.into_iter().next().map_or(Ok(replay.gap), Err))
    }

    /// The problem with the file's failures, and with what only the file knows; and a notice for each of the latter.
    fn completed(&self, content: &Content, problem: &Problem) -> Result<(Problem, Vec<String>), Vec<String>> {
        content.demands(problem)?;
        let listed = content.cut(problem).and_then(|cut| content.with_listed_paths(&cut));
        let (mut judged, has_trusted_paths) = listed.map_err(|fault| vec![fault])?;
        let mut unchecked = Vec::new();
        let mut trust = |key: &str, what: &str, setting: Setting| {
            unchecked.push(format!("{key}: {what}; give {setting:#} to check that"));
        };
        if has_trusted_paths {
            trust("paths", "the file's own paths were used, which are not the shortest", Setting::PathsFile);
        }
        if content.own_splits && problem.own_splits.is_none() && problem.splits() > 0 && !problem.is_challenge() {
            judged.own_splits = Some(content.splits(problem).map_err(|fault| vec![fault])?);
            trust("groups", "the file's own groups were used", Setting::SplitsFile);
        }
        if let Some(name) = self.own_heuristic().filter(|_| problem.custom.is_none()) {
            let routing = content.routing(problem, |entry| &entry.heuristic_flows).unwrap_or_default();
            judged = judged.with_heuristic(Recorded { name: name.into(), routing });
            trust("heuristic_flows", "the file's own routing was taken as the heuristic's", Setting::Program);
        }
        if content.own_against && !problem.has_rival() {
            let name = content.rest.get("against").and_then(Value::as_str).unwrap_or("a user's heuristic").into();
            let routing = content.routing(problem, |entry| &entry.optimal_flows).unwrap_or_default();
            judged = judged.against_heuristic(Recorded { name, routing });
            trust("optimal_flows", "the file's own routing was taken as the second heuristic's", RIVAL_PROGRAM);
        }
        if content.settings.as_ref().is_some_and(|settings| settings.within.is_some()) && problem.series.is_empty() {
            trust("within", "the demands were taken to be near the measured traffic", Setting::Measured);
        }
        Ok((judged, unchecked))
    }

    /// The traffic, if it has the claimed gap on the problem's own paths; or else why not.
    pub(crate) fn found(&self, problem: &Problem) -> Result<Result<Found, String>, Error> {
        let read = self.0.as_ref().map_err(String::clone).and_then(|content| Ok((content, content.cut(problem)?)));
        let found = match read {
            Ok((content, cut)) => judge(content, &cut)?,
            Err(fault) => return Ok(Err(fault)),
        };
        Ok(found.replay.violations.first().cloned().map_or(Ok(found), Err))
    }

    pub(crate) fn earlier(&self, problem: &Problem) -> Earlier {
        let (Ok(Content { rest, .. }), fingerprint) = (&self.0, problem.fingerprint()) else {
            return Earlier::default();
        };
        let claimed = rest.get("upper_bound").and_then(Value::as_f64);
        let bound = claimed.filter(|&bound| rest.get("seal").is_some_and(|given| *given == seal(&fingerprint, bound)));
        // A result of release 1 does not name its problem.
        let is_same = rest.get("problem").is_none_or(|given| *given == fingerprint);
        let points = |key: &str| {
            rest.get(key).filter(|_| is_same).and_then(|points| Vec::deserialize(points).ok()).unwrap_or_default()
        };
        Earlier { bound, has_unchecked_bound: claimed != bound, sweep: points("sweep"), variants: points("variants") }
    }
}

/// Replays the traffic, and checks the claimed gap.
fn judge(content: &Content, problem: &Problem) -> Result<Found, Error> {
    let (demands, mut replay) = match content.demands(problem) {
        Ok(demands) => (demands.clone(), replay(problem, &demands)?),
        Err(violations) => (Default::default(), Replay::invalid(violations)),
    };
    if replay.is_valid() && (replay.gap - content.gap).abs() > problem.tolerance() {
        replay.violations.push(format!("the claimed gap is {}, but the replayed gap is {}", content.gap, replay.gap));
    }
    Ok(Found { demands, replay })
}

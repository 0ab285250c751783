//! Links from the page to each trial's transcript.

use std::path::Path;

use super::findings::Report;
use super::sheets::failure_in_words;
use crate::anytime::resolved;
use crate::record::TrialRecord;

/// More links than this make the page slow to open.
const MAX_LINKS: usize = 5000;

/// The links of one cell.
pub(super) struct Transcripts {
    pub name: String,
    pub links: Vec<Link>,
}

pub(super) struct Link {
    pub address: String,
    pub label: String,
    pub has_failed: bool,
}

/// It is relative, so that it holds when the report is published with its sources.
fn address(folder: &Path, file: &Path) -> String {
    let shared = folder.iter().zip(file).take_while(|(a, b)| a == b).count();
    let mut address = String::from(".") + &"/..".repeat(folder.iter().count() - shared);
    for part in file.iter().skip(shared) {
        address.push('/');
        for &byte in part.as_encoded_bytes() {
            if byte.is_ascii_alphanumeric() || b"-._".contains(&byte) {
                address.push(byte.into());
            } else {
                address += &format!("%{byte:02X}");
            }
        }
    }
    address
}

fn link(folder: &Path, trial: &TrialRecord) -> Option<Link> {
    let address = address(folder, &resolved(trial.transcript.as_deref()?));
    let failure = trial.instances.iter().find_map(|instance| instance.failure.as_ref());
    let outcome = match (&trial.fault, failure) {
        (Some(_), _) => " (not counted)".into(),
        (None, Some(failure)) => format!(" ({})", failure_in_words(&failure.kind)),
        (None, None) => String::new(),
    };
    let name = if trial.id.task.is_empty() { "trial" } else { &trial.id.task };
    Some(Link { address, label: format!("{name} {}{outcome}", trial.id.trial), has_failed: trial.score.is_none() })
}

/// `folder` is the page's.
pub(super) fn transcripts(report: &Report, folder: &Path) -> Vec<Transcripts> {
    let (folder, mut room, mut all) = (resolved(folder), MAX_LINKS, Vec::new());
    for cell in &report.cells {
        let links: Vec<Link> =
            report.trials_of(cell).iter().filter_map(|trial| link(&folder, trial)).take(room).collect();
        room -= links.len();
        if !links.is_empty() {
            all.push(Transcripts { name: report.name_of(cell), links });
        }
    }
    all
}

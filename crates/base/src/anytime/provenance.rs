//! What a result was made from.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// The settings in readable form, and a digest of each input. It holds no path and no time, so runs repeat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub settings: BTreeMap<String, Value>,
    pub inputs: BTreeMap<String, String>,
    /// The settings that only say how an input is read. They matter only if its digest differs, which they then explain.
    #[serde(skip)]
    pub reading_keys: Vec<&'static str>,
}

impl Provenance {
    /// How `self` differs from `now`, in words, if it does.
    pub fn difference(&self, now: &Provenance) -> Option<String> {
        let parts = [("settings", self.other_settings(now)), ("inputs", differing(&self.inputs, &now.inputs))];
        let parts = parts.iter().filter(|(_, keys)| !keys.is_empty());
        let parts: Vec<String> =
            parts.map(|(kind, keys)| format!("other {kind} ({})", keys.join(", ").replace('_', " "))).collect();
        (!parts.is_empty()).then(|| parts.join(" and "))
    }

    /// The keys of the settings that make a difference.
    pub fn other_settings<'k>(&'k self, now: &'k Provenance) -> Vec<&'k str> {
        let mut keys = differing(&self.settings, &now.settings);
        if self.inputs == now.inputs {
            keys.retain(|key| !self.reading_keys.contains(key) && !now.reading_keys.contains(key));
        }
        keys
    }
}

fn differing<'k, T: PartialEq>(a: &'k BTreeMap<String, T>, b: &'k BTreeMap<String, T>) -> Vec<&'k str> {
    let keys: BTreeSet<&String> = a.keys().chain(b.keys()).filter(|&key| a.get(key) != b.get(key)).collect();
    keys.into_iter().map(String::as_str).collect()
}

/// The SHA-256 of some pieces, end to end, in hexadecimal.
pub fn sha256(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let hash = pieces.into_iter().fold(Sha256::new(), |hash, piece| hash.chain_update(piece));
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

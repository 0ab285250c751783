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
}

impl Provenance {
    /// How `self` differs from `now`, in words, if it does.
    pub fn difference(&self, now: &Provenance) -> Option<String> {
        let parts =
            [("settings", differing(&self.settings, &now.settings)), ("inputs", differing(&self.inputs, &now.inputs))];
        let parts = parts.iter().filter(|(_, keys)| !keys.is_empty());
        let parts: Vec<String> = parts.map(|(kind, keys)| format!("other {kind} ({keys})")).collect();
        (!parts.is_empty()).then(|| parts.join(" and "))
    }
}

fn differing<T: PartialEq>(a: &BTreeMap<String, T>, b: &BTreeMap<String, T>) -> String {
    let keys: BTreeSet<&String> = a.keys().chain(b.keys()).filter(|&key| a.get(key) != b.get(key)).collect();
    keys.into_iter().map(|key| key.replace('_', " ")).collect::<Vec<_>>().join(", ")
}

/// The SHA-256 of some pieces, end to end, in hexadecimal.
pub fn sha256(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let hash = pieces.into_iter().fold(Sha256::new(), |hash, piece| hash.chain_update(piece));
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

//! The keys and sections of TSPLIB, VRPLIB, LKH-3 and PyVRP. To pass over one that matters would solve another problem.

use crate::setting::Setting;
use crate::table::{decimal, quoted};

const READ: [&str; 14] = [
    "TYPE",
    "DIMENSION",
    "CAPACITY",
    "VEHICLES",
    "SCALE",
    "EDGE_WEIGHT_TYPE",
    "EDGE_WEIGHT_FORMAT",
    "NODE_COORD_SECTION",
    "DISPLAY_DATA_SECTION",
    "EDGE_WEIGHT_SECTION",
    "DEMAND_SECTION",
    "DEPOT_SECTION",
    // The same as VEHICLES, if it is 1.
    "SALESMEN",
    "EOF",
];

/// These describe the file, or matter only beside something that is refused: a service time needs a limit on time.
const WITHOUT_EFFECT: [&str; 7] = [
    "NODE_COORD_TYPE",
    "DISPLAY_DATA_TYPE",
    "EDGE_DATA_FORMAT",
    "EDGE_WEIGHT_UNIT_OF_MEASUREMENT",
    "GRID_SIZE",
    "SERVICE_TIME",
    "LOWER_BOUND",
];

/// A key that starts with one of these is a remark.
const REMARKS: [&str; 12] =
    ["NAME", "COMMENT", "AUTHOR", "SOURCE", "DATE", "CREATED", "VERSION", "SEED", "BEST", "BKS", "OPTIMAL", "OPTIMUM"];

/// Keys that are refused unless they have the value that changes nothing.
const NEUTRAL: [(&str, f64, &str); 4] = [
    ("VEHICLES_FIXED_COST", 0.0, "a loop costs only its distances"),
    ("VEHICLES_UNIT_DISTANCE_COST", 1.0, "a loop costs only its distances"),
    ("DEMAND_DIMENSION", 1.0, "a site has one demand"),
    ("SALESMEN", 1.0, "it fixes the number of routes, and only an upper limit can be set, as VEHICLES"),
];

/// Whether the reader takes the key's value.
pub(super) fn is_read(key: &str) -> bool {
    READ.contains(&key)
}

/// Refuses a key that changes the problem, or may. An unknown one that holds only words gets a warning.
pub(super) fn examine(key: &str, value: &str, is_assigned: bool) -> Result<Option<String>, String> {
    let word = value.split_whitespace().next().unwrap_or("");
    let refuse = |why: &str| Err(format!("{} is not supported: {why}", quoted(key)));
    if let Some((_, neutral, why)) = NEUTRAL.iter().find(|(name, ..)| *name == key) {
        return if decimal(word) == Some(*neutral) { Ok(None) } else { refuse(&format!("{why}; remove it")) };
    }
    let is_setting = decimal(word).is_some()
        || word.starts_with(['[', '('])
        || ["yes", "no", "true", "false"].contains(&&*word.to_lowercase());
    match key {
        _ if is_read(key) || WITHOUT_EFFECT.contains(&key) => Ok(None),
        "DISTANCE" | "VEHICLES_MAX_DISTANCE" => {
            refuse(&format!("to limit the length of a loop, remove it and set {}", Setting::MaxLoopLength))
        }
        _ if key.ends_with("_SECTION") || key.starts_with("VEHICLES_") || key == "RISK_THRESHOLD" => {
            refuse("only plain tours and routing with one capacity are; remove it to solve that problem")
        }
        _ if REMARKS.iter().any(|remark| key.starts_with(remark)) => Ok(None),
        _ if is_setting && (is_assigned || key.contains('_')) => {
            refuse("it is unknown and may change the problem; remove it, or put 'COMMENT :' before it")
        }
        _ => Ok(Some(format!("{} is no known key, and is taken for a remark", quoted(key)))),
    }
}

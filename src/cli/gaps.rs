//! How both kinds of attack print their gaps.

use ringwright_base::gate::Case;
use serde_json::json;

use super::output::counted;
use super::report::Report;
use super::settings::{json_with_flags, with_flags};

/// To seven significant digits; the JSON has the rest.
pub fn rounded(amount: f64) -> f64 {
    format!("{amount:.6e}").parse().unwrap_or(amount)
}

pub fn gate_report(cases: &[Case]) -> Report {
    let mut text = String::new();
    for case in cases {
        let (saved, most) = (rounded(case.saved_gap), rounded(case.max_gap));
        let finding = match case.gap {
            Some(gap) => format!("gap {}, saved as {saved}, at most {most} allowed", rounded(gap)),
            None => with_flags(case.fault.clone().unwrap_or_default()),
        };
        text += &format!("{}  {}: {finding}\n", if case.passed { "pass" } else { "FAIL" }, case.file);
    }
    let passed = cases.iter().filter(|case| case.passed).count();
    text += &format!("{passed} of {} passed\n", counted(cases.len(), "case"));
    let passed = passed == cases.len();
    Report { text, json: json_with_flags(json!({ "passed": passed, "cases": cases })), passed }
}

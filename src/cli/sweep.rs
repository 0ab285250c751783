//! `ringwright design --sweep`

use std::fmt::Write;

use crate::Error;
use crate::fibre::{self, Instance, MaxOutage, Options, SweepPoint};
use serde_json::json;

use super::outcome::{details, summary};
use super::progress::Display;
use super::report::Report;
use super::settings::with_flags;

pub fn run(instance: &Instance, limits: &[MaxOutage], options: &Options) -> Result<Report, Error> {
    let towers = |limit: &MaxOutage| if let MaxOutage::Towers(towers) = limit { Some(*towers) } else { None };
    let limits: Vec<Option<usize>> = limits.iter().map(towers).collect();
    let mut display = Display::new(&options.budget);
    let points = fibre::sweep(instance, &limits, options, |event| display.show_fibre(event))?;

    let own = points.iter().find(|point| point.limit == instance.outage_limit());
    let own = own.and_then(|point| point.outcome.as_ref().ok());
    let mut text = own.map(|outcome| summary(instance, outcome)).unwrap_or_default();
    let _ = writeln!(text, "{:>12} {:>14} {:>20}", "outage limit", "cost", "worst avoidable cut");
    for point in &points {
        let (limit, cut) = (point.limit_name(), point.worst_avoidable_cut().unwrap_or(0));
        let _ = match &point.outcome {
            Ok(outcome) => writeln!(text, "{limit:>12} {:>14} {cut:>20}", outcome.cost),
            Err(reason) => writeln!(text, "{limit:>12}   no design: {}", with_flags(reason)),
        };
    }
    text.extend(own.map(|outcome| format!("total {}\n", outcome.cost)));
    let row = |point: &SweepPoint| {
        let outcome = point.outcome.as_ref().ok();
        json!({
            "max_outage": point.limit,
            "cost": outcome.map(|outcome| outcome.cost),
            "worst_avoidable_cut": point.worst_avoidable_cut(),
            "page": outcome.and_then(|outcome| outcome.page_path.as_ref()).map(|path| path.to_string_lossy()),
            "no_design": point.outcome.as_ref().err().map(with_flags),
        })
    };
    let json = json!({
        "total": own.map(|outcome| outcome.cost),
        "instances": own.iter().map(|outcome| details(instance, outcome)).collect::<Vec<_>>(),
        "sweep": points.iter().map(row).collect::<Vec<_>>(),
    });
    Ok(Report { text, json, passed: own.is_some() })
}

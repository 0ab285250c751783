//! `ringwright check`

use std::path::PathBuf;

use serde_json::json;

use super::outcome::{choices, in_own_unit, quantities, standing};
use super::output::remark;
use super::report::Report;
use super::scenario_flags::{ScenarioFlags, Takes, folder_of, warn_of};
use super::settings::{json_with_flags, with_flags};
use crate::fibre::front_end::{Key, Stage};
use crate::fibre::{self, Certificate, Checked, Scenario};
use crate::{Error, Source};

/// Judge and score a design, whoever made it
#[derive(clap::Args)]
#[command(override_usage = "ringwright check [OPTIONS] [INPUT] <DESIGN>")]
#[command(after_help = "A setting that is not given comes from the design, unless INPUT is a scenario.\n\n\
    Examples:\n  ringwright check ringwright-out\n  ringwright check ringwright-out/town.gpkg --max-outage 0\n  \
    ringwright check paris ringwright-out/paris.txt")]
pub struct Args {
    /// A scenario (.toml), a sites file, a contest folder, a VRPLIB or TSPLIB file, or a Steiner graph [default: the design's own]
    #[arg(value_name = "INPUT", required = true)]
    first: PathBuf,
    /// A run's folder, NAME.geojson, NAME.gpkg, NAME.txt in the contest's format, a VRPLIB .sol or a TSPLIB .tour
    #[arg(value_name = "DESIGN", conflicts_with = "example")]
    second: Option<PathBuf>,
    /// Also derive the lower bound that this certificate proves, in exact arithmetic [default: the one in a run's folder]
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    #[command(flatten)]
    flags: ScenarioFlags<Args>,
}

impl Takes for Args {
    fn takes(key: &Key<Scenario>) -> bool {
        key.stage != Stage::Search
    }
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let (first, second) = (Source::from(&args.first), args.second.as_ref().map(Source::from));
    let scenario = Scenario::is_file(&first).then(|| Scenario::read(&first)).transpose()?;
    let (input, saved) = match (&scenario, second) {
        (Some(scenario), second) => (None, second.unwrap_or_else(|| folder_of(scenario))),
        (None, Some(design)) => (Some(&*first), design),
        (None, None) => (None, first.clone()),
    };
    let mut all = fibre::check_saved(&saved, scenario.as_ref(), &|scenario| args.flags.lay_over(scenario, input))?;
    let mut text = String::new();
    for checked in &mut all {
        if let Some(path) = &args.certificate {
            checked.verdict = checked.verdict.clone().with_certificate(&checked.instance, Certificate::read(path)?);
        }
        warn_of(&checked.instance);
        for warning in &checked.verdict.warnings[checked.instance.warnings().len()..] {
            remark(&format!("warning: {warning}"));
        }
        if input.is_none() && !args.flags.example || saved.is_dir() {
            let settings = checked.settings.as_ref().map(|file| format!(", by the settings of {file}"));
            text += &format!("{}{}\n", checked.design.display(), settings.unwrap_or_default());
        }
        text += &with_flags(lines(checked, args.certificate.as_ref()).join("\n") + "\n");
    }
    let valid = all.iter().all(|checked| checked.verdict.valid);
    let json = if let [only] = &all[..] { json!(only) } else { json!({ "valid": valid, "designs": all }) };
    let passed = valid && all.iter().all(|checked| checked.verdict.certificate_refusal.is_none());
    Ok(Report { text, json: json_with_flags(json), passed })
}

fn lines(Checked { instance, verdict, .. }: &Checked, certificate: Option<&PathBuf>) -> Vec<String> {
    let assessment = &verdict.assessment;
    let mut lines: Vec<String> = verdict.violations.iter().map(ToString::to_string).collect();
    lines.push(format!("{} {}", if verdict.valid { "valid" } else { "invalid" }, instance.terms()));
    if verdict.fails_only_strict && instance.names_rule_set() {
        lines.push("only the strict rules are broken: the design is valid with --rules 2018".into());
    }
    if let Some(cost) = assessment.cost {
        lines.push(format!("cost {cost}{}", if verdict.valid { "" } else { " as written" }));
    }
    lines.extend(in_own_unit(assessment));
    lines.extend(choices(instance, assessment).lines().map(|line| line.trim().into()));
    if verdict.given_routes > 0 {
        let count = verdict.given_routes;
        lines.push(format!("the cables that have no line ({count}) were given routes, and the figures are for those"));
    }
    if let Some(drawn) = &assessment.quantities {
        lines.extend(drawn.routed_cost.map(|cost| format!("as drawn, the cables cost {cost:.0}")));
        lines.push(quantities(drawn).trim_end().into());
    }
    if let Some(refusal) = &verdict.certificate_refusal {
        lines.push(format!(
            "{}: {refusal}",
            certificate.map_or("the certificate".into(), |path| path.to_string_lossy())
        ));
    } else if let Some(bound) = assessment.bound_for_other_designs {
        let hubs = |ring: &fibre::Loop| ring.towers.iter().any(|&site| instance.is_hub(site));
        let passes_hubs = verdict.design.iter().flat_map(|design| &design.loops).any(hubs);
        let scope = if passes_hubs { "one-hub loops" } else { "the standard drops" };
        lines.push(format!("the bound of {bound} is for {scope}, so it says nothing about this design"));
    } else if let Some(standing) = standing(assessment) {
        lines.push(standing);
    }
    lines
}

//! `ringwright check`

use std::path::PathBuf;

use crate::Error;
use crate::fibre::{self, Certificate};
use serde_json::json;

use super::input::InputFlags;
use super::outcome::{in_own_unit, is_for_one_hub_loops, quantities, standing};
use super::output::remark;
use super::report::Report;
use super::settings::with_flags;

/// Judge and score a design, whoever made it
#[derive(clap::Args)]
#[command(
    override_usage = "ringwright check [OPTIONS] <INPUT> <DESIGN>\n       ringwright check [OPTIONS] --example <DESIGN>"
)]
#[command(after_help = "Examples:\n  ringwright check paris ringwright-out/paris.txt\n  \
    ringwright check --example ringwright-out/example.txt")]
pub struct Args {
    /// A sites file, a contest folder, a VRPLIB or TSPLIB file, or a Steiner graph (.gr, .stp)
    input: PathBuf,
    /// A design: NAME.txt in the contest's format, a VRPLIB .sol, a TSPLIB .tour, NAME.geojson or NAME.gpkg
    #[arg(required_unless_present = "example", conflicts_with = "example")]
    design: Option<PathBuf>,
    /// Judge a design of the built-in example city, which takes the place of INPUT
    #[arg(long)]
    example: bool,
    /// Also derive the lower bound that this certificate proves, in exact arithmetic
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    #[command(flatten)]
    problem: InputFlags,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let (instance, design) = match &args.design {
        Some(design) => (args.problem.read(&args.input)?, design),
        None => (args.problem.apply(fibre::example())?, &args.input),
    };
    let mut verdict = fibre::check_file(&instance, design)?;
    let otherwise = fibre::made_otherwise(&instance, design);
    let otherwise = otherwise.map(|difference| format!("{} was made with {difference}", design.display()));
    let doubts = verdict.warnings.iter().map(|warning| format!("{}: {warning}", design.display()));
    let warnings: Vec<String> = otherwise.into_iter().chain(doubts).collect();
    warnings.iter().for_each(|warning| remark(&format!("warning: {warning}")));
    verdict.violations.iter_mut().for_each(|violation| violation.message = with_flags(&violation.message));
    let mut lines: Vec<String> = verdict.violations.iter().map(ToString::to_string).collect();
    let counted = if instance.has_demands() { ", each tower counting as its demand" } else { "" };
    lines.push(format!(
        "{} under the {}{counted}",
        if verdict.is_valid() { "valid" } else { "invalid" },
        instance.rules
    ));
    if verdict.fails_only_strict {
        lines.push("only the strict rules are broken: the design is valid with --rules 2018".into());
    }
    lines
        .extend(verdict.cost.map(|cost| format!("cost {cost}{}", if verdict.is_valid() { "" } else { " as written" })));
    lines.extend(verdict.cost.and_then(|cost| in_own_unit(&instance, cost)));
    let drawn = verdict.quantities(&instance);
    if verdict.given_routes > 0 {
        let count = verdict.given_routes;
        lines.push(format!("the cables that have no line ({count}) were given routes, and the figures are for those"));
    }
    if let Some(drawn) = &drawn {
        lines.extend(drawn.bill.is_none().then(|| format!("as drawn, the cables cost {:.0}", drawn.routed_cost)));
        lines.push(quantities(drawn).trim_end().into());
    }
    let mut json = json!({
        "quantities": drawn,
        "routes_given": verdict.given_routes > 0,
        "valid": verdict.is_valid(),
        "cost": verdict.cost,
        "scale": instance.scale(),
        "unscaled_cost": verdict.cost.and_then(|cost| instance.unscaled(cost)),
        "violations": verdict.violations,
        "fails_only_strict": verdict.fails_only_strict,
        "warnings": instance.warnings.iter().chain(&warnings).map(with_flags).collect::<Vec<_>>(),
        "rules": instance.rules,
    });
    let mut passed = verdict.is_valid();
    if let Some(path) = &args.certificate {
        let proven = Certificate::read(path)?.and_then(|certificate| fibre::check_certificate(&instance, &certificate));
        let passes_hubs = verdict.design.as_ref().is_some_and(|design| !design.has_one_hub_loops(&instance));
        let is_covered =
            verdict.design.is_none_or(|design| fibre::bound_covers(&instance, &design, verdict.routes.as_ref()));
        let bound = proven.as_ref().ok().copied().filter(|_| is_covered);
        let cost = verdict.cost.filter(|_| passed);
        lines.push(match &proven {
            Ok(bound) if passes_hubs => {
                format!("the bound of {bound} is for one-hub loops, so it says nothing about this design")
            }
            Ok(bound) if !is_covered => {
                format!("the bound of {bound} is for the standard drops, so it says nothing about this design")
            }
            Ok(bound) => format!("lower bound {}", standing(&instance, *bound, cost)),
            Err(refusal) => format!("{}: {refusal}", path.display()),
        });
        json["lower_bound"] = json!(bound);
        json["gap"] = json!(cost.zip(bound).map(|(cost, bound)| fibre::gap(cost, bound)));
        json["optimal"] = json!(cost.is_some() && bound >= cost);
        json["one_hub_loops_only"] = json!(is_for_one_hub_loops(&instance));
        json["certificate_refusal"] = json!(proven.as_ref().err().map(ToString::to_string));
        passed &= proven.is_ok();
    }
    Ok(Report { text: lines.join("\n") + "\n", json, passed })
}

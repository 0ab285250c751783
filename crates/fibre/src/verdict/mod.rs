//! The check as users have it: of a design in any form, with its figures and the settings that it was made with.

mod saved;
mod settings;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::assess::{AssessedDesign, Assessment};
use crate::certificate::{Certificate, Refusal, check_certificate};
use crate::check::{Judgement, Violation};
use crate::error::Error;
use crate::formats::{judge_design, judge_file};
use crate::instance::Instance;
use crate::problem::{Design, Rules};
use crate::source::Source;
pub use saved::{Checked, check_saved};

/// What the independent checker makes of a design. It serialises as the command's JSON.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it breaks no rule.
    pub valid: bool,
    /// Its figures. An invalid design has the cost of its cables as they are written.
    #[serde(flatten)]
    pub assessment: Assessment,
    /// The rules that it breaks, in line order.
    pub violations: Vec<Violation>,
    /// Whether it breaks the strict rules, but would pass under the 2018 rules.
    pub fails_only_strict: bool,
    /// How many cables had no line, and were given a route.
    #[serde(rename = "routes_given", serialize_with = "is_any")]
    pub given_routes: usize,
    /// What is doubtful about the input and the design, but breaks no rule.
    pub warnings: Vec<String>,
    /// The rules that it was judged by.
    pub rules: Rules,
    /// Why a certificate was not accepted.
    pub certificate_refusal: Option<String>,
    /// The design, if it is valid.
    #[serde(skip)]
    pub design: Option<Design>,
}

fn is_any<S: serde::Serializer>(count: &usize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(*count > 0)
}

/// A design to [`check`]. Make one with `into` of a [`Design`], a path or a [`Source`].
pub enum Submission<'a> {
    /// In memory, with its routes if it has any.
    Design(&'a Design),
    /// `NAME.txt`, `.geojson`, `.gpkg`, `.trench.txt`, `.sol` or `.tour`.
    File(Source),
}

impl<'a> From<&'a Design> for Submission<'a> {
    fn from(design: &'a Design) -> Submission<'a> {
        Submission::Design(design)
    }
}

impl From<Source> for Submission<'_> {
    fn from(file: Source) -> Self {
        Submission::File(file)
    }
}

impl From<&Path> for Submission<'_> {
    fn from(file: &Path) -> Self {
        Submission::File(file.into())
    }
}

impl From<&PathBuf> for Submission<'_> {
    fn from(file: &PathBuf) -> Self {
        Submission::File(file.into())
    }
}

/// Judges a design, whoever made it, by the instance's settings alone. Under the build objective, cables that have no
/// line are given routes.
///
/// # Errors
/// If a file cannot be read. Faults inside it are violations.
pub fn check<'a>(instance: &Instance, design: impl Into<Submission<'a>>) -> Result<Verdict, Error> {
    Verdict::of(instance, design.into())
}

impl Verdict {
    fn of(instance: &Instance, submission: Submission<'_>) -> Result<Verdict, Error> {
        let mut warnings = instance.warnings().to_vec();
        let Judgement { design, cost, violations, fails_only_strict, given_routes, digs, .. } = match submission {
            Submission::Design(design) => judge_design(instance, design),
            Submission::File(file) => {
                let judgement = judge_file(instance, &file)?;
                let otherwise = settings::made_otherwise(instance, &file);
                warnings.extend(otherwise.map(|difference| format!("{} was made with {difference}", file.display())));
                warnings.extend(judgement.warnings.iter().map(|warning| format!("{}: {warning}", file.display())));
                judgement
            }
        };
        let assessed = design.as_ref().and_then(|design| AssessedDesign::new(instance, design, digs.as_deref()));
        let assessment = Assessment::new(instance, design.as_ref(), cost, assessed.map(|assessed| assessed.quantities));
        let valid = violations.is_empty();
        Ok(Verdict {
            valid,
            assessment,
            violations,
            fails_only_strict,
            given_routes,
            warnings,
            rules: instance.rules,
            certificate_refusal: None,
            design: design.filter(|_| valid),
        })
    }

    /// Adds the bound that a certificate proves for the instance, in exact arithmetic, or why it proves none.
    #[must_use]
    pub fn with_certificate(mut self, instance: &Instance, certificate: Result<Certificate, Refusal>) -> Verdict {
        match certificate.and_then(|certificate| Ok((check_certificate(instance, &certificate)?, certificate))) {
            Ok((bound, certificate)) if certificate.is_of_first_rules() => {
                self.assessment = self.assessment.with_bound(instance, None, Some(bound));
                self.warnings.push(
                    "the certificate has version 1, so its bound is for closed loops, one entry at each hub, and a limit on \
                     cuts in single ducts; it gives no gap, and `ringwright prove` makes one that does".into(),
                );
            }
            Ok((bound, _)) => self.assessment = self.assessment.with_bound(instance, self.design.as_ref(), Some(bound)),
            Err(refusal) => self.certificate_refusal = Some(refusal.to_string()),
        }
        self
    }
}

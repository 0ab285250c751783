//! `ringwright bench report`

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::arena::{self, ReportOptions, RunSummary};
use crate::{Encoding, Error};
use serde::Serialize;

use crate::cli::output::{remark, warn_of_move};
use crate::cli::report::Report;

/// Statistics and plots from results
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright bench report machine-1 machine-2 published.csv --baseline plain")]
pub struct Args {
    /// Run folders, Harbor jobs, folders of either, or tables of agent, condition, trial and score
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// Where report.html, the CSV files, the plots as SVG and the tables as Markdown go
    #[arg(long, value_name = "DIR", default_value = "ringwright-out/report")]
    out: PathBuf,
    /// The condition that the others are paired with [default: the first]
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// The agent whose best on each instance is the mark to match
    #[arg(long, value_name = "NAME")]
    reference: Option<String>,
    /// Higher scores in a table are better
    #[arg(long)]
    higher_is_better: bool,
    /// The score that gaps and the primal integral refer to [default: the plan's, or the best trial's]
    #[arg(long, value_name = "SCORE")]
    best_known: Option<f64>,
    /// A score that cannot be beaten, such as a proven lower bound
    #[arg(long, value_name = "SCORE")]
    bound: Option<f64>,
    /// The encoding of the tables, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// The reward that is the score, where a Harbor task gives several
    #[arg(long, value_name = "NAME")]
    reward: Option<String>,
    /// The plan of a custom task, whose scorer then scores the saved answers again
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Take the recorded scores, and do not score the saved answers again
    #[arg(long, conflicts_with = "plan")]
    trust_records: bool,
}

pub fn run(args: &Args) -> Result<Report<Json>, Error> {
    let mut options = ReportOptions::default();
    (options.baseline, options.reference) = (args.baseline.clone(), args.reference.clone());
    (options.higher_is_better, options.best_known, options.bound) =
        (args.higher_is_better, args.best_known, args.bound);
    (options.encoding, options.trust_records) = (args.encoding, args.trust_records);
    (options.reward, options.plan) = (args.reward.clone(), args.plan.clone());
    write(&args.sources, &options, &args.out)
}

pub fn write(sources: &[PathBuf], options: &ReportOptions, out: &Path) -> Result<Report<Json>, Error> {
    let report = arena::report(sources, options)?;
    report.warnings.iter().for_each(|warning| remark(&format!("warning: {warning}")));
    let files: Vec<String> = report.save(out, warn_of_move)?.iter().map(|path| path.to_string_lossy().into()).collect();
    let text = format!("{report}Saved: {}, with the plots as SVG and the tables as Markdown\n", files[..3].join(", "));
    Ok(Report { text, json: Json { report, files, run: None }, passed: true })
}

/// A million trials come to hundreds of megabytes of JSON, so it is printed as it is made.
#[derive(Serialize)]
pub struct Json {
    #[serde(flatten)]
    report: arena::Report,
    files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunSummary>,
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Text<'a, 'f>(&'a mut fmt::Formatter<'f>);
        impl io::Write for Text<'_, '_> {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.0
                    .write_str(str::from_utf8(bytes).map_err(io::Error::other)?)
                    .map(|()| bytes.len())
                    .map_err(io::Error::other)
            }

            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        serde_json::to_writer(Text(f), self).map_err(|_| fmt::Error)
    }
}

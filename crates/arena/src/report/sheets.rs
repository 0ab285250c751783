//! The tables of a report.

use std::fmt;

use super::cell::{Cell, Known};
use super::comparison::Comparison;
use super::digits::Digits;
use super::findings::Report;
use super::ranking::Place;
use super::sheet::{Sheet, plain};
use super::statistics::{SIGNIFICANCE, p_text};
use super::suite::TaskScores;
use crate::page::amount;
use crate::record::{LanguageCheck, Peaks, TrialRecord};

/// The names of all that there can be.
pub(super) const SHEETS: [&str; 11] = [
    "ranking",
    "tasks",
    "failures",
    "peaks",
    "scores",
    "conditions",
    "agents",
    "standing",
    "cost",
    "instances",
    "remarks",
];
const CELL: [&str; 2] = ["Agent", "Condition"];
/// The table by task has a column for so many of the best cells.
const MAX_TASK_COLUMNS: usize = 8;

type Row = (Vec<String>, String);

/// A kind of failure, as the CLIArena study would put it.
pub(super) fn failure_in_words(kind: &str) -> String {
    match kind {
        "missing" => "no file",
        "malformed" => "a bad format",
        "anchor-off-loop" => "a chain off no loop",
        "binary" => "not text",
        "link-out" => "a link out of its folder",
        "rejected" => "rejected by the scorer",
        "overrun" => "over the time limit",
        "over-memory" => "over the memory limit",
        "over-disk" => "over the disk limit",
        "over-processes" => "over the process limit",
        other => return other.replace('-', " "),
    }
    .into()
}

fn language_remark(check: &LanguageCheck) -> Option<String> {
    let left: Vec<String> = check.source_bytes.iter().map(|(name, bytes)| format!("{bytes} bytes of {name}")).collect();
    let left = if left.is_empty() { "no source".into() } else { left.join(", ") };
    match check.is_breach {
        Some(true) => Some(format!("a breach: {} was required, and it left {left}", check.required)),
        Some(false) => None,
        None => Some(format!("the language {} is not one that can be checked; it left {left}", check.required)),
    }
}

fn percent(share: Option<f64>) -> String {
    share.map(|share| format!("{:.1}%", 100.0 * share)).unwrap_or_default()
}

fn hundredths(value: Option<f64>) -> String {
    value.map(|value| format!("{value:.2}")).unwrap_or_default()
}

fn if_any(count: usize) -> String {
    if count > 0 { count.to_string() } else { String::new() }
}

fn row_of(cell: &Cell, figures: impl IntoIterator<Item = String>) -> Row {
    ([cell.agent.clone(), cell.condition.clone()].into_iter().chain(figures).collect(), String::new())
}

fn comparisons<'a>(
    name: &'static str,
    title: &str,
    digits: Digits,
    all: impl Iterator<Item = &'a Comparison>,
) -> Sheet {
    let signed = |value: f64| format!("{}{}", if value > 0.0 { "+" } else { "" }, digits.show(value));
    let row = |comparison: &Comparison| {
        let Comparison { agent, condition, baseline, wins, losses, ties, .. } = comparison;
        let cells = vec![
            if agent.is_empty() { "(all agents)".into() } else { agent.clone() },
            condition.clone(),
            baseline.clone(),
            format!("{wins}-{losses}-{ties}"),
            comparison.mean_delta.map(signed).unwrap_or_default(),
            comparison.median_delta.map(signed).unwrap_or_default(),
            comparison.interval.map(|[low, _]| signed(low)).unwrap_or_default(),
            comparison.interval.map(|[_, high]| signed(high)).unwrap_or_default(),
        ];
        (cells, comparison.finding.clone())
    };
    Sheet::new(
        name,
        title,
        &["Agent", "Condition", "Against"],
        &["Won-lost-tied", "Mean change", "Median change", "95% from", "95% to"],
        all.map(row),
    )
}

/// What went wrong in a trial, or looks odd.
pub(super) fn remarks(trial: &TrialRecord) -> String {
    let mut remarks: Vec<String> = trial.fault.iter().map(|fault| format!("not counted ({fault})")).collect();
    for instance in trial.instances.iter().filter(|_| trial.fault.is_none()) {
        let name = &instance.name;
        remarks
            .extend(instance.failure.iter().map(|failure| format!("{name}: {} ({})", failure.kind, failure.message)));
        remarks.extend(
            instance.overwritten.map(|best| format!("{name}: a better valid file ({}) was overwritten", amount(best))),
        );
        remarks.extend(instance.late.map(|late| format!("{name}: the answer changed {late:.2} s after the deadline")));
        if instance.has_late_answer {
            remarks.push(format!("{name}: an answer that came after the deadline does not count"));
        }
    }
    if remarks.is_empty() && trial.score.is_none() {
        remarks.push("invalid".into());
    }
    remarks.extend(trial.remarks.iter().cloned());
    if let Some(code) = trial.exit_code.filter(|&code| code != 0 && trial.score.is_none() && !trial.timed_out) {
        remarks.push(format!("it ended with status {code}"));
    }
    remarks.extend(trial.language.as_deref().and_then(language_remark));
    if trial.shared_cpus {
        remarks.push("it shared its cores with another trial".into());
    }
    if trial.usage_is_partial {
        remarks.push("some of its rounds reported no usage".into());
    }
    remarks.join("; ")
}

impl Report {
    fn shown(&self, score: Option<f64>) -> String {
        score.map(|score| self.about.digits.show(score)).unwrap_or_default()
    }

    pub(super) fn sheets(&self) -> Vec<Sheet> {
        let unadjusted = "Each p-value is for that comparison alone, and the changes are over valid trials.";
        let many = if self.about.has_many_agents {
            " The 12 best agents meet each other, and the rest only the best."
        } else {
            ""
        };
        let instances = self.cells.iter().flat_map(|cell| {
            cell.instances.iter().map(|own| {
                row_of(cell, [own.name.clone(), own.invalid.to_string(), self.shown(own.best), self.shown(own.mean)])
            })
        });
        // What a second look found comes first, so that a long list cannot hide it.
        let (odd, others) = (
            self.trials.iter().filter(|trial| !trial.remarks.is_empty()),
            self.trials.iter().filter(|trial| trial.remarks.is_empty()),
        );
        let troubles =
            odd.chain(others).filter_map(|trial| Some((trial, remarks(trial))).filter(|row| !row.1.is_empty()));
        let (conditions, agents) = match self.tasks.is_empty() {
            true => ("Conditions, trial by trial", "Agents, every trial against every trial"),
            false => ("Conditions, task by task", "Agents, task by task"),
        };
        let is_unpaired = self.pairs.iter().any(|pair| !pair.test.contains("sign"));
        let unpaired =
            if is_unpaired { " Where the trials' numbers differ, every trial meets every trial." } else { "" };
        let sheets = [
            self.ranking_sheet(),
            self.tasks_sheet(),
            self.failures_sheet(),
            self.scores_sheet(),
            comparisons("conditions", conditions, self.about.digits, self.pairs.iter().chain(&self.pooled_pairs))
                .explained(&format!("{unadjusted}{unpaired}")),
            comparisons("agents", agents, self.about.digits, self.between_agents.iter())
                .explained(&format!("{unadjusted}{many}")),
            self.standing_sheet(),
            self.cost_sheet(),
            self.peaks_sheet(),
            Sheet::new(
                "instances",
                "Scores per instance",
                &["Agent", "Condition", "Instance"],
                &["Invalid", "Best", "Mean"],
                instances,
            ),
            Sheet::new(
                "remarks",
                "Trials with trouble or remarks",
                &["Trial"],
                &["Score"],
                troubles.map(|(trial, remarks)| (vec![trial.id.to_string(), self.shown(trial.score)], remarks)),
            ),
        ];
        sheets.into_iter().filter(Sheet::says_something).collect()
    }

    fn ranking_sheet(&self) -> Sheet {
        let row = |place: &Place| {
            let cell = &self.cells[place.cell];
            let step = place
                .p_value
                .filter(|_| self.too_few().is_none())
                .map(|p| format!("{} ({})", if p < SIGNIFICANCE { "sure" } else { "not sure" }, p_text(p)));
            let ahead = place.surely_ahead_from.map(|first| {
                if first == self.ranking.len() { format!("place {first}") } else { format!("place {first} on") }
            });
            let name = format!("{}. {}", place.place, self.name_of(cell));
            let invalid = format!("{} of {}", cell.invalid, cell.trials);
            let solved = match (cell.solving_trials, cell.solved) {
                (Some(count), _) => format!("{count} of {}", cell.trials),
                (None, solved) => solved.map_or("", |solved| if solved { "yes" } else { "no" }).into(),
            };
            let mut cells = vec![name];
            if self.tasks.is_empty() {
                cells.extend([self.shown(cell.median), invalid, percent(Some(place.wins))]);
            } else {
                let interval = cell.interval.map(|[low, high]| format!("{low:.3} to {high:.3}"));
                cells.extend([self.shown(cell.mean), interval.unwrap_or_default(), invalid]);
            }
            cells.extend([step.unwrap_or_default(), ahead.unwrap_or_default(), percent(cell.matched), solved]);
            (cells, String::new())
        };
        let (figures, order) = if self.tasks.is_empty() {
            let order = "The order is by wins: the share of meetings won against all other trials, an invalid trial losing to any valid one.";
            (["Median", "Invalid", "Wins"], order)
        } else {
            (["Mean", "95% interval", "Invalid"], "The order is by the mean over the tasks, which all weigh the same.")
        };
        let mut caption = order.to_string();
        if self.too_few().is_none() && self.ranking.len() > 1 {
            caption += " Sure means p < 0.05 after allowing for every comparison that could be made.";
        }
        if let Some(name) = &self.reference {
            caption += &format!(
                " Matched is the share of answers that are as good as the best of {name}; to solve is to match on every input."
            );
        }
        let figures = [&figures[..], &["Lead over next", "Surely ahead of", "Matched", "Solved"]].concat();
        Sheet::new("ranking", "Ranking", &["Place"], &figures, self.ranking.iter().map(row)).explained(&caption)
    }

    fn tasks_sheet(&self) -> Sheet {
        let ranked = self.ranking.iter().map(|place| place.cell);
        let unranked = (0..self.cells.len()).filter(|_| self.ranking.is_empty());
        let columns: Vec<usize> = ranked.chain(unranked).take(MAX_TASK_COLUMNS).collect();
        let names: Vec<String> = columns.iter().map(|&cell| self.name_of(&self.cells[cell])).collect();
        let row = |task: &TaskScores| {
            let figure = |&column: &usize| {
                let own = task.cells.iter().find(|own| own.row == column)?;
                Some(match own.cell.mean {
                    _ if self.about.are_rewards => format!("{:.3}", own.normalised?),
                    mean => format!("{:.3} ({})", own.normalised?, mean.map_or("invalid".into(), amount)),
                })
            };
            let figures = columns.iter().map(|column| figure(column).unwrap_or("no trial".into()));
            let name = task.name.clone() + if task.counts { "" } else { " (not in the totals)" };
            ([name].into_iter().chain(figures).collect(), String::new())
        };
        let mut caption = String::from(if self.about.are_rewards {
            "The mean reward on each task. An invalid trial has 0."
        } else {
            "The mean share of the best score on each task, an invalid trial having 0; and in brackets the mean valid score."
        });
        if self.cells.len() > columns.len() {
            caption += " The other contestants are in tasks.csv.";
        }
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        Sheet::new("tasks", "Scores by task", &["Task"], &names, self.tasks.iter().map(row)).explained(&caption)
    }

    fn failures_sheet(&self) -> Sheet {
        let mut rows = Vec::new();
        for cell in &self.cells {
            let kinds = cell.failure_kinds.iter().map(|(kind, &count)| (failure_in_words(kind), count));
            for (kind, count) in kinds.chain([("not in the required language".into(), cell.language_breaches)]) {
                if count > 0 {
                    rows.push(row_of(cell, [kind, format!("{count} of {}", cell.trials)]));
                }
            }
        }
        let has_breach = self.cells.iter().any(|cell| cell.language_breaches > 0);
        Sheet::new("failures", "Why trials failed", &["Agent", "Condition", "Failure"], &["Trials"], rows)
            .explained(if has_breach { "A trial in another language keeps its score." } else { "" })
    }

    fn peaks_sheet(&self) -> Sheet {
        let figures = |peaks: Option<Peaks>| {
            let megabytes = |bytes: u64| amount((bytes as f64 / 1e5).round() / 10.0);
            peaks
                .map(|own| [megabytes(own.memory_bytes), megabytes(own.disk_bytes), own.processes.to_string()])
                .unwrap_or_default()
        };
        let row = |cell: &Cell| row_of(cell, [figures(cell.peaks), figures(cell.run_peaks)].concat());
        let headings =
            ["Memory MB", "Disk MB", "Processes", "Program's memory MB", "Program's disk MB", "Program's processes"];
        Sheet::new("peaks", "Highest use", &CELL, &headings, self.cells.iter().map(row))
            .explained("Use is sampled, so what ends within a hundredth of a second shows no memory.")
    }

    fn scores_sheet(&self) -> Sheet {
        let row = |cell: &Cell| {
            let counts = [cell.trials.to_string(), cell.invalid.to_string(), if_any(cell.faults), if_any(cell.missing)];
            row_of(
                cell,
                counts.into_iter().chain(
                    [cell.best, cell.mean, cell.median, cell.worst, cell.deviation].map(|score| self.shown(score)),
                ),
            )
        };
        let figures = ["Trials", "Invalid", "Faults", "Not run", "Best", "Mean", "Median", "Worst", "Deviation"];
        let has_faults = self.cells.iter().any(|cell| cell.faults > 0);
        Sheet::new(
            "scores",
            &format!(
                "{} ({})",
                if self.tasks.is_empty() { "Scores of the valid trials" } else { "Normalised scores over the tasks" },
                self.direction()
            ),
            &CELL,
            &figures,
            self.cells.iter().map(row),
        )
        .explained(if has_faults {
            "A fault is the harness's or the service's, and counts for nobody."
        } else {
            ""
        })
    }

    fn standing_sheet(&self) -> Sheet {
        let integral = |cell: &Cell| hundredths(cell.primal_integral);
        let mut integrals = self.cells.iter().map(integral).filter(|integral| !integral.is_empty());
        let tells_apart = integrals.next().is_some_and(|first| integrals.any(|other| other != first));
        let row = |cell: &Cell| {
            let integral = if tells_apart { integral(cell) } else { String::new() };
            row_of(cell, [percent(cell.gap_to_best_known), percent(cell.gap_to_bound), integral])
        };
        let mut caption = "Gap is how far the mean falls short of that score.".to_string();
        if tells_apart {
            caption += " Primal integral is the gap of the best answer so far, in percent and at most 10, averaged over the time limit.";
        }
        let title = format!(
            "Means against the best known score ({})",
            self.yardsticks.best_known.map_or("none".into(), |best| self.about.digits.show(best))
        );
        Sheet::new("standing", &title, &CELL, &["Gap", "Gap to bound", "Primal integral"], self.cells.iter().map(row))
            .explained(&caption)
    }

    fn cost_sheet(&self) -> Sheet {
        let is_reported = |figure: fn(&Cell) -> Known| self.cells.iter().any(|cell| figure(cell).trials > 0);
        let figures: [fn(&Cell) -> Known; 3] =
            [|cell| cell.input_tokens, |cell| cell.output_tokens, |cell| cell.cost_usd];
        let reported = figures.map(is_reported);
        let row = |cell: &Cell| {
            let known = (0..3).map(|index| match (figures[index](cell), reported[index]) {
                (Known { mean: Some(mean), trials, .. }, _) => {
                    format!("{} ({trials} of {})", amount(if index < 2 { mean.round() } else { mean }), cell.trials)
                }
                (_, true) => format!("unknown (0 of {})", cell.trials),
                _ => String::new(),
            });
            row_of(cell, [cell.mean_wall_seconds, cell.mean_cpu_seconds].map(hundredths).into_iter().chain(known))
        };
        Sheet::new(
            "cost",
            "Mean cost of a trial",
            &CELL,
            &["Wall s", "CPU s", "Tokens in", "Tokens out", "USD"],
            self.cells.iter().map(row),
        )
        .explained(if reported.contains(&true) {
            "Tokens and money are the agents' own account, over the trials for which all of it is known."
        } else {
            ""
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let opening = format!("{} {}", self.verdict(), self.circumstances().join(" "));
        writeln!(f, "{}\n", plain(&opening))?;
        // The rest is on the page.
        [self.ranking_sheet(), self.failures_sheet()]
            .iter()
            .filter(|sheet| sheet.says_something())
            .try_for_each(|sheet| sheet.fmt(f))
    }
}

//! The tables of a report.

use std::fmt;

use super::cell::{Cell, Known};
use super::comparison::Comparison;
use super::findings::Report;
use super::ranking::Place;
use super::sheet::{Sheet, plain};
use super::statistics::{SIGNIFICANCE, p_text};
use crate::page::amount;
use crate::record::TrialRecord;

/// The names of all that there can be.
pub(super) const SHEETS: [&str; 8] =
    ["ranking", "scores", "conditions", "agents", "standing", "cost", "instances", "remarks"];
const CELL: [&str; 2] = ["Agent", "Condition"];

type Row = (Vec<String>, String);

fn shown(value: Option<f64>) -> String {
    value.map(amount).unwrap_or_default()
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

fn comparisons<'a>(name: &'static str, title: &str, all: impl Iterator<Item = &'a Comparison>) -> Sheet {
    let signed = |value: f64| format!("{}{}", if value > 0.0 { "+" } else { "" }, amount(value));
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
        (cells, comparison.verdict.clone())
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
    }
    if remarks.is_empty() && trial.score.is_none() {
        remarks.push("invalid".into());
    }
    remarks.extend(trial.remarks.iter().cloned());
    if trial.shared_cpus {
        remarks.push("it shared its cores with another trial".into());
    }
    if trial.usage_is_partial {
        remarks.push("some of its rounds reported no usage".into());
    }
    remarks.join("; ")
}

impl Report {
    pub(super) fn sheets(&self) -> Vec<Sheet> {
        let unadjusted = "Each p-value is for that comparison alone, and the changes are over valid trials.";
        let many = if self.about.has_many_agents {
            " The 12 best agents meet each other, and the rest only the best."
        } else {
            ""
        };
        let instances = self.cells.iter().flat_map(|cell| {
            cell.instances
                .iter()
                .map(|own| row_of(cell, [own.name.clone(), own.invalid.to_string(), shown(own.best), shown(own.mean)]))
        });
        // What a second look found comes first, so that a long list cannot hide it.
        let (odd, others) = (
            self.trials.iter().filter(|trial| !trial.remarks.is_empty()),
            self.trials.iter().filter(|trial| trial.remarks.is_empty()),
        );
        let troubles =
            odd.chain(others).filter_map(|trial| Some((trial, remarks(trial))).filter(|row| !row.1.is_empty()));
        let sheets = [
            self.ranking_sheet(),
            self.scores_sheet(),
            comparisons("conditions", "Conditions, paired trial by trial", self.pairs.iter().chain(&self.pooled_pairs))
                .explained(unadjusted),
            comparisons("agents", "Agents, every trial against every trial", self.between_agents.iter())
                .explained(&format!("{unadjusted}{many}")),
            self.standing_sheet(),
            self.cost_sheet(),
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
                troubles.map(|(trial, remarks)| (vec![trial.id.to_string(), shown(trial.score)], remarks)),
            ),
        ];
        sheets.into_iter().filter(Sheet::says_something).collect()
    }

    fn ranking_sheet(&self) -> Sheet {
        let row = |place: &Place| {
            let cell = &self.cells[place.cell];
            let step = place
                .p_value
                .map(|p| format!("{} ({})", if p < SIGNIFICANCE { "sure" } else { "not sure" }, p_text(p)));
            let ahead = place.surely_ahead_from.map(|first| {
                if first == self.ranking.len() { format!("place {first}") } else { format!("place {first} on") }
            });
            let name = format!("{}. {}", place.place, self.name_of(cell));
            let invalid = format!("{} of {}", cell.invalid, cell.trials);
            (
                vec![
                    name,
                    shown(cell.median),
                    invalid,
                    percent(Some(place.wins)),
                    step.unwrap_or_default(),
                    ahead.unwrap_or_default(),
                ],
                String::new(),
            )
        };
        Sheet::new("ranking", "Ranking", &["Place"], &["Median", "Invalid", "Wins", "Lead over next", "Surely ahead of"], self.ranking.iter().map(row)).explained(
            "Wins is the share of meetings won against all other trials, an invalid trial losing to any valid one. Sure means p < 0.05 \
             after allowing for every comparison that could be made.",
        )
    }

    fn scores_sheet(&self) -> Sheet {
        let row = |cell: &Cell| {
            let counts = [cell.trials.to_string(), cell.invalid.to_string(), if_any(cell.faults), if_any(cell.missing)];
            row_of(
                cell,
                counts.into_iter().chain([cell.best, cell.mean, cell.median, cell.worst, cell.deviation].map(shown)),
            )
        };
        let figures = ["Trials", "Invalid", "Faults", "Not run", "Best", "Mean", "Median", "Worst", "Deviation"];
        let has_faults = self.cells.iter().any(|cell| cell.faults > 0);
        Sheet::new(
            "scores",
            &format!("Scores of the valid trials ({})", self.direction()),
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
        let row = |cell: &Cell| {
            let matched = percent(cell.matched) + if cell.solved == Some(true) { ", solved" } else { "" };
            row_of(
                cell,
                [
                    percent(cell.gap_to_best_known),
                    percent(cell.gap_to_bound),
                    matched,
                    hundredths(cell.primal_integral),
                ],
            )
        };
        let mut caption = "Gap is how far the mean falls short of that score.".to_string();
        caption.extend(
            self.reference
                .as_ref()
                .map(|name| format!(" Matched is the share of answers that are as good as the best of {name}.")),
        );
        if self.cells.iter().any(|cell| cell.primal_integral.is_some()) {
            caption += " Primal integral is the gap of the best answer so far, in percent and at most 10, averaged over the time limit.";
        }
        let title = format!(
            "Means against the best known score ({})",
            self.yardsticks.best_known.map_or("none".into(), amount)
        );
        Sheet::new(
            "standing",
            &title,
            &CELL,
            &["Gap", "Gap to bound", "Matched", "Primal integral"],
            self.cells.iter().map(row),
        )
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
        self.sheets().iter().try_for_each(|sheet| sheet.fmt(f))
    }
}

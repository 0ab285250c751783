//! A report's tables for spreadsheets.

use std::collections::HashMap;

use super::cell::{Cell, primal_integral};
use super::findings::Report;
use super::score_table::INVALID_SCORE;
use super::sheets::remarks;
use crate::record::{Mark, TrialRecord, Usage};
use crate::table::{spreadsheet_text, to_csv};

fn number(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub(super) fn cells(report: &Report) -> String {
    let row = |cell: &Cell| {
        let counts = [cell.trials, cell.invalid, cell.faults, cell.missing].map(|count| count.to_string());
        let figures = [
            cell.best,
            cell.mean,
            cell.median,
            cell.worst,
            cell.deviation,
            cell.gap_to_best_known,
            cell.gap_to_bound,
            cell.matched,
            cell.primal_integral,
        ];
        let usage = [cell.input_tokens, cell.output_tokens, cell.cost_usd]
            .map(|known| [number(known.mean), known.trials.to_string()]);
        let names = [&cell.agent, &cell.condition].map(|name| spreadsheet_text(name));
        names.into_iter().chain(counts).chain(figures.map(number)).chain(usage.concat()).collect()
    };
    let header = "agent,condition,trials,invalid,faults,missing,best,mean,median,worst,deviation,gap_to_best_known,gap_to_bound,\
        matched,primal_integral,mean_input_tokens,input_tokens_known,mean_output_tokens,output_tokens_known,mean_cost_usd,cost_usd_known";
    to_csv(header.split(','), report.cells.iter().map(row))
}

/// Each cell on each task of a suite.
pub(super) fn tasks(report: &Report) -> String {
    let mut rows = Vec::new();
    for task in &report.tasks {
        for own in &task.cells {
            let names = [&task.name, &own.cell.agent, &own.cell.condition].map(|name| spreadsheet_text(name));
            let counts = [own.cell.trials, own.cell.invalid, own.cell.faults].map(|count| count.to_string());
            let figures = [own.cell.best, own.cell.mean, own.normalised, own.cell.matched].map(number);
            rows.push([&names[..], &counts, &figures].concat());
        }
    }
    to_csv("task,agent,condition,trials,invalid,faults,best,mean,normalised,matched".split(','), rows)
}

/// A table that `report` reads again.
pub(super) fn trials(report: &Report) -> String {
    let tasks: HashMap<&str, _> = report.tasks.iter().map(|task| (&*task.name, &task.yardsticks)).collect();
    // A spreadsheet would take a bare digest for a number.
    let digest = |digest: Option<&str>| number(digest.map(|digest| format!("sha:{digest}")));
    let row = |trial: &TrialRecord| {
        let yardsticks = tasks.get(&*trial.id.task).copied().unwrap_or(&report.yardsticks);
        let is_lower_better = yardsticks.lower_is_better;
        // Where higher is better, the customary mark of an invalid trial would outrank every valid one.
        let invalid = (is_lower_better && trial.fault.is_none()).then_some(INVALID_SCORE);
        let usage = if trial.usage_is_partial { Usage::default() } else { trial.usage };
        vec![
            spreadsheet_text(&trial.id.agent),
            spreadsheet_text(&trial.id.condition),
            trial.id.trial.to_string(),
            number(trial.score.or(invalid)),
            spreadsheet_text(trial.fault.as_deref().unwrap_or_default()),
            number(primal_integral(trial, yardsticks)),
            number(trial.wall_seconds),
            number(trial.cpu_seconds),
            number(usage.input_tokens),
            number(usage.output_tokens),
            number(usage.cost_usd),
            spreadsheet_text(&remarks(trial)),
            if is_lower_better { "lower" } else { "higher" }.into(),
            trial.batch.to_string(),
            spreadsheet_text(trial.started.as_deref().unwrap_or_default()),
            number(trial.confined.map(|confined| if confined { "yes" } else { "no" })),
            digest(report.about.marks.get(&trial.id.task, Mark::INPUTS)),
            spreadsheet_text(&trial.id.task),
            digest(trial.fingerprint.as_deref()),
            digest(trial.scorer.as_deref()),
            number(trial.peaks.as_ref().map(|peaks| peaks.memory_bytes)),
            number(trial.peaks.as_ref().map(|peaks| peaks.disk_bytes)),
            number(trial.peaks.as_ref().map(|peaks| peaks.processes)),
        ]
    };
    let header = "agent,condition,trial,score,fault,primal_integral,wall_seconds,cpu_seconds,input_tokens,output_tokens,cost_usd,\
        remarks,better,batch,started,confined,inputs,task,fingerprint,scorer,peak_memory_bytes,peak_disk_bytes,peak_processes";
    to_csv(header.split(','), report.trials.iter().map(row))
}

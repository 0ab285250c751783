//! A report's tables for spreadsheets.

use super::cell::{Cell, primal_integral};
use super::findings::Report;
use super::score_table::INVALID_SCORE;
use super::sheets::remarks;
use crate::record::{TrialRecord, Usage};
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

/// A table that `report` reads again.
pub(super) fn trials(report: &Report) -> String {
    let is_lower_better = report.yardsticks.lower_is_better;
    let row = |trial: &TrialRecord| {
        // Where higher is better, the customary mark of an invalid trial would outrank every valid one.
        let invalid = (is_lower_better && trial.fault.is_none()).then_some(INVALID_SCORE);
        let usage = if trial.usage_is_partial { Usage::default() } else { trial.usage };
        vec![
            spreadsheet_text(&trial.id.agent),
            spreadsheet_text(&trial.id.condition),
            trial.id.trial.to_string(),
            number(trial.score.or(invalid)),
            spreadsheet_text(trial.fault.as_deref().unwrap_or_default()),
            number(primal_integral(trial, &report.yardsticks)),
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
            number(report.about.inputs.as_ref().map(|digest| format!("sha:{digest}"))),
        ]
    };
    let header = "agent,condition,trial,score,fault,primal_integral,wall_seconds,cpu_seconds,input_tokens,output_tokens,cost_usd,\
        remarks,better,batch,started,confined,inputs";
    to_csv(header.split(','), report.trials.iter().map(row))
}

//! Tables of trials: anyone's, and the `trials.csv` that a report writes.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::plan::MAX_TRIALS;
use crate::record::{Mark, TrialId, TrialRecord, Usage};
use crate::table::{Decimals, Row, Table, WholeNumbers, folded, from_spreadsheet_text, identifier, quoted, yes_or_no};

/// The score of an invalid trial in the CLIArena studies' tables.
pub(super) const INVALID_SCORE: f64 = 999_999_999.0;
const FIGURES: [&str; 5] = ["wall_seconds", "cpu_seconds", "input_tokens", "output_tokens", "cost_usd"];

/// Adds the rows of agent, condition, trial and score, in that order unless a header says otherwise, to `trials`. Returns
/// what the table says of itself.
pub(super) fn read(path: &Path, mut table: Table<'_>, trials: &mut Vec<TrialRecord>) -> Result<IndexSet<Mark>, Error> {
    let header = table.header([&["agent", "contestant"], &["condition"], &["trial", "run"], &["score"]])?;
    let is_numbered = |row: &Row<'_>| WholeNumbers::default().read(row.cell(2)).is_ok();
    let (first_line, [agent, condition, trial, score]) = match &header {
        Some(header) => (Some(header.line + 1), header.columns),
        None => (table.first_line_where(is_numbered)?, [0, 1, 2, 3]),
    };
    table.ensure_at_most(MAX_TRIALS, "trials", first_line.unwrap_or(usize::MAX))?;
    let column = |name: &str| header.as_ref().and_then(|header| header.column(&[name]));
    let [fault, batch, better, inputs, started, confined, task, fingerprint, scorer] =
        ["fault", "batch", "better", "inputs", "started", "confined", "task", "fingerprint", "scorer"].map(column);
    let (scores, figures) = (
        Decimals::of(&table, &[score])?,
        FIGURES.map(|name| Some((column(name)?, Decimals::of(&table, &[column(name)?]).ok()?))),
    );
    let (before, mut marks, mut numbers) = (trials.len(), IndexSet::new(), WholeNumbers::default());
    let (mut spellings, mut lines) = (HashMap::<(usize, String), (u32, String)>::new(), FxHashMap::default());
    table.rows(|row| {
        if first_line.is_none_or(|first| row.line < first) {
            return Ok(true);
        }
        table.ensure_fits(&row, header.as_ref().map(|header| &*header.names))?;
        if header.is_none() && row.cells().len() > 4 {
            return Err(row.error(
                "there are more than four cells; name the columns agent, condition, trial and score in a header",
            ));
        }
        let text = |column: Option<usize>| {
            column.map(|column| from_spreadsheet_text(row.cell(column))).filter(|cell| !cell.is_empty())
        };
        let number = numbers.read(row.cell(trial)).map_err(|cause| row.error(format!("the trial {cause}")))?;
        // Names that differ only in letter case or Unicode form are one, as it is first written.
        let mut known = |column| {
            let (name, next) = (identifier(text(Some(column))?), spellings.len() as u32);
            Some(spellings.entry((column, folded(name))).or_insert_with(|| (next, name.into())).clone())
        };
        let (agent, condition) =
            known(agent).zip(known(condition)).ok_or_else(|| row.error("the row needs an agent and a condition"))?;
        let task = task.and_then(known).unwrap_or((u32::MAX, String::new()));
        let batch = text(batch).and_then(|cell| identifier(cell).parse::<u32>().ok()).unwrap_or(1);
        let earlier = lines.insert((task.0, agent.0, condition.0, number, batch), row.line as u32);
        let id = TrialId { task: task.1, agent: agent.1, condition: condition.1, trial: number };
        if let Some(earlier) = earlier {
            return Err(row.error(format!("the trial {id} is already on line {earlier}")));
        }
        let score = text(Some(score)).map(|cell| scores.read(cell)).transpose();
        let score =
            score.map_err(|cause| row.error(format!("the score {cause}; leave it empty for an invalid trial")))?;
        let better = text(better).map(str::to_lowercase);
        if let Some(other) = better.as_ref().filter(|better| !["lower", "higher"].contains(&better.as_str())) {
            return Err(row.error(format!("the column better says lower or higher, not {}", quoted(other))));
        }
        // A spreadsheet would take a bare digest for a number.
        let digest = |column| text(column).and_then(|cell| cell.strip_prefix("sha:"));
        marks.extend(better.map(|better| Mark::new(&id.task, Mark::BETTER, better)));
        marks.extend(digest(inputs).map(|inputs| Mark::new(&id.task, Mark::INPUTS, inputs)));
        let [wall_seconds, cpu_seconds, input, output, cost_usd] = figures
            .each_ref()
            .map(|figure| figure.as_ref().and_then(|(column, numbers)| numbers.read(text(Some(*column))?).ok()));
        let fault = text(fault).map(String::from);
        trials.push(TrialRecord {
            id,
            score: score.filter(|&score| score != INVALID_SCORE && fault.is_none()),
            fault,
            wall_seconds,
            cpu_seconds,
            usage: Usage {
                input_tokens: input.map(|count| count as u64),
                output_tokens: output.map(|count| count as u64),
                cost_usd,
            },
            started: text(started).map(String::from),
            confined: text(confined).and_then(|cell| yes_or_no(cell).ok()),
            batch,
            fingerprint: digest(fingerprint).map(Into::into),
            scorer: digest(scorer).map(Into::into),
            ..TrialRecord::default()
        });
        Ok(true)
    })?;
    if trials.len() == before {
        return Err(Error::in_file(path, "there are no rows of agent, condition, trial and score"));
    }
    Ok(marks)
}

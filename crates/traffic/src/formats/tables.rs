//! Tables of `source, target, amount`: links with their capacities, and measured demands. Repetita's files are such
//! tables, the links below a list of nodes.

use std::collections::BTreeSet;
use std::path::Path;

use super::columns::{CAPACITY, SOURCE, TARGET, find_amount, find_weight, unit_in};
use super::limits::{MAX_DEMANDS, MAX_SERIES_BYTES};
use super::links::TopologyBuilder;
use crate::error::Error;
use crate::model::{Node, Settings, Unit};
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{Decimals, Table, decimal, find_column, identifier, quoted, words};

/// A column with one of these words in its name says when a row was measured.
const TIME: &[&str] = &[
    "time",
    "timestamp",
    "date",
    "datetime",
    "t",
    "ts",
    "epoch",
    "minute",
    "hour",
    "day",
    "week",
    "month",
    "year",
    "interval",
    "period",
    "slot",
    "step",
    "snapshot",
    "sample",
    "matrix",
    "tm",
    "scenario",
    "when",
];

/// A time is copied into each row below it that has none.
const MAX_TIME_BYTES: usize = 256;

pub(super) struct Entry {
    pub line: usize,
    pub ends: [String; 2],
    pub amount: Option<f64>,
    pub weight: Result<Option<f64>, String>,
    /// Empty if the table does not say.
    pub time: String,
}

impl Entry {
    pub fn new(line: usize, ends: [&str; 2], amount: f64) -> Entry {
        Entry { line, ends: ends.map(String::from), amount: Some(amount), weight: Ok(None), time: String::new() }
    }
}

/// The links or the demands of a file.
#[derive(Default)]
pub(super) struct Listing {
    pub entries: Vec<Entry>,
    /// The unit of their amounts, and when all were measured, if the file says.
    pub unit: Option<Unit>,
    pub time: Option<String>,
}

/// Where a table's rows start and what its columns hold.
struct TableColumns {
    first_line: usize,
    names: Option<Vec<String>>,
    ends: [usize; 2],
    amount: Option<usize>,
    weight: Option<usize>,
    times: Vec<usize>,
    unit: Option<Unit>,
}

/// Without a header, the columns are source, target and amount. Lines before `start` are not the table's.
fn layout(table: &mut Table<'_>, amount_names: &[&str], start: usize) -> Result<TableColumns, Error> {
    // A link from a node "a" to a node "b" looks like a header, but for its number.
    let header =
        table.header([SOURCE, TARGET])?.filter(|header| header.names.iter().all(|name| decimal(name).is_none()));
    if let Some(header) = header {
        let own = header.columns.map(|column| header.names[column].as_str());
        let (mut is_data, mut doubt) = (false, None);
        // Or but for the other links of those nodes.
        if own.iter().all(|name| name.len() == 1) && find_amount(&header.names, amount_names).is_none() {
            table.rows(|row| {
                is_data |=
                    row.cells() != header.names && header.columns.iter().any(|&column| own.contains(&row.cell(column)));
                if (start..header.line).contains(&row.line) && row.cells().len() == header.names.len() {
                    doubt.get_or_insert_with(|| {
                        row.error(format!(
                        "this row may be a title or a link, since {} on line {} may be a header or a link; start the \
                         file with the header source,target",
                        quoted(&header.names.join(",")),
                        header.line
                    ))
                    });
                }
                Ok(!is_data)
            })?;
        }
        if !is_data {
            let (ends, amount) = (header.columns, find_amount(&header.names, amount_names));
            let is_time =
                |&column: &usize| words(&header.names[column]).iter().any(|word| TIME.contains(&word.as_str()));
            let times = (0..header.names.len())
                .filter(|column| !ends.contains(column) && amount != Some(*column))
                .filter(is_time)
                .collect();
            let weight = find_weight(&header.names);
            let unit = amount.and_then(|column| unit_in(&header.names[column]));
            return doubt.map_or(
                Ok(TableColumns {
                    first_line: header.line + 1,
                    names: Some(header.names),
                    ends,
                    amount,
                    weight,
                    times,
                    unit,
                }),
                Err,
            );
        }
    }
    let first_line = table.first_line_where(|row| decimal(row.cell(2)).is_some())?.unwrap_or(0);
    let mut columns = TableColumns {
        first_line,
        names: None,
        ends: [0, 1],
        amount: Some(2),
        weight: None,
        times: Vec::new(),
        unit: None,
    };
    // A header in other words may still say that the columns are not those three.
    table.rows(|row| {
        if let (true, &[first, second, third]) = (row.line < first_line, row.cells()) {
            let is_figure = |name: &str| find_amount(&[name], amount_names).or(find_weight(&[name])).is_some();
            let is = |name: &str, spellings| name.len() > 1 && find_column(&[name], spellings).is_some();
            let is_time = words(first).iter().any(|word| word.len() > 1 && TIME.contains(&word.as_str()));
            if is_figure(first) || is_figure(second) || is(first, TARGET) || is(second, SOURCE) || is_time {
                let missing = if is(first, SOURCE) || is(second, SOURCE) { "target" } else { "source" };
                return Err(row.error(format!(
                    "there is no {missing} column; name the columns source, target, {}",
                    amount_names[0]
                )));
            } else if find_weight(&[third]).is_some() && amount_names == CAPACITY {
                (columns.amount, columns.weight) = (None, Some(2));
            }
            columns.unit = unit_in(third);
        }
        Ok(row.line < first_line)
    })?;
    Ok(columns)
}

pub(super) fn entries(
    path: &Source,
    amount_names: &[&str],
    start: usize,
    settings: &Settings,
) -> Result<Listing, Error> {
    // The caller has read the text, and has its warning and any tighter limit.
    let mut table = Table::read(path, 2, MAX_SERIES_BYTES, settings.decoding())?;
    let TableColumns { first_line, names, ends, amount, weight, times, unit } =
        layout(&mut table, amount_names, start)?;
    table.ensure_at_most(MAX_DEMANDS, "rows", first_line)?;
    let (numbers, weights) = (Decimals::of(&table, amount.as_slice())?, Decimals::of(&table, weight.as_slice()));
    let (mut entries, mut headers, what) = (Vec::<Entry>::new(), 0, amount_names[0]);
    table.rows(|row| {
        let cell = |column: Option<usize>| column.map(|column| row.cell(column)).filter(|cell| !cell.is_empty());
        if row.line < first_line {
            // Only a title or a header may come before the first row of numbers.
            if names.is_none() && row.cells().len() == 2 {
                return Err(row.error(format!("the row has no {what}; add one")));
            } else if row.line >= start
                && names.as_ref().is_some_and(|names| names.len() == row.cells().len())
                && cell(amount).and_then(decimal).is_some()
                && cell(Some(ends[1])).is_some()
            {
                return Err(row.error(format!("this row has a {what}, but the header comes later; move the header up")));
            }
            return Ok(true);
        } else if names.as_ref().is_some_and(|names| names == row.cells()) {
            // Files that were joined repeat their header, and each is a matrix of its own.
            headers += 1;
            return Ok(true);
        }
        let own = ends.map(|column| identifier(row.cell(column)).to_string());
        if own.iter().any(String::is_empty) {
            return Err(row.error(format!("expected source, target and {what}")));
        }
        if names.is_none() && row.cells().len() > 3 {
            return Err(row.error(format!("name the columns in a header: source, target, {what}")));
        }
        table.ensure_fits(&row, names.as_deref())?;
        let time = times.iter().filter_map(|&column| cell(Some(column))).collect::<Vec<_>>().join(" ");
        if time.len() > MAX_TIME_BYTES {
            return Err(row.error(format!("the time is longer than the limit of {MAX_TIME_BYTES} bytes")));
        }
        let time = match entries.last() {
            _ if times.is_empty() && headers > 0 => format!("part {}", headers + 1),
            // A spreadsheet gives the time only where it changes.
            Some(last) if time.is_empty() => last.time.clone(),
            _ => time,
        };
        entries.push(Entry {
            line: row.line,
            ends: own,
            amount: cell(amount).map(|cell| numbers.read(cell)).transpose().map_err(|cause| row.error(cause))?,
            weight: cell(weight).map(|cell| weights.as_ref().map_err(Error::to_string)?.read(cell)).transpose(),
            time,
        });
        Ok(true)
    })?;
    if entries.is_empty() {
        return Err(Error::in_file(path, format!("there are no rows of source, target and {what}")));
    }
    Ok(Listing { entries, unit, time: None })
}

pub(super) fn read_links(path: &Source, text: &str, builder: &mut TopologyBuilder<'_>) -> Result<(), Error> {
    let start = repetita_nodes(path, text, builder)?;
    let Listing { entries, unit, .. } = match rocketfuel(path, text)? {
        Some(listing) => listing,
        None => entries(path, CAPACITY, start.unwrap_or(0), builder.settings)?,
    };
    builder.topology.unit = unit;
    let directed = builder.settings.directed.or(start.map(|_| true)).map_or_else(|| is_directed(path, &entries), Ok)?;
    for Entry { line, ends, amount, weight, .. } in entries {
        let place = |cause| Error::at_line(path, line, cause);
        let mut node =
            |id: &str| if start.is_some() { builder.topology.find(id) } else { builder.topology.find_or_add(id) };
        let nodes = [node(&ends[0]).map_err(place)?, node(&ends[1]).map_err(place)?];
        builder.add(nodes, amount, weight, directed, place)?;
    }
    Ok(())
}

/// Rocketfuel's `weights.intra` has two names and a weight on each line, between spaces. The names hold commas.
fn rocketfuel(path: &Source, text: &str) -> Result<Option<Listing>, Error> {
    let lines = || (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let has_place = |(_, line): (usize, &str)| line.split_whitespace().filter(|name| name.contains(",+")).count() == 2;
    if path.ending() != "intra" && !lines().next().is_some_and(has_place) {
        return Ok(None);
    }
    let entry = |(line, text): (usize, &str)| match text.split_whitespace().collect::<Vec<_>>()[..] {
        [source, target, weight] if decimal(weight).is_some() => {
            Ok(Entry { amount: None, weight: Ok(decimal(weight)), ..Entry::new(line, [source, target], 0.0) })
        }
        _ => Err(Error::at_line(path, line, "expected two names and a weight, between spaces")),
    };
    Ok(Some(Listing { entries: lines().map(entry).collect::<Result<_, _>>()?, ..Listing::default() }))
}

/// Reads `NODES n`, a header and so many rows of label, x and y, if the text starts so, and returns the line after them.
/// The links know the nodes by their numbers.
fn repetita_nodes(path: &Path, text: &str, builder: &mut TopologyBuilder<'_>) -> Result<Option<usize>, Error> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let count = lines.next().and_then(|(_, line)| line.trim().strip_prefix("NODES ")?.trim().parse::<usize>().ok());
    let (Some(count), mut end) = (count, 0) else { return Ok(None) };
    for (id, (line, row)) in lines.skip(1).take(count).enumerate() {
        let cells: Vec<&str> = row.split_whitespace().collect();
        let [label, x, y] = cells[..] else {
            return Err(Error::at_line(path, line, format!("expected label, x and y for each of {count} nodes")));
        };
        let position =
            decimal(x).zip(decimal(y)).filter(|&(x, y)| x.abs() <= 360.0 && y.abs() <= 90.0 && (x, y) != (0.0, 0.0));
        let node = Node { id: id.to_string().into(), label: Some(label.into()), position: position.map(Into::into) };
        builder.topology.push_node(node).map_err(|cause| Error::at_line(path, line, cause))?;
        end = line + 1;
    }
    Ok(Some(end))
}

/// A table lists either each two-way link once, or each direction in a row of its own.
fn is_directed(path: &Path, entries: &[Entry]) -> Result<bool, Error> {
    let listed: BTreeSet<(&str, &str)> = entries.iter().map(|entry| (&*entry.ends[0], &*entry.ends[1])).collect();
    let links = entries.iter().filter(|entry| entry.ends[0] != entry.ends[1]);
    let (both_ways, one_way): (Vec<_>, Vec<_>) =
        links.partition(|entry| listed.contains(&(&entry.ends[1], &entry.ends[0])));
    match (both_ways.first(), one_way.first()) {
        (Some(both), Some(one)) => Err(Error::at_line(
            path,
            one.line,
            format!(
                "this link has no row for the way back, but the one on line {} has; say {} if each row is \
                 one way, or {} if each is both ways",
                both.line,
                Setting::Directed,
                Setting::Undirected
            ),
        )),
        (both, _) => Ok(both.is_some()),
    }
}

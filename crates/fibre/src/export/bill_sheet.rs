//! The workbook's bill, in which every cost and total is a formula.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::sheet::{Sheet, cell_name, sum_of};
use crate::assess::AssessedDesign;
use crate::check::{Bill, BillItem, hundredths};
use crate::problem::{Cost, Prices};

const PRICE: usize = 3;
const CURRENCY: usize = 5;
/// The columns of the quantity and the cost: of the whole network, of what was built, and of what this phase adds.
pub(super) const WHOLE: [usize; 2] = [1, 4];
pub(super) const BUILT: [usize; 2] = [6, 7];
pub(super) const ADDED: [usize; 2] = [8, 9];

/// With the rows that the summary refers to.
pub(super) struct BillSheet {
    pub sheet: Sheet,
    /// Those of the trench, of the cable, and of the equipment.
    pub parts: [Range<usize>; 3],
    pub rounding: usize,
    pub build_cost: usize,
    /// If anything comes on top of the build cost.
    pub grand_total: Option<usize>,
}

fn add_row(sheet: &mut Sheet, label: &str, currency: &str) -> usize {
    let mut row = vec![Value::Null; sheet.columns.len()];
    (row[0], row[CURRENCY]) = (json!(label), json!(currency));
    sheet.rows.push(row);
    sheet.rows.len() - 1
}

fn add_item_row(sheet: &mut Sheet, item: &BillItem, currency: &str) -> usize {
    let row = add_row(sheet, &item.item, currency);
    (sheet.rows[row][2], sheet.rows[row][PRICE]) = (json!(item.unit), json!(item.price));
    row
}

/// Without an item, none is bought.
fn fill(sheet: &mut Sheet, row: usize, [quantity, cost]: [usize; 2], item: Option<&BillItem>) {
    sheet.rows[row][quantity] = json!(item.map_or(0.0, |item| item.quantity));
    let formula = format!("ROUND({}*{},2)", cell_name(row, quantity), cell_name(row, PRICE));
    sheet.set_formula(row, cost, formula, item.map_or(0.0, BillItem::product));
}

/// Adds the lines that come on top of the row `build_cost`, and returns the row of the grand total.
fn add_extras(sheet: &mut Sheet, bill: &Bill, build_cost: usize) -> usize {
    let added = bill.added_extra_items.as_ref().zip(bill.added_grand_total);
    for item in &bill.extra_items {
        add_item_row(sheet, item, &bill.currency);
    }
    let last = add_row(sheet, "grand total", &bill.currency);
    for (columns, extras) in [(WHOLE, Some((&bill.extra_items, bill.grand_total))), (ADDED, added)] {
        let Some((items, total)) = extras else { continue };
        for (row, item) in (build_cost + 1..).zip(items) {
            fill(sheet, row, columns, Some(item));
            if item.unit == "%" {
                // The price's cell has the whole network's sum, so a phase sums its own.
                let ([quantity, cost], above) = (columns, sum_of("", build_cost..row, columns[1]));
                let sum = if columns == WHOLE {
                    sheet.set_formula(row, PRICE, above, item.price);
                    cell_name(row, PRICE)
                } else {
                    sheet.set_formula(row, quantity, cell_name(row, WHOLE[0]), item.quantity);
                    above
                };
                sheet.set_formula(row, cost, format!("ROUND({}*{sum}/100,2)", cell_name(row, quantity)), item.cost);
            }
        }
        sheet.set_formula(last, columns[1], sum_of("", build_cost..last, columns[1]), total);
    }
    last
}

/// With locks, each item is also split into what was built and what this phase adds.
pub(super) fn bill_sheet(assessed: &AssessedDesign<'_>, prices: &Prices, bill: &Bill) -> BillSheet {
    let phases = Bill::with_unpriced(assessed.problem, prices, assessed.design);
    let more = if phases.len() > 1 { ",built_quantity,built_cost,added_quantity,added_cost" } else { "" };
    let mut sheet = Sheet::new("Bill", &format!("item,quantity,unit,price,cost,currency{more}"), Vec::new())
        .with_two_decimals("quantity,price,cost,built_quantity,built_cost,added_quantity,added_cost");
    let part_of =
        |item: &BillItem| ["trench", "cable"].iter().position(|part| item.item.starts_with(part)).unwrap_or(2);
    let mut items: IndexMap<&str, &BillItem> = phases.iter().flatten().map(|item| (&*item.item, item)).collect();
    items.sort_by_key(|_, item| part_of(item));
    for item in items.values() {
        add_item_row(&mut sheet, item, &bill.currency);
    }
    let has_extras = !bill.extra_items.is_empty();
    let rounding = add_row(&mut sheet, "rounding", &bill.currency);
    let build_cost = add_row(&mut sheet, if has_extras { "build cost" } else { "total" }, &bill.currency);
    let totals: [Option<Cost>; 3] = [Some(bill.build_cost), bill.built_cost, bill.added_cost];
    for ((phase, columns), total) in phases.iter().zip([WHOLE, BUILT, ADDED]).zip(totals.into_iter().flatten()) {
        let own: IndexMap<&str, &BillItem> = phase.iter().map(|item| (&*item.item, item)).collect();
        for (row, name) in items.keys().enumerate() {
            fill(&mut sheet, row, columns, own.get(name).copied());
        }
        let rest = total as f64 - sheet.sum(0..rounding, columns[1]);
        sheet.rows[rounding][columns[1]] = json!(hundredths(rest));
        sheet.set_formula(build_cost, columns[1], sum_of("", 0..build_cost, columns[1]), total as f64);
    }
    let grand_total = has_extras.then(|| add_extras(&mut sheet, bill, build_cost));
    sheet.is_list = false;
    sheet.bold_rows = [build_cost].into_iter().chain(grand_total).collect();
    let start = |part: usize| items.partition_point(|_, item| part_of(item) < part);
    BillSheet { sheet, parts: [0, 1, 2].map(|part| start(part)..start(part + 1)), rounding, build_cost, grand_total }
}

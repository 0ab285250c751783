//! The sites that are marked to get two entries.

use super::reading::Reading;
use crate::error::Error;
use crate::problem::SiteTable;
use crate::setting::Setting;
use crate::table::{cell_text, find_column, quoted, yes_or_no};

pub(super) const TWO_ENTRIES: &[&str] = &["two_entries", "dual_entry", "diverse_entry"];

/// Ascending. Only the build objective knows of entries, so without it there are none.
pub(crate) fn marked_sites(
    table: &SiteTable,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<usize>, Error> {
    let column = find_column(&table.columns, TWO_ENTRIES);
    let cell = |site: usize| column.and_then(|column| table.rows[site].get(column)).map(cell_text).unwrap_or_default();
    if options.book.is_none() {
        let fix = format!("two entries apply to build cost; add {:#} or {:#}", Setting::Prices, Setting::MaxOutage);
        if !options.two_entries.is_empty() {
            return Err(Error::Usage(fix));
        }
        if (0..table.rows.len()).any(|site| yes_or_no(&cell(site)) == Ok(true)) {
            warnings.push(fix);
        }
        return Ok(Vec::new());
    }
    let mut marked = Vec::new();
    for (site, id) in table.ids.iter().enumerate() {
        let is_marked = yes_or_no(&cell(site))
            .map_err(|cause| Error::Usage(format!("site {}: two_entries: {cause}", quoted(id))))?;
        if is_marked {
            marked.push(site);
        }
    }
    for id in &options.two_entries {
        let unknown = || Error::Usage(format!("{} names {}, but no site has that id", Setting::TwoEntries, quoted(id)));
        marked.push(table.ids.get_index_of(id.trim()).ok_or_else(unknown)?);
    }
    marked.sort_unstable();
    marked.dedup();
    Ok(marked)
}

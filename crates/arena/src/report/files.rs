//! The files of a report.

use std::path::{Path, PathBuf};

use super::findings::Report;
use super::plots::{MAX_CHARTED_CONDITIONS, plots};
use super::sheets::SHEETS;
use super::{csv, page};
use crate::anytime::{Ledger, MovedAside, Provenance, protect};
use crate::error::Error;

impl Report {
    /// Writes `report.html`, `cells.csv` and `trials.csv` into a folder, then a suite's `tasks.csv`,
    /// each plot as SVG and each table as
    /// Markdown, and returns their paths. A file there that `report.record.json` does not show to be ours and unedited
    /// moves to `FILE.N.old`.
    ///
    /// # Errors
    /// If one of them is a source, or cannot be written.
    pub fn save(&self, folder: &Path, mut on_moved: impl FnMut(MovedAside)) -> Result<Vec<PathBuf>, Error> {
        let (plots, sheets) = (plots(self), self.sheets());
        let tables = [("cells.csv", csv::cells(self)), ("trials.csv", csv::trials(self))];
        let main = [("report.html", page::page(self, &plots, &sheets, folder))].into_iter().chain(tables);
        let mut files: Vec<(PathBuf, String)> = main.map(|(name, text)| (folder.join(name), text)).collect();
        if !self.tasks.is_empty() {
            files.push((folder.join("tasks.csv"), csv::tasks(self)));
        }
        files.extend(plots.iter().map(|plot| (folder.join(format!("{}.svg", plot.name)), plot.svg())));
        files.extend(sheets.iter().map(|sheet| (folder.join(format!("{}.md", sheet.name)), sheet.markdown())));
        let record = folder.join("report.record.json");
        files.iter().map(|(path, _)| path).chain([&record]).try_for_each(|path| protect(&self.sources, path))?;
        // A report is quickly made again from its sources, so one of ours gives way whatever those were.
        let any = Provenance::default();
        let mut ledger = Ledger::open(&record, &any)?;
        ledger.sweep();
        let plots = (1..=MAX_CHARTED_CONDITIONS)
            .map(|number| format!("progress-{number}"))
            .chain(["trials".into(), "differences".into()]);
        let possible = plots
            .map(|name| format!("{name}.svg"))
            .chain(SHEETS.map(|name| format!("{name}.md")))
            .chain(["tasks.csv".into()])
            .map(|name| folder.join(name));
        let stale: Vec<PathBuf> =
            possible.filter(|path| ledger.lists(path) && files.iter().all(|file| file.0 != *path)).collect();
        let contents: Vec<(&Path, &[u8])> = files.iter().map(|(path, text)| (&**path, text.as_bytes())).collect();
        ledger.save(&contents, &stale.iter().map(PathBuf::as_path).collect::<Vec<_>>(), &mut on_moved)?;
        ledger.close().map(|()| files.into_iter().map(|(path, _)| path).collect())
    }
}

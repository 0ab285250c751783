//! The files of an attack: its result, its page, their record, and the input on which a program failed.

use std::path::{Path, PathBuf};

use crate::anytime::{MovedAside, protect, save_beside_others};
use crate::error::Error;
use crate::setting::Setting;
use crate::source::Source;

#[derive(Clone)]
pub struct ResultFiles {
    pub result: PathBuf,
    pub page: PathBuf,
    pub record: PathBuf,
}

impl ResultFiles {
    /// Fails if one of them would replace an input.
    pub fn at(result: &Path, inputs: &[Source]) -> Result<ResultFiles, Error> {
        let page = Some(result.with_extension("html")).filter(|page| page != result);
        let page = page.unwrap_or_else(|| result.with_added_extension("html"));
        let record = page.with_extension("record.json");
        [result, &page, &record].into_iter().try_for_each(|path| protect(inputs, path))?;
        if result.is_dir() {
            let (folder, setting) = (result.display(), Setting::Out);
            return Err(Error::Usage(format!("{folder} is a folder; give {setting} the name of a file")));
        }
        Ok(ResultFiles { result: result.into(), page, record })
    }
}

/// Saves what a program failed on beside the result `out`: as a `case` to replay, and as the `lines` that the program
/// read. Returns each file with what it is, of which the first is `what`.
pub fn save_fault(
    out: &Path,
    inputs: &[Source],
    what: &'static str,
    [case, lines]: [String; 2],
    on_moved: impl FnMut(MovedAside),
) -> Result<Vec<(&'static str, PathBuf)>, Error> {
    let files = [(out.with_extension("fault.json"), case), (out.with_extension("fault.jsonl"), lines)];
    files.iter().try_for_each(|(path, _)| protect(inputs, path))?;
    save_beside_others(&files)?.into_iter().for_each(on_moved);
    Ok([what, "the same as input for the program"].into_iter().zip(files.map(|(path, _)| path)).collect())
}

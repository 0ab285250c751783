//! A generated city and its streets, saved together.

use std::path::Path;

use super::city::{city, town};
use super::street_grid::streets_text;
use crate::anytime::{MovedAside, is_within, save_beside_others};
use crate::error::Error;
use crate::export::{contest_files, sites_text};
use crate::setting::Setting;

/// About as many as in Paris.
const TOWERS_PER_HUB: usize = 50;

/// For a city of so many towers.
pub fn usual_hubs(towers: usize) -> usize {
    towers.div_ceil(TOWERS_PER_HUB).max(1)
}

/// Writes a seeded city as a sites file if `out` ends in `.csv`, and otherwise as a contest folder; and to `streets` a
/// street grid for it. Returns the different files that were in the way, which have moved to `FILE.N.old`.
///
/// # Errors
/// If the size is past a limit, two of the files are one, or a file cannot be written.
pub fn write_city(
    towers: usize,
    hubs: Option<usize>,
    seed: u64,
    out: &Path,
    streets: Option<&Path>,
) -> Result<Vec<MovedAside>, Error> {
    let is_map = out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
    let city = &if is_map { town } else { city }(towers, hubs.unwrap_or(usual_hubs(towers)), seed)?;
    let mut files = if is_map {
        vec![(out.into(), sites_text(city)?)]
    } else {
        contest_files(city)?.map(|(name, text)| (out.join(name), text)).into()
    };
    if let Some(path) = streets {
        if files.iter().any(|(file, _)| is_within(file, path) || is_within(path, file)) {
            let (streets, out) = (Setting::Streets, Setting::Out);
            return Err(Error::Usage(format!("{streets} and {out} name the same file; change one")));
        }
        files.push((path.into(), streets_text(city, seed)?));
    }
    save_beside_others(&files)
}

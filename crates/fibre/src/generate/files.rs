//! A generated city and its streets, saved together.

use std::path::Path;

use super::street_grid::streets_text;
use crate::anytime::{MovedAside, is_within, save_beside_others};
use crate::error::Error;
use crate::export::{contest_folder, sites_text};
use crate::model::Instance;
use crate::setting::Setting;

/// Writes a map as a sites file and any other city as a contest folder, and with `streets` a street grid from that seed
/// at that path. Returns the different files that were in the way, which have moved to `FILE.N.old`.
///
/// # Errors
/// If the city has no positions, two of the files are one, or a file cannot be written.
pub fn write_city(city: &Instance, out: &Path, streets: Option<(u64, &Path)>) -> Result<Vec<MovedAside>, Error> {
    let mut files = if city.map.is_some() { vec![(out.into(), sites_text(city)?)] } else { contest_folder(city, out)? };
    if let Some((seed, path)) = streets {
        if files.iter().any(|(file, _)| is_within(file, path) || is_within(path, file)) {
            let (streets, out) = (Setting::Streets, Setting::Out);
            return Err(Error::Usage(format!("{streets} and {out} name the same file; change one")));
        }
        files.push((path.into(), streets_text(city, seed)?));
    }
    save_beside_others(&files)
}

//! Writes an instance: as the contest's folder, or as a sites file.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::anytime::save_beside_others;
use crate::error::Error;
use crate::model::{Instance, MAX_SITES, Positions};

fn points_of(instance: &Instance) -> Result<&[[f64; 2]], Error> {
    match instance.positions() {
        Positions::Plane(points) | Positions::Globe(points) => Ok(points),
        Positions::Unknown => Err(Error::Usage(format!("{} has no coordinates to write", instance.name))),
    }
}

/// Writes `nodes.csv` and `distances.csv` into `folder`, as the contest does. A different file that is there moves to
/// `FILE.N.old`.
///
/// # Errors
/// If the instance has no positions, has demands or more than [`MAX_SITES`] sites, or the files cannot be written.
pub fn write_contest_folder(instance: &Instance, folder: impl AsRef<Path>) -> Result<(), Error> {
    save_beside_others(&contest_folder(instance, folder.as_ref())?).map(drop)
}

pub(crate) fn contest_folder(instance: &Instance, folder: &Path) -> Result<Vec<(PathBuf, String)>, Error> {
    Ok(contest_files(instance)?.map(|(name, text)| (folder.join(name), text)).into())
}

/// The names and texts of a contest folder's files.
pub fn contest_files(instance: &Instance) -> Result<[(&'static str, String); 2], Error> {
    let unfit =
        |what: &str| Err(Error::Usage(format!("{} has {what}, which a contest folder cannot hold", instance.name)));
    if instance.has_demands() {
        return unfit("demands");
    } else if instance.site_count() > MAX_SITES {
        return unfit(&format!("more than {MAX_SITES} sites"));
    }
    let (mut nodes, mut distances) = (String::from("X;Y;Type\n"), String::new());
    for (from, [x, y]) in instance.sites().zip(points_of(instance)?) {
        let _ = writeln!(nodes, "{x};{y};{}", if instance.is_hub(from) { "distribution" } else { "terminal" });
        for to in instance.sites() {
            let _ = writeln!(distances, "{}", instance.distance(from, to));
        }
    }
    Ok([(DISTANCES, distances), (NODES, nodes)])
}

/// Writes the sites alone, as a spreadsheet of `id,type,lon,lat`, and `demand` if there are any. A different file
/// there moves to `FILE.N.old`.
///
/// # Errors
/// If the instance has no positions, or the file cannot be written.
pub fn write_sites(instance: &Instance, path: impl AsRef<Path>) -> Result<(), Error> {
    save_beside_others(&[(path.as_ref().into(), sites_text(instance)?)]).map(drop)
}

pub(crate) fn sites_text(instance: &Instance) -> Result<String, Error> {
    let mut text = format!("id,type,lon,lat{}\n", if instance.has_demands() { ",demand" } else { "" });
    for (site, [lon, lat]) in instance.sites().zip(points_of(instance)?) {
        let kind = if instance.is_hub(site) { "hub" } else { "tower" };
        let demand = instance.has_demands().then(|| format!(",{}", instance.demand(site)));
        let _ = writeln!(text, "{kind}-{site},{kind},{lon},{lat}{}", demand.unwrap_or_default());
    }
    Ok(text)
}

pub(crate) const NODES: &str = "nodes.csv";

pub(crate) const DISTANCES: &str = "distances.csv";

//! Saves the outcome of a run that had no output folder, or saves it once more.

use std::path::Path;

use super::incumbent::Incumbent;
use super::options::Event;
use super::outcome::Outcome;
use super::scheduler::Aim;
use super::store::Store;
use super::views::Apart;
use crate::anytime::{MovedAside, protect, save_beside_others};
use crate::error::Error;
use crate::model::Instance;

impl Outcome {
    /// Writes all that a run of `instance` with this folder would have written. As there, a valid design that is at
    /// least as good stays, so the outcome that is returned may have another.
    ///
    /// # Errors
    /// If a file would replace an input or cannot be written, or the outcome is not of this instance.
    pub fn save(&self, instance: &Instance, folder: &Path, mut on_event: impl FnMut(Event)) -> Result<Outcome, Error> {
        let (judged, store) = (self.judged(instance)?, Store::new(instance, folder, self.is_diverse)?);
        let mut incumbent = Incumbent::new(instance, Some(store), Aim::Design);
        incumbent.recover(&mut on_event)?;
        incumbent.keep(judged, &mut on_event)?;
        incumbent.best_bound.best.clone_from(&self.certificate);
        incumbent.save_bound(&mut on_event)?;
        incumbent.finish(self.history.clone(), Apart::AsIn(self), &mut on_event)
    }

    /// Writes the one [`file`](Outcome::file) whose ending the path has. Returns the different file that was in the
    /// way, which has moved to `FILE.N.old`.
    ///
    /// # Errors
    /// As for [`Outcome::file`] and [`Outcome::save`].
    pub fn save_file(&self, instance: &Instance, path: &Path) -> Result<Vec<MovedAside>, Error> {
        protect(&instance.sources, path)?;
        let name = format!(".{}", path.file_name().unwrap_or_default().display()).to_lowercase();
        // `trench.txt` comes before `txt`.
        let known = self.endings(instance).into_iter().find(|ending| name.ends_with(&format!(".{ending}")));
        let ending = known.or(name.rsplit('.').next()).unwrap_or_default();
        save_beside_others(&[(path.into(), self.file(instance, ending)?)])
    }
}

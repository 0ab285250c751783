//! Saves the outcome of a run that had no output folder, or saves it once more.

use std::path::Path;

use super::event::Event;
use super::incumbent::Incumbent;
use super::judged::Judged;
use super::outcome::Outcome;
use super::scheduler::Aim;
use super::store::Store;
use crate::anytime::{MovedAside, protect, save_beside_others};
use crate::error::Error;

impl Outcome {
    /// Writes all that a run with this folder would have written. As there, a valid design that is at least as good
    /// stays, so the outcome that is returned may have another.
    ///
    /// # Errors
    /// If a file would replace an input, or cannot be written.
    pub fn save(&self, folder: &Path, mut on_event: impl FnMut(Event)) -> Result<Outcome, Error> {
        self.save_in(folder, &mut on_event)
    }

    fn save_in(&self, folder: &Path, on_event: &mut dyn FnMut(Event)) -> Result<Outcome, Error> {
        let instance = &self.instance;
        let judged = Judged::new(instance, self.design.clone())?;
        let mut incumbent = Incumbent::new(instance, Some(Store::new(instance, folder, true)?), Aim::Design);
        incumbent.recover(on_event)?;
        incumbent.keep(judged, on_event)?;
        incumbent.best_bound.best.clone_from(&self.certificate);
        incumbent.save_bound(on_event)?;
        incumbent.finish(self.history.clone(), on_event)
    }

    /// Writes the one [`file`](Outcome::file) whose ending the path has. Returns the different file that was in the
    /// way, which has moved to `FILE.N.old`.
    ///
    /// # Errors
    /// As for [`Outcome::file`] and [`Outcome::save`].
    pub fn save_file(&self, path: &Path) -> Result<Vec<MovedAside>, Error> {
        protect(&self.instance.files(), path)?;
        let name = format!(".{}", path.file_name().unwrap_or_default().display()).to_lowercase();
        // `trench.txt` comes before `txt`.
        let known = self.endings().into_iter().find(|ending| name.ends_with(&format!(".{ending}")));
        let ending = known.or(name.rsplit('.').next()).unwrap_or_default();
        save_beside_others(&[(path.into(), self.file(ending)?)])
    }
}

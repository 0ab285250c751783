//! Saves the files of an audit.

use std::path::{Path, PathBuf};

use super::audited::Audit;
use crate::anytime::{Ledger, MovedAside, Provenance, protect};
use crate::error::Error;
use crate::gis::{geojson_text, geojson_with_metadata};

/// Of the layers' columns.
const VERSION: u32 = 1;

impl Audit {
    /// What exists, the fixes, the sites and the worst digs as one collection, told apart by their `kind`.
    pub fn geojson(&self) -> String {
        geojson_with_metadata(geojson_text(&self.layers().each_ref(), VERSION), &self.label())
    }

    /// It marks the layers as ours, for an audit that reads them again.
    fn label(&self) -> String {
        format!(r#"{{"audit":{VERSION},"openstreetmap":{}}}"#, self.is_openstreetmap)
    }

    /// `NAME.audit`, with a number if an input is named so, as the layers of an earlier audit are.
    fn stem(&self) -> Result<String, Error> {
        let name = &self.findings.name;
        if name.is_empty() || name.contains(std::path::is_separator) {
            return Err(Error::Usage(format!("the name '{name}' cannot name a file")));
        }
        let taken: Vec<String> = self
            .inputs
            .iter()
            .filter_map(|input| Some(input.name().file_name()?.to_string_lossy().to_lowercase()))
            .collect();
        let is_free =
            |stem: &String| !taken.iter().any(|input| input.starts_with(&format!("{}.", stem.to_lowercase())));
        let mut stems =
            [format!("{name}.audit")].into_iter().chain((2..).map(|number| format!("{name}.audit-{number}")));
        Ok(stems.find(is_free).expect("the numbers never run out"))
    }

    /// Writes the page, the layers and the table of sites into a folder. Returns each path with its key in the JSON.
    /// It replaces only unedited files of an earlier audit, and moves any others aside.
    ///
    /// # Errors
    /// If a file would replace an input, or cannot be written.
    pub fn save(
        &self,
        folder: &Path,
        mut on_moved: impl FnMut(MovedAside),
    ) -> Result<Vec<(&'static str, PathBuf)>, Error> {
        let stem = self.stem()?;
        let path = |ending: &str| folder.join(format!("{stem}.{ending}"));
        let files = [
            ("page", path("html"), self.page().into_bytes()),
            ("geojson", path("geojson"), self.geojson().into_bytes()),
            #[cfg(feature = "map-formats")]
            ("geopackage", path("gpkg"), {
                let (layers, crs) = (self.layers(), self.sites.crs.as_ref());
                crate::gis::geopackage_bytes(&layers.each_ref(), super::styles::style_of, &self.label(), crs)
                    .map_err(|cause| Error::io("write", &path("gpkg"))(std::io::Error::other(cause.to_string())))?
            }),
            ("sites_table", path("sites.csv"), self.sites_table().into_bytes()),
        ];
        // By any other name, a check of the folder would take the layers for a design.
        let (record, provenance) = (path("html.record.json"), Provenance::default());
        for output in files.iter().map(|(_, path, _)| path).chain([&record]) {
            protect(&self.inputs, output)?;
        }
        let contents: Vec<(&Path, &[u8])> = files.iter().map(|(_, path, bytes)| (&**path, &**bytes)).collect();
        let mut ledger = Ledger::open(&record, &provenance)?;
        ledger.save(&contents, &[], &mut on_moved)?;
        ledger.close()?;
        Ok(files.into_iter().map(|(key, path, _)| (key, path)).collect())
    }
}

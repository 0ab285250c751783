//! The trench of a saved design duct by duct, which only its GeoPackage has.

use super::design::line_of;
use crate::comparison::SavedDuct;
use crate::export::{Label, RENAMED, saved_file};
use crate::gis::{Feature, Wanted, is_on_globe, length_of, read_layer, read_metadata};
use crate::problem::MAX_MONEY;
use crate::setting::Setting;
use crate::source::Source;
use crate::table::cell_text;

/// The layer has been edited if it is off the design's trench by a metre, and by this share for rounding.
const EDITED_SHARE: f64 = 1e-3;

/// A column of costs, unless what it holds cannot be one.
pub(super) fn money(feature: &Feature, column: &str) -> Option<f64> {
    cell_text(feature.properties.get(column)?).parse().ok().filter(|cost: &f64| cost.abs() <= MAX_MONEY)
}

/// From the file itself, or from the GeoPackage beside it if that has the same `label`. Designs compare without their
/// ducts, so a layer that is missing, damaged or edited counts as none.
pub(super) fn ducts_of(file: &Source, label: &Label) -> Option<Vec<SavedDuct>> {
    let mut package = file.clone();
    if file.ending() != "gpkg" {
        let (folder, stem) = (file.on_disk()?.parent()?, file.file_stem()?.to_str()?);
        package = saved_file(folder, stem.strip_suffix(RENAMED).unwrap_or(stem), "gpkg")?.into();
        let beside = Label::parse(&read_metadata(&package)?)?;
        if beside.figures != label.figures || beside.made_with != label.made_with {
            return None;
        }
    }
    let mut ducts = Vec::new();
    let mut add = |feature: Feature| {
        let text = |name: &str| feature.properties.get(name).map(cell_text).unwrap_or_default();
        let shape = feature.geometry.as_ref().and_then(line_of).filter(|line| line.iter().copied().all(is_on_globe));
        ducts.push(SavedDuct {
            shape: shape.unwrap_or_default(),
            is_drop: text("kind") == "drop",
            street: text("street"),
            cost: money(&feature, "cost"),
        });
        Ok(())
    };
    let wanted = Wanted { name: Some("ducts"), has_lines: true, setting: Setting::StreetsLayer };
    read_layer(&package, wanted, &mut add).ok()?;
    let (drawn, stored): (f64, f64) =
        (ducts.iter().map(|duct| length_of(&duct.shape)).sum(), label.figures.trench_metres);
    ((drawn - stored).abs() <= 1.0 + EDITED_SHARE * stored).then_some(ducts)
}

//! TOTEM's traffic matrices, as the GÉANT data set has them (Uhlig and others, 2006).

use std::path::Path;

use super::tables::{Entry, Listing};
use super::xml::{Element, line_finder};
use crate::error::Error;
use crate::model::Unit;
use crate::table::{decimal, quoted};

/// `root` is the element `TrafficMatrixFile`.
pub(super) fn read(path: &Path, text: &str, root: &Element) -> Result<Listing, Error> {
    let info = || root.all("info");
    let time = info().flat_map(|info| info.all("date")).next().map(|date| date.text.trim().into());
    let mut units = info().flat_map(|info| info.all("units")).flat_map(|units| units.all("unit"));
    let unit = units.find(|unit| unit.attribute("type") == Some("bandwidth"));
    let unit = unit.and_then(|unit| Unit::parse(unit.attribute("value")?));
    let (mut matrices, line, mut entries) = (root.all("IntraTM"), line_finder(text), Vec::new());
    let (Some(matrix), None) = (matrices.next(), matrices.next()) else {
        return Err(Error::in_file(path, "a TOTEM file needs one <IntraTM>"));
    };
    for source in matrix.all("src") {
        for target in source.all("dst") {
            let fault = |cause: String| Error::at_line(path, line(target), cause);
            let ends = source.attribute("id").zip(target.attribute("id"));
            let ends = ends.ok_or_else(|| fault("each <src> and <dst> needs an id".into()))?;
            let amount = target.text.trim();
            let amount = decimal(amount).ok_or_else(|| fault(format!("{} is not a number", quoted(amount))))?;
            entries.push(Entry::new(line(target), ends.into(), amount));
        }
    }
    Ok(Listing { entries, unit, time })
}

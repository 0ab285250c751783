//! Which system the coordinates of a table of sites are in.

use crate::gis::{Crs, Extent};
use crate::problem::SiteTable;
use crate::setting::Setting;

/// Turns the table's positions into longitude and latitude. `column` is the name over the first coordinate.
/// A fault comes with its site.
pub(super) fn place_table(
    table: &mut SiteTable,
    column: &str,
    crs: Option<&Crs>,
    warnings: &mut Vec<String>,
) -> Result<(), (usize, String)> {
    let mut extent = Extent::default();
    table.positions.iter().for_each(|&position| extent.add(position));
    let column = column.to_lowercase();
    let says_degrees = ["lon", "lng"].iter().any(|start| column.starts_with(start));
    match crs {
        // The system is then meant for another file.
        Some(crs) if crs.is_grid() && extent.is_on_globe() && (says_degrees || !extent.could_be_metres()) => {
            if !says_degrees {
                warnings
                    .push(format!("the coordinates are too small for {crs}, and are read as longitude and latitude"));
            }
        }
        Some(crs) if !crs.is_lon_lat() => {
            for (site, position) in table.positions.iter_mut().enumerate() {
                *position = crs.place(*position).map_err(|cause| (site, cause))?;
            }
            warnings.extend(crs.doubt());
            table.crs = Some(crs.clone());
        }
        Some(crs) => table.crs = Some(crs.clone()),
        None if says_degrees || !extent.is_on_globe() || !extent.could_be_metres() => {}
        None => {
            let doubt = format!(
                "as degrees, the coordinates under {column} would span thousands of kilometres; name their system with \
                 {:#}, which is EPSG:4326 if they are degrees",
                Setting::Crs
            );
            if column.starts_with("easting") {
                return Err((0, doubt));
            }
            warnings.push(doubt);
        }
    }
    Ok(())
}

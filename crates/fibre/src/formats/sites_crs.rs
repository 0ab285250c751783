//! Which system the coordinates of a table of sites are in.

use super::coordinate_columns::SiteColumns;
use super::reading::Reading;
use crate::gis::{Crs, Extent, Position};
use crate::problem::SiteTable;
use crate::setting::Setting;
use crate::table::words;

/// No grid is used this many metres from its middle, so a larger coordinate is no easting.
const WIDEST_ZONE: f64 = 600_000.0;

/// The metres in the unit that a column's name states, as `x_km` does.
fn stated_unit(name: &str) -> Option<f64> {
    words(name).iter().find_map(|word| match &**word {
        "km" | "xkm" | "kilometres" | "kilometers" => Some(1000.0),
        "m" | "metres" | "meters" => Some(1.0),
        _ => None,
    })
}

/// Whether a number could be degrees, minutes and seconds run together.
fn could_be_packed(number: f64) -> bool {
    let number = number.abs();
    number < 1_800_000.0 && number % 100.0 < 60.0 && number % 10_000.0 < 6_000.0
}

/// As degrees, these would be a kilometre coarse and a hundred apart.
fn is_sketch(positions: &[Position]) -> bool {
    let is_round = |number: &f64| ((number * 100.0).round() - number * 100.0).abs() < 1e-6;
    let is_apart = |at: &Position| (0..2).any(|axis| (at[axis] - positions[0][axis]).abs() >= 1.0);
    positions.as_flattened().iter().all(is_round) && positions.iter().any(is_apart)
}

/// Surveyors call the northing X in such a grid, and a GIS the easting. Only one order may fit the grid.
fn order_x_and_y(positions: &mut [Position], crs: &Crs) -> Result<(), String> {
    let fits = |axis: usize| positions.iter().all(|at| crs.metres_from_meridian(at[axis]) <= WIDEST_ZONE);
    match [fits(0), fits(1)] {
        [true, false] => {}
        [false, true] => positions.iter_mut().for_each(|at| at.reverse()),
        _ => {
            let (lon, lat) = (Setting::LonColumn, Setting::LatColumn);
            return Err(format!(
                "in {crs} X is the northing, but a GIS writes the easting there; name the column of eastings with {lon:#}, \
                 and that of northings with {lat:#}"
            ));
        }
    }
    Ok(())
}

/// Turns the table's positions into longitude and latitude. A fault comes with its site.
pub(super) fn place_table(
    table: &mut SiteTable,
    layout: &SiteColumns,
    crs: Option<&Crs>,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<(), (usize, String)> {
    if table.positions.is_empty() {
        return Ok(());
    }
    let mut extent = Extent::default();
    table.positions.iter().for_each(|&position| extent.add(position));
    let (column, says_degrees) = (layout.name(layout.columns()[0]), layout.says_degrees());
    let is_strict = !options.is_of_release_2();
    let unit = stated_unit(&column).filter(|_| is_strict && !says_degrees);
    match crs {
        // The system is then meant for another file.
        Some(crs)
            if crs.is_grid()
                && unit.is_none()
                && extent.is_on_globe()
                && (says_degrees || !extent.could_be_metres()) =>
        {
            let doubt = format!("the coordinates are too small for {crs}, and are read as longitude and latitude");
            warnings.extend(Some(doubt).filter(|_| !says_degrees));
        }
        Some(crs) if !crs.is_lon_lat() => {
            crs.ensure_shifted(options.trust()).map_err(|cause| (0, cause))?;
            if let Some(unit) = unit.filter(|_| crs.is_grid()) {
                table.positions.as_flattened_mut().iter_mut().for_each(|length| *length *= unit / crs.metres_a_unit());
            }
            let is_chosen = options.lon_column.is_some() || options.lat_column.is_some();
            if is_strict && !is_chosen && layout.says_only_x() && crs.is_grid() && crs.x_is_northing() {
                order_x_and_y(&mut table.positions, crs).map_err(|cause| (0, cause))?;
            }
            for (site, position) in table.positions.iter_mut().enumerate() {
                *position = crs.place(*position).map_err(|cause| (site, cause))?;
            }
            warnings.extend(crs.doubt());
            table.crs = Some(crs.clone());
        }
        Some(crs) => table.crs = Some(crs.clone()),
        None if says_degrees
            && table.positions.as_flattened().iter().all(|&at| at.abs() > 180.0 && could_be_packed(at)) =>
        {
            return Err((
                0,
                format!(
                    "the coordinates under {column} are too large for degrees; if they are packed degrees, minutes and seconds, \
                 add (ddmmss) to the names of both columns, and otherwise name their system with {:#}",
                    Setting::Crs
                ),
            ));
        }
        None if says_degrees || !extent.is_on_globe() || !is_strict => {}
        None if unit.is_some() || extent.could_be_metres() || (layout.says_only_x() && is_sketch(&table.positions)) => {
            return Err((
                0,
                format!(
                    "the coordinates under {column} look like lengths, and as degrees would span hundreds or thousands of \
                 kilometres; name their system with {:#}, which is EPSG:4326 if they are degrees",
                    Setting::Crs
                ),
            ));
        }
        None => {}
    }
    Ok(())
}

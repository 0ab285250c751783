//! The rows of a spreadsheet of sites, or the points of a layer.

use std::io::BufRead;

use geo_types::Geometry;
use serde_json::Value;

use super::coordinate_columns::{Coordinates, SiteColumns};
use super::reading::Reading;
use super::site_rows::{add_hubs, id_column, identify};
use super::sites::SitesBuilder;
use super::sites_crs::place_table;
use super::totals::Totals;
use crate::error::Error;
use crate::gis::{
    Crs, Position, Wanted, centre, has_more_features_than, is_layer, parse_wkt, read_layer_with, refuse_foreign,
    wkt_system,
};
use crate::problem::MAX_MAP_SITES;
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{Decimals, Sample, Table, is_table, quoted};

/// The sites file, or the hub file.
#[derive(Clone, Copy)]
struct SitesFile<'a> {
    path: &'a Source,
    layer: (Option<&'a str>, Setting),
    are_hubs: bool,
}

/// A site is a point, or the middle of an outline. An empty shape is no position.
fn position_of(geometry: Option<&Geometry>) -> Result<Option<Position>, String> {
    let corners = |outline: &geo_types::Polygon| outline.exterior().points().skip(1).collect::<Vec<_>>();
    let points = match geometry {
        None => Vec::new(),
        Some(Geometry::Point(point)) => vec![*point],
        Some(Geometry::MultiPoint(points)) if points.len() <= 1 => points.0.clone(),
        Some(Geometry::Polygon(outline)) => corners(outline),
        Some(Geometry::MultiPolygon(outlines)) => outlines.iter().flat_map(corners).collect(),
        Some(Geometry::GeometryCollection(parts)) if parts.len() <= 1 => return position_of(parts.0.first()),
        Some(_) => return Err(format!("a site needs one point or an outline; give lines with {}", Setting::Streets)),
    };
    Ok(centre(points.into_iter().map(Position::from).filter(|position| !position.iter().any(|axis| axis.is_nan()))))
}

fn read_spreadsheet(
    source: SitesFile<'_>,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<SitesBuilder, Error> {
    let SitesFile { path, layer, are_hubs } = source;
    let given = [options.lon_column.as_deref(), options.lat_column.as_deref()];
    // A hub file need not have the columns of the sites.
    let recognise = |sample: &Sample| {
        are_hubs.then(|| SiteColumns::find(sample, [None; 2])).flatten().or_else(|| SiteColumns::find(sample, given))
    };
    let (table, layout) = Table::open(path, layer, options.decoding(), recognise)?.ok_or_else(|| {
        let (lon, lat) = (Setting::LonColumn, Setting::LatColumn);
        let fix =
            format!("start with a row such as id,type,lon,lat, or give their names or numbers with {lon} and {lat}");
        Error::in_file(path, format!("no header names the coordinates; {fix}"))
    })?;
    table.ensure_at_most(MAX_MAP_SITES, "sites", layout.first_line)?;
    let columns = layout.columns();
    let is_wkt = matches!(layout.coordinates, Coordinates::Wkt(_));
    let declared = if is_wkt { wkt_system(&table, columns[0])? } else { None };
    let crs = declared.as_ref().or(options.system.as_ref()).map(|crs| crs.under(options.trust()));
    let is_grid = crs.as_ref().is_some_and(Crs::is_grid) && !layout.says_degrees();
    let metres = is_grid.then(|| Decimals::of(&table, &columns)).transpose()?;

    let mut sites = SitesBuilder::default();
    sites.table.columns = layout.header.clone().unwrap_or_default();
    let id_column = id_column(&sites, options, are_hubs).ok().flatten();
    let (mut width, mut totals) = (sites.table.columns.len(), Totals::default());
    table.rows(|row| {
        if row.line < layout.first_line {
            return Ok(true);
        }
        table.ensure_fits(&row, layout.header.as_deref())?;
        let position = layout.position(&row, metres.as_ref(), |cell| position_of(Some(&parse_wkt(cell)?)));
        if totals.is_total(&row, position.as_ref().ok().copied().flatten()) {
            return Ok(true);
        }
        let position = position.map_err(|cause| {
            let site = id_column.map(|id| format!("site {}: ", quoted(row.cell(id)))).unwrap_or_default();
            row.error(site + &cause)
        })?;
        let mut cells: Vec<Value> = row.cells().iter().map(|&cell| cell.into()).collect();
        if let Some(position) = position.filter(|_| layout.is_plain()) {
            (cells[columns[0]], cells[columns[1]]) = (position[0].into(), position[1].into());
        }
        width = width.max(cells.len());
        sites.push(row.place(), position, cells).map_err(|cause| row.error(cause))?;
        Ok(true)
    })?;
    let unnamed = sites.table.columns.len()..width;
    sites.table.columns.extend(unnamed.map(|at| if layout.header.is_some() { String::new() } else { layout.name(at) }));
    sites.hidden = (0..width).filter(|&column| table.is_hidden(column)).collect();
    // Under other names, 0, 0 may be the corner of a local grid.
    if is_grid || layout.says_degrees() {
        sites.unplace_zeros(is_grid, options);
    }
    place_table(&mut sites.table, &layout, crs.as_ref(), options, warnings)
        .map_err(|(site, cause)| Error::from_file(path)(sites.fault(site, &cause)))?;
    Ok(sites)
}

fn read_points(
    source: SitesFile<'_>,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<SitesBuilder, Error> {
    if has_more_features_than(source.path, MAX_MAP_SITES) {
        return Err(Error::in_file(source.path, format!("there are more sites than the limit of {MAX_MAP_SITES}")));
    }
    let mut sites = SitesBuilder::default();
    let wanted = Wanted { name: source.layer.0, has_lines: false, setting: source.layer.1 };
    let crs = read_layer_with(source.path, wanted, options.assumed(), warnings, &mut |feature| {
        let position = position_of(feature.geometry.as_ref())?;
        sites.push_named(format!("feature {}", feature.number), position, feature.properties)
    })?;
    sites.table.crs = crs;
    Ok(sites)
}

/// A `.txt` may be a benchmark too, so it counts if it has the columns of coordinates.
pub(crate) fn is_sites_file(path: &Source, options: &Reading<'_>) -> bool {
    let is_benchmark = || {
        let has_key = |head: &[u8]| head.windows(9).any(|word| word.eq_ignore_ascii_case(b"DIMENSION"));
        path.open().is_ok_and(|mut file| file.fill_buf().is_ok_and(has_key))
    };
    let has_coordinates = || {
        let given = [options.lon_column.as_deref(), options.lat_column.as_deref()];
        let recognise = |sample: &Sample| SiteColumns::find(sample, given);
        let found = Table::open(path, (None, Setting::SitesLayer), options.decoding(), recognise);
        found.is_ok_and(|found| found.is_some())
    };
    is_table(path)
        || is_layer(path)
        || (path.ending() == "txt" && path.size().is_some() && !is_benchmark() && has_coordinates())
}

fn read_source(
    source: SitesFile<'_>,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<SitesBuilder, Error> {
    refuse_foreign(source.path)?;
    let read = if is_layer(source.path) { read_points } else { read_spreadsheet };
    let mut sites = read(source, options, warnings)?;
    sites.unplace_zeros(false, options);
    identify(&mut sites, options, source.are_hubs, warnings).map_err(Error::from_file(source.path))?;
    Ok(sites)
}

/// The sites with their ids and kinds, and after them those of the hub file.
pub(crate) fn read_sites(
    path: &Source,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<SitesBuilder, Error> {
    let layer = (options.sites_layer.as_deref(), Setting::SitesLayer);
    let mut sites = read_source(SitesFile { path, layer, are_hubs: false }, options, warnings)?;
    if let Some(path) = &options.hub_file {
        let (layer, known) = ((options.hub_layer.as_deref(), Setting::HubLayer), warnings.len());
        let hubs = read_source(SitesFile { path, layer, are_hubs: true }, options, warnings)?;
        warnings[known..].iter_mut().for_each(|warning| warning.insert_str(0, "in the hub file, "));
        add_hubs(&mut sites, hubs).map_err(Error::from_file(path))?;
    }
    Ok(sites)
}

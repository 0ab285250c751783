//! Gives the columns of a planner's sites their meaning, with the usual faults of such data named by site.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::reading::Reading;
use crate::error::Error;
use crate::gis::{Position, REPROJECT, TRUST_POSITIONS, Trust, in_space, is_on_globe, metres};
use crate::problem::{Constraints, MAX_MAP_SITES, Site, SiteKind, SiteTable};
use crate::setting::Setting;
use crate::table::{
    WholeNumbers, cell_text, column_number, find_column, identifier, lookalikes, quoted, some_of, yes_or_no,
};

pub(super) const ON_LOOP: &[&str] = &["on_loop", "must_be_on_loop"];
/// A site this many metres from the others is taken for swapped if it would then be a tenth as far.
const STRAY: f64 = 300_000.0;
/// A site is refused if it is this many metres from the middle of the sites, and this many times as far as most.
const FAR: f64 = 100_000.0;
const FAR_FACTOR: f64 = 20.0;
/// No land is within this many metres of longitude and latitude 0, 0.
const OPEN_SEA: f64 = 500_000.0;
/// Sites that name their own columns get a blank cell for each that they lack, which costs nothing in their file.
const MAX_BLANK_CELLS: usize = 50_000_000;

/// Sites as they come in, before their columns have a meaning.
#[derive(Default)]
pub(crate) struct SitesBuilder {
    pub table: SiteTable,
    /// Where each site is in its file, in words.
    pub places: Vec<String>,
    /// The rows that have no position, each with its place.
    pub unplaced: Vec<(String, Vec<Value>)>,
    pub id_column: Option<usize>,
    /// The demands in the further rows of a site, each after that site and the row's place.
    pub repeated_demands: Vec<(usize, String, Value)>,
    /// The columns that a workbook hides.
    pub hidden: Vec<usize>,
    /// The columns of sites that name their own.
    named: IndexSet<String>,
    blank_cells: usize,
}

impl SitesBuilder {
    pub fn fault(&self, site: usize, cause: &str) -> Error {
        let id = self.table.ids.get_index(site).map(|id| format!(", site {}", quoted(id))).unwrap_or_default();
        Error::Usage(format!("{}{id}: {cause}", self.places[site]))
    }

    pub fn cell(&self, site: usize, column: Option<usize>) -> String {
        column.and_then(|column| self.table.rows[site].get(column)).map(cell_text).unwrap_or_default()
    }

    pub fn column(&self, named: &Option<String>, usual: &[&str]) -> Result<Option<usize>, Error> {
        let Some(name) = named else { return Ok(find_column(&self.table.columns, usual)) };
        let missing = || {
            Error::Usage(format!(
                "there is no column {}; the columns are {}",
                quoted(name),
                some_of(&self.table.columns)
            ))
        };
        let numbered = column_number(name).filter(|&column| column < self.table.columns.len());
        find_column(&self.table.columns, &[name]).or(numbered).map(Some).ok_or_else(missing)
    }

    pub fn push(&mut self, place: String, position: Option<Position>, row: Vec<Value>) -> Result<(), String> {
        if self.table.rows.len() + self.unplaced.len() == MAX_MAP_SITES {
            return Err(format!("there are more sites than the limit of {MAX_MAP_SITES}"));
        }
        let Some(position) = position else {
            self.unplaced.push((place, row));
            return Ok(());
        };
        self.places.push(place);
        self.table.positions.push(position);
        self.table.rows.push(row);
        Ok(())
    }

    /// Adds a site that names its own columns.
    pub fn push_named(
        &mut self,
        place: String,
        position: Option<Position>,
        attributes: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<(), String> {
        let (mut row, mut filled) = (Vec::new(), 0);
        for (name, value) in attributes {
            let (column, is_new) = self.named.insert_full(name);
            if is_new {
                self.table.columns.push(self.named[column].clone());
            }
            row.resize(row.len().max(column + 1), Value::Null);
            row[column] = value;
            filled += 1;
        }
        self.blank_cells += row.len().saturating_sub(filled);
        if self.blank_cells > MAX_BLANK_CELLS {
            return Err(format!(
                "the sites have {} different attributes, and leave more blank than the limit of {MAX_BLANK_CELLS} cells; \
                 keep only the attributes that you need",
                self.named.len()
            ));
        }
        self.push(place, position, row)
    }

    /// Checks the identified sites as a whole, and returns the constraints that their columns hold.
    pub fn interpret(&mut self, options: &Reading<'_>, warnings: &mut Vec<String>) -> Result<Constraints, Error> {
        for id in &options.hub {
            let site = self.table.ids.get_index_of(identifier(id.trim())).ok_or_else(|| {
                let (id, known) = (quoted(id), some_of(&self.table.ids));
                Error::Usage(format!("{} names {id}, but no site has that id; the ids are {known}", Setting::Hubs))
            })?;
            self.table.kinds[site] = SiteKind::Hub;
        }
        let on_loop = find_column(&self.table.columns, ON_LOOP);
        let ports = find_column(&self.table.columns, &["ports", "max_ports"]);
        let (mut constraints, mut at_position, mut twins) = (Constraints::default(), FxHashMap::default(), Vec::new());
        for site in 0..self.table.rows.len() {
            let position @ [lon, lat] = self.table.positions[site];
            if !is_on_globe(position) {
                return Err(match is_on_globe([lat, lon]) {
                    true => self.swap_error(&[site]),
                    false => self.fault(site, &format!("the coordinates are {lon}, {lat}: {REPROJECT}")),
                });
            }
            twins.extend(
                at_position
                    .insert(position.map(f64::to_bits), site)
                    .map(|twin| format!("{} and {}", self.table.ids[twin], self.table.ids[site])),
            );
            let is_hub = self.table.kinds[site] == SiteKind::Hub;
            if yes_or_no(&self.cell(site, on_loop)).map_err(|cause| self.fault(site, &format!("on_loop: {cause}")))?
                && !is_hub
            {
                constraints.on_loop.insert(Site::at(site));
            }
            if let Some(cell) = Some(self.cell(site, ports)).filter(|cell| is_hub && !cell.is_empty()) {
                let count = WholeNumbers::default()
                    .read(&cell)
                    .map_err(|cause| self.fault(site, &format!("ports: {cause}")))?;
                constraints.ports.insert(Site::at(site), count as usize);
            }
        }
        if !self.table.kinds.contains(&SiteKind::Hub) {
            let fix = format!(
                "name one with {:#} or {:#}, give a site the type hub, or say which column and types mark hubs with {} \
                 and {}",
                Setting::Hubs,
                Setting::HubFile,
                Setting::TypeColumn,
                Setting::HubTypes
            );
            return Err(Error::Usage(format!("there is no hub; {fix}")));
        }
        if at_position.len() == 1 && self.table.rows.len() > 2 {
            let [lon, lat] = self.table.positions[0];
            return Err(Error::Usage(format!(
                "every site is at {lon}, {lat}; check the columns of coordinates, and that formulas were saved with \
                 their values"
            )));
        }
        warnings.extend(lookalikes(self.table.ids.iter().map(String::as_str)));
        if !twins.is_empty() {
            warnings.push(format!("duplicate positions, kept as separate sites: {}", some_of(twins)));
        }
        Ok(constraints)
    }

    /// Takes out the rows that pass a test, each with its place. The sites must have no ids yet.
    pub fn take_rows(&mut self, test: impl Fn(Position, &[Value]) -> bool) -> Vec<(String, Vec<Value>)> {
        let (rows, positions) = (std::mem::take(&mut self.table.rows), std::mem::take(&mut self.table.positions));
        let mut taken = Vec::new();
        for ((row, position), place) in rows.into_iter().zip(positions).zip(std::mem::take(&mut self.places)) {
            if test(position, &row) {
                taken.push((place, row));
            } else {
                self.table.rows.push(row);
                self.table.positions.push(position);
                self.places.push(place);
            }
        }
        taken
    }

    /// Many programs write 0, 0 where they found no position. It is one only if another site is near, or all are there.
    pub fn unplace_zeros(&mut self, is_grid: bool, options: &Reading<'_>) {
        // Streets show better whether a site is astray.
        let has_streets = options.streets.is_some() || options.ducts.is_some();
        if options.trust() > Trust::Nothing || (has_streets && !options.skip_unplaced) {
            return;
        }
        let is_far = |&[x, y]: &Position| {
            if is_grid { x.hypot(y) > FAR } else { metres(in_space([x, y]), in_space([0.0; 2])) > OPEN_SEA }
        };
        let mut others = self.table.positions.iter().filter(|&&position| position != [0.0; 2]).peekable();
        if others.peek().is_some() && others.all(is_far) {
            let zeros = self.take_rows(|position, _| position == [0.0; 2]);
            self.unplaced.extend(zeros);
        }
    }

    /// What a workbook hides is read, but is not for those who get the results. Demands are in the results anyway.
    pub fn remove_hidden_columns(&mut self) {
        let table = &mut self.table;
        let is_kept: Vec<bool> = (0..table.columns.len())
            .map(|column| !self.hidden.contains(&column) || table.demand_column == Some(column))
            .collect();
        fn keep<T>(cells: &mut Vec<T>, is_kept: &[bool]) {
            let mut is_kept = is_kept.iter();
            cells.retain(|_| is_kept.next() == Some(&true));
        }
        if is_kept.contains(&false) {
            keep(&mut table.columns, &is_kept);
            table.rows.iter_mut().for_each(|row| keep(row, &is_kept));
            table.demand_column =
                table.demand_column.map(|column| is_kept[..column].iter().filter(|&&kept| kept).count());
        }
    }

    pub fn swap_error(&self, swapped: &[usize]) -> Error {
        let list = self.table.list(swapped.iter().copied());
        self.fault(swapped[0], &format!("latitude and longitude look swapped for {list}; exchange them"))
    }

    /// Without streets, only the other sites can show that one is swapped, or misplaced.
    pub fn refuse_strays(&self, is_trusted: bool) -> Result<(), Error> {
        let middle = |mut values: Vec<f64>| {
            let half = values.len() / 2;
            *values.select_nth_unstable_by(half, f64::total_cmp).1
        };
        let centre =
            in_space([0, 1].map(|axis| middle(self.table.positions.iter().map(|position| position[axis]).collect())));
        let away = |position| metres(in_space(position), centre);
        let usual = middle(self.table.positions.iter().copied().map(away).collect());
        let is_swapped = |&site: &usize| {
            let [lon, lat] = self.table.positions[site];
            away([lon, lat]) > STRAY.max(10.0 * usual).max(10.0 * away([lat, lon]))
        };
        let swapped: Vec<usize> = (0..self.table.positions.len()).filter(is_swapped).collect();
        let strays = self.table.ids.iter().zip(&self.table.positions).map(|(id, &position)| (id, away(position)));
        let strays = strays.filter(|(_, away)| *away > FAR.max(FAR_FACTOR * usual));
        let strays = some_of(strays.map(|(id, away)| format!("{id} ({:.0} km)", away / 1000.0)));
        if !swapped.is_empty() {
            return Err(self.swap_error(&swapped));
        }
        if !strays.is_empty() && !is_trusted {
            let fix = format!("check the coordinates or, if they are right, add {TRUST_POSITIONS}");
            return Err(Error::Usage(format!("far from the other sites: {strays}; {fix}")));
        }
        Ok(())
    }
}

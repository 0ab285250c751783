//! An audit as map layers, and as a table of sites.

use serde_json::{Value, json};

use super::audited::Audit;
use super::findings::{DigPlace, Fix, SiteFinding};
use crate::check::hundredths;
use crate::gis::Layer;
use crate::streets::Class;
use crate::table::{cell_text, spreadsheet_text, to_csv};

const SITE_COLUMNS: &str = "id,name,status,gap_m,exposed_m,downtime_minutes,downtime_minutes_fixed";

/// What an existing duct is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Line,
    /// No line shows it, and a site needs it to reach its line.
    AssumedDrop,
    Unjoined,
}

impl Audit {
    /// The existing ducts that have a length.
    pub(super) fn existing(&self) -> impl Iterator<Item = (usize, Kind)> {
        let network = &self.network;
        let kind = |duct: usize| match network.graph.all[duct].class {
            _ if !network.is_laid[duct] => Kind::Unjoined,
            Class::Drop => Kind::AssumedDrop,
            _ => Kind::Line,
        };
        (network.graph.sites..network.existing).map(move |duct| (duct, kind(duct)))
    }

    fn site_rows(&self) -> impl Iterator<Item = Vec<Value>> {
        let names = self.sites.names();
        let row = move |(site, found): (usize, &SiteFinding)| {
            vec![
                json!(found.id),
                json!(names.get(site)),
                json!(found.status),
                json!(found.gap_metres),
                json!(found.exposed_metres),
                json!(found.downtime_minutes),
                json!(found.downtime_minutes_fixed),
            ]
        };
        self.findings.sites.iter().enumerate().map(row)
    }

    /// What exists, the fixes, the sites and the worst digs. Each has a column `kind`, since GeoJSON holds them as one.
    pub(super) fn layers(&self) -> [Layer; 4] {
        let cable = |(duct, kind): (usize, Kind)| {
            let own = &self.network.graph.all[duct];
            let worst_dig = (kind != Kind::Unjoined).then_some(self.duct_losses[duct][0]);
            let kind = match kind {
                Kind::Line => "existing",
                Kind::AssumedDrop => "assumed-drop",
                Kind::Unjoined => "unjoined",
            };
            (own.shape.clone(), vec![json!(kind), json!(hundredths(own.metres)), json!(worst_dig)])
        };
        let fix = |fix: &Fix| {
            let values = vec![
                json!("fix"),
                json!(fix.rank),
                json!(fix.metres),
                json!(fix.cost),
                json!(fix.minutes_saved),
                json!(fix.towers_helped),
                json!(fix.worst_dig),
            ];
            (fix.line.clone(), values)
        };
        let dig = |dig: &DigPlace| {
            let values = vec![json!("dig"), json!(dig.towers_cut), json!(dig.metres), json!(dig.towers.join("; "))];
            (vec![dig.position], values)
        };
        let site = |(&position, row): (_, Vec<Value>)| (vec![position], [vec![json!("site")], row].concat());
        let points =
            |name, columns: &str, features| Layer { has_points: true, ..Layer::lines(name, columns, features) };
        let fix_columns = "kind,rank,length_m,cost,minutes_saved,towers_helped,worst_dig_after";
        let sites = self.sites.positions.iter().zip(self.site_rows()).map(site).collect();
        [
            Layer::lines("cables", "kind,length_m,worst_dig", self.existing().map(cable).collect()),
            Layer::lines("fixes", fix_columns, self.findings.fixes.iter().map(fix).collect()),
            points("sites", &format!("kind,{SITE_COLUMNS}"), sites),
            points("digs", "kind,towers_cut,length_m,first_towers", self.findings.digs.iter().map(dig).collect()),
        ]
    }

    pub(super) fn sites_table(&self) -> String {
        let cell = |value: &Value| value.as_str().map_or_else(|| cell_text(value), spreadsheet_text);
        let row = |(row, position): (Vec<Value>, &[f64; 2])| {
            row.iter().map(cell).chain(position.map(|degrees| degrees.to_string())).collect()
        };
        to_csv(SITE_COLUMNS.split(',').chain(["lon", "lat"]), self.site_rows().zip(&self.sites.positions).map(row))
    }
}

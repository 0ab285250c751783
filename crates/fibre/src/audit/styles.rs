//! How QGIS draws the layers of an audit.

use crate::export::{DANGER, INK, line, marker};
use crate::gis::{Layer, Rule, Style};

pub(super) fn style_of(layer: &Layer) -> Option<Style> {
    let rules = match layer.name {
        "cables" => vec![
            Rule::new("No dig loses a tower", "\"worst_dig\" = 0", line("#0072b2", 0.6)),
            Rule::new("A dig loses up to 5 towers", "\"worst_dig\" > 0 AND \"worst_dig\" <= 5", line("#e69f00", 0.6)),
            Rule::new("A dig loses more", "\"worst_dig\" > 5", line(DANGER, 1.0)),
            Rule::new("No way to a hub", "\"worst_dig\" IS NULL", line("#999999", 0.6)),
        ],
        "fixes" => vec![Rule::new("New stretch", "TRUE", line("#009e73", 1.4))],
        "sites" => vec![
            Rule::new("Tower", "\"status\" = 'served'", marker("circle", INK, 1.8)),
            Rule::new("Hub", "\"status\" = 'hub'", marker("square", INK, 4.0)),
            Rule::new("Not reached", "\"status\" NOT IN ('hub', 'served')", marker("circle", "#cc79a7", 3.0)),
        ],
        "digs" => {
            let column = layer.columns.iter().position(|column| column == "towers_cut")?;
            let most = layer.features.iter().filter_map(|(_, values)| values[column].as_u64()).max().unwrap_or(0);
            vec![Rule::new("The worst digs", &format!("\"towers_cut\" = {most}"), marker("circle", DANGER, 3.5))]
        }
        _ => return None,
    };
    Some(Style { rules, label: None })
}

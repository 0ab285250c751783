//! The civil works as tables: the trench along each route and by street, the crossings, and the joints.

use serde_json::{Value, json};

use super::sheet::Sheet;
use crate::assess::AssessedDesign;
use crate::assess::works::{Stretch, crossings, drum_joints, stretches};
use crate::check::{class_name, hundredths};
use crate::gis::{Layer, Position};
use crate::problem::{MILLS, Mills, Prices};

pub(crate) struct Works {
    /// By their places in the design.
    pub(super) cable_names: Vec<String>,
    /// Their costs are in whole cents.
    pub(super) stretches: Vec<Stretch>,
    pub crossings: Layer,
    pub joints: Layer,
}

const MILLS_IN_A_CENT: Mills = 10;

/// Rounds the running total, so that the rows still add up to the bill's trench.
fn round_to_cents(stretches: &mut [Stretch]) {
    let (mut exact, mut rounded) = (0, 0);
    for stretch in stretches {
        exact += stretch.cost;
        stretch.cost = (exact + MILLS_IN_A_CENT / 2) / MILLS_IN_A_CENT * MILLS_IN_A_CENT - rounded;
        rounded += stretch.cost;
    }
}

pub(super) fn money(mills: Mills) -> f64 {
    hundredths(mills as f64 / MILLS)
}

fn to_centimetres(position: Position) -> Position {
    position.map(|degrees| (degrees * 1e7).round() / 1e7 + 0.0)
}

/// Empty text is an empty cell.
pub(super) fn text_cell(text: &str) -> Value {
    if text.is_empty() { Value::Null } else { text.into() }
}

pub(super) fn listed(cables: &[usize], names: &[String]) -> String {
    cables.iter().map(|&cable| &*names[cable]).collect::<Vec<_>>().join("; ")
}

pub(super) fn points(name: &'static str, columns: &str, features: Vec<(Vec<Position>, Vec<Value>)>) -> Layer {
    Layer { has_points: true, ..Layer::lines(name, columns, features) }
}

fn crossings_layer(assessed: &AssessedDesign<'_>, prices: &Prices, names: &[String]) -> Layer {
    let mut features = Vec::new();
    for (number, crossing) in (1..).zip(crossings(assessed, prices)) {
        let values = vec![
            json!(format!("X{number}")),
            json!(crossing.kind.word()),
            text_cell(&crossing.name),
            json!(crossing.street),
            json!(crossing.how),
            json!((crossing.metres > 0.0).then(|| hundredths(crossing.metres))),
            json!(crossing.status.word()),
            json!(listed(&crossing.cables, names)),
        ];
        features.push((vec![to_centimetres(crossing.position)], values));
    }
    points("crossings", "crossing,kind,name,street,how,length_m,trench,cables", features)
}

fn joints_layer(assessed: &AssessedDesign<'_>, prices: &Prices, names: &[String]) -> Layer {
    let mut features = Vec::new();
    for joint in drum_joints(assessed, prices) {
        let cable = &names[joint.cable];
        let values = vec![
            json!(format!("{cable}-J{}", joint.number)),
            json!(cable),
            json!(hundredths(joint.metres)),
            json!(joint.place),
            json!(joint.splices),
            json!(hundredths(prices.equipment.joint + prices.equipment.splice * joint.splices as f64)),
        ];
        features.push((vec![to_centimetres(joint.position)], values));
    }
    points("joints", "joint,cable,cable_m,street,splices,cost", features)
}

impl Works {
    pub fn new(assessed: &AssessedDesign<'_>, prices: &Prices) -> Works {
        let cable_names: Vec<String> =
            assessed.cables().map(|cable| assessed.names.of(cable.ring, cable.chain)).collect();
        let mut stretches = stretches(assessed, prices);
        round_to_cents(&mut stretches);
        let crossings = crossings_layer(assessed, prices, &cable_names);
        let joints = joints_layer(assessed, prices, &cable_names);
        Works { cable_names, stretches, crossings, joints }
    }

    /// Each row has the position at which it starts.
    pub fn routes_sheet(&self, assessed: &AssessedDesign<'_>, prices: &Prices) -> Sheet {
        let row = |stretch: &Stretch| {
            let street = match stretch.site {
                Some(site) => format!("(drop at {})", assessed.problem.id(site)),
                None if stretch.street.is_empty() => "(drop)".into(),
                None => stretch.street.clone(),
            };
            let mut row = vec![
                json!(self.cable_names[stretch.cable]),
                json!(hundredths(stretch.start_metres)),
                json!(street),
                json!(hundredths(stretch.metres)),
                json!(stretch.trench.map_or("shared", |(_, status)| status.word())),
                json!(stretch.trench.map(|(class, _)| class_name(prices, class))),
                json!(stretch.trench.map(|_| money(stretch.cost))),
            ];
            row.extend(coordinates(assessed, to_centimetres(stretch.ends[0])));
            row
        };
        let columns = format!("cable,from_m,street,length_m,trench,price_class,cost,{}", coordinate_columns(assessed));
        Sheet::new("Routes", &columns, self.stretches.iter().map(row).collect())
            .with_two_decimals("from_m,length_m,cost")
    }

    pub fn crossings_sheet(&self, assessed: &AssessedDesign<'_>) -> Sheet {
        sheet_of_points("Crossings", assessed, &self.crossings).with_two_decimals("length_m")
    }
}

/// The layer's columns, and then each point's position.
pub(super) fn sheet_of_points(name: &'static str, assessed: &AssessedDesign<'_>, layer: &Layer) -> Sheet {
    let row = |(shape, values): &(Vec<Position>, Vec<Value>)| {
        values.iter().cloned().chain(coordinates(assessed, shape[0])).collect()
    };
    let columns = format!("{},{}", layer.columns.join(","), coordinate_columns(assessed));
    Sheet::new(name, &columns, layer.features.iter().map(row).collect())
}

pub(super) fn coordinate_columns(assessed: &AssessedDesign<'_>) -> &'static str {
    assessed.map.sites.own_system().map_or("longitude,latitude", |_| "longitude,latitude,x,y")
}

/// Also in the planner's own system, if that is another.
pub(super) fn coordinates(assessed: &AssessedDesign<'_>, position: Position) -> impl Iterator<Item = Value> {
    let own = assessed
        .map
        .sites
        .own_system()
        .map(|crs| crs.rounded(position).map_or_else(Default::default, |own| own.map(Value::from)));
    position.into_iter().map(Value::from).chain(own.into_iter().flatten())
}

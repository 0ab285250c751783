//! A layer to be written, whatever its file format.

use serde_json::Value;

use super::sphere::Position;

pub struct Layer {
    pub name: &'static str,
    /// Distinct, also without regard to letter case.
    pub columns: Vec<String>,
    /// Each feature's positions, one for a point, and its value in each column.
    pub features: Vec<(Vec<Position>, Vec<Value>)>,
    pub has_points: bool,
}

impl Layer {
    pub fn lines(name: &'static str, columns: &str, features: Vec<(Vec<Position>, Vec<Value>)>) -> Layer {
        Layer { name, columns: columns.split(',').map(String::from).collect(), features, has_points: false }
    }
}

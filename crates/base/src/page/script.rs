//! Data for a page's script.

use serde::Serialize;

/// JSON for a `<script>` element, which no text in it can end.
pub fn script_json(data: &impl Serialize) -> String {
    serde_json::to_string(data).expect("the keys are text").replace('<', "\\u003c")
}

/// Lines on a map, for `Lines` in `map.js`: each line's count of points, and then each point's step from the one before.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Lines(Vec<i64>);

impl Lines {
    /// Places are rounded to whole numbers, and those that then repeat are left out.
    pub fn new(lines: impl IntoIterator<Item: IntoIterator<Item = [f64; 2]>>) -> Lines {
        let (mut numbers, mut last) = (Vec::new(), [0, 0]);
        for line in lines {
            let count = numbers.len();
            numbers.push(0);
            for place in line.into_iter().map(|place| place.map(|axis| i64::from(axis.round() as i32))) {
                if numbers[count] == 0 || place != last {
                    numbers.extend([place[0] - last[0], place[1] - last[1]]);
                    (numbers[count], last) = (numbers[count] + 1, place);
                }
            }
        }
        Lines(numbers)
    }
}

//! A way across water, rails or private land that a reviewer allows.

use crate::gis::{Position, is_on_globe};
use crate::problem::MAX_MONEY;

/// A straight line that may be dug, and its price in all. As text it is `9.5201,47.1402 9.5215,47.1405:25000`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    pub(crate) ends: [Position; 2],
    pub(crate) price: f64,
}

impl std::str::FromStr for Crossing {
    type Err = String;

    fn from_str(text: &str) -> Result<Crossing, String> {
        let words = text.split([' ', ',', ':', ';', '=']).filter(|word| !word.is_empty());
        match words.map(str::parse).collect::<Result<Vec<f64>, _>>().as_deref() {
            Ok(&[a, b, c, d, price]) if [[a, b], [c, d]].into_iter().all(is_on_globe) && (0.0..MAX_MONEY).contains(&price) => {
                Ok(Crossing { ends: [[a, b], [c, d]], price })
            }
            _ => Err("write the longitude and latitude of each end and then the price, as in \"9.5201,47.1402 9.5215,47.1405:25000\"".into()),
        }
    }
}

impl std::fmt::Display for Crossing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Crossing { ends: [[a, b], [c, d]], price } = self;
        write!(f, "{a},{b} {c},{d}:{price}")
    }
}

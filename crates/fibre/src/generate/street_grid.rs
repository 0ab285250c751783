//! Invented streets for a generated city.

use serde_json::json;

use crate::anytime::Rng;
use crate::error::Error;
use crate::gis::INVENTED;
use crate::problem::{Positions, Problem};

/// A block's side, in degrees of latitude: about 280 m.
const BLOCK: f64 = 0.0025;
/// The share of minor streets that are missing.
const MISSING: f64 = 0.2;
/// Every so-many-th street is a main road, and is whole.
const MAIN_ROADS: usize = 5;
const MAX_CORNERS: usize = 4_000_000;

/// A crooked street grid over a city's sites, as GeoJSON. Its main roads have the attribute `duct` = `yes`.
pub(super) fn streets_text(problem: &Problem, seed: u64) -> Result<String, Error> {
    let Positions::Globe(sites) = problem.positions() else {
        return Err(Error::Usage(format!("{} is on no map", problem.name)));
    };
    let step = [BLOCK / sites[0][1].to_radians().cos().max(0.1), BLOCK];
    let low = [0, 1].map(|axis| sites.iter().map(|site| site[axis]).fold(f64::MAX, f64::min));
    let [columns, rows] = [0, 1]
        .map(|axis| sites.iter().map(|site| ((site[axis] - low[axis]) / step[axis]) as usize).fold(0, usize::max) + 2);
    if columns.saturating_mul(rows) > MAX_CORNERS {
        return Err(Error::Usage("the sites lie too far apart for invented streets".into()));
    }
    let mut rng = Rng::new(seed);
    let mut place = |axis: usize, index: usize| {
        ((low[axis] + step[axis] * (index as f64 + 0.5 * (rng.unit() - 0.5))) * 1e5).round() / 1e5
    };
    let corners: Vec<[f64; 2]> =
        (0..columns * rows).map(|corner| [place(0, corner % columns), place(1, corner / columns)]).collect();
    let mut features = Vec::new();
    for (count, length, across, along) in [(rows, columns, columns, 1), (columns, rows, 1, columns)] {
        for street in 0..count {
            let is_main = street % MAIN_ROADS == 0;
            let all: Vec<[f64; 2]> = (0..length).map(|index| corners[street * across + index * along]).collect();
            // Streets from south to north are whole too, so that every corner can be reached.
            let mut breaks: Vec<usize> =
                (1..length).filter(|_| !is_main && along == 1 && rng.chance(2.0 * MISSING)).collect();
            breaks.push(length);
            for (start, end) in [0].into_iter().chain(breaks.clone()).zip(breaks).filter(|(start, end)| end - start > 1)
            {
                let properties = json!({ "highway": if is_main { "primary" } else { "residential" }, "duct": if is_main { "yes" } else { "no" }, INVENTED.0: INVENTED.1 });
                features.push(json!({ "type": "Feature", "properties": properties, "geometry": { "type": "LineString", "coordinates": all[start..end] } }));
            }
        }
    }
    Ok(format!("{}\n", json!({ "type": "FeatureCollection", "features": features })))
}

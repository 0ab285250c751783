//! The Earth as a sphere of its mean radius.

/// Longitude and latitude, in degrees.
pub type Position = [f64; 2];
/// Metres from the Earth's centre. Straight lines between such points order as great circles do, anywhere on the globe.
pub type Point = [f64; 3];

const RADIUS: f64 = 6_371_008.8;

#[inline]
pub fn in_space(position: Position) -> Point {
    let [(sin_lon, cos_lon), (sin_lat, cos_lat)] = position.map(|degrees| degrees.to_radians().sin_cos());
    [RADIUS * cos_lat * cos_lon, RADIUS * cos_lat * sin_lon, RADIUS * sin_lat]
}

/// To nine decimals, which is a tenth of a millimetre.
#[inline]
pub fn on_globe([x, y, z]: Point) -> Position {
    [y.atan2(x), z.atan2(x.hypot(y))].map(|radians| (radians.to_degrees() * 1e9).round() / 1e9)
}

/// The great-circle distance in metres.
#[inline]
pub fn metres(a: Point, b: Point) -> f64 {
    let chord = ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)).sqrt();
    // Under 10 km, the arc is within a millimetre of its chord.
    if chord < 1e4 { chord } else { 2.0 * RADIUS * (chord / (2.0 * RADIUS)).min(1.0).asin() }
}

/// The metres along a line.
pub fn length_of(line: &[Position]) -> f64 {
    line.windows(2).map(|ends| metres(in_space(ends[0]), in_space(ends[1]))).sum()
}

/// The mean of positions near each other, which may lie on both sides of 180 degrees.
pub fn centre(mut positions: impl Iterator<Item = Position>) -> Option<Position> {
    let first = positions.next()?;
    let (mut sum, mut count, mut all_on_globe) = (first, 1.0, is_on_globe(first));
    let mut turns = 0.0;
    for position in positions {
        (sum, count) = ([sum[0] + position[0], sum[1] + position[1]], count + 1.0);
        turns += ((first[0] - position[0]) / 360.0).round();
        all_on_globe &= is_on_globe(position);
    }
    // Projected coordinates stay as they are, for the caller to refuse.
    if !all_on_globe || turns == 0.0 {
        return Some(sum.map(|sum| sum / count));
    }
    Some([((sum[0] + 360.0 * turns) / count + 180.0).rem_euclid(360.0) - 180.0, sum[1] / count])
}

#[inline]
pub fn is_on_globe([lon, lat]: Position) -> bool {
    lon.abs() <= 180.0 && lat.abs() <= 90.0
}

/// The parts of a line that crosses 180 degrees, which a GIS would otherwise draw round the globe (RFC 7946, 3.1.9).
pub(super) fn cut_at_antimeridian(line: &[Position]) -> Option<Vec<Vec<Position>>> {
    let crosses = |step: &[Position]| (step[1][0] - step[0][0]).abs() > 180.0;
    line.windows(2).find(|step| crosses(step))?;
    let (mut parts, mut part) = (Vec::new(), vec![line[0]]);
    for step in line.windows(2) {
        if crosses(step) {
            let (a, b) = (in_space(step[0]), in_space(step[1]));
            let share = if step[0][0].abs() == 180.0 { 0.0 } else { a[1] / (a[1] - b[1]) };
            let lat = on_globe(std::array::from_fn(|axis| a[axis] + share * (b[axis] - a[axis])))[1];
            let lon = 180f64.copysign(step[0][0]);
            part.push([lon, lat]);
            parts.push(std::mem::replace(&mut part, vec![[-lon, lat]]));
        }
        part.push(step[1]);
    }
    parts.push(part);
    parts.iter_mut().for_each(Vec::dedup);
    parts.retain(|part| part.len() > 1);
    Some(parts).filter(|parts| !parts.is_empty())
}

/// The box round some coordinates.
#[derive(Clone, Copy, Default)]
pub struct Extent(Option<[[f64; 2]; 2]>);

impl Extent {
    /// A network that is smaller than this is not measured in metres or feet, and few that are in degrees are larger.
    const LEAST_SPAN: f64 = 20.0;

    pub fn add(&mut self, at: [f64; 2]) {
        let [low, high] = self.0.unwrap_or([at; 2]);
        self.0 = Some([[0, 1].map(|axis| low[axis].min(at[axis])), [0, 1].map(|axis| high[axis].max(at[axis]))]);
    }

    pub fn is_on_globe(&self) -> bool {
        self.0.into_iter().flatten().all(is_on_globe)
    }

    pub fn could_be_metres(&self) -> bool {
        let is_wide = |[low, high]: [[f64; 2]; 2]| (high[0] - low[0]).max(high[1] - low[1]) >= Extent::LEAST_SPAN;
        !self.is_on_globe() || self.0.is_some_and(is_wide)
    }
}

pub const REPROJECT: &str =
    "they look projected; name their system with `:crs = ...`, or export the layer as EPSG:4326";

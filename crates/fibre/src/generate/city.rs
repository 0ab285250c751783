//! Seeded, city-like instances: towers gather in quarters, and the way back differs from the way there.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::error::Error;
use crate::problem::{MAX_MAP_SITES, MAX_SITES, Map, Positions, Problem, SiteKind};

/// The side of the square that each tower has to itself on average, in metres.
const SPACING: f64 = 400.0;
const TOWERS_PER_QUARTER: usize = 35;
/// The share of towers that are scattered between the quarters.
const SCATTERED: f64 = 0.35;
/// Hubs keep away from this many others. All of them would take quadratic time.
const SPREAD_HUBS: usize = 2000;
/// Where the city lies, as longitude and latitude.
const CENTRE: [f64; 2] = [3.0, 47.0];
const METRES_PER_DEGREE: f64 = 111_195.0;

/// A city with the hubs first and distances in metres. The same arguments give the same city.
pub(crate) fn city(towers: usize, hubs: usize, seed: u64) -> Result<Problem, Error> {
    let mut rng = Rng::with_seed(seed);
    let points = scatter(towers, hubs, MAX_SITES, &mut rng)?;
    let mut distances = Vec::with_capacity(points.len().pow(2));
    for &from in &points {
        distances.extend(points.iter().map(|&to| duct_length(from, to, &mut rng)));
    }
    let kinds = (0..points.len()).map(|site| if site < hubs { SiteKind::Hub } else { SiteKind::Tower }).collect();
    Problem::of_matrix("generated", kinds, distances, Positions::Globe(points.into_iter().map(on_globe).collect()))
}

/// The sites of [`city`] as a map, with great-circle distances and no matrix.
pub(crate) fn town(towers: usize, hubs: usize, seed: u64) -> Result<Problem, Error> {
    let points = scatter(towers, hubs, MAX_MAP_SITES, &mut Rng::with_seed(seed))?;
    let site = |(site, point): (usize, [f64; 2])| {
        let (word, kind) = if site < hubs { ("hub", SiteKind::Hub) } else { ("tower", SiteKind::Tower) };
        (format!("{word}-{site}"), kind, on_globe(point))
    };
    Ok(Problem::on_map("generated".into(), Map::of_points(points.into_iter().enumerate().map(site))))
}

/// The hubs and then the towers, in metres from the centre.
fn scatter(towers: usize, hubs: usize, limit: usize, rng: &mut Rng) -> Result<Vec<[f64; 2]>, Error> {
    if hubs == 0 || towers.saturating_add(hubs) > limit {
        return Err(Error::Usage(format!("a city needs at least one hub, and at most {limit} sites in all")));
    }
    let radius = SPACING * ((towers + hubs) as f64 / std::f64::consts::PI).sqrt();
    let quarters: Vec<([f64; 2], f64)> = (0..=towers / TOWERS_PER_QUARTER)
        .map(|_| (in_disc(0.85 * radius, rng), SPACING * (0.8 + 1.2 * rng.f64())))
        .collect();
    let place = |rng: &mut Rng| {
        if rng.f64() < SCATTERED {
            return in_disc(radius, rng);
        }
        let ([x, y], spread) = quarters[rng.usize(..quarters.len())];
        let (reach, angle) = (spread * (-2.0 * (1.0 - rng.f64()).ln()).sqrt(), TAU * rng.f64());
        [x + reach * angle.cos(), y + reach * angle.sin()]
    };
    let mut points: Vec<[f64; 2]> = Vec::new();
    for _ in 0..hubs {
        // Exchanges are spread out: take the loneliest of a few places.
        let loneliness = |point: &[f64; 2]| points.iter().take(SPREAD_HUBS).map(|&hub| apart(hub, *point) as u64).min();
        let candidates = [(); 3].map(|()| place(rng));
        points.extend(candidates.into_iter().max_by_key(loneliness));
    }
    points.extend((0..towers).map(|_| place(rng)));
    Ok(points)
}

/// The city that `ringwright design --example` solves.
pub(crate) fn example() -> Problem {
    let mut city = city(300, 6, 2018).expect("the example is within the limits");
    city.name = "example".into();
    city
}

fn in_disc(radius: f64, rng: &mut Rng) -> [f64; 2] {
    let (reach, angle) = (radius * rng.f64().sqrt(), TAU * rng.f64());
    [reach * angle.cos(), reach * angle.sin()]
}

fn apart(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Halfway between the straight line and a street grid, plus a detour of this direction's own, as one-way streets
/// cause. Detours are mostly short and now and then a few blocks, which breaks the triangle inequality.
fn duct_length(from: [f64; 2], to: [f64; 2], rng: &mut Rng) -> u32 {
    let straight = apart(from, to);
    let by_grid = (from[0] - to[0]).abs() + (from[1] - to[1]).abs();
    let detour = rng.f64().powi(3) * (1.5 * straight).min(1.5 * SPACING) + rng.f64() * 0.1 * straight;
    (0.5 * (straight + by_grid) + detour).round() as u32
}

fn on_globe([east, north]: [f64; 2]) -> [f64; 2] {
    let degrees =
        [CENTRE[0] + east / (METRES_PER_DEGREE * CENTRE[1].to_radians().cos()), CENTRE[1] + north / METRES_PER_DEGREE];
    degrees.map(|angle| (angle * 1e6).round() / 1e6)
}

//! What every map of a network has under its cables: the streets and the sites. `network.js` reads it.

use serde::Serialize;

use crate::gis::{Position, in_space, metres};
use crate::page::{Lines, Projection};

/// Places are whole numbers of steps. On the globe a step is at most this many metres, within these limits on the steps
/// to a unit of the projection.
const STEP_METRES: f64 = 0.25;
const STEPS_PER_UNIT: (f64, f64) = (100.0, 100_000.0);
/// Streets with more points than this in view are left out, to keep the page quick to open.
const MAX_STREET_POINTS: usize = 1_000_000;

/// Turns positions into the steps that the script draws in.
pub(crate) struct Grid {
    projection: Projection,
    steps: f64,
    metres_per_step: Option<f64>,
}

impl Grid {
    /// For a drawing that has no scale.
    pub fn schematic(projection: Projection) -> Grid {
        Grid { projection, steps: STEPS_PER_UNIT.0, metres_per_step: None }
    }

    /// For a map that covers these longitudes and latitudes.
    pub fn globe(positions: &[Position]) -> Grid {
        let projection = Projection::globe(positions);
        let unit = projection.unit() * metres(in_space([0.0, 0.0]), in_space([0.0, 1.0]));
        let steps = (unit / STEP_METRES).clamp(STEPS_PER_UNIT.0, STEPS_PER_UNIT.1);
        Grid { projection, steps, metres_per_step: Some(unit / steps) }
    }

    pub fn project(&self, position: Position) -> [f64; 2] {
        self.projection.project(position).map(|axis| axis * self.steps)
    }

    /// One of the points that the projection was made of.
    pub fn place(&self, point: usize) -> [f64; 2] {
        self.projection.place(point).map(|axis| axis * self.steps)
    }

    pub fn lines<'a>(&self, shapes: impl Iterator<Item = &'a [Position]>) -> Lines {
        Lines::new(shapes.map(|shape| shape.iter().map(|&position| self.project(position))))
    }
}

#[derive(Serialize)]
pub(crate) struct Backdrop {
    size: [f64; 2],
    metres_per_step: Option<f64>,
    streets: Lines,
    places: Lines,
    ids: Vec<String>,
    /// Empty, or one for each site.
    names: Vec<String>,
    hubs: Vec<usize>,
}

impl Backdrop {
    /// The sites are the first points of the grid.
    pub fn new<'a>(
        grid: &Grid,
        ids: Vec<String>,
        names: Vec<String>,
        hubs: Vec<usize>,
        streets: impl Iterator<Item = &'a [Position]>,
    ) -> Backdrop {
        let mut near: Vec<&[Position]> =
            streets.filter(|shape| shape.iter().any(|&position| grid.projection.is_near(position))).collect();
        if near.iter().map(|shape| shape.len()).sum::<usize>() > MAX_STREET_POINTS {
            near.clear();
        }
        Backdrop {
            size: grid.projection.size().map(|side| (side * grid.steps).round()),
            metres_per_step: grid.metres_per_step,
            streets: grid.lines(near.into_iter()),
            places: Lines::new((0..ids.len()).map(|site| [grid.place(site)])),
            ids,
            names,
            hubs,
        }
    }
}

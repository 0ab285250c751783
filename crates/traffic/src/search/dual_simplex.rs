//! The search's own LP solver: a dual simplex on a dense tableau, for flow programs whose limits change a little
//! between solves. Only right-hand sides change, so the last basis is always dual feasible, and the objective is an
//! upper bound at every step.
//!
//! Most commodities have no demand at any one time. Their routes are left out of the tableau: a commodity's columns
//! are added when it gets a demand, and dropped once it has none and the basis allows.

use std::ops::Range;

use crate::anytime::Rng;

/// Weights are raised at random by up to this, so that ties cannot make the method cycle.
const PERTURBATION: f64 = 1e-12;
/// Smaller tableau entries are rounding noise.
const NOISE: f64 = 1e-7;
/// A flow may be negative by this share of the largest capacity.
const FEASIBILITY: f64 = 1e-11;
/// The tableau is rebuilt after this many pivots and changes of a limit, before rounding errors add up.
const WEAR_LIMIT: usize = 30_000;
const NO_ROW: u32 = u32::MAX;

/// One path of a commodity: what a unit of flow on it earns, and the links that limit it.
pub(crate) struct Route {
    pub weight: f64,
    pub links: Vec<usize>,
}

/// Where a variable is in the tableau.
#[derive(Clone, Copy)]
enum Place {
    Row(usize),
    Column(usize),
    /// A route of a commodity that is left out.
    Out,
}

/// Constraints are the commodities' demands and then the links. Variables are the constraints' slacks, and then the
/// routes.
pub(crate) struct DualSimplex {
    /// Each route's weight, and its constraints: those of its links and of its commodity.
    routes: Vec<(f64, Vec<u32>)>,
    /// The variables of each commodity's routes.
    commodities: Vec<Range<usize>>,
    constraint_of_link: Vec<u32>,
    /// The limit of each constraint as the caller wants it, and as the tableau has it.
    wanted: Vec<f64>,
    applied: Vec<f64>,
    /// The constraints at which those may differ, and the commodities that could not yet be left out.
    changed: Vec<usize>,
    height: usize,
    /// Column by column.
    tableau: Vec<f64>,
    values: Vec<f64>,
    /// What the objective loses by a unit of each column's variable.
    losses: Vec<f64>,
    objective: f64,
    in_row: Vec<usize>,
    in_column: Vec<usize>,
    places: Vec<Place>,
    pivot_column: Vec<f64>,
    tolerance: f64,
    wear: usize,
    work: u64,
    rng: Rng,
}

impl DualSimplex {
    /// All demands start at 0. Links for which `can_bind` is false are left out.
    pub fn new(commodities: Vec<Vec<Route>>, capacities: &[f64], can_bind: impl Fn(usize) -> bool) -> DualSimplex {
        let mut wanted = vec![0.0; commodities.len()];
        let mut constraint_of_link = vec![NO_ROW; capacities.len()];
        let (mut routes, mut ranges) = (Vec::new(), Vec::new());
        for (commodity, own) in commodities.into_iter().enumerate() {
            ranges.push(routes.len()..routes.len() + own.len());
            for Route { weight, links } in own {
                let constraints = links.into_iter().filter(|&link| can_bind(link)).map(|link| {
                    if constraint_of_link[link] == NO_ROW {
                        constraint_of_link[link] = wanted.len() as u32;
                        wanted.push(capacities[link].max(0.0));
                    }
                    constraint_of_link[link]
                });
                routes.push((weight, constraints.chain([commodity as u32]).collect()));
            }
        }
        let (rows, height) = (wanted.len(), wanted.len().next_multiple_of(4).max(4));
        let mut simplex = DualSimplex {
            routes,
            commodities: ranges.into_iter().map(|range| rows + range.start..rows + range.end).collect(),
            constraint_of_link,
            wanted,
            applied: Vec::new(),
            changed: Vec::new(),
            height,
            tableau: Vec::new(),
            values: Vec::new(),
            losses: Vec::new(),
            objective: 0.0,
            in_row: Vec::new(),
            in_column: Vec::new(),
            places: Vec::new(),
            pivot_column: vec![0.0; height],
            tolerance: FEASIBILITY * capacities.iter().copied().fold(1e-300, f64::max),
            wear: 0,
            work: 0,
            rng: Rng::new(0),
        };
        simplex.rebuild();
        simplex
    }

    /// Starts afresh, with every commodity left out.
    fn rebuild(&mut self) {
        let rows = self.wanted.len();
        self.tableau.clear();
        self.losses.clear();
        self.in_column.clear();
        (self.applied, self.values, self.in_row) = (vec![0.0; rows], vec![0.0; self.height], (0..rows).collect());
        self.places = (0..rows).map(Place::Row).chain(self.routes.iter().map(|_| Place::Out)).collect();
        (self.changed, self.objective, self.wear) = ((0..rows).collect(), 0.0, 0);
    }

    /// The pivots so far, each times the size of the tableau.
    pub fn work(&self) -> u64 {
        self.work
    }

    pub fn set_demand(&mut self, commodity: usize, demand: f64) {
        self.set_limit(commodity, demand);
    }

    pub fn set_capacity(&mut self, link: usize, capacity: f64) {
        if self.constraint_of_link[link] != NO_ROW {
            self.set_limit(self.constraint_of_link[link] as usize, capacity.max(0.0));
        }
    }

    fn set_limit(&mut self, constraint: usize, limit: f64) {
        let old = std::mem::replace(&mut self.wanted[constraint], limit);
        if old == self.applied[constraint] && old != limit {
            self.changed.push(constraint);
            // Changes that are undone before any solve would pile up.
            if self.changed.len() > 2 * self.wanted.len() {
                self.changed = (0..self.wanted.len()).collect();
            }
        }
    }

    /// The optimum; or, as soon as that is sure to lie below `cutoff`, some bound between the two.
    pub fn solve(&mut self, cutoff: f64) -> f64 {
        loop {
            if let Some(objective) = iterate(self, cutoff) {
                return objective;
            }
            self.rebuild();
        }
    }

    /// After a full solve, the flow on each route in the order in which they were given.
    pub fn flows(&self) -> impl Iterator<Item = f64> {
        self.places[self.wanted.len()..][..self.routes.len()].iter().map(|&place| match place {
            Place::Row(row) if self.values[row] > self.tolerance => self.values[row],
            _ => 0.0,
        })
    }

    /// After a solve, what one more unit of a link's capacity would earn.
    pub fn price(&self, link: usize) -> f64 {
        match self.places.get(self.constraint_of_link[link] as usize) {
            Some(&Place::Column(column)) => self.losses[column].max(0.0),
            _ => 0.0,
        }
    }

    /// After a full solve, the room left on a link, if it is a constraint.
    pub fn slack(&self, link: usize) -> Option<f64> {
        self.places.get(self.constraint_of_link[link] as usize).map(|&place| match place {
            Place::Row(row) => self.values[row].max(0.0),
            _ => 0.0,
        })
    }

    #[inline(always)]
    fn apply_limits(&mut self) {
        let mut changed = std::mem::take(&mut self.changed);
        for &constraint in &changed {
            let change = self.wanted[constraint] - self.applied[constraint];
            if change != 0.0 {
                self.applied[constraint] = self.wanted[constraint];
                self.wear += 1;
                match self.places[constraint] {
                    Place::Row(row) => self.values[row] += change,
                    Place::Column(column) => {
                        add(&mut self.values, change, &self.tableau[column * self.height..][..self.height]);
                        self.objective += change * self.losses[column];
                    }
                    Place::Out => unreachable!("a slack is never left out"),
                }
            }
        }
        let mut waiting = 0;
        for index in 0..changed.len() {
            let commodity = changed[index];
            let Some(first) = self.commodities.get(commodity).and_then(|own| own.clone().next()) else { continue };
            match (self.places[first], self.wanted[commodity] > 0.0) {
                (Place::Out, true) => self.bring_in(commodity),
                (Place::Row(_) | Place::Column(_), false)
                    if !changed[..waiting].contains(&commodity) && !self.leave_out(commodity) =>
                {
                    (changed[waiting], waiting) = (commodity, waiting + 1);
                }
                _ => {}
            }
        }
        changed.truncate(waiting);
        self.changed = changed;
    }

    /// Adds a commodity's columns and puts it on its best route at the present prices, which is dual feasible.
    #[inline(always)]
    fn bring_in(&mut self, commodity: usize) {
        let (height, mut best) = (self.height, (0.0, None));
        for variable in self.commodities[commodity].clone() {
            let (column, (weight, constraints)) = (self.losses.len(), &self.routes[variable - self.wanted.len()]);
            self.tableau.resize((column + 1) * height, 0.0);
            let (others, entries) = self.tableau.split_at_mut(column * height);
            // Short routes win ties, as they do in most optimal routings.
            let mut loss = -weight - PERTURBATION * (1.0 + self.rng.unit()) / (1 + constraints.len()) as f64;
            for &constraint in constraints {
                match self.places[constraint as usize] {
                    Place::Row(row) => entries[row] += 1.0,
                    Place::Column(slack) => {
                        add(entries, 1.0, &others[slack * height..][..height]);
                        loss += self.losses[slack];
                    }
                    Place::Out => unreachable!("a slack is never left out"),
                }
            }
            self.losses.push(loss);
            self.in_column.push(variable);
            self.places[variable] = Place::Column(column);
            if loss < best.0 {
                best = (loss, Some(column));
            }
        }
        if let (Place::Row(row), Some(column)) = (self.places[commodity], best.1) {
            pivot(self, row, column);
        }
    }

    /// Drops the columns of a commodity that has no demand, unless several of its variables are basic.
    #[inline(always)]
    fn leave_out(&mut self, commodity: usize) -> bool {
        let variables = self.commodities[commodity].clone();
        let mut rows = variables.clone().chain([commodity]).filter_map(|variable| match self.places[variable] {
            Place::Row(row) => Some(row),
            _ => None,
        });
        let (Some(row), None) = (rows.next(), rows.next()) else { return false };
        // This row is the commodity's own constraint, so the pivot changes the loss of no other commodity.
        if let Place::Column(column) = self.places[commodity] {
            pivot(self, row, column);
        }
        for variable in variables {
            let Place::Column(column) = std::mem::replace(&mut self.places[variable], Place::Out) else { continue };
            let last = self.tableau.len() - self.height;
            self.tableau.copy_within(last.., column * self.height);
            self.tableau.truncate(last);
            self.losses.swap_remove(column);
            self.in_column.swap_remove(column);
            if let Some(&moved) = self.in_column.get(column) {
                self.places[moved] = Place::Column(column);
            }
        }
        true
    }
}

/// Gives nothing if the tableau is worn out.
#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn iterate(simplex: &mut DualSimplex, cutoff: f64) -> Option<f64> {
    simplex.apply_limits();
    while simplex.wear < WEAR_LIMIT + 20 * simplex.values.len() {
        if simplex.objective < cutoff {
            return Some(simplex.objective);
        }
        let lowest = least(&simplex.values);
        if lowest >= -simplex.tolerance {
            return Some(simplex.objective);
        }
        let row = simplex.values.iter().position(|&value| value == lowest)?;
        let mut tightest = (f64::INFINITY, None);
        for (column, (entries, &loss)) in simplex.tableau.chunks_exact(simplex.height).zip(&simplex.losses).enumerate()
        {
            if entries[row] < -NOISE && loss / -entries[row] < tightest.0 {
                tightest = (loss / -entries[row], Some(column));
            }
        }
        match tightest.1 {
            Some(column) => pivot(simplex, row, column),
            // No flow at all is always feasible, so this shortfall is rounding error.
            None => {
                simplex.values[row] = 0.0;
                simplex.wear += usize::from(lowest < -1e3 * simplex.tolerance) * WEAR_LIMIT;
            }
        }
    }
    None
}

/// Adds a multiple of `others`. The length must be a multiple of 4.
#[inline(always)]
pub(crate) fn add(numbers: &mut [f64], factor: f64, others: &[f64]) {
    for (four, other) in numbers.as_chunks_mut::<4>().0.iter_mut().zip(others.as_chunks::<4>().0) {
        *four = std::array::from_fn(|lane| four[lane] + factor * other[lane]);
    }
}

/// Four running minima, which the compiler turns into one vector.
#[inline(always)]
fn least(numbers: &[f64]) -> f64 {
    let lower = |a: f64, b: f64| if b < a { b } else { a };
    let fours = numbers.as_chunks::<4>().0.iter();
    let minima =
        fours.fold([f64::INFINITY; 4], |minima, four| std::array::from_fn(|lane| lower(minima[lane], four[lane])));
    minima.into_iter().fold(f64::INFINITY, lower)
}

#[inline(always)]
fn pivot(simplex: &mut DualSimplex, row: usize, column: usize) {
    let DualSimplex { height, tableau, values, losses, pivot_column, .. } = simplex;
    let own = &mut tableau[column * *height..][..*height];
    let (inverse, loss) = (1.0 / own[row], std::mem::take(&mut losses[column]));
    for (kept, entry) in pivot_column.iter_mut().zip(own.iter_mut()) {
        *kept = if entry.abs() > NOISE * NOISE { *entry } else { 0.0 };
        *entry = 0.0;
    }
    own[row] = 1.0;
    let eliminate = |entries: &mut [f64], own_loss: &mut f64| {
        let factor = entries[row] * inverse;
        add(entries, -factor, pivot_column);
        entries[row] = factor;
        *own_loss -= factor * loss;
    };
    for (entries, own_loss) in tableau.chunks_exact_mut(*height).zip(losses.iter_mut()) {
        if entries[row].abs() > NOISE * NOISE {
            eliminate(entries, own_loss);
        }
    }
    eliminate(values, &mut simplex.objective);
    std::mem::swap(&mut simplex.in_row[row], &mut simplex.in_column[column]);
    simplex.places[simplex.in_row[row]] = Place::Row(row);
    simplex.places[simplex.in_column[column]] = Place::Column(column);
    simplex.wear += 1;
    simplex.work += simplex.tableau.len() as u64;
}

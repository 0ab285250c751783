//! An approximate solver: the primal-dual hybrid gradient method, with Halpern's anchoring and reflection (Lu and
//! Yang, 2024) and diagonal steps (Pock and Chambolle, 2011).
//!
//! On large degenerate programs it gets close far sooner than the simplex method, and its duals lie in the middle of
//! the optimal ones, so fewer columns price out. Columns run from 0 up, and rows are `=` or `>=`.

use super::product::{Bundled, Entry, Product, Skipping};
use super::program::{Line, Lp, UNBOUNDED};

/// A restart is due once the movement per step has shrunk to this share. That is measured every so many steps.
const SUFFICIENT_DECAY: f64 = 0.2;
const CHECK_EVERY: usize = 25;
/// The share of the longest safe step that is taken. Above 1 the method diverges.
const STEP_MARGIN: f64 = 0.99;
/// A row is divided by its largest coefficient to this power. Less speeds up the duals of rows that have both large and
/// small coefficients, and slows every value in them.
const LARGE_POWER: f64 = 0.8;

#[derive(Clone, Default)]
pub struct FirstOrder {
    rows: Vec<Vec<Entry>>,
    /// Per row, the least that its sum may be, and the lowest that its dual may go.
    least: Vec<f64>,
    floors: Vec<f64>,
    costs: Vec<f64>,
    values: Vec<f64>,
    duals: Vec<f64>,
    reduced_costs: Vec<f64>,
    /// About how large the duals are beside the values.
    weight: f64,
    objective: f64,
}

impl FirstOrder {
    pub fn weighted(weight: f64) -> FirstOrder {
        FirstOrder { weight, ..FirstOrder::default() }
    }

    /// Takes `steps` steps from the present solution, or fewer if `interrupted`, and counts the entries read.
    pub fn improve(&mut self, steps: usize, interrupted: &dyn Fn() -> bool) -> usize {
        self.iterate(&mut Skipping::new(&self.rows, self.costs.len()), &self.step_sizes(1.0), steps, interrupted)
    }

    /// The same for a solution that is spread thinly over many columns, of which rows mostly treat `bundles` alike.
    pub fn refine(&mut self, bundles: &[Vec<u32>], steps: usize, interrupted: &dyn Fn() -> bool) -> usize {
        let mut matrix = Bundled::new(&self.rows, self.costs.len(), bundles);
        self.iterate(&mut matrix, &self.step_sizes(LARGE_POWER), steps, interrupted)
    }

    fn iterate(
        &mut self,
        matrix: &mut dyn Product,
        (value_steps, dual_steps): &(Vec<f64>, Vec<f64>),
        steps: usize,
        interrupted: &dyn Fn() -> bool,
    ) -> usize {
        let (mut values, mut duals) = (self.values.clone(), self.duals.clone());
        let mut anchor = (values.clone(), duals.clone());
        let (mut reflected, mut shortfalls) = (values.clone(), duals.clone());
        let (mut age, mut first_movement, mut read) = (0, 0.0, 4 * self.rows.iter().map(Vec::len).sum::<usize>());
        for step in 1..=steps {
            let pull = 1.0 / (age + 2) as f64;
            let measures = age == 0 || step % CHECK_EVERY == 0;
            let mut movement = 0.0;
            self.reduced_costs.clone_from(&self.costs);
            read += matrix.deduct_from_columns(&duals, &mut self.reduced_costs);
            if measures {
                let moved =
                    |at: usize| values[at].min(value_steps[at] * self.reduced_costs[at]).powi(2) / value_steps[at];
                movement = (0..values.len()).map(moved).sum();
            }
            let count = values.len();
            let (ahead, slopes, sizes) =
                (&mut self.values[..count], &self.reduced_costs[..count], &value_steps[..count]);
            let (mirror, start) = (&mut reflected[..count], &anchor.0[..count]);
            for (at, value) in values.iter_mut().enumerate() {
                let moved = *value - sizes[at] * slopes[at];
                ahead[at] = if moved > 0.0 { moved } else { 0.0 };
                mirror[at] = 2.0 * ahead[at] - *value;
                *value = mirror[at] + pull * (start[at] - mirror[at]);
            }
            shortfalls.copy_from_slice(&self.least);
            read += matrix.deduct_from_rows(&reflected, &mut shortfalls);
            if measures {
                let moved = |at: usize| {
                    (dual_steps[at] * shortfalls[at]).max(self.floors[at] - duals[at]).powi(2) / dual_steps[at]
                };
                movement += (0..duals.len()).map(moved).sum::<f64>();
            }
            let count = duals.len();
            let (ahead, slopes, sizes) = (&mut self.duals[..count], &shortfalls[..count], &dual_steps[..count]);
            let (floors, start) = (&self.floors[..count], &anchor.1[..count]);
            for (at, dual) in duals.iter_mut().enumerate() {
                let moved = *dual + sizes[at] * slopes[at];
                ahead[at] = if moved > floors[at] { moved } else { floors[at] };
                let mirror = 2.0 * ahead[at] - *dual;
                *dual = mirror + pull * (start[at] - mirror);
            }
            if age == 0 {
                first_movement = movement;
            }
            age += 1;
            if step % CHECK_EVERY == 0 && interrupted() {
                break;
            } else if measures && movement < SUFFICIENT_DECAY.powi(2) * first_movement {
                (age, anchor) = (0, (self.values.clone(), self.duals.clone()));
                (values, duals) = anchor.clone();
            }
        }
        // The Lagrangian is far closer to the optimum than the cost of either solution is.
        self.reduced_costs.clone_from(&self.costs);
        matrix.deduct_from_columns(&self.duals, &mut self.reduced_costs);
        let constant: f64 = self.least.iter().zip(&self.duals).map(|(least, dual)| least * dual).sum();
        self.objective =
            constant + self.reduced_costs.iter().zip(&self.values).map(|(cost, value)| cost * value).sum::<f64>();
        read
    }

    /// Steps that are safe whatever the matrix, after dividing each row by a `power` of its largest coefficient.
    fn step_sizes(&self, power: f64) -> (Vec<f64>, Vec<f64>) {
        let mut loads = vec![1e-3; self.costs.len()];
        let dual_step = |row: &Vec<Entry>| {
            let (mut sum, mut largest) = (0.0f64, 1.0f64);
            for size in row.iter().map(|&(_, value)| f64::from(value.abs())) {
                (sum, largest) = (sum + size, if size > largest { size } else { largest });
            }
            let scale = 1.0 / largest.powf(power);
            row.iter().for_each(|&(at, value)| loads[at as usize] += scale * f64::from(value.abs()));
            self.weight * scale / sum.max(1.0) * STEP_MARGIN
        };
        let dual_steps = self.rows.iter().map(dual_step).collect();
        (loads.into_iter().map(|load| 1.0 / (self.weight * load)).collect(), dual_steps)
    }
}

fn delete<T>(items: &mut Vec<T>, gone: &[bool]) {
    let mut gone = gone.iter();
    items.retain(|_| gone.next() == Some(&false));
}

fn marks(indices: &[usize], count: usize) -> Vec<bool> {
    let mut marks = vec![false; count];
    indices.iter().for_each(|&index| marks[index] = true);
    marks
}

impl Lp for FirstOrder {
    /// The values, the duals and the weight.
    type Start = (Vec<f64>, Vec<f64>, f64);

    fn new() -> FirstOrder {
        FirstOrder::weighted(1.0)
    }

    fn start(&self) -> Self::Start {
        (self.values.clone(), self.duals.clone(), self.weight)
    }

    fn resume(&mut self, start: &Self::Start) {
        (self.values, self.duals, self.weight) = start.clone();
    }

    fn add_rows(&mut self, rows: &[Line]) {
        for line in rows {
            self.rows.push(line.entries.iter().map(|&(at, value)| (at as u32, value as f32)).collect());
            self.least.push(line.lower);
            self.floors.push(if line.upper == UNBOUNDED { 0.0 } else { f64::NEG_INFINITY });
        }
        self.duals.resize(self.rows.len(), 0.0);
    }

    fn add_columns(&mut self, columns: &[Line], costs: &[f64]) {
        for (at, line) in (self.costs.len() as u32..).zip(columns) {
            line.entries.iter().for_each(|&(row, value)| self.rows[row].push((at, value as f32)));
        }
        self.costs.extend(costs);
        self.values.resize(self.costs.len(), 0.0);
    }

    fn delete_rows(&mut self, rows: &[usize]) {
        let gone = marks(rows, self.rows.len());
        delete(&mut self.rows, &gone);
        [&mut self.least, &mut self.floors, &mut self.duals].into_iter().for_each(|numbers| delete(numbers, &gone));
    }

    fn delete_columns(&mut self, columns: &[usize]) {
        let gone = marks(columns, self.costs.len());
        let places: Vec<u32> =
            gone.iter().scan(0, |kept, &gone| Some(std::mem::replace(kept, *kept + u32::from(!gone)))).collect();
        for row in &mut self.rows {
            row.retain_mut(|(at, _)| !gone[std::mem::replace(at, places[*at as usize]) as usize]);
        }
        delete(&mut self.costs, &gone);
        delete(&mut self.values, &gone);
    }

    fn objective(&self) -> f64 {
        self.objective
    }

    fn values(&self) -> &[f64] {
        &self.values
    }

    fn reduced_costs(&self) -> &[f64] {
        &self.reduced_costs
    }

    fn duals(&self) -> &[f64] {
        &self.duals
    }

    fn idle_rows(&self) -> Vec<bool> {
        self.duals.iter().map(|&dual| dual == 0.0).collect()
    }
}

//! Products with the matrix and its transpose, which are nearly all that the first-order method does.

/// A coefficient, with the index of the crossing column or row.
pub(super) type Entry = (u32, f32);

/// Lines are multiplied this many at a time, so that no sum waits for the one before.
const SLICE: usize = 8;

/// Each method returns the entries that it read.
pub(super) trait Product {
    /// Takes from each column's number its coefficients times the `duals`.
    fn deduct_from_columns(&mut self, duals: &[f64], columns: &mut [f64]) -> usize;
    /// Takes from each row's number its coefficients times the `values`.
    fn deduct_from_rows(&mut self, values: &[f64], rows: &mut [f64]) -> usize;
}

/// A sparse matrix, line by line.
struct Lines {
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

impl Lines {
    fn new() -> Lines {
        Lines { starts: vec![0], entries: Vec::new() }
    }

    fn end_line(&mut self) {
        self.starts.push(self.entries.len() as u32);
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn line(&self, index: usize) -> &[Entry] {
        &self.entries[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// Takes each line, times its factor, from `sums`.
    fn spread(&self, factors: &[f64], sums: &mut [f64]) -> usize {
        let mut read = factors.len();
        for (index, &factor) in factors.iter().enumerate().filter(|&(_, &factor)| factor != 0.0) {
            let line = self.line(index);
            line.iter().for_each(|&(at, value)| sums[at as usize] -= factor * f64::from(value));
            read += line.len();
        }
        read
    }

    fn transposed(&self, crossing: usize) -> Lines {
        let mut starts = vec![0; crossing + 1];
        self.entries.iter().for_each(|&(at, _)| starts[at as usize + 1] += 1);
        (0..crossing).for_each(|at| starts[at + 1] += starts[at]);
        let (mut entries, mut next) = (vec![(0, 0.0); self.entries.len()], starts.clone());
        for index in 0..self.count() {
            for &(at, value) in self.line(index) {
                entries[next[at as usize] as usize] = (index as u32, value);
                next[at as usize] += 1;
            }
        }
        Lines { starts, entries }
    }
}

/// For programs in which most values and duals are 0: it reads only the lines of the others.
pub(super) struct Skipping {
    by_row: Lines,
    by_column: Lines,
}

impl Skipping {
    pub fn new(rows: &[Vec<Entry>], columns: usize) -> Skipping {
        let mut by_row = Lines::new();
        for row in rows {
            by_row.entries.extend(row);
            by_row.end_line();
        }
        Skipping { by_column: by_row.transposed(columns), by_row }
    }
}

impl Product for Skipping {
    fn deduct_from_columns(&mut self, duals: &[f64], columns: &mut [f64]) -> usize {
        self.by_row.spread(duals, columns)
    }

    fn deduct_from_rows(&mut self, values: &[f64], rows: &mut [f64]) -> usize {
        self.by_column.spread(values, rows)
    }
}

/// Lines of like length side by side, padded with zeros: the SELL format of Kreutzer and others (2014).
struct Slices {
    /// The lines, longest first, and the length of each slice of them.
    order: Vec<u32>,
    lengths: Vec<usize>,
    entries: Vec<[Entry; SLICE]>,
}

impl Slices {
    fn new(lines: &Lines) -> Slices {
        let mut order: Vec<u32> = (0..lines.count() as u32).collect();
        order.retain(|&index| !lines.line(index as usize).is_empty());
        order.sort_by_cached_key(|&index| std::cmp::Reverse(lines.line(index as usize).len() as u32));
        let lengths: Vec<usize> = order.chunks(SLICE).map(|slice| lines.line(slice[0] as usize).len()).collect();
        let (mut entries, mut start) = (vec![[(0, 0.0); SLICE]; lengths.iter().sum()], 0);
        for (slice, length) in order.chunks(SLICE).zip(&lengths) {
            for (lane, &index) in slice.iter().enumerate() {
                entries[start..]
                    .iter_mut()
                    .zip(lines.line(index as usize))
                    .for_each(|(slot, &entry)| slot[lane] = entry);
            }
            start += length;
        }
        Slices { order, lengths, entries }
    }

    /// Takes from each line's sum its entries times the `factors`.
    fn deduct(&self, factors: &[f64], sums: &mut [f64]) -> usize {
        let mut rest = &self.entries[..];
        for (slice, &length) in self.order.chunks(SLICE).zip(&self.lengths) {
            let (entries, mut totals) = (rest.split_off(..length).unwrap_or_default(), [0.0; SLICE]);
            for entries in entries {
                for (total, &(at, value)) in totals.iter_mut().zip(entries) {
                    *total += factors[at as usize] * f64::from(value);
                }
            }
            slice.iter().zip(totals).for_each(|(&index, total)| sums[index as usize] -= total);
        }
        SLICE * self.entries.len()
    }
}

/// For programs whose rows mostly treat whole bundles of columns alike. It sums each bundle once, and a row then has one
/// entry for the bundle, and one for each column that differs.
pub(super) struct Bundled {
    /// Over the columns and then the bundles.
    by_row: Slices,
    by_column: Slices,
    /// Entries of -1, between a bundle and its columns.
    members: Slices,
    memberships: Slices,
    /// A number for each column and then for each bundle.
    scratch: Vec<f64>,
}

/// Boyer and Moore's vote on a bundle's commonest coefficient in one row.
#[derive(Clone, Copy, Default)]
struct Vote {
    value: f32,
    lead: u32,
    cast: u32,
}

impl Bundled {
    /// `bundles` lists the columns of each, out of `columns`.
    pub fn new(rows: &[Vec<Entry>], columns: usize, bundles: &[Vec<u32>]) -> Bundled {
        let mut members = Lines::new();
        for bundle in bundles {
            members.entries.extend(bundle.iter().map(|&column| (column, -1.0)));
            members.end_line();
        }
        let memberships = members.transposed(columns);
        let (mut by_row, mut votes) = (Lines::new(), vec![Vote::default(); bundles.len()]);
        let (mut left, mut touched, mut voted) = (vec![0.0f32; columns], Vec::new(), Vec::new());
        for row in rows {
            for &(column, value) in row {
                left[column as usize] = value;
                for &(bundle, _) in memberships.line(column as usize) {
                    let vote = &mut votes[bundle as usize];
                    if vote.cast == 0 {
                        voted.push(bundle as usize);
                    }
                    vote.value = if vote.lead == 0 { value } else { vote.value };
                    vote.lead = if vote.value == value { vote.lead + 1 } else { vote.lead - 1 };
                    vote.cast += 1;
                }
            }
            for bundle in voted.drain(..) {
                let Vote { value, lead, cast } = std::mem::take(&mut votes[bundle]);
                if ((lead + cast) / 2 + cast) as usize > bundles[bundle].len() + 1 {
                    by_row.entries.push(((columns + bundle) as u32, value));
                    for &column in &bundles[bundle] {
                        if left[column as usize] == 0.0 {
                            touched.push(column);
                        }
                        left[column as usize] -= value;
                    }
                }
            }
            let all = row.iter().map(|entry| entry.0).chain(touched.drain(..));
            let entries = all.map(|column| (column, std::mem::take(&mut left[column as usize])));
            by_row.entries.extend(entries.filter(|entry| entry.1 != 0.0));
            by_row.end_line();
        }
        Bundled {
            by_column: Slices::new(&by_row.transposed(columns + bundles.len())),
            by_row: Slices::new(&by_row),
            members: Slices::new(&members),
            memberships: Slices::new(&memberships),
            scratch: vec![0.0; columns + bundles.len()],
        }
    }
}

impl Product for Bundled {
    fn deduct_from_columns(&mut self, duals: &[f64], columns: &mut [f64]) -> usize {
        self.scratch[..columns.len()].copy_from_slice(columns);
        self.scratch[columns.len()..].fill(0.0);
        let read = self.by_column.deduct(duals, &mut self.scratch);
        let (own, of_bundles) = self.scratch.split_at(columns.len());
        columns.copy_from_slice(own);
        read + self.memberships.deduct(of_bundles, columns)
    }

    fn deduct_from_rows(&mut self, values: &[f64], rows: &mut [f64]) -> usize {
        let (own, of_bundles) = self.scratch.split_at_mut(values.len());
        own.copy_from_slice(values);
        of_bundles.fill(0.0);
        self.members.deduct(values, of_bundles) + self.by_row.deduct(&self.scratch, rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_products_equal_the_plain_sums() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (height, width) = (rng.usize(0..30), rng.usize(1..30));
            let cell = |rng: &mut fastrand::Rng| [0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, -3.0][rng.usize(..8)];
            let cells: Vec<Vec<f32>> = (0..height).map(|_| (0..width).map(|_| cell(&mut rng)).collect()).collect();
            let sparse = |row: &Vec<f32>| (0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0).collect();
            let rows: Vec<Vec<Entry>> = cells.iter().map(sparse).collect();
            let bundles: Vec<Vec<u32>> = (0..3).map(|_| (0..width as u32).filter(|_| rng.bool()).collect()).collect();
            let [duals, values] =
                [height, width].map(|count| Vec::from_iter((0..count).map(|_| f64::from(rng.i8(-2..3)))));
            let at = |row: usize, column: usize| f64::from(cells[row][column]);
            let by_column =
                Vec::from_iter((0..width).map(|c| 1.0 - (0..height).map(|r| at(r, c) * duals[r]).sum::<f64>()));
            let by_row =
                Vec::from_iter((0..height).map(|r| 1.0 - (0..width).map(|c| at(r, c) * values[c]).sum::<f64>()));
            let products: [&mut dyn Product; 2] =
                [&mut Skipping::new(&rows, width), &mut Bundled::new(&rows, width, &bundles)];
            for product in products {
                let (mut columns, mut rows) = (vec![1.0; width], vec![1.0; height]);
                product.deduct_from_columns(&duals, &mut columns);
                product.deduct_from_rows(&values, &mut rows);
                assert_eq!((&columns, &rows), (&by_column, &by_row));
            }
        }
    }
}

//! The routing that carries most.

use crate::anytime::Interrupted;
use crate::lp::{Line, Lp, Method, Simplex, UNBOUNDED};
use crate::model::{Pair, Problem, Routing};

/// The programs are scaled to about this mean capacity, which makes the solver's fixed tolerances negligible.
const LP_SCALE: f64 = 128.0;
/// How many paths enter a program in a round: this many, or so many for each link if that is more.
const PATHS_PER_ROUND: usize = 200;
const PATHS_PER_LINK: usize = 2;
/// With fewer links than this, an LP is quick, and its prices tell the search more than a shortcut's do.
const SHORTCUT_LINKS: usize = 200;

/// The routing, with the price of each link.
pub(super) fn max_flow(
    problem: &Problem,
    demands: &[(Pair, f64)],
    capacities: &[f64],
    interrupted: Interrupted<'_>,
) -> Option<(Routing, Vec<f64>)> {
    for &(pair, _) in demands {
        // A pair's paths are worked out on first use, which is most of the time on a large network.
        if problem.paths(pair).is_empty() || interrupted() {
            return None;
        }
    }
    let shortcut = (capacities.len() >= SHORTCUT_LINKS).then(|| by_neighbours(problem, demands, capacities));
    shortcut.flatten().or_else(|| by_lp(problem, demands, capacities, interrupted))
}

/// The optimum without an LP, where that is plain to see. Links that the demand between their own ends fills are priced
/// at 1, and every other demand goes whole over free links if it has such a path. If all those fit, the flow equals the
/// bound that the prices give.
fn by_neighbours(problem: &Problem, demands: &[(Pair, f64)], capacities: &[f64]) -> Option<(Routing, Vec<f64>)> {
    let (mut routing, mut prices, mut left) = (Routing::default(), vec![0.0; capacities.len()], capacities.to_vec());
    let mut others = Vec::new();
    for &(pair, demand) in demands {
        match problem.paths(pair)[0][..] {
            [link] if demand >= capacities[link] => {
                prices[link] = 1.0;
                others.push((pair, None));
                routing.send(pair, 0, capacities[link].max(0.0));
            }
            _ => others.push((pair, Some(demand))),
        }
    }
    for (pair, demand) in others {
        let is_free = |(_, path): &(usize, &Vec<usize>)| path.iter().all(|&link| prices[link] == 0.0);
        let mut free = problem.paths(pair).iter().enumerate().filter(is_free).peekable();
        if free.peek().is_some() {
            let demand = demand?;
            let (index, path) = free.find(|(_, path)| path.iter().all(|&link| left[link] >= demand))?;
            path.iter().for_each(|&link| left[link] -= demand);
            routing.send(pair, index, demand);
        }
    }
    Some((routing, prices))
}

/// Most long paths never carry flow, so paths enter the program shortest first, and only while the prices say that
/// they would gain. The rounds end when no path would, which is the optimum over all of them.
fn by_lp(
    problem: &Problem,
    demands: &[(Pair, f64)],
    capacities: &[f64],
    interrupted: Interrupted<'_>,
) -> Option<(Routing, Vec<f64>)> {
    // A power of two loses no digits.
    let unit = (problem.scale / LP_SCALE).log2().round().exp2();
    let limit = |most: f64| Line { lower: -UNBOUNDED, upper: most.max(0.0) / unit, entries: Vec::new() };
    let mut waiting = Vec::new();
    for (owner, &(pair, _)) in demands.iter().enumerate() {
        waiting.extend(problem.paths(pair).iter().enumerate().map(|(index, path)| (owner, index, path)));
    }
    waiting.sort_by_key(|&(_, _, path)| path.len());
    // The limits are the links' and then the demands'. Each gets a row when the first path meets it.
    let limits: Vec<f64> = capacities.iter().copied().chain(demands.iter().map(|&(_, demand)| demand)).collect();
    let (mut prices, mut rows) = (vec![0.0; limits.len()], vec![None; limits.len()]);
    let (mut lp, mut entered) = (Simplex::new(), Vec::new());
    loop {
        let mut room = PATHS_PER_ROUND.max(capacities.len() * PATHS_PER_LINK);
        let gains = |&mut (owner, _, path): &mut (usize, usize, &Vec<usize>)| {
            let price = || prices[capacities.len() + owner] + path.iter().map(|&link| prices[link]).sum::<f64>();
            let is_taken = room > 0 && price() < 1.0 - 1e-9;
            room -= usize::from(is_taken);
            is_taken
        };
        let fresh: Vec<_> = waiting.extract_if(.., gains).collect();
        if fresh.is_empty() {
            break;
        }
        let (mut new_rows, mut columns) = (Vec::new(), Vec::new());
        for &(owner, _, path) in &fresh {
            let entry = |at: usize| {
                let row = *rows[at].get_or_insert_with(|| {
                    new_rows.push(limit(limits[at]));
                    lp.rows() + new_rows.len() - 1
                });
                (row, 1.0)
            };
            let entries = path.iter().copied().chain([capacities.len() + owner]).map(entry).collect();
            columns.push(Line { lower: 0.0, upper: UNBOUNDED, entries });
        }
        lp.add_rows(&new_rows);
        lp.add_columns(&columns, &vec![-1.0; columns.len()]);
        entered.extend(fresh);
        if !lp.finish(Method::Primal, interrupted) {
            return None;
        }
        let duals = lp.duals();
        prices = rows.iter().map(|row| row.map_or(0.0, |row| (-duals[row]).max(0.0))).collect();
    }
    let mut routing = Routing::default();
    for (&(owner, path, _), &flow) in entered.iter().zip(lp.values()).filter(|&(_, &flow)| flow > 1e-10) {
        routing.send(demands[owner].0, path, flow * unit);
    }
    prices.truncate(capacities.len());
    Some((routing, prices))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::anytime::Rng;
    use crate::{Settings, example};

    #[test]
    fn the_shortcut_carries_as_much_as_the_lp_or_declines() {
        let (mut rng, mut taken) = (Rng::new(1), 0);
        let problem = Problem::new(example(), &Settings::default()).unwrap();
        for _ in 0..400 {
            let (full, busy) = (rng.unit(), rng.unit() / 4.0);
            let filled: Vec<bool> = (0..10).map(|_| rng.chance(full)).collect();
            let demand = |&pair: &Pair| match problem.hops(pair) == 1 && filled[pair.source] {
                true => Some((pair, rng.pick(&[100.0, 100.0, 100.0, 150.0]))),
                false => rng.chance(busy).then(|| (pair, rng.pick(&[5.0, 40.0, 100.0]))),
            };
            let demands: Vec<_> = problem.pairs().iter().filter_map(demand).collect();
            if let Some((routing, _)) = by_neighbours(&problem, &demands, &[100.0; 28]) {
                let (truth, _) = by_lp(&problem, &demands, &[100.0; 28], &|| false).unwrap();
                assert!((routing.total() - truth.total()).abs() < 1e-7);
                assert!(routing.loads(&problem).iter().all(|&load| load <= 100.0));
                taken += 1;
            }
        }
        assert!((50..350).contains(&taken), "{taken}");
    }
}

//! Prices every arc and chain against the LP's duals, which gives new columns and a bound for the whole problem.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::chains::cheapest_chains;
use super::column::Column;
use super::half_cut::HalfCut;
use super::program::{Constraint, Limits, fits_loop};
use super::relaxation::Relaxation;
use super::square::{Square, WORTH_ADDING};
use crate::anytime::Interrupted;
use crate::certificate::{Row, SCALE};
use crate::lp::Lp;
use crate::problem::{Cost, Problem, Site};

/// How many arcs are priced in the time of one move of the local search.
const ARCS_PER_MOVE: usize = 2000;
/// A pricing is not given up before this, so that a quick one still turns an interrupted round into a proof.
const GRACE: Duration = Duration::from_millis(100);

/// How many arcs are tested at once for being worth adding.
const RUN: usize = 32;

type Duals<'r, R> = [(&'r R, f64)];

/// Multipliers, and the bound that they should prove.
pub(crate) struct Proof {
    pub multipliers: Vec<(Arc<Row>, i64)>,
    pub value: f64,
}

impl Proof {
    /// The whole bound, less a margin for the floating-point sums that the checker will do exactly.
    pub fn bound(&self) -> Cost {
        (self.value - 1e-7 - 1e-14 * self.value.abs()).ceil() as Cost
    }
}

/// The duals as the certificate will have them, which keeps the prover's bound and the checker's alike.
fn multipliers<'r>(relaxation: &'r Relaxation<'_, impl Lp>) -> Vec<(&'r Constraint, i64)> {
    let rows = || relaxation.constraints.iter().zip(relaxation.lp.duals());
    // The LP's form of a zero-half cut is twice the certificate's, plus its equations.
    let mut shifts = vec![[0.0; 3]; relaxation.problem.site_count()];
    for (cut, dual) in rows().filter_map(|(constraint, dual)| Some((constraint.half.as_ref()?, dual.max(0.0)))) {
        for (site, mark) in cut.sites.iter().zip(&cut.marks) {
            let counts = [mark.cover, mark.into, mark.out_of].map(f64::from);
            shifts[site.index()].iter_mut().zip(counts).for_each(|(shift, count)| *shift += dual * count);
        }
    }
    let rounded = |(constraint, &dual): (&'r Constraint, &f64)| {
        let shift = match *constraint.row {
            Row::Cover(tower) => shifts[tower.index()][0],
            Row::In(tower) => shifts[tower.index()][1],
            Row::Flow { site, hub } if site == hub => shifts[hub.index()][1],
            Row::Out(tower) => shifts[tower.index()][2],
            Row::Half(_) => dual,
            _ => 0.0,
        };
        (
            constraint,
            (((dual + shift) * SCALE as f64).round() as i64).max(if constraint.is_equation { i64::MIN } else { 0 }),
        )
    };
    rows().map(rounded).filter(|&(_, multiplier)| multiplier != 0).collect()
}

/// The proof that the present duals give, and columns that would lower the LP's value. None if `interrupted` for long.
pub(crate) fn price(
    relaxation: &mut Relaxation<'_, impl Lp>,
    interrupted: Interrupted<'_>,
) -> Option<(Proof, Vec<Column>)> {
    let (problem, multipliers, started) = (relaxation.problem, multipliers(relaxation), Instant::now());
    let interrupted: Interrupted<'_> = &|| interrupted() && started.elapsed() > GRACE;
    let (mut duals, mut halves) = (Vec::new(), Vec::new());
    for (constraint, dual) in multipliers.iter().map(|&(row, multiplier)| (row, multiplier as f64 / SCALE as f64)) {
        match &constraint.half {
            Some(cut) => halves.push((cut, dual)),
            None => duals.push((constraint, dual)),
        }
    }

    let (mut on_loop, mut prize) = (vec![0.0; problem.site_count()], vec![0.0; problem.site_count()]);
    let mut surcharge = Square::of(problem, |_, _| 0.0);
    for &(Constraint { weights, set, members, tower, .. }, dual) in &duals {
        set.iter().zip(members).for_each(|(member, weight)| on_loop[member.index()] -= dual * weight);
        set.iter().for_each(|member| on_loop[member.index()] -= dual * weights.member);
        if let Some(tower) = tower {
            on_loop[tower.index()] -= dual * weights.tower;
            prize[tower.index()] += dual * weights.chain;
            set.iter().for_each(|&anchor| surcharge.line_mut(anchor)[tower.index()] -= dual * weights.anchored);
        }
    }
    let mut constant: f64 = duals.iter().map(|(constraint, dual)| constraint.least * dual).sum();
    for (cut, dual) in &halves {
        constant -= dual * f64::from(cut.marks.iter().map(|mark| mark.cover).sum::<i32>() / 2);
        for (site, mark) in cut.sites.iter().zip(&cut.marks) {
            on_loop[site.index()] += dual * f64::from(mark.on_loop_sum() >> 1);
        }
    }
    let lengths =
        Square::of(problem, |from, to| if from == to { f64::INFINITY } else { problem.distance(from, to) as f64 });
    let mut steps = lengths.clone();
    steps
        .cells
        .chunks_mut(prize.len())
        .for_each(|line| line.iter_mut().zip(&prize).for_each(|(step, prize)| *step -= prize));
    for (constraint, dual) in &duals {
        constraint.arc.inspect(|&(from, to)| steps.line_mut(from)[to.index()] -= dual * constraint.weights.chain_arc);
    }

    let mut columns = Vec::new();
    let as_loop = cheapest_arcs(problem, lengths, (&duals, &halves), &on_loop, &mut columns, interrupted);
    let (as_head, chain_work) = cheapest_chains(problem, &steps, &surcharge, &halves, &mut columns, interrupted);
    let value = constant + as_loop.iter().zip(as_head).map(|(as_loop, as_head)| as_loop.min(as_head)).sum::<f64>();
    let multipliers =
        multipliers.iter().map(|(constraint, multiplier)| (constraint.row.clone(), *multiplier)).collect();
    relaxation.work +=
        chain_work + ((problem.hubs().count() + 10) * problem.site_count().pow(2) / ARCS_PER_MOVE) as u64;
    (!interrupted()).then_some((Proof { multipliers, value }, columns))
}

/// Per site, the dual of a place of load that one of the hub's loops brings to it.
fn worth_of_load(problem: &Problem, duals: &Duals<'_, Constraint>, hub: Site) -> Vec<f64> {
    let mut worth = vec![0.0; problem.site_count()];
    for (row, dual) in duals.iter().filter(|(row, _)| row.weights.carries.is_some() && row.hubs[0] == hub) {
        worth[row.set[0].index()] = *dual;
    }
    let everywhere = std::mem::take(&mut worth[hub.index()]);
    problem.towers().for_each(|tower| worth[tower.index()] += everywhere);
    worth
}

/// Per site, the least reduced cost of putting it on a loop. The cheapest arc into and out of each joins `columns`.
fn cheapest_arcs(
    problem: &Problem,
    mut shared: Square,
    (duals, halves): (&Duals<'_, Constraint>, &Duals<'_, HalfCut>),
    on_loop: &[f64],
    columns: &mut Vec<Column>,
    interrupted: Interrupted<'_>,
) -> Vec<f64> {
    let towers: Vec<Site> = problem.towers().filter(|&tower| fits_loop(problem, tower)).collect();
    halves.iter().for_each(|&(cut, dual)| shared.charge(cut, dual));
    shared.deduct(problem, duals.iter().filter(|(constraint, _)| constraint.hubs.is_empty()), interrupted);
    let limits = Limits::of(problem);
    let (mut least, mut costs) = (vec![0.0f64; shared.side], shared.clone());
    let mut offers = vec![[(WORTH_ADDING, None), (WORTH_ADDING, None)]; shared.side];
    for hub in problem.hubs().take_while(|_| !interrupted()) {
        costs.cells.copy_from_slice(&shared.cells);
        costs.deduct(problem, duals.iter().filter(|(constraint, _)| constraint.hubs.contains(&hub)), interrupted);
        let worth = worth_of_load(problem, duals, hub);
        if limits.carries {
            costs.deduct_loads(problem, &worth, hub, limits.max_loop as f64);
        }
        let mut arc_in = costs.line(hub).to_vec();
        for &from in towers.iter().chain([&hub]) {
            let line = costs.line(from);
            arc_in.iter_mut().zip(line).for_each(|(least, &cost)| *least = if cost < *least { cost } else { *least });
            // Few cells are cheap, and a whole run is tested faster than each of its cells.
            let runs = line.chunks(RUN).zip((0..).step_by(RUN));
            let runs = runs.filter(|(run, _)| run.iter().fold(false, |any, &cost| any | (cost < WORTH_ADDING)));
            let cheap = runs.flat_map(|(run, first)| (first..).map(Site::at).zip(run)).filter(|&(to, &cost)| {
                cost < WORTH_ADDING && (to == hub || (!problem.is_hub(to) && fits_loop(problem, to)))
            });
            for (to, &cost) in cheap {
                for (site, end) in [(from, 0), (to, 1)] {
                    let offer = &mut offers[site.index()][end];
                    if cost < offer.0 {
                        *offer = (
                            cost,
                            Some(Column::Arc {
                                hub,
                                from,
                                to,
                                is_full: to != hub && worth[to.index()] > worth[from.index()],
                            }),
                        );
                    }
                }
            }
        }
        for tower in &towers {
            let at = tower.index();
            least[at] = least[at].min(arc_in[at] + costs.line(*tower)[hub.index()].min(0.0) + on_loop[at]);
        }
    }
    columns.extend(offers.into_iter().flatten().filter_map(|(_, arc)| arc));
    least
}

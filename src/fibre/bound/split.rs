//! Chooses what to branch on, by trying a few pivots on each side of the likeliest candidates.

use super::k;
use super::point::Point;
use super::relaxation::Relaxation;
use crate::anytime::Interrupted;
use crate::fibre::certificate::{Count, Row};
use crate::lp::{Lp, Method, Status};

/// The count to split, and the most that it is on the lower side; none if the solution is whole. The LP must be at its
/// optimum, and is of no further use. A rise above `gap` closes a side.
pub(super) fn choose(
    relaxation: &mut Relaxation<'_>,
    point: &Point,
    gap: f64,
    depth: usize,
    interrupted: Interrupted<'_>,
) -> Option<(Count, u16)> {
    let mut by_kind: [Vec<(Count, f64)>; 5] = Default::default();
    for (count, amount) in point.fractions() {
        let kind = match count {
            Count::Loops(_) => 0,
            Count::OnLoop(_) => 1,
            Count::OnLoopOf(..) => 2,
            Count::LoopArc(..) => 3,
            Count::ChainArc(..) => 4,
        };
        by_kind[kind].push((count, amount));
    }
    let mut candidates = Vec::new();
    let effort = if depth < k(20, 3.) as usize { 2 } else { 1 };
    for (mut fractions, tried) in by_kind.into_iter().zip([k(21, 3.), k(22, 5.), k(23, 3.), k(24, 3.), k(25, 1.)]) {
        fractions.sort_by(|a, b| (a.1.fract() - 0.5).abs().total_cmp(&(b.1.fract() - 0.5).abs()));
        candidates
            .extend(fractions.into_iter().take(effort * tried as usize).map(|(count, amount)| (count, amount as u16)));
    }
    let (value, basis, trial_row) = (relaxation.lp.objective(), relaxation.lp.basis(), relaxation.constraints.len());
    let mut best = (0.0, *candidates.first()?);
    for &(count, at) in candidates.iter().take_while(|_| !interrupted()) {
        let rises = [Row::AtMost(count, at), Row::MoreThan(count, at)].map(|side| {
            let line = relaxation.line(&relaxation.constraint(side.into()));
            relaxation.lp.add_rows(&[line]);
            let status = relaxation.pivot(Method::Dual, k(26, 60.) as usize + trial_row / 20);
            let rise = if status == Status::Infeasible { gap } else { relaxation.lp.objective() - value };
            relaxation.lp.delete_rows(&[trial_row]);
            relaxation.lp.set_basis(&basis);
            rise.min(gap).max(gap * 1e-3)
        });
        if rises[0] * rises[1] > best.0 {
            best = (rises[0] * rises[1], (count, at));
        }
    }
    Some(best.1)
}

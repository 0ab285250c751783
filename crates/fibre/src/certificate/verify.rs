//! The judge of certificates: it confirms that each row is a fact, and that the cases cover every design.
//!
//! With `dual_bound.rs`, `chains.rs` and `room.rs` this is the whole checker for cable, and `trench/` is that for build
//! cost. They use whole numbers only, and nothing of the prover or an LP solver.

use super::dual_bound::case_bound;
use super::format::{Case, Certificate, Count, MAX_TREE_SITES, Refusal, Row};
use super::subject::{is_earlier_fingerprint, survey};
use super::trench;
use crate::problem::{Cost, Problem, Site};

/// Derives the bound again, in exact arithmetic: no valid design with one hub a loop costs less. A bound on build
/// cost is for designs whose towers have their standard drops, and whose hubs have entries that the search could choose.
/// It includes the value left out; under a budget it is on that value alone, in thousandths.
/// One of version 1 is only for those with closed loops and each hub's shortest entry.
///
/// # Errors
/// If the certificate is for another problem or other rules, is unsound, or claims more than it proves.
pub fn check_certificate(problem: &Problem, certificate: &Certificate) -> Result<Cost, Refusal> {
    let floor = floor_if_about(problem, certificate)?;
    let proven = match (problem.prices(), certificate) {
        (None, Certificate { rows: Some(rows), tree: Some(tree), .. }) => {
            tree_bound(problem, rows, tree, floor, |case| case_bound(problem, rows, case, &|| false))
        }
        (Some(prices), Certificate { trench: Some(evidence), .. }) if certificate.is_of_first_rules() => {
            trench::proven_bound(&trench::Reduction::of_first_rules(problem.before_entries(), prices), evidence)
        }
        (Some(prices), Certificate { trench: Some(evidence), .. }) => {
            trench::proven_bound(&trench::Reduction::new(problem, prices), evidence)
        }
        _ => return Err(Refusal::without_evidence()),
    };
    match proven.map_err(Refusal)? {
        bound if bound < certificate.lower_bound => {
            Err(Refusal(format!("it claims {} but proves only {bound}", certificate.lower_bound)))
        }
        bound => Ok(bound),
    }
}

/// Whether a certificate is about this problem under its rules, whatever its evidence is worth.
pub(crate) fn check_subject(problem: &Problem, certificate: &Certificate) -> Result<(), Refusal> {
    floor_if_about(problem, certificate).map(|_| ())
}

/// The same test, which on its way finds the bound that needs no evidence.
fn floor_if_about(problem: &Problem, certificate: &Certificate) -> Result<Cost, Refusal> {
    let ((subject, floor), parts) = match (problem.prices(), certificate.is_of_build_cost()) {
        (None, false) => (survey(problem), "sites, demands or distances"),
        (Some(_), true) if certificate.is_of_first_rules() && problem.chooses() => {
            return Err(Refusal("it has version 1, which covers no choice of sites or hubs".into()));
        }
        (Some(prices), true) => {
            let subject = if certificate.is_of_first_rules() { problem.before_entries() } else { problem };
            (
                (trench::fingerprint(subject, prices, certificate.version), 0),
                "sites, demands, values, streets, prices, budgets or limits on outages",
            )
        }
        (None, true) => return Err(Refusal("it bounds build cost, and the objective here is cable".into())),
        (Some(_), false) => return Err(Refusal("it bounds cable, and the objective here is build cost".into())),
    };
    if certificate.fingerprint != subject && !is_earlier_fingerprint(problem, &certificate.fingerprint) {
        return Err(Refusal(format!("it is for another instance: the {parts} differ")));
    }
    if certificate.rules != problem.rules {
        return Err(Refusal(format!("it is for the {}, not the {}", certificate.rules, problem.rules)));
    }
    Ok(floor)
}

/// The least bound of any leaf. A case's bound holds for all the cases below it too.
pub(super) fn tree_bound(
    problem: &Problem,
    rows: &[Row],
    tree: &[Case],
    floor: Cost,
    mut bound_of: impl FnMut(&Case) -> Option<Cost>,
) -> Result<Cost, String> {
    if let Some(index) = rows.iter().position(|row| !is_fact(problem, row)) {
        return Err(format!("row {index} is no valid row for this instance"));
    }
    if tree.is_empty() {
        return Ok(floor);
    } else if problem.site_count() > MAX_TREE_SITES {
        return Err(format!("a tree can be checked on at most {MAX_TREE_SITES} sites"));
    }
    // Each case still owed: how many splits lie above its parent, the side that it takes, and the bound so far.
    let mut owed: Vec<(usize, Option<Row>, Cost)> = vec![(0, None, floor)];
    let (mut assumed, mut least) = (Vec::new(), Cost::MAX);
    for (number, case) in tree.iter().enumerate() {
        let (depth, side, mut bound) = owed.pop().ok_or(format!("case {number} follows from no split"))?;
        assumed.truncate(depth);
        assumed.extend(side);
        if !case.multipliers.is_empty() {
            if case.multipliers.iter().map(|&(_, m)| u128::from(m.unsigned_abs())).sum::<u128>() >> 68 > 0 {
                return Err(format!("case {number} has multipliers that are too large to sum"));
            }
            for &(index, multiplier) in &case.multipliers {
                let row =
                    rows.get(index).ok_or_else(|| format!("case {number} uses row {index}, which does not exist"))?;
                if matches!(row, Row::AtMost(..) | Row::MoreThan(..)) && !assumed.contains(row) {
                    return Err(format!("case {number} assumes row {index}, which no split above it gives"));
                }
                if multiplier < 0
                    && !matches!(row, Row::Cover(_) | Row::In(_) | Row::Out(_) | Row::Flow { .. } | Row::Carry { .. })
                {
                    return Err(format!("case {number} gives the inequality in row {index} a negative multiplier"));
                }
            }
            bound = bound.max(bound_of(case).unwrap_or(0));
        }
        match case.split {
            Some((count, at)) => owed.extend(
                [Row::MoreThan(count, at), Row::AtMost(count, at)].map(|side| (assumed.len(), Some(side), bound)),
            ),
            None => least = least.min(bound),
        }
    }
    if owed.is_empty() {
        Ok(least)
    } else {
        Err("its cases do not cover every design: one side of a split is missing".into())
    }
}

/// Whether a row names sites of the right kinds. The ledger derives every coefficient, so that is all it takes.
fn is_fact(problem: &Problem, row: &Row) -> bool {
    let is_site = |site: &Site| site.index() < problem.site_count();
    let is_hub = |site: &Site| is_site(site) && problem.is_hub(*site);
    let is_tower = |site: &Site| is_site(site) && !problem.is_hub(*site);
    let ascends = |set: &[Site]| set.is_sorted_by(|a, b| a < b);
    let are_towers = |set: &[Site]| ascends(set) && set.iter().all(is_tower);
    match row {
        Row::Cover(tower) | Row::In(tower) | Row::Out(tower) => is_tower(tower),
        Row::Flow { site, hub } => is_site(site) && is_hub(hub),
        Row::Carry { site, hub } => is_hub(hub) && (site == hub || is_tower(site)),
        Row::Capacity(hub) | Row::Ports(hub) => is_hub(hub),
        Row::Reach { tower, set } | Row::Subtour { tower, set } => are_towers(set) && set.contains(tower),
        Row::ReachFrom { tower, set, hubs } => {
            are_towers(set) && set.contains(tower) && ascends(hubs) && hubs.iter().all(is_hub)
        }
        Row::Load { set, .. } => are_towers(set) && problem.load(set) > 0 && problem.rules.max_loop > 0,
        Row::LoadFrom { set, hub } => are_towers(set) && is_hub(hub),
        Row::Half(sum) => {
            [&sum.covers, &sum.ins, &sum.outs].into_iter().all(|towers| are_towers(towers))
                && sum.subtours.iter().all(|(tower, set)| are_towers(set) && set.contains(tower))
                && ascends(&sum.hubs)
                && sum.hubs.iter().all(is_hub)
        }
        Row::AtMost(count, _) | Row::MoreThan(count, _) => match count {
            Count::OnLoop(tower) => is_tower(tower),
            Count::OnLoopOf(tower, hub) => is_tower(tower) && is_hub(hub),
            Count::Loops(hub) => is_hub(hub),
            Count::LoopArc(from, to) | Count::ChainArc(from, to) => is_site(from) && is_site(to),
        },
    }
}

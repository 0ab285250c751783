//! A design on a Steiner graph as its trench alone: `VALUE n`, and then the two ends of an edge on each line.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::steinlib::amount;
use crate::check::{Judgement, Violation, ViolationKind, judge};
use crate::problem::{Cost, Listing, Problem};
use crate::setting::Setting;
use crate::solve::{give_routes, lay_in_trench};
use crate::streets::Graph;
use crate::table::{WholeNumbers, quoted};

/// The lines that are neither empty nor comments, each with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let contents = text.lines().map(|line| line.split('#').next().unwrap_or("").trim());
    (1..).zip(contents).filter(|(_, content)| !content.is_empty())
}

/// The stated value, and the ducts. Fails with a line and its fault.
fn parse(graph: &Graph, numbers: &[u32], text: &str) -> Result<(f64, Vec<u32>), (usize, String)> {
    let pair = |[a, b]: [u64; 2]| [a.min(b), a.max(b)];
    let edges = (0..).zip(&graph.all).skip(graph.sites);
    let edges: FxHashMap<[u64; 2], u32> =
        edges.map(|(duct, edge)| (pair(edge.ends.map(|end| numbers[end as usize].into())), duct)).collect();
    let (mut value, mut ducts, mut whole) = (None, BTreeMap::new(), WholeNumbers::default());
    for (line, content) in lines(text) {
        let mut number = |word: &str| whole.read(word).map_err(|cause| (line, cause));
        match (value, &content.split_whitespace().collect::<Vec<_>>()[..]) {
            (None, [_, stated]) => value = Some(amount(stated).map_err(|cause| (line, cause))?),
            (Some(_), [from, to]) => {
                let missing = || (line, format!("the hub's part of the graph has no edge from {from} to {to}"));
                let duct = *edges.get(&pair([number(from)?, number(to)?])).ok_or_else(missing)?;
                if let Some(first) = ducts.insert(duct, line) {
                    return Err((line, format!("this edge is on line {first} already; keep one")));
                }
            }
            _ => return Err((line, format!("{} is neither VALUE n nor the two nodes of an edge", quoted(content)))),
        }
    }
    Ok((value.unwrap_or(0.0), ducts.into_keys().collect()))
}

/// The verdict, if the problem is a graph and the text starts as a trench does. Its cost is that of all its edges,
/// and it serves every terminal that they join to the hub.
pub(super) fn judge_trench(problem: &Problem, text: &str) -> Option<Judgement> {
    let (graph, numbers) = problem.graph().zip(problem.node_numbers())?;
    let (first_line, _) = lines(text)
        .next()
        .filter(|(_, first)| first.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("value")))?;
    let (stated, edges) = match parse(graph, numbers, text) {
        Ok(parsed) => parsed,
        Err((line, cause)) => {
            return Some(Judgement::refusal(Violation {
                line: Some(line),
                kind: ViolationKind::Malformed,
                message: cause,
            }));
        }
    };
    let cost: Cost = edges.iter().map(|&edge| graph.all[edge as usize].metres as Cost).sum();
    // Each weight was rounded, and the stated sum may be that of the exact ones.
    let rounding = if problem.scale() == 1.0 { 0.0 } else { edges.len() as f64 / 2.0 };
    let mut ducts: Vec<u32> = (0..graph.sites as u32).chain(edges).collect();
    let mut parts = UnionFind::<u32>::new(graph.node_count());
    for [a, b] in ducts.iter().map(|&duct| graph.all[duct as usize].ends) {
        parts.union(a, b);
    }
    let missed = problem.list(problem.required_towers().filter(|tower| !parts.equiv(0, tower.0)));
    ducts.retain(|&duct| parts.equiv(0, graph.all[duct as usize].ends[0]));
    let invalid = |kind, message| Judgement::refusal(Violation::new(kind, message));
    let mut judgement = if !missed.is_empty() {
        invalid(ViolationKind::TowerMissed, format!("the trench does not join these terminals to the hub: {missed}"))
    } else if let Some(budget) = problem.budget().filter(|&budget| cost > budget) {
        invalid(ViolationKind::OverBudget, format!("the trench costs {cost}; the budget is {budget}"))
    } else if let Some(design) = lay_in_trench(problem, &ducts) {
        judge(problem, &Listing::of(&design, problem.site_count()), give_routes)
    } else {
        let fix = format!("add edges, or loosen {} or the other limits", Setting::MaxOutage);
        invalid(ViolationKind::Outage, format!("no way was found to lay the cables in this trench; {fix}"))
    };
    if (stated * problem.scale() - cost as f64).abs() > rounding {
        let weight = problem.unscaled(cost).unwrap_or(cost as f64);
        let message = format!("VALUE is {stated}, but the edges weigh {weight}; write VALUE {weight}");
        judgement.add(Violation { line: Some(first_line), kind: ViolationKind::Malformed, message });
    }
    Some(Judgement { cost: Some(cost), ..judgement })
}

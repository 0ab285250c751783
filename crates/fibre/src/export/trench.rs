//! The trench of a design on a Steiner graph, as PACE 2018 writes a solution.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::problem::{Cost, Design, Problem};

/// `VALUE n` with the edges' weight in the input's unit, and then the two ends of an edge on each line. Nothing, unless the
/// problem is a graph.
pub(crate) fn trench_text(problem: &Problem, design: &Design) -> String {
    let Some(numbers) = problem.node_numbers() else { return String::new() };
    let used: BTreeSet<usize> = design.cables().flat_map(|cable| cable.ducts()).map(|duct| duct as usize).collect();
    let edges = || used.range(problem.site_count()..).map(|&duct| &design.ducts()[duct]);
    let weight: Cost = edges().map(|edge| edge.metres as Cost).sum();
    let mut text = format!("VALUE {}\n", problem.unscaled(weight).unwrap_or(weight as f64));
    for [from, to] in edges().map(|edge| edge.ends.map(|end| numbers[end as usize])) {
        let _ = writeln!(text, "{from} {to}");
    }
    text
}

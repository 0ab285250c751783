//! The trench of a design on a Steiner graph, as PACE 2018 writes a solution.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::model::{Instance, Routes};

/// `VALUE n`, and then the two ends of an edge on each line. Nothing, unless the instance is a graph.
pub(crate) fn trench_text(instance: &Instance, routes: &Routes) -> String {
    let Some(numbers) = instance.node_numbers() else { return String::new() };
    let legs = routes.loops.iter().flat_map(|routed| routed.ring.iter().chain(routed.chains.iter().flatten()));
    let used: BTreeSet<usize> = legs.flat_map(|leg| &leg.ducts).map(|&duct| duct as usize).collect();
    let edges = || used.range(routes.graph.sites..).map(|&duct| &routes.graph.all[duct]);
    let mut text = format!("VALUE {}\n", edges().map(|edge| edge.metres as u64).sum::<u64>());
    for [from, to] in edges().map(|edge| edge.ends.map(|end| numbers[end as usize])) {
        let _ = writeln!(text, "{from} {to}");
    }
    text
}

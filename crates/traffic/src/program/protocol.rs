//! The JSON lines that a program is sent, and those that it answers.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::anytime::Interrupted;
use crate::model::{Demands, Problem, Routing};
use crate::table::quoted;

/// The first line. Links that are down are left out, so that a program need not know about failures.
pub(super) fn network(problem: &Problem, interrupted: Interrupted<'_>) -> Option<String> {
    #[derive(Serialize)]
    struct Entry<'a> {
        source: &'a Value,
        target: &'a Value,
        paths: Vec<Vec<usize>>,
    }
    let topology = problem.topology();
    let id = |node: usize| &topology.nodes[node].id;
    let (mut links, mut numbers) = (Vec::new(), Vec::new());
    for (index, link) in topology.links.iter().enumerate() {
        numbers.push(links.len());
        if !topology.is_down(index) {
            links.push(json!({"source": id(link.source), "target": id(link.target), "capacity": link.capacity, "weight": link.weight}));
        }
    }
    let mut pairs = Vec::new();
    for &pair in problem.pairs() {
        // A small network is always finished, so that even a run with no time has an answer.
        if pairs.len() % 1024 == 1023 && interrupted() {
            return None;
        }
        let paths = problem.paths(pair).iter().map(|path| path.iter().map(|&link| numbers[link]).collect()).collect();
        pairs.push(Entry { source: id(pair.source), target: id(pair.target), paths });
    }
    let (objective, links, pairs) = (json!(problem.objective()), json!(links), serde_json::to_string(&pairs).ok()?);
    Some(format!("{{\"objective\":{objective},\"links\":{links},\"pairs\":{pairs}}}\n"))
}

pub(super) fn question(problem: &Problem, demands: &Demands) -> String {
    let numbered =
        demands.iter().filter_map(|(pair, &demand)| Some((problem.pairs().binary_search(pair).ok()?, demand)));
    let list: Vec<(usize, f64)> = numbered.filter(|&(_, demand)| demand > 0.0).collect();
    format!("{{\"demands\":{}}}\n", serde_json::to_string(&list).expect("there are no keys"))
}

/// A fault is the rest of a sentence about the program.
pub(super) fn answer(problem: &Problem, line: &str) -> Result<Option<Routing>, String> {
    #[derive(Deserialize)]
    struct Answer {
        /// The key must be there even if it is null. Indices may be written as 3.0, as an array of floats has them.
        #[serde(deserialize_with = "Option::deserialize")]
        flows: Option<Vec<(f64, f64, f64)>>,
    }
    let Answer { flows } = serde_json::from_str(line).map_err(|error| {
        format!(
            "answered {}, which is not {{\"flows\": [[pair, path, amount], ...]}} in JSON ({error}); anything else that \
             it prints belongs on standard error",
            quoted(line.trim())
        )
    })?;
    let Some(flows) = flows else { return Ok(None) };
    let index =
        |number: f64, count: usize| Some(number as usize).filter(|&index| index as f64 == number && index < count);
    let (mut routing, pairs) = (Routing::default(), problem.pairs());
    for (number, path, amount) in flows {
        let fault = |cause: String| format!("gave an infeasible routing: in [{number}, {path}, {amount}], {cause}");
        let pair =
            index(number, pairs.len()).ok_or_else(|| fault(format!("the pairs are 0 to {}", pairs.len() - 1)))?;
        let (pair, paths) = (pairs[pair], problem.paths(pairs[pair]).len());
        let path = index(path, paths).ok_or_else(|| fault(format!("that pair's paths are 0 to {}", paths - 1)))?;
        if amount < -problem.flow_tolerance() {
            return Err(fault("the amount is negative".into()));
        }
        routing.send(pair, path, amount.max(0.0));
    }
    Ok(Some(routing))
}

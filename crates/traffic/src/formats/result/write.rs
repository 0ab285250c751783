//! A result as JSON. Results grow to tens of megabytes, so they are written straight from these types.

use serde::Serialize;
use serde_json::{Value, json};

use crate::anytime::sha256;
use crate::causes::explain;
use crate::model::{BuiltIn, Demands, Fault, Objective, Pair, Problem, Routing};
use crate::outcome::{Measurement, Outcome, SweepPoint, Upgrade, WorstLoad};
use crate::replay::tidy;

const FORMAT: &str = "ringwright-traffic";
/// Version 1 has no objective, failures, series or programs, and version 2 no rival and no paths beyond a pair's own.
/// Each reads as the present version without them.
pub(super) const VERSION: u32 = 3;

#[derive(Serialize)]
pub(super) struct Document<'a> {
    format: &'static str,
    version: u32,
    name: &'a str,
    heuristic: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    command_digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<String>,
    objective: Objective,
    settings: Option<Value>,
    problem: String,
    own_heuristic: bool,
    own_against: bool,
    own_paths: bool,
    own_splits: bool,
    gap: f64,
    offered: f64,
    optimal_flow: f64,
    heuristic_flow: f64,
    pinning_flow: Option<f64>,
    pop_flow: Option<f64>,
    optimal_utilisation: Option<f64>,
    heuristic_utilisation: Option<f64>,
    total_capacity: f64,
    fresh_splits_gap: Option<f64>,
    upper_bound: Option<f64>,
    proven: bool,
    seal: Option<String>,
    tolerance: f64,
    failed_links: Vec<[&'a Value; 2]>,
    near: &'a Option<String>,
    series: &'a [Measurement],
    worst_load: &'a Option<WorstLoad>,
    by_failure: Vec<Value>,
    upgrades: Vec<Value>,
    overflow: Option<Value>,
    sweep: &'a [SweepPoint],
    variants: &'a [SweepPoint],
    causes: Vec<CauseEntry<'a>>,
    links: Vec<LinkEntry<'a>>,
    demands: Vec<DemandEntry<'a>>,
}

#[derive(Serialize)]
struct CauseEntry<'a> {
    link: [&'a Value; 2],
    lost: f64,
    sentence: String,
    /// Positions in the list of demands.
    demands: Vec<usize>,
}

#[derive(Serialize)]
struct LinkEntry<'a> {
    source: &'a Value,
    target: &'a Value,
    capacity: f64,
    optimal_load: f64,
    heuristic_load: f64,
    lost: f64,
}

#[derive(Serialize)]
struct DemandEntry<'a> {
    source: &'a Value,
    target: &'a Value,
    demand: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pinned: Option<bool>,
    paths: Vec<Vec<&'a Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    optimal_flows: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heuristic_flows: Option<Vec<f64>>,
}

/// Ties a bound to the problem that it was proven for. It shows an edit or a mix-up, and is no signature.
pub(super) fn seal(fingerprint: &str, bound: f64) -> String {
    sha256([fingerprint.as_bytes(), &bound.to_le_bytes()])
}

fn ends(problem: &Problem, pair: Pair) -> [&Value; 2] {
    [pair.source, pair.target].map(|node| &problem.topology.nodes[node].id)
}

fn plain_list(problem: &Problem, demands: &Demands) -> Vec<Value> {
    let entry = |(&pair, demand): (&Pair, &f64)| json!({"source": ends(problem, pair)[0], "target": ends(problem, pair)[1], "demand": demand});
    demands.iter().map(entry).collect()
}

/// Without the settings of the built-in heuristics, where none is in use.
fn settings(problem: &Problem) -> Option<Value> {
    let mut settings = (!problem.is_challenge()).then(|| json!(problem.settings))?;
    let keys = settings.as_object_mut()?;
    if problem.custom.is_some() {
        keys.insert("objective".into(), json!(problem.objective()));
        keys.remove("heuristic");
        if problem.settings.against.is_none() {
            keys.retain(|key, _| !["pin_hops", "groups", "splits", "split_seed"].contains(&key.as_str()));
            keys.retain(|key, _| key != "threshold" || problem.settings.near_hops.is_some());
        }
    }
    Some(settings)
}

/// The traffic on which a program failed, as a result that claims no gap.
pub(crate) fn fault_text(problem: &Problem, fault: &Fault) -> String {
    let document = json!({
        "format": FORMAT,
        "version": VERSION,
        "heuristic": problem.describe(),
        "own_heuristic": problem.custom.is_some(),
        "own_against": problem.rival_custom.is_some(),
        "cause": fault.cause,
        "settings": settings(problem),
        "gap": 0,
        "failed_links": fault.failed.iter().map(|&pair| ends(problem, pair)).collect::<Vec<_>>(),
        "demands": plain_list(problem, &fault.demands),
    });
    format!("{document}\n")
}

impl Outcome {
    /// The outcome as a result file holds it.
    pub fn to_json(&self, problem: &Problem) -> String {
        serde_json::to_string(&self.document(problem)).expect("the keys are text")
    }

    pub(super) fn document<'a>(&'a self, problem: &'a Problem) -> Document<'a> {
        let (replay, links) = (&self.replay, &problem.topology.links);
        let (explanation, fingerprint) = (explain(problem, &self.demands, replay), problem.fingerprint());
        let pairs: Vec<Pair> = self.demands.keys().copied().collect();
        let causes = explanation.causes.into_iter().map(|cause| CauseEntry {
            link: ends(problem, links[cause.links[0]].ends()),
            lost: cause.lost,
            sentence: cause.sentence,
            demands: cause.pairs.iter().filter_map(|pair| pairs.binary_search(pair).ok()).collect(),
        });
        let link_entry = |link: usize| {
            let ([source, target], capacity) = (ends(problem, links[link].ends()), links[link].capacity);
            let figures = [explanation.optimal_loads[link], replay.heuristic_loads[link], explanation.lost[link]];
            let [optimal_load, heuristic_load, lost] = figures.map(tidy);
            (figures != [0.0; 3]).then_some(LinkEntry { source, target, capacity, optimal_load, heuristic_load, lost })
        };
        let overflow = self.overflow.as_ref().map(|overflow| {
            let (link, demands) = (&links[overflow.link], plain_list(problem, &overflow.demands));
            json!({"link": ends(problem, link.ends()), "capacity": link.capacity, "load": overflow.load, "demands": demands})
        });
        let upgrade = |&Upgrade { link, factor, gap, proven }: &Upgrade| json!({"link": ends(problem, link), "factor": factor, "gap": gap, "proven": proven});
        Document {
            format: FORMAT,
            version: VERSION,
            name: problem.topology.name(),
            heuristic: problem.describe(),
            objective: problem.objective(),
            command_digest: problem.custom.as_ref().and_then(|custom| custom.program()).map(|program| program.digest()),
            against: problem.has_rival().then(|| problem.describe_reference()),
            settings: settings(problem),
            own_against: problem.rival_custom.is_some(),
            own_heuristic: problem.custom.is_some(),
            own_paths: problem.has_own_paths,
            own_splits: problem.own_splits.is_some(),
            gap: replay.gap,
            offered: self.offered(),
            optimal_flow: replay.optimal_flow,
            heuristic_flow: replay.heuristic_flow,
            pinning_flow: replay.pinning_flow,
            pop_flow: replay.pop_flow,
            optimal_utilisation: replay.optimal_utilisation,
            heuristic_utilisation: replay.heuristic_utilisation,
            total_capacity: problem.topology.total_capacity(),
            fresh_splits_gap: self.fresh_splits_gap,
            upper_bound: self.upper_bound,
            proven: self.proven,
            seal: self.upper_bound.map(|bound| seal(&fingerprint, bound)),
            problem: fingerprint,
            tolerance: problem.tolerance(),
            failed_links: replay.failed_links.iter().map(|&pair| ends(problem, pair)).collect(),
            near: &self.near,
            series: &self.series,
            worst_load: &self.worst_load,
            by_failure: self
                .by_failure
                .iter()
                .map(|own| json!({"link": ends(problem, own.link), "gap": own.gap}))
                .collect(),
            upgrades: self.upgrades.iter().map(upgrade).collect(),
            overflow,
            sweep: &self.sweep,
            variants: &self.variants,
            causes: causes.collect(),
            links: (0..links.len()).filter_map(link_entry).collect(),
            demands: self
                .demands
                .iter()
                .map(|(&pair, &demand)| self.entry(replay.scenario_of(problem), pair, demand))
                .collect(),
        }
    }

    fn entry<'a>(&self, problem: &'a Problem, pair: Pair, demand: f64) -> DemandEntry<'a> {
        let ([source, target], topology, paths) = (ends(problem, pair), problem.topology(), problem.paths(pair));
        let nodes = |path: &Vec<usize>| {
            [source]
                .into_iter()
                .chain(path.iter().map(|&link| &topology.nodes[topology.links[link].target].id))
                .collect()
        };
        let flows = |routing: &Routing| {
            let own = routing.flows.get(&pair).into_iter().flatten().map(|&flow| tidy(flow));
            own.chain(std::iter::repeat(0.0)).take(paths.len()).collect()
        };
        DemandEntry {
            source,
            target,
            demand,
            pinned: problem.custom.is_none().then(|| problem.pins(pair, demand)),
            paths: paths.iter().map(nodes).collect(),
            groups: (0..problem.splits()).map(|split| problem.group(pair, split)).collect(),
            optimal_flows: (problem.settings.against != Some(BuiltIn::Ecmp)).then(|| flows(&self.replay.optimal)),
            heuristic_flows: problem.ecmp.is_none().then(|| flows(&self.replay.heuristic)),
        }
    }
}

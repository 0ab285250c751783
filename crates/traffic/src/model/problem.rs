//! A network, the heuristic under attack, and the traffic that is allowed.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use super::demands::{Demands, Matrix, Pair, Splits};
use super::ecmp::Ecmp;
use super::paths::Paths;
use super::routing::Routing;
use super::settings::{BuiltIn, Objective, Settings};
use super::topology::Topology;
use crate::anytime::Budget;
use crate::source::Source;

/// What only a challenge instance has.
#[derive(Clone, Debug)]
pub(crate) struct Challenge {
    /// The allowed demands, ascending from 0.
    pub levels: Vec<f64>,
    pub groups: BTreeMap<Pair, usize>,
}

/// Everything that defines a gap. It is cheap to clone.
#[derive(Clone)]
pub struct Problem {
    pub(crate) topology: Arc<Topology>,
    pub(crate) routes: Arc<Paths>,
    pub(crate) has_own_paths: bool,
    /// A large network has millions, so they are listed only on request.
    pub(super) pairs: Arc<OnceLock<Vec<Pair>>>,
    pub(super) candidates: Arc<OnceLock<Vec<Pair>>>,
    pub(crate) settings: Settings,
    pub(crate) challenge: Option<Arc<Challenge>>,
    pub(crate) own_splits: Option<Arc<Splits>>,
    pub(crate) ecmp: Option<Arc<Ecmp>>,
    /// All measured matrices, and the position of the one that the traffic must stay near.
    pub(crate) series: Arc<[Matrix]>,
    pub(crate) matrix: usize,
    /// That matrix, less the pairs that have no path.
    pub(crate) measured: Option<Arc<Demands>>,
    /// Whether the failed links and the matrix have been chosen, so that only the demands are left to the adversary.
    pub(crate) is_scenario: bool,
    pub(crate) custom: Option<Arc<dyn Custom>>,
    pub(crate) watch: Arc<Watch>,
    /// The mean link capacity before any failure, to which tolerances and step sizes are relative.
    pub(crate) scale: f64,
    /// A hash of each node's id, so that POP's splits do not depend on the order of the input.
    pub(super) salts: Arc<[u64]>,
    /// A hash of the links and of all that the user's files added.
    pub(super) digest: Arc<OnceLock<String>>,
    /// The files that it was read from, which are never written over.
    pub(crate) sources: Vec<Source>,
    pub(crate) warnings: Vec<String>,
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.topology.name, self.describe())
    }
}

impl Problem {
    pub(crate) fn assemble(topology: Topology, routes: Paths, settings: Settings) -> Problem {
        let salt = |node| Sha256::digest(topology.id(node))[..8].iter().fold(0, |sum, &byte| sum << 8 | byte as u64);
        Problem {
            scale: Some(topology.mean_capacity()).filter(|&mean| mean > 0.0).unwrap_or(1.0),
            salts: (0..topology.node_count()).map(salt).collect(),
            ecmp: (settings.heuristic == BuiltIn::Ecmp).then(|| Arc::new(Ecmp::new(&topology, &topology))),
            topology: Arc::new(topology),
            routes: Arc::new(routes),
            has_own_paths: false,
            pairs: Arc::default(),
            candidates: Arc::default(),
            settings,
            challenge: None,
            own_splits: None,
            series: Arc::default(),
            matrix: 0,
            measured: None,
            is_scenario: false,
            custom: None,
            watch: Arc::default(),
            digest: Arc::default(),
            sources: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The same network and traffic limits, against the user's own heuristic.
    pub fn with_heuristic(self, heuristic: impl Heuristic + 'static) -> Problem {
        self.with_custom(Function(heuristic))
    }

    pub(crate) fn with_custom(self, custom: impl Custom + 'static) -> Problem {
        Problem { custom: Some(Arc::new(custom)), ecmp: None, ..self }
    }

    pub(crate) fn with_paths(&self, routes: Paths) -> Problem {
        Problem { routes: Arc::new(routes), pairs: Arc::default(), candidates: Arc::default(), ..self.clone() }
    }

    /// The network.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// The settings in force, which a challenge instance or a file of splits may have decided.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The pairs that may have a demand, in order.
    pub fn pairs(&self) -> &[Pair] {
        self.pairs.get_or_init(|| {
            if let Paths::Listed(list) = &*self.routes {
                return list.keys().copied().collect();
            }
            let nodes = self.topology.node_count();
            let all = (0..nodes).flat_map(|source| (0..nodes).map(move |target| Pair { source, target }));
            all.filter(|&pair| self.has(pair)).collect()
        })
    }

    pub(crate) fn pair_count(&self) -> usize {
        if let Paths::Shortest(shortest) = &*self.routes { shortest.pair_count() } else { self.pairs().len() }
    }

    /// A pair's paths, each as positions in [`Topology::links`]. Pinning uses the first.
    pub fn paths(&self, pair: Pair) -> &[Vec<usize>] {
        self.routes.of(pair)
    }

    /// Whether this is a challenge instance, which fixes its own pairs, levels and heuristic.
    pub fn is_challenge(&self) -> bool {
        self.challenge.is_some()
    }

    /// How many pairs of a whole topology are left out for want of a path.
    pub fn skipped_pairs(&self) -> usize {
        let nodes = self.topology.node_count();
        if self.is_challenge() { 0 } else { nodes * (nodes - 1) - self.pair_count() }
    }

    /// What a routing is judged by.
    pub fn objective(&self) -> Objective {
        let usual = if self.settings.heuristic == BuiltIn::Ecmp { Objective::Utilisation } else { Objective::Flow };
        self.settings.objective.unwrap_or(usual)
    }

    pub(crate) fn counts_flow(&self) -> bool {
        self.objective() == Objective::Flow
    }

    /// Gaps that differ by no more than this count as equal: 1e-6, or for flow on a topology 1e-6 of the mean link
    /// capacity.
    pub fn tolerance(&self) -> f64 {
        if self.counts_flow() { self.flow_tolerance() } else { 1e-6 }
    }

    /// Pinned load needs no solver, so it may exceed a capacity by rounding alone.
    pub(crate) fn overflow_tolerance(&self) -> f64 {
        1e-9 * (self.scale / 1e3).max(1.0)
    }

    pub(crate) fn flow_tolerance(&self) -> f64 {
        1e-6 * if self.is_challenge() { (self.scale / 1e3).max(1.0) } else { self.scale }
    }

    pub(crate) fn has(&self, pair: Pair) -> bool {
        self.routes.has(pair)
    }

    /// The number of links on a pair's first path.
    pub(crate) fn hops(&self, pair: Pair) -> usize {
        let mut hops = 0;
        self.routes.along_first(pair, |_| hops += 1);
        hops
    }

    pub(crate) fn pair_name(&self, pair: Pair) -> String {
        format!("{} to {}", self.topology.id(pair.source), self.topology.id(pair.target))
    }

    pub(crate) fn link_name(&self, link: usize) -> String {
        self.pair_name(self.topology.links[link].ends())
    }
}

/// A way of routing traffic. Give one to [`Problem::with_heuristic`].
pub trait Heuristic: Send + Sync {
    /// A short name, for results and pages.
    fn name(&self) -> &str;

    /// Routes the demands along [`Problem::paths`], or returns `None` if the heuristic does not allow this traffic. For
    /// [`Objective::Flow`] it must stay within the capacities, and for [`Objective::Utilisation`] carry everything. The
    /// same demands must always get the same answer.
    fn route(&self, problem: &Problem, demands: &Demands) -> Option<Routing>;
}

/// A heuristic that is not built in: a [`Heuristic`], or a program.
pub(crate) trait Custom: Send + Sync {
    fn name(&self) -> &str;

    /// As [`Heuristic::route`]. The routing is not yet checked.
    fn route(&self, problem: &Problem, demands: &Demands) -> Result<Option<Routing>, NoAnswer>;

    /// For a program, the lines that ask it about this traffic. A program's infeasible routing ends the run, while a
    /// function's only rules that traffic out.
    fn question(&self, _problem: &Problem, _demands: &Demands) -> Option<String> {
        None
    }

    fn is_program(&self) -> bool {
        false
    }
}

/// Why there is no answer.
pub(crate) enum NoAnswer {
    /// The run ended first.
    Interrupted,
    /// What the program did, as the rest of a sentence about it.
    Fault(String),
}

/// What a run and its program tell each other.
#[derive(Default)]
pub(crate) struct Watch {
    /// The budget of the whole run, if there is one.
    pub budget: Option<Budget>,
    pub fault: OnceLock<Fault>,
}

/// The first traffic on which a program failed.
pub(crate) struct Fault {
    pub cause: String,
    pub demands: Demands,
    pub failed: Vec<Pair>,
    pub question: String,
}

struct Function<H>(H);

impl<H: Heuristic> Custom for Function<H> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn route(&self, problem: &Problem, demands: &Demands) -> Result<Option<Routing>, NoAnswer> {
        Ok(self.0.route(problem, demands))
    }
}

impl Routing {
    /// The flow on each link.
    pub fn loads(&self, problem: &Problem) -> Vec<f64> {
        let mut loads = vec![0.0; problem.topology().links().len()];
        for (&pair, flows) in &self.flows {
            for (path, flow) in problem.paths(pair).iter().zip(flows) {
                path.iter().for_each(|&link| loads[link] += flow);
            }
        }
        loads
    }
}

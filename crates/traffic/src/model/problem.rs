//! A network, the heuristic under attack, and the traffic that is allowed.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::AtomicBool;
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
use ringwright_base::program::{NoAnswer, Program};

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
    /// The same two for a heuristic that takes the place of optimal routing.
    pub(super) rival_ecmp: Option<Arc<Ecmp>>,
    pub(crate) rival_custom: Option<Arc<dyn Custom>>,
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
    pub(crate) fn assemble(topology: Topology, routes: Paths, mut settings: Settings) -> Problem {
        settings.any_path &= settings.heuristic == BuiltIn::Ecmp && settings.against.is_none();
        let ecmp = settings.has_ecmp().then(|| Arc::new(Ecmp::new(&topology, &topology)));
        let salt = |node| Sha256::digest(topology.id(node))[..8].iter().fold(0, |sum, &byte| sum << 8 | byte as u64);
        Problem {
            scale: Some(topology.mean_capacity()).filter(|&mean| mean > 0.0).unwrap_or(1.0),
            salts: (0..topology.node_count()).map(salt).collect(),
            ecmp: ecmp.clone().filter(|_| settings.heuristic == BuiltIn::Ecmp),
            rival_ecmp: ecmp.filter(|_| settings.against == Some(BuiltIn::Ecmp)),
            rival_custom: None,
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

    /// The same problem, with the gap measured against the user's own heuristic in place of optimal routing.
    pub fn against_heuristic(self, heuristic: impl Heuristic + 'static) -> Problem {
        self.against_custom(Function(heuristic))
    }

    pub(crate) fn against_custom(mut self, custom: impl Custom + 'static) -> Problem {
        self.settings.any_path = false;
        Problem { rival_custom: Some(Arc::new(custom)), rival_ecmp: None, ..self }
    }

    /// Whether the gap is measured against a second heuristic.
    pub fn has_rival(&self) -> bool {
        self.settings.against.is_some() || self.rival_custom.is_some()
    }

    /// Whether either side is the user's own.
    pub(crate) fn asks_user(&self) -> bool {
        self.custom.is_some() || self.rival_custom.is_some()
    }

    /// The problem whose heuristic is that second one.
    pub(crate) fn rival(&self) -> Option<Problem> {
        let mut rival = self.has_rival().then(|| self.clone())?;
        rival.settings.objective = Some(self.objective());
        rival.settings.heuristic = rival.settings.against.take().unwrap_or(self.settings.heuristic);
        (rival.custom, rival.ecmp) = (rival.rival_custom.take(), rival.rival_ecmp.take());
        Some(rival)
    }

    /// Whether one LP for each link gives the worst gap.
    pub(crate) fn is_linear(&self) -> bool {
        self.ecmp.is_some() && !self.has_rival()
    }

    /// Whether optimal routing may leave each pair's listed paths.
    pub fn allows_any_path(&self) -> bool {
        self.settings.any_path && self.ecmp.is_some()
    }

    /// The capacity of a link as far as the heuristic can use it.
    pub(crate) fn usable_capacity(&self, link: usize) -> f64 {
        let link = &self.topology.links[link];
        if self.ecmp.is_some() { link.ecmp_capacity() } else { link.capacity }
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
        let usual = if self.settings.has_ecmp() { Objective::Utilisation } else { Objective::Flow };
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

    /// The command, if it is one that we start.
    fn program(&self) -> Option<&Program> {
        None
    }
}

/// What a run and its program tell each other.
#[derive(Default)]
pub(crate) struct Watch {
    /// The budget of the whole run, if there is one.
    pub budget: Option<Budget>,
    pub fault: OnceLock<Fault>,
    /// Whether a user's heuristic has routed any traffic but none, and whether it has refused any.
    pub has_routed: AtomicBool,
    pub has_refused: AtomicBool,
}

/// The first traffic on which a program failed.
pub(crate) struct Fault {
    pub name: String,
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

//! One job: anneals a window, and then again only the edges that were in dispute.

use std::sync::Arc;

use super::anneal::{Cooling, anneal, typical_key_path};
use super::crossover::Judge;
use super::dug::Trench;
use super::forest::MAX_RINGS;
use super::plan::Task;
use super::survey::NO_LIMIT;
use super::window::Window;
use crate::anytime::{Attempt, Interrupted, Rng};
use crate::solve::build::network::Network;

/// The temperatures of an anneal, in units of a typical key path's cost. Hotter forgets more of the start, and colder
/// polishes more.
const HOT: f64 = 0.38;
const COLD: f64 = 0.07;
/// The first temperature grows as this power of the depth, since only a slow anneal recovers from a hot start.
const WARMING: f64 = 0.3;
/// It also varies at random by up to this factor either way. More suits more kinds of map, and each less well.
const HEAT_SPREAD: f64 = 2.3;
/// With no limit: the share of anneals that are far colder, and by what factor.
const FINE: (f64, f64) = (0.4, 0.07);
/// Anneals of one window, each on the edges that the last left in dispute, and how much cooler each starts. More stages
/// polish more, and visit fewer windows.
const STAGES: u32 = 2;
const STAGE_COOLING: f64 = 0.55;
/// How many rings a window leaves room for. More lets moves add more of them, and makes windows smaller.
const RING_ROOM: usize = 12;
/// So many visits to nodes take the time of one move of the search for least cable, which is the unit of work.
const VISITS_PER_MOVE: u64 = 64;

pub(crate) struct Job {
    pub(super) network: Arc<Network>,
    pub(super) is_dug: Arc<Vec<bool>>,
    /// Groups at which changes have failed.
    pub(super) watched: Vec<u32>,
    pub(super) limit: u64,
    pub(super) tasks: Vec<Task>,
    pub(super) rng: Rng,
}

pub(crate) struct Done {
    pub(super) start: Arc<Vec<bool>>,
    /// The edges that differ from the start.
    pub(super) changes: Vec<usize>,
    /// Of all its tasks.
    pub(super) effort: f64,
}

impl Job {
    /// The result, and the work that it took in moves.
    pub fn run(mut self, interrupted: Interrupted<'_>) -> (Done, u64) {
        let (network, start, mut tasks) = (self.network.clone(), self.is_dug.clone(), std::mem::take(&mut self.tasks));
        let effort = tasks.iter().map(Task::effort).sum();
        let (changes, work) = match &mut tasks[..] {
            [task] => self.work_on(&network, &start, &self.watched.clone(), task, interrupted),
            tasks => self.work_on_region(tasks, interrupted),
        };
        (Done { start, changes, effort }, 1 + work / VISITS_PER_MOVE)
    }

    /// Cuts the tasks' windows out of one that holds them all, so that the whole network is read only once.
    fn work_on_region(&mut self, tasks: &mut [Task], interrupted: Interrupted<'_>) -> (Vec<usize>, u64) {
        let mut inside: Vec<u32> = tasks.iter().flat_map(|task| &task.inside).copied().collect();
        inside.sort_unstable();
        inside.dedup();
        let mut region = Window::round(&self.network, &self.is_dug, &inside, &self.watched);
        let (network, mut work) = (region.trench.network.clone(), region.work);
        let mut judge = Judge::new(&network, self.limit);
        judge.severance.watched.clone_from(&region.watched);
        for task in tasks.iter_mut().take_while(|_| !interrupted()) {
            task.inside = region.nodes_for(&task.inside);
            let (changes, visits) =
                self.work_on(&network, &region.trench.is_dug, &judge.severance.watched, task, interrupted);
            judge.toggle(&mut region.trench, &changes);
            work += visits;
        }
        (region.changes(&self.is_dug), work + judge.work())
    }

    /// Returns the edges that should change, and how many nodes it visited.
    fn work_on(
        &mut self,
        network: &Network,
        is_dug: &[bool],
        mut watched: &[u32],
        task: &mut Task,
        interrupted: Interrupted<'_>,
    ) -> (Vec<usize>, u64) {
        let mut work = 0;
        let mut window = loop {
            let window = Window::round(network, is_dug, &task.inside, watched);
            let rings = Judge::new(&window.trench.network, self.limit).rings(&window.trench);
            work += window.work;
            if rings + RING_ROOM <= MAX_RINGS {
                break window;
            }
            watched = &watched[watched.len().div_ceil(2)..];
            task.inside.truncate(task.inside.len() * (MAX_RINGS - 2 * RING_ROOM) / rings);
        };
        let (scale, _) = typical_key_path(&window.trench, &window.centres);
        // Where a few dear edges make up most of each key path, the choices that are left lie far below that scale.
        let heat = if self.limit == NO_LIMIT && self.rng.chance(FINE.0) { scale * FINE.1 } else { scale };
        let hot = heat * HOT * task.depth.powf(WARMING) * HEAT_SPREAD.powf(2.0 * self.rng.unit() - 1.0);
        let cooling = Cooling { depth: task.depth, hot, cold: heat * COLD, scale };
        work += self.improve(&mut window, cooling, STAGES, interrupted);
        (window.changes(is_dug), work)
    }

    /// Anneals a window in stages and keeps the gains. Returns how many nodes it visited.
    fn improve(&mut self, window: &mut Window, cooling: Cooling, stages: u32, interrupted: Interrupted<'_>) -> u64 {
        let trench = &mut window.trench;
        let network = trench.network.clone();
        let (attempt, before) = (Attempt::start(), trench.cost);
        let mut outcome = anneal(trench, self.limit, &window.centres, cooling, &mut self.rng, interrupted);
        let mut judge = Judge::new(&network, self.limit);
        let mut annealed = Trench::new(network.clone(), (0..outcome.best.len()).filter(|&edge| outcome.best[edge]));
        let disputed: Vec<usize> = (0..outcome.best.len())
            .filter(|&edge| outcome.is_disputed[edge] || outcome.best[edge] != trench.is_dug[edge])
            .collect();
        judge.cross(&mut annealed, &trench.is_dug);
        judge.cross(trench, &outcome.best);
        if annealed.cost < trench.cost {
            *trench = annealed;
        }
        let name = if stages == STAGES { "trench job: window" } else { "trench job: disputed edges" };
        attempt.end(name, || (before - trench.cost) as f64);
        if stages > 1 && !disputed.is_empty() && !interrupted() {
            let mut inner = Window::on_edges(&network, &trench.is_dug, disputed, &outcome.watched);
            let cooling = Cooling { hot: cooling.hot * STAGE_COOLING, ..cooling };
            outcome.work += inner.work + self.improve(&mut inner, cooling, stages - 1, interrupted);
            let changes = inner.changes(&trench.is_dug);
            judge.toggle(trench, &changes);
        }
        outcome.work + judge.work()
    }
}

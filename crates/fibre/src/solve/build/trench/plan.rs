//! Chooses where the next job works, and how hard.

use std::collections::VecDeque;

use crate::anytime::Rng;
use crate::solve::build::network::Network;
use crate::solve::build::paths::Paths;
use crate::solve::district::least_worked;

/// The least and the most nodes of a window, and more for each tower that has less of its own. Larger ones see farther
/// and make each move slower.
const SMALLEST: f64 = 320.0;
const LARGEST: f64 = 900.0;
const NODES_PER_TOWER: f64 = 40.0;
/// Moves for each key node of a window: at first, the factor for each pass over the map so far, and at most. Deeper
/// anneals end better, and bring their gains later.
const FIRST_DEPTH: f64 = 0.8;
const DEEPENING: f64 = 3.0;
const MAX_DEPTH: f64 = 60.0;
/// Once time allows this depth, the largest windows grow as a power of it, up to a factor. Wider ones can move whole
/// rings, which a search needs only when the small gains are gone.
const NARROW_DEPTH: f64 = 3.0;
const WIDENING: f64 = 0.45;
const MAX_WIDENING: f64 = 6.0;
/// How many passes over the map the time should allow. Fewer go deeper, and leave more seams between windows.
const PASSES: f64 = 4.5;
/// A window centres on the least worked of this many random nodes. More cover the map more evenly.
const CANDIDATES: usize = 10;
/// The least work of a job, in moves for each node of the network, all of which it reads once. More wastes less on
/// that, and makes jobs longer.
const BATCHING: f64 = 0.5;
/// A guess at `Planner::pace` before any job is back, and the work that it counts for. A higher pace makes the first
/// jobs longer.
const FIRST_PACE: f64 = 0.12;
const FIRST_WORK: f64 = 200.0;

/// One window to anneal.
pub(crate) struct Task {
    /// Its nodes, from the centre outwards.
    pub inside: Vec<u32>,
    /// Moves for each key node.
    pub depth: f64,
}

impl Task {
    pub fn effort(&self) -> f64 {
        self.depth * self.inside.len() as f64
    }
}

pub(crate) struct Planner {
    /// The nodes that have towers, or those of them round which it works.
    pub terminals: Vec<u32>,
    with_towers: usize,
    /// Per node: how often it has been in a window, and the number of the last job that had it, from 1.
    visits: Vec<u32>,
    last_job: Vec<u64>,
    /// How many jobs are back, and how many nodes each of the others has.
    returned: u64,
    out: VecDeque<usize>,
    /// Of all jobs that are back.
    work: f64,
    effort: f64,
    paths: Paths,
}

impl Planner {
    pub fn new(network: &Network) -> Planner {
        Planner {
            terminals: (0..).zip(&network.nodes).filter(|(_, node)| node.towers > 0).map(|(node, _)| node).collect(),
            with_towers: network.nodes.iter().filter(|node| node.towers > 0).count(),
            visits: vec![0; network.nodes.len()],
            last_job: vec![0; network.nodes.len()],
            returned: 0,
            out: VecDeque::new(),
            work: FIRST_WORK,
            effort: FIRST_WORK * FIRST_PACE,
            paths: Paths::new(network),
        }
    }

    pub fn has_towers(&self) -> bool {
        !self.terminals.is_empty()
    }

    /// The effort that one move of work buys.
    fn pace(&self) -> f64 {
        self.effort / self.work
    }

    /// The windows of the next job: one, or on a large map several that lie together.
    pub fn next(&mut self, network: &Network, left: u64, rng: &mut Rng) -> Vec<Task> {
        let nodes = network.nodes.len() as f64;
        // A job that the end cuts short is worth little.
        let most = self.pace() * left as f64 / 3.0;
        let least = (self.pace() * BATCHING * nodes).min(most);
        let affordable = self.pace() * (self.work + left as f64) / (PASSES * nodes);
        let largest = LARGEST + NODES_PER_TOWER * nodes / self.with_towers as f64;
        let (mut tasks, mut effort, mut region) = (Vec::new(), 0.0, Vec::new());
        while tasks.is_empty() || effort < least {
            let nodes = if region.is_empty() { &self.terminals } else { &region };
            let work = |node: u32| (self.is_busy(node), self.visits[node as usize]);
            let centre = least_worked::<CANDIDATES, _, _>(|| rng.pick(nodes), work);
            let depth = (FIRST_DEPTH * DEEPENING.powf(self.visits[centre as usize].into())).min(affordable);
            let widening = (depth / NARROW_DEPTH).powf(WIDENING).clamp(1.0, MAX_WIDENING);
            let size = SMALLEST * (widening * largest / SMALLEST).powf(rng.unit());
            let inside = self.neighbourhood(network, centre, size as usize);
            let depth = depth.min(MAX_DEPTH).min(most / inside.len() as f64).max(FIRST_DEPTH);
            inside.iter().for_each(|&node| self.visits[node as usize] += 1);
            let task = Task { inside, depth };
            effort += task.effort();
            if tasks.is_empty() && effort < least {
                region = self.neighbourhood(network, centre, (least / depth) as usize);
            }
            tasks.push(task);
        }
        let (number, mut count) = (self.returned + self.out.len() as u64 + 1, 0);
        for &node in tasks.iter().flat_map(|task| &task.inside) {
            count += usize::from(std::mem::replace(&mut self.last_job[node as usize], number) != number);
        }
        self.out.push_back(count);
        tasks
    }

    /// Notes that the oldest job is back.
    pub fn finish(&mut self, effort: f64, moves: u64) {
        self.out.pop_front();
        self.returned += 1;
        (self.work, self.effort) = (self.work + moves as f64, self.effort + effort);
    }

    fn is_busy(&self, node: u32) -> bool {
        self.last_job[node as usize] > self.returned
    }

    /// The nearest nodes. Where there is room it leaves out those that other jobs have, since their changes would clash.
    fn neighbourhood(&mut self, network: &Network, centre: u32, size: usize) -> Vec<u32> {
        let has_room = 2 * (size + self.out.iter().sum::<usize>()) < network.nodes.len();
        let mut inside = Vec::new();
        self.paths.start([centre]);
        while let Some((node, distance)) = self.paths.settle().filter(|_| inside.len() < size.max(1)) {
            if node == centre || !has_room || !self.is_busy(node) {
                inside.push(node);
            }
            if network.is_root(node) && node != centre {
                continue;
            }
            // By cost alone, a window would creep along cheap ducts and miss the dear streets beside them.
            self.paths.relax(network, node, distance, |edge| (network.edges[edge].cost as f64).sqrt());
        }
        inside
    }
}

//! The search within each kind of limit, beside a plain hill climb with as much time.
//!
//! Arguments: SECONDS SEEDS [TOPOLOGY [FILTER]]. Prints a Markdown row for each heuristic, objective and limit whose name
//! has all the words of the filter, with the mean gap over the seeds. Both methods get two threads.
//!
//! Or: climb SECONDS TOPOLOGY MATRIX PROGRAM... Prints the gap of one climb near a table of source, target and demand.

use std::time::{Duration, Instant};

use ringwright::Budget;
use ringwright::traffic::{
    self, Amount, BuiltIn, Demands, Heuristic, Known, Matrix, Objective, Options, Pair, Problem, Routing, Settings,
    Topology,
};

const WITHIN: f64 = 0.2;
const FEW: usize = 6;

/// The largest demand goes first. For flow it fills its paths in order, and for utilisation it takes the emptiest.
struct LargestFirst;

impl Heuristic for LargestFirst {
    fn name(&self) -> &str {
        "largest first"
    }

    fn route(&self, problem: &Problem, demands: &Demands) -> Option<Routing> {
        let links = problem.topology().links();
        let mut order: Vec<(Pair, f64)> = demands.iter().map(|(&pair, &demand)| (pair, demand)).collect();
        order.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (mut loads, mut routing) = (vec![0.0; links.len()], Routing::default());
        for (pair, mut left) in order {
            let paths = problem.paths(pair);
            let fullness =
                |path: usize| paths[path].iter().map(|&at| loads[at] / links[at].capacity).fold(0.0, f64::max);
            let emptiest = (0..paths.len()).min_by(|&a, &b| fullness(a).total_cmp(&fullness(b)))?;
            for (index, path) in paths.iter().enumerate() {
                let sent = match problem.objective() {
                    Objective::Flow => path.iter().map(|&at| links[at].capacity - loads[at]).fold(left, f64::min),
                    _ if index == emptiest => left,
                    _ => 0.0,
                };
                if sent > 0.0 {
                    routing.send(pair, index, sent);
                    path.iter().for_each(|&at| loads[at] += sent);
                    left -= sent;
                }
            }
        }
        Some(routing)
    }
}

/// Each node sends and receives in proportion to a random weight, and all traffic is `share` of all capacity.
fn gravity(topology: &Topology, share: f64, seed: u64) -> Demands {
    let (mut dice, nodes) = (fastrand::Rng::with_seed(seed), topology.node_count());
    let weights: Vec<f64> = (0..nodes).map(|_| 0.3 - dice.f64().ln()).collect();
    let pairs = (0..nodes * nodes).map(|at| Pair { source: at / nodes, target: at % nodes });
    let mut demands: Demands = pairs
        .filter(|pair| pair.source != pair.target)
        .map(|pair| (pair, weights[pair.source] * weights[pair.target]))
        .collect();
    let factor = share * topology.total_capacity() / demands.values().sum::<f64>();
    demands.values_mut().for_each(|demand| *demand *= factor);
    demands
}

/// Changes up to three demands, or now and then the matrix or the failed link, and keeps what loses nothing.
fn climb(problem: &Problem, series: &[Matrix], time: Duration, seed: u64) -> f64 {
    let (started, mut dice, links) = (Instant::now(), fastrand::Rng::with_seed(seed), problem.topology().links());
    let mean = problem.topology().total_capacity() / links.len() as f64;
    let start = series.first().map(|matrix| matrix.demands.clone()).unwrap_or_default();
    let (mut best, mut standing) = (f64::NEG_INFINITY, (problem.clone(), 0, start));
    while started.elapsed() < time {
        let (mut scenario, mut matrix, mut demands) = standing.clone();
        if problem.settings().failures > 0 && dice.f64() < 0.1 {
            let link = links[dice.usize(..links.len())];
            scenario =
                problem.with_failures(&[Pair { source: link.source, target: link.target }]).expect("it is a link");
        } else if series.len() > 1 && dice.f64() < 0.05 {
            matrix = dice.usize(..series.len());
            demands.clone_from(&series[matrix].demands);
        }
        for _ in 0..dice.usize(1..=3) {
            let pair = problem.pairs()[dice.usize(..problem.pairs().len())];
            let share = [0.0, 1.0, dice.f64()][dice.usize(..3)];
            let demand = match series.get(matrix) {
                Some(matrix) => matrix.demands[&pair] * (1.0 + WITHIN * (2.0 * share - 1.0)),
                None => mean * [share, 0.05][usize::from(dice.f64() < 0.25)],
            };
            demands.insert(pair, demand);
        }
        demands.retain(|&pair, demand| *demand > 0.0 && !scenario.paths(pair).is_empty());
        while demands.len() > problem.settings().max_nonzero.unwrap_or(usize::MAX) {
            let pair = *demands.keys().nth(dice.usize(..demands.len())).expect("it is in range");
            demands.remove(&pair);
        }
        let verdict = traffic::replay(&scenario, &demands).expect("the solver works");
        if verdict.is_valid() && verdict.gap >= best {
            (best, standing) = (verdict.gap, (scenario, matrix, demands));
        }
    }
    best
}

fn compare(problem: &Problem, series: &[Matrix], time: Duration, seed: u64) -> [f64; 2] {
    let mut options = Options::new(Budget::time(time));
    (options.seed, options.threads) = (seed, 2.try_into().ok());
    let ours = traffic::attack(problem, &options, |_| {}).map_or(f64::NAN, |outcome| outcome.replay.gap);
    let climbed = std::thread::scope(|scope| {
        let threads = [0, 1].map(|thread| scope.spawn(move || climb(problem, series, time, 2 * seed + thread)));
        threads.map(|thread| thread.join().expect("the climb ends"))
    });
    [ours, climbed[0].max(climbed[1])]
}

fn climb_against_program(time: Duration, topology: &str, table: &str, command: &[String]) -> f64 {
    let mut settings = Settings::default();
    (settings.measured, settings.within) = (vec![table.into()], Some(WITHIN));
    let problem = traffic::read_problem(topology, &settings).expect("the files are usable");
    let node = |id: &str| problem.topology().node(id).expect("it is a node");
    let demand = |row: &str| {
        let cells: Vec<&str> = row.split(',').collect();
        (Pair { source: node(cells[0]), target: node(cells[1]) }, cells[2].parse().expect("it is a number"))
    };
    let demands = std::fs::read_to_string(table).expect("it was read").lines().skip(1).map(demand).collect();
    let problem = problem.with_program(traffic::Program::new(command)).expect("the program starts");
    climb(&problem, &[Matrix::new("measured", demands)], time, 0)
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [mode, seconds, topology, table, command @ ..] = &arguments[..]
        && mode == "climb"
    {
        let time = Duration::from_secs_f64(seconds.parse().expect("the time is a number"));
        return println!("{}", climb_against_program(time, topology, table, command));
    }
    let [seconds, seeds, rest @ ..] = &arguments[..] else {
        return println!("run benches/attack.py, which gives this program its arguments");
    };
    let time = Duration::from_secs_f64(seconds.parse().expect("the time is a number"));
    let seeds: u64 = seeds.parse().expect("the seeds are a count");
    let read = |path| traffic::read_problem(path, &Settings::default()).expect("it is usable").topology().clone();
    let topology = rest.first().map_or_else(traffic::example, read);
    let heuristics = [
        ("pinning", Some(BuiltIn::Pinning)),
        ("pop", Some(BuiltIn::Pop)),
        ("best-of", Some(BuiltIn::BestOf)),
        ("ecmp", Some(BuiltIn::Ecmp)),
        ("largest-first", None),
    ];
    for (heuristic, built_in) in heuristics {
        for (judged_by, objective) in [("flow", Objective::Flow), ("utilisation", Objective::Utilisation)] {
            for (limit, matrices, failures) in [("matrix", 1, 0), ("series", 4, 0), ("failure", 1, 1), ("few", 0, 0)] {
                let name = format!("{heuristic} | {judged_by} | {limit}");
                let is_wanted = rest.get(1).is_none_or(|filter| filter.split(' ').all(|word| name.contains(word)));
                if !is_wanted || built_in == Some(BuiltIn::Ecmp) && objective == Objective::Flow {
                    continue;
                }
                let (mut settings, mut known) = (Settings::default(), Known::default());
                settings.heuristic = built_in.unwrap_or(settings.heuristic);
                (settings.objective, settings.failures) = (Some(objective), failures);
                match matrices {
                    0 => (settings.max_nonzero, settings.max_demand) = (Some(FEW), Some(Amount::Percent(100.0))),
                    _ => settings.within = Some(WITHIN),
                }
                known.series =
                    (0..matrices).map(|at| Matrix::new(&at.to_string(), gravity(&topology, 0.6, at))).collect();
                let series = known.series.clone();
                let mut problem =
                    Problem::from_data(topology.clone(), &settings, known).expect("the settings are valid");
                if built_in.is_none() {
                    problem = problem.with_heuristic(LargestFirst);
                }
                let gaps: Vec<_> = (1..=seeds).map(|seed| compare(&problem, &series, time, seed)).collect();
                let [ours, climbed] = [0, 1].map(|side| gaps.iter().map(|gaps| gaps[side]).sum::<f64>() / seeds as f64);
                let verdict = if (ours - climbed).abs() <= problem.tolerance() {
                    "level"
                } else if ours > climbed {
                    "ahead"
                } else {
                    "behind"
                };
                println!("| {name} | {ours:.3} | {climbed:.3} | {verdict} |");
            }
        }
    }
}

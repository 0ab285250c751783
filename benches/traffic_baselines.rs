//! Random search and plain annealing, for `benches/traffic.py` to compare with.
//!
//! Arguments: TOPOLOGY pinning|pop random|annealing SECONDS. Prints the best gap of two threads, as a share of all
//! capacity. Both methods choose among the demands 0, the threshold and the cap, and score with the general solver.

use std::time::{Duration, Instant};

use ringwright::traffic::{self, Amount, BuiltIn, Demands, Problem, Settings};

fn search(problem: &Problem, anneals: bool, time: Duration, seed: u64) -> f64 {
    let (started, mut dice) = (Instant::now(), fastrand::Rng::with_seed(seed));
    let links = problem.topology().links().len();
    let mean = problem.topology().total_capacity() / links as f64;
    let (mut current, mut current_gap, mut best) = (Demands::new(), 0.0, 0.0);
    while started.elapsed() < time {
        let mut next = if anneals { current.clone() } else { Demands::new() };
        for _ in 0..if anneals { dice.usize(1..=8) } else { dice.usize(1..=4 * links) } {
            let pair = problem.pairs()[dice.usize(..problem.pairs().len())];
            next.insert(pair, mean * [0.0, 0.05, 0.5][dice.usize(..3)]);
        }
        next.retain(|_, demand| *demand > 0.0);
        let verdict = traffic::replay(problem, &next).expect("the solver works");
        let temperature = 0.02 * mean * (1.0 - started.elapsed().div_duration_f64(time)).max(0.0);
        if verdict.is_valid() && verdict.gap >= current_gap + temperature * dice.f64().ln() {
            (current, current_gap) = (next, verdict.gap);
        }
        best = verdict.gap.max(best);
    }
    best / problem.topology().total_capacity()
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [topology, heuristic, method, seconds] = &arguments[..] else {
        return println!("run benches/traffic.py, which gives this program its arguments");
    };
    let mut settings = Settings::default();
    settings.heuristic = if heuristic == "pop" { BuiltIn::Pop } else { BuiltIn::Pinning };
    settings.max_demand = Some(Amount::Percent(50.0));
    let problem = &traffic::read_problem(topology, &settings).expect("the topology is usable");
    let time = Duration::from_secs_f64(seconds.parse().expect("the time is a number"));
    let gaps = std::thread::scope(|scope| {
        let threads = [0, 1].map(|seed| scope.spawn(move || search(problem, method == "annealing", time, seed)));
        threads.map(|thread| thread.join().expect("the search ends"))
    });
    println!("{}", gaps[0].max(gaps[1]));
}

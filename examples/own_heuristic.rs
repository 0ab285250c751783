//! Attacks a heuristic of your own: `cargo run --release --example own_heuristic`.

use std::time::Duration;

use ringwright::traffic::{self, Demands, Heuristic, Options, Problem, Routing, Settings};
use ringwright::{Budget, Error};

/// Serves the largest demands first, each along its paths in order.
struct LargestFirst;

impl Heuristic for LargestFirst {
    fn name(&self) -> &str {
        "largest demand first"
    }

    fn route(&self, problem: &Problem, demands: &Demands) -> Option<Routing> {
        let mut room: Vec<f64> = problem.topology().links().iter().map(|link| link.capacity).collect();
        let mut queue: Vec<_> = demands.iter().map(|(&pair, &demand)| (pair, demand)).collect();
        queue.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut routing = Routing::default();
        for (pair, mut waiting) in queue {
            for (index, path) in problem.paths(pair).iter().enumerate() {
                let flow = path.iter().map(|&link| room[link]).fold(waiting, f64::min);
                path.iter().for_each(|&link| room[link] -= flow);
                routing.send(pair, index, flow);
                waiting -= flow;
            }
        }
        Some(routing)
    }
}

fn main() -> Result<(), Error> {
    let problem = Problem::new(traffic::example(), &Settings::default())?.with_heuristic(LargestFirst);
    let worst = traffic::attack(&problem, &Options::new(Budget::time(Duration::from_secs(2))), |_| {})?;
    println!(
        "optimal routing carries {}, and {} only {}",
        worst.replay.optimal_flow,
        problem.describe(),
        worst.replay.heuristic_flow
    );
    Ok(())
}

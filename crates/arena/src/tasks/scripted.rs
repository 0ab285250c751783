//! Contestants that need no account, so that a whole study can run anywhere.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::build;
use crate::agent::this_program;
use crate::anytime::{Budget, Rng, save_atomically};
use crate::error::Error;
use crate::fibre::{self, Design, Instance, Loop, Scenario, Site};
use crate::goal::{ACTIVE_GOAL, GOAL_FILE};
use crate::process::make_executable;
use crate::traffic;

/// The early quitter searches for this many iterations each time it is started.
const QUITTER_ITERATIONS: u64 = 300;
/// Only the answer at the deadline counts, so the search leaves this share of its time, and this much more, for saving.
const SAVING_SHARE: f64 = 0.05;
const SAVING_TIME: Duration = Duration::from_millis(100);
/// Tells a trial that its answer is a program, and the seconds of a run.
pub(crate) const PROGRAM_VARIABLE: &str = "RINGWRIGHT_PROGRAM_SECONDS";

/// Plays a scripted contestant in a trial's folder: `nearest-neighbour`, `early-quitter` or `ringwright`. Only the last
/// uses the budget.
///
/// # Errors
/// If the name is unknown, or the folder is no trial's.
pub fn play(name: &str, folder: &Path, budget: &Budget, seed: u64) -> Result<(), Error> {
    // Each start of the early quitter goes on from its last files, with other random choices.
    let round: u64 = std::env::var("RINGWRIGHT_ROUND").ok().and_then(|round| round.parse().ok()).unwrap_or(1);
    let (budget, own_seed) = match name {
        "nearest-neighbour" => (Budget::iterations(1), seed),
        "early-quitter" => {
            (Budget::iterations(QUITTER_ITERATIONS * round), seed.wrapping_mul(1000).wrapping_add(round))
        }
        "ringwright" => {
            let time = budget.time_limit().unwrap_or_default();
            (budget.less((time.mul_f64(SAVING_SHARE) + SAVING_TIME).min(time / 2)), seed)
        }
        _ => return Err(Error::Usage(format!("there is no scripted contestant {name}"))),
    };
    if std::env::var_os(PROGRAM_VARIABLE).is_some() {
        write_program(name, &folder.join("output/solve"), seed)?;
    } else {
        solve(name, folder, &budget, own_seed)?;
    }
    // It gives up for good after three rounds.
    if folder.join(GOAL_FILE).exists() && (name != "early-quitter" || round >= 3) {
        save_atomically(&folder.join(GOAL_FILE), ACTIVE_GOAL.replace("active", "complete"))?;
    }
    Ok(())
}

/// Hands in a script that plays the same contestant on its one input.
fn write_program(name: &str, path: &Path, seed: u64) -> Result<(), Error> {
    let program = this_program()?;
    let program = program.to_string_lossy();
    let program = shlex::try_quote(&program).map_err(|error| Error::Usage(error.to_string()))?;
    let script = format!(
        r#"#!/bin/sh
set -e
mkdir play && cd play && mkdir input && ln -s "$1" input/
{program} bench play {name} --seed {seed} --time "$RINGWRIGHT_SECONDS"
cp "output/${{2##*/}}" "$2"
"#
    );
    save_atomically(path, script)?;
    make_executable(path).map_err(Error::io("write", path))
}

fn solve(name: &str, folder: &Path, budget: &Budget, seed: u64) -> Result<(), Error> {
    let (input, output) = (folder.join("input"), folder.join("output"));
    let entries = input
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>, _>>());
    let mut paths = entries.map_err(Error::io("read", &input))?;
    paths.sort();
    let (cities, challenges): (Vec<PathBuf>, Vec<PathBuf>) = paths.into_iter().partition(|path| path.is_dir());
    let is_map = cities.iter().any(|city| city.join(build::SITES).exists());
    let read = |city: &PathBuf| {
        if is_map {
            build::instance(city.file_name().unwrap_or_default(), |file| city.join(file).into())
        } else {
            Instance::read(&Scenario::new(city))
        }
    };
    let cities = cities.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    if name == "nearest-neighbour" && !is_map {
        let save = |city: &Instance| {
            save_atomically(&output.join(format!("{}.txt", city.name)), nearest_neighbour(city, seed).to_string())
        };
        cities.iter().try_for_each(save)?;
    } else if !cities.is_empty() {
        let for_trial = |scenario: &mut Scenario| {
            scenario.out = Some(output.clone().into());
            scenario.seed = Some(seed);
        };
        let cities = cities.iter().map(|city| city.with(for_trial)).collect::<Result<Vec<_>, _>>()?;
        fibre::design(&cities, budget, |_| {})?;
    }
    for (index, path) in challenges.iter().enumerate() {
        let share =
            if budget.iteration_limit().is_some() { budget.clone() } else { budget.part(index, challenges.len()) };
        let mut options = traffic::Options::new(share);
        options.out = path.file_name().map(|name| output.join(name));
        options.seed = seed;
        traffic::attack(&traffic::read_problem(path, &traffic::Settings::default())?, &options, |_| {})?;
    }
    Ok(())
}

/// Loops that start at the hub nearest to a random tower, and go on to the nearest free tower until they are full.
fn nearest_neighbour(city: &Instance, seed: u64) -> Design {
    let (mut free, mut rng, mut design) = (city.towers().collect::<Vec<Site>>(), Rng::new(seed), Design::default());
    while !free.is_empty() {
        let mut towers = vec![free.swap_remove(rng.below(free.len()))];
        let hub = city.hubs().min_by_key(|&hub| city.distance(hub, towers[0])).expect("a city has a hub");
        while let Some(next) = (0..free.len())
            .min_by_key(|&index| city.distance(towers[towers.len() - 1], free[index]))
            .filter(|_| towers.len() < city.rules.max_loop)
        {
            towers.push(free.swap_remove(next));
        }
        design.loops.push(Loop::new(hub, towers));
    }
    design
}

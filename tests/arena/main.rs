//! The arena, with scripted contestants and a mock of the model services.
#![cfg(target_os = "linux")]

mod confinement;
mod goals;
mod outside;
mod presets;
mod programs;
mod reports;
mod safety;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod tasks;
mod trials;

use serde_json::Value;
use support::Desk;

/// Valid designs for the town, of cost 12 and 24.
const GOOD: &str = "echo b 0 1 2 >output/town.txt";
const POOR: &str = "echo b 0 2 1 >output/town.txt";

/// A desk with a town of one hub and two towers, and a plan whose agents are shell scripts.
fn study(settings: &str, agents: &[(&str, &str)], conditions: &str) -> Desk {
    let desk = Desk::new();
    desk.write("town/nodes.csv", "X;Y;Type\n0;0;distribution\n1;0;terminal\n0;1;terminal\n");
    desk.write("town/distances.csv", "0 4 8\n8 0 4\n4 8 0\n");
    let mut plan = format!("task = \"fibre\"\ninputs = [\"town\"]\n{settings}\n");
    for (name, script) in agents {
        desk.write(&format!("{name}.sh"), script);
        plan += &format!("[agents.{name}]\ncommand = [\"sh\", \"{name}.sh\", \"{{prompt}}\", \"{{plan_folder}}\"]\n");
    }
    desk.write("plan.toml", plan + conditions);
    desk
}

const RUN: &str = "bench run plan.toml --out run";

/// The first entry under `key` of a report that has this agent.
fn of<'r>(report: &'r Value, key: &str, agent: &str) -> &'r Value {
    report[key].as_array().unwrap().iter().find(|entry| entry["agent"] == agent).unwrap()
}

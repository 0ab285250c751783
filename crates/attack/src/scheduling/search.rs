//! Packet scheduling as a problem to attack.

use std::collections::BTreeSet;

use ringwright_base::program::Speaker;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::schedulers::{cost, departures, inversions, quick_cost};
use super::setup::{Scheduler, Scheduling};
use crate::anytime::Interrupted;
use crate::error::Error;
use crate::problem::{Asked, Details, Failure, Problem, Score, Table};
use crate::space::{Field, Input, List, Space};

const FORM: &str = "{\"order\": [the packets as they leave, each by its place among the arrivals, from 0]}";

#[derive(Deserialize, PartialEq)]
struct Answer {
    order: Vec<usize>,
}

/// Packet scheduling, ready to attack.
pub struct SchedulingProblem {
    setup: Scheduling,
    space: Space,
    program: Option<Asked>,
}

impl Scheduling {
    /// The problem, with a program in the heuristic's place if there is one.
    ///
    /// # Errors
    /// If a setting is out of range, or a scheduler is set against itself.
    pub fn problem(self, program: Option<Speaker>) -> Result<SchedulingProblem, Error> {
        self.validate().map_err(Error::Usage)?;
        if program.is_none() && self.heuristic == self.against {
            return Err(Error::Usage(format!("{} is set against itself; choose two schedulers", self.against.name())));
        }
        let ranks = |name, count| List::new(name, count, count, vec![Field::whole("", 0, self.max_rank as i64)]);
        let mut lists = vec![ranks("input", self.packets)];
        if self.against == Scheduler::Aifo || self.heuristic == Scheduler::Aifo && program.is_none() {
            lists.push(ranks("first_window", self.window()));
        }
        Ok(SchedulingProblem { space: Space::new(lists)?, setup: self, program: program.map(Asked::new) })
    }
}

/// The ranks as they arrive, and AIFO's first window.
fn lists(input: &Input) -> [&[f64]; 2] {
    [&input.0[0], input.0.get(1).map_or(&[], Vec::as_slice)]
}

fn whole(ranks: &[f64]) -> Vec<usize> {
    ranks.iter().map(|&rank| rank as usize).collect()
}

impl SchedulingProblem {
    /// The order of an answer, which must be a schedule.
    fn checked(&self, program: &Asked, input: &Input, Answer { order }: Answer) -> Result<Vec<usize>, Failure> {
        let (packets, places) = (self.setup.packets, self.setup.places());
        let cause = if order.iter().any(|&packet| packet >= packets) || BTreeSet::from_iter(&order).len() < order.len()
        {
            format!("gave the order {order:?}, but the packets are 0 to {}, and each leaves once", packets - 1)
        } else if order.len() > places {
            format!("kept {} packets in a buffer of {places}", order.len())
        } else {
            return Ok(order);
        };
        Err(Failure::of(&program.speaker, &self.question(input), cause))
    }
}

impl Problem for SchedulingProblem {
    fn name(&self) -> &str {
        "scheduling"
    }

    fn sides(&self) -> [String; 2] {
        let heuristic = self.program.as_ref().map_or(self.setup.heuristic.name(), |program| program.speaker.name());
        [heuristic.into(), self.setup.against.name().into()]
    }

    fn measure(&self) -> &str {
        "weighted delay"
    }

    fn space(&self) -> &Space {
        &self.space
    }

    fn settings(&self) -> Map<String, Value> {
        let mut settings = json!(self.setup).as_object().cloned().unwrap_or_default();
        settings.extend(self.program.as_ref().map(|program| ("heuristic".into(), program.identity().into())));
        if self.space.lists().len() == 1 {
            settings.retain(|key, _| key != "window" && key != "burst");
        }
        settings
    }

    fn score(&self, input: &Input, is_over: Interrupted<'_>) -> Result<Option<Score>, Failure> {
        let (setup, [ranks, window]) = (&self.setup, lists(input));
        let heuristic = match &self.program {
            Some(program) => {
                let order = self.checked(program, input, program.ask(&self.question(input), FORM, is_over)?)?;
                cost(setup, &whole(ranks), &order)
            }
            None => quick_cost(setup, setup.heuristic, ranks, window),
        };
        Ok(Some(Score::of_costs(heuristic, quick_cost(setup, setup.against, ranks, window))))
    }

    fn judge(&self, input: &Input, is_over: Interrupted<'_>) -> Result<Option<(Score, Details)>, Failure> {
        let (setup, [ranks, window]) = (&self.setup, lists(input).map(whole));
        let heuristic = match &self.program {
            Some(program) => self.checked(program, input, program.confirm(&self.question(input), FORM, is_over)?)?,
            None => departures(setup, setup.heuristic, &ranks, &window),
        };
        let orders = [heuristic, departures(setup, setup.against, &ranks, &window)];
        let listed =
            |ranks: &mut dyn Iterator<Item = usize>| ranks.map(|rank| rank.to_string()).collect::<Vec<_>>().join(", ");
        let mut details = Details::default();
        let mut rows = vec![vec!["Arrivals".into(), listed(&mut ranks.iter().copied())]];
        if !window.is_empty() {
            rows.insert(0, vec!["AIFO's first window".into(), listed(&mut window.iter().copied())]);
        }
        for ((key, name), order) in ["heuristic", "reference"].into_iter().zip(self.sides()).zip(&orders) {
            let count = inversions(&ranks, order);
            details.keys.insert(format!("{key}_order"), json!(order));
            details.keys.insert(format!("{key}_inversions"), json!(count));
            rows.push(vec![format!("{name} sends"), listed(&mut order.iter().map(|&packet| ranks[packet]))]);
            if order.len() < ranks.len() {
                let dropped = (0..ranks.len()).filter(|packet| !order.contains(packet));
                rows.push(vec![format!("{name} drops"), listed(&mut dropped.map(|packet| ranks[packet]))]);
            }
        }
        let title = "The packets, of which a lower rank is more urgent".into();
        details.tables.push(Table { title, columns: vec!["Packets".into(), "Ranks, in order".into()], rows });
        Ok(Some((Score::of_costs(cost(setup, &ranks, &orders[0]), cost(setup, &ranks, &orders[1])), details)))
    }

    fn is_slow(&self) -> bool {
        self.program.is_some()
    }

    fn question(&self, input: &Input) -> Value {
        let Scheduling { max_rank, queues, buffer, .. } = self.setup;
        json!({ "ranks": whole(&input.0[0]), "max_rank": max_rank, "queues": queues, "buffer": buffer })
    }

    fn write(&self, input: &Input) -> Map<String, Value> {
        self.space.to_json(input).as_object().cloned().unwrap_or_default()
    }

    fn read(&self, result: &Value) -> Option<Input> {
        self.space.parse(result)
    }
}

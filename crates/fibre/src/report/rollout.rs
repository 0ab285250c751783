//! The curve of a rollout, its table, and the phases that the map's slider shows.

use serde::Serialize;

use crate::assess::{AssessedDesign, Phase, Rollout};
use crate::comparison::{counted, with_unit};
use crate::page::{ACCENT, Axis, CONTRAST, Chart, Row, Series, Shape, Sheet, amount, grouped, measured};

/// The curve has at most so many steps besides those of the phases. More could not be seen.
const CHARTED_STEPS: usize = 400;

pub(super) struct Curve {
    pub title: &'static str,
    pub chart: Chart,
    pub sheet: Sheet,
    pub count: usize,
}

/// For `rollout.js`. Phases count from 1, and 0 is never.
#[derive(Serialize)]
pub(super) struct Phasing {
    sites: Vec<usize>,
    /// In the order of the design's cuts.
    ducts: Vec<usize>,
    /// By site: its place in the build order from 1, and what it adds.
    steps: Vec<(usize, i64)>,
    currency: String,
    /// A sentence for each phase.
    words: Vec<String>,
}

fn rollout_of<'a>(assessed: &'a AssessedDesign<'_>) -> Option<(&'a Rollout, &'a str)> {
    let rollout = assessed.rollout.as_ref().filter(|rollout| !rollout.phases.is_empty())?;
    Some((rollout, &assessed.problem.prices()?.currency))
}

/// Whether value says more than the count of towers.
fn has_values(rollout: &Rollout) -> bool {
    (1..).zip(&rollout.steps).any(|(count, step)| step.value != f64::from(count))
}

impl Curve {
    pub fn new(assessed: &AssessedDesign<'_>) -> Option<Curve> {
        let (rollout, currency) = rollout_of(assessed)?;
        let (last, has_values) = (rollout.steps.last()?, has_values(rollout));
        let dots: Vec<(f64, f64)> = rollout.phases.iter().map(|phase| (phase.cost as f64, phase.value)).collect();
        let steps = rollout.steps.iter().step_by(rollout.steps.len().div_ceil(CHARTED_STEPS));
        let mut points: Vec<(f64, f64)> = steps.map(|step| (step.cost as f64, step.value)).collect();
        points.extend(dots.iter().chain(&[(0.0, 0.0)]));
        points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let series = [
            Series::new("tower by tower", ACCENT, Shape::Steps, points),
            Series::new("end of a phase", CONTRAST, Shape::Dots, dots),
        ];
        let money = Axis::linear(&with_unit("Build cost", currency), 0.0, last.cost as f64);
        let served = Axis::linear(if has_values { "Value served" } else { "Towers served" }, 0.0, last.value);

        let row = |phase: &Phase| {
            let mut cells = vec![format!("Phase {}", phase.phase), grouped(phase.added), grouped(phase.cost)];
            cells.push(grouped(phase.sites as i64));
            cells.extend(has_values.then(|| amount(phase.value)));
            cells.push(grouped(phase.worst_dig as i64));
            Row::new(cells).linked("phase", phase.phase)
        };
        let costs = ["Adds", "So far"].map(|heading| with_unit(heading, currency));
        let mut headings = vec![&*costs[0], &*costs[1], "Towers"];
        headings.extend(has_values.then_some("Value"));
        headings.push("Worst dig");
        Some(Curve {
            title: if has_values { "Value against cost" } else { "Towers against cost" },
            chart: Chart::new(&money, &served, &series),
            sheet: Sheet::new(&["Phase"], &headings, rollout.phases.iter().map(row)),
            count: rollout.phases.len(),
        })
    }
}

impl Phasing {
    pub fn new(assessed: &AssessedDesign<'_>) -> Option<Phasing> {
        let (rollout, currency) = rollout_of(assessed)?;
        let (mut steps, has_values) = (vec![(0, 0); assessed.problem.site_count()], has_values(rollout));
        for (place, step) in (1..).zip(&rollout.steps) {
            steps[step.tower.index()] = (place, step.added);
        }
        let words = |phase: &Phase| {
            let worth = if has_values { format!(" worth {}", amount(phase.value)) } else { String::new() };
            let (towers, cost) = (counted(phase.sites, "tower"), measured(phase.cost as f64, currency));
            format!("Phase {} of {}: {towers}{worth} for {cost}", phase.phase, rollout.phases.len())
        };
        Some(Phasing {
            sites: assessed.problem.sites().map(|site| rollout.of_site(site).unwrap_or(0)).collect(),
            ducts: assessed.cuts.iter().map(|cut| rollout.of_duct(cut.duct).unwrap_or(0)).collect(),
            steps,
            currency: currency.into(),
            words: rollout.phases.iter().map(words).collect(),
        })
    }
}

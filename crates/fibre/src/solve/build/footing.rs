//! What every search for build cost starts from, and how its first layout is made fit to save.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::cables::{Districts, Layout, locked_layout};
use super::model::BuildModel;
use crate::anytime::{Budget, Interrupted};
use crate::check::Bill;
use crate::error::Error;
use crate::problem::{Cost, MILLS, Mills, Problem, Score, cable_name, to_cost};
use crate::setting::Setting;
use crate::table::{quoted, some_of};

/// Once the time is up or a stop is requested, the work on a first design goes on for this long.
const GRACE: Duration = Duration::from_millis(700);
/// A cost is rounded to whole money, so it may pass the budget by so many mills. The rest of that half, and this share
/// of the budget, are room for the search's own rounding of lengths.
const BUDGET_ROUNDING: Mills = 250;
const BUDGET_MARGIN: f64 = 1e-7;

/// Says when the work on a first design must end.
pub(super) fn lateness(budget: &Budget) -> impl Fn() -> bool {
    let ended = OnceLock::new();
    move || budget.is_over_for_first_answer() && ended.get_or_init(Instant::now).elapsed() > GRACE
}

pub(super) fn too_late(problem: &Problem) -> Error {
    problem.none_found("the search was ended before its first design; allow more time".into())
}

/// A problem whose hubs are decided, with its model and the cables that must stay.
pub(crate) struct Footing {
    pub problem: Problem,
    pub held: Layout,
}

/// What turns the totals of a layout into the figures of its design.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    /// What the totals leave out: the hubs' prices, the trench that is built and, unless towers may be left out, their
    /// drops and equipment.
    fixed: Mills,
    /// Whether some digs had to be let over the limit.
    pub is_nearest: bool,
}

impl Terms {
    pub fn build_cost(&self, layout: &Layout) -> Cost {
        to_cost(self.fixed + layout.totals().cost())
    }

    /// With the value that is left out, unless there is a budget.
    pub fn total(&self, layout: &Layout) -> Cost {
        self.build_cost(layout) + if layout.occupancy.allowance.is_none() { to_cost(layout.totals().lost) } else { 0 }
    }

    pub fn score(&self, layout: &Layout) -> Score {
        let totals = layout.totals();
        (layout.occupancy.allowance.map_or(0, |_| totals.lost), self.total(layout) + to_cost(totals.charges))
    }
}

impl Footing {
    /// # Errors
    /// If it is plain that there is no design, or the time is up.
    pub fn new(problem: Problem, is_late: Interrupted<'_>) -> Result<Footing, Error> {
        let model = Arc::new(BuildModel::new(&problem, is_late).ok_or_else(|| too_late(&problem))?);
        let stranded = model.stranded();
        if !stranded.is_empty() {
            return Err(problem
                .no_design(format!("no allowed street leads from a hub with ports to {}", problem.list(stranded))));
        }
        let held = locked_layout(&problem, model)
            .ok_or_else(|| problem.no_design("no allowed streets join the sites of a locked cable".into()))?;
        if !problem.review.frozen.is_empty() && held.totals().outages > 0 {
            let names = some_of(problem.review.frozen.cables().filter_map(|cable| cable.name).map(cable_name));
            let (freeze, limit) = (Setting::Key("freeze"), Setting::MaxOutage);
            return Err(problem.no_design(format!("{freeze} {names} clashes with {limit}, since one dig in those cables disconnects more towers; take back one of them")));
        }
        Ok(Footing { problem, held })
    }

    pub fn model(&self) -> &Arc<BuildModel> {
        &self.held.occupancy.model
    }

    /// Lets the digs through that a first layout could not help, sets its budget, and sheds what that cannot pay for.
    /// `others` get the same waivers and budget.
    ///
    /// # Errors
    /// If it breaks another limit.
    pub(super) fn settle(&self, first: &mut Districts, others: &mut [&mut Layout]) -> Result<Terms, Error> {
        let problem = &self.problem;
        if first.layout.totals().other_excess() > 0 {
            return Err(self.none_found(first));
        }
        let (layout, prices) = (&mut first.layout, problem.prices().expect("the objective is build cost"));
        // The nearest design is still worth having, and worth making cheaper.
        let (faults, design) = (layout.occupancy.losses.faults(), layout.design());
        let opened = design.hubs_opened(problem);
        let idle = problem
            .open_hubs()
            .filter(|hub| !opened.contains(hub))
            .filter_map(|hub| problem.choices.candidates.get(&hub));
        let fixed = Bill::exact_cost(problem, prices, &design) + idle.map(|hub| hub.price).sum::<Mills>()
            - layout.totals().cost();
        let allowance = problem
            .budget()
            .map(|budget| (budget as f64 * MILLS * (1.0 - BUDGET_MARGIN)) as Mills + BUDGET_ROUNDING - fixed);
        for layout in others.iter_mut().map(|other| &mut **other).chain([&mut *layout]) {
            layout.waive(&faults);
            layout.occupancy.allowance = allowance;
        }
        if layout.over_budget() > 0 {
            let whole = layout.clone();
            layout.shed();
            // Only a street that must be dug can miss the cable that has gone.
            layout.heed_wishes();
            if !layout.is_valid() {
                *layout = whole;
            }
        }
        Ok(Terms { fixed, is_nearest: !faults.is_empty() })
    }

    fn none_found(&self, nearest: &Districts) -> Error {
        let (problem, troubled, mut words) = (&self.problem, nearest.troubled(), Vec::new());
        for pin in problem.review.pins.iter().filter(|pin| troubled.contains(&pin.tower)) {
            words.push(format!("{} of {} on {}", Setting::Key("put"), problem.id(pin.tower), pin.target));
        }
        for [a, b] in problem.review.apart.iter().filter(|pair| pair.iter().any(|tower| troubled.contains(tower))) {
            words.push(format!("{} of {} and {}", Setting::Key("apart"), problem.id(*a), problem.id(*b)));
        }
        if troubled.is_empty() {
            words.extend(problem.review.digs.iter().map(|dig| format!("{} {}", Setting::Key("dig"), quoted(&dig.0))));
        }
        let place = if troubled.is_empty() { String::new() } else { format!(" at {}", problem.list(troubled)) };
        problem.none_found(if words.is_empty() {
            format!("the nearest breaks a limit{place}; allow more time, or loosen the limits")
        } else {
            let limits = [Setting::MaxLoop, Setting::MaxChain, Setting::Ports, Setting::MaxReach]
                .map(|limit| limit.to_string())
                .join(", ");
            format!(
                "{} clashes with the streets or the limits ({limits}){place}; take it back, or loosen those",
                some_of(words)
            )
        })
    }
}

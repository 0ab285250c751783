//! The verdict on a design.

use super::bill::Bill;
use super::constraints::locked_lines;
use super::judge::Judge;
use super::lines::{Cable, Form, Line, Numbering, add_bare_loops, assemble, parse};
use super::reach::judge_reach;
use super::routes::{broken_leg, judge_routes};
use super::violation::{Violation, ViolationKind};
use crate::model::{Cost, Design, Instance, Loop, Routes, RuleSet};

/// What the checker makes of a design.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The design, if it is valid.
    pub design: Option<Design>,
    /// The length of the cable as written, valid or not, unless a line is malformed. Under the build objective it is
    /// the build cost, if the cables have routes.
    pub cost: Option<Cost>,
    /// Every broken rule, in line order.
    pub violations: Vec<Violation>,
    /// Whether the design breaks the strict rules but would pass under the 2018 rules.
    pub fails_only_strict: bool,
    /// Where the cables lie, valid or not: as they are drawn, or as they were given routes under the build objective.
    pub routes: Option<Routes>,
    /// How many cables had no line, and were given a route.
    pub given_routes: usize,
    /// What is doubtful about the file but breaks no rule, such as a stated cost that is not the true one.
    pub warnings: Vec<String>,
    /// The loops and chains of an invalid design, if they fit together.
    pub(crate) invalid: Option<Design>,
    /// Whether the cost is that of the routes.
    pub(crate) is_build_cost: bool,
}

impl Verdict {
    /// The verdict on a file that holds no design at all.
    pub(crate) fn unreadable(line: Option<usize>, message: String) -> Verdict {
        let violations = vec![Violation { line, kind: ViolationKind::Malformed, message }];
        Verdict { violations, ..Verdict::blank() }
    }

    fn blank() -> Verdict {
        let (design, cost, violations, fails_only_strict, routes, given_routes, invalid, is_build_cost) =
            Default::default();
        Verdict {
            design,
            cost,
            violations,
            fails_only_strict,
            routes,
            given_routes,
            warnings: Vec::new(),
            invalid,
            is_build_cost,
        }
    }

    /// The loops and chains, valid or not, if they fit together.
    pub(crate) fn cables(&self) -> Option<&Design> {
        self.design.as_ref().or(self.invalid.as_ref())
    }

    /// The design, if its only fault is to miss towers.
    pub(crate) fn partial(&self) -> Option<&Design> {
        self.invalid.as_ref().filter(|_| self.violations.iter().all(|fault| fault.kind == ViolationKind::TowerMissed))
    }

    /// The design, if its only faults are those that the search for build cost can mend.
    pub(crate) fn mendable(&self, instance: &Instance) -> Option<&Design> {
        use ViolationKind::{ChainTooLong, LoopTooLong, NoCableFits, OneEntry, Outage, Reach, TowerMissed};
        let is_mendable = |fault: &Violation| match fault.kind {
            LoopTooLong | ChainTooLong | NoCableFits => instance.has_demands(),
            kind => matches!(kind, TowerMissed | Outage | Reach | OneEntry),
        };
        self.invalid.as_ref().filter(|_| self.violations.iter().all(is_mendable))
    }

    pub(crate) fn add(&mut self, violations: impl IntoIterator<Item = Violation>) {
        let known = self.violations.len();
        self.violations.extend(violations);
        if self.violations.len() > known {
            self.fails_only_strict = false;
            self.invalid = self.design.take().or(self.invalid.take());
        }
    }

    /// Also judges where the [`cables`](Verdict::cables) lie. So many of the routes were `given` by us.
    pub(crate) fn along(mut self, instance: &Instance, routes: Routes, given: usize) -> Verdict {
        let Some(design) = self.cables() else { return self };
        if let Some(broken) = broken_leg(instance, design, &routes) {
            self.add(instance.prices().map(|_| broken));
            return self;
        }
        let found = judge_routes(instance, design, &routes, given > 0);
        if let Some(prices) = instance.prices() {
            (self.cost, self.is_build_cost) = (Some(Bill::new(instance, prices, design, &routes).build_cost), true);
        }
        self.add(found);
        Verdict { routes: Some(routes), given_routes: given, ..self }
    }

    /// Whether the design breaks no rule.
    pub fn is_valid(&self) -> bool {
        self.violations.is_empty()
    }
}

/// Judges which sites a design in the contest's format joins. Under the build objective that leaves its routes and its
/// cost to [`Verdict::along`].
pub(crate) fn check(instance: &Instance, text: &str) -> Verdict {
    let (lines, malformed) = parse(instance, text);
    verdict(instance, &lines, malformed, Form::Text)
}

/// [`check`] on the loops of a VRPLIB solution or a TSPLIB tour.
pub(crate) fn check_listing(
    instance: &Instance,
    loops: &[Line],
    malformed: Vec<Violation>,
    numbering: Numbering,
) -> Verdict {
    verdict(instance, loops, malformed, Form::Listing(numbering))
}

/// [`check`] on the cables of a map layer.
pub(crate) fn check_cables(instance: &Instance, cables: &[Cable]) -> Verdict {
    let (mut lines, mut malformed) = (Vec::new(), Vec::new());
    for &Cable { number, is_loop, ref sites, .. } in cables {
        match sites.clone() {
            Ok(sites) => lines.push(Line { number, is_loop, sites }),
            Err(cause) => malformed.push(Form::Features.violation(Some(number), ViolationKind::Malformed, cause)),
        }
    }
    add_bare_loops(instance, &mut lines);
    verdict(instance, &lines, malformed, Form::Features)
}

fn violations(instance: &Instance, lines: &[Line], form: Form, set: RuleSet) -> Vec<Violation> {
    let mut judge = Judge::new(instance, lines, form, set);
    judge.judge_rules();
    judge.judge_constraints();
    judge.found
}

fn verdict(instance: &Instance, lines: &[Line], malformed: Vec<Violation>, form: Form) -> Verdict {
    let judge = |set| violations(instance, lines, form, set);
    let cost = (malformed.is_empty() && instance.prices().is_none())
        .then(|| lines.iter().map(|line| line.cost(instance)).sum());
    let mut violations = judge(instance.rules.set);
    let fails_only_strict = malformed.is_empty() && !violations.is_empty() && judge(RuleSet::Contest2018).is_empty();
    violations.splice(..0, malformed);
    violations.sort_by_key(|violation| violation.line.unwrap_or(usize::MAX));
    let mut cables =
        violations.iter().all(|violation| violation.kind.leaves_cables_whole()).then(|| assemble(instance, lines));
    // Under the build objective, reach is that of the routes.
    if let Some(design) = cables.as_ref().filter(|_| instance.prices().is_none()) {
        let reaches = |ring: &Loop| ring.reaches(|_, _, (from, to)| instance.length(from, to) as f64);
        violations.extend(judge_reach(instance, || design.loops.iter().flat_map(reaches).collect()));
    }
    let design = cables.take_if(|_| violations.is_empty());
    Verdict { design, cost, violations, fails_only_strict, invalid: cables, ..Verdict::blank() }
}

/// The first rule that the locked cables break, whatever is built round them.
pub(crate) fn locks_alone(instance: &Instance) -> Option<Violation> {
    let mut lines = locked_lines(instance);
    add_bare_loops(instance, &mut lines);
    violations(instance, &lines, Form::Locks, instance.rules.set).into_iter().next()
}

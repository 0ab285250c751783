//! What judging the sites of each cable needs at hand.

use super::violation::{Violation, ViolationKind};
use crate::problem::{Form, Listed, Problem, RuleSet, Site};

/// Applies one rule set to the well-formed lines.
pub(crate) struct CableJudge<'a> {
    pub problem: &'a Problem,
    pub lines: &'a [&'a Listed],
    pub form: Form,
    pub strict: bool,
    /// Per site, the numbers of the loop lines that visit it, ascending and distinct.
    pub loops_through: Vec<Vec<usize>>,
    pub found: Vec<Violation>,
}

impl<'a> CableJudge<'a> {
    pub fn new(problem: &'a Problem, lines: &'a [&'a Listed], form: Form, set: RuleSet) -> CableJudge<'a> {
        let mut loops_through = vec![Vec::new(); problem.site_count()];
        for line in lines.iter().filter(|line| line.is_loop) {
            line.sites.iter().chain(&line.end_hub).for_each(|site| loops_through[site.index()].push(line.number));
        }
        loops_through.iter_mut().for_each(Vec::dedup);
        CableJudge { problem, lines, form, strict: set == RuleSet::Strict, loops_through, found: Vec::new() }
    }

    /// What the design's file calls a site.
    pub fn id(&self, site: Site) -> String {
        match self.form {
            Form::Solution(numbering) => numbering.number(site).to_string(),
            _ => self.problem.id(site),
        }
    }

    pub fn report(&mut self, line: impl Into<Option<usize>>, kind: ViolationKind, message: String) {
        self.found.push(Violation::at(self.form, line.into(), kind, message));
    }
}

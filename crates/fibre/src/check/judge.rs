//! What judging a design needs at hand.

use super::lines::{Form, Line};
use super::violation::{Violation, ViolationKind};
use crate::model::{Instance, RuleSet, Site};

/// Applies one rule set to the well-formed lines.
pub(crate) struct Judge<'a> {
    pub instance: &'a Instance,
    pub lines: &'a [Line],
    pub form: Form,
    pub strict: bool,
    /// Per site, the numbers of the loop lines that visit it, ascending and distinct.
    pub loops_through: Vec<Vec<usize>>,
    pub found: Vec<Violation>,
}

impl<'a> Judge<'a> {
    pub fn new(instance: &'a Instance, lines: &'a [Line], form: Form, set: RuleSet) -> Judge<'a> {
        let mut loops_through = vec![Vec::new(); instance.site_count()];
        for line in lines.iter().filter(|line| line.is_loop) {
            line.sites.iter().for_each(|site| loops_through[site.index()].push(line.number));
        }
        loops_through.iter_mut().for_each(Vec::dedup);
        Judge { instance, lines, form, strict: set == RuleSet::Strict, loops_through, found: Vec::new() }
    }

    /// What the design's file calls a site.
    pub fn id(&self, site: Site) -> String {
        match self.form {
            Form::Listing(numbering) => numbering.number(site).to_string(),
            _ => self.instance.id(site),
        }
    }

    pub fn report(&mut self, line: impl Into<Option<usize>>, kind: ViolationKind, message: String) {
        self.found.push(self.form.violation(line.into(), kind, message));
    }
}

//! The judge of designs. It works on the text of a design, and shares nothing with the search but the model.

use std::fmt;
use std::path::Path;

use super::{Chain, Cost, Design, Instance, Loop, RuleSet, Site};
use crate::Error;
use crate::table::{quoted, read_text};

/// Hundreds of times what a design of the largest instance takes.
const MAX_DESIGN_BYTES: u64 = 16 << 20;

/// Which rule a design breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ViolationKind {
    /// A line is not `b` or `c` followed by site numbers.
    Malformed,
    /// A loop's hubs or towers are missing, misplaced or repeated.
    LoopShape,
    /// A chain is empty or passes through a hub.
    ChainShape,
    /// A chain hangs from a site that is on no loop.
    AnchorOffLoop,
    /// Strict rules: a chain hangs from a hub.
    AnchorIsHub,
    /// Strict rules: a chain's line does not follow its loop's.
    ChainOutOfOrder,
    /// A loop holds too many towers.
    LoopTooLong,
    /// A chain holds too many towers.
    ChainTooLong,
    /// A hub has too many loops.
    TooManyLoops,
    /// A tower is on no loop or chain.
    TowerMissed,
    /// A tower is covered more than once.
    TowerRepeated,
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The design's line, from 1. A missed tower has none.
    pub line: Option<usize>,
    /// The rule.
    pub kind: ViolationKind,
    /// A plain explanation.
    pub message: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.map_or(Ok(()), |line| write!(f, "line {line}: "))?;
        f.write_str(&self.message)
    }
}

/// What the checker makes of a design.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The design, if it is valid.
    pub design: Option<Design>,
    /// The length of the cable as written, valid or not, unless a line is malformed.
    pub cost: Option<Cost>,
    /// Every broken rule, in line order.
    pub violations: Vec<Violation>,
    /// Whether the design breaks the strict rules but would pass under the 2018 rules.
    pub fails_only_strict: bool,
}

impl Verdict {
    /// Whether the design breaks no rule.
    pub fn is_valid(&self) -> bool {
        self.violations.is_empty()
    }
}

/// Judges and scores a design in the contest's format under the instance's rules.
pub fn check(instance: &Instance, text: &str) -> Verdict {
    let (lines, malformed) = parse(instance, text);
    let judge = |set| Judge::new(instance, &lines, set).violations();
    let cost = malformed.is_empty().then(|| lines.iter().map(|line| line.cost(instance)).sum());
    let mut violations = judge(instance.rules.set);
    let fails_only_strict = malformed.is_empty() && !violations.is_empty() && judge(RuleSet::Contest2018).is_empty();
    violations.extend(malformed);
    violations.sort_by_key(|violation| violation.line.unwrap_or(usize::MAX));
    let design = violations.is_empty().then(|| assemble(instance, &lines));
    Verdict { design, cost, violations, fails_only_strict }
}

/// [`check`] on a file.
///
/// # Errors
/// If the file cannot be read. Faults inside it are violations.
pub fn check_file(instance: &Instance, path: impl AsRef<Path>) -> Result<Verdict, Error> {
    Ok(check(instance, &read_text(path.as_ref(), MAX_DESIGN_BYTES)?))
}

struct Line {
    number: usize,
    is_loop: bool,
    /// Never empty.
    sites: Vec<Site>,
}

impl Line {
    fn cost(&self, instance: &Instance) -> Cost {
        let onward = self.sites[1..].iter().chain(self.is_loop.then_some(&self.sites[0]));
        self.sites.iter().zip(onward).map(|(&from, &to)| instance.distance(from, to)).sum()
    }

    /// The sites that the line visits, which leaves out a chain's anchor.
    fn visited(&self) -> &[Site] {
        &self.sites[usize::from(!self.is_loop)..]
    }
}

fn parse(instance: &Instance, text: &str) -> (Vec<Line>, Vec<Violation>) {
    let site = |word: &str| match word.parse::<i64>() {
        Ok(site) if (0..instance.site_count() as i64).contains(&site) => Ok(Site(site as u32)),
        _ => Err(format!("{} is not a site; sites are numbered 0 to {}", quoted(word), instance.site_count() - 1)),
    };
    let (mut lines, mut malformed) = (Vec::new(), Vec::new());
    for (number, content) in (1..).zip(text.lines()) {
        let mut words = content.split_whitespace();
        let Some(kind) = words.next() else { continue };
        let message = match words.map(site).collect::<Result<Vec<Site>, String>>() {
            _ if kind != "b" && kind != "c" => {
                format!(
                    "a line starts with a small 'b' (a loop) or 'c' (a chain) and a space, not with {}",
                    quoted(kind)
                )
            }
            Err(message) => message,
            Ok(sites) if sites.is_empty() => "the line names no site".to_string(),
            Ok(sites) => {
                lines.push(Line { number, is_loop: kind == "b", sites });
                continue;
            }
        };
        malformed.push(Violation { line: Some(number), kind: ViolationKind::Malformed, message });
    }
    (lines, malformed)
}

/// Applies one rule set to the well-formed lines.
struct Judge<'a> {
    instance: &'a Instance,
    lines: &'a [Line],
    strict: bool,
    /// Per site, the numbers of the loop lines that visit it, ascending and distinct.
    loops_through: Vec<Vec<usize>>,
    found: Vec<Violation>,
}

impl<'a> Judge<'a> {
    fn new(instance: &'a Instance, lines: &'a [Line], set: RuleSet) -> Judge<'a> {
        let mut loops_through = vec![Vec::new(); instance.site_count()];
        for line in lines.iter().filter(|line| line.is_loop) {
            line.sites.iter().for_each(|site| loops_through[site.index()].push(line.number));
        }
        loops_through.iter_mut().for_each(Vec::dedup);
        Judge { instance, lines, strict: set == RuleSet::Strict, loops_through, found: Vec::new() }
    }

    fn violations(mut self) -> Vec<Violation> {
        let mut loop_above = None;
        for line in self.lines {
            if line.is_loop {
                self.judge_loop(line);
                loop_above = Some(line.number);
            } else {
                self.judge_anchor(line, loop_above);
                self.judge_chain(line);
            }
        }
        self.judge_hubs();
        self.judge_coverage();
        self.found
    }

    fn report(&mut self, line: impl Into<Option<usize>>, kind: ViolationKind, message: String) {
        self.found.push(Violation { line: line.into(), kind, message });
    }

    fn hubs_and_towers(&self, line: &Line) -> (Vec<Site>, Vec<Site>) {
        line.visited().iter().partition(|&&site| self.instance.is_hub(site))
    }

    fn judge_loop(&mut self, line: &Line) {
        let (mut hubs, towers) = self.hubs_and_towers(line);
        hubs.sort_unstable();
        let fault = if hubs.is_empty() {
            Some("the loop passes through no hub".to_string())
        } else if let Some(pair) = hubs.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(format!("hub {} is on the loop twice; the return to the hub is implied", pair[0]))
        } else if self.strict && hubs.len() > 1 {
            Some(format!("the loop passes through {} hubs; the strict rules allow one", hubs.len()))
        } else if self.strict && hubs[0] != line.sites[0] {
            Some(format!(
                "the loop starts at tower {}; under the strict rules its hub {} comes first",
                line.sites[0], hubs[0]
            ))
        } else if self.strict && towers.is_empty() {
            Some(format!("the loop at hub {} has no tower; the strict rules need at least one", hubs[0]))
        } else {
            None
        };
        if let Some(message) = fault {
            self.report(line.number, ViolationKind::LoopShape, message);
        }
        let limit = self.instance.rules.max_loop;
        if towers.len() > limit {
            self.report(
                line.number,
                ViolationKind::LoopTooLong,
                format!("the loop has {} towers; the limit is {limit}", towers.len()),
            );
        }
    }

    fn judge_anchor(&mut self, line: &Line, loop_above: Option<usize>) {
        let anchor = line.sites[0];
        let loops = &self.loops_through[anchor.index()];
        let (kind, message) = match loops.first() {
            None => (ViolationKind::AnchorOffLoop, format!("the chain hangs from site {anchor}, which is on no loop")),
            Some(_) if !self.strict => return,
            Some(_) if self.instance.is_hub(anchor) => (
                ViolationKind::AnchorIsHub,
                format!("the chain hangs from hub {anchor}; under the strict rules only towers anchor chains"),
            ),
            Some(_) if loop_above.is_some_and(|above| loops.binary_search(&above).is_ok()) => return,
            Some(&own) => {
                let place = if own > line.number { "comes before" } else { "is parted by another loop from" };
                let message = format!(
                    "the chain off tower {anchor} {place} its loop on line {own}; under the strict rules it follows that loop"
                );
                (ViolationKind::ChainOutOfOrder, message)
            }
        };
        self.report(line.number, kind, message);
    }

    fn judge_chain(&mut self, line: &Line) {
        let (hubs, towers) = self.hubs_and_towers(line);
        if let Some(hub) = hubs.first() {
            self.report(
                line.number,
                ViolationKind::ChainShape,
                format!("the chain passes through hub {hub}; it may hold only towers"),
            );
        } else if self.strict && towers.is_empty() {
            self.report(
                line.number,
                ViolationKind::ChainShape,
                "the chain has no tower; the strict rules need at least one".into(),
            );
        }
        let limit = self.instance.rules.max_chain;
        if towers.len() > limit {
            self.report(
                line.number,
                ViolationKind::ChainTooLong,
                format!("the chain has {} towers; the limit is {limit}", towers.len()),
            );
        }
    }

    fn judge_hubs(&mut self) {
        let Some(limit) = self.instance.rules.loops_per_hub else { return };
        for hub in self.instance.hubs() {
            let loops = &self.loops_through[hub.index()];
            if let Some(&line) = loops.get(limit) {
                self.report(
                    line,
                    ViolationKind::TooManyLoops,
                    format!("hub {hub} has {} loops; the limit is {limit}", loops.len()),
                );
            }
        }
    }

    fn judge_coverage(&mut self) {
        let mut covered_on = vec![None; self.instance.site_count()];
        for line in self.lines {
            for tower in self.hubs_and_towers(line).1 {
                if let Some(earlier) = covered_on[tower.index()].replace(line.number) {
                    self.report(
                        line.number,
                        ViolationKind::TowerRepeated,
                        format!("tower {tower} is covered twice: it is already on line {earlier}"),
                    );
                }
            }
        }
        for tower in self.instance.towers().filter(|tower| covered_on[tower.index()].is_none()) {
            self.report(
                None,
                ViolationKind::TowerMissed,
                format!("tower {tower} is missed: it is on no loop or chain"),
            );
        }
    }
}

/// The design that valid lines describe, with each loop turned to start at a hub.
fn assemble(instance: &Instance, lines: &[Line]) -> Design {
    let (mut loops, mut loop_of) = (Vec::new(), vec![0; instance.site_count()]);
    for line in lines.iter().filter(|line| line.is_loop) {
        let mut towers = line.sites.clone();
        towers.rotate_left(line.sites.iter().position(|&site| instance.is_hub(site)).unwrap_or(0));
        towers.iter().for_each(|site| loop_of[site.index()] = loops.len());
        loops.push(Loop { hub: towers.remove(0), towers, chains: Vec::new() });
    }
    for line in lines.iter().filter(|line| !line.is_loop && line.sites.len() > 1) {
        let anchor = line.sites[0];
        loops[loop_of[anchor.index()]].chains.push(Chain { anchor, towers: line.visited().to_vec() });
    }
    Design { loops }
}

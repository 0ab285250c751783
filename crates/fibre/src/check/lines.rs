//! A design as its file has it: one line for each loop and chain.

use std::collections::BTreeSet;

use super::violation::{Violation, ViolationKind};
use crate::gis::Position;
use crate::model::{Chain, Cost, Design, Instance, Loop, Site};
use crate::table::quoted;

/// Where the lines come from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// The contest's format.
    Text,
    /// A map layer, whose order means nothing.
    Features,
    /// The locked cables, which the rest of a design will complete.
    Locks,
    /// A VRPLIB solution or a TSPLIB tour.
    Listing(Numbering),
}

/// How a file numbers the sites.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Numbering {
    /// In input order, from this number.
    From(usize),
    /// This depot is 0, and the others count from 1 in input order.
    AfterDepot(Site),
}

impl Numbering {
    pub fn number(self, site: Site) -> usize {
        match self {
            Numbering::From(first) => first + site.index(),
            Numbering::AfterDepot(depot) if site == depot => 0,
            Numbering::AfterDepot(depot) => site.index() + usize::from(site < depot),
        }
    }

    pub fn site(self, number: usize, sites: usize) -> Option<Site> {
        let index = match self {
            Numbering::From(first) => number.checked_sub(first)?,
            Numbering::AfterDepot(depot) if number == 0 => depot.index(),
            Numbering::AfterDepot(depot) => number - usize::from(number <= depot.index()),
        };
        (index < sites).then(|| Site::at(index))
    }
}

impl Form {
    pub fn place(self, number: usize) -> String {
        match self {
            Form::Text | Form::Listing(_) => format!("line {number}"),
            Form::Features => format!("feature {number}"),
            Form::Locks => format!("locked cable {number}"),
        }
    }

    pub fn violation(self, number: Option<usize>, kind: ViolationKind, message: String) -> Violation {
        match number.filter(|_| matches!(self, Form::Features | Form::Locks)) {
            Some(number) => Violation { line: None, kind, message: format!("{}: {message}", self.place(number)) },
            None => Violation { line: number, kind, message },
        }
    }
}

pub(crate) struct Line {
    pub number: usize,
    pub is_loop: bool,
    /// Never empty.
    pub sites: Vec<Site>,
}

impl Line {
    pub fn arcs(&self) -> impl Iterator<Item = (Site, Site)> {
        let onward = self.sites[1..].iter().chain(self.is_loop.then_some(&self.sites[0]));
        self.sites.iter().copied().zip(onward.copied())
    }

    pub fn cost(&self, instance: &Instance) -> Cost {
        let shorter = self.is_loop.then(|| instance.shorter_way(self.arcs())).flatten();
        shorter.map_or_else(|| self.arcs().map(|(from, to)| instance.distance(from, to)).sum(), |(_, [cost, _])| cost)
    }

    /// The sites that the line visits, which leaves out a chain's anchor.
    pub fn visited(&self) -> &[Site] {
        &self.sites[usize::from(!self.is_loop)..]
    }
}

pub(crate) fn parse(instance: &Instance, text: &str) -> (Vec<Line>, Vec<Violation>) {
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

/// A bare loop has no shape on a map, so one is implied at each hub that only anchors chains.
pub(crate) fn add_bare_loops(instance: &Instance, lines: &mut Vec<Line>) {
    let mut looped: BTreeSet<Site> =
        lines.iter().filter(|line| line.is_loop).flat_map(|line| line.sites.clone()).collect();
    let is_bare =
        |line: &&Line| instance.rules.hubs_anchor() && instance.is_hub(line.sites[0]) && looped.insert(line.sites[0]);
    let bare = lines.iter().filter(is_bare).map(|line| Line {
        number: line.number,
        is_loop: true,
        sites: vec![line.sites[0]],
    });
    lines.extend(bare.collect::<Vec<_>>());
}

/// The design that valid lines describe, with each loop turned to start at a hub.
pub(crate) fn assemble(instance: &Instance, lines: &[Line]) -> Design {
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

/// A loop or a chain, as a file has it.
pub(crate) struct Cable {
    /// Its feature's number.
    pub number: usize,
    pub is_loop: bool,
    /// The hub or the anchor, and then the towers; or what is wrong with them.
    pub sites: Result<Vec<Site>, String>,
    pub is_marked_locked: bool,
    pub line: Option<Vec<Position>>,
}

impl From<Line> for Cable {
    fn from(Line { number, is_loop, sites }: Line) -> Cable {
        Cable { number, is_loop, sites: Ok(sites), is_marked_locked: false, line: None }
    }
}

/// The cables of a text in the contest's format, whatever rules they break; or its first malformed line.
pub(crate) fn cables_of_text(instance: &Instance, text: &str) -> Result<Vec<Cable>, Violation> {
    let (lines, malformed) = parse(instance, text);
    malformed.into_iter().next().map_or_else(|| Ok(lines.into_iter().map(Cable::from).collect()), Err)
}

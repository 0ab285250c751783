//! What a revision has changed, and the reviewer's words that are in force: two tables, whose rows lead to the map.

use std::collections::BTreeSet;

use super::words::site_label;
use super::works::Section;
use crate::assess::{AssessedDesign, Revised};
use crate::comparison::counted;
use crate::gis::Position;
use crate::page::{Row, Sheet, measured};
use crate::problem::{Design, NEW_CROSSING, Problem, Site, cable_name};
use crate::scenario::{Scenario, parse_place};
use crate::streets::Class;
use crate::table::some_of;

/// What one row is about.
#[derive(Default)]
pub(super) struct Remark {
    pub title: String,
    pub sentence: String,
    pub sites: Vec<Site>,
    /// Of the design's graph.
    pub ducts: Vec<u32>,
    /// They are always drawn, each with this sign.
    pub places: Vec<Position>,
    pub sign: &'static str,
}

impl Remark {
    fn new(title: &str, sentence: String) -> Remark {
        Remark { title: title.into(), sentence, ..Remark::default() }
    }
}

#[derive(Default)]
pub(super) struct Remarks {
    pub sections: Vec<Section>,
    pub all: Vec<Remark>,
    /// The ducts of the frozen cables, and those that the revised design did not have.
    pub frozen: Vec<u32>,
    pub revised: Vec<u32>,
}

impl Remarks {
    fn add_section(&mut self, id: &'static str, title: &'static str, headings: [&str; 2], remarks: Vec<Remark>) {
        let mut rows = Vec::new();
        for remark in remarks {
            let row = Row::new([remark.title.clone(), remark.sentence.clone()]);
            let is_on_map = !(remark.sites.is_empty() && remark.ducts.is_empty() && remark.places.is_empty());
            rows.push(if is_on_map { row.linked("remark", self.all.len()) } else { row });
            self.all.push(remark);
        }
        if !rows.is_empty() {
            self.sections.push(Section { id, title, sheet: Sheet::new(&headings, &[], rows), note: String::new() });
        }
    }

    pub fn add_revision(&mut self, problem: &Problem, design: &Design, revised: &Revised, names: &[String]) {
        let (lasting, mut remarks) = (problem.lineage.names(design), Vec::new());
        for (title, ids) in [("Added", &revised.added), ("Dropped", &revised.dropped), ("Moved", &revised.moved)] {
            if !ids.is_empty() {
                let label = |id: &String| problem.site(id).map_or(id.clone(), |site| site_label(problem, names, site));
                let sentence = format!("{}: {}", counted(ids.len(), "tower"), some_of(ids.iter().map(label)));
                let sites = ids.iter().filter_map(|id| problem.site(id)).collect();
                remarks.push(Remark { sites, ..Remark::new(title, sentence) });
            }
        }
        if let Some((metres, revision)) =
            revised.new_trench_metres.filter(|&metres| metres > 0.0).zip(problem.revision.as_ref())
        {
            let old: BTreeSet<&u32> = revision.ducts.values().flatten().collect();
            let ducts = design.cables().flat_map(|cable| cable.ducts()).filter(|duct| !old.contains(duct));
            self.revised = ducts.collect::<BTreeSet<u32>>().into_iter().collect();
            let sentence = format!("{} that the revised design did not have", measured(metres, "m"));
            remarks.push(Remark { ducts: self.revised.clone(), ..Remark::new("Other trench", sentence) });
        }
        for name in &revised.loops_changed {
            let title = name.replacen('L', "Loop ", 1);
            let Some(ring) = (0..design.loops.len()).find(|&ring| lasting.of(ring, None) == *name) else {
                remarks.push(Remark::new(&title, "is gone".into()));
                continue;
            };
            let is_new = problem.towers().all(|tower| problem.lineage.loop_of(tower) != Some(lasting.of_loop(ring)));
            let sentence = if is_new { "is new" } else { "has other towers or another route" };
            let sites = design.loops[ring].served().collect();
            remarks.push(Remark { sites, ..Remark::new(&title, sentence.into()) });
        }
        if remarks.is_empty() {
            remarks.push(Remark::new("Nothing", "Every cable is as it was".into()));
        }
        self.add_section("revision", "What this revision changes", ["What", "Change"], remarks);
    }

    pub fn add_review(&mut self, assessed: &AssessedDesign<'_>, scenario: &Scenario, names: &[String]) {
        let (problem, review, mut remarks) = (assessed.problem, &assessed.problem.review, Vec::new());
        let label = |site: Site| site_label(problem, names, site);
        for cable in review.frozen.cables() {
            let own = assessed.cables().filter(|own| own.towers.contains(&cable.sites[1]));
            let ducts: Vec<u32> = own.flat_map(|own| own.ducts()).collect();
            self.frozen.extend(&ducts);
            let sentence = format!("{} stays as it was", cable_name(cable.name.unwrap_or_default()));
            remarks.push(Remark { sites: cable.sites[1..].into(), ducts, ..Remark::new("Frozen", sentence) });
        }
        for pin in &review.pins {
            let sentence = format!("{} is on {}", label(pin.tower), pin.target);
            remarks.push(Remark { sites: vec![pin.tower], ..Remark::new("Put", sentence) });
        }
        for &[a, b] in &review.apart {
            let sentence = format!("{} and {} are on different loops", label(a), label(b));
            remarks.push(Remark { sites: vec![a, b], ..Remark::new("Apart", sentence) });
        }
        let street = |word: &str| parse_place(word).map_or(word.into(), |_| format!("The street at {word}"));
        for word in &scenario.forbid {
            let (places, sentence) = (Vec::from_iter(parse_place(word)), format!("{} is not dug", street(word)));
            remarks.push(Remark { places, sign: "×", ..Remark::new("Forbidden", sentence) });
        }
        for (word, ducts) in &review.digs {
            let sentence = format!("{} has a cable", street(word));
            remarks.push(Remark { ducts: ducts.clone(), ..Remark::new("Required", sentence) });
        }
        let rules = problem.prices().map_or(&[][..], |prices| &prices.rules);
        let mut classes =
            (0..).zip(rules).filter(|(_, rule)| rule.attribute == NEW_CROSSING).map(|own| Class::Rule(own.0));
        for crossing in &scenario.crossing {
            let class = classes.next();
            let ducts = assessed.cuts.iter().map(|cut| cut.duct);
            let ducts: Vec<u32> = ducts.filter(|&duct| Some(assessed.ducts()[duct as usize].class) == class).collect();
            let price = measured(crossing.price, problem.prices().map_or("", |prices| &prices.currency));
            let sentence = format!("Allowed for {price}, and {}", if ducts.is_empty() { "not dug" } else { "dug" });
            remarks.push(Remark {
                ducts,
                places: crossing.ends.into(),
                sign: "+",
                ..Remark::new("New crossing", sentence)
            });
        }
        self.add_section("review", "The reviewer's words", ["Word", "In force"], remarks);
    }
}

//! A design as a file lists it, whatever rules it breaks. Every reader makes one, and the judge takes nothing else.

use std::sync::Arc;

use super::cable::Leg;
use super::design::Design;
use super::site::Site;
use crate::gis::Position;
use crate::streets::Graph;

pub(crate) struct Listing {
    pub form: Form,
    pub cables: Vec<Listed>,
    /// The graph that the cables' legs are in, if they have legs.
    pub graph: Option<Arc<Graph>>,
}

/// Where a listing comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// The contest's format, or a design in memory.
    Text,
    /// A map layer, whose order means nothing.
    Features,
    /// The locked cables, which the rest of a design will complete.
    Locks,
    /// A VRPLIB solution or a TSPLIB tour.
    Solution(Numbering),
}

/// One loop or chain.
#[derive(Clone, Debug, Default)]
pub(crate) struct Listed {
    /// Of its line or feature.
    pub number: usize,
    pub is_loop: bool,
    /// The number of its loop and that of its chain, or 0, if its file says so.
    pub name: Option<[u32; 2]>,
    /// The hub or the anchor, and then the towers. There is at least one, unless the entry is malformed.
    pub sites: Vec<Site>,
    /// Of a loop that ends at another hub than its first site.
    pub end_hub: Option<Site>,
    /// Why it cannot be read.
    pub malformed: Option<String>,
    pub line: Option<Vec<Position>>,
    pub legs: Vec<Leg>,
    pub is_marked_locked: bool,
    pub fibres: Option<FibreRuns>,
}

/// A cable's fibres in order, as runs: a tower, unless it has left the map since, and how many places it has there.
pub(crate) type FibreRuns = Vec<(Option<Site>, usize)>;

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
            Form::Text | Form::Solution(_) => format!("line {number}"),
            Form::Features => format!("feature {number}"),
            Form::Locks => format!("locked cable {number}"),
        }
    }
}

impl Listed {
    pub fn new(number: usize, is_loop: bool, sites: Vec<Site>) -> Listed {
        Listed { number, is_loop, sites, ..Listed::default() }
    }

    pub fn malformed(number: usize, cause: String) -> Listed {
        Listed { number, malformed: Some(cause), ..Listed::default() }
    }

    pub fn arcs(&self) -> impl Iterator<Item = (Site, Site)> {
        self.sites.iter().copied().zip(self.sites[1..].iter().copied().chain(self.last()))
    }

    /// Where a loop ends.
    pub fn last(&self) -> Option<Site> {
        self.is_loop.then(|| self.end_hub.unwrap_or(self.sites[0]))
    }

    /// Its sites, and for a loop where it ends.
    pub fn stops(&self) -> Vec<Site> {
        self.sites.iter().copied().chain(self.last()).collect()
    }

    /// The sites that it visits, which leaves out a chain's anchor.
    pub fn visited(&self) -> &[Site] {
        &self.sites[usize::from(!self.is_loop)..]
    }
}

impl Listing {
    pub fn new(form: Form, cables: Vec<Listed>) -> Listing {
        Listing { form, cables, graph: None }
    }

    /// A design for a problem of so many sites, numbered by the lines of its text.
    pub fn of(design: &Design, site_count: usize) -> Listing {
        let mut cables = Vec::new();
        let mut list = |is_loop, first: Site, end_hub: Option<Site>, towers: &[Site], legs: &[Leg]| {
            let (number, sites) = (cables.len() + 1, [&[first], towers].concat());
            cables.push(match sites.iter().chain(&end_hub).find(|site| site.index() >= site_count) {
                Some(site) => Listed::malformed(number, format!("there is no site {site}")),
                None => Listed {
                    legs: legs.into(),
                    end_hub: end_hub.filter(|&hub| hub != first),
                    ..Listed::new(number, is_loop, sites)
                },
            });
        };
        for ring in &design.loops {
            list(true, ring.hub, ring.end_hub, &ring.towers, &ring.legs);
            for chain in &ring.chains {
                list(false, chain.anchor, None, &chain.towers, &chain.legs);
            }
        }
        Listing { form: Form::Text, cables, graph: design.graph.clone() }
    }
}

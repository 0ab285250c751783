//! Which cable of one design is which of the other. Cables go by their towers, never by their numbers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::parts::SavedSite;
use super::saved::SavedDesign;
use super::words::{a_few, joined};
use crate::problem::{Listed, Site};

/// The first design and the second, as indices.
pub(super) const A: usize = 0;
pub(super) const B: usize = 1;

/// One design, with the ways from a site to its cables. A cable goes by its index.
pub(super) struct Side<'d> {
    pub design: &'d SavedDesign,
    by_id: FxHashMap<&'d str, Site>,
    /// Each tower's own cable.
    cables: Vec<Option<usize>>,
    /// For each cable: the loop that it is or hangs from. A chain off a hub has none.
    pub rings: Vec<Option<usize>>,
    /// For each loop: the number that a reader knows it by.
    pub numbers: Vec<usize>,
    loop_numbers: FxHashSet<usize>,
    /// For each cable: the same one in the other design.
    pub partners: Vec<Option<usize>>,
}

impl<'d> Side<'d> {
    fn new(design: &'d SavedDesign) -> Side<'d> {
        let count = design.cables.len();
        let mut side = Side {
            design,
            by_id: design.sites.iter().enumerate().map(|(index, site)| (&*site.id, Site::at(index))).collect(),
            cables: vec![None; design.sites.len()],
            rings: vec![None; count],
            numbers: vec![0; count],
            loop_numbers: FxHashSet::default(),
            partners: vec![None; count],
        };
        let (loops, chains): (Vec<usize>, Vec<usize>) = (0..count).partition(|&cable| side.listed(cable).is_loop);
        for (place, &cable) in (1..).zip(&loops) {
            side.rings[cable] = Some(cable);
            side.numbers[cable] = design.cables[cable].ring.unwrap_or(place);
            side.loop_numbers.insert(side.numbers[cable]);
        }
        for cable in loops.into_iter().chain(chains) {
            side.rings[cable] = side.rings[cable].or_else(|| side.ring_of(side.listed(cable).sites[0]));
            for tower in side.towers(cable) {
                side.cables[tower.index()] = Some(cable);
            }
        }
        side
    }

    pub fn site(&self, site: Site) -> &'d SavedSite {
        &self.design.sites[site.index()]
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> + use<> {
        (0..self.design.sites.len()).map(Site::at)
    }

    pub fn listed(&self, cable: usize) -> &'d Listed {
        &self.design.cables[cable].listed
    }

    pub fn cable_of(&self, tower: Site) -> Option<usize> {
        self.cables[tower.index()]
    }

    pub fn ring_of(&self, tower: Site) -> Option<usize> {
        self.rings[self.cable_of(tower)?]
    }

    /// A cable's own towers, in its order.
    pub fn towers(&self, cable: usize) -> Vec<Site> {
        self.listed(cable).visited().iter().copied().filter(|&site| !self.site(site).is_hub).collect()
    }

    /// The new hub whose trunk a cable is.
    pub fn fed_hub(&self, cable: usize) -> Option<Site> {
        self.design.cables[cable].fed_hub(&self.design.sites)
    }

    /// The hubs of a loop, or the site that a chain hangs from, by their ids.
    pub fn ends(&self, cable: usize) -> BTreeMap<&'d str, Site> {
        let listed = self.listed(cable);
        let mut ends = if listed.is_loop { listed.stops() } else { vec![listed.sites[0]] };
        ends.retain(|&site| (!listed.is_loop || self.site(site).is_hub) && Some(site) != self.fed_hub(cable));
        ends.into_iter().map(|site| (&*self.site(site).id, site)).collect()
    }

    pub fn ends_in_words(&self, cable: usize) -> String {
        joined(&self.ends(cable).into_values().map(|site| self.site(site).label()).collect::<Vec<_>>())
    }

    /// The ids of the hubs that feed a cable.
    pub fn hubs(&self, cable: usize) -> BTreeSet<&'d str> {
        let ends = self.ends(self.rings[cable].unwrap_or(cable)).into_iter();
        ends.filter(|&(_, site)| self.site(site).is_hub).map(|(id, _)| id).collect()
    }

    pub fn in_words(&self, sites: &[Site]) -> String {
        a_few(sites.iter().map(|&site| self.site(site).label()))
    }

    pub fn ids(&self, sites: &[Site]) -> Vec<String> {
        sites.iter().map(|&site| self.site(site).id.clone()).collect()
    }
}

pub(super) struct Pairing<'d> {
    pub sides: [Side<'d>; 2],
    /// For each cable of the first design: the towers that stay with it, in words.
    fellows: Vec<String>,
}

impl<'d> Pairing<'d> {
    pub fn new(a: &'d SavedDesign, b: &'d SavedDesign) -> Pairing<'d> {
        let mut pairing = Pairing { sides: [Side::new(a), Side::new(b)], fellows: vec![String::new(); a.cables.len()] };
        let [old, new] = &pairing.sides;
        // A loop has in common with another its own towers and those of its chains. Its own come first.
        let mut common = BTreeMap::<[usize; 2], Vec<Site>>::new();
        let mut hanging = Vec::new();
        for (tower, same) in pairing.towers_in_both() {
            let cables = [old.cable_of(tower), new.cable_of(same)].map(Option::unwrap_or_default);
            let are_loops = [old.listed(cables[A]).is_loop, new.listed(cables[B]).is_loop];
            if are_loops[A] == are_loops[B] {
                common.entry(cables).or_default().push(tower);
            }
            if let (Some(from), Some(to), true) = (old.ring_of(tower), new.ring_of(same), are_loops != [true; 2]) {
                hanging.push(([from, to], tower));
            }
        }
        for (rings, tower) in hanging {
            common.entry(rings).or_default().push(tower);
        }
        let mut pairs: Vec<_> = common.into_iter().collect();
        pairs.sort_by_cached_key(|&([from, to], ref towers)| {
            let has_same_ends = old.ends(from).keys().eq(new.ends(to).keys());
            Reverse((towers.len(), has_same_ends, old.numbers[from] == new.numbers[to]))
        });
        for ([from, to], towers) in pairs {
            let [old, new] = &mut pairing.sides;
            if old.partners[from].is_none() && new.partners[to].is_none() {
                (old.partners[from], new.partners[to]) = (Some(to), Some(from));
                pairing.fellows[from] = old.in_words(&towers);
            }
        }
        for from in 0..a.cables.len() {
            let [old, new] = &pairing.sides;
            let Some(hub) = old.fed_hub(from).and_then(|hub| pairing.same_site(A, hub)) else { continue };
            let is_same = |&to: &usize| new.fed_hub(to) == Some(hub) && new.partners[to].is_none();
            if let Some(to) = (0..b.cables.len()).find(is_same) {
                pairing.fellows[from] = new.site(hub).label();
                (pairing.sides[A].partners[from], pairing.sides[B].partners[to]) = (Some(to), Some(from));
            }
        }
        pairing
    }

    /// The site with the same id in the other design.
    pub fn same_site(&self, side: usize, site: Site) -> Option<Site> {
        self.sides[1 - side].by_id.get(&*self.sides[side].site(site).id).copied()
    }

    /// The cable that serves that site in the other design.
    pub fn other_cable(&self, side: usize, tower: Site) -> Option<usize> {
        self.sides[1 - side].cable_of(self.same_site(side, tower)?)
    }

    /// Each tower that both serve, as a site of either.
    pub fn towers_in_both(&self) -> impl Iterator<Item = (Site, Site)> {
        let served = self.sides[A].sites().filter(|&site| self.sides[A].cable_of(site).is_some());
        served
            .filter(|&tower| self.other_cable(A, tower).is_some())
            .filter_map(|tower| Some((tower, self.same_site(A, tower)?)))
    }

    /// `loop 3`, with the design in which it has that number wherever the other gives it to another loop.
    pub fn number(&self, side: usize, ring: usize) -> String {
        let (own, other) = (&self.sides[side], &self.sides[1 - side]);
        let number = own.numbers[ring];
        match own.partners[ring].map(|partner| other.numbers[partner]) {
            Some(theirs) if theirs != number => {
                let [a, b] = if side == A { [number, theirs] } else { [theirs, number] };
                format!("loop {a} in A, loop {b} in B")
            }
            None if other.loop_numbers.contains(&number) => format!("loop {number} in {}", ["A", "B"][side]),
            _ => format!("loop {number}"),
        }
    }

    /// A cable as a sentence names it: by the towers that stay with it.
    pub fn name(&self, side: usize, cable: usize) -> String {
        let own = &self.sides[side];
        let fellows = own.partners[cable].map(|partner| &self.fellows[if side == A { cable } else { partner }]);
        let age = ["former", "new"][side];
        match (own.listed(cable).is_loop, fellows) {
            (true, Some(hub)) if own.fed_hub(cable).is_some() => {
                format!("the trunk of {hub} ({})", self.number(side, cable))
            }
            (true, Some(fellows)) => format!("the loop of {fellows} ({})", self.number(side, cable)),
            (true, None) => format!("a {age} loop ({})", self.number(side, cable)),
            (false, Some(fellows)) => format!("the chain of {fellows}"),
            (false, None) => format!("a {age} chain off {}", own.ends_in_words(cable)),
        }
    }
}

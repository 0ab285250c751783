//! Designs: loops and their chains.

use std::fmt;

use super::site::Site;

/// A path of towers that hangs from a site on a loop and does not return.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Chain {
    /// The site that it hangs from.
    pub anchor: Site,
    /// Its towers, from the anchor outwards.
    pub towers: Vec<Site>,
}

/// A cable that leaves a hub and returns to it, with the chains that hang from it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop {
    /// Where it starts and ends.
    pub hub: Site,
    /// Its towers in order. Under the 2018 rules there may be none, so that the hub only anchors chains, and a
    /// design from elsewhere may list further hubs here.
    pub towers: Vec<Site>,
    /// The chains anchored on it.
    pub chains: Vec<Chain>,
}

impl Chain {
    /// The directed arcs, from the anchor outwards.
    pub fn arcs(&self) -> impl Iterator<Item = (Site, Site)> {
        std::iter::once(self.anchor).chain(self.towers.iter().copied()).zip(self.towers.iter().copied())
    }
}

impl Loop {
    /// A loop that has no chains yet.
    pub fn new(hub: Site, towers: Vec<Site>) -> Loop {
        Loop { hub, towers, chains: Vec::new() }
    }

    pub(crate) fn without_chains(&self) -> Loop {
        Loop::new(self.hub, self.towers.clone())
    }

    /// The directed arcs of the loop itself, from the hub round to the hub.
    pub fn arcs(&self) -> impl Iterator<Item = (Site, Site)> {
        let (hub, towers) = (std::iter::once(self.hub), self.towers.iter().copied());
        hub.clone().chain(towers.clone()).zip(towers.chain(hub)).filter(|(from, to)| from != to)
    }

    /// The arcs of the loop and of its chains.
    pub(crate) fn all_arcs(&self) -> impl Iterator<Item = (Site, Site)> {
        self.arcs().chain(self.chains.iter().flat_map(Chain::arcs))
    }

    /// The towers on the loop and on its chains.
    pub fn served(&self) -> impl Iterator<Item = Site> {
        self.towers.iter().chain(self.chains.iter().flat_map(|chain| &chain.towers)).copied()
    }

    /// The same loop with every site renumbered.
    pub(crate) fn renumbered(&self, number: impl Fn(Site) -> Site) -> Loop {
        let all = |sites: &[Site]| sites.iter().map(|&site| number(site)).collect();
        let chains = self.chains.iter().map(|chain| Chain { anchor: number(chain.anchor), towers: all(&chain.towers) });
        Loop { hub: number(self.hub), towers: all(&self.towers), chains: chains.collect() }
    }
}

/// A network of loops and their chains. [`check`](crate::check) says whether it is valid.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Design {
    /// The loops, each with its chains.
    pub loops: Vec<Loop>,
}

/// Writes the contest's format: `b HUB T1 T2 ...` per loop, followed by `c ANCHOR T1 T2 ...` per chain.
impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |kind: char, first: Site, towers: &[Site]| {
            write!(f, "{kind} {first}")?;
            towers.iter().try_for_each(|tower| write!(f, " {tower}"))?;
            writeln!(f)
        };
        self.loops.iter().try_for_each(|ring| {
            line('b', ring.hub, &ring.towers)?;
            ring.chains.iter().try_for_each(|chain| line('c', chain.anchor, &chain.towers))
        })
    }
}

/// The version of the properties by which a design is read back from a map layer.
pub(crate) const LAYER_VERSION: u32 = 1;

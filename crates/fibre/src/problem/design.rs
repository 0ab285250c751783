//! A design: its loops and their chains, and where each lies.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::cable::{Cable, Leg, shape_of};
use super::site::Site;
use crate::streets::{Duct, Graph};

/// A path of towers that hangs from a site on a loop and does not return.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Chain {
    /// The site that it hangs from.
    pub anchor: Site,
    /// Its towers, from the anchor outwards.
    pub towers: Vec<Site>,
    /// One for each arc, if its design has routes.
    pub(crate) legs: Vec<Leg>,
}

/// A cable that leaves a hub and ends at one, with the chains that hang from it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop {
    /// Where it starts.
    pub hub: Site,
    /// Where it ends, if that is another hub. Only the build objective allows one.
    pub end_hub: Option<Site>,
    /// Its towers in order. Under the 2018 rules there may be none, so that the hub only anchors chains, and a
    /// design from elsewhere may list further hubs here.
    pub towers: Vec<Site>,
    /// The chains anchored on it.
    pub chains: Vec<Chain>,
    /// One for each arc of the loop itself, if its design has routes.
    pub(crate) legs: Vec<Leg>,
}

/// The prover hashes many chains, and none has legs.
impl Hash for Chain {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.anchor, &self.towers).hash(state);
    }
}

impl Chain {
    /// A chain with no route.
    pub fn new(anchor: Site, towers: Vec<Site>) -> Chain {
        Chain { anchor, towers, legs: Vec::new() }
    }

    /// The directed arcs, from the anchor outwards.
    pub fn arcs(&self) -> impl Iterator<Item = (Site, Site)> {
        std::iter::once(self.anchor).chain(self.towers.iter().copied()).zip(self.towers.iter().copied())
    }
}

impl Loop {
    /// A loop with no chains and no route.
    pub fn new(hub: Site, towers: Vec<Site>) -> Loop {
        Loop::with_chains(hub, towers, Vec::new())
    }

    pub(crate) fn with_chains(hub: Site, towers: Vec<Site>, chains: Vec<Chain>) -> Loop {
        Loop { hub, end_hub: None, towers, chains, legs: Vec::new() }
    }

    pub(crate) fn without_chains(&self) -> Loop {
        Loop { end_hub: self.end_hub, ..Loop::new(self.hub, self.towers.clone()) }
    }

    /// The hub at which it ends.
    pub fn last_hub(&self) -> Site {
        self.end_hub.unwrap_or(self.hub)
    }

    /// The directed arcs of the loop itself, from its first hub to its last.
    pub fn arcs(&self) -> impl Iterator<Item = (Site, Site)> {
        let towers = self.towers.iter().copied();
        [self.hub]
            .into_iter()
            .chain(towers.clone())
            .zip(towers.chain([self.last_hub()]))
            .filter(|(from, to)| from != to)
    }

    /// The arcs of the loop and of its chains.
    pub(crate) fn all_arcs(&self) -> impl Iterator<Item = (Site, Site)> {
        self.arcs().chain(self.chains.iter().flat_map(Chain::arcs))
    }

    /// The towers on the loop and on its chains.
    pub fn served(&self) -> impl Iterator<Item = Site> {
        self.towers.iter().chain(self.chains.iter().flat_map(|chain| &chain.towers)).copied()
    }

    /// The same loop with every site renumbered, and with no routes.
    pub(crate) fn renumbered(&self, number: impl Fn(Site) -> Site) -> Loop {
        let all = |sites: &[Site]| sites.iter().map(|&site| number(site)).collect();
        let chains = self.chains.iter().map(|chain| Chain::new(number(chain.anchor), all(&chain.towers)));
        Loop {
            end_hub: self.end_hub.map(&number),
            ..Loop::with_chains(number(self.hub), all(&self.towers), chains.collect())
        }
    }
}

/// A network of loops and their chains. [`check`](crate::check) says whether it is valid.
#[derive(Clone, Default)]
pub struct Design {
    /// The loops, each with its chains.
    pub loops: Vec<Loop>,
    /// The ducts that the legs take, if the cables have routes. It is the problem's own graph, unless lines that were
    /// drawn elsewhere needed its ducts split, or the problem has no streets.
    pub(crate) graph: Option<Arc<Graph>>,
}

impl Design {
    /// A design with no routes.
    pub fn new(loops: Vec<Loop>) -> Design {
        Design { loops, graph: None }
    }

    /// The line of a loop, or of one of its chains, as `[longitude, latitude]`. Both count from 0. Only a design on a
    /// map has lines.
    pub fn line(&self, ring: usize, chain: Option<usize>) -> Option<Vec<[f64; 2]>> {
        let ring = self.loops.get(ring)?;
        let legs = match chain {
            Some(chain) => &ring.chains.get(chain)?.legs,
            None => &ring.legs,
        };
        Some(shape_of(&self.graph.as_ref()?.all, legs))
    }

    /// Each loop that has towers, and then its chains.
    pub(crate) fn cables(&self) -> impl Iterator<Item = Cable<'_>> {
        let all = self.loops.iter().enumerate().flat_map(|(ring, own)| {
            let chains = own.chains.iter().enumerate().map(move |(index, chain)| Cable {
                ring,
                chain: Some(index),
                first: chain.anchor,
                last: None,
                towers: &chain.towers,
                legs: &chain.legs,
            });
            [Cable {
                ring,
                chain: None,
                first: own.hub,
                last: Some(own.last_hub()),
                towers: &own.towers,
                legs: &own.legs,
            }]
            .into_iter()
            .chain(chains)
        });
        all.filter(|cable| !cable.towers.is_empty())
    }

    pub(crate) fn has_open_loops(&self) -> bool {
        self.loops.iter().any(|ring| ring.end_hub.is_some())
    }

    /// What the legs number. Without routes there are none.
    pub(crate) fn ducts(&self) -> &[Duct] {
        self.graph.as_ref().map_or(&[], |graph| &graph.all)
    }

    /// The same cables in the ducts of `graph`, each on the legs that `route` gives it.
    pub(crate) fn routed(&self, graph: Arc<Graph>, mut route: impl FnMut(&Cable<'_>) -> Vec<Leg>) -> Design {
        let mut routed = Design { graph: Some(graph), ..self.without_routes() };
        for cable in self.cables() {
            let ring = &mut routed.loops[cable.ring];
            match cable.chain {
                Some(chain) => ring.chains[chain].legs = route(&cable),
                None => ring.legs = route(&cable),
            }
        }
        routed
    }

    pub(crate) fn without_routes(&self) -> Design {
        Design::new(self.loops.iter().map(|ring| ring.renumbered(|site| site)).collect())
    }
}

/// The same cables on the same legs.
impl PartialEq for Design {
    fn eq(&self, other: &Design) -> bool {
        self.loops == other.loops
    }
}

impl Eq for Design {}

impl fmt::Debug for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Writes the contest's format: `b HUB T1 T2 ...` per loop, followed by `c ANCHOR T1 T2 ...` per chain. The format
/// has no loop that ends at another hub. Such a loop lists that hub last, and is not read back as the same.
impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |kind: char, first: Site, towers: &[Site]| {
            write!(f, "{kind} {first}")?;
            towers.iter().try_for_each(|tower| write!(f, " {tower}"))?;
            writeln!(f)
        };
        self.loops.iter().try_for_each(|ring| {
            line('b', ring.hub, &[&ring.towers, ring.end_hub.as_slice()].concat())?;
            ring.chains.iter().try_for_each(|chain| line('c', chain.anchor, &chain.towers))
        })
    }
}

/// The version of the properties by which a design is read back from a map layer.
pub(crate) const LAYER_VERSION: u32 = 1;

//! A design as linked lists that can be cut, spliced and rolled back without allocating.

use super::penalty::Penalty;
use super::subproblem::{Load, Node, Solution, Subproblem};
use crate::problem::{Chain, Cost, Loop, Site};

/// No node.
pub(crate) const NONE: Node = Node::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Cut out and waiting to be put back; also a hub that may not anchor.
    Absent,
    OnLoop,
    OnChain,
    /// A hub under the 2018 rules, or a tower of a loop that stays.
    AnchorOnly,
}

/// One node's place in the network. It caches all that pricing a neighbour needs, in half a cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct Links {
    pub next: Node,
    pub prev: Node,
    /// The sites of `next` and `prev`, which differ from them where those are markers.
    pub next_site: Node,
    pub prev_site: Node,
    pub length_out: u32,
    pub length_in: u32,
    /// The loop's marker, or the chain's first tower.
    pub group: Node,
    /// At a group's node: how much more load fits.
    pub room: Load,
    /// At an anchor: the first tower of one of its chains.
    pub first_chain: Node,
    /// At a chain's first tower: that of the anchor's next chain.
    pub sibling: Node,
    pub site: Node,
    pub role: Role,
    pub stays_on_loop: bool,
}

/// A run of towers that was cut out and is still linked inside.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub first: Node,
    pub last: Node,
    pub towers: u16,
}

/// Where a piece can go.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    After(Node),
    Before(Node),
    /// As a new chain off this anchor.
    Hanging(Node),
}

/// Nodes are the problem's sites, its open end, and then markers. A marker stands for a hub in one loop, so that
/// every loop is a ring. Each hub keeps an empty ring ready while its limit allows.
#[derive(Clone)]
pub(crate) struct LinkedDesign<'p> {
    pub subproblem: &'p Subproblem,
    /// The length of all arcs, those inside pieces included.
    pub cost: Cost,
    /// The load beyond the limit, over all loops.
    pub excess: Cost,
    pub penalty: Penalty,
    links: Vec<Links>,
    markers: Vec<Vec<Node>>,
    committed: Vec<Links>,
    committed_cost: Cost,
    committed_excess: Cost,
    pub(super) touched: Vec<Node>,
    opened_loop: bool,
}

impl Links {
    fn alone(node: Node, site: Node, role: Role) -> Links {
        Links {
            next: node,
            prev: node,
            next_site: site,
            prev_site: site,
            length_out: 0,
            length_in: 0,
            group: node,
            room: 0,
            first_chain: NONE,
            sibling: NONE,
            site,
            role,
            stays_on_loop: false,
        }
    }
}

impl Piece {
    pub fn single(tower: Node) -> Piece {
        Piece { first: tower, last: tower, towers: 1 }
    }
}

impl<'p> LinkedDesign<'p> {
    /// A network with every tower absent.
    pub fn empty(subproblem: &'p Subproblem) -> LinkedDesign<'p> {
        let absent = |site: Node| Links {
            stays_on_loop: subproblem.stays_on_loop[usize::from(site)],
            ..Links::alone(site, site, if subproblem.anchors(site) { Role::AnchorOnly } else { Role::Absent })
        };
        let links: Vec<Links> = (0..=subproblem.end()).map(absent).collect();
        let mut network = LinkedDesign {
            subproblem,
            cost: 0,
            excess: 0,
            committed_excess: 0,
            penalty: Penalty::FORBIDDEN,
            committed: links.clone(),
            links,
            markers: vec![Vec::new(); subproblem.hubs().len()],
            committed_cost: 0,
            touched: Vec::new(),
            opened_loop: true,
        };
        network.commit();
        network
    }

    /// A network of these loops; towers on none of them are absent.
    pub fn of(subproblem: &'p Subproblem, loops: &[Loop]) -> LinkedDesign<'p> {
        let mut network = LinkedDesign::empty(subproblem);
        for ring in loops {
            if !ring.towers.is_empty() {
                let marker = network.empty_ring(ring.hub.0 as Node).expect("a valid design respects the loop limits");
                network.lay(Place::After(marker), &ring.towers);
            }
            for chain in &ring.chains {
                network.lay(Place::Hanging(chain.anchor.0 as Node), &chain.towers);
            }
            network.commit();
        }
        network
    }

    fn lay(&mut self, mut place: Place, towers: &[Site]) {
        for tower in towers {
            self.splice(Piece::single(tower.0 as Node), place);
            place = Place::After(tower.0 as Node);
        }
    }

    #[inline(always)]
    pub fn at(&self, node: Node) -> &Links {
        &self.links[usize::from(node)]
    }

    #[inline(always)]
    pub fn links(&self) -> &[Links] {
        &self.links
    }

    #[inline(always)]
    fn edit(&mut self, node: Node) -> &mut Links {
        self.touched.push(node);
        &mut self.links[usize::from(node)]
    }

    #[inline(always)]
    pub fn is_tower(&self, node: Node) -> bool {
        usize::from(node) < self.subproblem.towers
    }

    /// The markers of a hub's rings, empty ones included.
    #[inline(always)]
    pub fn markers(&self, hub: Node) -> &[Node] {
        &self.markers[usize::from(hub) - self.subproblem.towers]
    }

    pub fn empty_ring(&self, hub: Node) -> Option<Node> {
        self.markers(hub).iter().copied().find(|&marker| self.at(marker).next == marker)
    }

    /// Keeps the changes since the last commit.
    #[inline(always)]
    pub fn commit(&mut self) {
        for node in self.touched.drain(..) {
            self.committed[usize::from(node)] = self.links[usize::from(node)];
        }
        (self.committed_cost, self.committed_excess) = (self.cost, self.excess);
        if std::mem::take(&mut self.opened_loop) {
            self.add_empty_rings();
        }
    }

    /// Forgets the changes since the last commit.
    #[inline(always)]
    pub fn roll_back(&mut self) {
        for node in self.touched.drain(..) {
            self.links[usize::from(node)] = self.committed[usize::from(node)];
        }
        (self.cost, self.excess) = (self.committed_cost, self.committed_excess);
        self.opened_loop = false;
    }

    #[cold]
    fn add_empty_rings(&mut self) {
        for (index, hub) in self.subproblem.hubs().enumerate() {
            if self.markers[index].len() < self.subproblem.loop_limits[index] && self.empty_ring(hub).is_none() {
                let marker = self.links.len() as Node;
                let ring = Links { room: self.subproblem.max_loop, ..Links::alone(marker, hub, Role::OnLoop) };
                self.links.push(ring);
                self.committed.push(ring);
                self.markers[index].push(marker);
            }
        }
    }

    /// Lays the arc from `from` to `to`. An arc that starts a chain is recorded at its head only, since the anchor's
    /// `next` belongs to its loop.
    #[inline(always)]
    fn join(&mut self, from: Node, to: Node, starts_chain: bool) {
        let (from_site, to_site) = (self.at(from).site, self.at(to).site);
        let length = self.subproblem.distance(from_site, to_site);
        self.cost += length;
        let head = self.edit(to);
        (head.prev, head.prev_site, head.length_in) = (from, from_site, length as u32);
        if !starts_chain {
            let tail = self.edit(from);
            (tail.next, tail.next_site, tail.length_out) = (to, to_site, length as u32);
        }
    }

    /// Gives a piece to a group, and returns its load.
    #[inline(always)]
    fn label(&mut self, piece: Piece, group: Node, role: Role) -> Load {
        let (mut node, mut load) = (piece.first, 0);
        for _ in 0..piece.towers {
            load += self.subproblem.demand(node);
            let links = self.edit(node);
            (links.group, links.role) = (group, role);
            node = links.next;
        }
        load
    }

    #[inline(always)]
    fn add_load(&mut self, group: Node, load: Load) {
        let links = self.edit(group);
        let room = links.room;
        links.room -= load;
        self.excess += Cost::from(room.min(0) - (room - load).min(0));
    }

    /// The cost with the penalty for its excess.
    #[inline(always)]
    pub fn penalised_cost(&self) -> Cost {
        self.cost + self.penalty.of(self.excess)
    }

    /// Makes `head`, already linked to the open end, the first tower of a chain off `anchor`.
    #[inline(always)]
    fn hang(&mut self, anchor: Node, head: Node) {
        self.join(anchor, head, true);
        let (mut node, mut room) = (head, self.subproblem.max_chain);
        while node != self.subproblem.end() {
            room -= self.subproblem.demand(node);
            let links = self.edit(node);
            (links.group, links.role) = (head, Role::OnChain);
            node = links.next;
        }
        let sibling = std::mem::replace(&mut self.edit(anchor).first_chain, head);
        let links = &mut self.links[usize::from(head)];
        (links.sibling, links.room) = (sibling, room);
    }

    /// Takes the chain that starts at `head` off its anchor's list.
    #[inline(always)]
    fn unhang(&mut self, head: Node) {
        let Links { prev: anchor, sibling, length_in, .. } = *self.at(head);
        self.cost -= Cost::from(length_in);
        let mut earlier = self.at(anchor).first_chain;
        if earlier == head {
            self.edit(anchor).first_chain = sibling;
        } else {
            while self.at(earlier).sibling != head {
                earlier = self.at(earlier).sibling;
            }
            self.edit(earlier).sibling = sibling;
        }
    }

    /// Cuts out a run of one loop or chain and closes the gap, and returns its load. Chains that hang from the run stay on it.
    #[inline(always)]
    pub fn cut(&mut self, piece: Piece) -> Load {
        let Links { prev: before, group, length_in, .. } = *self.at(piece.first);
        let Links { next: after, length_out, .. } = *self.at(piece.last);
        self.cost -= Cost::from(length_out);
        let load = self.label(piece, self.subproblem.end(), Role::Absent);
        if group == piece.first {
            self.unhang(piece.first);
            if after != self.subproblem.end() {
                self.hang(before, after);
            }
        } else {
            self.cost -= Cost::from(length_in);
            self.join(before, after, false);
            self.add_load(group, -load);
        }
        load
    }

    /// A tower of a chain, with those that follow it.
    #[inline(always)]
    pub fn tail(&self, first: Node) -> Piece {
        let mut tail = Piece::single(first);
        while let next = self.at(tail.last).next
            && self.is_tower(next)
        {
            (tail.last, tail.towers) = (next, tail.towers + 1);
        }
        tail
    }

    /// Splits a piece after `last`, its tower number `towers`.
    #[inline(always)]
    pub fn split(&mut self, piece: Piece, last: Node, towers: u16) -> (Piece, Piece) {
        let Links { next, length_out, .. } = *self.at(last);
        self.cost -= Cost::from(length_out);
        (
            Piece { first: piece.first, last, towers },
            Piece { first: next, last: piece.last, towers: piece.towers - towers },
        )
    }

    /// Turns a piece round.
    #[inline(always)]
    pub fn reverse(&mut self, piece: Piece) -> Piece {
        let mut node = piece.first;
        let Links { mut next, mut length_out, .. } = *self.at(node);
        for _ in 1..piece.towers {
            let ahead = *self.at(next);
            self.cost -= Cost::from(length_out);
            self.join(next, node, false);
            (node, next, length_out) = (next, ahead.next, ahead.length_out);
        }
        Piece { first: piece.last, last: piece.first, towers: piece.towers }
    }

    /// Puts a piece back. It must fit, and only a loop may take a piece that carries chains.
    #[inline(always)]
    pub fn splice(&mut self, piece: Piece, place: Place) {
        let before = match place {
            Place::Hanging(anchor) => {
                self.join(piece.last, self.subproblem.end(), false);
                return self.hang(anchor, piece.first);
            }
            Place::Before(head) if self.at(head).group == head && self.is_tower(head) => {
                let anchor = self.at(head).prev;
                self.unhang(head);
                self.join(piece.last, head, false);
                return self.hang(anchor, piece.first);
            }
            Place::Before(after) => self.at(after).prev,
            Place::After(before) => before,
        };
        let Links { next: after, length_out, group, role, .. } = *self.at(before);
        self.opened_loop |= after == before;
        self.cost -= Cost::from(length_out);
        self.join(before, piece.first, false);
        self.join(piece.last, after, false);
        let load = self.label(piece, group, role);
        self.add_load(group, load);
    }

    /// Copies the last committed state into `snapshot`.
    pub fn remember(&self, snapshot: &mut Vec<Links>) {
        snapshot.clone_from(&self.committed);
    }

    pub fn solution(&self) -> Solution {
        Solution { loops: loops_of(self.subproblem, &self.links), cost: self.cost }
    }
}

/// Reads the loops out of a network's links or a snapshot of them.
pub(crate) fn loops_of(subproblem: &Subproblem, links: &[Links]) -> Vec<Loop> {
    let at = |node: Node| &links[usize::from(node)];
    let towers_from = |first: Node| -> Vec<Site> {
        let nodes = std::iter::successors(Some(first), |&node| Some(at(node).next));
        nodes.take_while(|&node| usize::from(node) < subproblem.towers).map(|node| Site(node.into())).collect()
    };
    let chains_off = |anchor: Site| {
        let some = |head: Node| (head != NONE).then_some(head);
        let heads = std::iter::successors(some(links[anchor.index()].first_chain), move |&head| some(at(head).sibling));
        heads.map(move |head| Chain::new(anchor, towers_from(head)))
    };
    let mut loops = Vec::new();
    for marker in &links[usize::from(subproblem.end()) + 1..] {
        let towers = towers_from(marker.next);
        if !towers.is_empty() {
            let chains = towers.iter().flat_map(|&tower| chains_off(tower)).collect();
            loops.push(Loop::with_chains(Site(marker.site.into()), towers, chains));
        }
    }
    for hub in subproblem.hubs().map(|hub| Site(hub.into())) {
        loops.extend(chains_off(hub).map(|chain| Loop::with_chains(hub, Vec::new(), vec![chain])));
    }
    loops
}

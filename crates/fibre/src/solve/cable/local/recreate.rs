//! The second half of a move: put each piece back in the cheapest place near it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use super::ruin::Removed;
use crate::anytime::Rng;
use crate::problem::Cost;
use crate::solve::cable::state::{LinkedDesign, Links, Load, NONE, Node, Penalty, Piece, Place, Role, Subproblem};

/// The share of moves that put pieces back in random order. The order of cutting succeeds more often, but is narrow.
const SHUFFLE: f64 = 0.3;
/// Greedy insertion favours chains, which pay for one arc only. This share of moves offsets that with a random toll.
const TOLLED: f64 = 0.53;
/// The highest toll, in units of the problem's scale. Higher bends loops farther out of their way.
const MAX_TOLL: f64 = 2.2;
/// The share of tolls that apply to the first pieces only, so that the rest can hang from the loop that those form.
const TOLL_ENDS_EARLY: f64 = 0.84;
/// A waiting piece is expected to cost its shortest arc over this. Lower gives up sooner, on some good moves too.
const OPTIMISM: Cost = 4;
/// The share of moves whose first piece may not return to where it was. Without that, most moves change nothing.
const DISPLACE: f64 = 0.55;
/// The share of moves that try every near hub for every piece, which is slow and seldom pays.
const VISIT_HUBS: f64 = 0.02;
/// The share of those that open a loop for the first piece at any price, since a loop may pay only for several.
const OPEN_LOOP: f64 = 0.25;

/// The price of a place that is not allowed: above any real one, and safe to add to a few more of itself.
const BARRED: Cost = 1 << 38;

/// A price and a place in one integer, so that keeping the cheapest is one branch-free minimum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer(i64);

impl Offer {
    const NONE: Offer = Offer(BARRED << 18);
    const AFTER: i64 = 0;
    const BEFORE: i64 = 1 << 16;
    const HANGING: i64 = 2 << 16;

    #[inline(always)]
    fn new(price: Cost, kind: i64, node: Node) -> Offer {
        Offer((price << 18) + kind + i64::from(node))
    }

    #[inline(always)]
    fn price(self) -> Cost {
        self.0 >> 18
    }

    #[inline(always)]
    fn place(self) -> Option<Place> {
        let node = self.0 as Node;
        (self.price() < BARRED / 2).then_some(match self.0 & (3 << 16) {
            Offer::AFTER => Place::After(node),
            Offer::BEFORE => Place::Before(node),
            _ => Place::Hanging(node),
        })
    }
}

/// Prices the places for one piece.
struct Pricer<'a> {
    subproblem: &'a Subproblem,
    links: &'a [Links],
    piece: Piece,
    load: Load,
    penalty: Penalty,
    /// By the role of the neighbour: the least room that its loop or chain must have.
    least_room: [Load; 4],
    /// By the role of the neighbour: the surcharge for joining its loop or chain, and for hanging from it.
    join_toll: [Cost; 4],
    hang_toll: [Cost; 4],
    /// A node that the piece may not follow.
    shunned: Node,
}

impl<'a> Pricer<'a> {
    #[inline(always)]
    fn new(network: &'a LinkedDesign, piece: Piece, chain_toll: Cost, shunned: Node) -> Pricer<'a> {
        let (mut node, mut load, mut may_chain) = (piece.first, 0, true);
        for _ in 0..piece.towers {
            let links = network.at(node);
            may_chain &= (links.first_chain == NONE) & !links.stays_on_loop;
            load += network.subproblem.demand(node);
            node = links.next;
        }
        let chain_toll =
            select_unpredictable(may_chain & (load.max(1) <= network.subproblem.max_chain), chain_toll, BARRED);
        let (mut join_toll, mut hang_toll) = ([BARRED; 4], [BARRED; 4]);
        join_toll[Role::OnLoop as usize] = 0;
        join_toll[Role::OnChain as usize] = chain_toll;
        hang_toll[Role::OnLoop as usize] = chain_toll;
        hang_toll[Role::AnchorOnly as usize] = chain_toll;
        let mut least_room = [load; 4];
        least_room[Role::OnLoop as usize] -= network.penalty.tolerance;
        Pricer {
            penalty: network.penalty,
            least_room,
            subproblem: network.subproblem,
            links: network.links(),
            piece,
            load,
            join_toll,
            hang_toll,
            shunned,
        }
    }

    #[inline(always)]
    fn toll_to_join(&self, links: &Links) -> Cost {
        let room = self.links[usize::from(links.group)].room;
        let toll = self.join_toll[links.role as usize] + self.penalty.of((self.load - room.max(0)).max(0).into());
        select_unpredictable(room >= self.least_room[links.role as usize], toll, BARRED)
    }

    /// `length` is the distance from `node` to the piece.
    #[inline(always)]
    fn after(&self, node: Node, length: Cost) -> Offer {
        let links = &self.links[usize::from(node)];
        let onward = self.subproblem.distance(self.piece.last, links.next_site) - Cost::from(links.length_out);
        let price = length + onward + self.toll_to_join(links);
        Offer::new(select_unpredictable(node == self.shunned, BARRED, price), Offer::AFTER, node)
    }

    /// `length` is the distance from the piece to `node`.
    #[inline(always)]
    fn before(&self, node: Node, length: Cost) -> Offer {
        let links = &self.links[usize::from(node)];
        let inward = self.subproblem.distance(links.prev_site, self.piece.first) - Cost::from(links.length_in);
        let price = length + inward + self.toll_to_join(links);
        Offer::new(select_unpredictable(links.prev == self.shunned, BARRED, price), Offer::BEFORE, node)
    }

    #[inline(always)]
    fn hanging(&self, node: Node, length: Cost) -> Offer {
        let toll = self.hang_toll[self.links[usize::from(node)].role as usize];
        Offer::new(select_unpredictable(node == self.shunned, BARRED, length + toll), Offer::HANGING, node)
    }

    #[inline(always)]
    fn length_from(&self, node: Node) -> Cost {
        self.subproblem.distance(self.links[usize::from(node)].site, self.piece.first)
    }

    #[inline(always)]
    fn among_neighbours(&self, gaps: &[Node]) -> Offer {
        let mut best = Offer::NONE;
        for &(node, length) in &self.subproblem.near[usize::from(self.piece.first)].inbound {
            best = best.min(self.after(node, length.into()).min(self.hanging(node, length.into())));
        }
        for &(node, length) in &self.subproblem.outbound[usize::from(self.piece.last)] {
            best = best.min(self.before(node, length.into()));
        }
        for &node in gaps {
            best = best.min(self.after(node, self.length_from(node)));
        }
        best
    }

    /// The best place at either end of one of the hub's loops, or as a new loop.
    #[inline(always)]
    fn at_hub(&self, network: &LinkedDesign, hub: Node) -> Offer {
        let (from_hub, to_hub) =
            (self.subproblem.distance(hub, self.piece.first), self.subproblem.distance(self.piece.last, hub));
        let mut best = self.hanging(hub, from_hub);
        for &marker in network.markers(hub) {
            if self.links[usize::from(marker)].room >= self.least_room[Role::OnLoop as usize] {
                best = best.min(self.after(marker, from_hub).min(self.before(marker, to_hub)));
            }
        }
        best
    }
}

/// Puts every piece back, or gives up and returns false once the cost is unlikely to end below `ceiling`.
#[inline(always)]
pub(crate) fn recreate(network: &mut LinkedDesign, removed: &mut Removed, ceiling: Cost, rng: &mut Rng) -> bool {
    let subproblem = network.subproblem;
    if rng.chance(SHUFFLE) {
        rng.shuffle(&mut removed.pieces);
    }
    let toll = if rng.chance(TOLLED) { rng.below((MAX_TOLL * subproblem.scale) as usize) as Cost } else { 0 };
    let tolled_pieces = if rng.chance(TOLL_ENDS_EARLY) { 1 + rng.below(removed.pieces.len()) } else { usize::MAX };
    let least = |piece: &Piece| Cost::from(subproblem.near[usize::from(piece.first)].inbound[0].1) / OPTIMISM;
    let mut still_to_pay: Cost = removed.pieces.iter().map(least).sum();
    let mut displace = rng.chance(DISPLACE);
    let visit_hubs = rng.chance(VISIT_HUBS);
    for (index, &piece) in removed.pieces.iter().enumerate() {
        let chain_toll = if index < tolled_pieces { toll } else { 0 };
        still_to_pay -= least(&piece);
        let shunned = select_unpredictable(std::mem::take(&mut displace), network.at(piece.first).prev, NONE);
        let piece = if piece.towers > 1 && rng.chance(subproblem.reversals) { network.reverse(piece) } else { piece };
        let pricer = Pricer::new(network, piece, chain_toll, shunned);
        let mut best = pricer.among_neighbours(&removed.gaps);
        let near = &subproblem.near[usize::from(piece.first)];
        if visit_hubs && index == 0 && rng.chance(OPEN_LOOP) {
            let ring = network.empty_ring(near.hubs[rng.below(near.hubs.len())]);
            best = ring.map_or(best, |marker| pricer.after(marker, pricer.length_from(marker)));
        } else if visit_hubs {
            best = near.hubs.iter().fold(best, |best, &hub| best.min(pricer.at_hub(network, hub)));
        } else if near.beside_hub || best.price() >= BARRED / 2 {
            best = best.min(pricer.at_hub(network, near.hubs[0]));
        }
        let Some(place) = best.place() else { return false };
        if network.penalised_cost() + best.price() - chain_toll + still_to_pay > ceiling {
            return false;
        }
        network.splice(piece, place);
    }
    network.penalised_cost() <= ceiling
}

/// Puts every piece back in order, beside its neighbours, or gives up once the cost cannot end below `ceiling`.
#[inline(always)]
pub(crate) fn put_back(network: &mut LinkedDesign, removed: &Removed, ceiling: Cost) -> bool {
    let subproblem = network.subproblem;
    let least = |piece: &Piece| Cost::from(subproblem.near[usize::from(piece.first)].inbound[0].1);
    let mut still_to_pay: Cost = removed.pieces.iter().map(least).sum();
    for piece in &removed.pieces {
        still_to_pay -= least(piece);
        let best = Pricer::new(network, *piece, 0, NONE).among_neighbours(&[]);
        let Some(place) = best.place() else { return false };
        if network.penalised_cost() + best.price() + still_to_pay > ceiling {
            return false;
        }
        network.splice(*piece, place);
    }
    network.penalised_cost() <= ceiling
}

/// The cheapest place for an absent tower beside its neighbours or at its nearest hubs, if it has a neighbour yet.
pub(crate) fn likely_place(network: &LinkedDesign, tower: Node, chain_toll: Cost) -> Option<Place> {
    let subproblem = network.subproblem;
    let pricer = Pricer::new(network, Piece::single(tower), chain_toll, NONE);
    let beside_towers = pricer.among_neighbours(&[]);
    beside_towers.place()?;
    let at_hub = |hub: Node| pricer.at_hub(network, hub);
    subproblem.near[usize::from(tower)].hubs.into_iter().map(at_hub).fold(beside_towers, Offer::min).place()
}

/// Every place that has room for an absent tower, the cheapest first.
pub(crate) fn every_place(
    network: &LinkedDesign,
    tower: Node,
    chain_toll: Cost,
) -> impl Iterator<Item = Place> + use<> {
    let subproblem = network.subproblem;
    let pricer = Pricer::new(network, Piece::single(tower), chain_toll, NONE);
    let mut offers = Vec::new();
    for (node, _) in (0..).zip(network.links()).filter(|(_, links)| links.role != Role::Absent) {
        let (length, is_marker) = (pricer.length_from(node), node > subproblem.end());
        let both = [pricer.after(node, length), if is_marker { Offer::NONE } else { pricer.hanging(node, length) }];
        offers.extend(both.into_iter().filter(|offer| offer.place().is_some()).map(Reverse));
    }
    // The first is nearly always taken, so they are not sorted.
    let mut offers = BinaryHeap::from(offers);
    std::iter::from_fn(move || offers.pop()?.0.place())
}

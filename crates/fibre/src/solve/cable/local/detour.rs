//! A move that leads a loop through other towers.
//!
//! A tower of a chain can always join a loop, since the rest of its chain may hang from it; that costs only the
//! difference between two arcs into it. So a whole new stretch of loop can be priced without changing anything, and
//! most are dropped at that point. Greedy insertion seldom finds such a stretch, as each tower alone is a long detour.

use std::hint::select_unpredictable;

use super::recreate::put_back;
use super::ruin::Removed;
use crate::anytime::Rng;
use crate::problem::Cost;
use crate::solve::cable::state::{LinkedDesign, NONE, Node, Piece, Place, Role};

/// Room for the towers of a stretch, and for its junctions.
const MAX_STRETCH: usize = 8;
/// The most towers that join the loop, and that leave it. More reach farther, and seldom succeed.
const PROMOTED: usize = 5;
const DEMOTED: usize = 7;
/// The noise in the choice of the next tower, in units of the problem's scale. More tries a wider range of stretches.
const WALK_NOISE: f64 = 1.4;
/// How strongly the walk is drawn to the last junction, out of 256. Stronger closes more often, and strays less.
const PULL: Cost = 120;
/// What closing a stretch is expected to cost at least, in units of the scale. Higher gives up sooner.
const CLOSING: f64 = 0.2;
/// The share of moves that also try to skip towers with no new one between.
const SHORTCUT: f64 = 0.8;
/// The share of moves that start at a hub. Only those open and close loops.
const FROM_HUB: f64 = 0.17;
/// How much of the regrets is expected to come true, out of 16. Lower tries more stretches in earnest.
const REGRET: Cost = 12;

/// A site at which a new stretch may rejoin the loop, with the price and the room after leaving out those before it.
#[derive(Clone, Copy, Default)]
struct Junction {
    site: Node,
    price: Cost,
    room: Cost,
}

/// A new stretch of loop: its towers, how many old ones it replaces, and the expected change in cost.
#[derive(Clone, Copy)]
struct Stretch {
    towers: [Node; MAX_STRETCH],
    promoted: usize,
    demoted: usize,
    price: Cost,
}

/// Tries a new stretch near `centre`, and says whether the cost ends within `ceiling`.
#[inline(always)]
pub(crate) fn detour(
    network: &mut LinkedDesign,
    centre: Node,
    ceiling: Cost,
    rng: &mut Rng,
    removed: &mut Removed,
) -> bool {
    let links = network.at(centre);
    let mut from = if links.role == Role::OnLoop { centre } else { network.at(links.group).prev };
    if rng.chance(FROM_HUB) || !network.is_tower(from) {
        let markers = network.markers(network.subproblem.near[usize::from(centre)].hubs[0]);
        if markers.is_empty() {
            return false;
        }
        from = rng.pick(markers);
    }
    let mut junctions = [Junction::default(); MAX_STRETCH];
    let count = survey(network, from, &mut junctions[..=rng.below(DEMOTED + 1)]);
    let relief = network.penalty.of((-junctions[0].room).max(0));
    let budget = ceiling - network.penalised_cost() + relief;
    let stretch = walk(network, network.at(from).site, &junctions[..count], budget, rng);
    stretch.price <= budget && {
        apply(network, from, &stretch, removed);
        put_back(network, removed, ceiling)
    }
}

/// What a tower would pay more if it lost the arc into it.
#[inline(always)]
fn regret(network: &LinkedDesign, tower: Node) -> Cost {
    let (links, inbound) = (network.at(tower), &network.subproblem.near[usize::from(tower)].inbound);
    let other = select_unpredictable(inbound[0].0 == links.prev, inbound[1].1, inbound[0].1);
    Cost::from(other) - Cost::from(links.length_in)
}

/// Fills in the junctions that follow `from`, and returns how many there are.
#[inline(always)]
fn survey(network: &LinkedDesign, from: Node, junctions: &mut [Junction]) -> usize {
    let mut room = Cost::from(network.at(network.at(from).group).room);
    let (mut count, mut node, mut regrets, mut spared) = (0, network.at(from).next, 0, 0);
    loop {
        let links = network.at(node);
        let price = ((REGRET * regrets) >> 4) - Cost::from(links.length_in);
        junctions[count] = Junction { site: links.site, price, room };
        count += 1;
        if count == junctions.len() || !network.is_tower(node) || links.stays_on_loop {
            return count;
        }
        // On a chain a tower feeds only one other, so all but the one of greatest regret must go elsewhere.
        regrets += regret(network, node).min(spared);
        let mut head = links.first_chain;
        spared = 0;
        while head != NONE {
            let regret = regret(network, head);
            (regrets, spared) = (regrets + regret.min(spared), spared.max(regret));
            head = network.at(head).sibling;
        }
        (room, node) = (room + Cost::from(network.subproblem.demand(node)), links.next);
    }
}

/// The price of the cheapest way from `last` back to the loop with `load` more on it, and that junction's index.
#[inline(always)]
fn close(network: &LinkedDesign, last: Node, load: Cost, junctions: &[Junction]) -> (Cost, usize) {
    let mut best = Cost::MAX / 2;
    for (index, junction) in (0..).zip(junctions) {
        let excess = (load - junction.room).max(0);
        let price = junction.price + network.subproblem.distance(last, junction.site) + network.penalty.of(excess);
        let fits = excess <= network.penalty.tolerance.into();
        best = best.min(select_unpredictable(fits, price << 4 | index, Cost::MAX));
    }
    (best >> 4, (best & 15) as usize)
}

/// The best stretch along one random walk through the chains' towers. Its price is above `budget` if none is within.
#[inline(always)]
fn walk(network: &LinkedDesign, start: Node, junctions: &[Junction], budget: Cost, rng: &mut Rng) -> Stretch {
    let (subproblem, mut towers) = (network.subproblem, [NONE; MAX_STRETCH]);
    let mut best = Stretch { towers, promoted: 0, demoted: 0, price: budget + 1 };
    if rng.chance(SHORTCUT)
        && let (price, index) = close(network, start, 0, &junctions[1..])
        && price < best.price
    {
        (best.price, best.demoted) = (price, index + 1);
    }
    let (noise, goal) = ((WALK_NOISE * subproblem.scale) as Cost, junctions[junctions.len() - 1].site);
    let closing =
        (CLOSING * subproblem.scale) as Cost + junctions.iter().map(|junction| junction.price).fold(0, Cost::min);
    let (mut last, mut price, mut load, mut promoted) = (start, 0, 0, 0);
    loop {
        // The prize is what other towers would save by hanging from this one.
        let (mut next, mut prize, mut bytes) = (Cost::MAX, 0, rng.word());
        for &(tower, length) in &subproblem.outbound[usize::from(last)] {
            let links = network.at(tower);
            let is_taken = towers.iter().fold(false, |is_taken, &other| is_taken | (other == tower));
            let is_open = (links.role == Role::OnChain) & !is_taken;
            let change = Cost::from(length) - Cost::from(links.length_in);
            prize -= select_unpredictable(is_open, change.min(0), 0);
            let key = change + (((bytes & 255) as Cost * noise + PULL * subproblem.distance(tower, goal)) >> 8);
            bytes >>= 8;
            next = next.min(select_unpredictable(is_open, key << 16 | Cost::from(tower), Cost::MAX));
        }
        if promoted > 0
            && let (back, demoted) = close(network, last, load, junctions)
            && price - prize + back < best.price
        {
            best = Stretch { towers, promoted, demoted, price: price - prize + back };
        }
        if next == Cost::MAX || promoted == PROMOTED {
            return best;
        }
        let tower = next as Node;
        let change = subproblem.distance(last, tower) - Cost::from(network.at(tower).length_in);
        price += if promoted > 0 { change.max(0) - prize } else { change };
        if price + closing > best.price {
            return best;
        }
        (towers[promoted], last, load) = (tower, tower, load + Cost::from(subproblem.demand(tower)));
        promoted += 1;
    }
}

/// Lays the stretch, and leaves the towers that it replaces and their chains in `removed`.
#[inline(always)]
fn apply(network: &mut LinkedDesign, from: Node, stretch: &Stretch, removed: &mut Removed) {
    let promoted = &stretch.towers[..stretch.promoted];
    let mut last = from;
    for &tower in promoted {
        let tail = network.tail(tower);
        network.cut(tail);
        let rest = (tail.towers > 1).then(|| network.split(tail, tower, 1).1);
        network.splice(Piece::single(tower), Place::After(last));
        if let Some(rest) = rest {
            network.splice(rest, Place::Hanging(tower));
        }
        last = tower;
    }
    removed.pieces.clear();
    // Each tower is followed by the one that needs it most, and the others wait until the end.
    let mut deferred = 0;
    for index in 0..stretch.demoted {
        let tower = network.at(last).next;
        let onward = if index + 1 < stretch.demoted { regret(network, network.at(tower).next) } else { Cost::MIN };
        let at = removed.pieces.len() - deferred;
        removed.pieces.insert(at, Piece::single(tower));
        let mut highest = onward;
        while let head = network.at(tower).first_chain
            && head != NONE
        {
            let (chain, regret) = (network.tail(head), regret(network, head));
            network.cut(chain);
            if regret > highest {
                highest = regret;
                removed.pieces.insert(at + 1, chain);
            } else {
                deferred += 1;
                removed.pieces.push(chain);
            }
        }
        network.cut(Piece::single(tower));
    }
    for &anchor in promoted {
        for &(tower, length) in &network.subproblem.outbound[usize::from(anchor)] {
            let links = network.at(tower);
            if (links.role == Role::OnChain) & (length < links.length_in) {
                let tail = network.tail(tower);
                network.cut(tail);
                network.splice(tail, Place::Hanging(anchor));
            }
        }
    }
}

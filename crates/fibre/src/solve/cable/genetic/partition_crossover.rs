//! Partition crossover (Whitley, Hains and Howe, 2009): takes from one solution every small difference that improves
//! another.
//!
//! Each tower has exactly one arc into it. Giving a tower the donor's arc may force other towers to take theirs: the
//! one that loses its predecessor, those on chains off a tower that leaves its loop, and so on. The forced set is a
//! self-contained change, like an E-set in edge assembly crossover (Nagata and Kobayashi, 2013), and is kept if it
//! saves cable and leaves a valid design.

use crate::problem::{Chain, Cost, Loop, Site};
use crate::solve::cable::state::{NONE, Node, Solution, Subproblem};

/// The most towers in one change. Larger ones are slow to trace and are seldom valid.
const MAX_CHANGE: usize = 120;

/// How a tower is reached.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Feed {
    from: Node,
    kind: Kind,
    /// The hub that the loop returns to after this tower, or `NONE`.
    closes_at: Node,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Loop,
    ChainStart,
    ChainOn,
}

/// A solution as one feed per tower.
#[derive(Clone)]
struct Feeds {
    feeds: Vec<Feed>,
    /// Per tower, the next tower of its loop or chain, or `NONE`.
    next: Vec<Node>,
    /// Per site, the first towers of its chains, as a linked list.
    first_chain: Vec<Node>,
    sibling: Vec<Node>,
}

impl Feeds {
    fn of(subproblem: &Subproblem, solution: &Solution) -> Feeds {
        let mut feeds = vec![Feed { from: NONE, kind: Kind::Loop, closes_at: NONE }; subproblem.towers];
        for ring in &solution.loops {
            for (from, to) in ring.arcs() {
                match feeds.get_mut(to.index()) {
                    Some(feed) => feed.from = from.0 as Node,
                    None => feeds[from.index()].closes_at = to.0 as Node,
                }
            }
            for (depth, (from, to)) in ring.chains.iter().flat_map(|chain| chain.arcs().enumerate()) {
                let kind = if depth == 0 { Kind::ChainStart } else { Kind::ChainOn };
                feeds[to.index()] = Feed { from: from.0 as Node, kind, closes_at: NONE };
            }
        }
        Feeds::link(subproblem, feeds)
    }

    fn link(subproblem: &Subproblem, feeds: Vec<Feed>) -> Feeds {
        let (mut next, mut sibling) = (vec![NONE; subproblem.towers], vec![NONE; subproblem.towers]);
        let mut first_chain = vec![NONE; subproblem.sites()];
        for (tower, feed) in feeds.iter().enumerate() {
            if feed.kind == Kind::ChainStart {
                sibling[tower] = std::mem::replace(&mut first_chain[usize::from(feed.from)], tower as Node);
            } else if let Some(slot) = next.get_mut(usize::from(feed.from)) {
                *slot = tower as Node;
            }
        }
        Feeds { feeds, next, first_chain, sibling }
    }

    /// `other`, with each loop turned the way that shares more arcs with this solution.
    fn align(&self, other: &Solution) -> Solution {
        let has = |from: Site, to: Site| self.feeds.get(to.index()).is_some_and(|feed| feed.from == from.0 as Node);
        let mut aligned = other.clone();
        for ring in &mut aligned.loops {
            if ring.arcs().map(|(from, to)| i32::from(has(to, from)) - i32::from(has(from, to))).sum::<i32>() > 0 {
                ring.towers.reverse();
            }
        }
        aligned
    }

    fn cost_of(&self, subproblem: &Subproblem, tower: Node) -> Cost {
        let feed = self.feeds[usize::from(tower)];
        subproblem.distance(feed.from, tower)
            + if feed.closes_at == NONE { 0 } else { subproblem.distance(tower, feed.closes_at) }
    }

    fn run_from(&self, first: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(first), |&tower| Some(self.next[usize::from(tower)]).filter(|&next| next != NONE))
    }

    fn chains_off(&self, anchor: Node) -> impl Iterator<Item = Node> {
        let some = |head: Node| (head != NONE).then_some(head);
        std::iter::successors(some(self.first_chain[usize::from(anchor)]), move |&head| {
            some(self.sibling[usize::from(head)])
        })
    }

    /// Whether every tower is reached, within the limits, by loops that return to the hub they left.
    fn is_valid(&self, subproblem: &Subproblem) -> bool {
        let mut loops_left = subproblem.loop_limits.clone();
        let mut reached = 0;
        for (tower, feed) in self.feeds.iter().enumerate() {
            let limit = match feed.kind {
                Kind::ChainStart => subproblem.max_chain,
                Kind::Loop if usize::from(feed.from) >= subproblem.towers => subproblem.max_loop,
                _ => continue,
            };
            let (mut room, mut last) = (limit, NONE);
            for tower in self.run_from(tower as Node) {
                (reached, room, last) = (reached + 1, room - subproblem.demand(tower), tower);
                if room < 0 {
                    return false;
                }
            }
            if feed.kind == Kind::Loop {
                let left = &mut loops_left[usize::from(feed.from) - subproblem.towers];
                if *left == 0 || self.feeds[usize::from(last)].closes_at != feed.from {
                    return false;
                }
                *left -= 1;
            }
        }
        reached == subproblem.towers
    }

    fn loops(&self, subproblem: &Subproblem) -> Vec<Loop> {
        let towers_from = |first| self.run_from(first).map(|tower| Site(tower.into())).collect::<Vec<Site>>();
        let chain = |anchor: Site, head| Chain::new(anchor, towers_from(head));
        let at_hubs = (0..).zip(&self.feeds).filter(|(_, feed)| usize::from(feed.from) >= subproblem.towers);
        let loops = at_hubs.map(|(first, feed)| {
            let hub = Site(feed.from.into());
            if feed.kind == Kind::ChainStart {
                return Loop::with_chains(hub, Vec::new(), vec![chain(hub, first)]);
            }
            let towers = towers_from(first);
            let chains = towers
                .iter()
                .flat_map(|&anchor| self.chains_off(anchor.0 as Node).map(move |head| chain(anchor, head)));
            let chains = chains.collect();
            Loop::with_chains(hub, towers, chains)
        });
        loops.collect()
    }

    /// Calls `force` with each tower that must take the donor's feed if `tower` does.
    fn forced_by(&self, donor: &Feeds, tower: Node, mut force: impl FnMut(Node)) {
        let (old, new) = (self.feeds[usize::from(tower)], donor.feeds[usize::from(tower)]);
        let on_loop = |feed: Feed| feed.kind == Kind::Loop;
        if let Some(&feeder) = self.feeds.get(usize::from(new.from)) {
            let follows = new.kind != Kind::ChainStart;
            if on_loop(feeder) == (new.kind == Kind::ChainOn) || (follows && feeder.closes_at != NONE) {
                force(new.from);
            }
            if follows {
                force(self.next[usize::from(new.from)]);
            }
        }
        // A loop may not end in mid-air, so the old feeder needs the successor that the donor gives it.
        if on_loop(old) && usize::from(old.from) < self.feeds.len() && (old.from, old.kind) != (new.from, new.kind) {
            let feeder = donor.feeds[usize::from(old.from)];
            force(if on_loop(feeder) && feeder.closes_at == NONE {
                donor.next[usize::from(old.from)]
            } else {
                old.from
            });
        }
        if on_loop(old) != on_loop(new) || old.closes_at != new.closes_at {
            force(self.next[usize::from(tower)]);
            if on_loop(new) {
                force(donor.next[usize::from(tower)]);
            } else {
                self.chains_off(tower).for_each(&mut force);
            }
        }
    }

    /// If `tower` would sit too deep in a chain after the change, a tower of that chain that must change too.
    fn too_deep(
        &self,
        donor: &Feeds,
        subproblem: &Subproblem,
        tower: Node,
        changed: impl Fn(Node) -> bool,
    ) -> Option<Node> {
        let feed = |node: Node| if changed(node) { donor } else { self }.feeds[usize::from(node)];
        if feed(tower).kind == Kind::Loop {
            return None;
        }
        let (mut node, mut load, mut culprit) = (tower, subproblem.demand(tower), None);
        for after in self.run_from(tower).skip(1).take_while(|&after| !changed(after)) {
            load += subproblem.demand(after);
            if donor.feeds[usize::from(after)] != self.feeds[usize::from(after)] {
                culprit = Some(after);
            }
        }
        // The feeds may form a cycle, and its towers may have no demand.
        for _ in 0..MAX_CHANGE {
            if feed(node).kind != Kind::ChainOn || load > subproblem.max_chain {
                break;
            }
            node = feed(node).from;
            load += subproblem.demand(node);
            if !changed(node) && donor.feeds[usize::from(node)] != self.feeds[usize::from(node)] {
                culprit = culprit.or(Some(node));
            }
        }
        culprit.filter(|_| load > subproblem.max_chain)
    }
}

/// `base`, with every improving change that `donor` offers.
pub(crate) fn partition_crossover(subproblem: &Subproblem, base: &Solution, donor: &Solution) -> Solution {
    let mut own = Feeds::of(subproblem, base);
    let donor =
        if subproblem.symmetric { Feeds::of(subproblem, &own.align(donor)) } else { Feeds::of(subproblem, donor) };
    let mut seed_of = vec![NONE; subproblem.towers];
    let mut refused = rustc_hash::FxHashSet::default();
    let mut change: Vec<Node> = Vec::new();
    let mut cost = base.cost;
    for seed in 0..subproblem.towers as Node {
        let differs = |tower: Node| tower != NONE && own.feeds[usize::from(tower)] != donor.feeds[usize::from(tower)];
        if !differs(seed) || donor.cost_of(subproblem, seed) >= own.cost_of(subproblem, seed) {
            continue;
        }
        change.clear();
        change.push(seed);
        seed_of[usize::from(seed)] = seed;
        let (mut followed, mut measured) = (0, 0);
        while measured < change.len() && change.len() <= MAX_CHANGE {
            let mut forced = None;
            if followed == change.len() {
                forced =
                    own.too_deep(&donor, subproblem, change[measured], |tower| seed_of[usize::from(tower)] == seed);
                measured += usize::from(forced.is_none());
            }
            let unfollowed = change.get(followed).copied();
            let mut force = |tower: Node| {
                if differs(tower) && std::mem::replace(&mut seed_of[usize::from(tower)], seed) != seed {
                    change.push(tower);
                }
            };
            forced.into_iter().for_each(&mut force);
            if let Some(tower) = unfollowed {
                own.forced_by(&donor, tower, force);
                followed += 1;
            }
        }
        let saving: Cost =
            change.iter().map(|&tower| own.cost_of(subproblem, tower) - donor.cost_of(subproblem, tower)).sum();
        if measured < change.len() || saving <= 0 || !refused.insert((saving, change.len())) {
            continue;
        }
        let mut feeds = own.feeds.clone();
        change.iter().for_each(|&tower| feeds[usize::from(tower)] = donor.feeds[usize::from(tower)]);
        let changed = Feeds::link(subproblem, feeds);
        if changed.is_valid(subproblem) {
            (own, cost) = (changed, cost - saving);
            refused.clear();
        }
    }
    if cost < base.cost { Solution { loops: own.loops(subproblem), cost } } else { base.clone() }
}

/// The better of the two ways of crossing two solutions; or `a`, if both make a loop too long.
pub(crate) fn best_crossover(subproblem: &Subproblem, a: &Solution, b: &Solution) -> Solution {
    let children = [partition_crossover(subproblem, a, b), partition_crossover(subproblem, b, a)]
        .into_iter()
        .filter(|solution| subproblem.admits(solution));
    children.min_by_key(|solution| solution.cost).unwrap_or_else(|| a.clone())
}

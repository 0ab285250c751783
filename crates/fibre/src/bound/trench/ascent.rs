//! Dual ascent on directed cuts (Wong 1984), with the smallest border first. A set that needs several tree arcs charges
//! each only a share, and a set without a required tower earns no more than its first node's prize.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::anytime::Interrupted;
use crate::certificate::{Ladder, Network};

/// A set grows until its border is this many times the next smallest. Less gives a better bound, more slowly.
const LEEWAY: f64 = 1.25;
/// The ascent ends once its ladders list this many nodes, which keeps a certificate to tens of megabytes.
const MAX_LISTED: usize = 8_000_000;

pub(crate) struct Ascent {
    pub ladders: Vec<Ladder>,
    pub mills: i64,
    pub steps: usize,
}

/// The mills that sets may still charge.
pub(crate) struct Spare {
    pub arcs: Vec<i64>,
    /// By edge, twice what a ring there may be charged. It is empty without a limit.
    pub rings: Vec<i64>,
    /// By node.
    pub prizes: Vec<i64>,
    /// Under a limit, a set leaves this share of an arc, over the arcs that it needs, to sets that need more.
    pub held: f64,
}

impl Spare {
    pub fn of(network: &Network) -> Spare {
        let edges = || network.edges.iter();
        Spare {
            arcs: edges().flat_map(|edge| [edge.cost; 2]).collect(),
            rings: edges().filter(|_| network.limit.is_some()).map(|edge| edge.cost.saturating_mul(2)).collect(),
            prizes: network.nodes.iter().map(|node| node.prize).collect(),
            held: 0.0,
        }
    }

    /// What a set that needs so many tree arcs can earn before this arc into it is paid for.
    #[inline]
    fn room(&self, network: &Network, arc: u32, needed: i64) -> i64 {
        let Some(&ring) = self.rings.get(arc as usize / 2) else { return self.arcs[arc as usize] };
        let edge = &network.edges[arc as usize / 2];
        if edge.is_exempt {
            return ring.min(self.arcs[arc as usize]);
        }
        let held = (self.held * edge.cost as f64 / needed as f64) as i64;
        ring.min((self.arcs[arc as usize] - held).max(0).saturating_mul(needed))
    }

    #[inline]
    fn charge(&mut self, network: &Network, arc: u32, amount: i64, share: i64) {
        let Some(ring) = self.rings.get_mut(arc as usize / 2) else { return self.arcs[arc as usize] -= amount };
        *ring -= amount;
        self.arcs[arc as usize] -= if network.edges[arc as usize / 2].is_exempt { amount } else { share };
    }
}

/// Why a set stops growing.
enum Halt {
    /// Another has a smaller border.
    Yields,
    /// It is reached from a hub, or its border is closed.
    Ends,
    /// It is reached from this node, whose own set goes first. Whatever reaches that reaches this set too.
    Meets(u32),
    /// Its prize is spent.
    GivesUp,
}

/// Whatever it has reached when it is interrupted is a proof too.
pub(crate) fn ascend(network: &Network, mut spare: Spare, interrupted: Interrupted<'_>) -> Ascent {
    let is_seed = |node: usize| !network.is_hub[node] && (network.nodes[node].towers > 0 || spare.prizes[node] > 0);
    let mut is_active: Vec<bool> = (0..network.node_count()).map(is_seed).collect();
    let seeds = (0..network.node_count() as u32).filter(|&node| is_active[node as usize]);
    let mut ladders: Vec<Ladder> = seeds.map(|seed| Ladder { nodes: vec![seed], sets: Vec::new() }).collect();
    let entries = |node: u32| network.exits(node).iter().map(|&(arc, tail)| (arc ^ 1, tail));
    let towers_at = |node: u32| u64::from(network.nodes[node as usize].towers);
    let mut borders: Vec<Vec<(u32, u32)>> = ladders.iter().map(|ladder| entries(ladder.nodes[0]).collect()).collect();
    let mut queue: BinaryHeap<_> = borders.iter().map(Vec::len).zip(0..).map(Reverse).collect();
    // By optional node, the ladders that go on if it gives up.
    let mut waiting: Vec<Vec<usize>> = vec![Vec::new(); network.node_count()];
    let (mut owner, mut mills, mut steps, mut listed) = (vec![usize::MAX; network.node_count()], 0i64, 0, 0);
    while let Some(Reverse((_, index))) = queue.pop().filter(|_| listed < MAX_LISTED && !interrupted()) {
        let (Ladder { nodes, sets }, mut border): (&mut Ladder, _) =
            (&mut ladders[index], std::mem::take(&mut borders[index]));
        let widest = queue.peek().map_or(usize::MAX, |next| (next.0.0 as f64 * LEEWAY) as usize + 1);
        let (seed, before, mut towers) = (nodes[0] as usize, nodes.len(), 0);
        for &node in nodes.iter() {
            owner[node as usize] = index;
            towers += towers_at(node);
        }
        steps += nodes.len();
        let halt = 'growth: loop {
            let (mut at, mut needed) = (0, network.needed(towers) as i64);
            while let Some(&(arc, tail)) = border.get(at) {
                at += 1;
                if owner[tail as usize] != index && spare.room(network, arc, needed) == 0 {
                    if network.is_hub[tail as usize] {
                        break 'growth Halt::Ends;
                    } else if is_active[tail as usize] {
                        break 'growth Halt::Meets(tail);
                    }
                    owner[tail as usize] = index;
                    nodes.push(tail);
                    border.extend(entries(tail));
                    if towers_at(tail) > 0 {
                        towers += towers_at(tail);
                        needed = network.needed(towers) as i64;
                    }
                }
            }
            steps += border.len();
            border.retain(|&(_, tail)| owner[tail as usize] != index);
            let prize = (towers == 0).then_some(spare.prizes[seed]);
            let Some(amount) = border.iter().map(|&(arc, _)| spare.room(network, arc, needed)).chain(prize).min()
            else {
                break Halt::Ends;
            };
            if border.len() > widest || (sets.len() % 256 == 255 && interrupted()) {
                break Halt::Yields;
            }
            let share = (amount as u64).div_ceil(needed as u64) as i64;
            border.iter().for_each(|&(arc, _)| spare.charge(network, arc, amount, share));
            sets.push((nodes.len() as u32, amount as u64));
            mills = mills.saturating_add(amount);
            if towers == 0 {
                spare.prizes[seed] -= amount;
                if spare.prizes[seed] == 0 {
                    break Halt::GivesUp;
                }
            }
        };
        is_active[seed] = matches!(halt, Halt::Yields);
        match halt {
            Halt::Yields => {
                queue.push(Reverse((border.len(), index)));
                borders[index] = border;
            }
            Halt::Meets(other) if towers_at(other) == 0 => {
                waiting[other as usize].push(index);
                borders[index] = border;
            }
            _ => {
                nodes.truncate(sets.last().map_or(1, |set| set.0 as usize));
                nodes.shrink_to_fit();
            }
        }
        listed = listed + nodes.len() - before;
        if matches!(halt, Halt::GivesUp) {
            for index in std::mem::take(&mut waiting[seed]) {
                is_active[ladders[index].nodes[0] as usize] = true;
                queue.push(Reverse((borders[index].len(), index)));
            }
        }
    }
    ladders.retain(|ladder| !ladder.sets.is_empty());
    Ascent { ladders, mills, steps }
}

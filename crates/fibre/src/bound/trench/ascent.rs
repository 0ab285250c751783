//! Dual ascent on directed cuts (Wong 1984), with the smallest border first.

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

/// Whatever it has reached when it is interrupted is a proof too.
pub(crate) fn ascend(network: &Network, interrupted: Interrupted<'_>) -> Ascent {
    let mut spare: Vec<i64> = network.edges.iter().flat_map(|edge| [edge.cost; 2]).collect();
    let mut is_active: Vec<bool> =
        network.towers.iter().zip(&network.is_hub).map(|(&towers, &is_hub)| towers > 0 && !is_hub).collect();
    let seeds = (0..network.node_count() as u32).filter(|&node| is_active[node as usize]);
    let mut ladders: Vec<Ladder> = seeds.map(|seed| Ladder { nodes: vec![seed], sets: Vec::new() }).collect();
    let entries = |node: u32| network.exits(node).iter().map(|&(arc, tail)| (arc ^ 1, tail));
    let mut borders: Vec<Vec<(u32, u32)>> = ladders.iter().map(|ladder| entries(ladder.nodes[0]).collect()).collect();
    let mut queue: BinaryHeap<_> = borders.iter().map(Vec::len).zip(0..).map(Reverse).collect();
    let (mut owner, mut mills, mut steps, mut listed) = (vec![usize::MAX; network.node_count()], 0i64, 0, 0);
    while let Some(Reverse((_, index))) = queue.pop().filter(|_| listed < MAX_LISTED && !interrupted()) {
        let (Ladder { nodes, sets }, mut border): (&mut Ladder, _) =
            (&mut ladders[index], std::mem::take(&mut borders[index]));
        let widest = queue.peek().map_or(usize::MAX, |next| (next.0.0 as f64 * LEEWAY) as usize + 1);
        nodes.iter().for_each(|&node| owner[node as usize] = index);
        steps += nodes.len();
        let before = nodes.len();
        let goes_on = 'growth: loop {
            let mut at = 0;
            while let Some(&(arc, tail)) = border.get(at) {
                at += 1;
                if spare[arc as usize] == 0 && owner[tail as usize] != index {
                    // Whatever reaches that node reaches this set too.
                    if network.is_hub[tail as usize] || is_active[tail as usize] {
                        break 'growth false;
                    }
                    owner[tail as usize] = index;
                    nodes.push(tail);
                    border.extend(entries(tail));
                }
            }
            steps += border.len();
            border.retain(|&(_, tail)| owner[tail as usize] != index);
            let Some(amount) = border.iter().map(|&(arc, _)| spare[arc as usize]).min() else { break false };
            if border.len() > widest || (sets.len() % 256 == 255 && interrupted()) {
                break true;
            }
            border.iter().for_each(|&(arc, _)| spare[arc as usize] -= amount);
            sets.push((nodes.len() as u32, amount as u64));
            mills = mills.saturating_add(amount);
        };
        listed += nodes.len();
        if goes_on {
            queue.push(Reverse((border.len(), index)));
            borders[index] = border;
        } else {
            is_active[nodes[0] as usize] = false;
            listed -= nodes.len() - sets.last().map_or(1, |set| set.0 as usize);
            nodes.truncate(sets.last().map_or(1, |set| set.0 as usize));
            nodes.shrink_to_fit();
        }
        listed -= before;
    }
    ladders.retain(|ladder| !ladder.sets.is_empty());
    Ascent { ladders, mills, steps }
}

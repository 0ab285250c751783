//! One tour through many sites: greedy matching, then 2-opt between neighbours (Bentley, 1992).

use std::collections::VecDeque;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::cells::split;
use crate::problem::Site;
use crate::solve::cable::space::Space;

/// A path is continued by the nearest of this many others. More leaves fewer long arcs, and takes longer.
const JOINED: usize = 2000;
/// The longest run that 2-opt turns round, with the same trade.
const MAX_REVERSAL: usize = 25_000;
/// Sites are numbered in cells of this many, so that neighbours are close in memory.
const BLOCK: usize = 32;
const NONE: u32 = u32::MAX;

/// The towers in the order of a short tour from the hub and back.
pub(super) fn tour(space: &Space, hub: Site, mut sites: Vec<Site>) -> Vec<Site> {
    sites.push(hub);
    split(space, &mut sites, BLOCK, &mut Vec::new());
    let numbers: FxHashMap<Site, u32> = sites.iter().copied().zip(0..).collect();
    let among = |&site: &Site| space.neighbours(site).filter_map(|other| numbers.get(&other).copied()).collect();
    let near: Vec<Vec<u32>> = sites.iter().map(among).collect();
    let apart = |a: u32, b: u32| space.apart(sites[a as usize], sites[b as usize]) as i64;
    let mut order = join(greedy_paths(&near, apart), apart);
    two_opt(&mut order, &near, apart);
    let start = order.iter().position(|&number| number == numbers[&hub]).unwrap_or(0);
    order.rotate_left(start);
    order[1..].iter().map(|&number| sites[number as usize]).collect()
}

/// The paths that the shortest arcs between neighbours make.
fn greedy_paths(near: &[Vec<u32>], apart: impl Fn(u32, u32) -> i64) -> VecDeque<Vec<u32>> {
    let pairs = (0..).zip(near).flat_map(|(a, near)| near.iter().map(move |&b| (a, b)));
    let pairs = pairs.filter(|&(a, b)| a < b || !near[b as usize].contains(&a));
    let mut arcs: Vec<(u32, u32, u32)> = pairs.map(|(a, b)| (apart(a, b) as u32, a, b)).collect();
    arcs.sort_unstable();
    let (mut links, mut sets) = (vec![[NONE; 2]; near.len()], UnionFind::new(near.len()));
    for (_, a, b) in arcs {
        if links[a as usize][1] == NONE && links[b as usize][1] == NONE && sets.union(a, b) {
            links[a as usize] = [b, links[a as usize][0]];
            links[b as usize] = [a, links[b as usize][0]];
        }
    }
    let (mut paths, mut is_taken) = (VecDeque::new(), vec![false; near.len()]);
    for end in (0..near.len() as u32).filter(|&end| links[end as usize][1] == NONE) {
        let (mut path, mut before, mut site) = (Vec::new(), NONE, end);
        while site != NONE && !std::mem::replace(&mut is_taken[site as usize], true) {
            path.push(site);
            (before, site) = (site, links[site as usize][0] ^ links[site as usize][1] ^ before);
        }
        if !path.is_empty() {
            paths.push_back(path);
        }
    }
    paths
}

/// Goes from the end of each path to the nearest end of another.
fn join(mut paths: VecDeque<Vec<u32>>, apart: impl Fn(u32, u32) -> i64) -> Vec<u32> {
    let mut order = paths.pop_front().unwrap_or_default();
    while let Some(&last) = order.last() {
        let ends = paths.iter().take(JOINED).enumerate().flat_map(|(index, path)| {
            [(apart(last, path[0]), index, false), (apart(last, path[path.len() - 1]), index, true)]
        });
        let Some((_, index, is_turned)) = ends.min() else { break };
        let path = paths.remove(index).unwrap_or_default();
        if is_turned { order.extend(path.into_iter().rev()) } else { order.extend(path) }
    }
    order
}

fn two_opt(order: &mut [u32], near: &[Vec<u32>], apart: impl Fn(u32, u32) -> i64) {
    let count = order.len();
    let mut places = vec![0; count];
    order.iter().enumerate().for_each(|(place, &site)| places[site as usize] = place);
    let mut waiting: VecDeque<u32> = (0..count as u32).collect();
    while let Some(a) = waiting.pop_front() {
        let moves = [1, count - 1].into_iter().flat_map(|step| near[a as usize].iter().map(move |&c| (step, c)));
        let priced = moves.filter_map(|(step, c)| {
            let [b, d] = [a, c].map(|site| order[(places[site as usize] + step) % count]);
            // Turning the run from `b` to `c`, or all the rest, joins `a` to `c` and `b` to `d`.
            let [from, to] = if step == 1 { [b, c] } else { [c, b] }.map(|site| places[site as usize]);
            let length = (to + count - from) % count + 1;
            let run = if 2 * length <= count { (from, length) } else { (to + 1, count - length) };
            let saving = apart(a, b) + apart(c, d) - apart(a, c) - apart(b, d);
            (saving > 0 && run.1 <= MAX_REVERSAL).then_some((saving, run, [a, b, c, d]))
        });
        let Some((_, (from, length), ends)) = priced.max() else { continue };
        let wrapped = |place: usize| if place < count { place } else { place - count };
        for offset in 0..length / 2 {
            let (left, right) = (wrapped(from + offset), wrapped(from + length - 1 - offset));
            order.swap(left, right);
            (places[order[left] as usize], places[order[right] as usize]) = (left, right);
        }
        waiting.extend(ends);
    }
}

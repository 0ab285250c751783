//! A first trench, in about the time of a few shortest-path searches: a Steiner forest, and then rings where needed.
//! The same steps mend a trench that two jobs have spoilt between them.

use std::collections::BinaryHeap;
use std::sync::Arc;

use petgraph::unionfind::UnionFind;

use super::detours::{Detours, REUSE};
use super::dug::Trench;
use super::severance::Severance;
use super::survey::Survey;
use crate::anytime::Interrupted;
use crate::solve::build::network::{Edge, NONE, Network, edge_of};
use crate::solve::build::paths::Paths;

/// A border is worth the bridges that it spans to this power, over its cost. More prefers few large rings to many small.
const SPAN_POWER: f64 = 1.5;
/// The most bridges that are counted for one border. More tells the largest rings apart, and is slower.
const MAX_SPAN: usize = 200;

/// Every tower must have a way to a hub. Where no way round is found, the trench is over the limit.
pub(crate) fn first_trench(network: Arc<Network>, limit: u64, interrupted: Interrupted<'_>) -> Trench {
    let (mut paths, mut severance) = (Paths::new(&network), Severance::under(&network, limit));
    let mut trench = Trench::new(network, []);
    join_pieces(&mut trench, &mut paths);
    severance.survey(&trench);
    if !severance.survey.overloaded.is_empty() {
        span_bridges(&mut trench, &severance.survey, &mut paths);
    }
    protect(&mut trench, &mut severance, &mut paths, interrupted);
    trench
}

/// Joins every tower to a hub, with no regard for any limit.
pub(crate) fn steiner_forest(network: Arc<Network>) -> Trench {
    let (mut paths, mut trench) = (Paths::new(&network), Trench::new(network, []));
    join_pieces(&mut trench, &mut paths);
    trench
}

/// Makes any trench valid, if it can.
pub(crate) fn mend(trench: &mut Trench, limit: u64) {
    let (mut paths, mut severance) = (Paths::new(&trench.network), Severance::under(&trench.network, limit));
    severance.survey(trench);
    if trench.network.nodes.iter().zip(&severance.survey.places).any(|(node, &place)| node.towers > 0 && place == NONE)
    {
        join_pieces(trench, &mut paths);
    }
    protect(trench, &mut severance, &mut paths, &|| false);
}

fn protect(trench: &mut Trench, severance: &mut Severance, paths: &mut Paths, interrupted: Interrupted<'_>) {
    let mut detours = Detours::default();
    // Only idle bridges and entries are ever removed, and each entry only so often, so this ends.
    loop {
        let survey = &mut severance.survey;
        survey.run(trench);
        survey.tidy(trench);
        let has_dug = !survey.overloaded.is_empty() && close_rings(trench, survey, paths);
        if interrupted() || !(has_dug || detours.dig(trench, severance, paths)) {
            break trench.commit();
        }
    }
}

/// A way between two sources of a search, through the edge at which their Voronoi regions meet.
struct Border {
    cost: i64,
    edge: usize,
    sources: [u32; 2],
}

/// All borders on undug edges. Of a hub's entries they take only the shortest.
fn borders(trench: &Trench, paths: &mut Paths, is_source: impl Fn(u32) -> bool) -> Vec<Border> {
    let network = &*trench.network;
    let is_open = |edge: usize| {
        network.edges[edge]
            .hub()
            .is_none_or(|_| network.edges[edge].entry.is_multiple_of(2) && trench.has_room_for(edge))
    };
    let mut bases = vec![NONE; network.nodes.len()];
    paths.start((0..network.nodes.len() as u32).filter(|&node| is_source(node)));
    while let Some((node, cost)) = paths.settle() {
        let arrival = paths.arrival(node);
        bases[node as usize] = if arrival == NONE { node } else { bases[network.tail(arrival) as usize] };
        for exit in network.exits(node).iter().filter(|exit| is_open(exit.edge())) {
            paths.offer(exit.to, cost + network.edges[exit.edge()].cost as f64, exit.arc);
        }
    }
    let border = |(edge, own): (usize, &Edge)| Border {
        cost: own.cost + own.ends.iter().map(|&end| paths.cost(end) as i64).sum::<i64>(),
        edge,
        sources: own.ends.map(|end| bases[end as usize]),
    };
    let is_reached = |own: &Edge| own.ends.iter().all(|&end| paths.is_settled(end));
    let all = network.edges.iter().enumerate().filter(|&(edge, own)| is_open(edge) && is_reached(own)).map(border);
    all.filter(|border| border.sources[0] != border.sources[1] && !trench.is_dug[border.edge]).collect()
}

fn dig_border(trench: &mut Trench, paths: &Paths, border: &Border) {
    let network = trench.network.clone();
    trench.set(border.edge, true);
    for end in network.edges[border.edge].ends {
        for edge in paths.way_back(&network, end).map(edge_of) {
            if trench.is_dug[edge] {
                break;
            }
            trench.set(edge, true);
        }
    }
}

/// Digs the spanning forest of the Voronoi regions of the terminals and the trench (Mehlhorn, 1988), with the hubs as one.
fn join_pieces(trench: &mut Trench, paths: &mut Paths) {
    let network = trench.network.clone();
    let mut borders = borders(trench, paths, |node| trench.is_built(node));
    borders.sort_unstable_by_key(|border| (border.cost, border.edge));
    let mut joined = UnionFind::<u32>::new(network.nodes.len());
    for edge in trench.edges() {
        joined.union(network.edges[edge].ends[0], network.edges[edge].ends[1]);
    }
    for pair in network.hubs.windows(2) {
        joined.union(pair[0], pair[1]);
    }
    for border in borders.iter().filter(|border| joined.union(border.sources[0], border.sources[1])) {
        dig_border(trench, paths, border);
    }
}

/// Greedy tree augmentation: keeps digging the border that spans the most overloaded bridges for its cost.
fn span_bridges(trench: &mut Trench, survey: &Survey, paths: &mut Paths) {
    let borders = borders(trench, paths, |node| survey.places[node as usize] != NONE);
    // Per place: itself if it is a root or below a bridge that is still overloaded, and otherwise an ancestor.
    let mut above: Vec<u32> = (0..).zip(&survey.visits).map(|(place, visit)| visit.parent.min(place)).collect();
    survey.overloaded.iter().for_each(|&place| above[place as usize] = place);
    let mut queue: BinaryHeap<(u64, usize)> = (0..borders.len()).map(|index| (u64::MAX, index)).collect();
    let (mut spanned, roots) = (Vec::new(), roots(survey));
    // Worths only fall, so one that is still the best when it has been brought up to date is the best of all.
    while let Some((_, index)) = queue.pop() {
        let border = &borders[index];
        let mut ends = border.sources.map(|node| top(&mut above, survey.places[node as usize]));
        if roots[ends[0] as usize] != roots[ends[1] as usize] || ends[0] == ends[1] {
            continue;
        }
        spanned.clear();
        while ends[0] != ends[1] && spanned.len() < MAX_SPAN {
            let later = &mut ends[usize::from(ends[1] > ends[0])];
            spanned.push(*later);
            *later = top(&mut above, survey.visits[*later as usize].parent);
        }
        let worth = ((spanned.len() as f64).powf(SPAN_POWER) / (border.cost + 1) as f64).to_bits();
        if queue.peek().is_some_and(|&(next, _)| next > worth) {
            queue.push((worth, index));
        } else {
            dig_border(trench, paths, border);
            spanned.iter().for_each(|&place| above[place as usize] = survey.visits[place as usize].parent);
            queue.push((u64::MAX, index));
        }
    }
}

/// Follows `above` to its end, and halves the way for next time.
fn top(above: &mut [u32], mut place: u32) -> u32 {
    while above[place as usize] != place {
        above[place as usize] = above[above[place as usize] as usize];
        place = above[place as usize];
    }
    place
}

/// Per place of a survey, that of its root.
fn roots(survey: &Survey) -> Vec<u32> {
    let mut roots = Vec::with_capacity(survey.visits.len());
    for (place, visit) in (0..).zip(&survey.visits) {
        roots.push(roots.get(visit.parent as usize).copied().unwrap_or(place));
    }
    roots
}

/// Digs a way round each overloaded bridge that no earlier way has spanned, and says whether it dug anything.
fn close_rings(trench: &mut Trench, survey: &Survey, paths: &mut Paths) -> bool {
    let (network, changes) = (trench.network.clone(), trench.changes.len());
    let mut is_spanned = vec![false; survey.visits.len()];
    let roots = roots(survey);
    for &below in &survey.overloaded {
        if is_spanned[below as usize] {
            continue;
        }
        let (visit, root) = (&survey.visits[below as usize], roots[below as usize]);
        paths.start([visit.node]);
        while let Some((node, cost)) = paths.settle() {
            if !survey.is_within(node, below) && survey.is_within(node, root) {
                paths.way_back(&network, node).for_each(|arc| trench.set(edge_of(arc), true));
                let mut place = below;
                while !survey.is_within(node, place) {
                    is_spanned[place as usize] = true;
                    place = survey.visits[place as usize].parent;
                }
                break;
            }
            if paths.has_entered(&network, node) {
                continue;
            }
            for exit in network
                .exits(node)
                .iter()
                .filter(|exit| exit.edge() != visit.edge as usize && trench.has_room_for(exit.edge()))
            {
                let share = if trench.is_dug[exit.edge()] { REUSE } else { 1.0 };
                paths.offer(exit.to, cost + share * network.edges[exit.edge()].cost as f64, exit.arc);
            }
        }
    }
    trench.changes.len() > changes
}

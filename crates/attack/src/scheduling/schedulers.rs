//! Each scheduler twice: its cost in one pass for the search, and its queues played out for the judge.

use super::setup::{MAX_QUEUES, Scheduler, Scheduling};

/// The cost of a scheduler on these ranks. `window` has the ranks before them, the oldest first.
pub(super) fn quick_cost(setup: &Scheduling, scheduler: Scheduler, ranks: &[f64], window: &[f64]) -> f64 {
    let top = setup.max_rank as f64;
    // By queue: how many packets it holds, and the sum of their weights.
    let (mut held, mut weights) = ([0; MAX_QUEUES], [0.0; MAX_QUEUES]);
    let (mut cost, mut bounds) = (0.0, [0.0; MAX_QUEUES]);
    let bounds = &mut bounds[..setup.queues];
    for (packet, &rank) in ranks.iter().enumerate() {
        let lower = |ranks: &[f64]| ranks.iter().filter(|&&other| other < rank).count();
        let (queue, before, is_kept) = match scheduler {
            Scheduler::Pifo => {
                let before = lower(ranks) + ranks[..packet].iter().filter(|&&other| other == rank).count();
                (0, before, before < setup.places())
            }
            Scheduler::Aifo => {
                let lower = lower(&window[packet.min(window.len())..])
                    + lower(&ranks[packet.saturating_sub(window.len())..packet]);
                (0, held[0], setup.admits(lower, held[0]))
            }
            Scheduler::SpPifo => {
                let fall = bounds[0] - rank;
                if fall > 0.0 {
                    bounds.iter_mut().for_each(|bound| *bound -= fall);
                }
                let queue = bounds.iter().filter(|&&bound| bound <= rank).count() - 1;
                bounds[queue] = rank;
                (queue, held[queue], held[queue] < setup.places_of(queue))
            }
        };
        if is_kept {
            (held[queue], weights[queue]) = (held[queue] + 1, weights[queue] + top - rank);
        }
        cost += (top - rank) * if is_kept { before as f64 } else { setup.packets as f64 * top };
    }
    let mut ahead = 0;
    for queue in 0..setup.queues {
        cost += weights[queue] * ahead as f64;
        ahead += held[queue];
    }
    cost
}

/// The packets that leave, in order, each by its place among the arrivals.
pub(super) fn departures(setup: &Scheduling, scheduler: Scheduler, ranks: &[usize], window: &[usize]) -> Vec<usize> {
    let mut queues = vec![Vec::new(); setup.queues];
    let (mut bounds, mut window) = (vec![0; setup.queues], window.to_vec());
    for (packet, &rank) in ranks.iter().enumerate() {
        match scheduler {
            Scheduler::Pifo => {
                queues[0].push(packet);
                queues[0].sort_by_key(|&packet| ranks[packet]);
                queues[0].truncate(setup.places());
            }
            Scheduler::Aifo => {
                if setup.admits(window.iter().filter(|&&other| other < rank).count(), queues[0].len()) {
                    queues[0].push(packet);
                }
                window.push(rank);
                window.remove(0);
            }
            Scheduler::SpPifo => {
                let fall = usize::saturating_sub(bounds[0], rank);
                bounds = bounds.iter().map(|bound| bound - fall).collect();
                let queue = bounds.iter().rposition(|&bound| bound <= rank).unwrap_or(0);
                bounds[queue] = rank;
                queues[queue].push(packet);
                queues[queue].truncate(setup.places_of(queue));
            }
        }
    }
    queues.concat()
}

/// A packet costs its urgency times the packets that leave before it, or times `packets × max_rank` if it is dropped.
pub(super) fn cost(setup: &Scheduling, ranks: &[usize], departures: &[usize]) -> f64 {
    let wait = |packet| departures.iter().position(|&other| other == packet).unwrap_or(setup.packets * setup.max_rank);
    ranks.iter().enumerate().map(|(packet, rank)| ((setup.max_rank - rank) * wait(packet)) as f64).sum()
}

/// How often a packet leaves before a more urgent one.
pub(super) fn inversions(ranks: &[usize], departures: &[usize]) -> usize {
    let overtaken =
        |(at, &packet): (usize, &usize)| departures[at..].iter().filter(|&&later| ranks[later] < ranks[packet]).count();
    departures.iter().enumerate().map(overtaken).sum()
}

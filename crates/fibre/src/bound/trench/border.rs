//! The row round a set of nodes, in time that depends on the set and not on the network.

use super::layers::{Layers, Row};
use crate::certificate::Cut;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unknown,
    /// In the set, or in a pocket that it encloses. Leaving out the arcs from a pocket makes a row stronger.
    Inside,
    Supplied,
    Pending,
}

pub(crate) struct Borders {
    states: Vec<State>,
    pub steps: usize,
}

impl Borders {
    pub fn new(layers: &Layers) -> Borders {
        Borders { states: vec![State::Unknown; layers.network.node_count()], steps: 0 }
    }

    /// The row round the nodes that are `inside`, by layer and node. The first has a tower or a prize.
    pub fn row_round(&mut self, layers: &Layers, inside: &[u32]) -> Row {
        let (network, count) = (&*layers.network, layers.network.node_count() as u32);
        let mut row = Row { cut: Cut::default(), needed: 0, size: 0 };
        for layer in 0..=layers.groups {
            let base = layer as u32 * count;
            let mut seen: Vec<u32> =
                inside.iter().map(|node| node.wrapping_sub(base)).filter(|&node| node < count).collect();
            seen.iter().for_each(|&node| self.states[node as usize] = State::Inside);
            let mut border = Vec::new();
            for index in 0..seen.len() {
                for &(arc, other) in network.exits(seen[index]) {
                    if self.states[other as usize] == State::Unknown {
                        self.settle(layers, &layers.hops[base as usize..], other, &mut seen);
                    }
                    if self.states[other as usize] == State::Supplied {
                        border.push(arc ^ 1);
                    }
                }
            }
            border.sort_unstable();
            let within = seen.iter().filter(|&&node| self.states[node as usize] == State::Inside);
            row.size += within.clone().count();
            if layer == 0 {
                let towers = within.map(|&node| u64::from(network.nodes[node as usize].towers)).sum();
                row.needed = network.needed(towers);
                row.cut.optional = (towers == 0).then_some(inside[0]);
                row.cut.arcs = border;
            } else {
                row.cut.rings.push(border.iter().map(|arc| arc / 2).collect());
            }
            self.steps += 4 * seen.len();
            seen.iter().for_each(|&node| self.states[node as usize] = State::Unknown);
        }
        row
    }

    /// Finds out whether `start` is supplied, by a search that heads for the nearest source.
    fn settle(&mut self, layers: &Layers, hops: &[u32], start: u32, seen: &mut Vec<u32>) {
        let (first, mut stack, mut state) = (seen.len(), vec![start], State::Inside);
        self.states[start as usize] = State::Pending;
        seen.push(start);
        'search: while let Some(node) = stack.pop() {
            let top = stack.len();
            if hops[node as usize] == 0 {
                state = State::Supplied;
                break;
            }
            for &(_, head) in layers.network.exits(node) {
                match self.states[head as usize] {
                    State::Supplied => {
                        state = State::Supplied;
                        break 'search;
                    }
                    State::Unknown => {
                        self.states[head as usize] = State::Pending;
                        seen.push(head);
                        stack.push(head);
                    }
                    State::Inside | State::Pending => {}
                }
            }
            stack[top..].sort_unstable_by_key(|&head| std::cmp::Reverse(hops[head as usize]));
        }
        seen[first..].iter().for_each(|&node| self.states[node as usize] = state);
    }
}

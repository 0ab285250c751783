//! Dijkstra's method, on tables, since it runs once for each node of a network.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How far each node is from `start`. `steps` gives a node's neighbours, each with a length that is not negative.
pub(crate) fn distances<S: Iterator<Item = (usize, f64)>>(
    nodes: usize,
    start: usize,
    steps: impl Fn(usize) -> S,
) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; nodes];
    distances[start] = 0.0;
    // Numbers that are not negative are in the order of their bits.
    let mut waiting = BinaryHeap::from([Reverse((0f64.to_bits(), start))]);
    while let Some(Reverse((bits, node))) = waiting.pop() {
        let distance = f64::from_bits(bits);
        if distance > distances[node] {
            continue;
        }
        for (next, length) in steps(node) {
            if distance + length < distances[next] {
                distances[next] = distance + length;
                waiting.push(Reverse((distances[next].to_bits(), next)));
            }
        }
    }
    distances
}

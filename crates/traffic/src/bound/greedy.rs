//! A quick routing of large demands that keeps room on every link.

/// Room beyond this many times the demand does not make a path better.
const AMPLE_ROOM: f64 = 2.0;
/// Each demand is routed in this many parts. More balances the links better, and takes longer.
const PARTS: usize = 3;

/// Routes what it can of a demand, each part on the path with most room, and returns what is left over.
pub(crate) fn route(paths: &[Vec<usize>], demand: f64, slack: &mut [f64]) -> f64 {
    let mut left = demand;
    for _ in 0..PARTS + paths.len() {
        let (mut widest, mut best) = (None, 0.0);
        for path in paths {
            let room =
                path.iter().fold(f64::INFINITY, |room, &link| if slack[link] < room { slack[link] } else { room });
            // A long path must have much more room to be worth the links that it takes.
            let merit = room.min(demand * AMPLE_ROOM) / path.len() as f64;
            if merit > best {
                (widest, best) = (Some((path, room)), merit);
            }
        }
        let Some((path, room)) = widest.filter(|_| left > 0.0) else { break };
        let part = left.min(room).min(demand / PARTS as f64);
        path.iter().for_each(|&link| slack[link] -= part);
        left -= part;
    }
    left
}

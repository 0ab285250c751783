//! Every point's nearest others, by a k-d tree (Friedman, Bentley and Finkel 1977).
//!
//! It halves by count and passes over ties, so that thousands of points in one place cost no more than any others.

use std::ops::Range;

/// The most points in a leaf: more are scanned in vain, and fewer make the tree deeper.
const LEAF: usize = 16;

/// How the differences along the axes add up.
#[derive(Clone, Copy)]
pub(super) enum Norm {
    Squares,
    Sum,
    Largest,
}

impl Norm {
    #[inline]
    fn of(self, [x, y, z]: [f64; 3]) -> f64 {
        match self {
            Norm::Squares => x * x + y * y + z * z,
            Norm::Sum => x.abs() + y.abs() + z.abs(),
            Norm::Largest => x.abs().max(y.abs()).max(z.abs()),
        }
    }
}

struct KdTree {
    norm: Norm,
    /// Each with its number. A node is a range of these, and its children are the halves.
    points: Vec<([f64; 3], u32)>,
    /// At the middle of each inner node: the axis and the value that part its halves.
    cuts: Vec<(usize, f64)>,
}

/// For each point the `count` nearest others, or all if there are fewer, nearest first.
pub(super) fn nearest(points: impl Iterator<Item = [f64; 3]>, norm: Norm, count: usize) -> Vec<Vec<u32>> {
    let points: Vec<_> = points.zip(0..).collect();
    let (all, count) = (0..points.len(), count.min(points.len().saturating_sub(1)));
    let mut lists = vec![Vec::new(); points.len()];
    if count == 0 {
        return lists;
    }
    let mut tree = KdTree { norm, cuts: vec![(0, 0.0); points.len()], points };
    tree.split(all.clone());
    let mut found = Vec::new();
    for place in all.clone() {
        found.clear();
        found.resize(count, (f64::INFINITY, 0));
        tree.search(all.clone(), place, [0.0; 3], &mut found);
        lists[tree.points[place].1 as usize] = found.iter().map(|&(_, number)| number).collect();
    }
    lists
}

impl KdTree {
    fn split(&mut self, node: Range<usize>) {
        if node.len() <= LEAF {
            return;
        }
        let points = &mut self.points[node.clone()];
        let spread = [0, 1, 2].map(|axis| {
            let values = || points.iter().map(|(point, _)| point[axis]);
            values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
        });
        let axis = (1..3).fold(0, |widest, axis| if spread[axis] > spread[widest] { axis } else { widest });
        let (half, middle) = (node.len() / 2, node.start + node.len() / 2);
        points.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
        self.cuts[middle] = (axis, points[half].0[axis]);
        self.split(node.start..middle);
        self.split(middle..node.end);
    }

    /// Improves the ascending list `found` for the point at `place`, which lies `gaps` outside the node's box.
    fn search(&self, node: Range<usize>, place: usize, mut gaps: [f64; 3], found: &mut [(f64, u32)]) {
        let (from, last) = (self.points[place].0, found.len() - 1);
        if node.len() <= LEAF {
            for (other, &(to, number)) in node.clone().zip(&self.points[node]) {
                let apart = self.norm.of([from[0] - to[0], from[1] - to[1], from[2] - to[2]]);
                if apart < found[last].0 && other != place {
                    let mut rank = last;
                    while rank > 0 && found[rank - 1].0 > apart {
                        found[rank] = found[rank - 1];
                        rank -= 1;
                    }
                    found[rank] = (apart, number);
                }
            }
            return;
        }
        let middle = node.start + node.len() / 2;
        let (axis, cut) = self.cuts[middle];
        let (low, high) = (node.start..middle, middle..node.end);
        let is_low = from[axis] < cut || (from[axis] == cut && place < middle);
        let (near, far) = if is_low { (low, high) } else { (high, low) };
        self.search(near, place, gaps, found);
        gaps[axis] = from[axis] - cut;
        if self.norm.of(gaps) < found[last].0 {
            self.search(far, place, gaps, found);
        }
    }
}

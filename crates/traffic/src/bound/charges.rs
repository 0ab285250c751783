//! What more small demands can add to a gap.
//!
//! Take any routing that pinning may use, and any link prices for optimal routing. One more small demand then adds at
//! most its *charge* to the gap: what optimal routing can gain at those prices, less the demand itself, plus the flow
//! that must be thinned away on its path. That last part is convex in a link's pinned load, so a chord bounds it for
//! several demands at once.

use crate::model::Problem;
use crate::search::add;

/// Every member's paths.
pub(crate) struct AllPaths<'p> {
    pub of: Vec<&'p [Vec<usize>]>,
    /// For each link and then member, 1 if its first path takes the link. Summing rows is quicker than walking paths.
    incidence: Vec<f64>,
}

impl<'p> AllPaths<'p> {
    pub fn new(problem: &'p Problem) -> AllPaths<'p> {
        let of: Vec<_> = problem.pairs().iter().map(|&pair| problem.paths(pair)).collect();
        let width = of.len().next_multiple_of(4);
        let mut incidence = vec![0.0; problem.topology.links.len() * width];
        for (member, paths) in of.iter().enumerate() {
            paths[0].iter().for_each(|&link| incidence[link * width + member] += 1.0);
        }
        AllPaths { of, incidence }
    }
}

/// A bound on optimal routing from link prices. It holds for any demands.
#[derive(Clone)]
pub(crate) struct Ceiling {
    /// The worth of all capacity.
    pub base: f64,
    /// What a unit of each member's demand can earn.
    pub gains: Vec<f64>,
}

impl Ceiling {
    /// At no price, all that is offered may be carried.
    pub fn free(members: usize) -> Ceiling {
        Ceiling { base: 0.0, gains: vec![1.0; members] }
    }

    pub fn clear(&mut self) {
        self.base = 0.0;
        self.gains.fill(1.0);
    }

    pub fn copy(&mut self, other: &Ceiling) {
        self.base = other.base;
        self.gains.copy_from_slice(&other.gains);
    }

    pub fn reprice(&mut self, problem: &Problem, paths: &AllPaths<'_>, prices: &[f64]) {
        self.base = problem.topology.links.iter().zip(prices).map(|(link, price)| link.capacity * price).sum();
        if prices.iter().all(|&price| price == 0.0) {
            return self.clear();
        }
        for (gain, paths) in self.gains.iter_mut().zip(&paths.of) {
            let mut cheapest = 1.0;
            for path in paths.iter() {
                cheapest = total(prices, path).min(cheapest);
                if cheapest == 0.0 {
                    break;
                }
            }
            *gain = 1.0 - cheapest;
        }
    }

    pub fn over(&self, demands: &[(usize, f64)]) -> f64 {
        self.base + demands.iter().map(|&(member, demand)| demand * self.gains[member]).sum::<f64>()
    }
}

/// A routing that pinning may use.
#[derive(Clone)]
pub(crate) struct Floor {
    pub carried: f64,
    /// The room left on each link.
    pub slack: Vec<f64>,
}

impl Floor {
    pub fn copy(&mut self, other: &Floor) {
        self.carried = other.carried;
        self.slack.copy_from_slice(&other.slack);
    }

    /// Pins a demand, and thins other flow away wherever it does not fit.
    pub fn pin(&mut self, path: &[usize], demand: f64) {
        self.carried += demand;
        for &link in path {
            self.carried -= (demand - self.slack[link]).max(0.0);
            self.slack[link] = (self.slack[link] - demand).max(0.0);
        }
    }
}

#[inline(always)]
fn total(by_link: &[f64], path: &[usize]) -> f64 {
    path.iter().map(|&link| by_link[link]).sum()
}

/// The members that could add to the gap, with their charges.
#[derive(Clone, Default)]
pub(crate) struct Charges {
    pub list: Vec<(f64, usize)>,
    /// The links that may be overfilled, and for each member what a unit of it thins away on those.
    tight: Vec<usize>,
    thinning: Vec<f64>,
    top: Vec<f64>,
}

impl Charges {
    /// Charges each candidate for a demand of `small`, and returns the most that `room` of them can add.
    pub fn assess(
        &mut self,
        paths: &AllPaths<'_>,
        candidates: &[usize],
        (ceiling, floor): (&Ceiling, &Floor),
        small: f64,
        room: usize,
    ) -> f64 {
        self.list.clear();
        if room == 0 {
            return 0.0;
        }
        self.sum_thinning(paths, floor, small * room as f64);
        let charge = |member: usize| (small * (ceiling.gains[member] - 1.0 + self.thinning[member])).max(0.0);
        self.list.extend(candidates.iter().map(|&member| (charge(member), member)));
        self.top.clear();
        self.top.resize(room, 0.0);
        for &(mut charge, _) in &self.list {
            for top in &mut self.top {
                (*top, charge) = (if charge > *top { charge } else { *top }, if charge < *top { charge } else { *top });
            }
        }
        self.top.iter().sum()
    }

    fn sum_thinning(&mut self, paths: &AllPaths<'_>, floor: &Floor, most_load: f64) {
        let (width, mut count) = (paths.of.len().next_multiple_of(4), 0);
        self.tight.resize(floor.slack.len(), 0);
        for (link, &slack) in floor.slack.iter().enumerate() {
            self.tight[count] = link;
            count += usize::from(slack < most_load);
        }
        self.thinning.clear();
        self.thinning.resize(width, 0.0);
        add_chords(&mut self.thinning, &paths.incidence, &self.tight[..count], &floor.slack, 1.0 / most_load);
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+fma"))]
fn add_chords(thinning: &mut [f64], incidence: &[f64], links: &[usize], slack: &[f64], per_load: f64) {
    let width = thinning.len();
    for &link in links {
        // The slope of the chord of max(0, load - slack), from no load to the most that can come.
        add(thinning, (1.0 - slack[link] * per_load).min(1.0), &incidence[link * width..][..width]);
    }
}

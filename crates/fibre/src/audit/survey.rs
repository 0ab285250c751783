//! Every dig that a network of lines can suffer, by the geometry of the judge of designs.

use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree};

use super::network::Network;
use crate::check::{Breakable, Chord, chords, sweep};
use crate::gis::Point;
use crate::problem::Problem;

/// The digs along a stretch of one duct, which all break the same ducts.
pub(super) struct Strike {
    /// Ascending.
    pub broken: Box<[u32]>,
    pub metres: f64,
    pub centre: Point,
}

pub(super) struct Survey<'p> {
    pub problem: &'p Problem,
    pub network: Network,
    breakable: Breakable,
    /// The chords of the ducts that are laid.
    centres: RTree<GeomWithData<Line<Point>, Chord>>,
    /// Per duct, the digs that are centred on it.
    pub strikes: Vec<Vec<Strike>>,
}

impl<'p> Survey<'p> {
    pub fn new(problem: &'p Problem, network: Network) -> Survey<'p> {
        let (graph, is_laid) = (&network.graph, &network.is_laid);
        let all = 0..graph.all.len();
        let centres =
            RTree::bulk_load(chords(graph, all.clone().filter(|&duct| is_laid[duct])).map(Chord::indexed).collect());
        let breakable = Breakable::new(problem, graph, all.clone());
        let mut survey = Survey { problem, network, breakable, centres, strikes: Vec::new() };
        let strikes =
            |duct| if survey.network.is_laid[duct] { survey.strikes_on(duct as u32, &[]) } else { Vec::new() };
        survey.strikes = all.map(strikes).collect();
        survey
    }

    /// The digs on a duct, if the `added` ducts were laid too.
    pub fn strikes_on(&self, duct: u32, added: &[u32]) -> Vec<Strike> {
        let mut strikes: Vec<Strike> = Vec::new();
        for chord in chords(&self.network.graph, [duct as usize].into_iter()) {
            let mut near = self.breakable.near(chord.ends, self.problem.digs.separation);
            near.retain(|(other, _)| self.network.is_laid[*other as usize] || added.contains(other));
            sweep(&near, [0.0, 1.0], |[from, to], broken| {
                let metres = chord.metres() * (to - from);
                match strikes.last_mut() {
                    Some(last) if *last.broken == *broken => last.metres += metres,
                    _ if broken.is_empty() => {}
                    _ => strikes.push(Strike { broken: broken.into(), metres, centre: chord.at(from.midpoint(to)) }),
                }
            });
        }
        strikes
    }

    /// The `added` ducts, and those on which a dig may break one of them, ascending.
    pub fn within_reach(&self, added: &[u32]) -> Vec<u32> {
        let (mut ducts, radius) = (added.to_vec(), self.problem.digs.separation);
        for chord in chords(&self.network.graph, added.iter().map(|&duct| duct as usize)) {
            let bounds = AABB::from_corners(chord.ends[0], chord.ends[1]);
            let bounds =
                AABB::from_corners(bounds.lower().map(|low| low - radius), bounds.upper().map(|high| high + radius));
            ducts.extend(self.centres.locate_in_envelope_intersecting(bounds).map(|centre| centre.data.duct));
        }
        ducts.sort_unstable();
        ducts.dedup();
        ducts
    }

    pub fn lay(&mut self, added: &[u32]) {
        for duct in self.within_reach(added) {
            self.strikes[duct as usize] = self.strikes_on(duct, added);
        }
        for &duct in added {
            self.network.is_laid[duct as usize] = true;
        }
        for chord in chords(&self.network.graph, added.iter().map(|&duct| duct as usize)) {
            self.centres.insert(chord.indexed());
        }
    }
}

//! What each dig and the failure of each hub lose.

use std::cmp::Reverse;
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::cut_tree::{CutTree, LostRun};
use super::network::Network;
use super::survey::Survey;
use crate::check::Digs;
use crate::gis::Point;
use crate::problem::Site;
use crate::streets::Class;

/// Towers, as ascending ranges of [`CutTree::towers`] that do not touch.
pub(super) type TowerRanges = Vec<Range<usize>>;

/// A strike that loses towers.
pub(super) struct Loss {
    pub duct: u32,
    strike: usize,
    pub metres: f64,
    pub towers: u32,
    runs: Range<usize>,
}

/// All digs that lose the same towers.
pub(super) struct Place {
    pub towers: TowerRanges,
    pub metres: f64,
    /// In the longest stretch of them.
    pub centre: Point,
    longest: f64,
    /// Those on which they are centred, ascending.
    pub ducts: Vec<u32>,
}

pub(super) struct Losses {
    pub tree: CutTree,
    /// By duct.
    pub all: Vec<Loss>,
    runs: Vec<LostRun>,
}

pub(super) fn tower_count(ranges: &TowerRanges) -> usize {
    ranges.iter().map(ExactSizeIterator::len).sum()
}

impl Losses {
    pub fn new(survey: &Survey<'_>) -> Losses {
        let (tree, mut all, mut runs) = (CutTree::new(survey.problem, &survey.network), Vec::new(), Vec::new());
        for (duct, strikes) in (0..).zip(&survey.strikes) {
            for (number, strike) in strikes.iter().enumerate() {
                let (first, towers) = (runs.len(), tree.cut(&strike.broken, &mut runs));
                if towers > 0 {
                    all.push(Loss { duct, strike: number, metres: strike.metres, towers, runs: first..runs.len() });
                }
            }
        }
        Losses { tree, all, runs }
    }

    pub fn runs(&self, loss: &Loss) -> &[LostRun] {
        &self.runs[loss.runs.clone()]
    }

    pub fn worst_dig(&self) -> usize {
        self.all.iter().map(|loss| loss.towers as usize).max().unwrap_or(0)
    }

    /// The sum over all towers of the metres on which a dig loses each.
    pub fn tower_metres(&self) -> f64 {
        self.all.iter().map(|loss| loss.metres * f64::from(loss.towers)).sum()
    }

    fn ranges(&self, runs: &[LostRun]) -> TowerRanges {
        let mut ranges: TowerRanges = runs.iter().map(|run| self.tree.towers_in(&run.ranks)).collect();
        ranges.retain(|range| !range.is_empty());
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let touches = next.start == last.end;
            if touches {
                last.end = next.end;
            }
            touches
        });
        ranges
    }

    pub fn towers(&self, ranges: &TowerRanges) -> impl Iterator<Item = Site> {
        ranges.iter().flat_map(|range| &self.tree.towers[range.clone()]).copied()
    }

    /// Per site, the metres on which a dig loses it.
    pub fn exposed_metres(&self, sites: usize) -> Vec<f64> {
        let weighed = self
            .all
            .iter()
            .flat_map(|loss| self.runs(loss).iter().map(|run| (self.tree.towers_in(&run.ranks), loss.metres)));
        Digs::sum_by_site(sites, &self.tree.towers, weighed)
    }

    /// Per existing duct: the most towers that a dig on it loses, and how many the digs on at least half of it do.
    pub fn by_duct(&self, network: &Network) -> Vec<[u32; 2]> {
        let mut towers = vec![[0; 2]; network.existing];
        for own in self.all.chunk_by(|a, b| a.duct == b.duct) {
            let (duct, mut worst_first) = (own[0].duct as usize, own.iter().collect::<Vec<_>>());
            worst_first.sort_by_key(|loss| Reverse(loss.towers));
            let mut left = network.graph.all[duct].metres / 2.0;
            let median = worst_first.iter().find(|loss| {
                left -= loss.metres;
                left <= 0.0
            });
            towers[duct] = [worst_first[0].towers, median.map_or(0, |loss| loss.towers)];
        }
        towers
    }

    /// The `count` worst, and of equals the longest first.
    pub fn places(&self, survey: &Survey<'_>, count: usize) -> Vec<Place> {
        let mut worst_first: Vec<&Loss> = self.all.iter().collect();
        worst_first.sort_by_key(|loss| Reverse(loss.towers));
        let mut places = IndexMap::<TowerRanges, Place, FxBuildHasher>::default();
        for equals in worst_first.chunk_by(|a, b| a.towers == b.towers) {
            if places.len() >= count {
                break;
            }
            for loss in equals {
                let centre = survey.strikes[loss.duct as usize][loss.strike].centre;
                let place = places.entry(self.ranges(self.runs(loss))).or_insert_with_key(|towers| Place {
                    towers: towers.clone(),
                    metres: 0.0,
                    centre,
                    longest: 0.0,
                    ducts: Vec::new(),
                });
                place.metres += loss.metres;
                if loss.metres > place.longest {
                    (place.longest, place.centre) = (loss.metres, centre);
                }
                if place.ducts.last() != Some(&loss.duct) {
                    place.ducts.push(loss.duct);
                }
            }
        }
        let mut places: Vec<Place> = places.into_values().collect();
        places.sort_by(|a, b| tower_count(&b.towers).cmp(&tower_count(&a.towers)).then(b.metres.total_cmp(&a.metres)));
        places.truncate(count);
        places
    }

    /// Each hub with the towers that its failure loses, the worst first. The joints on its premises fail with it, so
    /// no way leads through it to another hub.
    pub fn hub_losses(&self, survey: &Survey<'_>) -> Vec<(Site, TowerRanges)> {
        let (problem, graph) = (survey.problem, &survey.network.graph);
        let lost = |hub: Site| {
            let door = graph.all[hub.index()].ends[1];
            let is_inside = |duct: u32| {
                let duct = &graph.all[duct as usize];
                duct.class == Class::Drop && duct.metres <= problem.digs.premises()
            };
            let inside = graph
                .exits(door)
                .iter()
                .filter(|exit| survey.network.is_laid[exit.duct as usize] && is_inside(exit.duct));
            let joints: Vec<u32> = inside.map(|exit| exit.to).chain([door]).collect();
            let is_other_hub = |node: u32| node != hub.0 && (node as usize) < graph.sites && problem.is_hub(Site(node));
            // Two hubs in one building stand in for each other.
            let mut broken = vec![hub.0];
            if !joints.iter().any(|&joint| is_other_hub(joint)) {
                broken.extend(joints.iter().flat_map(|&joint| graph.exits(joint)).map(|exit| exit.duct));
            }
            broken.sort_unstable();
            broken.dedup();
            let mut runs = Vec::new();
            self.tree.cut(&broken, &mut runs);
            (hub, self.ranges(&runs))
        };
        let mut losses: Vec<_> = problem.hubs().map(lost).collect();
        losses.sort_by_key(|(_, towers)| Reverse(tower_count(towers)));
        losses
    }
}

//! Trench and cuts from drawn lines alone, without the streets.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::figures::Figures;
use super::parts::{SavedCable, SavedSite};
use super::pieces::Pieces;
use crate::check::{hundredths, losses};
use crate::problem::{Chain, Design, Leg, Listed, Loop, Site};

impl Pieces {
    /// A cable's walk, parted wherever it reaches its next tower. Each piece stands for a duct.
    fn legs(&self, cable: &Listed, walk: &[(usize, usize)], point_of: &[Option<usize>]) -> Vec<Leg> {
        let (sites, towers) = (&cable.sites, &cable.sites[1..]);
        let last = cable.last().unwrap_or(sites[0]);
        let ends = sites.iter().zip(towers.iter().chain([&last]));
        let mut legs: Vec<Leg> = ends.map(|(&from, &to)| Leg { from, to, ducts: Vec::new() }).collect();
        let pass = |passed: usize, point| {
            passed + towers[passed..].iter().take_while(|tower| point_of[tower.index()] == point).count()
        };
        let mut passed = pass(0, point_of[sites[0].index()]);
        for &(piece, point) in walk {
            legs[passed].ducts.push(piece as u32);
            passed = pass(passed, Some(point));
        }
        legs
    }

    /// The cables on their pieces. A chain whose anchor is no loop's tower hangs from a bare loop.
    fn design(&self, cables: &[&Listed], point_of: &[Option<usize>]) -> Design {
        let (mut loops, mut loop_of) = (Vec::new(), FxHashMap::<Site, usize>::default());
        let routed = || cables.iter().zip(&self.walks);
        for (cable, walk) in routed().filter(|(cable, _)| cable.is_loop) {
            loop_of.extend(cable.sites[1..].iter().map(|&tower| (tower, loops.len())));
            loops.push(Loop {
                legs: self.legs(cable, walk, point_of),
                ..Loop::new(cable.sites[0], cable.sites[1..].into())
            });
        }
        for (cable, walk) in routed().filter(|(cable, _)| !cable.is_loop) {
            let anchor = cable.sites[0];
            let index = *loop_of.entry(anchor).or_insert(loops.len());
            if index == loops.len() {
                loops.push(Loop::new(anchor, Vec::new()));
            }
            loops[index].chains.push(Chain {
                anchor,
                towers: cable.sites[1..].into(),
                legs: self.legs(cable, walk, point_of),
            });
        }
        Design::new(loops)
    }
}

/// All the figures but the cost and the avoidable cuts, which need the prices and the streets.
pub(super) fn survey(sites: &[SavedSite], cables: &[SavedCable]) -> Figures {
    let pieces = Pieces::new(cables.iter().map(SavedCable::line));
    let trunks = cables.iter().filter(|cable| cable.fed_hub(sites).is_some()).count();
    let cables: Vec<&Listed> = cables.iter().map(|cable| &cable.listed).collect();
    let point_of: Vec<Option<usize>> = sites.iter().map(|site| pieces.point_at(site.position)).collect();
    let lost = losses(&pieces.design(&cables, &point_of), pieces.ends.len(), |site| sites[site.index()].is_hub);
    // A drop is the only piece at its site, and leads to no other site.
    let (mut degree, at_sites) = (vec![0; pieces.points.len()], BTreeSet::from_iter(point_of.iter().flatten()));
    pieces.ends.iter().flatten().for_each(|&point| degree[point] += 1);
    let is_drop = |[a, b]: [usize; 2]| {
        [(a, b), (b, a)]
            .iter()
            .any(|(end, other)| degree[*end] == 1 && at_sites.contains(end) && !at_sites.contains(other))
    };
    let lengths: Vec<f64> = (0..lost.len()).map(|piece| pieces.metres(piece)).collect();
    let loops = cables.iter().filter(|cable| cable.is_loop).count();
    Figures {
        trench_metres: hundredths(lengths.iter().sum()),
        cable_metres: hundredths(pieces.walks.iter().flatten().map(|&(piece, _)| lengths[piece]).sum()),
        worst_cut: lost.iter().zip(&pieces.ends).filter(|cut| !is_drop(*cut.1)).map(|cut| *cut.0).max().unwrap_or(0),
        towers: cables.iter().flat_map(|cable| &cable.sites[1..]).filter(|&&site| !sites[site.index()].is_hub).count(),
        loops: loops - trunks,
        chains: cables.len() - loops,
        ..Figures::default()
    }
}

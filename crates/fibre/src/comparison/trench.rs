//! The trench that only one of two designs has, by its street or its site.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alteration::{Alteration, Subject};
use super::pairing::{A, B, Pairing};
use super::parts::SavedCable;
use super::pieces::Pieces;
use super::words::{joined, length};
use crate::check::hundredths;
use crate::gis::{Position, on_globe};
use crate::problem::Site;

/// The lines of both designs on one set of pieces.
pub(super) struct Overlay<'p> {
    pairing: &'p Pairing<'p>,
    pieces: Pieces,
    /// For each design: the number of its first cable's line, and of its first duct's.
    first_cable: [usize; 2],
    first_duct: Option<[usize; 2]>,
    /// For each design and piece: a cable that takes it, a loop if any does.
    takers: [Vec<Option<usize>>; 2],
}

/// What some trench is known by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Whereabouts<'d> {
    Drop(Site),
    Street(&'d str),
    /// For want of a name.
    Cable(Option<usize>),
}

/// Trench that the other design lacks.
#[derive(Default)]
pub(super) struct Dug {
    pub metres: f64,
    pub cost: f64,
    pub lines: Vec<Vec<Position>>,
}

/// All that one design has of it.
pub(super) struct OwnTrench<'d> {
    side: usize,
    pub metres: f64,
    /// Whether each part has its cost, which takes the ducts of both designs and a price book.
    pub is_priced: bool,
    parts: IndexMap<Whereabouts<'d>, Dug>,
}

impl<'p> Overlay<'p> {
    pub fn new(pairing: &'p Pairing<'p>) -> Overlay<'p> {
        let [a, b] = pairing.sides.each_ref().map(|side| side.design);
        let (cables, ducts) = (a.cables.len() + b.cables.len(), a.ducts.as_ref().zip(b.ducts.as_ref()));
        let shapes = ducts.into_iter().flat_map(|(a, b)| a.iter().chain(b)).map(|duct| &duct.shape[..]);
        let pieces = Pieces::new(a.cables.iter().chain(&b.cables).map(SavedCable::line).chain(shapes));
        let first_cable = [0, a.cables.len()];
        let takers = [A, B].map(|side| {
            let own = &pairing.sides[side];
            let mut order: Vec<usize> = (0..own.design.cables.len()).collect();
            order.sort_by_key(|&cable| !own.listed(cable).is_loop);
            let mut takers = vec![None; pieces.ends.len()];
            for cable in order {
                for piece in pieces.of_line(first_cable[side] + cable) {
                    takers[piece].get_or_insert(cable);
                }
            }
            takers
        });
        Overlay { pairing, pieces, first_cable, first_duct: ducts.map(|(a, _)| [cables, cables + a.len()]), takers }
    }

    /// Whether a cable of each design takes the same way.
    pub fn is_same_route(&self, cables: [usize; 2]) -> bool {
        let routes =
            [A, B].map(|side| self.pieces.of_line(self.first_cable[side] + cables[side]).collect::<FxHashSet<_>>());
        [A, B].into_iter().all(|side| {
            routes[side].iter().all(|&piece| self.pieces.lies_in(piece, |near| routes[1 - side].contains(&near)))
        })
    }

    /// The metres of one design's lines that are also the other's, where lines that touch count once.
    pub fn touching_metres(&self) -> f64 {
        let in_both = |&piece: &usize| self.takers[A][piece].is_some() && !self.is_own(A, piece);
        (0..self.pieces.ends.len()).filter(in_both).map(|piece| self.pieces.metres(piece)).sum()
    }

    fn is_own(&self, side: usize, piece: usize) -> bool {
        !self.pieces.lies_in(piece, |near| self.takers[1 - side][near].is_some())
    }

    /// Ducts that lie centimetres apart are each dug and paid for, so where they are known, each counts.
    pub fn own_trench(&self, side: usize) -> OwnTrench<'p> {
        let (own, pieces) = (&self.pairing.sides[side], &self.pieces);
        let mut trench = OwnTrench { side, metres: 0.0, is_priced: false, parts: IndexMap::new() };
        let mut add = |whereabouts, piece: usize, price: f64| {
            let (dug, metres) = (trench.parts.entry(whereabouts).or_default(), pieces.metres(piece));
            dug.metres += metres;
            dug.cost += metres * price;
            dug.lines.push(pieces.ends[piece].map(|end| on_globe(pieces.points[end])).into());
            trench.metres += metres;
        };
        let Some((first, ducts)) = self.first_duct.zip(own.design.ducts.as_ref()) else {
            for (piece, &taker) in self.takers[side].iter().enumerate() {
                if taker.is_some() && self.is_own(side, piece) {
                    add(Whereabouts::Cable(taker), piece, 0.0);
                }
            }
            return trench;
        };
        let site_at: FxHashMap<usize, Site> =
            own.sites().filter_map(|site| Some((pieces.point_at(own.site(site).position)?, site))).collect();
        for (line, duct) in (first[side]..).zip(ducts) {
            let ends = duct.shape.first().into_iter().chain(duct.shape.last()).filter(|_| duct.is_drop);
            let site = ends.filter_map(|&end| site_at.get(&pieces.point_at(end)?)).next();
            let metres: f64 = pieces.of_line(line).map(|piece| pieces.metres(piece)).sum();
            for piece in pieces.of_line(line).filter(|&piece| self.is_own(side, piece)) {
                let whereabouts = match site {
                    Some(&site) => Whereabouts::Drop(site),
                    None if duct.street.is_empty() => Whereabouts::Cable(self.takers[side][piece]),
                    None => Whereabouts::Street(&duct.street),
                };
                add(whereabouts, piece, duct.cost.unwrap_or(0.0) / metres);
            }
        }
        OwnTrench { is_priced: ducts.iter().all(|duct| duct.cost.is_some()), ..trench }
    }
}

impl OwnTrench<'_> {
    /// Moves a site's drop into the line about that site, and returns its metres.
    pub fn charge_drop(&mut self, site: Site, alteration: &mut Alteration) -> f64 {
        let dug = self.parts.swap_remove(&Whereabouts::Drop(site)).unwrap_or_default();
        let metres = dug.metres;
        self.charge(dug, alteration);
        metres
    }

    fn charge(&self, dug: Dug, alteration: &mut Alteration) {
        let sign = if self.side == A { -1.0 } else { 1.0 };
        alteration.trench_metres = hundredths(alteration.trench_metres + sign * dug.metres);
        alteration.set_costs(self.is_priced.then_some([alteration.trench_cost + sign * dug.cost, 0.0, 0.0]));
        alteration.lines.extend(dug.lines);
    }

    pub fn into_alterations(mut self, pairing: &Pairing<'_>) -> Vec<Alteration> {
        let (side, own) = (self.side, &pairing.sides[self.side]);
        let (kind, fate) = [(Subject::TrenchGivenUp, "given up"), (Subject::TrenchAdded, "added")][side];
        let mut alterations = Vec::new();
        for (whereabouts, dug) in std::mem::take(&mut self.parts) {
            let mut alteration = Alteration::new(kind, String::new());
            let place = match whereabouts {
                Whereabouts::Drop(site) => {
                    alteration.sites = own.ids(&[site]);
                    format!(" in the drop of {}", own.site(site).label())
                }
                Whereabouts::Street(name) => {
                    alteration.street = Some(name.into());
                    // A duct may run on from one street into the next.
                    format!(" in {}", joined(&name.split("; ").map(String::from).collect::<Vec<_>>()))
                }
                Whereabouts::Cable(Some(cable)) => format!(" along {}", pairing.name(side, cable)),
                Whereabouts::Cable(None) => String::new(),
            };
            alteration.what = format!("{} {fate}{place}", length(dug.metres));
            self.charge(dug, &mut alteration);
            alterations.push(alteration);
        }
        alterations
    }
}

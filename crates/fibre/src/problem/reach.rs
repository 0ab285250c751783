//! How far each tower's fibres run from its hub.

use super::design::Loop;
use super::site::Site;

/// One tower's fibres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reach {
    pub tower: Site,
    /// From the hub: in the order of its loop's sites, and the other way round. Off a hub's chain, both are the same.
    pub metres: [f64; 2],
    /// A tower's fibres are spliced where they leave a cable, and pass other closures uncut.
    pub splices: usize,
}

impl Reach {
    pub fn longest(&self) -> f64 {
        self.metres[0].max(self.metres[1])
    }
}

impl Loop {
    /// `length` gives the metres of a leg, from the chain's number if it is on one, its own number, and its ends.
    pub(crate) fn reaches(&self, length: impl Fn(Option<usize>, usize, (Site, Site)) -> f64) -> Vec<Reach> {
        let (mut along, mut reaches) = (0.0, Vec::new());
        for (leg, arc) in self.arcs().enumerate() {
            along += length(None, leg, arc);
            reaches.push(Reach { tower: arc.1, metres: [along; 2], splices: 1 });
        }
        reaches.pop();
        reaches.iter_mut().for_each(|reach| reach.metres[1] = along - reach.metres[0]);
        let on_loop = reaches.len();
        for (number, chain) in self.chains.iter().enumerate() {
            let anchor = reaches[..on_loop].iter().find(|reach| reach.tower == chain.anchor);
            let mut metres = anchor.map_or([0.0; 2], |anchor| anchor.metres);
            for (leg, arc) in chain.arcs().enumerate() {
                let step = length(Some(number), leg, arc);
                metres = metres.map(|metres| metres + step);
                reaches.push(Reach { tower: arc.1, metres, splices: 2 });
            }
        }
        reaches
    }
}

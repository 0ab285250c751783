//! Leaves out the towers that save most for their value, until a layout is within its budget.

use std::sync::Arc;

use super::laid_loop::{LaidLoop, Which};
use super::layout::Layout;
use super::occupancy::Occupancy;
use crate::problem::{Mills, Site};
use crate::solve::build::network::edge_of;

/// One pass over a layout sheds this share of what it is over. Less keeps the estimates fresher, and takes more passes.
const SHARE_PER_PASS: f64 = 0.3;

/// About what it saves to leave out a stop, and the tower's value; if it may be left out and no chain hangs from it.
fn saving(occupancy: &Occupancy, laid_loop: &LaidLoop, which: Which, stop: usize) -> Option<(f64, Mills)> {
    let (model, cable) = (&*occupancy.model, laid_loop.cable(which));
    let (tower, at, is_last) = (cable.stops[stop].site, cable.stops[stop].at, stop + 1 == cable.stops.len());
    let terminal = model.terminal(tower);
    let value =
        terminal.value.filter(|_| which.is_some() || laid_loop.chains.iter().all(|chain| chain.from != tower))?;
    let (arcs, passes) = match which {
        Some(_) if is_last => (cable.leg(stop), 1),
        None if cable.stops.len() == 1 => (0..cable.arcs.len(), 1),
        _ => (at - cable.spur(stop)..at, 2),
    };
    let (price, mut saving) =
        (f64::from(passes) * model.price(cable.load(model)), (terminal.equipment + terminal.drop_cost) as f64);
    for edge in cable.arcs[arcs].iter().map(|&arc| edge_of(arc)) {
        let (own, is_freed) = (&model.network.edges[edge], occupancy.uses[edge].passes <= passes);
        saving += price * own.metres + if is_freed { own.cost as f64 } else { 0.0 };
    }
    Some((saving + price * (terminal.lead + model.slack), value))
}

/// Each tower of a loop that can be left out by itself, with about what that saves, and its value.
pub(super) fn savings<'a>(
    occupancy: &'a Occupancy,
    laid_loop: &'a LaidLoop,
) -> impl Iterator<Item = (Site, f64, Mills)> {
    laid_loop.cables().flat_map(move |(which, cable)| {
        (0..cable.stops.len()).filter_map(move |stop| {
            saving(occupancy, laid_loop, which, stop).map(|(saving, value)| (cable.stops[stop].site, saving, value))
        })
    })
}

/// How good a loss is. To save far more than is `needed` gains nothing.
pub(super) fn merit(saving: f64, value: Mills, needed: Mills) -> f64 {
    (saving.min(needed as f64) + 1e-3 * saving) / (value + 1) as f64
}

impl Layout {
    pub fn over_budget(&self) -> Mills {
        self.totals().over(self.occupancy.allowance)
    }

    /// Stops when it is within the budget, or has only towers that must be served.
    pub fn shed(&mut self) {
        let model = self.occupancy.model.clone();
        while let over @ 1.. = self.over_budget() {
            let mut losses: Vec<(f64, Vec<Site>)> = Vec::new();
            for laid_loop in self.slots.clone().iter().flatten() {
                losses.extend(
                    savings(&self.occupancy, laid_loop)
                        .map(|(tower, saving, value)| (merit(saving, value, over), vec![tower])),
                );
                if model.required_among(laid_loop.towers()) == 0 {
                    let with = self.totals();
                    self.occupancy.book(laid_loop, -1, 0);
                    let without = self.totals();
                    self.occupancy.book(laid_loop, 1, 0);
                    losses.push((
                        merit((with.cost() - without.cost()) as f64, without.lost - with.lost, over),
                        laid_loop.towers().collect(),
                    ));
                }
            }
            if losses.is_empty() {
                return;
            }
            losses.sort_by(|a, b| b.0.total_cmp(&a.0));
            // The estimates hold for the best few, since each loss makes others better.
            for (_, towers) in losses.iter().take(1 + losses.len() / 10) {
                let slot = self.homes[towers[0].index()] as usize;
                let Some(mut laid_loop) = self.slots.get(slot).and_then(|own| own.as_deref().cloned()) else {
                    continue;
                };
                for &tower in towers {
                    laid_loop.remove(tower, &mut Vec::new());
                }
                self.swap(&[slot], Vec::from_iter((!laid_loop.is_empty()).then(|| Arc::new(laid_loop))));
                if (over - self.over_budget()) as f64 >= SHARE_PER_PASS * over as f64 {
                    break;
                }
            }
        }
    }
}

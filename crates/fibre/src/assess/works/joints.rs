//! Where one drum of cable ends, and is jointed to the next.

use super::passage::passages;
use crate::assess::assessed::AssessedDesign;
use crate::check::CableCost;
use crate::gis::Position;
use crate::problem::Prices;
use crate::streets::Class;

pub(crate) struct DrumJoint {
    /// Its place among the design's cables.
    pub cable: usize,
    /// From 1 in each cable.
    pub number: usize,
    /// Of cable from its start, slack included.
    pub metres: f64,
    pub position: Position,
    /// The street's label, or the site in whose drop or slack it lies.
    pub place: String,
    /// One for each fibre of the cable.
    pub splices: usize,
}

/// A cable passes its towers' closures uncut, so whole drums are laid one after another from its start.
pub(crate) fn drum_joints(assessed: &AssessedDesign<'_>, prices: &Prices) -> Vec<DrumJoint> {
    let Some(drum) = prices.equipment.drum else { return Vec::new() };
    let (problem, mut all) = (assessed.problem, Vec::new());
    for (cable, own) in assessed.cables().enumerate() {
        let cost = CableCost::new(problem, prices, assessed.design, &own);
        let mut ahead = (1..=cost.joints).map(|number| (number, number as f64 * drum)).peekable();
        let mut add = |(number, metres), position, place| {
            all.push(DrumJoint { cable, number, metres, position, place, splices: cost.fibres });
        };
        let mut laid = 0.0;
        for leg in own.legs {
            for passage in passages(assessed.ducts(), leg) {
                for step in passage.steps() {
                    let length = step.metres();
                    while let Some(joint) = ahead.next_if(|&(_, metres)| metres <= laid + length) {
                        let place = match passage.duct.class {
                            Class::Drop => "(drop)".into(),
                            _ => assessed.map.streets.label(step.street),
                        };
                        add(joint, step.at_share((joint.1 - laid) / length), place);
                    }
                    laid += length;
                }
            }
            laid += prices.equipment.slack;
            while let Some(joint) = ahead.next_if(|&(_, metres)| metres <= laid) {
                add(joint, assessed.map.sites.positions[leg.to.index()], format!("(slack at {})", problem.id(leg.to)));
            }
        }
    }
    all
}

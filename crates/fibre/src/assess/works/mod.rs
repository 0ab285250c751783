//! The civil works of a design under the build objective: the streets that it digs, what it crosses, and its joints.

mod crossings;
mod joints;
mod lines;
mod passage;
mod stretches;

pub(crate) use crossings::{Crossing, crossings};
pub(crate) use joints::{DrumJoint, drum_joints};
pub(crate) use passage::{TrenchStatus, trench_statuses};
pub(crate) use stretches::{StreetTotal, Stretch, duct_name, street_totals, stretches};

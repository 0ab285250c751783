//! The rules that a design can break.

use std::fmt;

use crate::gis::Position;
use crate::problem::Form;

pub(super) fn place([lon, lat]: Position) -> String {
    format!("longitude {lon:.6}, latitude {lat:.6}")
}

/// Which rule a design breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ViolationKind {
    /// A line is not `b` or `c` followed by site numbers.
    Malformed,
    /// A loop's hubs or towers are missing, misplaced or repeated.
    LoopShape,
    /// A chain is empty or passes through a hub.
    ChainShape,
    /// A chain hangs from a site that is on no loop.
    AnchorOffLoop,
    /// Strict rules: a chain hangs from a hub.
    AnchorIsHub,
    /// Strict rules: a chain's line does not follow its loop's.
    ChainOutOfOrder,
    /// A loop holds too many towers, or too much demand.
    LoopTooLong,
    /// A chain holds too many towers, or too much demand.
    ChainTooLong,
    /// A hub has too many loops.
    TooManyLoops,
    /// A tower is on no loop or chain.
    TowerMissed,
    /// A tower is covered more than once.
    TowerRepeated,
    /// A tower that must be on a loop is on a chain.
    NotOnLoop,
    /// A hub has fewer ports than its cables need.
    TooFewPorts,
    /// A loop's cable is longer than the limit.
    LoopLength,
    /// A locked loop or chain is changed or missing.
    LockBroken,
    /// No streets join the ends of an arc.
    NoRoute,
    /// One dig disconnects more towers than the outage limit.
    Outage,
    /// No cable in the price book has the fibres for all that a loop or chain serves.
    NoCableFits,
    /// A line leaves the allowed streets, other than by a tower's one drop or a hub's two entries.
    OffStreets,
    /// A line does not pass through its sites in order.
    SiteMissed,
    /// A locked cable is not on its line.
    LockMoved,
    /// A route does not lead from one site to the next.
    BrokenRoute,
    /// A tower's fibre is longer than the limit on reach.
    Reach,
    /// A cut in one of a site's two entries disconnects towers.
    OneEntry,
    /// A line digs in an area to avoid.
    AvoidedArea,
    /// The loss of one hub disconnects more towers than the outage limit, where that is asked for.
    HubLoss,
    /// A tower's link loses more light than the price book's budget.
    LossBudget,
    /// A tower is not on the loop that a reviewer has put it on.
    WrongLoop,
    /// One loop serves two towers that must be apart.
    NotApart,
    /// A frozen cable is changed or missing.
    FrozenChanged,
    /// A street that must be dug has no cable.
    NotDug,
    /// The build costs more than the budget.
    OverBudget,
    /// More candidate hubs have cables than may be opened.
    TooManyHubs,
    /// A new hub has no trunk, or one that ends at another new hub.
    NoTrunk,
}

impl ViolationKind {
    /// Whether a design that breaks only such rules is saved, as the nearest, when none is found that keeps them.
    pub(crate) fn is_of_protection(self) -> bool {
        matches!(self, ViolationKind::Outage | ViolationKind::HubLoss | ViolationKind::OneEntry)
    }

    /// Whether the loops and chains still fit together, so that they can be routed and priced.
    pub(crate) fn leaves_cables_whole(self) -> bool {
        use ViolationKind::*;
        !matches!(self, Malformed | LoopShape | ChainShape | AnchorOffLoop | TowerRepeated)
    }
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The design's line, from 1. A missed tower has none, and in a map layer the message names the feature.
    pub line: Option<usize>,
    /// The rule.
    pub kind: ViolationKind,
    /// A plain explanation.
    pub message: String,
}

impl Violation {
    pub(crate) fn new(kind: ViolationKind, message: String) -> Violation {
        Violation { line: None, kind, message }
    }

    /// At the line or feature of this number.
    pub(crate) fn at(form: Form, number: Option<usize>, kind: ViolationKind, message: String) -> Violation {
        match number.filter(|_| matches!(form, Form::Features | Form::Locks)) {
            Some(number) => Violation::new(kind, format!("{}: {message}", form.place(number))),
            None => Violation { line: number, kind, message },
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.map_or(Ok(()), |line| write!(f, "line {line}: "))?;
        f.write_str(&self.message)
    }
}

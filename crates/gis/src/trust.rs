//! How much is taken on trust.

use crate::setting::Setting;

/// How much of what is doubtful about a file is taken as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// Positions must be right.
    #[default]
    Nothing,
    /// The user vouches for the positions.
    Positions,
    /// The file gives what it gave to release 2, whose designs depend on that.
    AsRelease2,
}

/// The setting that gives [`Trust::Positions`].
pub const TRUST_POSITIONS: Setting = Setting::Key("trust_positions");

//! The settings that a message can name as its cure.
//!
//! Errors, warnings and violations hold their text in public strings. So a setting travels inside that text, under its
//! Rust name in backticks, and a front end such as the command line [rewords](Setting::reword) it in its own terms.

use std::fmt;

macro_rules! settings {
    ($($variant:ident = $name:literal,)*) => {
        /// Something that the caller chose, and can change to cure an error or a warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Setting {
            /// Every setting.
            pub const ALL: &[Setting] = &[$(Setting::$variant),*];

            /// Its name in the library.
            pub fn name(self) -> &'static str {
                match self {
                    $(Setting::$variant => $name,)*
                }
            }
        }
    };
}

settings! {
    Out = "Options::out",
    Diverse = "Options::diverse",
    RuleSet = "Rules::set",
    MaxLoop = "Rules::max_loop",
    MaxChain = "Rules::max_chain",
    LoopsPerHub = "Rules::loops_per_hub",
    MaxLoopLength = "Constraints::max_loop_length",
    MaxReach = "Constraints::max_reach",
    TwoEntries = "MapOptions::two_entries",
    LockAll = "fibre::lock_all",
    MaxOutage = "Constraints::max_outage",
    Prices = "MapOptions::prices",
    Streets = "MapOptions::streets",
    CostColumn = "MapOptions::cost_column",
    IdColumn = "MapOptions::id_column",
    TypeColumn = "MapOptions::type_column",
    LonColumn = "MapOptions::lon_column",
    LatColumn = "MapOptions::lat_column",
    Encoding = "MapOptions::encoding",
    TrafficEncoding = "Settings::encoding",
    ReportEncoding = "ReportOptions::encoding",
    Hubs = "MapOptions::hubs",
    HubFile = "MapOptions::hub_file",
    HubLayer = "MapOptions::hub_layer",
    SkipUnplaced = "MapOptions::skip_unplaced",
    Crs = "MapOptions::crs",
    HubTypes = "MapOptions::hub_types",
    SitesLayer = "MapOptions::sites_layer",
    StreetsLayer = "MapOptions::streets_layer",
    MaxJoin = "MapOptions::max_join",
    Heuristic = "Settings::heuristic",
    Paths = "Settings::paths",
    Groups = "Settings::groups",
    Splits = "Settings::splits",
    Measured = "Settings::measured",
    Within = "Settings::within",
    Capacity = "Settings::capacity",
    Directed = "Settings::directed = Some(true)",
    Undirected = "Settings::directed = Some(false)",
    HigherIsBetter = "ReportOptions::higher_is_better",
    AllowSelfApproving = "RunOptions::allow_self_approving",
    Ducts = "MapOptions::ducts",
    DuctsLayer = "MapOptions::ducts_layer",
    Avoid = "MapOptions::avoid",
    AvoidLayer = "MapOptions::avoid_layer",
    Snap = "MapOptions::snap",
    Scale = "MapOptions::scale",
    DemandColumn = "MapOptions::demand_column",
    Objective = "Settings::objective",
    Failures = "Settings::failures",
    PathsFile = "Settings::paths_file",
    SplitsFile = "Settings::splits_file",
    Program = "Problem::with_program",
    ProgramTimeout = "Program::timeout",
    Prove = "Options::prove",
    Reward = "ReportOptions::reward",
    Plan = "ReportOptions::plan",
    Agent = "Plan::for_agent",
    OnLoop = "Constraints::on_loop",
    Ports = "Constraints::ports",
}

/// How a message speaks of a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    /// By its name.
    Name,
    /// As something that still needs a value.
    Wanted,
}

/// `{}` writes [`Mention::Name`], and `{:#}` [`Mention::Wanted`].
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}{}`", self.name(), if f.alternate() { " = ..." } else { "" })
    }
}

impl Setting {
    /// The settings that a message of the library names, in its order.
    pub fn named_in(message: &str) -> Vec<Setting> {
        let place = |setting: &Setting| message.find(&setting.to_string()).or(message.find(&format!("{setting:#}")));
        let mut named: Vec<Setting> = Setting::ALL.iter().copied().filter(|setting| place(setting).is_some()).collect();
        named.sort_by_key(place);
        named
    }

    /// A message of the library, with each setting as `spell` writes it.
    pub fn reword(message: &str, spell: impl Fn(Setting, Mention) -> String) -> String {
        let named = if message.contains('`') { Setting::named_in(message) } else { Vec::new() };
        named.into_iter().fold(message.into(), |text: String, setting| {
            text.replace(&setting.to_string(), &spell(setting, Mention::Name))
                .replace(&format!("{setting:#}"), &spell(setting, Mention::Wanted))
        })
    }
}

//! The settings that a message can name as its cure.
//!
//! A message names a setting by its key, as `` `:max_outage` ``, or as `` `:max_outage = ...` `` if that still needs a
//! value. A front end [rewords](Setting::reword) those in its own terms, by rule and with no list of its own.

use std::fmt;

macro_rules! settings {
    ($($variant:ident = $key:literal,)*) => {
        /// Something that the caller chose, and can change to cure an error or a warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Setting {
            $($variant,)*
            /// Any other, by its key.
            Key(&'static str),
        }

        impl Setting {
            /// Its flag's name, with underscores.
            pub fn key(self) -> &'static str {
                match self {
                    $(Setting::$variant => $key,)*
                    Setting::Key(key) => key,
                }
            }
        }
    };
}

settings! {
    Out = "out",
    RuleSet = "rules",
    MaxLoop = "max_loop",
    MaxChain = "max_chain",
    LoopsPerHub = "loops_per_hub",
    MaxLoopLength = "max_loop_length",
    MaxReach = "max_reach",
    TwoEntries = "two_entries",
    LockAll = "lock_all",
    MaxOutage = "max_outage",
    Prices = "prices",
    Streets = "streets",
    CostColumn = "cost_column",
    IdColumn = "id_column",
    TypeColumn = "type_column",
    LonColumn = "lon_column",
    LatColumn = "lat_column",
    Encoding = "encoding",
    Hubs = "hub",
    HubFile = "hub_file",
    HubLayer = "hub_layer",
    SkipUnplaced = "skip_unplaced",
    Crs = "crs",
    HubTypes = "hub_type",
    SitesLayer = "sites_layer",
    StreetsLayer = "streets_layer",
    MaxJoin = "max_join",
    Heuristic = "heuristic",
    Paths = "paths",
    Groups = "groups",
    Splits = "splits",
    Measured = "measured",
    Within = "within",
    Capacity = "capacity",
    Directed = "directed",
    Undirected = "undirected",
    HigherIsBetter = "higher_is_better",
    AllowSelfApproving = "allow_self_approving",
    Ducts = "ducts",
    DuctsLayer = "ducts_layer",
    Avoid = "avoid",
    AvoidLayer = "avoid_layer",
    Snap = "snap",
    Scale = "scale",
    DemandColumn = "demand_column",
    Objective = "objective",
    Failures = "failures",
    PathsFile = "paths_file",
    SplitsFile = "splits_file",
    Program = "heuristic_command",
    ProgramTimeout = "heuristic_timeout",
    Prove = "prove",
    Reward = "reward",
    Plan = "plan",
    Agent = "agent",
    OnLoop = "on_loop",
    Ports = "ports",
}

const OPENING: &str = "`:";
const WANTED: &str = " = ...";

/// `{}` names it, and `{:#}` asks for a value.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{OPENING}{}{}`", self.key(), if f.alternate() { WANTED } else { "" })
    }
}

impl Setting {
    /// A message of the library, with each setting as `spell` writes it from its key and whether it needs a value.
    pub fn reword(message: &str, mut spell: impl FnMut(&str, bool) -> String) -> String {
        let (mut reworded, mut rest) = (String::new(), message);
        while let Some((before, after)) = rest.split_once(OPENING) {
            reworded += before;
            let is_key =
                |key: &str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
            match after.split_once('`') {
                Some((mention, after)) if is_key(mention.trim_end_matches(WANTED)) => {
                    reworded += &spell(mention.trim_end_matches(WANTED), mention.ends_with(WANTED));
                    rest = after;
                }
                _ => {
                    reworded += OPENING;
                    rest = after;
                }
            }
        }
        reworded + rest
    }

    /// The keys of the settings that a message names, in its order.
    pub fn named_in(message: &str) -> Vec<String> {
        let mut keys = Vec::new();
        Setting::reword(message, |key, _| {
            keys.push(key.into());
            String::new()
        });
        keys
    }
}

#[cfg(test)]
mod tests {
    use super::Setting;

    #[test]
    fn only_settings_are_reworded() {
        let message =
            format!("site `time` or `:-)` needs {:#} or {}, not `:a", Setting::Streets, Setting::Key("max_join"));
        let spelt = Setting::reword(&message, |key, is_wanted| format!("<{key} {is_wanted}>"));
        assert_eq!(spelt, "site `time` or `:-)` needs <streets true> or <max_join false>, not `:a");
        assert_eq!(Setting::named_in(&message), ["streets", "max_join"]);
    }
}

//! The scenario's keys. One entry here makes a field, a flag, a key of the file and an argument in Python.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::cost_rule::CostRule;
use super::crossing::Crossing;
use super::given::Given;
use super::key::{Field, Key, Origin, Stage, shape_of};
use super::syntax;
use crate::anytime::Budget;
use crate::problem::{Cost, Goal, MaxOutage, RuleSet};
use crate::source::Source;
use crate::table::Encoding;

macro_rules! scenario {
    ($($stage:ident, $heading:expr => {
        $(#[doc = $help:literal] $name:ident: $type:ty = $syntax:ident $value_name:literal,)*
    })*) => {
        /// All that a run needs. The fields are the command's flags and the keys of a scenario file, and each is
        /// empty at its default. Lengths are in metres on a map, and otherwise in the input's unit.
        ///
        /// [`Instance::read`](crate::Instance::read) makes a problem of it.
        #[derive(Clone, Debug, Default)]
        pub struct Scenario {
            $($(#[doc = $help] pub $name: $type,)*)*
            pub(crate) origin: Origin,
        }

        /// Every key, in the order of the help.
        pub static KEYS: &[Key<Scenario>] = &[$($(Key {
            name: stringify!($name),
            help: $help.trim_ascii_start(),
            value_name: $value_name,
            heading: $heading,
            stage: Stage::$stage,
            shape: shape_of::<_, $type>(&syntax::$syntax),
            is_source: syntax::$syntax.source.is_some(),
            preset: syntax::$syntax.preset,
            assign: |scenario, items| scenario.$name.assign(&syntax::$syntax, items),
            value: |scenario| scenario.$name.value(&syntax::$syntax),
            is_same: |one, other| one.$name == other.$name,
            sources: |scenario| scenario.$name.sources(&syntax::$syntax),
        },)*)*];
    };
}

const FIRST_RUN: Option<&str> = None;

scenario! {
    Reading, FIRST_RUN => {
        /// The input: a sites file, a contest folder, a VRPLIB or TSPLIB file, or a Steiner graph (.gr, .stp)
        sites: Option<Source> = PATH "INPUT",
        /// Take the built-in example city as the input
        example: bool = SWITCH "",
        /// Route along these lines: GeoJSON, GeoPackage, Shapefile, KML, or OpenStreetMap PBF or XML [default: great circles]
        streets: Option<Source> = PATH "FILE",
        /// Sites that are hubs, by id, besides those of a hub's type
        hub: Vec<String> = TEXT "ID,...",
        /// The system of coordinates that declare none, such as EPSG:27700 [default: longitude and latitude]
        crs: Option<String> = CRS "EPSG:N",
        /// The price book of trench, cable and equipment [default: the examples that `ringwright prices` prints]
        prices: Option<Source> = PATH "FILE",
    }
    Reading, Some("Protection") => {
        /// What to make least [default: build cost with streets, unless they are given costs per metre; otherwise cable]
        objective: Option<Goal> = GOAL "build|cable",
    }
    Limits, FIRST_RUN => {
        /// The most towers that one dig may cut off [default: the chain limit, which is 5]
        max_outage: Option<MaxOutage> = OUTAGE "N|none",
    }
    Limits, Some("Protection") => {
        /// One dig breaks every cable within this distance [default: 5m]
        separation: Option<f64> = METRES "DISTANCE",
        /// End every loop at the hub where it starts, for equipment that needs closed rings
        same_hub: bool = SWITCH "",
        /// Put the loss of a whole hub under the outage limit too
        survive_hub_loss: bool = SWITCH "",
        /// Let through the digs within 25 m of this place, or within the distance after a colon, as in 9.52,47.14:80m
        accept: Vec<String> = TEXT "SITE|LON,LAT",
    }
    Search, FIRST_RUN => {
        /// Wall time for the whole run: 2.5, 500ms, 30s, 5m or 1h [default: 10s]
        time: Option<Duration> = TIME "T",
        /// The folder for the results; a valid design there is kept until it is beaten
        out: Option<Source> = PATH "DIR",
        /// Continue from this design, or from the one in this folder; several are recombined
        start: Vec<Source> = PATH "DESIGN",
    }
    Search, Some("Search") => {
        /// A fixed amount of work in place of a time; the same seed and threads then give the same bytes
        iterations: Option<u64> = WHOLE "N",
        /// How many threads to use [default: the cores that the process may use]
        threads: Option<NonZeroUsize> = THREADS "N",
        /// The seed of all random choices [default: 0]
        seed: Option<u64> = WHOLE "N",
        /// Stop once the total cost is at most this
        target: Option<Cost> = COST "COST",
        /// Stop once each design is proven this close to optimal, as in 1%
        gap: Option<f64> = SHARE "PERCENT",

        /// Minimise build cost for each of these outage limits too, and plot the price of protection [alone: none,30,5,0]
        sweep: Vec<MaxOutage> = SWEPT_OUTAGE "N,...",
    }
    Limits, Some("The review") => {
        /// Repair this design after a change of sites, streets, prices or rules, and keep the rest
        revise: Option<Source> = PATH "DESIGN",
        /// Serve a tower from a loop of the revised design, as in T7=L3, or from that of another tower, as in T7=T9
        put: Vec<String> = TEXT "TOWER=LOOP",
        /// Serve these towers from different loops
        apart: Vec<String> = TEXT "TOWER,TOWER",
        /// Keep these cables of the revised design as they are, as in L3 or L3-C2; they are still to be paid for
        freeze: Vec<String> = TEXT "CABLE,...",
        /// Lay a cable along this street, by its name or id, or along the stretch nearest to a place
        dig: Vec<String> = TEXT "STREET|LON,LAT",
    }
    Reading, Some("The review") => {
        /// Do not dig this street, by its name or id, or the one nearest to a place
        forbid: Vec<String> = TEXT "STREET|LON,LAT",
        /// Allow a new straight crossing between two streets, at a price for the whole of it
        crossing: Vec<Crossing> = CROSSING "LON,LAT LON,LAT:PRICE",
    }
    Limits, Some("Which sites and hubs") => {
        /// Serve the most value, or the most sites, within this build cost: 1200000, 800k or 1.2M
        budget: Option<Cost> = MONEY "MONEY",
        /// The most candidate hubs that may be opened [default: no limit]
        max_new_hubs: Option<usize> = COUNT "N",
    }
    Search, Some("Which sites and hubs") => {
        /// Order the build into this many phases, each protected by itself, and plot value against cost [alone: 10]
        rollout: Option<usize> = PHASES "N",
    }
    Reading, Some("Which sites and hubs") => {
        /// The column of what each tower is worth, or costs to serve another way; one that is blank must be served
        value_column: Option<String> = TEXT "NAME",
        /// The column of what each hub costs to open; one with a price is a candidate, and needs a trunk unless has_trunk says yes
        hub_cost_column: Option<String> = TEXT "NAME",
    }
    Search, Some("Handing over") => {
        /// Copy the inputs into NAME.inputs beside the results, so that the folder can be checked anywhere
        copy_inputs: bool = SWITCH "",
    }
    Limits, Some("Handing over") => {
        /// The NAME of the results [default: that of the input]
        name: Option<String> = TEXT "NAME",
    }
    Limits, Some("Rules") => {
        /// Under strict a loop has one hub and only towers anchor chains; under 2018 hubs do too [default: strict]
        rules: Option<RuleSet> = RULE_SET "strict|2018",
        /// The most towers on a loop [default: 30, or what a VRPLIB or TSPLIB file implies]
        max_loop: Option<usize> = COUNT "N",
        /// The most towers on a chain [default: 5, or 0 for a VRPLIB or TSPLIB file]
        max_chain: Option<usize> = COUNT "N",
        /// The most loops at a hub [default: no limit, or 1 for a TSPLIB file]
        loops_per_hub: Option<usize> = COUNT "N",
    }
    Reading, Some("Constraints") => {
        /// Sites that get two separate drops, by id, besides those with yes in a column two_entries
        two_entries: Vec<String> = TEXT "ID,...",
    }
    Limits, Some("Constraints") => {
        /// Towers that must be on a loop, by id, besides those with yes in a column on_loop
        on_loop: Vec<String> = TEXT "ID,...",
        /// The ports of one hub, or of every hub with none in a column ports; a loop takes two
        ports: Vec<(Option<String>, usize)> = PORTS "N|HUB=N",
        /// The longest that a loop's cable may be: 8000, 8000m or 8km
        max_loop_length: Option<f64> = METRES "METRES",
        /// The longest fibre from a hub to a tower, also the long way round a loop: 20km
        max_reach: Option<f64> = METRES "DISTANCE",
        /// Keep the cables of this design that are marked locked or, if none is, all of them
        lock: Option<Source> = PATH "DESIGN",
        /// Of the locked design, keep the unmarked cables too, such as those that the last phase added
        lock_all: bool = SWITCH "",
    }
    Reading, Some("Where cables may go") => {
        /// Ducts that exist already: joined to the streets within 10 m, and priced as duct=yes or else free to use
        ducts: Option<Source> = PATH "FILE",
        /// Polygons that may not be dug in; existing ducts may pass through
        avoid: Option<Source> = PATH "FILE",
        /// Join line ends to lines that are this near and on their level, as in 2m [default: 1m]
        snap: Option<f64> = METRES "DISTANCE",
        /// What a metre of some streets costs, as in duct=yes:0.2 or highway=motorway:forbidden; the first that fits applies
        cost: Vec<CostRule> = COST_RULE "ATTRIBUTE=VALUE:COST",
        /// The streets' attribute that holds the cost per metre, where no rule fits [default: each metre costs 1]
        cost_column: Option<String> = TEXT "NAME",
        /// How far a site may be from the streets, and how much longer its drop may get to reach a hub or miss a barrier [default: 1km]
        max_join: Option<f64> = METRES "METRES",
    }
    Reading, Some("Reading the sites") => {
        /// A type that means a hub [default: hub, exchange, distribution, pop, depot and central office]
        hub_type: Vec<String> = TEXT "TYPE",
        /// A second sites file, in which every site is a hub
        hub_file: Option<Source> = PATH "FILE",
        /// The column of ids, by name or by number from 1, as are the next three [default: id, site_id, code, ref or name]
        id_column: Option<String> = TEXT "NAME",
        /// The column that tells hubs from towers [default: type, kind, role or category]
        type_column: Option<String> = TEXT "NAME",
        /// The column of longitudes or eastings [default: lon, longitude, lng, x or easting]
        lon_column: Option<String> = TEXT "NAME",
        /// The column of latitudes or northings [default: lat, latitude, y or northing]
        lat_column: Option<String> = TEXT "NAME",
        /// The column of demands: the places that each tower takes on its loop or chain, 1 if blank; or none [default: demand]
        demand_column: Option<String> = TEXT "NAME",
        /// Leave out the sites that have no position, with a warning
        skip_unplaced: bool = SWITCH "",
        /// Take positions as they are: a site at 0, 0 or far from all others, and a datum with no known shift to WGS 84
        trust_positions: bool = SWITCH "",
        /// The encoding of tables and Shapefiles that state none, such as windows-1252 [default: UTF-8]
        encoding: Option<Encoding> = ENCODING "NAME",
    }
    Reading, Some("Files with several layers") => {
        /// The layer of a GeoPackage or ZIP, the folder of a KML file, or the sheet of a workbook, that holds the sites
        sites_layer: Option<String> = TEXT "NAME",
        /// The layer or sheet of the hub file that holds the hubs
        hub_layer: Option<String> = TEXT "NAME",
        /// The layer of a GeoPackage or ZIP, or the folder of a KML file, that holds the streets
        streets_layer: Option<String> = TEXT "NAME",
        /// The layer of a GeoPackage or ZIP, or the folder of a KML file, that holds the existing ducts
        ducts_layer: Option<String> = TEXT "NAME",
        /// The layer of a GeoPackage or ZIP, or the folder of a KML file, that holds the areas to avoid
        avoid_layer: Option<String> = TEXT "NAME",
    }
    Reading, Some("Matrices and benchmark files") => {
        /// Multiply the distances of a contest folder or a VRPLIB or TSPLIB file by this before rounding [default: what their decimals need]
        scale: Option<f64> = FACTOR "FACTOR",
    }
    Reading, Some("Designs of earlier releases") => {
        /// Read the inputs by the defaults of this release; `check` takes that from the design [default: 3]
        defaults: Option<u64> = RELEASE "2|3",
    }
}

/// The release whose defaults hold unless a scenario names another.
pub(crate) const RELEASE: u64 = 3;
/// Pairs of keys of which a scenario has only one. Setting either clears the other.
pub(super) const ALTERNATIVES: [[&str; 2]; 2] = [["sites", "example"], ["time", "iterations"]];
/// Keys that only mean something under the build objective, and so ask for it.
pub(crate) const FOR_BUILD_COST: [&str; 17] = [
    "rollout",
    "prices",
    "max_outage",
    "separation",
    "same_hub",
    "survive_hub_loss",
    "accept",
    "sweep",
    "put",
    "apart",
    "freeze",
    "dig",
    "crossing",
    "budget",
    "max_new_hubs",
    "value_column",
    "hub_cost_column",
];
/// Keys that hold lists, as Python spells them.
pub const PLURALS: [(&str, &str); 3] = [("hubs", "hub"), ("hub_types", "hub_type"), ("costs", "cost")];

impl Scenario {
    /// For this input, with every other key at its default.
    pub fn new(sites: impl Into<Source>) -> Scenario {
        Scenario { sites: Some(sites.into()), ..Scenario::default() }
    }

    /// Replaces the input, be that a file or the example.
    pub fn set_input(&mut self, sites: Source) {
        self.set(&KEYS[0], Given::Source(sites)).expect("the first key is the input");
    }

    /// Its time or its iterations. The clock starts now, so make the budget before reading the input.
    pub fn budget(&self) -> Budget {
        self.iterations.map(Budget::iterations).or(self.time.map(Budget::time)).unwrap_or_default()
    }

    /// The key of this name, in any letter case and with dashes or underscores. Without one, the nearest name.
    #[doc(hidden)]
    pub fn key(name: &str) -> Result<&'static Key<Scenario>, Option<&'static str>> {
        let name = name.trim().trim_start_matches("--").to_lowercase().replace(['-', ' '], "_");
        let name = PLURALS.iter().find(|(plural, _)| *plural == name).map_or(&*name, |(_, singular)| singular);
        KEYS.iter().find(|key| key.name == name).ok_or_else(|| {
            let likeness = |known: &str| strsim::normalized_damerau_levenshtein(known, name);
            let nearest = KEYS.iter().map(|key| key.name).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            nearest.filter(|known| likeness(known) >= 0.6)
        })
    }

    /// Replaces the value of a key.
    ///
    /// # Errors
    /// With the fix, if the value is not one of that key's.
    #[doc(hidden)]
    pub fn set(&mut self, key: &Key<Scenario>, given: Given) -> Result<(), String> {
        (key.assign)(self, key.items(given))?;
        self.origin.lines.remove(key.name);
        // The example is read from no file.
        self.defaults.take_if(|_| self.example);
        if let Some(other) = Scenario::alternative_to(key).filter(|_| (key.value)(self).is_some()) {
            self.set(other, Given::List(Vec::new()))?;
        }
        Ok(())
    }

    /// Replaces the values of several keys. The objective that they ask for takes the place of an earlier one, and so
    /// does the design that they revise or lock.
    ///
    /// # Errors
    /// As for [`Scenario::set`].
    #[doc(hidden)]
    pub fn set_all(&mut self, given: &[(&Key<Scenario>, Given)]) -> Result<(), String> {
        let has = |name: &str| given.iter().any(|(key, _)| key.name == name);
        if FOR_BUILD_COST.into_iter().any(has) {
            self.objective = None;
        }
        if has("revise") || has("lock") {
            self.start.clear();
        }
        if has("lock") && !has("revise") {
            self.revise = None;
            self.freeze.clear();
        }
        for (key, value) in given {
            self.set(key, value.clone())?;
        }
        if has("objective") && self.objective == Some(Goal::Cable) {
            for key in KEYS.iter().filter(|key| FOR_BUILD_COST.contains(&key.name) && !has(key.name)) {
                self.set(key, Given::List(Vec::new()))?;
            }
        }
        Ok(())
    }

    /// The key that cannot be given together with this one.
    #[doc(hidden)]
    pub fn alternative_to(key: &Key<Scenario>) -> Option<&'static Key<Scenario>> {
        let pair = ALTERNATIVES.iter().find(|pair| pair.contains(&key.name))?;
        KEYS.iter().find(|other| other.name != key.name && pair.contains(&other.name))
    }

    /// The keys that are not at their defaults, with their values.
    pub(crate) fn values(&self) -> impl Iterator<Item = (&'static Key<Scenario>, toml::Value)> {
        KEYS.iter().filter_map(|key| Some((key, (key.value)(self)?)))
    }

    /// Whether the inputs are read as release 2 read them, so that its designs keep their costs and certificates.
    pub(crate) fn is_of_release_2(&self) -> bool {
        self.defaults == Some(2)
    }

    /// Whether the objective is build cost, whatever the input is.
    pub(crate) fn asks_for_build_cost(&self) -> bool {
        let has_plain_streets =
            (self.streets.is_some() || self.ducts.is_some()) && self.cost.is_empty() && self.cost_column.is_none();
        match self.objective {
            Some(goal) => goal == Goal::Build,
            None => {
                (has_plain_streets && !self.is_of_release_2())
                    || self.values().any(|(key, _)| FOR_BUILD_COST.contains(&key.name))
            }
        }
    }
}

/// As a map of the keys that are set. Bytes in memory are written by their name alone.
impl Serialize for Scenario {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.values().map(|(key, value)| (key.name, value)))
    }
}

/// From such a map. Paths stay as they are written.
impl<'de> Deserialize<'de> for Scenario {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Scenario, D::Error> {
        let mut scenario = Scenario::default();
        for (name, given) in BTreeMap::<String, Given>::deserialize(deserializer)? {
            let key = Scenario::key(&name).map_err(|_| D::Error::custom(format!("a scenario has no key {name}")))?;
            scenario.set(key, given).map_err(|fix| D::Error::custom(format!("{name}: {fix}")))?;
        }
        Ok(scenario)
    }
}

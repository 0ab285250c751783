//! A problem, with the scenario that it was made from.

use std::ops::Deref;
use std::sync::Arc;

use crate::anytime::Budget;
use crate::check::with_entries;
use crate::error::Error;
use crate::export::Library;
use crate::formats::{
    Input, Rows, Salvage, design_to_revise, read_input, read_points, with_locks, with_review, with_revision,
};
use crate::generate::{city, example, town};
use crate::problem::{
    Cost, DigRules, Goal, MaxOutage, Metric, Objective, Positions, Problem, Site, SiteKind, to_mills,
};
use crate::scenario::{FOR_BUILD_COST, KEYS, Key, Scenario, Stage, files_of, parse_metres, parse_place};
use crate::setting::Setting;
use crate::source::Source;

/// Longer than any loop of any problem, and still exact as a whole number.
const MAX_LENGTH: f64 = 1e15;
/// The least and the most metres of separation.
const SEPARATIONS: std::ops::RangeInclusive<f64> = 0.1..=100.0;
/// The metres round an accepted place, unless it has its own.
const ACCEPTED_RADIUS: f64 = 25.0;
/// Keys that mean nothing without one of some others.
const NEEDS: [(&str, &[&str]); 8] = [
    ("freeze", &["revise"]),
    ("max_new_hubs", &["hub_cost_column"]),
    ("lock_all", &["lock"]),
    ("max_join", &["streets", "ducts"]),
    ("hub_layer", &["hub_file"]),
    ("streets_layer", &["streets"]),
    ("ducts_layer", &["ducts"]),
    ("avoid_layer", &["avoid"]),
];

/// A [`Problem`], to which it dereferences, with its [`Scenario`] and what is doubtful about its input. It never
/// changes, and is cheap to clone.
#[derive(Clone)]
pub struct Instance {
    problem: Problem,
    pub(crate) scenario: Scenario,
    pub(crate) warnings: Vec<String>,
    input: Arc<Input>,
}

impl Deref for Instance {
    type Target = Problem;

    fn deref(&self) -> &Problem {
        &self.problem
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.problem.fmt(f)
    }
}

impl Instance {
    /// Reads the inputs of a scenario, and lays its limits over them.
    ///
    /// # Errors
    /// If a file is missing or unusable, with its line and the cause; and [`Error::NoDesign`] if no streets lead from
    /// a tower to a hub.
    pub fn read(scenario: &Scenario) -> Result<Instance, Error> {
        scenario.ensure_inputs_exist()?;
        let read = || {
            ensure_needs(scenario)?;
            let mut input = match &scenario.sites {
                Some(sites) => read_input(sites, scenario)?,
                None if scenario.example => {
                    ensure_read_alike(&Scenario { example: true, ..Scenario::default() }, scenario, "example")?;
                    Input::new(example(), [])
                }
                None if scenario.origin.lines.is_empty() => {
                    return Err(Error::Usage("the scenario has no sites".into()));
                }
                None => {
                    return Err(Error::in_file(
                        &scenario.origin.path,
                        "there is no input; add a line such as sites = \"sites.csv\"",
                    ));
                }
            };
            input.warnings.splice(..0, scenario.changed_inputs());
            Instance::limited(input.into(), scenario.clone())
        };
        read().map_err(|error| scenario.placed(error))
    }

    /// Sites on a plane, under the default rules. Distances are multiplied by `scale`, and need no matrix.
    ///
    /// # Errors
    /// If there is no hub, the sizes disagree, a coordinate is not finite, or a limit on size is exceeded.
    pub fn from_points(
        name: impl Into<String>,
        kinds: Vec<SiteKind>,
        points: Vec<[f64; 2]>,
        metric: Metric,
        scale: f64,
    ) -> Result<Instance, Error> {
        Ok(Instance::in_memory(read_points(name.into(), kinds, points, metric, scale)?))
    }

    fn in_memory(input: Input) -> Instance {
        let scale = input.problem.scale();
        let scenario = Scenario { scale: (scale != 1.0).then_some(scale), ..Scenario::default() };
        Instance { problem: input.problem.clone(), scenario, warnings: input.warnings.clone(), input: input.into() }
    }

    /// The same instance under its scenario as `change` leaves it. Its files are read again only if that changes how.
    ///
    /// # Errors
    /// As for [`Instance::read`]. One that was made in memory takes only limits and settings of the search.
    pub fn with(&self, change: impl FnOnce(&mut Scenario)) -> Result<Instance, Error> {
        let mut scenario = self.scenario.clone();
        change(&mut scenario);
        // A matrix from memory has no scale on record if that is 1.
        scenario.scale = scenario.scale.filter(|&scale| scale != 1.0 || scenario.sites.is_some());
        ensure_needs(&scenario)?;
        let is_same_problem =
            KEYS.iter().all(|key| key.stage == Stage::Search || (key.is_same)(&self.scenario, &scenario));
        if is_same_problem && self.scenario.asks_for_build_cost() == scenario.asks_for_build_cost() {
            return Ok(Instance { scenario, ..self.clone() });
        }
        match ensure_read_alike(&self.scenario, &scenario, &self.name) {
            Ok(()) => Instance::limited(self.input.clone(), scenario),
            Err(_) if scenario.sites.is_some() => Instance::read(&scenario),
            Err(error) => Err(error),
        }
    }

    /// A matrix or points from memory, with the [demand](Problem::demand) of each site in input order.
    ///
    /// # Errors
    /// If there is not one for each site, or the instance is a map or comes from a file, which states its own.
    pub fn with_demands(&self, demands: Vec<u32>) -> Result<Instance, Error> {
        if self.scenario.sites.is_some() || self.scenario.example || self.map().is_some() {
            return Err(Error::Usage(format!(
                "{} has demands of its own; a sites file gives them by {}",
                self.name,
                Setting::DemandColumn
            )));
        }
        let input = Input { problem: self.input.problem.clone().with_demands(demands)?, ..Input::clone(&self.input) };
        Instance::limited(input.into(), self.scenario.clone())
    }

    /// What it was made from, and how it is to be searched.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// What is doubtful about the input, by site id.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn limited(input: Arc<Input>, mut scenario: Scenario) -> Result<Instance, Error> {
        let (mut problem, mut warnings) = (input.problem.clone(), input.warnings.clone());
        if let Some(name) = &scenario.name {
            problem.name.clone_from(name);
        }
        let rules = &mut problem.rules;
        rules.set = scenario.rules.unwrap_or(rules.set);
        rules.max_loop = scenario.max_loop.unwrap_or(rules.max_loop);
        rules.max_chain = scenario.max_chain.unwrap_or(rules.max_chain);
        rules.loops_per_hub = scenario.loops_per_hub.or(rules.loops_per_hub);
        let usual = if input.problem.is_graph() { MaxOutage::Unlimited } else { MaxOutage::Towers(rules.max_chain) };
        if let Objective::Build { max_outage, .. } = &mut problem.objective {
            *max_outage = scenario.max_outage.unwrap_or(usual);
        }
        for id in &scenario.on_loop {
            let tower = named(&problem, id, SiteKind::Tower, Setting::OnLoop)?;
            problem.constraints.on_loop.insert(tower);
        }
        for (hub, ports) in &scenario.ports {
            let hubs: Vec<Site> = match hub {
                Some(id) => vec![named(&problem, id, SiteKind::Hub, Setting::Ports)?],
                None => problem.hubs().filter(|hub| !problem.constraints.ports.contains_key(hub)).collect(),
            };
            problem.constraints.ports.extend(hubs.into_iter().map(|hub| (hub, *ports)));
        }
        let scaled = |length: f64| (length * input.problem.scale()).min(MAX_LENGTH).round() as Cost;
        problem.constraints.max_loop_length = scenario.max_loop_length.map(scaled);
        problem.constraints.max_reach = scenario.max_reach.map(scaled);
        // A graph's budget is in the unit of its file.
        let unit = if problem.is_graph() { problem.scale() as Cost } else { 1 };
        problem.choices.budget = scenario.budget.map(|budget| budget.saturating_mul(unit));
        problem.choices.max_new_hubs = scenario.max_new_hubs;
        if scenario.budget.is_some() && problem.is_graph() && !problem.has_optional_sites() {
            problem.choices.values =
                problem.sites().map(|site| (!problem.is_hub(site)).then_some(to_mills(1.0))).collect();
        }
        if scenario.budget.is_some() && scenario.value_column.is_none() {
            problem.require_protected_towers();
        }
        problem.digs = dig_rules(&problem, &scenario)?;
        let locked = |problem, warnings: &mut _| match &scenario.lock {
            Some(design) => with_locks(problem, design, scenario.lock_all, warnings),
            None => Ok(problem),
        };
        if let Some(map) = problem.map().filter(|_| problem.is_build_cost() && !problem.is_graph())
            && let Some(graph) = map.graph()
        {
            let mut entered = problem.on_streets(map.with_graph(with_entries(&problem, map, graph).into()));
            entered.before_entries = Some(locked(problem, &mut Vec::new())?.into());
            problem = entered;
        }
        let problem = locked(problem, &mut warnings)?;
        scenario.revise = scenario.revise.map(|source| design_to_revise(&problem, &source)).transpose()?;
        let salvage = scenario.revise.as_ref().map(|file| Salvage::read(&problem, file)).transpose()?;
        let mut problem = with_review(problem, &scenario, salvage.as_ref())?;
        if let Some((file, salvage)) = scenario.revise.as_ref().zip(salvage) {
            problem = with_revision(problem, file, salvage, &mut warnings);
        }
        Ok(Instance { problem, scenario, warnings, input })
    }

    /// The same on the very same streets, so that a design's routes hold for both.
    pub(crate) fn with_outage_limit(&self, limit: MaxOutage) -> Instance {
        let mut other = self.clone();
        if let Objective::Build { max_outage, .. } = &mut other.problem.objective {
            (*max_outage, other.scenario.max_outage) = (limit, Some(limit));
        }
        if let Some(before) = &mut other.problem.before_entries {
            Arc::make_mut(before).objective = other.problem.objective.clone();
        }
        other
    }

    /// With only each hub's shortest entry, so that brute force can try every trench.
    #[cfg(test)]
    pub(crate) fn without_entries(&self) -> Instance {
        Instance { problem: self.before_entries().clone(), ..self.clone() }
    }

    #[cfg(test)]
    pub(crate) fn with_choices(&self, choices: crate::problem::Choices) -> Instance {
        let mut other = self.clone();
        other.problem.choices = choices;
        other
    }

    /// With the budget that a run has in fact.
    pub(crate) fn spending(mut self, budget: &Budget) -> Instance {
        self.scenario.time = budget.time_limit();
        self.scenario.iterations = budget.iteration_limit();
        self
    }

    pub(crate) fn library(&self) -> Option<Library> {
        self.input.library
    }

    /// The files that it was read from, which no output may replace.
    pub(crate) fn files(&self) -> Vec<Source> {
        self.scenario.inputs().iter().flat_map(|(_, source)| files_of(source)).collect()
    }
}

fn named(problem: &Problem, id: &str, kind: SiteKind, setting: Setting) -> Result<Site, Error> {
    problem.site(id.trim()).filter(|&site| problem.kind(site) == kind).ok_or_else(|| {
        let kind = if kind == SiteKind::Hub { "hub" } else { "tower" };
        Error::Usage(format!("{setting} names '{id}', but {} has no {kind} with that id", problem.name))
    })
}

pub(crate) fn dig_rules(problem: &Problem, scenario: &Scenario) -> Result<DigRules, Error> {
    let separation = scenario.separation.unwrap_or(DigRules::default().separation);
    if !SEPARATIONS.contains(&separation) {
        let (setting, least, most) = (Setting::Key("separation"), SEPARATIONS.start(), SEPARATIONS.end());
        return Err(Error::Usage(format!("{setting} must be from {least} to {most} m, not {separation}")));
    }
    let position = |text: &str| match problem.site(text.trim()).zip(problem.map()) {
        Some((site, map)) => Some(map.sites.positions[site.index()]),
        None => parse_place(text),
    };
    let accepted = |text: &String| {
        let with_radius =
            || text.rsplit_once(':').and_then(|(place, radius)| position(place).zip(parse_metres(radius).ok()));
        position(text).map(|place| (place, ACCEPTED_RADIUS)).or_else(with_radius).ok_or_else(|| {
            Error::Usage(format!(
                "{} names '{text}', which is no site's id and no longitude,latitude; either may end in a radius, as in 9.52,47.14:50m",
                Setting::Key("accept")
            ))
        })
    };
    let accepted = scenario.accept.iter().map(accepted).collect::<Result<_, _>>()?;
    Ok(DigRules { separation, same_hub: scenario.same_hub, survive_hub_loss: scenario.survive_hub_loss, accepted })
}

fn ensure_needs(scenario: &Scenario) -> Result<(), Error> {
    let given: Vec<&str> = scenario.values().map(|(key, _)| key.name).collect();
    if let Some(key) =
        FOR_BUILD_COST.into_iter().find(|key| given.contains(key) && scenario.objective == Some(Goal::Cable))
    {
        return Err(Error::Usage(format!(
            "{} is for build cost, but {} is cable; leave out one",
            Setting::Key(key),
            Setting::Objective
        )));
    }
    match NEEDS.iter().find(|(key, needs)| given.contains(key) && !needs.iter().any(|need| given.contains(need))) {
        Some((key, needs)) => Err(Error::Usage(format!("{} needs {:#}", Setting::Key(key), Setting::Key(needs[0])))),
        None => Ok(()),
    }
}

/// Fails unless both scenarios make the same input. The error suits the instance `name` if that comes from no file.
fn ensure_read_alike(then: &Scenario, now: &Scenario, name: &str) -> Result<(), Error> {
    if then.asks_for_build_cost() != now.asks_for_build_cost() && now.streets == then.streets {
        let fix = format!("give a sites file and {:#}, such as `ringwright generate` writes", Setting::Streets);
        return Err(Error::Usage(format!("build cost needs streets, and {name} has none; {fix}")));
    }
    // A budget makes the towers optional, which decides how they are joined to the streets.
    let is_first_budget = |key: &str| key == "budget" && then.budget.is_some() != now.budget.is_some();
    let differs =
        |key: &&Key<Scenario>| key.stage == Stage::Reading && key.name != "objective" && !(key.is_same)(then, now);
    match KEYS.iter().find(|key| differs(key) || is_first_budget(key.name)) {
        Some(key) => {
            Err(Error::Usage(format!("{name} is read from no file, and {} needs a sites file", Setting::Key(key.name))))
        }
        None => Ok(()),
    }
}

/// Builds an instance from a square matrix of real distances, a row at a time.
pub struct MatrixBuilder(Rows);

impl MatrixBuilder {
    /// An empty matrix for these sites. Each distance is multiplied by `scale`, and rounded to a whole number.
    ///
    /// # Errors
    /// If there are more than 10,000 sites, or the scale is not above 0.
    pub fn new(kinds: Vec<SiteKind>, scale: f64) -> Result<MatrixBuilder, Error> {
        Rows::new(kinds, scale).map(MatrixBuilder)
    }

    /// Adds the distances from the next site. Its distance to itself is ignored.
    ///
    /// # Errors
    /// If the row does not fit, or a distance is negative, no number, or above 2,147,483,647 once scaled.
    pub fn add_row(&mut self, distances: impl IntoIterator<Item = f64>) -> Result<(), Error> {
        self.0.add_row(distances)
    }

    /// The instance under the default rules, with a warning if rounding matters.
    ///
    /// # Errors
    /// If there is no hub, or rows or positions are missing.
    pub fn build(self, name: impl Into<String>, positions: Positions) -> Result<Instance, Error> {
        self.0.finish(name.into(), positions).map(Instance::in_memory)
    }
}

/// A seeded city with the hubs first, and asymmetric distances in metres. The same arguments give the same city.
///
/// # Errors
/// If there is no hub, or there are more than 10,000 sites.
pub fn generate(towers: usize, hubs: usize, seed: u64) -> Result<Instance, Error> {
    Ok(Instance::in_memory(Input::new(city(towers, hubs, seed)?, [])))
}

/// The sites of [`generate()`] as a map, with great-circle distances and no matrix.
///
/// # Errors
/// If there is no hub, or there are more than 1,000,000 sites.
pub fn generate_map(towers: usize, hubs: usize, seed: u64) -> Result<Instance, Error> {
    Ok(Instance::in_memory(Input::new(town(towers, hubs, seed)?, [])))
}

//! Many searches with different hubs and towers share one budget, by successive halving (Li and others, 2020): each
//! gets a short round, and only the best of those that have had as much get a longer one.

use std::sync::Arc;

use super::hubs::{HubProposer, Hubs};
use super::towers::{Example, propose};
use crate::anytime::{Budget, Interrupted, Rng};
use crate::error::Error;
use crate::problem::{Cost, Design, MILLS, Mills, Problem, Score, Site};
use crate::setting::Setting;
use crate::solve::build::footing::{Footing, lateness};
use crate::solve::build::search::{self, BuildSearch};
use crate::solve::search::{Search, Snapshot};

/// One in so many goes on to the next round. More tries more, and judges more hastily.
const ONE_IN: usize = 4;
/// The last share of the work goes to the best alone.
const FINAL_SHARE: f64 = 0.3;
/// A round is begun only if the work that is left would pay for it so many times.
const AFFORDABLE: u64 = 6;
/// The most that wait for another round. Each holds a layout, and perhaps a model.
const MOST_WAITING: usize = 16;
/// The work of mending a first layout, for each tower; and that of making a model, for each edge.
const MENDING_WORK: u64 = 200;
const MODEL_WORK: u64 = 12;
/// So many choices of hubs may fail before the first that has a design.
const FIRST_TRIES: usize = 40;
/// A first layout that is off the budget by more than this share is chosen again, by what it has shown.
const WIDE_OF_BUDGET: f64 = 0.1;
/// A design for the required towers is given up as too dear after so many rounds, if it is over by more than this share.
const HOPELESS: (usize, f64) = (3, 0.05);

/// Less is better: whether it is over the outage limit, by how much it is over the budget, and its score.
type Rank = (bool, Mills, Score);

pub(crate) struct Entrant<'i> {
    search: BuildSearch<'i>,
    footing: Arc<Footing>,
    hubs: Hubs,
    number: u64,
    /// How many rounds it has ended, and whether it is in another.
    rounds: usize,
    is_running: bool,
    jobs_out: usize,
}

/// All that it takes to make an entrant.
pub(crate) struct Entry<'i> {
    problem: &'i Problem,
    hubs: Hubs,
    footing: Option<Arc<Footing>>,
    example: Option<Example>,
    /// The towers that others with these hubs have. Where the trench is all the cost, to try them again gains nothing.
    taken: Vec<Vec<Site>>,
    rng: Rng,
}

pub(crate) enum Job<'i> {
    Enter(Entry<'i>),
    Work(u64, search::Task<'i>),
}

pub(crate) enum Done<'i> {
    Entered(Option<Box<Entrant<'i>>>),
    Worked(u64, search::Done<'i>),
}

pub(crate) struct Race<'i> {
    problem: &'i Problem,
    /// The best is first.
    entrants: Vec<Entrant<'i>>,
    /// Per round, the ranks with which entrants have ended it.
    results: Vec<Vec<Rank>>,
    proposer: HubProposer<'i>,
    entered: u64,
    /// The work of entering; and that with a first round.
    first_work: u64,
    entry_work: u64,
    /// The work that goes to the best before the next entry, for entries that came to nothing.
    owed: u64,
    spent: u64,
    rng: Rng,
}

impl<'i> Entrant<'i> {
    fn rank(&self) -> Rank {
        (self.search.terms.is_nearest, self.search.layout().over_budget(), self.search.score())
    }

    fn example(&self) -> Example {
        Example { towers: self.search.layout().chosen(), cost: self.search.layout().totals().cost() }
    }
}

impl<'i> Entry<'i> {
    /// The first entrant is not shaken, and may take the whole `budget` to find a design.
    fn enter(
        mut self,
        starts: &[Design],
        budget: Option<&Budget>,
        is_late: Interrupted<'_>,
    ) -> (Result<Entrant<'i>, Error>, u64) {
        let is_known = self.footing.is_some();
        let footing = match self
            .footing
            .map_or_else(|| Footing::new(self.problem.opening(&self.hubs), is_late).map(Arc::new), Ok)
        {
            Ok(footing) => footing,
            Err(error) => {
                return (Err(error), MODEL_WORK * self.problem.graph().map_or(1, |graph| graph.all.len()) as u64);
            }
        };
        let (model, candidates) = (footing.model(), &self.problem.choices.candidates);
        let prices: Mills = self.hubs.iter().map(|hub| candidates[hub].price).sum();
        let allowance = self.problem.budget().map(|budget| budget * MILLS as Mills - prices);
        let (towers, work) =
            propose(model, allowance, self.example.as_ref(), Some(&mut self.rng).filter(|_| budget.is_none()));
        if self.taken.contains(&towers) {
            return (Err(self.problem.none_found("these towers have been tried".into())), 1 + work);
        }
        let brief = Budget::iterations(MENDING_WORK * model.towers.len() as u64);
        let search = BuildSearch::on(&footing, towers, starts, self.rng, budget.unwrap_or(&brief), is_late);
        let modelling = if is_known { 0 } else { MODEL_WORK * model.network.edges.len() as u64 };
        let work = 1
            + work
            + modelling
            + search.as_ref().map_or(brief.iteration_limit().unwrap_or(0), |search| 2 * search.rounds.lay_work);
        (
            search.map(|search| Entrant {
                search,
                footing,
                hubs: self.hubs,
                number: 0,
                rounds: 0,
                is_running: true,
                jobs_out: 0,
            }),
            work,
        )
    }
}

impl<'i> Race<'i> {
    /// # Errors
    /// If no design within the limits is found in the budget of time, or none within that of money.
    pub fn new(problem: &'i Problem, seed: u64, starts: &[Design], budget: &Budget) -> Result<Race<'i>, Error> {
        let (proposer, rng, is_late) = (HubProposer::new(problem), Rng::new(seed), &lateness(budget));
        let started = starts.iter().map(|start| start.hubs_opened(problem)).find(|hubs| proposer.allows(hubs));
        let Some(mut hubs) = started.or_else(|| proposer.first()) else {
            let (setting, column) = (Setting::Key("max_new_hubs"), Setting::Key("hub_cost_column"));
            return Err(problem
                .no_design(format!("{setting} leaves too few of the hubs that have a price in {column}; raise it")));
        };
        let mut race = Race {
            problem,
            entrants: Vec::new(),
            results: Vec::new(),
            proposer,
            entered: 0,
            first_work: 0,
            entry_work: 0,
            owed: 0,
            spent: 0,
            rng,
        };
        let (brief, mut failure) = (budget.part(0, 1 + 3 * usize::from(problem.has_candidate_hubs())), None);
        for _ in 0..FIRST_TRIES {
            let (entrant, work) = race.entry(hubs.clone()).enter(starts, Some(&brief), is_late);
            match entrant {
                Ok(entrant) => race.admit(entrant, work),
                Err(error) => failure = failure.or(Some(error)),
            }
            let is_sound = race.entrants.first().is_some_and(|best| matches!(best.rank(), (false, 0, _)));
            match race.proposer.next(&hubs, &mut race.rng).filter(|_| !is_sound && !budget.is_over()) {
                Some(other) => hubs = other,
                None => break,
            }
        }
        let Some(best) = race.entrants.first() else { return Err(failure.expect("an entry has failed")) };
        let (layout, hubs) = (best.search.layout(), best.hubs.clone());
        let is_wide = layout
            .occupancy
            .allowance
            .is_some_and(|allowance| (layout.totals().cost() as f64) < (1.0 - WIDE_OF_BUDGET) * allowance as f64);
        if is_wide
            && layout.totals().lost > 0
            && !budget.is_over()
            && let (Ok(entrant), work) = race.entry(hubs).enter(&[], Some(&brief), is_late)
        {
            race.admit(entrant, work);
        }
        race.get_within_budget(budget)?;
        Ok(race)
    }

    /// Works on until the towers that must be served cost no more than the budget of money.
    fn get_within_budget(&mut self, budget: &Budget) -> Result<(), Error> {
        let (problem, mut rounds) = (self.problem, 0);
        while let best = &mut self.entrants[0].search
            && let over @ 1.. = best.layout().over_budget()
        {
            let (cost, limit) = (best.terms.build_cost(best.layout()), problem.budget().unwrap_or(0));
            rounds += usize::from(best.rounds.has_ended());
            let is_hopeless = rounds >= HOPELESS.0 && over as f64 > HOPELESS.1 * MILLS * cost as f64;
            if is_hopeless
                || !best.has_choices()
                || budget.is_over()
                || budget.iteration_limit().is_some_and(|limit| best.rounds.spent >= limit)
            {
                let setting = Setting::Key("budget");
                return Err(problem.none_found(format!("the sites that must be served cost {cost}, which is more than the {setting} of {limit}; raise it, or give more sites a value")));
            }
            let (done, work) = BuildSearch::run(best.next(u64::MAX / 8), &|| budget.is_over());
            best.absorb(done, work);
        }
        Ok(())
    }

    fn entry(&mut self, hubs: Hubs) -> Entry<'i> {
        self.proposer.note_tried(&hubs);
        let footing = self.entrants.iter().find(|entrant| entrant.hubs == hubs).map(|entrant| entrant.footing.clone());
        let is_tree = |entrant: &&Entrant<'_>| {
            entrant.hubs == hubs
                && entrant.footing.model().limit.is_none()
                && entrant.footing.model().price(usize::MAX) == 0.0
        };
        let taken = self.entrants.iter().filter(is_tree).map(|entrant| entrant.search.layout().chosen()).collect();
        Entry {
            taken,
            problem: self.problem,
            hubs,
            footing,
            example: self.entrants.first().map(Entrant::example),
            rng: self.rng.fork(),
        }
    }

    fn admit(&mut self, entrant: Entrant<'i>, work: u64) {
        self.entered += 1;
        (self.first_work, self.entry_work) = (work, work + entrant.search.rounds.length());
        self.entrants.push(Entrant { number: self.entered, is_running: entrant.search.has_choices(), ..entrant });
        self.entrants.sort_by_key(Entrant::rank);
    }

    /// The place of an entrant that has earned another round, the most advanced first.
    fn promoted(&self, left: u64) -> Option<usize> {
        let has_earned = |entrant: &Entrant<'_>| {
            let Some(results) = entrant.rounds.checked_sub(1).map(|round| &self.results[round]) else { return false };
            let better = results.iter().filter(|&&rank| rank < entrant.rank()).count();
            let as_good = self.results.get(entrant.rounds).map_or(0, Vec::len)
                + self.entrants.iter().filter(|other| other.is_running && other.rounds == entrant.rounds).count();
            // Ties would otherwise all go on.
            better < results.len() / ONE_IN
                && as_good < 2 * (results.len() / ONE_IN)
                && AFFORDABLE * entrant.search.rounds.length() <= left
        };
        let waiting =
            self.entrants.iter().enumerate().filter(|(_, entrant)| !entrant.is_running && has_earned(entrant));
        waiting.min_by_key(|(place, entrant)| (std::cmp::Reverse(entrant.rounds), *place)).map(|(place, _)| place)
    }

    fn work(&mut self, place: usize, left: u64) -> Job<'i> {
        let entrant = &mut self.entrants[place];
        (entrant.is_running, entrant.jobs_out) = (true, entrant.jobs_out + 1);
        Job::Work(entrant.number, entrant.search.next(left))
    }
}

impl<'i> Search for Race<'i> {
    type Job = Job<'i>;
    type Done = Done<'i>;

    fn cost(&self) -> Cost {
        self.entrants[0].search.cost()
    }

    /// A design that is within the outage limit beats every other.
    fn score(&self) -> Score {
        let (is_nearest, _, (lost, cost)) = self.entrants[0].rank();
        (lost + Mills::from(is_nearest) * (Mills::MAX / 2), cost)
    }

    fn snapshot(&self) -> Snapshot {
        self.entrants[0].search.snapshot()
    }

    fn has_choices(&self) -> bool {
        self.entrants[0].search.has_choices()
    }

    /// The prover of build cost finds no designs, and starts come in at the beginning.
    fn adopt(&mut self, _: &Design) {}

    fn next(&mut self, left: u64) -> Job<'i> {
        if (left as f64) < FINAL_SHARE * self.spent.saturating_add(left) as f64 {
            return self.work(0, left);
        }
        let is_due = |entrant: &Entrant<'_>| {
            entrant.is_running
                && entrant.jobs_out == 0
                && (entrant.rounds > 0 || AFFORDABLE * self.entry_work <= 2 * left)
        };
        if let Some(place) = self.entrants.iter().position(is_due).or_else(|| self.promoted(left)) {
            return self.work(place, left);
        }
        let (best, has_time) = (self.entrants[0].hubs.clone(), AFFORDABLE * self.entry_work <= left);
        let keeps_hubs = has_time && self.problem.has_optional_sites() && self.rng.chance(0.5);
        // Other hubs can differ so much that even a first design shows it.
        let is_worthwhile = AFFORDABLE * self.first_work <= left && self.owed == 0;
        let other = self.proposer.next(&best, &mut self.rng).filter(|_| is_worthwhile && !keeps_hubs);
        if other.is_none() && !(has_time && is_worthwhile) {
            return self.work(0, left);
        }
        // Once their neighbours have been tried, the leaders get new starts.
        let leader = self.rng.below(self.entrants.len().min(ONE_IN));
        Job::Enter(self.entry(other.unwrap_or_else(|| self.entrants[leader].hubs.clone())))
    }

    fn run(job: Job<'i>, interrupted: Interrupted<'_>) -> (Done<'i>, u64) {
        match job {
            Job::Enter(entry) => {
                let (entrant, work) = entry.enter(&[], None, interrupted);
                (Done::Entered(entrant.ok().map(Box::new)), work)
            }
            Job::Work(number, task) => {
                let (done, work) = BuildSearch::run(task, interrupted);
                (Done::Worked(number, done), work)
            }
        }
    }

    fn absorb(&mut self, done: Done<'i>, moves: u64) {
        self.spent += moves;
        match done {
            Done::Entered(None) if self.problem.has_candidate_hubs() => {}
            Done::Entered(None) => self.owed += self.entry_work,
            Done::Entered(Some(entrant)) => self.admit(*entrant, moves),
            Done::Worked(number, done) => {
                let Some(entrant) = self.entrants.iter_mut().find(|entrant| entrant.number == number) else { return };
                entrant.search.absorb(done, moves);
                entrant.jobs_out -= 1;
                self.owed = self.owed.saturating_sub(moves);
                if entrant.is_running && entrant.search.rounds.has_ended() {
                    self.results.resize(self.results.len().max(entrant.rounds + 1), Vec::new());
                    self.results[entrant.rounds].push(entrant.rank());
                    (entrant.is_running, entrant.rounds) = (false, entrant.rounds + 1);
                }
                self.entrants.sort_by_key(Entrant::rank);
            }
        }
        // The worst of those that have had as many rounds as most others goes.
        let waiting = || {
            self.entrants
                .iter()
                .enumerate()
                .skip(1)
                .filter(|(_, entrant)| !entrant.is_running || entrant.search.rounds.spent == 0)
        };
        if waiting().count() > MOST_WAITING {
            let peers = |entrant: &Entrant<'_>| waiting().filter(|(_, other)| other.rounds == entrant.rounds).count();
            let worst = waiting().max_by_key(|&(place, entrant)| (peers(entrant), place)).map(|(place, _)| place);
            self.entrants.remove(worst.expect("some are waiting"));
        }
    }
}

//! The search that suits an instance's objective.

use super::options::{Options, Start};
use crate::anytime::Interrupted;
use crate::error::Error;
use crate::model::{Cost, Design, Instance, Routes};
use crate::search::routing::{self, Routing};
use crate::{build, search};

pub(crate) enum Searcher<'i> {
    Cable(search::Search<'i>),
    Routing(Box<Routing<'i>>),
    Build(Box<build::Search<'i>>),
}

pub(crate) enum Job<'i> {
    Cable(search::Job<'i>),
    Routing(routing::Job<'i>),
    Build(build::Job<'i>),
}

pub(crate) enum Done<'i> {
    Cable(search::Done),
    Routing(routing::Done),
    Build(build::Done<'i>),
}

impl<'i> Job<'i> {
    /// The result, and the work that it took in moves.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Done<'i>, u64) {
        match self {
            Job::Cable(job) => {
                let (done, moves) = job.run(interrupted);
                (Done::Cable(done), moves)
            }
            Job::Routing(job) => {
                let (done, moves) = job.run(interrupted);
                (Done::Routing(done), moves)
            }
            Job::Build(job) => {
                let (done, moves) = job.run(interrupted);
                (Done::Build(done), moves)
            }
        }
    }
}

impl<'i> Searcher<'i> {
    /// A search that has a first design already. If it finds none quickly, it goes on from the `stored` one, or else
    /// spends the budget on looking.
    pub fn new(
        instance: &'i Instance,
        starts: &[Start],
        stored: impl FnOnce() -> Option<Design>,
        options: &Options,
    ) -> Result<Searcher<'i>, Error> {
        if instance.prices().is_some() {
            let starts: Vec<_> = starts.iter().map(|start| (&start.design, start.routes.as_ref())).collect();
            return Ok(Searcher::Build(Box::new(build::Search::new(
                instance,
                options.seed,
                &starts,
                &options.budget,
            )?)));
        }
        if let Some(mut search) = Routing::new(instance, options.seed) {
            search.adopt_all(starts.iter().map(|start| &start.design));
            return Ok(Searcher::Routing(Box::new(search)));
        }
        let starts: Vec<&Design> = starts.iter().map(|start| &start.design).collect();
        let search = search::Search::new(instance, options.seed, &starts).or_else(|error| {
            let stored = stored();
            let starts: Vec<&Design> = starts.iter().copied().chain(&stored).collect();
            let resumed =
                if stored.is_some() { search::Search::new(instance, options.seed, &starts) } else { Err(error) };
            resumed.or_else(|_| search::Search::insist(instance, options.seed, &starts, &options.budget))
        });
        search.map(Searcher::Cable)
    }

    pub fn has_choices(&self) -> bool {
        match self {
            Searcher::Cable(search) => search.has_choices(),
            Searcher::Routing(_) => true,
            Searcher::Build(search) => search.has_choices(),
        }
    }

    pub fn cost(&self) -> Cost {
        match self {
            Searcher::Cable(search) => search.cost(),
            Searcher::Routing(search) => search.schedule.cost(),
            Searcher::Build(search) => search.cost(),
        }
    }

    pub fn design(&self) -> (Design, Option<Routes>) {
        match self {
            Searcher::Cable(search) => (search.design(), None),
            Searcher::Routing(search) => (search.design(), None),
            Searcher::Build(search) => {
                let (design, routes) = search.design();
                (design, Some(routes))
            }
        }
    }

    /// [`design`](Searcher::design), with as much of the copying as possible left for later.
    pub fn snapshot(&self) -> Box<dyn FnOnce() -> (Design, Option<Routes>)> {
        if let Searcher::Cable(search) = self {
            let design = search.snapshot();
            return Box::new(|| (design(), None));
        }
        let design = self.design();
        Box::new(|| design)
    }

    /// Takes in a valid design that the prover found. The prover of build cost finds none.
    pub fn adopt(&mut self, instance: &Instance, design: &Design) {
        match self {
            Searcher::Cable(search) => search.adopt(instance, design),
            Searcher::Routing(search) => search.adopt_all([design]),
            Searcher::Build(_) => {}
        }
    }

    pub fn next(&mut self, left: u64) -> Job<'i> {
        match self {
            Searcher::Cable(search) => Job::Cable(search.next(left)),
            Searcher::Routing(search) => Job::Routing(search.schedule.next(left)),
            Searcher::Build(search) => Job::Build(search.next(left)),
        }
    }

    pub fn absorb(&mut self, done: Done<'i>, moves: u64) {
        match (self, done) {
            (Searcher::Cable(search), Done::Cable(done)) => search.absorb(done, moves),
            (Searcher::Routing(search), Done::Routing(done)) => search.schedule.absorb(done, moves),
            (Searcher::Build(search), Done::Build(done)) => search.absorb(done, moves),
            _ => unreachable!("a job returns to the search that made it"),
        }
    }
}

//! The files that show a design: drawn as a run ends, or later from its outcome.

use super::judged::Judged;
use super::outcome::Outcome;
use super::provenance::provenance;
use crate::anytime::{Interrupted, Provenance};
use crate::build::RoutedDesign;
use crate::error::Error;
use crate::export::{design_file, routed_endings, routed_files, solution_ending, solution_text};
use crate::model::{Design, Instance};
use crate::report::{History, page};

/// The page, and the routed files in the order of their paths.
pub(crate) struct Views {
    pub page: String,
    pub routed: Vec<Option<Vec<u8>>>,
}

impl Views {
    pub fn new(
        instance: &Instance,
        design: &Design,
        build: Option<&RoutedDesign<'_>>,
        history: &History,
        made_with: &Provenance,
    ) -> Result<Views, Error> {
        std::thread::scope(|scope| {
            let routed = build.map(|build| scope.spawn(|| routed_files(build, made_with, None)));
            let page = page(instance, design, build, history);
            let routed = routed.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            Ok(Views { page, routed: routed.transpose()?.unwrap_or_default() })
        })
    }
}

/// Whether the two sides of each loop are routed apart, where the design has no routes of its own.
#[derive(Clone, Copy)]
pub(crate) enum Apart<'a> {
    No,
    Until(Interrupted<'a>),
    /// As in a run that has ended. Its clock may have cut the routing short, so that is not done again.
    AsIn(&'a Outcome),
}

/// A map's design along its ducts.
pub(super) fn built<'a>(instance: &'a Instance, best: &'a Judged, apart: Apart<'a>) -> Option<RoutedDesign<'a>> {
    let (map, design) = (instance.map.as_deref()?, &best.design);
    Some(match (&best.routes, apart) {
        (Some(routes), _) => RoutedDesign::along(instance, map, design, routes),
        (None, Apart::AsIn(ended @ Outcome { routes_apart: Some(routes), quantities: Some(quantities), .. }))
            if ended.design == *design =>
        {
            let mut build = RoutedDesign::along(instance, map, design, routes);
            build.quantities = quantities.clone();
            build
        }
        (None, Apart::AsIn(ended)) => RoutedDesign::new(instance, map, design, ended.is_diverse.then_some(&|| false)),
        (None, Apart::Until(interrupted)) => RoutedDesign::new(instance, map, design, Some(interrupted)),
        (None, Apart::No) => RoutedDesign::new(instance, map, design, None),
    })
}

impl Outcome {
    /// What follows `NAME.` in the name of each file that shows this outcome of `instance`. The first is the design,
    /// with all that [`check_file`](crate::check_file) needs.
    pub fn endings(&self, instance: &Instance) -> Vec<&'static str> {
        let certificate = self.certificate.as_ref().map(|_| "certificate.json");
        let others = ["txt", "html"].into_iter().chain(solution_ending(instance)).chain(certificate);
        routed_endings(instance).into_iter().chain(others).collect()
    }

    /// The content of the file with one of the [`endings`](Outcome::endings), such as `html` or `geojson`.
    ///
    /// # Errors
    /// If there is no such file, or the outcome is not of this instance.
    pub fn file(&self, instance: &Instance, ending: &str) -> Result<Vec<u8>, Error> {
        let endings = self.endings(instance);
        let absent = || Error::Usage(format!("{} has no .{ending} file; it has .{}", self.name, endings.join(", .")));
        let (best, made_with) = (self.judged(instance)?, provenance(instance, self.is_diverse, None));
        let build = || built(instance, &best, Apart::AsIn(self));
        match (ending, &self.certificate, &best.routes) {
            _ if !endings.contains(&ending) => Err(absent()),
            ("txt", ..) => Ok(best.design.to_string().into()),
            ("html", ..) => Ok(page(instance, &best.design, build().as_ref(), &self.history).into()),
            ("sol" | "tour", ..) => solution_text(instance, &best.design, best.cost)
                .ok_or_else(absent)?
                .map(Vec::from)
                .map_err(Error::Usage),
            ("certificate.json", Some(certificate), _) => Ok(certificate.to_string().into()),
            ("trench.txt", _, Some(routes)) => Ok(design_file(instance, &best.design, routes, &made_with)),
            _ => {
                routed_files(&build().ok_or_else(absent)?, &made_with, Some(ending))?.pop().flatten().ok_or_else(absent)
            }
        }
    }

    pub(super) fn judged(&self, instance: &Instance) -> Result<Judged, Error> {
        Judged::new(instance, self.design.clone(), self.routes.clone())
            .map_err(|_| Error::Usage(format!("the design of {} is not valid for {}", self.name, instance.name)))
    }
}

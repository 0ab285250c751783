//! What files of earlier releases need to be read as today's: one step for each format.
//!
//! A certificate's is in `certificate/subject.rs`, since its judge must be readable alone.

use crate::anytime::Provenance;
use crate::gis::Position;
use crate::problem::{MAX_SITES, Problem, Site};

/// Design layers. Release 1 numbered the rows of some files that now have ids, such as those with a column `poi_id`. A cable is taken
/// for one of its own if its line passes the sites of those rows, and not the sites with those ids.
pub(super) fn upgrade_cable(problem: &Problem, ids: &[String], line: Option<&[Position]>) -> Option<Vec<Site>> {
    let line = line?;
    let positions = &problem.map()?.sites.positions;
    let rows: Vec<Site> = ids
        .iter()
        .map(|id| id.parse().ok().filter(|&row| row < positions.len()).map(Site::at))
        .collect::<Option<_>>()?;
    let is_passed = |site: Site| line.contains(&positions[site.index()]);
    let fits_ids = || ids.iter().all(|id| problem.site(id).is_some_and(is_passed));
    (rows.iter().all(|&row| is_passed(row)) && !fits_ids()).then_some(rows)
}

/// Records. Release 1 knew a plane by the digest of all its distances, which `matrix` gives, and not by its points.
pub(crate) fn upgrade_record<'d>(
    then: &mut Provenance,
    now: &Provenance,
    problem: &Problem,
    matrix: impl FnOnce() -> &'d String,
) {
    if let (Some(points), Some(distances)) = (now.inputs.get("points"), then.inputs.get("matrix"))
        && problem.site_count() <= MAX_SITES
        && distances == matrix()
    {
        then.inputs.remove("matrix");
        then.inputs.insert("points".into(), points.clone());
    }
}

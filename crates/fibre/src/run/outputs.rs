//! Every file that shows a design. A new one is one row of [`OUTPUTS`].

use super::content::{Content, Made};
use crate::error::Error;
use crate::export::Library;
use crate::instance::Instance;

/// One kind of file.
pub(crate) struct Output {
    /// What follows `NAME.`.
    pub ending: &'static str,
    /// Its key in the JSON.
    pub key: &'static str,
    pub holds: Holds,
    pub suits: fn(&Instance) -> bool,
    pub make: fn(&Content<'_>) -> Made,
}

/// How much of a design can be read back from a file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Holds {
    Nothing,
    /// Which sites each cable joins, by their order in the input.
    Cables,
    /// Also where the cables lie.
    Routes,
}

fn is_map(instance: &Instance) -> bool {
    instance.map().is_some() && !instance.is_graph()
}

fn has_pack(instance: &Instance) -> bool {
    is_map(instance) && instance.is_build_cost()
}

/// Of those that hold a design, the first that suits an instance is the one to read.
pub(crate) static OUTPUTS: &[Output] = &[
    Output {
        ending: "geojson",
        key: "geojson",
        holds: Holds::Routes,
        suits: is_map,
        make: |content| content.geojson(),
    },
    #[cfg(feature = "map-formats")]
    Output {
        ending: "gpkg",
        key: "geopackage",
        holds: Holds::Routes,
        suits: is_map,
        make: |content| content.geopackage(),
    },
    Output {
        ending: "materials.csv",
        key: "materials",
        holds: Holds::Nothing,
        suits: is_map,
        make: |content| content.materials(),
    },
    Output { ending: "cuts.csv", key: "cuts", holds: Holds::Nothing, suits: is_map, make: |content| content.cuts() },
    #[cfg(feature = "map-formats")]
    Output {
        ending: "xlsx",
        key: "workbook",
        holds: Holds::Nothing,
        suits: has_pack,
        make: |content| content.workbook(),
    },
    Output {
        ending: "splices.csv",
        key: "splices",
        holds: Holds::Nothing,
        suits: has_pack,
        make: |content| content.splices(),
    },
    Output {
        ending: "routes.csv",
        key: "routes",
        holds: Holds::Nothing,
        suits: has_pack,
        make: |content| content.routes(),
    },
    Output {
        ending: "crossings.csv",
        key: "crossings",
        holds: Holds::Nothing,
        suits: has_pack,
        make: |content| content.crossings(),
    },
    Output {
        ending: "rollout.csv",
        key: "build_order",
        holds: Holds::Nothing,
        suits: |instance| has_pack(instance) && instance.scenario().rollout.is_some(),
        make: |content| content.build_order(),
    },
    Output { ending: "kml", key: "kml", holds: Holds::Nothing, suits: has_pack, make: |content| content.kml() },
    Output { ending: "ofds.json", key: "ofds", holds: Holds::Nothing, suits: has_pack, make: |content| content.ofds() },
    Output {
        ending: "trench.txt",
        key: "trench",
        holds: Holds::Routes,
        suits: |instance| instance.is_graph(),
        make: |content| content.trench(),
    },
    Output { ending: "txt", key: "design", holds: Holds::Cables, suits: |_| true, make: |content| content.text() },
    Output { ending: "html", key: "page", holds: Holds::Nothing, suits: |_| true, make: |content| content.page() },
    Output {
        ending: "sol",
        key: "solution",
        holds: Holds::Cables,
        suits: |instance| instance.library() == Some(Library::Vrplib),
        make: |content| content.solution(Library::Vrplib),
    },
    Output {
        ending: "tour",
        key: "solution",
        holds: Holds::Cables,
        suits: |instance| instance.library() == Some(Library::Tsplib),
        make: |content| content.solution(Library::Tsplib),
    },
];

/// The files that lie beside those, by what follows `NAME.`.
pub(crate) const CERTIFICATE: &str = "certificate.json";
pub(crate) const RECORD: &str = "record.json";
pub(crate) const SCENARIO: &str = "scenario.toml";

pub(super) fn outputs_of(instance: &Instance) -> impl Iterator<Item = &'static Output> {
    OUTPUTS.iter().filter(|output| (output.suits)(instance))
}

/// The endings with which a map's files would be named like the planner's own: its sites, hubs, streets, ducts or areas.
/// An earlier design does not count, since every phase of a network has the same name.
pub(super) fn taken_endings(instance: &Instance) -> Vec<&'static str> {
    let scenario = instance.scenario();
    let inputs = [&scenario.sites, &scenario.hub_file, &scenario.streets, &scenario.ducts, &scenario.avoid]
        .into_iter()
        .flatten();
    let names = inputs.filter_map(|input| input.on_disk()?.file_name()).filter(|_| is_map(instance));
    let names: Vec<String> = names.map(|name| name.to_string_lossy().to_lowercase()).collect();
    let is_taken = |ending: &&str| names.contains(&format!("{}.{ending}", instance.name).to_lowercase());
    OUTPUTS.iter().map(|output| output.ending).filter(is_taken).collect()
}

/// The endings of the files that hold a design, the fullest first.
pub(crate) fn design_endings() -> impl Iterator<Item = &'static str> {
    OUTPUTS.iter().filter(|output| output.holds > Holds::Nothing).map(|output| output.ending)
}

/// Makes several files side by side.
pub(super) fn make_all(
    outputs: &[&Output],
    content: &Content<'_>,
) -> Result<Vec<Result<Vec<u8>, &'static str>>, Error> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = outputs.iter().map(|output| scope.spawn(|| (output.make)(content))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

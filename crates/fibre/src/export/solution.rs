//! A design as a VRPLIB solution or a TSPLIB tour.

use std::fmt::Write;

use crate::model::{Cost, Design, Instance, Library};

/// What follows the instance's name in the name of that file, if it gets one.
pub(crate) fn solution_ending(instance: &Instance) -> Option<&'static str> {
    instance.library.map(|library| match library {
        Library::Tsplib => "tour",
        Library::Vrplib => "sol",
    })
}

/// The text of that file, or why its format cannot hold the design.
pub(crate) fn solution_text(instance: &Instance, design: &Design, cost: Cost) -> Option<Result<String, String>> {
    let (library, ending, name) = (instance.library?, solution_ending(instance)?, &instance.name);
    let unfit = |what: &str| Some(Err(format!("there is no {name}.{ending}, since that format cannot hold {what}")));
    let cost = instance.unscaled(cost).map_or(cost.to_string(), |cost| cost.to_string());
    let routes: Vec<_> = design.loops.iter().map(|ring| &ring.towers).filter(|towers| !towers.is_empty()).collect();
    let mut text = String::new();
    match library {
        _ if design.loops.iter().any(|ring| !ring.chains.is_empty()) => return unfit("chains"),
        _ if instance.hubs().count() > 1 => return unfit("several depots"),
        Library::Tsplib if routes.len() > 1 => return unfit("several loops"),
        Library::Tsplib => {
            let (name, sites) = (name.replace(char::is_control, " "), instance.site_count());
            let _ = writeln!(text, "NAME : {name}.tour\nCOMMENT : Length = {cost}\nTYPE : TOUR\nDIMENSION : {sites}");
            text += "TOUR_SECTION\n";
            for site in instance.hubs().chain(routes.into_iter().flatten().copied()) {
                let _ = writeln!(text, "{}", site.index() + 1);
            }
            text += "-1\nEOF\n";
        }
        Library::Vrplib => {
            for (number, towers) in (1..).zip(routes) {
                let _ = write!(text, "Route #{number}:");
                towers.iter().for_each(|tower| _ = write!(text, " {tower}"));
                text.push('\n');
            }
            let _ = writeln!(text, "Cost {cost}");
        }
    }
    Some(Ok(text))
}

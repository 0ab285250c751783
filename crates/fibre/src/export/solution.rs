//! A design as a VRPLIB solution or a TSPLIB tour.

use std::fmt::Write;

use crate::problem::{Cost, Design, Problem};

/// A family of benchmark files, which has a format of its own for designs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Library {
    Tsplib,
    Vrplib,
}

/// The text of a solution, or what its format cannot hold.
pub(crate) fn solution_text(
    problem: &Problem,
    library: Library,
    design: &Design,
    cost: Cost,
) -> Result<String, &'static str> {
    let cost = problem.unscaled(cost).map_or(cost.to_string(), |cost| cost.to_string());
    let routes: Vec<_> = design.loops.iter().map(|ring| &ring.towers).filter(|towers| !towers.is_empty()).collect();
    let mut text = String::new();
    match library {
        _ if design.loops.iter().any(|ring| !ring.chains.is_empty()) => return Err("chains"),
        _ if problem.hubs().count() > 1 => return Err("several depots"),
        Library::Tsplib if routes.len() > 1 => return Err("several loops"),
        Library::Tsplib => {
            let (name, sites) = (problem.name.replace(char::is_control, " "), problem.site_count());
            let _ = writeln!(text, "NAME : {name}.tour\nCOMMENT : Length = {cost}\nTYPE : TOUR\nDIMENSION : {sites}");
            text += "TOUR_SECTION\n";
            for site in problem.hubs().chain(routes.into_iter().flatten().copied()) {
                let _ = writeln!(text, "{}", site.index() + 1);
            }
            text += "-1\nEOF\n";
        }
        Library::Vrplib => {
            for (number, towers) in (1..).zip(routes) {
                let _ = write!(text, "Route #{number}:");
                for tower in towers {
                    let _ = write!(text, " {tower}");
                }
                text.push('\n');
            }
            let _ = writeln!(text, "Cost {cost}");
        }
    }
    Ok(text)
}

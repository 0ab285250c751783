//! The schedule of crossings: the bridges and tunnels that the trench runs on, and the main roads, railways and water
//! that it crosses.

use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::passage::{Passage, Step, TrenchStatus, passages, trench_statuses};
use crate::assess::assessed::AssessedDesign;
use crate::check::same_drops;
use crate::gis::Position;
use crate::problem::Prices;
use crate::streets::{Class, CrossingKind, Landmark, StreetTable};

/// Lines of one kind and name are one crossing if each is within so many metres of the one before, as the tracks of a
/// railway, two carriageways or the banks of a stream are. More would merge crossings that need permits of their own.
const SAME_CROSSING: f64 = 30.0;

pub(crate) struct Crossing {
    pub kind: CrossingKind,
    /// Of what is crossed. It is empty if the map has none.
    pub name: String,
    /// The label of the street that the trench is in.
    pub street: String,
    /// Such as `on a bridge` or `over a culvert`.
    pub how: &'static str,
    /// Where the first of its cables comes to it.
    pub position: Position,
    /// Along a bridge or a tunnel, or from the first line that is crossed to the last. One line has no width.
    pub metres: f64,
    pub status: TrenchStatus,
    /// By their places among the design's cables, ascending.
    pub cables: Vec<usize>,
}

struct Survey<'a> {
    table: &'a StreetTable,
    lines: Lines<'a>,
    statuses: Vec<TrenchStatus>,
    found: Vec<Crossing>,
    /// The crossings within each duct that has been walked, and those at each junction.
    in_duct: FxHashMap<u32, Vec<usize>>,
    at_node: FxHashMap<(u32, CrossingKind), usize>,
    /// For the cable that is being walked: the last crossing that it found of each kind, and the metres at which that ends.
    latest: FxHashMap<CrossingKind, (usize, f64)>,
}

impl Survey<'_> {
    /// Adds a crossing that starts so far `along` the cable, or makes the last one longer. Returns its place.
    fn add(&mut self, crossing: Crossing, along: f64, widest_gap: f64) -> usize {
        let (kind, end) = (crossing.kind, along + crossing.metres);
        let continued = self.latest.get(&kind).copied().filter(|&(last, ended)| {
            let name = &self.found[last].name;
            along - ended <= widest_gap && (*name == crossing.name || name.is_empty() || crossing.name.is_empty())
        });
        let place = match continued {
            Some((place, ended)) => {
                let last = &mut self.found[place];
                last.metres += end - ended;
                if last.name.is_empty() {
                    last.name = crossing.name;
                }
                if crossing.status == TrenchStatus::New {
                    last.status = TrenchStatus::New;
                }
                place
            }
            None => {
                self.found.push(crossing);
                self.found.len() - 1
            }
        };
        self.latest.insert(kind, (place, end));
        place
    }

    fn at(&self, kind: CrossingKind, passage: Passage<'_>, step: Step, position: Position) -> Crossing {
        let how = match step.street.and_then(|street| self.table.structure(street)) {
            Some(CrossingKind::Bridge) => "on a bridge",
            Some(_) => "in a tunnel",
            None => "in the ground",
        };
        let street = if passage.duct.class == Class::Drop { "(drop)".into() } else { self.table.label(step.street) };
        let status = self.statuses[passage.number as usize];
        Crossing { kind, name: String::new(), street, how, position, metres: 0.0, status, cables: Vec::new() }
    }

    /// None where a tunnel keeps the two apart. A culvert does not, since it lies at the depth of a trench. Nor does
    /// an underpass, which belongs to the road or railway above.
    fn over(&self, landmark: &Landmark, passage: Passage<'_>, step: Step, position: Position) -> Option<Crossing> {
        let mut crossing = self.at(landmark.kind, passage, step, position);
        let own = step.street.and_then(|street| self.table.structure(street));
        match (own, self.table.structure(landmark.street)) {
            (Some(CrossingKind::Tunnel), _) if landmark.kind == CrossingKind::Water => return None,
            (None, Some(CrossingKind::Tunnel)) if landmark.kind == CrossingKind::Water => {
                crossing.how = "over a culvert"
            }
            (_, Some(CrossingKind::Tunnel)) => return None,
            (None, Some(_)) => crossing.how = "under its bridge",
            _ => {}
        }
        crossing.name = self.table.name(landmark.street).unwrap_or_default();
        Some(crossing)
    }

    /// The crossings between a duct's ends.
    fn within(&mut self, passage: Passage<'_>, mut along: f64) -> Vec<usize> {
        let (mut places, mut before) = (Vec::new(), None);
        for step in passage.steps() {
            let ([from, to], metres) = (step.ends, step.metres());
            if let Some(kind) = step.street.and_then(|street| self.table.structure(street)) {
                let name = step.street.and_then(|street| self.table.structure_name(street)).unwrap_or_default();
                // The gap allows only for rounding.
                places.push(self.add(Crossing { name, metres, ..self.at(kind, passage, step, from) }, along, 0.01));
            }
            let bend = before.replace(from).map(|before| (before, from, 0.0));
            let meetings = self.lines.meetings(step).into_iter().map(|share| (from, step.at_share(share), share));
            for (before, position, share) in bend.into_iter().chain(meetings) {
                for landmark in self.lines.crossed(before, position, to) {
                    if let Some(crossing) = self.over(landmark, passage, step, position) {
                        places.push(self.add(crossing, along + share * metres, SAME_CROSSING));
                    }
                }
            }
            along += metres;
        }
        places.dedup();
        places
    }

    /// The crossings at the junction where a cable that comes from `before` enters a duct by its `first` step.
    fn on_entering(&mut self, before: Position, passage: Passage<'_>, first: Step, along: f64) -> Vec<usize> {
        let mut places = Vec::new();
        for landmark in self.lines.crossed(before, first.ends[0], first.ends[1]) {
            let key = (passage.first_node(), landmark.kind);
            if let Some(&place) = self.at_node.get(&key) {
                places.push(place);
            } else if let Some(crossing) = self.over(landmark, passage, first, first.ends[0]) {
                let place = self.add(crossing, along, SAME_CROSSING);
                self.at_node.insert(key, place);
                places.push(place);
            }
        }
        places
    }
}

/// Each once, in order along the first cable that passes it.
pub(crate) fn crossings(assessed: &AssessedDesign<'_>, prices: &Prices) -> Vec<Crossing> {
    let (table, ducts) = (&*assessed.map.streets, assessed.ducts());
    let mut survey = Survey {
        table,
        lines: Lines::new(table),
        statuses: trench_statuses(assessed.problem, prices, assessed.design),
        found: Vec::new(),
        in_duct: FxHashMap::default(),
        at_node: FxHashMap::default(),
        latest: FxHashMap::default(),
    };
    let same = same_drops(ducts);
    for (cable, own) in assessed.cables().enumerate() {
        survey.latest.clear();
        let (mut along, mut before) = (0.0, None);
        for passage in own.legs.iter().flat_map(|leg| passages(ducts, leg)) {
            let Some((first, last)) = passage.steps().next().zip(passage.steps().next_back()) else { continue };
            let mut places = match before.replace(last.ends[0]) {
                Some(before) => survey.on_entering(before, passage, first, along),
                None => Vec::new(),
            };
            let duct = same[passage.number as usize];
            if !survey.in_duct.contains_key(&duct) {
                let within = survey.within(passage, along);
                survey.in_duct.insert(duct, within);
            }
            places.extend(&survey.in_duct[&duct]);
            for place in places {
                let cables = &mut survey.found[place].cables;
                if cables.last() != Some(&cable) {
                    cables.push(cable);
                }
            }
            along += passage.duct.metres;
        }
    }
    survey.found
}

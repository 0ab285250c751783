//! All that may fail at once in a build model: each dig, each entry of a site that has two, and on request each hub.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::groups::{Groups, Lists};
use super::hazards::{Hazard, find_hazards};
use super::network::{NONE, Network};
use super::trench::{Severance, Trench};
use crate::anytime::Interrupted;
use crate::problem::{Problem, Site};

#[derive(Default)]
pub(crate) struct Risks {
    pub groups: Groups,
    /// Per group, the towers whose drops it breaks.
    pub towers: Lists,
    /// Per site, the groups of its drop.
    pub at_drop: Lists,
    /// By a hub's node, the group that stands for its loss, if that is limited.
    pub at_hub: FxHashMap<u32, u32>,
    /// Per site, the place of its foot in a survey of the whole network, by which the sets beyond help know it.
    pub ranks: Vec<u32>,
}

impl Risks {
    /// `part_of` gives each duct's edge or, numbered after the edges, its tower. There are none if it is interrupted.
    pub fn new(
        problem: &Problem,
        network: &Network,
        part_of: &[u32],
        feet: &[u32],
        interrupted: Interrupted<'_>,
    ) -> Option<Risks> {
        let (edges, mut risks, graph) = (network.edges.len() as u32, Risks::default(), problem.graph()?);
        let doors = (0..graph.open_ducts()).filter(|&duct| graph.is_entry(duct) && part_of[duct] != NONE);
        let mut all: Vec<(Hazard, usize)> =
            doors.map(|door| (Hazard { parts: vec![part_of[door]], beyond: NONE }, 0)).collect();
        if let Some(limit) = problem.outage_limit().filter(|&limit| limit < problem.towers().count()) {
            let nodes = |hubs: &mut dyn Iterator<Item = Site>| {
                Vec::from_iter(hubs.map(|hub| feet[hub.index()]).collect::<BTreeSet<_>>())
            };
            let hubs = nodes(&mut problem.open_hubs());
            for &hub in hubs.iter().filter(|_| problem.digs.survive_hub_loss) {
                risks.at_hub.insert(hub, all.len() as u32);
                all.push((
                    Hazard { parts: network.exits(hub).iter().map(|exit| exit.edge() as u32).collect(), beyond: NONE },
                    limit,
                ));
            }
            let rooted = Arc::new(network.rooted_at(&nodes(&mut problem.fed_hubs())));
            let mut whole = Severance::new(&rooted);
            whole.survey(&Trench::new(rooted.clone(), 0..network.edges.len()));
            let (hazards, sets) = find_hazards(problem, &rooted, &mut whole, part_of, feet, limit, interrupted)?;
            (risks.groups.sets, risks.ranks) = (sets.into(), feet.iter().map(|&foot| whole.place(foot)).collect());
            all.extend(hazards.into_iter().map(|hazard| (hazard, limit)));
        }
        for (Hazard { parts, beyond }, limit) in all {
            let towers = parts.iter().filter_map(|part| part.checked_sub(edges));

            risks.groups.add(
                parts.iter().copied().filter(|&part| part < edges),
                towers.clone().map(|tower| feet[tower as usize]),
                limit as u32,
                beyond,
            );
            risks.towers.push(towers);
        }
        Some(Risks {
            groups: risks.groups.indexed(edges as usize),
            at_drop: risks.towers.inverted(feet.len()),
            ..risks
        })
    }

    pub fn has_excuses(&self) -> bool {
        !self.groups.sets.is_empty()
    }

    /// Whether a tower is in the set of this number.
    #[inline]
    pub fn is_beyond_help(&self, set: u32, tower: Site) -> bool {
        self.groups
            .sets
            .get(set as usize)
            .is_some_and(|set| set.towers.contains(&tower.0) || set.has_rank(self.ranks[tower.index()]))
    }

    /// Whether all towers with ranks from the first to the second are, as far as is quick to see.
    pub fn are_beyond_help(&self, set: u32, [least, most]: [u32; 2]) -> bool {
        self.groups.sets[set as usize].places.iter().any(|places| places.contains(&least) && places.contains(&most))
    }
}

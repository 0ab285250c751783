//! Which towers a design loses when some of its ducts are broken at once.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::problem::{Design, Leg, Loop, Problem, Site};

/// A leg, numbered through the design: a loop's own, and then those of its chains.
type LegNumber = u32;

/// One cable.
struct Run {
    first_leg: LegNumber,
    /// The number of its loop.
    ring: usize,

    /// For a chain: its towers in [`Breaks::towers`].
    chain: Option<std::ops::Range<usize>>,
}

pub(super) struct Breaks {
    /// Each duct with each leg that takes it, ascending.
    passes: Vec<(u32, LegNumber)>,
    starts: Vec<u32>,
    runs: Vec<Run>,
    run_of: Vec<u32>,
    /// Loop by loop: each tower of the loop, followed by those of its chains.
    pub towers: Vec<Site>,
    /// Per loop and leg: where the towers after it start in that list, and how many further hubs come before it.
    stops: Vec<Vec<(usize, usize)>>,
    /// Per loop: the chained towers that have one fibre, and so are fed from its first side alone.
    one_sided: Vec<Vec<usize>>,
    /// Per trunk: its first leg, and the legs that end at its hub. Those are as good as broken if both of its own are.
    trunks: Vec<(LegNumber, Vec<LegNumber>)>,
}

impl Breaks {
    pub fn new(problem: &Problem, design: &Design) -> Breaks {
        let (mut passes, mut runs, mut run_of, mut towers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut stops, mut one_sided, mut trunks) = (Vec::new(), Vec::new(), Vec::new());
        let mut at_hub = FxHashMap::<Site, Vec<LegNumber>>::default();
        for (number, ring) in design.loops.iter().enumerate() {
            let stop_of: FxHashMap<Site, usize> =
                ring.towers.iter().copied().zip(0..).filter(|(site, _)| !problem.is_hub(*site)).collect();
            let mut chains: Vec<_> =
                ring.chains.iter().map(|chain| (stop_of.get(&chain.anchor).copied(), chain)).collect();
            chains.sort_by_key(|(anchor, _)| anchor.unwrap_or(usize::MAX));
            if ring.is_trunk(problem) {
                trunks.push((run_of.len() as u32, ring.towers[0]));
            }
            let mut add = |legs: &[Leg], chain| {
                runs.push(Run { first_leg: run_of.len() as u32, ring: number, chain });
                for leg in legs {
                    for hub in [leg.from, leg.to].into_iter().filter(|&site| problem.is_hub(site)) {
                        at_hub.entry(hub).or_default().push(run_of.len() as u32);
                    }
                    passes.extend(leg.ducts.iter().map(|&duct| (duct, run_of.len() as u32)));
                    run_of.push(runs.len() as u32 - 1);
                }
            };
            add(&ring.legs, None);
            let (mut own, mut single, mut hubs, mut chains) =
                (Vec::new(), Vec::new(), 0, chains.into_iter().peekable());
            for stop in 0..=ring.towers.len() {
                own.push((towers.len(), hubs));
                match ring.towers.get(stop) {
                    Some(&site) if problem.is_hub(site) => hubs += 1,
                    site => towers.extend(site),
                }
                while let Some((anchor, chain)) =
                    chains.next_if(|(anchor, _)| anchor.unwrap_or(ring.towers.len()) == stop)
                {
                    let places = towers.len()..towers.len() + chain.towers.len();
                    towers.extend(&chain.towers);
                    single.extend(
                        places.clone().filter(|&place| anchor.is_some() && problem.has_one_fibre(towers[place])),
                    );
                    add(&chain.legs, Some(places));
                }
            }
            stops.push(own);
            one_sided.push(single);
        }
        passes.sort_unstable();
        let starts =
            (0..=design.ducts().len() as u32).map(|duct| passes.partition_point(|pass| pass.0 < duct) as u32).collect();
        let trunks = trunks.into_iter().map(|(leg, hub)| (leg, at_hub.remove(&hub).unwrap_or_default())).collect();
        Breaks { passes, starts, runs, run_of, towers, stops, one_sided, trunks }
    }

    fn passes(&self, duct: u32) -> &[(u32, LegNumber)] {
        &self.passes[self.starts[duct as usize] as usize..self.starts[duct as usize + 1] as usize]
    }

    pub fn is_used(&self, duct: usize) -> bool {
        !self.passes(duct as u32).is_empty()
    }

    /// The lost towers, as ascending ranges of the list that do not overlap.
    pub fn ranges(&self, ducts: &[u32]) -> Vec<std::ops::Range<usize>> {
        let mut legs: Vec<LegNumber> = ducts.iter().flat_map(|&duct| self.passes(duct)).map(|pass| pass.1).collect();
        for (first, fed) in &self.trunks {
            if legs.contains(first) && legs.contains(&(first + 1)) {
                legs.extend(fed);
            }
        }
        legs.sort_unstable();
        let mut lost = Vec::new();
        for own in legs.chunk_by(|a, b| self.run_of[*a as usize] == self.run_of[*b as usize]) {
            let Run { first_leg, ring, chain, .. } = &self.runs[self.run_of[own[0] as usize] as usize];
            let leg = |number: LegNumber| (number - first_leg) as usize;
            if let Some(chain) = chain {
                lost.push(chain.start + leg(own[0])..chain.end);
                continue;
            }
            // A further hub between two breaks feeds the stretch that it is on.
            let stop = |number| self.stops[*ring][leg(number)];
            lost.extend(
                own.windows(2)
                    .map(|pair| [stop(pair[0]), stop(pair[1])])
                    .filter(|[a, b]| a.1 == b.1 && a.0 < b.0)
                    .map(|[a, b]| a.0..b.0),
            );
            lost.extend(
                self.one_sided[*ring].iter().filter(|&&place| place >= stop(own[0]).0).map(|&place| place..place + 1),
            );
        }
        lost.sort_unstable_by_key(|range| range.start);
        lost.dedup_by(|next, last| {
            let overlaps = next.start <= last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        lost
    }

    pub fn count(&self, ducts: &[u32]) -> usize {
        self.ranges(ducts).iter().map(ExactSizeIterator::len).sum()
    }

    pub fn lost(&self, ducts: &[u32]) -> Vec<Site> {
        self.ranges(ducts).into_iter().flat_map(|range| &self.towers[range]).copied().collect()
    }
}

/// Each hub with the towers that its failure loses, if there are any, the worst first.
pub(crate) fn hub_losses(problem: &Problem, design: &Design) -> Vec<(Site, Vec<Site>)> {
    let (trunks, loops): (Vec<&Loop>, Vec<&Loop>) = design.loops.iter().partition(|ring| ring.is_trunk(problem));
    // A new hub fails with the hub at which both ends of its trunk are.
    let feeders: BTreeMap<Site, Site> =
        trunks.iter().filter(|trunk| trunk.end_hub.is_none()).map(|trunk| (trunk.towers[0], trunk.hub)).collect();
    let mut lost = BTreeMap::<Site, Vec<Site>>::new();
    for ring in loops {
        let hubs: BTreeSet<Site> = ring
            .towers
            .iter()
            .copied()
            .filter(|&site| problem.is_hub(site))
            .chain([ring.hub, ring.last_hub()])
            .collect();
        let suspects: BTreeSet<Site> =
            hubs.iter().chain(hubs.iter().filter_map(|hub| feeders.get(hub))).copied().collect();
        for failed in suspects {
            let (fails, lost) =
                (|hub: Site| hub == failed || feeders.get(&hub) == Some(&failed), lost.entry(failed).or_default());
            if hubs.iter().copied().all(fails) {
                lost.extend(ring.served().filter(|&site| !problem.is_hub(site)));
                continue;
            }
            for chain in &ring.chains {
                let is_lost = |tower: &&Site| {
                    if problem.is_hub(chain.anchor) {
                        fails(chain.anchor)
                    } else {
                        fails(ring.hub) && problem.has_one_fibre(**tower)
                    }
                };
                lost.extend(chain.towers.iter().filter(is_lost));
            }
        }
    }
    let mut lost: Vec<_> = lost.into_iter().filter(|(_, towers)| !towers.is_empty()).collect();
    lost.sort_by_key(|(_, towers)| std::cmp::Reverse(towers.len()));
    lost
}

//! Cluster first, route second (Gillett and Miller, 1974): each hub's towers are cut into cells, which are filled greedily.

use rustc_hash::FxHashMap;

use super::cells::{CELL_TOWERS, spare_loops, split};
use super::greedy::unplaced;
use super::route_first::{has_wide_loops, lay_loops};
use super::squeeze::first_solution;
use crate::anytime::Rng;
use crate::error::Error;
use crate::problem::{Chain, Design, Loop, Problem, Site};
use crate::solve::cable::excerpt::{Excerpt, Stretches};
use crate::solve::cable::held::Held;
use crate::solve::cable::local::{Cooling, anneal_all};
use crate::solve::cable::space::Space;
use crate::solve::cable::state::{Fixed, LinkedDesign};

/// The moves for each tower, at most and in all, and their temperature, that follow the greedy insertion. More delays
/// the first design.
const TIDYING_DEPTH: usize = 6;
const TIDYING_MOVES: usize = 400_000;
const TIDYING_HEAT: f64 = 0.3;
/// A cell may use this many hubs, and this many towers of earlier loops as anchors.
const HUBS: usize = 3;
const ANCHORS: usize = 40;
/// The anchors are first sought in a sample of this size. Larger misses fewer, and takes longer.
const SAMPLED_ANCHORS: usize = 10_000;

/// A design that keeps every cable of `partial`, which must break no rule but leaving towers out.
pub(crate) fn extend(problem: &Problem, partial: &Design) -> Result<Design, Error> {
    Ok(Design::new(fill(&Space::new(Held::Given(problem)), &Fixed::of(partial), &mut Rng::new(0))?))
}

/// The fixed cables, with loops and chains for every other tower. Each way of building is the other's fallback.
pub(crate) fn fill(space: &Space, fixed: &Fixed, rng: &mut Rng) -> Result<Vec<Loop>, Error> {
    let mut attempt = |routes_first: bool| {
        let mut fixed = fixed.clone();
        if routes_first {
            fixed.rings.extend(lay_loops(space, &fixed));
        }
        fill_cells(space, &fixed, rng)
    };
    let routes_first = has_wide_loops(space) && !space.constraints.limits_length();
    attempt(routes_first).or_else(|error| attempt(!routes_first).map_err(|_| error))
}

fn fill_cells(space: &Space, fixed: &Fixed, rng: &mut Rng) -> Result<Vec<Loop>, Error> {
    let held = fixed.towers();
    let mut towers: Vec<Site> = space.towers().filter(|tower| !held.contains(tower)).collect();
    towers.sort_by_cached_key(|&tower| space.nearest_hub(tower));
    let mut cells = Vec::new();
    let by_hub = towers.chunk_by_mut(|&a, &b| space.nearest_hub(a) == space.nearest_hub(b));
    by_hub.for_each(|own| split(space, own, CELL_TOWERS, &mut cells));
    let mut spare = spare_loops(space, fixed);
    let mut waiting = FxHashMap::<Site, usize>::default();
    cells.iter().for_each(|cell| *waiting.entry(space.nearest_hub(cell[0])).or_default() += 1);
    let mut earlier = Earlier::default();
    fixed.rings.iter().for_each(|ring| earlier.add(ring));
    fixed.chains.iter().for_each(|chain| earlier.chains.entry(chain.anchor).or_default().push(chain));
    // Cells that need loops take them first, and those near their hub before those that may be too far for one.
    let needs_loop = |tower: &&Site| !space.may_be_chained(**tower) || earlier.chains.contains_key(tower);
    let needs = |cell: Vec<Site>| (space.load(cell.iter().filter(needs_loop)), cell);
    let mut cells: Vec<(usize, Vec<Site>)> = cells.into_iter().map(needs).collect();
    cells.sort_by_cached_key(|(need, cell)| (*need == 0, space.apart(cell[0], space.nearest_hub(cell[0])) as u64));
    let is_tight = !fixed.rings.is_empty()
        || space.constraints.limits_length()
        || spare.values().any(|&spare| spare < usize::MAX / 2);
    let (depth, mut loops) = (TIDYING_DEPTH.min(TIDYING_MOVES / towers.len().max(1)), Vec::new());
    for (need, cell) in cells {
        let (home, centre) = (space.nearest_hub(cell[0]), cell[cell.len() / 2]);
        let must = need.div_ceil(space.rules.max_loop.max(1));
        let hubs = [(home, spare[&home].div_ceil(waiting[&home]).max(must).min(spare[&home]))];
        waiting.entry(home).and_modify(|waiting| *waiting -= 1);
        let (anchors, around) =
            earlier.around(space, &cell, if is_tight && space.rules.max_chain > 0 { ANCHORS } else { 0 });
        let mut solve = |hubs: &[(Site, usize)]| {
            let terms = around.terms(space, cell.clone(), hubs, &anchors);
            let (excerpt, mut subproblem) = Excerpt::cut(space, terms, &Stretches::default());
            let stranded = |towers: Vec<Site>| towers.into_iter().map(|tower| excerpt.site(tower)).collect::<Vec<_>>();
            let greedy = first_solution(&subproblem, rng).map_err(stranded)?;
            // A short anneal opens loops for small gains, and closing them again takes long.
            subproblem.loop_limits.fill(0);
            for ring in greedy.loops.iter().filter(|ring| !ring.towers.is_empty()) {
                subproblem.loop_limits[ring.hub.index() - subproblem.towers] += 1;
            }
            let cooling = Cooling { moves: (depth * cell.len()) as u64, hot: TIDYING_HEAT };
            let tidied = anneal_all(LinkedDesign::of(&subproblem, &greedy.loops), cooling, rng, &|| false);
            Ok(excerpt.outward(&subproblem, &tidied))
        };
        let solved = solve(&hubs).or_else(|_: Vec<Site>| {
            let open = space.closest(centre, space.hubs().filter(|hub| spare[hub] > 0 || *hub == home), HUBS);
            solve(&open.into_iter().map(|hub| (hub, spare[&hub])).collect::<Vec<_>>())
        });
        for ring in solved.map_err(|stranded| unplaced(space, stranded))? {
            spare.entry(ring.hub).and_modify(|spare| *spare -= usize::from(!ring.towers.is_empty()));
            earlier.add(&ring);
            loops.push(ring);
        }
    }
    Ok(fixed.assemble(loops))
}

/// The cables that are laid before a cell's turn.
#[derive(Default)]
struct Earlier<'f> {
    /// Without their chains.
    rings: Vec<Loop>,
    /// Their towers in order, each with the index of its loop.
    looped: Vec<(Site, usize)>,
    /// The fixed chains, by their anchors.
    chains: FxHashMap<Site, Vec<&'f Chain>>,
}

impl Earlier<'_> {
    fn add(&mut self, ring: &Loop) {
        self.looped.extend(ring.towers.iter().map(|&tower| (tower, self.rings.len())));
        self.rings.push(ring.without_chains());
    }

    /// Up to `count` anchors near a cell, and the cables that bear on it: an anchor's reach depends on its loop.
    fn around(&self, space: &Space, cell: &[Site], count: usize) -> (Vec<Site>, Fixed) {
        let chains = cell.iter().filter_map(|tower| self.chains.get(tower)).flatten().map(|&chain| chain.clone());
        let (centre, looped) = (cell[cell.len() / 2], if count == 0 { &[] } else { &self.looped[..] });
        let mut runs: Vec<_> = looped.chunks(1 + looped.len() / SAMPLED_ANCHORS).collect();
        runs.sort_by_cached_key(|run| space.apart(centre, run[0].0) as u32);
        let ring_of: FxHashMap<Site, usize> = runs.into_iter().take(count).flatten().copied().collect();
        let anchors = space.closest(centre, ring_of.keys().copied(), count);
        let mut rings: Vec<usize> =
            anchors.iter().filter(|_| space.constraints.max_reach.is_some()).map(|anchor| ring_of[anchor]).collect();
        rings.sort_unstable();
        rings.dedup();
        (
            anchors,
            Fixed { rings: rings.into_iter().map(|ring| self.rings[ring].clone()).collect(), chains: chains.collect() },
        )
    }
}

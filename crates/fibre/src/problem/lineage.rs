//! The numbers by which loops and chains are known, from one design to the next.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::design::Design;
use super::listing::Listed;
use super::site::Site;

/// Which cable of an earlier design served each tower. Without one, cables are numbered in their order.
#[derive(Default)]
pub(crate) struct Lineage {
    /// Per site: the number of its loop, and that of its chain, or 0.
    numbers: Vec<[u32; 2]>,
    /// Each loop's number, with that of its last chain. A cable that has gone passes its number to no other.
    last_chains: BTreeMap<u32, u32>,
    /// The towers that a reviewer has put on a loop, with its number. They count as its own.
    pub put: BTreeMap<Site, u32>,
}

/// For each loop of a design, its number and those of its chains.
pub(crate) struct Names(Vec<(u32, Vec<u32>)>);

/// `L3` is loop 3, and `L3-C2` its chain 2.
pub(crate) fn cable_name([ring, chain]: [u32; 2]) -> String {
    if chain == 0 { format!("L{ring}") } else { format!("L{ring}-C{chain}") }
}

/// The numbers in such a name, in any letter case. A bare number is a loop's.
pub(crate) fn numbers_in(name: &str) -> Option<[u32; 2]> {
    let name = name.to_lowercase().replace("loop", "l").replace(' ', "");
    let (ring, chain) = name.split_once("-c").unwrap_or((&name, "0"));
    let numbers = [ring.strip_prefix('l').unwrap_or(ring).parse().ok()?, chain.parse().ok()?];
    // The limit leaves room for the numbers of new cables.
    (numbers[0] > 0 && numbers.iter().all(|&number| number < u32::MAX / 2)).then_some(numbers)
}

/// For each group of towers, the number that most of them had. A number goes to the group that has most of its towers.
fn heirs(groups: &[Vec<Site>], number: impl Fn(usize, Site) -> Option<u32>) -> Vec<Option<u32>> {
    let mut shares = BTreeMap::<(usize, u32), usize>::new();
    for (group, towers) in groups.iter().enumerate() {
        for number in towers.iter().filter_map(|&tower| number(group, tower)) {
            *shares.entry((group, number)).or_default() += 1;
        }
    }
    let mut shares: Vec<_> = shares.into_iter().collect();
    shares.sort_by_key(|&(_, towers)| Reverse(towers));
    let (mut heirs, mut taken) = (vec![None; groups.len()], FxHashSet::default());
    for ((group, number), _) in shares {
        if heirs[group].is_none() && taken.insert(number) {
            heirs[group] = Some(number);
        }
    }
    heirs
}

fn with_new_numbers(heirs: Vec<Option<u32>>, mut last: u32) -> Vec<u32> {
    let mut next = || {
        last += 1;
        last
    };
    heirs.into_iter().map(|heir| heir.unwrap_or_else(&mut next)).collect()
}

impl Lineage {
    /// Of cables on so many sites; they may name others too. Those that have no name, or another's, are given one.
    pub fn new(cables: &mut [Listed], sites: usize) -> Lineage {
        let mut lineage = Lineage { numbers: vec![[0; 2]; sites], ..Lineage::default() };
        let mut taken = FxHashSet::default();
        for cable in cables.iter_mut() {
            cable.name = cable.name.filter(|name| cable.is_loop == (name[1] == 0) && taken.insert(*name));
            if let Some([ring, chain]) = cable.name {
                let last = lineage.last_chains.entry(ring).or_default();
                *last = chain.max(*last);
            }
        }
        for is_loop in [true, false] {
            for cable in cables.iter_mut().filter(|cable| cable.is_loop == is_loop && !cable.sites.is_empty()) {
                let name = *cable.name.get_or_insert_with(|| {
                    let ring = lineage.loop_of(cable.sites[0]).filter(|_| !is_loop).unwrap_or(lineage.last_loop() + 1);
                    let last = lineage.last_chains.entry(ring).or_default();
                    *last += u32::from(!is_loop);
                    [ring, *last]
                });
                for tower in cable.sites[1..].iter().filter(|tower| tower.index() < sites) {
                    lineage.numbers[tower.index()] = name;
                }
            }
        }
        lineage
    }

    fn last_loop(&self) -> u32 {
        self.last_chains.keys().next_back().copied().unwrap_or(0)
    }

    /// The number of the loop that served a tower, itself or by a chain.
    #[inline]
    pub fn loop_of(&self, tower: Site) -> Option<u32> {
        self.numbers.get(tower.index()).map(|numbers| numbers[0]).filter(|&number| number > 0)
    }

    /// The number of the loop that a tower belongs with.
    #[inline]
    pub fn home_of(&self, tower: Site) -> Option<u32> {
        self.put.get(&tower).copied().or_else(|| self.loop_of(tower))
    }

    /// For the towers of each loop, the number of the earlier loop that it continues.
    pub fn heirs(&self, loops: &[Vec<Site>]) -> Vec<Option<u32>> {
        heirs(loops, |_, tower| self.home_of(tower))
    }

    pub fn names(&self, design: &Design) -> Names {
        let served: Vec<Vec<Site>> = design.loops.iter().map(|ring| ring.served().collect()).collect();
        let numbers = with_new_numbers(self.heirs(&served), self.last_loop());
        let mut names = Vec::new();
        for (ring, number) in design.loops.iter().zip(numbers) {
            let chains: Vec<Vec<Site>> = ring.chains.iter().map(|chain| chain.towers.clone()).collect();
            let chain_of = |_, tower: Site| {
                self.numbers.get(tower.index()).filter(|own| own[0] == number && own[1] > 0).map(|own| own[1])
            };
            let last = self.last_chains.get(&number).copied().unwrap_or(0);
            names.push((number, with_new_numbers(heirs(&chains, chain_of), last)));
        }
        Names(names)
    }
}

impl Names {
    /// The number of the design's loop at this place.
    pub fn of_loop(&self, ring: usize) -> u32 {
        self.0[ring].0
    }

    /// Of a loop, or of one of its chains, by their places in the design.
    pub fn numbers(&self, ring: usize, chain: Option<usize>) -> [u32; 2] {
        [self.0[ring].0, chain.map_or(0, |chain| self.0[ring].1[chain])]
    }

    pub fn of(&self, ring: usize, chain: Option<usize>) -> String {
        cable_name(self.numbers(ring, chain))
    }
}

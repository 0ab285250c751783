//! Finds broken zero-half cuts, which include combs, odd cycles of chains and mixtures of the two.
//!
//! Some rows with an odd number of covers give a broken cut if their slacks, and the amounts of the columns in which
//! their sum is odd, come to less than 1. They are sought among the rows of one neighbourhood at a time, which keeps
//! both the search and the cuts small.

use std::collections::{BTreeSet, BinaryHeap};

use super::half_cut::MAX_SUBTOURS;
use super::mod_two::{Bits, light_odd_sums};
use super::point::Point;
use super::relaxation::Relaxation;
use crate::anytime::{Interrupted, Rng};
use crate::certificate::{HalfSum, Row};
use crate::lp::Lp;
use crate::problem::{Problem, Site};

/// Neighbourhoods have this many sites, or twice as many and so on; and those of one size cover the problem so often.
const SMALLEST_WINDOW: usize = 16;
const WINDOW_SIZES: usize = 3;
const COVERAGE: f64 = 1.5;
/// A subtour takes part up to this size and this slack, if at least so much loop enters its set.
const LARGEST_SUBTOUR: usize = 12;
const MOST_SLACK: f64 = 0.2;
const LEAST_ENTRY: f64 = 0.05;
/// A row weighs this much for each of its sites, so that of two cuts alike the shorter is found.
const TOLL: f64 = 0.001;
/// Weights are ranked with this much noise, so that each round tries other pivots.
const JITTER: f64 = 0.5;
/// A cut must be broken by this much; and share at most so much of its rows with a better one.
const LEAST_BREACH: f64 = 0.1;
const MOST_OVERLAP: f64 = 0.7;
/// The most cuts in one round. More save rounds and slow each one.
const HALVES_PER_SITE: f64 = 0.3;
/// Words that are added modulo 2 in the time of one move of the local search.
const WORDS_PER_MOVE: usize = 300;

/// A row that may enter a sum.
struct Term {
    row: Row,
    sites: Vec<Site>,
    /// The variables with an odd coefficient. The first is the row's own slack.
    odd: Vec<usize>,
}

/// The solution modulo 2.
#[derive(Default)]
struct System {
    /// The amount of each variable. Variable `i` of the first few is term `i`'s slack and toll.
    weights: Vec<f64>,
    terms: Vec<Term>,
    /// Per site, the terms whose first site it is; and the other sites that it is joined to, by how much.
    terms_at: Vec<Vec<usize>>,
    links: Vec<Vec<(Site, f64)>>,
}

impl System {
    fn new(relaxation: &Relaxation<'_, impl Lp>, point: &Point) -> System {
        let (problem, sites) = (relaxation.problem, relaxation.problem.site_count());
        // Each site's being on a loop is the variable of its number. Arcs and chains follow, with their other ends.
        let mut amounts = point.on_loop.clone();
        let [mut arcs_in, mut arcs_out, mut chains] = [(); 3].map(|()| vec![Vec::<(usize, Site)>::new(); sites]);
        let (mut links, mut sets) = (vec![Vec::new(); sites], BTreeSet::new());
        let mut link = |a: Site, b: Site, amount: f64| {
            links[a.index()].push((b, amount));
            links[b.index()].push((a, amount));
            if !problem.is_hub(a) && !problem.is_hub(b) {
                sets.insert(vec![a.min(b), a.max(b)]);
            }
        };
        for &(from, to, amount) in &point.arcs {
            arcs_in[to.index()].push((amounts.len(), from));
            arcs_out[from.index()].push((amounts.len(), to));
            amounts.push(amount);
            link(from, to, amount);
        }
        for (chain, amount) in &point.chains {
            chain.towers.iter().for_each(|tower| chains[tower.index()].push((amounts.len(), chain.anchor)));
            chain.towers.iter().for_each(|&tower| link(chain.anchor, tower, *amount));
            amounts.push(*amount);
        }
        for constraint in relaxation.constraints.iter().filter(|constraint| constraint.set.len() <= LARGEST_SUBTOUR) {
            if matches!(*constraint.row, Row::Subtour { .. }) {
                sets.insert(constraint.set.clone());
            }
        }

        let mut terms: Vec<(f64, Term)> = Vec::new();
        let variables = |list: &[(usize, Site)]| Vec::from_iter(list.iter().map(|end| end.0));
        for site in problem.sites() {
            let (at, mut add) = (site.index(), |row, odd| terms.push((0.0, Term { row, sites: vec![site], odd })));
            if problem.is_hub(site) {
                add(Row::Flow { site, hub: site }, [variables(&arcs_in[at]), variables(&arcs_out[at])].concat());
                continue;
            }
            for (row, list) in [(Row::Cover(site), &chains), (Row::In(site), &arcs_in), (Row::Out(site), &arcs_out)] {
                add(row, [vec![at], variables(&list[at])].concat());
            }
        }
        for set in sets {
            let inside = |list: &[(usize, Site)]| {
                Vec::from_iter(list.iter().filter(|end| set.contains(&end.1)).map(|end| end.0))
            };
            let total = |variables: &[usize]| variables.iter().map(|&variable| amounts[variable]).sum::<f64>();
            let within: Vec<usize> = set.iter().flat_map(|member| inside(&arcs_in[member.index()])).collect();
            let entering = set.iter().map(|member| amounts[member.index()]).sum::<f64>() - total(&within);
            for &tower in set.iter().filter(|_| entering > LEAST_ENTRY) {
                let anchored = inside(&chains[tower.index()]);
                let slack = entering - amounts[tower.index()] - total(&anchored);
                if slack < MOST_SLACK {
                    let others = set.iter().filter(|&&member| member != tower).map(|member| member.index());
                    let odd = others.chain(anchored).chain(within.iter().copied()).collect();
                    terms.push((
                        slack.max(0.0),
                        Term { row: Row::Subtour { tower, set: set.clone() }, sites: set.clone(), odd },
                    ));
                }
            }
        }

        let mut system = System { links, terms_at: vec![Vec::new(); sites], ..System::default() };
        let first = terms.len();
        for (index, (slack, mut term)) in terms.into_iter().enumerate() {
            term.odd = std::iter::once(index).chain(term.odd.iter().map(|variable| first + variable)).collect();
            system.weights.push(slack + TOLL * term.sites.len() as f64);
            system.terms_at[term.sites[0].index()].push(index);
            system.terms.push(term);
        }
        system.weights.extend(amounts);
        system
    }

    /// The terms within `size` sites, which grow from `seed` along the heaviest links.
    fn window(&self, seed: Site, size: usize, rng: &mut Rng) -> Vec<usize> {
        let (mut inside, mut pull) = (vec![false; self.links.len()], vec![0.0; self.links.len()]);
        let (mut sites, mut border) = (Vec::new(), BinaryHeap::from([(0, seed)]));
        while sites.len() < size
            && let Some((_, site)) = border.pop()
        {
            if !std::mem::replace(&mut inside[site.index()], true) {
                sites.push(site);
                for &(other, amount) in &self.links[site.index()] {
                    pull[other.index()] += amount;
                    // The bits of positive numbers are in their order.
                    border.push(((pull[other.index()] * (1.0 + rng.unit())).to_bits(), other));
                }
            }
        }
        let terms = sites.iter().flat_map(|site| &self.terms_at[site.index()]).copied();
        terms.filter(|&term| self.terms[term].sites.iter().all(|site| inside[site.index()])).collect()
    }

    /// Sets of these terms that give broken cuts, each with its weight; and the work done.
    fn search(&self, terms: &[usize], rng: &mut Rng) -> (Vec<(f64, Vec<usize>)>, usize) {
        let (mut places, mut ranked) = (vec![usize::MAX; self.weights.len()], Vec::new());
        for &variable in terms.iter().flat_map(|&term| &self.terms[term].odd) {
            if std::mem::replace(&mut places[variable], 0) == usize::MAX {
                ranked.push((self.weights[variable] * (1.0 + JITTER * rng.unit()), variable));
            }
        }
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        ranked.iter().enumerate().for_each(|(place, &(_, variable))| places[variable] = place);
        let weights: Vec<f64> = ranked.iter().map(|&(_, variable)| self.weights[variable]).collect();
        let vector = |&term: &usize| {
            let Term { row, odd, .. } = &self.terms[term];
            Bits::new(weights.len(), odd.iter().map(|&variable| places[variable]), matches!(row, Row::Cover(_)))
        };
        let (sums, work) = light_odd_sums(terms.iter().map(vector), &weights);
        let chosen =
            |sum: Bits| sum.ones().map(|place| ranked[place].1).filter(|&own| own < self.terms.len()).collect();
        (sums.into_iter().map(|(weight, sum)| (weight, chosen(sum))).collect(), work)
    }

    /// Terms are numbered by site and set, so in their order the sum's lists ascend.
    fn sum(&self, terms: &BTreeSet<usize>) -> HalfSum {
        let mut sum = HalfSum::default();
        for &term in terms {
            match &self.terms[term].row {
                Row::Cover(tower) => sum.covers.push(*tower),
                Row::In(tower) => sum.ins.push(*tower),
                Row::Out(tower) => sum.outs.push(*tower),
                Row::Subtour { tower, set } => sum.subtours.push((*tower, set.clone())),
                _ => sum.hubs.extend(&self.terms[term].sites),
            }
        }
        sum
    }
}

fn seeds(problem: &Problem, size: usize, rng: &mut Rng) -> Vec<Site> {
    let mut towers: Vec<Site> = problem.towers().collect();
    rng.shuffle(&mut towers);
    towers.truncate((COVERAGE * towers.len() as f64 / size as f64).ceil() as usize);
    towers
}

pub(crate) fn zero_half_cuts(
    relaxation: &mut Relaxation<'_, impl Lp>,
    point: &Point,
    interrupted: Interrupted<'_>,
) -> Vec<Row> {
    let (problem, system) = (relaxation.problem, System::new(relaxation, point));
    let mut rng = Rng::new((relaxation.constraints.len() << 20 ^ relaxation.columns.len()) as u64);
    let (mut found, mut words) = (Vec::new(), 0);
    for size in (0..WINDOW_SIZES).map(|doublings| SMALLEST_WINDOW << doublings) {
        for seed in seeds(problem, size, &mut rng).into_iter().take_while(|_| !interrupted()) {
            let (sums, work) = system.search(&system.window(seed, size, &mut rng), &mut rng);
            found.extend(sums.into_iter().filter(|sum| sum.0 < 1.0 - LEAST_BREACH));
            words += work + system.weights.len();
        }
    }
    relaxation.work += (words / WORDS_PER_MOVE + system.terms.len()) as u64;
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut taken, mut rows) = (Vec::<BTreeSet<usize>>::new(), Vec::new());
    for terms in found.into_iter().map(|(_, terms)| BTreeSet::from_iter(terms)) {
        let is_like = |other: &BTreeSet<usize>| {
            terms.intersection(other).count() as f64 > MOST_OVERLAP * terms.len().max(other.len()) as f64
        };
        if rows.len() as f64 >= HALVES_PER_SITE * problem.site_count() as f64 {
            break;
        } else if !taken.iter().any(is_like) {
            let sum = Some(system.sum(&terms)).filter(|sum| sum.subtours.len() <= MAX_SUBTOURS);
            rows.extend(sum.map(|sum| Row::Half(sum.into())).filter(|row| !relaxation.has_row(row)));
            taken.push(terms);
        }
    }
    rows
}

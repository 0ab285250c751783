//! Designs as the field exchanges them: VRPLIB solutions and TSPLIB tours, known by their content.

use crate::check::{Judgement, Violation, ViolationKind, judge};
use crate::problem::{Cost, Form, Listed, Listing, Numbering, Problem, Site};
use crate::solve::give_routes;
use crate::table::{decimal, quoted};

/// Scaled distances stand for exact ones, so a stated cost may be off by this share without a remark.
const SCALED_TOLERANCE: f64 = 1e-3;

pub(super) struct Solution {
    numbering: Numbering,
    loops: Vec<Listed>,
    /// A tour's loop spans many lines, so its repeated towers are found here, where those are known.
    repeats: Option<Vec<Violation>>,
    /// The cost that the file states, with its line.
    stated: Option<(usize, f64)>,
}

/// The filled lines, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, content)| !content.is_empty() && !content.starts_with('#'))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;[]".contains(c)).filter(|word| !word.is_empty())
}

/// What follows a keyword, in any letter case, at the start of a line.
fn after<'t>(content: &'t str, keyword: &str) -> Option<&'t str> {
    let (start, rest) = content.split_at_checked(keyword.len())?;
    let is_it = start.eq_ignore_ascii_case(keyword) && !rest.starts_with(char::is_alphabetic);
    is_it.then(|| rest.trim_start_matches([' ', '\t', ':', '=']))
}

/// The stops in `Route #1: 4 2 7`.
fn route(content: &str) -> Option<&str> {
    after(content, "route").and(content.split_once(':')).map(|(_, stops)| stops)
}

impl Solution {
    /// Gives nothing for a text in another format.
    pub fn parse(problem: &Problem, text: &str) -> Option<Solution> {
        let is_cost = |(_, content)| after(content, "cost").is_some();
        if lines(text).any(|(_, content)| after(content, "tour_section").is_some()) {
            Some(Solution::of_tours(problem, text))
        } else if lines(text).any(|(_, content)| route(content).is_some()) || lines(text).map(is_cost).eq([true]) {
            Some(Solution::of_routes(problem, text))
        } else {
            None
        }
    }

    fn new(numbering: Numbering) -> Solution {
        Solution { numbering, loops: Vec::new(), repeats: None, stated: None }
    }

    fn fault(&mut self, line: usize, message: String) {
        self.loops.push(Listed::malformed(line, message));
    }

    fn site(&mut self, problem: &Problem, line: usize, word: &str) -> Option<Site> {
        let sites = problem.site_count();
        let site = word.parse().ok().and_then(|number| self.numbering.site(number, sites));
        if site.is_none() {
            let range = match self.numbering {
                Numbering::From(1) => format!("a tour numbers them 1 to {sites}"),
                Numbering::From(_) => format!("a solution numbers them 0 to {}, one less than their nodes", sites - 1),
                Numbering::AfterDepot(_) => format!("this solution numbers the customers 1 to {}", sites - 1),
            };
            self.fault(line, format!("{} is not a site; {range}", quoted(word)));
        }
        site
    }

    fn of_routes(problem: &Problem, text: &str) -> Solution {
        let depot = only_hub(problem);
        // Where the depot is not the first node, some programs still call it 0 and count the customers from 1.
        let numbers = || lines(text).filter_map(|(_, content)| route(content)).flat_map(inner_numbers);
        let skipped =
            depot.filter(|depot| numbers().any(|number| number == depot.index()) && numbers().all(|number| number > 0));
        let mut solution = Solution::new(skipped.map_or(Numbering::From(0), Numbering::AfterDepot));
        for (line, content) in lines(text) {
            if let Some(stops) = route(content) {
                let sites = words(stops).filter_map(|word| solution.site(problem, line, word)).collect();
                solution.add_route(problem, depot, line, sites);
            } else if let Some(cost) = after(content, "cost") {
                solution.stated = decimal(cost).map(|cost| (line, cost));
            } else if after(content, "route").is_some() || !content.starts_with(char::is_alphabetic) {
                solution.fault(line, "a route is one line, written as 'Route #1: 4 2 7'".into());
            }
        }
        solution
    }

    /// A route may name its depot at either end, and must if there are several.
    fn add_route(&mut self, problem: &Problem, depot: Option<Site>, line: usize, mut sites: Vec<Site>) {
        let last = sites.pop_if(|last| problem.is_hub(*last));
        let first = sites.first().is_some_and(|&first| problem.is_hub(first)).then(|| sites.remove(0));
        match first.or(last).or(depot) {
            _ if sites.is_empty() => {}
            Some(hub) if last.is_none_or(|last| last == hub) => {
                self.loops.push(Listed::new(line, true, [&[hub], &sites[..]].concat()));
            }
            Some(_) => self.fault(line, "the route ends at another depot than it starts from".into()),
            None => {
                self.fault(line, "there are several depots, so a route must start with the number of its own".into())
            }
        }
    }

    fn of_tours(problem: &Problem, text: &str) -> Solution {
        let (mut solution, depot) = (Solution::new(Numbering::From(1)), only_hub(problem));
        let (mut dimension, mut is_in_section, mut tour) = (0, false, Vec::new());
        for (line, content) in lines(text).take_while(|(_, content)| after(content, "eof").is_none()) {
            let rest = after(content, "tour_section");
            is_in_section |= rest.is_some();
            if !is_in_section {
                dimension = after(content, "dimension").and_then(|count| count.parse().ok()).unwrap_or(dimension);
                let length = after(content, "comment").and_then(|comment| decimal(after(comment, "length")?));
                solution.stated = length.map(|length| (line, length)).or(solution.stated);
                continue;
            }
            // LKH-3 parts the routes of one tour by copies of the depot, which it numbers after the nodes.
            let copies = problem.site_count() + 1..=if problem.rules.loops_per_hub == Some(1) { 0 } else { dimension };
            for word in words(rest.unwrap_or(content)) {
                match depot.filter(|_| word.parse().is_ok_and(|node| copies.contains(&node))) {
                    _ if word == "-1" => solution.add_tour(problem, depot, std::mem::take(&mut tour)),
                    Some(depot) => tour.push((line, depot)),
                    None => tour.extend(solution.site(problem, line, word).map(|site| (line, site))),
                }
            }
        }
        solution.add_tour(problem, depot, tour);
        solution
    }

    /// Cuts a tour into loops wherever it passes the depot.
    fn add_tour(&mut self, problem: &Problem, depot: Option<Site>, mut tour: Vec<(usize, Site)>) {
        if matches!(tour[..], [(_, first), .., (_, last)] if first == last) {
            tour.pop();
        }
        let mut seen = rustc_hash::FxHashMap::default();
        for &(line, tower) in tour.iter().filter(|(_, site)| !problem.is_hub(*site)) {
            if let Some(earlier) = seen.insert(tower, line) {
                let message = format!("tower {} is covered twice: it is already on line {earlier}", tower.index() + 1);
                let repeat = Violation { line: Some(line), kind: ViolationKind::TowerRepeated, message };
                self.repeats.get_or_insert_default().push(repeat);
            }
        }
        let start = tour.iter().position(|&(_, site)| problem.is_hub(site));
        tour.rotate_left(start.unwrap_or(0));
        for stops in tour.chunk_by(|_, &(_, next)| Some(next) != depot) {
            let sites: Vec<Site> = stops.iter().map(|&(_, site)| site).collect();
            if sites.iter().any(|&site| !problem.is_hub(site)) {
                self.loops.push(Listed::new(stops[0].0, true, sites));
            }
        }
    }

    pub fn judge(mut self, problem: &Problem) -> Judgement {
        let (repeats, stated) = (self.repeats.take(), self.stated);
        let mut judgement = judge(problem, &self.into_listing(), give_routes);
        if let Some(repeats) = repeats {
            judgement.violations.retain(|violation| violation.kind != ViolationKind::TowerRepeated);
            judgement.violations.extend(repeats);
            judgement.violations.sort_by_key(|violation| violation.line.unwrap_or(usize::MAX));
        }
        let misstated = stated
            .filter(|_| !problem.is_build_cost())
            .zip(judgement.cost)
            .and_then(|(stated, cost)| misstated(problem, stated, cost));
        judgement.warnings.extend(misstated);
        judgement
    }

    pub fn into_listing(self) -> Listing {
        Listing::new(Form::Solution(self.numbering), self.loops)
    }
}

fn only_hub(problem: &Problem) -> Option<Site> {
    problem.hubs().next().filter(|_| problem.hubs().nth(1).is_none())
}

/// A route's numbers, without the depot if it stands at both ends.
fn inner_numbers(stops: &str) -> Vec<usize> {
    let numbers: Vec<usize> = words(stops).filter_map(|word| word.parse().ok()).collect();
    match &numbers[..] {
        [first, inner @ .., last] if first == last => inner.into(),
        _ => numbers,
    }
}

fn misstated(problem: &Problem, (line, stated): (usize, f64), cost: Cost) -> Option<String> {
    let unscaled = problem.unscaled(cost);
    let agrees = stated == cost as f64 || unscaled.is_some_and(|cost| (stated - cost).abs() <= SCALED_TOLERANCE * cost);
    let cost = unscaled.unwrap_or(cost as f64);
    (!agrees).then(|| format!("line {line} states a cost of {stated}, but the distances add up to {cost}"))
}

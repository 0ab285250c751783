//! Why the heuristic loses: the demands in independent groups, and the links at which flow is lost.
//!
//! A link with no price in any program limits nothing. So demands that no priced link joins are routed alone as they are
//! together, and the groups' losses add up to the gap. A user's heuristic has no prices, and its full links stand in.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::model::{Demands, Pair, Problem};
use super::replay::{Replay, fullest_under_heuristic, tidy};
use crate::page::{amount, plural};

/// A cause with more demands than this also names the few that explain most of it, up to so many of them.
const MAX_PLAIN_PAIRS: usize = 12;
const MAX_NAMED: usize = 4;

/// Demands that lose flow together, whatever the others are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cause {
    /// The pairs, in order.
    pub pairs: Vec<Pair>,
    /// The links at which they lose flow, the worst first, as positions in [`Topology::links`](super::Topology::links).
    pub links: Vec<usize>,
    /// Their optimal flow less the heuristic's. For utilisation, the load on the link beyond the optimal utilisation.
    pub lost: f64,
    /// What happens, in one sentence.
    pub sentence: String,
}

pub(crate) struct Explanation {
    /// The largest first.
    pub causes: Vec<Cause>,
    /// By link.
    pub optimal_loads: Vec<f64>,
    pub lost: Vec<f64>,
}

pub(crate) fn explain(problem: &Problem, demands: &Demands, replay: &Replay) -> Explanation {
    let problem = replay.scenario_of(problem);
    let mut explanation =
        Explanation { causes: Vec::new(), optimal_loads: replay.optimal_loads.clone(), lost: Vec::new() };
    let witness = Witness { problem, demands, replay };
    if problem.counts_flow() {
        let groups = witness.groups();
        explanation.lost = vec![0.0; problem.topology.links.len()];
        explanation.causes =
            groups.into_iter().filter_map(|pairs| witness.loss(pairs, &mut explanation.lost)).collect();
        explanation.causes.sort_by(|a, b| b.lost.total_cmp(&a.lost));
    } else {
        let optimum = replay.optimal_utilisation.unwrap_or(0.0);
        let loads = replay.heuristic_loads.iter().enumerate();
        let excess = loads.map(|(link, load)| load - optimum * problem.usable_capacity(link));
        explanation.lost =
            excess.map(|excess| if excess > problem.flow_tolerance() * optimum { excess } else { 0.0 }).collect();
        explanation.causes.extend(witness.overload(&explanation.lost));
    }
    explanation
}

/// How many of some amounts, the largest first, make up more than half of their sum.
fn most_of(amounts: impl Iterator<Item = f64> + Clone) -> usize {
    let mut left = amounts.clone().sum::<f64>() / 2.0;
    let is_needed = |amount: &f64| {
        left -= amount;
        left + amount >= 0.0
    };
    amounts.take_while(is_needed).count()
}

/// As in `2 links (a → b, b → c)`.
fn few<T: Copy>(items: &[T], noun: &str, name: impl Fn(T) -> String) -> String {
    let names: Vec<String> = items.iter().copied().take(MAX_NAMED).map(name).collect();
    let rest = if items.len() > MAX_NAMED { ", …" } else { "" };
    format!("{} {noun}{} ({}{rest})", amount(items.len() as f64), plural(items.len()), names.join(", "))
}

struct Witness<'a> {
    problem: &'a Problem,
    demands: &'a Demands,
    replay: &'a Replay,
}

impl Witness<'_> {
    /// The first pair by name, and a count of the rest.
    fn names(&self, pairs: &[Pair]) -> String {
        let name = |pair| self.problem.topology.ends_name(pair);
        let first = name(pairs[0]);
        match pairs.len() - 1 {
            0 => first,
            1 => format!("{first} and {}", name(pairs[1])),
            more => format!("{first} and {} more", amount(more as f64)),
        }
    }

    fn fullness(&self, link: usize) -> f64 {
        self.replay.heuristic_loads[link] / self.problem.topology.links[link].capacity.max(1e-300)
    }

    fn shortfall(&self, pair: Pair) -> f64 {
        self.replay.optimal.carried(pair) - self.replay.heuristic.carried(pair)
    }

    /// What the heuristic sends over a link for a pair.
    fn sent(&self, pair: Pair, link: usize) -> f64 {
        if let Some(ecmp) = &self.problem.ecmp {
            return ecmp.loads(&[(pair, self.demands[&pair])])[link];
        }
        let flows = self.replay.heuristic.flows.get(&pair).into_iter().flatten().zip(self.problem.paths(pair));
        flows.filter(|(_, path)| path.contains(&link)).map(|(flow, _)| flow).sum()
    }

    fn groups(&self) -> Vec<Vec<Pair>> {
        let Witness { problem, demands, replay } = *self;
        let is_priced = |link: usize| {
            let own = match replay.is_pinning {
                true => replay.prices.pinning[link] > 1e-9,
                false => replay.prices.pop.iter().flatten().any(|prices| prices[link] > 1e-9),
            };
            own || problem.has_rival()
                || replay.prices.optimal[link] > 1e-9
                || problem.custom.is_some() && self.fullness(link) > 1.0 - 1e-6
        };
        let is_priced: Vec<bool> = (0..problem.topology.links.len()).map(is_priced).collect();
        let (mut sets, mut first_user) = (UnionFind::new(demands.len()), vec![None; is_priced.len()]);
        for (index, &pair) in demands.keys().enumerate() {
            for &link in problem.paths(pair).iter().flatten().filter(|&&link| is_priced[link]) {
                sets.union(index, *first_user[link].get_or_insert(index));
            }
        }
        let mut groups = BTreeMap::<usize, Vec<Pair>>::new();
        demands.keys().zip(sets.into_labeling()).for_each(|(&pair, label)| groups.entry(label).or_default().push(pair));
        groups.into_values().collect()
    }

    /// Lays the group's loss on the links of its optimal paths that the heuristic has filled. Where it has filled none, as
    /// when a POP group runs out of its share, the fullest take it.
    fn loss(&self, pairs: Vec<Pair>, lost_by_link: &mut [f64]) -> Option<Cause> {
        let Witness { problem, replay, .. } = *self;
        let lost = tidy(pairs.iter().map(|&pair| self.shortfall(pair)).sum());
        let mut victims: Vec<(f64, Pair)> =
            pairs.iter().map(|&pair| (self.shortfall(pair), pair)).filter(|victim| victim.0 > 0.0).collect();
        if lost <= problem.flow_tolerance() {
            return None;
        }
        // Other pairs gain, so the victims lose more than the group does.
        let (gross, mut blame): (f64, _) = (victims.iter().map(|victim| victim.0).sum(), BTreeMap::<usize, f64>::new());
        for &(shortfall, pair) in &victims {
            let share = shortfall / replay.optimal.carried(pair) * lost / gross;
            for (path, flow) in
                problem.paths(pair).iter().zip(&replay.optimal.flows[&pair]).filter(|&(_, &flow)| flow > 0.0)
            {
                let fullest = path.iter().map(|&link| self.fullness(link)).fold(0.0, f64::max);
                let blamed = || path.iter().copied().filter(|&link| self.fullness(link) >= fullest - 1e-6);
                let part = share * flow / blamed().count() as f64;
                blamed().for_each(|link| *blame.entry(link).or_default() += part);
            }
        }
        blame.iter().for_each(|(&link, lost)| lost_by_link[link] += lost);
        let mut links: Vec<usize> = blame.keys().copied().collect();
        links.sort_by(|a, b| blame[b].total_cmp(&blame[a]));
        let link = *links.first()?;
        victims.retain(|victim| victim.0 > problem.flow_tolerance() / pairs.len() as f64);
        victims.sort_by(|a, b| b.0.total_cmp(&a.0));
        let main_victims: Vec<Pair> =
            victims[..most_of(victims.iter().map(|victim| victim.0))].iter().map(|victim| victim.1).collect();
        victims.sort_by_cached_key(|&(_, pair)| !problem.paths(pair).iter().flatten().any(|&other| other == link));
        let victims: Vec<Pair> = victims.into_iter().map(|(_, pair)| pair).collect();
        let others = match links.len() - 1 {
            0 => String::new(),
            more => format!(", and likewise on {} more link{}", amount(more as f64), plural(more)),
        };
        let (waste, victims) = (self.waste(&pairs, link), self.names(&victims));
        let mut sentence = format!("{waste}{others}, so {} less is carried, at the cost of {victims}.", amount(lost));
        if pairs.len() > MAX_PLAIN_PAIRS {
            let main_links = &links[..most_of(links.iter().map(|link| blame[link]))];
            let main_links = few(main_links, "link", |link| problem.topology.link_ends_name(link));
            let main_victims = few(&main_victims, "demand", |pair| problem.topology.ends_name(pair));
            sentence += &format!(" Most of it falls on {main_victims}, at {main_links}.");
        }
        Some(Cause { pairs, links, lost, sentence })
    }

    /// What the heuristic does with a link in place of what optimal routing does.
    fn waste(&self, pairs: &[Pair], link: usize) -> String {
        let Witness { problem, demands, replay } = *self;
        let (name, capacity) = (problem.topology.link_ends_name(link), problem.topology.links[link].capacity);
        let is_culprit = |pair: Pair| match replay.is_pinning {
            true => problem.pins(pair, demands[&pair]),
            false => problem.custom.is_some() && self.shortfall(pair) <= problem.flow_tolerance(),
        };
        let sent = pairs.iter().filter(|&&pair| is_culprit(pair)).map(|&pair| (pair, self.sent(pair, link)));
        let (culprits, sent): (Vec<Pair>, Vec<f64>) = sent.filter(|&(_, sent)| sent > 0.0).unzip();
        let (taken, all) = (amount(sent.iter().sum()), amount(capacity));
        let idle = capacity - replay.heuristic_loads[link];
        match (culprits.is_empty(), replay.is_pinning) {
            (false, true) => format!("Pinning {} takes {taken} of the {all} on the link {name}", self.names(&culprits)),
            (false, false) => {
                format!("The heuristic gives {} {taken} of the {all} on the link {name}", self.names(&culprits))
            }
            _ if idle <= problem.flow_tolerance() => {
                format!("The heuristic fills the link {name} with flow that it has pushed off other links")
            }
            (_, false) if problem.splits() > 0 => {
                format!("POP leaves {} of the {all} on the link {name} to groups that do not use it", amount(idle))
            }
            _ => format!("The heuristic leaves {} of the {all} on the link {name} idle", amount(idle)),
        }
    }

    /// Utilisation has one cause: the fullest link.
    fn overload(&self, excess: &[f64]) -> Option<Cause> {
        let (link, utilisation) = fullest_under_heuristic(self.problem, &self.replay.heuristic_loads);
        let optimum = self.replay.optimal_utilisation.filter(|_| excess[link] > 0.0)?;
        let pairs: Vec<Pair> = self.demands.keys().copied().filter(|&pair| self.sent(pair, link) > 0.0).collect();
        let sentence = format!(
            "The heuristic sends {} over the link {}, a load of {} that fills it to {:.1}%, though no link need be fuller than {:.1}%.",
            self.names(&pairs),
            self.problem.topology.link_ends_name(link),
            amount(self.replay.heuristic_loads[link]),
            100.0 * utilisation,
            100.0 * optimum,
        );
        Some(Cause { pairs, links: vec![link], lost: tidy(excess[link]), sentence })
    }
}

//! The fast scorer: some pairs whose demands change, on some links, with the rest of the network held still.
//!
//! Outside the evaluator, the optimal routing keeps its flows and the heuristic keeps its link prices. The first can only
//! understate the optimum and the second only overstate the heuristic, so a gap on the evaluator is never more than the
//! true one. An evaluator that covers every link and pair scores exactly.

use super::flow_lp::{FlowLp, FlowNetwork, Load};
use super::state::{State, allowed_within, put};
use crate::model::{Demands, Pair, Problem, Routing};
use crate::replay::ask;

pub(crate) struct Member {
    pub pair: Pair,
    /// The demands worth trying, ascending from the least allowed.
    pub choices: Vec<f64>,
    /// Whether a demand up to the threshold is pinned.
    pub can_pin: bool,
    /// What a pinned unit adds to the heuristic's flow, less the price of the outside links that it takes.
    pinned_weight: f64,
    /// Its POP flow LP in each split.
    groups: Vec<usize>,
    /// The links of its first path.
    pub path: Vec<usize>,
}

/// What the heuristic carries: the most and the least of its parts, which differ only for best-of.
#[derive(Clone, Copy)]
pub(crate) struct Carried {
    pub most: f64,
    pub least: f64,
}

pub(crate) struct Evaluator<'p> {
    pub problem: &'p Problem,
    pub members: Vec<Member>,
    pub inside: Vec<bool>,
    pub amounts: Vec<f64>,
    /// How many more demands may be nonzero.
    pub room: isize,
    /// Each link's capacity less the pinned demands.
    pub spare: Vec<f64>,
    pub optimal: FlowLp<'p>,
    pub pinning: Option<FlowLp<'p>>,
    /// By split, then group.
    pub pop: Vec<FlowLp<'p>>,
    /// The members' pinned demands, each times its weight.
    pinned: f64,
    threshold: f64,
    /// All demands, kept only for a user's own heuristic.
    everything: Demands,
}

impl<'p> Evaluator<'p> {
    /// The evaluator of every pair and link, with no traffic. Gives nothing if that is too large.
    pub fn whole(problem: &'p Problem) -> Option<Evaluator<'p>> {
        Evaluator::new(problem, &State::empty(problem), problem.candidates(), vec![true; problem.topology.links.len()])
    }

    /// The pairs must be in order, and their optimal flows inside. Gives nothing if the evaluator is too large.
    pub(crate) fn new(problem: &'p Problem, state: &State, pairs: &[Pair], inside: Vec<bool>) -> Option<Evaluator<'p>> {
        let is_fixed = |pair: &Pair| pairs.binary_search(pair).is_err();
        let fixed = || state.demands.iter().filter(|(pair, _)| is_fixed(pair));
        let (capacities, count) = (problem.topology.capacities(), pairs.len());
        let mut members: Vec<Member> = pairs.iter().map(|&pair| Member::new(problem, state, pair)).collect();
        let own =
            |(index, member): (usize, &Member)| Load { pair: member.pair, member: Some(index), amount: member.most() };
        let loads = |members: &[Member], wanted: &dyn Fn(Pair, f64) -> bool| -> Vec<Load> {
            let fixed = fixed().map(|(&pair, &amount)| Load { pair, member: None, amount });
            members.iter().enumerate().map(own).chain(fixed).filter(|load| wanted(load.pair, load.amount)).collect()
        };

        let mut frozen = state.optimal.clone();
        frozen.flows.retain(|pair, _| is_fixed(pair));
        let left: Vec<f64> = capacities.iter().zip(frozen.loads(problem)).map(|(all, load)| all - load).collect();
        let ground = FlowNetwork { inside: &inside, capacities: &left, outside_prices: None, shrinks: false };
        let mut optimal =
            FlowLp::new(problem, &ground, &members.iter().enumerate().map(own).collect::<Vec<_>>(), count)?;
        optimal.constant = frozen.total();

        let (mut spare, mut pinning) = (capacities.clone(), None);
        if problem.uses_pinning() {
            let mut pinned = 0.0;
            for (&pair, &demand) in fixed().filter(|&(&pair, &demand)| problem.pins(pair, demand)) {
                problem.routes.along_first(pair, |link| spare[link] -= demand);
                pinned += demand;
            }
            let prices = Some(&state.prices.pinning[..]);
            let ground = FlowNetwork { inside: &inside, capacities: &spare, outside_prices: prices, shrinks: true };
            members.iter_mut().for_each(|member| member.pinned_weight = ground.weight(&member.path));
            let routed = loads(&members, &|pair, most| !problem.pins(pair, most));
            pinning.insert(FlowLp::new(problem, &ground, &routed, count)?).constant += pinned;
        }

        let shares: Vec<f64> = capacities.iter().map(|capacity| capacity / problem.settings.groups as f64).collect();
        let mut pop = Vec::new();
        for (split, groups) in state.prices.pop.iter().enumerate() {
            for (group, prices) in groups.iter().enumerate() {
                let ground =
                    FlowNetwork { inside: &inside, capacities: &shares, outside_prices: Some(prices), shrinks: false };
                let routed = loads(&members, &|pair, _| problem.group(pair, split) == group);
                pop.push(FlowLp::new(problem, &ground, &routed, count)?);
            }
        }
        let mut evaluator = Evaluator {
            problem,
            members,
            inside,
            amounts: vec![0.0; count],
            room: problem.max_nonzero() as isize - fixed().count() as isize,
            spare,
            optimal,
            pinning,
            pop,
            pinned: 0.0,
            threshold: problem.threshold(),
            everything: if problem.custom.is_some() { state.demands.clone() } else { Demands::new() },
        };
        evaluator.load(&pairs.iter().map(|pair| state.demands.get(pair).copied().unwrap_or(0.0)).collect::<Vec<_>>());
        Some(evaluator)
    }

    pub fn load(&mut self, amounts: &[f64]) {
        amounts.iter().enumerate().for_each(|(member, &amount)| self.set(member, amount));
    }

    /// The part of a demand that is pinned.
    #[inline]
    pub fn pinned_part(&self, member: usize, amount: f64) -> f64 {
        if self.members[member].can_pin && amount <= self.threshold { amount } else { 0.0 }
    }

    /// The most that a member could have pinned without overflowing a link.
    pub fn pinnable(&self, member: usize) -> f64 {
        let spare = self.members[member].path.iter().map(|&link| self.spare[link]).fold(f64::INFINITY, f64::min);
        spare + self.pinned_part(member, self.amounts[member])
    }

    pub fn set(&mut self, member: usize, new: f64) {
        let old = std::mem::replace(&mut self.amounts[member], new);
        if old == new {
            return;
        }
        self.room += isize::from(old > 0.0) - isize::from(new > 0.0);
        self.optimal.change(member, old, new, new);
        let (was_pinned, pinned) = (self.pinned_part(member, old), self.pinned_part(member, new));
        let Member { pair, groups, path, pinned_weight, .. } = &self.members[member];
        groups.iter().for_each(|&flow_lp| self.pop[flow_lp].change(member, old, new, new));
        if let Some(flow_lp) = &mut self.pinning {
            flow_lp.change(member, old, new, new - pinned);
            if pinned != was_pinned {
                self.pinned += (pinned - was_pinned) * pinned_weight;
                for &link in path {
                    self.spare[link] -= pinned - was_pinned;
                    flow_lp.simplex.set_capacity(link, self.spare[link]);
                }
            }
        }
        if self.problem.custom.is_some() {
            put(&mut self.everything, *pair, new);
        }
    }

    pub fn pop_flow(&mut self) -> Option<f64> {
        let flow: f64 = self.pop.iter_mut().map(|flow_lp| flow_lp.value(f64::NEG_INFINITY)).sum();
        (!self.pop.is_empty()).then(|| flow / self.problem.settings.splits as f64)
    }

    /// The routing of a user's own heuristic, unless it does not allow this traffic.
    pub fn ask(&self) -> Option<Routing> {
        ask(self.problem, &self.everything)?.ok()
    }

    /// The gap under that routing, with the routing.
    pub fn ask_gap(&mut self) -> Option<(f64, Routing)> {
        let routing = self.ask()?;
        Some((self.optimal.value(f64::NEG_INFINITY) - routing.total(), routing))
    }

    /// Gives nothing for a user's own heuristic.
    pub fn heuristic(&mut self) -> Option<Carried> {
        let flows =
            [self.pop_flow(), self.pinning.as_mut().map(|flow_lp| self.pinned + flow_lp.value(f64::NEG_INFINITY))];
        let extreme = |pick| flows.into_iter().flatten().reduce(pick);
        Some(Carried { most: extreme(f64::max as fn(f64, f64) -> f64)?, least: extreme(f64::min)? })
    }

    pub fn gap(&mut self) -> f64 {
        self.heuristic().map_or(f64::NEG_INFINITY, |carried| self.optimal.value(f64::NEG_INFINITY) - carried.most)
    }

    pub fn work(&self) -> u64 {
        self.pop.iter().chain(&self.pinning).chain([&self.optimal]).map(|flow_lp| flow_lp.simplex.work()).sum()
    }

    /// Each member's part of some traffic, up to the most that it is built for.
    pub fn amounts_in(&self, demands: &Demands) -> Vec<f64> {
        let amount = |member: &Member| demands.get(&member.pair).map_or(0.0, |&demand| demand.min(member.most()));
        self.members.iter().map(amount).collect()
    }

    /// The members' demands.
    pub fn demands(&self) -> Demands {
        let all = self.members.iter().zip(&self.amounts);
        all.filter(|&(_, &amount)| amount > 0.0).map(|(member, &amount)| (member.pair, amount)).collect()
    }

    /// Writes the members' demands and flows, and the prices inside, into the state that the evaluator came from.
    pub(crate) fn commit(mut self, state: &mut State) {
        for (member, &amount) in self.members.iter().zip(&self.amounts) {
            put(&mut state.demands, member.pair, amount);
            state.optimal.flows.remove(&member.pair);
        }
        self.optimal.simplex.solve(f64::NEG_INFINITY);
        for (&(pair, path, _), flow) in self.optimal.routes.iter().zip(self.optimal.simplex.flows()) {
            if flow > 0.0 {
                state.optimal.send(pair, path, flow);
            }
        }
        let pinning = self.pinning.iter_mut().zip([&mut state.prices.pinning]);
        for (flow_lp, prices) in pinning.chain(self.pop.iter_mut().zip(state.prices.pop.iter_mut().flatten())) {
            flow_lp.simplex.solve(f64::NEG_INFINITY);
            (0..prices.len())
                .filter(|&link| self.inside[link])
                .for_each(|link| prices[link] = flow_lp.simplex.price(link));
        }
    }
}

impl Member {
    /// The least demand that is allowed.
    pub fn least(&self) -> f64 {
        self.choices[0]
    }

    /// The largest demand that the evaluator is built for.
    pub fn most(&self) -> f64 {
        self.choices.last().copied().unwrap_or(0.0)
    }

    /// The allowed demand nearest to `wish`, within those two.
    pub fn allowed(&self, problem: &Problem, wish: f64) -> f64 {
        allowed_within(problem, self.pair, wish, (self.least(), self.most()))
    }

    /// Whether its first path has several links.
    pub fn is_long(&self) -> bool {
        self.path.len() > 1
    }

    /// Whether their first paths share a link.
    pub fn meets(&self, other: &Member) -> bool {
        self.path.iter().any(|link| other.path.contains(link))
    }

    pub fn nearest_choice(&self, wish: f64) -> f64 {
        self.choices.iter().copied().min_by(|a, b| (a - wish).abs().total_cmp(&(b - wish).abs())).unwrap_or(0.0)
    }

    fn new(problem: &Problem, state: &State, pair: Pair) -> Member {
        let groups = (0..problem.splits()).map(|split| split * problem.settings.groups + problem.group(pair, split));
        Member {
            pair,
            choices: choices(problem, pair, state.demands.get(&pair).copied().unwrap_or(0.0)),
            can_pin: problem.can_pin(pair),
            pinned_weight: 1.0,
            groups: groups.collect(),
            path: problem.paths(pair)[0].clone(),
        }
    }
}

/// A gap is piecewise linear in each demand, and these are where its slope most often turns.
fn choices(problem: &Problem, pair: Pair, present: f64) -> Vec<f64> {
    if let Some(challenge) = &problem.challenge {
        return challenge.levels.clone();
    }
    let (least, most) = problem.range(pair);
    let bottleneck =
        |path: &Vec<usize>| path.iter().map(|&link| problem.topology.links[link].capacity).fold(f64::MAX, f64::min);
    let (first, saturating): (f64, f64) =
        (bottleneck(&problem.paths(pair)[0]), problem.paths(pair).iter().map(bottleneck).sum());
    let mut choices = vec![first, saturating];
    if problem.splits() > 0 || problem.custom.is_some() {
        choices.push(first / problem.settings.groups as f64);
    }
    if problem.custom.is_some() {
        // More than the paths carry adds no flow, but a heuristic may serve the largest demand first.
        choices.push(2.0 * problem.scale.max(saturating));
    }
    if problem.can_pin(pair) {
        choices.iter_mut().for_each(|choice| *choice = choice.max(problem.least_unpinned()));
    }
    if problem.can_pin(pair) || problem.custom.is_some() {
        choices.push(problem.threshold());
    }
    let mut choices: Vec<f64> =
        choices.into_iter().map(|choice| allowed_within(problem, pair, choice, (least, most))).collect();
    choices.extend([allowed_within(problem, pair, least, (least, most)), present.max(least)]);
    choices.sort_by(f64::total_cmp);
    choices.dedup();
    choices
}

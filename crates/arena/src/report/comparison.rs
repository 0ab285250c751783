//! Differences between two conditions, trial by trial, and between two agents.
//!
//! An invalid trial loses to any valid one, in the counts and in the tests. Means and intervals need scores, so they
//! cover valid trials only, and the verdict says so.

use std::collections::HashMap;

use serde::Serialize;

use super::statistics::{self, SIGNIFICANCE, mean, median};
use super::yardsticks::Yardsticks;
use crate::page::{amount, plural};
use crate::record::TrialRecord;

/// A verdict lists so many of the pairs that the differences leave out.
const MAX_NAMED: usize = 3;

/// One side against a baseline. Differences are its score less the baseline's.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The contestant; empty where all are pooled.
    pub agent: String,
    /// The condition.
    pub condition: String,
    /// The condition, or between agents the agent, that it is compared with.
    pub baseline: String,
    /// Meetings that it won. Between agents, every trial meets every trial.
    pub wins: usize,
    /// Meetings that it lost.
    pub losses: usize,
    /// Meetings with equal scores, or both invalid.
    pub ties: usize,
    /// The invalid trials on both sides, which the differences leave out.
    pub invalid: usize,
    /// The mean difference.
    pub mean_delta: Option<f64>,
    /// The median difference; between agents, the difference of the medians.
    pub median_delta: Option<f64>,
    /// A 95% interval for the mean difference: Student's for pairs, Welch's between agents.
    pub interval: Option<[f64; 2]>,
    /// Two-sided, and not adjusted for the number of comparisons.
    pub p_value: f64,
    /// The test's name.
    pub test: &'static str,
    /// About how many trials of each agent, on each side, would tell the two apart, if the share of wins stays as it is.
    pub trials_needed: Option<u64>,
    /// What the data can and cannot say, in a sentence or two.
    pub verdict: String,
    /// The same without the test, if that had too few trials to tell anything.
    #[serde(skip)]
    pub(super) finding: String,
    /// The differences of the valid pairs.
    #[serde(skip)]
    pub(super) deltas: Vec<f64>,
}

fn counting(trials: &[TrialRecord]) -> impl Iterator<Item = &TrialRecord> {
    trials.iter().filter(|trial| trial.fault.is_none())
}

/// Says which pairs have an invalid trial, and how they count.
fn left_out(pairs: &[[&TrialRecord; 2]], is_pooled: bool) -> String {
    let with = |invalid: usize| {
        pairs.iter().filter(move |pair| pair.iter().filter(|trial| trial.score.is_none()).count() == invalid)
    };
    let name = |[own, baseline]: &[&TrialRecord; 2]| {
        let [a, b] = [own, baseline]
            .map(|trial| format!("{} {}", trial.id.condition, trial.score.map_or("invalid".into(), amount)));
        format!(
            "{}trial {}: {a}, {b}",
            if is_pooled { format!("{} ", own.id.agent) } else { String::new() },
            own.id.trial
        )
    };
    let counted = |count: usize| format!("{count} pair{}", plural(count));
    let mut text = String::new();
    if let count @ 1.. = with(1).count() {
        let named = with(1).take(MAX_NAMED).map(name).collect::<Vec<_>>().join("; ")
            + if count > MAX_NAMED { "; and more" } else { "" };
        text += &format!(
            " The differences leave out {} with one invalid trial, which counts as its loss ({named}).",
            counted(count)
        );
    }
    if let count @ 1.. = with(2).count() {
        text +=
            &format!(" The differences leave out {} with both trials invalid, which counts as a tie.", counted(count));
    }
    text
}

impl Comparison {
    /// Pairs the trials that have the same number and batch. `agents` has each agent's trials and its baseline's.
    /// Where the numbers of one agent's trials mostly differ, every trial meets every trial.
    pub(super) fn paired(
        names: [&str; 3],
        own: &str,
        agents: &[[&[TrialRecord]; 2]],
        yardsticks: &Yardsticks,
    ) -> Option<Comparison> {
        let mut pairs = Vec::new();
        for [own, baseline] in agents {
            let partners: HashMap<_, _> =
                counting(baseline).map(|trial| ((trial.id.trial, trial.batch), trial)).collect();
            pairs.extend(
                counting(own).filter_map(|trial| Some([trial, *partners.get(&(trial.id.trial, trial.batch))?])),
            );
        }
        if let [[ours, theirs]] = agents
            && !names[0].is_empty()
            && 2 * pairs.len() < counting(ours).count().min(counting(theirs).count())
        {
            return Comparison::unpaired(names, own, [ours, theirs], yardsticks);
        }
        let deltas: Vec<f64> = pairs.iter().filter_map(|[own, baseline]| Some(own.score? - baseline.score?)).collect();
        let won = |side: usize| {
            pairs
                .iter()
                .filter(|pair| yardsticks.badness(pair[side].score) < yardsticks.badness(pair[1 - side].score))
                .count()
        };
        let (wins, losses) = (won(0), won(1));
        let comparison = Comparison {
            wins,
            losses,
            ties: pairs.len() - wins - losses,
            invalid: pairs.iter().flatten().filter(|trial| trial.score.is_none()).count(),
            mean_delta: mean(&deltas),
            median_delta: median(&deltas),
            interval: statistics::mean_interval(&deltas),
            p_value: statistics::sign_test(wins, losses),
            test: "exact sign test",
            deltas,
            ..Comparison::default()
        };
        // The sign test leaves ties out, so it needs that many more pairs, which the agents share.
        let (untied, all, agents) = ((wins + losses) as u64, pairs.len() as u64, agents.len() as u64);
        let needed = (untied > 0).then(|| statistics::trials_needed(wins as f64 / untied as f64, true)).flatten();
        let needed = needed.map(|needed| needed.saturating_mul(all).div_ceil(untied).max(all + 1).div_ceil(agents));
        let least_p = statistics::sign_test(pairs.len(), 0);
        comparison.conclude(names, own, needed, least_p, &left_out(&pairs, names[0].is_empty()), yardsticks)
    }

    pub(super) fn unpaired(
        names: [&str; 3],
        own_name: &str,
        [own, baseline]: [&[TrialRecord]; 2],
        yardsticks: &Yardsticks,
    ) -> Option<Comparison> {
        let [ours, mut theirs] = [own, baseline]
            .map(|side| counting(side).map(|trial| yardsticks.badness(trial.score)).collect::<Vec<f64>>());
        let [a, b] = [own, baseline].map(|side| counting(side).filter_map(|trial| trial.score).collect::<Vec<f64>>());
        theirs.sort_by(f64::total_cmp);
        let losses: usize = ours.iter().map(|own| theirs.partition_point(|other| other < own)).sum();
        let wins: usize = ours.iter().map(|own| theirs.len() - theirs.partition_point(|other| other <= own)).sum();
        let (p_value, is_exact) = statistics::rank_sum_test(&ours, &theirs);
        let comparison = Comparison {
            wins,
            losses,
            ties: ours.len() * theirs.len() - wins - losses,
            invalid: ours.len() + theirs.len() - a.len() - b.len(),
            mean_delta: mean(&a).zip(mean(&b)).map(|(a, b)| a - b),
            median_delta: median(&a).zip(median(&b)).map(|(a, b)| a - b),
            interval: statistics::difference_interval(&a, &b),
            p_value,
            test: if is_exact { "exact Mann-Whitney test" } else { "Mann-Whitney test, normal approximation" },
            ..Comparison::default()
        };
        let share = (wins as f64 + comparison.ties as f64 / 2.0) / (ours.len() * theirs.len()).max(1) as f64;
        let needed =
            statistics::trials_needed(share, false).map(|needed| needed.max(ours.len().min(theirs.len()) as u64 + 1));
        let invalid = format!(
            " Invalid trials ({}) lose to valid ones and tie with each other, and are not in the differences.",
            comparison.invalid
        );
        let invalid = if comparison.invalid > 0 { &*invalid } else { "" };
        comparison.conclude(
            names,
            own_name,
            needed,
            statistics::least_rank_sum_p(ours.len(), theirs.len()),
            invalid,
            yardsticks,
        )
    }

    /// `own` names the side that is not the baseline, `least_p` is the best that the test could give, and `invalid` says
    /// what became of invalid trials.
    fn conclude(
        mut self,
        [agent, condition, baseline]: [&str; 3],
        own: &str,
        needed: Option<u64>,
        least_p: f64,
        invalid: &str,
        yardsticks: &Yardsticks,
    ) -> Option<Comparison> {
        if self.wins + self.losses + self.ties == 0 {
            return None;
        }
        let (leader, other) = if self.wins > self.losses { (own, baseline) } else { (baseline, own) };
        let is_clear = self.p_value < SIGNIFICANCE;
        self.trials_needed = needed.filter(|_| !is_clear);
        let p = statistics::p_text(self.p_value);
        let each = match (yardsticks.are_tasks, agent.is_empty()) {
            (true, _) => "tasks",
            (false, true) => "trials of each, for each agent,",
            (false, false) => "trials of each",
        };
        self.verdict = match self.trials_needed {
            _ if is_clear => format!("The data can tell them apart ({p}): {leader} wins more often than {other}."),
            Some(needed) => {
                format!("The data cannot tell them apart ({p}); at this share of wins, about {needed} {each} would.")
            }
            None => {
                format!("The data cannot tell them apart ({p}); the wins are even, so no number of trials is sure to.")
            }
        };
        if !is_clear && self.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0) {
            self.verdict += " The interval excludes 0, but only by assuming normally distributed scores.";
        }
        let untold = if least_p < SIGNIFICANCE { 0 } else { self.verdict.len() };
        let mean_is_worse =
            self.mean_delta.filter(|&delta| delta != 0.0).map(|delta| yardsticks.badness(Some(delta)) > 0.0);
        if self.wins != self.losses && mean_is_worse == Some(self.wins > self.losses) {
            self.verdict += &format!(" Wins and means disagree: {leader} wins more often, yet has the worse mean.");
        }
        self.verdict += invalid;
        self.finding = self.verdict[untold..].trim().into();
        Some(Comparison { agent: agent.into(), condition: condition.into(), baseline: baseline.into(), ..self })
    }
}

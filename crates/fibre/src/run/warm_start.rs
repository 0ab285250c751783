//! Earlier designs to continue from.

use std::path::Path;

use super::judged::Judged;
use super::outputs::{Holds, outputs_of};
use crate::check::{Judgement, ViolationKind};
use crate::error::Error;
use crate::export::saved_file;
use crate::formats::{Salvage, judge_design, judge_file};
use crate::gis::is_layer;
use crate::instance::Instance;
use crate::page::plural;
use crate::problem::Design;
use crate::setting::Setting;
use crate::solve::{completed, extend};
use crate::source::Source;
use crate::table::some_of;

/// The starts of one instance.
#[derive(Clone, Default)]
pub(super) struct Starts {
    /// Under the build objective each has routes, and may break rules that the search mends.
    pub all: Vec<Design>,
    /// The first of the cheapest that are valid.
    pub best: Option<Judged>,
    /// The files that they came from.
    pub sources: Vec<Source>,
    /// What they had to do without.
    pub warnings: Vec<String>,
}

impl Starts {
    /// Says whether the design is of use.
    pub fn add(&mut self, instance: &Instance, judgement: &Judgement) -> bool {
        if let Ok(judged) = Judged::of(instance, judgement.clone()) {
            self.all.push(judged.design.clone());
            if self.best.as_ref().is_none_or(|best| judged.beats(best)) {
                self.best = Some(judged);
            }
            return true;
        }
        let mendable = judgement.design_but_for(|kind| is_mended(instance, kind));
        let mendable = mendable.filter(|design| instance.is_build_cost() && !design.loops.is_empty());
        self.all.extend(mendable.cloned());
        mendable.is_some()
    }

    fn add_salvaged(&mut self, instance: &Instance, file: &Source, salvage: &Salvage) -> Result<(), Error> {
        let design = salvage.design(instance);
        if instance.is_build_cost() {
            self.all.push(design);
        } else {
            self.add(instance, &judge_design(instance, &completed(instance, &design)?));
        }
        self.sources.push(file.clone());
        let (name, rerouted) = (file.display(), salvage.rerouted());
        if !salvage.gone.is_empty() {
            self.warnings
                .push(format!("dropped from {name}, since they are no longer sites: {}", some_of(&salvage.gone)));
        }
        if rerouted > 0 {
            self.warnings.push(format!(
                "{name} has {rerouted} cable{} off today's allowed streets, to be rerouted",
                plural(rerouted)
            ));
        }
        if salvage.gone.is_empty() && rerouted == 0 {
            self.warnings.push(format!("{name} is not valid for today's sites and rules, and is mended"));
        }
        Ok(())
    }
}

/// Whether the search for least build cost mends this fault of a start.
fn is_mended(instance: &Instance, kind: ViolationKind) -> bool {
    use ViolationKind::{
        ChainTooLong, HubLoss, LoopTooLong, LossBudget, NoCableFits, OneEntry, Outage, Reach, TowerMissed,
    };
    match kind {
        LoopTooLong | ChainTooLong | NoCableFits => instance.has_demands(),
        _ => matches!(kind, TowerMissed | Outage | Reach | OneEntry | HubLoss | LossBudget),
    }
}

fn design_in(folder: &Path, instance: &Instance) -> Option<Source> {
    let holders = outputs_of(instance).filter(|output| output.holds > Holds::Nothing).map(|output| output.ending);
    holders.chain(["sol", "tour"]).find_map(|ending| saved_file(folder, &instance.name, ending)).map(Source::from)
}

/// Each start must be of use to one of the instances that name it. A folder stands for the designs in it that are named
/// after them.
pub(super) fn read_starts(instances: &[Instance]) -> Result<Vec<Starts>, Error> {
    let (mut starts, mut seen) = (vec![Starts::default(); instances.len()], Vec::new());
    for source in instances.iter().flat_map(|instance| &instance.scenario().start) {
        if seen.contains(&source) {
            continue;
        }
        seen.push(source);
        let mut takers: Vec<_> = instances
            .iter()
            .zip(&mut starts)
            .filter(|(instance, _)| instance.scenario().start.contains(source))
            .collect();
        let mut files = vec![source.clone()];
        if source.is_dir() {
            files = takers.iter().filter_map(|(instance, _)| design_in(source, instance)).collect();
        }
        if files.is_empty() {
            let cause = "this folder holds no design that is named after an input; name the design's file";
            return Err(Error::in_file(source, cause));
        }
        for file in files {
            read_start(&mut takers, &file)?;
        }
    }
    Ok(starts)
}

/// On a map, a start that fits no instance is mended.
fn read_start(takers: &mut [(&Instance, &mut Starts)], file: &Source) -> Result<(), Error> {
    let mut misses = Vec::new();
    for (index, (instance, starts)) in takers.iter_mut().enumerate() {
        let judgement = judge_file(instance, file)?;
        if starts.add(instance, &judgement) {
            starts.sources.push(file.clone());
        } else {
            misses.push((index, judgement));
        }
    }
    if misses.len() < takers.len() {
        return Ok(());
    }
    for (index, judgement) in &misses {
        let (instance, starts) = &mut takers[*index];
        let partial = judgement.design_but_for(|kind| kind == ViolationKind::TowerMissed);
        if let Some(partial) = partial.filter(|partial| instance.map().is_some() && !partial.loops.is_empty()) {
            instance.ensure_feasible()?;
            let whole = extend(instance, &partial.without_routes())?;
            if starts.add(instance, &judge_design(instance, &whole)) {
                starts.sources.push(file.clone());
                return Ok(());
            }
        }
    }
    for (index, _) in misses.iter().filter(|_| is_layer(file)) {
        let (instance, starts) = &mut takers[*index];
        if let Ok(salvage) = Salvage::read(instance, file) {
            instance.ensure_feasible()?;
            return starts.add_salvaged(instance, file, &salvage);
        }
    }
    let (index, nearest) = misses.iter().min_by_key(|(_, judgement)| judgement.violations.len()).expect("one names it");
    let fix = if nearest.fails_only_strict {
        &format!("it is valid with {} 2018", Setting::RuleSet)
    } else {
        "`ringwright check` lists every fault"
    };
    let reason = format!("it is no valid design for {} ({}); {fix}", takers[*index].0.name, nearest.violations[0]);
    Err(Error::InvalidStart { path: file.to_path_buf(), reason })
}

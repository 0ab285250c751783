//! The flags that `design` and `prove` share.

use std::path::PathBuf;

use crate::fibre::{self, Instance, Options};
use crate::{Budget, Error};

use super::flags::{EffortFlags, parse_share};
use super::input::InputFlags;

#[derive(clap::Args)]
pub struct RunFlags {
    /// Where NAME.txt, NAME.html and the other results go; a valid one there is kept until it is beaten
    #[arg(long, value_name = "DIR", default_value = "ringwright-out")]
    out: PathBuf,
    /// Continue from this design, or from the one in this folder; several are recombined
    #[arg(long, value_name = "DESIGN")]
    start: Vec<PathBuf>,
    /// Stop once each design is proven this close to optimal, as in 1%
    #[arg(long, value_name = "PERCENT", value_parser = parse_share, help_heading = "Search")]
    gap: Option<f64>,
    /// Route the two sides of each loop apart, wherever the streets allow
    #[arg(long, help_heading = "Search")]
    diverse: bool,
    #[command(flatten)]
    pub effort: EffortFlags,
    #[command(flatten)]
    pub problem: InputFlags,
}

impl RunFlags {
    pub fn options(&self, budget: Budget, instances: &[Instance]) -> Result<Options, Error> {
        let mut options = Options::new(budget);
        options.routed_starts = fibre::read_routed_starts(instances, &self.start)?;
        options.out = Some(self.out.clone());
        options.gap = self.gap;
        options.diverse = self.diverse;
        options.seed = self.effort.seed;
        options.threads = self.effort.threads();
        Ok(options)
    }
}

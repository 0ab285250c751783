//! Live progress on stderr: a bar on a terminal, and an occasional line in a log.

use std::io::IsTerminal;
use std::time::Duration;

use crate::Budget;
use crate::fibre::{Event, Progress, gap};
use indicatif::{ProgressBar, ProgressStyle};

use super::outcome::percent;
use super::output::remark;

const BAR_STEPS: u64 = 1000;

pub struct Display {
    budget: Budget,
    bar: ProgressBar,
    /// Without a terminal, when the next line is due. The wait doubles, so that a long run leaves a short log.
    next_line: Option<Duration>,
}

impl Display {
    pub fn new(budget: &Budget) -> Display {
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}").expect("the template is valid");
        let next_line = (!std::io::stderr().is_terminal()).then_some(Duration::from_secs(1));
        Display { budget: budget.clone(), bar: ProgressBar::new(BAR_STEPS).with_style(style), next_line }
    }

    pub fn warn(&self, warning: &str) {
        self.bar.suspend(|| remark(&format!("warning: {warning}")));
    }

    /// Shows where a run stands, with the share of it that is `done`.
    pub fn advance(&mut self, mut message: String, done: f64) {
        if let Some(left) = self.budget.time_left() {
            let left = Duration::from_secs(left.as_secs_f64().ceil() as u64);
            message += &format!(", {} left", humantime::format_duration(left));
        }
        if self.next_line.is_some_and(|due| self.budget.elapsed() >= due) {
            self.next_line = Some(2 * self.budget.elapsed());
            remark(&message);
        }
        self.bar.set_position((done * BAR_STEPS as f64) as u64);
        self.bar.set_message(message);
    }

    pub fn show_fibre(&mut self, event: Event) {
        match event {
            Event::MovedAside(moved) => self.warn(&moved.to_string()),
            Event::Warning(warning) => self.warn(&warning),
            Event::Progress(Progress { cost, lower_bound: None, done, .. }) => {
                self.advance(format!("best {cost}"), done)
            }
            Event::Progress(Progress { cost, lower_bound: Some(bound), done, .. }) => {
                self.advance(format!("best {cost}, bound {bound}, gap {}", percent(gap(cost, bound))), done);
            }
            _ => {}
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

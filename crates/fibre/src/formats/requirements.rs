//! Constraints as a planner states them: by id, and in the input's own unit.

use crate::error::Error;
use crate::model::{Cost, Instance, Site};
use crate::setting::Setting;

/// Longer than any loop of any instance, and still exact as a whole number.
const MAX_LENGTH: f64 = 1e15;

impl Instance {
    /// Requires the tower with this id to be on a loop.
    ///
    /// # Errors
    /// If there is no such tower.
    pub fn require_on_loop(&mut self, id: &str) -> Result<(), Error> {
        let tower = self.site_of_kind(id, false, Setting::OnLoop)?;
        self.constraints.on_loop.insert(tower);
        Ok(())
    }

    /// Limits the ports of the hub with this id or, without one, of every hub that has no limit yet.
    ///
    /// # Errors
    /// If there is no such hub.
    pub fn limit_ports(&mut self, hub: Option<&str>, ports: usize) -> Result<(), Error> {
        let hubs: Vec<Site> = match hub {
            Some(id) => vec![self.site_of_kind(id, true, Setting::Ports)?],
            None => self.hubs().filter(|hub| !self.constraints.ports.contains_key(hub)).collect(),
        };
        self.constraints.ports.extend(hubs.into_iter().map(|hub| (hub, ports)));
        Ok(())
    }

    /// A length in the input's unit, as a limit in the [constraints](Instance::constraints).
    pub fn scaled(&self, length: f64) -> Cost {
        (length * self.scale()).min(MAX_LENGTH).round() as Cost
    }

    fn site_of_kind(&self, id: &str, is_hub: bool, setting: Setting) -> Result<Site, Error> {
        let kind = if is_hub { "hub" } else { "tower" };
        let site = self.site(id.trim()).filter(|&site| self.is_hub(site) == is_hub);
        site.ok_or_else(|| {
            Error::Usage(format!("{setting} names '{id}', but {} has no {kind} with that id", self.name))
        })
    }
}

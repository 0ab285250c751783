//! What a user chooses for packet scheduling.

use serde::{Deserialize, Serialize};

use crate::setting::Setting;

/// Within these, every cost is exact.
const MAX_PACKETS: usize = 1_000;
const MAX_RANK: usize = 10_000;
pub(super) const MAX_QUEUES: usize = 32;

/// The schedulers that come with the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scheduler {
    /// Sorts by rank, and keeps the most urgent packets.
    Pifo,
    /// Spreads packets over strict-priority queues, by bounds that adapt (Alcoz, Dietmüller and Vanbever, 2020).
    SpPifo,
    /// One queue, which admits a packet by its place among the last ranks (Yu and others, 2021).
    Aifo,
}

impl Scheduler {
    pub(super) fn name(self) -> &'static str {
        match self {
            Scheduler::Pifo => "PIFO",
            Scheduler::SpPifo => "SP-PIFO",
            Scheduler::Aifo => "AIFO",
        }
    }
}

/// The settings of packet scheduling. A lower rank is more urgent.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Scheduling {
    /// How many packets arrive.
    pub packets: usize,
    /// Ranks go from 0 to this.
    pub max_rank: usize,
    /// SP-PIFO's number of queues.
    pub queues: usize,
    /// The scheduler under attack; SP-PIFO by default.
    pub heuristic: Scheduler,
    /// The one that it is measured against; PIFO by default.
    pub against: Scheduler,
    /// How many packets a scheduler holds, which SP-PIFO's queues share equally. By default all fit, in any queue.
    pub buffer: Option<usize>,
    /// How many ranks AIFO remembers; by default as many as its queue holds.
    pub window: Option<usize>,
    /// AIFO's allowance for bursts, k; 0.1 by default.
    pub burst: f64,
}

impl Scheduling {
    /// So many packets, with ranks up to `max_rank`.
    pub fn new(packets: usize, max_rank: usize, queues: usize) -> Scheduling {
        let (heuristic, against) = (Scheduler::SpPifo, Scheduler::Pifo);
        Scheduling { packets, max_rank, queues, heuristic, against, buffer: None, window: None, burst: 0.1 }
    }

    pub(super) fn places(&self) -> usize {
        self.buffer.unwrap_or(self.packets)
    }

    /// The more urgent queues get the places that are left over.
    pub(super) fn places_of(&self, queue: usize) -> usize {
        self.buffer.map_or(self.packets, |all| all / self.queues + usize::from(queue < all % self.queues))
    }

    pub(super) fn window(&self) -> usize {
        self.window.unwrap_or(self.places())
    }

    /// Whether AIFO has room, and admits a packet that so many of its window's ranks are lower than.
    pub(super) fn admits(&self, lower: usize, held: usize) -> bool {
        let places = self.places();
        held < places && (lower * places) as f64 * (1.0 - self.burst) <= ((places - held) * self.window()) as f64 + 1e-9
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        for (key, count, most) in [
            ("packets", self.packets, MAX_PACKETS),
            ("max_rank", self.max_rank, MAX_RANK),
            ("queues", self.queues, MAX_QUEUES),
            ("buffer", self.places(), MAX_PACKETS),
            ("window", self.window(), MAX_PACKETS),
        ] {
            if !(1..=most).contains(&count) {
                return Err(format!("{} must be from 1 to {most}, not {count}", Setting::Key(key)));
            }
        }
        if (0.0..1.0).contains(&self.burst) {
            Ok(())
        } else {
            Err(format!("{} must be from 0 to below 1", Setting::Key("burst")))
        }
    }
}

//! The clock that animated tiles follow. It can be paused, and it gives way to scrolling.

use std::time::{Duration, Instant};

/// A frame of animation that takes the link or the processor no longer than this is in nobody's way.
const CHEAP: Duration = Duration::from_millis(6);
/// A dear one waits until the map has been still for this long.
const CALM: Duration = Duration::from_millis(500);
const SHORTEST_FRAME: Duration = Duration::from_millis(30);

pub(super) struct Clock {
    /// When the clock would have read zero, had it never been paused.
    zero: Instant,
    paused_at: Option<Instant>,
    ticked_at: Instant,
    /// What the last frame of animation cost.
    cost: Duration,
    moved_at: Option<Instant>,
}

impl Clock {
    pub fn new(now: Instant) -> Self {
        Self { zero: now, paused_at: None, ticked_at: now, cost: 2 * CHEAP, moved_at: None }
    }

    pub fn set_paused(&mut self, is_paused: bool, now: Instant) {
        match (self.paused_at, is_paused) {
            (None, true) => self.paused_at = Some(now),
            (Some(since), false) => (self.zero, self.paused_at) = (self.zero + (now - since), None),
            _ => {}
        }
    }

    pub fn note_movement(&mut self, now: Instant) {
        self.moved_at = Some(now);
    }

    /// When to show the change that is due at `time` on this clock. Animation takes a third of the link at most.
    pub fn due_at(&self, time: Option<Duration>) -> Option<Instant> {
        let calm_at = self.moved_at.filter(|_| self.cost > CHEAP).map(|moved_at| moved_at + CALM);
        let due_at = (self.zero + time.filter(|_| self.paused_at.is_none())?)
            .max(self.ticked_at + SHORTEST_FRAME.max(3 * self.cost));
        Some(due_at).max(calm_at)
    }

    /// The time to show now.
    pub fn tick(&mut self, now: Instant) -> Duration {
        (self.ticked_at, self.cost) = (now, Duration::ZERO);
        now - self.zero
    }

    /// Adds the cost of one piece of the frame since the last tick.
    pub fn charge(&mut self, cost: Duration) {
        self.cost += cost;
    }
}

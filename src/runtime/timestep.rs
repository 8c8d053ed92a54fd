//! Runs an app's fixed updates by the clock, whatever the link does.

use std::time::{Duration, Instant};

use super::keys::Keys;
use super::{App, Outcome};

/// A loop that was kept from running makes up for this much time at most. The rest is lost to the app.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(1);
const SHORTEST_TIMESTEP: Duration = Duration::from_millis(1);

pub(super) struct FixedUpdates {
    pub keys: Keys,
    /// When the next update is due. It is `None` while the app has no timestep.
    next_at: Option<Instant>,
}

impl FixedUpdates {
    pub fn new(now: Instant) -> Self {
        Self { keys: Keys::new(now), next_at: None }
    }

    pub fn due_at(&self, app: &impl App, now: Instant) -> Option<Instant> {
        app.timestep().map(|_| self.next_at.unwrap_or(now))
    }

    /// When the loop should have run, if it is late, and otherwise `now`.
    pub fn late_since(&self, now: Instant) -> Instant {
        self.next_at.map_or(now, |next_at| next_at.min(now))
    }

    /// Runs the next update, if it is due. No update is run for the time before `opened_at`, when a shell had the terminal.
    pub fn run_next(&mut self, app: &mut impl App, opened_at: Instant, now: Instant) -> Option<Outcome> {
        let Some(timestep) = app.timestep() else {
            self.next_at = None;
            // The keys that are tapped during a pause must not act when it ends.
            self.keys.show_at(now, |_| ());
            return None;
        };
        let earliest = now.checked_sub(LONGEST_CATCH_UP).map_or(opened_at, |limit| limit.max(opened_at));
        let due_at = self.next_at.unwrap_or(now).max(earliest);
        if due_at > now {
            return None;
        }
        self.next_at = Some(due_at + timestep.max(SHORTEST_TIMESTEP));
        Some(self.keys.show_at(due_at, |keys| app.fixed_update(keys)))
    }
}

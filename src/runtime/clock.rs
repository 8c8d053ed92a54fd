//! The clock that animated tiles follow. It can be paused, it gives way to scrolling, and it rests when no one looks.

use std::time::{Duration, Instant};

/// A frame of animation that takes the link or the processor no longer than this is in nobody's way.
const CHEAP_FRAME_TIME: Duration = Duration::from_millis(6);
/// A frame that costs more waits until the map has been still for this long.
const WAIT_AFTER_MOVEMENT: Duration = Duration::from_millis(500);
const SHORTEST_FRAME: Duration = Duration::from_millis(30);
/// Animation may send this much. That stays within 25 kB a second even if a multiplexer encodes it again in more bytes.
const BYTES_PER_SECOND: f64 = 16_000.0;
/// Animation rests when the user has done nothing for this long.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct AnimationClock {
    /// When the clock would have read zero, had it never been paused.
    zero: Instant,
    paused_at: Option<Instant>,
    rests_at: Instant,
    ticked_at: Instant,
    /// The last frame of animation took this much time, and the bytes below.
    time_spent: Duration,
    bytes_spent: usize,
    moved_at: Option<Instant>,
}

impl AnimationClock {
    pub fn new(now: Instant) -> Self {
        Self {
            zero: now,
            paused_at: None,
            rests_at: now + IDLE_TIMEOUT,
            ticked_at: now,
            time_spent: 2 * CHEAP_FRAME_TIME,
            bytes_spent: 0,
            moved_at: None,
        }
    }

    pub fn set_paused(&mut self, is_paused: bool, now: Instant) {
        if is_paused {
            self.paused_at.get_or_insert(now);
        } else if let Some(paused_at) = self.paused_at.take() {
            self.zero += now - paused_at;
        }
    }

    /// Keeps animation playing, because the user has done something.
    pub fn wake(&mut self, now: Instant) {
        self.rests_at = now + IDLE_TIMEOUT;
    }

    /// Stops animation, because the user has turned to another window.
    pub fn rest(&mut self, now: Instant) {
        self.rests_at = now;
    }

    pub fn note_movement(&mut self, now: Instant) {
        self.moved_at = Some(now);
    }

    /// Returns when to show the change that is due at `time` on this clock. Animation takes a third of the link at
    /// most.
    pub fn due_at(&self, time: Option<Duration>) -> Option<Instant> {
        let changes_at = self.zero + time.filter(|_| self.paused_at.is_none())?;
        let paid_after = Duration::from_secs_f64(self.bytes_spent as f64 / BYTES_PER_SECOND);
        let affordable_at = self.ticked_at + SHORTEST_FRAME.max(3 * self.time_spent).max(paid_after);
        let still_at =
            self.moved_at.filter(|_| self.time_spent > CHEAP_FRAME_TIME).map(|moved_at| moved_at + WAIT_AFTER_MOVEMENT);
        let due_at = changes_at.max(affordable_at).max(still_at.unwrap_or(changes_at));
        (due_at < self.rests_at).then_some(due_at)
    }

    /// Starts a frame of animation, and returns the time that it should show.
    pub fn tick(&mut self, now: Instant) -> Duration {
        self.ticked_at = now;
        self.time_spent = Duration::ZERO;
        self.bytes_spent = 0;
        now - self.zero
    }

    /// Adds the cost of one piece of the frame since the last tick.
    pub fn charge(&mut self, bytes: usize, time: Duration) {
        self.bytes_spent += bytes;
        self.time_spent += time;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays an animation that wants 5 kB every 50 ms until it rests. Returns the bytes, and when the last were sent.
    fn play(clock: &mut AnimationClock, from: Instant) -> (usize, Instant) {
        let (mut sent, mut now) = (0, from);
        while let Some(due_at) = clock.due_at(Some(now - clock.zero + Duration::from_millis(50))) {
            now = due_at;
            clock.tick(now);
            clock.charge(5000, Duration::from_millis(1));
            sent += 5000;
        }
        (sent, now)
    }

    #[test]
    fn animation_keeps_to_its_bytes_and_rests_a_minute_after_the_last_key() {
        let start = Instant::now();
        let mut clock = AnimationClock::new(start);
        for from in [start, start + Duration::from_secs(500)] {
            clock.wake(from);
            let (sent, last) = play(&mut clock, from);
            assert!((600_000..60 * 25_000).contains(&sent), "{sent}");
            assert_eq!((last - from).as_secs(), 59);
        }
    }
}

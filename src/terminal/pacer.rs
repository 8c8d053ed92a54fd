//! Decides when the link has room for a frame, so that none ever waits in a queue.
//!
//! Each frame ends with a query, whose answer shows that the terminal has read it. The answers give the round trip
//! and the link's rate, and from those follows when the frames in flight will have left.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A frame may go when those before it need no longer than this to leave.
const HEAD_START: Duration = millis(12);
/// An answer this much later than was foreseen stops the frames.
const LATENESS: Duration = millis(80);
/// How much of the link's time one piece of a large frame takes.
const PIECE_TIME: Duration = millis(100);
/// The smallest piece, in bytes. The strip that a step of one cell exposes fits in it.
const LEAST_PIECE: usize = 9_000;
/// How long to wait for the first answer ever, and for later ones, before doing without.
const FIRST_PATIENCE: Duration = millis(400);
const PATIENCE: Duration = millis(2500);
/// An answer that has not come in this time is taken as lost.
const LOST_AFTER: Duration = millis(15_000);
/// The shortest round trip is remembered this long, since routes change.
const ROUND_TRIP_MEMORY: Duration = millis(20_000);

/// Bytes a second where answers say nothing of the link. It leaves room on 2 Mbit/s for a multiplexer to spell our
/// frames less tightly.
const CAPPED_RATE: f64 = 140_000.0;
/// How far frames that a key asked for may run ahead of the capped rate. A multiplexer drops what it cannot send.
const SILENT_BURST: Duration = millis(200);
const RELAY_BURST: Duration = millis(2000);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    /// Someone is waiting for it.
    Asked,
    /// One of a stream, such as a glide.
    Stream,
}

#[derive(Clone, Copy)]
struct Flight {
    bytes: usize,
    sent_at: Instant,
}

pub(crate) struct Pacer {
    in_flight: VecDeque<Flight>,
    last_answer: Option<Instant>,
    /// The shortest seen lately, and when.
    round_trip: Option<(Duration, Instant)>,
    /// Recent bytes, and the seconds that the link took over them.
    measured: (f64, f64),
    delivered: usize,
    /// When all that was sent would have left at the capped rate.
    capped_until: Instant,
    pub is_relay: bool,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        Self {
            in_flight: VecDeque::new(),
            last_answer: None,
            round_trip: None,
            measured: (0.0, 0.0),
            delivered: 0,
            capped_until: now,
            is_relay: false,
        }
    }

    pub fn sent(&mut self, bytes: usize, now: Instant) {
        // A terminal that has never answered keeps a few frames in flight, or it would be waited for afresh.
        let kept = if self.has_heard() { 0 } else { 64 };
        while self.in_flight.len() > kept && now - self.waiting_since(&self.in_flight[0]) > LOST_AFTER {
            self.in_flight.pop_front();
        }
        self.in_flight.push_back(Flight { bytes, sent_at: now });
        self.capped_until =
            self.capped_until.clamp(now, now + RELAY_BURST) + Duration::from_secs_f64(bytes as f64 / CAPPED_RATE);
    }

    pub fn answered(&mut self, now: Instant) {
        let Some(Flight { bytes, sent_at }) = self.in_flight.pop_front() else { return };
        let trip = now - sent_at;
        // Only a small frame that had the link to itself may raise the round trip.
        let is_clean = bytes < 1500 && self.last_answer.is_none_or(|last| last <= sent_at);
        if self.round_trip.is_none_or(|(shortest, at)| trip < shortest || (is_clean && now - at > ROUND_TRIP_MEMORY)) {
            self.round_trip = Some((trip, now));
        }
        let could_start = (sent_at + self.round_trip()).max(self.last_answer.unwrap_or(sent_at));
        // A tiny frame's time is mostly noise, unless others were waiting behind it.
        if bytes > 300 || !self.in_flight.is_empty() {
            let seconds = now.saturating_duration_since(could_start).as_secs_f64().max(1e-4);
            let kept = (-seconds / 0.25 - 0.05).exp();
            self.measured = (self.measured.0 * kept + bytes as f64, self.measured.1 * kept + seconds);
        }
        (self.last_answer, self.delivered) = (Some(now), self.delivered + bytes);
        if !self.is_relay && self.in_flight.is_empty() {
            self.capped_until = now;
        }
    }

    pub fn round_trip(&self) -> Duration {
        self.round_trip.map_or(Duration::ZERO, |(shortest, _)| shortest)
    }

    pub fn has_heard(&self) -> bool {
        self.last_answer.is_some()
    }

    /// How long the link takes over so many bytes.
    pub fn time_for(&self, bytes: usize) -> Duration {
        Duration::from_secs_f64(bytes as f64 / self.rate())
    }

    fn rate(&self) -> f64 {
        if self.is_relay || self.measured.0 == 0.0 {
            CAPPED_RATE
        } else {
            (self.measured.0 / self.measured.1).max(100.0)
        }
    }

    /// How many bytes the next piece may have. It grows no faster than the link has been seen to deliver.
    pub fn budget(&self) -> usize {
        let in_flight: usize = self.in_flight.iter().map(|flight| flight.bytes).sum();
        let affordable = if self.is_relay { usize::MAX } else { (self.rate() * PIECE_TIME.as_secs_f64()) as usize };
        affordable.min(self.trust().saturating_sub(in_flight)).max(LEAST_PIECE)
    }

    /// The most bytes that may be in flight, whatever the rate seems to be.
    fn trust(&self) -> usize {
        LEAST_PIECE / 2 + 8 * self.delivered
    }

    fn waiting_since(&self, oldest: &Flight) -> Instant {
        self.last_answer.map_or(oldest.sent_at, |last| last.max(oldest.sent_at))
    }

    /// When the next frame may go, unless an answer comes first. `None` is at once.
    pub fn ready_at(&self, urgency: Urgency, now: Instant) -> Option<Instant> {
        let capped =
            |burst: Duration| self.capped_until.checked_sub(if urgency == Urgency::Asked { burst } else { HEAD_START });
        let Some(oldest) = self.in_flight.front() else { return capped(RELAY_BURST).filter(|_| self.is_relay) };

        let round_trip = self.round_trip();
        let link_free = self.last_answer.and_then(|last| last.checked_sub(round_trip)).unwrap_or(oldest.sent_at);
        let left_at = |free: Instant, flight: &Flight| free.max(flight.sent_at) + self.time_for(flight.bytes);
        let ready = self.in_flight.iter().fold(link_free, left_at).checked_sub(HEAD_START);
        let overdue_at = left_at(link_free, oldest) + round_trip + LATENESS;
        let is_full = self.in_flight.iter().map(|flight| flight.bytes).sum::<usize>() >= self.trust();
        if is_full || (self.has_heard() && now > overdue_at) {
            // Only an answer helps now. A terminal that gives none gets the capped rate.
            let patience = if self.has_heard() { PATIENCE + 2 * self.time_for(oldest.bytes) } else { FIRST_PATIENCE };
            return capped(SILENT_BURST).max(Some(self.waiting_since(oldest) + patience));
        }
        if self.is_relay { capped(RELAY_BURST) } else { ready }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends frames of one size, as often as the pacer and 60 a second allow, for three seconds.
    /// Returns how many went, and the longest that one took to arrive.
    fn stream(bytes: usize, rate: f64, round_trip: Duration) -> (usize, Duration) {
        let start = Instant::now();
        let mut pacer = Pacer::new(start);
        pacer.sent(60, start);
        pacer.answered(start + round_trip);
        let (mut answers, mut link_free, mut due) = (VecDeque::new(), start, start);
        let (mut count, mut slowest) = (0, Duration::ZERO);
        for now in (0..3000).map(|tick| start + round_trip + millis(tick)) {
            while answers.front().is_some_and(|&at| at <= now) {
                answers.pop_front();
                pacer.answered(now);
            }
            if now >= due && pacer.ready_at(Urgency::Stream, now) <= Some(now) {
                link_free = link_free.max(now) + Duration::from_secs_f64(bytes as f64 / rate);
                answers.push_back(link_free + round_trip);
                pacer.sent(bytes, now);
                (count, due) = (count + 1, now + millis(16));
                if now > start + millis(1200) {
                    slowest = slowest.max(link_free - now);
                }
            }
        }
        (count, slowest)
    }

    #[test]
    fn a_slow_link_is_filled_and_never_queued() {
        let (count, slowest) = stream(1000, 31_250.0, millis(100));
        assert!(count >= 88, "{count} frames of a possible 94");
        assert!(slowest < millis(60), "{slowest:?}");
    }

    #[test]
    fn a_fast_distant_link_gets_nearly_every_frame() {
        let (count, _) = stream(1000, 6e6, millis(300));
        assert!(count >= 170, "{count} frames of a possible 187");
    }

    #[test]
    fn a_silent_terminal_gets_the_capped_rate() {
        let start = Instant::now();
        let (mut pacer, mut sent) = (Pacer::new(start), 0);
        for now in (0..3000).map(|tick| start + millis(tick)) {
            if pacer.ready_at(Urgency::Stream, now) <= Some(now) {
                pacer.sent(5000, now);
                sent += 5000;
            }
        }
        assert!((300_000..440_000).contains(&sent), "{sent}");
    }
}

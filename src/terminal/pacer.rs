//! Decides when the link has room for a frame, so that none ever waits in a queue.
//!
//! SSH accepts megabytes that it has not delivered, so a write that succeeds says nothing. Each frame therefore ends
//! with an [`AckQuery`]. The answers give the round trip and the link's rate, and those predict when the frames in flight
//! will have left:
//!
//! ```text
//! sent         A    B         C may go
//!              │    │         │
//! on the link  ├─A──┼────B────┤
//! answered                         A         B     each a round trip after it left the link
//! ```
//!
//! Three things override the prediction. An answer that is overdue stops the frames. A terminal that gives no
//! answers gets a fixed rate. So does a multiplexer that answers by itself, since the link lies beyond it.

mod rate;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use self::rate::{RateEstimate, Sample};
use super::ack::AckQuery;

const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A frame may go this long before the link is expected to be free, so that the link never idles.
const HEAD_START: Duration = millis(12);
/// An answer is overdue this long after it was expected.
const GRACE_PERIOD: Duration = millis(60);
/// An answer that is overdue by this much shows that the link has stalled.
const STALL: Duration = millis(500);
/// The input that piled up during a stall arrives within this time of its end.
const BACKLOG_TIME: Duration = millis(100);
/// The shortest round trip is remembered this long, since routes change.
const ROUND_TRIP_MEMORY: Duration = millis(20_000);
/// A frame that fits in one packet shows the round trip with next to no time for its own bytes.
const PACKET_BYTES: usize = 1500;

/// A large frame goes in pieces that take this much of the link's time, so that a key can change it on the way.
const PIECE_TIME: Duration = millis(100);
/// A piece may always have this many bytes, so that the strip which a step of one cell exposes fits in one.
const LEAST_PIECE: usize = 9_000;
/// This many bytes may be in flight even while an answer is overdue, so that a lost one does not hold up the next key.
const LEAST_WINDOW: usize = 4_500;
/// The bytes in flight may be this many times those that were ever confirmed, whatever the rate seems to be.
const WINDOW_GROWTH: usize = 8;

/// The pacer waits this long for the first answer ever, and then does without answers.
const FIRST_ANSWER_TIMEOUT: Duration = millis(400);
/// If a terminal stops answering while its keys still arrive, this is how long to wait before doing without answers.
const ANSWER_TIMEOUT: Duration = millis(3000);
/// Queries beyond this many are forgotten. It is less than the number of palette indexes, so those in flight all
/// differ.
const MOST_IN_FLIGHT: usize = 200;

/// Awaited frames may run this far ahead of the fixed rate, if the terminal gives no answers.
const SILENT_BURST: Duration = millis(200);
/// No more than this of what was sent counts against the fixed rate.
const LONGEST_BACKLOG: Duration = millis(2000);

/// Frames go at a fixed rate where answers say nothing of the link. It suits a link of 2 Mbit/s.
#[derive(Clone, Copy)]
pub(super) struct FixedRate {
    bytes_per_second: f64,
    /// Awaited frames may run this far ahead of the rate, if a multiplexer gives the answers.
    burst: Duration,
}

impl FixedRate {
    /// This leaves room for a multiplexer that encodes our frames again in more bytes.
    const OF_OUR_BYTES: Self = Self { bytes_per_second: 140_000.0, burst: millis(1000) };
    /// This is for bytes that are counted as the multiplexer sends them.
    pub const OF_DELIVERED_BYTES: Self = Self { bytes_per_second: 225_000.0, burst: millis(400) };
}

/// A frame's urgency decides whether it may run ahead of a fixed rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Urgency {
    /// The user is waiting for the frame.
    Awaited,
    /// The frame is one of a stream, such as a glide or an animation, which can slow down.
    Stream,
}

/// Bytes that were sent, and the query that followed them.
#[derive(Clone, Copy)]
struct InFlight {
    bytes: usize,
    query: AckQuery,
    sent_at: Instant,
}

#[derive(Clone, Copy)]
struct RoundTrip {
    time: Duration,
    measured_at: Instant,
}

/// Queries that were sent on their own because an answer was overdue.
#[derive(Clone, Copy)]
struct Retries {
    count: i32,
    last_at: Instant,
}

pub(super) struct Pacer {
    pub started_at: Instant,
    in_flight: VecDeque<InFlight>,
    /// When the last answer came.
    answered_at: Option<Instant>,
    /// This is the shortest round trip that was seen lately.
    round_trip: Option<RoundTrip>,
    rate: RateEstimate,
    /// All the bytes that answers have ever confirmed.
    confirmed_bytes: usize,
    retries: Option<Retries>,
    stall_ended_at: Option<Instant>,
    /// When the user first did something while an answer was overdue.
    user_waiting_since: Option<Instant>,
    /// When all that was sent would have left at the fixed rate.
    fixed_rate_free_at: Instant,
    /// A multiplexer gives the answers, so they say nothing of the link beyond it.
    pub answers_are_local: bool,
    pub fixed_rate: FixedRate,
}

impl Pacer {
    pub fn new(now: Instant) -> Self {
        Self {
            started_at: now,
            in_flight: VecDeque::new(),
            answered_at: None,
            round_trip: None,
            rate: RateEstimate::default(),
            confirmed_bytes: 0,
            retries: None,
            stall_ended_at: None,
            user_waiting_since: None,
            fixed_rate_free_at: now,
            answers_are_local: false,
            fixed_rate: FixedRate::OF_OUR_BYTES,
        }
    }

    pub fn sent(&mut self, bytes: usize, query: AckQuery, now: Instant) {
        if self.in_flight.len() == MOST_IN_FLIGHT {
            self.in_flight.pop_front();
        }
        self.in_flight.push_back(InFlight { bytes, query, sent_at: now });
        // Frames on a fast link run far ahead of the fixed rate. That must not count if the answers then stop.
        let start = self.fixed_rate_free_at.clamp(now, now + LONGEST_BACKLOG);
        self.fixed_rate_free_at = start + Duration::from_secs_f64(bytes as f64 / self.fixed_rate.bytes_per_second);
    }

    /// Corrects when the last frame was sent, since painting it took until now.
    pub fn postpone_last(&mut self, now: Instant) {
        if let Some(last) = self.in_flight.back_mut() {
            last.sent_at = last.sent_at.max(now);
        }
    }

    /// Confirms the oldest query of this kind, and all that was sent before it, whose answers must have been lost.
    ///
    /// After a loss the answer may really belong to a later query of the same kind. So the pacer may take too much
    /// to be in flight, but never too little.
    pub fn answered(&mut self, query: AckQuery, now: Instant) {
        let Some(position) = self.in_flight.iter().position(|sent| sent.query == query) else { return };
        if self.is_stalled(now) {
            self.stall_ended_at = Some(now);
        }
        let oldest_sent_at = self.in_flight[0].sent_at;
        let answered = self.in_flight[position];
        let may_answer_retry = self.may_answer_retry(query, now);
        self.measure_round_trip(answered, now);
        let bytes: usize = self.in_flight.drain(..=position).map(|sent| sent.bytes).sum();

        // Had the bytes taken no time, their answer would have come at this moment.
        let earliest = (oldest_sent_at + self.round_trip()).max(self.answered_at.unwrap_or(oldest_sent_at));
        let seconds = now.saturating_duration_since(earliest).as_secs_f64();
        self.rate.age(self.answered_at.map_or(0.0, |last| (earliest - last).as_secs_f64()));
        // A retry's answer is no sample, since its time is mostly our own waiting. A palette query is the exception:
        // tmux drops those answers when the link is slow, so there the wait does measure the link.
        if (answered.bytes > 0 && !may_answer_retry) || matches!(query, AckQuery::Palette(_)) {
            self.rate.add(Sample { bytes: bytes as f64, seconds }, !self.in_flight.is_empty());
        }

        self.answered_at = Some(now);
        self.confirmed_bytes += bytes;
        self.retries = None;
        self.user_waiting_since = None;
        if !self.answers_are_local && self.in_flight.is_empty() {
            self.fixed_rate_free_at = now;
        }
    }

    /// Whether an answer that is taken for the overdue frame's may really be the last retry's. That happens where only one
    /// kind of query may be asked. As in Karn's algorithm for TCP, such an answer must not be timed: each one would lower
    /// the rate, and so put off the next retry further.
    fn may_answer_retry(&self, query: AckQuery, now: Instant) -> bool {
        let Some(retries) = self.retries else { return false };
        let has_one_kind = self.in_flight.iter().all(|sent| sent.query == query);
        has_one_kind && now <= retries.last_at + self.round_trip() + GRACE_PERIOD
    }

    fn measure_round_trip(&mut self, sent: InFlight, now: Instant) {
        let time = now - sent.sent_at;
        // Only a small frame that had the link to itself may raise the round trip.
        let was_alone = sent.bytes < PACKET_BYTES && self.answered_at.is_none_or(|last| last <= sent.sent_at);
        let replaces =
            |known: RoundTrip| time < known.time || (was_alone && now - known.measured_at > ROUND_TRIP_MEMORY);
        if self.round_trip.is_none_or(replaces) {
            self.round_trip = Some(RoundTrip { time, measured_at: now });
        }
    }

    /// Input shows that the link is up, so a missing answer is worth asking for again soon.
    pub fn user_acted(&mut self, now: Instant) {
        if self.is_overdue(now) {
            self.user_waiting_since.get_or_insert(now);
        }
        if let Some(retries) = &mut self.retries {
            retries.count = 0;
        }
    }

    pub fn round_trip(&self) -> Duration {
        self.round_trip.map_or(Duration::ZERO, |shortest| shortest.time)
    }

    pub fn answered_at(&self) -> Option<Instant> {
        self.answered_at
    }

    pub fn is_all_answered(&self) -> bool {
        self.in_flight.is_empty()
    }

    fn bytes_in_flight(&self) -> usize {
        self.in_flight.iter().map(|sent| sent.bytes).sum()
    }

    /// Returns the most bytes that may be in flight.
    fn window(&self) -> usize {
        LEAST_WINDOW + WINDOW_GROWTH * self.confirmed_bytes
    }

    /// Returns the bytes a second between us and whatever answers, which may be a multiplexer.
    fn measured_rate(&self) -> f64 {
        self.rate.bytes_per_second().unwrap_or(self.fixed_rate.bytes_per_second)
    }

    pub fn has_measured_rate(&self) -> bool {
        self.rate.bytes_per_second().is_some()
    }

    /// How long so many bytes keep the link to the user's terminal busy.
    pub fn time_for(&self, bytes: usize) -> Duration {
        let most = if self.answers_are_local { self.fixed_rate.bytes_per_second } else { f64::INFINITY };
        Duration::from_secs_f64(bytes as f64 / self.measured_rate().min(most))
    }

    /// How many bytes the next piece of a frame may have.
    pub fn budget(&self) -> usize {
        let affordable = (self.measured_rate() * PIECE_TIME.as_secs_f64()) as usize;
        affordable.min(self.window().saturating_sub(self.bytes_in_flight())).max(LEAST_PIECE)
    }

    /// How many more bytes would have left the link within so long from now.
    pub fn room_within(&self, time: Duration, now: Instant) -> usize {
        let free_at =
            self.departure(self.in_flight.len()).max(self.answers_are_local.then_some(self.fixed_rate_free_at));
        let spare = (now + time).saturating_duration_since(free_at.unwrap_or(now).max(now));
        let bytes = spare.as_secs_f64() / self.time_for(1 << 20).as_secs_f64() * f64::from(1 << 20);
        (bytes as usize).min(self.budget())
    }

    /// When the first `count` of the frames in flight should have left the link.
    fn departure(&self, count: usize) -> Option<Instant> {
        // The last frame that was answered had left a round trip before its answer came.
        let mut free_at = self.answered_at.and_then(|answered_at| answered_at.checked_sub(self.round_trip()));
        for sent in self.in_flight.iter().take(count) {
            let start = free_at.map_or(sent.sent_at, |free_at| free_at.max(sent.sent_at));
            free_at = Some(start + Duration::from_secs_f64(sent.bytes as f64 / self.measured_rate()));
        }
        free_at
    }

    /// When the oldest frame's answer is overdue. `None` if there is no frame, or no answer to go by.
    fn overdue_at(&self) -> Option<Instant> {
        self.answered_at?;
        let oldest_frame = self.in_flight.iter().position(|sent| sent.bytes > 0)?;
        Some(self.departure(oldest_frame + 1)? + self.round_trip() + GRACE_PERIOD)
    }

    fn is_overdue(&self, now: Instant) -> bool {
        self.overdue_at().is_some_and(|overdue_at| now > overdue_at)
    }

    fn is_stalled(&self, now: Instant) -> bool {
        self.overdue_at().is_some_and(|overdue_at| now > overdue_at + STALL)
    }

    pub fn has_just_stalled(&self, now: Instant) -> bool {
        self.is_stalled(now) || self.stall_ended_at.is_some_and(|ended_at| now < ended_at + BACKLOG_TIME)
    }

    /// When to send a query on its own, to learn whether an overdue answer was lost. The gaps grow, so that a
    /// terminal that has gone quiet for good costs next to nothing.
    pub fn retry_at(&self) -> Option<Instant> {
        let overdue_at = self.overdue_at()?;
        let Some(Retries { count, last_at }) = self.retries else { return Some(overdue_at) };
        // A late answer makes tmux drop the queries after it, so each gets well over a round trip to itself.
        let gap = (self.round_trip() * 3 / 2 + GRACE_PERIOD).mul_f64(1.25_f64.powi(count.min(60)));
        Some(overdue_at.max(last_at + gap))
    }

    /// Returns a query whose answer cannot be taken for that of the overdue frame.
    pub fn retry_query(&self) -> AckQuery {
        match self.in_flight.iter().find(|sent| sent.bytes > 0) {
            Some(InFlight { query: AckQuery::Attributes, .. }) => AckQuery::Cursor,
            _ => AckQuery::Attributes,
        }
    }

    pub fn retried(&mut self, query: AckQuery, now: Instant) {
        self.sent(0, query, now);
        self.retries = Some(Retries { count: self.retries.map_or(0, |retries| retries.count + 1), last_at: now });
    }

    /// When the next frame may go, which may be in the past. `None` means that only an answer can make room.
    ///
    /// | State | The frame may go |
    /// |---|---|
    /// | Too much is unconfirmed | Once we give up on the answers, and from then on at the fixed rate |
    /// | The terminal answers | Just before the link is predicted to be free |
    /// | A multiplexer answers | The same, but no faster than the fixed rate |
    pub fn ready_at(&self, urgency: Urgency, now: Instant) -> Option<Instant> {
        if self.must_wait_for_answer(now) {
            let gives_up_at = self.gives_up_at()?;
            return Some(gives_up_at.max(self.ready_at_fixed_rate(urgency, SILENT_BURST, now)));
        }
        let predicted = self.ready_at_measured_rate(now);
        if self.answers_are_local {
            Some(predicted.max(self.ready_at_fixed_rate(urgency, self.fixed_rate.burst, now)))
        } else {
            Some(predicted)
        }
    }

    /// Whether the window is full. An overdue answer shrinks it to the least, since the prediction has just failed.
    fn must_wait_for_answer(&self, now: Instant) -> bool {
        let window = if self.is_overdue(now) { LEAST_WINDOW } else { self.window() };
        self.bytes_in_flight() >= window
    }

    /// Returns the time [`HEAD_START`] before the last frame in flight should have left the link.
    fn ready_at_measured_rate(&self, now: Instant) -> Instant {
        if self.bytes_in_flight() == 0 {
            return now;
        }
        let link_free_at = self.departure(self.in_flight.len());
        link_free_at.and_then(|free_at| free_at.checked_sub(HEAD_START)).unwrap_or(now)
    }

    /// Paces frames by a leaky bucket that drains at the fixed rate. An awaited frame may go while `burst` of it is
    /// left to drain, so that a key is answered at once. A stream waits until it is all but empty, which keeps that
    /// room for keys.
    fn ready_at_fixed_rate(&self, urgency: Urgency, burst: Duration, now: Instant) -> Instant {
        let lead = match urgency {
            Urgency::Awaited => burst,
            Urgency::Stream => HEAD_START,
        };
        self.fixed_rate_free_at.checked_sub(lead).unwrap_or(now)
    }

    /// When to stop waiting for answers, and go on at the fixed rate.
    fn gives_up_at(&self) -> Option<Instant> {
        let oldest = self.in_flight.front()?;
        match self.answered_at {
            None => Some(oldest.sent_at + FIRST_ANSWER_TIMEOUT),
            // While no keys come either, the link has stalled, and more frames would only pile up.
            Some(_) => Some(self.user_waiting_since? + ANSWER_TIMEOUT + 2 * self.time_for(oldest.bytes)),
        }
    }
}
